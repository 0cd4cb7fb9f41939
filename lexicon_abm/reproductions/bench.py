"""`reproduce`, and the types and number formats that all reproductions use."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from lexicon_abm._io.csv_writer import write_csv
from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import MAX_REPEATS
from lexicon_abm.experiments.results import load_results, load_trajectories
from lexicon_abm.experiments.study import Study
from lexicon_abm.experiments.summary import summarize
from lexicon_abm.experiments.sweeps import sweep
from lexicon_abm.reproductions import REPRODUCTIONS


class Comparison(NamedTuple):
    """A row of the table of published beside measured values."""

    quantity: str
    published: str
    measured: str


@dataclass(frozen=True)
class Result:
    """What `reproduce` writes: NAME.png, NAME.csv, NAME-comparison.csv and NAME-KEY.png."""

    figure: Figure
    data: pd.DataFrame
    comparisons: list[Comparison]
    more_figures: dict[str, Figure] = field(default_factory=dict)


@dataclass(frozen=True)
class Runner:
    """Runs a reproduction's studies with the arguments of `reproduce`, each in a subfolder."""

    folder: Path
    samples: int
    seed: int
    jobs: int | None
    cluster: str | None

    def run_study(self, name: str, **study: Any) -> pd.DataFrame:
        """Run or resume a study. Return its summary, with the added column alpha = H / N."""
        planned = Study(samples=self.samples, seed=self.seed, **study)
        outcome = sweep(planned, self.folder / name, jobs=self.jobs, cluster=self.cluster)
        if outcome.failed:
            raise LexiconError(f"{outcome.failed:,} runs failed: {outcome.first_failure}")
        summary = summarize(self.folder / name)
        return summary.assign(alpha=summary["n_words"] / summary["n_objects"])

    def load_runs(self, name: str) -> pd.DataFrame:
        """A row for each run of the study with this name."""
        return load_results(self.folder / name)

    def load_trajectories(self, name: str) -> pd.DataFrame:
        """A row for each run and recorded time of the study with this name."""
        return load_trajectories(self.folder / name)


@dataclass(frozen=True)
class Reproduction:
    """An entry of `REPRODUCTIONS`. Its default number of samples takes about a minute."""

    title: str
    default_samples: int
    run: Callable[[Runner], Result]


def estimate(value: float, standard_error: float, digits: int = 4) -> str:
    return f"{value:,.{digits}f} ± {standard_error:,.{digits}f}"


def mean_of(row: Any, measure: str, digits: int = 4) -> str:
    """Mean ± standard error from a summary's row, and the number of runs if some had no value."""
    mean, error, n = (getattr(row, measure + suffix) for suffix in ("", "_se", "_n"))
    left_out = f" ({n:,.0f} of {row.runs:,.0f} runs)" if n < row.runs else ""
    return estimate(mean, error, digits) + left_out


def reproduce(
    name: str,
    out: str | Path,
    *,
    samples: int | None = None,
    seed: int = 1,
    jobs: int | None = None,
    cluster: str | None = None,
) -> tuple[pd.DataFrame, list[Path]]:
    """Reproduce a published result, and write its figures and data.

    Args:
        name: One of those that `lexicon-abm reproduce` lists.
        out: The folder to write to. Runs are stored there, so a second call resumes.
        samples: Runs for each point; by default about a minute's worth.
        seed: The seed from which all runs derive.
        jobs: Local processes; one for each core by default.
        cluster: The address of a Dask scheduler, to run there instead.

    Returns:
        A table of published beside measured values, and the files written.
    """
    name, out = spell("result", name, REPRODUCTIONS), Path(out)
    reproduction = REPRODUCTIONS[name]
    samples = reproduction.default_samples if samples is None else samples
    samples = int(checked_number("samples", samples, int, 2, MAX_REPEATS))
    result = reproduction.run(Runner(out / f"{name}-runs", samples, seed, jobs, cluster))
    comparisons = result.comparisons
    if "unfinished" in result.data and (unfinished := int(result.data["unfinished"].sum())):
        of_all = f"{unfinished:,} of {result.data['runs'].sum():,}"
        comparisons = [*comparisons, Comparison("runs measured at the episode cap", "", of_all)]
    table = pd.DataFrame(comparisons)
    out.mkdir(parents=True, exist_ok=True)
    files = [out / f"{name}.csv", out / f"{name}-comparison.csv"]
    write_csv(result.data, files[0])
    write_csv(table, files[1])
    more = {f"{name}-{what}": figure for what, figure in result.more_figures.items()}
    for stem, figure in {name: result.figure, **more}.items():
        for picture in (out / f"{stem}.png", out / f"{stem}.pdf"):
            figure.savefig(picture, dpi=200)
            files.append(picture)
        plt.close(figure)
    return table, files
