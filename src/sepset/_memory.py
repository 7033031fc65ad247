"""Refusing a run that cannot fit, before it starts."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sepset._errors import InputError

_ALWAYS_FITS = 1 << 28
_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# For each version of Linux's control groups: the folder, the limit, the use, and the prefix of its parts.
_VERSIONS = {
    "": ("", "memory.max", "memory.current", ""),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


def require_memory(size: float, job: str, remedy: str) -> None:
    if size <= _ALWAYS_FITS:
        return
    import psutil

    machine = psutil.virtual_memory().available, ""
    free, under = min([machine, *_room_in_container(), *_room_under_ulimit()])
    if size > free:
        room = f"{max(free, 0) / 1e9:,.1f} GB is free{under}"
        raise InputError(f"{job} needs about {size / 1e9:,.1f} GB, and {room}. {remedy}")


def _room_in_container() -> Iterator[tuple[int, str]]:
    """The limit of each control group above this process holds too, and a container sees only the top."""
    try:
        entries = [line.split(":", 2) for line in _OWN_GROUPS.read_text().splitlines()]
    except OSError:
        return
    for _, controller, own in entries:
        if controller not in _VERSIONS:
            continue
        top, limit, use, prefix = _VERSIONS[controller]
        group = Path(own.lstrip("/"))
        for folder in (_GROUPS / top / part for part in (group, *group.parents)):
            with contextlib.suppress(OSError, ValueError):  # no such group, or "max"
                room = int((folder / limit).read_text()) - int((folder / use).read_text())
                yield room + _cached_files(folder, prefix), " under this container's or job's limit"


def _cached_files(folder: Path, prefix: str) -> int:
    """They count as used, but the system lets go of them when it needs to."""
    with contextlib.suppress(OSError):
        parts = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
        return sum(int(parts.get(f"{prefix}{state}_file", 0)) for state in ("active", "inactive"))
    return 0


def _room_under_ulimit() -> Iterator[tuple[int, str]]:
    if sys.platform == "linux":  # other systems have no such limits, or do not enforce them
        import resource

        import psutil

        used = psutil.Process().memory_info()
        for kind, size in ((resource.RLIMIT_AS, used.vms), (resource.RLIMIT_DATA, used.data)):
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                yield limit - size, " under this process's ulimit"


def memory_order(columns: Sequence[Any]) -> list[int]:
    """The positions of these arrays, as they lie. Views of one row-major array read far faster so."""
    if all(values.flags.contiguous for values in columns):
        return list(range(len(columns)))
    addresses = [values.__array_interface__["data"][0] for values in columns]
    return sorted(range(len(columns)), key=addresses.__getitem__)
