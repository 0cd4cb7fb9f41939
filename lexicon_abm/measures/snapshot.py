"""One moment of a run, with what several measures share computed once."""

import copy
import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._utils.arrays import Bools, Floats, Int32s, Int64s, read_only
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm.game.declared_state import named_arrays
from lexicon_abm.game.feature_state import FeatureState
from lexicon_abm.game.state import EPISODES, NONE, STRONGEST, Game
from lexicon_abm.game.whole_rows import read_counts
from lexicon_abm.measures import Measured
from lexicon_abm.measures.behaviour import Behaviour, likeliest, population_sums
from lexicon_abm.measures.tabulator import Tabulator
from lexicon_abm.networks.network import Network

Value = TypeVar("Value")

_HAS_GONE_ON = (
    "The run has gone on since this snapshot was taken: keep what you read from it, or a `fork` of "
    "the model, instead."
)


@dataclass
class Roster:
    """What a run knows of each agent that the loop does not need."""

    groups: Int64s  # each agent's, as a place in `group_names`
    group_names: list[Hashable]
    committed: Bools
    keeps_counts: Bools
    has_given_rows: Bools  # it was given a lexicon, and its `adopt_counts` has yet to be called
    founding: Int32s | None = None  # founder x object: its word, once play has begun

    @property
    def has_groups(self) -> bool:
        """Whether two or more have members."""
        return bool((self.groups != self.groups[0]).any())

    @classmethod
    def of_one_group(cls, n_agents: int) -> "Roster":
        """One group, in which nobody is committed."""
        nobody = np.zeros(n_agents, bool)
        return cls(np.zeros(n_agents, np.int64), [0], nobody, ~nobody, nobody.copy())


class Draws(NamedTuple):
    """What is known of how episodes are drawn."""

    scheduler: str | None  # None for a list or a user's code
    has_groups: bool
    has_guesses: bool
    has_random_topics: bool


class Validity:
    """A flag that a run shares with its present snapshots, and sets when it goes on."""

    has_ended = False


class Totals(NamedTuple):
    """Sums over the population. They are NaN where its behaviour is not known."""

    speech: Floats  # for each cell, how many agents would say it
    understood: Floats  # for each agent, its mean accuracy as hearer of all the others
    accuracy: float
    agreement: float
    words_in_use: float


def cached(compute: Callable[["Snapshot"], Value]) -> Callable[["Snapshot"], Value]:
    """Compute it once for a snapshot. On Python 3.11 cached_property locks out other threads."""

    @wraps(compute)
    def look_up(now: "Snapshot") -> Any:
        if now._validity.has_ended:
            raise LexiconError(_HAS_GONE_ON)
        cache = now._cache
        if compute not in cache:
            cache[compute] = compute(now)
        return cache[compute]

    return look_up


def needs_speech(measure: Callable[["Snapshot"], float]) -> Callable[["Snapshot"], float]:
    @wraps(measure)
    def measure_if_known(now: "Snapshot") -> float:
        return math.nan if now.behaviour.says is None else measure(now)

    return measure_if_known


class Snapshot(Measured):
    """The population as it is now. Keep what it returns, since it is void once play goes on.

    Attributes:
        counts: Agent x object x word, read-only.
        strongest_words: Agent x object, with -1 for a tie or no word.
        rule_state: The arrays that the rule declares, by name.
        episodes: How many have been played. Every measure is an attribute too.
    """

    def __init__(
        self,
        game: Game,
        network: Network,
        roster: Roster,
        tabulator: Tabulator,
        feature_state: FeatureState,
        draws: Draws,
        validity: Validity,
    ) -> None:
        self._game, self.network, self.roster = game, network, roster
        self.tabulator, self._feature_state, self._validity = tabulator, feature_state, validity
        self.draws = draws
        self.members: Any = slice(None)  # as an index into all agents
        self.n_agents, self.is_of_a_group = game.n_agents, False
        self._of_all: Snapshot | None = None
        self._cache: dict[Any, Any] = {}

    @property
    def game(self) -> Game:
        if self._validity.has_ended:
            raise LexiconError(_HAS_GONE_ON)
        return self._game

    def snapshot(self) -> "Snapshot":
        return self

    def group(self, name: Hashable) -> "Snapshot":
        """The same moment, for the measures of one group among its own members."""
        names = [str(known) for known in self.roster.group_names]
        if str(name) not in names:
            raise unknown("group", name, names)
        part = copy.copy(self)
        part._game, part._cache = self.game, {}
        part.members = np.flatnonzero(self.roster.groups == names.index(str(name)))
        part.n_agents, part.is_of_a_group, part._of_all = len(part.members), True, self.whole
        return part

    @property
    def whole(self) -> "Snapshot":
        return self._of_all or self

    @property
    def episodes(self) -> int:
        return int(self.game.counters[EPISODES])

    @property
    def strongest_words(self) -> Int32s:
        """Agent x object: the strongest word, or -1 where there is a tie or no word."""
        words = self.game.lexicons.rows[self.members, :, STRONGEST].copy()
        if not (keeps_counts := self.roster.keeps_counts[self.members]).all():
            words[~keeps_counts] = self.likeliest_words[~keeps_counts]
        return words

    @property
    def likeliest_words(self) -> Int32s:
        """Agent x object: the word that it is likeliest to say, or -1 for a tie or none known."""
        game = self.game
        if self.tabulator.speech_is_strongest_word:
            return game.lexicons.rows[self.members, :, STRONGEST].copy()
        if (says := self.behaviour.says) is None:
            return np.full((self.n_agents, game.n_objects), NONE, np.int32)
        return likeliest(says, *self.cells, game.n_objects)

    @property
    def known_words(self) -> Int32s:
        """The strongest words; the likeliest, if agents may know theirs by more than counts."""
        has_memory = self.game.state or self.tabulator.has_own_speakers
        return self.likeliest_words if has_memory else self.strongest_words

    @property
    def counts(self) -> Int32s:
        """Agent x object x word, read-only."""
        return read_only(read_counts(self.game, 0, self.game.n_agents)[self.members])

    @property
    def rule_state(self) -> SimpleNamespace:
        """The arrays that the rule declares, by name and read-only, with the agent first."""
        return self._members_part_of(named_arrays(self.game))

    def feature_state(self, name: str) -> SimpleNamespace | None:
        """The arrays that the feature of this `name` keeps, by their names; None if it is off."""
        if not self._feature_state.is_on(name):
            return None
        cells = self.game.agents.feature_cells
        return self._members_part_of(self._feature_state.arrays(cells, name))

    def _members_part_of(self, arrays: dict[str, NDArray[Any]]) -> SimpleNamespace:
        copies = {name: read_only(array[self.members].copy()) for name, array in arrays.items()}
        return SimpleNamespace(**copies)

    def _of_members(self, behaviour: Behaviour) -> Behaviour:
        says, hears = (table and table.of(self.members) for table in behaviour[:2])
        return Behaviour(says, hears, behaviour.pairs)

    @property
    @cached
    def behaviour(self) -> Behaviour:
        """What agents would say, and take words for."""
        if self._of_all:
            return self._of_members(self._of_all.behaviour)
        return self.tabulator.behaviour(self.game)

    @property
    @cached
    def transmission(self) -> Behaviour:
        """The same with noise and partners: S · R is the accuracy of what passes between agents."""
        if not (self.game.config.noise or "partner" in self.tabulator.heeds):
            return self.behaviour
        if self._of_all:
            return self._of_members(self._of_all.transmission)
        return self.tabulator.transmission(self.game)

    @property
    def cells(self) -> tuple[Int64s, Int64s]:
        """The object and the word of each cell of `behaviour`."""
        return np.divmod(self.behaviour.pairs, self.game.n_words + 1)

    @property
    @cached
    def totals(self) -> Totals:
        game, n_agents, (says, hears, pairs) = self.game, self.n_agents, self.behaviour
        if says is None:
            return Totals(np.zeros(0), np.full(n_agents, np.nan), math.nan, math.nan, math.nan)
        speech, understood, n_right, n_alike, n_said = population_sums(
            says, hears or says, pairs, game.n_words
        )
        n_pairs = (n_agents - 1) * game.n_objects or math.nan  # of another agent and an object
        agreement = float(n_alike) / (n_agents * n_pairs)
        if hears is None:
            return Totals(speech, np.full(n_agents, np.nan), math.nan, agreement, n_said)
        if self.transmission is not self.behaviour:
            _, understood, n_right, _, _ = population_sums(*self.transmission, game.n_words)  # type: ignore[arg-type]
        accuracy = float(n_right) / (n_agents * n_pairs)
        return Totals(speech, understood / n_pairs, accuracy, agreement, n_said)
