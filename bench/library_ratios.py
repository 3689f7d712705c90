"""Runs a workload as SQL and as a program that uses the library, and checks what both wrote."""

from dataclasses import dataclass
from statistics import median

from bench.runner import ROOT, WORKLOADS, Runner, Usage, measure_program

PROGRAMS = ROOT / "build" / "bench" / "library"
SHARED = [workload for workload in WORKLOADS if workload.name in ("filter", "window")]
MAX_RATIO = 1


@dataclass(frozen=True)
class Comparison:
    library: list[Usage]
    sql: list[Usage]

    @property
    def ratio(self) -> float:
        return median(run.cpu_seconds for run in self.library) / median(run.cpu_seconds for run in self.sql)


class LibraryRunner(Runner):
    def compare(self, repeats: int) -> Comparison:
        program = PROGRAMS / f"{self._workload.name}_program"
        files = [f"--input={source.stem}={source}" for source in self._sources]
        files += [f"--output=results={self._results}", f"--output-dir={self._out}"]
        comparison = Comparison([], [])
        for _ in range(repeats):
            comparison.sql.append(self._run_weir(self._sources))
            self._verify("weir")
            comparison.library.append(measure_program(self._out, program, *files))
            self._verify("the library's program")
        return comparison
