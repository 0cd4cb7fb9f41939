"""What the app does, without a browser."""

import gzip
import json
import runpy
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import ipyvuetify
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import solara
from helpers import invoke, state_of
from hypothesis import given
from hypothesis import strategies as st
from mesa.visualization import Slider, SolaraViz
from PIL import Image

from lexicon_abm import LexiconError, LexiconModel
from lexicon_abm.app import StatusLine, links, scenes
from lexicon_abm.app.episode import narrate, play_slowly
from lexicon_abm.app.fields import Upload, parse_number
from lexicon_abm.app.population_form import PopulationForm
from lexicon_abm.app.presets import PRESETS
from lexicon_abm.app.script import population_script, word_script
from lexicon_abm.app.status import describe
from lexicon_abm.app.word_form import WordForm
from lexicon_abm.networks.layout import positions
from lexicon_abm.plots import save_animation
from lexicon_abm.plots.history import keep_labels

pytestmark = pytest.mark.usefixtures("both_ways")

FORM = PopulationForm(LexiconModel, [], {})


class Doubling(LexiconModel):
    def __init__(self, n_agents=4, rng=None):
        super().__init__(n_agents=n_agents, resolution=30, rng=rng)

    def step(self):
        self.population[0].counts = self.population[1].counts
        super().step()


def run_script(text, folder):
    (folder / "run.py").write_text(text, encoding="utf-8")
    return runpy.run_path(str(folder / "run.py"))["model"]


def unpacked(content):
    return np.frombuffer(content, "<f4")


@pytest.mark.parametrize(
    ("text", "whole", "value"),
    [
        ("0,05", False, 0.05),
        ("1e-3", False, 0.001),
        ("10,000", True, 10_000),
        ("10.000", True, 10_000),
        (" 1e6 ", True, 10**6),
        (str(2**60 + 1), True, 2**60 + 1),
    ],
)
def test_numbers_as_people_type_them(text, whole, value):
    assert parse_number("it", text, whole=whole) == value


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"n_agents": "many"}, "must be a number"),
        ({"n_agents": "2,5"}, "must be a number"),
        ({"n_agents": "50001"}, "to 50,000"),
        ({"n_agents": "9000", "n_words": "1000"}, "takes up to 50,000,000"),
        ({"rule": "annealed", "option.cooling": "30,000"}, "ambiguous"),
        ({"rule": "rules.py:MINE"}, "Unknown `rule`"),
        ({"turnover": "1", "lessons": "1", "learner": "a.py:B"}, "Unknown `learner`"),
        ({"file": Upload("big.csv", None)}, r"^big\.csv is over the browser's limit"),
        ({"file": Upload("a.gz", gzip.compress(b"1 2\n" * 3 * 10**6))}, r"^a\.gz: .* 10 MB"),
        ({"file": Upload("../語.csv", b"source,target\na,")}, r"^\.\./語\.csv, line 2"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_what_the_form_refuses(value, cause):
    with pytest.raises(LexiconError, match=cause):
        FORM.start(value)


def test_settings_appear_when_they_apply_and_go_when_they_do_not():
    def shown(value):
        run = FORM.start(value)
        return run, {field.name for field in FORM.fields(run.value, run)}

    run, plain = shown({"topology": "small-world", "n_agents": "9", "rewiring": "0.5"})
    _, more = shown({"rule": "naming-game", "turnover": "0.1", "lessons": "2"})
    assert {"rewiring", "speaker", "resolution"} <= plain - more
    assert {"option.beta", "replaced", "teachers", "selection"} <= more - plain
    ring = FORM.start(FORM.edited(run.value, "topology", "ring"))
    assert "rewiring" not in ring.value
    assert "`rewiring` has no effect" in ring.notes[0]


def test_features_are_typed_as_a_list():
    run = FORM.start({"features": "2, 3", "symbols": "2", "length": "2", "resolution": "9"})
    assert (run.model.object_labels[-1], run.model.word_labels[-1]) == ("14", "bb")
    with pytest.raises(LexiconError, match="takes up to 100"):
        FORM.start({"features": "11 11"})


def test_a_link_holds_texts_and_no_file():
    value = {"rule": "naming-game", "groups": "a&b=語", "rng": "7"}
    query = links.query_of("words", {"": value, links.WORDS: {"file": Upload("secret", b"x")}})
    page, entries, of_words = links.read_query(query)
    assert (page, links.value_of(entries, FORM.typed_names)) == ("words", value)
    assert of_words == {"uploads": "1"}
    for name in ("file", "graph", "agent_class"):
        with pytest.raises(LexiconError, match="Unknown setting in the link"):
            links.value_of(links.read_query(urlencode({name: "a.py:B"}))[1], FORM.typed_names)


@pytest.mark.slow
def test_each_preset_shows_what_it_says():
    def played(name, **changes):
        model = LexiconModel(**PRESETS[name].settings | changes, rng=1)
        model.play(10**8)
        return model

    assert played("Dialects on a lattice", max_episodes=10**6).dialects > 3
    assert played("The paper's pair").stop_reason == "frozen"
    assert played("The collapse into few words", max_episodes=10**7).words_in_use <= 3
    assert played("The exclusive speaker").accuracy == 1
    assert played("The tipping point").conversion == 1
    assert played("The tipping point", committed=0.09).conversion < 0.2
    assert played("Lewis signalling").accuracy > 0.6
    assert played("The tipping point at 25%").conversion == 1
    assert played("The tipping point at 25%", committed=0.2).conversion < 0.2
    assert played("Generations under selection").accuracy > 0.55
    assert played("A language gains structure").compositionality > 0.9
    assert played("Annealing on a lattice").accuracy > 0.95


@given(st.lists(st.text(min_size=1), min_size=3, max_size=5, unique=True), st.booleans())
def test_any_labels_reach_the_script_as_text(tmp_path_factory, labels, directed):
    graph = nx.cycle_graph(labels, nx.DiGraph if directed else nx.Graph)
    graph.edges[labels[0], labels[1]]["weight"] = 1 / 3
    form = PopulationForm(LexiconModel, [], {"graph": graph, "resolution": 20})
    run = form.start(form.first)
    run.step(0.5)
    run.step_slowly()
    again = run_script(population_script(run), tmp_path_factory.mktemp("script"))
    assert (list(again.graph), state_of(again)) == (labels, state_of(run.model))


def test_a_subclass_keeps_its_own_step_and_fields(tmp_path):
    form = PopulationForm(Doubling, [], {})
    run = form.start({"n_agents": "5"})
    assert [f.name for f in form.fields(run.value, run) if f.kind == "text"] == ["rng", "n_agents"]
    for _ in range(3):
        run.step(0.2)
    assert state_of(run_script(population_script(run), tmp_path)) == state_of(run.model)


@pytest.mark.parametrize("learner", ["pursuit", "beagle"])
def test_the_page_its_script_and_the_command_learn_alike(learner, tmp_path):
    run = WordForm({}).start({"learner": learner, "rng": "3"})
    while run.model.running:
        run.step(4)
    flags = ("--corpus", "generated", "--learner", learner, "--seed", 3, "--json")
    printed = json.loads(invoke("learn", *flags).stdout)
    for child in (*run.model.children, *run_script(word_script(run), tmp_path).children):
        assert (child.matches, child.f_all_words) == (printed["matches"], printed["f_all_words"])


def test_the_charts_hold_the_models_own_numbers():
    model = LexiconModel(rule="naming-game", topology="ring", n_agents=7, n_objects=2, rng=1)
    scenes.scene_of(model)
    model.play(9)
    for obj, shares in ((None, model.word_shares.mean(axis=0)), (1, model.word_shares[1])):
        drawn = {c["name"]: unpacked(c["y"])[-1] for c in scenes.shares_frame(model, obj)["curves"]}
        expected = {f"word {word}": shares[word] for word in np.flatnonzero(shares)}
        assert drawn == pytest.approx(expected)
    curves = [unpacked(curve["y"])[-1] for curve in scenes.accuracy_curves(model)]
    assert curves == pytest.approx([model.accuracy, model.neighbor_accuracy])
    edges = scenes.edges_of(model.simulation.network).reshape(-1, 2).tolist()
    assert sorted(edges) == sorted(map(sorted, model.graph.edges))
    frame = scenes.matrix_frames(model, [3, 4])[0]
    matrix = np.zeros_like(model.population[3].verbalization)
    for column, row, share in unpacked(frame["layers"][0]["cells"]).reshape(-1, 3):
        matrix[int(row), int(frame["columns"][int(column)])] = share
    np.testing.assert_allclose(matrix, model.population[3].verbalization, rtol=1e-6)


def test_isolated_agents_are_mentioned_and_leave_room():
    graph = nx.karate_club_graph()
    graph.add_nodes_from("ab")
    model = LexiconModel(rule="naming-game", graph=graph, rng=1)
    model.run_model()
    state, ending = describe(model)
    assert "2 isolated agents" in state
    assert "all agents with a neighbour" in ending
    places = positions(graph)
    assert np.ptp(places[:34], axis=0).max() > 0.7 * np.ptp(places, axis=0).max()


def test_an_episode_is_told_as_it_happened():
    model = LexiconModel(rule="supervised", n_objects=2, n_words=2, resolution=10, rng=1)
    for agent in model.population:
        agent.counts = [[7, 3], [2, 8]]
    replay = play_slowly(model)
    topic, told = replay.episode.topic, narrate(replay)
    assert told[:4] == [
        "Agent 0 speaks to agent 1. Objects in view: 0, 1.",
        f"The speaker has object {topic} in mind.",
        f"The speaker says word {topic}.",
        f"The hearer guesses object {topic}, which is right.",
    ]
    moved = sum(agent.counts[topic, topic] - (7, 8)[topic] for agent in model.population)
    assert told[4].count(f"+1 for word {topic} and object {topic}") == moved


def test_a_dialect_keeps_its_label_while_most_of_its_words_last():
    before = {4: np.array([1, 2, 3]), 0: np.array([5, 6, 7])}
    assert keep_labels(before, np.array([[5, 6, 0], [1, 8, 9], [1, 2, 3]])) == [0, 1, 4]
    assert keep_labels(before, np.zeros((0, 3), int)) == []


def test_an_animation_plays_the_same_run(tmp_path):
    settings = {"n_agents": 9, "topology": "lattice", "max_episodes": 5000, "rng": 1}
    filmed, plain = LexiconModel(**settings), LexiconModel(**settings)
    save_animation(filmed, tmp_path / "run.gif", frames=4)
    plain.run_model()
    assert state_of(filmed) == state_of(plain)
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames == 4
    with pytest.raises(LexiconError, match=r"name a \.gif file"):
        save_animation(filmed, tmp_path / "run.mp4")


def test_viz_says_what_is_missing_or_in_the_way(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in invoke("viz", "--port", taken.getsockname()[1]).stderr
    monkeypatch.setitem(sys.modules, "solara", None)
    assert 'pip install "lexicon-abm[viz]"' in invoke("viz").stderr


@pytest.mark.parametrize("app", sorted(Path(__file__).parents[2].glob("visualization/*.py")))
def test_each_short_app_defines_a_page(app):
    assert runpy.run_path(str(app))["page"].component.name in ("LexiconApp", "SolaraViz")


def test_mesas_frame_takes_the_plain_model_with_a_slider_for_a_setting():
    sliders = {"n_words": Slider("Words", 8, 2, 20)}
    page = SolaraViz(LexiconModel(rng=1), components=[StatusLine], model_params=sliders)
    _, shown = solara.render(page, handle_error=False)
    shown.find(ipyvuetify.Html, class_="lexicon-status").assert_single()
    shown.close()


APP = """
import solara
from beside import HALF
from lexicon_abm import LexiconModel, Rule
from lexicon_abm.app.population_form import PopulationForm
from lexicon_abm.app.script import population_script
from lexicon_abm.rulekit import move, random_live_word

def learn(game, episode):
    other = random_live_word(game, episode.hearer, episode.topic)
    move(game, episode.hearer, episode.topic, other, episode.heard)

reporters = {"half": lambda model: HALF(model.episodes)}
arguments = dict(rule=Rule(name="mine", learn_as_hearer=learn), model_reporters=reporters)
form = PopulationForm(LexiconModel, [], arguments | {"resolution": 20})
run = form.start(form.first)
run.step(1)
open("../elsewhere/run.py", "w").write(population_script(run))
print(run.data())
"""
WITHOUT_SOLARA = """
import runpy, sys
sys.modules["solara"] = None
runpy.run_path("run.py")["data"].to_csv("again.csv")
"""


@pytest.mark.slow
def test_a_script_with_own_code_runs_in_another_folder_without_solara(tmp_path):
    for name, text in {
        "app/app.py": APP,
        "app/beside.py": "HALF = lambda n: n / 2",
        "elsewhere/go.py": WITHOUT_SOLARA,
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "page.csv").write_bytes(
        subprocess.check_output([sys.executable, "app.py"], cwd=tmp_path / "app")
    )
    (tmp_path / "app").rename(tmp_path / "gone")
    subprocess.run([sys.executable, "go.py"], cwd=tmp_path / "elsewhere", check=True)
    page, again = (
        pd.read_csv(tmp_path / name)[["accuracy", "half"]]
        for name in ("page.csv", "elsewhere/again.csv")
    )
    pd.testing.assert_frame_equal(page, again, check_dtype=False)
    assert page["half"].tolist() == [0, 192]
