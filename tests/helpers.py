"""Independent, slow and obvious versions of what the package computes."""

import itertools
import os
from unittest import mock

import numpy as np
import pytest
from typer.testing import CliRunner

from lexicon_abm import LexiconAgent
from lexicon_abm.cli import app
from lexicon_abm.rules import RULES

_OF_ANY_SIZE = [name for name in RULES if not RULES[name].derive]  # for the rest: test_structure.py
EVERY_RULE = [{"rule": name} for name in _OF_ANY_SIZE if name != "annealed"] + [
    {"rule": "annealed", "rule_options": {"hot": 0.2}},  # its defaults are for ten agents or more
    {"rule": "unsupervised", "speaker": "exclusive"},
    {"rule": "supervised", "speaker": "obverter"},
    {"rule": "observational", "speaker": "matching", "hearer": "matching"},
]
"""Each rule, speaker and hearer at least once. Every further combination is another compilation."""


class InPython(LexiconAgent):
    """Changes nothing, but makes the model play agent by agent."""

    def speak(self, topic):
        return super().speak(topic)

    speak_chances = LexiconAgent.speak_chances


def as_python(is_so=True):
    """Compile nothing, which is quicker for tiny games of many kinds."""
    return mock.patch.dict(os.environ, {"NUMBA_DISABLE_JIT": "1"} if is_so else {})


FULL = pytest.mark.full
SLOW_AND_COMPILED = pytest.mark.slow, pytest.mark.compiled


def few_quick(cases, quick, later=pytest.mark.slow):
    """Each case may have a loop of its own to compile, so all but the first few get `later`."""
    return [pytest.param(case, marks=later if n >= quick else ()) for n, case in enumerate(cases)]


def all_counts(model):
    return np.array([agent.counts for agent in model.population])


def state_of(model):
    state = {name: a.tolist() for name, a in vars(model.snapshot().rule_state).items()}
    return all_counts(model).tolist(), state, model.episodes, model.stop_reason, model.success_rate


def highest(values):
    return np.flatnonzero(values == values.max()) if values.any() else []


def pair_accuracy(speaker, hearer):
    total = 0
    for obj, row in enumerate(speaker):
        for word in highest(row):
            meanings = highest(hearer[:, word])
            total += (obj in meanings) / max(1, len(meanings)) / len(highest(row))
    return total / len(speaker)


def pair_agreement(first, second):
    chances = [
        len(set(highest(a)) & set(highest(b))) / max(1, len(highest(a)) * len(highest(b)))
        for a, b in zip(first, second, strict=True)
    ]
    return np.mean(chances)


def over_pairs(measure, counts):
    return np.mean([measure(*pair) for pair in itertools.permutations(counts, 2)])


def assert_near(values, expected, expected_se=0.0):
    """The mean is within four combined standard errors."""
    values = np.asarray(values, float)
    se = np.hypot(values.std(ddof=1) / np.sqrt(len(values)), expected_se)
    assert abs(values.mean() - expected) <= 4 * se + 1e-12, (values.mean(), expected, se)


def share_interval(values):
    """Clopper and Pearson's at the effective sample size, from its definition by binomial tails."""
    from scipy import optimize, special, stats

    mean, n = np.mean(values), len(values)
    error = stats.sem(values) * stats.t.ppf(0.975, n - 1) / stats.norm.ppf(0.975)
    trials = n if mean in (0, 1) else max(n, mean * (1 - mean) / error**2)

    def lower_end(share):
        yes, no = share * trials, (1 - share) * trials
        return share and optimize.brentq(lambda p: special.betainc(yes, no + 1, p) - 0.025, 0, 1)

    return lower_end(mean), 1 - lower_end(1 - mean)


def invoke(*arguments):
    return CliRunner().invoke(
        app, [str(argument) for argument in arguments], catch_exceptions=False
    )
