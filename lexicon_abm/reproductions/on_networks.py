"""Which rules find a shared lexicon where agents meet only their neighbours."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lexicon_abm.experiments.times import log_times
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.plots import plot_over_time
from lexicon_abm.plots.style import panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner, mean_of

NETWORKS = ("lattice", "small-world", "scale-free")
OPEN_PROBLEM_RULES: dict[str, dict[str, Any]] = {
    "unsupervised": {"rule": "unsupervised", "resolution": 100},
    "exclusive": {"speaker": "exclusive", "resolution": 100},
    "annealed": {"rule": "annealed"},
}
ALL_RULES: dict[str, dict[str, Any]] = {
    "unsupervised": {"resolution": 100},
    "supervised": {"rule": "supervised", "resolution": 100},
    "unsupervised, exclusive": {"speaker": "exclusive", "resolution": 100},
    "annealed": {"rule": "annealed", "rule_options": {"cooling": 10_000}},
    **{name: {"rule": name} for name in ("observational", "best-response", "roth-erev")},
    "observational, obverter": {"rule": "observational", "speaker": "obverter"},
    **{name: {"rule": name, "n_words": None} for name in ("naming-game", "lateral-inhibition")},
}
OPEN_PROBLEM_EPISODES, ALL_RULES_EPISODES = 5 * 10**7, 3 * 10**6
OPTIMAL = 0.99  # the accuracy that counts as optimal


def open_problem(runner: Runner) -> Result:
    model = {"n_agents": 100, "n_objects": 16, "n_words": 16, "max_episodes": OPEN_PROBLEM_EPISODES}
    summary = runner.run_study(
        "networks",
        model=model,
        settings=list(OPEN_PROBLEM_RULES.values()),
        vary={"topology": NETWORKS},
        times=log_times(OPEN_PROBLEM_EPISODES, 20)[60:],  # from a few thousand episodes on
    )
    summary["series"] = np.repeat(list(OPEN_PROBLEM_RULES), len(NETWORKS))
    over_time, comparisons = runner.load_trajectories("networks"), []
    figure, axes = panels(1, len(NETWORKS), sharey=True)
    for row in summary.itertuples():
        ax = axes[NETWORKS.index(row.topology)]
        plot_over_time(
            over_time[over_time["setting"] == row.setting], "error", label=row.series, ax=ax
        )
        ax.set_title(f"{row.topology}, P = 100, N = H = 16")
        measured = mean_of(row, "error", 3)
        comparisons.append(Comparison(f"error, {row.series}, {row.topology}", "", measured))
    return Result(figure, summary, comparisons)


def is_optimal(now: Snapshot) -> bool:
    return bool(now.accuracy >= OPTIMAL)


def _draw_heatmap(
    ax: Axes, values: Any, texts: Any, networks: tuple[str, ...], title: str, **colors: Any
) -> None:
    ax.imshow(values, aspect="auto", **colors)
    for (row, column), text in np.ndenumerate(texts):
        ax.text(column, row, text, ha="center", va="center")
    ax.set_xticks(range(len(networks)), networks, rotation=20)
    ax.set_yticks(range(len(ALL_RULES)), list(ALL_RULES))
    ax.set_title(title)
    ax.grid(False)


def all_rules(runner: Runner) -> Result:
    networks, cap = ("complete", *NETWORKS), ALL_RULES_EPISODES
    summary = runner.run_study(
        "field",
        model={
            "n_agents": 36,
            "n_objects": 6,
            "n_words": 6,
            "until": is_optimal,
            "max_episodes": cap,
        },
        settings=list(ALL_RULES.values()),
        vary={"topology": networks},
    )
    summary["series"] = np.repeat(list(ALL_RULES), len(networks))
    summary["optimal"] = 1 - summary.pop("unfinished") / summary["runs"]
    share, time = (
        summary[name].to_numpy().reshape(len(ALL_RULES), -1)
        for name in ("optimal", "episodes_median")
    )
    figure, (left, right) = panels(1, 2, sharey=True)
    figure.set_size_inches(10, 4.6)
    percent = np.vectorize("{:.0%}".format)(share)
    _draw_heatmap(
        left,
        share,
        percent,
        networks,
        f"runs that reach an accuracy of {OPTIMAL}",
        cmap="Greens",
        vmin=0,
        vmax=1.8,
    )
    texts = np.where(np.isnan(time), "", np.vectorize("{:,.0f}".format)(time / 1000))
    _draw_heatmap(
        right,
        np.log10(time),
        texts,
        networks,
        "median time to it, in thousands of episodes",
        cmap="Oranges",
        vmin=3,
        vmax=9,
    )
    figure.suptitle(f"P = 36, N = 6, H = 6 unless words are invented; at most {cap:,} episodes")
    quantity = "runs that reach the optimum, {}: " + ", ".join(networks)
    comparisons = [
        Comparison(quantity.format(name), "", ", ".join(row))
        for name, row in zip(ALL_RULES, percent, strict=True)
    ]
    return Result(figure, summary, comparisons)


ON_NETWORKS = Reproduction(
    "The open problem on networks: cooling against dialects", 4, open_problem
)
FIELD_MAP = Reproduction("Every rule on the same networks", 10, all_rules)
