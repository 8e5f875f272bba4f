"""How much memory there is, and how much this process holds."""

import gc
import re
import sys
from contextlib import suppress
from pathlib import Path

from hetnet.core.errors import InputError

GIB = 2**30
_ARENA_MAX = -8
_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?([mgt])(?:i?b)?")


def size_in_bytes(size: str) -> float:
    """A size as `--memory` takes it.

    >>> size_in_bytes("4g") / GIB, size_in_bytes("512MB") / GIB
    (4.0, 0.5)
    """
    if not (found := _SIZE.fullmatch(str(size).strip().lower())):
        raise InputError(f"{size!r} is no size of memory", cure="Write it like 4g or 800m.")
    return float(found[1]) * 1024 ** "kmgt".index(found[2]) * 1024


def resident_memory() -> int:
    import psutil

    return psutil.Process().memory_info().rss


def usable_memory() -> float:
    """What this process may hold: the least that the machine, a cgroup or a ulimit allows."""
    import psutil

    process = psutil.Process()
    held = process.memory_info()
    limits: list[float] = [held.rss + psutil.virtual_memory().available, *_limits_of_cgroups()]
    if sys.platform == "linux":
        for kind, used in ((psutil.RLIMIT_AS, held.vms), (psutil.RLIMIT_DATA, held.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                # These also count what threads and allocators reserve and never touch.
                limits.append(held.rss + 0.6 * (limit - used))
    return min(limits)


def trim_memory() -> None:
    """Give back to the system what a finished stage has left, for the next one's allocator."""
    import ctypes

    from hetnet.core.arrow import release_memory

    gc.collect(1)
    release_memory()
    if sys.platform == "linux":
        with suppress(AttributeError):  # Only glibc has it.
            ctypes.CDLL(None).malloc_trim(0)


def share_heap() -> None:
    """Let threads reuse what others have freed. With glibc, each would keep a heap of its own."""
    import ctypes

    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_ARENA_MAX, 1)


def _limits_of_cgroups(root: Path = Path("/")) -> list[int]:
    """Of this process's group and those above it, in either version of the interface."""
    limits = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers in ("", "memory"):
                own = Path(group.lstrip("/"))
                name = "memory.limit_in_bytes" if controllers else "memory.max"
                for folder in (own, *own.parents):
                    with suppress(OSError, ValueError):
                        file = root / "sys/fs/cgroup" / controllers / folder / name
                        limits.append(int(file.read_text()))
    return limits
