"""Dialects form along the communities of a network."""

from lexicon_abm import LexiconModel
from lexicon_abm.plots import panels, plot_intelligibility, plot_network, plot_over_time

model = LexiconModel(
    rule="lateral-inhibition",
    n_agents=120,
    topology="communities",
    degree=12,
    mixing=0.03,
    n_objects=8,
    n_words=64,
    max_episodes=100_000,
    measures=["within_group_accuracy", "between_group_accuracy"],
    rng=1,
)
model.run_model()
print(f"{model.dialects} dialects, which match the communities to {model.dialect_match:.2f}")

figure, (network, over_time, matrix) = panels(1, 3)
data = model.datacollector.get_model_vars_dataframe()
plot_network(model.graph, model.dialect_labels, ax=network).set_title("Who speaks what")
plot_over_time(data, "within_group_accuracy", label="within communities", ax=over_time)
plot_over_time(data, "between_group_accuracy", label="between communities", ax=over_time)
over_time.set(ylabel="accuracy", title="How it came about")
plot_intelligibility(model.intelligibility, ax=matrix).set_title("Who understands whom")
figure.savefig("dialects.png", dpi=150)
