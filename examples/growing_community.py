"""A community grows from ten to a thousand. The faster it grows, the more names it ends up with."""

import networkx as nx

from lexicon_abm import LexiconModel
from lexicon_abm.plots import panels

figure, (understanding, names) = panels(1, 2)
for between_arrivals in (10, 100, 1000):
    model = LexiconModel(
        graph=nx.complete_graph(10),
        rule="naming-game",
        until="max-episodes",
        model_reporters={"agents": "n_agents"},
        rng=1,
    )
    for node in range(10, 1001):
        friend = model.random.choice(model.population)
        model.add_agent(node, neighbors=[friend, model.random.choice(friend.neighbors)])
        model.play(between_arrivals)
        if node % 20 == 0:
            model.collect()
    data = model.datacollector.get_model_vars_dataframe().iloc[1:]
    understanding.plot(data["agents"], data["accuracy"], label=f"{between_arrivals:,}")
    names.plot(data["agents"], data["words_in_use"])

understanding.set(
    xlabel="agents", ylabel="accuracy", title="Newcomers join a friend and its friend"
)
understanding.legend(title="episodes between arrivals", frameon=False)
names.set(xlabel="agents", ylabel="names in use", title="One who speaks first invents a name")
figure.savefig("growing_community.png", dpi=150)
