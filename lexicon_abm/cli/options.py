"""Flags made from the declared settings, and what all commands share."""

import inspect
import json
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from lexicon_abm.errors import LexiconError
from lexicon_abm.settings import DECLARATIONS, DEFAULTS

Command = TypeVar("Command", bound=Callable[..., None])

Jobs = Annotated[int | None, typer.Option(help="Runs at once. One a core by default.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of a table.")]


def _as_flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def flag_of(name: str) -> str:
    declared = DECLARATIONS[name].flag if name in DECLARATIONS else ""
    return declared or _as_flag(name)


def number(text: str | float) -> float:
    """A number as people type it, 1e8 and 10_000 included. Settings check whether it is whole."""
    value = float(text)
    return int(value) if value.is_integer() else value


def _parameter(name: str) -> inspect.Parameter:
    declared, default = DECLARATIONS[name], DEFAULTS[name]
    flag, text, details = flag_of(name), declared.help, dict[str, Any]()
    kinds: dict[type, Any] = {dict: list[str], list: list[str], int: float}
    if declared.choices:
        text, details["metavar"] = f"{text} One of: {', '.join(declared.choices)}.", "NAME"
    if declared.kind is int:
        details.update(parser=number, metavar="INTEGER")
    elif declared.kind is dict:
        details["metavar"] = "NAME=NUMBER"
    elif declared.kind is list:
        text, details["metavar"] = f"{text} Repeat the flag for each.", "VALUE"
    elif declared.kind is bool:
        flag = f"{flag}/--no-{flag[2:]}"
    spellings = dict.fromkeys([flag, *[_as_flag(name)] * bool(declared.flag)])
    option = typer.Option(*spellings, help=text, rich_help_panel=declared.section, **details)
    annotation = Annotated[kinds.get(declared.kind, declared.kind) | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def with_setting_flags(command: Command) -> Command:
    """Replace the command's **settings by a flag for each setting that it does not name itself."""
    signature = inspect.signature(command)
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    added = [
        _parameter(name)
        for name, declared in DECLARATIONS.items()
        if declared.kind is not object and name not in signature.parameters
    ]
    command.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in own + added}
    return command


def named_numbers(flag: str, pairs: list[str] | None) -> dict[str, float] | None:
    try:
        return {name: float(value) for name, value in (p.split("=") for p in pairs or [])} or None
    except ValueError:
        raise LexiconError(f"{flag} takes NAME=NUMBER, not {' '.join(pairs or [])}.") from None


def json_values(name: str, texts: list[str] | None) -> list[Any] | None:
    try:
        return [json.loads(text) for text in texts or []] or None
    except json.JSONDecodeError as error:
        raise LexiconError(f"`{name}` takes a number or JSON, not {error.doc} ({error}).") from None


def check_writable(flag: str, path: Path | None) -> None:
    """Refuse an output file now, rather than after the work is done."""
    if path is not None and (path.is_dir() or not path.parent.is_dir()):
        problem = "is a folder" if path.is_dir() else "is in a folder that does not exist"
        raise LexiconError(f"{flag} {path} {problem}: name a file in an existing folder.")


@contextmanager
def plain_errors(*, settings_are_flags: bool = False) -> Iterator[None]:
    """Show bad input and warnings as one sentence each, without a traceback."""

    def say(kind: str, message: object) -> None:
        text = str(message)
        if settings_are_flags:
            text = re.sub(r"`(\w+)`", lambda name: flag_of(name[1]), text)
        typer.echo(f"{kind}: {text}", err=True)

    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say("Warning", message)
        try:
            yield
        except (LexiconError, OSError) as error:
            say("Error", error)
            raise typer.Exit(2) from None
        except MemoryError:
            say("Error", "Out of memory: lower `n_agents`, `n_objects`, `n_words` or `jobs`.")
            raise typer.Exit(2) from None
