"""How often a learner is right on each test trial."""

import numpy as np
import pandas as pd

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.choices.choice_rule import Model
from lexicon_abm.learning.choices.data import Choices
from lexicon_abm.learning.choices.prediction import Predictor
from lexicon_abm.learning.incremental import LearnerRun, goes_trial_by_trial
from lexicon_abm.learning.learner import (
    Learner,
    check_is_random_as_declared,
    checked_choice,
    checked_scores,
    n_simulated,
    require_memory_for_scores,
)
from lexicon_abm.learning.notation import LearnerLike, as_learner
from lexicon_abm.learning.people.experiment import Condition, Experiment


def _simulate_participant(
    learner: Learner, condition: Condition, rng: np.random.Generator
) -> Floats:
    """Train one simulated participant, and return its probability of being right on each item."""
    training = condition.training
    if goes_trial_by_trial(learner):
        scores = LearnerRun(learner, training, rng).learn_until(len(training))
    else:
        source = f"{type(learner).__name__}.score"
        scores = checked_scores(learner.score(training, rng), training, source)
    right = np.empty(len(condition.items))
    for places, cells, answers in condition.batches:
        right[places] = checked_choice(learner, scores[cells])[answers]
    return right


def chances(learner: Learner, experiment: Experiment, seed: int, *, shown: bool = False) -> Floats:
    """Return the probability of being right on each item, averaged over simulated participants."""
    rng = np.random.default_rng(seed)
    label = type(learner).__name__
    means = []
    count = n_simulated(learner)
    with progress_bar(len(experiment.conditions), "condition", shown=shown, label=label) as bar:
        for condition in experiment.conditions:
            require_memory_for_scores(condition.training)
            right = np.zeros(len(condition.items))
            for _ in range(count):
                right += _simulate_participant(learner, condition, rng)
                bar.update(0)  # a slow learner shows that it is working
            means.append(right / count)
            bar.update()
    return np.concatenate(means)


def predict(learner: LearnerLike, experiment: Experiment | Choices, seed: int = 0) -> pd.DataFrame:
    """The experiment's table, with the learner's probability of being right as `predicted`.

    For `Choices` it also has `chance`, the probability of what the person did.

    Args:
        learner: A learner or its name. Nothing is fitted.
        experiment: From `read_experiment`, `load_xsl` or `load_choices`, or built in Python.
        seed: The seed of the simulated participants, if the learner is random.

    Example:
        >>> from lexicon_abm.learning import predict, yu_and_smith
        >>> items = predict("kachergis", yu_and_smith())
        >>> items.groupby("condition")["predicted"].mean().round(2).to_dict()
        {'2x2': 0.87, '3x3': 0.76, '4x4': 0.64}
    """
    seed = checked_number("seed", seed, int, 0)
    if isinstance(experiment, Choices):
        return Predictor(Model.of(learner), experiment).table(seed)
    instance = as_learner(learner)
    check_is_random_as_declared(instance, experiment.conditions[0].training)
    predicted = chances(instance, experiment, seed, shown=True)
    return experiment.table().assign(predicted=predicted)
