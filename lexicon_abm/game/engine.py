"""Running a user's functions on the run's `engine`, compiled or Python, whoever calls them.

Numba and Python give some code different meanings. So a plan wraps each of a user's functions
once, and the loop, agents' methods, measures and fits all reach it through that wrapper.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from lexicon_abm._jit.compile_errors import blame
from lexicon_abm._jit.compiling import Compiled, Engine, Wrapped, is_rehearsing, plain_function
from lexicon_abm._jit.intrinsics import NO_GUESS, borrowed
from lexicon_abm._jit.option_table import option_table
from lexicon_abm._jit.user_code import assemble, is_all_ours
from lexicon_abm._utils.arrays import read_only
from lexicon_abm.game.chances import Chooser, Declared, draws_by_chances
from lexicon_abm.game.rule import FUNCTIONS, Episode, Rule
from lexicon_abm.game.state import Game


def _typed_as_in_the_loop(argument: Any) -> Any:
    """So that a function is compiled once, whatever types of number Python passes to it."""
    if isinstance(argument, Episode):
        *whole, others_agree, reward = argument._replace(context=np.asarray(argument.context))
        typed = map(_typed_as_in_the_loop, whole)
        return Episode._make([*typed, bool(others_agree), float(reward)])
    if isinstance(argument, np.ndarray):  # a context
        return read_only(argument.astype(np.int64))
    return int(argument) if isinstance(argument, Integral) or argument is NO_GUESS else argument


def _calling(function: Callable[..., Any]) -> Callable[[Game, tuple[Any, ...]], Any]:
    def call(game: Game, arguments: tuple[Any, ...]) -> Any:
        return function(borrowed(game), *arguments)

    return call


@dataclass(frozen=True)
class UsersFunction(Wrapped):
    """A user's function, whose first argument is the game, and the engine that it must run on."""

    given: Any
    engine: Engine

    @property
    def function(self) -> Any:
        return self.given

    def __call__(self, game: Game, *arguments: Any) -> Any:
        alone = _compiled_alone(self)  # which also refuses other random numbers, on either engine
        if self.engine == "python" or is_rehearsing():
            return self.given(game, *arguments)
        if len(game.options_by_kind) > 1:  # machine code reads the first row
            game = game._replace(options_by_kind=option_table([game.options]))
        try:
            return alone(game, tuple(map(_typed_as_in_the_loop, arguments)))
        except Exception as error:
            owner = f"function {self.given.__name__}"
            blame(owner, error, lambda: self.given(copy.deepcopy(game), *arguments))


class _UsersChances(UsersFunction):
    def __call__(self, game: Game, *arguments: Any) -> Any:
        """In double precision, in which the compiled loop sums them."""
        return np.array(super().__call__(game, *arguments), float)


@lru_cache(maxsize=256)
def _compiled_alone(function: UsersFunction) -> Compiled:
    return assemble(_calling, function)


def on_engine(function: Any, engine: Engine, kind: type[UsersFunction] = UsersFunction) -> Any:
    """Wrap a user's function, and keep what is declared about it. One of ours stays as it is."""
    if isinstance(function, Chooser) and callable(function.chances):
        function = replace(function, chances=on_engine(function.chances, engine, _UsersChances))
    if draws_by_chances(function):
        return function
    if isinstance(function, Declared):
        return replace(function, given=on_engine(function.given, engine, kind))
    return function if is_all_ours(function) else kind(plain_function(function), engine)


def is_users(rule: Rule) -> bool:
    """Whether any of its functions that could be compiled is a user's."""
    functions = [getattr(rule, name) for name in FUNCTIONS]
    functions += filter(callable, (rule.speak.chances, rule.interpret.chances))
    return not all(map(is_all_ours, functions))


def rule_on_engine(rule: Rule, engine: Engine) -> Rule:
    return replace(rule, **{name: on_engine(getattr(rule, name), engine) for name in FUNCTIONS})
