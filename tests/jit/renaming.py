"""A Numba that works as before, but calls one of its parts by another name."""

import sys
from types import CodeType, FunctionType


def _renamed(code, old, new):
    names = tuple(new if name == old else name for name in code.co_names)
    constants = (_renamed(c, old, new) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_names=names, co_consts=tuple(constants))


def _functions_in(member):
    inner = [getattr(member, name, None) for name in ("__func__", "fget", "__wrapped__")]
    return [function for function in (member, *inner) if isinstance(function, FunctionType)]


def rename(old, patch, keep_old=False, also_ours=False):
    """Rename it in the modules of Numba that are loaded, where it is defined and where it is used.

    With `keep_old` the old name stays too, unused. With `also_ours` our shortcuts follow suit.
    """
    new = f"{old}_renamed"
    homes = ("numba.", "lexicon_abm._jit.backend.shortcuts.") if also_ours else ("numba.",)
    modules = [module for name, module in sys.modules.items() if name.startswith(homes)]
    members = [member for module in modules for member in vars(module).values()]
    classes = {m for m in members if isinstance(m, type) and m.__module__.startswith(homes)}
    for owner in (*modules, *classes):
        for name, member in list(vars(owner).items()):
            if isinstance(member, FunctionType | classmethod | staticmethod | property):
                for function in _functions_in(member):
                    code = function.__code__
                    is_numbas = function.__globals__["__name__"].startswith(homes)
                    if is_numbas and (changed := _renamed(code, old, new)) != code:
                        patch.setattr(function, "__code__", changed)
            if name == old:
                patch.setattr(owner, new, member, raising=False)
                if not keep_old:
                    patch.delattr(owner, old)
