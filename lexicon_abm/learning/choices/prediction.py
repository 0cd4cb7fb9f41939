"""A model's probabilities of the right answers, and of what people did."""

import numpy as np
import pandas as pd

from lexicon_abm._utils.arrays import Floats
from lexicon_abm.learning.choices.arrays import CHOSEN, NONE
from lexicon_abm.learning.choices.choice_rule import Model
from lexicon_abm.learning.choices.data import Choices
from lexicon_abm.learning.choices.following import Following


class Predictor:
    """Predictions for one experiment, by models that differ from `example` only in their values.

    Attributes:
        rows: Those of the experiment's table that are scored.
    """

    def __init__(self, example: Model, choices: Choices) -> None:
        data = choices.arrays
        self._example, self._choices = example, choices
        self.following = Following(data, example.learner)
        self.rows = np.flatnonzero([trial.counts for trial in choices.trials])
        self._is_wrong = np.array(
            [choices.trials[row].is_right is False for row in self.rows], bool
        )
        chosen = data.facts[self.rows, CHOSEN]
        places = np.where(chosen == NONE, data.answers[self.rows], chosen)
        self._cells = data.object_starts[self.rows] + places

    def of_outcomes(self, chances: Floats) -> Floats:
        """For each scored row, from the chances of all cells."""
        own = chances[self._cells]
        return np.where(self._is_wrong, 1 - own, own).clip(0, 1)

    def of_answers(self, chances: Floats) -> Floats:
        """For each row; NaN if it has no answer."""
        data = self._choices.arrays
        return np.where(
            data.answers == NONE, np.nan, chances[data.object_starts[:-1] + data.answers]
        )

    def guessed(self) -> Floats:
        sizes = np.diff(self._choices.arrays.object_starts)
        return self.of_outcomes(np.repeat(1 / sizes, sizes))

    def table(self, seed: int) -> pd.DataFrame:
        """The experiment's, with the example's `predicted` and `chance`."""
        chances = self.following.chances(self._example, seed, shown=True)
        return self._choices.table().assign(
            predicted=self.of_answers(chances),
            chance=pd.Series(self.of_outcomes(chances), self.rows),
        )
