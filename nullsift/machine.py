"""The memory and the processors that this process may use, which in a container are not the host's."""

import math
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from nullsift.errors import NullsiftError

CGROUPS, OWN_CGROUP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# With less, the libraries abort the process while they load or start their threads.
LEAST_ADDRESS_SPACE = 3 << 30


def check_address_space() -> None:
    if (limit := _address_space()) < LEAST_ADDRESS_SPACE:
        raise NullsiftError(
            f"`ulimit -v` allows {limit / 2**30:.1f} GiB of address space, and {LEAST_ADDRESS_SPACE >> 30} GiB "
            "is needed, though little of it is memory in use. Raise it, or limit memory with a control group."
        )


def free_memory() -> int:
    """Bytes, within any control group's limit and that of `ulimit -v`."""
    free = [psutil.virtual_memory().available]
    for limit, usage in (("memory.max", "memory.current"), ("memory.limit_in_bytes", "memory.usage_in_bytes")):
        for folder in _cgroups(limit):
            with suppress(OSError, ValueError):
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                # Cached files give way.
                cached = sum(
                    int(counts.get(f"total_{kind}", counts.get(kind, 0))) for kind in ("active_file", "inactive_file")
                )
                free.append(int((folder / limit).read_text()) - int((folder / usage).read_text()) + cached)
    free.append(_address_space() - psutil.Process().memory_info().vms)
    return max(int(min(free)), 0)


def processor_quota() -> float:
    """How many processors a control group allows. Infinite where none sets a limit."""
    quotas = [math.inf]
    for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        for folder in _cgroups(files[0]):
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
                quotas += [math.ceil(quota / period)] * (quota > 0)
    return min(quotas)


def _address_space() -> int:
    if sys.platform == "linux" and (limit := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        return int(limit)
    return sys.maxsize


def _cgroups(file: str) -> list[Path]:
    """This process's control groups and their parents, of either version, that have this file."""
    folders = []
    with suppress(OSError):
        for _, controllers, path in (line.split(":", 2) for line in OWN_CGROUP.read_text().splitlines()):
            own = Path(path.lstrip("/"))
            folders += [CGROUPS / controllers / part for part in (own, *own.parents)]
    return [folder for folder in folders if (folder / file).exists()]
