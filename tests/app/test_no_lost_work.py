"""In a real browser: ordinary steps lose no work, and change no setting unseen."""

import io
import re

import networkx as nx
import pandas as pd
import pytest
from browser import expect

pytestmark = [pytest.mark.slow, pytest.mark.browser, pytest.mark.xdist_group("browser")]
SMALL = "?rule=naming-game&n_agents=6&rng=1"
RING = "source,target\na,b\nb,c\nc,a\n"


@pytest.mark.full
def test_answers_belong_to_their_file_even_after_a_reload(linked):
    tab = linked(SMALL)
    tab.upload("first.csv", "id,who,whom\n1,a,b\n2,b,c\n")
    tab.field("Column 1").select_option("source")
    tab.field("Column 3").select_option("target")
    tab.button("The first row is a header").click()
    expect(tab.file()).to_contain_text("4 nodes")
    tab.page.reload()
    expect(tab.notes).to_contain_text("choose the file again")
    edges = nx.to_pandas_edgelist(nx.karate_club_graph())[["source", "target"]]
    tab.upload("karate.csv", edges.rename_axis("edge").to_csv())
    expect(tab.file()).to_contain_text("34 nodes and 78 edges")


def test_a_studys_run_changes_no_setting_and_back_returns_to_the_same_view(linked):
    study = "&page=study&study.x=n_agents&study.x_values=3; 4&study.samples=2"
    tab = linked(f"{SMALL}{study}&study.y=option.beta&study.y_values=0.5; 1")
    tab.button("Run the study").click()
    expect(tab.status).to_have_text("8 of 8 runs played. Done.")
    tab.choose("As", "curves")
    tab.choose("Show", "median episodes")
    link = tab.page.url
    tab.plot("study").press("ArrowRight")
    tab.plot("study").press("Enter")
    expect(tab.notes).to_contain_text("run 1 of 2 at Agents P 3, beta 0.5")
    expect(tab.field("beta")).to_have_value("0.5")
    tab.page.go_back()
    expect(tab.status).to_have_text("8 of 8 runs played. Done.")
    expect(tab.panel("study")).to_contain_text(re.compile("median episodes.*curves"))
    expect(tab.page).to_have_url(link)
    tab.choose("And vary", "(nothing)")
    tab.button("Run the study").click()
    expect(tab.status).to_have_text("4 of 4 runs played. Done.")
    assert set(pd.read_csv(io.StringIO(tab.download("Rows")))["rule_options.beta"]) == {1}
    tab.open("Population")
    expect(tab.field("Agents P")).to_have_value("6")
    tab.page.go_back()
    expect(tab.status).to_have_text("4 of 4 runs played. Done.")


@pytest.mark.full
def test_a_studys_values_are_read_as_in_the_other_fields(linked):
    tab = linked(SMALL + "&page=study&study.x=max_episodes&study.samples=1")
    for text, caps in (
        ("10 000, 20 500", [10_000, 20_500]),
        ("100,000, 500,000, 600,000, 700,000", [1e5, 5e5, 6e5, 7e5]),
    ):
        tab.type("Its values", text)
        tab.button("Run the study").click()
        expect(tab.status).to_have_text(f"{len(caps)} of {len(caps)} runs played. Done.")
        tab.plot("study").press("ArrowRight")
        expect(tab.panel("study")).to_contain_text(f"Cap on episodes {text.split(', ')[0]}")
        assert pd.read_csv(io.StringIO(tab.download("Rows")))["max_episodes"].tolist() == caps
    tab.choose("Vary", "Noise")
    tab.type("Its values", ".02 to .06 by .02")
    tab.button("Run the study").click()
    expect(tab.status).to_have_text("3 of 3 runs played. Done.")


def test_buttons_do_what_is_meant_while_a_field_is_being_typed_in(linked):
    tab = linked(SMALL)
    tab.finish()
    episodes = int(re.search(r"\d+", tab.status.inner_text())[0])
    tab.field("Seed").fill("2")
    tab.button("Keep").click(delay=400)
    expect(tab.tip("accuracy", 0.9)).to_contain_text("1. Rule naming-game, seed 1: 1.000")
    assert pd.read_csv(io.StringIO(tab.download("Data")))["episodes"].iloc[-1] == episodes
    tab.field("Agents P").fill("10000")
    tab.button("Play").click()
    expect(tab.status).to_contain_text(re.compile(r"Episode \d+,\d\d\d"))
    expect(tab.page).to_have_url(re.compile("n_agents=10000&rng=2"))


@pytest.mark.full
def test_removing_a_refused_upload_brings_back_the_earlier_one(linked):
    tab = linked(SMALL)
    tab.upload("ring.csv", "x,y\na,b\nb,c\nc,a\n")
    tab.button("source=x, target=y").click()
    expect(tab.file()).to_contain_text("3 nodes")
    tab.step()
    shown = tab.status.inner_text()
    tab.upload("bad.csv", "source,target,weight\na,b,heavy\n")
    tab.button("Remove bad.csv").click()
    expect(tab.file()).to_contain_text(re.compile("ring.csv.*3 nodes", re.DOTALL))
    expect(tab.problem.or_(tab.apart)).to_have_count(0)
    assert tab.status.inner_text() == shown
    tab.button("Remove ring.csv").click()
    expect(tab.field("Agents P")).to_have_value("6")


@pytest.mark.full
def test_going_back_from_a_refused_rule_keeps_the_run_and_its_options(tab):
    tab.choose("Preset", "Categories on a line")
    tab.step()
    shown = tab.status.inner_text()
    tab.choose("Rule", "bayesian")
    expect(tab.problem).to_be_visible()
    expect(tab.notes).to_contain_text("options are cleared: after_failure, generalization")
    tab.choose("Rule", "rsa")
    expect(tab.field("after_failure")).to_have_value("0")
    assert tab.status.inner_text() == shown


@pytest.mark.full
def test_a_small_game_plays_after_another_page_has(tab):
    tab.choose("Preset", "Lewis signalling")
    tab.open("Word learning")
    expect(tab.status).to_contain_text("heard 0")
    for _ in range(3):
        tab.step()
    tab.open("Population")
    expect(tab.status).to_contain_text("Episode 0")
    tab.button("Play").click()
    expect(tab.status).not_to_contain_text("Episode 0")


@pytest.mark.full
def test_a_study_counts_each_run_once_and_is_not_left_unasked(linked):
    study = "&page=study&study.x=topology&study.x_values=complete; ring&study.samples=2"
    tab = linked(f"{SMALL}&topology=ring{study}&study.y=degree&study.y_values=2; 4")
    tab.button("Run the study").click()
    expect(tab.status).to_have_text("6 of 6 runs played. Done.")
    assert len(pd.read_csv(io.StringIO(tab.download("Rows")))) == 6
    asked = []
    tab.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    tab.page.reload()
    assert asked == ["beforeunload"]
