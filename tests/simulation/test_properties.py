"""What holds under any settings, tried on random ones. Every feature joins in `combinations.py`."""

import copy
import itertools
import math
import random
from collections import Counter
from functools import cache

import brute_force
import combinations
import numpy as np
import pandas as pd
import pytest
from combinations import ALWAYS, STILL, settings_of, situated_settings_of, structured_settings_of
from helpers import FULL, InPython, as_python, state_of

from lexicon_abm import (
    LexiconAgent,
    LexiconError,
    LexiconModel,
    Study,
    load_results,
    run_samples,
    sweep,
)
from lexicon_abm.game.state import AGREED_OBJECTS, PLAYERS, UNFROZEN_ROWS, WORDS_HELD
from lexicon_abm.measures import MEASURES

_MIDDLE, _COUNTED = 23, 400
LISTED = ("graph", "contacts", "meetings")
BY_CLASS = ["unlogged"]  # the log's column that says so if agents have methods of their own
CHANGES = ["add"] * 5 + ["remove"] * 4 + ["regroup"] * 2 + ["commit"]
FORKS = [
    {},
    {"noise": 0.1},
    {"max_episodes": 70},
    {"turnover": 0.01},
    {"kinds": {"b": {}, "a": {}}},
    {"rule_options": {}},
]


class Diarist(InPython):
    def learn_as_hearer(self, episode):
        self.model.diary.append((episode, episode.context.tolist()))
        super().learn_as_hearer(episode)


def measured(model):
    return {name: getattr(model, name) for name in MEASURES}


def whole_state(model, without=()):
    people = [(a.node, a.group, a.committed, a.age) for a in model.population]
    neighbours = [[other.index for other in a.neighbors] for a in model.population[:12]]
    log = model.episode_log.drop(columns=[*without]).to_csv() if model.log_episodes else None
    return state_of(model), people, neighbours, int(model.simulation.game.stream[0]), log


def played(settings, seed, episodes=60):
    model = LexiconModel(**settings, rng=seed)
    model.play(episodes)
    return model


def check_batches(settings, folder, jobs):
    """A row of a batch is its seed played alone, on one job or two, whole or resumed."""
    common = {"seed": 1, "measures": list(MEASURES)}
    one, two = (run_samples(4, jobs=n, progress=False, **common, **settings).runs for n in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    unlogged = settings | {"log_episodes": False}
    for samples in (2, 4):
        sweep(Study(samples=samples, model=unlogged, **common), folder, jobs=jobs, progress=False)
    pd.testing.assert_frame_equal(load_results(folder)[one.columns], one, check_dtype=False)
    for row in one.to_dict("records"):
        alone = played(settings, row["seed"])
        assert (alone.episodes, alone.stop_reason) == (row["episodes"], row["stop_reason"])
        np.testing.assert_equal(measured(alone), {name: row[name] for name in MEASURES})


def check_measures(settings, seed):
    """Each is what brute force gives, at the start, on the way and in the end."""
    model = LexiconModel(**settings, agent_class=brute_force.agent_class_for(settings), rng=seed)
    founders = model.snapshot().known_words
    for episodes in (0, _MIDDLE, 60):
        model.play(episodes) if episodes else None
        for name, expected in brute_force.measures(model, founders).items():
            np.testing.assert_allclose(getattr(model, name), expected, atol=1e-9, err_msg=name)
    return model


def check_counted_success(model, seed):
    """With all in view, accuracy is the share of words that are understood. Luck does not count."""
    twin = model.fork(
        context_size=model.n_objects, until="max-episodes", max_episodes=10**6, **STILL
    )
    accuracy, rng, understood = model.accuracy, random.Random(seed), 0
    for agent in twin.population:
        if brute_force.invents(twin, agent) and not agent.counts.any(1).all():
            counts = agent.counts.copy()  # give it words, since it would keep any that it invents
            for obj in np.flatnonzero(~counts.any(1)):
                counts[obj, rng.randrange(counts.shape[1])] = 1
            agent.counts, accuracy = counts, None
        agent.learn_as_speaker = agent.learn_as_hearer = lambda episode: None
    accuracy = twin.accuracy if accuracy is None else accuracy
    hearing = cache(lambda agent: brute_force.hearing(twin, agent))
    for _ in range(_COUNTED):
        speaker, hearer = rng.sample(list(twin.population), 2)
        episode = speaker.talk_to(hearer)
        if episode.guess == episode.topic:
            understood += hearing(hearer)[:, episode.heard].any()
    error = math.sqrt(max(accuracy * (1 - accuracy), 1 / _COUNTED) / _COUNTED)
    assert abs(understood / _COUNTED - accuracy) <= 4.5 * error


def check_watching(settings, seed, folder):
    """Measuring, keeping, saving and playing in Python change nothing, and what is kept stays."""
    unwatched, watched = played(settings, seed), played(settings, seed, _MIDDLE)
    now = watched.snapshot()
    kept = [now.counts, now.word_shares, now.likeliest_words, *vars(now.rule_state).values()]
    copies, accuracy = copy.deepcopy(kept), now.accuracy
    watched.save(folder / "checkpoint")
    others = [LexiconModel.load(folder / "checkpoint"), copy.deepcopy(watched)]
    for _ in range(8):
        watched.play(5)
        measured(watched)
    for model in (watched, *others):
        model.play(60)
        np.testing.assert_equal(whole_state(model), whole_state(unwatched))
    np.testing.assert_equal(kept, copies)
    if watched.episodes > _MIDDLE:
        with pytest.raises(LexiconError, match="has gone on"):
            _ = now.accuracy
    else:
        assert now.accuracy == accuracy

    by_agents = LexiconModel(**settings, agent_class=InPython, rng=seed)
    by_agents.play(60)
    np.testing.assert_equal(whole_state(by_agents, BY_CLASS), whole_state(unwatched, BY_CLASS))
    diarists = LexiconModel(**settings | {"until": "max-episodes"}, agent_class=Diarist, rng=seed)
    diarists.diary = []
    diarists.play(_MIDDLE)
    assert all(episode.context.tolist() == context for episode, context in diarists.diary)


def check_forks(settings, seed):
    """A fork changes only what it was asked to."""
    parent = played(settings, seed, _MIDDLE)
    before = whole_state(parent)
    for changes in FORKS:
        if "kinds" in changes and not parent.kinds:
            continue
        if "kinds" in changes:
            changes = {"kinds": {group: settings["kinds"][group] for group in changes["kinds"]}}
        twin = parent.fork(**changes)
        follows = {*changes, "until", "replaced"} if "turnover" in changes else {*changes}
        for name, value in parent.plan.settings.as_dict().items():
            if name not in follows - {"kinds", "rule_options"} and name not in LISTED:
                own = getattr(twin.plan.settings, name)
                assert value.equals(own) if isinstance(value, pd.DataFrame) else own == value, name
        np.testing.assert_equal(whole_state(twin)[0][:3], before[0][:3])
        np.testing.assert_equal(whole_state(twin)[1:], before[1:])
        twin.play(60 - _MIDDLE)
        if not changes.keys() & {"noise", "turnover"}:
            np.testing.assert_equal(state_of(twin)[:3], state_of(played(settings, seed))[:3])
    np.testing.assert_equal(whole_state(parent), before)


def come_and_go(model, rng, changes):
    """Try these changes in a random order, and count those that were not refused."""
    made = Counter()
    for change in rng.sample(changes, len(changes)):
        agents = list(model.population)
        agent = rng.choice(agents)
        try:
            if change == "add":
                is_open = model.simulation.network.is_complete and rng.random() < 0.9
                known = None if is_open else rng.sample(agents, rng.randint(0, 2))
                model.add_agent(f"n{rng.randrange(20)}", neighbors=known, group=agent.group)
            elif change == "remove":
                agent.remove()
            elif change == "regroup":
                agent.group = rng.choice(
                    [g for g in model.kinds or (0, 1, "x") if g != agent.group]
                )
            else:
                agent.committed = not agent.committed
            made[change] += 1
        except LexiconError:  # which must leave all as it was
            assert list(model.population) == agents
        if not all(model.agents.get("committed")):
            model.play(rng.randrange(3))
    return made


def check_coming_and_going(settings, seed, folder):
    """Measures and tallies follow, and so do checkpoints, forks and agents that play in Python."""
    settings = settings | {"until": "max-episodes", "max_episodes": 500}
    classes = dict.fromkeys([LexiconAgent, InPython, brute_force.agent_class_for(settings)])
    models = {kind: LexiconModel(**settings, agent_class=kind, rng=seed) for kind in classes}
    model, by_agents = models[LexiconAgent], models[InPython]
    checked = models[brute_force.agent_class_for(settings)]
    possible = {*CHANGES}
    if settings.keys() & {"contacts", "meetings"}:  # which list who takes part
        possible -= {"add", "remove"}
    if "kinds" in settings:  # whose rules may keep different things
        possible -= {"regroup"}
    founders = model.snapshot().known_words
    for one in models.values():
        size = len(one.population)
        one.play(5)
        made = come_and_go(one, random.Random(seed), CHANGES)
        assert made.keys() >= possible
        assert len(one.population) == size + made["add"] - made["remove"]
    for name, expected in brute_force.measures(checked, founders).items():
        np.testing.assert_allclose(getattr(checked, name), expected, atol=1e-9, err_msg=name)
    model.save(folder / "changed")
    others = [LexiconModel.load(folder / "changed"), model.fork(), by_agents]
    for one in (model, *others):
        assert come_and_go(one, random.Random(-seed - 1), CHANGES[1::2])
        without = BY_CLASS if one is by_agents else ()
        np.testing.assert_equal(whole_state(one, without), whole_state(model, without))
        assert one.agents.get(["unique_id", "node"]) == model.agents.get(["unique_id", "node"])
    kept, anew = (one.simulation.game.counters for one in (model, model.fork()))
    counted = [PLAYERS, AGREED_OBJECTS, WORDS_HELD, *[UNFROZEN_ROWS] * (not model.plan.is_sparse)]
    assert kept[counted].tolist() == anew[counted].tolist()


def check_all(seed, folder, jobs=1, settings_of=settings_of):
    settings = settings_of(seed)
    check_batches(settings, folder / "store", jobs)
    check_counted_success(check_measures(settings, seed), seed)
    check_watching(settings, seed, folder)
    check_forks(settings, seed)
    if settings.get("n_agents", 0) < 100:
        check_coming_and_going(settings, seed, folder)


pytestmark = pytest.mark.filterwarnings("ignore:The fork has ended already")


def _is_small(settings):
    return settings["n_objects"] < 5 and settings.get("n_agents", 0) < 100


QUICK = [200, 1, 2, 4, 6]
IN_CI = [7, 8, 9, 13, 14, 15, 18, 20, 22, 26, 28, 34, 42, 54, 77, 97, 110, 139, 150]
SMALL = [seed for seed in range(70) if _is_small(settings_of(seed))]
LATER = [seed for seed in SMALL if seed not in QUICK + IN_CI]
COMPILED, COMPILED_LATER = [100, 103, *ALWAYS], [241]
STRUCTURED, STRUCTURED_LATER = [1, 3, 4, 5, 6], [2, 7, 12, 17]


def marked(seeds, *marks):
    return [pytest.param(seed, marks=marks) for seed in seeds]


def test_every_entry_of_every_list_is_played():
    """If a new entry is not, add a seed that draws it."""
    seeds = QUICK + IN_CI + LATER + COMPILED + COMPILED_LATER
    played = [entry for seed in seeds for entry in combinations.entries_of(seed)]
    played += [
        combinations.structured_entries_of(seed)[-1] for seed in STRUCTURED + STRUCTURED_LATER
    ]
    lists = (*combinations.LISTS, combinations.STRUCTURED)
    assert [entry for one in lists for entry in one if entry not in played] == []


@pytest.mark.usefixtures("in_python")
def test_a_refusal_names_a_setting():
    drawn = (combinations.merged(next(combinations.draws(seed))) for seed in range(70))
    refused = 0
    for settings in itertools.filterfalse(combinations.fit_together, drawn):
        try:
            LexiconModel(**settings, rng=1)
        except LexiconError as refusal:
            assert any(f"`{name}`" in str(refusal) for name in settings)  # noqa: PT017
            refused += 1
    assert refused >= 10


@pytest.mark.parametrize("seed", QUICK + marked(IN_CI, pytest.mark.slow) + marked(LATER, FULL))
def test_in_python(seed, tmp_path):
    with as_python():
        check_all(seed, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", COMPILED + marked(COMPILED_LATER, FULL))
@pytest.mark.compiled
def test_compiled(seed, tmp_path):
    check_all(seed, tmp_path, jobs=2 if seed == 200 else 1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", STRUCTURED + marked(STRUCTURED_LATER, FULL))
def test_structured_meanings(seed, tmp_path):
    with as_python():
        check_all(seed, tmp_path, settings_of=structured_settings_of)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(7), *marked(range(7, 42), FULL)])
def test_contexts_and_similarity(seed, tmp_path):
    with as_python():
        check_all(seed, tmp_path, settings_of=situated_settings_of)
