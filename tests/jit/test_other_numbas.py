"""If Numba renames a private part, shortcuts give way to stock Numba, and checks never lapse."""

import ast
import os
import re
import subprocess
import sys
import time
from importlib.metadata import requires
from pathlib import Path

import pytest
from numba.core import codegen, compiler, config, lowering, registry
from renaming import rename

from lexicon_abm import LexiconError, LexiconModel, Rule, State
from lexicon_abm._jit import backend
from lexicon_abm._jit.backend import helpers
from lexicon_abm._jit.backend.private_api import TESTED_VERSIONS, require
from lexicon_abm._jit.compiling import STOCK_NUMBA

CHECKS = "lexicon_abm._jit.backend.checked_lowering"
SCRIPT = """
import sys, numba, numba.core.registry, numpy as np, pytest
from numba.core.bytecode import FunctionIdentity
from renaming import rename
{change}
from lexicon_abm._jit.compiling import compiler_seconds
from lexicon_abm._jit.user_code import assemble

def square(x, *, plus=1): return x * x + plus
def around(inner): return lambda x: inner(x)

print(assemble(around, square)(3), assemble(around, square)(0.5), compiler_seconds() > 0.01)
try:
    assemble(around, square)(2**40)
except ArithmeticError:
    print("checked")
print("patched" if "<dynamic>" in sys.modules else "unpatched")
"""


def run(folder, change="", stock="0"):
    """What the script told the user. Its results must be the same whatever the change."""
    (folder / "script.py").write_text(SCRIPT.format(change=change))
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    more = {"NUMBA_CACHE_DIR": str(folder / "cache"), STOCK_NUMBA: stock, "PYTHONPATH": path}
    line = [sys.executable, folder / "script.py"]
    done = subprocess.run(line, env=os.environ | more, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    is_stock = "stock Numba" in done.stderr
    expected = ["10", "1.25", "True", "checked", "unpatched" if is_stock else "patched"]
    assert done.stdout.split() == expected
    assert (folder / "cache").exists() != is_stock
    return done.stderr.splitlines()


@pytest.mark.slow
def test_this_numba_has_all_that_the_shortcuts_need(tmp_path):
    assert run(tmp_path) == ["Compiling, for a few seconds. The next start will load the result."]


@pytest.mark.slow
def test_the_shortcuts_can_be_switched_off(tmp_path):
    (notice,) = run(tmp_path, stock="1")
    assert re.search(f"stock Numba.*slower.*{STOCK_NUMBA} is set", notice)


MORE_HOOKS = [
    "_optimize_final_module",
    "_finalize_final_module",
    "_module_pass_manager",
    "_shared_module",
    "_unique_ids",
    "_dynamic_module",
    "_find_referenced_environments",
    "IRProcessing",
]


@pytest.mark.slow
@pytest.mark.parametrize(
    "hook",
    ["_optimize_functions", *(pytest.param(hook, marks=pytest.mark.full) for hook in MORE_HOOKS)],
)
def test_without_a_hook_stock_numba_compiles_and_says_so_once(hook, tmp_path):
    (notice,) = run(tmp_path, f"rename({hook!r}, pytest.MonkeyPatch())")
    assert re.search(f"stock Numba.*slower.*has no .*{hook}.*{TESTED_VERSIONS}", notice)


@pytest.mark.full
def test_a_patch_that_has_no_effect_is_noticed(tmp_path):
    change = "rename('_unique_ids', pytest.MonkeyPatch()); FunctionIdentity._unique_ids = None"
    (notice,) = run(tmp_path, change)
    assert "does not number functions" in notice


def test_a_hook_must_take_the_arguments_that_it_took():
    class Library:
        def optimize(self, module, level=2): ...

    require(Library(), "optimize", "optimize(module)", "optimize(module, level)")
    for member in ("optimise", "optimize()", "optimize(module, level, more)"):
        with pytest.raises(ImportError, match=re.escape(f"has no Library.{member}")):
            require(Library(), member)


def test_every_private_name_of_numbas_that_we_use_is_required():
    used, ours, required = set(), set(), set()
    for file in Path(backend.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            match node:
                case ast.Call(func=ast.Name("require"), args=[_, *members]):
                    required |= {member.value.partition("(")[0] for member in members}
                case ast.Attribute(value=ast.Name("self"), ctx=ast.Store()) | ast.FunctionDef():
                    ours.add(getattr(node, "attr", None) or node.name)
                case ast.Attribute(attr=name) if re.match("_[a-z]", name):
                    used.add(name)
    assert used - ours - required == {"_getvalue"}  # which is in Numba's guide to extensions
    bases = codegen.JITCodeLibrary, compiler.Compiler, lowering.Lower, registry.CPUDispatcher
    overridden = {name for name in ours if any(hasattr(base, name) for base in bases)}
    assert overridden - required == {"__call__"}


def test_the_versions_that_messages_name_are_those_that_we_ask_for():
    setup = Path(__file__).parents[2] / "setup.cfg"
    asked = setup.read_text().split() if setup.exists() else requires("lexicon-abm")
    (numba,) = (one for one in asked if one.startswith("numba") and ";" not in one)
    assert set(re.findall("[<>]=?[0-9.]+", numba)) == set(TESTED_VERSIONS[5:].split(","))


def model(**more):
    """With a function that no cache holds."""
    value = float(time.time_ns())

    def learn(game, episode):
        game.state.x[episode.hearer] = value

    rule = Rule(name="new", learn_as_hearer=learn, state={"x": State()})
    return LexiconModel(rule=rule, until="max-episodes", **more)


def learn_once(model):
    first, second = model.population
    first.talk_to(second)
    return second.rule_state.x


@pytest.mark.parametrize("hook", ["lower_inst", "lowering_class", "define_pipelines", "binop"])
def test_without_a_hook_for_the_checks_a_users_function_is_refused(hook, monkeypatch):
    monkeypatch.delitem(sys.modules, CHECKS, raising=False)
    rename(hook, monkeypatch, also_ours=True)
    mend = f"has no .*{hook}.*set `engine` to python, or install '{TESTED_VERSIONS}'"
    with pytest.raises(LexiconError, match=f"learn cannot be compiled with the checks.*{mend}"):
        learn_once(model())
    assert learn_once(model(engine="python")) > 0


@pytest.mark.parametrize("hook", ["lower_inst", "lowering_class"])
def test_a_hook_that_exists_but_is_not_called_is_noticed(hook, monkeypatch):
    assert learn_once(model()) > 0  # so the hooks have been found
    rename(hook, monkeypatch, keep_old=True)
    with pytest.raises(LexiconError, match=r"did not apply them.*set `engine` to python"):
        learn_once(model())


@pytest.mark.parametrize("ignored", [{"boundscheck": False}, {"error_model": "numpy"}])
def test_an_option_that_numba_ignores_is_noticed(ignored, monkeypatch):
    monkeypatch.setattr(helpers, "_USERS_OPTIONS", helpers._USERS_OPTIONS | ignored)
    with pytest.raises(LexiconError, match="did not apply them"):
        learn_once(model())


def test_the_environment_cannot_switch_off_the_checks_of_bounds():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_BOUNDSCHECK", "0")
        with pytest.raises(LexiconError, match="NUMBA_BOUNDSCHECK is 0"):
            learn_once(model())
    config.reload_config()
