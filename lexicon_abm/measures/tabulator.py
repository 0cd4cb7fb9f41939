"""Computing a population's production and comprehension from the chances that agents declare."""

import warnings
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compile_errors import blame
from lexicon_abm._jit.compiling import Compiled
from lexicon_abm._jit.intrinsics import borrowed
from lexicon_abm._jit.user_code import assemble, is_all_ours
from lexicon_abm._utils.arrays import read_only
from lexicon_abm._utils.errors import LexiconError, UnknownBehaviourWarning
from lexicon_abm.game.chances import Chances, Pattern
from lexicon_abm.game.mixing import by_kind
from lexicon_abm.game.options import OptionTypes
from lexicon_abm.game.rule import Rule
from lexicon_abm.game.speech import (
    Distribution,
    Production,
    consensus,
    list_fallback_words,
    list_weighted_words,
    new_distribution,
    production_of,
    says_its_strongest_word,
)
from lexicon_abm.game.state import WORDS_HELD, Game, without_rule
from lexicon_abm.measures.behaviour import Behaviour
from lexicon_abm.measures.tabulating import (
    Comprehension,
    Tabulate,
    comprehension_from_function,
    comprehension_of,
    tabulation,
)

_HOW_A_RULE_DECLARES = "make its `{0}` with rulekit.{0}_by, or mark it with_chances"
_HOW_A_CLASS_DECLARES = (
    "define its {0}_chances, or write {0}_chances = LexiconAgent.{0}_chances beside a `{0}` that "
    "keeps those of the rule"
)


class Overrides(NamedTuple):
    """The agents who speak, or who interpret, by other chances than their rule's."""

    agents: frozenset[int]
    are_all: bool
    chances: Chances  # a user's Python
    undeclared: str | None  # a class that does not give them


def _steps_to_tabulate(game: Game, noise: float) -> int:
    n_rows = game.n_agents * game.n_objects
    return 8 * n_rows + 2 * int(game.counters[WORDS_HELD] if game.sparse else n_rows * game.n_words)


def _consensus_test(production: Production) -> Callable[[Game], bool]:
    def test_consensus(game: Game) -> bool:
        return consensus(production, borrowed(game), new_distribution(game.n_words))

    return test_consensus


def _steps_to_test(game: Game) -> int:
    return game.n_words  # as a rule, the first row that it looks at decides


class Tabulator:
    """It knows how to get each kind's chances. It never changes, so runs of a plan may share one.

    Attributes:
        speech_is_strongest_word: Whether every agent is sure of a word just where one is strongest.
        unknown_speech, unknown_hearing: Why some agent's chances cannot be known, or None.
    """

    def __init__(
        self,
        rules: Sequence[Rule],
        options: tuple[OptionTypes, ...],
        max_count: int,
        speakers: Overrides | None = None,
        hearers: Overrides | None = None,
    ) -> None:
        self.rules, self.option_types, self._max_count = rules, options, max_count
        self._speakers, self._hearers = speakers, hearers
        self.has_own_speakers, self.has_overrides = bool(speakers), bool(speakers or hearers)
        self.speech_is_strongest_word = not speakers and all(
            says_its_strongest_word(rule.speak, max_count) for rule in rules
        )
        self.unknown_speech = self._unknown("speak", speakers)
        self.unknown_hearing = self._unknown("interpret", hearers)
        self._has_warned = False

    def with_overrides(self, speakers: Overrides | None, hearers: Overrides | None) -> "Tabulator":
        return Tabulator(self.rules, self.option_types, self._max_count, speakers, hearers)

    def _unknown(self, turn: str, overrides: Overrides | None) -> str | None:
        """If some agent's chances at this turn are not declared, a clause that names the remedy."""
        if overrides and overrides.undeclared:
            owner, remedy = overrides.undeclared, _HOW_A_CLASS_DECLARES
        elif overrides and overrides.are_all:
            return None
        elif names := [rule.name for rule in self.rules if getattr(rule, turn).chances is None]:
            owner, remedy = f"the rule {names[0]}", _HOW_A_RULE_DECLARES
        else:
            return None
        return f"{owner} does not declare the chances with which it {turn}s: {remedy.format(turn)}."

    @cached_property
    def production(self) -> Production:
        """P(word | topic) of any agent."""
        speakers, overrides = [rule.speak for rule in self.rules], self._speakers
        of_kinds = (production_of(s.chances or Pattern.STRONGEST, s.invents) for s in speakers)
        by_rule = by_kind(tuple(of_kinds), self.option_types)
        if overrides is None:
            return by_rule

        def production(game: Game, agent: int, topic: int, into: Distribution) -> int:
            if agent not in overrides.agents:
                return int(by_rule(game, agent, topic, into))
            found = list_weighted_words(game, overrides.chances(game, agent, topic), into)
            return found or list_fallback_words(
                game, speakers[game.agents.kinds[agent]].invents, into
            )

        return production

    @cached_property
    def _comprehension(self) -> Comprehension:
        if self.unknown_hearing:
            return comprehension_of(None)
        of_kinds = (comprehension_of(rule.interpret.chances) for rule in self.rules)
        by_rule, overrides = by_kind(tuple(of_kinds), self.option_types), self._hearers
        if overrides is None:
            return by_rule
        own = comprehension_from_function(overrides.chances)

        def comprehension(game: Game, agent: int, *rest: Any) -> int:
            return int((own if agent in overrides.agents else by_rule)(game, agent, *rest))

        return comprehension

    @cached_property
    def tabulate(self) -> Tabulate:
        """For compiled code too, unless there are overrides."""
        if self.has_overrides:
            return tabulation(self.production, self._comprehension)
        return assemble(tabulation, self.production, self._comprehension, steps=_steps_to_tabulate)

    @cached_property
    def _test_consensus(self) -> Callable[[Game], bool]:
        if self._speakers:
            return _consensus_test(self.production)
        return assemble(_consensus_test, self.production, steps=_steps_to_test)

    @cached_property
    def _reads_counts_alone(self) -> bool:
        (rule, *others), has_overrides = self.rules, self.has_overrides
        are_patterns = (isinstance(turn.chances, Pattern) for turn in (rule.speak, rule.interpret))
        return all(are_patterns) and not (others or has_overrides)

    @cached_property
    def _calls_users_code(self) -> bool:
        chances = [turn.chances for rule in self.rules for turn in (rule.speak, rule.interpret)]
        return self.has_overrides or not all(map(is_all_ours, filter(callable, chances)))

    def _checksum(self, game: Game) -> int:
        """Of the rows. As read-only arrays they would have every helper compiled once more."""
        return (
            zlib.crc32(game.lexicons.rows.data, zlib.crc32(game.lexicons.pool.data))
            if self._calls_users_code
            else 0
        )

    def _call(self, function: Any, game: Game, *arguments: Any) -> Any:
        """Refuse a user's code that writes state or draws numbers, which would change the run."""
        if self._reads_counts_alone:
            return function(without_rule(game), *arguments)
        state = type(game.state)(*map(read_only, game.state)) if game.state else ()
        game, counter = game._replace(state=state), game.stream[0]
        try:
            answer = function(game, *arguments)
        except Exception as error:
            if not isinstance(function, Compiled):
                raise
            again = function.function
            blame("`rule`, asked for its chances,", error, lambda: again(game, *arguments))
        if game.stream[0] != counter:
            game.stream[0] = counter
            raise LexiconError("A function that gives chances must draw no random numbers.")
        return answer

    @property
    def absent_measures(self) -> str | None:
        """A sentence on those that are NaN for want of chances."""
        if self.unknown_speech:
            return f"Measures of what agents say are NaN, since {self.unknown_speech}"
        return self.unknown_hearing and f"Accuracy is NaN, since {self.unknown_hearing}"

    def behaviour(self, game: Game, noise: float) -> Behaviour:
        if self.absent_measures and not self._has_warned:
            self._has_warned = True
            warnings.warn(self.absent_measures, UnknownBehaviourWarning, stacklevel=2)
        if self.unknown_speech:
            return Behaviour(None, None, np.zeros(0, np.int64))
        before = self._checksum(game)
        says, hears, pairs = self._call(self.tabulate, game, noise)
        if self._checksum(game) != before:
            raise LexiconError(
                "A function that gives chances must change no counts, since measures call it too: "
                "invent in a `speak` under @with_chances, and learn in the learning turns."
            )
        return Behaviour(says, None if self.unknown_hearing else hears, pairs)

    def sees_consensus(self, game: Game) -> bool:
        """Whether all players are sure to say the same words, by their chances."""
        return bool(self._call(self._test_consensus, game))
