"""Machine code on disk is never stale, never needed, and never more than its bound."""

import os
import shutil
import subprocess
import sys

import pytest

from lexicon_abm._jit import cache
from lexicon_abm._jit.compiling import STOCK_NUMBA


@pytest.fixture(autouse=True)
def with_shortcuts(monkeypatch):
    monkeypatch.delenv(STOCK_NUMBA, raising=False)  # which caches nothing


SCRIPT = """
import sys, types, numba
from lexicon_abm._jit.user_code import assemble

config = types.ModuleType("config")
config.RATE = int(sys.argv[1])

@numba.njit
def numba_helper(): return config.RATE
def deep(): return {deep}
def helper(): return deep() + {helper}
def mine(): return helper()

def around(inner):
    def outer(): return inner()
    return outer

print(assemble(around, mine)())
"""


def run(folder, deep=1, helper=10, rate=0):
    """What the script printed, and whether it had to compile."""
    (folder / "script.py").write_text(SCRIPT.format(deep=deep, helper=helper))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    line = [sys.executable, folder / "script.py", str(rate)]
    done = subprocess.run(line, env=environment, capture_output=True, text=True, check=True)
    return int(done.stdout), "Compiling" in done.stderr


@pytest.mark.slow
def test_users_code_is_kept_until_it_is_edited_damaged_or_deleted(tmp_path):
    assert [run(tmp_path), run(tmp_path)] == [(11, True), (11, False)]
    assert [run(tmp_path, deep=2), run(tmp_path, helper=20)] == [(12, True), (21, True)]
    for file in tmp_path.glob("cache/*/*/*"):
        file.write_bytes(file.read_bytes()[:-40])
    assert [run(tmp_path), run(tmp_path)] == [(11, True), (11, False)]
    shutil.rmtree(tmp_path / "cache")
    assert run(tmp_path) == (11, True)


@pytest.mark.slow
@pytest.mark.parametrize("unknown", ["getattr(config, 'RATE')", "numba_helper()"])
def test_code_is_not_kept_if_what_it_reads_cannot_be_told(unknown, tmp_path):
    assert [run(tmp_path, unknown, rate=rate) for rate in (6, 7)] == [(16, True), (17, True)]
    assert not any(tmp_path.glob("cache/*/*/*"))


@pytest.mark.slow
def test_it_runs_with_nowhere_to_write(tmp_path):
    (tmp_path / "cache").touch()  # a file where a folder would go stops root too
    assert [run(tmp_path), run(tmp_path)] == [(11, True)] * 2


@pytest.fixture
def empty(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))


@pytest.mark.usefixtures("empty")
def test_an_entry_serves_one_processor_and_only_while_it_is_whole():
    cache.save("loop", "this processor", b"code")
    assert cache.load("loop", "this processor") == b"code"
    assert cache.load("loop", "that processor") is None
    (file,) = cache.folder().glob("*/*")
    file.write_bytes(file.read_bytes().replace(b"code", b"coda"))
    assert cache.load("loop", "this processor") is None


@pytest.mark.usefixtures("empty")
def test_what_was_used_longest_ago_makes_room(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 2500)
    for age, name in enumerate("abc"):
        cache.save(name, "", bytes(1000))
        os.utime(next((cache.folder() / name).iterdir()), (age, age))
    cache.load("a", "")
    cache.trim()
    assert [cache.holds(name) for name in "abc"] == [True, False, True]


def lines_of_code(file):
    return [line for line in file.read_text().splitlines() if ">>> " not in line]


def test_an_edit_to_any_source_with_compiled_code_counts():
    marks = ("@compilable", "@compiled", "assemble(", "@with_chances")
    with_code = {
        file.relative_to(cache._PACKAGE).parts[0]
        for file in cache._PACKAGE.rglob("*.py")
        if any(mark in line for line in lines_of_code(file) for mark in marks)
    }
    assert with_code
    assert not with_code & cache._WITHOUT_COMPILED_CODE
