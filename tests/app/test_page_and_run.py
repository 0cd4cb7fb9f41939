"""In a real browser: what the page says is what runs, and it can be read."""

import json
import re

import networkx as nx
import numpy as np
import pytest
from browser import expect
from helpers import invoke

pytestmark = [pytest.mark.slow, pytest.mark.browser, pytest.mark.xdist_group("browser")]
RING, BROKEN = "source,target\na,b\nb,c\nc,a\n", "source,target,weight\na,b,heavy\n"
PLAY = "utterance,objects\n" + "the 犬,犬 猫\nthe 猫,猫 鳥\nthe 鳥,鳥\nthe 犬,犬\n" * 30


@pytest.mark.full
def test_a_network_field_names_the_file_that_is_played(tab, tmp_path):
    tab.upload("net.csv", RING)
    expect(tab.file()).to_contain_text("3 nodes and 3 edges (undirected, unweighted)")
    tab.step()
    shown = tab.status.inner_text()
    empty, large = (
        "".join(nx.generate_graphml(nx.Graph())),
        "\n".join(nx.generate_edgelist(nx.path_graph(50_001), data=False)),
    )
    for name, content, message in (
        ("bad.csv", BROKEN, "bad.csv, line 2"),
        ("none.graphml", empty, "none.graphml has no edge"),
        ("large.txt", large, "large.txt has 50,001 nodes"),
    ):
        tab.upload(name, content)
        expect(tab.problem).to_contain_text(message)
        expect(tab.file()).to_contain_text(name)
        expect(tab.apart).to_contain_text("from before your changes")
        assert tab.status.inner_text() == shown
    tab.button("Undo changes").click()
    expect(tab.problem).to_have_count(0)
    tab.type("Objects N", "3")
    expect(tab.problem).to_have_count(0)
    tab.open("Word learning")
    expect(tab.status).to_contain_text("heard 0")
    tab.open("Population")
    expect(tab.file()).to_contain_text("net.csv")
    assert list(tab.run_script(tmp_path).graph) == ["a", "b", "c"]
    tab.upload("net.csv", RING + "c,d\n")
    expect(tab.file()).to_contain_text("4 nodes")
    tab.choose("Preset", "A pair with no feedback")
    expect(tab.file()).to_contain_text("Choose a file")
    expect(tab.notes).to_have_text("net.csv is no longer used.")


@pytest.mark.full
def test_advice_names_fields_that_the_page_has(tab, tmp_path):
    mail = "from,to,count\na,b,3\nb,a,1\nb,c,2\n"
    tab.upload("mail.csv", mail)
    tab.button("to keep the two ways apart: directed").click()
    expect(tab.page.locator("[data-field=directed]")).to_contain_text("directed")
    expect(tab.file()).to_contain_text("3 edges (directed, weighted)")
    tab.upload("met.dat", "20 1 2\n40 2 3\n60 1 2\n80 3 1\n100 1 2\n")
    tab.button("contacts").click()
    tab.button("format=sociopatterns").click()
    expect(tab.file()).to_contain_text("5 contacts")
    tab.finish()
    expect(tab.status).to_contain_text("Stopped at the last contact")
    assert tab.run_script(tmp_path).episodes == 5


@pytest.mark.full
def test_corpus_and_gold_fields_name_the_files_that_are_used(linked, tmp_path):
    tab = linked("?page=words")
    tab.upload("play.csv", PLAY)
    tab.upload("gold.txt", "犬 犬\n猫 猫\n", "gold_file")
    tab.choose("Learner", "cooc")
    tab.open("Population")
    expect(tab.status).to_contain_text("Episode 0")
    tab.open("Word learning")
    expect(tab.file()).to_contain_text("play.csv")
    tab.finish()
    expect(tab.status).to_contain_text("matches 1.5 of 2 gold pairs. Best F: 0.750")  # 猫 ties
    assert tab.run_script(tmp_path).gold == {("犬", "犬"), ("猫", "猫")}
    tab.button("Remove gold.txt").click()
    expect(tab.status).to_have_text("The child has heard 0 of 120 utterances.")


@pytest.mark.full
def test_rejected_words_look_different_and_can_be_sought(linked):
    tab = linked("?page=words")
    tab.upload("play.csv", PLAY)
    tab.finish()
    expect(tab.panel("confusion")).to_contain_text("best, but rejected")
    tab.field("Search").fill("猫")
    rows = tab.panel("lexicon").locator("tbody tr")
    expect(rows.first).to_contain_text(re.compile("猫猫.*learned"))
    tab.field("Search").fill("the")
    expect(rows).to_have_text([re.compile("^the.*rejected")])


@pytest.mark.full
def test_a_slow_learners_work_shows_and_never_lands_on_the_next(linked):
    tab = linked("?page=words&words.learner=frank")
    for _ in range(5):
        tab.button("Step").click()
    expect(tab.panel("waiting")).to_contain_text("Cancel")
    tab.choose("Learner", "cooc")
    assert tab.download("Data").count("\n") == 2
    expect(tab.status).to_contain_text("heard 0 of")


@pytest.mark.full
def test_the_scores_are_the_commands(linked):
    tab = linked("?page=words&words.learner=pursuit&words.rng=2")
    tab.finish()
    flags = ("--corpus", "generated", "--learner", "pursuit", "--seed", 2, "--json")
    printed = json.loads(invoke("learn", *flags).stdout)
    scores = "{f_gold_words:.3f} on gold words, {f_all_words:.3f} on all".format(**printed)
    expect(tab.status).to_contain_text(scores)
    expect(tab.panel("confusion")).to_contain_text(f"30 of {printed['words']} in view")


@pytest.mark.full
def test_isolated_agents_are_mentioned(linked):
    tab = linked("?rule=naming-game&topology=random&n_agents=100&n_objects=3&n_words=12&rng=3")
    tab.finish()
    expect(tab.status).to_contain_text(re.compile(r"\d isolated agents.*agents with a neighbour"))


@pytest.mark.full
def test_a_tipped_population_has_the_winners_colour(tab):
    tab.choose("Preset", "The tipping point")
    legend = tab.panel("network").locator(".lexicon-legend")
    expect(legend).to_contain_text(re.compile(r"dialect 0.*dialect 1.*committed", re.DOTALL))
    tab.finish()
    expect(legend).not_to_contain_text("dialect 0")
    blue, orange = (
        (abs(tab.pixels("network") - rgb).sum(axis=2) < 40).sum()
        for rgb in np.array([(0, 114, 178), (213, 94, 0)])
    )
    assert (blue, orange > 1000) == (0, True)


def test_one_episode_tells_all_and_keeps_its_stage(linked):
    tab = linked("?page=episode&committed_nodes=0&turnover=1&context_size=14&max_episodes=1")
    story = tab.page.locator(".lexicon-episode")
    for sentence in ("(committed)", "in mind"):
        tab.button("Next stage").click()
        expect(story).to_contain_text(sentence)
    tab.open("Population")
    expect(tab.button("Play")).to_be_disabled()
    tab.open("One episode")
    expect(story.locator(".lexicon-now")).to_contain_text("2. Topic")
    for sentence in ("says word", "The hearer", "learns nothing"):
        tab.button("Next stage").click()
        expect(story).to_contain_text(sentence)
    expect(story).to_contain_text("▲")  # the hearer's own learning, since the birth is yet to come
    expect(story).to_contain_text("Left out: 6 more objects in view")
    expect(tab.status).to_contain_text("Stopped at the cap")


def test_an_empty_seed_is_drawn_once(tab):
    tab.type("Seed", "")
    seed = tab.field("Seed").input_value()
    tab.step()
    shown = tab.status.inner_text()
    tab.button("Reset").click()
    expect(tab.status).to_contain_text("Episode 0.")
    tab.step()
    assert (seed.isdecimal(), tab.field("Seed").input_value(), tab.status.inner_text()) == (
        True,
        seed,
        shown,
    )


@pytest.mark.full
def test_every_word_of_a_large_matrix_is_there(linked):
    tab = linked("?n_objects=30&n_words=1000")
    box = tab.plot("matrices").bounding_box()
    tip = tab.tip("matrices", 1 - 5.5 / box["width"])
    expect(tip).to_contain_text(re.compile(r"word 9[89]\d"))
