"""All settings: the game's own, and those that each feature declares."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm.features import (
    contacts,
    edge_changes,
    episode_log,
    groups,
    lexicons,
    meetings,
    minorities,
    moving_links,
    rounds,
    simultaneous,
    structure,
    topics,
    turnover,
)
from lexicon_abm.features.section import Declaration, Section, is_default, setting
from lexicon_abm.game import SCHEDULERS
from lexicon_abm.networks import TOPOLOGIES
from lexicon_abm.rules import HEARERS, RULES, SPEAKERS

if TYPE_CHECKING:
    import networkx as nx

    from lexicon_abm.game.rule import Rule
    from lexicon_abm.game.schedulers import Scheduler
    from lexicon_abm.measures.snapshot import Snapshot

USUAL = {"n_objects": 16, "n_words": 8, "context_size": 2, "resolution": 10_000, "n_agents": 2}
"""The sizes of the paper's game, for a rule that has none of its own."""

ENDINGS = ("frozen", "settled", "consensus", "max-episodes")


@dataclass(frozen=True, kw_only=True)
class _Game(Section):
    _title = "The paper's game"

    rule: str | Rule = setting(
        "unsupervised", str, "How agents learn.", choices=RULES, takes_objects=True
    )
    n_objects: int | None = setting(
        None,
        int,
        f"N, the things to name. {USUAL['n_objects']} by default.",
        flag="--objects",
        low=1,
        high=10**6,
        fixed=True,
    )
    n_words: int | None = setting(
        None,
        int,
        f"H, the words. {USUAL['n_words']} by default; without limit where agents invent them.",
        flag="--words",
        low=1,
        high=10**6,
        fixed=True,
    )
    context_size: int | None = setting(
        None,
        int,
        f"C, the objects in view. {USUAL['context_size']} by default.",
        flag="--context",
        low=1,
        high=10**6,
    )
    resolution: int | None = setting(
        None,
        int,
        f"M, the balls in a row. {USUAL['resolution']:,} by default.",
        low=1,
        high=10**9,
        fixed=True,
    )


@dataclass(frozen=True, kw_only=True)
class _Speaking(Section):
    _title = "Speaking and learning"

    rule_options: Mapping[str, float] | None = setting(
        None, dict, "The rule's own numbers, by name.", flag="--rule-option"
    )
    speaker: str | None = setting(
        None,
        str,
        "How a rule with no speaker of its own chooses. Strongest by default.",
        choices=SPEAKERS,
    )
    hearer: str | None = setting(
        None, str, "The same for guessing. Strongest by default.", choices=HEARERS
    )
    relearning: bool = setting(False, bool, "Let a word whose count is zero be learned again.")
    noise: float = setting(0.0, float, "The chance that a word is heard as another.", high=1)


@dataclass(frozen=True, kw_only=True)
class _Network(Section):
    _title = "Who meets whom"

    n_agents: int | None = setting(
        None,
        int,
        f"P. {USUAL['n_agents']} by default, or the graph's nodes.",
        flag="--agents",
        low=2,
        high=10**7,
        fixed=True,
    )
    topology: str | None = setting(
        None, str, "A network by name. Complete by default.", choices=TOPOLOGIES, fixed=True
    )
    degree: int | None = setting(
        None, int, "Neighbours an agent has, on average.", low=1, fixed=True
    )
    rewiring: float | None = setting(
        None, float, "Small-world: share of shortcuts.", high=1, fixed=True
    )
    n_communities: int | None = setting(
        None, int, "Communities: how many.", flag="--communities", low=1, high=1000, fixed=True
    )
    mixing: float | None = setting(
        None, float, "Communities: share of edges between.", high=1, fixed=True
    )
    graph: nx.Graph | None = setting(None, object, "Your own network.", fixed=True)
    weighted: bool = setting(
        True, bool, "Use the graph's edge weights as meeting rates.", fixed=True
    )
    scheduler: str | Scheduler | None = setting(
        None,
        str,
        "Who speaks to whom. Round-robin for a pair, else random-speaker.",
        choices=SCHEDULERS,
        takes_objects=True,
    )


@dataclass(frozen=True, kw_only=True)
class _Ending(Section):
    _title = "The end of a run"

    until: str | Callable[[Snapshot], bool] | None = setting(
        None, str, "When a run ends. Frozen, if it can freeze.", choices=ENDINGS, takes_objects=True
    )
    max_episodes: int = setting(10**8, int, "The cap on a run's episodes.", low=0, high=10**15)


@dataclass(frozen=True, kw_only=True)
class Settings(
    # In this order they are listed, checked and set up.
    _Game,
    _Speaking,
    structure.StructureSettings,
    topics.TopicSettings,
    _Network,
    rounds.RoundSettings,
    contacts.ContactSettings,
    meetings.MeetingSettings,
    simultaneous.ExchangeSettings,
    episode_log.LogSettings,
    moving_links.MovingSettings,
    edge_changes.EdgeChangeSettings,
    groups.GroupSettings,
    lexicons.LexiconSettings,
    minorities.MinoritySettings,
    turnover.TurnoverSettings,
    _Ending,
):
    """The settings of one game. Where one is None, it is chosen from the others."""

    def __post_init__(self) -> None:
        for name, declaration in DECLARATIONS.items():
            value = getattr(self, name)
            value = DEFAULTS[name] if value is None else declaration.check(name, value)
            object.__setattr__(self, name, value)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Settings:
        """Settings from a mapping, in which a misspelled name is an error that says so."""
        if "seed" in values:
            raise LexiconError("Mesa calls the seed `rng`: write rng= instead of seed=.")
        require_known("setting", values, DECLARATIONS)
        settings = cls(**values)
        vars(settings)["_named"] = {name for name, value in values.items() if value is not None}
        return settings

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in DECLARATIONS}

    def as_chosen(self) -> dict[str, Any]:
        """Those that the user named to `of`, or gave another value than the default."""
        named = vars(self).get("_named", ())
        return {
            name: value
            for name, value in self.as_dict().items()
            if name in named or not is_default(value, DEFAULTS[name])
        }


SECTIONS: tuple[Any, ...] = Settings.__bases__
_FIELDS = [field for section in SECTIONS for field in fields(section)]
DECLARATIONS: dict[str, Declaration] = {f.name: f.metadata["declaration"] for f in _FIELDS}
DEFAULTS: dict[str, Any] = {f.name: f.default for f in _FIELDS}

GROUPS: dict[str, list[str]] = {}
"""The settings as help, the reference and the app list them."""
for _section in SECTIONS:
    GROUPS.setdefault(_section._title, []).extend(field.name for field in fields(_section))
