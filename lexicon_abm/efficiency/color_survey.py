"""The World Color Survey (Kay, Berlin, Maffi, Merrifield and Cook 2009)."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import platformdirs
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.special import entr

from lexicon_abm._io.atomic import atomic
from lexicon_abm._io.published import Published
from lexicon_abm._utils.arrays import Floats, Int64s, read_only
from lexicon_abm.efficiency.information import least_informative_prior, mutual_information
from lexicon_abm.efficiency.plane import EfficiencyPlane, naming_of

_ANSWERS, _LANGUAGES, _CHIPS = "data/term.rda", "data/lang.rda", "data-raw/cnum-vhcm-lab-new.txt"
SURVEY = Published(
    "The World Color Survey",
    "colors",
    "https://raw.githubusercontent.com/jvosten/wcs/f4769b9f2faa2ebd907fc91a65982f49f28146e2/",
    {
        _ANSWERS: "f3be4fef38c61f06c4d16a7439e17bda74da1b717322f2a046bc4a6ae131c362",
        _LANGUAGES: "3b61b53fb649d1335667507090aeec6dd10ae7014303c07899e4ddc070ec24cb",
        _CHIPS: "82864ac378e051b6daa85e396f8e6f6d187c56d815938914b580e046dd95e3dc",
    },
    "colors: the World Color Survey of Kay, Berlin, Maffi, Merrifield and Cook (2009), from "
    "github.com/jvosten/wcs (CC BY 4.0). Cite the survey.",
)
_CIELAB = ["L*", "a*", "b*"]
_FEWEST_ANSWERS = 5  # for every chip
_WIDTH = 8  # of the similarity, in CIELAB units, as in Zaslavsky et al. (2018)


@dataclass(frozen=True, eq=False, repr=False)
class ColorSurvey:
    """How 102 languages name 330 colour chips. `load_color_survey` makes one.

    Attributes:
        languages: By the survey's number, a chip x word table of the shares of the answers.
        names: Each language's, by that number.
        positions: Each chip's CIELAB coordinates `L`, `a` and `b`. Chips are numbered from 1.
        chart: Each chip's `row`, from A to J, and `column`, which is 0 for the greys.
    """

    languages: dict[int, pd.DataFrame]
    names: dict[int, str]
    positions: pd.DataFrame
    chart: pd.DataFrame

    @cached_property
    def need(self) -> pd.Series:
        """How often each chip is named: the mean of the languages' least informative priors."""
        priors = [least_informative_prior(one.to_numpy()) for one in self.languages.values()]
        return pd.Series(np.mean(priors, axis=0), self.positions.index, name="need")

    @cached_property
    def plane(self) -> EfficiencyPlane:
        """With that need, and the similarity exp(-d² / (2 · 8²)) of chips at a distance d."""
        squared, chips = cdist(self.positions, self.positions, "sqeuclidean"), self.positions.index
        similarity = pd.DataFrame(np.exp(-squared / (2 * _WIDTH**2)), chips, chips)
        return EfficiencyPlane(similarity, self.need)

    @cached_property
    def _side_by_side(self) -> tuple[Floats, Int64s, Floats]:
        """Chip x all languages' words; each language's first column; and its I(V; V')."""
        tables, need = [one.to_numpy() for one in self.languages.values()], self.plane.need
        starts = np.cumsum([0, *(one.shape[1] for one in tables[:-1])])
        own = [mutual_information((need[:, None] * one).T @ one) for one in tables]
        return np.hstack(tables), starts, np.array(own)

    def nearest(self, naming: ArrayLike) -> tuple[int, float]:
        """The number of the language that is nearest to a naming, and its `plane.distance`.

        Args:
            naming: Chip x word, such as a model's `word_shares`.
        """
        shares, (words, starts, theirs) = naming_of(naming, self.plane.objects), self._side_by_side
        by_word = (self.plane.need[:, None] * shares).T
        joint = by_word @ words
        # For all languages at once, I(W; V) = H(W) + H(V) - H(W, V).
        nats = np.add.reduceat(entr(joint.sum(axis=0)) - entr(joint).sum(axis=0), starts)
        shared = (entr(by_word.sum(axis=1)).sum() + nats) / np.log(2)
        distances = 1 - shared / np.maximum(mutual_information(by_word @ shares), theirs)
        return list(self.languages)[distances.argmin()], float(distances.min())

    def __repr__(self) -> str:
        return f"<ColorSurvey: {len(self.languages)} languages, {len(self.positions)} chips>"


def _r_table(file: Path) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor")  # for the tidyverse's classes
        return rdata.read_rda(file)[file.stem]


def _read_answers(file: Path) -> pd.DataFrame:
    """From the parsed columns: to convert them as `_r_table` does takes half as long again."""
    import rdata

    language, _, chip, word = (c.value for c in rdata.parser.parse_file(file).object.value[0].value)
    words = [cell.value and cell.value.decode() for cell in word]
    return pd.DataFrame({"language": language, "chip": chip, "word": words}).dropna()


def _answers(folder: Path) -> pd.DataFrame:
    """R's format takes ten seconds to read, so a copy is kept as Parquet."""
    name = f"answers-{SURVEY.sha256[_ANSWERS][:16]}.parquet"
    copy = platformdirs.user_cache_path("lexicon_abm") / SURVEY.folder_name / name
    with suppress(OSError, ValueError):
        return pd.read_parquet(copy, page_checksum_verification=True)
    answers = _read_answers(folder / Path(_ANSWERS).name).reset_index(drop=True)
    answers = answers.astype({"language": int, "chip": int, "word": str})
    with suppress(OSError):  # it only saves time
        copy.parent.mkdir(parents=True, exist_ok=True)
        with atomic(copy) as file:
            answers.to_parquet(file, write_page_checksum=True)
    return answers


def _chips(folder: Path) -> pd.DataFrame:
    chips = pd.read_csv(folder / Path(_CHIPS).name, sep="\t", index_col="#cnum")
    return chips.sort_index().rename_axis("chip")


@cache
def chip_positions() -> Floats:
    """Chip x CIELAB coordinate, without the time that the languages take to read."""
    return read_only(_chips(SURVEY.folder())[_CIELAB].to_numpy())


def load_color_survey() -> ColorSurvey:
    """The World Color Survey, downloaded on first use.

    It keeps the 102 of its 110 languages that have at least five answers for every chip.
    """
    folder = SURVEY.folder()
    chips, languages = _chips(folder), {}
    for number, answers in _answers(folder).groupby("language"):
        counts = answers.value_counts(["chip", "word"]).unstack(fill_value=0).sort_index(axis=1)
        counts = counts.reindex(chips.index, fill_value=0)
        if (totals := counts.sum(axis=1)).min() >= _FEWEST_ANSWERS:
            languages[int(number)] = counts.div(totals, axis=0)
    listed = _r_table(folder / Path(_LANGUAGES).name)
    names = dict(zip(listed["lang_nr"].astype(int), listed["lang_name"], strict=True))
    return ColorSurvey(
        languages,
        {number: str(names[number]) for number in languages},
        chips[_CIELAB].set_axis(["L", "a", "b"], axis=1),
        chips[["V", "H"]].set_axis(["row", "column"], axis=1),
    )
