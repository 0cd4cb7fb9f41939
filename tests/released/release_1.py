"""The runs and the study that the first release recorded in `tests/stored/release-1`."""

import hashlib
from pathlib import Path

import networkx as nx
import numpy as np
import own_code

from lexicon_abm import LexiconModel, Study

STORED = Path(__file__).parent.parent / "stored" / "release-1"
SEEDS = (1, 2, 2**40 + 3)
MIDDLE = 333  # the episode at which the first seed's checkpoint was written

BALLS = {"n_agents": 12, "n_objects": 5, "n_words": 6, "resolution": 40, "max_episodes": 3000}
NAMES = {"rule": "naming-game", "n_agents": 40, "max_episodes": 3000}
SCORES = {"rule": "lateral-inhibition", "n_agents": 12, "n_objects": 4, "max_episodes": 1500}
BIRTHS = {"turnover": 0.02, "lessons": 8}
ON_A_GRAPH = {**BALLS, "n_agents": None}
WEIGHTED = nx.Graph(
    [(f"n{a}", f"n{b % 9}", {"weight": 1 + a * b % 5}) for a in range(9) for b in (a + 1, a + 3)]
)
DIRECTED = nx.DiGraph([(a, (a + step) % 7) for a in range(7) for step in (1, 2)] + [(7, 0)])
DIRECTED.add_node(8)
CHANGES = [{"at": 200, "add": [(0, 6), (2, 9, 3.0)]}, {"at": 900, "remove": [(0, 1)]}]
SCHEDULERS = ("round-robin", "random-speaker", "random-hearer", "random-edge", "shuffled")

CASES = {
    "pair-unsupervised": {"resolution": 100},
    "pair-supervised": {"rule": "supervised", "resolution": 100},
    "pair-settled": {"until": "settled", "resolution": 2000},
    "pair-settled-supervised": {"rule": "supervised", "until": "settled", "resolution": 2000},
    "pair-exclusive": {"speaker": "exclusive", "n_words": 16, "resolution": 100},
    "unsupervised": BALLS | {"context_size": 3},
    "supervised": BALLS | {"rule": "supervised"},
    "exclusive": BALLS | {"rule": "supervised", "speaker": "exclusive"},
    "relearning": BALLS | {"relearning": True, "groups": 2, "lexicons": "settled"},
    "noise": BALLS | {"noise": 0.1},
    "naming-game": NAMES,
    "naming-game-objects": NAMES | {"n_objects": 3, "topology": "ring", "degree": 4},
    "naming-game-noise": NAMES | {"noise": 0.05},
    "naming-game-few-words": NAMES | BIRTHS | {"n_words": 7},
    "naming-game-committed": NAMES | {"n_words": 2, "lexicons": "settled", "committed": 0.2},
    "lateral-inhibition": SCORES,
    "lateral-inhibition-options": SCORES | BIRTHS | {"n_words": 9, "rule_options": {"reward": 0.3}},
    **{name: ON_A_GRAPH | {"graph": WEIGHTED, "scheduler": name} for name in SCHEDULERS},
    "unweighted": ON_A_GRAPH | {"graph": WEIGHTED, "weighted": False},
    "directed": ON_A_GRAPH | {"graph": DIRECTED, "scheduler": "random-hearer"},
    "lattice": BALLS | {"topology": "lattice", "scheduler": "random-edge"},
    "communities": BALLS | {"n_agents": 40, "topology": "communities", "degree": 4},
    "turnover": BALLS | BIRTHS | {"learning_age": 300},
    "turnover-oldest": BALLS | BIRTHS | {"replaced": "oldest", "committed_nodes": [3]},
    "turnover-learner": BALLS | BIRTHS | {"learner": "cooc", "max_episodes": 600},
    "committed": ON_A_GRAPH | {"graph": WEIGHTED, "committed": 0.3, "committed_by": "degree"},
    "groups": BALLS | {"groups": 3, "lexicons": {0: [0, 1, 2, 3, 4], 2: [5, 4, 3, 2, 1]}},
    "edge-changes": BALLS | {"topology": "ring", "edge_changes": CHANGES},
    "own-rule": BALLS | BIRTHS | {"rule": own_code.POINTING},
    "own-scheduler": BALLS | {"scheduler": own_code.mostly_the_chief},
    "own-agents": BALLS | {"agent_class": own_code.Shown, "max_episodes": 800},
}


MEASURES = (
    *("accuracy", "error", "neighbor_accuracy", "neighbor_error", "success_rate", "agreement"),
    *("words_in_use", "frozen_share", "within_group_accuracy", "between_group_accuracy"),
    *("conversion", "dialects", "homonymy", "synonymy", "words_held", "peak_words_held"),
    *("words_invented", "retention", "young_accuracy", "old_accuracy"),
)
# The release measured an exclusive speaker as the strongest, without noise or isolated founders.
_CORRECTED = ("exclusive", "directed", "noise", "naming-game-noise")
MEASURED_CASES = [case for case in CASES if case not in _CORRECTED]


def play_as_released(model):
    """To the end, and through any births that are due, which the first three releases brought."""
    model.play(10**8)
    model._run_due_births()


def measures_of(model):
    play_as_released(model)
    return [float(getattr(model, name)) for name in MEASURES]


def code_of(settings):
    """What a checkpoint of these settings has to be given again."""
    names = ("rule", "scheduler", "agent_class")
    return {name: settings[name] for name in names if not isinstance(settings.get(name, ""), str)}


def outcome(model: LexiconModel):
    """Plays to the end. The digest covers every count, and the place of each."""
    play_as_released(model)
    counts = np.array([agent.counts for agent in model.population])
    cells = np.column_stack([*np.nonzero(counts), counts[counts > 0]]).tolist()
    digest = hashlib.sha256(repr((cells, model.success_rate)).encode()).hexdigest()[:16]
    return [digest, model.episodes, model.stop_reason]


def study(samples):
    return Study(
        samples=samples,
        seed=7,
        model={"n_objects": 4, "resolution": 20},
        vary={"rule": [own_code.POINTING, "supervised"], "n_words": [3, 6]},
        measures=[own_code.scaled_error, "homonymy"],
        times=[0, 50, 10**8],
    )
