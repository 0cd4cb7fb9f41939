"""Building blocks for rules and schedulers. Every function works compiled and in plain Python.

An agent has a count for each object and word. Its *row* for an object holds that object's counts,
and a word is *live* in a row while its count is above zero. Agents, objects and words are numbered
from 0, and these functions check their indices. They never change a committed agent's counts.

Unless `engine` is "python", a rule's functions are compiled by Numba, which has these consequences:

- Compiled code keeps the value that a global had, so changing one is refused. Use an option.
- A helper from an installed package needs the decorator `compilable`.
- Integers have 64 bits. Where an operator would give another result than Python's, the run stops
  and names the line. Write `float(...)` around the base in `count(...) ** 6` or `n ** -1`,
  `int(...)` around one of two comparisons that are added, and `not` for `~`.
- Dividing by zero stops the run, also where NumPy would give NaN.
- A negative argument is no index, since it may be the missing guess `NONE`.
- Options and the context are read-only. For a rate that changes with time, use `age`.

Some code has one meaning compiled and another in Python. `check_rule` reports it if it shows:

- `np.argsort` orders ties differently, unless it is given `kind="mergesort"`.
- `x[1:] += x[:-1]` reads cells that it has just written. Copy the right side.
- `round(x, 2)` can round a half the other way.
- Types such as `uint8` and `float32` are widened before arithmetic. In Python they are not, and
  whole numbers from an array overflow as NumPy's do.
- NumPy's functions, such as `np.exp` and `sum`, can differ in the last digit, so compare their
  results with a tolerance.
"""

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import parameter
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.game.by_counts import (
    known_object,
    random_live_word,
    strongest_object,
    strongest_word,
)
from lexicon_abm.game.chances import (
    Chooser,
    draw_index,
    draw_object,
    interpret_by,
    speak_by,
    total_weight,
    with_chances,
)
from lexicon_abm.game.declared_state import State
from lexicon_abm.game.exclusive import exclusive_word
from lexicon_abm.game.links import random_member, random_partner
from lexicon_abm.game.meanings import similarity, utility, word_cost
from lexicon_abm.game.rows import (
    add_word,
    age,
    count,
    holds_word,
    invent,
    keep_only,
    live_word,
    move,
    n_live,
    set_count,
    swap,
    transfer,
)
from lexicon_abm.game.rule import Episode, IgnoringTheGuess, Rule
from lexicon_abm.game.situation import context_of, group_of, n_neighbors, neighbor, partner_of
from lexicon_abm.game.state import NONE, Game
from lexicon_abm.game.stream import below, shared_uniform, uniform

__all__ = [
    "NONE",
    "Chooser",
    "Episode",
    "Floats",
    "Game",
    "IgnoringTheGuess",
    "Int64s",
    "LexiconError",
    "Rule",
    "State",
    "add_word",
    "age",
    "at",
    "below",
    "compilable",
    "context_of",
    "count",
    "draw_index",
    "draw_object",
    "exclusive_word",
    "group_of",
    "holds_word",
    "interpret_by",
    "invent",
    "keep_only",
    "known_object",
    "live_word",
    "move",
    "n_live",
    "n_neighbors",
    "neighbor",
    "parameter",
    "partner_of",
    "progress_bar",
    "random_live_word",
    "random_member",
    "random_partner",
    "set_count",
    "shared_uniform",
    "similarity",
    "speak_by",
    "strongest_object",
    "strongest_word",
    "swap",
    "total_weight",
    "transfer",
    "uniform",
    "utility",
    "with_chances",
    "word_cost",
]
