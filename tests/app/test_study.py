"""The page Study, without a browser."""

import pandas as pd
import pytest
from helpers import invoke, share_interval
from scipy import stats

from lexicon_abm import LexiconError, LexiconModel, Study, load_results
from lexicon_abm.app.exports import study_toml
from lexicon_abm.app.fields import Upload
from lexicon_abm.app.namings import path_on_plane
from lexicon_abm.app.population_form import PopulationForm
from lexicon_abm.app.study_chart import study_frame
from lexicon_abm.app.study_form import StudyForm, listed_values

pytestmark = pytest.mark.usefixtures("mostly_python")

FORM = PopulationForm(LexiconModel, [], {})
GAME = {"rule": "naming-game", "n_agents": "4", "max_episodes": "12"}


@pytest.fixture
def planned(request):
    def plan(held, **value):
        fields = FORM.fields(held, None)
        run = StudyForm(FORM, lambda: (held, fields)).start(value)
        request.addfinalizer(run.close)
        return run

    return plan


def test_values_as_people_type_them():
    assert listed_values("it", "0 to 0.3 by 0.1") == ["0", "0.1", "0.2", "0.3"]
    assert listed_values("it", "100 to 350 by 100") == ["100", "200", "300"]
    assert listed_values("it", ".02 to .06 by 0,02") == ["0.02", "0.04", "0.06"]
    assert listed_values("it", "1,000 to 3 000 by 1e3", whole=True) == ["1000", "2000", "3000"]
    for text in ("ring, lattice", "ring lattice", "ring,lattice,", "ring;lattice"):
        assert listed_values("it", text) == ["ring", "lattice"]


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("max_episodes", "10 000, 20 500", [10_000, 20_500]),
        ("max_episodes", "100,000, 500,000", [100_000, 500_000]),
        ("max_episodes", "2,4,8", [2, 4, 8]),
        ("max_episodes", "20 40 1e3", [20, 40, 1000]),
        ("noise", "0,1; 0,25", [0.1, 0.25]),
        ("noise", "0.1,0.25", [0.1, 0.25]),
    ],
)
def test_numbers_are_read_as_in_their_own_fields(planned, name, text, values):
    assert planned(GAME, x=name, x_values=text).axes[0].values == values


def test_a_share_is_drawn_from_0_to_1(planned):
    run = planned(GAME, x="n_agents", x_values="2, 3", y="n_objects", y_values="1, 2", samples="2")
    run.play()
    run.summary["accuracy"] = [0.001, 0.002, 0.004, 0.005]
    assert study_frame(run, "accuracy", as_map=False)["ends"] == [0, 1]
    assert study_frame(run, "episodes_median", as_map=False)["ends"] == []
    colours = {point["colour"] for point in study_frame(run, "accuracy", as_map=True)["points"]}
    assert colours <= {"#440154", "#440256"}  # the first two of viridis


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"x": "graph"}, "needs one of the settings"),
        ({"x_values": ""}, "as in 2, 4, 8"),
        ({"x_values": "100,200"}, "write 100200, or else 100, 200"),
        ({"x_values": "10 000"}, "ambiguous"),
        ({"x_values": "1 to inf by 1"}, "must go upwards"),
        ({"x_values": "2 to 9 by 0"}, "must go upwards"),
        ({"x_values": "2 to 999999999 by 1"}, "at most 400 steps"),
        ({"x_values": "2, 2"}, "twice"),
        ({"x_values": "2, 50001"}, "to 50,000"),
        ({"x": "rule", "x_values": "a.py:B"}, "Unknown `rule`"),
        ({"y": "n_agents", "y_values": "3"}, "another setting"),
        ({"y_values": "3"}, "`y` needs one"),
        ({"samples": "10001"}, "takes up to 400 and 20,000"),
        ({"y": "n_words", "y_values": "1 to 201 by 1"}, "402 points"),
    ],
)
def test_what_is_refused(planned, value, cause):
    with pytest.raises(LexiconError, match=cause):
        planned(GAME, **{"x": "n_agents", "x_values": "2, 3"} | value)


def test_points_hold_independent_intervals_and_mark_what_is_censored(planned):
    run = planned(GAME, x="n_agents", x_values="9, 2, 4", samples="8")
    run.play()
    for number, size in enumerate((2, 4, 9)):
        runs = run.runs(number)
        assert runs["n_agents"].tolist() == [size] * 8
        mean, share, median = (
            study_frame(run, measure, as_map=False)["points"][number]
            for measure in ("accuracy", "finished", "episodes_median")
        )
        expected = [runs["accuracy"].mean(), *share_interval(runs["accuracy"])]
        assert [mean["value"], mean["low"], mean["high"]] == pytest.approx(expected)
        exact = stats.binomtest(int(runs["finished"].sum()), 8).proportion_ci()
        assert (share["low"], share["high"]) == pytest.approx(tuple(exact))
        assert mean["crossed"] == (not runs["finished"].all())
        assert (median["value"] is None) == (runs["finished"].mean() < 0.5)
    assert (mean["crossed"], median["value"]) == (True, None)


def test_a_mean_that_leaves_out_runs_is_crossed(planned):
    run = planned(GAME, x="n_agents", x_values="2", samples="3")
    run.play()
    assert not study_frame(run, "accuracy", as_map=False)["points"][0]["crossed"]
    run.summary["accuracy_n"] = 2
    (point,) = study_frame(run, "accuracy", as_map=False)["points"]
    assert (point["crossed"], point["tip"][-1]) == (True, "3 runs played, 2 with a value")


@pytest.mark.parametrize(
    "held",
    [
        {"file": Upload('a "b".txt', b"x y\ny z\n"), "columns": "source=2, target=1"}
        | {"directed": "directed", "committed_nodes": "x", "option.beta": "0.5"},
        {"file": Upload("met.csv", b"time,i,j\n1,a,b\n2,b,c\n"), "repeat_contacts": "yes"},
        {"file": Upload("groups.txt", b"a b c\nc d\n"), "read_as": "meetings"},
        {"kinds": '{"語 \\"1\\"\\n": {"rule_options": {"beta": 0.5}}, "b": {}}'},
    ],
    ids=["network", "contacts", "meetings", "kinds"],
)
def test_the_study_file_sweeps_to_the_same_rows(planned, held, tmp_path):
    run = planned(GAME | held, x="n_objects", x_values="1, 2", samples="2", measure="payoff")
    run.play()
    if "file" in held:
        (tmp_path / held["file"].name).write_bytes(held["file"].content)
    (tmp_path / "study.toml").write_text(study_toml(run), encoding="utf-8")
    invoke("sweep", tmp_path / "study.toml", "--out", tmp_path / "out", "--jobs", 1)
    rows = load_results(tmp_path / "out")
    pd.testing.assert_frame_equal(rows, pd.concat([run.runs(0), run.runs(1)]))
    assert rows["payoff"].notna().all()
    assert Study.from_file(tmp_path / "study.toml").samples == 2


def test_no_text_becomes_code_in_a_study_file(planned):
    run = planned(GAME | {"file": Upload("a.py:b", b"x y\n")}, x="n_objects", x_values="1")
    with pytest.raises(LexiconError, match="for code"):
        study_toml(run)


@pytest.mark.slow
@pytest.mark.full
def test_a_study_of_colours_records_the_scores_of_the_plane(planned, real_data):
    held = {"rule": "rsa", "space": "colors", "n_words": "3", "max_episodes": "20"}
    grid = {"x": "width", "x_values": "30", "samples": "1"}
    assert "survey_informativeness" in planned(held, measure="informativeness", **grid).notes[0]
    run = planned(held, measure="survey_informativeness", **grid)
    run.play()
    again = FORM.start(held | {"width": "30", "rng": str(run.runs(0)["seed"].iloc[0])})
    again.model.run_model()
    (point,) = study_frame(run, run.measure, as_map=False)["points"]
    assert point["value"] == pytest.approx(path_on_plane(again.model)[1][-1])
