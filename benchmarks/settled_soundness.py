"""Play settled games on until they freeze, and count the lexicons that change.

python benchmarks/settled_soundness.py
"""

import itertools
from collections import Counter

from lexicon_abm import Settings
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.game.state import STRONGEST
from lexicon_abm.simulation.resolving import resolve
from lexicon_abm.simulation.run import Simulation

GAMES_EACH, CAP = 280, 500_000
RULES, WORDS, CONTEXTS = ("unsupervised", "supervised"), (3, 4, 6, 12, 24, 48, 96), (2, 3, 4, 6)

settings = list(itertools.product(RULES, WORDS, CONTEXTS))
tally = Counter()
with progress_bar(len(settings), "setting", shown=True) as bar:
    for number, (rule, n_words, context_size) in enumerate(settings):
        game = {"rule": rule, "n_objects": 24, "n_words": n_words, "context_size": context_size}
        game["resolution"] = 10_000 if (n_words, context_size) == (4, 4) else 2000
        to_settle = resolve(Settings(**game, until="settled", max_episodes=CAP))
        to_freeze = resolve(Settings(**game, until="frozen"))
        for seed in range(number * GAMES_EACH, (number + 1) * GAMES_EACH):
            early = Simulation(to_settle, seed)
            early.advance(CAP)
            if early.stop_reason != "settled":
                tally[f"not settled: {early.stop_reason}"] += 1
                continue
            late = Simulation(to_freeze, seed)  # the same seed is the same game
            late.advance(10**8)
            same = (
                early.game.lexicons.rows[:, :, STRONGEST]
                == late.game.lexicons.rows[:, :, STRONGEST]
            ).all()
            tally[f"settled, then {late.stop_reason}, {'unchanged' if same else 'CHANGED'}"] += 1
            tally["of those, in the hard corner"] += (rule, n_words, context_size) == (
                RULES[0],
                4,
                4,
            )
        bar.update()
for outcome, games in sorted(tally.items(), reverse=True):
    print(f"{games:>7,} {outcome}")
