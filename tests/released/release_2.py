"""The runs and studies that the second release recorded in `tests/stored/release-2`."""

import hashlib
from pathlib import Path

import numpy as np
import own_code_2
from release_1 import play_as_released

from lexicon_abm import Study

STORED = Path(__file__).parent.parent / "stored" / "release-2"
SEEDS = (1, 2, 2**40 + 3)
MIDDLE = 111  # the episode at which the first seed's checkpoint was written

SIZES = {"n_agents": 12, "n_objects": 4, "n_words": 5, "max_episodes": 1200}
BALLS = SIZES | {"resolution": 30}
COUNTED = SIZES | {"rule": "observational", "until": "max-episodes"}
GENERATIONS = COUNTED | {"turnover": 0.12, "replaced": "all", "lessons": 12}
NAMES = {"rule": "naming-game", "max_episodes": 1200}
MOVING = BALLS | {"topology": "ring", "degree": 4, "until": "max-episodes"}
CONTACTS = [(time, time % 11, (time % 11 + 1 + time**2 % 7) % 11) for time in range(150)]

CASES = {
    "observational": COUNTED,
    "roth-erev": SIZES | {"rule": "roth-erev"},
    "roth-erev-forgetting": SIZES | {"rule": "roth-erev", "rule_options": {"forgetting": 0.02}},
    "best-response": SIZES | {"rule": "best-response", "n_objects": 1, "n_words": 3},
    "annealed": SIZES | {"rule": "annealed", "n_agents": 16},
    "beta": NAMES | {"n_agents": 11, "rule_options": {"beta": 0.6}},
    "obverter": BALLS | {"rule": "supervised", "speaker": "obverter"},
    "matching": COUNTED | {"speaker": "matching", "hearer": "matching"},
    "kinds": BALLS | {"kinds": {"a": "supervised", "b": {"speaker": "exclusive"}}},
    "generations": GENERATIONS,
    "generations-teachers-each": GENERATIONS | {"teachers": 3, "lesson_topics": "each"},
    "generations-selection": GENERATIONS | {"teachers": 2, "selection": "payoff"},
    "contacts": NAMES | {"contacts": CONTACTS},
    "contacts-shuffled": NAMES
    | {"contacts": CONTACTS, "n_objects": 4, "shuffle_contacts": True, "repeat_contacts": True},
    "relinking": MOVING | {"relinking": 0.3},
    "swapping": MOVING | {"swapping": 0.3},
    "zipf": BALLS | {"zipf": 1.0},
    "least-known": BALLS | {"topic": "least-known"},
    "own-stateful-rule": SIZES | {"rule": own_code_2.Q_LEARNING},
}
CHECKPOINTS = (
    *("roth-erev", "annealed", "kinds", "generations-selection", "contacts-shuffled"),
    *("relinking", "own-stateful-rule"),
)
MEASURES = (
    *("accuracy", "error", "neighbor_accuracy", "neighbor_error", "success_rate", "agreement"),
    *("words_in_use", "frozen_share", "within_group_accuracy", "between_group_accuracy"),
    *("weighted_accuracy", "payoff", "dialects", "homonymy", "synonymy", "words_held"),
    *("peak_words_held", "words_invented", "retention", "young_accuracy", "old_accuracy"),
)


def outcome(model):
    """Plays to the end. The digest covers every count, the rule's state and the edges."""
    play_as_released(model)
    counts = np.array([agent.counts for agent in model.population])
    cells = np.column_stack([*np.nonzero(counts), counts[counts > 0]]).tolist()
    arrays = sorted(vars(model.snapshot().rule_state).items())
    state = [(name, [f"{number:.7g}" for number in array.flat]) for name, array in arrays]
    edges = sorted(sorted(map(int, edge)) for edge in model.graph.edges)
    digest = hashlib.sha256(repr((cells, state, edges, float(model.success_rate))).encode())
    return [digest.hexdigest()[:16], model.episodes, model.stop_reason]


def measures_of(model):
    play_as_released(model)
    return {name: float(getattr(model, name)) for name in MEASURES}


def study_with_turnover(samples):
    model = {"n_agents": 6, "n_objects": 4, "n_words": 4, "resolution": 20, "max_episodes": 200}
    settings = [{}, {"turnover": 0.3, "lessons": 4}]
    return Study(samples=samples, seed=7, model=model, settings=settings, times=[0, 100])


def study_with_own_code(samples):
    return Study(
        samples=samples,
        seed=7,
        model={"n_objects": 4, "n_words": 3, "resolution": 20},
        vary={"rule": [own_code_2.POINTING, "unsupervised"]},
        measures=[own_code_2.scaled_error, "homonymy"],
        times=[0, 50, 10**8],
    )
