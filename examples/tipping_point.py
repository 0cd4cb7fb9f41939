"""A committed minority overturns a convention, and sooner if its members are hubs."""

from tempfile import TemporaryDirectory

from lexicon_abm import Study, summarize, sweep
from lexicon_abm.plots import plot_summary

study = Study(
    samples=20,
    seed=1,
    model={
        "rule": "naming-game",
        "n_agents": 500,
        "n_words": 2,
        "lexicons": "settled",
        "max_episodes": 200_000,
    },
    settings=[
        {"topology": "complete"},
        {"topology": "scale-free", "degree": 10},
        {"topology": "scale-free", "degree": 10, "committed_by": "degree"},
    ],
    vary={"committed": [percent / 100 for percent in range(1, 14)]},
    measures=["conversion"],
)
with TemporaryDirectory() as folder:
    sweep(study, folder, jobs=1)
    summary = summarize(folder)

summary["who"] = summary["topology"] + summary["committed_by"].map(
    {"random": "", "degree": ", hubs"}
)
ax = plot_summary(summary, "committed", "conversion", by="who")
ax.set(xlabel="committed share", ylabel="share of the others converted")
ax.set_title("The naming game among 500 agents, after 200,000 episodes")
ax.legend(frameon=False, loc="lower right")
ax.figure.savefig("tipping_point.png", dpi=150)
