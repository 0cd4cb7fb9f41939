"""Two communities never meet, but people move between them and take their words along."""

import networkx as nx

from lexicon_abm import LexiconModel
from lexicon_abm.plots import panels, plot_over_time

SIZE = 30


class Villages(LexiconModel):
    def __init__(self, migrants, rng=None):
        super().__init__(
            graph=nx.disjoint_union(nx.complete_graph(SIZE), nx.complete_graph(SIZE)),
            groups={node: "east" if node < SIZE else "west" for node in range(2 * SIZE)},
            rule="naming-game",
            n_objects=8,
            lexicons="settled",
            until="max-episodes",
            max_episodes=100_000,
            episodes_per_step=2000,
            measures=["within_group_accuracy", "between_group_accuracy"],
            rng=rng,
        )
        self.migrants = migrants

    def step(self):
        for agent in self.random.sample(self.population, self.migrants):
            left_behind = agent.neighbors
            agent.group = "west" if agent.group == "east" else "east"
            met = [other for other in self.agents if other.group == agent.group and other != agent]
            self.change_edges(
                remove=[(agent.node, other.node) for other in left_behind],
                add=[(agent.node, other.node) for other in met],
            )
        super().step()


figure, axes = panels(1, 2)
for ax, migrants in zip(axes, (2, 12), strict=True):
    model = Villages(migrants, rng=1)
    model.run_model()
    data = model.datacollector.get_model_vars_dataframe()
    for kind in ("within", "between"):
        plot_over_time(data, f"{kind}_group_accuracy", label=kind, log_time=False, ax=ax)
    ax.set(ylabel="accuracy", title=f"{migrants} of 60 move every 2,000 episodes")
figure.savefig("migration.png", dpi=150)
