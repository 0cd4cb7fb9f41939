"""Commands, studies and the app take `columns`, and say what they read."""

from pathlib import Path

import pytest
from helpers import invoke

from lexicon_abm import LexiconError, LexiconModel
from lexicon_abm._io.text_files import telling
from lexicon_abm.app.fields import Upload, in_page_words
from lexicon_abm.app.network_upload import read_upload
from lexicon_abm.app.population_form import PopulationForm
from lexicon_abm.app.word_form import WordForm
from lexicon_abm.experiments.study_file import read_study

FAULTS = Path(__file__).with_name("faults")
NO_GAME = ("--samples", 0)  # which is refused after the file is read


@pytest.mark.parametrize(
    ("flag", "name", "columns", "said"),
    [
        ("--graph", "network_heading.txt", [], "the first edge is person - friend"),
        ("--graph", "network_minutes.csv", [], "(undirected, unweighted)"),
        ("--graph", "network_minutes.csv", [], "target=target; no role for minutes"),
        ("--graph", "network_minutes.csv", ["weight=3"], "weight=minutes"),
        ("--graph", "network_dates.csv", [], "give it as --contacts, which"),
        ("--meetings", "meetings_loner.txt", [], "fewer than two, which are left out: 1."),
        ("--meetings", "meetings_labelled.csv", ["ignore=1"], "3 groups of 6 people"),
        ("--contacts", "contacts_sentinel.csv", [], 'add --columns "nobody=-1+-2"'),
        (
            "--contacts",
            "contacts_sentinel.csv",
            ["nobody=-1", "nobody=-2"],
            "3 contacts of 4 people",
        ),
    ],
)
def test_run(flag, name, columns, said):
    flags = [part for one in columns for part in ("--columns", one)]
    assert said in invoke("run", flag, FAULTS / name, *flags, *NO_GAME).stderr


def test_columns_need_a_file():
    assert "describe a file" in invoke("run", "--columns", "weight=3").stderr
    assert (
        "describes a file" in invoke("fit", "--experiments", "xsl", "--columns", "words=1").stderr
    )


def test_learn_shares_the_flag_between_corpus_and_gold(tmp_path):
    (corpus := tmp_path / "c.csv").write_text("said,toys\na mug,cup\na dog,dog\n")
    (gold := tmp_path / "g.csv").write_text("toy,name\ncup,mug\n")
    columns = "utterance=said, objects=toys, word=name, object=toy"
    result = invoke(
        "learn", "--corpus", corpus, "--gold", gold, "--columns", columns, "--learner", "cooc"
    )
    assert result.stderr.splitlines() == [
        f"Read 2 utterances, 3 words, 2 objects from {corpus}: "
        "columns utterance=said, objects=toys.",
        f"Read 1 gold pair from {gold}: columns word=name, object=toy.",
    ]


def test_fit_says_in_its_results_that_it_only_predicts():
    path = FAULTS / "experiment_wide_header.txt"
    result = invoke(
        "fit", "--experiments", path, "--columns", "words=w,objects=2+3+4", "--learner", "cooc"
    )
    assert "4 training trials and 2 items" in result.stderr
    assert "words=w, objects=o1+o2+o3" in result.stderr
    assert result.stdout.startswith("With no accuracy, nothing is fitted")


def test_a_study(tmp_path):
    (path := tmp_path / "s.toml").write_text(
        "[model]\n"
        f"graph = {{ path = '{FAULTS}/network_minutes.csv', columns = {{ weight = 3 }} }}\n"
        f"contacts = {{ path = '{FAULTS}/contacts_sentinel.csv', columns = 'nobody=-1+-2' }}\n"
        f"meetings = {{ path = '{FAULTS}/meetings_labelled.csv', columns = 'ignore=1' }}\n"
    )
    with telling((said := []).append):
        model = read_study(path, ["model"])["model"]
    assert (model["graph"].size("weight"), len(model["contacts"]), len(said)) == (91, 3, 3)
    assert model["meetings"][1] == ["ben", "dee"]


def upload(name):
    return Upload(name, (FAULTS / name).read_bytes())


def test_an_uploaded_network_or_list():
    def summary(name, columns=None):
        return read_upload(upload(name), None, None, columns, 100).summary

    assert summary("network_minutes.csv", "weight=minutes") == (
        "Read 3 nodes and 2 edges (undirected, weighted) from network_minutes.csv: columns "
        "source=source, target=target, weight=minutes."
    )
    assert "(directed)" in summary("contacts_speaker_hearer.csv", "time=time")
    assert (
        "2 contacts of 3"
        in read_upload(Upload("c", b"t i j\n1 a b\n2 b c"), *[None] * 3, 9).summary
    )
    assert "3 groups of 6 people" in summary("meetings_dated.csv", "members=attendees")
    assert "4 contacts of 3" in summary("contacts_weight_then_time.txt", "time=4, i=1, j=2")
    with pytest.raises(LexiconError, match="ignore=time"):
        summary("network_dates.csv")


def test_an_uploaded_corpus_and_gold():
    form = WordForm({})
    value = {**form.first, "learner": "cooc", "file": Upload("c.csv", b"said,objects\na mug,cup\n")}
    with pytest.raises(LexiconError) as raised:
        form.start(value)
    assert 'add “Columns” "utterance=?"' in in_page_words(str(raised.value), form.labels)
    value |= {"columns": "utterance=said", "gold_columns": "word=2, object=1"}
    value |= {"gold_file": Upload("g", b"cup mug")}
    notes = {field.name: field.note for field in form.fields(value, form.start(value))}
    assert notes["file"].endswith("from c.csv: columns utterance=said, objects=objects.")
    assert notes["gold_file"] == "Read 1 gold pair from g: columns word=2, object=1."


def test_the_population_page_has_a_field_for_columns():
    form = PopulationForm(LexiconModel, [], {})
    value = form.edited(
        {**form.first, "file": upload("network_minutes.csv")}, "columns", "weight=3"
    )
    shown = {field.label: (field.kind, field.text) for field in form.fields(value, None)}
    assert shown["Its columns"] == ("text", "weight=3")
    assert form.arguments(value)[0]["graph"].size("weight") == 91
