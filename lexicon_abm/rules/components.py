"""Associations between parts of meanings and parts of words (after Smith, Brighton and Kirby 2003).

An agent has a weight for each pair of components. A word's score for an object is that of the best
way to split both. Only unbroken stretches of a word are ever scored, so no others are kept.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, pairwise, product
from typing import Any

import numpy as np

from lexicon_abm.rulekit import (
    NONE,
    Episode,
    Floats,
    Game,
    IgnoringTheGuess,
    Int64s,
    LexiconError,
    Rule,
    State,
    at,
    compilable,
    context_of,
    count,
    draw_object,
    speak_by,
    with_chances,
)

_MOST_SPLITS = 10_000
_MOST_COMPONENTS = 10**8
_LOWEST = -(2**62)

Places = tuple[int, ...]


def _splits(n_features: int, length: int) -> Iterator[list[tuple[Places, Places]]]:
    """Each is a list of pairs: a set of features, and the stretch of the word that tells them."""
    for n_parts in range(1, min(n_features, length) + 1):
        for cuts in combinations(range(1, length), n_parts - 1):
            stretches = [tuple(range(*ends)) for ends in pairwise((0, *cuts, length))]
            for owners in product(range(n_parts), repeat=n_features):
                sets = [tuple(f for f, o in enumerate(owners) if o == p) for p in range(n_parts)]
                if all(sets):
                    yield list(zip(sets, stretches, strict=True))


def _numbered(things: Int64s, parts: Sequence[Places]) -> Int64s:
    """Thing x part: a number for what the thing has in those places. No two parts share one."""
    if len(things) * len(parts) > _MOST_COMPONENTS:
        raise LexiconError(
            f"The rule components lists every part of every meaning and word, up to "
            f"{_MOST_COMPONENTS:,}, and these have more: lower `features` or `length`."
        )
    numbers = np.empty((len(things), len(parts)), np.int64)
    sizes = things[-1] + 1
    first = 0
    for part, places in enumerate(map(list, parts)):
        numbers[:, part] = first + np.ravel_multi_index(things[:, places].T, sizes[places])
        first = numbers[-1, part] + 1
    return numbers


def list_components(features: Int64s, symbols: Int64s) -> dict[str, Any]:
    splits = list(islice(_splits(features.shape[1], symbols.shape[1]), _MOST_SPLITS + 1))
    if len(splits) > _MOST_SPLITS:
        raise LexiconError(
            f"The rule components scores every split of a meaning and a word, up to "
            f"{_MOST_SPLITS:,}, and these have more: give fewer `features`, or a lower `length`."
        )
    pairs = [pair for split in splits for pair in split]
    sets, stretches = (list(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
    of_objects, of_words = _numbered(features, sets), _numbered(symbols, stretches)
    return {
        "of_objects": of_objects,  # the first of each is the whole
        "of_words": of_words,
        "n_of_objects": int(of_objects.max()) + 1,
        "n_of_words": int(of_words.max()) + 1,
        "pairs": [  # its set, its stretch, the set's size, and whether it ends a split
            (sets.index(own), stretches.index(said), len(own), int(number == len(split)))
            for split in splits
            for number, (own, said) in enumerate(split, 1)
        ],
    }


@compilable
def _score(game: Game, agent: int, obj: int, word: int) -> int:
    """Times the number of features, which keeps it whole and ties exact."""
    structure, weights = game.structure, game.state.weights[at(agent)]
    of_object, of_word = structure.of_objects[at(obj)], structure.of_words[at(word)]
    best, score, pairs = _LOWEST, 0, structure.pairs
    for pair in range(len(pairs)):
        own, said = of_object[at(pairs[pair, 0])], of_word[at(pairs[pair, 1])]
        score += weights[at(own), at(said)] * pairs[pair, 2]
        if pairs[pair, 3]:
            best, score = max(best, score), 0
    return best


@compilable
def _highest(scores: Floats) -> Floats:
    best = -np.inf
    for score in scores:
        best = max(best, score)
    for place in range(len(scores)):
        scores[place] = scores[place] == best
    return scores


@compilable
def _best_words(game: Game, speaker: int, topic: int) -> Floats:
    scores = np.empty(game.n_words)
    for word in range(game.n_words):
        scores[word] = _score(game, speaker, topic, word)
    return _highest(scores)


@compilable
def _best_among(game: Game, hearer: int, word: int, objects: Int64s) -> Floats:
    scores = np.full(game.n_objects, -np.inf)
    for obj in objects:
        scores[obj] = _score(game, hearer, obj, word)
    return _highest(scores)


@compilable
def _best_objects(game: Game, hearer: int, word: int) -> Floats:
    return _best_among(game, hearer, word, context_of(game))


@with_chances(_best_objects, takes_any_order=True, heeds_context=True)
def interpret(game: Game, hearer: int, word: int, context: Int64s) -> int:
    return draw_object(game, _best_among(game, hearer, word, context), context)


@compilable
def _observe(game: Game, agent: int, obj: int, word: int, times: int) -> None:
    weights, of_word = game.state.weights[at(agent)], game.structure.of_words[at(word)]
    for said in of_word:
        for any_own in range(weights.shape[0]):
            weights[any_own, at(said)] -= times
    for own in game.structure.of_objects[at(obj)]:
        for any_said in range(weights.shape[1]):
            weights[at(own), any_said] -= times
        for said in of_word:
            weights[at(own), at(said)] += 3 * times  # which gives back both that were taken


@IgnoringTheGuess
def learn_as_hearer(game: Game, episode: Episode) -> None:
    _observe(game, episode.hearer, episode.topic, episode.heard, 1)


@compilable
def _given_word(game: Game, agent: int, obj: int) -> int:
    """The word with the highest count; NONE if there is a tie."""
    best, top = NONE, 0
    for word in range(game.n_words):
        own = count(game, agent, obj, word)
        if own >= top:
            best, top = word if own > top else NONE, own
    return best


@compilable
def adopt(game: Game, agent: int) -> None:
    """Hear the given pairs. Where parts then outscore an object's own word, learn it by rote."""
    weights, structure = game.state.weights[agent], game.structure
    weights[:] = 0
    for obj in range(game.n_objects):
        for word in range(game.n_words):
            if count(game, agent, obj, word):
                _observe(game, agent, obj, word, count(game, agent, obj, word))
    for obj in range(game.n_objects):
        word, rival = _given_word(game, agent, obj), _LOWEST
        for other in range(game.n_words):
            rival = rival if other == word else max(rival, _score(game, agent, obj, other))
        if word != NONE and _score(game, agent, obj, word) <= rival:
            enough = rival // structure.features.shape[1] + 1
            weights[structure.of_objects[obj, 0], structure.of_words[word, 0]] = enough


COMPONENTS = Rule(
    name="components",
    speak=speak_by(_best_words),
    interpret=interpret,
    learn_as_hearer=learn_as_hearer,
    derive=list_components,
    state={"weights": State(("n_of_objects", "n_of_words"), int)},
    adopt=adopt,
    keeps_counts=False,
    defaults={
        "features": (3, 3, 3),
        "symbols": 4,
        "length": 3,
        "context_size": "n_objects",
        "resolution": 1,
    },
)
