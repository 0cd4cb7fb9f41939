"""Which rules find a shared lexicon where agents meet only their neighbours."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lexicon_abm.experiments.results import load_trajectories
from lexicon_abm.experiments.times import log_times
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.plots import plot_over_time
from lexicon_abm.plots.style import panels
from lexicon_abm.reproductions.bench import Bench, Comparison, Findings, Reproduction, mean_of

NETWORKS = ("lattice", "small-world", "scale-free")
OPEN_PROBLEM: dict[str, dict[str, Any]] = {
    "unsupervised": {"rule": "unsupervised", "resolution": 100},
    "exclusive": {"speaker": "exclusive", "resolution": 100},
    "annealed": {"rule": "annealed"},
}
FIELD: dict[str, dict[str, Any]] = {
    "unsupervised": {"resolution": 100},
    "supervised": {"rule": "supervised", "resolution": 100},
    "unsupervised, exclusive": {"speaker": "exclusive", "resolution": 100},
    "annealed": {"rule": "annealed", "rule_options": {"cooling": 10_000}},
    **{name: {"rule": name} for name in ("observational", "best-response", "roth-erev")},
    "observational, obverter": {"rule": "observational", "speaker": "obverter"},
    **{name: {"rule": name, "n_words": None} for name in ("naming-game", "lateral-inhibition")},
}
EPISODES, EPISODES_ON_THE_MAP, OPTIMAL = 5 * 10**7, 3 * 10**6, 0.99


def open_problem(bench: Bench) -> Findings:
    model = {"n_agents": 100, "n_objects": 16, "n_words": 16, "max_episodes": EPISODES}
    summary = bench.summary(
        "networks",
        model=model,
        settings=list(OPEN_PROBLEM.values()),
        vary={"topology": NETWORKS},
        times=log_times(EPISODES, 20)[60:],
    )
    summary["series"] = np.repeat(list(OPEN_PROBLEM), len(NETWORKS))
    over_time, comparisons = load_trajectories(bench.folder / "networks"), []
    figure, axes = panels(1, len(NETWORKS), sharey=True)
    for row in summary.itertuples():
        ax = axes[NETWORKS.index(row.topology)]
        plot_over_time(
            over_time[over_time["setting"] == row.setting], "error", label=row.series, ax=ax
        )
        ax.set_title(f"{row.topology}, P = 100, N = H = 16")
        measured = mean_of(row, "error", 3)
        comparisons.append(Comparison(f"error, {row.series}, {row.topology}", "", measured))
    return Findings(figure, summary, comparisons)


def is_optimal(now: Snapshot) -> bool:
    return bool(now.accuracy >= OPTIMAL)


def _draw_grid(
    ax: Axes, values: Any, texts: Any, networks: tuple[str, ...], title: str, **colors: Any
) -> None:
    ax.imshow(values, aspect="auto", **colors)
    for (row, column), text in np.ndenumerate(texts):
        ax.text(column, row, text, ha="center", va="center")
    ax.set_xticks(range(len(networks)), networks, rotation=20)
    ax.set_yticks(range(len(FIELD)), list(FIELD))
    ax.set_title(title)
    ax.grid(False)


def map_of_the_field(bench: Bench) -> Findings:
    networks, cap = ("complete", *NETWORKS), EPISODES_ON_THE_MAP
    summary = bench.summary(
        "field",
        model={
            "n_agents": 36,
            "n_objects": 6,
            "n_words": 6,
            "until": is_optimal,
            "max_episodes": cap,
        },
        settings=list(FIELD.values()),
        vary={"topology": networks},
    )
    summary["series"] = np.repeat(list(FIELD), len(networks))
    summary["optimal"] = 1 - summary.pop("unfinished") / summary["runs"]
    share, time = (
        summary[name].to_numpy().reshape(len(FIELD), -1) for name in ("optimal", "episodes_median")
    )
    figure, (left, right) = panels(1, 2, sharey=True)
    figure.set_size_inches(10, 4.6)
    percent = np.vectorize("{:.0%}".format)(share)
    _draw_grid(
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
    _draw_grid(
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
        for name, row in zip(FIELD, percent, strict=True)
    ]
    return Findings(figure, summary, comparisons)


ON_NETWORKS = Reproduction(
    "The open problem on networks: cooling against dialects", 4, open_problem
)
FIELD_MAP = Reproduction("Every rule on the same networks", 10, map_of_the_field)
