"""Each agent lives its person's history, and says how likely it found each of their choices."""

from collections.abc import Callable
from typing import Any

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, borrowed
from lexicon_abm._utils.arrays import Floats
from lexicon_abm.game.chances import checked_total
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
)
from lexicon_abm.game.state import Game
from lexicon_abm.game.weighing import WeighObjects, WeighWords


@compilable
def _chance_of_word(
    game: Game, script: Script, cast: Cast, weights: Floats, row: int, side: int
) -> float:
    total = checked_total(weights, game.n_words)
    if total == 0:
        return float(1 / script.outcomes[row, side])
    if not (script.names_are_free and script.is_new[row, side]):
        return float(weights[at(script.moves[row, side])] / total)
    knows, new = cast.knows[at(script.agents[row, side])], 0.0
    for word in range(game.n_words):
        new += 0.0 if knows[word] else weights[word]
    return new / total


@compilable
def _chance_of_guess(script: Script, weights: Floats, row: int) -> float:
    total, place = checked_total(weights, len(weights)), 0
    while script.contexts[row, place] != script.moves[row, GUESS]:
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
                    if script.outcomes[row, side] == 0:
                        continue
                    if side == SPEAKER or script.is_simultaneous:
                        words = weigh_words(game, agent, int(script.topics[row]), cast.space)
                        chances[row, side] = _chance_of_word(game, script, cast, words, row, side)
                    else:
                        heard, context = int(script.moves[row, HEARD]), context_of(script, row)
                        objects = weigh_objects(game, agent, heard, context, cast.space)
                        chances[row, side] = _chance_of_guess(script, objects, row)
                if row + 1 == first + script.n_hearers[first]:
                    learn(game, turns, script, cast, script.moves, first)
                    first = row + 1

    return follow
