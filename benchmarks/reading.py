"""The readers' CPU time beside an earlier revision's, and at ten times the rows.

python benchmarks/reading.py bf6414e
"""

import sys
import tempfile

import numpy as np
import pandas as pd
from common import report
from revisions import ROOT, compare, timed, worker

ROWS = 100_000


def names(numbers, prefix):
    return np.char.add(prefix, numbers.astype(str))


def lists(rng, rows, length, prefix, choices):
    numbers = (rng.integers(choices, size=(rows, 1)) + np.arange(length)) % choices
    return list(map(" ".join, names(numbers, prefix)))


def write_files(folder, rows):
    rng, order = np.random.default_rng(1), np.arange(rows)
    i = rng.integers(rows // 10, size=rows)
    j = i + 1 + rng.integers(1000, size=rows)
    words = {name: names(rng.integers(20, size=rows), "w") for name in ("word", "reply")}
    rounds = {"group": order // 1000, "round": order % 1000 // 10 + 1}
    speakers = (order + rounds["round"]) % 10
    seen = lists(rng, rows, 3, "o", 200)
    players = {name: column[: rows // 2] for name, column in rounds.items()} | {
        "pair": speakers[: rows // 2]
    }
    sides = [
        {"player": players["pair"] + 10 * side, "word": words["word"][side::2]} for side in (0, 1)
    ]
    tables = {
        "edges": {"source": names(i, "n"), "target": names(j, "n"), "weight": 1 + order % 9 / 2},
        "contacts": {"time": 20 * order, "i": i, "j": j},
        "corpus": {"utterance": lists(rng, rows, 6, "w", 5000), "objects": seen},
        "experiment": {"condition": order // 50, "words": seen, "objects": seen},
        "games": rounds | {"speaker": speakers, "hearer": 10 + order % 10} | words,
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(f"{folder}/{name}.csv", index=False)
    pd.concat(pd.DataFrame(players | side) for side in sides).to_csv(
        f"{folder}/players.csv", index=False
    )
    np.savetxt(f"{folder}/edges.txt", np.c_[i, j], "%d")
    np.savetxt(f"{folder}/meetings.txt", np.c_[i, j, j + 1], "%d")


READERS = {
    "edges.txt": "read_network",
    "edges.csv": "read_network",
    "contacts.csv": "read_contacts",
    "meetings.txt": "read_meetings",
    "corpus.csv": "learning.read_corpus",
    "experiment.csv": "learning.read_experiment",
    "games.csv": "read_games",
}
NEW = {"players.csv": "read_games"}


def calls(folder, readers):
    return {
        name: f"lexicon_abm.{reader}({folder!r} + '/{name}')" for name, reader in readers.items()
    }


with tempfile.TemporaryDirectory() as usual, tempfile.TemporaryDirectory() as large:
    write_files(usual, ROWS)
    compare(calls(usual, READERS), sys.argv[1], 1.1, "ms", 1e3, rounds=5)
    write_files(large, 10 * ROWS)
    for name in READERS | NEW:
        with worker(ROOT) as ours:
            small, big = (calls(folder, READERS | NEW)[name] for folder in (usual, large))
            ratio = 1 / min(timed(ours, small) for _ in range(3))
            ratio *= min(timed(ours, big) for _ in range(2))
        report(f"{name}, ten times the rows", f"{ratio:.1f}x", "<= 15x", ratio <= 15)
