"""Where word learning and populations meet."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import all_counts, assert_near, state_of
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lexicon_abm import LexiconError, LexiconModel, Study, load_results, run_samples, sweep
from lexicon_abm.learning import Learned, Learner, WordLearningModel, evaluate, generate_corpus
from lexicon_abm.learning.learners import Cooccurrence, Pursuit

PETS = pd.DataFrame([[3, 1, 0], [0, 0, 1]], ["DOG", "CAT"], ["dog", "doggy", "cat"])
GENERATIONS = {"n_agents": 6, "n_objects": 4, "n_words": 4, "resolution": 10, "turnover": 0.1}
GENERATIONS |= {"lexicons": "settled", "replaced": "oldest", "max_episodes": 120}


def test_each_child_ends_where_its_learner_does_alone():
    corpus, gold = generate_corpus(90, n_words=60, n_objects=5, seed=1)
    learners = {"counter": "cooc", "one": Pursuit(), "other": Pursuit()}
    model = WordLearningModel(corpus, gold, learners, situations_per_step=40, rng=1)
    model.run_model()
    table = model.datacollector.get_agent_vars_dataframe()
    assert len({child.seed for child in model.agents}) == 3
    for child in model.children:
        curve = table[table["name"] == child.name]
        assert curve["situations"].tolist() == [0, 40, 80, 90]
        assert curve["matches"].tolist()[1:] == [
            evaluate(child.learner.learn(corpus.head(n), child.seed), gold, check=False).matches
            for n in (40, 80, 90)
        ]
    means = model.datacollector.get_model_vars_dataframe()["matches"]
    assert means.tolist() == pytest.approx(table.groupby("Step")["matches"].mean().tolist())


def test_a_verbalization_worked_by_hand():
    scores = np.array([[9, 1, -1], [5, 4, -2], [2, 4, -3], [-1, -1, -1]], float)
    learned = Learned(["a", "b", "c", "d"], ["X", "Y", "Z"], scores, threshold=0)
    best, two = learned.verbalization(), learned.verbalization(synonyms=2)
    assert (list(best.index), list(best.columns)) == (["X", "Y", "Z"], ["a", "b", "c"])
    np.testing.assert_allclose(best, [[1, 0, 0], [0, 0.5, 0.5], [0, 0, 0]])
    np.testing.assert_allclose(two, [[2 / 3, 1 / 3, 0], [0, 0.5, 0.5], [0, 0, 0]])


@given(arrays(float, (5, 3), elements=st.integers(-2, 3)), st.integers(1, 6), st.randoms())
def test_a_verbalization_does_not_depend_on_the_order_of_words(scores, synonyms, random):
    order, words, objects = random.sample(range(5), 5), np.array([*"abcde"]), [*"XYZ"]
    table = Learned([*words], objects, scores).verbalization(synonyms)
    shuffled = Learned([*words[order]], objects, scores[order]).verbalization(synonyms)
    pd.testing.assert_frame_equal(table, shuffled, check_like=True)
    np.testing.assert_allclose(table.sum(axis=1), 1)


def test_a_table_seeds_a_population_under_its_own_names(tmp_path):
    model = LexiconModel(lexicons=PETS, n_agents=300, resolution=20, rng=1)
    assert (model.object_labels, model.word_labels) == (["DOG", "CAT"], ["dog", "doggy", "cat"])
    tables = [model.labelled(agent.verbalization) for agent in model.agents]
    assert_near([table.loc["DOG", "doggy"] for table in tables], 1 / 4)
    assert {table.loc["CAT", "cat"] for table in tables} == {1}
    model.save(tmp_path / "pets.npz")
    assert LexiconModel.load(tmp_path / "pets.npz").word_labels == model.word_labels
    model.write_graphml(tmp_path / "pets.graphml")
    assert nx.read_graphml(tmp_path / "pets.graphml").nodes["0"]["abm_word_CAT"] == "cat"


def test_groups_tables_are_matched_by_name():
    french = pd.DataFrame([[1, 0], [0, 1]], ["CAT", "DOG"], ["chat", "dog"])
    model = LexiconModel(
        n_agents=4,
        groups={0: "en", 1: "en", 2: "fr", 3: "fr"},
        lexicons={"en": PETS, "fr": french},
        committed_nodes=[0],
        committed_lexicon=["doggy", "chat"],
    )
    said = [model.labelled(agent.counts).idxmax(axis=1).tolist() for agent in model.population]
    assert said == [["doggy", "chat"], ["dog", "cat"], ["dog", "chat"], ["dog", "chat"]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"lexicons": PETS, "n_words": 8}, "leave `n_words` out"),
        ({"lexicons": -PETS}, "at least 0"),
        ({"lexicons": PETS.reset_index()}, "objects as the index"),
        ({"lexicons": PETS, "committed": 0.5, "committed_lexicon": ["dogy", "cat"]}, "doggy"),
        ({"turnover": 0.1, "learner": "cooc"}, "give `lessons`"),
        ({"turnover": 0.1, "lessons": 5, "learner": "cook"}, "cooc"),
    ],
)
def test_what_cannot_be_used_says_why(settings, cause):
    with pytest.raises(LexiconError, match=cause):
        LexiconModel(**settings)


def test_a_newborn_overhears_its_neighbours_and_nobody_else():
    corpora = []

    class Recording(Cooccurrence):
        def score(self, corpus, rng):
            corpora.append(corpus)
            return super().score(corpus, rng)

    LexiconModel(
        graph=nx.path_graph(5),
        groups={node: node for node in range(5)},
        lexicons={node: [node] * 3 for node in range(5)},  # each node says its own number
        n_objects=3,
        n_words=5,
        turnover=0.1,
        lessons=60,
        learner=Recording(),
        rule="supervised",
        replaced="oldest",
        rng=2,
    ).play(11)
    (corpus,) = corpora
    assert len(corpus) == 60
    assert (corpus.objects.presence().sum(axis=1) == 2).all()
    assert sorted(corpus.words.names) in (["0", "2"], ["1", "3"], ["2", "4"], ["1"], ["3"])


def test_the_learner_decides_what_is_passed_on():
    class Contrary(Learner):
        def score(self, corpus, rng):
            return -Cooccurrence().score(corpus, rng)

    faithful, contrary = (
        LexiconModel(**GENERATIONS, lessons=300, learner=learner, rule="supervised", rng=1)
        for learner in ("cooc", Contrary())
    )
    founders = all_counts(faithful)
    faithful.run_model()
    contrary.play(60)
    np.testing.assert_array_equal(all_counts(faithful), founders)
    assert max(agent.age for agent in faithful.agents) <= 60
    assert contrary.retention < 0.5


def test_a_run_with_a_learner_is_one_trajectory(tmp_path):
    settings = GENERATIONS | {"lessons": 9, "learner": "pursuit"}
    whole, parts = LexiconModel(**settings, rng=3), LexiconModel(**settings, rng=3)
    whole.play(120)
    parts.play(50)  # stops on a birth
    parts.save(tmp_path / "run.npz")
    parts = LexiconModel.load(tmp_path / "run.npz")
    parts.play(70)
    assert state_of(parts) == state_of(whole)
    assert whole.retention < 1


def test_tables_and_learners_go_through_a_sweep(tmp_path):
    model = {"lexicons": PETS, "n_agents": 4, "turnover": 0.1, "lessons": 4, "max_episodes": 50}
    study = Study(samples=3, seed=1, model=model, vary={"learner": ["cooc", Pursuit()]})
    sweep(study, tmp_path, jobs=1)
    runs = load_results(tmp_path)
    assert runs["learner"].nunique() == 2
    alone = run_samples(3, seed=1, jobs=1, **model, learner="cooc").runs
    assert runs.query("learner == 'cooc'")["error"].tolist() == alone["error"].tolist()
