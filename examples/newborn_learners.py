"""A lexicon passes down the generations through word learners that overhear their neighbours."""

from lexicon_abm import run_samples
from lexicon_abm.plots import panels, plot_over_time

AGENTS, LIFETIME, GENERATIONS = 10, 250, 8

figure, (few, more) = panels(1, 2, sharey=True)
for ax, lessons in ((few, 40), (more, 80)):
    for learner in ("cooc", "pmi", "pursuit"):
        trajectories = run_samples(
            4,
            rule="supervised",
            n_agents=AGENTS,
            n_objects=8,
            context_size=3,
            resolution=100,
            lexicons="settled",
            turnover=AGENTS / LIFETIME,
            replaced="oldest",
            lessons=lessons,
            learner=learner,
            max_episodes=GENERATIONS * LIFETIME,
            times=range(0, GENERATIONS * LIFETIME + 1, LIFETIME),
            measures=["retention"],
            seed=1,
        ).trajectories
        trajectories["time"] /= LIFETIME
        plot_over_time(trajectories, "retention", label=learner, log_time=False, ax=ax)
    ax.set(xlabel="generations", title=f"Newborns overhear {lessons} episodes")

few.get_legend().remove()
figure.savefig("newborn_learners.png", dpi=150)
