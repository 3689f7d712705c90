"""What an event costs a pattern when its keys, its bound or its partial matches grow tenfold."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from bench import generate, verify
from bench.runner import SCRIPTS, WEIR, BenchError, Usage, cpu_cell, measure_program
from bench.verify import MINUTE_MS, Row

MAX_RATIO = 1.5
# The longest series, with the row that ends it, stays within the limit on the rows of one key.
LONGEST_SERIES = 999_990


@dataclass(frozen=True)
class Case:
    label: str
    script: str
    source: Path
    events: int
    answer: Callable[[], Iterable[Row]]


@dataclass(frozen=True)
class Growth:
    """Two cases with as many events."""

    name: str
    before: Case
    after: Case


type Runs = dict[Case, list[Usage]]


def script(name: str, old: str = "", new: str = "") -> str:
    text = (SCRIPTS / f"{name}.sql").read_text()
    if old not in text:
        raise BenchError(f"{name}.sql should have the words {old}")
    return text.replace(old, new)


def held_rows(source: Path, within_ms: int) -> float:
    """The rows that an event of `drop` finds its key to have, from the oldest waiting high on: their mean."""
    held: dict[int, deque[tuple[int, bool]]] = defaultdict(deque)
    total = events = 0
    for e in verify.records(source):
        rows = held[e["id"]]
        while rows and not (rows[0][1] and e["ts"] - rows[0][0] < within_ms):
            rows.popleft()
        total += len(rows)
        events += 1
        rows.append((e["ts"], e["value"] > 50))
        if e["value"] < 20:
            rows.clear()
    return total / events


def of_many_keys(usual: Path, many_ids: Path, rare_lows: Path, events: int) -> list[Growth]:
    def rises(source: Path, ids: int) -> Case:
        return Case(f"{ids:,} keys", script("rises"), source, events, partial(verify.rises_in, source))

    def drop(source: Path, ids: int, minutes: int) -> Case:
        within = minutes * MINUTE_MS
        label = f"{ids:,} keys, {minutes} min, {held_rows(source, within):.1f} rows a key"
        text = script("drop", "WITHIN 5 MINUTES", f"WITHIN {minutes} MINUTES")
        return Case(label, text, source, events, partial(verify.drops_in, source, within))

    usual_drop = drop(usual, generate.IDS, 5)
    return [
        Growth("rises, keys", rises(usual, generate.IDS), rises(many_ids, generate.MANY_IDS)),
        Growth("drop, keys", usual_drop, drop(many_ids, generate.MANY_IDS, 5)),
        Growth("drop, bound", usual_drop, drop(usual, generate.IDS, 50)),
        Growth("drop, bound, rare lows", *(drop(rare_lows, generate.FEW_IDS, it) for it in (5, 50))),
    ]


def write_series(path: Path, length: int, count: int) -> None:
    """One key, with a row a millisecond. Its series of a end in turns in x, where all fails, and in b."""
    with path.open("w") as out:
        for i in range(length * count):
            series, place = divmod(i, length)
            kind = "a" if place < length - 1 else "xb"[series % 2]
            out.write(f'{{"id":1,"kind":"{kind}","ts":{generate.START_MS + i}}}\n')


def series_in(source: Path, within_ms: int | None) -> Iterator[Row]:
    """Each b with the rows of a straight before it, as far back as the bound allows."""
    times = []
    for e in verify.records(source):
        if e["kind"] == "a":
            times.append(e["ts"])
            continue
        if e["kind"] == "b":
            near = [time for time in times if within_ms is None or e["ts"] - time < within_ms]
            yield {"id": e["id"], "first_ms": near[0], "n": len(near)}
        times = []


def of_one_key(events: int, scratch: Path) -> list[Growth]:
    short = min(max(events // 100, 4), LONGEST_SERIES // 10)
    sources = {length: scratch / f"series-{length}.jsonl" for length in (short, 10 * short)}
    rows = 20 * short
    for length, source in sources.items():
        write_series(source, length, rows // length)

    def case(pattern: str, length: int, within: int | None) -> Case:
        bound = f" WITHIN {within} MILLISECONDS" if within else ""
        text = script("ambiguous", "PATTERN ((a+)+ b)", f"PATTERN ({pattern}){bound}")
        label = f"series of {length:,}" + (f", {within:,} ms" if within else "")
        return Case(label, text, sources[length], rows, partial(series_in, sources[length], within))

    return [
        Growth(pattern + suffix, *(case(pattern, it, it // 2 if suffix else None) for it in sources))
        for pattern in ("(a+)+ b", "(a|a)* b")
        for suffix in ("", " WITHIN")
    ]


def run(case: Case, answer: verify.Answer, scratch: Path) -> Usage:
    out, file = scratch / "out", scratch / "script.sql"
    results = out / "results.jsonl"
    file.write_text(case.script)
    files = [f"--input=events={case.source}", f"--output=results={results}", f"--output-dir={out}"]
    usage = measure_program(out, WEIR, "run", file, *files)
    found = answer.differences(list(verify.lines(results)))
    # A key that is given up at a limit is cheap, and may have had no match anyway.
    found += [f"{it.name} is not empty" for it in out.iterdir() if it != results and it.stat().st_size]
    if found:
        raise BenchError("\n".join([f"weir wrote the wrong results for {case.label}:", case.script, *found]))
    return usage


def measure(growths: list[Growth], repeats: int, scratch: Path) -> Runs:
    runs: Runs = {case: [] for growth in growths for case in (growth.before, growth.after)}
    answers = {case: verify.Answer(map(verify.canonical, case.answer())) for case in runs}
    # In turns, so that a busy spell of the machine falls on all.
    for _ in range(repeats):
        for case, usages in runs.items():
            usages.append(run(case, answers[case], scratch))
    return runs


def table(growths: list[Growth], runs: Runs) -> list[list[str]]:
    def cells(case: Case) -> list[str]:
        peak = max(it.peak_bytes for it in runs[case]) / 1e6
        return [case.label, cpu_cell(runs[case], case.events), f"{peak:.1f}"]

    def cost(case: Case) -> float:
        return median(it.cpu_seconds for it in runs[case])

    rows = [["what grows", "case", "weir CPU", "MB", "ratio", f"target: ratio {MAX_RATIO}"]]
    for growth in growths:
        ratio = cost(growth.after) / cost(growth.before)
        rows.append([growth.name, *cells(growth.before), "", ""])
        rows.append(["", *cells(growth.after), f"{ratio:.2f}", "met" if ratio <= MAX_RATIO else "MISSED"])
    return rows
