"""In a real browser: presets, the sidebar, and figures and layouts that could mislead."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from browser import clean_tab, expect, serve
from helpers import invoke

from lexicon_abm import load_color_survey

pytestmark = [pytest.mark.slow, pytest.mark.browser, pytest.mark.xdist_group("browser")]
SMALL = "?rule=naming-game&n_agents=6&rng=1"
PANELS = """
import solara
from lexicon_abm.app import LexiconApp

@solara.component
def Inner(model):
    clicks, set_clicks = solara.use_state(0)
    solara.Button(f"Clicked {clicks} at {model.episodes}", lambda: set_clicks(clicks + 1))

@solara.component
def Outer(model):
    with solara.Column():
        Inner(model)

page = LexiconApp(
    panels=[lambda model: Outer(model), lambda model: f"Text at {model.episodes}."],
    rule="naming-game",
    n_agents=6,
)
"""
FRAGILE = """
from lexicon_abm import LexiconModel
from lexicon_abm.app import LexiconApp

class Fragile(LexiconModel):
    def step(self):
        1 / (self.n_agents - 3)
        super().step()

page = LexiconApp(Fragile, rule="naming-game")
"""


def data_of(tab):
    return pd.read_csv(io.StringIO(tab.download("Data")))


def colours_in(tab, panel):
    """How many fill a hundredth of the picture, white aside."""
    pixels = tab.pixels(panel).reshape(-1, 3)
    _, counts = np.unique(pixels[pixels.min(axis=1) < 250], axis=0, return_counts=True)
    return np.count_nonzero(counts > len(pixels) / 100)


def bottom_of(part):
    box = part.bounding_box()
    return box["y"] + box["height"]


def test_a_preset_shows_its_own_fields_and_nothing_that_is_set_is_hidden(tab):
    tab.choose("Preset", "Generations under selection")
    sidebar = tab.panel("controls")
    in_sight = sidebar.locator("[data-field]:visible")
    names = in_sight.evaluate_all("fields => fields.map(field => field.dataset.field)")
    assert names == ["preset", "selection", "lessons", "n_agents", "rng"]
    assert bottom_of(in_sight.last) < 768 / 2
    for told in ("Rule observational", "Turnover 100", "Learning age 0", "Cap on episodes 500"):
        assert told in sidebar.inner_text()
    tab.type("Noise", "0.25")
    sidebar.locator("details[open] summary").click()
    expect(sidebar.locator("[data-field=noise]")).to_be_hidden()
    assert "Noise 0.25" in sidebar.inner_text()
    expect(tab.field("Preset")).to_have_attribute("placeholder", re.compile("selection, changed"))
    expect(tab.status).not_to_contain_text("best possible")
    expect(tab.panel("accuracy")).not_to_contain_text("optimum")


@pytest.mark.full
def test_categories_form_on_a_line_and_an_episode_explains_why(tab, tmp_path):
    tab.choose("Preset", "Categories on a line")
    tab.step()
    tab.open("One episode")
    tab.button("Whole episode").click()
    story = tab.page.locator(".lexicon-episode")
    expect(story).to_contain_text(re.compile("literal hearer.*fade by 30%", re.DOTALL))
    expect(story.locator("table")).to_have_count(3)
    tab.open("Population")
    tab.finish()
    model = tab.run_script(tmp_path)
    expect(tab.tip("plane", 0.9, 0.7)).to_contain_text(f"complexity: {model.complexity:.3f}")
    tab.tip("naming", 0.5)
    obj = int(re.search(r"\d+", tab.tip("naming", 0.5).inner_text())[0])
    expect(tab.tip("naming", 0.5)).to_contain_text(f"word 1: {model.word_shares[obj, 1]:.3f}")


@pytest.mark.full
@pytest.mark.usefixtures("real_data")
def test_colour_names_emerge_beside_the_nearest_language(tab, tmp_path):
    tab.choose("Preset", "Colour names")
    expect(tab.panel("plane")).to_contain_text("102 languages")
    assert colours_in(tab, "naming") <= 2  # one colour, and its seams
    tab.finish()
    model, survey = tab.run_script(tmp_path), load_color_survey()
    distances = {
        n: survey.plane.distance(model.word_shares, one) for n, one in survey.languages.items()
    }
    nearest = min(distances, key=distances.get)
    expect(tab.panel("naming")).to_contain_text(
        f"{survey.names[nearest]}, at {distances[nearest]:.2f}"
    )
    assert data_of(tab)["distance_to_language"].iloc[-1] == pytest.approx(distances[nearest])
    assert distances[nearest] < 0.2
    assert colours_in(tab, "naming") > 3
    informativeness = survey.plane.score(model.word_shares).informativeness
    expect(tab.tip("plane", 0.9, 0.7)).to_contain_text(f"informativeness: {informativeness:.3f}")
    agent = tab.click_an_agent()
    expect(tab.panel("agent")).to_contain_text(f"The words of agent {agent}")
    told = tab.tip("agent")
    chip = int(re.search(r"\d+", told.inner_text())[0])
    shares = model.population[agent].verbalization[chip - 1]
    expect(told).to_contain_text(f"word {shares.argmax()}: {shares.max():.3f}")


@pytest.mark.full
def test_the_default_child_is_the_commands(linked):
    tab = linked("?page=words")
    tab.choose("Learner", "pursuit")
    tab.finish()
    flags = ("--corpus", "generated", "--learner", "pursuit", "--json")
    printed = json.loads(invoke("learn", *flags).stdout)
    scores = "{f_gold_words:.3f} on gold words, {f_all_words:.3f} on all".format(**printed)
    expect(tab.status).to_contain_text(scores)


@pytest.mark.full
def test_a_search_starts_on_page_1_and_ignores_accents(linked):
    tab = linked("?page=words&words.learner=cooc")
    words = ["Café", "cafetería", *(f"w{letter}" for letter in "abcdefghijkl")]
    tab.upload(
        "c.csv", "\n".join(["utterance,objects", *(f"{w},o{n}" for n, w in enumerate(words))])
    )
    tab.finish()
    for _ in range(2):
        tab.page.get_by_label("Next page").click()
    expect(tab.panel("lexicon")).to_contain_text("11-14 of 14")
    tab.field("Search").fill("CAFE")
    expect(tab.panel("lexicon")).to_contain_text(re.compile("café.*cafetería.*1-2 of 2", re.DOTALL))


@pytest.mark.full
def test_kept_runs_have_short_labels_that_differ(linked):
    tab = linked(SMALL + "&n_objects=30")
    changes = [("Zipf exponent", "1"), ("Groups", "2"), ("Kinds", '{"a": "naming-game", "b": {}}')]
    for label, text in changes:
        tab.button("Keep").click()
        tab.type(label, text)
    tab.button("Keep").click()
    tab.choose("Preset", "Generations under selection")
    lines = tab.panel("accuracy").locator(".lexicon-legend [title] bdi")
    expect(lines).to_have_count(5)
    names = [text.partition(" ")[2] for text in lines.all_inner_texts()]
    assert len(set(names)) == 5
    assert all(0 < len(name) < 70 for name in names)
    assert ["mixed" in name for name in names] == [False, False, False, False, True]


@pytest.mark.full
def test_a_studys_chart_has_a_true_axis_and_marks_what_was_cut_off(linked):
    study = "&page=study&study.x=n_agents&study.x_values=30; 40&study.samples=1"
    tab = linked(f"{SMALL}&max_episodes=2{study}")
    tab.button("Run the study").click()
    expect(tab.status).to_contain_text("Done")
    told = tab.tip("study", 0.1, 0.85)  # accuracies near 0 are at the foot of the chart
    expect(told).to_contain_text(re.compile(r"interval: 0 to 0.9\d\d1 run played, 1 cut off"))
    tab.choose("Show", "median episodes")
    expect(tab.tip("study", 0.1, 0.05)).to_contain_text("median episodes: not known")
    tab.page.mouse.move(0, 0)
    assert (tab.pixels("study")[:50, 80:].max(axis=2) < 100).sum() > 20


@pytest.mark.full
def test_conversion_is_in_the_data(tab):
    tab.choose("Preset", "The tipping point")
    tab.step()
    expect(tab.status).to_contain_text(f"; {data_of(tab)['conversion'].iloc[-1]:.0%} have taken")
    expect(tab.tip("matrices")).to_contain_text(re.compile(r"agent \d+word"))


@pytest.mark.full
def test_one_episode_tells_of_the_group_and_the_newborn(linked):
    tab = linked(SMALL + "&page=episode&group_size=4&turnover=1&lessons=2&max_episodes=9")
    story = tab.page.locator(".lexicon-episode")
    for number in (1, 2):
        tab.button("Whole episode").click()
        expect(tab.status).to_contain_text(f"Episode {number}.")
    expect(story).to_contain_text(
        re.compile(r"newborn, who hears 2 lessons: word \d+ for object 0")
    )
    expect(story).to_contain_text(re.compile(r"Of the 3 hearers, \d (is|are) right"))


@pytest.mark.full
def test_panels_may_wrap_components_or_return_text(browser, tmp_path):
    (tmp_path / "app.py").write_text(PANELS)
    with serve(tmp_path / "app.py") as url, clean_tab(browser, url) as tab:
        tab.button("Clicked 0 at 0").click()
        expect(tab.button("Clicked 1 at 0")).to_be_visible()
        tab.step()
        episodes = re.search(r"\d+", tab.status.inner_text())[0]
        expect(tab.panel("panels")).to_have_text(f"Clicked 1 at {episodes}Text at {episodes}.")


@pytest.mark.full
def test_a_clicked_agent_keeps_the_legend_and_faces_the_other_of_a_pair(linked):
    tab = linked("?n_objects=3&resolution=9&lexicons=settled&until=max-episodes&max_episodes=9")
    tab.type("Left agent", "1")
    expect(tab.panel("network")).to_contain_text(re.compile("dialect 0.*Agent 1", re.DOTALL))
    expect(tab.field("Right agent")).to_have_value("0")


@pytest.mark.full
@pytest.mark.parametrize("width", [1024, 1280])
def test_a_narrow_window_clips_neither_charts_nor_tables(linked, width):
    long = "&topology=random&committed=0.2&exchange=simultaneous&burn_in=1&max_episodes=900"
    tab = linked(f"?rule=naming-game&n_agents=100&n_objects=3&rng=3{long}", (width, 768))
    tab.finish()
    assert tab.status.bounding_box()["height"] > 60
    tab.plot("matrices")
    assert bottom_of(tab.panel("matrices")) <= 768
    tab = linked("?page=episode&context_size=8&resolution=1000000&rng=1", (width, 768))
    tab.button("Whole episode").click()
    tables = tab.page.locator(".lexicon-sides > div")
    expect(tables).to_have_count(2)
    assert not np.any(tables.evaluate_all("all => all.map(t => t.scrollWidth > t.clientWidth)"))
    first, second = (table.bounding_box() for table in tables.all())
    assert first["x"] + first["width"] < second["x"] or first["y"] < second["y"]


@pytest.mark.full
def test_a_study_counts_its_failed_runs_apart(browser, tmp_path):
    (tmp_path / "app.py").write_text(FRAGILE)
    query = "?page=study&study.x=n_agents&study.x_values=2; 3&study.samples=2"
    with serve(tmp_path / "app.py") as url, clean_tab(browser, url, query) as tab:
        tab.button("Run the study").click()
        expect(tab.status).to_contain_text(re.compile("2 of 4 runs played, and 2 failed.*Done"))
        rows = pd.read_csv(io.StringIO(tab.download("Rows")))
        assert rows["failure"].notna().tolist() == [False, False, True, True]
