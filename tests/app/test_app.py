"""What the app does, without a browser."""

import gzip
import json
import os
import runpy
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import ipyvuetify
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import solara
from helpers import invoke, state_of
from hypothesis import example, given, settings
from hypothesis import strategies as st
from mesa.visualization import Slider, SolaraViz
from PIL import Image

from lexicon_abm import LexiconError, LexiconModel, Rule
from lexicon_abm._utils.progress import watched_by
from lexicon_abm.app import StatusLine, links, population_charts
from lexicon_abm.app.accuracy_chart import accuracy_curves
from lexicon_abm.app.episode import narrate
from lexicon_abm.app.episode_record import play_slowly
from lexicon_abm.app.exports import population_script, word_script
from lexicon_abm.app.fields import Upload, parse_number
from lexicon_abm.app.population_form import PopulationForm
from lexicon_abm.app.presets import PRESETS
from lexicon_abm.app.refusals import with_answer
from lexicon_abm.app.status import describe
from lexicon_abm.app.word_form import WordForm
from lexicon_abm.networks.layout import positions
from lexicon_abm.plots import save_animation
from lexicon_abm.plots.history import match_dialects
from lexicon_abm.rules import RULES
from lexicon_abm.simulation.settings import DECLARATIONS

pytestmark = pytest.mark.usefixtures("mostly_python")

APPS = sorted(Path(__file__).parents[2].glob("visualization/*.py"))
FORM = PopulationForm(LexiconModel, [], {})
OWN_RULE = Rule(name="deaf", learn_as_hearer=lambda game, episode: None)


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
        ("0.125", True, 0.125),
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
        ({"kinds": "{a}"}, "not valid JSON"),
        ({"log_episodes": "yes"}, "takes up to 1,000,000"),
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


@pytest.mark.parametrize("text", ["1,000, 500, 250", "0,5; 1,5"])
def test_a_comma_within_a_lists_number_makes_no_further_member(text):
    with pytest.raises(LexiconError, match="`object_weights` must be a number"):
        FORM.start({"object_weights": text})


def test_features_are_typed_as_a_list():
    run = FORM.start({"features": "2, 3", "symbols": "2", "length": "2", "resolution": "9"})
    assert (run.model.object_labels[-1], run.model.word_labels[-1]) == ("14", "bb")
    with pytest.raises(LexiconError, match="takes up to 100"):
        FORM.start({"features": "11 11"})


def test_a_link_holds_texts_and_no_file():
    value = {"rule": "naming-game", "groups": "a&b=語", "rng": "7"}
    query = links.query_of("words", {"": value, links.WORDS: {"file": Upload("secret", b"x")}})
    page, entries = links.read_query(query)
    assert (page, links.value_of(entries[""], FORM.typed_names)) == ("words", (value, ""))
    assert entries[links.WORDS] == {"uploads": "1"}
    for name in ("file", "graph", "agent_class"):
        entries = links.read_query(urlencode({name: "a.py:B"}))[1][""]
        value, remark = links.value_of(entries, FORM.typed_names)
        assert (value, name in remark) == ({}, True)


RING, MET = Upload("ring.txt", b"a b 1\nb c 2\nc a 3\n"), Upload("met.csv", b"time,i,j\n1,a,b\n")
WORDS = {"features": "2 2", "symbols": "2", "length": "2"}
BIRTHS = {"n_agents": "4", "turnover": "0.5", "lessons": "2"}
TYPED = [  # each a page's value, and the settings that it must give
    (
        {"rule": "supervised", "n_objects": "3", "n_words": "4", "context_size": "3"},
        {"rule": "supervised", "n_objects": 3, "n_words": 4, "context_size": 3},
    ),
    (
        {"resolution": "9", "speaker": "matching", "hearer": "matching", "relearning": "yes"},
        {"resolution": 9, "speaker": "matching", "hearer": "matching", "relearning": True},
    ),
    ({"rule": "naming-game", "option.beta": "0,5"}, {"rule_options": {"beta": 0.5}}),
    (WORDS | {"zipf": "1"}, {"features": [2, 2], "symbols": 2, "length": 2, "zipf": 1}),
    (
        {"space": "circle", "width": "2", "utility": "similarity", "contexts": "[[1, 0], [2]]"},
        {"space": "circle", "width": 2, "utility": "similarity", "contexts": [[0, 1], [2]]},
    ),
    (
        {"similarity": "[[1, 0.5], [0.5, 1]]", "word_costs": "0, 0.5"},
        {"similarity": 2, "word_costs": [0, 0.5]},
    ),
    ({"object_weights": "2, 0.5", "noise": "0.1"}, {"object_weights": [2, 0.5], "noise": 0.1}),
    (
        {"n_agents": "9", "topology": "small-world", "degree": "2", "rewiring": "0.5"},
        {"topology": "small-world", "n_agents": 9, "degree": 2, "rewiring": 0.5},
    ),
    (
        {"n_agents": "60", "topology": "communities", "n_communities": "3", "mixing": "0.3"},
        {"n_communities": 3, "mixing": 0.3},
    ),
    (
        {"file": RING, "weighted": "no", "relinking": "0.1", "swapping": "0.2"},
        {"graph": 3, "weighted": False, "relinking": 0.1, "swapping": 0.2},
    ),
    (
        {"file": MET, "directed_contacts": "yes", "repeat_contacts": "yes"},
        {"contacts": 1, "directed_contacts": True, "repeat_contacts": True},
    ),
    ({"file": MET, "shuffle_contacts": "yes"}, {"shuffle_contacts": True}),
    ({"file": Upload("g.txt", b"a b c\nc d\n"), "read_as": "meetings"}, {"meetings": 5}),
    (
        {"n_agents": "4", "group_size": "3", "topic": "least-known", "until": "consensus"},
        {"group_size": 3, "topic": "least-known", "until": "consensus"},
    ),
    (
        {"exchange": "simultaneous", "scheduler": "rounds", "lexicons": "random"},
        {"exchange": "simultaneous", "scheduler": "rounds", "lexicons": "random"},
    ),
    ({"log_episodes": "yes", "max_episodes": "9"}, {"log_episodes": True, "max_episodes": 9}),
    (
        {"file": RING, "edge_changes": '{"at": 5, "remove": [["a", "b"]]}'},
        {"edge_changes": [{"at": 5, "remove": [["a", "b"]]}]},
    ),
    (
        {"groups": "2", "kinds": '{"a": "supervised", "b": {}}'},
        {"groups": 2, "kinds": ["a", "b"]},
    ),
    ({"committed": "0.5", "committed_by": "degree"}, {"committed": 0.5, "committed_by": "degree"}),
    (
        {"file": RING, "n_objects": "2", "committed_nodes": "a c", "committed_lexicon": "3, 1"},
        {"committed_nodes": ["a", "c"], "committed_lexicon": [3, 1]},
    ),
    (
        BIRTHS | {"replaced": "oldest", "teachers": "2", "selection": "payoff"},
        {"turnover": 0.5, "lessons": 2, "replaced": "oldest", "teachers": 2, "selection": "payoff"},
    ),
    (
        BIRTHS | {"lesson_topics": "each", "learner": "cooc", "learning_age": "7"},
        {"lesson_topics": "each", "learner": "cooc", "learning_age": 7},
    ),
    ({"max_episodes": "99", "burn_in": "9"}, {"burn_in": 9}),
    ({"rule": "deaf", "engine": "python"}, {"engine": "python"}),
]


def test_every_declared_setting_can_be_reached_through_a_field():
    assert {name for _, expected in TYPED for name in expected} == set(DECLARATIONS)
    seen_as = {"graph": len, "contacts": len, "meetings": len, "kinds": list, "similarity": len}
    form = PopulationForm(LexiconModel, [OWN_RULE], {})
    for entries, expected in TYPED:
        run = form.start(value := {"rng": "1", "resolution": "5"})
        for name, entry in entries.items():  # one at a time, into fields that are on the page
            assert name in {field.name for field in form.fields(value, run)}
            value = form.edited(value, name, entry)
            with suppress(LexiconError):
                run = form.start(value)
        for name, wanted in expected.items():
            given = getattr(run.model.plan.settings, name)
            assert seen_as.get(name, lambda same: same)(given) == wanted, name


def test_an_answer_adds_to_the_columns_and_replaces_what_it_contradicts():
    columns = with_answer("source=1, ignore=a, header=no", "ignore=b, header=yes")
    assert columns == "source=1, ignore=a+b, header=yes"


def test_dialects_are_numbered_alike_at_any_speed_and_curves_keep_their_points():
    def watched(growth):
        value = {"rule": "lateral-inhibition", "topology": "ring", "n_agents": "16", "rng": "1"}
        run = FORM.start(value | {"n_objects": "3", "n_words": "3", "max_episodes": "300"})
        while run.model.running:
            run.step(growth)
            population_charts.history_of(run.model)
        return population_charts.history_of(run.model)

    slow, fast = watched(0.03), watched(100)
    assert slow.dialects.tolist() == fast.dialects.tolist()
    assert slow.n_dialects > 1
    assert len(fast.moments) > 20


def test_no_two_in_a_legend_share_a_mark():
    marks = population_charts.distinct_markers([0, 5, 31, 32, 37, 64])
    assert len(set(marks.values())) == 6
    assert (marks["0"], marks["5"], marks["31"]) == (0, 5, 31)


@pytest.mark.slow
def test_pursuit_reports_its_progress_and_can_be_broken_off():
    def give_up(share):
        raise KeyboardInterrupt(share)

    run = WordForm({}).start({"learner": "pursuit"})
    with watched_by(give_up), pytest.raises(KeyboardInterrupt, match=r"^0\.01$"):
        run.step(0.01)
    assert run.model.situations == 0


@pytest.mark.full
def test_each_preset_shows_what_it_says():
    def played(name, **changes):
        model = LexiconModel(**PRESETS[name].settings | changes, rng=PRESETS[name].seed)
        model.play(10**8)
        return model

    assert played("Dialects on a lattice", max_episodes=10**6).dialects > 3
    assert played("A pair with no feedback").stop_reason == "frozen"
    assert played("The collapse into few words", max_episodes=10**7).words_in_use <= 3
    assert played("The exclusive speaker").accuracy == 1
    assert played("The tipping point").conversion == 1
    assert played("The tipping point", committed=0.09).conversion < 0.2
    assert played("Lewis signalling").accuracy > 0.6
    assert played("The tipping point at 25%").conversion == 1
    assert played("The tipping point at 25%", committed=0.2).conversion < 0.2
    assert played("Talking in groups").conversion == 1
    assert played("Talking in groups", group_size=5).conversion < 0.2
    successes = played("The name game in the laboratory").episode_log["success"]
    assert successes[:60].mean() < 0.2 < 0.6 < successes[-60:].mean()
    assert played("A language gains structure", max_episodes=0).compositionality < 0.2
    selected, neutral = (
        played("Generations under selection", selection=s) for s in ("payoff", None)
    )
    assert selected.accuracy > neutral.accuracy
    bands = played("Categories on a line").word_shares.argmax(axis=1)
    assert np.count_nonzero(np.diff(bands)) == 2
    assert played("A language gains structure").compositionality > 0.9
    assert played("Annealing on a lattice").accuracy > 0.95


@settings(max_examples=8)
@example(["'); raise SystemExit #", '"""', "a\\\n{b}"], True)
@given(st.lists(st.text(min_size=1), min_size=3, max_size=5, unique=True), st.booleans())
def test_any_labels_reach_the_script_as_text(tmp_path_factory, labels, directed):
    graph = nx.cycle_graph(labels, nx.DiGraph if directed else nx.Graph)
    graph.edges[labels[0], labels[1]]["weight"] = 1 / 3
    form = PopulationForm(LexiconModel, [], {"graph": graph, "resolution": 20})
    run = form.start(form.first)
    run.step(0.02)
    run.step_slowly()
    again = run_script(population_script(run), tmp_path_factory.mktemp("script"))
    assert (list(again.graph), state_of(again)) == (labels, state_of(run.model))


def test_a_subclass_keeps_its_own_step_and_fields(tmp_path):
    form = PopulationForm(Doubling, [], {})
    run = form.start({"n_agents": "5"})
    assert [f.name for f in form.fields(run.value, run) if f.kind == "text"] == ["n_agents", "rng"]
    for _ in range(3):
        run.step(0.2)
    assert state_of(run_script(population_script(run), tmp_path)) == state_of(run.model)


@pytest.mark.parametrize("learner", [pytest.param("pursuit", marks=pytest.mark.slow), "beagle"])
def test_the_page_its_script_and_the_command_learn_alike(learner, tmp_path):
    run = WordForm({}).start({"learner": learner, "rng": "3"})
    run.step(1)
    again = run_script(word_script(run), tmp_path)
    assert 0 < again.situations == run.model.situations <= len(again.corpus) / 25
    for model in (run.model, again):
        model.situations_per_step = len(model.corpus)
        model.step()
    flags = ("--corpus", "generated", "--learner", learner, "--seed", 3, "--json")
    printed = json.loads(invoke("learn", *flags).stdout)
    for child in (*run.model.children, *again.children):
        assert (child.matches, child.f_all_words) == (printed["matches"], printed["f_all_words"])


def test_the_charts_hold_the_models_own_numbers():
    model = LexiconModel(rule="naming-game", topology="ring", n_agents=7, n_objects=2, rng=1)
    population_charts.history_of(model)
    model.play(9)
    for obj, shares in ((None, model.word_shares.mean(axis=0)), (1, model.word_shares[1])):
        drawn = {
            c["name"]: unpacked(c["y"])[-1]
            for c in population_charts.shares_frame(model, obj)["curves"]
        }
        expected = {f"word {word}": shares[word] for word in np.flatnonzero(shares)}
        assert drawn == pytest.approx(expected)
    curves = [unpacked(curve["y"])[-1] for curve in accuracy_curves(model)]
    assert curves == pytest.approx([model.accuracy, model.neighbor_accuracy])
    edges = population_charts.edges_of(model.simulation.network).reshape(-1, 2).tolist()
    assert sorted(edges) == sorted(map(sorted, model.graph.edges))
    frame = population_charts.matrix_frames(model, [3, 4])[0]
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


@pytest.mark.parametrize("rule", list(RULES))
def test_an_episode_names_no_inner_array_and_no_false_invention(rule):
    small = {"features": [2, 2], "symbols": 2, "length": 2} if rule == "components" else {}
    model = LexiconModel(rule=rule, n_agents=30, max_episodes=9, rng=1, **small)
    told = " ".join(narrate(play_slowly(model)))
    assert ("made up" in told) == (rule in ("naming-game", "lateral-inhibition"))
    assert not any(f"its {name}" in told for name in RULES[rule].state)


def test_the_hearers_table_holds_what_decides_its_guess():
    model = LexiconModel(rule="roth-erev", n_objects=3, rng=1)
    model.play(40)
    while True:
        before = [agent.rule_state.receive for agent in model.population]
        if (replay := play_slowly(model)).episode.guess == replay.episode.topic:
            break
    hearer = model.population[replay.episode.hearer]
    pairs = (
        (replay.hearer.before, before[hearer.index]),
        (replay.hearer.after, hearer.rule_state.receive),
    )
    for shown, weights in pairs:
        np.testing.assert_allclose(shown, 100 * weights.T / weights.sum(axis=1))
    assert replay.hearer.moved.any()


def test_a_pragmatic_speakers_reasoning_gives_its_chances():
    options = {"habit": 2, "rationality": 3, "prior": 0.4}
    model = LexiconModel(
        rule="rsa", rule_options=options, n_objects=5, context_size=3, max_episodes=99, rng=1
    )
    model.play(20)
    replay = play_slowly(model)
    weights = replay.reasoning.fit**2 * replay.reasoning.clarity**3
    np.testing.assert_allclose(
        replay.speaker.before[replay.episode.topic], 100 * weights / weights.sum()
    )
    gain = 1 if replay.episode.reward else 0.5
    assert narrate(replay)[4].endswith(f"fade by 30%, and then the word gains {gain}.")
    np.testing.assert_allclose(
        population_charts.speech_of(model, 1), model.population[1].verbalization
    )


@pytest.mark.parametrize(
    ("settings", "at_fault"),
    [
        ({"committed_nodes": [0, 99]}, "committed_nodes"),
        ({"topology": "ring", "edge_changes": [{"at": 5, "add": [[0, 77]]}]}, "edge_changes"),
        ({"kinds": {"a": {"speaker": "mach"}, "b": {}}}, "kinds"),
        ({"noise": -5}, "noise"),
    ],
)
def test_an_error_carries_the_setting_at_fault(settings, at_fault):
    with pytest.raises(LexiconError) as refusal:
        LexiconModel(rule="naming-game", n_agents=6, **settings)
    assert refusal.value.settings[0] == at_fault


def test_both_at_once_are_told_so():
    model = LexiconModel(rule="naming-game", exchange="simultaneous", rng=1)
    replay = play_slowly(model)
    assert narrate(replay)[3].endswith(f"the hearer says word {replay.episode.reply}: no match.")


def test_a_dialect_keeps_its_label_while_most_of_its_words_last():
    before = {4: np.array([1, 2, 3]), 0: np.array([5, 6, 7])}
    assert match_dialects(before, np.array([[5, 6, 0], [1, 8, 9], [1, 2, 3]])) == [0, 1, 4]
    assert match_dialects(before, np.zeros((0, 3), int)) == []


def test_an_animation_plays_the_same_run(tmp_path):
    settings = {"n_agents": 9, "topology": "lattice", "max_episodes": 400, "rng": 1}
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


@pytest.mark.parametrize("app", APPS)
def test_each_short_app_defines_a_page(app):
    assert runpy.run_path(str(app))["page"].component.name in ("LexiconApp", "SolaraViz")


def test_the_app_is_never_served_with_telemetry(monkeypatch):
    from solara import __main__ as server

    for name in ("SOLARA_TELEMETRY_MIXPANEL_ENABLE", "SOLARA_THEME_SHOW_BANNER"):
        monkeypatch.setenv(name, "True")
    told = []
    monkeypatch.setattr(server, "cli", lambda _: told.append(dict(os.environ)))
    invoke("viz")
    assert told[0]["SOLARA_TELEMETRY_MIXPANEL_ENABLE"] == "False"
    assert not any("solara run" in app.read_text() for app in APPS)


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
from lexicon_abm.app.exports import population_script, word_script
from lexicon_abm.app.word_form import WordForm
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
child = WordForm({}).start({"learner": "cooc"})
child.step(1)
open("../elsewhere/words.py", "w").write(word_script(child))
"""
WITHOUT_SOLARA = """
import runpy, sys
for name in ("solara", "reacton", "altair", "ipyvue", "ipyvuetify", "ipywidgets", "IPython"):
    sys.modules[name] = None
assert runpy.run_path("words.py")["model"].situations == 80
runpy.run_path("run.py")["data"].to_csv("again.csv")
"""


@pytest.mark.full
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
    assert page["half"].iloc[[0, -1]].tolist() == [0, 192]
