"""The app, in a real browser."""

import hashlib
import random
import re
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
from browser import clean_tab, expect, serve

from lexicon_abm import LexiconModel
from lexicon_abm.app.presets import PRESETS

APPS = Path(__file__).parents[2] / "visualization"
pytestmark = [pytest.mark.slow, pytest.mark.browser, pytest.mark.xdist_group("browser")]


def test_step_play_pause_and_reset(tab, browser, url, tmp_path):
    first = tab.status.inner_text()
    tab.step()
    tab.button("Play").click()
    expect(tab.status).to_contain_text(re.compile(r"Episode \d\d,\d\d\d"))
    tab.button("Pause").click()
    expect(tab.button("Step")).to_be_enabled()
    assert len(tab.run_script(tmp_path).datacollector.model_vars["dialects"]) > 2
    assert all(
        tab.colourful(name) > 0.003 for name in ("network", "accuracy", "shares", "matrices")
    )
    paused = tab.status.inner_text()
    with clean_tab(browser, url) as other:
        other.step()
        assert other.status.inner_text() != paused
    assert tab.status.inner_text() == paused
    tab.button("Reset").click()
    expect(tab.status).to_have_text(first)


def test_hover_click_zoom_and_keep(tab, tmp_path):
    tab.step()
    model = tab.run_script(tmp_path)
    expect(tab.tip("accuracy", 0.9)).to_contain_text(f"any two agents: {model.accuracy:.3f}")
    expect(tab.tip("network")).to_contain_text("agent")
    agent = model.population[int(re.search(r"\d+", tab.tip("network").inner_text())[0])]
    tab.plot("network").click()
    neighbours = ", ".join(str(other.node) for other in agent.neighbors)
    expect(tab.panel("network")).to_contain_text(f"Neighbours: {neighbours}")
    expect(tab.field("Left agent")).to_have_value(str(agent.node))
    expect(tab.tip("matrices")).to_contain_text("object")
    corner = tab.tip("network", 0.3, 0.2).inner_text()
    tab.tip("network")
    for _ in range(5):
        tab.page.mouse.wheel(0, -200)
        tab.page.wait_for_timeout(120)
    assert tab.tip("network", 0.3, 0.2).all_inner_texts() != [corner]
    tab.button("Keep").click()
    tab.type("Seed", "2")
    kept = f"1. seed {model.seed}: {model.accuracy:.3f}"
    expect(tab.tip("accuracy", 0.9)).to_contain_text(kept)


@pytest.mark.full
def test_presets(tab):
    for name, preset in reversed(PRESETS.items()):
        tab.choose("Preset", name)
        expect(tab.page.locator("[data-field=preset]")).to_contain_text(preset.story)
        expect(tab.status).to_contain_text(
            f"for {LexiconModel(**preset.settings).n_objects} object"
        )
        tab.step()


@pytest.mark.full
def test_a_link_gives_the_same_run_or_the_typed_message(browser, url, tab):
    tab.type("Seed", "")
    tab.type("Noise", "0,1")
    tab.step()
    with clean_tab(browser, url, tab.page.url.removeprefix(url)) as colleague:
        colleague.step()
        assert colleague.status.inner_text() == tab.status.inner_text()
    tab.type("Agents P", "many")
    with clean_tab(browser, url, "?n_agents=many") as mistaken:
        expect(mistaken.problem).to_have_text(tab.problem.inner_text())
    with clean_tab(browser, url, "?rule=/a/file.py:RULE") as mistaken:
        expect(mistaken.problem).to_contain_text("Unknown “Rule”")
    tab.upload("ring.txt", "a b\nb c\n")
    tab.page.reload()
    expect(tab.notes).to_contain_text("choose the file again")


def test_labels_stay_text(tab, tmp_path):
    names = ["$\\frac$", "<img src=x onerror=alert(1)>", "'); raise SystemExit #", "{{ 1 + 1 }}"]
    edges = pd.DataFrame({"source": names, "target": names[1:] + names[:1], "weight": [1, 2, 3, 4]})
    tab.upload("<i>ring.csv", edges.to_csv(index=False))
    expect(tab.file()).to_contain_text("<i>ring.csv")
    tab.type("Left agent", names[2])
    expect(tab.panel("network")).to_contain_text(f"Neighbours: {names[1]}, {names[3]}")
    tab.open("One episode")
    tab.button("Next stage").click()
    story = tab.page.locator(".lexicon-episode")
    expect(story).to_contain_text("Objects in view")
    expect(story).not_to_contain_text("in mind")
    assert sum(name in story.inner_text() for name in names) == 2
    for sentence in ("in mind", "says word", "The hearer", re.compile("[▲▼]")):
        tab.button("Next stage").click()
        expect(story).to_contain_text(sentence)
    assert list(tab.run_script(tmp_path).graph) == names


@pytest.mark.full
def test_random_doings_end_in_a_script_that_gives_what_is_shown(tab, tmp_path):
    def preset(name):
        return lambda: tab.choose("Preset", name)

    def visit(page):
        tab.open(page)
        expect(tab.page.get_by_role("tab", selected=True)).to_have_text(page)
        if page == "One episode" and tab.button("Whole episode").is_enabled():
            tab.button("Whole episode").click()
        tab.open("Population")
        expect(tab.button("Play")).to_be_visible()
        expect(tab.field("Rule")).to_be_attached()

    rng = random.Random(1)
    doings = [
        lambda: tab.type("Objects N", rng.choice(["2", "4", "0", "x", ""])),
        lambda: tab.type("Seed", rng.choice(["", "5", "-1"])),
        lambda: tab.type("Noise", rng.choice(["0.1", "", "7"])),
        lambda: tab.choose("Network", rng.choice(["complete", "ring", "lattice"])),
        lambda: tab.upload(
            "net.txt", rng.choice(["a b\nb c\nc a\n", "1 2 3\n2 3 4\n", "a b -1\n"])
        ),
        lambda: tab.upload(
            "met.dat", "".join(f"{20 * t} {t % 3} {3 + t % 2}\n" for t in range(1, 300))
        ),
        lambda: visit(rng.choice(["One episode", "Word learning"])),
        *map(preset, ("Dialects on a lattice", "A pair with no feedback")),
    ]
    for _ in range(6):
        for doing in rng.sample(doings, 4):
            doing()
            if tab.button("Step").is_enabled():
                tab.step()
        if tab.problem.count():
            tab.button("Undo changes").click()
            expect(tab.problem).to_have_count(0)
        model = tab.run_script(tmp_path)
        has_file = model.plan.settings.graph is not None or model.contacts is not None
        assert ("Choose a file" not in tab.file().inner_text()) == has_file
        expect(tab.field("Seed")).to_have_value(str(model.seed))


def test_an_own_rule_and_panel(browser, tmp_path):
    with serve(APPS / "own_panel.py") as url, clean_tab(browser, url) as tab:
        source = tab.panel("own").locator("img").get_attribute("src")
        tab.step()
        expect(tab.panel("own").locator("img")).not_to_have_attribute("src", source)
        assert tab.run_script(tmp_path).rule.name == "pointing"


def test_the_panels_in_mesas_own_frame(browser):
    with serve(APPS / "mesa_app.py") as url, clean_tab(browser, url) as tab:
        tab.step()
        expect(tab.status).to_contain_text("Episode 5,000.")
        expect(tab.tip("accuracy", 0.9)).to_contain_text("5,000 episodes")
        assert tab.colourful("network") > 0.003


TRACED = """
import dataclasses, os, time
from pathlib import Path
import networkx as nx, pooch, solara
from mesa.visualization import make_plot_component
from lexicon_abm import LexiconModel
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.app import LexiconApp, NetworkPanel, figure_panel
from lexicon_abm.app.people_panel import PeoplePanel, is_name_game
from lexicon_abm.learning import TrialLearner
from lexicon_abm.replay import published

HERE = Path(__file__).parent
del os.environ["LEXICON_ABM_DATA"]
os.environ["no_proxy"] = "127.0.0.1"
pooch.os_cache = lambda name: HERE / "cache"
published.CENTOLA = dataclasses.replace(published.CENTOLA, url={url!r}, sha256={hashes!r})

def trace():
    with open(HERE / "trace", "a") as file:
        file.write(".")

class Traced(LexiconModel):
    def __init__(self, side=1, **settings):
        with progress_bar(10**5, "turn", shown=True) as bar:
            while settings.get("noise") == 0.5:  # a set-up that would never end
                trace(), time.sleep(0.05), bar.update()
        self.side = side
        super().__init__(**settings)

    def step(self):
        trace(), time.sleep(0.02)
        self.episodes_per_step = min(self.episodes_per_step, 20)
        super().step()

class Plodding(TrialLearner):
    runs = 200

    def update(self, memory, words, objects, rng):
        trace(), time.sleep(0.01)

def plain(model):
    return solara.Text(f"A function at {{model.episodes}}, side {{model.side}}.")

@solara.component
def Component(model):
    solara.Text(f"A component at {{model.episodes}}.")

def people(model):
    return PeoplePanel(model) if is_name_game(model.plan) else solara.Text("")

page = LexiconApp(
    Traced,
    panels=[
        NetworkPanel, figure_panel("Broken", lambda model, ax: 1 / 0),
        plain, Component, make_plot_component("accuracy"), people,
    ],
    learners={{"plodding": Plodding()}},
    graph=nx.karate_club_graph(),
    until="max-episodes",
    max_episodes=10**14,
)
"""
GAMES = "".join(  # made up: of two pairs, one matches from the second round on
    "\t".join(map(str, row)) + "\n"
    for row in [
        ["SourcePaper", "OrigExpNum", "Agent_A_roundnum"]
        + [f"Agent_{side}_{what}" for what in ("id", "output", "isconfed") for side in "AB"],
        *(
            ["CB2015", 1, turn, *pair, "kim", reply, "FALSE", "FALSE"]
            for turn in range(1, 6)
            for pair, reply in (("ab", "kim" if turn > 1 else "jo"), ("cd", "sue"))
        ),
    ]
)
GAMES_FILE = "NameGame-2015-2018-all.tsv"
KEEP_SOCKETS = """
const Socket = WebSocket;
window.sockets = [];
window.WebSocket = class extends Socket {
  constructor(...given) { super(window.cut ? `ws://${location.host}/no` : given[0], given[1]);
    sockets.push(this); }
};
"""


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    """An app of one's own, and a file that grows while it works. It fetches from its own folder."""
    folder = tmp_path_factory.mktemp("traced")
    (trace := folder / "trace").touch()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        hashes = {GAMES_FILE: hashlib.sha256(GAMES.encode()).hexdigest()}
        text = TRACED.format(url=f"http://127.0.0.1:{files.server_port}/", hashes=hashes)
        (folder / "traced.py").write_text(text)
        with serve(folder / "traced.py", expected_error="ZeroDivisionError") as url:
            yield url, trace
        files.shutdown()


def wait_for(trace, *, growing):
    for _ in range(60):
        size = trace.stat().st_size
        time.sleep(1)
        if (trace.stat().st_size > size) == growing:
            return
    raise AssertionError("The work never " + ("began" if growing else "stopped"))


@pytest.mark.full
def test_a_broken_panel_and_a_refused_file_spare_the_rest_of_an_own_app(browser, traced):
    with clean_tab(browser, traced[0]) as tab:
        expect(tab.panel("panels")).to_contain_text("This panel failed with ZeroDivisionError")
        tab.step()
        expect(tab.panel("network")).to_contain_text("dialect")
        tab.upload("ring.txt", "a b\nb c\n")
        tab.button("Remove ring.txt").click()
        expect(tab.field("Agents in your network")).to_have_attribute("placeholder", "34")


def test_any_panel_follows_the_run_and_an_own_parameter_has_a_field(browser, traced):
    with clean_tab(browser, traced[0]) as tab:
        tab.type("side", "7")
        expect(tab.panel("panels")).to_contain_text("A function at 0, side 7.")
        plot = tab.panel("panels").locator("img")
        source = plot.get_attribute("src")
        tab.step()
        expect(tab.panel("panels")).to_contain_text("A function at 20, side 7.A component at 20.")
        expect(plot).not_to_have_attribute("src", source)


def test_peoples_games_are_fetched_once_and_missed_in_plain_words(browser, traced):
    url, trace = traced
    query = "?rule=naming-game&n_agents=4&exchange=simultaneous&log_episodes=yes&max_episodes=9"
    with clean_tab(browser, url, query) as tab:
        expect(tab.panel("people")).to_contain_text(
            re.compile("People's curves are missing.*could not be downloaded")
        )
        trace.with_name(GAMES_FILE).write_text(GAMES)
        tab.button("Try again").click()
        expect(tab.panel("people")).to_contain_text("4 people")
        expect(tab.tip("people", 0.3)).to_contain_text(": 0.400")
        assert (trace.parent / "cache/games" / GAMES_FILE).read_text() == GAMES
        tab.button("Step").click()
        expect(tab.panel("people")).to_contain_text("these agents")
        assert tab.download("Log").count("\n") > 1


@pytest.mark.full
def test_a_learner_that_goes_trial_by_trial_can_be_cancelled_or_replaced(browser, traced):
    url, trace = traced
    with clean_tab(browser, url, "?page=words&words.learner=plodding") as tab:
        for stop in (tab.button("Cancel").click, lambda: tab.choose("Learner", "cooc")):
            tab.button("Step").click()
            expect(tab.panel("waiting")).to_contain_text(re.compile(r"\d%"))
            tab.field("Search").fill("dog")
            stop()
            wait_for(trace, growing=False)
            expect(tab.status).to_contain_text("heard 0 of")
            expect(tab.panel("lexicon")).to_contain_text("No such word has been heard.")


def test_a_study_can_be_cancelled_goes_on_and_ends_with_its_tab(browser, traced):
    url, trace = traced
    query = "?page=study&study.x=max_episodes&study.x_values=20 40 1e12&study.samples=2"
    with clean_tab(browser, url, query + "&until=max-episodes") as tab:
        tab.button("Run the study").click()
        expect(tab.panel("waiting")).to_contain_text("67%")
        expect(tab.status).to_contain_text("4 of 6 runs")  # while the last point is being played
        tab.button("Cancel").click()
        wait_for(trace, growing=False)
        expect(tab.status).to_contain_text(re.compile("own code.*Stopped before the end"))
        expect(tab.button("Study file")).to_be_disabled()
        assert tab.download("Rows").count("\n") == 5
        tab.button("Go on").click()
        wait_for(trace, growing=True)
    wait_for(trace, growing=False)


@pytest.mark.full
def test_a_long_set_up_can_be_cancelled_and_ends_with_its_tab(browser, traced):
    url, trace = traced
    with clean_tab(browser, url) as tab:
        for leaves in (False, True):
            tab.field("Noise").fill("0.5")
            tab.field("Noise").press("Enter")
            wait_for(trace, growing=True)
            if not leaves:
                tab.button("Cancel").click()
                wait_for(trace, growing=False)
                tab.button("Undo changes").click()
                expect(tab.field("Noise")).to_have_value("")
                tab.step()
    wait_for(trace, growing=False)


@pytest.mark.parametrize("goodbye", [True, False])
@pytest.mark.full
def test_a_run_stops_when_its_tab_is_gone(browser, traced, goodbye):
    url, trace = traced
    with clean_tab(browser, url) as tab:
        tab.page.add_init_script(KEEP_SOCKETS)
        tab.page.reload()
        expect(tab.status).to_contain_text("Episode 0.")
        tab.button("Play").click()
        wait_for(trace, growing=True)
        if goodbye:
            tab.page.goto("about:blank")
        else:
            tab.page.evaluate("window.cut = true; sockets.forEach(socket => socket.close())")
        wait_for(trace, growing=False)
        tab.page.close()
        tab.errors.clear()  # of the lost connection
