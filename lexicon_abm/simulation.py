"""One run of the game, without Mesa. The model wraps one, and batch runs use it bare."""

import secrets
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from lexicon_abm.errors import LexiconError
from lexicon_abm.game import SCHEDULERS, books, state
from lexicon_abm.game.dealing import deal
from lexicon_abm.game.episode import Interlude, is_agreed, is_frozen, no_interlude, play_episode
from lexicon_abm.game.jit import is_ours
from lexicon_abm.game.loop import Loop, Scheduler, loop_for
from lexicon_abm.game.rule import Episode, Turns, learn_nothing
from lexicon_abm.game.schedulers import Contacts, alternate, built_in
from lexicon_abm.game.state import Game
from lexicon_abm.game.stream import derive_seed
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.networks.network import Network
from lexicon_abm.plan import Plan
from lexicon_abm.rules.settling import SETTLING

_BURST_SECONDS = 0.05


def fresh_seed() -> int:
    return secrets.randbits(48)


class Simulation:
    """The state of a run, and the two ways to advance it: compiled, or an episode at a time."""

    def __init__(self, plan: Plan, seed: int) -> None:
        settings, rule = plan.settings, plan.rule
        self.plan = plan
        self.network = plan.network(seed)
        self.game = Game(
            **state.allocate(
                plan.n_agents, plan.n_objects, plan.n_words, owners=rule.tracks_owners
            ),
            context_size=plan.context_size,
            resolution=plan.resolution,
            options=np.array(list((settings.rule_options or {}).values()), float),
            checked=True,
            starts_empty=rule.starts_empty,
            relearning=False,
            noise=0.0,
            anyone_stops_learning=False,
            stops_when_frozen=rule.freezes and settings.until != "max-episodes",
            stops_at_consensus=settings.until == "consensus",
        )
        self._overrides: set[str] = set()
        self._interlude: Interlude = no_interlude
        if settings.until == "settled":
            self._interlude = SETTLING[rule.turns]
        self._interlude_data: Any = 0
        self._burst = max(1, 2**18 // plan.context_size)
        self.connect(self.network)
        self._begin(seed)

    def restart(self, seed: int) -> None:
        """Become what `Simulation(plan, seed)` would be, in the arrays that are already there."""
        network = self.plan.network(seed)
        if network is not self.network:
            self.connect(network)
        self._begin(seed)

    def _begin(self, seed: int) -> None:
        self.seed = seed
        self.game.stream[0] = derive_seed(seed, "game", n_bytes=8)
        deal(self.game)

    def connect(self, network: Network) -> None:
        """Play on this network, which has the same nodes, from now on."""
        self.network, game = network, self.game
        game.tally[state.TURN] = 0
        self._assign_roles()
        scheduler = self.plan.settings.scheduler
        named = SCHEDULERS.index(scheduler) if isinstance(scheduler, str) else 0
        self.contacts = Contacts(network.outgoing, network.incoming, named)
        self._scheduler: Scheduler = scheduler if callable(scheduler) else built_in
        if scheduler == "round-robin" and game.n_agents == len(network.outgoing.members) == 2:
            self._scheduler = alternate
        self._compiled: tuple[Loop, Game] | None = None

    def _assign_roles(self) -> None:
        """Say whose rows have to freeze, and who has to agree, for the run to end."""
        roles, both = self.game.roles, state.PLAYS | state.CHANGES
        speakers_learn = self.plan.rule.learn_as_speaker is not learn_nothing or bool(
            self._overrides & {"learn_as_speaker", "talk_to"}
        )
        roles[:] = 0
        roles[self.network.outgoing.members] = both if speakers_learn else state.PLAYS
        roles[self.network.incoming.members] = both
        books.recount(self.game)

    def admit_overrides(self, methods: set[str]) -> None:
        """Take into account that these methods of the agents or the model are a user's."""
        if self.plan.settings.until == "settled":
            raise LexiconError(
                f"Nothing is known of when a game settles if {min(methods)} is overridden: set "
                "`until` to frozen."
            )
        if methods != self._overrides:
            self._overrides = methods
            self._assign_roles()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_compiled": None}

    @property
    def episodes(self) -> int:
        return int(self.game.tally[state.EPISODES])

    @property
    def stop_reason(self) -> str | None:
        """Why the run is over: "consensus", "frozen", "settled" or "max-episodes". Else None."""
        game = self.game
        if is_agreed(game):
            return "consensus"
        if is_frozen(game):
            return "frozen"
        if game.tally[state.SETTLED]:
            return "settled"
        return "max-episodes" if self.episodes >= self.plan.settings.max_episodes else None

    def snapshot(self) -> Snapshot:
        return Snapshot(self.game, self.network)

    def overwrite(self, agent: int, counts: state.Int32s) -> None:
        """Replace an agent's matrix by counts that have been checked."""
        books.overwrite(self.game, agent, counts)
        self.game.tally[state.SETTLED] = 0

    def compile(self) -> tuple[Loop, Game]:
        """Compile the loop now, or load it, rather than in the first call of `advance`."""
        if self._compiled is None:
            rule = self.plan.rule
            game = self.game._replace(checked=not all(map(is_ours, (*rule.turns, self._scheduler))))
            loop = loop_for(game, rule.turns, self._scheduler, self._interlude)
            try:
                loop(game, self.contacts, self._interlude_data, 0)
            except NumbaError as error:
                raise LexiconError(
                    f"Numba cannot compile the `rule` {rule.name} or the `scheduler`: keep to "
                    "numbers, arrays and @compilable helpers, or override a method of LexiconAgent "
                    "instead."
                ) from error
            self._compiled = loop, game
        return self._compiled

    def advance(self, episodes: int, watch: Callable[[int], None] | None = None) -> None:
        """Play so many episodes in the compiled loop, or fewer if the run ends.

        The loop returns several times a second, for Ctrl-C and to call `watch`. Where it does so
        has no effect on the run.
        """
        loop, game = self.compile()
        last = min(self.episodes + episodes, self.plan.settings.max_episodes)
        while True:
            burst_end, started = min(last, self.episodes + self._burst), time.perf_counter()
            loop(game, self.contacts, self._interlude_data, burst_end)
            if burst_end >= last or self.stop_reason:
                return
            pace = _BURST_SECONDS / max(time.perf_counter() - started, _BURST_SECONDS / 4)
            self._burst = max(1, int(self._burst * pace))
            if watch:
                watch(self.episodes)

    def next_pair(self) -> tuple[int, int]:
        """The scheduler's next speaker and hearer."""
        return self._scheduler(self.game, self.contacts)

    def play(self, speaker: int, hearer: int, turns: Turns) -> Episode:
        """Play one episode in Python, by the same functions that the loop compiles."""
        game = self.game
        episode = play_episode(game, turns, speaker, hearer)
        episode = episode._replace(context=episode.context.copy())
        if game.tally[state.EPISODES] >= game.tally[state.NEXT_INTERLUDE]:
            self._interlude(game, self.contacts, turns, self._interlude_data)
        return episode
