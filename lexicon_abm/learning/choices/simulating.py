"""Simulated participants.

Each choice is drawn from the model's probabilities given that participant's earlier choices. Those
are what a fit scores, so the data have exactly the likelihood that is fitted.
"""

import inspect
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import replace

import numpy as np

from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.learning.choices.arrays import Encoder, joined
from lexicon_abm.learning.choices.choice_rule import Model
from lexicon_abm.learning.choices.data import Choices, Session, Trial
from lexicon_abm.learning.choices.following import Following
from lexicon_abm.learning.notation import LearnerLike

Trials = Generator[Trial, str | None, None]
Design = Callable[[np.random.Generator], Trials]
"""A generator function. It yields one person's trials, and each `yield` returns their choice."""

MAX_PARTICIPANTS, _MAX_TRIALS = 100_000, 5_000


class _Participant:
    def __init__(self, design: Trials, labels: Mapping[str, str], rng: np.random.Generator) -> None:
        self._design, self._rng = design, rng
        self.labels, self.encoder = labels, Encoder()
        self.trials: list[Trial] = []
        self._offered: list[str] = []

    def go_to_next_question(self) -> bool:
        """Return False at the end. Trials that need no choice, or have one, are only noted."""
        while True:
            try:
                trial = self._design.send(self.trials[-1].chosen if self.trials else None)
            except StopIteration:
                return False
            if fault := trial.fault if isinstance(trial, Trial) else "it is not a `Trial`":
                raise LexiconError(f"The design yielded {trial!r}, but {fault}.")
            if len(self.trials) == _MAX_TRIALS:
                raise LexiconError(f"The design has over {_MAX_TRIALS:,} trials: let it end.")
            self.trials.append(trial)
            self._offered = self.encoder.add(trial)
            if trial.asked is not None and trial.chosen is None and trial.is_scored:
                return True

    def choose(self, chances: np.ndarray) -> None:
        """`chances` ends with those of the present question."""
        bounds = chances[-len(self._offered) :].cumsum()
        place = int(bounds.searchsorted(self._rng.random() * bounds[-1], "right"))
        trial, chosen = self.trials[-1], self._offered[place]
        if trial.is_right is None:
            self.trials[-1] = replace(trial, chosen=chosen)
            self.encoder.choose(place)
        else:
            self.trials[-1] = replace(trial, is_right=chosen == trial.answer)


def _run(model: Model, everybody: list[_Participant], seed: int) -> Choices:
    """All go in step, so that one pass of the model answers a question of each."""
    waiting, following = everybody, None
    with progress_bar(0, "question", shown=True, label="simulating") as bar:
        while waiting := [one for one in waiting if one.go_to_next_question()]:
            data = joined([one.encoder.numbered for one in waiting])
            following = following or Following(data, model.learner)
            following.turn_to(data)
            chances = following.chances(model, derive_seed(seed, "particles"), only_last=True)
            for one, end in zip(waiting, data.object_starts[data.starts[1:]], strict=True):
                one.choose(chances[:end])
            bar.update()
    if not all(one.trials for one in everybody):
        raise LexiconError("The design yielded no trial.")
    return Choices(Session(one.labels, one.trials) for one in everybody)


def _generators(seed: int, count: int) -> list[np.random.Generator]:
    return np.random.default_rng(checked_number("seed", seed, int, 0)).spawn(count)


def simulate_model(model: Model, design: Design, participants: int, seed: int) -> Choices:
    count = checked_number("participants", participants, int, 1, MAX_PARTICIPANTS)
    parameters = inspect.signature(design).parameters.values() if callable(design) else ()
    takes_one = sum(one.default is one.empty for one in parameters) == 1
    if not (takes_one and isinstance(design(np.random.default_rng(0)), Generator)):
        raise LexiconError(
            "A `design` is a function that takes a random generator and yields trials, as "
            "`trueswell()` returns: ours need their parentheses."
        )
    everybody = [
        _Participant(design(rng), {"condition": "all", "participant": str(number)}, rng)
        for number, rng in enumerate(_generators(seed, count), 1)
    ]
    choices = _run(model, everybody, seed)
    if not any(trial.counts for trial in choices.trials):
        raise LexiconError("The design asks for no choice: give some trials `asked`.")
    return choices


def simulate(learner: LearnerLike, design: Design, participants: int, seed: int = 0) -> Choices:
    """Let a learner take part in an experiment, whose trials may depend on its choices.

    The time grows with the square of a participant's number of questions.

    Args:
        learner: A learner, or its name with values in brackets: "propose-but-verify(alpha=0.4)".
        design: Such as `trueswell()`; or a generator function that takes a NumPy random generator
            and yields one person's trials. `chosen = yield Trial(...)` gives it the choice. A trial
            that has `chosen` already, or is not scored, is left as it is.
        participants: How many to simulate.
        seed: The seed of the design and of the choices.

    Example:
        >>> from lexicon_abm.learning import simulate, trueswell
        >>> simulate("propose-but-verify", trueswell(), participants=3)
        <Choices: 180 choices of 3 participants>
    """
    return simulate_model(Model.of(learner), design, participants, seed)


def _again(trials: Iterable[Trial]) -> Trials:
    seen: set[str] = set()
    for trial in trials:
        if (trial.counts and not seen.isdisjoint(trial.objects)) or trial.is_right is not None:
            yield replace(trial, chosen=None)
        else:
            yield trial if trial.chosen else replace(trial, is_scored=False)
        seen.update(trial.objects)


def simulate_again(model: Model, choices: Choices, seed: int) -> Choices:
    """The same sessions and trials. Where a person gave no answer, neither does the model."""
    pairs = zip(choices.sessions, _generators(seed, len(choices.sessions)), strict=True)
    return _run(
        model, [_Participant(_again(one.trials), one.labels, rng) for one, rng in pairs], seed
    )
