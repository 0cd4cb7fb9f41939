"""Short jobs never meet the compiler, and long ones give the same run when they do."""

import os
import signal
import subprocess
import sys

import pytest
from helpers import as_python, state_of

from lexicon_abm import LexiconError, LexiconModel, Rule
from lexicon_abm._jit import compiling
from lexicon_abm._jit.compiling import compiler_seconds, compiling_at_once
from lexicon_abm._jit.user_code import _build
from lexicon_abm.rulekit import count, move

SHORT_JOB = """
import sys
from lexicon_abm import LexiconModel
model = LexiconModel(rule="naming-game", n_agents=10, rng=1)
model.run_model()
print(model.stop_reason, "numba" in sys.modules)
"""


def environment(folder, **more):
    return os.environ | {"NUMBA_CACHE_DIR": str(folder)} | more


@pytest.mark.parametrize("switch", [{}, {"NUMBA_DISABLE_JIT": "1"}])
def test_a_short_job_does_not_even_import_the_compiler(switch, tmp_path):
    line = [sys.executable, "-c", SHORT_JOB]
    printed = subprocess.check_output(line, env=environment(tmp_path, **switch))
    assert printed.split() == [b"consensus", b"False"]


@pytest.mark.compiled
def test_a_run_of_ours_that_turns_to_machine_code_on_the_way_is_the_same_run():
    with as_python():
        (expected := LexiconModel(resolution=1000, rng=1)).play(2000)
        (model := LexiconModel(resolution=1000, rng=1)).play(1000)
    model.play(1000)
    assert state_of(model) == state_of(expected)


def test_in_python_a_rule_may_print_and_keep_lists(capsys):
    seen = []

    def talkative(game, episode):
        seen.append(episode.topic)
        print(f"topic {episode.topic:d}")

    rule = Rule(name="talk", learn_as_hearer=talkative)
    LexiconModel(rule=rule, resolution=99, engine="python").play(3)
    assert capsys.readouterr().out.split()[1::2] == [str(topic) for topic in seen]
    assert len(seen) == 3


def misspelled(game, episode):
    move(game, episode.hearer, episode.topik, 0, 1)


def forgets_the_game(game, episode):
    count(episode.hearer, episode.topic, 0)


def reads_no_option(game, episode):
    return game.options.rate


def goes_too_far(game, episode):
    count(game, episode.hearer, game.n_objects, 0)


@pytest.mark.parametrize("engine", ["compiled", "python"])
@pytest.mark.parametrize("learn", [misspelled, forgets_the_game, reads_no_option, goes_too_far])
def test_a_mistake_gets_the_users_line_in_one_sentence(learn, engine):
    line, rule = learn.__code__.co_firstlineno + 1, Rule(name="mine", learn_as_hearer=learn)
    model = LexiconModel(rule=rule, n_objects=2, n_words=2, resolution=9, engine=engine)
    with pytest.raises(LexiconError, match=f"test_starting.py, line {line} ") as caught:
        model.play(10**7)
    assert "\n" not in str(caught.value)


@pytest.mark.full
@pytest.mark.parametrize("jobs", [1, 2])
def test_compiling_says_so_and_heeds_ctrl_c(jobs, tmp_path):
    line = [sys.executable, "-m", "lexicon_abm", "run", "--samples", "9999", "--jobs", str(jobs)]
    with subprocess.Popen(
        line,
        env=environment(tmp_path),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell may ignore it
    ) as process:
        try:
            next(said for said in process.stderr if b"Compiling" in said)
            process.send_signal(signal.SIGINT)
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130


def test_a_watched_run_goes_on_while_its_loop_is_compiled_and_is_the_same_run(monkeypatch):
    settings = {"resolution": 999, "rng": 1}
    _build.cache_clear()  # so that the loop has not been compiled
    with as_python():
        (expected := LexiconModel(**settings)).play(2000)
        model = LexiconModel(**settings)
    orders = []
    monkeypatch.setattr(compiling._State.background, "submit", lambda *order: orders.append(order))
    monkeypatch.setattr(compiling, "_WORTH_COMPILING", 0.0)
    with compiling_at_once(False), compiling.compiling_beside(60):
        before = compiler_seconds()
        model.play(1000)
        assert (compiler_seconds(), model.episodes) == (before, 1000)
        ((compile_for, arguments),) = [one for one in orders if len(one[1]) == 5]  # the loop's
        compile_for(arguments)
        loop, before = compile_for.__self__, compiler_seconds()
        monkeypatch.setattr(loop, "in_python", None)
        model.play(1000)
        assert compiler_seconds() == before
    assert state_of(model) == state_of(expected)
