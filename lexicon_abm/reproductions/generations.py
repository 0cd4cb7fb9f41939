"""Whom to learn from (Nowak, Plotkin and Krakauer 1999), and how (Oliphant and Batali 1997)."""

from typing import Any

from lexicon_abm.experiments.times import linear_times
from lexicon_abm.plots import plot_over_time
from lexicon_abm.plots.style import panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner, mean_of

LEARNERS = {"rule": "observational", "n_objects": 5, "n_words": 5, "learning_age": 0}


def _compare_ways(
    runner: Runner, model: dict[str, Any], ways: dict[str, tuple[str, dict[str, Any]]], unit: str
) -> Result:
    """Accuracy over time. `ways` maps each way of learning to (published finding, settings)."""
    last = model["max_episodes"]
    settings, times = [own for _, own in ways.values()], linear_times(last, last // 100)
    summary = runner.run_study("ways", model=LEARNERS | model, settings=settings, times=times)
    over_time, comparisons = runner.load_trajectories("ways"), []
    figure, (ax,) = panels(1, 1)
    for (name, (published, _)), row in zip(ways.items(), summary.itertuples(), strict=True):
        plot_over_time(
            over_time[over_time["setting"] == row.setting], label=name, log_time=False, ax=ax
        )
        measured = mean_of(row, "accuracy", 3)
        comparisons.append(Comparison(f"accuracy, {name}", published, measured))
    ax.set(xlabel=unit, title=f"P = {model['n_agents']}, N = H = 5")
    return Result(figure, summary.assign(way=list(ways)), comparisons)


def three_ways(runner: Runner) -> Result:
    model = {"speaker": "matching", "hearer": "matching", "n_agents": 100, "max_episodes": 500}
    model |= {"turnover": 100, "replaced": "all", "lessons": 20, "lesson_topics": "each"}
    ways: dict[str, tuple[str, dict[str, Any]]] = {
        "a parent": ("above random", {"selection": "payoff"}),
        "four role models": ("above random", {"selection": "payoff", "teachers": 4}),
        "four random teachers": ("lowest", {"teachers": 4}),
    }
    return _compare_ways(runner, model, ways, "generations")


def obverter(runner: Runner) -> Result:
    model = {"n_agents": 10, "turnover": 1, "lessons": 35, "teachers": 35, "max_episodes": 1000}
    ways = {
        "obverter": ("optimal", {"speaker": "obverter"}),
        "imitator": ("not optimal", {"speaker": "strongest"}),
    }
    return _compare_ways(runner, model, ways, "births")


THREE_WAYS = Reproduction("Nowak et al.: parents, role models and random teachers", 100, three_ways)
OBVERTER = Reproduction("Oliphant and Batali: the obverter against the imitator", 300, obverter)
