"""What the second release did, and every later one must. Its files are never written again."""

import json

import pytest
from release_2 import CASES, CHECKPOINTS, MIDDLE, SEEDS, STORED, measures_of, outcome

from lexicon_abm import LexiconModel

RUNS, MEASURED = (json.loads((STORED / f"{n}.json").read_text()) for n in ("runs", "measures"))
# The release counted words of negligible probability as in use.
CORRECTED = {"roth-erev-forgetting": ("words_in_use", "synonymy")}


@pytest.mark.parametrize("case", CASES)
def test_a_seed_gives_the_same_run(case):
    assert [outcome(LexiconModel(**CASES[case], rng=seed)) for seed in SEEDS] == RUNS[case]


@pytest.mark.parametrize("case", CASES)
def test_the_same_run_has_the_same_measures(case):
    measured, released = (
        measures_of(LexiconModel(**CASES[case], rng=SEEDS[0])),
        dict(MEASURED[case]),
    )
    for name in CORRECTED.get(case, ()):
        del measured[name], released[name]
    assert measured == pytest.approx(released, abs=1e-11, nan_ok=True)


@pytest.mark.parametrize("case", CHECKPOINTS)
def test_a_checkpoint_plays_on_to_the_same_end(case):
    code = {"rule": CASES[case]["rule"]} if case.startswith("own-") else {}
    model = LexiconModel.load(STORED / f"{case}.npz", **code)
    assert model.episodes == MIDDLE
    assert outcome(model) == RUNS[case][0]
