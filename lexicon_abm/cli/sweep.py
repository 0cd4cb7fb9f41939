"""`lexicon-abm sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from lexicon_abm.cli.options import Cluster, Jobs, plain_errors


def sweep(
    study: Annotated[Path, typer.Argument(help="The study, as a TOML file.", show_default=False)],
    out: Annotated[Path, typer.Option(help="The folder for the results.", show_default=False)],
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Run a study, or what is left of it, and summarise it. Exits with 1 if a run failed."""
    with plain_errors(("jobs", "cluster")):
        from lexicon_abm._io.csv_writer import write_csv
        from lexicon_abm.cli.printing import print_summary
        from lexicon_abm.experiments import sweeps
        from lexicon_abm.experiments.results import settings_table
        from lexicon_abm.experiments.store import Store
        from lexicon_abm.experiments.summary import summarize
        from lexicon_abm.measures import STANDARD_MEASURES

        try:
            outcome = sweeps.sweep(study, out, jobs=jobs, cluster=cluster)
        except KeyboardInterrupt:
            typer.echo("Stopped. What was played is stored: the same command goes on.", err=True)
            raise
        summary = summarize(out)
        stored = Store(out).manifest()["study"]
        settings = settings_table(stored["settings"]).drop(columns="setting")
        write_csv(summary, out / "summary.csv")
        varied = [name for name in settings if settings[name].nunique(dropna=False) > 1]
        asked = [name for name in stored["measures"] if name not in STANDARD_MEASURES]
        one_object = set(settings.get("n_objects", ())) == {1}
        print_summary(summary, varied, asked, one_object=one_object)
        typer.echo(
            f"Played {outcome.played:,} runs; {outcome.reused:,} were stored already. "
            f"All measures are in {out / 'summary.csv'}."
        )
    if outcome.failed:
        typer.echo(f"{outcome.failed:,} runs failed, such as: {outcome.first_failure}", err=True)
        raise typer.Exit(1)
