"""Named tuples made from mappings, which is how compiled code gets values by name."""

from collections import namedtuple
from collections.abc import Mapping
from functools import cache
from typing import Any

_PREFIX = "Named:"


@cache
def __getattr__(name: str) -> Any:
    """The class "Named:a,b", made on demand: pickle finds classes by their names."""
    if not name.startswith(_PREFIX):
        raise AttributeError(name)
    fields = name.removeprefix(_PREFIX)
    kind = namedtuple("Named", fields, rename=True, module=__name__)  # type: ignore[misc]
    kind.__name__ = kind.__qualname__ = name  # which is also how the compiler tells them apart
    return kind


def named_tuple(values: Mapping[str, Any]) -> Any:
    """A name that no variable could have is left to its position."""
    names = ",".join(name if name.isidentifier() else "_" for name in values)
    return __getattr__(_PREFIX + names)(*values.values()) if values else ()
