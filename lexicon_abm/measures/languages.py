"""How far a language's words mirror its meanings."""

import math
import unicodedata
from collections.abc import Callable, Hashable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.spatial.distance import pdist, squareform

from lexicon_abm._io.cells.lists import literal_list
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import checked_list, checked_number
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm._utils.limits import MAX_REPEATS, require_memory
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm._utils.seeds import as_seed

Meaning = dict[Hashable, Any]
_BYTES_A_CELL = 40  # of a table of all meanings against all
_EMPTY_CELL = (
    "The language has an empty cell: leave out its row, or, if it holds a word such as null, read "
    "the file with keep_default_na=False."
)


class LanguageScore(NamedTuple):
    """What `score_language` returns.

    Attributes:
        compositionality: The correlation between the distances of meanings and those of words.
        z: Its distance from the mean of the shuffled languages, in their standard deviations.
        p: The one-sided p-value of this Mantel test, at least 1 / (shuffles + 1).
    """

    compositionality: float
    z: float
    p: float


def features_apart(values: Int64s) -> Floats:
    """For each pair of rows, in how many columns they differ."""
    require_memory(_BYTES_A_CELL * len(values) ** 2, "Comparing all meanings", "take fewer")
    return np.asarray(pdist(values, "hamming") * values.shape[1]).round()


def _apart_by(distance: Callable[[Meaning, Meaning], float], meanings: list[Meaning]) -> Floats:
    if not callable(distance):
        raise LexiconError(f"`distance` must be a function of two meanings, not {distance!r}.")
    distances = []
    for first, second in combinations(meanings, 2):
        there = checked_number("distance", distance(first, second), float, 0)
        back = checked_number("distance", distance(second, first), float, 0)
        if not math.isclose(there, back, rel_tol=1e-5, abs_tol=1e-9):
            raise LexiconError(
                f"`distance` must be the same both ways, but is {there:g} from {first} to "
                f"{second}, and {back:g} back."
            )
        distances.append(there)
    return np.array(distances)


def words_apart(words: Sequence[Any]) -> Floats:
    """Word x word: the edit distance over the longer length."""
    return np.asarray(cdist(words, words, scorer=Levenshtein.normalized_distance, dtype=np.float64))


def correlation(of_meanings: Floats, of_words: Floats) -> float:
    """Pearson's, between a list over the pairs and a square table. NaN if either is constant."""
    sides = of_meanings, squareform(of_words, checks=False)
    if any(len(side) < 2 or np.ptp(side) <= 1e-12 * side.max() for side in sides):
        return math.nan
    return float(np.corrcoef(*sides)[0, 1])


def _as_word(cell: Any) -> Any:
    """A list of symbols may come as an array, or as the text that pandas saves for it."""
    if isinstance(cell, str):
        symbols = literal_list(cell)
        return unicodedata.normalize("NFC", cell) if symbols is None else symbols
    return cell.tolist() if isinstance(cell, np.ndarray) else cell


def meanings_and_words(
    table: pd.DataFrame, features: Sequence[Hashable] | None, word: Hashable
) -> tuple[pd.DataFrame, list[Any]]:
    """A user's language, checked. An empty cell is an empty word."""
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise LexiconError("A language is a DataFrame with a row for each meaning.")
    if features is None and None in table.index.names:
        raise LexiconError("Give `features`: the list of the columns that make up a meaning.")
    if not isinstance(word, Hashable):
        raise LexiconError(f"`word` is the name of one column, not {word!r}.")
    if features is None:
        meanings = table.index.to_frame(index=False)
    else:
        features = checked_list("features", features)
        require_known("column in `features`", features, table.columns)
        if not features or len({*features, word}) <= len(features):
            raise LexiconError("`features` lists each column of the meanings once, and no other.")
        meanings = table[features].reset_index(drop=True)
    require_known("column as `word`", [word], table.columns)
    if not meanings.columns.is_unique or table[word].ndim > 1:
        raise LexiconError("The language has several columns of one name: keep one of each.")
    if not all(isinstance(value, Hashable) for value in meanings.to_numpy().flat):
        raise LexiconError("A feature has one value in a cell: give a column for each, or tuples.")
    if (meanings.isna() | meanings.isin([""])).any(axis=None):
        raise LexiconError(_EMPTY_CELL)
    if len(repeated := meanings[meanings.duplicated()]):
        raise LexiconError(
            f"The meaning {repeated.to_dict('records')[0]} has several rows: give one language at "
            "a time, and all of its `features`."
        )
    written = table[word].astype(object).where(table[word].notna(), "")
    words = list(map(_as_word, written))
    if not all(isinstance(one, str | list | tuple) for one in words):
        raise LexiconError(f"Each word in the column {word!r} must be text, or a list of symbols.")
    if padded := [one for one in words if isinstance(one, str) and one != one.strip()]:
        raise LexiconError(
            f"The space around the word {padded[0]!r} would count as a letter: use .str.strip()."
        )
    return meanings, words


def score_language(
    table: pd.DataFrame,
    features: Sequence[Hashable] | None = None,
    word: Hashable = "word",
    *,
    distance: Callable[[Meaning, Meaning], float] | None = None,
    shuffles: int = 1000,
    seed: int = 1,
) -> LanguageScore:
    """A language's compositionality, and the Mantel test of it against shuffled words.

    Compositionality is Pearson's correlation, over all pairs of meanings, between their distance
    and their words' edit distance over the longer length. It is NaN if either is constant. A
    meaning with two rows, an empty cell, or a space around a word is refused.

    Args:
        table: A row for each meaning, such as an agent's `language`.
        features: The columns that make up a meaning. By default the levels of a named index.
        word: The column of words, each a text or a list of symbols.
        distance: Between two meanings, each a dict by column, and the same both ways. By default
            the number of features that differ.
        shuffles: How often the words are dealt to the meanings anew, at most a million.
        seed: Of those shuffles.

    Example:
        >>> import pandas as pd
        >>> from lexicon_abm import score_language
        >>> meanings = {"shape": [0, 0, 1, 1], "size": [0, 1, 0, 1]}
        >>> table = pd.DataFrame({**meanings, "word": ["ka", "ki", "ma", "mi"]})
        >>> round(score_language(table, ["shape", "size"]).compositionality, 3)
        1.0
    """
    meanings, words = meanings_and_words(table, features, word)
    if not all(words):
        raise LexiconError(_EMPTY_CELL)
    shuffles = checked_number("shuffles", shuffles, int, 2, MAX_REPEATS)
    rng = np.random.default_rng(as_seed(seed, "seed"))
    of_meanings = features_apart(meanings.apply(lambda column: column.factorize()[0]).to_numpy())
    if distance is not None:
        of_meanings = _apart_by(distance, meanings.to_dict("records"))
    of_words = words_apart(words)
    if math.isnan(score := correlation(of_meanings, of_words)):
        return LanguageScore(math.nan, math.nan, math.nan)
    by_chance = np.empty(shuffles)
    with progress_bar(shuffles, "shuffle", shown=True) as bar:
        for shuffle in range(shuffles):
            order = rng.permutation(len(words))
            by_chance[shuffle] = correlation(of_meanings, of_words[np.ix_(order, order)])
            bar.update()
    spread, as_high = by_chance.std(ddof=1), np.count_nonzero(by_chance >= score - 1e-12)
    z = (score - by_chance.mean()) / spread if spread > 1e-12 else math.nan
    return LanguageScore(score, float(z), float((as_high + 1) / (shuffles + 1)))
