"""Similarity, utility and costs: the settings, their files, and what they do to rewards."""

import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import assert_near, invoke

from lexicon_abm import (
    EfficiencyPlane,
    Episode,
    LexiconAgent,
    LexiconError,
    LexiconModel,
    Rule,
    Settings,
    Study,
    fit_rule,
    load_results,
    read_games,
    rules,
    run_samples,
    summarize,
    sweep,
)
from lexicon_abm.rulekit import State, n_neighbors

pytestmark = pytest.mark.usefixtures("in_python")
SMALL = {"n_words": 2, "resolution": 4, "rng": 1}
NAMES = ["cup", "mug", "pot"]
POINTS = pd.DataFrame({"x": [0, 3, 0.5], "y": [0, 4, 10]}, NAMES)
ALIKE = pd.DataFrame([[1, 0.5, 0], [0.25, 1, 0], [0, 0.75, 1]], NAMES, NAMES)


@pytest.mark.parametrize(
    ("space", "n_objects", "distances"),
    [
        ("line", 4, [0, 1, 2, 3]),
        ("Circle", 5, [0, 1, 2, 2, 1]),
        ("grid", 4, [0, 1, 1, math.sqrt(2)]),
        ([[0, 0], [3, 4], [1, 0]], None, [0, 5, 1]),
        ([2, 0, 7], None, [0, 2, 5]),
    ],
)
def test_similarity_falls_with_distance(space, n_objects, distances):
    model = LexiconModel(space=space, n_objects=n_objects, width=2, **SMALL)
    np.testing.assert_allclose(model.similarities.iloc[0], np.exp(-np.square(distances) / 8))


def test_the_default_width_is_a_tenth_of_the_largest_distance():
    assert LexiconModel(space="line", n_objects=31, **SMALL).width == 3


def test_colors_are_the_surveys_chips(real_data):
    model = LexiconModel(space="Colours", width=8, **SMALL)
    assert model.n_objects == 330
    chips = pd.read_csv(real_data / "colors/cnum-vhcm-lab-new.txt", sep="\t", index_col="#cnum")
    squared = ((chips.loc[1][["L*", "a*", "b*"]] - chips.loc[2][["L*", "a*", "b*"]]) ** 2).sum()
    assert model.similarities.loc[1, 2] == pytest.approx(math.exp(-squared / 128))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"similarity": np.ones((2, 3))}, "is 2 x 3"),
        ({"similarity": [[1, 2], [0, 1]]}, "from 0 to 1, but holds 2"),
        ({"similarity": [[1, -0.1], [0, 1]]}, "from 0 to 1, but holds -0.1"),
        ({"similarity": [[0, 1], [1, 0]]}, "as distances do"),
        ({"similarity": [[1, np.nan], [0, 1]]}, "finite number in every cell"),
        ({"similarity": [[1, 0], [1]]}, "rows of one length"),
        ({"similarity": [[1, "a"], [0, 1]]}, "table of numbers"),
        ({"similarity": np.ones((2, 2, 2))}, "must be a table"),
        ({"similarity": np.eye(3), "n_objects": 4}, "leave `n_objects` out"),
        ({"similarity": np.eye(3), "utility": np.eye(4)}, "make them agree"),
        ({"similarity": np.eye(3), "space": "line"}, "give only one"),
        ({"similarity": ALIKE.rename(columns={"pot": "pan"})}, "a row pot, but no column"),
        ({"space": POINTS, "utility": ALIKE.rename(index=str.upper, columns=str.upper)}, "for cup"),
        ({"space": POINTS, "object_weights": {"cup": 1, "mug": 2, "pan": 3}}, "nothing for pot"),
        ({"space": POINTS, "object_weights": {"Pot": 8, "Cup": 1, "Mug": 1}}, "nothing for cup"),
        ({"object_weights": {"cup": 9, "mug": 1}}, "nothing else in this game has names"),
        ({"word_costs": {"short": 0, "long": 2}}, "nothing else in this game has names"),
        ({"space": pd.DataFrame({"x": [9.0, 0, 1]}).sort_values("x")}, r"use sort_index\(\)"),
        ({"space": POINTS.set_axis(["2", "a", "b"]), "contexts": [[2, 1]]}, "name in quotes"),
        ({"word_costs": {3: 0.5, 5: 0.2}}, "nothing for 1"),
        ({"space": {"cup": [7, 8], "mug": [10, 8]}}, "rows of `space` or its columns"),
        ({"contexts": [[[0, 1], [1, 2]]]}, "one list of objects"),
        ({"space": "grid", "n_objects": 5}, "4 or 9"),
        ({"space": "lime"}, "line"),
        ({"space": [[1, 1], [1, 1]]}, "different positions"),
        ({"space": "line", "n_objects": 10**5}, "up to 5,000"),
        ({"space": "line", "width": 0}, "`width` must be"),
        ({"width": 2}, "no effect without a `space`"),
        ({"utility": "similarity"}, "no effect without a `space`"),
        ({"utility": np.eye(3), "exchange": "simultaneous"}, "nobody guesses"),
        ({"word_costs": [1, 2], "n_words": 3}, "leave `n_words` out"),
        ({"word_costs": [1, -2]}, "at least 0"),
        ({"word_costs": [1, 2], "rule": "naming-game"}, "invents"),
        ({"contexts": [0, 1]}, "list of lists"),
        ({"contexts": [[0, 0]]}, "twice"),
        ({"contexts": [[0, 16]], "n_objects": 16}, "from 0 to 15"),
        ({"contexts": [[0, 1]], "context_size": 3}, "leave `context_size` out"),
        ({"contexts": [[0, 1], [2]], "object_weights": [1, 1, 0]}, r"\[2\] has no topic"),
        ({"contexts": [[0, 1], [3]], "topic": "least-known"}, "2 is in none"),
        ({"contexts": [[0, 1]], "until": "settled"}, "can be settled only"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(settings, message):
    with pytest.raises(LexiconError, match=message):
        LexiconModel(**settings)


def test_no_column_of_names_or_ids_becomes_a_coordinate():
    named = POINTS.rename_axis("name").reset_index()
    model = LexiconModel(space=named.reset_index(), **SMALL)
    pd.testing.assert_frame_equal(model.space, POINTS.astype(float), check_names=False)
    assert model.width == pytest.approx(math.hypot(0.5, 10) / 10)
    numbered = POINTS.reset_index(drop=True).rename_axis("object")
    for table in (named, POINTS, numbered, numbered.reset_index()):
        with pytest.raises(LexiconError, match="second column of names or ids, 'id'"):
            LexiconModel(space=table.assign(id=[2, 0, 1]))
    with pytest.raises(LexiconError, match="second column of names or ids, 'id'"):
        LexiconModel(space=POINTS.rename_axis(None).assign(id=[2, 0, 1]).reset_index())
    assert LexiconModel(space=named.assign(index=[1.3, 1.5, 2.4]), **SMALL).space.shape == (3, 3)


@pytest.mark.parametrize("lexicons", [None, "fresh", "settled"])
def test_contexts_give_the_number_of_objects(lexicons):
    assert LexiconModel(contexts=[[0, 1], [1, 2]], lexicons=lexicons, **SMALL).n_objects == 3


def test_a_column_that_numbers_the_objects_is_no_word():
    with pytest.raises(LexiconError, match="'Unnamed: 0': make that its index"):
        EfficiencyPlane(np.eye(2)).score(pd.DataFrame({"Unnamed: 0": [0, 1], "ka": [1, 1]}))


def test_a_rule_learns_from_a_reward_that_is_given_and_else_from_the_guess():
    def weight_after(**changes):
        class Told(LexiconAgent):
            def learn_as_hearer(self, episode):
                given = {name: getattr(episode, of) for name, of in changes.items()}
                super().learn_as_hearer(episode._replace(**given))

        game = {"rule": "rsa(after_failure=0)", "utility": np.eye(9), "context_size": 9}
        model = LexiconModel(agent_class=Told, max_episodes=9, rng=3, **game)
        episode = model.population[0].talk_to(model.population[1])
        assert episode.reward == 0
        return model.population[1].rule_state.weights.sum()

    assert weight_after(guess="topic") == 1
    assert weight_after(guess="topic", reward="reward") == 0


def test_a_rule_sees_the_neighbours_that_were_added():
    def note(game, episode):
        game.state.seen[episode.hearer] = n_neighbors(game, episode.hearer)

    rule = Rule(name="counts", heeds=["neighbors"], learn_as_hearer=note, state={"seen": State()})
    game = {"graph": nx.cycle_graph(40), "until": "max-episodes", "engine": "python"}
    model = LexiconModel(rule=rule, **game, **SMALL)
    model.change_edges(add=[(0, other) for other in range(2, 30)])
    model.play(200)
    assert model.population[0].rule_state.seen == 30


def test_tables_and_weights_go_by_their_names():
    turned = {"utility": ALIKE.iloc[[2, 0, 1], [1, 2, 0]], "contexts": [["pot", "cup"], ["mug"]]}
    weights = pd.Series({"pot": 3, "mug": 1, "cup": 1})
    model = LexiconModel(space=POINTS, object_weights=weights, **turned, **SMALL)
    assert list(model.object_labels) == NAMES
    np.testing.assert_equal(model.utility.to_numpy(), ALIKE.to_numpy())
    np.testing.assert_allclose(model.need, [1 / 8, 1 / 2, 3 / 8])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("space", "object,x,y\ncup,0,0\nmug,3,4\npot,0.5,10\n"),
        ("space", "\ufeffName;X;Y;\r\n\r\ncup;0;0;\r\nmug;3;4;\r\npot;0,5;10;\r\n;;;\r\n"),
        ("space", "My vessels\n\n,height,girth\ncup,0,0\nmug,3,4\npot,0.5,10\n"),
        ("space", "Vessels,,,\nx,y,,Label\n0,0,,cup\n3,4,,mug\n0.5,10,,pot\n"),
        ("similarity", "Ratings,,,\n,CUP,MUG,POT\ncup,1,0.5,0\nmug,0.25,1,0\npot,0,0.75,1\n"),
        ("space", "word,0,1\ncup,0,0\nmug,3,4\npot,0.5,10\n"),
        ("space", "cup 0 0\nmug 3 4\npot 0.5 10\n"),
        ("space", "cup\t0\t0\nmug\t3\t4\npot\t0.5\t10\n"),
        ("similarity", ",mug,cup,pot\ncup,0.5,1,0\nmug,1,0.25,0\npot,0.75,0,1\n"),
        ("similarity", "cup,mug,pot\n1,0.5,0\n0.25,1,0\n0,0.75,1\n"),
        ("similarity", '"cup","mug","pot"\n"cup",1,0.5,0\n"mug",0.25,1,0\n"pot",0,0.75,1\n'),
        ("similarity", "cup;1;0,5;0\nmug;0,25;1;0\npot;0;0,75;1\n"),
    ],
)
def test_a_file_gives_what_its_table_does(name, text, tmp_path):
    (path := tmp_path / "table.csv").write_text(text, encoding="utf-8")
    table, expected = getattr(Settings(**{name: path}), name), POINTS if name == "space" else ALIKE
    assert table.index.tolist() == NAMES
    np.testing.assert_equal(table.to_numpy(), expected.to_numpy())


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("header", [True, False])
def test_a_plain_square_table_as_pandas_writes_it(index, header, tmp_path):
    pd.DataFrame(ALIKE.to_numpy()).to_csv(path := tmp_path / "t.csv", index=index, header=header)
    if index and not header:
        with pytest.raises(LexiconError, match="is 3 x 4"):
            Settings(similarity=path)
    else:
        np.testing.assert_equal(Settings(similarity=path).similarity.to_numpy(), ALIKE.to_numpy())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nr,x,y\n1,0,0\n2,3,4\n", "may number the objects"),
        ("1,0.5,0\n2,3,4\n", "may number the objects"),
        ("x,y\n0,0\n3,\n", "line 3"),
        ("x,y\n0,0\n3,four\n", "line 3"),
        ("object,x\na,0\na,1\n", "two rows for the object a"),
        ("x,y\n", "no rows"),
        ("term,0,1\na,1,2\nb,3,4\n", "pandas makes up"),
        ("object,x\na,1\nb,2\nTotal,3\n", "last row"),
        ("0,1\n0.5,0\n3,4\n", "pandas makes up"),
    ],
)
def test_a_doubtful_file_is_refused(text, message, tmp_path):
    (path := tmp_path / "points.csv").write_text(text)
    with pytest.raises(LexiconError, match=message):
        Settings(space=str(path))


def test_files_serve_commands_studies_and_checkpoints(tmp_path):
    POINTS.to_csv(points := tmp_path / "points.csv")
    ALIKE.to_csv(alike := tmp_path / "alike.csv")
    flags = ["--samples", 1, "--resolution", 4, "--max-episodes", 9, "--contexts", '["cup", "pot"]']
    assert invoke("run", "--similarity", alike, "--utility", "similarity", *flags).exit_code == 0
    assert "overwrite" in invoke("run", "--space", points, "--trajectories", points).output
    (study := tmp_path / "study.toml").write_text(
        'samples = 1\n[model]\nspace = "points.csv"\nmax_episodes = 9\n'
        '[vary]\nutility = ["exact", "similarity"]\n'
    )
    sweep(Study.from_file(study), tmp_path / "store", jobs=1, progress=False)
    assert sorted(load_results(tmp_path / "store")["utility"]) == ["exact", "similarity"]
    (model := LexiconModel(space=points, **SMALL)).save(tmp_path / "model")
    points.unlink()
    assert LexiconModel.load(tmp_path / "model").similarities.equals(model.similarities)


def test_payoff_ranks_bands_above_a_scattered_lexicon_that_is_as_accurate():
    line = {"space": "line", "n_objects": 12, "n_words": 3, "width": 2, "utility": "similarity"}
    bands, scattered = (
        LexiconModel(**line, lexicons=words) for words in (np.arange(12) // 4, np.arange(12) % 3)
    )
    assert bands.accuracy == scattered.accuracy == pytest.approx(1 / 4)
    within_a_band = (4 + sum(2 * (4 - d) * math.exp(-(d**2) / 8) for d in (1, 2, 3))) / 16
    assert bands.payoff == pytest.approx(within_a_band)
    assert scattered.payoff < 0.5 * bands.payoff
    score = EfficiencyPlane(bands.similarities, bands.need).score(bands.word_shares)
    assert (bands.complexity, bands.informativeness) == pytest.approx(score[:2])


def test_payoffs_with_frequencies_and_costs_as_worked_by_hand():
    lexicons = {0: [0, 1], 1: [0, 2], 2: [2, 1]}
    settings = {"n_agents": 3, "groups": 3, "lexicons": lexicons, "rule": "observational"}
    settings |= {"object_weights": [3, 1], "word_costs": [0, 0.1, 0.05], "resolution": 1}
    births = {"turnover": 1e-9, "lessons": 1, "selection": "payoff"}
    model = LexiconModel(**settings, **births, rng=1)
    costs = np.array([0.025, 0.0125, 0.0625])
    payoffs = np.array([0.5, 0.375, 0.125]) - (costs + (costs.sum() - costs) / 2) / 2
    np.testing.assert_allclose(model.payoffs, payoffs)
    with pytest.raises(LexiconError, match="one is negative"):
        model.fork(word_costs=[1, 1, 1], turnover=1).play(2)


def test_an_episode_carries_its_reward_and_roth_erev_adds_it():
    rewards = np.array([[1, 0.25], [0.5, 2]])
    model = LexiconModel(rule="roth-erev", utility=rewards, rng=1)
    speaker, hearer = model.population
    episodes = [speaker.talk_to(hearer) for _ in range(30)]
    send, receive = np.ones((2, 2, 2))
    for one in episodes:
        assert one.reward == rewards[one.topic, one.guess]
        send[one.topic, one.word] += one.reward
        receive[one.heard, one.guess] += one.reward
    np.testing.assert_allclose(speaker.rule_state.send, send)
    np.testing.assert_allclose(hearer.rule_state.receive, receive)
    with pytest.raises(LexiconError, match="at least 0"):
        model.fork(utility=-rewards).play(1)


@pytest.mark.parametrize(
    ("edit", "added"),
    [
        (lambda one: one._replace(guess=one.topic), 20),
        (lambda one: Episode(**one._asdict() | {"guess": one.topic}), 20),
        (lambda one: one._replace(reward=0.5), 10),
        (lambda one: Episode(*one[:6], guess=-1), 0),
    ],
)
def test_an_edited_episode_has_the_reward_that_was_meant(edit, added):
    class Editing(LexiconAgent):
        def learn_as_hearer(self, episode):
            super().learn_as_hearer(edit(episode))

    model = LexiconModel(rule="roth-erev", n_objects=3, agent_class=Editing, rng=1)
    model.play(20)
    assert model.snapshot().rule_state.receive.sum() == 2 * 9 + added


def test_with_all_in_view_the_mean_reward_estimates_the_payoff():
    line = {"space": "line", "n_objects": 5, "n_words": 3, "width": 1, "utility": "similarity"}
    model = LexiconModel(rule="rsa", **line, context_size=5, zipf=1, noise=0.2, rng=1)
    model.play(60)
    for agent in model.population:
        agent.learn_as_speaker = agent.learn_as_hearer = lambda episode: None
    rewards = [LexiconAgent.talk_to(*model.next_pair()).reward for _ in range(3000)]
    assert_near(rewards, model.payoff)


def test_a_rule_may_hand_roth_erev_an_episode_of_its_own():
    def shown(game, episode):
        rules.ROTH_EREV.learn_as_hearer(game, episode._replace(guess=episode.topic))

    model = LexiconModel(rule=replace(rules.ROTH_EREV, learn_as_hearer=shown), n_objects=3, rng=1)
    model.play(20)
    assert model.snapshot().rule_state.receive.sum() == 2 * 9 + 20


def test_labels_that_count_are_the_objects_numbers_in_any_order():
    counted = pd.Series([3, 3, 3, 3, 1, 2, 2]).value_counts()
    np.testing.assert_allclose(LexiconModel(object_weights=counted).need, np.array([1, 2, 4]) / 7)
    points = pd.DataFrame({"height": [7, 0, 1], "girth": [0, 0, 0], "id": [2, 0, 1]})
    model = LexiconModel(space=points, width=1, utility=np.diag([0.1, 0.2, 0.3]), **SMALL)
    np.testing.assert_allclose(model.similarities[0], np.exp(-np.array([0, 1, 49]) / 2))
    assert np.diag(model.utility).tolist() == [0.1, 0.2, 0.3]


def test_neither_a_fork_nor_an_edit_changes_what_the_objects_are():
    model = LexiconModel(space=POINTS, utility=np.eye(3), contexts=[["cup"]], **SMALL)
    assert model.fork(space=2 * POINTS).object_labels == NAMES
    with pytest.raises(LexiconError, match="keeps its objects"):
        model.fork(space=POINTS[::-1])
    with pytest.raises(LexiconError, match="`fork`"):
        model.contexts[0][0] = "mug"
    table = model.utility
    with pytest.raises(ValueError, match="read-only"):
        table.iloc[0, 1] = 0.5


def test_a_log_is_fitted_with_the_tables_that_its_model_began_with():
    tables = {"utility": np.tri(3), "word_costs": [0, 1, 2]}
    model = LexiconModel(rule="rsa", space=POINTS, width=9, **tables, log_episodes=True, rng=1)
    chances = []
    for _ in range(40):
        speaker, hearer = model.next_pair()
        before = model.fork().population[speaker.index]
        episode = speaker.talk_to(hearer)
        with before.in_situation(context=episode.context):
            chances.append(before.speak_chances(episode.topic)[episode.word])
    (twin := model.fork(utility="exact")).play(5)
    log = twin.episode_log.query("unlogged == ''")
    given = {"similarity": model.similarities, "word_costs": model.word_costs}
    with pytest.raises(LexiconError, match=r"utility=model\.utility"):
        read_games(log, **given)
    games = read_games(log, **given, utility=model.utility)
    fit = fit_rule("rsa", games, fixed={**rules.RSA.options, "lapse": 0}, runs=1, jobs=1)
    np.testing.assert_allclose(fit.episodes["speaker_chance"], chances)


def test_costs_name_all_the_words_that_people_were_given():
    log = pd.DataFrame({"speaker": "A", "hearer": "B", "topic": [*"xy"], "word": "a", "guess": "x"})
    costs = {"b": 1, "a": 0, "c": 2}
    fixed = {**rules.RSA.options, "lapse": 0}
    fit = fit_rule("rsa", read_games(log, word_costs=costs), fixed=fixed, runs=1, jobs=1)
    assert fit.episodes["speaker_chance"][0] == pytest.approx(1 / np.exp([0, -1, -2]).sum())
    with pytest.raises(LexiconError, match="here 2"):
        read_games(log, word_costs=costs, words=2)


def test_a_run_is_stuck_if_only_objects_that_are_never_in_view_could_change():
    sizes = {"n_objects": 3, "n_words": 2, "resolution": 6, "max_episodes": 10_000}
    model = LexiconModel(rule="supervised", contexts=[[0, 1]], **sizes, rng=2)
    model.run_model()
    assert model.stop_reason == "stuck"


def test_a_payoff_with_a_table_of_utilities_has_no_shares_interval():
    game = {"lexicons": [0, 0], "utility": 2 * np.eye(2), "max_episodes": 0}
    summary = summarize(run_samples(3, **game, measures=["payoff"], seed=1, jobs=1))
    assert summary[["payoff_low", "payoff_high"]].iloc[0].tolist() == [1, 1]
