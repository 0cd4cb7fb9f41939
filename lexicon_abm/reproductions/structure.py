"""Where compositional languages come from: learning, use, a bottleneck, and the community."""

import pandas as pd

from lexicon_abm.experiments.times import linear_times
from lexicon_abm.plots import plot_summary
from lexicon_abm.plots.style import MARKERS, PALETTE, panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner, mean_of

GENERATIONS = 100
EPISODES_PER_AGENT = 10  # in a generation, as hearer
CLASSES = ("degenerate", "holistic", "compositional")
SHARES = [f"{name}_share" for name in CLASSES]
HOLISTIC = {"rule": "bayesian", "lexicons": ["aa", "ab", "bb", "ba"]}
LEARNING = {"replaced": "all", "lessons": 20}
LEARNING_AND_USE = LEARNING | {"turnover": 1 / EPISODES_PER_AGENT}


def three_regimes(runner: Runner) -> Result:
    no_talk = {"turnover": 2, "learning_age": 0, "rule_options": {"pragmatic": 0}}
    regimes = {  # the class published as the commonest, episodes in a generation, settings
        "learning alone": ("degenerate", 1, LEARNING | no_talk),
        "use alone": ("holistic", 2 * EPISODES_PER_AGENT, {}),
        "learning and use": ("compositional", 2 * EPISODES_PER_AGENT, LEARNING_AND_USE),
    }
    figure, axes = panels(1, 3, sharey=True)
    summaries, comparisons = [], []
    for ax, (regime, (published, episodes, own)) in zip(axes, regimes.items(), strict=True):
        last, folder = GENERATIONS * episodes, regime.replace(" ", "-")
        model, times = HOLISTIC | own | {"max_episodes": last}, linear_times(last, last // 10)
        summary = runner.run_study(folder, model=model, measures=SHARES, times=times)
        summaries.append(summary.assign(regime=regime))
        means = runner.load_trajectories(folder).groupby("time")[SHARES].mean()
        for name, share, colour, marker in zip(CLASSES, SHARES, PALETTE, MARKERS, strict=False):
            ax.plot(means[share], color=colour, marker=marker, markerfacecolor="none", label=name)
            measured = mean_of(summary.iloc[0], share, 3)
            expected = "the most" if name == published else ""
            comparisons.append(Comparison(f"{name} share, {regime}", expected, measured))
        ax.set(title=regime, xlabel="generations" if episodes == 1 else "episodes")
    axes[0].set(ylabel="share of the posterior")
    axes[1].legend(frameon=False)
    return Result(figure, pd.concat(summaries, ignore_index=True), comparisons)


def bottleneck(runner: Runner) -> Result:
    model = {"rule": "components", "lexicons": "random", "max_episodes": GENERATIONS}
    model |= {"turnover": 1, "replaced": "oldest", "learning_age": 0}
    measures = ["compositionality", "transmission_error"]
    lessons = [3, 5, 10, 14, 27, 108, 270, 540]
    summary = runner.run_study("chains", model=model, vary={"lessons": lessons}, measures=measures)
    figure, axes = panels(1, 2)
    for ax, measure in zip(axes, measures, strict=True):
        plot_summary(summary, "lessons", measure, ax=ax).set(xscale="log")
    figure.suptitle(f"chains of {GENERATIONS} generations, 27 objects")
    published = {14: "high", 540: "low"}
    comparisons = [
        Comparison(
            f"compositionality, {row.lessons} lessons",
            published.get(row.lessons, ""),
            mean_of(row, "compositionality", 3),
        )
        for row in summary.sort_values("lessons").itertuples()
    ]
    return Result(figure, summary, comparisons)


def communities(runner: Runner) -> Result:
    sizes = [
        {"n_agents": n, "max_episodes": GENERATIONS * EPISODES_PER_AGENT * n}
        for n in (2, 4, 8, 16, 32)
    ]
    networks = {"topology": ["complete", "ring"]}
    summary = runner.run_study(
        "communities",
        model=HOLISTIC | LEARNING_AND_USE,
        settings=sizes,
        vary=networks,
        measures=SHARES,
    )
    figure, axes = panels(1, 2)
    for ax, measure in zip(axes, ("compositional_share", "agreement"), strict=True):
        plot_summary(summary, "n_agents", measure, by="topology", ax=ax)
        ax.set_xscale("log", base=2)
        ax.set(xlabel="agents", ylim=(0, 1))
        ax.xaxis.set_major_formatter("{x:.0f}")
    axes[0].legend().remove()  # the other panel has room for it
    figure.suptitle(f"learning and use, after {GENERATIONS} generations")
    comparisons = [
        Comparison(
            f"compositional share, {row.topology}, P = {row.n_agents}",
            "",
            mean_of(row, "compositional_share", 3),
        )
        for row in summary.sort_values(["topology", "n_agents"]).itertuples()
    ]
    return Result(figure, summary, comparisons)


THREE_REGIMES = Reproduction("After Kirby et al.: learning, use, and both", 300, three_regimes)
BOTTLENECK = Reproduction("After Smith et al.: structure against the bottleneck", 40, bottleneck)
COMMUNITIES = Reproduction("Structure against a community's size and network", 100, communities)
