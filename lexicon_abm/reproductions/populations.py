"""Fontanari and Cangelosi's two rules in populations of several sizes and topologies."""

from lexicon_abm import theory
from lexicon_abm.plots import plot_summary
from lexicon_abm.plots.style import GREY, panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner, mean_of
from lexicon_abm.reproductions.pairs import PAPER_RULES

AGENTS, CAP = (9, 25, 49, 100), 5 * 10**6
TOPOLOGIES = ("complete", "ring", "lattice", "small-world", "scale-free")


def run(runner: Runner) -> Result:
    summary = runner.run_study(
        "errors",
        model={"n_objects": 16, "n_words": 8, "resolution": 1000, "max_episodes": CAP},
        vary={"rule": PAPER_RULES, "topology": TOPOLOGIES, "n_agents": AGENTS},
    )
    figure, axes = panels(2, 2, sharex=True, sharey=True)
    kinds = {"error": "error over all pairs", "neighbor_error": "error between neighbours"}
    for ax, (measure, rule) in zip(axes, ((m, r) for m in kinds for r in PAPER_RULES), strict=True):
        ax.axhline(
            theory.occupancy_error(16, 8), color=GREY, linestyle=":", label="random assignment"
        )
        plot_summary(summary[summary["rule"] == rule], "n_agents", measure, by="topology", ax=ax)
        ax.set(xlabel="P", ylabel=kinds[measure], title=rule, xticks=AGENTS)
        handles = ax.get_legend_handles_labels()
        ax.legend().remove()
    figure.legend(*handles, loc="outside lower center", ncols=6, frameon=False)
    figure.suptitle(f"N = 16, H = 8, M = 1,000; when frozen, or after {CAP:,} episodes")
    comparisons = [
        Comparison(
            f"{row.rule}, {row.topology}: error at P = {AGENTS[-1]}",
            "not studied",
            f"{mean_of(row, 'error', 3)}; {row.runs - row.unfinished} of {row.runs} frozen",
        )
        for row in summary[summary["n_agents"] == AGENTS[-1]].itertuples()
    ]
    return Result(figure, summary, comparisons)


REPRODUCTION = Reproduction("The paper's rules against population size and topology", 20, run)
