"""What `lexicon-abm fit` prints."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
import typer

from lexicon_abm.cli.printing import print_frame
from lexicon_abm.fitting.results import Fitted, compare, differences
from lexicon_abm.learning.choices.fitting import ChoiceFit
from lexicon_abm.learning.people.fitting import Fit

_FEW_CONDITIONS = 12


def _condition_means(fit: Fit, column: str = "predicted") -> pd.Series:
    return fit.items.groupby("condition", sort=False)[column].mean()


def _finite(value: Any) -> Any:
    """The value with None for each infinity or NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _finite(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_json(fits: Mapping[str, Fitted], seed: int) -> Any:
    first = next(iter(fits.values()))
    each = [
        {first.kind: name, **one.summary()}
        | ({"predicted": _condition_means(one).to_dict()} if isinstance(one, Fit) else {})
        for name, one in fits.items()
    ]
    if len(fits) == 1:
        return _finite(first.sizes() | each[0])
    between = differences(fits, seed).to_dict("records")
    return _finite(first.sizes() | {f"{first.kind}s": each, "differences": between})


def _print_scores(fits: Mapping[str, Fitted], heading: str = "") -> None:
    first = next(iter(fits.values()))
    table = compare(fits)
    typer.echo(heading + ", ".join(f"{what}: {size:,}" for what, size in first.sizes().items()))
    if first.scores:
        baseline = {name: value for one in fits.values() for name, value in one.baseline.items()}
        shown = table.filter(regex="^(?!baseline_|fitted$)")
        rows = [*shown.to_dict("records"), {first.kind: "(guessing)", **baseline}]
        table = pd.DataFrame(rows).dropna(axis="columns", how="all")
        print_frame(table.drop(columns="free") if heading else table)
    for name, one in fits.items():
        for note in one.notes():
            typer.echo(f"{name}: {note}")


def _print_folds(fits: Mapping[str, Any], column: str) -> None:
    each = {name: one.scores_by(column) for name, one in fits.items()}
    table = pd.DataFrame({name: scores["cv_log_loss"] for name, scores in each.items()})
    table["(guessing)"] = next(iter(each.values()))["baseline_log_loss"]
    table = pd.concat([table, table.mean().to_frame("(mean)").T]).rename_axis(column)
    typer.echo(f"cv_log_loss in each {column}, fitted to the others:")
    print_frame(table.reset_index())


def print_fits(fits: Mapping[str, Fitted], seed: int) -> None:
    first = next(iter(fits.values()))
    _print_scores(fits)
    if isinstance(first, ChoiceFit) and first.weighted_by:
        _print_folds(fits, first.weighted_by)
    elif isinstance(first, Fit):
        people = _condition_means(first, "accuracy").to_frame("people")
        means = {name: _condition_means(one) for name, one in fits.items() if isinstance(one, Fit)}
        if len(people) <= _FEW_CONDITIONS or not first.scores:
            print_frame(people.assign(**means).dropna(axis="columns", how="all").reset_index())
    ends = {"low": "95% from", "high": "to"}
    if len(between := differences(fits, seed)):
        print_frame(between.rename(columns=ends))
    for name, one in fits.items():
        if one.free:
            typer.echo(f"{name}, fitted by {one.objective}:")
            print_frame(
                one.parameter_table().dropna(axis="columns", how="all").rename(columns=ends)
            )
    if tests := {name: one.test for name, one in fits.items() if one.test}:
        _print_scores(tests, "Test, with nothing refitted. ")
