"""What stands behind each number of a summary, and stores that are not as they were left."""

import math
import re
import shutil

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import invoke

from lexicon_abm import (
    LexiconError,
    Study,
    load_results,
    load_trajectories,
    plots,
    run_samples,
    summarize,
    sweep,
)
from lexicon_abm.cli.printing import print_summary
from lexicon_abm.reproductions.bench import mean_of

SMALL = {"n_objects": 4, "n_words": 2, "resolution": 20}


def sometimes_nan(now):
    return math.nan if now.accuracy < 0.4 else now.accuracy


def sometimes_infinite(now):
    return -math.inf if now.accuracy < 0.4 else now.accuracy


def test_each_measure_has_its_own_count_and_each_run_counts_once(tmp_path):
    study = Study(
        samples=40, model=SMALL, measures=[sometimes_nan, sometimes_infinite], times=[0, 9]
    )
    sweep(study, tmp_path, jobs=1)
    runs, summary, over_time = (f(tmp_path) for f in (load_results, summarize, load_trajectories))
    row = summary.iloc[0]
    assert 0 < row.sometimes_nan_n == runs["sometimes_nan"].count() < row.error_n == 40
    assert row.sometimes_nan_se == pytest.approx(runs["sometimes_nan"].sem())
    assert (row.sometimes_infinite, math.isnan(row.sometimes_infinite_se)) == (-math.inf, True)
    for part in list(tmp_path.glob("*/*.parquet")):
        shutil.copy(part, part.with_stem(f"{part.stem} (1)"))
    pd.testing.assert_frame_equal(summarize(tmp_path), summary)
    pd.testing.assert_frame_equal(load_trajectories(tmp_path), over_time)


@pytest.mark.parametrize(
    ("kind", "load"), [("runs", summarize), ("trajectories", load_trajectories)]
)
def test_a_renamed_column_is_refused(kind, load, tmp_path):
    sweep(Study(samples=3, model=SMALL, times=[0]), tmp_path, jobs=1)
    part = min(tmp_path.glob(f"{kind}/*"))
    part.write_bytes(part.read_bytes().replace(b"accuracy", b"accuracx", 1))
    with pytest.raises(LexiconError, match=part.name):
        load(tmp_path)


def test_censored_times_have_a_median_only_if_half_ended(tmp_path):
    study = Study(samples=41, model={"resolution": 50}, vary={"max_episodes": [10**6, 3400, 100]})
    sweep(study, tmp_path, jobs=1)
    times, (whole, cut, capped) = (
        load_results(tmp_path)["episodes"][:41],
        summarize(tmp_path).itertuples(),
    )
    assert whole.episodes_median == cut.episodes_median == times.median()
    assert whole.episodes_median_low < times.median() < whole.episodes_median_high
    assert (whole.episodes_censored, capped.episodes_censored) == (0, 1)
    assert 0 < cut.episodes_censored == pytest.approx((times > 3400).mean())
    assert np.isnan([capped.episodes_median, capped.episodes_low, cut.episodes_high]).all()


def test_a_row_for_each_setting_as_it_was_listed(tmp_path):
    study = Study(samples=2, model=SMALL, settings=[{"n_words": n} for n in (5, 3, 5)])
    sweep(study, tmp_path, jobs=1)
    assert summarize(tmp_path, study)["n_words"].tolist() == [5, 3, 5]


def test_booleans_are_exported_as_r_and_pandas_read_them(tmp_path):
    sweep(Study(samples=2, model=SMALL, vary={"max_episodes": [1, 10**6]}), tmp_path / "s", jobs=1)
    invoke("export", tmp_path / "s", tmp_path / "runs.csv")
    assert pd.read_csv(tmp_path / "runs.csv")["finished"].tolist() == [False, False, True, True]
    assert "True" not in (tmp_path / "runs.csv").read_text()


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda graph: graph.add_edge(0, 3, weight=2), "its edges"),
        (lambda graph: graph.add_edge(0, 1, weight=2.0), "how its weights are written"),
        (lambda graph: graph.add_node(0, label="Anna"), "node attribute 'label'"),
    ],
)
def test_a_study_follows_edits_of_its_graph_and_names_them(edit, named, tmp_path):
    graph = nx.Graph([(node, node + 1, {"weight": 2}) for node in range(3)])
    study = Study(samples=2, model={"graph": graph, "max_episodes": 10})
    sweep(study, tmp_path, jobs=1)
    edit(graph)
    with pytest.raises(LexiconError, match=named):
        sweep(study, tmp_path, jobs=1)


def test_a_replay_that_is_not_its_row_is_refused(tmp_path):
    study = Study(samples=1, model=SMALL)
    sweep(study, tmp_path, jobs=1)
    row = load_results(tmp_path).assign(accuracy=0.123).iloc[0]
    with pytest.raises(LexiconError, match=r"accuracy is .* for 0\.123"):
        study.replay(row)


def test_trajectories_end_where_runs_were_cut_off(tmp_path):
    contacts = [(time, time % 6, (time + 1) % 6) for time in range(30)]
    cut = [{"contacts": contacts}, {"max_episodes": 30}, {"max_episodes": 45}]
    study = Study(
        samples=2,
        model=SMALL | {"resolution": 500},
        settings=[*cut, {"max_episodes": 200}],
        times=[0, 30, 100, 200],
    )
    sweep(study, tmp_path, jobs=1)
    rows = load_trajectories(tmp_path)
    times = rows[rows["sample"] == 0].groupby("setting", sort=False)["time"].agg(list).tolist()
    assert times == [[0, 30], [0, 30], [0, 30, 45], [0, 30, 100, 200]]
    assert rows["time"].equals(rows["episodes"])


def test_a_notebook_shows_no_mean_time_of_only_the_quick_runs():
    def cells(max_episodes):
        samples = run_samples(20, seed=1, resolution=50, max_episodes=max_episodes)
        row = re.search(r"freezing_time.*?</tr>", samples._repr_html_(), re.S)[0]
        return [float(cell) for cell in re.findall(r">([\d.]+)<", row.replace(",", ""))]

    (mean, _, count), (n_quick,) = cells(10**6), cells(3200)
    assert 0 < n_quick < count == 20 < mean


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("rule_options.beta", [0.2, 0.9]),
        ("hearer", ["strongest", "matching"]),
        ("rule", ["naming-game", "lateral-inhibition"]),
        ("lexicons", ["fresh", "settled"]),
    ],
)
def test_a_varied_setting_has_its_column_and_keeps_its_key(name, values):
    model = {"rule": "naming-game", "n_agents": 4, "n_words": 4, "kinds": {"a": {}, "b": {}}}
    model.pop(name, None)
    varied = Study(model=model, vary={name: values}).recipes()
    assert [recipe.columns[name] for recipe in varied] == values
    alone = [Study(model=model | {name: value}).recipes()[0] for value in values]
    assert [recipe.key for recipe in varied] == [recipe.key for recipe in alone]


def test_a_figure_shows_the_intervals_of_the_table_and_its_unfinished_runs():
    summary = pd.DataFrame(
        {"x": [1, 2], "t": [5, 6], "t_low": [4, 3], "t_high": [9, np.nan], "unfinished": [0, 2]}
    )
    ax = plots.plot_summary(summary, "x", "t")
    bars, crosses = ax.collections
    assert [bar[:, 1].tolist() for bar in bars.get_segments()] == [[4, 9], [3, 6]]
    assert [(arrow.xyann, arrow.xy) for arrow in ax.texts] == [((2, 6), (2, 1))]
    assert crosses.get_offsets().tolist() == [[2, 6]]


def test_a_series_for_each_combination_of_parameters():
    summary = pd.DataFrame({"x": 1, "a": [1, 1, 2], "b": list("pqp")}).assign(
        error=0.5, error_low=0.4, error_high=0.6
    )
    for label, first in (("{}", "1, p"), ("a={} b={}", "a=1 b=p")):
        ax = plots.plot_summary(summary, "x", by=["a", "b"], label=label)
        assert (len(ax.containers), ax.containers[0].get_label()) == (3, first)


def test_a_curve_for_each_setting():
    data = pd.DataFrame({"setting": list("aabb"), "noise": [0, 0, 1, 1], "time": [1, 2, 1, 2]})
    ax = plots.plot_over_time(data.assign(accuracy=[0.1, 0.2, 0.3, 0.4]), by="noise")
    drawn = {line.get_label(): list(line.get_ydata()) for line in ax.lines}
    assert drawn == {"noise = 0": [0.1, 0.2], "noise = 1": [0.3, 0.4]}


def rings(ax):
    marks = [one for one in ax.collections if one.get_label() == "mean leaves out runs"]
    return [place for one in marks for place in one.get_offsets().tolist()]


def test_figures_and_tables_mark_a_mean_of_the_runs_that_have_a_value(tmp_path, capsys):
    sweep(Study(model=SMALL, measures=[sometimes_nan], samples=12), tmp_path, jobs=1)
    values, summary = load_results(tmp_path)["sometimes_nan"].dropna(), summarize(tmp_path)
    assert 0 < len(values) < 12
    ax = plots.plot_summary(summary, "n_words", "sometimes_nan")
    assert rings(ax) == [[2, pytest.approx(values.mean())]]
    assert rings(plots.plot_summary(summary, "n_words", "error")) == []
    assert mean_of(summary.iloc[0], "sometimes_nan").endswith(f"({len(values)} of 12 runs)")
    print_summary(summary, [], ["error", "sometimes_nan"], one_object=False)
    headings, _, cells = capsys.readouterr().out.strip().splitlines()
    assert (headings.split()[-2], cells.split()[-2]) == ("sometimes_nan_n", str(len(values)))


def test_a_curve_marks_the_times_at_which_runs_are_left_out():
    data = pd.DataFrame(
        {"time": [1, 2, 3, 4, 1, 2, 3], "accuracy": [1, 1, np.nan, 1, 0, np.nan, np.nan]}
    )
    assert rings(plots.plot_over_time(data)) == [[2, 1], [4, 1]]
    assert rings(plots.plot_over_time(data[:4])) == []


def sometimes_raises(now):
    return 1 / (now.episodes < 9 or now.accuracy < 0.4)


def test_a_curve_marks_that_runs_failed(tmp_path):
    study = Study(samples=12, model=SMALL, measures=[sometimes_raises], times=[0, 5])
    n_failed = sweep(study, tmp_path, jobs=1).failed
    rows = load_trajectories(tmp_path)
    assert 0 < n_failed < 12
    assert (
        rows.groupby("time")["accuracy"].agg(["size", "count"]).to_numpy().tolist()
        == [[12, 12 - n_failed]] * 2
    )
    assert [time for time, _ in rings(plots.plot_over_time(rows, log_time=False))] == [0, 5]
