"""The likelihood of observed choices under a rule.

Each person is replaced by an agent, who learns from what that person said and heard. Before each
scored choice c, the agent's weights w give

    P(c | the person's history) = w[c] / sum(w).

"A new word" is one outcome, whose weight is the sum of w over all new words. The lapse rate is
applied afterwards, by `RuleReplay.likelihoods`.
"""

from collections.abc import Callable
from typing import Any

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, borrowed
from lexicon_abm._utils.arrays import Bools, Floats
from lexicon_abm.game.chances import total_weight
from lexicon_abm.game.episode import guess_of
from lexicon_abm.game.rule import Turns
from lexicon_abm.game.state import NONE, Game
from lexicon_abm.replay.choice_weights import ObjectWeights, WordWeights, fallback_weights
from lexicon_abm.replay.episode_arrays import GUESS, HEARD, HEARER, SPEAKER, EpisodeArrays
from lexicon_abm.replay.updating import (
    Workspace,
    learn_from_episode,
    logged_context,
    mark_used,
    reset_population,
    set_situation,
)


@compilable
def _weight_of_new_words(weights: Floats, is_known: Bools) -> float:
    total = 0.0
    for word in range(len(is_known)):
        total += 0.0 if is_known[word] else weights[word]
    return total


@compilable
def _probability_of_word(
    game: Game, data: EpisodeArrays, work: Workspace, weights: Floats, row: int, side: int
) -> float:
    word, total = at(data.moves[row, side]), total_weight(weights, game.n_words)
    if data.words_are_invented:
        if total == 0:
            weights = fallback_weights(game, work)
            total = total_weight(weights, game.n_words)
        if not work.is_used[word]:
            return _weight_of_new_words(weights, work.is_used) / total
    elif total == 0:
        return float(1 / data.n_outcomes[row, side])
    elif data.names_are_free and data.is_new[row, side]:
        return _weight_of_new_words(weights, work.knows[at(data.agents[row, side])]) / total
    return float(weights[word] / total)


@compilable
def _probability_of_guess(
    game: Game, turns: Turns, data: EpisodeArrays, weights: Floats, row: int
) -> float:
    total, guess = total_weight(weights, len(weights)), data.moves[row, GUESS]
    if total == 0 and data.may_abstain:
        # Weights do not say whether a hearer with none abstains or guesses, so the rule is asked.
        hearer, heard = int(data.agents[row, HEARER]), int(data.moves[row, HEARD])
        if guess_of(game, turns, hearer, heard, logged_context(data, row)) == NONE:
            return 1.0 if guess == NONE else 0.0
    if guess == NONE:
        return 0.0
    index = 0
    while data.contexts[row, index] != guess:
        index += 1
    return float(weights[index] / total) if total else 1 / len(weights)


def make_likelihood_loop(
    word_weights: WordWeights, object_weights: ObjectWeights, *rule_functions: Any
) -> Callable[..., None]:
    """The loop for one rule, ready to be compiled. `rule_functions` are the fields of `Turns`."""
    speak, interpret, learn_as_speaker, learn_as_hearer, at_birth, choose_topic = rule_functions

    def likelihood_loop(game: Game, data: EpisodeArrays, work: Workspace, out: Floats) -> None:
        """Write the probability of each scored choice to `out`, which is row x side."""
        game, data, work = borrowed(game), borrowed(data), borrowed(work)
        turns = Turns(speak, interpret, learn_as_speaker, learn_as_hearer, at_birth, choose_topic)
        for population in range(len(data.starts) - 1):
            reset_population(game, turns, work)
            first = data.starts[population]  # the current episode's first row
            for row in range(first, data.starts[population + 1]):
                set_situation(game, data, row)
                for side in (SPEAKER, HEARER):
                    agent = int(data.agents[row, side])
                    is_scored = data.n_outcomes[row, side] > 0
                    if is_scored and (side == SPEAKER or data.is_simultaneous):
                        words = word_weights(game, agent, int(data.topics[row]), work)
                        out[row, side] = _probability_of_word(game, data, work, words, row, side)
                    elif is_scored:
                        heard, context = int(data.moves[row, HEARD]), logged_context(data, row)
                        objects = object_weights(game, agent, heard, context, work)
                        out[row, side] = _probability_of_guess(game, turns, data, objects, row)
                    mark_used(game, data, work, int(data.moves[row, side]))
                if row + 1 == first + data.n_hearers[first]:  # the episode's last row
                    learn_from_episode(game, turns, data, work, first)
                    first = row + 1

    return likelihood_loop
