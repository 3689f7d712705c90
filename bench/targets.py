"""The ratios that weir is to reach, and whether the figures do."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean, median

from bench.catalog import WORKLOADS
from bench.kafka.engines import COMMIT_MS
from bench.section import Figures, Table
from bench.tables import Measured, number, ratio, speed_up

ALL = [it.name for it in WORKLOADS]
STATELESS = [it.name for it in WORKLOADS if not it.has_state]
STREAMS_WITH_STATE = [it.name for it in WORKLOADS if it.has_state and it.has_streams_job]
ON_ONE_FILE = [it.name for it in WORKLOADS if not it.has_state and len(it.inputs) == 1]


@dataclass(frozen=True)
class Target:
    """It is met once every one of `parts` has a figure that is."""

    comparison: str
    section: str
    parts: list[str]
    figure: Callable[[Figures], float]  # raises KeyError if an engine was left out
    bound: str  # "at least", "at most" or "under"
    limit: float
    as_geometric_mean: bool = False

    def holds(self, value: float) -> bool:
        return {"at least": value >= self.limit, "at most": value <= self.limit, "under": value < self.limit}[
            self.bound
        ]

    def values(self, measured: Measured) -> dict[str, float]:
        found = {}
        for name in self.parts:
            try:
                found[name] = self.figure(measured[name])
            except KeyError:
                continue
        return {name: value for name, value in found.items() if not math.isnan(value)}

    def row(self, measured: Measured) -> list[str]:
        values = self.values(measured)
        whole = len(values) == len(self.parts)
        judged: Iterable[float] = values.values()
        shown = ", ".join(f"`{name}` {number(value)}" for name, value in values.items())
        if values and (self.as_geometric_mean or len(self.parts) == 1):
            mean = geometric_mean(values.values()) if self.as_geometric_mean else values[self.parts[0]]
            judged, shown = [mean] if whole else [], number(mean)
        verdict = "met" if whole else "not all measured" if values else "not measured"
        if not all(map(self.holds, judged)):
            verdict = "MISSED"
        return [self.comparison, f"{self.bound} {self.limit:g}", shown, verdict]


def over(engine: str, other: str, figure: str = "cpu_us") -> Callable[[Figures], float]:
    return partial(ratio, engine=engine, other=other, figure=figure)


def memory_saved(part: Figures) -> float:
    return float(part["engines"]["streams"]["peak_mb"] / part["engines"]["weir"]["peak_mb"])


def p99(part: Figures) -> float:
    return float(median(part["p99_ms"]))


def peak(part: Figures) -> float:
    return float(max(part["usual"]["peak_mb"], part["more_events"]["peak_mb"]))


def memory_growth(part: Figures) -> float:
    return float(part["more_events"]["peak_mb"] / part["usual"]["peak_mb"])


FLINK = over("flink", "weir", "user_us")
STREAMS = over("streams", "weir")
TARGETS = [
    Target("Flink's user CPU over weir's, geometric mean", "files", ALL, FLINK, "at least", 10, True),
    Target("The same, for each workload", "files", ALL, FLINK, "at least", 3),
    Target(
        "weir's CPU over a single-purpose program's",
        "files",
        ["validate", "filter", "window"],
        over("weir", "baseline"),
        "at most",
        2,
    ),
    Target("Kafka Streams' CPU over weir's, without state", "kafka", STATELESS, STREAMS, "at least", 2),
    Target("The same, with state", "kafka", STREAMS_WITH_STATE, STREAMS, "at least", 5),
    Target(
        "`validate`'s CPU over the copy loop's",
        "kafka",
        ["validate"],
        over("weir", "copy_loop"),
        "at most",
        1.3,
    ),
    Target(
        "Kafka Streams' peak memory over weir's",
        "kafka",
        STATELESS + STREAMS_WITH_STATE,
        memory_saved,
        "at least",
        5,
    ),
    Target("Two workers' rate over one's", "workers", ON_ONE_FILE, speed_up, "at least", 1.7),
    Target("p99 latency at least once, in ms", "latency", ["weir_at_least_once"], p99, "under", 20),
    Target(
        "p99 latency exactly once, in ms", "latency", ["weir_exactly_once"], p99, "under", COMMIT_MS + 100
    ),
    Target("Peak memory on files without state, in MB", "growth", STATELESS, peak, "under", 50),
    Target(
        "Peak memory at ten times the events, over the usual", "growth", ALL, memory_growth, "at most", 1.1
    ),
]


def table(sections: Mapping[str, Measured]) -> Table:
    """Of the targets of these sections."""
    rows = [target.row(sections[target.section]) for target in TARGETS if target.section in sections]
    return [["Comparison", "Target", "Measured", "Verdict"], *rows]
