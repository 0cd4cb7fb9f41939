"""Each example runs as it stands, and what it draws or prints is checked against something else.

A new example needs a `test_<its name>`. In CI, those that play many runs play fewer.
"""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import brute_force
import networkx as nx
import numpy as np
import pytest
from helpers import FULL, assert_near
from scipy.integrate import solve_ivp

import lexicon_abm
from lexicon_abm import Study, run_samples

EXAMPLES = Path(__file__).parent.parent / "examples"
BOTH_SIZES = pytest.mark.parametrize(
    "full", [pytest.param(False, id="small"), pytest.param(True, id="full", marks=FULL)]
)
pytestmark = pytest.mark.slow


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    def run(name, samples=None):
        """Its variables, what it `printed`, and the results of its `batches` of runs."""
        batches = []

        def recorded(own, **settings):
            batches.append(run_samples(samples or own, **settings))
            return batches[-1]

        monkeypatch.setattr(lexicon_abm, "run_samples", recorded)
        if samples:
            monkeypatch.setattr(lexicon_abm, "Study", lambda **s: Study(**s | {"samples": samples}))
        monkeypatch.chdir(tmp_path)
        variables = runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        assert (tmp_path / f"{name}.png").stat().st_size > 10_000
        return SimpleNamespace(**variables, printed=capsys.readouterr().out, batches=batches)

    return run


def curve(ax, label):
    """The line with this label, as a dict from x to y."""
    (line,) = (line for line in ax.lines if line.get_label() == label)
    return dict(line.get_xydata().tolist())


def last(ax, label):
    return list(curve(ax, label).values())[-1]


def by_brute_force(model):
    return brute_force.measures(model, founders=[])


def assert_near_simulated(values, simulated):
    """Few runs cannot tell their own deviation, so the many simulated ones give it for both."""
    se = np.std(simulated, ddof=1) * np.sqrt(1 / len(values) + 1 / len(simulated))
    assert abs(np.mean(values) - np.mean(simulated)) <= 4 * se, (values, np.mean(simulated), se)


def test_every_example_has_a_test():
    assert [
        path.name for path in EXAMPLES.glob("*.py") if f"test_{path.stem}" not in globals()
    ] == []


def test_paper_pair(run_example):
    example = run_example("paper_pair")
    assert f"random assignment: error {1 - (1 - (7 / 8) ** 16) / 2:.3f}" in example.printed
    # The mean and deviation of the time to freezing, over 2,000 runs of a separate C program.
    for rule, mean, deviation in (
        ("unsupervised", 503_481, 102_479),
        ("supervised", 221_606, 21_502),
    ):
        line = re.search(rf"^{rule}: error (.+), frozen after (.+) episodes", example.printed, re.M)
        assert abs(int(line[2].replace(",", "")) - mean) <= 4 * deviation
    assert line[1] == f"{1 - len(set(example.model.population[0].lexicon)) / 16:.3f}"


@BOTH_SIZES
def test_tournament(run_example, full):
    example = run_example("tournament", None if full else 2)
    batches = dict(zip(example.CONTESTANTS, example.batches, strict=True))
    assert_near(batches["supervised"].trajectories.query("time == 0")["accuracy"], 1 / 16, 0.002)
    for name in ("exclusive speaker", "lateral inhibition"):  # the optimum, since H >= N
        assert f"{name}: accuracy 1.000" in example.printed
    for name, batch in batches.items():
        assert last(example.ax, name) == pytest.approx(batch.runs["accuracy"].mean())
        agreed = batch.runs.query("agreement == 1 and frozen_share == 1")
        np.testing.assert_allclose(agreed["accuracy"], agreed["words_in_use"] / 16)


def test_small_world(run_example):
    example = run_example("small_world")
    expected = by_brute_force(example.model)
    near, anyone = (last(example.ax, f"between {who}") for who in ("neighbours", "any two agents"))
    assert (near, anyone) == pytest.approx((expected["neighbor_accuracy"], expected["accuracy"]))
    assert near > 3 * anyone


def test_dialects(run_example):
    example = run_example("dialects")
    assert example.printed == "4 dialects, which match the communities to 1.00\n"  # as planted
    expected = by_brute_force(example.model)
    for kind in ("within", "between"):
        drawn = last(example.over_time, f"{kind} communities")
        assert drawn == pytest.approx(expected[f"{kind}_group_accuracy"])


def test_rewiring(run_example):
    example = run_example("rewiring")
    model = example.model
    words = {a.node: a.counts[0].argmax() for a in model.population if a.neighbors}
    assert model.graph.number_of_edges() == 450  # edges move, and none is lost
    assert [(a, b) for a, b in model.graph.edges if words[a] != words[b]] == []  # 3/4 at first
    assert len(set(words.values())) == 4
    assert example.axes[2].get_title() == "relinking 0.9: 4 left of 4 words"


@BOTH_SIZES
def test_measured_contacts(run_example, full):
    example = run_example("measured_contacts", None if full else 2)
    # When the first session ends, each agrees with the four at its table and with nobody else.
    assert curve(example.ax, "table by table")[1500] == pytest.approx(4 / 59)
    assert last(example.ax, "times shuffled") == 1


def test_walkers(run_example):
    example = run_example("walkers")
    # Names spread only within clusters of those who stand still, and the largest may have two.
    places = np.array([agent.cell.coordinate for agent in example.Field(0, rng=1).agents])
    apart = abs(places[:, None] - places)
    clusters = nx.connected_components(nx.Graph(np.minimum(apart, 16 - apart).max(2) <= 1))
    pairs = np.sort([len(cluster) * (len(cluster) - 1) / (80 * 79) for cluster in clusters])
    assert pairs.sum() - pairs[-1] / 2 <= last(example.ax, "mobility 0") <= pairs.sum() + 1e-12
    assert last(example.ax, "mobility 1") == pytest.approx(
        by_brute_force(example.model)["agreement"]
    )


def mean_field_conversion(committed, time, group_size=2):
    """The naming game's rate equations (Xie et al. 2011 for pairs), after `time` x P episodes."""
    hearers = group_size - 1

    def gain(own, other, both, fixed):
        """When one word is said: the changes in those who hold only it, and only the other."""
        says, holds = fixed + own + both / 2, fixed + own + both
        dropping = both / 2 * holds**hearers + says * hearers * both * holds ** (hearers - 1)
        return dropping, -says * hearers * other

    def rates(_, shares):
        new, old = shares
        both = 1 - committed - new - old
        return np.add(gain(new, old, both, committed), gain(old, new, both, 0)[::-1])

    return solve_ivp(rates, (0, time), [0, 1 - committed], rtol=1e-6).y[0, -1] / (1 - committed)


def check_against_mean_field(rows, agents, time, group_size=2):
    """A finite population may tip within 0.02 of the mean field's threshold, so leave that out."""
    below, above = [], []
    for row in rows.itertuples():
        lower, expected, upper = (
            mean_field_conversion(max(0, row.committed + shift), time, group_size)
            for shift in (-0.02, 0, 0.02)
        )
        if upper < 0.5:
            below.append((row.conversion, expected, row.runs * agents * (1 - row.committed)))
        if lower > 0.99:
            above.append(row.conversion)
    assert above == [1] * len(above)
    if below:  # The few converts are about Poisson, but for coming in groups.
        found, expected, others = np.transpose(below)
        assert abs((found - expected) @ others) <= 4 * np.sqrt(group_size * expected @ others)
    return len(below), len(above)


@BOTH_SIZES
def test_tipping_point(run_example, full):
    summary = run_example("tipping_point", None if full else 2).summary
    # The mean field tips at 0.0979: seven shares are well below that, and two well above.
    assert check_against_mean_field(summary.query("who == 'complete'"), 500, 400) == (7, 2)
    converted = summary.groupby("who")["conversion"].sum()
    assert converted["scale-free, hubs"] > converted["scale-free"] + 2  # over two points sooner


@BOTH_SIZES
def test_group_tipping(run_example, full):
    summary = run_example("group_tipping", None if full else 2).summary
    checked = [
        check_against_mean_field(rows, 400, 300 / (size - 1), size)
        for size, rows in summary.groupby("group_size")
    ]
    assert min(map(sum, checked)) >= 2


def test_contact(run_example):
    example = run_example("contact")
    within, between = (curve(example.accuracy, f"{kind} groups") for kind in ("within", "between"))
    before = [time for time in within if time <= 50_000]
    assert (within[0], {between[time] for time in before}) == (1, {0})
    np.testing.assert_allclose(example.data["word_shares"][0][:, :4].sum(1), 30 / 50)
    assert between[300_000] == pytest.approx(
        by_brute_force(example.model)["between_group_accuracy"]
    )
    assert between[300_000] == pytest.approx(within[300_000])  # one community


def test_migration(run_example):
    example = run_example("migration")
    model, ax = example.model, example.axes[1]
    for agent in model.population:
        village = {other for other in model.population if other.group == agent.group}
        assert {agent, *agent.neighbors} == village
    expected = by_brute_force(model)
    for kind, start in (("within", 1), ("between", 0)):
        assert curve(ax, kind)[0] == start
        assert last(ax, kind) == pytest.approx(expected[f"{kind}_group_accuracy"])
    assert last(ax, "between") > 0  # which only migrants can bring about


def test_growing_community(run_example):
    example = run_example("growing_community")
    assert [line.get_xdata()[-1] for line in example.names.lines] == [1001] * 3
    fast, middling, slow = (line.get_ydata()[-1] for line in example.names.lines)
    held = np.array([agent.counts[0] > 0 for agent in example.model.population])
    assert fast > middling > slow == held.any(0).sum()
    # A speaker says one of its names at random, and a hearer understands any that it holds.
    says = held / np.maximum(held.sum(1, keepdims=True), 1)
    understood = says.sum(0) @ held.sum(0) - says.sum()
    assert last(example.understanding, "1,000") == pytest.approx(understood / (1001 * 1000))


@BOTH_SIZES
def test_turnover(run_example, full):
    example = run_example("turnover", None if full else 2)
    for noise in (0, 0.15, 0.3):  # a misheard word is another object's
        accuracy = curve(example.accuracy, f"noise {noise}")
        assert (accuracy[0], max(accuracy)) == pytest.approx((1 - noise, 100))
        assert curve(example.retention, f"noise {noise}")[0] == 1
        assert max(accuracy.values()) <= 1 - noise + 1e-12
    assert last(example.retention, "noise 0") > 0.99  # 56 lessons an object are enough


def nowaks_model(lessons, by_payoff, generations, rng, runs=30):
    """The accuracy of 50 agents who each learn four objects from two teachers, in each run."""
    says, each = np.full((runs, 50, 4, 4), 1 / 4), np.arange(runs)[:, None]
    payoffs = np.ones((runs, 50))
    for _ in range(generations - 1):
        teachers = np.array([rng.choice(50, (2, 50), p=own / own.sum()) for own in payoffs])
        counts = sum(rng.multinomial(lessons // 8, says[each, teachers[:, t]]) for t in (0, 1))
        says = counts / (lessons // 4)
        hears = counts / np.maximum(counts.sum(2, keepdims=True), 1)
        pairs = says.reshape(runs, 50, 16) @ hears.reshape(runs, 50, 16).transpose(0, 2, 1) / 4
        pairs *= 1 - np.eye(50)
        payoffs = pairs.sum(1) + pairs.sum(2) if by_payoff else payoffs
    return pairs.sum((1, 2)) / (50 * 49)


@BOTH_SIZES
def test_selection(run_example, full):
    example, rng = run_example("selection", None if full else 4), np.random.default_rng(1)
    cases = [(lessons, by_payoff) for lessons in (8, 32) for by_payoff in (True, False)]
    for case, batch in zip(cases, example.batches, strict=True):
        found = batch.trajectories.query("time == 45")["accuracy"]
        assert_near_simulated(found, nowaks_model(*case, 45, rng))


@BOTH_SIZES
def test_sensitivity(run_example, full):
    example = run_example("sensitivity", None if full else 2)
    lessons, zipf = np.tile(np.arange(10, 30), 2), np.repeat([0, 1], 20)
    found = example.retention(np.array([lessons, 0 * zipf, zipf]))
    # Without noise a word lasts until its object is in no lesson, and is then any of the eight.
    weights = np.arange(1, 7) ** -zipf[:, None].astype(float)
    taught = 1 - (1 - weights / weights.sum(1, keepdims=True)) ** lessons[:, None]
    kept = (taught**9 + taught**10).mean(1) / 2  # a parent and its child
    for residuals in np.split(found - (kept + (1 - kept) / 8), 4):
        assert_near(residuals, 0)


def test_learning_curves(run_example):
    example = run_example("learning_curves")
    expected = brute_force.cooccurrence_scores(example.corpus, example.gold)
    assert curve(example.matches, "cooc")[1500] == pytest.approx(expected["matches"])
    assert curve(example.ranking, "cooc")[1500] == pytest.approx(expected["f_all_words"])


def test_learned_lexicon(run_example):
    example = run_example("learned_lexicon")
    names = {
        "dog": {"dog", "doggy"},
        "cat": {"cat", "kitty"},
        "rabbit": {"rabbit", "bunny"},
        "bird": {"bird", "birdie"},
    }
    learned = example.lexicon
    assert {obj: set(row.index[row > 0]) for obj, row in learned.iterrows()} == names
    spoken = example.model.labelled(example.model.population[0].verbalization)
    assert all(spoken.loc[obj, list(own)].max() == 1 for obj, own in names.items())


def cooccurrence_chain(lessons, births, rng):
    """The share of the founders' words that ten agents keep, who only learn at birth by `cooc`."""
    words = np.tile(np.arange(8), (10, 1))
    for birth in range(births):
        in_view = rng.random((lessons, 8)).argsort(1)[:, :3]  # the first is the topic
        said = words[(birth + rng.integers(1, 10, lessons)) % 10, in_view[:, 0]]
        counts = rng.random((8, 8)) / 2  # which breaks ties
        np.add.at(counts, (in_view, said[:, None]), 1)
        words[birth % 10] = counts.argmax(1)
    return np.mean(words == np.arange(8))


@BOTH_SIZES
def test_newborn_learners(run_example, full):
    example, rng = run_example("newborn_learners", None if full else 2), np.random.default_rng(1)
    # In its 50 episodes, an agent moves too few of 100 counts to change a word that it has learned.
    for lessons, batch in zip((40, 80), example.batches[::3], strict=True):
        found = batch.trajectories.query("time == 2")["retention"]
        assert_near_simulated(found, [cooccurrence_chain(lessons, 19, rng) for _ in range(100)])
