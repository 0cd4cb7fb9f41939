"""Checking that Numba has the private parts that we override or call.

A method that overrides nothing is never called, and Python does not say so. Each module that uses
such parts therefore lists them with `require`, and cannot be imported if one is missing.
"""

import inspect
from typing import Any

import numba

TESTED_VERSIONS = "numba>=0.62.1,<0.69"  # as in setup.cfg


def _takes(method: Any, n_arguments: int) -> bool:
    try:
        inspect.signature(method).bind(*[None] * n_arguments)
    except TypeError:
        return False
    return True


def require(owner: Any, *members: str) -> None:
    """Raise ImportError unless this module, class or object of Numba's has all the members.

    A member is a name, or a call such as "compile(arguments, returned)", which must also accept
    so many arguments.
    """
    for member in members:
        name, is_call, rest = member.partition("(")
        n_arguments = len(rest.replace(",", " ").rstrip(")").split())
        if not hasattr(owner, name) or (is_call and not _takes(getattr(owner, name), n_arguments)):
            owners_name = getattr(owner, "__name__", type(owner).__name__)
            raise ImportError(f"Numba {numba.__version__} has no {owners_name}.{member}")
