"""What /proc says of a process that is still running."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bench.runner import Usage

# The second flag keeps the compiler's threads alive, and so their times on show.
JVM_FLAGS = ("-XX:+UseParallelGC", "-XX:-UseDynamicNumberOfCompilerThreads")
JIT_THREADS = ("C1 Compiler", "C2 Compiler")


@dataclass(frozen=True)
class Times:
    name: str
    user: float
    total: float


def parse_stat(text: str) -> Times:
    name, _, rest = text.partition("(")[2].rpartition(")")
    user, system = (int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in rest.split()[11:13])
    return Times(name, user, user + system)


def threads(pid: int) -> dict[str, Times]:
    """By their ids. One that has ended is no longer there."""
    found = {}
    for folder in Path(f"/proc/{pid}/task").glob("*"):
        with suppress(FileNotFoundError, ProcessLookupError):
            found[folder.name] = parse_stat((folder / "stat").read_text())
    return found


def _jvm_so_far(pid: int) -> Usage:
    whole = parse_stat(Path(f"/proc/{pid}/stat").read_text())
    compilers = [it for it in threads(pid).values() if it.name.startswith(JIT_THREADS)]
    jit = sum(it.total for it in compilers)
    peak = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    user = whole.user - sum(it.user for it in compilers)
    return Usage(whole.total - jit, int(peak[0]) * 1024, user, time.perf_counter(), jit)


def measure_jvm(pid: int, job: Callable[[], None]) -> Usage:
    """What a JVM uses while `job` lasts. The peak is that of its whole life."""
    before = _jvm_so_far(pid)
    job()
    after = _jvm_so_far(pid)
    return Usage(
        after.cpu_seconds - before.cpu_seconds,
        after.peak_bytes,
        after.user_seconds - before.user_seconds,
        after.wall_seconds - before.wall_seconds,
        after.jit_seconds - before.jit_seconds,
    )
