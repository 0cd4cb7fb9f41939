"""All that a run consists of: its arrays, network and features, from its start or a save."""

from functools import cached_property
from typing import Any

import numpy as np

from lexicon_abm._jit.compile_errors import blame
from lexicon_abm._jit.intrinsics import with_n_words
from lexicon_abm._utils.arrays import Int32s, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.features.feature import Feature, Saved
from lexicon_abm.features.groups import Groups
from lexicon_abm.features.labels import Labels
from lexicon_abm.features.minorities import Minority
from lexicon_abm.game import bookkeeping, saving, state
from lexicon_abm.game.fresh_rows import fill_rows
from lexicon_abm.game.loop import for_each
from lexicon_abm.game.rows import words_so_far
from lexicon_abm.game.rule import do_nothing, learn_nothing
from lexicon_abm.game.rule_state import Hook, named_tuple
from lexicon_abm.game.whole_rows import Lists, with_capacity, write_lists
from lexicon_abm.measures import Measure
from lexicon_abm.measures.selection import select
from lexicon_abm.measures.snapshot import Moment, Roster, Snapshot
from lexicon_abm.measures.tabulator import Overrides, Tabulator
from lexicon_abm.networks.network import Network
from lexicon_abm.simulation import endings, setting_up
from lexicon_abm.simulation.plan import Plan

_LEARNING = {"learn_as_speaker", "learn_as_hearer", "talk_to"}
_STANDARD = select(())


class RunState:
    """The state of a run, and every change to it but play. It shares only its plan with others.

    Attributes:
        overridden: The turns that agents or the model take in a user's Python.
        may_be_changed: Whether a user's own step or events may yet change agents or edges.
        edits: How often rows were changed outside an episode.
        measures: Those that a `burn_in` has averaged, by name.
    """

    def __init__(self, plan: Plan, seed: int, saved: Saved | None = None) -> None:
        """Begin a run, or go on from a saved one."""
        self.plan, self.seed = plan, seed
        self.network = saved.network if saved else plan.network(seed)
        self.game = setting_up.empty_game(plan, self.network.n_agents)
        self.roster = Roster.of_strangers(self.network.n_agents)
        self.overridden: frozenset[str] = frozenset()
        self.may_be_changed = False
        self.is_in_episode, self.edits = False, 0
        parent = saved.parent if saved else None
        self.measures: dict[str, Measure] = parent.measures if parent else _STANDARD
        self._own_choosers: tuple[Overrides | None, Overrides | None] = None, None
        self._moment = Moment()
        self._snapshot: Snapshot | None = None

        assigned = [part for part in (Groups, Minority) if saved and part.outlasts(saved)]
        kinds = dict.fromkeys([*assigned, *plan.features])
        self.features: list[Feature] = [kind(self, saved) for kind in kinds]
        self.roster.keeps_counts = plan.keeps_counts[self.game.agents.kinds]
        self.set_network(self.network)
        if saved:
            self._restore(saved)
        else:
            self._deal()
        for part in self.features:
            part.start(self, saved)
        self.loop_parts  # noqa: B018 (what cannot be played is refused now)

    def __getstate__(self) -> dict[str, Any]:
        made_again = ("tabulator", "loop_parts")
        return {n: v for n, v in vars(self).items() if n not in made_again} | {"_snapshot": None}

    def __setstate__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)
        # A copy of a read-only array can be written to, which is also another type to compile for.
        self.game = self.game._replace(structure=named_tuple(self.plan.structure))

    def _deal(self) -> None:
        self.game.stream[0] = derive_seed(self.seed, "game", n_bytes=8)
        if not all(rule.starts_empty for rule in self.plan.rules):
            fill_rows(self.game)
        self.grow_buffers()
        self.call(self.plan.turns.at_birth, np.arange(self.plan.n_agents))

    def _restore(self, saved: Saved) -> None:
        self.set_game(saving.restore(self.game, saved.values, len(self.network.outgoing.members)))
        self.grow_buffers()
        shape = len(saved.values["founding_words"]), self.game.n_objects
        last = self.game.n_words - 1
        self.roster.founding = saved.whole("founding_words", shape, last, -1).astype(np.int32)
        if saved.values.get("may_revive") and "until" not in saved.changes:
            self._change_plan(endings.with_assigned_counts(self.plan, revives=False))

    def save(self) -> dict[str, Any]:
        """The `values` of a `Saved`. Not all are copies, so use them before playing on."""
        self.record_founding_words()
        roster = self.roster
        values: dict[str, Any] = saving.capture(self.game) | {"founding_words": roster.founding}
        values |= {name: getattr(roster, name) for name in ("groups", "group_names", "committed")}
        for part in self.features:
            values |= part.save(self)
        return values | {"may_revive": self.plan.may_revive}

    @cached_property
    def tabulator(self) -> Tabulator:
        if any(self._own_choosers):
            return self.plan.tabulator.with_overrides(*self._own_choosers)
        return self.plan.tabulator

    @cached_property
    def loop_parts(self) -> setting_up.LoopParts:
        return setting_up.wire(self)

    def invalidate_loop_parts(self) -> None:
        """Take in that the network's arrays, or the functions that play, have changed."""
        vars(self).pop("loop_parts", None)
        self.invalidate_snapshots()

    def invalidate_snapshots(self) -> None:
        """End the moment of which snapshots were taken."""
        if self._snapshot is not None:
            self._moment.has_passed = True
            self._moment, self._snapshot = Moment(), None

    def set_game(self, game: state.Game) -> None:
        self.game = game
        self.invalidate_snapshots()

    def grow_buffers(self) -> None:
        if self.game.sparse:
            words = self.plan.n_objects + sum(part.words_at_once for part in self.features)
            every_pair = min(self.plan.n_objects * self.plan.n_words, 2**15)
            self.set_game(with_capacity(self.game, 16 * (256 + 3 * every_pair + words)))
        self.game.counters[state.NEEDS_RESIZE] = 0

    def after_edit(self) -> None:
        """Take in that rows, state or links may have changed."""
        self.invalidate_snapshots()
        if not self.is_in_episode:
            if self.network.sync_with(self.game):
                self.invalidate_loop_parts()
            if self.game.counters[state.NEEDS_RESIZE]:
                self.grow_buffers()

    def call(self, hook: Hook, agents: Int64s) -> None:
        """Let the rule set these agents up, though they be committed."""
        if hook is not do_nothing:
            game = state.configured(self.game, is_setting_up=True)
            call = for_each(hook)
            try:
                call(game, agents)
            except Exception as error:
                blame(f"`rule` {self.plan.name}", error, lambda: call.function(game, agents))
            self.after_edit()

    def set_counts(self, agents: Int64s, counts: Int32s) -> None:
        """Replace these agents' matrices by counts that have been checked."""
        self.set_game(write_lists(self.game, agents, Lists.of_matrix(counts)))
        self.call(self.plan.adopt, agents)
        self.roster.has_given_rows[agents] = True
        if len(countless := agents[~self.roster.keeps_counts[agents]]):
            write_lists(self.game, countless, Lists.of_matrix(np.zeros_like(counts)))
        self.game.counters[state.SETTLED] = self.game.counters[state.CONDITION_MET] = 0
        if not self.is_in_episode:
            self.grow_buffers()

    def record_founding_words(self) -> None:
        if self.episodes == 0:
            self.roster.founding = self.snapshot().known_words

    def set_network(self, network: Network) -> None:
        """Play on this network, which has the same nodes, from now on."""
        for part in self.features:
            network = part.adapt(network)
        until, may_end = self.plan.settings.until, not any(p.delays_ending for p in self.features)
        self.network, self.game = (
            network,
            state.configured(
                self.game,
                stops_when_frozen=may_end and self.plan.can_freeze and until != "max-episodes",
                stops_at_consensus=may_end and until == "consensus",
            ),
        )
        self.assign_roles()
        self.invalidate_loop_parts()

    def assign_roles(self, agents: Any = slice(None)) -> None:
        """Say whose rows have to freeze, and who has to agree, for the run to end."""
        game, rules, both = self.game, self.plan.rules, state.PLAYS | state.CHANGES
        speakers_learn = (
            any(rule.learn_as_speaker is not learn_nothing for rule in rules)
            or any(part.speakers_hear for part in self.features)
            or self.overridden & {"learn_as_speaker", "talk_to"}
        )
        roles, network = np.full_like(game.agents.roles[agents], both), self.network
        if not network.is_complete:
            speaks, hears = (
                links.ends[agents] > links.starts[agents]
                for links in (network.outgoing, network.incoming)
            )
            roles[~hears] = speaks[~hears] * (both if speakers_learn else state.PLAYS)
        if game.config.anyone_stops_learning:
            committed = self.roster.committed[agents]
            roles[committed] = roles[committed] & state.PLAYS | state.COMMITTED
        if game.config.starts_empty:
            roles[np.array([r.starts_empty for r in rules])[game.agents.kinds[agents]]] |= (
                state.BORN_EMPTY
            )
        bookkeeping.set_roles(game, agents, roles)

    def _change_plan(self, plan: Plan) -> None:
        if plan is not self.plan:
            self.plan = plan
            self.set_network(self.network)

    def note_assignment(self, *, revives: bool) -> None:
        """A user's turn has assigned counts, so a row with one live word may yet change."""
        self._change_plan(endings.with_assigned_counts(self.plan, revives=revives))

    def set_overrides(
        self, methods: frozenset[str], speakers: Overrides | None, hearers: Overrides | None
    ) -> None:
        """Take into account that these methods of the agents or the model are a user's."""
        if (methods, (speakers, hearers)) == (self.overridden, self._own_choosers):
            return
        if methods and self.plan.settings.until == "settled":
            raise LexiconError(
                f"Nothing is known of when a game settles if {min(methods)} is overridden: set "
                "`until` to frozen."
            )
        tabulator = self.plan.tabulator.with_overrides(speakers, hearers)
        plan = self.plan
        if methods & _LEARNING and self.episodes == 0 and not self.game.counters[state.OPEN_ROWS]:
            plan = endings.frozen_before_any_learning(plan)
        self.plan = endings.seen_by(plan, tabulator)
        self.overridden, self._own_choosers = methods, (speakers, hearers)
        vars(self).pop("tabulator", None)
        if "interpret" in methods:
            self.set_game(state.configured(self.game, shuffles_context=True))
        self.set_network(self.network)
        self.loop_parts  # noqa: B018

    @property
    def episodes(self) -> int:
        return int(self.game.counters[state.EPISODES])

    @property
    def births_are_due(self) -> bool:
        """Whether the next episode begins with some."""
        return bool(self.game.counters[state.EPISODES] >= self.game.counters[state.NEXT_BIRTH])

    @property
    def labels(self) -> Labels:
        has_grown = self.game.n_words != self.plan.n_words
        labels = self.plan.labels
        return labels._replace(words=range(self.game.n_words)) if has_grown else labels

    def snapshot(self) -> Snapshot:
        """The same one until something changes, unless a user's Python may change unseen."""
        if self._snapshot is None or self.tabulator.has_overrides or self.is_in_episode:
            game = self.game
            game = with_n_words(game, words_so_far(game)) if self.is_in_episode else game
            self._snapshot = Snapshot(game, self.network, self.roster, self.tabulator, self._moment)
        return self._snapshot
