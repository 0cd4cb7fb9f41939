"""What is in view, and what is talked about."""

from collections.abc import Callable

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm.game.state import NONE, Game
from lexicon_abm.game.stream import below, two_distinct_and_a_bit

ChooseTopic = Callable[[Game, int], int]
"""(game, speaker) -> an object, or NONE for any."""


@compilable
def any_topic(game: Game, speaker: int) -> int:
    return NONE


@compilable
def _shuffle_objects(game: Game) -> int:
    """Put a fresh one, in random order, at the start of the scene, and return a place in it."""
    scene = game.object_order
    if game.n_objects == 1:  # the draws below, whose outcomes are known
        return below(game.stream, 1) + below(game.stream, 1)
    if game.context_size == 2:  # the usual size, in one draw
        scene[0], scene[1], topic_place = two_distinct_and_a_bit(game.stream, game.n_objects)
        return topic_place
    for place in range(game.context_size if game.config.shuffles_context else 0):
        pick = at(place + below(game.stream, game.n_objects - place))
        scene[place], scene[pick] = scene[pick], scene[place]
    return below(game.stream, game.context_size)


@compilable
def draw_context(game: Game, topic: int) -> int:
    """Draw a context, with this topic in it unless that is NONE, and return its topic."""
    # The topic is not simply the first object: no rule may find it by its place.
    scene, drawn = game.object_order, _shuffle_objects(game)
    if game.n_objects == 1:
        return 0
    if topic == NONE:
        return int(scene[at(drawn)])
    if game.checked and not 0 <= topic < game.n_objects:
        raise IndexError("A topic is an object, numbered from 0 to n_objects - 1.")
    if game.context_size == 2:  # which leaves the rest of the scene unused
        if scene[at(1 - drawn)] != topic:
            scene[at(drawn)] = topic
        return topic
    place = 0
    while scene[at(place)] != topic:
        place += 1
    if place >= game.context_size:
        scene[at(place)], scene[at(drawn)] = scene[at(drawn)], topic
    return topic
