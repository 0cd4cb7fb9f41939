"""The runs and studies that the third release recorded in `tests/stored/release-3`."""

from pathlib import Path

import own_code_2

from lexicon_abm import Study

STORED = Path(__file__).parent.parent / "stored" / "release-3"
SEEDS = (1, 2, 2**40 + 3)
MIDDLE = 100  # the episode, with births due, at which the first seed's checkpoint was written

SIZES = {"n_agents": 10, "n_objects": 4, "n_words": 5, "max_episodes": 599}
BALLS = SIZES | {"resolution": 30}
NAMES = {"rule": "naming-game", "n_agents": 12, "max_episodes": 599}
BIRTHS = {"turnover": 0.1, "lessons": 4}
RING = {"topology": "ring", "degree": 4}
CHANGES = [{"at": 100, "add": [(0, 5), (1, 6), (2, 7)], "remove": [(3, 4), (8, 9)]}]

CASES = {
    "generations": BALLS | BIRTHS | {"replaced": "all"},
    "births-at-an-edge-change": BALLS | BIRTHS | RING | {"edge_changes": CHANGES},
    "births-that-invent": NAMES | BIRTHS | {"n_objects": 3},
    "births-with-a-learner": BALLS | BIRTHS | {"learner": "cooc"},
    "groups": NAMES | {"group_size": 4, "log_episodes": True, "until": "max-episodes"},
    "meetings": BALLS | {"meetings": [[0, 1, 2], [2, 3], [3, 4, 5, 1], [6, 7, 8, 9, 0]]},
    "recency": SIZES | {"rule": "recency", "exchange": "simultaneous", "scheduler": "rounds"},
    "threshold": SIZES | {"rule": "threshold", "n_objects": 1, "committed": 0.3},
    "bayesian": {"rule": "bayesian", "max_episodes": 599},
    "components": {"rule": "components", "max_episodes": 599},
    "own-rule": BALLS | BIRTHS | {"rule": own_code_2.POINTING},
}
CHECKPOINTS = ("generations", "births-at-an-edge-change", "groups", "own-rule")


def study_of_births(samples):
    model = {"n_agents": 6, "n_objects": 4, "n_words": 4, "resolution": 20, "turnover": 0.1}
    return Study(samples=samples, seed=7, model=model, vary={"max_episodes": [199, 200]})


def study_with_own_rule(samples):
    model = {"n_agents": 6, "n_objects": 4, "n_words": 3, "resolution": 20, "max_episodes": 300}
    model |= {"committed": 0.2}
    return Study(
        samples=samples, seed=7, model=model, vary={"rule": [own_code_2.POINTING, "supervised"]}
    )
