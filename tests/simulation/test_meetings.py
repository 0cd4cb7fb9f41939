"""Groups, both at once, and rounds: by hand, by counting, and against an independent program."""

import json
import math
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import as_python, assert_near, invoke

from lexicon_abm import LexiconError, LexiconModel, Study


@pytest.fixture(autouse=True)
def uncompiled(request):
    with as_python("slow" not in request.keywords):
        yield


def naming_game(*rows, **settings):
    settings = {"n_agents": len(rows), "rule": "naming-game", "n_words": 4, "rng": 1} | settings
    model = LexiconModel(until="max-episodes", log_episodes=True, **settings)
    for agent, words in zip(model.population, rows, strict=True):
        agent.counts = [[int(word in words) for word in range(4)]]
    return model


def words_of(model):
    return [set(np.flatnonzero(agent.counts[0])) for agent in model.population]


@pytest.mark.parametrize(
    ("before", "after", "success"),
    [
        ([{0}, {0, 1}, {0, 2}], [{0}, {0}, {0}], 1),
        ([{0}, {0, 1}, {2}], [{0}, {0, 1}, {0, 2}], 0.5),
        ([{0}, {1}, set()], [{0}, {0, 1}, {0}], 0),
    ],
)
def test_a_group_drops_its_other_words_only_if_every_hearer_holds_the_word(before, after, success):
    for first in (1, 2):
        model = naming_game(*before, group_size=3)
        model.population[0].talk_to(model.population[first])
        assert (words_of(model), model.episodes, model.success_rate) == (after, 1, success)


def test_one_coin_decides_for_all_and_the_committed_never_change():
    outcomes = Counter()
    for seed in range(200):
        rows = [{0}, {0, 1}, {0, 2}, {0, 3}]
        model = naming_game(*rows, group_size=4, rule_options={"beta": 0.3}, rng=seed)
        model.population[3].committed = True
        model.population[0].talk_to(model.population[1])
        outcomes[tuple(map(len, words_of(model)))] += 1
    assert outcomes.keys() == {(1, 1, 1, 2), (1, 2, 2, 2)}
    assert abs(outcomes[1, 1, 1, 2] - 60) < 4 * math.sqrt(200 * 0.3 * 0.7)


def test_a_list_of_groups_by_hand():
    groups = [["ann", "bo", "cy"], ["cy", "di"]]
    model = LexiconModel(
        meetings=groups, rule="observational", n_objects=1, n_words=2, log_episodes=True, rng=1
    )
    for agent, counts in zip(model.population, ([9000, 0],) * 3 + ([0, 9000],), strict=True):
        agent.counts = [counts]
    assert sorted(map(sorted, model.graph.edges)) == [
        *(["ann", "bo"], ["ann", "cy"], ["bo", "cy"], ["cy", "di"])
    ]
    assert (model.neighbor_accuracy, model.accuracy) == pytest.approx((3 / 4, 1 / 2))
    model.play(1200)
    log = model.episode_log
    met = log.groupby("episode").agg(speaker=("speaker", "first"), hearers=("hearer", "sum"))
    counts = Counter(zip(met["speaker"], met["hearers"].map(sorted).map("".join), strict=True))
    chances = {("ann", "bcoy"): 1 / 6, ("bo", "acnny"): 1 / 6, ("cy", "abnno"): 1 / 6}
    chances |= {("cy", "di"): 1 / 4, ("di", "cy"): 1 / 4}
    assert counts.keys() == chances.keys()
    for meeting, chance in chances.items():
        assert abs(counts[meeting] - 1200 * chance) < 4 * math.sqrt(1200 * chance * (1 - chance))
    heard = log.groupby("hearer").size()
    assert {agent.node: agent.counts.sum() - 9000 for agent in model.agents} == heard.to_dict()


def test_on_a_network_a_group_is_neighbours_by_their_weights_or_all_that_there_are():
    graph = nx.DiGraph([(0, 1), (0, 2), (0, 3), (1, 0)])
    nx.set_edge_attributes(graph, {(0, 3): 2}, "weight")
    model = naming_game(*[{0}] * 4, graph=graph, group_size=3)
    model.play(3000)
    log = model.episode_log
    assert (log[log["speaker"] > 0].groupby("episode")["hearer"].agg(tuple) == (0,)).all()
    groups = log[log["speaker"] == 0].groupby("episode")["hearer"].agg(frozenset)
    assert set(groups.map(len)) == {2}
    assert_near(groups == {1, 2}, 2 * (1 / 4 * 1 / 3))


def test_the_speaker_learns_once_from_each_hearer():
    settings = {"rule": "roth-erev", "n_objects": 2, "n_agents": 6, "group_size": 4}
    model = LexiconModel(**settings, log_episodes=True, rng=1)
    model.play(50)
    log, weights = model.episode_log, model.snapshot().rule_state
    assert len(log) == 150
    assert (log.groupby("episode")[["speaker", "topic", "word"]].nunique() == 1).all(axis=None)
    assert (weights.send - 1).sum() == (weights.receive - 1).sum() == log["success"].sum()


def test_both_at_once_by_hand():
    model = naming_game({0}, {1}, {1}, {2}, exchange="simultaneous")
    a, b, c, _ = model.population
    a.talk_to(b)
    assert words_of(model) == [{0, 1}, {0, 1}, {1}, {2}]
    b.committed = True
    while (episode := a.talk_to(c)).word == 0:  # c holds 0 from now on, which is no match
        c.counts = [[0, 1, 0, 0]]
    assert (episode.word, episode.reply, words_of(model)) == (1, 1, [{1}, {0, 1}, {1}, {2}])
    assert model.success_rate == 1 / model.episodes
    log = model.episode_log
    assert log.loc[0, :"success"].tolist() == [1, 0, 1, (0,), 0, 0, 1, 0, 1, False]
    assert list(log)[5:10] == ["word", "reply", "heard", "heard_back", "success"]


def test_holding_the_others_word_is_no_match():
    for seed in range(8):
        model = naming_game({0}, {0, 1}, exchange="simultaneous", rng=seed)
        reply = model.population[0].talk_to(model.population[1]).reply
        assert words_of(model) == ([{0}, {0}] if reply == 0 else [{0, 1}, {0, 1}])


def test_both_answer_from_memory_before_either_remembers():
    settings = {"rule": "best-response", "rule_options": {"memory": 1}, "n_words": 2}
    model = LexiconModel(**settings, groups=2, lexicons="settled", exchange="simultaneous")
    for lexicons in ([1, 0], [0, 1], [1, 0]):
        model.play(1)
        assert [agent.lexicon[0] for agent in model.population] == lexicons


@pytest.mark.parametrize(
    "graph", [None, nx.path_graph(7), nx.karate_club_graph(), nx.DiGraph([(0, 1), (1, 2), (3, 1)])]
)
def test_a_round_pairs_agents_off_until_no_free_neighbours_are_left(graph):
    size = {"graph": graph} if graph else {"n_agents": 7}
    model = LexiconModel(**size, rule="naming-game", scheduler="rounds", rng=1)
    pairs, rounds = [model.next_pair() for _ in range(400)], [set()]
    for speaker, hearer in pairs:
        assert model.graph.has_edge(speaker.node, hearer.node)
        if all(rounds[-1] & {*edge} for edge in model.graph.edges):
            rounds.append(set())
        assert rounds[-1].isdisjoint({speaker.node, hearer.node})
        rounds[-1] |= {speaker.node, hearer.node}
    assert set().union(*rounds) == set(model.graph)


def test_contacts_can_be_directed_from_python():
    contacts = [(time, "teacher", "pupil") for time in range(20)]
    model = LexiconModel(contacts=contacts, directed_contacts=True, log_episodes=True)
    model.run_model()
    assert model.episode_log["speaker"].tolist() == ["teacher"] * 20


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"group_size": 3}, "raise `n_agents`"),
        (
            {"group_size": 3, "n_agents": 4, "exchange": "simultaneous"},
            "both say how an episode is played",
        ),
        ({"group_size": 3, "n_agents": 4, "scheduler": "rounds"}, "`scheduler` does not combine"),
        ({"group_size": 3, "n_agents": 5, "topology": "ring", "relinking": 1}, "`relinking` does"),
        ({"exchange": "simultaneous", "until": "settled"}, "undisturbed"),
        ({"meetings": [[0, 1]], "topology": "ring"}, "who can meet whom"),
        ({"meetings": [[0, 1], [2]]}, r"unlike \[2\]"),
        ({"meetings": [[0, 1, 1]]}, "different agents"),
        ({"meetings": [0, 1]}, "unlike 0"),
        ({"meetings": "groups.txt"}, "read_meetings"),
    ],
)
def test_what_means_nothing_is_refused_with_its_reason(settings, cause):
    with pytest.raises(LexiconError, match=cause):
        LexiconModel(**settings)


def test_a_file_is_a_flag_and_a_study_key(tmp_path):
    (tmp_path / "groups.txt").write_text("a b c\nc d\n")
    (tmp_path / "study.toml").write_text('[model]\nmeetings = "groups.txt"\n')
    assert Study.from_file(tmp_path / "study.toml").model["meetings"] == [[*"abc"], [*"cd"]]
    flags = ("--rule", "naming-game", "--samples", 1, "--json")
    result = json.loads(invoke("run", "--meetings", tmp_path / "groups.txt", *flags).stdout)
    assert (result["agents"], result["edges"], result["stop_reasons"]) == (4, 4, {"consensus": 1})


COMMITTED = "--agents 500 --words 2 --lexicons settled --committed 0.15"


@pytest.mark.full
@pytest.mark.parametrize(
    ("flags", "episodes", "invented"),
    [
        ("--agents 200 --group-size 2", (6035, 19), (99.96, 0.08)),
        ("--agents 200 --group-size 3", (3336, 11), (66.69, 0.08)),
        ("--agents 200 --group-size 5", (1781, 7), (40.04, 0.06)),
        ("--agents 200 --group-size 3 --rule-option beta=0.6", (5855, 19), (66.70, 0.08)),
        (f"{COMMITTED} --group-size 3", (7642, 19), (0, 0)),
    ],
)
def test_times_to_consensus_against_an_independent_program(flags, episodes, invented):
    common = "--rule naming-game --samples 2000 --seed 1 --measure words_invented --json"
    result = json.loads(invoke("run", *common.split(), *flags.split()).stdout)
    for name, (mean, error) in {"episodes": episodes, "words_invented": invented}.items():
        print(name, result[name], result[f"{name}_se"])
        assert abs(result[name] - mean) <= 4 * math.hypot(error, result[f"{name}_se"])


def test_a_set_of_groups_has_one_order_in_every_process():
    groups = [[first, first.upper()] for first in "abcdefgh"]
    model = LexiconModel(meetings=set(map(tuple, groups)))
    assert list(model.graph) == [name for group in groups for name in group]


def test_rows_without_a_meeting_are_no_group():
    table = pd.DataFrame({"meeting": [1, 1, None, 2, 2, None], "member": list("abcdef")})
    with pytest.raises(LexiconError, match="names no meeting"):
        LexiconModel(meetings=table)
