"""Drawing an episode's context, the objects in view, and its topic among them."""

from collections.abc import Callable

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, out_of_line, prefix
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game.state import CONTEXT_LENGTH, NONE, Game
from lexicon_abm.game.stream import below, two_distinct_and_a_bit, uniform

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
def listed_objects(padded: Int64s) -> Int64s:
    """A context without the NONE that pad its row."""
    length = len(padded)
    while padded[at(length - 1)] == NONE:
        length -= 1
    context: Int64s = prefix(padded, length)
    return context


@compilable
def _draw_listed_with(game: Game, topic: int) -> int:
    """The row of one of the listed contexts that have this topic."""
    contexts, chosen, found = game.meanings.contexts, NONE, 0
    for row in range(len(contexts)):
        for obj in listed_objects(contexts[row]):
            if obj == topic:
                found += 1
                chosen = row if below(game.stream, found) == 0 else chosen
    if chosen == NONE:
        raise LexiconError("An object that is in none of the `contexts` was chosen as the topic.")
    return chosen


def topic_shares(contexts: Int64s, weights: Floats) -> Floats:
    """Context x place: P(topic | context), given the objects' weights or none."""
    in_view = (contexts != NONE) * (weights[contexts] if len(weights) else 1.0)
    return np.asarray(in_view / in_view.sum(axis=1, keepdims=True))


@compilable
def _weight_of(game: Game, obj: int) -> float:
    weights = game.meanings.object_weights
    return float(weights[at(obj)]) if len(weights) else 1.0


@compilable
def _draw_listed(game: Game, topic: int) -> int:
    """Shuffle a listed context into `object_order`, and return its topic."""
    out_of_line()
    contexts, order = game.meanings.contexts, game.object_order
    row = below(game.stream, len(contexts)) if topic == NONE else _draw_listed_with(game, topic)
    context, drawn, total = listed_objects(contexts[at(row)]), NONE, 0.0
    game.counters[CONTEXT_LENGTH] = len(context)
    for place in range(len(context)):
        other = at(below(game.stream, place + 1))
        order[place] = order[other]
        order[other] = obj = int(context[place])
        weight = _weight_of(game, obj)
        total += weight
        drawn = obj if uniform(game.stream) * total < weight else drawn
    return drawn if topic == NONE else topic


@compilable
def drawn_context(game: Game) -> Int64s:
    """The objects that `draw_context` has put in view."""
    length = game.context_size
    if game.situated and len(game.meanings.contexts):
        length = int(game.counters[CONTEXT_LENGTH])
    context: Int64s = prefix(game.object_order, length)
    return context


@compilable
def draw_context(game: Game, topic: int) -> int:
    """Draw a context, with this topic in it unless that is NONE, and return its topic."""
    if game.situated and len(game.meanings.contexts):
        return _draw_listed(game, topic)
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
