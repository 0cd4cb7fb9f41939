"""Each reproduction's numbers against independent ones. A new one needs a `test_<its name>`.

Reference values are published, exact, or from separate C programs written from the games'
definitions. A test of both sizes runs few samples or episodes in CI, and more in `make test-all`.
"""

import itertools
import math
import re
from collections import Counter, defaultdict
from typing import NamedTuple

import brute_force
import numpy as np
import pandas as pd
import pytest
import structure_by_hand
from helpers import FULL, assert_near, invoke

from lexicon_abm import (
    EfficiencyPlane,
    LexiconModel,
    Study,
    load_color_survey,
    load_results,
    read_games,
)
from lexicon_abm.efficiency.information import least_informative_prior
from lexicon_abm.learning import Experiment, generate_condition, generate_corpus
from lexicon_abm.learning.corpora import rollins
from lexicon_abm.learning.people import xsl
from lexicon_abm.replay import published
from lexicon_abm.reproductions import (
    REPRODUCTIONS,
    bench,
    choices,
    on_networks,
    people,
    people_in_games,
)
from lexicon_abm.reproductions.fits import fit_line

SLOW = pytest.mark.slow
BOTH_SIZES = pytest.mark.parametrize(
    "full", [pytest.param(False, id="small", marks=SLOW), pytest.param(True, id="full", marks=FULL)]
)


class Reference(NamedTuple):
    """A mean over `n` runs of an independent program, and its standard error."""

    mean: float
    se: float
    n: int

    def check(self, values):
        """Within four standard errors. A few runs cannot tell their own deviation, so use its."""
        se = self.se * math.sqrt(1 + self.n / len(values))
        assert abs(np.mean(values) - self.mean) <= 4 * se, (np.mean(values), self, se)


class Output:
    """The files that a reproduction wrote."""

    def __init__(self, folder, name):
        self.folder, self.name = folder, name
        self.data = pd.read_csv(folder / f"{name}.csv")
        self.table = pd.read_csv(folder / f"{name}-comparison.csv", dtype=str, index_col="quantity")

    def runs(self, study):
        return load_results(self.folder / f"{self.name}-runs" / study)

    def measured(self, quantity):
        (row,) = (row for row in self.table.index if f"{row} ".startswith(f"{quantity} "))
        return self.table.loc[row, "measured"]

    def check_row(self, quantity, *expected):
        """The decimal numbers in a row of the comparison are these, as rounded."""
        printed = re.findall(r"-?\d+\.\d+", self.measured(quantity))
        assert len(printed) == len(expected), printed
        for text, value in zip(printed, expected, strict=True):
            assert float(text) == pytest.approx(value, abs=0.5001 / 10 ** len(text.split(".")[1]))

    def check_mean(self, quantity, values):
        self.check_row(quantity, values.mean(), values.sem())


@pytest.fixture
def reproduce(tmp_path, monkeypatch):
    def run(name, samples, *, cap=None, in_python=False):
        """No run is longer than `cap`. Tiny runs are quicker in Python than compiled."""

        def capped(*, model, settings=({},), **study):
            limits = ((model | one).get("max_episodes", cap) for one in settings)
            cut = [a | {"max_episodes": min(b, cap)} for a, b in zip(settings, limits, strict=True)]
            return Study(model=model, settings=cut, **study)

        if cap:
            monkeypatch.setattr(bench, "Study", capped)
        if in_python:
            monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
        result = invoke("reproduce", name, "--out", tmp_path, "--samples", samples, "--jobs", 1)
        assert result.exit_code == 0, result.stderr
        assert (tmp_path / f"{name}.png").stat().st_size > 10_000
        out = Output(tmp_path, name)
        assert out.table["measured"].str.contains(r"\d|^not reproduced").all()
        assert not out.table["measured"].str.contains("nan").any()
        return out

    return run


def where(table, **values):
    rows = table[(table[list(values)] == pd.Series(values)).all(axis=1)]
    assert len(rows), values
    return rows


def check_replayed(run, measure, **settings):
    """A stored run's value is what brute force gives for its seed under the manual's settings."""
    model = LexiconModel(**settings, until="max-episodes", rng=int(run["seed"]))
    founders = model.snapshot().known_words
    model.play(int(run["episodes"]))
    assert run[measure] == pytest.approx(brute_force.measures(model, founders)[measure])


def half_way(shares):
    """Where a rising series first passes one half, by linear interpolation."""
    for (x0, y0), (x1, y1) in itertools.pairwise(shares.items()):
        if y1 > 0.5:
            return x0 + (x1 - x0) * (0.5 - y0) / (y1 - y0)
    raise AssertionError(shares)


def equation_3(alpha):
    return 1 - alpha + alpha * np.exp(-1 / alpha)


def random_assignment(n_objects, n_words):
    return 1 - n_words / n_objects * (1 - (1 - 1 / n_words) ** n_objects)


def test_the_list():
    assert [line.split()[0] for line in invoke("reproduce").stdout.splitlines()] == list(
        REPRODUCTIONS
    )
    assert "did you mean 'figure-" in invoke("reproduce", "figure1").stderr


def test_every_reproduction_has_a_test():
    assert [n for n in REPRODUCTIONS if f"test_{n.replace('-', '_')}" not in globals()] == []


def test_the_fit_by_hand():
    # Through (1, 3) and (2, 5) the slope is y2 - y1 and the intercept 2 y1 - y2.
    fit = fit_line(pd.Series([1.0, 2]), pd.Series([3.0, 5]), pd.Series([0.1, 0.2]))
    assert fit == pytest.approx((2, 1, np.hypot(0.1, 0.2), np.hypot(0.2, 0.2)))


ERRORS_AT_ALPHA_ONE_HALF = {  # by N, with C = 2 and M = 30,000; standard errors are about 0.001
    "unsupervised": {16: 0.5929, 24: 0.5889, 32: 0.5852, 48: 0.5810, 96: 0.5753, 192: 0.5727},
    "supervised": {16: 0.5221, 24: 0.5278, 32: 0.5295, 48: 0.5358, 96: 0.5458, 192: 0.5544},
}


@BOTH_SIZES
def test_figure_1(reproduce, full):
    out = reproduce("figure-1", 100 if full else 6, cap=None if full else 200_000)
    runs = out.runs("errors").eval("alpha = n_words / n_objects")
    for rule, reference in (
        ("unsupervised", Reference(0.59572, 0.00134, 2000)),
        ("supervised", Reference(0.52459, 0.00079, 2000)),
    ):
        reference.check(where(runs, rule=rule, n_objects=16, n_words=8)["error"])
        errors = where(runs, rule=rule).groupby(["n_objects", "alpha"])["error"].mean().unstack()
        out.check_row(f"{rule}: error at alpha = 1", *errors[1])
        distances = (errors - equation_3(errors.columns.to_numpy())).abs().mean(axis=1)
        out.check_row(f"{rule}: mean distance from Eq. 3", *distances)
        if full:  # as published, both rules tend to random assignment
            assert distances.is_monotonic_decreasing


@BOTH_SIZES
def test_figure_2(reproduce, full):
    out = reproduce("figure-2", 100 if full else 8)
    runs = out.runs("errors")
    for rule, first, intercept, se in (
        ("unsupervised", 96, 0.5690, 0.0003),
        ("supervised", 192, 0.5677, 0.0004),
    ):
        own = where(runs, rule=rule)
        residuals = own["error"] - own["n_objects"].map(ERRORS_AT_ALPHA_ONE_HALF[rule])
        assert_near(residuals.dropna(), 0, 0.001)
        errors = own.groupby("n_objects")["error"].agg(["mean", "sem"]).loc[first:]
        x = 1 / errors.index.to_numpy()
        weights = 1 / len(x) - x.mean() * (x - x.mean()) / (len(x) * x.var())
        fitted, fitted_se = weights @ errors["mean"], np.linalg.norm(weights * errors["sem"])
        out.check_row(f"{rule}: intercept,", fitted, fitted_se)
        assert abs(fitted - intercept) <= 4 * np.hypot(fitted_se, se)
    drawn = where(out.data, rule="random assignment")
    residuals = drawn["error"] - random_assignment(drawn["n_objects"], drawn["n_objects"] / 2)
    assert abs(residuals.sum()) <= 4 * np.linalg.norm(drawn["error_se"])


@BOTH_SIZES
def test_figure_3(reproduce, full):
    out = reproduce("figure-3", 60 if full else 6)
    runs = out.runs("errors").eval("alpha = n_words / n_objects")
    Reference(0.83972, 0.01263, 150).check(where(runs, n_objects=24, n_words=12)["error"])
    Reference(0.59635, 0.00345, 40).check(where(runs, n_objects=96, n_words=48)["error"])
    for alpha in (0.5, 2):
        errors = where(runs, alpha=alpha).groupby("n_objects")["error"].mean()
        out.check_row(f"excess over Eq. 3 at alpha = {alpha}", *errors - equation_3(alpha))


@BOTH_SIZES
def test_claims(reproduce, full):
    samples = 50 if full else 3
    out = reproduce("claims", samples, cap=None if full else 300_000)
    for claim in ("pairs that end identical", "accuracy = words in use / N"):
        assert out.measured(claim) == f"{6 * samples} of {6 * samples}"
    for rule, episodes in (
        ("unsupervised", Reference(52739.6, 129.7, 8000)),
        ("supervised", Reference(23566.6, 25.2, 8000)),
    ):
        episodes.check(where(out.runs("frozen"), rule=rule, n_words=8)["episodes"])
    for quantity, study, setting, offset in (
        ("supervised error against C", "context", "context_size", 0),
        ("unsupervised excess", "resolution", "resolution", random_assignment(384, 192)),
    ):
        errors = out.runs(study).groupby(setting)["error"].agg(["mean", "sem"]) - [offset, 0]
        out.check_row(quantity, *errors.iloc[0], *errors.iloc[-1])


@BOTH_SIZES
def test_open_problem(reproduce, full):
    out = reproduce("open-problem", 5 if full else 2, cap=None if full else 40_000)
    runs = pd.concat([out.runs("paper-rules"), out.runs("other-rules")])
    for rule, speaker in itertools.product(ERRORS_AT_ALPHA_ONE_HALF, ("strongest", "exclusive")):
        series = rule + ", exclusive" * (speaker == "exclusive")
        own = where(runs, rule=rule, speaker=speaker, n_words=32)
        out.check_mean(f"{series}: error", own["error"])
    # The exclusive speaker and the naming game reach the optimum, max(0, 1 - H / N).
    for own in (
        where(runs, rule="unsupervised", speaker="exclusive"),
        where(runs, rule="naming-game").query("n_words >= 32"),
    ):
        np.testing.assert_allclose(own["error"], np.maximum(0, 1 - own["n_words"] / 32), atol=1e-9)


@BOTH_SIZES
def test_populations(reproduce, full):
    out = reproduce("populations", 3 if full else 2, cap=None if full else 200)
    runs = where(out.runs("errors"), n_agents=100)
    for (rule, topology), own in runs.groupby(["rule", "topology"]):
        out.check_mean(f"{rule}, {topology}: error at P = 100", own["error"])
    if full:
        complete = where(runs, topology="complete")
        Reference(0.90625, 0.01712, 16).check(where(complete, rule="unsupervised")["error"])
        Reference(0.62812, 0.00982, 16).check(where(complete, rule="supervised")["error"])
    else:  # two episodes an agent leave chance: 1 / N and 1 / H
        assert_near(runs["accuracy"], 1 / 16)
        assert_near(runs["agreement"], 1 / 8)
        sizes = {"n_agents": 100, "n_objects": 16, "n_words": 8, "resolution": 1000}
        run = where(runs, rule="supervised", topology="ring").iloc[0]
        check_replayed(run, "neighbor_error", rule="supervised", topology="ring", **sizes)


@BOTH_SIZES
def test_on_networks(reproduce, full, monkeypatch):
    if full:
        monkeypatch.setattr(on_networks, "NETWORKS", ("lattice",))
    else:
        monkeypatch.setattr(on_networks, "OPEN_PROBLEM_EPISODES", 20_000)
    out = reproduce("on-networks", 2)
    runs = where(out.runs("networks"), topology="lattice")
    errors = {}
    for series, own in {
        "unsupervised": {"rule": "unsupervised", "speaker": "strongest", "resolution": 100},
        "exclusive": {"rule": "unsupervised", "speaker": "exclusive", "resolution": 100},
        "annealed": {"rule": "annealed"},
    }.items():
        errors[series] = where(runs, **own)["error"]
        out.check_mean(f"error, {series}, lattice", errors[series])
        if not full:
            sizes = {"n_agents": 100, "n_objects": 16, "n_words": 16, "topology": "lattice"}
            check_replayed(where(runs, **own).iloc[0], "error", **own, **sizes)
    if full:  # a separate program's errors were near .95 and 0; one lost word would cost 1 / 16
        assert errors["unsupervised"].mean() == pytest.approx(0.95, abs=1 / 32)
        assert errors["annealed"].max() < 1 / 32


@BOTH_SIZES
def test_field_map(reproduce, full, monkeypatch):
    monkeypatch.setattr(on_networks, "ALL_RULES_EPISODES", 100_000 if full else 8000)
    if not full:  # only the naming game has time to reach the optimum
        for name, own in on_networks.ALL_RULES.items():
            cap = {} if name == "naming-game" else {"max_episodes": 100}
            monkeypatch.setitem(on_networks.ALL_RULES, name, own | cap)
    out = reproduce("field-map", 3 if full else 2)
    runs = out.runs("field").assign(optimal=lambda runs: runs["accuracy"] >= 0.99)
    networks = ["complete", "lattice", "small-world", "scale-free"]
    assert len(out.table) == 10
    for quantity, measured in out.table["measured"].items():
        rule, _, speaker = re.search(r"optimum, (.+):", quantity)[1].partition(", ")
        own = where(runs, rule=rule)
        own = own[own["speaker"].fillna("strongest") == (speaker or "strongest")]
        shares = own.groupby("topology")["optimal"].mean()[networks]
        assert measured == ", ".join(f"{share:.0%}" for share in shares)
    # Six naming games with unlimited words reach consensus, and never share a word.
    assert where(runs, rule="naming-game", topology="complete")["optimal"].all()


@BOTH_SIZES
def test_naming_game(reproduce, full):
    out = reproduce("naming-game", 50 if full else 4)
    runs = out.runs("scaling")
    for agents, measure, reference in (
        (100, "consensus_time", Reference(2517, 19.0, 1000)),
        (100, "peak_words_held", Reference(403, 1.14, 1000)),
        (1000, "consensus_time", Reference(49070.9, 328, 500)),
        (1000, "peak_words_held", Reference(10670, 17.1, 500)),
    ):
        reference.check(where(runs, n_agents=agents)[measure])
    assert_near(runs["words_invented"] / runs["n_agents"], 1 / 2)
    out.check_mean("words invented,", where(runs, n_agents=5000)["words_invented"] / 5000)
    for measure in ("peak_words_held", "consensus_time"):
        means = runs.groupby("n_agents")[measure].agg(["mean", "sem"]).astype(float)
        x = np.log(means.index.to_numpy(float))
        weights = (x - x.mean()) / (len(x) * x.var())
        se = np.linalg.norm(weights * means["sem"] / means["mean"])
        out.check_row(f"{measure.replace('_', ' ')}:", weights @ np.log(means["mean"]), se)


def share_at_consensus(runs, by):
    return (runs["stop_reason"] == "consensus").groupby(runs[by]).mean()


@BOTH_SIZES
def test_committed_minority(reproduce, full):
    out = reproduce("committed-minority", 21 if full else 3)
    threshold = half_way(share_at_consensus(out.runs("shares"), "committed"))
    out.check_row("share at which", threshold)
    assert threshold == pytest.approx(0.0979, abs=0.005)  # Xie et al., to one step of the grid


@BOTH_SIZES
def test_tipping_point(reproduce, full):
    out = reproduce("tipping-point", 21 if full else 3)
    runs = out.runs("shares")
    tipped = share_at_consensus(runs, "committed")
    out.check_row("share at which", half_way(tipped))
    assert (tipped[0.22], tipped[0.26]) == (0, 1)
    Reference(0.67, 0.0333, 200).check(where(runs, committed=0.24)["stop_reason"] == "consensus")
    Reference(0.0119423, 0.0003, 200).check(where(runs, committed=0.22)["conversion"])


@BOTH_SIZES
def test_negotiation(reproduce, full):
    out = reproduce("negotiation", 11 if full else 3)
    runs = out.runs("betas").rename(columns={"rule_options.beta": "beta"})
    for beta, episodes in {
        1: Reference(49070.9, 328, 500),
        0.5: Reference(99105.1, 644, 500),
        0.4: Reference(155609, 1190, 500),
        0.3: Reference(2e6, 0, 50),
    }.items():
        episodes.check(where(runs, n_agents=1000, beta=beta)["episodes"])
    threshold = half_way(share_at_consensus(where(runs, n_agents=1000), "beta"))
    out.check_row("beta at which half the runs agree in 2,000 P episodes, P = 1,000", threshold)
    assert threshold == pytest.approx(1 / 3, abs=0.01)  # Baronchelli et al., to one step


@BOTH_SIZES
def test_partial_pooling(reproduce, full):
    samples = 60 if full else 3
    out = reproduce("partial-pooling", samples)
    for n, share, accuracy in (  # Barrett's shares
        (2, 0, None),
        (3, 0.096, Reference(0.96783, 0.00305, 1000)),
        (4, 0.219, Reference(0.944977, 0.00321, 1000)),
        (8, 0.594, Reference(0.916277, 0.00284, 600)),
    ):
        runs = where(out.runs("signalling"), n_objects=n)
        stuck = (n * runs["first_game"]).round() < n
        out.check_mean(f"games stuck at N = {n}", stuck)
        assert abs(stuck.mean() - share) <= 4 * math.sqrt(share * (1 - share) / samples)
        if accuracy:  # over both games of each pair
            accuracy.check([*runs["first_game"], *2 * runs["accuracy"] - runs["first_game"]])


@BOTH_SIZES
def test_three_ways(reproduce, full):
    out = reproduce("three-ways", 30) if full else reproduce("three-ways", 3, cap=2, in_python=True)
    runs = out.runs("ways").fillna({"teachers": 1})
    for way, selection, teachers, reference in (
        ("a parent", "payoff", 1, Reference(0.876, 0.0109, 100)),
        ("four role models", "payoff", 4, Reference(0.9735, 0.00689, 100)),
        ("four random teachers", "neutral", 4, Reference(0.578183, 0.0112, 100)),
    ):
        accuracy = where(runs, selection=selection, teachers=teachers)["accuracy"]
        out.check_mean(f"accuracy, {way}", accuracy)
        if full:
            reference.check(accuracy)
    if not full:  # The founders' children heard 20 random words, and guess if a word was one.
        assert_near(runs["accuracy"], (1 - (4 / 5) ** 20) / 5)


@BOTH_SIZES
def test_obverter(reproduce, full):
    out = reproduce("obverter", 100) if full else reproduce("obverter", 4, cap=30, in_python=True)
    runs = out.runs("ways")
    for way, speaker, reference in (
        ("obverter", "obverter", Reference(0.994612, 0.00101, 1000)),
        ("imitator", "strongest", Reference(0.682617, 0.00447, 1000)),
    ):
        own = where(runs, speaker=speaker)
        out.check_mean(f"accuracy, {way}", own["accuracy"])
        if full:
            reference.check(own["accuracy"])
        else:
            sizes = {"rule": "observational", "n_agents": 10, "n_objects": 5, "n_words": 5}
            births = {"turnover": 1, "lessons": 35, "teachers": 35, "learning_age": 0}
            check_replayed(own.iloc[0], "accuracy", speaker=speaker, **sizes, **births)


@BOTH_SIZES
def test_three_regimes(reproduce, full):
    out = reproduce("three-regimes", 300 if full else 30)
    for regime, references in {
        "learning alone": {"degenerate": (0.869, 0.006), "compositional": (0.007, 0.001)},
        "use alone": {"holistic": (1, 0.0001)},
        "learning and use": {"holistic": (0.148, 0.009), "compositional": (0.675, 0.012)},
    }.items():
        runs = out.runs(regime.replace(" ", "-"))
        for name, (mean, se) in references.items():
            Reference(mean, se, 1500).check(runs[f"{name}_share"])
            out.check_mean(f"{name} share, {regime}", runs[f"{name}_share"])


@BOTH_SIZES
def test_bottleneck(reproduce, full):
    out = reproduce("bottleneck", 20 if full else 2)
    runs = out.runs("chains")
    for lessons, own in runs.groupby("lessons"):
        out.check_mean(f"compositionality, {lessons} lessons", own["compositionality"])
    # At 27 lessons, chains end in languages that have a letter for each value of each feature.
    rng, meanings, scores = (
        np.random.default_rng(1),
        list(itertools.product(range(3), repeat=3)),
        [],
    )
    for _ in range(100):
        letters = [rng.permutation(list("abcd")) for _ in range(3)]
        words = ["".join(letters[f][value] for f, value in enumerate(one)) for one in meanings]
        scores.append(structure_by_hand.compositionality(meanings, words))
    perfect = Reference(np.mean(scores), np.std(scores) / 10, 100)
    perfect.check(where(runs, lessons=27)["compositionality"])
    if full:
        assert_near(where(runs, lessons=270)["compositionality"], 0.81, 0.05)


@BOTH_SIZES
def test_community_structure(reproduce, full):
    name = "community-structure"
    out = reproduce(name, 30) if full else reproduce(name, 2, cap=25, in_python=True)
    runs = out.runs("communities")
    for (topology, agents), own in runs.groupby(["topology", "n_agents"]):
        out.check_mean(f"compositional share, {topology}, P = {agents}", own["compositional_share"])
    pairs = where(runs, n_agents=2)
    if full:  # the pair of `three-regimes`
        Reference(0.675, 0.012, 1500).check(where(pairs, topology="ring")["compositional_share"])
    else:  # a generation is 20 episodes, so these are the founders' children
        start = {"rule": "bayesian", "lexicons": ["aa", "ab", "bb", "ba"]}
        births = {"replaced": "all", "lessons": 20, "turnover": 0.1, "max_episodes": 25}
        for _, run in where(pairs, topology="complete").iterrows():
            check_replayed(run, "holistic_share", **start, **births)


@SLOW
def test_word_learning(reproduce, monkeypatch):
    corpus, gold = generate_corpus(100, n_words=60, n_objects=6)
    monkeypatch.setattr(rollins, "load_rollins", lambda: (corpus, gold))
    out = reproduce("word-learning", 2)
    expected = brute_force.cooccurrence_scores(corpus, gold)
    found = out.data.set_index("learner").loc["cooc"]
    assert found[list(expected)].to_dict() == pytest.approx(expected)
    out.check_row("best F: cooc", expected["f_gold_words"], expected["f_all_words"])


@FULL
@pytest.mark.usefixtures("real_data")
def test_word_learning_on_rollins(reproduce):
    found = reproduce("word-learning", 2).data.set_index("learner")
    for learner, exact in {
        "cooc": (0.570, 0.227),
        "pmi": (0.658, 0.212),
        "g2": (0.767, 0.486),
        "esa": (0.795, 0.336),
    }.items():
        scores = found.loc[learner, ["f_gold_words", "f_all_words"]].tolist()
        assert scores == pytest.approx(exact, abs=0.0005)
    assert 29 <= found.loc["hybrid, tuned", "matches"] <= 32  # published: 30


def right_by_cooccurrence(condition):
    """For each test item, the answer's share of the word's co-occurrences with those offered."""
    counts = brute_force.cooccurrences(condition.training)
    return [
        counts[item.word][item.answer] / sum(counts[item.word][obj] for obj in item.offered)
        for item in condition.items
    ]


@pytest.fixture
def made_up_experiment(monkeypatch):
    """Its conditions, and people's accuracy on their items."""
    conditions, accuracy = (
        [generate_condition(6, 2, n) for n in (1, 2, 3)],
        np.linspace(0.9, 0.2, 18),
    )
    monkeypatch.setattr(xsl, "load_xsl", lambda: Experiment(conditions).with_accuracy(accuracy))
    return conditions, accuracy


@SLOW
def test_people(reproduce, made_up_experiment):
    conditions, accuracy = made_up_experiment
    predicted = np.concatenate([right_by_cooccurrence(one) for one in conditions])
    sse, r = ((predicted - accuracy) ** 2).sum(), np.corrcoef(predicted, accuracy)[0, 1]
    reproduce("people", 3).check_row("cooc", sse, sse, r)  # no parameter, so cv_sse = sse


@FULL
@pytest.mark.usefixtures("real_data")
def test_people_on_xsl(reproduce, monkeypatch):
    monkeypatch.setattr(people, "MODELS", ("kachergis",))
    out = reproduce("people", 2)
    out.check_row("cooc", 33.54, 33.54, 0.610)
    # A separate program's best fits, with `lambda_` up to 20 and up to 8.
    assert 20.28 <= where(out.data, learner="kachergis")["sse"].item() <= 21.10


@SLOW
@pytest.mark.usefixtures("made_up_experiment")
def test_yu_smith(reproduce, monkeypatch):
    monkeypatch.setattr(people, "MODELS", (*people.MODELS[:-1], "cooc"))
    out = reproduce("yu-smith", 3)
    for n, adults in ((2, 0.89), (3, 0.76), (4, 0.53)):
        orders = [generate_condition(18, 6, n, alternatives=4, seed=seed) for seed in (1, 2, 3)]
        means = pd.Series([np.mean(right_by_cooccurrence(one)) for one in orders])
        out.check_mean(f"cooc, {n}x{n}", means)
        assert out.table.loc[f"cooc, {n}x{n}", "published"] == f"adults {adults}"


def made_up_log(name):
    """Two groups of six, in which player 0 is a confederate who says 1. Only group 0 follows."""
    rng = np.random.default_rng(list(name.encode()))
    log = pd.DataFrame([rng.permutation(6)[:2] for _ in range(60)], columns=["speaker", "hearer"])
    log["group"] = np.arange(60) // 30
    usual = 1 - log["group"]
    if name == "hawkins":  # no confederate: word w mostly names object w
        log["topic"] = rng.integers(2, size=60)
        log["word"] = log["topic"] ^ rng.binomial(1, 0.2, 60)
        return log.assign(guess=log["word"] ^ rng.binomial(1, 0.2, 60), condition="easy")
    for side, word in (("speaker", "word"), ("hearer", "reply")):
        log[f"{side}_scripted"] = log[side] == 0
        log[word] = np.where(log[side] == 0, 1, usual ^ rng.binomial(1, 0.2, 60))
    return log


@pytest.fixture
def made_up_games(monkeypatch):
    tipping = pd.DataFrame({"group": ["0", "1"], "tipped": [True, False]})
    monkeypatch.setattr(published, "load_games", lambda name: read_games(made_up_log(name)))
    monkeypatch.setattr(published, "load_tipping", lambda: tipping)
    monkeypatch.setattr(people_in_games, "NAME_RULES", ("recency", "best-response(memory=3)"))
    monkeypatch.setattr(people_in_games, "EXACT_MATRIX_RULES", ("observational",))
    monkeypatch.setattr(people_in_games, "RANDOM_MATRIX_RULES", ("supervised",))
    monkeypatch.setattr(people_in_games, "_FOLDS", 2)


def loss_of(choice, counts, n_outcomes, lapse):
    """-ln p for one who takes the highest of these counts, and any outcome in a lapse."""
    best = [one for one, count in counts.items() if count == max(counts.values())]
    p = (choice in best) / len(best) if best else 1 / n_outcomes
    return -math.log((1 - lapse) * p + lapse / n_outcomes)


def fitted_lapse(row):
    return float(re.fullmatch(r"lapse=([\d.]+)", row["fitted"].item())[1])


def best_response_log_loss(log, memory, lapse):
    heard, known, losses = defaultdict(list), defaultdict(set), []
    for row in log.itertuples():
        for player, said, other in (
            ((row.group, row.speaker), row.word, row.reply),
            ((row.group, row.hearer), row.reply, row.word),
        ):
            if known[player] and player[1] != 0:  # the outcomes are the known names and a new one
                counts = Counter(heard[player][-memory:])
                losses.append(loss_of(said, counts, len(known[player]) + 1, lapse))
            heard[player].append(other)
            known[player] |= {said, other}
    return np.mean(losses)


@SLOW
@pytest.mark.usefixtures("made_up_games")
def test_name_games(reproduce):
    out, rule, scores = reproduce("name-games", 3), "best-response(memory=3)", []
    lapse = fitted_lapse(where(out.data, games="centola-2015", rule=rule))
    for games in ("centola-2015", "centola-2018"):
        row, log = where(out.data, games=games, rule=rule).iloc[0], made_up_log(games)
        assert row["log_loss"] == pytest.approx(best_response_log_loss(log, 3, lapse), abs=0.001)
        assert row["baseline_log_loss"] == pytest.approx(best_response_log_loss(log, 3, 1))
        scores += [row["log_loss"], row["match_rmse"]]
    out.check_row(f"{rule},", *scores)


@FULL
@pytest.mark.usefixtures("real_data")
def test_name_games_on_centolas(reproduce, monkeypatch):
    monkeypatch.setattr(people_in_games, "NAME_RULES", ("best-response(memory=12, lapse=0.3)",))
    found = reproduce("name-games", 100).data.set_index("games").sort_index()
    assert found["baseline_log_loss"].tolist() == pytest.approx([2.0252, 2.0990], abs=0.0001)
    assert found["log_loss"].tolist() == pytest.approx([1.0911, 0.8107], abs=0.0001)
    # Each side's score varies by about .005 between seeds.
    assert found["match_rmse"].tolist() == pytest.approx([0.231, 0.177], abs=4 * 0.007)


@SLOW
@pytest.mark.usefixtures("made_up_games")
def test_who_tips(reproduce):
    out, log = reproduce("who-tips", 3), made_up_log("centola-2018")
    found = out.data.set_index("group").sort_index()
    assert found["people"].tolist() == [1, 0]
    assert out.table.loc["groups that people tipped"].tolist() == ["0", "0"]
    turns = (log[["speaker", "hearer"]] == 0).sum(axis=1).groupby(log["group"]).sum()
    assert found["scripted"].tolist() == pytest.approx((turns / 60).tolist())
    for rule in people_in_games.NAME_RULES:
        first, second = found[rule]
        assert out.measured(f"groups that tip: {rule}") == (
            f"{first + second:.1f} on average; "
            f"most runs end as people did in {(first > 0.5) + (second <= 0.5)}"
        )


@FULL
@pytest.mark.usefixtures("real_data")
def test_who_tips_on_centolas(reproduce, monkeypatch):
    monkeypatch.setattr(people_in_games, "NAME_RULES", ("recency",))
    out = reproduce("who-tips", 3)
    reported, found = out.table.loc["groups that people tipped"]
    assert found == reported
    assert (len(out.data), out.data["people"].sum()) == (10, 5)


@SLOW
@pytest.mark.usefixtures("made_up_games")
def test_speaker_and_hearer(reproduce):
    out = reproduce("speaker-and-hearer", 3, in_python=True)
    found = where(out.data, rule="observational")
    lapse, words, objects, losses = (
        fitted_lapse(found),
        defaultdict(Counter),
        defaultdict(Counter),
        [],
    )
    for row in made_up_log("hawkins").itertuples():
        losses.append(loss_of(row.word, words[row.group, row.speaker, row.topic], 2, lapse))
        losses.append(loss_of(row.guess, objects[row.group, row.hearer, row.word], 2, lapse))
        words[row.group, row.hearer, row.topic][row.word] += 1
        objects[row.group, row.hearer, row.word][row.topic] += 1
    assert found["log_loss"].item() == pytest.approx(np.mean(losses), abs=0.001)
    assert found["baseline_log_loss"].item() == pytest.approx(math.log(2))
    scores = ["log_loss", "match_rmse", "cv_log_loss", "cv_match_rmse"]
    out.check_row("observational", *found[scores].iloc[0])
    assert out.table.loc["words in easy: observational", "published"] == "2.0"


@FULL
@pytest.mark.usefixtures("real_data")
def test_speaker_and_hearer_on_hawkinss(reproduce, monkeypatch):
    rule = "roth-erev(forgetting=0.2, lapse=0)"
    monkeypatch.setattr(people_in_games, "EXACT_MATRIX_RULES", (rule,))
    monkeypatch.setattr(people_in_games, "_FOLDS", None)
    found = where(reproduce("speaker-and-hearer", 3).data, rule=rule)
    assert found["log_loss"].item() == pytest.approx(1.5351, abs=0.0001)
    assert found["baseline_log_loss"].item() == pytest.approx((math.log(16) + math.log(4)) / 2)


@FULL
@pytest.mark.usefixtures("real_data")
def test_rsa_uses_as_many_words_as_in_an_independent_program(reproduce, monkeypatch):
    options = "prior=0.1, habit=1, rationality=1, forgetting=0.3, after_failure=0.5"
    rule = f"rsa({options}, generalization=0.2, lapse=0)"
    monkeypatch.setattr(people_in_games, "EXACT_MATRIX_RULES", (rule,))
    monkeypatch.setattr(people_in_games, "RANDOM_MATRIX_RULES", ())
    monkeypatch.setattr(people_in_games, "_FOLDS", None)
    out = reproduce("speaker-and-hearer", 100)
    for condition, people_use, agents_use in (
        ("intermediateOnly", "5.4", 7.9),
        ("mixedLower", "8.2", 9.0),
        ("subOnly", "8.4", 9.7),  # 321 words in 38 pairs
    ):
        assert out.table.loc[f"words in {condition}: {rule}", "published"] == people_use
        assert out.data[f"words_{condition}"].item() == pytest.approx(agents_use, abs=0.15)


@SLOW
@pytest.mark.usefixtures("real_data")
def test_choices(reproduce, monkeypatch):
    monkeypatch.setattr(choices, "TOLD", ("propose-but-verify",))
    monkeypatch.setattr(choices, "ASSOCIATIVE", ())
    row = reproduce("choices", 2).data.iloc[0]
    unseen = row[["indiana", "stanford", "wisconsin", "cv_log_loss"]].tolist()
    assert unseen == pytest.approx([1.700, 1.120, 1.165, 1.328], abs=0.001)  # independent values


@SLOW
@pytest.mark.usefixtures("real_data")
@pytest.mark.full
def test_color_names(reproduce):
    out = reproduce("color-names", 10)
    for case, complexity, distance in (  # means and standard deviations of 20 runs
        ("3-words", (1.333, 0.046), (0.311, 0.056)),
        ("5-words", (1.932, 0.106), (0.157, 0.025)),
        ("8-words", (2.224, 0.060), (0.110, 0.010)),
        ("8-words-equal-needs", (1.852, 0.055), (0.170, 0.020)),
        ("8-words-width-8", (2.280, 0.107), (0.188, 0.036)),
    ):
        runs = out.runs(case)
        for name, (mean, sd) in (
            ("survey_complexity", complexity),
            ("distance_to_language", distance),
        ):
            assert_near(runs[name], mean, sd / math.sqrt(20))
    out.check_mean("inefficiency, 3 words", out.runs("3-words")["inefficiency"])
    assert out.table.loc["distance_to_language, 3 words", "published"] == "0.074 in languages"


@FULL
@pytest.mark.usefixtures("real_data")
def test_color_populations(reproduce):
    out, survey = reproduce("color-populations", 2, cap=20_000), load_color_survey()
    odd = [one.to_numpy() for number, one in survey.languages.items() if number % 2]
    need = np.mean([least_informative_prior(one) for one in odd], axis=0)
    plane = EfficiencyPlane(LexiconModel(space="colors", width=8).similarities, need)
    run = out.runs("noise-0.3").iloc[0]
    game = {"rule": "rsa(after_failure=0, generalization=1)", "space": "colors", "width": 14}
    game |= {"n_agents": 10, "noise": 0.3, "object_weights": need.round(8)}
    model = LexiconModel(**game, rng=int(run["seed"]))
    model.play(20_000)
    even = (one.to_numpy() for number, one in survey.languages.items() if number % 2 == 0)
    nearest = min(plane.distance(model.word_shares, one) for one in even)
    assert run["nearest_even"] == pytest.approx(nearest)
    assert out.data.loc[out.data["chosen"], "nearest_odd"].item() == out.data["nearest_odd"].min()
