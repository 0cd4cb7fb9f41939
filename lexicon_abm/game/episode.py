"""One episode, and the test of whether another follows. Compiled or not, this is the game."""

from collections.abc import Callable
from typing import Any

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import as_guess, at, prefetch, rarely, whole_number
from lexicon_abm._utils.arrays import Int64s
from lexicon_abm.game.contexts import draw_context, drawn_context
from lexicon_abm.game.meanings import utility
from lexicon_abm.game.rows import check_word
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.situation import clear_situation, set_context, set_partners
from lexicon_abm.game.state import (
    AGREED_OBJECTS,
    BEGUN,
    EPISODES,
    HEARER_PLACE,
    NONE,
    PEAK_WORDS_HELD,
    SUCCESSES,
    UNFROZEN_ROWS,
    WORDS_HELD,
    Game,
)
from lexicon_abm.game.stream import below, uniform

CACHED_AGENTS = 1000  # about as many as a processor's cache holds

Event = Callable[[Game, Contacts, Turns, Any], int]
"""Work between episodes, with its own data. It does what is due, and returns when it is next."""

AfterEpisode = Callable[[Game, Contacts, Episode, Any], None]
"""It is called for each hearer, once all have learned."""

Meet = Callable[[Game, Contacts, Turns, AfterEpisode, Any, int, int], Episode]
"""Plays one episode of the scheduler's speaker and hearer, and any others who join them."""


@compilable
def _prefetch_row(game: Game, agent: int, obj: int) -> None:
    row = game.lexicons.rows[at(agent), at(obj)]
    prefetch(row, 0)
    prefetch(row, len(row) // 2)
    prefetch(row, len(row) - 1)


@compilable
def hear(game: Game, word: int) -> int:
    """The word as it arrives: with probability `noise`, any other."""
    if rarely(game.config.noise > 0) and uniform(game.stream) < game.config.noise:
        other = below(game.stream, game.n_words - 1)
        return other + int(other >= word)
    return word


@compilable
def say(game: Game, turns: Turns, speaker: int, topic: int) -> int:
    word = whole_number(turns.speak(game, speaker, topic), "speak")
    check_word(game, word)
    return word


@compilable
def _checked_guess(game: Game, guess: int) -> int:
    if game.checked and rarely(not NONE <= guess < game.n_objects):
        raise IndexError("A guess is an object, numbered from 0 to n_objects - 1, or NONE.")
    return as_guess(guess)


@compilable
def guess_of(game: Game, turns: Turns, hearer: int, word: int, context: Int64s) -> int:
    guess = turns.interpret(game, hearer, word, context)
    return _checked_guess(game, whole_number(guess, "interpret"))


@compilable
def check_pair(game: Game, speaker: int, hearer: int) -> None:
    if game.checked and rarely(
        speaker == hearer or not (0 <= speaker < game.n_agents and 0 <= hearer < game.n_agents)
    ):
        raise IndexError("An episode takes two different agents, numbered below n_agents from 0.")


@compilable
def _prefetch_rows(game: Game, speaker: int, topic: int, hearer: int) -> None:
    """Wait for main memory once, rather than for each part of each row in turn."""
    if not game.sparse and game.n_objects > 1 and rarely(game.n_agents > CACHED_AGENTS):
        _prefetch_row(game, speaker, topic)
        for place in range(game.context_size):
            _prefetch_row(game, hearer, game.object_order[place])


@compilable
def still_learns(game: Game, agent: int) -> bool:
    return not game.config.anyone_stops_learning or bool(
        game.counters[EPISODES] < game.agents.learns_until[at(agent)]
    )


@compilable
def learn(game: Game, turns: Turns, episode: Episode) -> None:
    if still_learns(game, episode.speaker):
        turns.learn_as_speaker(game, episode)
    if still_learns(game, episode.hearer):
        turns.learn_as_hearer(game, episode)


@compilable
def count_episode(game: Game, successes: int) -> None:
    counters = game.counters
    counters[EPISODES] += 1
    counters[SUCCESSES] += successes
    if game.config.starts_empty and game.sparse:  # where a new peak is too common for a branch
        counters[PEAK_WORDS_HELD] = max(counters[PEAK_WORDS_HELD], counters[WORDS_HELD])
    elif game.config.starts_empty and rarely(counters[WORDS_HELD] > counters[PEAK_WORDS_HELD]):
        counters[PEAK_WORDS_HELD] = counters[WORDS_HELD]


@compilable
def meet_as_a_pair(
    game: Game,
    contacts: Contacts,
    turns: Turns,
    after: AfterEpisode,
    data: Any,
    speaker: int,
    hearer: int,
) -> Episode:
    """The speaker names a topic in a fresh context, the hearer guesses, and both learn."""
    check_pair(game, speaker, hearer)
    topic = draw_context(game, turns.choose_topic(game, speaker))
    context = drawn_context(game)
    _prefetch_rows(game, speaker, topic, hearer)
    set_context(game, context)
    set_partners(game, speaker, hearer)
    word = say(game, turns, speaker, topic)
    heard = hear(game, word)
    guess = guess_of(game, turns, hearer, heard, context)
    reward = utility(game, topic, guess)
    episode = Episode(speaker, hearer, context, topic, word, heard, guess, NONE, True, reward)
    learn(game, turns, episode)
    clear_situation(game)
    count_episode(game, int(guess == topic))
    after(game, contacts, episode, data)
    return episode


@compilable
def is_first_hearer(game: Game) -> bool:
    """In an `after` hook, which is called for each hearer: True once for each episode."""
    return bool(game.counters[HEARER_PLACE] == 0)


@compilable
def births_await_episode(game: Game) -> bool:
    """Whether the next episode's births have taken place. A run cannot end before it is played."""
    return bool(game.counters[BEGUN] > game.counters[EPISODES])


@compilable
def is_frozen(game: Game) -> bool:
    """Whether the run ends because every row that could change has a single live word."""
    goal = 0 if game.config.stops_when_frozen else NONE
    return not game.config.starts_empty and bool(game.counters[UNFROZEN_ROWS] == goal)


@compilable
def strongest_words_agree(game: Game) -> bool:
    """Whether the run ends because all players have the same strongest word for each object."""
    return bool(
        game.counters[AGREED_OBJECTS]
        == (game.n_objects if game.config.stops_at_consensus else NONE)
    )
