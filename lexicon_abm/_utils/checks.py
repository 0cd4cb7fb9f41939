"""Values as users give them, checked."""

import math
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import Field, field, fields, is_dataclass
from numbers import Real
from typing import Any, TypeVar

from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.errors import LexiconError

Value = TypeVar("Value")
_LARGEST = 1e300
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # to their ASCII forms


def checked_number(name: str, value: Any, kind: type, low: float, high: float = math.inf) -> Any:
    """The value as an int or a float, if it is a number of that kind within the bounds."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and low <= value <= high and abs(value) < _LARGEST and kind(value) == value:
        return kind(value)
    what = "a whole number" if kind is int else "a number"
    bounds = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
    is_huge = is_number and isinstance(value, int) and abs(value) >= _LARGEST
    shown = "one of over 300 digits" if is_huge else repr(value)
    raise LexiconError(f"`{name}` must be {what} {bounds}, not {shown}.")


def checked_flag(name: str, value: Any) -> bool:
    if not (isinstance(value, Hashable) and value in {True, False}):
        raise LexiconError(f"`{name}` must be true or false, not {value!r}.")
    return bool(value)


def checked_list(name: str, value: Any) -> list[Any]:
    """A list of its own, so that an iterator is read once and a set in one order."""
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        raise LexiconError(f"`{name}` must be a list, not {value!r}.")
    return sorted(value, key=repr) if isinstance(value, set) else list(value)


def without_iterators(value: Any) -> Any:
    """The value with a list for each iterator in it, which could be read only once."""
    if isinstance(value, Iterator):
        value = list(value)
    if type(value) is dict:
        return {key: without_iterators(member) for key, member in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(without_iterators, value))
    return value


def declared_fields(owner: Any) -> tuple[Field[Any], ...]:
    """Those of a dataclass or its instance. Anything else has none."""
    return fields(owner) if is_dataclass(owner) else ()


def parameter(
    default: Value,
    low: float = 0,
    high: float | str = math.inf,
    *,
    fit: bool | tuple[float, float] = False,
    choices: Iterable[str] = (),
) -> Value:
    """Declare a rule's option or a learner's parameter, with its bounds.

    Args:
        default: Its default. If that is an integer, so must every value be. A rule's may be an
            array, whose every number is then held to the bounds.
        low: The lowest value allowed.
        high: The highest value allowed. In a learner it may name an earlier field.
        fit: True to fit it to people within its bounds, or a narrower range `(low, high)`. An
            integer must name its range, as in `parameter(12, 1, 10_000, fit=(1, 40))`.
        choices: For an option that is one of several names, all of them.
    """
    names = tuple(checked_list("choices", choices))
    if (names or isinstance(default, str)) and not (
        all(isinstance(name, str) for name in (default, *names)) and default in names
    ):
        raise LexiconError(
            'A named choice has its default among its choices, as in parameter("max", '
            'choices=("max", "softmax")).'
        )
    searched: Any = (low, high) if fit is True else fit
    is_whole = type(default) is int and fit is not True and {*map(type, searched or ())} == {int}
    if searched and not (
        (isinstance(default, float) or is_whole)
        and not isinstance(high, str)
        and low <= searched[0] < searched[1] <= min(high, _LARGEST)
    ):
        raise LexiconError(
            "A parameter that is fitted has a default with a decimal point, and a finite range "
            "within its bounds, as in parameter(1.0, 0, 10, fit=True); a whole number names its "
            "range, as in parameter(5, 1, 100, fit=(1, 20))."
        )
    metadata = {"bounds": (low, high), "fit": searched, "choices": names}
    return field(default=default, metadata=metadata)


def check_parameters(owner: Any) -> None:
    """Check each `parameter` of a dataclass, frozen or not, and store it as its kind."""
    for declared in declared_fields(owner):
        if "bounds" in declared.metadata:
            name, kind = declared.name, type(declared.default)
            value, (low, high) = getattr(owner, name), declared.metadata["bounds"]
            if kind is bool:
                value = checked_flag(name, value)
            elif declared.metadata["choices"]:
                value = spell(f"`{name}`", value, declared.metadata["choices"])
            else:
                high = getattr(owner, high) if isinstance(high, str) else high
                value = checked_number(name, value, kind, low, high)
            object.__setattr__(owner, name, value)


def look_of(name: str) -> str:
    """The name without what a reader may overlook: case, width, spacing and a final period."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).translate(FULL_WIDTH).strip("\ufeff\u200b")
    look = " ".join(name.casefold().split())
    return look.rstrip(".") or look


def look_alikes(names: Iterable[Hashable]) -> tuple[Any, Any] | None:
    """The first two different names with the same look, if there are any."""
    first_as: dict[str, Hashable] = {}
    for name in names:
        if (first := first_as.setdefault(look_of(str(name)), name)) != name:
            return first, name
    return None


def in_any_case(wanted: object, names: Iterable[Any]) -> Any:
    """The only name that differs at most in case, or else the exact one, or else None."""
    alike = [name for name in names if str(name).lower() == str(wanted).lower()]
    if len(alike) == 1:
        return alike[0]
    return wanted if wanted in alike else None
