"""Bayesian learners who prefer simple languages (after Kirby, Tamariz, Cornish and Smith 2015).

A language has one word for each object. An agent's rows count what it has heard, and its posterior
over all languages follows from them, so that no run is long enough for it to underflow.
"""

import math
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from itertools import product
from string import ascii_lowercase
from typing import Any

import numpy as np

from lexicon_abm.rulekit import (
    NONE,
    Floats,
    Game,
    Int64s,
    LexiconError,
    Rule,
    at,
    below,
    compilable,
    context_of,
    count,
    draw_object,
    parameter,
    progress_bar,
    total_weight,
    uniform,
    with_chances,
)
from lexicon_abm.rules import OBSERVATIONAL

_MOST_LANGUAGES = 100_000
_FAINTEST = -150.0  # the logarithm of a likelihood that counts as 0, before arithmetic gets slow

Class = IntEnum("Class", "DEGENERATE HOLISTIC COMPOSITIONAL OTHER")


def _bits(characters: Sequence[str]) -> float:
    return sum(n * math.log2(len(characters) / n) for n in Counter(characters).values())


def _by_parts(meanings: list[list[str]], words: list[str]) -> list[list[str]] | None:
    """The grammar SAB, A0a, A1b, B2a, B3b, if each letter of the words tells one feature."""
    features = list(zip(*meanings, strict=True))
    rules = []
    for letters in zip(*words, strict=True):
        for number, values in enumerate(features):
            pairs = set(zip(values, letters, strict=True))
            if len(pairs) == len(set(values)) == len(set(letters)):
                rules += [[f"F{number}", *pair] for pair in pairs]
                break
        else:
            return None
    told = sorted({rule[0] for rule in rules})
    return [["S", *told], *rules] if len(told) == len(features) else None


def _by_wholes(meanings: list[list[str]], words: list[str]) -> list[list[str]]:
    """A grammar such as S02,03aa, S12ab, S13ba."""
    named: dict[str, list[str]] = {}
    for meaning, word in zip(meanings, words, strict=True):
        named.setdefault(word, []).extend([",", *meaning])
    return [["S", *listed[1:], *word] for word, listed in named.items()]


def _class_and_bits(meanings: list[list[str]], words: list[str]) -> tuple[Class, float]:
    n_used = len(set(words))
    by_parts = None
    if n_used == len(words):
        by_parts = _by_parts(meanings, words)
        kind = Class.COMPOSITIONAL if by_parts else Class.HOLISTIC
    else:
        kind = Class.DEGENERATE if n_used == 1 else Class.OTHER
    grammar = by_parts or _by_wholes(meanings, words)
    characters = [one for rule in grammar for one in (".", *rule)]
    return kind, _bits(characters[1:])  # full stops go only between rules


def list_languages(features: Int64s, symbols: Int64s) -> dict[str, Any]:
    n_objects, n_words = len(features), len(symbols)
    if n_objects * math.log(n_words) > math.log(_MOST_LANGUAGES):
        raise LexiconError(
            f"The rule bayesian lists all languages, up to {_MOST_LANGUAGES:,}, and `features`, "
            f"`symbols` and `length` make {n_words:,}^{n_objects:,}: lower them, or use components."
        )
    if symbols.shape[1] > features.shape[1]:
        raise LexiconError(
            "The rule bayesian has no grammar for words with more letters than there are "
            f"`features`: set `length` to {features.shape[1]}, and raise `symbols` for more words."
        )
    languages = np.array(list(product(range(n_words), repeat=n_objects)))
    meanings = [[f"{place}:{value}" for place, value in enumerate(own)] for own in features]
    spellings = ["".join(ascii_lowercase[symbol] for symbol in word) for word in symbols]
    said = np.array(spellings)[languages].tolist()
    classes, bits = np.empty(len(said), int), np.empty(len(said))
    with progress_bar(len(said), "language", shown=True) as bar:
        for language, words in enumerate(said):
            classes[language], bits[language] = _class_and_bits(meanings, words)
            bar.update()
    prior = 2 ** (bits.min() - bits)
    homonyms = (languages[:, :, None] == languages[:, None]).sum(axis=2)
    return {
        "languages": languages,  # language x object
        "homonyms": homonyms,  # likewise
        "prior": prior / prior.sum(),
        "classes": classes,
    }


@compilable
def _weights(game: Game, agent: int) -> Floats:
    """Each language's prior times its likelihood, which is scaled so that the highest is 1."""
    slips, prior = game.options.slips, game.structure.prior
    evidence = math.log((1 - slips) * (game.n_words - 1) / slips)
    weights, done = np.empty(len(prior)), 1
    weights[0] = 1
    for obj in range(game.n_objects - 1, -1, -1):  # each multiplies the languages so far
        most = 0
        for word in range(game.n_words):
            most = max(most, count(game, agent, obj, word))
        for word in range(game.n_words - 1, -1, -1):
            power = evidence * (count(game, agent, obj, word) - most)
            likelihood = math.exp(power) if power > _FAINTEST else 0.0
            for rest in range(done):
                weights[at(word * done + rest)] = weights[at(rest)] * likelihood
        done *= game.n_words
    for language in range(done):
        weights[at(language)] *= prior[at(language)]
    return weights


@compilable
def posterior(game: Game, agent: int) -> Floats:
    weights = _weights(game, agent)
    total = total_weight(weights, len(weights))
    for language in range(len(weights)):
        weights[at(language)] /= total
    return weights


@compilable
def _draw_language(game: Game, agent: int) -> int:
    running, total = _weights(game, agent), 0.0
    for language in range(len(running)):
        running[at(language)] = total = total + running[at(language)]
    drawn = np.searchsorted(running, uniform(game.stream) * total, side="right")
    return min(int(drawn), len(running) - 1)


@compilable
def _to_say(game: Game, speaker: int, topic: int) -> Floats:
    shares, meant, avoided = posterior(game, speaker), np.zeros(game.n_words), 0.0
    for language in range(len(shares)):
        rivals = game.structure.homonyms[language, topic] if game.options.pragmatic else 1
        meant[at(game.structure.languages[language, topic])] += shares[language] / rivals
        avoided += shares[language] * (1 - 1 / rivals)
    slips = game.options.slips
    for word in range(game.n_words):
        chance = meant[word] + avoided / game.n_words
        meant[word] = chance * (1 - slips) + (1 - chance) * slips / (game.n_words - 1)
    return meant


@with_chances(_to_say)
def speak(game: Game, speaker: int, topic: int) -> int:
    language, stream = _draw_language(game, speaker), game.stream
    word = int(game.structure.languages[language, topic])
    if game.options.pragmatic and below(stream, game.structure.homonyms[language, topic]):
        word = below(stream, game.n_words)
    if uniform(stream) < game.options.slips:
        word = (word + 1 + below(stream, game.n_words - 1)) % game.n_words
    return word


@compilable
def _to_guess(game: Game, hearer: int, word: int) -> Floats:
    shares, chances = posterior(game, hearer), np.zeros(game.n_objects)
    context = context_of(game)
    for language in range(len(shares)):
        words, n_named = game.structure.languages[language], 0
        for obj in context:
            n_named += int(words[obj] == word)
        for obj in context:
            if n_named == 0 or words[obj] == word:
                chances[obj] += shares[language] / (n_named or len(context))
    return chances


@with_chances(_to_guess, takes_any_order=True, heeds_context=True)
def interpret(game: Game, hearer: int, word: int, context: Int64s) -> int:
    words, named = game.structure.languages[_draw_language(game, hearer)], np.empty(game.n_objects)
    for obj in range(game.n_objects):
        named[obj] = words[obj] == word
    guess = draw_object(game, named, context)
    return int(context[below(game.stream, len(context))]) if guess == NONE else guess


BAYESIAN = Rule(
    name="bayesian",
    speak=speak,
    interpret=interpret,
    learn_as_hearer=OBSERVATIONAL.learn_as_hearer,
    derive=list_languages,
    starts_empty=True,
    invents=False,
    defaults={
        "features": (2, 2),
        "symbols": 2,
        "length": 2,
        "context_size": "n_objects",
        "resolution": 5,
        "until": "max-episodes",
    },
    needs_max_episodes=True,
    options={"pragmatic": parameter(1, 0, 1), "slips": parameter(0.05, 1e-9, 0.5)},
)
