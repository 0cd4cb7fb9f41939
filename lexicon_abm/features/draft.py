"""Settings on their way to a plan, and what features tell each other meanwhile."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.section import is_default

if TYPE_CHECKING:
    import networkx as nx

    from lexicon_abm.features.feature import Feature
    from lexicon_abm.game.rule import Rule


class Unused(NamedTuple):
    """A setting that was given to no effect."""

    why: str
    by: tuple[str, ...]  # the settings whose values make it so


class Draft(dict[str, Any]):
    """Settings by name.

    Attributes:
        rules: Each kind's, from `_resolve` on.
        parts: What each run has beside the game itself.
        keeps_changing: The settings under which a run never freezes.
        usual_ending: How such a run ends by default, unless its rule says.
        listed_network: A setting that lists who meets whom, and what makes its graph.
        last_listed: The episode at which that list ends, if it does.
        named_objects, named_words: Their names, if they have any.
        idle: The settings that would have no effect, given or not.
    """

    def __init__(self, values: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
        super().__init__(values)
        self._defaults = defaults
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

    def default(self, **defaults: Any) -> None:
        self.update({name: value for name, value in defaults.items() if self[name] is None})

    def list_network(self, name: str, n_people: int, graph: Callable[[], nx.Graph]) -> None:
        if self["n_agents"] not in (None, n_people):
            raise LexiconError(f"`{name}` has {n_people} people: leave `n_agents` out.")
        self["n_agents"], self.listed_network = n_people, (name, graph)

    def note_unused(self, name: str, why: str, by: tuple[str, ...]) -> None:
        self.unused[name] = Unused(why, by)

    def drop(self, name: str, where: str, by: tuple[str, ...]) -> None:
        """The values of the settings `by` leave this one no effect."""
        self.idle.add(name)
        if not is_default(self[name], self._defaults[name]):
            self[name] = self._defaults[name]
            self.note_unused(name, f"`{name}` has no effect {where}", by)

    def refuse_together(self, name: str, others: Collection[str], why: str) -> None:
        for other in others:
            if not is_default(self[other], self._defaults[other]):
                raise LexiconError(f"`{name}` and `{other}` {why}: give only one.")
