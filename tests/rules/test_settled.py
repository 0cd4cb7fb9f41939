"""Settled runs against the same runs played until they freeze, and the bound worked by hand."""

import itertools

import numpy as np
import pytest
from helpers import InPython

from lexicon_abm import LexiconError, LexiconModel, Rule, run_samples
from lexicon_abm.rules.unsupervised import UNSUPERVISED
from lexicon_abm.simulation.settling import supervised_risk, unsupervised_risk


@pytest.mark.parametrize(
    ("rule", "n_words", "context_size"),
    [("unsupervised", 4, 4), *itertools.product(["unsupervised", "supervised"], [12, 48], [2, 5])],
)
@pytest.mark.slow
def test_playing_on_changes_no_lexicon(rule, n_words, context_size):
    settings = {"rule": rule, "n_objects": 24, "n_words": n_words, "context_size": context_size}
    settings |= {"resolution": 2000, "max_episodes": 10**6}
    stopped_early = 0
    for seed in range(30):
        early, late = (
            LexiconModel(**settings, until=end, rng=seed) for end in ("settled", "frozen")
        )
        early.play(10**6)
        if early.stop_reason == "settled":
            late.play(10**6)
            stopped_early += early.episodes < late.episodes
            for agent in late.agents:
                assert agent.lexicon.tolist() == early.population[0].lexicon.tolist()
            assert early.accuracy == pytest.approx(len(set(agent.lexicon)) / 24)
    # With five of 24 objects in view, the supervised bound fails for any word that names four.
    rarely_provable = (rule, n_words, context_size) == ("supervised", 12, 5)
    assert 0 < stopped_early < 15 if rarely_provable else stopped_early >= 15


def pair_with(counts, **settings):
    n_objects, n_words = np.shape(counts)
    model = LexiconModel(
        n_objects=n_objects, n_words=n_words, resolution=sum(counts[0]), rng=1, **settings
    )
    for agent in model.agents:
        agent.counts = counts
    return model


def test_a_wide_margin_is_not_enough_where_a_popular_word_overtakes():
    counts = [[900, 100]] + [[0, 1000]] * 7
    model = pair_with(counts, context_size=4, until="settled")
    model.play(10**6)
    assert model.population[0].lexicon.tolist() == [1] * 8


def test_unsupervised_bound_by_hand():
    # Beside object 0, word 0 is heard with chance 1/2 and word 1 with 1/4. So m = 3/8 and
    # theta = 5/7, for a gap of 6 in each of two agents. The other rows are frozen.
    model = pair_with([[8, 2, 0], [0, 10, 0], [0, 0, 10]])
    assert unsupervised_risk(model.simulation.game) == pytest.approx(2 * (5 / 7) ** 6)


def test_supervised_bound_by_hand():
    # Object 0 shares word 0 with one of four others: u = 1/4 and rho = 1/3. Its lead of 40 gives
    # rho ** 20. Word 1 is 80 higher in row 2 than in row 0, which gives rho ** 80.
    counts = [[80, 40, 0, 0], [120, 0, 0, 0], [0, 120, 0, 0], [0, 0, 120, 0], [0, 0, 0, 120]]
    game = pair_with(counts, rule="supervised").simulation.game
    assert supervised_risk(game) == pytest.approx(2 * (3.0**-20 + 3.0**-80), rel=1e-9, abs=0)


def test_supervised_pairs_wait_while_a_hearer_would_pick_the_wrong_object():
    # Word 0 leads row 0 by far, yet is stronger in row 1, which it does not lead.
    counts = [[400, 300, 300], [450, 550, 0], [0, 0, 1000]]
    assert supervised_risk(pair_with(counts, rule="supervised").simulation.game) >= 1


def test_a_settled_run_has_no_freezing_time():
    runs = run_samples(5, seed=1, until="settled").runs
    assert set(runs["stop_reason"]) == {"settled"}
    assert runs["freezing_time"].isna().all()
    assert runs["error"].tolist() == pytest.approx(run_samples(5, seed=1).runs["error"].tolist())


def test_steps_do_not_move_the_stop():
    models = [LexiconModel(until="settled", episodes_per_step=n, rng=1) for n in (77, 10**6)]
    for model in models:
        model.run_model()
    assert models[0].episodes == models[1].episodes


@pytest.mark.parametrize(
    "settings",
    [
        {"n_agents": 3},
        {"agent_class": InPython},
        {"rule": Rule(name="unsupervised", learn_as_speaker=UNSUPERVISED.learn_as_hearer)},
    ],
)
def test_settled_is_refused_where_the_bound_does_not_hold(settings):
    with pytest.raises(LexiconError, match="set `until` to frozen"):
        LexiconModel(until="settled", **settings).step()
