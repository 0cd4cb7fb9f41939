"""Agents play people's meetings anew, and learn from each other."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, borrowed, prefix
from lexicon_abm._utils.arrays import Bools, Floats, Int64s
from lexicon_abm.game.chances import checked_total, draw_place
from lexicon_abm.game.episode import guess_of
from lexicon_abm.game.rule import Turns
from lexicon_abm.game.script import (
    GUESS,
    HEARD,
    HEARER,
    REPLY,
    SPEAKER,
    WORD,
    Cast,
    Script,
    begin,
    learn,
)
from lexicon_abm.game.state import NONE, Game
from lexicon_abm.game.stream import below, next_bits, uniform
from lexicon_abm.game.weighing import WeighWords


@compilable
def _count_new_names(script: Script, group: int, brought_in: Floats) -> None:
    brought_in[:] = 0
    for row in range(script.starts[group], script.starts[group + 1]):
        for side in (SPEAKER, HEARER):
            if script.is_new[row, side] and not script.is_scripted[row, side]:
                brought_in[at(script.moves[row, side])] += 1


@compilable
def _nth_word(knows: Bools, is_known: int, place: int) -> int:
    passed = 0
    for word in range(len(knows)):
        passed += knows[word] == is_known
        if passed > place:
            return word
    return NONE


@compilable
def _new_name(game: Game, cast: Cast, agent: int, brought_in: Floats) -> int:
    """One that the agent does not know, as often as people brought it in; or else any."""
    knows, weights = cast.knows[at(agent)], cast.space[: game.n_words]
    for word in range(game.n_words):
        weights[word] = 0.0 if knows[word] else brought_in[word]
    total = checked_total(weights, game.n_words)
    if total:
        return draw_place(game, weights, total)
    n_unknown = game.n_words - int(cast.n_known[at(agent)])
    if n_unknown:
        return _nth_word(knows, 0, below(game.stream, n_unknown))
    return below(game.stream, game.n_words)


@compilable
def _as_said(
    game: Game, script: Script, cast: Cast, agent: int, word: int, brought_in: Floats
) -> int:
    """What is said for the rule's word, which is NONE where every outcome is equally likely."""
    if not script.names_are_free:
        return below(game.stream, game.n_words) if word == NONE else word
    knows, n_known = cast.knows[at(agent)], int(cast.n_known[at(agent)])
    if word == NONE:
        place = below(game.stream, n_known + 1)
        if place < n_known:
            return _nth_word(knows, 1, place)
    elif knows[at(word)]:
        return word
    return _new_name(game, cast, agent, brought_in)


@compilable
def _is_given(script: Script, cast: Cast, row: int, side: int) -> bool:
    """Whether the agent has to say what its person said, or to keep their silence."""
    knows_none = script.names_are_free and cast.n_known[at(script.agents[row, side])] == 0
    return bool(script.moves[row, side] == NONE or script.is_scripted[row, side] or knows_none)


@compilable
def _guess(game: Game, turns: Turns, script: Script, row: int, heard: int, lapse: float) -> int:
    size = int(script.context_sizes[row])
    if script.is_scripted[row, HEARER] or (size > 1 and script.moves[row, GUESS] == NONE):
        return int(script.moves[row, GUESS])
    for place in range(size):  # hearers count on a random order to break ties
        other = below(game.stream, place + 1)
        game.scene[place] = game.scene[other]
        game.scene[other] = script.contexts[row, place]
    guess = guess_of(game, turns, int(script.agents[row, HEARER]), heard, prefix(game.scene, size))
    if size > 1 and (guess == NONE or uniform(game.stream) < lapse):
        return int(game.scene[below(game.stream, size)])
    return int(guess)


@compilable
def _answer(
    game: Game, turns: Turns, script: Script, moves: Int64s, row: int, lapse: float
) -> bool:
    """Fill in the rest of the row, and say whether it is a success."""
    if script.is_simultaneous:
        return bool(moves[row, WORD] == moves[row, REPLY] != NONE)
    is_misheard = script.moves[row, HEARD] != script.moves[row, WORD]
    moves[row, HEARD] = heard = int(script.moves[row, HEARD] if is_misheard else moves[row, WORD])
    moves[row, GUESS] = NONE if heard == NONE else _guess(game, turns, script, row, heard, lapse)
    return bool(moves[row, GUESS] == script.topics[row])


def rerunning(weigh_words: WeighWords, *own: Any) -> Callable[..., None]:
    speak, interpret, learn_as_speaker, learn_as_hearer, at_birth, choose_topic = own

    def rerun(
        game: Game, script: Script, cast: Cast, lapse: float, runs: int, moves: Int64s, wins: Int64s
    ) -> None:
        """It counts each row's successes in `wins`, and leaves the last run's `moves`."""
        game, script, cast = borrowed(game), borrowed(script), borrowed(cast)
        turns = Turns(speak, interpret, learn_as_speaker, learn_as_hearer, at_birth, choose_topic)
        # Each choice has a stream of its own. Two sets of options then meet the same luck, and
        # a search can tell which is better from few runs.
        brought_in, seeds = np.zeros(game.n_words), game.stream.copy()
        for group in range(len(script.starts) - 1):
            _count_new_names(script, group, brought_in)
            for _ in range(runs):
                game.stream[0] = next_bits(seeds)
                begin(game, turns, cast)
                first = script.starts[group]
                for row in range(first, script.starts[group + 1]):
                    for side in (SPEAKER, HEARER):
                        agent, word = int(script.agents[row, side]), NONE
                        game.stream[0] = next_bits(seeds)
                        if row > first:  # a further hearer of the same word
                            moves[row, side] = moves[first, side]
                        elif _is_given(script, cast, row, side):
                            moves[row, side] = script.moves[row, side]
                        else:
                            if uniform(game.stream) >= lapse:
                                topic = int(script.topics[row])
                                weights = weigh_words(game, agent, topic, cast.space)
                                total = checked_total(weights, game.n_words)
                                if total:
                                    word = draw_place(game, weights, total)
                            moves[row, side] = _as_said(game, script, cast, agent, word, brought_in)
                    wins[row] += _answer(game, turns, script, moves, row, lapse)
                    if row + 1 == first + script.n_hearers[first]:
                        learn(game, turns, script, cast, moves, first)
                        first = row + 1

    return rerun
