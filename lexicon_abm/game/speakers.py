"""Ways to speak and to interpret, for any rule that keeps counts and has none of its own."""

from dataclasses import replace

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._utils.arrays import Floats, Int32s, Int64s
from lexicon_abm.game.by_counts import known_object, strongest_or_any_word
from lexicon_abm.game.chances import with_chances
from lexicon_abm.game.exclusive import exclusive_word
from lexicon_abm.game.layout import count_at, count_in, word_at
from lexicon_abm.game.rows import count, row_of
from lexicon_abm.game.rule import Rule
from lexicon_abm.game.state import COUNTS, N_LIVE, NONE, Game
from lexicon_abm.game.stream import below


@compilable
def _row(game: Game, speaker: int, topic: int) -> Int32s:
    return row_of(game, speaker, topic)[COUNTS : COUNTS + game.n_words]


@with_chances(_row)
def matching_word(game: Game, speaker: int, topic: int) -> int:
    """A word in proportion to its count."""
    row, total = row_of(game, speaker, topic), 0
    for place in range(row[N_LIVE]):
        total += count_at(game, row, place)
    if total == 0:
        return below(game.stream, game.n_words)
    mark, drawn = below(game.stream, total), 0
    for place in range(row[N_LIVE] - 1):
        mark -= count_at(game, row, place)
        drawn += mark >= 0
    return word_at(game, row, drawn)


@compilable
def _column(game: Game, hearer: int, word: int) -> Int32s:
    if not game.sparse:
        return game.lexicons.rows[at(hearer), :, at(COUNTS + word)]
    column = np.empty(game.n_objects, np.int32)
    for obj in range(game.n_objects):
        column[obj] = count(game, hearer, obj, word)
    return column


@with_chances(_column)
def matching_object(game: Game, hearer: int, word: int, context: Int64s) -> int:
    """An object in view in proportion to its count for the word; NONE if none has one."""
    total = 0
    for place in range(len(context)):
        total += count(game, hearer, context[place], word)
    if total == 0:
        return NONE
    mark, drawn = below(game.stream, total), 0
    for place in range(len(context) - 1):
        mark -= count(game, hearer, context[place], word)
        drawn += mark >= 0
    return int(context[at(drawn)])


@compilable
def _share_of_column(game: Game, speaker: int, topic: int, word: int) -> float:
    total = 0
    for obj in range(game.n_objects):
        total += count_in(game, game.lexicons.rows[at(speaker), at(obj)], word)
    return count(game, speaker, topic, word) / total if total else 1 / game.n_objects


@compilable
def _best_understood(game: Game, speaker: int, topic: int) -> Floats:
    shares = np.empty(game.n_words)
    for word in range(game.n_words):
        shares[word] = _share_of_column(game, speaker, topic, word)
    top = shares.max()
    for word in range(game.n_words):
        shares[word] = shares[word] == top
    return shares


@with_chances(_best_understood)
def obverter_word(game: Game, speaker: int, topic: int) -> int:
    """The word that the speaker itself would best understand (Oliphant and Batali 1997)."""
    chosen, top, ties = NONE, -1.0, 0
    for word in range(game.n_words):
        share = _share_of_column(game, speaker, topic, word)
        if share >= top:
            top, ties = share, ties + 1 if share == top else 1
            if ties == 1 or below(game.stream, ties) == 0:
                chosen = word
    return chosen


def with_strongest_speaker(rule: Rule) -> Rule:
    return replace(rule, speak=strongest_or_any_word) if rule.starts_empty else rule


def with_exclusive_speaker(rule: Rule) -> Rule:
    return replace(rule, speak=exclusive_word)


def with_matching_speaker(rule: Rule) -> Rule:
    return replace(rule, speak=matching_word)


def with_obverter(rule: Rule) -> Rule:
    return replace(rule, speak=obverter_word)


def with_strongest_hearer(rule: Rule) -> Rule:
    is_blank = rule.starts_empty and not rule.invents
    return replace(rule, interpret=known_object) if is_blank else rule


def with_matching_hearer(rule: Rule) -> Rule:
    return replace(rule, interpret=matching_object)
