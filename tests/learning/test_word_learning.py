"""The count learners, the default learner, the generator, and `lexicon-abm learn`."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from helpers import assert_near, invoke
from scipy.stats import chi2_contingency

from lexicon_abm import LexiconError, plots
from lexicon_abm.learning import (
    Corpus,
    WordLearningModel,
    corpus_from_lists,
    evaluate,
    generate_corpus,
    parse_learner,
)
from lexicon_abm.learning.learners.reference_cues import Frames, burst_weighted, relatives

TOY = corpus_from_lists(["dog dog", "dog", "cat", "cat", "dog"], ["D C", "D", "C", "C", "C"])


def scores(name, corpus=TOY):
    return parse_learner(name).learn(corpus).scores


def test_count_learners_by_hand():
    assert scores("cooc").tolist() == [[3, 3], [0, 2]]
    assert scores("pmi") == pytest.approx(
        np.array([[math.log2(5 / 3), math.log2(5 / 6)], [-np.inf, math.log2(5 / 4)]])
    )
    for (word, obj), table, sign in (((0, 0), [[2, 1], [0, 2]], 1), ((0, 1), [[2, 1], [2, 0]], -1)):
        expected = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
        assert scores("g2")[word, obj] == pytest.approx(sign * expected)


def test_the_default_learner_by_hand():
    # One use, with an object that is in view half the time. As a name: 0.8 / 0.5. As no name:
    # 0.8 + (0.2 / 2) (0.5 / 0.5). The prior odds are 1/2.
    corpus = corpus_from_lists(["x", "y"], ["a", "b"])
    plain = scores("reference(frames=false, stems=false, competition=false)", corpus)
    assert plain[0].tolist() == pytest.approx([math.log(0.5 * 1.6 / 0.9), -np.inf])


def test_cues_by_hand():
    words = Corpus.of_tokens([["x"]] * 4 + [[]] * 10 + [["x"]], [["a"]] * 15).words
    assert burst_weighted(words).data.tolist() == [0.5, 0.5, 0.5, 0.5, 1]
    names = ["bunny", "bunnies", "cow", "moocow", "cows", "co", "bunk"]
    related = {
        (names[a], names[b]) for a, b in zip(*relatives(names).nonzero(), strict=True) if a < b
    }
    assert related == {("bunny", "bunnies"), ("cow", "moocow"), ("cow", "cows")}
    words = corpus_from_lists(
        ["the dog", "the cat", "the wug", "go away now", "go on"], ["a"] * 5
    ).words
    evidence = dict(
        zip(
            words.names,
            Frames(words).evidence(np.isin(words.names, ["dog", "cat"]) * 1.0),
            strict=True,
        )
    )
    assert evidence["wug"] > 0 > evidence["away"]


def test_the_default_learner_beats_g2_on_generated_corpora():
    for seed in range(3):
        corpus, gold = generate_corpus(seed=seed)
        ours, floor = (
            evaluate(parse_learner(name).learn(corpus), gold) for name in ("reference", "g2")
        )
        assert ours.f > floor.f_all_words + 0.1


@pytest.mark.parametrize(
    ("name", "expected"),
    [("cooc", (20.8, 0.570, 0.227)), ("pmi", (24, 0.658, 0.212)), ("g2", (28, 0.767, 0.486))],
)
def test_independent_values_on_rollins(rollins, name, expected):
    corpus, gold = rollins
    assert evaluate(parse_learner(name).learn(corpus), gold)[:3] == pytest.approx(
        expected, abs=5e-4
    )


def test_the_default_learner_on_rollins(rollins):
    corpus, gold = rollins
    assert evaluate(parse_learner("reference").learn(corpus), gold).f >= 0.60


def test_generated_corpora():
    corpus, gold = generate_corpus(3000, absent=0, seed=1)
    assert corpus.words.names == generate_corpus(3000, absent=0, seed=1)[0].words.names
    for absent, expected in ((0, True), (0.3, False)):
        corpus, gold = generate_corpus(3000, absent=absent, seed=1)
        together, uses = scores("cooc", corpus), corpus.words.counts().sum(axis=0)
        pairs = [(corpus.words.names.index(w), corpus.objects.names.index(o)) for w, o in gold]
        assert all(together[pair] == uses[pair[0]] for pair in pairs) == expected
    first, second = np.sort(uses)[::-1][:2]
    assert_near(np.repeat([1, 0], [int(first), int(second)]), 2 / 3)


def test_the_mesa_model_ends_where_the_learner_does():
    corpus, gold = generate_corpus(250, seed=1)
    model = WordLearningModel(corpus, gold, "g2", situations_per_step=100, rng=1)
    model.run_model()
    curve = model.datacollector.get_model_vars_dataframe()
    assert curve["situations"].tolist() == [0, 100, 200, 250]
    assert tuple(curve.iloc[-1][2:]) == evaluate(parse_learner("g2").learn(corpus), gold)[:3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("beagel", "did you mean 'beagle'"),
        ("hal(windw=2)", "did you mean 'window'"),
        ("hal(window=wide)", "a number, true or false"),
        ("cooc(power=2)", "needs a semantic space"),
        ("cooc + pmi + g2", "Cannot read"),
    ],
)
def test_mistakes_in_a_learner(text, message):
    with pytest.raises(LexiconError, match=message):
        parse_learner(text)


@pytest.mark.filterwarnings("default::lexicon_abm.learning.scoring.UnmatchedGoldWarning")
def test_the_command(tmp_path):
    (tmp_path / "c.csv").write_text(
        'utterance,objects\n"Dog, dog!",=d c\ndog,=d\ncat,c\ncat,c\nhm,\n'
    )
    (tmp_path / "g.txt").write_text("dog =d\ncat c\nemu e\n")
    files = ("learn", "--corpus", tmp_path / "c.csv", "--gold", tmp_path / "g.txt")
    result = invoke(*files, "--learner", "cooc", "--json", "--out", tmp_path / "out.csv")
    printed = json.loads(result.stdout)
    assert [printed[key] for key in ("situations", "words", "objects", "matches")] == [5, 3, 2, 2]
    assert (printed["f_gold_words"], printed["f_all_words"]) == (0.8, 0.8)
    assert "Gold words that never occur in the corpus count as missed: emu" in result.stderr
    assert pd.read_csv(tmp_path / "out.csv")["object"].fillna("").tolist() == ["'=d", "c", ""]
    table = invoke(*files, "--learner", "g2", "--learner", "reference").stdout
    assert [line.split()[0] for line in table.splitlines()[4:6]] == ["g2", "reference"]
    assert "Tuned on the gold" in invoke(*files, "--learner", "cooc + esa", "--tune").stdout
    assert "above its own cut" in invoke("learn", "--corpus", "generated").stdout
    nothing_chosen = invoke(*files[:3]).stdout
    assert "no pair passes its cut" in nothing_chosen
    assert "dog" in nothing_chosen
    assert "give --gold" in invoke(*files[:3], "--learner", "esa", "--tune").stderr


def test_confusion_matrices_show_ties_and_draw_labels_as_text():
    learned = parse_learner("cooc").learn(
        Corpus.of_tokens([["$a$"], ["b"], ["b"]], [["x", "y"], ["y"], ["y"]])
    )
    ax = plots.plot_confusion(learned, {("$a$", "x"), ("b", "y")})
    assert ax.images[0].get_array().tolist() == [[0.5, 0.5], [0, 1]]
    assert (len(ax.patches), ax.get_yticklabels()[0].get_text()) == (2, r"\$a\$")
    cut = plots.plot_confusion(learned, None, "thresholded", threshold=2)
    assert cut.images[0].get_array().tolist() == [[0, 0], [0, 1]]
