"""One episode, and the test of whether another follows. Compiled or not, this is the game."""

from collections.abc import Callable
from typing import Any

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import as_guess, at, prefetch, prefix, rarely, whole_number
from lexicon_abm._utils.arrays import Int64s
from lexicon_abm.game.rows import check_word
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.scenes import draw_scene
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.state import (
    AGREED_OBJECTS,
    EPISODES,
    NONE,
    OPEN_ROWS,
    PEAK_WORDS_HELD,
    SUCCESSES,
    WORDS_HELD,
    Game,
)
from lexicon_abm.game.stream import below, uniform

CACHED_AGENTS = 1000  # about as many as a processor's cache holds

Event = Callable[[Game, Contacts, Turns, Any], int]
"""Work between episodes, with its own data. It does what is due, and returns when it is next."""

AfterEpisode = Callable[[Game, Contacts, Episode, Any], None]


@compilable
def _fetch_row(game: Game, agent: int, obj: int) -> None:
    row = game.rows[at(agent), at(obj)]
    prefetch(row, 0)
    prefetch(row, len(row) // 2)
    prefetch(row, len(row) - 1)


@compilable
def _hear(game: Game, word: int) -> int:
    if rarely(game.noise > 0) and uniform(game.stream) < game.noise:
        other = below(game.stream, game.n_words - 1)
        return other + int(other >= word)
    return word


@compilable
def say(game: Game, turns: Turns, speaker: int, topic: int) -> tuple[int, int]:
    """The word said, and the word heard."""
    word = whole_number(turns.speak(game, speaker, topic), "speak")
    check_word(game, word)
    return word, _hear(game, word)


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
def converse(game: Game, turns: Turns, speaker: int, hearer: int) -> Episode:
    """The speaker names a topic in a fresh context, and the hearer guesses. Nobody learns yet."""
    if game.checked and rarely(
        speaker == hearer or not (0 <= speaker < game.n_agents and 0 <= hearer < game.n_agents)
    ):
        raise IndexError("An episode takes two different agents, numbered below n_agents from 0.")
    topic = draw_scene(game, turns.choose_topic(game, speaker))
    context = prefix(game.scene, game.context_size)
    if not game.sparse and rarely(game.n_agents > CACHED_AGENTS):
        # Wait for main memory once, rather than for each part of each row in turn.
        _fetch_row(game, speaker, topic)
        for place in range(game.context_size):
            _fetch_row(game, hearer, context[place])
    word, heard = say(game, turns, speaker, topic)
    guess = guess_of(game, turns, hearer, heard, context)
    return Episode(speaker, hearer, context, topic, word, heard, guess)


@compilable
def still_learns(game: Game, agent: int) -> bool:
    return not game.anyone_stops_learning or bool(
        game.tally[EPISODES] < game.learns_until[at(agent)]
    )


@compilable
def play_episode(game: Game, turns: Turns, speaker: int, hearer: int) -> Episode:
    """Converse, learn and keep the score."""
    episode = converse(game, turns, speaker, hearer)
    if still_learns(game, speaker):
        turns.learn_as_speaker(game, episode)
    if still_learns(game, hearer):
        turns.learn_as_hearer(game, episode)
    tally = game.tally
    tally[EPISODES] += 1
    tally[SUCCESSES] += episode.guess == episode.topic
    if game.starts_empty:
        tally[PEAK_WORDS_HELD] = max(tally[PEAK_WORDS_HELD], tally[WORDS_HELD])
    return episode


@compilable
def is_frozen(game: Game) -> bool:
    goal = 0 if game.stops_when_frozen else NONE
    return not game.starts_empty and bool(game.tally[OPEN_ROWS] == goal)


@compilable
def leaders_agree(game: Game) -> bool:
    return bool(game.tally[AGREED_OBJECTS] == (game.n_objects if game.stops_at_consensus else NONE))
