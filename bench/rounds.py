"""The one method by which engines are compared: a long run less a short one, in turns."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from statistics import median

from bench.catalog import Input
from bench.runner import Usage
from bench.section import Context, Figures

SHORT_SHARE = 0.1


@dataclass(frozen=True)
class Engine:
    run: Callable[[Input], Usage]  # raises BenchError unless the output is right
    stays_up: bool = False  # a JVM, which serves all runs and must warm up first


def warm_up(engine: Engine, long: Input, short: Input, seconds: float) -> int:
    """Returns the peak memory after the first run, which later jobs in the same process could inflate."""
    first = engine.run(long)
    spent = first.wall_seconds
    while spent < seconds:
        spent += engine.run(short).wall_seconds + engine.run(long).wall_seconds
    return first.peak_bytes


def net_cost(longs: list[Usage], shorts: list[Usage], events: int) -> Figures:
    """For each long run, the microseconds that each of its further `events` took."""

    def net(seconds: Callable[[Usage], float]) -> list[float]:
        fixed = median(map(seconds, shorts))
        return [(seconds(run) - fixed) / events * 1e6 for run in longs]

    return {
        "cpu_us": net(lambda run: run.cpu_seconds),
        "user_us": net(lambda run: run.user_seconds),
        "wall_us": net(lambda run: run.wall_seconds),
        "jit_share": [run.jit_seconds / (run.jit_seconds + run.cpu_seconds) for run in longs],
        "peak_mb": max(run.peak_bytes for run in longs) / 1e6,
        "long_runs": list(map(asdict, longs)),
        "short_runs": list(map(asdict, shorts)),
    }


def compare(context: Context, engines: Mapping[str, Engine], long: Input) -> Figures:
    short = Input(long.workload, long.size * SHORT_SHARE)
    peaks = {
        name: warm_up(it, long, short, context.warm_up_seconds) for name, it in engines.items() if it.stays_up
    }
    shorts: dict[str, list[Usage]] = {name: [] for name in engines}
    longs: dict[str, list[Usage]] = {name: [] for name in engines}
    # In turns, so that a busy spell of the machine falls on all.
    for _ in range(context.runs):
        for name, engine in engines.items():
            shorts[name].append(engine.run(short))
            longs[name].append(engine.run(long))
    costs = {name: net_cost(longs[name], shorts[name], long.events - short.events) for name in engines}
    for name, peak in peaks.items():
        costs[name]["peak_mb"] = peak / 1e6
    return {"events": long.events, "engines": costs}
