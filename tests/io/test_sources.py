"""An edit that a user's code can reach changes its digest, and nothing else does."""

import runpy
import sys

import pytest

from lexicon_abm._io.sources import source_digest

HEAD = """
import dataclasses, enum, functools, re, types, numba, networkx as nx, numpy as np, pandas as pd
from lexicon_abm import Rule
"""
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
    "a rule's function": "mine = Rule(name='r', learn_as_hearer=lambda game, episode: $)",
    "one of two lambdas": "mine = [lambda now: 1, lambda now: 2][$ - 1]",
    "a dataclass": "@dataclasses.dataclass\nclass C:\n  k: int = 1\nmine = C($)",
    "a parameter": "class C:\n  def __init__(self, k): self.k = k\nmine = C($)",
    "a first value": "class mine:\n  k = $\n  def step(self): self.k += 1",
    "code with no source": "exec('def mine(now): return $')",
    "a later number with no source": "exec('def mine(now): return 7 * now + $')",
    "a slice with no source": "exec('def mine(now): return 7 * now[$:]')",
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


def code_of(source, folder):
    (folder / "own.py").write_text(HEAD + source)
    return runpy.run_path(str(folder / "own.py"), run_name="own")["mine"]


def digest_of(source, folder):
    return source_digest(code_of(source, folder))


@pytest.mark.parametrize("source", EDITS.values(), ids=EDITS)
def test_an_edit_is_noticed(source, tmp_path):
    first, again, edited = (digest_of(source.replace("$", k), tmp_path) for k in "112")
    assert first == again != edited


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
        digests.append(digest_of(source, tmp_path))
        del sys.modules["beside"]
    assert digests[0] == digests[1] != digests[2]


def test_layout_comments_and_other_lines_do_not_count(tmp_path):
    before = "samples = 20\ndef mine(now):\n  samples = now.samples\n  return samples+1"
    after = (
        "samples = 40\n\n\ndef mine(now: object) -> int:\n    'Why.'\n"
        "    samples = now.samples  # how\n    return (samples\n + 1)"
    )
    assert digest_of(before, tmp_path) == digest_of(after, tmp_path)
    assert digest_of(before, tmp_path) != digest_of(before.replace("+", "-"), tmp_path)


@pytest.mark.parametrize(
    "source",
    [
        "LOG = []\ndef mine(): LOG.append(1)",
        "LOG = []\ndef note(): LOG.append(1)\ndef mine(): return len(LOG), note()",
        "SEEN = {'calls': 0}\ndef mine(): SEEN['calls'] += 1",
        "calls = 0\ndef mine():\n  global calls\n  calls += 1",
        "def make(n):\n  def mine():\n    nonlocal n\n    n += 1\n  return mine\nmine = make(0)",
        "class mine:\n  log = []\n  def __init__(self): self.log.append(1)",
        "class mine:\n  n = 0\n  def __init__(self): mine.n += 1",
        "class C:\n  n = 0\n  def __call__(self): self.n += 1\nmine = C()",
    ],
)
def test_what_the_code_fills_as_it_runs_does_not_count(source, tmp_path):
    mine = code_of(source, tmp_path)
    before = source_digest(mine)
    mine()
    assert source_digest(mine) == before


def test_the_digest_is_the_same_on_every_python(tmp_path):
    source = """
K = {"a": (1, 2.5), "b": np.arange(3, dtype="int64")}
@dataclasses.dataclass(frozen=True)
class C:
    k: int = 1
    def get(self): return f"{self.k:>{K['a'][0]}}", [k for k in K if k]
def mine(now, *, made=C(2)): return made.get(), np.mean(now)
"""
    assert digest_of(source, tmp_path) == "9e4660f4f07fd910"


RELEASED = {  # Python 3.14 compiles each otherwise
    "class mine:\n  k: T = 1": "49378c858d04a38d",
    "def mine(x: T, y: np.ndarray = None) -> T: return x": "4e10ddee6f3b30f1",
    "def mine(x):\n  y: T = x\n  return y": "64472ee906ea7064",
    "def mine(x):\n  def g(y: T): return y\n  return g": "5d08e0189fb72ee2",
    "U = int | None\ndef mine(x): return isinstance(x, U)": "cee3af2c0fe0c3cc",
    "mine = [lambda n: n * 2 + 300 - 0.5, lambda n: max(0, 1 - n)]": "4eb2e4e5f5f81edd",
    "mine = [lambda n: n[1:3] + n[:, 0], lambda n: n[-1] + n[::2]]": "f94affb9ddf242e5",
    "exec('def mine(n):\\n \"Why.\"\\n return 5 * n + 1')": "f2a0ba8a392d1279",
}


@pytest.mark.parametrize(("source", "digest"), RELEASED.items())
def test_annotations_and_constants_have_their_released_digests(source, digest, tmp_path):
    assert digest_of("T = float\n" + source, tmp_path) == digest
