"""Drawing an episode's context, the objects in view, and its topic among them."""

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
    """Put C random objects at the start of `object_order`, and return a random place among them."""
    order = game.object_order
    if game.n_objects == 1:  # the draws below, whose outcomes are known
        return below(game.stream, 1) + below(game.stream, 1)
    if game.context_size == 2:  # the usual size, in one draw
        order[0], order[1], topic_place = two_distinct_and_a_bit(game.stream, game.n_objects)
        return topic_place
    for place in range(game.context_size if game.config.shuffles_context else 0):
        pick = at(place + below(game.stream, game.n_objects - place))
        order[place], order[pick] = order[pick], order[place]
    return below(game.stream, game.context_size)


@compilable
def draw_context(game: Game, topic: int) -> int:
    """Draw a context, with this topic in it unless that is NONE, and return its topic."""
    # The topic is not simply the first object: no rule may find it by its place.
    order, drawn = game.object_order, _shuffle_objects(game)
    if game.n_objects == 1:
        return 0
    if topic == NONE:
        return int(order[at(drawn)])
    if game.checked and not 0 <= topic < game.n_objects:
        raise IndexError("A topic is an object, numbered from 0 to n_objects - 1.")
    if game.context_size == 2:  # which leaves the rest of the order unused
        if order[at(1 - drawn)] != topic:
            order[at(drawn)] = topic
        return topic
    place = 0
    while order[at(place)] != topic:
        place += 1
    if place >= game.context_size:
        order[at(place)], order[at(drawn)] = order[at(drawn)], topic
    return topic
