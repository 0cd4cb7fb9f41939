"""Computing a population's production and comprehension from the chances that agents declare."""

import warnings
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compile_errors import blame
from lexicon_abm._jit.compiling import Compiled
from lexicon_abm._jit.intrinsics import borrowed
from lexicon_abm._jit.user_code import assemble, is_all_ours
from lexicon_abm._utils.arrays import read_only
from lexicon_abm._utils.errors import LexiconError, UnknownBehaviourWarning
from lexicon_abm.game.chances import Chances, Pattern, draws_by_chances
from lexicon_abm.game.mixing import by_kind
from lexicon_abm.game.options import OptionTypes
from lexicon_abm.game.rule import Rule
from lexicon_abm.game.situation import clear_situation, restoring_situation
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
from lexicon_abm.game.state import WORDS_HELD, Game, Meanings, without_rule
from lexicon_abm.measures.behaviour import Behaviour
from lexicon_abm.measures.context_tables import (
    Contexts,
    guesses_by,
    guesses_of,
    tabulation_in_contexts,
)
from lexicon_abm.measures.pairwise import (
    Tables,
    averaged_over_partners,
    pair_by_pair,
    sure_with_all_partners,
)
from lexicon_abm.measures.rewards import as_payoffs, by_need, is_accuracy
from lexicon_abm.measures.tabulating import (
    Revalue,
    Tabulate,
    as_listed,
    comprehension_from_function,
    comprehension_of,
    list_nothing,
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
    with_own_draw: str | None  # a class that gives them, but does not leave the draw to us


def _steps_for_rows(game: Game, n_in_view: int) -> int:
    """A speaker who heeds the context may go through it for each topic."""
    n_rows = game.n_agents * game.n_objects
    n_words = int(game.counters[WORDS_HELD] if game.sparse else n_rows * game.n_words)
    return 8 * n_rows + 2 * n_words * (n_in_view if game.situation.heeds_context else 1)


def _steps_to_tabulate(game: Game, noise: float) -> int:
    for_utility = game.n_agents * game.meanings.utility.size
    return _steps_for_rows(game, game.n_objects) + for_utility


def _steps_in_contexts(game: Game, contexts: Contexts) -> int:
    return 2 * _steps_for_rows(game, game.context_size) * contexts.objects.size // game.n_objects


def _consensus_test(production: Production) -> Callable[[Game], bool]:
    def test_consensus(game: Game) -> bool:
        return consensus(production, borrowed(game), new_distribution(game.n_words))

    return test_consensus


def _steps_to_test(game: Game) -> int:
    return game.n_words  # as a rule, the first row that it looks at decides


class Tabulator:
    """It knows how to get each kind's chances. It never changes, so runs of a plan may share one.

    Attributes:
        heeds: What any rule or class of agent reads of the situation.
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
        heeds: frozenset[str] = frozenset(),
    ) -> None:
        self.rules, self.option_types, self._max_count = rules, options, max_count
        self._speakers, self._hearers = speakers, hearers
        self.heeds = heeds.union(*(rule.all_heeded for rule in rules))
        self._classes_heed = heeds
        self.has_own_speakers, self.has_overrides = bool(speakers), bool(speakers or hearers)
        self.speech_is_strongest_word = not speakers and all(
            says_its_strongest_word(rule.speak, max_count) for rule in rules
        )
        self.unknown_speech = self._unknown("speak", speakers)
        self.unknown_hearing = self._unknown("interpret", hearers)
        self._by_revalue: dict[Revalue, Tabulate] = {}
        self._warnings: set[str] = set()

    def with_overrides(
        self, speakers: Overrides | None, hearers: Overrides | None, heeds: frozenset[str]
    ) -> "Tabulator":
        return Tabulator(self.rules, self.option_types, self._max_count, speakers, hearers, heeds)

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

    @property
    def sure_production(self) -> Production:
        """It lists one word just if the agent is sure to say that."""
        is_by_partner = "partner" in self.heeds
        return sure_with_all_partners(self.production) if is_by_partner else self.production

    def _hearing(self, of_kinds: Iterable[Any], by_chances: Callable[[Chances], Any]) -> Any:
        """One function for any agent, from one for each kind and a maker of one for the others."""
        by_rule, overrides = by_kind(tuple(of_kinds), self.option_types), self._hearers
        if overrides is None:
            return by_rule
        own = by_chances(overrides.chances)

        def hearing(game: Game, agent: int, *rest: Any) -> int:
            return int((own if agent in overrides.agents else by_rule)(game, agent, *rest))

        return hearing

    @cached_property
    def _comprehension(self) -> Any:
        if self.unknown_hearing:
            return list_nothing
        of_kinds = (comprehension_of(rule.interpret.chances) for rule in self.rules)
        return self._hearing(of_kinds, comprehension_from_function)

    def _assemble(self, make: Any, *parts: Any, steps: Any = _steps_to_tabulate) -> Any:
        """For compiled code too, unless there are overrides."""
        return make(*parts) if self.has_overrides else assemble(make, *parts, steps=steps)

    def _for_all_pairs(self, tables: Tables) -> Tables:
        return pair_by_pair(tables) if "partner" in self.heeds else tables

    def _revalued(self, revalue: Revalue) -> Tabulate:
        if revalue not in self._by_revalue:
            tables = self._assemble(tabulation, self.production, self._comprehension, revalue)
            self._by_revalue[revalue] = self._for_all_pairs(tables)
        return self._by_revalue[revalue]

    @property
    def tabulate(self) -> Tabulate:
        """Two tables whose product is N times a pair's accuracy: S and R, unless by partner."""
        return self._revalued(as_listed)

    @cached_property
    def _tabulate_speech(self) -> Any:
        if "partner" not in self.heeds:
            return self.tabulate
        mean = averaged_over_partners(self.production)
        return self._assemble(tabulation, mean, list_nothing, as_listed, steps=None)

    def payoff_tables(self, meanings: Meanings) -> Tabulate:
        """As `tabulate`, for a pair's payoff."""
        return self._revalued(as_listed if is_accuracy(meanings) else as_payoffs)

    @cached_property
    def _tabulate_contexts(self) -> Tables:
        guesses = self._hearing((guesses_of(rule.interpret) for rule in self.rules), guesses_by)
        parts = tabulation_in_contexts, self.production, guesses
        return self._for_all_pairs(self._assemble(*parts, steps=_steps_in_contexts))

    @cached_property
    def _test_consensus(self) -> Callable[[Game], bool]:
        if self._speakers:
            return _consensus_test(self.sure_production)
        return assemble(_consensus_test, self.sure_production, steps=_steps_to_test)

    @property
    def hears_by_counts(self) -> bool:
        by_counts = all(isinstance(rule.interpret.chances, Pattern) for rule in self.rules)
        return by_counts and not self._hearers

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
        """With all objects in view and no partner, whatever episode is under way."""
        if not self.heeds:
            return self._call_read_only(function, game, *arguments)
        with restoring_situation(game):
            clear_situation(game)
            return self._call_read_only(function, game, *arguments)

    def _call_read_only(self, function: Any, game: Game, *arguments: Any) -> Any:
        """Refuse a user's code that writes state or draws numbers, which would change the run."""
        if self._reads_counts_alone:
            return function(without_rule(game), *arguments)
        state = type(game.state)(*map(read_only, game.state)) if game.state else ()
        game, counter = game._replace(state=state), game.stream[0]
        try:
            answer = function(game, *arguments)
        except Exception as error:
            if self.has_overrides and not isinstance(function, Compiled):
                raise
            blame("`rule`, asked for its chances,", error, lambda: function(game, *arguments))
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

    def _warn_once(self, sentence: str | None) -> None:
        if sentence and sentence not in self._warnings:
            self._warnings.add(sentence)
            warnings.warn(sentence, UnknownBehaviourWarning, stacklevel=3)

    def _tables(self, tabulate: Any, game: Game, argument: Any) -> Behaviour:
        self._warn_once(self.absent_measures)
        if self.unknown_speech:
            return Behaviour(None, None, np.zeros(0, np.int64))
        before = self._checksum(game)
        says, hears, pairs = self._call(tabulate, game, argument)
        if self._checksum(game) != before:
            raise LexiconError(
                "A function that gives chances must change no counts, since measures call it too: "
                "invent in a `speak` under @with_chances, and learn in the learning turns."
            )
        return Behaviour(says, None if self.unknown_hearing else hears, pairs)

    def behaviour(self, game: Game) -> Behaviour:
        """S and R. Where agents heed their partner, the mean S, and an empty R."""
        return self._tables(self._tabulate_speech, game, 0.0)

    def transmission(self, game: Game) -> Behaviour:
        return self._tables(self.tabulate, game, game.config.noise)

    def weighted_by_need(self, game: Game) -> Behaviour:
        return self._tables(self._revalued(by_need), game, game.config.noise)

    def payoffs(self, game: Game) -> Behaviour:
        return self._tables(self.payoff_tables(game.meanings), game, game.config.noise)

    def in_contexts(self, game: Game, contexts: Contexts) -> Behaviour:
        return self._tables(self._tabulate_contexts, game, contexts)

    def _with_unknown_draw(self) -> str | None:
        """A user's own draw has declared its chances with all in view, unless it heeds the context.

        They do not tell those among fewer objects: it may choose in proportion, or the best.
        """
        if self._hearers and self._hearers.with_own_draw and "context" not in self._classes_heed:
            return self._hearers.with_own_draw
        for rule in () if self._hearers and self._hearers.are_all else self.rules:
            hearer = rule.interpret
            is_declared = "context" in rule.all_heeded and callable(hearer.chances)
            if not (is_declared or draws_by_chances(hearer) or is_all_ours(hearer)):
                return f"the rule {rule.name}"
        return None

    def knows_guesses_in_context(self) -> bool:
        """If not, it warns and names the remedy."""
        unknown = self.absent_measures
        if not unknown and (owner := self._with_unknown_draw()):
            unknown = (
                f"context_accuracy is NaN, since {owner} has its own `interpret`, which may guess "
                'otherwise among fewer objects: list "context" in its `heeds`, and let a function '
                "give its chances for the objects in view."
            )
        self._warn_once(unknown)
        return not unknown

    def sees_consensus(self, game: Game) -> bool:
        """Whether all players are sure to say the same words, by their chances."""
        return bool(self._call(self._test_consensus, game))
