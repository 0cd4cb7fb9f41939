"""What every rule must do. A rule listed in `RULES` is tested without a word here."""

import copy
import pickle

import numpy as np
import pytest
from helpers import EVERY_RULE, InPython, all_counts, assert_near, few_quick, highest, state_of
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lexicon_abm import LexiconModel, check_rule
from lexicon_abm.game import state

pytestmark = pytest.mark.filterwarnings("ignore::lexicon_abm.UnusedSettingWarning")

every_rule = pytest.mark.parametrize("rule", few_quick(EVERY_RULE, 3), ids=str)


@st.composite
def games(draw):
    n_objects = draw(st.integers(1, 6))
    return {
        "n_agents": draw(st.integers(2, 5)),
        "n_objects": n_objects,
        "n_words": draw(st.integers(1, 6)),
        "context_size": draw(st.integers(1, n_objects)),
        "resolution": draw(st.integers(1, 30)),
        "rng": draw(st.integers(0, 2**64)),
        "max_episodes": 300,
    }


@every_rule
@given(game=games(), cut=st.integers(1, 300))
@pytest.mark.compiled
def test_one_seed_gives_one_trajectory(rule, game, cut):
    compiled = LexiconModel(**rule, **game)
    compiled.play(300)
    in_steps = LexiconModel(
        **rule, **game, episodes_per_step=cut, agent_reporters={"a": "accuracy"}
    )
    in_steps.run_model()
    by_agents = LexiconModel(**rule, **game, agent_class=InPython)
    by_agents.play(300)
    assert compiled.stop_reason is not None
    np.testing.assert_equal(state_of(in_steps), state_of(compiled))
    np.testing.assert_equal(state_of(by_agents), state_of(compiled))


@every_rule
@given(game=games())
def test_rows_and_bookkeeping_stay_true(rule, game):
    model = LexiconModel(**rule, **game)
    tally, (tags,) = model.simulation.game.counters, model.plan.rules
    before = all_counts(model)
    while model.running:
        model.play(7)
        counts = all_counts(model)
        assert counts.min() >= 0
        if tags.makes_up_words:
            assert counts.max() <= model.resolution
        if tags.freezes:
            assert tally[state.UNFROZEN_ROWS] == ((counts > 0).sum(axis=2) > 1).sum()
            assert (counts.sum(axis=2) == model.resolution).all()
            assert not counts[before == 0].any()
        leaders = [[h[0] if len(h := highest(row)) == 1 else -1 for row in one] for one in counts]
        if tags.keeps_counts:
            assert [agent.lexicon.tolist() for agent in model.population] == leaders
        agreed = sum(len(set(words)) == 1 and words[0] >= 0 for words in zip(*leaders, strict=True))
        assert tally[state.AGREED_OBJECTS] == agreed
        assert tally[state.WORDS_HELD] == (counts > 0).sum()
        for agent, first_owned in enumerate(model.simulation.game.lexicons.first_owned):
            for word, obj in enumerate(first_owned):
                led = []
                while obj >= 0:
                    led.append(obj)
                    obj = model.simulation.game.lexicons.rows[agent, obj, state.NEXT_OWNED]
                assert sorted(led) == np.flatnonzero(np.equal(leaders[agent], word)).tolist()
        before = counts


@every_rule
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_goes_on_as_the_original_does(rule, clone):
    model = LexiconModel(**rule, n_agents=30, n_objects=4, episodes_per_step=100, rng=1)
    model.step()
    twin = clone(model)
    twin.step()
    assert (model.episodes, twin.episodes, twin.steps) == (100, 200, 2)
    model.step()
    assert state_of(twin) == state_of(model)


@every_rule
def test_a_pair_learns_to_communicate_and_seeds_differ(rule):
    settings = {"n_objects": 8, "n_words": 16, "resolution": 1000, "max_episodes": 300_000}
    models = [LexiconModel(**rule, **settings, rng=seed) for seed in range(10)]
    before = np.array([model.accuracy for model in models])
    for model in models:
        model.play(10**8)
    gains = [model.accuracy for model in models] - before
    assert gains.mean() > 4 * stats.sem(gains)
    assert len({repr(state_of(model)) for model in models}) == 10


@pytest.mark.slow
@every_rule
@pytest.mark.compiled
def test_the_public_contract(rule):
    check_rule(**rule, n_objects=3)


@every_rule
@pytest.mark.parametrize("episodes", [0, 25])
def test_accuracy_is_what_agents_do(rule, episodes):
    sizes = {"n_agents": 3, "n_objects": 3, "n_words": 4, "resolution": 6, "until": "max-episodes"}
    model = LexiconModel(**rule, **sizes, rng=3)
    model.play(episodes)
    says = np.array([[agent.speak_chances(o) for o in range(3)] for agent in model.population])
    hears = np.array([[agent.interpret_chances(w) for w in range(4)] for agent in model.population])
    pairs, different = np.einsum("sow,hwo->sh", says, hears) / 3, ~np.eye(3, dtype=bool)
    np.testing.assert_allclose(model.intelligibility, pairs, atol=1e-12)
    assert model.accuracy == pytest.approx(pairs[different].mean())
    assert model.agreement == pytest.approx(
        np.einsum("sow,how->sh", says, says)[different].mean() / 3
    )

    exact, right, rng = model.accuracy, [], np.random.default_rng(1)
    is_mute = says.sum(axis=2) == 0  # it would invent a word that nobody knows
    for _ in range(3000):
        (speaker, hearer, _), topic = rng.permutation(3), rng.integers(3)
        word = -1 if is_mute[speaker, topic] else model.population[speaker].speak(topic)
        is_known = word >= 0 and hears[hearer, word].any()  # a lucky guess is no understanding
        right.append(is_known and model.population[hearer].interpret(word, [0, 1, 2]) == topic)
    assert_near(right, exact)
