"""`lexicon-abm run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lexicon_abm.cli.options import (
    Jobs,
    Json,
    check_writable,
    json_values,
    named_numbers,
    plain_errors,
    with_setting_flags,
)
from lexicon_abm.errors import LexiconError
from lexicon_abm.measures import MEASURES, STANDARD_MEASURES
from lexicon_abm.rules import RULES
from lexicon_abm.settings import DEFAULTS, Settings

_RULE_HELP = f"How agents learn; repeat it to compare. One of: {', '.join(RULES)}."
_MEASURE_HELP = "One more measure; may be repeated. One of: " + ", ".join(
    name for name in MEASURES if name not in STANDARD_MEASURES
)


def _network_option(text: str, *flags: str) -> Any:
    return typer.Option(*flags, help=text, rich_help_panel="Network")


def _read_graph(path: Path | None, nodes: Path | None, directed: bool | None) -> Any:
    if path is None:
        if nodes is not None or directed is not None:
            raise LexiconError(
                "--nodes, --directed and --undirected describe a file: give --graph."
            )
        return None
    from lexicon_abm.networks.files import read_network

    graph = read_network(path, nodes, directed=directed)
    kind = "directed edges" if graph.is_directed() else "edges"
    typer.echo(
        f"Read {len(graph):,} nodes and {graph.number_of_edges():,} {kind} from {path}", err=True
    )
    return graph


@with_setting_flags
def run(
    *,
    rule: Annotated[
        list[str], typer.Option(help=_RULE_HELP, metavar="NAME", rich_help_panel="Game")
    ] = [DEFAULTS["rule"]],  # noqa: B006 (Typer copies it)
    samples: Annotated[int, typer.Option(help="Independent runs.")] = 100,
    seed: Annotated[int | None, typer.Option(help="A fresh one by default.")] = None,
    jobs: Jobs = None,
    measure: Annotated[list[str] | None, typer.Option(help=_MEASURE_HELP, metavar="NAME")] = None,
    json: Json = False,
    plot: Annotated[Path | None, typer.Option(help="Draw accuracy over time to this file.")] = None,
    trajectory: Annotated[
        Path | None, typer.Option(help="Write every run's measures over time to this CSV file.")
    ] = None,
    graphml: Annotated[
        Path | None, typer.Option(help="Write the first run's final state to this file, for Gephi.")
    ] = None,
    graph: Annotated[Path | None, _network_option("A network file.")] = None,
    nodes: Annotated[Path | None, _network_option("A table of that network's nodes.")] = None,
    directed: Annotated[
        bool | None, _network_option("For a file that does not say.", "--directed/--undirected")
    ] = None,
    **settings: Any,
) -> None:
    """Play many games of one setting, and set the result beside the theory."""
    with plain_errors(settings_are_flags=True):
        settings["rule_options"] = named_numbers("--rule-option", settings["rule_options"])
        for name in ("edge_changes", "committed_lexicon"):
            settings[name] = json_values(name, settings[name])
        for name in rule:
            Settings.of({**settings, "rule": name})
        check_writable("--plot", plot)
        check_writable("--graphml", graphml)
        check_writable("--trajectory", trajectory)

        from lexicon_abm.cli import report
        from lexicon_abm.experiments.samples import run_samples
        from lexicon_abm.experiments.times import log_times
        from lexicon_abm.simulation import fresh_seed

        settings["graph"] = _read_graph(graph, nodes, directed)
        if plot:
            report.check_figure_format(plot)
        common: dict[str, Any] = {
            "seed": fresh_seed() if seed is None else seed,
            "jobs": jobs,
            "measures": measure or (),
            "times": log_times(settings["max_episodes"]) if plot or trajectory else (),
        }
        results = [run_samples(samples, rule=name, **common, **settings) for name in rule]
        (report.print_json if json else report.print_table)(results)
        if trajectory:
            report.write_trajectories(results, trajectory)
        if graphml:
            report.write_final_state(results[0], graphml)
        if plot:
            report.draw(results, plot)
