"""When a pair's lexicon is decided: bounds on the probability that it will ever change.

Suppose that both agents have the same single strongest word L(n) for every object n. A *gap* is a
difference of two counts, such as D = count(n, L(n)) - count(n, v). Until one of the gaps below
first closes, speech follows L, and each gap D is a walk for which θ^D is a supermartingale for some
θ < 1. So D reaches zero with probability at most θ^D, and the sum of these terms over both agents
bounds the probability of any change. The bound holds given the present state, so testing often does
not add to it. If no strongest word changes, each row can only freeze on it. Let k(w) be the number
of objects whose strongest word is w.

Unsupervised. When object n is in view, its own word is heard with probability q(L) = 1/C + (1 -
1/C)(k(L) - 1)/(N - 1), and another word v with q(v) = (1 - 1/C) k(v)/(N - 1). If q(v) > q(L), a
live v overtakes from any distance, as happens with few words and large contexts. So every live
rival must have q(v) < q(L). Take the gap D between L and a rival v, in a row with r live words that
are together heard with probability T. The word heard and the word that loses a unit are
independent, so

    E[θ^ΔD] - 1 = (T - a)(1 + s/r) - T <= s T/r - a,

with a = (1 - θ)(q(L) - q(v)/θ) and s = (1 - θ)²/θ. Let m be the mean of q(L) and the highest q of
any live rival. Then T/r <= m, whichever words die later, and the right side is at most zero for θ =
(q(v) + m) / (q(L) + m).

Supervised. Two kinds of gap must stay open: in each row, that of L over each live rival; and for
each object n, its count for L(n) over the count for L(n) of each object with another strongest
word. While they do, a guess can fail only if a homonym of the topic is in view, which has
probability at most u = (k(L) - 1)(C - 1)/(N - 1). So, as speaker and as hearer alike, a row is
punished at most rho = u/(1 - u) times as often as it is rewarded, and a punishment is the exact
reverse of a reward. Every row that is not frozen must have rho < 1. A gap within a row moves by one
or two, so θ = √rho. A gap between two rows moves by one, so θ is the larger rho of the two.

Each function returns early, with a sum above `RISK`, once it cannot succeed.
"""

import math
from typing import Any

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import out_of_line
from lexicon_abm._utils.arrays import Int32s
from lexicon_abm.game.episode import Event, is_frozen
from lexicon_abm.game.layout import count_in, word_at
from lexicon_abm.game.rule import Turns
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.state import AGREED_OBJECTS, EPISODES, N_LIVE, SETTLED, STRONGEST, Game
from lexicon_abm.rules.supervised import SUPERVISED
from lexicon_abm.rules.unsupervised import UNSUPERVISED

RISK = 1e-6
_EPISODES_BETWEEN_TESTS = 16  # for each object
_NEGLIGIBLE = -50.0


@compilable
def _ruin(log_theta: float, gap: int) -> float:
    """An upper bound on θ^gap, which spares the exponential where that is next to nothing."""
    if gap <= 0:
        return 1.0
    exponent = log_theta * gap
    return math.exp(exponent) if exponent > _NEGLIGIBLE else math.exp(_NEGLIGIBLE)


@compilable
def _objects_per_word(game: Game) -> Int32s:
    objects_per_word = np.zeros(game.n_words, np.int32)
    for obj in range(game.n_objects):
        objects_per_word[game.lexicons.rows[0, obj, STRONGEST]] += 1
    return objects_per_word


@compilable
def _unsupervised_row_risk(game: Game, row: Int32s, objects_per_word: Int32s) -> float:
    # heard_* = C (N - 1) q(word): integers, so they compare exactly.
    strongest, bystanders = int(row[STRONGEST]), game.context_size - 1
    heard_strongest, heard_rival = (
        game.n_objects - 1 + bystanders * (objects_per_word[strongest] - 1),
        0,
    )
    for place in range(row[N_LIVE]):
        word = word_at(game, row, place)
        if word != strongest:
            heard_rival = max(heard_rival, bystanders * objects_per_word[word])
    if heard_rival >= heard_strongest:
        return 1.0 if row[N_LIVE] > 1 else 0.0
    mean = (heard_strongest + heard_rival) / 2
    worst, risk = math.log((heard_rival + mean) / (heard_strongest + mean)), 0.0
    for place in range(row[N_LIVE]):
        word = word_at(game, row, place)
        if word != strongest:
            gap, log_theta = count_in(game, row, strongest) - count_in(game, row, word), worst
            if worst * gap > _NEGLIGIBLE:
                log_theta = math.log(
                    (bystanders * objects_per_word[word] + mean) / (heard_strongest + mean)
                )
            risk += _ruin(log_theta, gap)
    return risk


@compilable
def unsupervised_risk(game: Game) -> float:
    """For a pair that agrees on every strongest word."""
    out_of_line()
    objects_per_word, risk = _objects_per_word(game), 0.0
    for obj in range(game.n_objects):
        for agent in range(2):
            risk += _unsupervised_row_risk(game, game.lexicons.rows[agent, obj], objects_per_word)
        if risk > RISK:
            break
    return risk


@compilable
def supervised_risk(game: Game) -> float:
    """For a pair that agrees on every strongest word."""
    out_of_line()
    objects_per_word, risk = _objects_per_word(game), 0.0
    log_rho = np.empty(game.n_objects)  # of failure against success, for each row
    for agent in range(2):
        rows = game.lexicons.rows[agent]
        for obj in range(game.n_objects):
            strongest = int(rows[obj, STRONGEST])
            failures = (objects_per_word[strongest] - 1) * (game.context_size - 1)
            successes = game.n_objects - 1 - failures
            if failures == 0 or rows[obj, N_LIVE] == 1:
                log_rho[obj] = -math.inf
            elif failures < successes:
                log_rho[obj] = math.log(failures / successes)
            else:
                return 1.0
        for obj in range(game.n_objects):
            strongest = int(rows[obj, STRONGEST])
            top = count_in(game, rows[obj], strongest)
            for place in range(rows[obj, N_LIVE]):
                word = word_at(game, rows[obj], place)
                if word != strongest:
                    risk += _ruin(log_rho[obj] / 2, top - count_in(game, rows[obj], word))
            for other in range(game.n_objects):
                held = count_in(game, rows[other], strongest)
                if held and rows[other, STRONGEST] != strongest:
                    risk += _ruin(max(log_rho[obj], log_rho[other]), top - held)
            if risk > RISK:
                return risk
    return risk


@compilable
def _is_worth_testing(game: Game) -> bool:
    return bool(game.counters[AGREED_OBJECTS] == game.n_objects) and not is_frozen(game)


@compilable
def settle_unsupervised(game: Game, contacts: Contacts, turns: Turns, data: Any) -> int:
    game.counters[SETTLED] = _is_worth_testing(game) and unsupervised_risk(game) <= RISK
    return int(game.counters[EPISODES]) + _EPISODES_BETWEEN_TESTS * game.n_objects


@compilable
def settle_supervised(game: Game, contacts: Contacts, turns: Turns, data: Any) -> int:
    game.counters[SETTLED] = _is_worth_testing(game) and supervised_risk(game) <= RISK
    return int(game.counters[EPISODES]) + _EPISODES_BETWEEN_TESTS * game.n_objects


# Keyed by a rule's functions, so that a rule derived from one of these does not inherit its bound.
SETTLING: dict[Turns, Event] = {
    UNSUPERVISED.turns: settle_unsupervised,
    SUPERVISED.turns: settle_supervised,
}
