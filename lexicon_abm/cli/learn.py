"""`lexicon-abm learn`."""

from pathlib import Path
from typing import Annotated

import typer

from lexicon_abm.cli.options import ColumnsFlag, Json, check_outputs, plain_errors, spelled_out
from lexicon_abm.learning.learners import DEFAULT_LEARNER, LEARNERS

_LEARNER_HELP = (
    f"Repeat it to compare, or say all. One of: {', '.join(LEARNERS)}. "
    "Also 'hal(window=3)', 'cooc + 3 * beagle(n_neighbors=50)', or your own as FILE.py:NAME."
)


def learn(
    corpus: Annotated[
        str,
        typer.Option(
            help="A CSV, TSV, text or CHAT file; or rollins; or generated.", metavar="FILE"
        ),
    ],
    objects_file: Annotated[
        Path | None, typer.Option(help="The objects in view, line for line with a text file.")
    ] = None,
    columns: ColumnsFlag = None,
    utterance_column: Annotated[
        str | None, typer.Option(help="Short for --columns utterance=.")
    ] = None,
    objects_column: Annotated[
        str | None, typer.Option(help="Short for --columns objects=.")
    ] = None,
    speakers: Annotated[
        list[str] | None,
        typer.Option(help="The speakers who are heard, as MOT,FAT. By default all but CHI."),
    ] = None,
    objects_tier: Annotated[
        str | None, typer.Option(help="The tier of a CHAT file that lists the objects in view.")
    ] = None,
    gold: Annotated[
        Path | None,
        typer.Option(help="A file of correct word-object pairs; or, for rollins, frank."),
    ] = None,
    learner: Annotated[list[str], typer.Option(help=_LEARNER_HELP, metavar="NAME")] = [  # noqa: B006
        DEFAULT_LEARNER
    ],
    tune: Annotated[
        bool,
        typer.Option("--tune", help="Tune predication and hybrid weights on the gold lexicon."),
    ] = False,
    seed: Annotated[int, typer.Option(help="The seed of all random numbers.")] = 0,
    out: Annotated[
        Path | None, typer.Option(help="Write every word's best objects to this CSV.")
    ] = None,
    json: Json = False,
) -> None:
    """Learn which words name which objects, and score that if there is a gold lexicon."""
    layout = {
        "columns": ",".join(columns or ()),
        "utterance_column": utterance_column,
        "objects_column": objects_column,
        "speakers": speakers or None,
        "objects_tier": objects_tier,
    }
    with plain_errors(("learner", "seed", "objects_file", *layout)):
        check_outputs({"--out": out}, (Path(corpus), objects_file, gold))

        from lexicon_abm._io.own_files import OwnFiles
        from lexicon_abm.cli import learn_report
        from lexicon_abm.learning.notation import as_learner

        own_files = OwnFiles()
        learners = {name: as_learner(name, own_files) for name in spelled_out(learner, LEARNERS)}
        situations, pairs = learn_report.load(corpus, objects_file, gold, layout, seed)
        results = {
            name: learn_report.run(one, situations, pairs, seed, tune)
            for name, one in learners.items()
        }
        if out:
            learn_report.write(results, out)
        if json:
            learn_report.print_json(situations, results)
        else:
            learn_report.print_tables(situations, results)
