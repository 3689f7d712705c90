"""What a section of the benchmark is, and what it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from bench.catalog import Workload

# What JSON can hold.
type Figures = dict[str, Any]
type Table = list[list[str]]
# Each part is measured, and saved under its name, whether or not the others fail.
type Parts = Mapping[str, Callable[[], Figures]]


@dataclass(frozen=True)
class Context:
    events: int
    runs: int
    warm_up_seconds: float
    workloads: list[Workload]
    with_jvms: bool
    scratch: Path  # an empty folder on a disk
    results: Path
    brokers: Callable[[], str]  # starts Kafka if need be

    def each_workload(
        self,
        measure: Callable[["Context", Workload], Figures],
        suits: Callable[[Workload], bool] = lambda _: True,
    ) -> Parts:
        return {it.name: partial(measure, self, it) for it in self.workloads if suits(it)}
