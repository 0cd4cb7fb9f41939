"""Every setting of the game, declared once. The model, the commands and studies all read this."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import TYPE_CHECKING, Any

from lexicon_abm.catalog import spell
from lexicon_abm.errors import LexiconError, unknown
from lexicon_abm.game import SCHEDULERS
from lexicon_abm.networks import TOPOLOGIES
from lexicon_abm.rules import RULES, SPEAKERS

if TYPE_CHECKING:
    import networkx as nx

    from lexicon_abm.game.loop import Scheduler
    from lexicon_abm.game.rule import Rule

ENDINGS = ("frozen", "settled", "consensus", "max-episodes")


@dataclass(frozen=True)
class Declaration:
    """What is known of a setting besides its name and default."""

    kind: type  # of a value as it is typed; `object` if it cannot be typed
    help: str
    section: str
    flag: str = ""
    low: float = 0
    high: float = math.inf
    choices: Iterable[str] = ()
    takes_objects: bool = False  # as well as the names in `choices`

    def check(self, name: str, value: Any) -> Any:
        """The value in its plain form: 1e6 becomes 1000000, and "Small_World" "small-world"."""
        if self.kind in (int, float):
            return checked_number(name, value, self.kind, self.low, self.high)
        if self.kind is bool:
            if value not in (True, False):
                raise LexiconError(f"`{name}` must be true or false, not {value!r}.")
            return bool(value)
        if self.kind is list and (
            isinstance(value, str | Mapping) or not isinstance(value, Iterable)
        ):
            raise LexiconError(f"`{name}` must be a list, not {value!r}.")
        if self.kind is list:
            return sorted(value, key=repr) if isinstance(value, set) else list(value)
        if self.choices and (isinstance(value, str) or not self.takes_objects):
            return spell(f"`{name}`", value, self.choices)
        return value


def checked_number(name: str, value: Any, kind: type, low: float, high: float = math.inf) -> Any:
    """The value as an int or a float, if it is a number of that kind within the bounds."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and low <= value <= high and value < math.inf and kind(value) == value:
        return kind(value)
    what = "a whole number" if kind is int else "a number"
    bounds = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
    raise LexiconError(f"`{name}` must be {what} {bounds}, not {value!r}.")


def _declare(section: str) -> Any:
    def setting(default: Any, kind: type, text: str, **details: Any) -> Any:
        declaration = Declaration(kind, text, section, **details)
        return field(default=default, metadata={"declaration": declaration})

    return setting


_game, _network, _ending = _declare("Game"), _declare("Network"), _declare("Ending")
_people = _declare("Population")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of one game. Where one is None, `resolve` chooses it from the others."""

    rule: str | Rule = _game(
        "unsupervised", str, "How agents learn.", choices=RULES, takes_objects=True
    )
    speaker: str | None = _game(
        None, str, "How the paper's rules choose a word. Strongest by default.", choices=SPEAKERS
    )
    relearning: bool = _game(False, bool, "Let a word whose count is zero be learned again.")
    noise: float = _game(0.0, float, "The chance that a word is heard as another.", high=1)
    rule_options: Mapping[str, float] | None = _game(
        None, dict, "The rule's own numbers, by name.", flag="--rule-option"
    )
    n_objects: int | None = _game(
        None, int, "N, the things to name. 16 by default.", flag="--objects", low=1, high=10**6
    )
    n_words: int | None = _game(
        None,
        int,
        "H, the words. 8 by default; P x N where agents invent them.",
        flag="--words",
        low=1,
        high=10**6,
    )
    context_size: int | None = _game(
        None, int, "C, the objects in view. 2 by default.", flag="--context", low=1, high=10**6
    )
    resolution: int | None = _game(
        None, int, "M, the balls in a row. 10,000 by default.", low=1, high=10**9
    )

    n_agents: int | None = _network(
        None, int, "P. 2 by default, or the graph's nodes.", flag="--agents", low=2, high=10**7
    )
    graph: nx.Graph | None = _network(None, object, "Your own network.")
    weighted: bool = _network(True, bool, "Use the graph's edge weights as meeting rates.")
    topology: str | None = _network(
        None, str, "A network by name. Complete by default.", choices=TOPOLOGIES
    )
    degree: int | None = _network(None, int, "Neighbours an agent has, on average.", low=1)
    rewiring: float | None = _network(None, float, "Small-world: share of shortcuts.", high=1)
    n_communities: int | None = _network(
        None, int, "Communities: how many.", flag="--communities", low=1, high=1000
    )
    mixing: float | None = _network(None, float, "Communities: share of edges between.", high=1)
    scheduler: str | Scheduler | None = _network(
        None,
        str,
        "Who speaks to whom. Round-robin for a pair, else random-speaker.",
        choices=SCHEDULERS,
        takes_objects=True,
    )

    edge_changes: Sequence[Mapping[str, Any]] | None = _network(
        None, list, 'Edges to add or remove, as JSON: {"at": 1000, "add": [[0, 5]]}.'
    )

    turnover: float = _people(
        0.0, float, "Newborns for each episode; each replaces an agent.", high=1
    )
    replaced: str | None = _people(
        None, str, "Whom a newborn replaces. Random by default.", choices=("random", "oldest")
    )
    lessons: int = _people(0, int, "Episodes in which a newborn hears a parent.", high=10**6)
    learning_age: int | None = _people(
        None, int, "The age, in episodes, at which an agent stops learning.", high=10**15
    )
    committed: float = _people(0.0, float, "The share of agents who never learn.", high=1)
    committed_by: str | None = _people(
        None, str, "How they are chosen. Random by default.", choices=("random", "degree")
    )
    committed_nodes: Sequence[Hashable] | None = _people(None, list, "Or those agents, by name.")
    committed_lexicon: Sequence[int] | None = _people(None, list, "Their word for each object.")
    groups: int | str | Mapping[Hashable, Hashable] | None = _people(
        None, str, "A node attribute that names each agent's group, or a number of equal groups."
    )
    lexicons: str | Mapping[Hashable, Any] | None = _people(
        None,
        str,
        "What groups start with. Fresh by default.",
        choices=("fresh", "settled"),
        takes_objects=True,
    )

    until: str | None = _ending(
        None, str, "When a run ends. Frozen, if it can freeze.", choices=ENDINGS
    )
    max_episodes: int = _ending(10**8, int, "The cap on a run's episodes.", low=0, high=10**15)

    def __post_init__(self) -> None:
        for name, declaration in DECLARATIONS.items():
            value = getattr(self, name)
            value = DEFAULTS[name] if value is None else declaration.check(name, value)
            object.__setattr__(self, name, value)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Settings:
        """Settings from a mapping, in which a misspelled name is an error that says so."""
        for name in values:
            if name not in DECLARATIONS:
                raise unknown("setting", name, DECLARATIONS)
        return cls(**values)

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in DECLARATIONS}


DECLARATIONS: dict[str, Declaration] = {f.name: f.metadata["declaration"] for f in fields(Settings)}
DEFAULTS: dict[str, Any] = {f.name: f.default for f in fields(Settings)}
