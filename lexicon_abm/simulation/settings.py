"""All settings: the game's own, and those that each feature declares."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from lexicon_abm import features
from lexicon_abm._io.brackets import Bracketed, split_brackets
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm.features.draft import is_default
from lexicon_abm.features.section import Declaration, Section, setting
from lexicon_abm.game import HEARERS, SCHEDULERS, SPEAKERS
from lexicon_abm.networks import TOPOLOGIES
from lexicon_abm.rules import RULES

if TYPE_CHECKING:
    import networkx as nx

    from lexicon_abm.game.rule import Rule
    from lexicon_abm.game.schedulers import Scheduler
    from lexicon_abm.measures.snapshot import Snapshot

USUAL = {"n_objects": 16, "n_words": 8, "context_size": 2, "resolution": 10_000, "n_agents": 2}
"""The sizes of the paper's game, for a rule that has none of its own."""

ENDINGS = ("frozen", "settled", "consensus", "max-episodes")


NAMES_IN_MESA = ("space", "width")
"""Mesa models often have their own attributes of these names, so a subclass may."""

SETTINGS_IN_BRACKETS = ("speaker", "hearer", "resolution", "engine")


def without_brackets(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings in which rule="threshold(memory=6)" has become `rule` and `rule_options`."""
    settings, written = dict(values), values.get("rule")
    if isinstance(written, str) and "(" in written:
        written = Bracketed(*split_brackets("rule", written))
    if not isinstance(written, Bracketed):
        return settings
    settings["rule"] = named = written.named
    known = getattr(RULES[named] if isinstance(named, str) else named, "options", ())
    require_known(
        "option in the brackets of `rule`", written.values, [*known, *SETTINGS_IN_BRACKETS]
    )
    options = settings.get("rule_options") or {}
    if not isinstance(options, Mapping):
        raise LexiconError(f"`rule_options` must map names to values, not be {options!r}.")
    kinds = settings.get("kinds")
    if (
        isinstance(kinds, Mapping)
        and written.values.keys() & known
        and any(not isinstance(kind, Mapping) or kind.get("rule") for kind in kinds.values())
    ):
        raise LexiconError(
            "Options in the brackets of `rule` would reach the other rules in `kinds` too: write "
            "the rule with its brackets in each group of `kinds` that follows it."
        )
    options = dict(options)
    for name, value in written.values.items():
        given = options if name in known else settings
        if given.get(name) is not None:
            raise LexiconError(f"{name} is given in the brackets of `rule` and beside them too.")
        given[name] = value
    return settings | ({"rule_options": options} if options else {})


@dataclass(frozen=True, kw_only=True)
class _Game(Section):
    _title = "The basic game"

    rule: str | Rule = setting(
        "unsupervised",
        str,
        "Rule",
        "The rule by which agents speak, interpret and learn.",
        choices=RULES,
        takes_objects=True,
    )
    n_objects: int | None = setting(
        None,
        int,
        "Objects N",
        f"The number of objects, N. By default {USUAL['n_objects']}, or the rule's own.",
        flag="--objects",
        low=1,
        high=10**6,
        fixed=True,
    )
    n_words: int | None = setting(
        None,
        int,
        "Words H",
        f"The number of words, H. By default {USUAL['n_words']} or the rule's own, and unlimited "
        "where agents invent words.",
        flag="--words",
        low=1,
        high=10**6,
        fixed=True,
    )
    context_size: int | None = setting(
        None,
        int,
        "Context C",
        f"The number of objects in view, C. By default {USUAL['context_size']}, or the rule's own.",
        flag="--context",
        low=1,
        high=10**6,
    )
    resolution: int | None = setting(
        None,
        int,
        "Resolution M",
        f"The sum of an agent's counts for one object, M. By default {USUAL['resolution']:,}, or "
        "the rule's own.",
        low=1,
        high=10**9,
        fixed=True,
    )


@dataclass(frozen=True, kw_only=True)
class _Speaking(Section):
    _title = "Speaking and learning"

    rule_options: Mapping[str, Any] | None = setting(
        None,
        dict,
        "Rule's options",
        "The rule's options, by name. They may also follow it, as in best-response(memory=5).",
        flag="--rule-option",
    )
    speaker: str | None = setting(
        None,
        str,
        "Speaker",
        "How the speaker chooses a word, if the rule leaves that open. By default strongest.",
        choices=SPEAKERS,
    )
    hearer: str | None = setting(
        None,
        str,
        "Hearer",
        "How the hearer chooses an object, if the rule leaves that open. By default strongest.",
        choices=HEARERS,
    )
    relearning: bool = setting(
        False, bool, "Relearning", "Let a word whose count is zero be learned again."
    )
    noise: float = setting(
        0.0,
        float,
        "Noise",
        "The probability that a word is heard as another, drawn uniformly.",
        high=1,
    )
    engine: str | None = setting(
        None,
        str,
        "Engine",
        "How the functions of your own rule, scheduler or topic run. By default compiled; python "
        "is for debuggers.",
        choices=("compiled", "python"),
    )


@dataclass(frozen=True, kw_only=True)
class _Network(Section):
    _title = "Who meets whom"

    n_agents: int | None = setting(
        None,
        int,
        "Agents P",
        f"The number of agents, P. By default {USUAL['n_agents']}, or one for each node of the "
        "graph.",
        flag="--agents",
        low=2,
        high=10**7,
        fixed=True,
    )
    topology: str | None = setting(
        None,
        str,
        "Network",
        "The type of network. By default complete.",
        choices=TOPOLOGIES,
        fixed=True,
    )
    degree: int | None = setting(
        None, int, "Degree", "The mean number of neighbours in that topology.", low=1, fixed=True
    )
    rewiring: float | None = setting(
        None,
        float,
        "Shortcuts",
        "The probability that an edge of a small world is a shortcut.",
        high=1,
        fixed=True,
    )
    n_communities: int | None = setting(
        None,
        int,
        "Communities",
        "The number of communities in that topology.",
        flag="--communities",
        low=1,
        high=1000,
        fixed=True,
    )
    mixing: float | None = setting(
        None,
        float,
        "Mixing",
        "The expected share of edges between communities.",
        high=1,
        fixed=True,
    )
    graph: nx.Graph | None = setting(
        None, object, "Your network", "Your own network, with an agent on each node.", fixed=True
    )
    weighted: bool = setting(
        True, bool, "Use weights", "Use the graph's edge weights as meeting rates.", fixed=True
    )
    scheduler: str | Scheduler | None = setting(
        None,
        str,
        "Scheduler",
        "How speaker and hearer are drawn. By default round-robin for a pair, and otherwise "
        "random-speaker.",
        choices=SCHEDULERS,
        takes_objects=True,
    )


@dataclass(frozen=True, kw_only=True)
class _Ending(Section):
    _title = "The end of a run"

    until: str | Callable[[Snapshot], bool] | None = setting(
        None,
        str,
        "Until",
        "When a run ends. By default frozen, if it can freeze.",
        choices=ENDINGS,
        takes_objects=True,
    )
    max_episodes: int = setting(
        10**8, int, "Cap on episodes", "The most episodes that a run may take.", low=0, high=10**15
    )


@dataclass(frozen=True, kw_only=True)
class Settings(
    # In this order they are listed, checked and set up.
    _Game,
    _Speaking,
    features.structure.StructureSettings,
    features.meanings.MeaningSettings,
    features.topics.TopicSettings,
    features.contexts.ContextSettings,
    _Network,
    features.rounds.RoundSettings,
    features.contacts.ContactSettings,
    features.meetings.MeetingSettings,
    features.simultaneous.ExchangeSettings,
    features.episode_log.LogSettings,
    features.moving_links.MovingSettings,
    features.edge_changes.EdgeChangeSettings,
    features.groups.GroupSettings,
    features.lexicons.LexiconSettings,
    features.minorities.MinoritySettings,
    features.turnover.TurnoverSettings,
    _Ending,
    features.time_averages.AverageSettings,
):
    """The settings of one game. Where one is None, it is chosen from the others."""

    def __post_init__(self) -> None:
        for name, value in without_brackets(self.as_dict()).items():
            declaration = DECLARATIONS[name]
            value = DEFAULTS[name] if value is None else declaration.check(name, value)
            object.__setattr__(self, name, value)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Settings:
        """Settings from a mapping, in which a misspelled name is an error that says so."""
        if "seed" in values:
            raise LexiconError("Mesa calls the seed `rng`: write rng= instead of seed=.")
        require_known("setting", values, DECLARATIONS)
        settings = cls(**(values := without_brackets(values)))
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
