"""Episodes that are given instead of drawn, and what agents learn from them."""

from typing import NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import as_guess, at, prefix
from lexicon_abm._utils.arrays import Bools, Floats, Int64s
from lexicon_abm.game.fresh_rows import reset_row
from lexicon_abm.game.rows import count, first_unused_word, set_count
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.state import EPISODES, FIRST_UNUSED, NONE, Game
from lexicon_abm.game.stream import next_bits

SPEAKER, HEARER = range(2)  # the sides
# The moves, NONE if not made: each side's word, each of those as it was heard, and the guess.
WORD, REPLY, HEARD, HEARD_BACK, GUESS = range(N_MOVES := 5)


class Script(NamedTuple):
    """Some groups' rows of a log, with agents, objects and words numbered within each group."""

    is_simultaneous: bool
    names_are_free: bool
    words_are_invented: bool  # as in a model: a new word is one that nobody has used
    may_abstain: bool  # whether making no guess is one of a hearer's outcomes
    starts: Int64s  # each group's first row, and the end of the last
    agents: Int64s  # row x side
    moves: Int64s  # row x move: what people did
    is_scripted: Bools  # row x side
    is_new: Bools  # row x side: the person says a name that they had not said or heard
    outcomes: Int64s  # row x side: how many the choice has; 0 if it is not scored
    n_hearers: Int64s  # in the row's episode, which has a row for each
    topics: Int64s
    contexts: Int64s  # row x place
    context_sizes: Int64s


class Cast(NamedTuple):
    """What is kept beside the game while a group plays."""

    first_count: int  # what a rule that invents gives to its own new word; else 0
    knows: Bools  # agent x word: it has said or heard it
    n_known: Int64s
    is_used: Bools  # for each word: somebody has said or heard it
    space: Floats


def new_cast(game: Game) -> Cast:
    knows, n_known = (
        np.zeros((game.n_agents, game.n_words), bool),
        np.zeros(game.n_agents, np.int64),
    )
    is_used = np.zeros(game.n_words, bool)
    return Cast(0, knows, n_known, is_used, np.zeros(max(game.n_words, game.n_objects)))


@compilable
def context_of(script: Script, row: int) -> Int64s:
    context: Int64s = prefix(script.contexts[at(row)], script.context_sizes[at(row)])
    return context


@compilable
def begin(game: Game, turns: Turns, cast: Cast) -> None:
    """All are newborn."""
    game.counters[EPISODES] = game.counters[FIRST_UNUSED] = 0
    game.lexicons.ever_held[:] = False
    cast.knows[:], cast.n_known[:], cast.is_used[:] = False, 0, False
    for agent in range(game.n_agents):
        for obj in range(game.n_objects):
            reset_row(game, agent, obj)
    for agent in range(game.n_agents):
        turns.at_birth(game, agent)


@compilable
def _meet_word(cast: Cast, agent: int, word: int) -> None:
    cast.n_known[at(agent)] += not cast.knows[at(agent), at(word)]
    cast.knows[at(agent), at(word)] = cast.is_used[at(word)] = True


@compilable
def note_use(game: Game, script: Script, cast: Cast, word: int) -> None:
    """A word is taken once it is said, so two who speak at once invent different ones."""
    if script.words_are_invented and word != NONE:
        cast.is_used[at(word)] = True
        if cast.first_count:
            game.lexicons.ever_held[at(word)] = True


@compilable
def weights_of_an_empty_row(game: Game, cast: Cast) -> Floats:
    """As in a model: a rule that invents takes the next unused word, and otherwise any."""
    weights, unused = cast.space[: game.n_words], first_unused_word(game)
    if cast.first_count and unused < game.n_words:
        weights[:] = 0
        weights[at(unused)] = 1
    else:
        weights[:] = 1
    return weights


@compilable
def is_match(moves: Int64s, row: int) -> bool:
    """Where both name at once: whether each heard the word that it said itself."""
    word, reply = moves[row, WORD], moves[row, REPLY]
    is_same = moves[row, HEARD] == reply and moves[row, HEARD_BACK] == word
    return bool(is_same and word != NONE and reply != NONE)


@compilable
def _own_word(game: Game, cast: Cast, agent: int, topic: int, word: int) -> None:
    """A rule that invents holds what it says, as if it had made it up."""
    if word != NONE:
        _meet_word(cast, agent, word)
        if cast.first_count and count(game, agent, topic, word) == 0:
            set_count(game, agent, topic, word, cast.first_count)


@compilable
def _lacks(game: Game, script: Script, moves: Int64s, row: int) -> int:
    hearer, topic = int(script.agents[row, HEARER]), int(script.topics[row])
    return int(count(game, hearer, topic, int(moves[row, HEARD])) == 0)


@compilable
def _learn_from(game: Game, turns: Turns, cast: Cast, episode: Episode) -> None:
    turns.learn_as_speaker(game, episode)
    turns.learn_as_hearer(game, episode)
    _meet_word(cast, episode.hearer, episode.heard)


@compilable
def learn(game: Game, turns: Turns, script: Script, cast: Cast, moves: Int64s, first: int) -> None:
    """From the episode that begins in this row. Whoever gave no answer still hears the other's."""
    topic, context = int(script.topics[first]), context_of(script, first)
    speaker, word = int(script.agents[first, SPEAKER]), int(moves[first, WORD])
    _own_word(game, cast, speaker, topic, word)
    if script.is_simultaneous:
        other, reply = int(script.agents[first, HEARER]), int(moves[first, REPLY])
        _own_word(game, cast, other, topic, reply)
        heard, heard_back = int(moves[first, HEARD]), int(moves[first, HEARD_BACK])
        match = is_match(moves, first)
        guess = as_guess(topic if match else NONE)
        for _ in range(2):
            if word != NONE:
                told = Episode(speaker, other, context, topic, word, heard, guess, reply, match)
                _learn_from(game, turns, cast, told)
            speaker, other, word, reply, heard = other, speaker, reply, word, heard_back
    elif word != NONE:
        rows, n_lacking = range(first, first + int(script.n_hearers[first])), 0
        for row in rows:
            n_lacking += _lacks(game, script, moves, row)
        for row in rows:
            hearer, heard = int(script.agents[row, HEARER]), int(moves[row, HEARD])
            guess, agree = (
                as_guess(int(moves[row, GUESS])),
                n_lacking == _lacks(game, script, moves, row),
            )
            told = Episode(speaker, hearer, context, topic, word, heard, guess, NONE, agree)
            _learn_from(game, turns, cast, told)
    game.counters[EPISODES] += 1
    next_bits(game.stream)  # or `shared_uniform` would toss one coin for the whole game
