"""The baseline of colors.py: an independent `rsa` in Numba, and an efficiency plane in NumPy."""

# ruff: noqa: NPY002 (Numba compiles these)

import numba
import numpy as np
import pandas as pd
import rdata

DEFAULTS = dict(
    prior=0.1, habit=1.0, rationality=1.0, forgetting=0.3, after_failure=0.5, generalization=0.2
)


def options(**changes):
    return np.array(list({**DEFAULTS, **changes}.values()), float)


@numba.njit
def speaker(weights, context, costs, options):
    """S(w | o, context), with a row for each object in view."""
    meaning = weights[context] + options[0]
    meaning /= meaning.sum(1).reshape(-1, 1)
    say = meaning ** options[1] * (meaning / meaning.sum(0) * np.exp(-costs)) ** options[2]
    return say / say.sum(1).reshape(-1, 1)


@numba.njit
def learn(weights, topic, word, reward, similarity, options):
    amount = reward + (1 - reward) * options[4]
    weights[topic] *= 1 - options[3]
    for o in range(len(weights)):
        weights[o, word] += amount * (1.0 if o == topic else options[5] * similarity[topic, o])


@numba.njit
def draw(weights):
    sums = np.cumsum(weights)
    return min(np.searchsorted(sums, np.random.random() * sums[-1]), len(sums) - 1)


@numba.njit
def play(agents, context_size, episodes, need, similarity, utility, costs, options, seed):
    """A well-mixed population's weights at the end, and its share of right guesses."""
    np.random.seed(seed)
    weights, context, right = (
        np.zeros((agents, len(need), len(costs))),
        np.zeros(context_size, np.int64),
        0,
    )
    for _ in range(episodes):
        one = np.random.randint(agents)
        other = (one + 1 + np.random.randint(agents - 1)) % agents
        topic = context[0] = draw(need)
        filled = 1
        while filled < context_size:
            context[filled] = np.random.randint(len(need))
            filled += context[filled] not in context[:filled]
        word = draw(speaker(weights[one], context, costs, options)[0])
        guess = context[draw(speaker(weights[other], context, costs, options)[:, word])]
        right += guess == topic
        for agent in (one, other):
            learn(weights[agent], topic, word, utility[topic, guess], similarity, options)
    return weights, right / episodes


def naming(weights, costs, options):
    """The mean speaker, with all objects in view."""
    return np.mean([speaker(w, np.arange(len(w)), costs, options) for w in weights], 0)


BETAS = np.r_[
    np.geomspace(4, 1.35, 12),
    np.linspace(1.3, 1.12, 10),
    np.linspace(1.11, 1.062, 13),
    np.linspace(1.06, 1, 31),
]


def information(joint):
    def entropy(p):
        return -(p[p > 0] * np.log2(p[p > 0])).sum()

    return entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint)


def survey(folder):
    """Squared distances between chips, and the well-covered languages' namings."""
    lab = (
        pd.read_csv(f"{folder}/colors/cnum-vhcm-lab-new.txt", sep="\t")
        .sort_values("#cnum")[["L*", "a*", "b*"]]
        .to_numpy()
    )
    answers = rdata.read_rda(f"{folder}/colors/term.rda")["term"].dropna()
    counts = {
        int(n): pd.crosstab(a.chip_nr, a.term_abb).to_numpy() for n, a in answers.groupby("lang_nr")
    }
    languages = {
        n: c / c.sum(1, keepdims=True)
        for n, c in counts.items()
        if len(c) == 330 and c.sum(1).min() >= 5
    }
    return ((lab[:, None] - lab) ** 2).sum(-1), languages


def least_informative(naming):
    need = np.full(len(naming), 1 / len(naming))
    for _ in range(1000):
        need *= np.exp((naming * np.log(np.maximum(naming, 1e-300) / (need @ naming))).sum(1))
        need /= need.sum()
    return need


class Plane:
    def __init__(self, need, similarity):
        self.need, self.meanings = need[:, None], similarity / similarity.sum(1, keepdims=True)
        self.meanings[self.meanings < 1e-60] = 0  # such numbers make arithmetic slow
        self.frontier = np.array(list(self._anneal()))

    def place(self, naming):
        return information(self.need * naming), information((self.need * naming).T @ self.meanings)

    def _anneal(self):
        naming = np.eye(len(self.need))
        for beta in BETAS:
            last = np.inf
            for _ in range(400):
                use = (self.need * naming).sum(0)
                heard = (self.need * naming).T @ self.meanings / use[:, None]
                score = np.log(use) + beta * self.meanings @ np.log(heard + 1e-300).T
                top = score.max(1, keepdims=True)
                naming = np.exp(np.maximum(score - top, -100))
                value = -(self.need * (np.log(naming.sum(1, keepdims=True)) + top)).sum()
                naming /= naming.sum(1, keepdims=True)
                if abs(last - value) < 1e-7:
                    break
                last = value
            first_alike = (abs(heard[:, None] - heard).sum(-1) < 1e-3).argmax(1)
            naming = naming @ np.eye(len(heard))[first_alike]
            naming = naming[:, (self.need * naming).sum(0) > 1e-12]
            yield self.place(naming)
