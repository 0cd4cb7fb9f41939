"""The settings as a model's keywords and attributes, which editors and `help` can list."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, NoReturn, ParamSpec

import numpy as np
import pandas as pd

from lexicon_abm._jit.compiling import is_ours
from lexicon_abm._utils.arrays import read_only
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.measures import Measure
from lexicon_abm.model.agent import LexiconAgent
from lexicon_abm.simulation.describing import describe
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.settings import DECLARATIONS, NAMES_IN_MESA, Settings, without_brackets

Keywords = ParamSpec("Keywords")


@dataclass(frozen=True, kw_only=True)
class ModelKeywords(Settings):
    """All that `LexiconModel` takes."""

    rng: Any = None
    episodes_per_step: int | None = None
    agent_class: type[LexiconAgent] = LexiconAgent
    measures: Iterable[str | Measure] = ()
    model_reporters: Mapping[str, Any] | None = None
    agent_reporters: Mapping[str, Any] | None = None


def takes_keywords_of(
    declared: Callable[Keywords, Any],
) -> Callable[[Callable[..., None]], Callable[Concatenate[Any, Keywords], None]]:
    """Give an `__init__` a signature that spells out the settings among its **kwargs."""

    def declare(init: Any) -> Any:
        *own, others = inspect.signature(init).parameters.values()
        every = inspect.signature(declared).parameters
        settings = [every[name] for name in DECLARATIONS]
        init.__signature__ = inspect.Signature([own[0], *settings, *own[1:], others])
        return init

    return declare


def _require_same(plan: Plan, name: str, value: Any) -> None:
    """A model may keep a copy of a setting, but only a fork would bring a new value to the game."""
    for setting, plain in without_brackets({name: value}).items():
        _require_same_value(plan, setting, plain)


def _require_same_value(plan: Plan, name: str, value: Any) -> None:
    given, chosen = getattr(plan.given, name), getattr(plan.settings, name)
    if value is given:
        return
    try:
        is_same = describe(value if value is None else DECLARATIONS[name].check(name, value)) in (
            describe(given),
            describe(chosen),
        )
    except LexiconError:
        is_same = False
    if not is_same:
        raise LexiconError(
            f"`{name}` is a setting, which is fixed once a model is built: pass it to "
            "LexiconModel, use `fork`, or give an attribute of your own another name."
        )


class _Fixed(dict[Any, Any]):
    """A setting's table, in which an edit would never reach the game. Its copies are plain."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise LexiconError("Settings are fixed once a model is built: give the change to `fork`.")

    __setitem__ = __delitem__ = __ior__ = _refuse
    update = pop = popitem = clear = setdefault = _refuse

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


class _FixedList(list[Any]):
    """Likewise."""

    __setitem__ = __delitem__ = __iadd__ = __imul__ = _Fixed._refuse
    append = extend = insert = remove = pop = clear = sort = reverse = _Fixed._refuse

    def __reduce__(self) -> Any:
        return list, (list(self),)


def _fixed_numbers(value: Any) -> Any:
    """A list or a table of which the game has its own copy."""
    if isinstance(value, pd.DataFrame):
        return pd.DataFrame(read_only(value.to_numpy()), *value.axes, copy=False)
    return _FixedList(map(_fixed_numbers, value)) if isinstance(value, list) else value


def _fixed(value: Any) -> Any:
    return _Fixed({k: _fixed(v) for k, v in value.items()}) if isinstance(value, dict) else value


def _is_its_own(model: Any, name: str, value: Any) -> bool:
    """Whether it is a subclass's attribute, such as a Mesa space, that cannot mean the setting."""
    if name not in NAMES_IN_MESA or is_ours(type(model)):
        return False
    if name == "space":
        return not isinstance(value, str | Path | list | np.ndarray | pd.DataFrame)
    return model.simulation.plan.settings.space is None


class _Setting:
    def __init__(self, name: str) -> None:
        self._name, self.__doc__ = name, DECLARATIONS[name].help

    def __get__(self, model: Any, kind: type | None = None) -> Any:
        if model is None:
            return self
        if self._name in vars(model):
            return vars(model)[self._name]
        if self._name in ("n_agents", "n_words"):  # agents come and go, and words are invented
            return getattr(model.simulation.game, self._name)
        value = getattr(model.simulation.plan.settings, self._name)
        if DECLARATIONS[self._name].read:
            return _fixed_numbers(value)
        return _fixed(value) if DECLARATIONS[self._name].kind in (dict, Mapping) else value

    def __set__(self, model: Any, value: Any) -> None:
        if "simulation" in vars(model) and not _is_its_own(model, self._name, value):
            _require_same(model.simulation.plan, self._name, value)
        else:
            vars(model)[self._name] = value


def require_no_other_values(model: Any) -> None:
    """What a subclass set before it was built must not pass for a setting that the game lacks."""
    plan = model.simulation.plan
    for name in DECLARATIONS.keys() - plan.idle:
        own = vars(model).get(name, inspect.getattr_static(type(model), name))
        is_a_value = name in vars(model) or not hasattr(own, "__get__")
        if is_a_value and own is not None and not _is_its_own(model, name, own):
            _require_same(plan, name, own)


if TYPE_CHECKING:
    SettingsAsAttributes = Settings
else:
    SettingsAsAttributes = type(
        "SettingsAsAttributes", (), {name: _Setting(name) for name in DECLARATIONS}
    )
