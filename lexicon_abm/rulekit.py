"""What rules and schedulers are written with. Every function works compiled and in Python."""

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._utils.checks import parameter
from lexicon_abm.game.by_counts import (
    known_object,
    random_live_word,
    strongest_object,
    strongest_word,
)
from lexicon_abm.game.chances import interpret_by, speak_by, with_chances
from lexicon_abm.game.exclusive import exclusive_word
from lexicon_abm.game.rows import (
    age,
    count,
    invent,
    keep_only,
    live_word,
    move,
    n_live,
    set_count,
    transfer,
)
from lexicon_abm.game.rule import Episode, Rule
from lexicon_abm.game.rule_state import State
from lexicon_abm.game.schedulers import random_member, random_partner
from lexicon_abm.game.state import NONE, Game
from lexicon_abm.game.stream import below, shared_uniform, uniform

__all__ = [
    "NONE",
    "Episode",
    "Game",
    "Rule",
    "State",
    "age",
    "below",
    "compilable",
    "count",
    "exclusive_word",
    "interpret_by",
    "invent",
    "keep_only",
    "known_object",
    "live_word",
    "move",
    "n_live",
    "parameter",
    "random_live_word",
    "random_member",
    "random_partner",
    "set_count",
    "shared_uniform",
    "speak_by",
    "strongest_object",
    "strongest_word",
    "transfer",
    "uniform",
    "with_chances",
]
