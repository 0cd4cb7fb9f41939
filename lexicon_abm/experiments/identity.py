"""What identifies a setting: its key in a store, and its runs' seeds."""

from collections.abc import Mapping

from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.simulation.describing import Cell, digest
from lexicon_abm.simulation.settings import DEFAULTS

_NOT_IN_SEEDS = ("until", "max_episodes", "episodes_per_step", "engine", "burn_in")
# The value that `resolve` gives a setting that is left out. If it fills in a new setting's
# default, that must be listed here, or it would change every key and seed.
_RESOLVED = DEFAULTS | {
    "speaker": "strongest",
    "hearer": "strongest",
    "engine": "compiled",
}


class SettingIdentity:
    """A setting's `key`, and its samples' seeds.

    Settings that differ only in when they stop or pause, or in their engine, share their seeds.
    Defaults are left out, so that a new option changes no key; but not for a user's model class,
    which may have others.
    """

    def __init__(self, study_seed: int, columns: Mapping[str, Cell], *, own_model: bool = False):
        if columns.get("rule") == "naming-game" and not own_model:  # it had no option at first
            columns = {n: v for n, v in columns.items() if (n, v) != ("rule_options.beta", 1)}
        kept = {
            name: int(value) if isinstance(value, float) and value.is_integer() else value
            for name, value in columns.items()
            if own_model or not (name in DEFAULTS and value in (DEFAULTS[name], _RESOLVED[name]))
        }
        if isinstance(graph := kept.get("graph"), str):
            kept["graph"] = graph.rpartition("#")[2]  # its content, whatever its file is called
        self.key = "s" + digest(sorted(kept.items()))  # the letter keeps spreadsheets off "12e34"
        game = sorted(item for item in kept.items() if item[0] not in _NOT_IN_SEEDS)
        self._base = derive_seed(study_seed, digest(game))

    def seed(self, sample: int) -> int:
        return derive_seed(self._base, sample)
