"""`lexicon-abm run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lexicon_abm._io.own_files import OwnFiles
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.cli.options import (
    ColumnsFlag,
    Jobs,
    Json,
    check_figure_format,
    check_outputs,
    plain_errors,
)
from lexicon_abm.cli.setting_flags import setting_value, with_setting_flags
from lexicon_abm.features.meanings import TABLES, names_a_file
from lexicon_abm.measures import MEASURES, STANDARD_MEASURES
from lexicon_abm.rules import RULES
from lexicon_abm.simulation.settings import DECLARATIONS, DEFAULTS, Settings

_RULE_HELP = (
    f"How agents learn; repeat it to compare. FILE.py:NAME, or one of: {', '.join(RULES)}. "
    f"[default: {DEFAULTS['rule']}]"
)
_FLAGS = (*DECLARATIONS, "samples", "seed", "jobs", "measures", "agent_class", "plot")
_FILE_FLAGS = ("nodes", "directed", "columns")
_MEASURE_HELP = "One more measure; may be repeated. FILE.py:NAME, or one of: " + ", ".join(
    name for name in MEASURES if name not in STANDARD_MEASURES
)


def _read_files(
    graph: Path | None, nodes: Path | None, contacts: Path | None, meetings: Path | None, **how: Any
) -> dict[str, Any]:
    if graph is None and nodes is not None:
        raise LexiconError("--nodes describes a network file: give --graph.")
    if not (graph or contacts):
        if how["directed"] is not None:
            raise LexiconError(
                "--directed and --undirected describe a file: give --graph or --contacts."
            )
        if how["columns"] and not meetings:
            raise LexiconError("--columns describe a file: give --graph, --contacts or --meetings.")
    from lexicon_abm.networks.files import read_network
    from lexicon_abm.networks.formats.contact_files import read_contacts
    from lexicon_abm.networks.formats.meeting_files import read_meetings

    return {
        "graph": graph and read_network(graph, nodes, **how),
        "contacts": contacts and read_contacts(contacts, **how),
        "meetings": meetings and read_meetings(meetings, columns=how["columns"]),
    }


@with_setting_flags
def run(
    *,
    rule: Annotated[list[str] | None, typer.Option(help=_RULE_HELP, metavar="NAME")] = None,
    samples: Annotated[int, typer.Option(help="The number of independent runs.")] = 100,
    seed: Annotated[
        int | None, typer.Option(help="The seed of all runs. By default a fresh one, printed.")
    ] = None,
    jobs: Jobs = None,
    measures: Annotated[
        list[str] | None,
        typer.Option("--measure", help=_MEASURE_HELP, metavar="NAME"),
    ] = None,
    agent_class: Annotated[
        str | None,
        typer.Option(help="Your subclass of LexiconAgent.", metavar="FILE.py:NAME"),
    ] = None,
    json: Json = False,
    plot: Annotated[Path | None, typer.Option(help="Draw accuracy over time to this file.")] = None,
    trajectories: Annotated[
        Path | None,
        typer.Option(help="Write every run's measures over time to this CSV file."),
    ] = None,
    graphml: Annotated[
        Path | None, typer.Option(help="Write the first run's final state to this file, for Gephi.")
    ] = None,
    graph: Annotated[Path | None, typer.Option(help="A network file.")] = None,
    contacts: Annotated[
        Path | None, typer.Option(help="A file of timed contacts, with rows such as: time i j.")
    ] = None,
    meetings: Annotated[
        Path | None, typer.Option(help="A file with a meeting on each line.")
    ] = None,
    similarity: Annotated[
        str | None,
        typer.Option(
            help="An object x object table from 0 to 1, in place of --space.", metavar="FILE"
        ),
    ] = None,
    log_episodes: Annotated[
        Path | None,
        typer.Option(
            "--log", "--log-episodes", help="Write every episode to this CSV or Parquet file."
        ),
    ] = None,
    nodes: Annotated[Path | None, typer.Option(help="A table of that network's nodes.")] = None,
    directed: Annotated[
        bool | None,
        typer.Option(
            "--directed/--undirected",
            help="The direction of edges or contacts, if the file does not say.",
        ),
    ] = None,
    columns: ColumnsFlag = None,
    **settings: Any,
) -> None:
    """Play many runs of one setting, and print their means beside the theory."""
    with plain_errors((*_FLAGS, *_FILE_FLAGS)):
        own = OwnFiles()
        settings = {name: setting_value(name, typed, own) for name, typed in settings.items()}
        settings["similarity"] = own.look_up(similarity)
        rules = [own.look_up(name) for name in rule or ()] or [None]
        checked = [Settings.of({**settings, "rule": one}) for one in rules]
        outputs = {"--plot": plot, "--graphml": graphml, "--trajectories": trajectories}
        tables = [Path(settings[name]) for name in TABLES if names_a_file(settings[name])]
        check_outputs(
            outputs | {"--log": log_episodes}, (graph, nodes, contacts, meetings, *tables)
        )
        if log_episodes and len(rules) > 1:
            raise LexiconError("--log takes the episodes of one --rule: run each by itself.")

        from lexicon_abm._utils.seeds import as_seed
        from lexicon_abm.cli import run_report
        from lexicon_abm.experiments.samples import run_samples
        from lexicon_abm.experiments.times import log_times

        how = {"directed": directed, "columns": ",".join(columns or ())}
        settings |= _read_files(graph, nodes, contacts, meetings, **how)
        settings["log_episodes"] = bool(log_episodes) or None
        check_figure_format(plot)
        common: dict[str, Any] = {
            "seed": as_seed(seed, "seed"),
            "jobs": jobs,
            "measures": [own.look_up(name) for name in measures or ()],
            "agent_class": own.look_up(agent_class),
            "times": log_times(checked[0].max_episodes) if plot or trajectories else (),
        }
        results = [run_samples(samples, rule=one, **common, **settings) for one in rules]
        if json:
            run_report.print_json(results)
        else:
            run_report.print_table(results)
        if trajectories:
            run_report.write_trajectories(results, trajectories)
        if log_episodes:
            run_report.write_episodes(results[0], log_episodes)
        if graphml:
            run_report.write_final_state(results[0], common["agent_class"], graphml)
        if plot:
            run_report.draw(results, plot)
