"""A change is made as it was asked for, or refused."""

import pickle

import numpy as np
import pytest
from helpers import as_python

from lexicon_abm import LexiconError, LexiconModel, Rule
from lexicon_abm.rulekit import move, speak_by


@pytest.fixture(autouse=True)
def uncompiled():
    with as_python():
        yield


def test_a_fork_of_one_kinds_speaker_keeps_its_rule():
    kinds = {"a": {"rule": "supervised", "hearer": "matching"}, "b": "unsupervised"}
    model = LexiconModel(kinds=kinds, resolution=9)
    twin = model.fork(kinds={"a": {"speaker": "matching"}})
    assert twin.kinds == model.kinds | {"a": model.kinds["a"] | {"speaker": "matching"}}


def test_a_fork_keeps_options_however_its_rule_is_spelled():
    model = LexiconModel(rule="lateral-inhibition", rule_options={"penalty": 0.4})
    twin = model.fork(rule="Lateral_Inhibition", rule_options={"reward": 0.5})
    assert twin.rule_options == model.rule_options | {"reward": 0.5}


def test_options_cannot_be_edited_in_place():
    model = LexiconModel(rule="naming-game", rule_options={"beta": 0.5})
    with pytest.raises(LexiconError, match="`fork`"):
        model.rule_options["beta"] = 0.1
    with pytest.raises(LexiconError, match="`fork`"):
        LexiconModel(kinds={"a": "naming-game"}).kinds["a"]["rule_options"].update(beta=0.1)
    assert model.fork(rule_options=model.rule_options).rule_options == {"beta": 0.5}
    assert type(pickle.loads(pickle.dumps(model.rule_options))) is dict


def test_chances_that_change_counts_are_refused():
    def restless(game, speaker, topic):
        move(game, speaker, topic, 0, 1)
        return np.ones(game.n_words)

    with pytest.raises(LexiconError, match="must change no counts"):
        LexiconModel(rule=Rule(name="restless", speak=speak_by(restless)), resolution=99, rng=1)
