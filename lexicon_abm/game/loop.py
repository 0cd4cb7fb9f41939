"""The main loop, which is put together from functions and then compiled as a whole.

In each episode the scheduler draws a pair, `meet` plays the rule's turns (for those two, or a
group), and the features' hooks follow. The loop returns at an ending, or when Python has to enlarge
an array. `contacts` is the network as the loop sees it.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from lexicon_abm._jit.compiling import Compiled, compilable
from lexicon_abm._jit.intrinsics import LANES, at, borrowed, is_compiled, prefetch, rarely
from lexicon_abm._jit.user_code import assemble
from lexicon_abm._utils.arrays import Int64s
from lexicon_abm.game.declared_state import AgentHook
from lexicon_abm.game.episode import (
    CACHED_AGENTS,
    AfterEpisode,
    Event,
    Meet,
    births_await_episode,
    is_frozen,
    meet_as_a_pair,
    strongest_words_agree,
)
from lexicon_abm.game.layout import holds_sets
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.schedulers import Contacts, Scheduler, alternate
from lexicon_abm.game.speech import Distribution, Production, consensus, first_player
from lexicon_abm.game.state import (
    BEGUN,
    DISAGREEING_AGENT,
    EPISODES,
    N_LIVE,
    NEEDS_RESIZE,
    NEVER,
    NEXT_BIRTH,
    NEXT_EVENT,
    NONE,
    SETTLED,
    START,
    Game,
)
from lexicon_abm.game.stream import peek_below

_INT32S_PER_CACHE_LINE = 16

ConsensusTest = Callable[[Game, Distribution, int, int], bool]
"""(game, a buffer, the two who have just talked or NONE) -> whether there is consensus."""


@compilable
def nothing_after(game: Game, contacts: Contacts, episode: Episode, data: Any) -> None:
    """Leave all as it is."""


@compilable
def no_event(game: Game, contacts: Contacts, turns: Turns, data: Any) -> int:
    return NEVER


@lru_cache(maxsize=64)
def chain_after_hooks(first: AfterEpisode, second: AfterEpisode, place: int) -> AfterEpisode:
    """Two hooks as one. The second gets the data at this place among all the hooks'."""

    @compilable
    def after_both(game: Game, contacts: Contacts, episode: Episode, data: Any) -> None:
        first(game, contacts, episode, data)
        second(game, contacts, episode, data[place])

    return after_both


@lru_cache(maxsize=16)
def chain_events(first: Event, second: Event, place: int) -> Event:
    """The same for events. The two are next due when the earlier one is."""

    @compilable
    def both_events(game: Game, contacts: Contacts, turns: Turns, data: Any) -> int:
        return min(first(game, contacts, turns, data), second(game, contacts, turns, data[place]))

    return both_events


@compilable
def consensus_by_strongest_words(
    game: Game, buffer: Distribution, speaker: int, hearer: int
) -> bool:
    return strongest_words_agree(game)


@cache
def consensus_by_speech(production: Production) -> ConsensusTest:
    """`production` lists P(word | topic) for one speaker."""

    @compilable
    def speech_agrees(game: Game, buffer: Distribution, speaker: int, hearer: int) -> bool:
        # Our rules (unlike users', which are `checked`) change only the two who talk. So consensus
        # can have arisen only if one is the last dissenter, or the one with whom all are compared.
        if speaker != NONE and not game.checked:
            last_disagreed = game.counters[DISAGREEING_AGENT], first_player(game)
            if speaker not in last_disagreed and hearer not in last_disagreed:
                return False
        return game.config.stops_at_consensus and consensus(production, game, buffer)

    return speech_agrees


@compilable
def _prefetch_next_pairs(game: Game, contacts: Contacts, stride: Any) -> None:
    """Start loading the memory of the episodes 2 and 4 ahead. A wrong guess changes nothing.

    It assumes `random-speaker` on a complete network: draws 1, 2 and 5 of an episode then choose
    the speaker, the hearer and the word. `stride` is how far the last episode moved the stream.
    """
    if len(contacts.outgoing.starts) == 0:
        soon, n_agents = game.stream[0] + stride + stride, game.n_agents
        later = soon + stride + stride  # a row has to be here before its words can be asked for
        prefetch(game.lexicons.rows[at(peek_below(later, 1, n_agents)), 0], 0)
        prefetch(game.lexicons.rows[at(peek_below(later, 2, n_agents - 1)), 0], 0)
        speaker, other = peek_below(soon, 1, n_agents), peek_below(soon, 2, n_agents - 1)
        row = game.lexicons.rows[at(speaker), 0]
        prefetch(game.lexicons.pool, row[START] + peek_below(soon, 5, int(row[N_LIVE])))
        row = game.lexicons.rows[at(other + int(other >= speaker)), 0]
        for place in range(
            0, (row[N_LIVE] | (LANES - 1)) + _INT32S_PER_CACHE_LINE, _INT32S_PER_CACHE_LINE
        ):
            prefetch(game.lexicons.pool, row[START] + place)


class _SpecialCases(NamedTuple):
    """Common settings for which the loop is compiled apart, without the branches for others."""

    as_in_the_paper: bool  # contexts of two, random rows, no noise, and everybody learns
    one_object: bool  # and rows that start empty
    minimal_naming_game: bool  # that, with no counts but 0 and 1: the minimal naming game


def special_cases_of(game: Game) -> _SpecialCases:
    """The facts about the game for which its loop is compiled apart."""
    is_plain = not (
        game.config.relearning or game.config.anyone_stops_learning or game.config.noise > 0
    )
    one_object = game.n_objects == 1 and game.context_size == 1 and game.config.starts_empty
    return _SpecialCases(
        is_plain and game.context_size == 2 and not game.config.starts_empty,
        one_object,
        is_plain and one_object and holds_sets(game),
    )


def _loop(
    cases: _SpecialCases,
    births: Event,
    scheduler: Scheduler,
    meet: Meet,
    after: AfterEpisode,
    event: Event,
    agrees: ConsensusTest,
    *rule_turns: Any,
) -> Callable[[Game, Contacts, Any, Distribution, int], None]:
    as_in_the_paper, one_object, minimal_naming_game = cases
    speak, interpret, learn_as_speaker, learn_as_hearer, at_birth, choose_topic = rule_turns
    has_hook, has_two_agents = after is not nothing_after, scheduler is alternate
    meets_in_pairs, has_births = meet is meet_as_a_pair, births is not no_event

    def play(game: Game, contacts: Contacts, data: Any, buffer: Distribution, last: int) -> None:
        game, contacts = borrowed(game), borrowed(contacts)
        data, buffer = borrowed(data), borrowed(buffer)
        # Past these the compiler knows the values, and drops every branch on them.
        if as_in_the_paper or minimal_naming_game:
            assert not game.config.relearning
            assert not game.config.anyone_stops_learning
            assert not game.config.noise > 0
        if as_in_the_paper:
            assert game.context_size == 2
            assert game.n_objects > 1
            assert not game.config.starts_empty
        if one_object:
            assert game.n_objects == 1
            assert game.context_size == 1
            assert game.config.starts_empty
        if minimal_naming_game:
            assert game.max_count == 1
        if has_two_agents:
            assert game.n_agents == 2
        turns = Turns(speak, interpret, learn_as_speaker, learn_as_hearer, at_birth, choose_topic)
        counters = game.counters
        only_births = has_births and counters[EPISODES] == last
        while (only_births or counters[EPISODES] < last) and not (
            counters[SETTLED]
            or counters[NEEDS_RESIZE]
            or is_frozen(game)
            or (
                not (has_births and births_await_episode(game)) and agrees(game, buffer, NONE, NONE)
            )
        ):
            before, end = game.stream[0], min(last, counters[NEXT_EVENT])
            if has_births:
                if counters[EPISODES] >= counters[NEXT_BIRTH]:
                    counters[NEXT_BIRTH] = births(game, contacts, turns, data)
                if only_births or counters[NEEDS_RESIZE]:
                    break
                # Births change agents who have not talked, so all must be tested after the episode.
                end = min(
                    end, counters[BEGUN] if births_await_episode(game) else counters[NEXT_BIRTH]
                )
            while counters[EPISODES] < end:
                if game.sparse and one_object and is_compiled() and game.n_agents > CACHED_AGENTS:
                    _prefetch_next_pairs(game, contacts, game.stream[0] - before)
                    before = game.stream[0]
                speaker, hearer = scheduler(game, contacts)
                meet(game, contacts, turns, after, data, speaker, hearer)
                # First: no test may read an invented word before the arrays have grown.
                if (game.sparse or has_hook) and rarely(counters[NEEDS_RESIZE]):
                    break
                if rarely(
                    is_frozen(game)
                    or agrees(game, buffer, speaker if meets_in_pairs else NONE, hearer)
                ):
                    break
            if counters[EPISODES] >= counters[NEXT_EVENT]:
                counters[NEXT_EVENT] = event(game, contacts, turns, data)

    return play


def loop_for(game: Game, *parts: Any) -> Compiled:
    """A function that plays until the game is over, needs resizing, or has had `last` episodes.

    If EPISODES == `last` on entry, it carries out the births that are due, and plays nothing. The
    parts are those of `_loop`.
    """
    return assemble(_loop, *parts, facts=special_cases_of(game))


def _for_each(hook: AgentHook) -> Callable[[Game, Int64s], None]:
    def call_for_each(game: Game, agents: Int64s) -> None:
        game = borrowed(game)
        for agent in agents:
            hook(game, int(agent))

    return call_for_each


def _cells_of(game: Game, agents: Int64s) -> int:
    return len(agents) * game.n_objects * (game.n_words + 2)


def for_each(hook: AgentHook) -> Compiled:
    """A function that calls the hook for some agents."""
    return assemble(_for_each, hook, steps=_cells_of)
