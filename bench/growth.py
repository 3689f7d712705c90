"""weir alone on files: with two workers, with ten times the events, and with ten times the keys."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import generate
from bench.catalog import Input, Workload
from bench.files import FileRuns, count_lines
from bench.runner import BenchError, Usage
from bench.section import Context, Figures, Parts

SCALE = 10
COPIES_FOR_WORKERS = 4


@contextmanager
def copies_of(data: Input, count: int, scratch: Path) -> Iterator[list[Path]]:
    paths = [scratch / source.name for source in data.sources]
    try:
        for source, path in zip(data.sources, paths, strict=True):
            text = source.read_bytes()
            with path.open("wb") as out:
                for copy in range(count):
                    # A window would find a plain copy late.
                    out.write(generate.later(text, copy) if data.workload.has_state else text)
        yield paths
    finally:
        for path in paths:
            path.unlink(missing_ok=True)


def check_counts(runs: FileRuns, data: Input, copies: int) -> None:
    recount = data.workload.count_in_copies
    results = recount(data.folder, copies) if recount else len(data.answer.rows) * copies
    for path, count in (runs.results, results), (runs.rejects, data.rejects * copies):
        if (got := count_lines(path)) != count:
            raise BenchError(f"{data.workload.name}: weir wrote {got} lines to {path.name}, not {count}")


def repeats(path: Path, once: bytes, copies: int) -> bool:
    """Whether the file holds so many copies of those bytes, and nothing else."""
    wanted = hashlib.sha256()
    for _ in range(copies):
        wanted.update(once)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest() == wanted.digest()


def measure_workers(context: Context, workload: Workload) -> Figures:
    data = Input(workload, context.events * workload.file_share)
    runs = FileRuns(workload, context.scratch)
    runs.weir(data)
    verified = runs.results.read_bytes()
    events = data.events * COPIES_FOR_WORKERS
    wall_us: dict[str, list[float]] = {"1": [], "2": []}
    with copies_of(data, COPIES_FOR_WORKERS, context.scratch) as sources:
        for _ in range(context.runs):
            for workers, times in wall_us.items():
                times.append(runs.unchecked_weir(sources, f"--workers={workers}").wall_seconds / events * 1e6)
                check_counts(runs, data, COPIES_FOR_WORKERS)
                if not repeats(runs.results, verified, COPIES_FOR_WORKERS):
                    raise BenchError(f"{workload.name}: weir wrote other bytes with --workers={workers}")
    return {"events": events, "wall_us": wall_us}


def worker_parts(context: Context) -> Parts:
    return context.each_workload(measure_workers, lambda it: not it.has_state and len(it.inputs) == 1)


def summary(usages: list[Usage], events: int) -> Figures:
    return {
        "events": events,
        "cpu_us": [run.cpu_seconds / events * 1e6 for run in usages],
        "peak_mb": max(run.peak_bytes for run in usages) / 1e6,
    }


def measure_growth(context: Context, workload: Workload) -> Figures:
    inputs = {"usual": Input(workload, context.events * workload.file_share)}
    usual = inputs["usual"]
    if workload.has_state:
        inputs["more_keys"] = Input(workload, usual.size, many_keys=True)
    runs = FileRuns(workload, context.scratch)
    turns = [{name: runs.weir(data) for name, data in inputs.items()} for _ in range(context.runs)]
    figures = {name: summary([turn[name] for turn in turns], usual.events) for name in inputs}
    with copies_of(usual, SCALE, context.scratch) as sources:
        figures["more_events"] = summary([runs.unchecked_weir(sources)], usual.events * SCALE)
    check_counts(runs, usual, SCALE)
    return figures


def growth_parts(context: Context) -> Parts:
    return context.each_workload(measure_growth)
