"""How many cores and how much memory this process may use, in a container or Slurm job too."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

from genebraid.core.errors import InputError

CGROUP_ROOT = Path("/sys/fs/cgroup")
CGROUP_MEMBERSHIP = Path("/proc/self/cgroup")
# Imports and figures make millions of small objects, which Python would check over and over.
OBJECTS_PER_COLLECTION = 100_000
_UNITS = {"k": 1, "m": 2, "g": 3, "t": 4}


def _cgroup_numbers(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in `files`, for each group above this process that sets a limit in them."""
    if not CGROUP_MEMBERSHIP.exists():
        return
    for line in CGROUP_MEMBERSHIP.read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            paths = [CGROUP_ROOT / controllers / folder / name for name in files]
            if all(path.exists() for path in paths):
                words = [word for path in paths for word in path.read_text().split()]
                if all(word.isdigit() for word in words):
                    yield [int(word) for word in words]


def _slurm(name: str) -> int:
    value = os.environ.get(f"SLURM_{name}", "")
    return int(value) if value.isdigit() else 0


def usable_cores(threads: int | None = None) -> int:
    """`threads` if given, else every core that this process is allowed."""
    if threads is not None:
        if threads < 1:
            raise InputError(f"--threads must be at least 1, not {threads}.")
        return threads
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [
        *_cgroup_numbers("cpu", "cpu.max"),
        *_cgroup_numbers("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    limits = [allowed, _slurm("CPUS_PER_TASK"), *(math.ceil(q / period) for q, period in quotas)]
    return min((limit for limit in limits if limit), default=1)


def usable_memory(memory: str | int | None = None) -> int:
    """Bytes: `memory` (such as "4GB") if given, else 80% of what this process is allowed."""
    if isinstance(memory, int):
        return memory
    if memory is not None:
        size = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([kmgt])(i?)b?", memory.strip().lower())
        if size is None:
            raise InputError(f"--memory needs a size with a unit, such as 4GB, not {memory!r}.")
        return int(float(size[1]) * (1024 if size[3] else 1000) ** _UNITS[size[2]])
    import psutil

    limits = [
        psutil.virtual_memory().total,
        _slurm("MEM_PER_NODE") * 2**20,
        _slurm("MEM_PER_CPU") * 2**20 * (_slurm("CPUS_ON_NODE") or 1),
        *(limit for (limit,) in _cgroup_numbers("memory", "memory.max")),
        *(limit for (limit,) in _cgroup_numbers("memory", "memory.limit_in_bytes")),
    ]
    return int(0.8 * min(limit for limit in limits if limit))


def require_memory(needed: int, limit: int, job: str) -> None:
    if needed > limit:
        raise InputError(
            f"{job} needs about {needed / 1e9:.2f} GB of memory, and the limit is "
            f"{limit / 1e9:.2f} GB. Raise --memory, or use a larger machine."
        )
