"""`lexicon-abm fit`."""

from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.cli.options import (
    ColumnsFlag,
    Jobs,
    Json,
    check_figure_format,
    check_outputs,
    plain_errors,
)
from lexicon_abm.learning.learners import DEFAULT_MODEL_OF_PEOPLE, LEARNERS

if TYPE_CHECKING:
    from lexicon_abm.learning import Fit

_LEARNER_HELP = (
    f"Repeat it to compare, or say all. One of: {', '.join(LEARNERS)}; or your own as "
    "FILE.py:NAME. Parameters in brackets are fixed, as in 'kachergis(alpha=1)'."
)


def _report(fits: "dict[str, Fit]", json: bool) -> None:
    from lexicon_abm.cli.printing import print_frame
    from lexicon_abm.learning import compare

    items = next(iter(fits.values())).items
    sizes = {"conditions": items["condition"].nunique(), "items": len(items)}
    means = {
        name: one.items.groupby("condition", sort=False)["predicted"].mean()
        for name, one in fits.items()
    }
    if json:
        each = [
            {"learner": name, **one.summary(), "predicted": means[name].to_dict()}
            for name, one in fits.items()
        ]
        typer.echo(dumps(sizes | (each[0] if len(each) == 1 else {"learners": each})))
        return
    typer.echo(", ".join(f"{what}: {size:,}" for what, size in sizes.items()))
    people = items.groupby("condition", sort=False)["accuracy"].mean().to_frame("people")
    if len(people) <= 12 or people["people"].isna().all():
        print_frame(people.assign(**means).dropna(axis="columns", how="all").reset_index())
    if people["people"].notna().any():
        print_frame(compare(fits))


def fit(
    experiments: Annotated[
        str, typer.Option(help="A CSV or a bare list of trials; or xsl.", metavar="FILE")
    ],
    columns: ColumnsFlag = None,
    learner: Annotated[list[str], typer.Option(help=_LEARNER_HELP, metavar="NAME")] = [  # noqa: B006
        DEFAULT_MODEL_OF_PEOPLE
    ],
    folds: Annotated[int | None, typer.Option(help="Cross-validate over conditions.")] = None,
    seed: int = 0,
    jobs: Jobs = None,
    plot: Annotated[Path | None, typer.Option(help="Draw predicted against observed.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write every item to this CSV.")] = None,
    json: Json = False,
) -> None:
    """Fit word learners to people's accuracy in cross-situational experiments."""
    with plain_errors(("learner", "folds", "seed", "jobs", "plot", "columns")):
        check_outputs({"--out": out, "--plot": plot}, [Path(experiments)])
        check_figure_format(plot)

        import pandas as pd

        from lexicon_abm import learning
        from lexicon_abm._io.csv_writer import write_csv
        from lexicon_abm._io.own_files import OwnFiles
        from lexicon_abm.learning.notation import build, with_brackets

        names = [name for given in learner for name in (LEARNERS if given == "all" else [given])]
        own_files = OwnFiles()
        kinds = {name: with_brackets(name, own_files) for name in names}
        made = {name: build(*kind) for name, kind in kinds.items()}  # refuses bad values now
        if experiments.lower() != "xsl":
            experiment = learning.read_experiment(experiments, columns=",".join(columns or ()))
        elif columns:
            raise LexiconError("--columns describes a file, which xsl is not.")
        else:
            experiment = learning.load_xsl()
        if experiment.table()["accuracy"].notna().any():
            options: dict[str, Any] = {"folds": folds, "seed": seed, "jobs": jobs}
            fits = {
                name: learning.fit(kind, experiment, fixed=fixed, **options)
                for name, (kind, fixed) in kinds.items()
            }
        elif folds is not None or plot:
            raise LexiconError(f"--folds and --plot need a column 'accuracy' in {experiments}.")
        else:
            # This heads the results, so that they are not saved without it.
            heading = "With no accuracy, nothing is fitted: these are predictions."
            typer.echo(heading, err=json)
            fits = {
                name: learning.Fit(one, (), learning.predict(one, experiment, seed))
                for name, one in made.items()
            }
        _report(fits, json)
        if out:
            tables = {name: one.items for name, one in fits.items()}
            write_csv(pd.concat(tables, names=["learner"]).reset_index("learner"), out)
        if plot:
            from lexicon_abm.plots.people import figure_of_fits

            figure_of_fits(fits).savefig(plot, dpi=150)
        for path in filter(None, (out, plot)):
            typer.echo(f"Wrote {path}", err=True)
