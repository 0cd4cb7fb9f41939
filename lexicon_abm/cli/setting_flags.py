"""A flag for each declared setting: its help, and the value that it gives."""

import inspect
import json
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

from lexicon_abm._io.brackets import option_value
from lexicon_abm._io.own_files import OwnFiles
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.cli.options import as_flag, flag_of
from lexicon_abm.simulation.settings import DECLARATIONS, DEFAULTS, GROUPS

Command = TypeVar("Command", bound=Callable[..., None])


def number(text: str | float) -> float:
    """A number as people type it, 1e8 and 10_000 included. Settings check whether it is whole."""
    value = float(text)
    return int(value) if value.is_integer() else value


def _parameter(name: str) -> inspect.Parameter:
    declared, default = DECLARATIONS[name], DEFAULTS[name]
    flag = flag_of(name)
    text = declared.help
    details: dict[str, Any] = {}
    kinds: dict[type, Any] = {dict: list[str], list: list[str], int: float, Mapping: str}
    if declared.choices:
        text += f" One of: {', '.join(declared.choices)}."
        details["metavar"] = "NAME"
    if declared.takes_objects:
        text += " Or your own, as FILE.py:NAME."
    if declared.kind is int:
        details.update(parser=number, metavar="INTEGER")
    elif declared.kind is dict:
        details["metavar"] = "NAME=VALUE"
    elif declared.kind is list:
        text += " Repeat the flag for each."
        details["metavar"] = "VALUE"
    elif declared.kind is Mapping:
        details["metavar"] = "JSON"
    elif declared.kind is bool:
        flag = f"{flag}/--no-{flag[2:]}"
    if default is not None and default is not False:
        text += f" [default: {default}]"  # not Typer's, which would pass for the user's choice
    spellings = dict.fromkeys([flag, as_flag(name)] if declared.flag else [flag])
    option = typer.Option(*spellings, help=text, **details)
    annotation = Annotated[kinds.get(declared.kind, declared.kind) | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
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


class GroupedHelp(TyperCommand):
    """Help that lists settings by section, with the command's own flags after the first."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        records = {one.name: one.get_help_record(ctx) for one in self.get_params(ctx)}
        records = {name: record for name, record in records.items() if record}
        of_a_file = {"Who meets whom": ("nodes", "directed", "columns")}
        groups = {
            title: [records.pop(name) for name in (*names, *of_a_file.get(title, ()))]
            for title, names in GROUPS.items()
        }
        first, *others = groups.items()
        for title, rows in (first, ("Runs and output", list(records.values())), *others):
            with formatter.section(title):
                formatter.write_dl(rows)


def _named_values(name: str, pairs: list[str]) -> dict[str, Any]:
    if not all("=" in pair for pair in pairs):
        raise LexiconError(f"`{name}` takes NAME=VALUE, not {' '.join(pairs)}.")
    values = {key: option_value(text) for key, text in (pair.split("=", 1) for pair in pairs)}
    if len(values) < len(pairs):
        raise LexiconError(f"`{name}` has a name twice in {' '.join(pairs)}: give each once.")
    return values


def _member(name: str, text: str) -> Any:
    """A whole number or a JSON table as what it is, and anything else, such as 007, as text."""
    is_json = name == "contexts" or re.match(r"\s*\{|(0|[1-9][0-9]*)$", text)
    try:
        return json.loads(text) if is_json else text
    except json.JSONDecodeError as error:
        raise LexiconError(f"`{name}` cannot read {text} as JSON ({error}).") from None


def setting_value(name: str, typed: Any, own_files: OwnFiles) -> Any:
    """A setting as Python would be given it, from what its flag held."""
    kind = DECLARATIONS[name].kind
    if kind is dict:
        return _named_values(name, typed or []) or None
    if kind is list:
        return [_member(name, text) for text in typed or []] or None
    return own_files.look_up(_member(name, typed) if kind is Mapping and typed else typed)
