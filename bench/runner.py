"""Runs one workload with weir and with its baseline, and checks what both wrote."""

import shutil
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Self

from bench import generate, verify

ROOT = Path(__file__).resolve().parents[1]
WEIR = ROOT / "build" / "weir"
PROGRAMS = ROOT / "build" / "bench" / "baselines"
SCRIPTS = ROOT / "bench" / "workloads"
SCALE = 10


class BenchError(Exception):
    """A program failed or wrote the wrong output, so its figures mean nothing."""


@dataclass(frozen=True)
class Workload:
    """`name` also names its script, its baseline and its answer in verify.py."""

    name: str
    inputs: tuple[str, ...]  # files, each named after its topic
    thinning: tuple[int, ...] = (1,)  # each file has one line for so many events
    rejects_topic: str | None = None  # where every input that is not in the results must go
    max_cpu_ratio: float | None = None  # to its baseline
    shortcuts: tuple[str, ...] = ()  # further baselines that do less than the job, and so set no target
    has_state: bool = False
    # The results of so many copies of a folder's input, if each copy does not give the same number.
    count_in_copies: Callable[[Path, int], int] | None = None

    @property
    def baselines(self) -> tuple[str, ...]:
        return (self.name, *self.shortcuts)


WORKLOADS = [
    Workload("validate", ("input-messages.jsonl",), rejects_topic="invalid-messages", max_cpu_ratio=2),
    Workload("filter", ("events.jsonl",), max_cpu_ratio=2, shortcuts=("filter_unchecked",)),
    Workload("split", ("orders.jsonl",)),
    Workload("standardize", ("web-payments.jsonl", "app-payments.jsonl", "till-payments.csv"), (3, 3, 3)),
    Workload("window", ("events.jsonl",), has_state=True),
    Workload("join", ("events.jsonl", "external_data.jsonl"), (1, 10), has_state=True),
    Workload("rises", ("events.jsonl",), has_state=True, count_in_copies=verify.count_rises),
    Workload("drop", ("events.jsonl",), has_state=True),
]


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    peak_bytes: int

    @classmethod
    def parse(cls, printed: str) -> Self:
        """From text that ends in what the program `measure` printed."""
        microseconds, kibibytes = printed.split()[-2:]
        return cls(int(microseconds) / 1e6, int(kibibytes) * 1024)


def measure_program(out: Path, *command: str | Path) -> Usage:
    """Empties the folder `out` first."""
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    run = subprocess.run([PROGRAMS / "measure", *command], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise BenchError(f"{command[0]} ended with status {run.returncode}:\n{run.stderr}")
    return Usage.parse(run.stdout)


def cpu_cell(runs: list[Usage], events: int) -> str:
    each = [run.cpu_seconds / events * 1e6 for run in runs]
    return f"{median(each):.3f} ({min(each):.3f}-{max(each):.3f})"


@dataclass(frozen=True)
class Result:
    weir: list[Usage]
    baselines: dict[str, list[Usage]]
    weir_scaled: Usage  # on SCALE times the input


class Runner:
    def __init__(self, workload: Workload, sources: list[Path], scratch: Path) -> None:
        self._workload = workload
        self._sources = sources
        self._scratch = scratch
        self._out = scratch / "out"
        self._results = self._out / "results.jsonl"
        self._rejects = self._out / f"{workload.rejects_topic or 'rejects'}.jsonl"
        self._events = sum(map(_count_lines, sources))
        self._want: Counter[str] = verify.expected(workload.name, sources[0].parent)
        self._verified: set[bytes] = set()

    def run(self, repeats: int) -> Result:
        weir = []
        baselines: dict[str, list[Usage]] = {name: [] for name in self._workload.baselines}
        # In turns, so that a busy spell of the machine falls on all.
        for _ in range(repeats):
            weir.append(self._run_weir(self._sources))
            self._verify("weir")
            for name, runs in baselines.items():
                runs.append(self._run_baseline(name))
                self._verify(f"the baseline {name}")
        return Result(weir, baselines, self._run_scaled())

    def _run_weir(self, sources: list[Path]) -> Usage:
        script = SCRIPTS / f"{self._workload.name}.sql"
        files = [f"--input={source.stem}={source}" for source in sources] + [
            f"--output=results={self._results}"
        ]
        return measure_program(self._out, WEIR, "run", script, *files, "--output-dir", self._out)

    def _run_baseline(self, name: str) -> Usage:
        program = PROGRAMS / f"{name}_baseline"
        return measure_program(self._out, program, *self._sources, self._results, self._rejects)

    def _run_scaled(self) -> Usage:
        scaled = [self._scratch / source.name for source in self._sources]
        for source, copies in zip(self._sources, scaled, strict=True):
            with copies.open("wb") as out:
                for copy in range(SCALE):
                    with source.open("rb") as part:
                        while some := b"".join(part.readlines(2**20)):
                            # A window would find a plain copy late.
                            out.write(generate.later(some, copy) if self._workload.has_state else some)
        usage = self._run_weir(scaled)
        self._check_counts("weir", SCALE)
        return usage

    def _verify(self, who: str) -> None:
        if found := verify.new_differences(self._want, self._results, self._verified):
            raise BenchError("\n".join([f"{self._workload.name}: {who} wrote the wrong results", *found]))
        self._check_counts(who, 1)

    def _check_counts(self, who: str, copies: int) -> None:
        counts = {self._results: self._want.total() * copies}
        if copies > 1 and self._workload.count_in_copies:
            counts[self._results] = self._workload.count_in_copies(self._sources[0].parent, copies)
        if self._workload.rejects_topic:
            counts[self._rejects] = (self._events - self._want.total()) * copies
        for path, count in counts.items():
            if (got := _count_lines(path)) != count:
                name = self._workload.name
                raise BenchError(f"{name}: {who} wrote {got} lines to {path.name}, not {count}")


def _count_lines(path: Path) -> int:
    return sum(1 for _ in verify.lines(path)) if path.exists() else 0
