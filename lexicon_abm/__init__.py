"""How vocabularies emerge and are learned: language games for Mesa, at compiled speed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lexicon_abm.version import VERSION

if TYPE_CHECKING:
    from lexicon_abm.agents import LexiconAgent
    from lexicon_abm.errors import LexiconError, UnusedSettingWarning
    from lexicon_abm.experiments.results import load_results, load_trajectories
    from lexicon_abm.experiments.samples import run_samples
    from lexicon_abm.experiments.study import Study
    from lexicon_abm.experiments.summary import summarize
    from lexicon_abm.experiments.sweeps import sweep
    from lexicon_abm.game.jit import compilable
    from lexicon_abm.game.rule import Episode, Rule
    from lexicon_abm.model import LexiconModel
    from lexicon_abm.networks.files import read_network
    from lexicon_abm.settings import Settings

__version__ = VERSION
__all__ = [
    "Episode",
    "LexiconAgent",
    "LexiconError",
    "LexiconModel",
    "Rule",
    "Settings",
    "Study",
    "UnusedSettingWarning",
    "compilable",
    "load_results",
    "load_trajectories",
    "read_network",
    "run_samples",
    "summarize",
    "sweep",
]

# Imported on first use, so that the command line starts without Mesa or Numba.
_HOMES = {
    "read_network": "networks.files",
    "Study": "experiments.study",
    "load_results": "experiments.results",
    "load_trajectories": "experiments.results",
    "summarize": "experiments.summary",
    "sweep": "experiments.sweeps",
    "Episode": "game.rule",
    "LexiconAgent": "agents",
    "LexiconError": "errors",
    "LexiconModel": "model",
    "Rule": "game.rule",
    "Settings": "settings",
    "UnusedSettingWarning": "errors",
    "compilable": "game.jit",
    "run_samples": "experiments.samples",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
