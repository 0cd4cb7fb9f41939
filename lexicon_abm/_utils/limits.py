"""Refusing, before anything is allocated, what cannot fit in memory or would never end."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from lexicon_abm._utils.errors import LexiconError

MAX_REPEATS = 10**6
"""The most shuffles, or runs of a learner or a rule, that one estimate may rest on."""

_NOT_WORTH_ASKING = 2**24
_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def _cgroup_caps() -> Iterator[int]:
    """The caps on this process's control group and on those above it, as Slurm and Docker set."""
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers:
                root, name = _CGROUPS, "memory.max"
            elif "memory" in controllers.split(","):  # version 1
                root, name = _CGROUPS / "memory", "memory.limit_in_bytes"
            else:
                continue
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # there is none, or it is "max"
                    yield int((root / folder / name).read_text())


def available_memory() -> int:
    """The bytes that this process can still take: free memory, within any cap set on it."""
    room = [int(psutil.virtual_memory().available)]
    if sys.platform == "linux":
        process = psutil.Process()
        cap = process.rlimit(psutil.RLIMIT_AS)[0]
        if cap != psutil.RLIM_INFINITY:
            room.append(cap - process.memory_info().vms)
        room += [cap - process.memory_info().rss for cap in _cgroup_caps()]
    return min(room)


def require_memory(n_bytes: float, what: str, fix: str) -> None:
    if n_bytes > _NOT_WORTH_ASKING and n_bytes > (room := available_memory()):
        raise LexiconError(
            f"{what} would take {n_bytes / 1e9:,.1f} GB of memory and {room / 1e9:,.1f} GB is "
            f"free: {fix}."
        )
