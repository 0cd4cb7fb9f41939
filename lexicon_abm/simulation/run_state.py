"""All that a run consists of: its arrays, network and features, from its start or from a save."""

from collections.abc import Mapping
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from lexicon_abm._jit.compile_errors import blame
from lexicon_abm._jit.intrinsics import with_n_words
from lexicon_abm._utils.arrays import Bools, Int32s, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.named_tuples import named_tuple
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.features.feature import Feature, Hooks, Saved
from lexicon_abm.game import bookkeeping, saving, state
from lexicon_abm.game.declared_state import AgentHook
from lexicon_abm.game.feature_state import saved_name
from lexicon_abm.game.fresh_rows import fill_rows
from lexicon_abm.game.loop import for_each
from lexicon_abm.game.rows import words_so_far
from lexicon_abm.game.rule import do_nothing, learn_nothing
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.situation import group_numbers, new_situation
from lexicon_abm.game.structure import Labels
from lexicon_abm.game.whole_rows import LiveLists, with_capacity, write_lists
from lexicon_abm.measures import Measure
from lexicon_abm.measures.pairwise import require_few_pairs
from lexicon_abm.measures.selection import select
from lexicon_abm.measures.snapshot import Draws, Roster, Snapshot, Validity
from lexicon_abm.measures.tabulator import Overrides, Tabulator
from lexicon_abm.networks.network import Network
from lexicon_abm.simulation import endings
from lexicon_abm.simulation.loop_parts import (
    Loop,
    LoopParts,
    loop_of,
    loop_parts,
    require_declared_slots,
)
from lexicon_abm.simulation.new_game import empty_game
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.settings import Settings

_LEARNING_METHODS = {"learn_as_speaker", "learn_as_hearer", "talk_to"}
_DERIVED = ("tabulator", "loop_parts", "loop")
_STANDARD_MEASURES = select(())


def stream_of(seed: int) -> int:
    """The state in which the run's random stream begins."""
    return derive_seed(seed, "game", n_bytes=8)


class RunState:
    """The state of a run, and every change to it but play. It shares only its plan with others.

    Attributes:
        measures: Those that a `burn_in` averages, by name.
        overridden: The methods of the agents or the model that a user has overridden.
        may_be_changed: Whether a user's own step or events may yet change agents or edges.
        edits: How often rows were changed outside an episode.
        needs_founding_words: False spares the time if the run is not saved, and takes only the
            standard measures.
    """

    needs_founding_words = True

    def __init__(self, plan: Plan, seed: int, saved: Saved | None = None) -> None:
        """Begin a run, or go on from a saved one."""
        self.plan, self.seed = plan, seed
        self.network = saved.network if saved else plan.network(seed)
        self.game = empty_game(plan, self.network.n_agents)
        self.roster = Roster.of_one_group(self.network.n_agents)
        parent = saved.parent if saved else None
        self.measures: Mapping[str, Measure] = parent.measures if parent else _STANDARD_MEASURES
        self.overridden: frozenset[str] = frozenset()
        self.may_be_changed = self.is_in_episode = False
        self.edits = 0
        self._overrides: tuple[Overrides | None, Overrides | None, frozenset[str]] = (
            None,
            None,
            frozenset(),
        )
        self._snapshot: Snapshot | None = None
        self._validity = Validity()

        if saved:
            self._restore_agents(saved.values)
        self.features: list[Feature] = [feature(self, saved) for feature in plan.features]
        self.roster.keeps_counts = plan.keeps_counts[self.game.agents.kinds]
        self.set_network(self.network)
        if saved:
            self._restore_game(saved)
        else:
            self.grow_buffers()
            self._create_founders()
        for feature in self.features:
            feature.start(self, saved)
        self.loop_parts  # noqa: B018 (what cannot be played is refused now)

    def _create_founders(self) -> None:
        self.game.stream[0] = stream_of(self.seed)
        if not self.plan.starts_empty:
            fill_rows(self.game)
        self.set_up_agents(self.plan.turns.at_birth, np.arange(self.plan.n_agents))

    def founders_game(self, seed: int) -> state.Game:
        """The game as a new run of this plan and that seed has it."""
        return RunState(self.plan, seed).game

    # Saving and copying

    def save(self) -> dict[str, Any]:
        """The `values` of a `Saved`. Not all are copies, so use them before playing on."""
        self.record_founding_words()
        values: dict[str, Any] = saving.capture(self.game)
        values |= {
            "founding_words": self.roster.founding,
            "groups": self.roster.groups,
            "group_names": self.roster.group_names,
            "committed": self.roster.committed,
            "may_revive": self.plan.may_revive,
        }
        for feature in self.features:
            values |= {saved_name(feature.name, key): v for key, v in feature.save(self).items()}
        return values | self.plan.feature_state.saved(self.game.agents.feature_cells)

    def _restore_agents(self, values: Mapping[str, Any]) -> None:
        """What features read as they are set up. They assign groups and commitment if not saved."""
        shape = (self.game.n_agents,)
        self.plan.feature_state.restore(self.game.agents.feature_cells, values)
        if "groups" in values:
            self.roster.group_names = names = list(values["group_names"])
            groups = saving.checked(values, "groups", shape, len(names) - 1)
            self.roster.groups = groups.astype(np.int64)
        if np.any(values.get("committed", False)):
            self.set_committed(saving.checked(values, "committed", shape, 1).astype(bool))

    def _restore_game(self, saved: Saved) -> None:
        self.set_game(saving.restore(self.game, saved.values, len(self.network.outgoing.members)))
        self.grow_buffers()
        shape = len(saved.values["founding_words"]), self.game.n_objects
        founding = saving.checked(saved.values, "founding_words", shape, self.game.n_words - 1, -1)
        self.roster.founding = founding.astype(np.int32)
        if saved.values.get("may_revive") and "until" not in saved.changes:
            self.allow_for_assigned_counts(revives=False)

    def __getstate__(self) -> dict[str, Any]:
        """Without what holds closures or views of the arrays, which is made again on demand."""
        kept = {name: value for name, value in vars(self).items() if name not in _DERIVED}
        return kept | {"_snapshot": None}

    def __setstate__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)
        # A copy of a read-only array can be written to, which is also another type to compile for.
        self.game = self.game._replace(
            options=named_tuple(self.plan.kinds[0].options),
            structure=named_tuple(self.plan.structure),
            meanings=self.plan.meanings,
        )

    # Reading

    @property
    def settings(self) -> Settings:
        return self.plan.settings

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

    @property
    def contacts(self) -> Contacts:
        return self.loop_parts.contacts

    def state_of(self, feature: Feature) -> SimpleNamespace:
        """Views of the feature's arrays by name. They are void once agents have come or gone."""
        cells = self.game.agents.feature_cells
        return SimpleNamespace(**self.plan.feature_state.arrays(cells, feature.name))

    @cached_property
    def tabulator(self) -> Tabulator:
        if any(self._overrides):
            return self.plan.tabulator.with_overrides(*self._overrides)
        return self.plan.tabulator

    def _hooks_of(self, feature: Feature) -> Hooks:
        hooks = feature.hooks(self)
        require_declared_slots(feature, hooks)
        arrays = vars(self.state_of(feature))
        if twice := arrays.keys() & hooks.data.keys():
            raise TypeError(f"{feature.name} has {min(twice)} as state and as data: rename one.")
        return hooks._replace(data={**arrays, **hooks.data})

    @cached_property
    def loop_parts(self) -> LoopParts:
        return loop_parts(self.plan, self.network, map(self._hooks_of, self.features))

    @cached_property
    def loop(self) -> Loop:
        return loop_of(self.plan, self.game, self.loop_parts, self.tabulator)

    @property
    def _draws(self) -> Draws:
        settings = self.settings
        is_listed = self.plan.listed_network or "next_pair" in self.overridden
        return Draws(
            scheduler=None if is_listed or callable(settings.scheduler) else settings.scheduler,
            has_groups=settings.group_size > 2,
            has_guesses=settings.exchange != "simultaneous",
            has_random_topics=settings.topic is None,
        )

    def snapshot(self) -> Snapshot:
        """The same one until something changes, unless a user's Python may change unseen."""
        if self._snapshot is None or self.tabulator.has_overrides or self.is_in_episode:
            game = self.game
            game = with_n_words(game, words_so_far(game)) if self.is_in_episode else game
            self._snapshot = Snapshot(
                game,
                self.network,
                self.roster,
                self.tabulator,
                self.plan.feature_state,
                self._draws,
                self._validity,
            )
        return self._snapshot

    def record_founding_words(self) -> None:
        """For `retention`. Users may edit the founders until the first episode."""
        if self.needs_founding_words and self.episodes == 0:
            self.roster.founding = self.snapshot().known_words

    # Keeping what is derived up to date

    def invalidate_snapshots(self) -> None:
        """Snapshots read the live arrays, so those taken so far must now refuse to answer."""
        if self._snapshot is not None:
            self._validity.has_ended = True
            self._validity, self._snapshot = Validity(), None

    def invalidate_loop_parts(self) -> None:
        """After a change to the network's arrays, the features' state or their hooks."""
        vars(self).pop("loop_parts", None)
        vars(self).pop("loop", None)
        self.invalidate_snapshots()
        self._renew_situation()

    def _renew_situation(self) -> None:
        """For what agents now heed, and the arrays in which groups and links now lie."""
        heeds, game = self.tabulator.heeds, self.game
        if heeds or game.situation is not state.UNHEEDED:
            groups = self.roster.groups
            if "groups" in heeds:
                groups = group_numbers(self.roster.group_names)[groups]
            new = new_situation(heeds, game.n_objects, groups, self.network.outgoing)
            if len(new.now) == len(game.situation.now):  # an episode may be under way
                new = new._replace(now=game.situation.now)
            self.game = game._replace(**state.situating(game.meanings, new))
        if "partner" in heeds:
            require_few_pairs(game.n_agents)

    def grow_buffers(self) -> None:
        """Make room in sparse rows for all words that may be added before Python is next asked."""
        if self.game.sparse:
            words = self.plan.n_objects + sum(feature.words_at_once for feature in self.features)
            every_pair = min(self.plan.n_objects * self.plan.n_words, 2**15)
            self.set_game(with_capacity(self.game, 16 * (256 + 3 * every_pair + words)))
        self.game.counters[state.NEEDS_RESIZE] = 0

    def after_edit(self) -> None:
        """Call this whenever rows, state or links may have changed."""
        self.invalidate_snapshots()
        if not self.is_in_episode:
            if self.network.sync_with(self.game):
                self.invalidate_loop_parts()
            if self.game.counters[state.NEEDS_RESIZE]:
                self.grow_buffers()

    def assign_roles(self, agents: Any = slice(None)) -> None:
        """Work out who has to agree (`IS_PLAYER`), and whose rows have to freeze (`CAN_CHANGE`)."""
        game, rules, both = self.game, self.plan.rules, state.IS_PLAYER | state.CAN_CHANGE
        roles, network = np.full_like(game.agents.roles[agents], both), self.network
        if not network.is_complete:
            speakers_learn = (
                any(rule.learn_as_speaker is not learn_nothing for rule in rules)
                or any(feature.speakers_hear for feature in self.features)
                or self.overridden & {"learn_as_speaker", "talk_to"}
            )
            speaks, hears = (
                links.ends[agents] > links.starts[agents]
                for links in (network.outgoing, network.incoming)
            )
            roles[~hears] = speaks[~hears] * (both if speakers_learn else state.IS_PLAYER)
        if game.config.anyone_stops_learning:
            committed = self.roster.committed[agents]
            roles[committed] = roles[committed] & state.IS_PLAYER | state.COMMITTED
        if game.config.starts_empty:
            starts_empty = np.array([rule.starts_empty for rule in rules])
            roles[starts_empty[game.agents.kinds[agents]]] |= state.BORN_EMPTY
        bookkeeping.set_roles(game, agents, roles)

    # Changing

    def set_game(self, game: state.Game) -> None:
        if game is not self.game:
            self.game = game
            vars(self).pop("loop", None)
        self.invalidate_snapshots()

    def configure(self, **changes: Any) -> None:
        """Change fields of the game's `Config`."""
        self.set_game(state.configured(self.game, **changes))

    def set_network(self, network: Network) -> None:
        """Play on this network, which has the same nodes, from now on."""
        for feature in self.features:
            network = feature.adapt(network)
        self.network = network
        until = self.settings.until
        may_end = not any(feature.delays_ending for feature in self.features)
        self.configure(
            stops_when_frozen=may_end and self.plan.can_freeze and until != "max-episodes",
            stops_at_consensus=may_end and until == "consensus",
        )
        self.assign_roles()
        self.invalidate_loop_parts()

    def set_committed(self, committed: Bools) -> None:
        """Say which agents are committed, while the run is being set up."""
        self.roster.committed = committed
        self.game.agents.learns_until[committed] = 0
        self.configure(anyone_stops_learning=True)

    def set_up_agents(self, hook: AgentHook, agents: Int64s) -> None:
        """Call the rule's `at_birth` or `adopt` for these agents, even for committed ones."""
        if hook is not do_nothing:
            game, call = state.configured(self.game, is_setting_up=True), for_each(hook)
            try:
                call(game, agents)
            except Exception as error:
                blame(f"`rule` {self.plan.name}", error, lambda: call.function(game, agents))
            self.after_edit()

    def set_counts(self, agents: Int64s, counts: Int32s) -> None:
        """Replace these agents' matrices by counts that have been checked."""
        self.set_game(write_lists(self.game, agents, LiveLists.of_matrix(counts)))
        self.set_up_agents(self.plan.adopt, agents)
        self.roster.has_given_rows[agents] = True
        if len(without_counts := agents[~self.roster.keeps_counts[agents]]):
            write_lists(self.game, without_counts, LiveLists.of_matrix(np.zeros_like(counts)))
        self.game.counters[state.SETTLED] = self.game.counters[state.CONDITION_MET] = 0
        if not self.is_in_episode:
            self.grow_buffers()

    def allow_for_assigned_counts(self, *, revives: bool) -> None:
        """A user's method has assigned counts, so a row with one live word may yet change."""
        plan = endings.with_assigned_counts(self.plan, revives=revives)
        if plan is not self.plan:
            self.plan = plan
            self.set_network(self.network)

    def set_overrides(
        self,
        methods: frozenset[str],
        speakers: Overrides | None,
        hearers: Overrides | None,
        heeds: frozenset[str],
    ) -> None:
        """Take into account that these methods of the agents or the model are a user's.

        `heeds` is what their classes read of the situation.
        """
        if (methods, (speakers, hearers, heeds)) == (self.overridden, self._overrides):
            return
        if methods and self.settings.until == "settled":
            raise LexiconError(
                f"Nothing is known of when a game settles if {min(methods)} is overridden: set "
                "`until` to frozen."
            )
        plan = self.plan
        starts_frozen = self.episodes == 0 and not self.game.counters[state.UNFROZEN_ROWS]
        if methods & _LEARNING_METHODS and starts_frozen:
            plan = endings.frozen_before_any_learning(plan)
        tabulator = self.plan.tabulator.with_overrides(speakers, hearers, heeds)
        self.plan = endings.with_observable_ending(plan, tabulator)
        self.overridden, self._overrides = methods, (speakers, hearers, heeds)
        vars(self).pop("tabulator", None)
        if "interpret" in methods:
            self.configure(shuffles_context=True)
        self.set_network(self.network)
        self.loop_parts  # noqa: B018
