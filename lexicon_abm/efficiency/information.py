"""Mutual information, and the information bottleneck.

An object O is drawn by its `need`. Its `meanings` row is P(U | O), the distribution of what the
speaker has in mind, and a `naming` is P(W | O).
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import entr

from lexicon_abm._utils.arrays import Floats

# From the largest down. Most of a frontier lies near β = 1, so the steps are finest there.
BETAS = 1 + np.concatenate(
    [np.geomspace(1000, 12, 8), np.geomspace(9, 0.5, 16), np.geomspace(0.4, 0.002, 46), [0]]
)
_TOLERANCE = 1e-6  # of the objective, in nats
_MOST_ITERATIONS = 400
_SAME_WORD = 1e-3  # the L1 distance below which two words mean the same
_TINY = 1e-100  # smaller numbers would make products subnormal, and slow


def mutual_information(joint: Floats) -> float:
    """In bits, between the row and the column of a joint distribution."""
    nats = entr(joint.sum(axis=0)).sum() + entr(joint.sum(axis=1)).sum() - entr(joint).sum()
    return max(float(nats / np.log(2)), 0.0)


def complexity_and_informativeness(need: Floats, meanings: Floats, naming: Floats) -> Floats:
    """I(O; W) and I(W; U)."""
    joint = need[:, None] * naming
    return np.array([mutual_information(joint), mutual_information(joint.T @ meanings)])


def least_informative_prior(naming: Floats, iterations: int = 1000) -> Floats:
    """The need under which I(O; W) is highest, by the Blahut-Arimoto algorithm."""
    need, entropies = np.full(len(naming), 1 / len(naming)), entr(naming).sum(axis=1)
    for _ in range(iterations):  # p(o) ∝ p(o) exp KL(P(W | o) ‖ P(W))
        need *= np.exp(-entropies - naming @ np.log(need @ naming + _TINY))
        need = np.maximum(need / need.sum(), _TINY)
    return need


def _optimised(
    need: Floats, meanings: Floats, naming: Floats, beta: float
) -> tuple[Floats, Floats]:
    """A local minimum of I(O; W) - β I(W; U), and its P(U | W).

    It iterates P(w | o) ∝ P(w) exp(-β KL(P(U | o) ‖ P(U | w))).
    """
    before = np.inf
    for _ in range(_MOST_ITERATIONS):
        joint = need[:, None] * naming
        use = joint.sum(axis=0)
        decoder = joint.T @ meanings / use[:, None]
        scores = np.log(use) + beta * meanings @ np.log(decoder + _TINY).T
        top = scores.max(axis=1)
        naming = np.exp(np.maximum(scores - top[:, None], np.log(_TINY)))
        sums = naming.sum(axis=1)
        naming /= sums[:, None]
        objective = -need @ (np.log(sums) + top)
        if abs(before - objective) < _TOLERANCE * max(1, (beta - 1) * 100):
            break
        before = objective
    return naming, decoder


def _without_synonyms(need: Floats, naming: Floats, decoder: Floats) -> Floats:
    """Merge the words that mean the same, and drop those that are not used."""
    first_alike = (cdist(decoder, decoder, "cityblock") < _SAME_WORD).argmax(axis=1)
    merged = np.zeros_like(naming)
    np.add.at(merged.T, first_alike, naming.T)
    return merged[:, need @ merged > 1e-12]


def anneal(need: Floats, meanings: Floats) -> Iterator[Floats]:
    """The optimal naming for each of `BETAS`. Each search begins at the one before."""
    meanings = np.where(meanings > _TINY, meanings, 0)
    naming = np.eye(len(need))[:, need > 0]
    naming[need == 0] = 1 / naming.shape[1]
    for beta in BETAS[:-1]:
        naming = _without_synonyms(need, *_optimised(need, meanings, naming, beta))
        yield naming
    yield np.ones((len(need), 1))  # at β = 1, one word is best
