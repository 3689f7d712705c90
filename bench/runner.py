"""Runs a program, and says what it used."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Self

ROOT = Path(__file__).resolve().parents[1]
WEIR = Path(os.environ.get("WEIR_BINARY") or ROOT / "build" / "weir").absolute()
PROGRAMS = ROOT / "build" / "bench" / "baselines"
SCRIPTS = ROOT / "bench" / "workloads"
TIMEOUT_SECONDS = 900


class BenchError(Exception):
    """A program failed or wrote the wrong output, so its figures mean nothing."""


def say(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr)


@dataclass(frozen=True)
class Usage:
    """Of one process, with all its threads. A JVM's compiler threads count only in `jit_seconds`."""

    cpu_seconds: float  # user and system
    peak_bytes: int
    user_seconds: float = 0
    wall_seconds: float = 0
    jit_seconds: float = 0

    @classmethod
    def parse(cls, printed: str) -> Self:
        """From text that ends in what the program `measure` printed."""
        user, total, kibibytes = map(int, printed.split()[-3:])
        return cls(total / 1e6, kibibytes * 1024, user / 1e6)


def measure_command(*command: str | Path) -> Usage:
    start = time.perf_counter()
    run = subprocess.run(
        [PROGRAMS / "measure", *command], capture_output=True, text=True, check=False, timeout=TIMEOUT_SECONDS
    )
    wall = time.perf_counter() - start
    if run.returncode != 0:
        raise BenchError(f"{command[0]} ended with status {run.returncode}:\n{run.stderr}")
    return replace(Usage.parse(run.stdout), wall_seconds=wall)


def empty_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)


def measure_program(out: Path, *command: str | Path) -> Usage:
    """Empties the folder `out` first."""
    empty_folder(out)
    return measure_command(*command)


def cpu_cell(runs: list[Usage], events: int) -> str:
    each = [run.cpu_seconds / events * 1e6 for run in runs]
    return f"{median(each):.3f} ({min(each):.3f}-{max(each):.3f})"
