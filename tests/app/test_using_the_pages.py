"""In a real browser: drafts, questions about files, studies, and what can be found and read."""

import io
import re

import pandas as pd
import pytest
from browser import expect
from helpers import invoke

from lexicon_abm import LexiconModel

pytestmark = [pytest.mark.slow, pytest.mark.browser, pytest.mark.xdist_group("browser")]
SMALL = "?rule=naming-game&n_agents=6"
CORPUS = "utterance,objects\n" + "the dog,dog\nthe cat,cat\n" * 9
TEAMS = "graph [ {} edge [ source 0 target 1 ] edge [ source 1 target 2 ] ]".format(
    " ".join(f'node [ id {n} label "n{n}" team {n % 2} x 0.0 y 0.0 ]' for n in range(3))
)
HIDDEN = """
Object.defineProperty(document, "hidden", { get: () => !!window.isHidden, configurable: true });
window.held = [];
for (const name of ["setTimeout", "requestAnimationFrame"]) {
  const usual = window[name];
  window[name] = (call, ...more) => (window.isHidden ? held.push(call) : usual(call, ...more));
}
0"""


def is_within(inner, outer):
    inner, outer = (one if isinstance(one, dict) else one.bounding_box() for one in (inner, outer))
    return all(
        outer[start] <= inner[start] and inner[start] + inner[size] <= outer[start] + outer[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_a_refused_entry_stays_until_it_is_mended(tab):
    shown, link = tab.status.inner_text(), tab.page.url
    tab.type("Agents P", "401")
    tab.button("Reset").click()
    tab.type("Objects N", "many")
    tab.type("Words H", "3")
    expect(tab.page.locator("[data-field=n_objects] + .lexicon-problem")).to_contain_text("'many'")
    tab.type("Objects N", "4")
    expect(tab.problem).to_contain_text("401")
    tab.button("Reset").click()
    expect(tab.apart).to_contain_text("from before your changes")
    expect(tab.field("Agents P")).to_have_value("401")
    assert (tab.status.inner_text(), tab.page.url) == (shown, link)
    tab.type("Agents P", "9")
    expect(tab.page).to_have_url(re.compile("n_agents=9&n_objects=4&n_words=3"))
    expect(tab.problem.or_(tab.apart)).to_have_count(0)


@pytest.mark.full
def test_a_corpus_and_its_gold_give_way_to_another_studys(linked):
    tab = linked("?page=words&words.learner=cooc")
    tab.upload("first.csv", CORPUS)
    tab.upload("first.txt", "dog dog\n", "gold_file")
    tab.upload("second.csv", "toys,said\nmug,a cup\nmug hat,a cup on\n")
    tab.field("Column 1").select_option("objects")
    expect(tab.button("The first row is a header")).to_be_disabled()
    tab.field("Column 2").select_option("utterance")
    tab.button("The first row is a header").click()
    expect(tab.problem).to_contain_text("first.txt: it has no word and object that are both in")
    tab.upload("second.txt", "cup mug\n", "gold_file")
    expect(tab.file()).to_contain_text("2 utterances, 3 words, 2 objects")
    tab.button("Remove second.txt").click()
    tab.type("Columns", "utterance=1, objects=2, header=yes")
    expect(tab.file()).to_contain_text("columns utterance=toys, objects=said")
    tab.upload("first.csv", CORPUS)
    expect(tab.field("Columns")).to_have_value("")
    expect(tab.status).to_contain_text("heard 0 of 18")


@pytest.mark.full
def test_what_is_said_of_a_network_goes_with_it(linked):
    tab = linked(SMALL)
    tab.upload("teams.gml", TEAMS)
    tab.choose("Read the file as", "network")
    tab.type("Groups", "team")
    tab.upload("mail.csv", "ana,ben,5\nben,ana,1\n")
    expect(tab.problem).to_contain_text("mail.csv")
    tab.button("directed").click()
    expect(tab.page.locator("[data-field=groups] + .lexicon-problem")).to_contain_text("'team'")
    tab.type("Groups", "")
    expect(tab.file()).to_contain_text("2 edges (directed, weighted)")
    tab.upload("met.csv", "time,i,j\n1,a,b\n2,b,c\n")
    expect(tab.file()).to_contain_text("2 contacts")
    tab.upload("ward.dat", "140 ana ben\n160 ben cai\n")
    tab.button("contacts").click()
    tab.button("format=sociopatterns").click()
    expect(tab.file()).to_contain_text("2 contacts of 3 people")
    tab.upload("days.csv", "Monday,ana,ben,cai\nTuesday,ben,dee\n")
    tab.choose("Read the file as", "meetings")
    tab.button("ignore=1").click()
    expect(tab.file()).to_contain_text("2 groups of 4 people")
    tab.upload("mail.csv", "ana,ben,5\nben,ana,1\n")
    tab.button("combine=sum").click()
    expect(tab.file()).to_contain_text("1 edge (undirected, weighted)")
    tab.upload("teams.gml", TEAMS)
    tab.type("Groups", "team")
    tab.type("From agent", "n1")
    expect(tab.panel("network")).to_contain_text("Group 1")
    columns = (tab.pixels("network").min(axis=2) < 230).any(axis=0).nonzero()[0]
    assert columns[-1] - columns[0] > 100  # though the file has all nodes at one place
    tab.button("Remove teams.gml").click()
    tab.type("Groups", "")
    expect(tab.field("Agents P")).to_have_value("6")
    expect(tab.problem.or_(tab.apart)).to_have_count(0)


@pytest.mark.full
def test_one_episode_is_true_and_in_sight(linked):
    tab = linked("?page=episode&rule=roth-erev&n_objects=9&lexicons=random&rng=1")
    story = tab.page.locator(".lexicon-episode")
    for number in range(1, 60):
        tab.button("Whole episode").click()
        expect(tab.status).to_contain_text(f"Episode {number}.")
        expect(story).to_contain_text("The hearer:")
        if "which is right" in story.inner_text():
            break
    expect(story).to_contain_text("The hearer's chance (%) of taking a word for each object")
    hearers = story.locator("table").last
    expect(hearers).to_contain_text("▲")
    assert is_within(hearers, {"x": 0, "y": 0, "width": 1366, "height": 768})
    tab.type("Objects N", "1")
    tab.choose("Lexicons at the start", "(default)")
    tab.choose("Rule", "naming-game")
    for stage in ("Context", "Topic", "Word", "Guess", "Learning"):
        expect(tab.status).not_to_contain_text("consensus")
        tab.button("Next stage").click()
        expect(story.locator(".lexicon-now")).to_contain_text(stage)
    expect(tab.status).to_contain_text("Stopped at consensus")


@pytest.mark.full
def test_panels_say_whose_numbers_they_show_in_a_narrow_window(linked):
    tab = linked("?rule=roth-erev&n_agents=9&n_objects=14&topology=ring&utm_source=x", (1024, 768))
    expect(tab.notes).to_have_text("Left out of the link, as no setting: utm_source.")
    tab.type("Left agent", "3")
    card = tab.panel("network").locator(".lexicon-legend")
    expect(card).to_contain_text(re.compile(r"Words: (\S+, ){13}\?"))
    assert card.locator(".lexicon-matrix").first.inner_text().count("\n") == 14
    tab.button("Keep").click()
    tab.choose("Network", "lattice")
    tab.type("Words H", "7")
    expect(tab.panel("accuracy")).to_contain_text("now: Network lattice, Words H 7")
    expect(tab.panel("accuracy")).to_contain_text("1. Network ring, Words H 14")
    expect(tab.tip("accuracy", 0.8)).to_contain_text(re.compile("now: 0.500.*1. optimum: 1.000"))
    assert all(is_within(tab.button(name), tab.panel("accuracy")) for name in ("Keep", "Forget"))
    tab.type("Right agent", "55")
    expect(tab.panel("matrices")).to_contain_text("There is no agent '55'")
    tab.choose("Preset", "Lewis signalling")
    expect(tab.field("Right agent")).to_have_value("1")
    for label, text in {
        "Object weights": "3, 2, 1",
        "Committed agents": "1",
        "Kinds": '{"a": {"rule_options": {"forgetting": 0.1}}, "b": {}}',
        "Edge changes": '{"at": 5, "remove": [[0, 1]], "add": [[0, 1]]}',
    }.items():
        tab.type(label, text)
    script = tab.download("Script")
    assert all(f"{name}=" in script for name in ("weights", "nodes", "kinds", "edge_changes"))


@pytest.mark.full
def test_words_are_found_as_the_corpus_spells_them(linked):
    words = ["σκύλος", "Straße", "İnek", "don\u2019t"]
    rows = [f"{word} the,{number}a" for number, word in enumerate(words)]
    tab = linked("?page=words&words.learner=cooc")
    tab.upload("four.csv", "\n".join(["utterance,objects", *rows * 50]))
    tab.button("Play").click()
    tab.field("Search").press_sequentially("a long word that is typed in play", delay=15)
    expect(tab.field("Search")).to_have_value("a long word that is typed in play")
    tab.button("Pause").click()
    tab.button("Reset").click()
    tab.finish()
    assert tab.download("Data").count("\n") > 25
    found = tab.panel("lexicon").locator("tbody tr")
    for sought, row in [*((word, f"{n}a") for n, word in enumerate(words)), ("the", "all tie")]:
        tab.field("Search").fill(sought)
        expect(found).to_have_text([re.compile(row)])


@pytest.mark.full
def test_a_long_download_shows_its_work(linked):
    tab = linked("?page=words&words.learner=cooc")
    tab.upload("long.csv", CORPUS + "the dog and the cat,dog cat\n" * 8000)
    tab.page.evaluate(
        """() => new MutationObserver(() => window.said ||= document.body.innerText.includes(
        "Writing the file")).observe(document.body, { childList: true, subtree: true })"""
    )
    tab.download("Script")
    assert tab.page.evaluate("window.said")


def test_a_phase_diagram_plays_its_runs_and_sweeps_to_the_same_rows(linked, tmp_path):
    tab = linked(SMALL + "&max_episodes=40")
    tab.open("Study")
    tab.choose("Vary", "Agents P")
    tab.type("Its values", "3, 1")
    tab.button("Run the study").click()
    expect(tab.problem).to_contain_text("“Agents P”")
    tab.type("Its values", "3, 12")
    tab.choose("And vary", "beta")
    tab.type("The second's values", "0.5 to 1 by 0.5")
    tab.type("Runs a point", "3")
    tab.button("Run the study").click()
    expect(tab.status).to_have_text("12 of 12 runs played. Done.")

    (tmp_path / "study.toml").write_text(tab.download("Study file"))
    invoke("sweep", tmp_path / "study.toml", "--out", tmp_path / "out", "--jobs", 1)
    invoke("export", tmp_path / "out", tmp_path / "rows.csv")
    text = tab.download("Rows")
    assert text == (tmp_path / "rows.csv").read_text()
    rows = pd.read_csv(io.StringIO(text)).query("n_agents == 12 and `rule_options.beta` == 1")
    told = f"Agents P 12, beta 1accuracy: {rows['accuracy'].mean():.3g}95% interval"
    expect(tab.tip("study", 0.8, 0.2)).to_contain_text(re.compile(told + ".*3 cut off"))
    expect(tab.panel("study")).to_contain_text("some runs cut off")
    assert tab.colourful("study") > 0.5

    tab.page.mouse.down()
    tab.page.mouse.up()
    expect(tab.notes).to_contain_text("run 1 of 3 at Agents P 12, beta 1")
    expect(tab.field("Seed")).to_have_value(str(rows["seed"].iloc[0]))
    tab.page.locator(".lexicon-speed [role=slider]").press("End")
    ended = f"Episode 40. Two agents understand each other {rows['accuracy'].iloc[0]:.1%}"
    expect(tab.status).to_contain_text(ended)
    tab.button("Back to the study").click()
    tab.choose("As", "curves")
    expect(tab.panel("study")).to_contain_text("95% interval")
    tab.plot("study").press("ArrowRight")
    expect(tab.panel("tip")).to_contain_text("Agents P 3")
    tab.plot("study").press("Enter")
    expect(tab.notes).to_contain_text("run 1 of 3 at Agents P 3, beta 0.5")
    tab.button("Back to the study").click()
    expect(tab.status).not_to_contain_text("has changed")
    tab.choose("As", "heat map")
    expect(tab.panel("study")).not_to_contain_text("95% interval")
    tab.tip("study", 0.8, 0.2)
    tab.page.mouse.down()
    tab.page.mouse.up()
    expect(tab.field("Seed")).to_have_value(str(rows["seed"].iloc[1]))
    tab.button("Copy its settings to Population").click()
    expect(tab.page).to_have_url(re.compile(f"page=population.*rng={rows['seed'].iloc[1]}"))
    tab.type("Cap on episodes", "41")
    tab.open("Study")
    expect(tab.status).to_contain_text("has changed since")


@pytest.mark.full
def test_a_hidden_tab_plays_on_and_shows_the_truth_when_it_is_back(linked):
    tab = linked(SMALL + "&until=max-episodes&max_episodes=60&rng=1")
    tab.plot("accuracy")
    tab.page.locator(".lexicon-speed [role=slider]").press("End")
    tab.page.evaluate(HIDDEN)
    tab.button("Play").evaluate("play => { window.isHidden = true; play.click(); }")
    expect(tab.status).to_contain_text("Episode 60.")
    tab.page.evaluate("window.isHidden = false; held.forEach(call => call()); 0")
    model = LexiconModel(rule="naming-game", n_agents=6, until="max-episodes", rng=1)
    for _ in range(60):
        model.population.let_talk(*model.next_pair())
    expect(tab.tip("accuracy", 0.9)).to_contain_text(f"any two agents: {model.accuracy:.3f}")


@pytest.mark.full
def test_the_keyboard_alone(linked):
    tab = linked(SMALL)
    keys = tab.page.keyboard
    tab.reach(tab.field("Rule"))
    keys.press("Enter")
    expect(tab.page.get_by_role("option", name="roth-erev")).to_be_visible()
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(tab.page).to_have_url(re.compile("rule=(?!naming-game)"))
    tab.reach(tab.field("Objects N"))
    keys.type("3\n")
    expect(tab.status).to_contain_text("for 3 objects")
    tab.reach(tab.page.locator("summary", has_text="Who meets whom"))
    keys.press("Enter")
    tab.page.on("filechooser", lambda _: None)  # in good time for the key
    tab.reach(tab.page.locator("[data-field=file] input"))
    with tab.page.expect_file_chooser() as asked:
        keys.press("Space")
    asked.value.set_files({"name": "a.csv", "mimeType": "text/csv", "buffer": b"x,y\nb,c\n"})
    tab.reach(tab.button("source=x, target=y"))
    keys.press("Enter")
    expect(tab.file()).to_contain_text("2 nodes")
    tab.reach(tab.button("Step"))
    keys.press("Enter")
    expect(tab.status).not_to_contain_text("Episode 0.")
    tab.reach(tab.button("Data"))
    with tab.page.expect_download():
        keys.press("Enter")
    tab.reach(tab.page.get_by_role("tab", name="Study"))
    keys.press("Enter")
    expect(tab.button("Run the study")).to_be_visible()
