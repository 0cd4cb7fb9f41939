"""`Choices`: every person's trials in order, with what they chose."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.choices.arrays import ChoiceArrays, Encoder, Numbered, joined

OF_A_SESSION = ("lab", "experiment", "condition", "participant")


@dataclass(frozen=True)
class Trial:
    """What a person hears and sees, and may be asked. A design yields one at a time.

    Attributes:
        words: The words said; or one word.
        objects: The objects shown.
        asked: The word whose object is to be chosen. With None the trial is passive.
        answer: The right object, if there is one.
        is_test: Whether it is a test, from which a learner need not learn.
        labels: Further columns of its row, such as {"kind": "Same"}.
        chosen: What the person chose; None for "don't know".
        is_right: Whether they chose the answer, where only that is known. No learner is told.
        is_scored: False if the choice is only told to the learner.
        continues: Whether it is a further question on the trial before, with the same words
            and objects.
    """

    words: Sequence[str]
    objects: Sequence[str]
    asked: str | None = None
    answer: str | None = None
    is_test: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)
    chosen: str | None = None
    is_right: bool | None = None
    is_scored: bool = True
    continues: bool = False

    def __post_init__(self) -> None:
        for name in ("words", "objects"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))

    @property
    def fault(self) -> str | None:
        if not (self.words and self.objects):
            return "a trial needs words and objects"
        if not all(isinstance(name, str) for name in (*self.words, *self.objects)):
            return "words and objects are text (a trial without `asked` returns the choice None)"
        if len({*self.objects}) < len(self.objects):
            return "an object is shown twice"
        if self.asked is None and (self.has_outcome or self.is_test):
            return "it does not say which word was asked"
        if self.asked is not None and self.asked not in self.words:
            return f"the word asked, {self.asked!r}, is not among its words"
        for what, obj in (("choice", self.chosen), ("answer", self.answer)):
            if obj is not None and obj not in self.objects:
                return f"the {what} {obj!r} is not among the objects on display"
        if self.is_right is not None and self.answer is None:
            return "it has an accuracy but no answer"
        if self.is_right is not None and self.chosen is not None:
            return "it has both `chosen` and `is_right`, which is for a choice that is not known"
        return None

    @property
    def has_outcome(self) -> bool:
        return self.chosen is not None or self.is_right is not None

    @property
    def accuracy(self) -> float:
        if self.answer is None or not self.has_outcome:
            return np.nan
        return float(self.is_right or self.chosen == self.answer)

    @property
    def counts(self) -> bool:
        """Whether it enters the score."""
        return self.is_scored and self.has_outcome and len(self.objects) > 1


@dataclass(frozen=True)
class Session:
    """One person's trials in one condition. A learner's memory starts afresh with each."""

    labels: Mapping[str, str]  # those of `OF_A_SESSION` that are known; always the last two
    trials: Sequence[Trial]

    def numbered(self) -> Numbered:
        encoder = Encoder()
        for number, trial in enumerate(self.trials, 1):
            if fault := trial.fault:
                who = self.labels["participant"]
                raise LexiconError(f"In row {number} of participant {who}, {fault}: {trial}.")
            encoder.add(trial)
        return encoder.numbered


class Choices:
    """An experiment with people's single choices.

    `read_experiment`, `load_choices` and `simulate` make one.

    Attributes:
        sessions: Each holds one person's `trials` in one condition, and their `labels`.
    """

    def __init__(self, sessions: Iterable[Session]) -> None:
        self.sessions = tuple(sessions)
        if not self.sessions:
            raise LexiconError("An experiment needs at least one participant.")

    @cached_property
    def arrays(self) -> ChoiceArrays:
        return joined([session.numbered() for session in self.sessions])

    @cached_property
    def people(self) -> pd.DataFrame:
        """A row for each session, with its labels."""
        return pd.DataFrame([session.labels for session in self.sessions])

    @cached_property
    def trials(self) -> list[Trial]:
        """Of all sessions, in the order of `table`."""
        return [trial for session in self.sessions for trial in session.trials]

    @cached_property
    def persons(self) -> pd.Series:
        """For each session, a number. A participant's name holds within a laboratory."""
        return self.people.groupby(
            [*self.people.filter(["lab", "participant"])], sort=False
        ).ngroup()

    @cached_property
    def _table(self) -> pd.DataFrame:
        rows = []
        for session in self.sessions:
            number = 0
            for trial in session.trials:
                number += not trial.continues
                rows.append(
                    {
                        **session.labels,
                        "trial": number,
                        "phase": "test" if trial.is_test else "train",
                        "words": ";".join(trial.words),
                        "objects": ";".join(trial.objects),
                        "asked": trial.asked,
                        "chosen": trial.chosen,
                        "answer": trial.answer,
                        "accuracy": trial.accuracy,
                        "scored": trial.is_scored,
                        **trial.labels,
                    }
                )
        return pd.DataFrame(rows)

    def table(self) -> pd.DataFrame:
        """A row for each trial or question, with the columns that `read_experiment` takes."""
        return self._table.copy()

    def where(self, **labels: Any) -> "Choices":
        """The sessions with these labels, as in `where(lab="stanford")`."""
        labels = {name: str(value) for name, value in labels.items()}
        for name, value in labels.items():
            if name not in self.people or value not in self.people[name].to_numpy():
                known = self.people[name].unique() if name in self.people else self.people.columns
                raise LexiconError(
                    f"No session has {name} {value!r}: choose among {', '.join(known[:20])}."
                )
        return Choices(one for one in self.sessions if labels.items() <= one.labels.items())

    def digest(self) -> str:
        """A hash of the trials and choices, by which `compare` checks that fits are to the same."""
        outcomes = np.array([(trial.counts, trial.is_right is True) for trial in self.trials])
        return hashlib.blake2b(b"".join(a.tobytes() for a in (*self.arrays, outcomes))).hexdigest()

    def counts_in_words(self) -> str:
        n_choices = sum(trial.counts for trial in self.trials)
        return f"{n_choices:,} choices of {self.persons.nunique():,} participants"

    def __repr__(self) -> str:
        return f"<Choices: {self.counts_in_words()}>"
