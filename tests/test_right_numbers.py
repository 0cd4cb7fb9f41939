"""Cases that once gave a plausible wrong number, each with the right one or a refusal."""

import math
import pickle

import mesa
import numpy as np
import pytest
from helpers import as_python, invoke

from lexicon_abm import (
    LexiconAgent,
    LexiconError,
    LexiconModel,
    Rule,
    State,
    Study,
    UnknownBehaviourWarning,
    UnusedSettingWarning,
    load_results,
    parameter,
    run_samples,
    sweep,
)
from lexicon_abm.rulekit import (
    invent,
    known_object,
    n_live,
    random_live_word,
    speak_by,
    uniform,
    with_chances,
)
from lexicon_abm.simulation.settings import DECLARATIONS, NAMES_IN_MESA


@pytest.fixture(autouse=True)
def uncompiled(request):
    with as_python("compiled" not in request.node.name):
        yield


def test_a_snapshot_is_of_one_moment():
    model = LexiconModel(resolution=20, rng=1)
    now = model.snapshot()
    counts, part = now.counts, now.group(0)
    model.play(100)
    assert (counts == LexiconModel(resolution=20, rng=1).snapshot().counts).all()
    for stale, name in ((now, "episodes"), (now, "accuracy"), (now, "counts"), (part, "accuracy")):
        with pytest.raises(LexiconError, match="has gone on"):
            getattr(stale, name)


def test_a_fork_keeps_groups_and_other_options():
    kinds = {"old": "supervised", "new": "unsupervised"}
    model = LexiconModel(n_agents=4, kinds=kinds, until="max-episodes", resolution=9, rng=1)
    for change in ({"new": "supervised", "old": "supervised"}, {"new": "supervised"}, None):
        assert model.fork(kinds=change).agents.get("group") == ["old", "old", "new", "new"]
    options = {"hot": 0.3, "cooling": 5}
    model = LexiconModel(n_agents=4, rule="annealed", rule_options=options, rng=1)
    assert model.fork(rule_options={"cold": 0.05}).rule_options == options | {"cold": 0.05}
    own = {"a": {"rule": "annealed", "rule_options": options}, "b": {"rule": "annealed"}}
    twin = LexiconModel(n_agents=40, kinds=own).fork(kinds={"a": {"rule_options": {"cold": 0}}})
    assert twin.kinds["a"]["rule_options"] == options | {"cold": 0}


@pytest.mark.parametrize("is_own_collector", [False, True])
def test_recent_success_under_mesas_usual_collecting(is_own_collector):
    class Usual(LexiconModel):
        def step(self):
            self.agents.shuffle_do("step")
            self.datacollector.collect(self)

    model = Usual(n_agents=20, rule="naming-game", rng=1)
    if is_own_collector:
        names = ("episodes", "recent_success_rate", "success_rate")
        model.datacollector = mesa.DataCollector({name: name for name in names})
        model.datacollector.collect(model)
    model.run_model()
    rows = model.datacollector.get_model_vars_dataframe()
    counted = (rows["success_rate"].fillna(0) * rows["episodes"]).diff() / rows["episodes"].diff()
    np.testing.assert_allclose(rows["recent_success_rate"], counted)


def test_noise_is_in_accuracy_and_not_in_agreement():
    model = LexiconModel(n_agents=5, n_objects=4, n_words=4, lexicons="settled", noise=0.5, rng=1)
    measured = model.accuracy, model.neighbor_accuracy, model.payoff, model.agreement
    assert measured == pytest.approx((0.5, 0.5, 0.5, 1))


@pytest.mark.parametrize("rule", ["naming-game", "lateral-inhibition"])
def test_an_empty_row_says_any_word_once_they_have_run_out(rule):
    model = LexiconModel(rule=rule, n_objects=1, n_words=2, n_agents=3, rng=1)
    model.population[0].counts = [[1, 0]]
    assert model.accuracy == 0
    model.population[1].counts = [[0, 1]]
    assert model.accuracy == pytest.approx((0.5 + 0.5) / 6)


@pytest.mark.parametrize(
    ("lexicon", "conversion"), [([[1, 1, 0]], math.nan), ([[1, 0, 0], [0, 0, 0]], 0)]
)
def test_having_no_likeliest_word_is_no_conversion(lexicon, conversion):
    sizes = {"n_agents": 10, "n_objects": len(lexicon), "n_words": 3}
    model = LexiconModel(rule="naming-game", committed=0.2, committed_lexicon=lexicon, **sizes)
    np.testing.assert_equal(model.conversion, conversion)


def test_a_word_with_a_negligible_chance_is_not_in_use():
    class Faint(LexiconAgent):
        def speak_chances(self, topic):
            return [1, 1e-290, 0]

    model = LexiconModel(agent_class=Faint, n_words=3, resolution=3, until="consensus")
    assert (model.words_in_use, model.synonymy, model.stop_reason) == (1, 1, "consensus")


class Echo(LexiconAgent):
    calls = 0

    def speak(self, topic):
        self.calls += 1
        return self.random_live_word(topic)


class PassesOn(LexiconAgent):
    def interpret(self, word, context):
        return super().interpret(word, context)


@pytest.mark.parametrize("agent_class", [Echo, PassesOn])
def test_chances_that_are_not_declared_are_absent_and_success_is_counted(agent_class):
    with pytest.warns(UnknownBehaviourWarning, match="_chances = LexiconAgent"):
        model = LexiconModel(agent_class=agent_class, resolution=100, max_episodes=300, rng=1)
    model.run_model()
    assert math.isnan(model.accuracy)
    assert 0.3 < model.success_rate < 1
    assert sum(getattr(agent, "calls", 150) for agent in model.agents) == 300


def invents_then_draws(game, speaker, topic):
    if n_live(game, speaker, topic) == 0:
        invent(game, speaker, topic, 1)
    return random_live_word(game, speaker, topic)


UNDECLARED = Rule(name="mine", speak=invents_then_draws, starts_empty=True)


@pytest.mark.filterwarnings("ignore::lexicon_abm.UnknownBehaviourWarning")
@pytest.mark.parametrize(
    "own", [{"rule": UNDECLARED}, {"rule": "naming-game", "agent_class": Echo}]
)
def test_what_needs_undeclared_chances_is_refused_at_the_start(own):
    with pytest.raises(LexiconError, match=r"No consensus can be seen.*_chances"):
        LexiconModel(**own, until="consensus")
    with pytest.raises(LexiconError, match="`selection` needs payoffs"):
        LexiconModel(**own, turnover=0.1, lessons=1, selection="payoff")
    with pytest.raises(LexiconError, match="say when to stop"):
        LexiconModel(**own).run_model()
    with pytest.raises(LexiconError, match="say when to stop"):
        run_samples(1, **own)


def test_a_plain_speaker_plays_and_can_borrow_its_chances():
    with pytest.warns(UnknownBehaviourWarning):
        plain = LexiconModel(rule=UNDECLARED, n_agents=4, max_episodes=50, rng=1)
    speak = with_chances(random_live_word, invents=True)(invents_then_draws)
    declared = LexiconModel(
        rule=Rule(name="mine", speak=speak, starts_empty=True), n_agents=4, rng=1
    )
    assert declared.accuracy == 0
    plain.run_model()
    declared.play(50)
    assert (plain.stop_reason, plain.success_rate) == ("max-episodes", declared.success_rate)


def test_chances_may_draw_nothing():
    def moody(game, speaker, topic):
        return np.full(game.n_words, uniform(game.stream))

    with pytest.raises(LexiconError, match="must draw no random numbers"):
        LexiconModel(rule=Rule(name="moody", speak=speak_by(moody)), resolution=3)


@with_chances(random_live_word)
def any_live(game, speaker, topic):
    return random_live_word(game, speaker, topic)


def test_a_rule_with_declared_chances_is_pickled():
    rule = Rule(name="live", speak=any_live)
    assert pickle.loads(pickle.dumps(rule)) == rule


def test_options_have_names_kinds_and_bounds_compiled():
    def note(game, episode):
        for _ in range(game.options.repeats):
            game.state.sum[episode.hearer] += game.options.rate + game.options[2]

    options = {"repeats": parameter(2, 1, 5), "rate": parameter(0.5, 0, 1), "lambda": 10}
    rule = Rule(name="sum", learn_as_hearer=note, state={"sum": State()}, options=options)
    kinds = {"a": rule, "b": {"rule": rule, "rule_options": {"repeats": 3, "rate": 0.25}}}
    model = LexiconModel(kinds=kinds, resolution=9, until="max-episodes", rng=1)
    model.play(2)
    assert model.snapshot().rule_state.sum.tolist() == [21, 30.75]
    for wrong in ({"repeats": 2.5}, {"repeats": 6}, {"rate": 1.1}):
        with pytest.raises(LexiconError, match=f"`{next(iter(wrong))}` must be"):
            LexiconModel(rule=rule, rule_options=wrong)


class Own(LexiconModel):
    pass


@pytest.mark.parametrize("name", sorted({*DECLARATIONS, "seed"} - {*NAMES_IN_MESA}))
def test_no_setting_can_be_assigned_to_no_effect(name):
    model = Own(resolution=9, rng=1)
    setattr(model, name, getattr(model, name))
    with pytest.raises(LexiconError, match="`fork`"):
        setattr(model, name, 0.123 if name != "seed" else 2)


class OnAPlane(LexiconModel):
    def __init__(self, width=3, **settings):
        self.width = width
        super().__init__(**settings)
        self.width, self.space = len(range(width)), object()


def test_a_subclass_may_have_a_width_and_a_space_of_its_own_as_in_mesa(tmp_path):
    assert OnAPlane(rng=1).width == 3
    study = Study(samples=1, model_class=OnAPlane, model={"resolution": 9}, vary={"width": [2]})
    sweep(study, tmp_path / "store", jobs=1, progress=False)
    assert load_results(tmp_path / "store")["width"].tolist() == [2]
    for model, name, value in (
        (Own(rng=1), "space", "line"),
        (Own(space="line", rng=1), "width", 0.123),
        (LexiconModel(rng=1), "width", 0.123),
    ):
        with pytest.raises(LexiconError, match="`fork`"):
            setattr(model, name, value)


def test_nor_before_the_model_is_built():
    class Early(LexiconModel):
        def __init__(self):
            self.noise = 0.5
            super().__init__()

    class OfTheClass(LexiconModel):
        zipf = 2

    for kind in (Early, OfTheClass):
        with pytest.raises(LexiconError, match="pass it to LexiconModel"):
            kind()


@pytest.mark.parametrize(
    ("idle", "choice"),
    [
        ({"degree": 4}, {"topology": "complete"}),
        ({"lessons": 4}, {"turnover": 0}),
        ({"committed_by": "degree"}, {"committed": 0}),
        ({"rule_options": {"beta": 0.5}}, {"rule": "unsupervised"}),
        ({"weighted": False}, {"topology": "ring"}),
    ],
)
def test_an_idle_setting_is_refused_unless_its_cause_was_chosen(idle, choice):
    with pytest.raises(LexiconError, match=f"`{next(iter(idle))}`.* no effect.*: set `"):
        LexiconModel(n_agents=9, resolution=9, **idle)
    with pytest.warns(UnusedSettingWarning, match=next(iter(idle))):
        LexiconModel(n_agents=9, resolution=9, **idle, **choice)


def test_the_same_on_the_command_line():
    small = ("run", "--samples", 1, "--max-episodes", 1, "--resolution", 9, "--lessons", 4)
    assert "set --turnover" in invoke(*small).stderr
    with pytest.warns(UnusedSettingWarning):
        LexiconModel(lessons=4, turnover=0, resolution=9)


def test_an_agents_step_that_nothing_calls_is_refused():
    class Mute(LexiconAgent):
        def step(self):
            pass

    with pytest.raises(LexiconError, match=r"never call the agents' own step\(\)"):
        LexiconModel(agent_class=Mute, resolution=9).run_model()


def test_a_checkpoint_goes_on_under_other_code_only_when_told(tmp_path):
    def agents(learn):
        class Sometimes(LexiconAgent):
            def learn_as_hearer(self, episode):
                if learn:
                    super().learn_as_hearer(episode)

        return Sometimes

    LexiconModel(agent_class=agents(True), resolution=9).save(path := tmp_path / "saved")
    LexiconModel.load(path, agent_class=agents(True))
    with pytest.raises(LexiconError, match="code_has_changed=True"):
        LexiconModel.load(path, agent_class=agents(False))
    assert LexiconModel.load(path, agent_class=agents(False), code_has_changed=True).running


def test_nor_under_another_model_class_or_measure(tmp_path):
    def code(first, second):
        class Village(LexiconModel):
            def next_pair(self):
                return self.population[0], self.population[first]

        def mine(now):
            return second

        return Village, [mine]

    village, measures = code(1, 1)
    village(n_agents=3, resolution=9, measures=measures).save(path := tmp_path / "saved")
    village.load(path, measures=measures)
    for (village, measures), what in ((code(2, 1), "model class"), (code(1, 2), "`measures`")):
        with pytest.raises(LexiconError, match=f"code of this {what}"):
            village.load(path, measures=measures)


def test_the_agent_class_cannot_be_assigned_to_no_effect():
    with pytest.raises(LexiconError, match="made already"):
        LexiconModel(resolution=9).agent_class = Echo


def test_a_reseeded_fork_keeps_its_committed_agents():
    model = LexiconModel(n_agents=20, committed=0.2, resolution=9, rng=1)
    few, same, more = (
        {agent.node for agent in one.agents if agent.committed}
        for one in (model, model.fork(rng=7, committed=0.2), model.fork(rng=7, committed=0.3))
    )
    assert few == same < more


def _mark(guessed, obj):
    guessed[obj] = 1


def in_a_helper(game, episode):
    _mark(game.state.guessed[episode.hearer], episode.guess)


def in_a_pair(game, episode):
    game.state.guessed[episode.hearer, episode.guess] += 1


def by_a_name(game, episode):
    guess = episode.guess
    game.state.guessed[episode.hearer][guess] = 1


def after_a_test(game, episode):
    game.state.guessed[episode.hearer, -1] += episode.guess == -1
    game.state.guessed[episode.hearer, (episode.guess + 1) % 2] += 0


@pytest.mark.parametrize("way", ["python", pytest.param("compiled", marks=pytest.mark.compiled)])
def test_no_guess_is_no_index(way):
    def model_of(learn):
        state = {"guessed": State("n_objects")}
        facts = {"interpret": known_object, "starts_empty": True, "invents": False}
        return LexiconModel(rule=Rule(name="r", learn_as_hearer=learn, state=state, **facts), rng=1)

    for learn in (in_a_pair, by_a_name, in_a_helper):
        with pytest.raises(LexiconError, match=r"line \d+ .*NONE when the hearer makes no guess"):
            model_of(learn).play(10)
    (model := model_of(after_a_test)).play(10)
    assert model.snapshot().rule_state.guessed[:, -1].sum() == 10


class Resets(LexiconAgent):
    def learn_as_hearer(self, episode):
        counts = self.counts.copy()
        counts[episode.topic] = np.eye(self.model.n_words)[episode.heard] * self.model.resolution
        self.counts = counts


@pytest.mark.parametrize("start", [{}, {"lexicons": "settled", "groups": 2}])
def test_rows_that_agents_assign_are_not_frozen(start, tmp_path):
    settings = {"n_agents": 6, "n_objects": 2, "resolution": 9, "max_episodes": 10**5, "rng": 1}
    model = LexiconModel(agent_class=Resets, **settings, **start)
    model.play(15)
    model.save(tmp_path / "saved")
    for one in (model, model.fork(), LexiconModel.load(tmp_path / "saved", agent_class=Resets)):
        one.run_model()
        assert (one.stop_reason, one.agreement) == ("consensus", 1)
    with pytest.raises(LexiconError, match="revived a word"):
        LexiconModel(agent_class=Resets, until="frozen", **settings).run_model()


@pytest.mark.parametrize("moving", ["relinking", "swapping"])
def test_a_run_goes_on_while_its_network_moves(moving):
    settings = {"n_agents": 8, "topology": "ring", "groups": 2, "lexicons": "settled", moving: 0.5}
    model = LexiconModel(**settings, resolution=9, max_episodes=100, rng=1)
    model.run_model()
    assert (model.stop_reason, model.episodes) == ("max-episodes", 100)
    with pytest.raises(LexiconError, match=f"`{moving}` a game never freezes"):
        LexiconModel(**settings, until="frozen")


@pytest.mark.parametrize("until", ["consensus", "max-episodes"])
def test_a_game_without_episodes_reports_no_time(until):
    class Triads(LexiconModel):
        def step(self):
            speaker, *hearers = self.random.sample(list(self.population), 3)
            for agent in (speaker, *hearers):
                agent.counts = np.eye(4, dtype=int)[[speaker.speak(0)]]

    model = Triads(rule="naming-game", n_agents=4, n_words=4, until=until, max_episodes=30, rng=1)
    with pytest.raises(LexiconError, match=r"Triads\.step changes lexicons but plays no episode"):
        model.run_model()


@pytest.mark.parametrize("n_agents", [2, 3, 5, 9])
def test_annealing_is_refused_where_it_would_lose_the_lexicon(n_agents):
    with pytest.raises(LexiconError, match="fewer than 10 agents"):
        LexiconModel(rule="annealed", n_agents=n_agents)


def test_a_speaker_that_returns_no_number_gets_a_sentence():
    class Wordy(LexiconAgent):
        speak_chances = LexiconAgent.speak_chances

        def speak(self, topic):
            return topic, 1

    with pytest.raises(LexiconError, match=r"`speak` must return one whole number, not \("):
        LexiconModel(agent_class=Wordy, resolution=9).play(1)


@pytest.mark.slow
@pytest.mark.compiled
def test_selection_takes_no_room_for_words_long_dead_and_heeds_ctrl_c_compiled():
    settings = {"rule": "naming-game", "n_objects": 4, "lessons": 1, "selection": "payoff"}
    model = LexiconModel(n_agents=20, turnover=0.2, rng=1, **settings)
    model.play(20_000)
    assert model.words_invented > 10 * model.words_held >= len(model.snapshot().behaviour.pairs)
    model, pauses = LexiconModel(n_agents=250, turnover=1, rng=1, **settings), []
    model.simulation.advance(1000, pauses.append)
    assert pauses[0] <= 300  # births between two chances for Ctrl-C, each of which scans everyone


def test_the_manuals_chain_is_one_chain():
    class Pupil(LexiconAgent):
        def at_birth(self):
            self.generation = 0

        def learn_as_hearer(self, episode):
            self.generation = self.model.population[episode.speaker].generation + 1

    chain = {"turnover": 1, "replaced": "oldest", "lessons": 1, "learning_age": 0}
    model = LexiconModel(rule="observational", agent_class=Pupil, **chain, rng=1)
    model.play(10)
    assert sorted(model.agents.get("generation")) == [8, 9]
