"""How the tipping point of a committed minority changes with the size of the groups that meet."""

from tempfile import TemporaryDirectory

from lexicon_abm import Study, summarize, sweep
from lexicon_abm.plots import plot_summary

AGENTS, HEARINGS = 400, 120_000
study = Study(
    samples=20,
    seed=1,
    model={
        "rule": "naming-game",
        "n_agents": AGENTS,
        "n_words": 2,
        "lexicons": "settled",
        "until": "max-episodes",
    },
    # Every agent hears as many words, whatever the size of the groups.
    settings=[{"group_size": k, "max_episodes": HEARINGS // (k - 1)} for k in (2, 3, 5, 9)],
    vary={"committed": [agents / AGENTS for agents in range(28, 57, 4)]},
    measures=["conversion"],
)
with TemporaryDirectory() as folder:
    sweep(study, folder, jobs=1)
    summary = summarize(folder)

ax = plot_summary(summary, "committed", "conversion", by="group_size", label="groups of {}")
ax.set(xlabel="committed share", ylabel="share of the others converted")
ax.set_title(f"The naming game among {AGENTS} agents, who hear {HEARINGS // AGENTS} words each")
ax.figure.savefig("group_tipping.png", dpi=150)
