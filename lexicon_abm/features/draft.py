"""Settings while they are being checked, and what features tell each other meanwhile."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from lexicon_abm._utils.errors import LexiconError

if TYPE_CHECKING:
    import networkx as nx

    from lexicon_abm.features.feature import Feature, Slot
    from lexicon_abm.game.rule import Rule

MOST_THINGS = 10**6  # objects, or words


def is_default(value: Any, default: Any) -> bool:
    return value is None or (default is not None and value == default)


class Unused(NamedTuple):
    """A setting that was given to no effect."""

    why: str
    by: tuple[str, ...]  # the settings whose values make it so


class Draft(dict[str, Any]):
    """The values of all settings by name, from which a `Plan` will be made.

    Attributes:
        rules: That of each kind of agent.
        features: Those that are turned on.
        keeps_changing: The settings under which a run never freezes.
        usual_ending: How such a run ends by default, unless its rule says.
        listed_network: A setting that lists who meets whom, and what makes its graph.
        last_listed: The episode at which that list ends, if it does.
        named_objects, named_words: Their names, if they have any.
        idle: The settings that would have no effect, given or not. The app hides them.
        unused: Those of them that were given.
    """

    def __init__(self, values: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
        super().__init__(values)
        self._defaults = defaults
        self._filled_by: dict[Slot, str] = {}
        self._needed_by: dict[Slot, str] = {}
        self._sized_by: dict[str, str] = {}
        self.rules: list[Rule] = []
        self.features: list[type[Feature]] = []
        self.keeps_changing: list[str] = []
        self.usual_ending = "consensus"
        self.listed_network: tuple[str, Callable[[], nx.Graph]] | None = None
        self.last_listed: int | None = None
        self.named_objects: Sequence[Hashable] = ()
        self.named_words: Sequence[Hashable] = ()
        self.idle: set[str] = set()
        self.unused: dict[str, Unused] = {}

    def turn_on(self, feature: type[Feature], setting: str) -> None:
        """Give every run the feature, because of this setting, and claim its slots."""
        self.claim(setting, feature.fills, feature.needs_unfilled)
        if not feature.allows_freezing:
            self.keeps_changing.append(setting)
        if feature not in self.features:
            self.features.append(feature)

    def claim(
        self, setting: str, fills: Iterable[Slot], needs_unfilled: Iterable[Slot] = ()
    ) -> None:
        """Refuse the setting if it fills a slot that another fills or needs, or the reverse."""
        for slot in fills:
            if (other := self._filled_by.setdefault(slot, setting)) != setting:
                raise LexiconError(
                    f"`{setting}` and `{other}` both say {slot.value}: give only one."
                )
        self._needed_by |= dict.fromkeys(needs_unfilled, setting)
        for slot, needing in self._needed_by.items():
            if slot in self._filled_by:
                filling = self._filled_by[slot]
                raise LexiconError(
                    f"This `{needing}` does not combine with `{filling}`, which says "
                    f"{slot.value}: give only one."
                )

    def default(self, **defaults: Any) -> None:
        """Choose these values for the settings that are still open."""
        self.update({name: value for name, value in defaults.items() if self[name] is None})

    def set_size(self, name: str, size: int, cause: str, things: str) -> None:
        """Another setting fixes `n_objects` or `n_words`, as `cause` says."""
        if not 0 < size <= MOST_THINGS:
            raise LexiconError(
                f"{cause} {'more than' if size else 'none of'} the {MOST_THINGS:,} {things} that a "
                "game can hold."
            )
        if self[name] not in (None, size):
            origin = self._sized_by.get(name, f"`{name}` is")
            mend = "make them agree" if name in self._sized_by else f"leave `{name}` out"
            raise LexiconError(f"{origin} {self[name]:,}, but {cause} {size:,} {things}: {mend}.")
        self[name], self._sized_by[name] = size, cause

    def list_network(self, name: str, n_people: int, graph: Callable[[], nx.Graph]) -> None:
        """The setting `name` lists who meets whom, and so gives the agents and their graph."""
        if self["n_agents"] not in (None, n_people):
            raise LexiconError(f"`{name}` has {n_people} people: leave `n_agents` out.")
        self["n_agents"], self.listed_network = n_people, (name, graph)

    def note_unused(self, name: str, why: str, by: tuple[str, ...]) -> None:
        self.unused[name] = Unused(why, by)

    def drop(self, name: str, where: str, by: tuple[str, ...]) -> None:
        """Put a setting back to its default, since the settings `by` leave it no effect."""
        self.idle.add(name)
        if not is_default(self[name], self._defaults[name]):
            self[name] = self._defaults[name]
            self.note_unused(name, f"`{name}` has no effect {where}", by)
