"""What all commands share: common flags, checks of their outputs, and plain errors."""

import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from lexicon_abm._io.text_files import telling
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm.simulation.settings import DECLARATIONS

Jobs = Annotated[
    int | None, typer.Option(help="The number of parallel jobs. By default one per core.")
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
ColumnsFlag = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ROLE=COLUMN,...",
        help="What a file's columns are, by heading or by number from 1. May be repeated.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of a table.")]


def as_flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def flag_of(name: str) -> str:
    declared = DECLARATIONS[name].flag if name in DECLARATIONS else ""
    return declared or as_flag(name)


def check_outputs(outputs: dict[str, Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse output files, given by their flags, now rather than after the work is done."""
    taken = {path.resolve() for path in inputs if path}
    for flag, path in outputs.items():
        if path is None:
            continue
        if path.is_dir() or not path.parent.is_dir():
            problem = "is a folder" if path.is_dir() else "is in a folder that does not exist"
            raise LexiconError(f"{flag} {path} {problem}: name a file in an existing folder.")
        unwritten = {".xlsx", ".xls", ".ods", ".json", ".tsv"}
        if flag != "--log":
            unwritten.add(".parquet")
        if path.suffix.lower() in unwritten:
            raise LexiconError(f"{flag} cannot write {path.suffix} files. Tables are .csv.")
        if path.resolve() in taken:
            raise LexiconError(f"{flag} {path} would overwrite another of this command's files.")
        taken.add(path.resolve())


def say_written(path: Path) -> None:
    typer.echo(f"Wrote {path}", err=True)


def spelled_out(names: list[str], known: Iterable[str]) -> list[str]:
    """With every known name in the place of "all"."""
    return [name for given in names for name in (known if given == "all" else [given])]


def check_figure_format(path: Path | None) -> None:
    if path is not None:
        from matplotlib.backend_bases import FigureCanvasBase  # only a plot needs it

        formats = [f".{name}" for name in FigureCanvasBase.get_supported_filetypes()]
        if path.suffix.lower() not in formats:
            raise unknown("file type for `plot`", path.suffix, formats)


@contextmanager
def plain_errors(flags: Collection[str] = ()) -> Iterator[None]:
    """Print errors and warnings as one line each, and exit with status 2 on an error.

    In messages, each name in `flags` is shown as its flag. What readers have read is printed too.
    """

    def say(kind: str, message: object) -> None:
        text = re.sub(r"`(\w+)`", lambda n: flag_of(n[1]) if n[1] in flags else n[0], str(message))
        typer.echo(f"{kind}: {text}", err=True)

    with warnings.catch_warnings(), telling(lambda read: typer.echo(read, err=True)):
        warnings.showwarning = lambda message, *_, **__: say("Warning", message)
        try:
            yield
        except (LexiconError, OSError) as error:
            say("Error", error)
            raise typer.Exit(2) from None
        except MemoryError:
            say("Error", "Out of memory: lower `n_agents`, `n_objects`, `n_words` or `jobs`.")
            raise typer.Exit(2) from None
