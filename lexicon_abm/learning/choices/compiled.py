"""Our own learners on people's choices, in compiled loops."""

from collections.abc import Callable
from dataclasses import astuple
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import Compiled, compilable
from lexicon_abm._jit.intrinsics import borrowed
from lexicon_abm._utils.arrays import Floats
from lexicon_abm.game.stream import Stream
from lexicon_abm.learning.choices.arrays import (
    ASKED,
    NONE,
    ChoiceArrays,
    Row,
    ends_training_trial,
    row_at,
    sizes_of,
)

_METHODS = ("start", "update", "recall", "choose", "score", "observe", "kernel")


class Follower(NamedTuple):
    """The compilable functions of a learner that is told the choices.

    Attributes:
        begin: (the learner's fields, the numbers of words and objects, a stream) -> a memory.
        step: (memory, row, chances). For a question it writes the chances; and then it learns.
        hears_unasked: Whether words that a training trial never asks about are learned passively.
    """

    begin: Callable[..., Any]
    step: Callable[[Any, Row, Floats], None]
    hears_unasked: bool = True


def parameter_values(learner: Any) -> Floats:
    return np.array(astuple(learner), float)


def shortcut_of(learner: Any, name: str) -> Any:
    """Its `follower` or `score_kernel`; None if a subclass has changed what they stand for."""
    for kind in type(learner).__mro__:
        if name in vars(kind):
            return vars(kind)[name]
        if vars(kind).keys() & _METHODS:
            break
    return None


def _name_of(function: Any) -> str:
    return f"{function.__module__}.{function.__qualname__}"


@compilable
def _unasked(data: ChoiceArrays, last: int, n_rows: int) -> Row:
    """A passive row with the words of a trial that none of its rows asks about."""
    row = row_at(data, last)
    is_unasked = np.ones(len(row.words), np.bool_)
    for number in range(last + 1 - n_rows, last + 1):
        is_unasked &= row.words != data.facts[number, ASKED]
    return Row(row.words[is_unasked], row.objects, NONE, NONE, False, True)


@cache
def following_loop(follower: Follower) -> Callable[[Floats, ChoiceArrays, Stream, Floats], None]:
    begin, step, hears_unasked = follower

    def follow(parameters: Floats, data: ChoiceArrays, streams: Stream, chances: Floats) -> None:
        data = borrowed(data)
        for session in range(len(data.starts) - 1):
            n_words, n_objects = sizes_of(data, session)
            memory = begin(parameters, n_words, n_objects, streams[session : session + 1])
            n_rows = 0  # of the present trial
            for row in range(data.starts[session], data.starts[session + 1]):
                cells = chances[data.object_starts[row] : data.object_starts[row + 1]]
                own = row_at(data, row)
                step(memory, own, cells)
                n_rows = n_rows + 1 if own.continues else 1
                has_unasked = own.asked != NONE and n_rows < len(own.words)
                if hears_unasked and has_unasked and ends_training_trial(data, row):
                    step(memory, _unasked(data, row, n_rows), np.empty(len(cells)))

    return Compiled(follow, _name_of(step))


@cache
def scoring_loop(update: Any, score: Any) -> Callable[[Any, ChoiceArrays, int, Floats], None]:
    """For a learner that ignores the choices: one session's scores of the objects on display."""

    def score_session(memory: Any, data: ChoiceArrays, session: int, scores: Floats) -> None:
        data = borrowed(data)
        for number in range(data.starts[session], data.starts[session + 1]):
            row, first = row_at(data, number), data.object_starts[number]
            for place in range(len(row.objects) if row.asked != NONE else 0):
                scores[first + place] = score(memory, row.asked, row.objects[place])
            if ends_training_trial(data, number):
                update(memory, row.words, row.objects)

    return Compiled(score_session, _name_of(update))
