"""`summarize` on the result of `run_samples`, and the plots that take a summary."""

import warnings

import networkx as nx
import pandas as pd
import pytest
from matplotlib.figure import Figure

from lexicon_abm import LexiconAgent, LexiconError, Study, plots, run_samples, summarize, sweep

SMALL = {"n_objects": 4, "n_words": 2, "resolution": 20}


class OwnAgent(LexiconAgent):
    pass


def sometimes_nan(now):
    return now.accuracy if now.accuracy > 0.4 else float("nan")


@pytest.mark.parametrize(
    "settings",
    [
        SMALL,
        SMALL | {"max_episodes": 150},  # which cuts some runs off
        SMALL | {"burn_in": 10, "max_episodes": 50, "graph": nx.path_graph(5), "committed": 0.2},
        {"rule": "naming-game", "rule_options": {"beta": 0.5}, "n_agents": 6, "group_size": 3},
        SMALL | {"max_episodes": 20, "agent_class": OwnAgent},
    ],
)
def test_samples_have_the_summary_of_a_sweep_of_the_same_runs(settings, tmp_path):
    shared = {"samples": 12, "seed": 3, "measures": [sometimes_nan]}
    sweep(Study(**shared, model=settings), tmp_path, jobs=1)
    samples = run_samples(**shared, **settings, jobs=1)
    pd.testing.assert_frame_equal(summarize(samples), summarize(tmp_path))


def test_the_summary_agrees_with_pandas():
    samples = run_samples(31, seed=1, jobs=1, measures=[sometimes_nan], **SMALL)
    (row,), runs = summarize(samples).to_dict("records"), samples.runs
    assert 1 < row["sometimes_nan_n"] < 31
    for name in ("error", "episodes", "sometimes_nan"):
        expected = runs[name].agg(["mean", "sem", "count"]).tolist()
        assert [row[name], row[f"{name}_se"], row[f"{name}_n"]] == pytest.approx(expected)
    assert row["episodes_median"] == runs["episodes"].median()
    assert (row["n_words"], row["runs"], row["failed"], row["missing"]) == (2, 31, 0, 0)


def test_joined_summaries_can_be_plotted():
    results = [run_samples(5, seed=1, jobs=1, **SMALL | {"n_words": n}) for n in (2, 4)]
    summary = pd.concat(map(summarize, results))
    means = [result.runs["error"].mean() for result in results]
    ax = plots.plot_summary(summary, "n_words", ax=Figure().subplots())
    assert list(ax.lines[0].get_ydata()) == pytest.approx(means)
    ax = plots.plot_heatmap(summary, "n_words", "n_objects", ax=Figure().subplots())
    assert ax.images[0].get_array()[0].tolist() == pytest.approx(means)


def test_what_cannot_be_summarized_says_why(tmp_path):
    def resolution(now):
        return 1

    study = Study(samples=2, model=SMALL)
    samples = run_samples(2, jobs=1, measures=[resolution], **SMALL)
    for other in (samples.runs, sweep(study, tmp_path, jobs=1)):
        with pytest.raises(LexiconError, match="takes the folder"):
            summarize(other)
    with pytest.raises(LexiconError, match="leave it out"):
        summarize(samples, study)
    with pytest.raises(LexiconError, match="called resolution"):
        summarize(samples)


def test_error_and_accuracy_on_one_axis_give_a_warning():
    samples = run_samples(3, seed=1, jobs=1, times=[1, 10], **SMALL)
    errors = plots.plot_summary(summarize(samples), "n_words", ax=Figure().subplots())
    with warnings.catch_warnings(action="error"):
        plots.plot_theory(4, 2, "error", ax=errors)
    with pytest.warns(UserWarning, match="accuracy on an axis of error"):
        plots.plot_theory(4, 2, ax=errors)
    accuracies = plots.plot_over_time(samples.trajectories, log_time=False, ax=Figure().subplots())
    with pytest.warns(UserWarning, match="error on an axis of accuracy"):
        plots.plot_bounds(2, ax=accuracies)
