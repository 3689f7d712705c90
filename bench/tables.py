"""Turns the saved figures of each comparison into a table."""

import math
from collections.abc import Callable, Iterable
from statistics import median

from bench.kafka.latency import CASES
from bench.section import Figures, Table

# By the name of the part, which is mostly a workload's.
type Measured = dict[str, Figures]

NAMES = {
    "weir": "weir",
    "flink": "Flink",
    "streams": "Kafka Streams",
    "baseline": "single-purpose",
    "filter_unchecked": "single-purpose, unchecked",
    "copy_loop": "copy loop",
}
TOO_SHORT = "too short"


def quotient(above: Iterable[float], below: Iterable[float]) -> float:
    """Of their medians. It is NaN if a run was so short that nothing is left once start-up is taken out."""
    top, bottom = median(above), median(below)
    return top / bottom if top > 0 and bottom > 0 else math.nan


def ratio(part: Figures, engine: str, other: str, figure: str) -> float:
    return quotient(part["engines"][engine][figure], part["engines"][other][figure])


def number(value: float) -> str:
    """Three digits, or as many as come before the point."""
    if math.isnan(value):
        return TOO_SHORT
    return f"{value:,.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"


def spread(values: list[float]) -> str:
    if len(values) == 1:
        return number(values[0])
    return f"{number(median(values))} ({number(min(values))}–{number(max(values))})"


def rate(microseconds: list[float]) -> str:
    """In thousands a second."""
    return spread([1e3 / each for each in microseconds]) if min(microseconds) > 0 else TOO_SHORT


def jit_share(cost: Figures) -> str:
    """The compiler's share of the long runs' CPU. It is small once compilation has settled."""
    return f"{median(cost['jit_share']):.0%}"


def engines(parts: Measured, with_user_time: bool) -> Table:
    ratios = {"cpu_us": "CPU, over weir's"} | ({"user_us": "User CPU, over weir's"} if with_user_time else {})
    rates = ["Thousand events a CPU-second", *ratios.values(), "Thousand events a second"]
    table = [["Workload", "Events", "Engine", *rates, "Peak MB", "JIT, not counted"]]
    for name, part in parts.items():
        lead = [f"`{name}`", f"{part['events']:,}"]
        for engine, cost in part["engines"].items():
            over_weir = ["" if engine == "weir" else number(ratio(part, engine, "weir", it)) for it in ratios]
            cells = [rate(cost["cpu_us"]), *over_weir, rate(cost["wall_us"]), number(cost["peak_mb"])]
            table.append(
                [*lead, NAMES[engine], *cells, jit_share(cost) if engine in ("flink", "streams") else ""]
            )
            lead = ["", ""]
    return table


def speed_up(part: Figures) -> float:
    return quotient(part["wall_us"]["1"], part["wall_us"]["2"])


def workers(parts: Measured) -> Table:
    table = [["Workload", "Events", "One worker, thousand events a second", "Two workers", "Ratio"]]
    for name, part in parts.items():
        rates = [rate(part["wall_us"][count]) for count in ("1", "2")]
        table.append([f"`{name}`", f"{part['events']:,}", *rates, number(speed_up(part))])
    return table


def growth(parts: Measured) -> Table:
    heads = ("Thousand events a CPU-second", "Ten times the events", "Ten times the keys")
    table = [["Workload", *(cell for head in heads for cell in (head, "Peak MB"))]]
    for name, part in parts.items():
        row = [f"`{name}`"]
        for case in map(part.get, ("usual", "more_events", "more_keys")):
            row += [rate(case["cpu_us"]), number(case["peak_mb"])] if case else ["", ""]
        table.append(row)
    return table


def profile(parts: Measured) -> Table:
    table = [["Workload", "In librdkafka's threads", "In calls to it from weir's", "Together"]]
    for name, part in parts.items():
        threads, calls = part["in_its_threads"], part.get("in_calls")
        rest = (
            ["needs perf", f"over {threads:.0%}"]
            if calls is None
            else [f"{calls:.0%}", f"{threads + calls:.0%}"]
        )
        table.append([f"`{name}`", f"{threads:.0%}", *rest])
    return table


def recovery(parts: Measured) -> Table:
    head = ["Engine", "Seconds to the first output", "Seconds to recover from `kill -9`"]
    return [head] + [
        [NAMES[name], spread(it["first_output_s"]), spread(it["recovery_s"])] for name, it in parts.items()
    ]


def latency(parts: Measured) -> Table:
    table = [["Engine", "Guarantee", "`linger.ms`", "p50, ms", "p99, ms"]]
    for name, part in parts.items():
        lead = ["none: one trip through the broker", "", ""]
        if case := CASES.get(name):
            guarantee = "exactly once" if case.exactly_once else "at least once"
            lead = [NAMES[case.engine], guarantee, str(case.settings.get("linger.ms", "its default"))]
        table.append([*lead, spread(part["p50_ms"]), spread(part["p99_ms"])])
    return table


BY_SECTION: dict[str, Callable[[Measured], Table]] = {
    "files": lambda parts: engines(parts, with_user_time=True),
    "workers": workers,
    "growth": growth,
    "kafka": lambda parts: engines(parts, with_user_time=False),
    "profile": profile,
    "recovery": recovery,
    "latency": latency,
}


def markdown(table: Table, padded: bool = False) -> str:
    """Padded, it also reads well on a terminal."""
    widths = [max(map(len, column)) if padded else 0 for column in zip(*table, strict=True)]
    head, *rows = ("| " + " | ".join(map(str.ljust, cells, widths)) + " |" for cells in table)
    return "\n".join([head, "|" + "|".join("-" * max(width + 2, 3) for width in widths) + "|", *rows])
