"""Simulating a log's episodes: the same pairings, topics and contexts, but agents' own choices.

Each person is replaced by an agent, and the agents learn from each other. With probability `lapse`,
a choice is uniform over its outcomes instead of the rule's. `fit_rule` describes what is copied
from the log, such as missing answers and confederates' words.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, borrowed, prefix
from lexicon_abm._utils.arrays import Bools, Floats, Int64s
from lexicon_abm.game.chances import draw_index, draw_word, total_weight
from lexicon_abm.game.episode import guess_of
from lexicon_abm.game.rule import Turns
from lexicon_abm.game.state import NONE, Game
from lexicon_abm.game.stream import below, next_bits, uniform
from lexicon_abm.replay.choice_weights import WordWeights, fallback_weights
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
from lexicon_abm.replay.updating import (
    Workspace,
    learn_from_episode,
    mark_used,
    names_match,
    reset_population,
    set_situation,
)


@compilable
def _count_coinages(data: EpisodeArrays, population: int, coinages: Floats) -> None:
    """For each name, count the people who said it without having said or heard it before."""
    coinages[:] = 0
    for row in range(data.starts[population], data.starts[population + 1]):
        for side in (SPEAKER, HEARER):
            if data.is_new[row, side] and not data.is_scripted[row, side]:
                coinages[at(data.moves[row, side])] += 1


@compilable
def _nth_word(flags: Bools, wanted: int, n: int) -> int:
    """The n-th word, counting from 0, of those whose flag is `wanted` (0 or 1)."""
    found = 0
    for word in range(len(flags)):
        found += flags[word] == wanted
        if found > n:
            return word
    return NONE


@compilable
def _draw_new_name(game: Game, work: Workspace, agent: int, coinages: Floats) -> int:
    """A name that the agent does not know, in proportion to `coinages`.

    If it knows all that people coined, any unknown name; if it knows every name, any name.
    """
    knows, weights = work.knows[at(agent)], work.weights[: game.n_words]
    for word in range(game.n_words):
        weights[word] = 0.0 if knows[word] else coinages[word]
    total = total_weight(weights, game.n_words)
    if total:
        return draw_index(game, weights, total)
    n_unknown = game.n_words - int(work.n_known[at(agent)])
    if n_unknown:
        return _nth_word(knows, 0, below(game.stream, n_unknown))
    return below(game.stream, game.n_words)


@compilable
def _draw_used_or_new_word(game: Game, work: Workspace) -> int:
    """Uniform over the words in use and, if one is left, the first unused word."""
    n_used = 0
    for word in range(game.n_words):
        n_used += int(work.is_used[word])
    drawn = below(game.stream, min(n_used + 1, game.n_words))
    return _nth_word(work.is_used, 1, drawn) if drawn < n_used else _nth_word(work.is_used, 0, 0)


@compilable
def _draw_by_rule(game: Game, data: EpisodeArrays, work: Workspace, weights: Floats) -> int:
    """A word in proportion to its weight, or NONE if the rule has no preference."""
    total = total_weight(weights, game.n_words)
    if total:
        return draw_index(game, weights, total)
    if data.words_are_invented:
        return draw_word(game, fallback_weights(game, work))
    return NONE


@compilable
def _word_said(
    game: Game, data: EpisodeArrays, work: Workspace, agent: int, chosen: int, coinages: Floats
) -> int:
    """The word that is said when the rule has `chosen` one. For NONE, any outcome is as likely.

    Where names are free, a name that the agent does not know stands for "a new name".
    """
    if data.words_are_invented:
        return _draw_used_or_new_word(game, work) if chosen == NONE else chosen
    if not data.names_are_free:
        return below(game.stream, game.n_words) if chosen == NONE else chosen
    knows, n_known = work.knows[at(agent)], int(work.n_known[at(agent)])
    if chosen == NONE:
        drawn = below(game.stream, n_known + 1)
        if drawn < n_known:
            return _nth_word(knows, 1, drawn)
    elif knows[at(chosen)]:
        return chosen
    return _draw_new_name(game, work, agent, coinages)


@compilable
def _copies_logged_word(data: EpisodeArrays, work: Workspace, row: int, side: int) -> bool:
    """Whether the word is the log's: none, a confederate's, or an agent's first free name."""
    knows_none = data.names_are_free and work.n_known[at(data.agents[row, side])] == 0
    return bool(data.moves[row, side] == NONE or data.is_scripted[row, side] or knows_none)


@compilable
def _draw_guess(
    game: Game, turns: Turns, data: EpisodeArrays, row: int, heard: int, lapse: float
) -> int:
    size = int(data.context_sizes[row])
    is_missing = data.n_outcomes[row, HEARER] == 0 and (size > 1 or data.may_abstain)
    if data.is_scripted[row, HEARER] or is_missing:
        return int(data.moves[row, GUESS])
    order = game.object_order
    for index in range(size):  # a Fisher-Yates shuffle, since hearers may break ties by order
        other = below(game.stream, index + 1)
        order[index] = order[other]
        order[other] = data.contexts[row, index]
    guess = guess_of(game, turns, int(data.agents[row, HEARER]), heard, prefix(order, size))
    if data.may_abstain:
        if uniform(game.stream) < lapse:
            drawn = below(game.stream, size + 1)
            return int(order[drawn]) if drawn < size else NONE
    elif size > 1 and (guess == NONE or uniform(game.stream) < lapse):
        return int(order[below(game.stream, size)])
    return int(guess)


@compilable
def _word_heard(word: int, logged_word: int, logged_heard: int) -> int:
    """A word is misheard in just the rows where the logged one was, and never as itself."""
    if logged_heard == logged_word:
        return word
    return logged_word if word == logged_heard else logged_heard


@compilable
def _complete_row(
    game: Game, turns: Turns, data: EpisodeArrays, moves: Int64s, row: int, lapse: float
) -> bool:
    """Given the words said, fill in what is heard and guessed. Return whether it is a success."""
    logged = data.moves[row]
    heard = _word_heard(int(moves[row, WORD]), int(logged[WORD]), int(logged[HEARD]))
    moves[row, HEARD] = heard
    if data.is_simultaneous:
        reply = int(moves[row, REPLY])
        moves[row, HEARD_BACK] = _word_heard(reply, int(logged[REPLY]), int(logged[HEARD_BACK]))
        return names_match(moves, row)
    moves[row, GUESS] = NONE if heard == NONE else _draw_guess(game, turns, data, row, heard, lapse)
    return bool(moves[row, GUESS] == data.topics[row])


def make_simulation_loop(word_weights: WordWeights, *rule_functions: Any) -> Callable[..., None]:
    """The loop for one rule, ready to be compiled. `rule_functions` are the fields of `Turns`."""
    speak, interpret, learn_as_speaker, learn_as_hearer, at_birth, choose_topic = rule_functions

    def simulation_loop(
        game: Game,
        data: EpisodeArrays,
        work: Workspace,
        lapse: float,
        runs: int,
        played: EpisodeArrays,
        successes: Int64s,
    ) -> None:
        """Add up each row's `successes` over the runs.

        `played` is `data` with its own array of `moves`, which each run overwrites.
        """
        game, data, work, played = borrowed(game), borrowed(data), borrowed(work), borrowed(played)
        moves = played.moves
        turns = Turns(speak, interpret, learn_as_speaker, learn_as_hearer, at_birth, choose_topic)
        # Common random numbers: the stream is seeded anew for each side of each row, so a choice
        # gets the same numbers whatever the options. A search can then compare options in few runs.
        seeds = game.stream.copy()
        coinages = np.zeros(game.n_words)
        for population in range(len(data.starts) - 1):
            _count_coinages(data, population, coinages)
            for _ in range(runs):
                game.stream[0] = next_bits(seeds)
                reset_population(game, turns, work)
                first = data.starts[population]  # the current episode's first row
                for row in range(first, data.starts[population + 1]):
                    set_situation(game, data, row)
                    for side in (SPEAKER, HEARER):
                        game.stream[0] = next_bits(seeds)
                        if row > first:  # a further hearer of the same word
                            moves[row, side] = moves[first, side]
                        elif _copies_logged_word(data, work, row, side):
                            moves[row, side] = data.moves[row, side]
                        else:
                            agent, chosen = int(data.agents[row, side]), NONE
                            if uniform(game.stream) >= lapse:
                                weights = word_weights(game, agent, int(data.topics[row]), work)
                                chosen = _draw_by_rule(game, data, work, weights)
                            moves[row, side] = _word_said(game, data, work, agent, chosen, coinages)
                        mark_used(game, data, work, int(moves[row, side]))
                    successes[row] += _complete_row(game, turns, data, moves, row, lapse)
                    if row + 1 == first + data.n_hearers[first]:  # the episode's last row
                        learn_from_episode(game, turns, played, work, first)
                        first = row + 1
        game.stream[0] = seeds[0]  # from where a call for the next populations goes on

    return simulation_loop
