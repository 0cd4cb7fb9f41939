"""The learner `conjecture` on the data set `choices`, beside plain Python and the fit to `xsl`."""

import numpy as np
import plain_conjecture
from common import report, seconds

from lexicon_abm.learning import fit, load_choices, load_xsl
from lexicon_abm.learning.choices.choice_rule import Model
from lexicon_abm.learning.choices.prediction import Predictor


def one_pass(choices):
    model = Model.of("conjecture")
    predictor = Predictor(model, choices)

    def ours():
        return predictor.of_outcomes(predictor.following.chances(model, 0))

    def plain():
        return plain_conjecture.chances(model.learner, choices)

    np.testing.assert_allclose(ours(), plain(), rtol=1e-6)
    own, other = (min(seconds(work) for _ in range(5)) for work in (ours, plain))
    measured = f"{1000 * own:.0f} ms, against {1000 * other:.0f}: x {own / other:.3f}"
    report("one pass, against plain Python", measured, "<= 0.05", own / other <= 0.05)


def fits(choices):
    xsl = load_xsl()
    fit("pairing(guessing=0.2)", xsl)  # to compile
    other = seconds(lambda: fit("pairing", xsl, folds=5))
    own = seconds(lambda: fit("conjecture", choices, folds="lab"))
    measured = f"{own:.0f} s, against {other:.0f}: x {own / other:.1f}"
    report("folds by lab, against pairing on xsl", measured, "<= 5", own / other <= 5)


if __name__ == "__main__":
    data = load_choices()
    one_pass(data)
    fits(data)
