"""Updating agents with an episode whose moves are given, not drawn by the game's own loop.

An episode's *moves* are its word, reply, heard, heard_back and guess. Where both name at once, the
reply is the hearer's own word, and heard_back is that word as the speaker heard it. A *side* is 0
for the speaker and 1 for the hearer, and so is also the column of that side's word among the moves.

`likelihood` passes the log's arrays, and `simulated_play` a copy with the agents' own moves.
"""

from typing import NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import as_guess, at, prefix
from lexicon_abm._utils.arrays import Bools, Floats, Int64s
from lexicon_abm.game.fresh_rows import reset_row
from lexicon_abm.game.meanings import utility
from lexicon_abm.game.rows import count, set_count
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.situation import clear_situation, set_context, set_partners
from lexicon_abm.game.speech import Distribution, new_distribution
from lexicon_abm.game.state import EPISODES, FIRST_UNUSED, NONE, Game
from lexicon_abm.game.stream import next_bits
from lexicon_abm.replay.episode_arrays import (
    GUESS,
    HEARD,
    HEARD_BACK,
    HEARER,
    REPLY,
    SPEAKER,
    WORD,
    EpisodeArrays,
)


class Workspace(NamedTuple):
    """What a replay keeps beside the `Game`: who has met which words, and two buffers."""

    invention_count: int  # the count that the rule gives a word it invents; 0 if it invents none
    knows: Bools  # agent x word: the agent has said or heard it
    n_known: Int64s  # for each agent
    is_used: Bools  # for each word: somebody has said or heard it
    weights: Floats  # a buffer, long enough for all words or all objects
    distribution: Distribution  # a buffer, long enough for all words


def new_workspace(game: Game) -> Workspace:
    return Workspace(
        invention_count=0,
        knows=np.zeros((game.n_agents, game.n_words), bool),
        n_known=np.zeros(game.n_agents, np.int64),
        is_used=np.zeros(game.n_words, bool),
        weights=np.zeros(max(game.n_words, game.n_objects)),
        distribution=new_distribution(game.n_words),
    )


@compilable
def reset_population(game: Game, turns: Turns, work: Workspace) -> None:
    """Make every agent a newborn, and every word unused."""
    game.counters[EPISODES] = game.counters[FIRST_UNUSED] = 0
    game.lexicons.ever_held[:] = False
    work.knows[:], work.n_known[:], work.is_used[:] = False, 0, False
    for agent in range(game.n_agents):
        for obj in range(game.n_objects):
            reset_row(game, agent, obj)
    for agent in range(game.n_agents):
        turns.at_birth(game, agent)


@compilable
def logged_context(data: EpisodeArrays, log_row: int) -> Int64s:
    context: Int64s = prefix(data.contexts[at(log_row)], data.context_sizes[at(log_row)])
    return context


@compilable
def set_situation(game: Game, data: EpisodeArrays, log_row: int) -> None:
    set_context(game, logged_context(data, log_row))
    set_partners(game, int(data.agents[log_row, SPEAKER]), int(data.agents[log_row, HEARER]))


@compilable
def names_match(moves: Int64s, log_row: int) -> bool:
    """Success where both name at once: what each hears from the other equals its own word."""
    word, reply = moves[log_row, WORD], moves[log_row, REPLY]
    is_same = moves[log_row, HEARD] == reply and moves[log_row, HEARD_BACK] == word
    return bool(is_same and word != NONE and reply != NONE)


@compilable
def mark_used(game: Game, data: EpisodeArrays, work: Workspace, word: int) -> None:
    """Call it as soon as a word is said, so that two who speak at once invent different ones."""
    if data.words_are_invented and word != NONE:
        work.is_used[at(word)] = True
        if work.invention_count:
            game.lexicons.ever_held[at(word)] = True


@compilable
def _mark_known(work: Workspace, agent: int, word: int) -> None:
    work.n_known[at(agent)] += not work.knows[at(agent), at(word)]
    work.knows[at(agent), at(word)] = work.is_used[at(word)] = True


@compilable
def _record_said(game: Game, work: Workspace, agent: int, topic: int, word: int) -> None:
    """Under a rule that invents, an agent who lacks the word gets it as if it had invented it."""
    if word != NONE:
        _mark_known(work, agent, word)
        if work.invention_count and count(game, agent, topic, word) == 0:
            set_count(game, agent, topic, word, work.invention_count)


@compilable
def _hearer_lacks_word(game: Game, data: EpisodeArrays, log_row: int) -> int:
    """1 if the hearer's count of the word heard is 0 for the topic, and otherwise 0."""
    hearer, topic = int(data.agents[log_row, HEARER]), int(data.topics[log_row])
    return int(count(game, hearer, topic, int(data.moves[log_row, HEARD])) == 0)


@compilable
def _learn_from(game: Game, turns: Turns, work: Workspace, episode: Episode) -> None:
    set_partners(game, episode.speaker, episode.hearer)
    turns.learn_as_speaker(game, episode)
    turns.learn_as_hearer(game, episode)
    _mark_known(work, episode.hearer, episode.heard)


@compilable
def _learn_from_both_names(
    game: Game, turns: Turns, data: EpisodeArrays, work: Workspace, log_row: int
) -> None:
    """Each side is the speaker in turn. One who gave no answer still hears the other's."""
    topic, context = int(data.topics[log_row]), logged_context(data, log_row)
    match = names_match(data.moves, log_row)
    guess = as_guess(topic if match else NONE)
    for side in range(2):
        _record_said(
            game, work, int(data.agents[log_row, side]), topic, int(data.moves[log_row, side])
        )
    for side in range(2):
        speaker, hearer = int(data.agents[log_row, side]), int(data.agents[log_row, 1 - side])
        word, reply = int(data.moves[log_row, side]), int(data.moves[log_row, 1 - side])
        heard = int(data.moves[log_row, HEARD if side == SPEAKER else HEARD_BACK])
        if word != NONE:
            episode = Episode(
                speaker, hearer, context, topic, word, heard, guess, reply, match, 1.0 * match
            )
            _learn_from(game, turns, work, episode)


@compilable
def _learn_from_guesses(
    game: Game, turns: Turns, data: EpisodeArrays, work: Workspace, first: int
) -> None:
    """The speaker learns with each of the episode's hearers in turn."""
    topic, context = int(data.topics[first]), logged_context(data, first)
    speaker, word = int(data.agents[first, SPEAKER]), int(data.moves[first, WORD])
    _record_said(game, work, speaker, topic, word)
    rows = range(first, first + int(data.n_hearers[first]))
    n_lacking = 0
    for log_row in rows:
        n_lacking += _hearer_lacks_word(game, data, log_row)
    for log_row in rows:
        hearer, heard = int(data.agents[log_row, HEARER]), int(data.moves[log_row, HEARD])
        guess = as_guess(int(data.moves[log_row, GUESS]))
        # Whether every other hearer holds the word that it heard.
        others_agree = n_lacking == _hearer_lacks_word(game, data, log_row)
        reward = utility(game, topic, guess)
        episode = Episode(
            speaker, hearer, context, topic, word, heard, guess, NONE, others_agree, reward
        )
        _learn_from(game, turns, work, episode)


@compilable
def learn_from_episode(
    game: Game, turns: Turns, data: EpisodeArrays, work: Workspace, first: int
) -> None:
    """Apply the rule's learning to the episode that begins in row `first`."""
    if data.is_simultaneous:
        _learn_from_both_names(game, turns, data, work, first)
    elif data.moves[first, WORD] != NONE:
        _learn_from_guesses(game, turns, data, work, first)
    clear_situation(game)
    game.counters[EPISODES] += 1
    next_bits(game.stream)  # `shared_uniform` reads the stream without advancing it
