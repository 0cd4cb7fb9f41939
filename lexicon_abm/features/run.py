"""What a feature may use of its run. `simulation/` has the classes that provide it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

if TYPE_CHECKING:
    from lexicon_abm._utils.arrays import Bools, Int32s, Int64s
    from lexicon_abm.features.feature import Feature
    from lexicon_abm.game.mixing import Kind
    from lexicon_abm.game.rule import Rule
    from lexicon_abm.game.schedulers import Contacts
    from lexicon_abm.game.state import Game
    from lexicon_abm.game.structure import Labels
    from lexicon_abm.measures import Measure
    from lexicon_abm.measures.snapshot import Roster, Snapshot
    from lexicon_abm.measures.tabulator import Tabulator
    from lexicon_abm.networks.network import Network

Value = TypeVar("Value")


class Plan(Protocol):
    """What all runs of one setting share."""

    @property
    def kinds(self) -> Sequence[Kind]: ...
    @property
    def rules(self) -> Sequence[Rule]: ...
    @property
    def labels(self) -> Labels: ...
    @property
    def last_episode(self) -> int: ...
    @property
    def words_never_run_out(self) -> bool: ...
    @property
    def listed_network(self) -> tuple[str, Any] | None: ...

    def is_given(self, name: str) -> bool: ...
    def cached(self, key: Hashable, make: Callable[[], Value]) -> Value: ...
    def network(self, seed: int) -> Network: ...


class Run(Protocol):
    """One run."""

    seed: int
    game: Game
    network: Network
    roster: Roster
    features: list[Feature]
    measures: Mapping[str, Measure]
    overridden: frozenset[str]
    edits: int

    @property
    def settings(self) -> Any:
        """All settings as attributes, with no choice left open."""

    @property
    def plan(self) -> Plan: ...
    @property
    def episodes(self) -> int: ...
    @property
    def births_are_due(self) -> bool: ...
    @property
    def labels(self) -> Labels: ...
    @property
    def contacts(self) -> Contacts: ...
    @property
    def tabulator(self) -> Tabulator: ...

    def state_of(self, feature: Feature) -> Any:
        """The feature's arrays by name, to read or write. Do not keep them."""

    def snapshot(self) -> Snapshot: ...
    def founders_game(self, seed: int) -> Game: ...

    def configure(self, **changes: Any) -> None: ...
    def set_counts(self, agents: Int64s, counts: Int32s) -> None: ...
    def set_committed(self, committed: Bools) -> None: ...
    def set_network(self, network: Network) -> None: ...
    def grow_buffers(self) -> None: ...
    def invalidate_loop_parts(self) -> None: ...
