"""Agents play people's meetings anew, and learn from each other."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, borrowed, prefix
from lexicon_abm._utils.arrays import Bools, Floats, Int64s
from lexicon_abm.game.chances import checked_total, draw_place, draw_word
from lexicon_abm.game.episode import guess_of
from lexicon_abm.game.rule import Turns
from lexicon_abm.game.script import (
    GUESS,
    HEARD,
    HEARD_BACK,
    HEARER,
    REPLY,
    SPEAKER,
    WORD,
    Cast,
    Script,
    begin,
    is_match,
    learn,
    note_use,
    weights_of_an_empty_row,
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
def _used_or_new_word(game: Game, cast: Cast) -> int:
    """Each word in use is as likely as a new one, if one is left."""
    n_used = 0
    for word in range(game.n_words):
        n_used += int(cast.is_used[word])
    place = below(game.stream, min(n_used + 1, game.n_words))
    return _nth_word(cast.is_used, 1, place) if place < n_used else _nth_word(cast.is_used, 0, 0)


@compilable
def _draw_word(game: Game, script: Script, cast: Cast, weights: Floats) -> int:
    """NONE if every outcome is equally likely."""
    total = checked_total(weights, game.n_words)
    if total:
        return draw_place(game, weights, total)
    return (
        draw_word(game, weights_of_an_empty_row(game, cast)) if script.words_are_invented else NONE
    )


@compilable
def _as_said(
    game: Game, script: Script, cast: Cast, agent: int, word: int, brought_in: Floats
) -> int:
    """What is said for the rule's word, which is NONE where every outcome is equally likely."""
    if script.words_are_invented:
        return _used_or_new_word(game, cast) if word == NONE else word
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
    is_missing = script.outcomes[row, HEARER] == 0 and (size > 1 or script.may_abstain)
    if script.is_scripted[row, HEARER] or is_missing:
        return int(script.moves[row, GUESS])
    for place in range(size):  # hearers count on a random order to break ties
        other = below(game.stream, place + 1)
        game.object_order[place] = game.object_order[other]
        game.object_order[other] = script.contexts[row, place]
    guess = guess_of(
        game, turns, int(script.agents[row, HEARER]), heard, prefix(game.object_order, size)
    )
    if script.may_abstain:
        if uniform(game.stream) < lapse:
            place = below(game.stream, size + 1)
            return int(game.object_order[place]) if place < size else NONE
    elif size > 1 and (guess == NONE or uniform(game.stream) < lapse):
        return int(game.object_order[below(game.stream, size)])
    return int(guess)


@compilable
def _as_heard(word: int, logged_word: int, logged_heard: int) -> int:
    """A word is misheard where it was in the log, and always as another than itself."""
    if logged_heard == logged_word:
        return word
    return logged_word if word == logged_heard else logged_heard


@compilable
def _answer(
    game: Game, turns: Turns, script: Script, moves: Int64s, row: int, lapse: float
) -> bool:
    """Fill in the rest of the row, and say whether it is a success."""
    logged = script.moves[row]
    heard = _as_heard(int(moves[row, WORD]), int(logged[WORD]), int(logged[HEARD]))
    moves[row, HEARD] = heard
    if script.is_simultaneous:
        reply = int(moves[row, REPLY])
        moves[row, HEARD_BACK] = _as_heard(reply, int(logged[REPLY]), int(logged[HEARD_BACK]))
        return is_match(moves, row)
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
                                word = _draw_word(game, script, cast, weights)
                            moves[row, side] = _as_said(game, script, cast, agent, word, brought_in)
                        note_use(game, script, cast, int(moves[row, side]))
                    wins[row] += _answer(game, turns, script, moves, row, lapse)
                    if row + 1 == first + script.n_hearers[first]:
                        learn(game, turns, script, cast, moves, first)
                        first = row + 1

    return rerun
