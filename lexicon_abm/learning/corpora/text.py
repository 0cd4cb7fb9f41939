"""Tokenising utterances, and splitting and normalising lists of objects."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from numbers import Integral

import pandas as pd

from lexicon_abm._io.cells.lists import Cell, split_lists
from lexicon_abm._io.cells.names import MISSING, without_point
from lexicon_abm._io.table import Table
from lexicon_abm._utils.checks import FULL_WIDTH
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora.corpus import Corpus

NO_OBJECTS = MISSING - {"", "nan"}
_CACHE_SIZE = 2**17
_SAME_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u02bc\u00b4\uff07`", "'"),
        **dict.fromkeys("\u2010\u2011", "-"),
        "\u200b": " ",
        **{chr(wide): chr(code) for wide, code in FULL_WIDTH.items() if chr(code).isalnum()},
        # Soft hyphens, direction marks and the like cannot be seen.
        **dict.fromkeys("\u00ad\u200e\u200f\u202a\u202b\u202c\u2060\ufe0f\ufeff"),
    }
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_FINAL_SIGMA = re.compile(r"(?<=[^\W\d_])\u03c3(?![^\W\d_])")  # folding gives it its inner form
_JOINERS = "'-_+\u00b7\u05f3\u05f4\u200c\u200d"
# Matched against a string with each character's `_kind`: a(lphabetic or mark), d(igit), j(oiner),
# p(oint), s(ymbol).
_WORD = re.compile(r"[ad]+(?:(?:j|(?<=d)p(?=d))[ad]+)*|s(?:js)*")
_AROUND_A_NAME = " '\"\u201c\u201d[]{}.!?"


def _fold(text: str) -> str:
    """Normalise case, width, accents' Unicode forms, and variants of apostrophes and hyphens."""
    folded = unicodedata.normalize("NFD", text).casefold().translate(_SAME_CHARACTERS)
    # A dotted capital I folds to an i with a second dot.
    folded = unicodedata.normalize("NFC", folded.replace("i\u0307", "i"))
    return _FINAL_SIGMA.sub("\u03c2", folded)


def _kind(character: str) -> str:
    if character in _JOINERS:
        return "j"
    if character in ".,:":
        return "p"
    category = unicodedata.category(character)
    if category == "So":
        return "s"
    return {"L": "a", "M": "a", "N": "d"}.get(category[0], " ")


@lru_cache(_CACHE_SIZE)
def _words_in(chunk: str) -> tuple[str, ...]:
    folded = _fold(chunk)
    kinds = "".join(map(_kind, folded))
    return tuple(folded[word.start() : word.end()] for word in _WORD.finditer(kinds))


def tokenise(utterance: str) -> list[str]:
    """The words, in lower case and without the punctuation around them."""
    return [word for chunk in utterance.split() for word in _words_in(chunk)]


def unspaced_example(utterances: Iterable[object]) -> str | None:
    """Return an example if utterances in a script such as Chinese or Thai mostly lack spaces.

    Each would otherwise be read as a single word.
    """
    beyond_ascii = (one for one in utterances if isinstance(one, str) and not one.isascii())
    texts = list(filter(_UNSPACED.search, beyond_ascii))
    whole = [text for text in texts if len(text.split()) == 1 and len(text) > 4]
    return max(whole, key=len)[:40] if 2 * len(whole) > len(texts) else None


@lru_cache(_CACHE_SIZE)
def object_name(text: str) -> str:
    """One object's name in lower case, or "" if the text is only punctuation."""
    name = without_point(" ".join(_fold(text).split()).strip(_AROUND_A_NAME))
    return name if any(unicodedata.category(character)[0] in "LNS" for character in name) else ""


def _names(parts: Iterable[str]) -> list[str]:
    named = list(filter(object_name, parts))
    if len(named) == 1 and named[0].strip(_AROUND_A_NAME + "\t") in NO_OBJECTS:
        return []
    return list(map(object_name, named))


def split_objects(
    cells: Sequence[Cell], error_at: Callable[[int, str], LexiconError]
) -> Iterator[list[str]]:
    """Each cell's objects. `error_at` makes the error for a cell's index and a cause."""
    return map(_names, split_lists(cells, error_at, object_name))


def objects_in(table: Table, role: str) -> Iterator[list[str]]:
    """Each row's names, from all the columns that have this role."""
    names, places = map(_names, table.lists(role, object_name)), table.roles.get(role, [])
    if len(places) == 1:
        return names
    return ([name for _ in places for name in next(names)] for _ in table.cells.index)


def _words(cell: Cell) -> list[str]:
    if isinstance(cell, str):
        return tokenise(cell)
    return [word for item in cell if (word := " ".join(tokenise(item)))]


def _error_in_situation(index: int, cause: str) -> LexiconError:
    return LexiconError(f"Situation {index + 1:,}: {cause}.")


def _cell(given: object, what: str, index: int) -> Cell:
    if isinstance(given, str):
        return given
    if isinstance(given, Iterable) and not isinstance(given, bytes | Mapping):
        items = list(given)
        if all(isinstance(item, str | Integral) for item in items):
            names = list(map(str, items))
            # A set's order changes from one process to the next.
            return sorted(names) if isinstance(given, set | frozenset) else names
    raise LexiconError(
        f"Situation {index + 1:,} has {given!r} as its {what}: give a string or a list of strings."
    )


def _is_missing(given: object) -> bool:
    return given is None or given is pd.NA or (isinstance(given, float) and given != given)


def corpus_from_lists(
    utterances: Iterable[str | Iterable[str]], objects: Iterable[str | Iterable[str] | None]
) -> Corpus:
    """Make a corpus from Python lists, with text treated as `read_corpus` treats it.

    Args:
        utterances: For each situation a text, or a list of words, which are never split.
        objects: For each situation a text, a list of objects, or None for no objects.
    """
    for name, given in {"utterances": utterances, "objects": objects}.items():
        if isinstance(given, str | Mapping | set | pd.DataFrame) or not isinstance(given, Iterable):
            raise LexiconError(f"The {name} must be a list with one item for each situation.")
    said = [_cell(given, "utterance", index) for index, given in enumerate(utterances)]
    if example := unspaced_example(said):
        raise LexiconError(
            f"Utterances such as {example!r} have no spaces: put spaces between the words, or "
            "give each utterance as a list of words."
        )
    seen = [
        "" if _is_missing(given) else _cell(given, "objects", index)
        for index, given in enumerate(objects)
    ]
    return Corpus.of_tokens(map(_words, said), split_objects(seen, _error_in_situation))
