"""In a real browser: a refusal stands at the field at fault, and a question can be answered."""

import re

import pytest
from browser import expect

pytestmark = [pytest.mark.slow, pytest.mark.browser, pytest.mark.xdist_group("browser")]
SMALL = "?rule=naming-game&n_agents=6"
CALLS = "date,who,whom,minutes\n2024-01-01,a,b,5\n2024-01-02,b,c,7\n"


def refusal_at(tab, field):
    return tab.page.locator(f"[data-field='{field}'] + .lexicon-problem")


def give_roles(tab, **roles):
    for role, column in roles.items():
        tab.field(f"Column {column}").select_option(role)
    tab.button("The first row is a header").click()
    tab.settle()


@pytest.mark.full
def test_the_field_at_fault_is_named_and_opened(linked):
    tab = linked("?rule=naming-game&n_agents=100&topology=ring&committed_nodes=0, 99")
    tab.type("Agents P", "50")
    expect(refusal_at(tab, "committed_nodes")).to_be_visible()
    expect(tab.problem).to_have_text("In “Committed agents”: the network has no node 99.")
    tab.type("Committed agents", "")
    for label, name, text, cause in (
        ("Edge changes", "edge_changes", '{"at": 5, "add": [[0, 77]]}', "no node 77"),
        ("Edge changes", "edge_changes", '{"at": 5, "remove": [[0, 9]]}', "it is not there"),
        ("Edge changes", "edge_changes", '{"at": 5, "add": [[0, 9, -1]]}', "at least 0, not -1."),
        ("Kinds", "kinds", '{"a": "supervisd", "b": {}}', "did you mean 'supervised'"),
        ("Kinds", "kinds", '{"a": {"speaker": "mach"}, "b": {}}', "did you mean 'matching'"),
        ("Noise", "noise", "-5", "not -5."),
    ):
        tab.type(label, text)
        expect(refusal_at(tab, name)).to_contain_text(re.compile(f"“{label}”.*{re.escape(cause)}"))
        tab.button("Undo changes").click()
        expect(tab.problem).to_have_count(0)


@pytest.mark.full
def test_advice_can_be_followed_on_the_page(linked):
    tab = linked("?n_objects=3")
    tab.choose("Rule", "annealed")
    expect(tab.problem).to_contain_text("change one of “Rule's options” (hot, cold, cooling)")
    expect(tab.page.locator("summary", has_text="Rule's options")).to_be_visible()
    tab.type("cooling", "50")
    expect(tab.problem).to_have_count(0)
    rows = "".join(f"{time},{2 * time},{2 * time + 1}\n" for time in range(26_000))
    tab.upload("many.csv", "time,i,j\n" + rows)
    expect(refusal_at(tab, "file")).to_contain_text("many.csv has 52,000 people")


def test_meetings_are_uploaded_as_they_are(linked, tmp_path):
    tab = linked(SMALL)
    tab.upload("events.csv", "event,person\nx,a\nx,b\nx,c\ny,c\ny,d\n")
    expect(tab.file()).to_contain_text("2 groups of 4 people")
    tab.upload("groups.txt", "ana ben cai\nben dee\n")
    tab.button("meetings").click()
    expect(tab.file()).to_contain_text("2 groups of 4 people from groups.txt")
    tab.step()
    assert sorted(tab.run_script(tmp_path).graph) == ["ana", "ben", "cai", "dee"]
    tab.upload("treffen.csv", "Treffen,Name\n1,a\n1,b\n2,b\n2,c\n")
    tab.button("meetings").click()
    tab.button("header=yes").last.click()
    give_roles(tab, meeting=1, member=2)
    expect(tab.file()).to_contain_text("2 groups of 3 people")


@pytest.mark.full
def test_a_file_becomes_contacts_after_any_answer(linked):
    tab = linked(SMALL)
    tab.upload("calls.csv", CALLS)
    give_roles(tab, source=2, target=3)
    tab.button("contacts").click()
    expect(tab.problem).to_contain_text("which column is i or j")
    give_roles(tab, i=2, j=3)
    expect(tab.file()).to_contain_text("2 contacts of 3 people")
    tab.upload("when.csv", "when,who,whom\n1,a,b\n2,b,c\n3,c,d\n")
    tab.button("contacts").click()
    expect(tab.problem).to_contain_text("which column is time")
    give_roles(tab, time=1, i=2, j=3)
    expect(tab.file()).to_contain_text("3 contacts of 4 people")


@pytest.mark.full
def test_a_wrong_answer_is_taken_back_and_the_question_stays(linked):
    tab = linked(SMALL)
    tab.upload("calls.csv", "who,whom,minutes\na,b,5\nb,c,7\n")
    give_roles(tab, source=3, target=2, weight=1)
    expect(tab.problem).to_contain_text(re.compile("taken back.*weight is 'a'"))
    expect(tab.field("Its columns")).to_have_value("")
    give_roles(tab, source=1, target=2, weight=3)
    expect(tab.file()).to_contain_text("3 nodes and 2 edges (undirected, weighted)")


@pytest.mark.full
def test_a_golds_header_in_another_language_is_asked_about(linked):
    tab = linked("?page=words&words.learner=cooc")
    tab.upload("play.csv", "utterance,objects\n" + "the dog,hund\nthe cat,katze\n" * 9)
    tab.upload("gold.csv", "Objekt,Wort\nhund,dog\nkatze,cat\n", "gold_file")
    tab.button("word=2, object=1, gold_header=yes").click()
    expect(tab.status).to_contain_text("of 2 gold pairs")
