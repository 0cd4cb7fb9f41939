"""The learner `conjecture` in plain Python, from the formulas in its documentation."""

from collections import defaultdict
from math import exp, expm1
from statistics import NormalDist

LEVELS = [NormalDist().inv_cdf(share) for share in (0.1, 0.3, 0.5, 0.7, 0.9)]


class Person:
    def __init__(self, values):
        self.p = values
        self.guesses = defaultdict(lambda: defaultdict(float))
        self.exposures = defaultdict(lambda: defaultdict(float))
        self.claims = defaultdict(float)
        self.last_heard, self.last_chosen, self.now = {}, {}, 0
        self.attention = [exp(values.variability * z) for z in LEVELS]
        self.beliefs = [1 / len(LEVELS)] * len(LEVELS)

    def by_level(self, word, objects):
        p, guesses, exposures = self.p, self.guesses[word], self.exposures[word]
        fading = max(self.now - self.last_heard.get(word, self.now), 1) ** -p.decay
        free, m = [], []
        for obj in objects:
            is_taken = self.last_chosen.get(obj) == self.now
            claimed = max(self.claims[obj] - guesses[obj], 0)
            free.append((1 + claimed) ** -p.exclusivity * (1e-12 if is_taken else 1))
            evidence = p.commitment * guesses[obj] + p.exposure * exposures[obj]
            m.append(free[-1] * expm1(evidence) * fading)
        all_free, all_m, rows = sum(free), sum(m), []
        for a in self.attention:
            s, lapse = p.recall_odds * a, p.lapse / (p.lapse + (1 - p.lapse) * a)
            share, floor = (1 - lapse) / (1 + s * all_m), lapse / len(objects)
            rows.append(
                [floor + share * (f / all_free + s * x) for f, x in zip(free, m, strict=True)]
            )
        return rows

    def mixed(self, rows):
        return [
            sum(b * x for b, x in zip(self.beliefs, one, strict=True))
            for one in zip(*rows, strict=True)
        ]

    def set_guess(self, word, obj, value):
        self.claims[obj] += value - self.guesses[word][obj]
        self.guesses[word][obj] = value

    def expose(self, word, objects):
        for obj in self.guesses[word].keys() - objects:
            self.set_guess(word, obj, self.guesses[word][obj] * self.p.absent_kept)
            self.exposures[word][obj] *= self.p.absent_kept
        for obj in objects:
            self.exposures[word][obj] += 1 / len(objects)

    def guess(self, word, objects, shares, weight):
        for obj, share in zip(objects, shares, strict=True):
            old = self.guesses[word][obj]
            after = share * (old + 1) + (1 - share) * old * self.p.rival_kept
            self.set_guess(word, obj, old + weight * (after - old))

    def take(self, trial):
        """Learn from one row, and return the probability of its choice if it has one."""
        self.now += not trial.continues
        word, objects = trial.asked, trial.objects
        if word is None:
            covert = {one: self.mixed(self.by_level(one, objects)) for one in trial.words}
            for one, shares in covert.items():
                self.expose(one, objects)
                self.guess(one, objects, shares, self.p.covert)
                self.last_heard[one] = self.now
            return None
        rows, chance = self.by_level(word, objects), None
        if not trial.is_test:
            self.expose(word, objects)
        if trial.chosen is not None:
            place = objects.index(trial.chosen)
            chance = self.mixed(rows)[place]
            self.beliefs = [
                b * row[place] / chance for b, row in zip(self.beliefs, rows, strict=True)
            ]
            self.last_chosen[trial.chosen] = self.now
            self.guess(word, objects, [obj == trial.chosen for obj in objects], 1)
        self.last_heard[word] = self.now
        return chance


def chances(values, choices):
    """Of the scored choices, in order."""
    found = []
    for session in choices.sessions:
        person = Person(values)
        for trial in session.trials:
            chance = person.take(trial)
            if trial.counts:
                found.append(chance)
    return found
