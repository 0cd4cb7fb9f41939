"""What groups, the log and a growing population cost, each beside the plain game.

python benchmarks/meetings.py
"""

from statistics import median

import networkx as nx
from common import report, seconds

from lexicon_abm import LexiconModel

ROUNDS = 5
NAMING = {"rule": "naming-game", "n_agents": 5000}
GAMES = {
    "unsupervised": {"n_agents": 100},
    "naming game of two words": NAMING | {"n_words": 2, "lexicons": "settled", "committed": 0.05},
    "naming game from empty": NAMING,  # in which groups come to hold many more words than pairs
}


def an_episode(episodes, **settings):
    model = LexiconModel(**settings, rng=1)
    model.play(0)  # loads the loop
    return seconds(lambda: model.play(episodes)) / model.episodes


def against_a_pair(what, limit, hearers, game, **settings):
    rounds = [
        (an_episode(2 * 10**6 // hearers, **game, **settings), an_episode(2 * 10**6, **game))
        for _ in range(ROUNDS)
    ]
    (ours, pair), ratio = map(median, zip(*rounds, strict=True)), median(a / b for a, b in rounds)
    measured = f"{1e9 * ours:.1f} ns, a pair {1e9 * pair:.1f} ns: {ratio:.2f}x"
    report(what, measured, f"<= {limit:g}x", ratio <= limit)


def grow(size, **network):
    model = LexiconModel(rule="naming-game", until="max-episodes", **network, rng=1)
    model.play(0)
    for node in range(2, size):
        known = {model.random.randrange(node) for _ in range(2)} if network else None
        model.add_agent(node, neighbors=known)
        model.play(10)


def meetings():
    for rule, game in GAMES.items():
        for k in (3, 5, 20):
            against_a_pair(f"{rule}, groups of {k}", 1.5 * (k - 1), k - 1, game, group_size=k)
        against_a_pair(f"{rule}, logged", 2, 1, game, log_episodes=True)
    against_a_pair("the paper's pair, logged", 2, 1, {"resolution": 10**6}, log_episodes=True)


def growth():
    for what, network in (("complete", {}), ("on a graph", {"graph": nx.path_graph(2)})):
        _, small, large = (
            seconds(lambda n=n, w=network: grow(n, **w)) for n in (3000, 10**4, 10**5)
        )
        measured = f"{large:.1f} s, to 10,000 {small:.1f} s: {large / small:.1f}x"
        report(f"growing to 100,000 agents, {what}", measured, "about 10x", large <= 13 * small)


if __name__ == "__main__":
    meetings()
    growth()
