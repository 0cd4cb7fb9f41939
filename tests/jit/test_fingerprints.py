"""Any edit that a user's code can reach changes its fingerprint, or is named."""

import runpy
import sys

import pytest
from lexicon_abm._jit.fingerprints import Fingerprint

HEAD = "import enum, functools, re, types, numba, networkx as nx, numpy as np, pandas as pd\n"
READS_K = "\ndef mine(now): return K"
EDITS = {  # $ is 1, and then 2
    "a name in a comprehension": "K = $\ndef mine(now): return [K for _ in now]",
    "a helper in a generator": "def k(): return $\ndef mine(now): return max(k() for _ in now)",
    "a name in a lambda": "K = $\ndef mine(now): return lambda: K",
    "a default": "def mine(now, k={$}): return k",
    "a cached helper": "@functools.cache\ndef K(): return $" + READS_K,
    "a compiled helper": "@numba.njit\ndef K(): return $" + READS_K,
    "a decorator's argument": (
        "def times(k):\n  return lambda f: functools.wraps(f)(lambda now: k * f(now))\n"
        "@times($)\ndef mine(now): return 1"
    ),
    "a special method": "class C:\n  def __call__(self): return $\nK = C()" + READS_K,
    "a slot": "class C:\n  __slots__ = ['k']\nK = C()\nK.k = $" + READS_K,
    "a property": "class K:\n  @functools.cached_property\n  def k(self): return $" + READS_K,
    "an enum": "class C(enum.Enum):\n  A = $\nK = C.A" + READS_K,
    "a function's attribute": "def K(): pass\nK.k = $" + READS_K,
    **{
        value: f"K = {value}{READS_K}"
        for value in (
            *("{$}", "range($)", "b'$'", "$j", "functools.partial(max, $)", "re.compile('$')"),
            *("pd.DataFrame({'a': [$]})", "pd.Series([0], [$])", "np.zeros(($, 2 // $))"),
            *("np.array([[$], 0], object)", "nx.path_graph($)", "types.SimpleNamespace(k=$)"),
            *("{0: $}.get", "[np.sin, np.cos][$ - 1]", "[max, min][$ - 1]"),
        )
    },
}


def fingerprint_of(source, folder):
    (folder / "own.py").write_text(HEAD + source)
    return Fingerprint(runpy.run_path(str(folder / "own.py"), run_name="own")["mine"])


@pytest.mark.parametrize("source", EDITS.values(), ids=EDITS)
def test_an_edit_is_noticed_and_nothing_else(source, tmp_path):
    first, again, edited = (fingerprint_of(source.replace("$", k), tmp_path) for k in "112")
    assert first.digest == again.digest != edited.digest
    assert not first.uncovered


@pytest.mark.parametrize(
    "source",
    [
        "import beside\ndef mine(now): return [beside.K for _ in now]",
        "def mine(now):\n  from beside import K\n  return K",
        "import beside\ndef k(module): return module.K\ndef mine(now): return k(beside)",
    ],
)
def test_an_edit_in_a_file_beside_it(source, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    digests = []
    for content in ("K = 1", "K = 1\nUNUSED = 5", "K = 2"):
        (tmp_path / "beside.py").write_text(content)
        digests.append(fingerprint_of(source, tmp_path).digest)
        del sys.modules["beside"]
    assert digests[0] == digests[1] != digests[2]
