"""What `lexicon-abm run` prints and writes."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import typer
from rich import box
from rich.console import Console
from rich.table import Table

from lexicon_abm import theory
from lexicon_abm._io.csv_writer import write_csv
from lexicon_abm._io.log_writer import write_log
from lexicon_abm.cli.options import say_written
from lexicon_abm.experiments.samples import Samples
from lexicon_abm.measures.selection import RESULT_COLUMNS
from lexicon_abm.simulation.describing import describe


def _measured(result: Samples) -> list[str]:
    numbers = result.runs.select_dtypes("number")
    return [*(name for name in numbers if name not in RESULT_COLUMNS), "episodes"]


def _names(results: Sequence[Samples]) -> list[str]:
    """The rules' names, with the settings in which like-named ones differ in brackets."""
    names = []
    for result in results:
        alike = [other.parameters for other in results if other.plan.name == result.plan.name]
        differing = [
            f"{name.removeprefix('rule_options.')}={str(value).removesuffix('.0')}"
            for name, value in result.parameters.items()
            if any(other.get(name) != value for other in alike)
        ]
        names.append(result.plan.name + (f"({', '.join(differing)})" if differing else ""))
    return names


def _theory(result: Samples) -> dict[str, float]:
    n_objects, n_words = result.plan.n_objects, result.plan.n_words
    return {
        "optimal_error": theory.optimal_error(n_words / n_objects),
        "occupancy_error": theory.occupancy_error(n_objects, n_words),
        "limiting_occupancy_error": theory.limiting_occupancy_error(n_words / n_objects),
    }


def _summary(result: Samples) -> dict[str, Any]:
    runs = result.runs
    edges = float(runs["edges"].mean())
    summary: dict[str, Any] = {
        "rule": result.plan.name,
        "agents": result.plan.n_agents,
        "edges": int(edges) if edges.is_integer() else edges,
        "samples": len(runs),
        "seed": result.seed,
    }
    for name in _measured(result):
        for key, value in ((name, runs[name].mean()), (f"{name}_se", runs[name].sem())):
            summary[key] = float(value) if math.isfinite(value) else None
        summary[f"{name}_n"] = int(runs[name].count())
    return summary | {
        "stop_reasons": {key: int(n) for key, n in runs["stop_reason"].value_counts().items()},
        "seconds": result.seconds,
        "theory": _theory(result),
        "settings": {key: describe(value) for key, value in result.plan.settings.as_dict().items()},
    }


def print_json(results: Sequence[Samples]) -> None:
    summaries = [_summary(result) for result in results]
    typer.echo(json.dumps(summaries[0] if len(results) == 1 else {"rules": summaries}))


def _with_error(values: pd.Series) -> str:
    """The mean ± its standard error, with the number of values if some runs have none."""
    mean, error = values.mean(), values.sem()
    digits = ",.0f" if abs(mean) >= 1000 else ".2f" if abs(mean) > 1 else ".4f"
    shown = f"{mean:{digits}} ± {error:{digits}}" if math.isfinite(error) else f"{mean:{digits}}"
    if 0 < values.count() < len(values):
        shown += f" (of {values.count():,})"
    return shown


def _sizes(result: Samples) -> str:
    plan = result.plan
    return f"N={plan.n_objects}, H={plan.n_words}, C={plan.context_size}, M={plan.resolution:,}"


def _share_sizes(results: Sequence[Samples]) -> bool:
    """Whether all results have the same N, H, C and M. Rules have their own defaults."""
    return len(set(map(_sizes, results))) == 1


def _title(results: Sequence[Samples]) -> str:
    first = results[0]
    edges = round(first.runs["edges"].mean())
    network = f"{first.plan.n_agents:,} agents, {edges:,} {'edge' if edges == 1 else 'edges'}"
    return f"{network}; {_sizes(first)}" if _share_sizes(results) else network


def print_table(results: Sequence[Samples]) -> None:
    console = Console(markup=False, highlight=False)
    first = results[0]
    table = Table("mean ± standard error", box=box.SIMPLE_HEAD)
    for name in _names(results):
        table.add_column(name, justify="right")
    if not _share_sizes(results):
        table.add_row("sizes", *map(_sizes, results))
    for name in _measured(first):
        table.add_row(name.replace("_", " "), *(_with_error(r.runs[name]) for r in results))
    reasons = (result.runs["stop_reason"].value_counts().items() for result in results)
    table.add_row("runs ended as", *(", ".join(f"{n} {why}" for why, n in r) for r in reasons))
    if any(result.plan.settings.engine for result in results):
        table.add_row("engine", *(result.plan.settings.engine or "" for result in results))
    table.add_row("seconds", *(f"{result.seconds:.2f}" for result in results), end_section=True)
    labels = {
        "optimal_error": "optimal error",
        "occupancy_error": "error of random assignment",
        "limiting_occupancy_error": "the same for large N",
    }
    for name, label in labels.items():
        label += ", without noise" * any(bool(one.plan.settings.noise) for one in results)
        table.add_row(label, *(f"{_theory(result)[name]:.4f}" for result in results))
    console.print(f"{_title(results)}; {len(first.runs):,} runs from seed {first.seed}", table)
    ended = set().union(*(result.runs["stop_reason"] for result in results))
    if "max-episodes" in ended:
        console.print("Runs that reached --max-episodes are in the means, as they stood then.")
    if "end-of-contacts" in ended:
        console.print("Runs stopped where the contacts end: --repeat-contacts goes on.")
    if "stuck" in ended:
        console.print("Stuck runs could no longer change, though some rows had not frozen.")
    if (burn_in := first.plan.settings.burn_in) is not None:
        console.print(f"Rows that begin with mean are over each run's episodes after {burn_in:,}.")
    if "settled" in ended:
        console.print("Settled runs stopped before they froze: episodes is no freezing time.")


def write_trajectories(results: Sequence[Samples], path: Path) -> None:
    tables = {name: one.trajectories for name, one in zip(_names(results), results, strict=True)}
    write_csv(pd.concat(tables, names=["rule"]).reset_index("rule"), path)
    say_written(path)


def write_episodes(result: Samples, path: Path) -> None:
    write_log(result.episode_log, path)
    say_written(path)


def write_final_state(result: Samples, agent_class: Any, path: Path) -> None:
    # Imported here, since other runs start faster without Mesa.
    from lexicon_abm.model import LexiconModel
    from lexicon_abm.model.agent import LexiconAgent

    first = LexiconModel(
        **result.plan.given.as_chosen(),
        agent_class=agent_class or LexiconAgent,
        rng=int(result.runs["seed"].iloc[0]),
    )
    first.play(result.plan.settings.max_episodes)
    first.write_graphml(path)
    say_written(path)


def draw(results: Sequence[Samples], path: Path) -> None:
    import matplotlib.pyplot as plt

    from lexicon_abm.plots import plot_over_time, plot_theory

    figure, ax = plt.subplots(figsize=(6.4, 4.2), layout="constrained")
    for label, result in zip(_names(results), results, strict=True):
        if not _share_sizes(results):
            label += f" ({_sizes(result)})"
        plot_over_time(result.trajectories, label=label, ax=ax)
    if _share_sizes(results) and not results[0].plan.settings.noise:
        plot_theory(results[0].plan.n_objects, results[0].plan.n_words, ax=ax)
    ax.set_title(f"{_title(results)}\nmean and middle 80% of {len(results[0].runs):,} runs")
    figure.savefig(path, dpi=150)
    plt.close(figure)
    say_written(path)
