"""Design points and heat maps."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import as_python

from lexicon_abm import LexiconError, LexiconModel, Study, summarize, sweep
from lexicon_abm.plots import plot_heatmap, plot_summary


def test_design_points_come_back_in_their_order(tmp_path):
    points = pd.DataFrame({"n_words": [5.0, 2, 5, 3], "zipf": [0.5, math.nan, 0.5, 1]}, [*"dcba"])
    study = Study(samples=2, model={"resolution": 5, "max_episodes": 3}, settings=points)
    with as_python():
        sweep(study, tmp_path, jobs=1, progress=False)
    summary = summarize(tmp_path, study)
    np.testing.assert_equal(summary[list(points)].to_numpy(), points.to_numpy())
    with pytest.raises(LexiconError, match="another `seed`"):
        summarize(tmp_path, replace(study, seed=study.seed + 1))


SUMMARY = pd.DataFrame(
    {"a": [10, 1, 10], "b": ["x", "x", "$y$"], "error": [0.1, 0.2, 0.3], "unfinished": [0, 2, 0]}
)


def test_a_heat_map_has_each_mean_in_its_cell_and_marks_what_is_unfinished():
    ax = plot_heatmap(SUMMARY, "a", "b")
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "10"]
    assert ax.images[0].get_array().tolist() == [[None, 0.3], [0.2, 0.1]]
    assert ax.collections[0].get_offsets().tolist() == [[0, 1]]
    with pytest.raises(LexiconError, match="Several settings share"):
        plot_heatmap(pd.concat([SUMMARY] * 2), "a", "b")


def test_a_curve_shows_settings_that_have_no_value_or_no_place():
    errors = np.array([0.1, math.nan, 0.3])
    summary = pd.DataFrame({"degree": [2, 4, math.nan], "error": errors})
    ax = plot_summary(summary.assign(error_low=errors, error_high=errors + 0.1), "degree")
    *_, unknown, level = ax.lines
    assert (unknown.get_label(), list(unknown.get_xdata())) == ("no value", [4])
    assert list(level.get_ydata()) == [0.3, 0.3]


def test_a_mean_that_leaves_out_runs_is_ringed():
    summary = SUMMARY.assign(runs=5, failed=[0, 0, 1], error_n=[5, 4, 5], error_low=0, error_high=1)

    def rings(ax):
        return next(one for one in ax.collections if one.get_label() == "mean leaves out runs")

    assert rings(plot_heatmap(summary, "a", "b")).get_offsets().tolist() == [[0, 1], [1, 0]]
    assert rings(plot_summary(summary[:2], "a")).get_offsets().tolist() == [[1, 0.2]]
    level = plot_summary(summary[:2].assign(a=[1, math.nan]), "a")
    assert rings(level).get_offsets().tolist() == [[1, 0.2]]


DESIGN = pd.DataFrame({"n_agents": [4, 8], "noise": [0.0, 0.1]})


def test_an_index_that_is_a_setting_is_played(tmp_path):
    study = Study(model={"max_episodes": 5}, settings=DESIGN.set_index("n_agents"), samples=1)
    with as_python():
        sweep(study, tmp_path, jobs=1, progress=False)
    assert summarize(tmp_path)["n_agents"].tolist() == [4, 8]


@pytest.mark.parametrize(
    "design",
    [
        DESIGN.set_index(["n_agents", "noise"]),
        DESIGN.set_index("n_agents", drop=False),
        DESIGN.set_index("noise", append=True),
        DESIGN.assign(run=[3, 7]).set_index(["run", "n_agents"]),
        *(DESIGN.rename_axis(name) for name in ("run", "sample", "point", "id", "replicate", 0)),
        DESIGN.assign(condition=["small", "large"]).set_index("condition"),
    ],
)
def test_levels_of_an_index_are_settings_or_labels(design):
    before = design.copy()
    assert Study(settings=design).settings == DESIGN.to_dict("records")
    pd.testing.assert_frame_equal(design, before)


def test_an_index_may_be_an_option_or_a_parameter_of_the_model_class():
    class Own(LexiconModel):
        def __init__(self, patience=1, **settings):
            super().__init__(**settings)

    for name in ("patience", "rule_options.memory"):
        design = pd.DataFrame(index=pd.Index([2, 3], name=name))
        assert Study(settings=design, model_class=Own).settings == [{name: 2}, {name: 3}]


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("agents", [4, 8], "meant 'n_agents'"),
        ("N_Words", [0, 1], "meant 'n_words'"),
        ("memory", [1, 2], "meant 'rule_options.memory'"),
        ("p", [0.1, 0.2], "reset_index"),
        ("n_agents", [5, 6], "name of another parameter"),
    ],
)
def test_an_index_that_may_be_meant_as_a_setting_is_refused(name, values, cause):
    with pytest.raises(LexiconError, match=cause):
        Study(settings=DESIGN.set_axis(pd.Index(values, name=name)))
