"""Tables on the terminal."""

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table

from lexicon_abm.measures.selection import INCOMPLETE_RUNS, mean_column

_MAX_ROWS = 60


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if value.is_integer() or abs(value) >= 1000 else f"{value:.4g}"
    return str(value)


def print_frame(frame: pd.DataFrame) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for name in frame:
        is_number = pd.api.types.is_numeric_dtype(frame[name])
        table.add_column(str(name), justify="right" if is_number else "left", overflow="fold")
    for row in frame.head(_MAX_ROWS).itertuples(index=False):
        table.add_row(*map(_cell, row))
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 160
    console.print(table)
    if len(frame) > _MAX_ROWS:
        console.print(f"... and {len(frame) - _MAX_ROWS:,} more rows")


def print_summary(
    summary: pd.DataFrame, varied: list[str], asked: list[str], *, one_object: bool
) -> None:
    """Print a sweep's summary: the `varied` parameters, counts of runs, and a few measures.

    The first measure has its interval. It is the first of those `asked` for in the study, or else
    `error`, or `agreement` if there is only `one_object`.
    """
    unusual = [name for name in INCOMPLETE_RUNS if summary[name].any()]
    # With one object, agents who know any word understand each other: they differ in agreement.
    names = asked or ["agreement" if one_object else "error"]
    means = [column for column in map(mean_column, names) if column in summary]
    measure, *others = means + names  # a study with a `burn_in` is about its means
    headings = {
        f"{measure}_low": "95% from",
        f"{measure}_high": "to",
        "episodes": "episodes played",
    }
    shown = summary.reindex(columns=[*varied, "runs", *unusual, measure, *headings, *others])
    for name in (measure, *others):
        if (counted := f"{name}_n") in summary and (summary[counted] != summary["runs"]).any():
            shown.insert(shown.columns.get_loc(name), counted, summary[counted])
    print_frame(shown.rename(columns=headings))
