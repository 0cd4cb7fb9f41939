"""Things chosen by name, imported only when chosen, so that `--help` loads no compiler."""

from collections.abc import Iterable, Iterator
from pkgutil import resolve_name
from typing import Generic, TypeVar, cast

from lexicon_abm._utils.errors import unknown

Entry = TypeVar("Entry")


def spell(kind: str, name: object, choices: Iterable[str]) -> str:
    """The listed spelling of a name typed in any letter case, with hyphens or underscores."""
    typed = str(name).strip().lower().replace("_", "-").replace(" ", "-")
    for choice in choices:
        if choice.lower().replace("_", "-").replace(" ", "-") == typed:
            return choice
    raise unknown(kind, name, choices)


class Catalog(Generic[Entry]):
    """Names, each with the "module:attribute" that it stands for inside `package`."""

    def __init__(self, kind: str, package: str, entries: dict[str, str]) -> None:
        self._kind, self._package, self._entries = kind, package, entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def by_attribute(self) -> dict[str, str]:
        """Each entry's name in the catalogue, under the one that it has in its own module."""
        return {entry.partition(":")[2]: name for name, entry in self._entries.items()}

    def __getitem__(self, name: str) -> Entry:
        entry = self._entries[spell(self._kind, name, self)]
        return cast("Entry", resolve_name(f"{self._package}.{entry}"))
