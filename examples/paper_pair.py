"""Fontanari and Cangelosi's two agents, under both rules, beside the theory."""

from lexicon_abm import LexiconModel, theory
from lexicon_abm.plots import plot_over_time, plot_theory

ax = None
for rule in ("unsupervised", "supervised"):
    model = LexiconModel(rule=rule, n_objects=16, n_words=8, episodes_per_step=200, rng=1)
    model.run_model()
    print(f"{rule}: error {model.error:.3f}, {model.stop_reason} after {model.episodes:,} episodes")
    ax = plot_over_time(model.datacollector.get_model_vars_dataframe(), label=rule, ax=ax)

print(f"random assignment: error {theory.occupancy_error(16, 8):.3f} on average")
plot_theory(16, 8, ax=ax)
ax.set_title("One pair of agents, 16 objects, 8 words")
ax.figure.savefig("paper_pair.png", dpi=150)
