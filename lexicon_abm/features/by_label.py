"""Settings that name objects or words, or give a number for each."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from lexicon_abm._utils.checks import checked_list, checked_number
from lexicon_abm._utils.errors import LexiconError, unknown


def place_of(label: Any, labels: Sequence[Hashable], what: str, setting: str) -> int:
    """An object or a word by its name; by its place only where no name is a number."""
    if not isinstance(labels, range):
        texts = [str(name) for name in labels]
        may_be_place = not isinstance(label, str) and all(isinstance(name, str) for name in labels)
        if label in labels or str(label) in texts:
            place = labels.index(label) if label in labels else texts.index(str(label))
            if may_be_place and label != place and label in range(len(labels)):
                raise LexiconError(
                    f"{label} in `{setting}` may be the {what} {texts[place]!r}, or the one in "
                    f"place {label}, which is {texts[label]!r}: give its name in quotes."
                )
            return place
        if not may_be_place:
            raise unknown(f"{what} in `{setting}`", label, texts)
    return int(checked_number(setting, label, int, 0, len(labels) - 1))


def places_among(own: Sequence[Hashable], labels: Sequence[Hashable], setting: str) -> list[int]:
    """For each of the game's labels, its place among a setting's own."""
    places = {str(label): place for place, label in enumerate(own)}
    if lacking := [label for label in labels if str(label) not in places]:
        raise LexiconError(
            f"`{setting}` goes by names such as {own[0]}, and has nothing for {lacking[0]}: name "
            "them alike, or give plain numbers in the game's order."
        )
    return [places[str(label)] for label in labels]


def numbers_of(name: str, given: Any) -> list[float] | dict[Hashable, float]:
    """Numbers of at least 0, which keep the labels that a mapping or a Series gives them."""

    def number(written: Any) -> float:
        with suppress(ValueError):
            written = float(written) if isinstance(written, str) else written
        return float(checked_number(name, written, float, 0))

    if hasattr(given, "to_dict") and given.ndim == 1 and given.index.is_unique:
        given = given.to_dict()
    if isinstance(given, Mapping):
        return {label: number(one) for label, one in given.items()}
    return list(map(number, checked_list(name, given)))


def in_order(
    name: str, numbers: list[float] | dict[Hashable, float], labels: Sequence[Hashable]
) -> list[float]:
    """By their labels. Objects or words without names are counted from 0 or 1."""
    if isinstance(numbers, list):
        return numbers
    own, values = [str(label) for label in numbers], list(numbers.values())
    counting = [*map(str, range(len(own)))]
    if own == counting and {*own}.isdisjoint(map(str, labels)):  # as pandas labels a plain list
        return values
    if not labels and not any(map(str.isdecimal, own)):
        raise LexiconError(
            f"`{name}` goes by names such as {own[0]}, but nothing else in this game has names: "
            "give its numbers as a list, in the game's order."
        )
    first = 0 if "0" in own else 1
    order = places_among(own, labels or range(first, first + len(own)), name)
    return [values[place] for place in order]
