"""A user can copy the file of any of our rules, and it plays the same game."""

import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from helpers import FULL, state_of

from lexicon_abm import LexiconModel, rules

QUICK = ("naming-game", "best-response")


def cases():
    for attribute, name in rules.RULES.by_attribute().items():
        yield pytest.param(attribute, name, "python", id=f"{name}-python")
        mark = pytest.mark.slow if name in QUICK else FULL
        yield pytest.param(attribute, name, "compiled", id=f"{name}-compiled", marks=mark)


@pytest.mark.parametrize(("attribute", "name", "engine"), list(cases()))
def test_a_copy_plays_as_the_original(attribute, name, engine, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    copy = tmp_path / f"{engine}_{attribute.lower()}.py"
    shutil.copy(Path(rules.__file__).with_name(f"{attribute.lower()}.py"), copy)
    game = {"n_agents": 10, "until": "max-episodes", "max_episodes": 80, "rng": 3}
    if name == "components":
        game |= {"features": [2, 2], "symbols": 2, "length": 2}
    original = LexiconModel(rule=name, **game)
    copied = LexiconModel(rule=getattr(import_module(copy.stem), attribute), engine=engine, **game)
    for model in (original, copied):
        model.play(80)
    assert copied.plan.settings.engine == engine  # which only a user's code has
    np.testing.assert_equal(state_of(copied), state_of(original))
    assert copied.accuracy == pytest.approx(original.accuracy)
