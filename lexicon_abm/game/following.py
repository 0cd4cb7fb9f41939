"""Each agent lives its person's history, and says how likely it found each of their choices."""

from collections.abc import Callable
from typing import Any

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, borrowed
from lexicon_abm._utils.arrays import Bools, Floats
from lexicon_abm.game.chances import checked_total
from lexicon_abm.game.episode import guess_of
from lexicon_abm.game.rule import Turns
from lexicon_abm.game.script import (
    GUESS,
    HEARD,
    HEARER,
    SPEAKER,
    Cast,
    Script,
    begin,
    context_of,
    learn,
    note_use,
    weights_of_an_empty_row,
)
from lexicon_abm.game.state import NONE, Game
from lexicon_abm.game.weighing import WeighObjects, WeighWords


@compilable
def _weight_outside(weights: Floats, is_known: Bools) -> float:
    new = 0.0
    for word in range(len(is_known)):
        new += 0.0 if is_known[word] else weights[word]
    return new


@compilable
def _chance_of_word(
    game: Game, script: Script, cast: Cast, weights: Floats, row: int, side: int
) -> float:
    word, total = at(script.moves[row, side]), checked_total(weights, game.n_words)
    if script.words_are_invented:
        if total == 0:
            weights = weights_of_an_empty_row(game, cast)
            total = checked_total(weights, game.n_words)
        if not cast.is_used[word]:
            return _weight_outside(weights, cast.is_used) / total
    elif total == 0:
        return float(1 / script.outcomes[row, side])
    elif script.names_are_free and script.is_new[row, side]:
        return _weight_outside(weights, cast.knows[at(script.agents[row, side])]) / total
    return float(weights[word] / total)


@compilable
def _chance_of_guess(game: Game, turns: Turns, script: Script, weights: Floats, row: int) -> float:
    total, guess = checked_total(weights, len(weights)), script.moves[row, GUESS]
    if total == 0 and script.may_abstain:
        # Weights do not say whether a hearer with none abstains or guesses, so the rule is asked.
        hearer, heard = int(script.agents[row, HEARER]), int(script.moves[row, HEARD])
        if guess_of(game, turns, hearer, heard, context_of(script, row)) == NONE:
            return 1.0 if guess == NONE else 0.0
    if guess == NONE:
        return 0.0
    place = 0
    while script.contexts[row, place] != guess:
        place += 1
    return float(weights[place] / total) if total else 1 / len(weights)


def following(
    weigh_words: WeighWords, weigh_objects: WeighObjects, *own: Any
) -> Callable[..., None]:
    speak, interpret, learn_as_speaker, learn_as_hearer, at_birth, choose_topic = own

    def follow(game: Game, script: Script, cast: Cast, chances: Floats) -> None:
        """`chances` is row x side."""
        game, script, cast = borrowed(game), borrowed(script), borrowed(cast)
        turns = Turns(speak, interpret, learn_as_speaker, learn_as_hearer, at_birth, choose_topic)
        for group in range(len(script.starts) - 1):
            begin(game, turns, cast)
            first = script.starts[group]
            for row in range(first, script.starts[group + 1]):
                for side in (SPEAKER, HEARER):
                    agent = int(script.agents[row, side])
                    is_scored = script.outcomes[row, side] > 0
                    if is_scored and (side == SPEAKER or script.is_simultaneous):
                        words = weigh_words(game, agent, int(script.topics[row]), cast.space)
                        chances[row, side] = _chance_of_word(game, script, cast, words, row, side)
                    elif is_scored:
                        heard, context = int(script.moves[row, HEARD]), context_of(script, row)
                        objects = weigh_objects(game, agent, heard, context, cast.space)
                        chances[row, side] = _chance_of_guess(game, turns, script, objects, row)
                    note_use(game, script, cast, int(script.moves[row, side]))
                if row + 1 == first + script.n_hearers[first]:
                    learn(game, turns, script, cast, script.moves, first)
                    first = row + 1

    return follow
