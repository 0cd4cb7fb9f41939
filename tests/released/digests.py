"""The digests that our own names contribute to a user's code, which stores and checkpoints hold.

They contain the names of our classes, of their fields, and of the functions that a rule is made
of. `python tests/released/digests.py`, with a release installed, prints that release's.
"""

import json

import lexicon_abm
from lexicon_abm import learning, rulekit
from lexicon_abm._io.sources import source_digest
from lexicon_abm.learning.learners import LEARNERS
from lexicon_abm.rules import RULES


def _weights(game, agent, index):
    return game.state.weights[agent, index]


def digests():
    values = {f"rule {name}": RULES[name] for name in RULES}
    values |= {f"learner {name}": LEARNERS[name]() for name in LEARNERS}
    for module in (lexicon_abm, rulekit, learning):
        values |= {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    values["a user's rule"] = rulekit.Rule(
        name="own",
        speak=rulekit.speak_by(_weights),
        interpret=rulekit.interpret_by(_weights),
        state={"weights": rulekit.State(("n_objects", "n_words"), fill=1)},
        options={"rate": rulekit.parameter(0.5, 0, 1, fit=True), "memory": 3},
    )
    return {name: source_digest(value) for name, value in values.items()}


if __name__ == "__main__":
    print(json.dumps(digests(), indent=1))
