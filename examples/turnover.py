"""How long a lexicon outlives its founders, with and without mishearing."""

from lexicon_abm import run_samples
from lexicon_abm.plots import panels, plot_over_time

AGENTS, LIFETIME, GENERATIONS = 20, 4000, 100

figure, (retention, accuracy) = panels(1, 2, sharey=True)
for noise in (0, 0.15, 0.3):
    trajectories = run_samples(
        30,
        rule="supervised",
        n_agents=AGENTS,
        n_objects=8,
        resolution=100,
        lexicons="settled",
        turnover=AGENTS / LIFETIME,
        replaced="oldest",
        lessons=450,
        noise=noise,
        max_episodes=GENERATIONS * LIFETIME,
        times=range(0, GENERATIONS * LIFETIME + 1, LIFETIME),
        measures=["retention"],
        seed=1,
    ).trajectories
    trajectories["time"] /= LIFETIME
    for ax, measure in ((retention, "retention"), (accuracy, "accuracy")):
        plot_over_time(trajectories, measure, label=f"noise {noise}", log_time=False, ax=ax)
        ax.set_xlabel("generations")

retention.set_title("The founders' words still in use")
accuracy.set_title("Mutual understanding")
figure.savefig("turnover.png", dpi=150)
