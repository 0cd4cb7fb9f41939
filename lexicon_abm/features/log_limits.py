"""From which episode on a fit to a model's log would be wrong, and why.

A fit (see `replay/`) estimates a rule's options by replaying a log. It assumes that all agents
start as newborns of one rule, and change only in the logged episodes. What breaks that is
`unlogged`. To simulate success, it also assumes that the logged pairings, topics, mishearings and
length could have been any run's. What breaks only that is `unrepeatable`. These two are a log's
*limits*.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from lexicon_abm.features.draft import is_default
from lexicon_abm.features.feature import Saved
from lexicon_abm.features.run import Run
from lexicon_abm.game.saving import capture
from lexicon_abm.game.state import WORDS_HELD
from lexicon_abm.rules import RULES

UNLOGGED, UNREPEATABLE = "unlogged", "unrepeatable"

_TABLES = ("space", "width", "similarity", "utility", "word_costs")  # a fit is given these too
# Any other setting is unlogged, so a new feature is refused until it is known to be safe.
_SAFE_SETTINGS = {
    *("rule", "rule_options", "speaker", "hearer", "resolution"),  # a fit is given these
    *("n_agents", "n_objects", "n_words", "context_size", "features", "symbols", "length"),
    *("topology", "degree", "rewiring", "n_communities", "mixing", "graph", "weighted"),
    *("contacts", "shuffle_contacts", "repeat_contacts", "directed_contacts", "edge_changes"),
    *("group_size", "meetings", "exchange", "swapping", "groups", "object_weights", "zipf"),
    *("contexts", *_TABLES),
    *("log_episodes", "until", "max_episodes", "burn_in", "engine"),
    *("kinds", "topic", "relinking", "scheduler", "noise"),  # these are judged by their values
}
_SAFE_METHODS = {"talk_to", "at_birth", "next_pair"}  # what they change is seen between episodes
_MOVES = "changes to the groups or neighbours that the rule heeds"
_EDITS = "changes to agents outside episodes"


def tables_in_use(run: Run) -> list[str]:
    """The arguments that `read_games` needs beside the log."""
    names = ("similarity", "utility", "word_costs")
    return [name for name in names if len(getattr(run.game.meanings, name))]


def _surroundings(run: Run) -> list[bytes]:
    """The groups and links that rules read, which a fit takes to be fixed."""
    situation = run.game.situation
    return [
        array.tobytes() for array in (situation.groups, situation.link_ends, situation.neighbors)
    ]


def _limits_of_settings(run: Run) -> Iterator[tuple[str, str]]:
    plan, settings = run.plan, run.settings
    for field in fields(settings):
        is_set = not is_default(getattr(settings, field.name), field.default)
        if is_set and field.name not in _SAFE_SETTINGS:
            yield UNLOGGED, f"`{field.name}`"
    if any(kind.settings != plan.kinds[0].settings for kind in plan.kinds):
        yield UNLOGGED, "`kinds`"
    if "neighbors" in run.tabulator.heeds and (settings.relinking or settings.swapping):
        yield UNLOGGED, _MOVES
    # These choose the next episode by what agents know, or may do so.
    if settings.topic is not None:
        yield UNREPEATABLE, "`topic`"
    if settings.relinking:
        yield UNREPEATABLE, "`relinking`"
    if callable(settings.scheduler):
        yield UNREPEATABLE, "a `scheduler` of your own"
    if settings.noise and plan.words_never_run_out:  # it draws from a stock that grows
        yield UNREPEATABLE, "`noise` with no `n_words`"


def _has_the_founders_state(run: Run, saved: Saved) -> bool:
    own, founders = capture(run.game), capture(run.founders_game((saved.parent or run).seed))
    names = ["n_live", "words", "counts", *(name for name in own if name.startswith("state."))]
    return all(np.array_equal(own[name], founders[name]) for name in names)


def _is_built_in(rule: Any) -> bool:
    return isinstance(rule, str) or (rule.name in RULES and RULES[rule.name] is rule)


class Limits:
    """Watches a run between its episodes for what its log cannot show.

    Attributes:
        found: For `UNLOGGED` and `UNREPEATABLE`, the first episode that it touches, and the cause.
    """

    def __init__(self, run: Run, names: list[Hashable]) -> None:
        self.found: dict[str, tuple[int, str]] = {}
        self._names = set(map(str, names))
        self._surroundings = _surroundings(run)
        self.accept_state(run)

    def check_start(self, run: Run, saved: Saved | None, saved_log: Mapping[str, Any]) -> None:
        """Note what the settings rule out, and the past of a loaded or a forked run."""
        is_on_record = "limits" in saved_log
        self.found = dict(saved_log.get("limits", {}))
        # Where no record was kept, the present settings are taken to have held from the start.
        first = run.episodes + 1 if is_on_record else 1
        for limit, cause in _limits_of_settings(run):
            self.found.setdefault(limit, (first, cause))
        self.check_commitment(run, first)
        if saved is None or UNLOGGED in self.found:
            return
        regroups = "groups" in saved.changes and "groups" in run.tabulator.heeds
        if run.episodes and (regroups or saved.changes & {*_TABLES}):
            self.found[UNLOGGED] = first, "a fork to other groups, similarities, rewards or costs"
            return
        rules = [one.plan.kinds[0].settings for one in (run, saved.parent or run)]
        if is_on_record and rules[0] == rules[1]:
            return
        if run.episodes == 0:
            if not _has_the_founders_state(run, saved):
                self.found[UNLOGGED] = first, _EDITS
        elif is_on_record:
            self.found[UNLOGGED] = first, "a fork to another rule or other options"
        elif saved_log:
            self.found[UNLOGGED] = first, "a checkpoint from an earlier release"
        else:
            self.found[UNLOGGED] = first, "episodes played before the log began"

    def _note(self, run: Run, limit: str, cause: str) -> None:
        self.found.setdefault(limit, (run.episodes + 1, cause))

    def at_the_end(self, stop_reason: str | None) -> dict[str, tuple[int, str]]:
        """Runs that stop once they agree leave only the slow ones in a log's later episodes."""
        if stop_reason in (None, "max-episodes", "end-of-contacts"):
            return self.found
        return self.found | {UNREPEATABLE: (1, "an `until` other than max-episodes")}

    def accept_state(self, run: Run) -> None:
        """The agents have changed only as the log shows."""
        self._edits = run.edits
        self.accept_words(run)

    def accept_words(self, run: Run) -> None:
        """An agent has come or gone, and with it the words that it holds."""
        self._words_held = int(run.game.counters[WORDS_HELD])

    def check(self, run: Run) -> None:
        """Note what a user's Python has done since the last episode."""
        # A call of `speak` counts as no edit, but may invent a word.
        if (run.edits, run.game.counters[WORDS_HELD]) != (self._edits, self._words_held):
            self._note(run, UNLOGGED, _EDITS)
        if _surroundings(run) != self._surroundings:
            self._note(run, UNLOGGED, _MOVES)
        if own_turns := run.overridden - _SAFE_METHODS:
            self._note(run, UNLOGGED, f"agents' own {min(own_turns)}()")
        if "next_pair" in run.overridden:
            self._note(run, UNREPEATABLE, "a next_pair() of your own")

    def check_commitment(self, run: Run, first: int) -> None:
        if run.roster.committed.any():
            self.found.setdefault(UNLOGGED, (first, "committed agents"))

    def check_newcomer(self, run: Run, name: Hashable) -> None:
        if str(name) in self._names:
            self._note(run, UNLOGGED, "a new agent with an earlier one's name")
        self._names.add(str(name))

    def check_change_of_size(self, run: Run) -> None:
        """Our rules read neither `age` nor `n_agents`, which a fit would have wrong from now on."""
        if not _is_built_in(run.plan.kinds[0].settings["rule"]):
            self._note(run, UNLOGGED, "agents who come or go under a rule of your own")
