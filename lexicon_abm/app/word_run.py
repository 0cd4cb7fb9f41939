"""The word-learning page's run: one child, who hears a corpus step by step."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from lexicon_abm._io.csv_writer import csv_bytes
from lexicon_abm._mesa import compat
from lexicon_abm.app.charts import lock_of
from lexicon_abm.app.fields import Value
from lexicon_abm.learning.learner import Learner
from lexicon_abm.learning.model import WordLearningModel

_GROWTH_PER_CORPUS = 6  # so that it lasts about as long as a population's run
_FEWEST_STEPS = 25  # and so points on its curve


class WordRun:
    """A `WordLearningModel`, with what a script needs to repeat its run.

    Attributes:
        source: The call that gives the corpus and its gold lexicon; empty for an upload.
        summaries: What was read from each upload, by the name of its field.
        steps: The number of situations heard in each step so far.
    """

    least_growth = 0

    def __init__(
        self,
        model: WordLearningModel,
        learner: Learner | str,
        source: str,
        value: Value,
        notes: Sequence[str],
        summaries: Mapping[str, str],
    ) -> None:
        self.model, self.learner, self.source = model, learner, source
        self.value, self.notes, self.summaries = value, list(notes), summaries
        self.steps: list[int] = []
        model.children[0].seed = model.seed  # as `lexicon-abm learn` has it

    def step(self, growth: float) -> None:
        """Hear a share min(growth / _GROWTH_PER_CORPUS, 1 / _FEWEST_STEPS) of the corpus."""
        model, heard = self.model, self.model.situations
        if not model.running:
            return
        share = min(growth / _GROWTH_PER_CORPUS, 1 / _FEWEST_STEPS)
        with lock_of(model):
            model.situations_per_step = math.ceil(len(model.corpus) * share)
            try:
                model.step()
            except BaseException:  # cancelled, as a rule
                model.situations = heard
                raise
            self.steps.append(model.situations_per_step)

    def curve(self) -> str:
        return csv_bytes(self.model.datacollector.get_model_vars_dataframe()).decode()

    def lexicon(self) -> str:
        learned = self.model.children[0].learned
        table = learned.table() if learned else pd.DataFrame(columns=["word", "object"])
        return csv_bytes(table).decode()

    def close(self) -> None:
        compat.release(self.model)
