"""All that a run consists of: its arrays, its network and who is who, from its start or a save."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compile_errors import explain
from lexicon_abm._jit.references import with_n_words
from lexicon_abm._utils.arrays import Bools, Int32s, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.game import bookkeeping, saving, state
from lexicon_abm.game.fresh_rows import deal
from lexicon_abm.game.loop import assemble, for_each
from lexicon_abm.game.rows import words_so_far
from lexicon_abm.game.rule import do_nothing, learn_nothing
from lexicon_abm.game.rule_state import Hook, read_only
from lexicon_abm.game.schedulers import carry_round
from lexicon_abm.game.whole_rows import Lists, with_room, write_lists
from lexicon_abm.measures.observer import Observer
from lexicon_abm.measures.snapshot import Roster, Snapshot
from lexicon_abm.networks.moving import MovingNetwork, can_move
from lexicon_abm.networks.network import Network
from lexicon_abm.simulation import setting_up
from lexicon_abm.simulation.edge_changes import (
    EdgeChange,
    change_in_place,
    changed,
    pending_changes,
)
from lexicon_abm.simulation.groups import (
    assign_groups,
    choose_committed,
    kinds_of_groups,
    shuffled,
)
from lexicon_abm.simulation.labels import Labels
from lexicon_abm.simulation.lexicons import give_committed_lexicon, give_group_lexicons
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.turnover import Turnover, begin_turnover


class Saved(NamedTuple):
    network: Network
    arrays: saving.Arrays
    due: Sequence[EdgeChange] = ()  # to be made at once


class World:
    """The state of a run, and every change to it but play."""

    network: Network

    def __init__(self, plan: Plan, seed: int, saved: Saved | None = None) -> None:
        """Begin a run, or go on from a saved one."""
        self.plan, self.seed, self.game = plan, seed, setting_up.empty_game(plan)
        self.observer = Observer(plan.rules, plan.warned)
        self._overrides: set[str] = set()
        self._turnover: Turnover | None = None
        self._contact_order: Int64s | None = None
        self._is_in_episode = False
        self._derive()
        if saved is None:
            self._populate(plan.network(seed))
            self._begin()
        else:
            self._resume(saved)

    def _derive(self) -> None:
        """Set what a copy of the run makes for itself."""
        self.turns = setting_up.turns_of(self.plan)
        self._loop: Callable[[int], None] | None = None
        self._snapshot: Snapshot | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "turns": None, "_loop": None, "_snapshot": None}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        options = read_only(self.game.options_by_kind)  # copies of arrays are writeable again
        self.game = self.game._replace(options=options[0], options_by_kind=options)
        self._derive()

    def _use(self, game: state.Game) -> None:
        self._snapshot = None
        if game is not self.game:
            self.game, self._loop = game, None

    def note_edit(self) -> None:
        """Take in that rows or state may have changed."""
        tally, self._snapshot = self.game.tally, None
        if isinstance(self.network, MovingNetwork) and tally[state.LINK_CHANGES]:
            tally[state.LINK_CHANGES] = 0
            self.network.note_change()
        if tally[state.CRAMPED] and not self._is_in_episode:
            self._use(with_room(self.game, self._spare_cells))
            if isinstance(self.network, MovingNetwork) and self.network.is_cramped:
                self.network.make_room()
            self._set_contacts()

    @property
    def _spare_cells(self) -> int:
        return setting_up.spare_cells(self.plan)

    def restart(self, seed: int) -> None:
        """Become what `Simulation(plan, seed)` would be, in the arrays that are already there."""
        self.seed, network, n_words = seed, self.plan.network(seed), self.plan.n_words
        if self.game.n_words != n_words:
            self._use(self.game._replace(n_words=n_words, ever_held=np.zeros(n_words, np.bool_)))
        if network is not self.network or self.plan.has_committed:
            self._populate(network)
        self._begin()

    def _populate(
        self,
        network: Network,
        committed: Bools | None = None,
        after: int = 0,
        due: Sequence[EdgeChange] = (),
    ) -> None:
        """Place the agents on the network, in their groups."""
        settings, game = self.plan.settings, self.game
        if committed is None:
            committed = choose_committed(settings, network, self.seed)
        groups, names = assign_groups(settings, network)
        game.kinds[:] = kinds_of_groups(settings, names)[groups]
        keeps_counts = np.array([rule.keeps_counts for rule in self.plan.rules])[game.kinds]
        self.roster = Roster(groups, names, committed, keeps_counts)
        game.learns_until[:] = np.where(committed, 0, state.NEVER)
        self._pending = pending_changes(settings, network, after, due)
        self._connect(network)

    def _begin(self) -> None:
        plan, self.roster.founding = self.plan, None
        self.game.stream[0] = derive_seed(self.seed, "game", n_bytes=8)
        deal(self.game)
        self._use(with_room(self.game, self._spare_cells) if self.game.sparse else self.game)
        if plan.meetings and plan.settings.shuffle_contacts:
            self._contact_order = shuffled(len(plan.meetings.pairs), self.seed, "contacts")
            self._set_contacts()
        self._call(self.turns.at_birth, np.arange(plan.n_agents))
        if plan.settings.lexicons is not None:
            give_group_lexicons(self)
        if plan.has_committed:
            give_committed_lexicon(self)
        self._begin_turnover()

    def _call(self, hook: Hook, agents: Int64s) -> None:
        """Let the rule set these agents up, though they be committed."""
        if hook is not do_nothing:
            game = self.game._replace(anyone_stops_learning=False, stops_when_frozen=False)
            try:
                assemble(for_each, game, hook)(game, agents)
            except LexiconError:
                raise
            except Exception as error:
                cause = explain(error, lambda: for_each(hook)(game, agents), rehearsals=1)
                raise LexiconError(f"The `rule` {self.plan.name} {cause}") from error
            self.note_edit()

    def give(self, agents: Int64s, counts: Int32s) -> None:
        """Replace these agents' matrices by counts that have been checked."""
        self._use(write_lists(self.game, agents, Lists.of_matrix(counts)))
        self._call(setting_up.adoption_of(self.plan), agents)
        if len(countless := agents[~self.roster.keeps_counts[agents]]):
            write_lists(self.game, countless, Lists.of_matrix(np.zeros_like(counts)))
        self.game.tally[state.SETTLED] = self.game.tally[state.CONDITION_MET] = 0
        if self.game.sparse and not self._is_in_episode:
            self._use(with_room(self.game, self._spare_cells))

    def _begin_turnover(self, order: Int64s | None = None) -> None:
        if self.plan.settings.turnover:
            order = shuffled(self.plan.n_agents, self.seed, "deaths") if order is None else order
            self._death_order = order
            mortals = order[~self.roster.committed[order]]
            learning = (rule.learn_as_hearer for rule in self.plan.rules)
            guesses = not all(hasattr(learn, "ignores_guess") for learn in learning)
            self._turnover = begin_turnover(self.game, self.plan.settings, mortals, guesses)
            self._loop = None  # which holds the births of the run before

    def _note_founders(self) -> None:
        if self.episodes == 0 and self.observer.is_plain(self.game) and not self.game.state:
            self.roster.founding = self.game.rows[:, :, state.LEADER].copy()  # the same, sooner
        elif self.episodes == 0:
            self.roster.founding = self.snapshot().words_had

    def save(self) -> Saved:
        """All that the run's future depends on, besides its plan. Use it before playing on."""
        self._note_founders()
        founding: Any = self.roster.founding
        arrays = saving.capture(self.game) | {
            "committed": self.roster.committed,
            "founding_words": founding,
        }
        if turnover := self._turnover:
            arrays["death_order"] = order = self._death_order.copy()
            if turnover.oldest_first and turnover.rate > 1:  # then ages alone leave it open
                queue = np.roll(turnover.mortals, -self.game.tally[state.NEXT_OLDEST])
                order[~self.roster.committed[order]] = queue
        if self._contact_order is not None:
            arrays["contact_order"] = self._contact_order
        return Saved(self.network, arrays)

    def _resume(self, saved: Saved) -> None:
        arrays, n_agents = saved.arrays, self.plan.n_agents

        def optional(name: str, high: int, kind: type) -> Any:
            return (
                saving.checked(arrays, name, (n_agents,), high).astype(kind)
                if name in arrays
                else None
            )

        if saved.network.n_agents != n_agents:
            raise ValueError("its network and its settings differ in size")
        episodes = int(saving.checked(arrays, "episodes", (), state.NEVER))
        if self.plan.meetings and self.plan.settings.shuffle_contacts:
            n_contacts = len(self.plan.meetings.pairs)
            self._contact_order = saving.checked(
                arrays, "contact_order", (n_contacts,), n_contacts - 1
            )
        self._populate(saved.network, optional("committed", 1, bool), episodes, saved.due)
        game = saving.restore(self.game, arrays, len(saved.network.outgoing.members))
        self._use(with_room(game, self._spare_cells))
        shape, last = (n_agents, game.n_objects), game.n_words - 1
        founding = saving.checked(arrays, "founding_words", shape, last, state.NONE)
        self.roster.founding = founding.astype(np.int32)
        self._begin_turnover(optional("death_order", n_agents - 1, np.int64))
        self._change_due_edges()

    def change_edges(self, change: EdgeChange) -> None:
        if self.plan.settings.until == "settled":
            raise LexiconError("Edges cannot change in a run whose `until` is settled.")
        scheduler, change = self.plan.settings.scheduler, change.listed()
        if scheduler != "random-edge" and not self.plan.meetings and can_move(self.network):
            if not isinstance(self.network, MovingNetwork):
                self.network = MovingNetwork(self.network)
            if change_in_place(self.game, self.network, change):
                self._snapshot = None
                self._set_contacts()
                return
        if self.plan.meetings:
            raise LexiconError("Edges cannot change in a run that follows `contacts`.")
        network = changed(self.network, change)
        carry_round(self.game, self.network.outgoing, network.outgoing, scheduler)
        self._connect(network)

    def _change_due_edges(self) -> None:
        while self._pending and self._pending[0].at <= self.episodes:
            self.change_edges(self._pending.pop(0))
            if not self._pending:  # only now may the run end
                self._connect(self.network)

    def _connect(self, network: Network) -> None:
        """Play on this network, which has the same nodes, from now on."""
        settings, may_end = self.plan.settings, not self._pending
        until, moves = settings.until, settings.relinking or settings.swapping
        if moves and not can_move(network):
            raise LexiconError(
                "`relinking` and `swapping` need a network that is undirected, unweighted and not "
                "complete: choose a `topology`, or turn `weighted` off."
            )
        is_own_copy = moves or isinstance(network, MovingNetwork)  # which may be another run's
        self.network = MovingNetwork(network) if is_own_copy else network
        self._use(
            self.game._replace(
                stops_when_frozen=may_end and self.plan.can_freeze and until != "max-episodes",
                stops_at_consensus=may_end and until == "consensus",
            )
        )
        self._assign_roles()
        self._set_contacts()

    def _set_contacts(self) -> None:
        self.contacts, self._scheduler = setting_up.contacts_of(
            self.plan, self.network, self._contact_order
        )
        self._loop = None

    def _assign_roles(self) -> None:
        """Say whose rows have to freeze, and who has to agree, for the run to end."""
        game, rules, both = self.game, self.plan.rules, state.PLAYS | state.CHANGES
        speakers_learn = any(rule.learn_as_speaker is not learn_nothing for rule in rules) or bool(
            self._overrides & {"learn_as_speaker", "talk_to"}
        )
        game.roles[:] = 0
        game.roles[self.network.outgoing.members] = both if speakers_learn else state.PLAYS
        game.roles[self.network.incoming.members] = both
        game.roles[self.roster.committed] &= state.PLAYS
        game.roles[self.roster.committed] |= state.COMMITTED
        game.roles[np.array([rule.starts_empty for rule in rules])[game.kinds]] |= state.BORN_EMPTY
        bookkeeping.recount(state.without_state(game))

    def admit_overrides(self, methods: set[str]) -> None:
        """Take into account that these methods of the agents or the model are a user's."""
        if methods and self.plan.settings.until == "settled":
            raise LexiconError(
                f"Nothing is known of when a game settles if {min(methods)} is overridden: set "
                "`until` to frozen."
            )
        if methods != self._overrides:
            self._overrides, self._snapshot = methods, None
            if "learn_as_hearer" in methods and self._turnover:
                self._turnover = self._turnover._replace(guesses=True)
            if "interpret" in methods:
                self._use(self.game._replace(shuffles_context=True))
            self._assign_roles()

    @property
    def episodes(self) -> int:
        return int(self.game.tally[state.EPISODES])

    @property
    def labels(self) -> Labels:
        has_grown = self.game.n_words != self.plan.n_words
        labels = self.plan.labels
        return labels._replace(words=range(self.game.n_words)) if has_grown else labels

    def snapshot(self) -> Snapshot:
        """The same one until something changes, unless a user's Python may change unseen."""
        is_unseen = self.observer.own_speakers or self.observer.own_hearers or self._is_in_episode
        now = None if is_unseen else self._snapshot
        if now is None:
            game = self.game
            game = with_n_words(game, words_so_far(game)) if self._is_in_episode else game
            self._snapshot = now = Snapshot(game, self.network, self.roster, self.observer)
        return now
