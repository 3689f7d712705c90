"""The sections that compare weir only with itself. Each gives its table, or its sentence, ready made."""

from collections.abc import Callable
from statistics import median

from bench import decode_rates, keys, scaling
from bench.catalog import BY_NAME, Input, input_file
from bench.files import FileRuns
from bench.runner import ROOT, Usage, cpu_cell
from bench.section import Context, Figures, Parts

LIBRARY_PROGRAMS = ROOT / "build" / "bench" / "library"
MAX_LIBRARY_RATIO = 1
KEYS_AN_EVENT = 10


def in_one_part(measure: Callable[[Context], Figures]) -> Callable[[Context], Parts]:
    return lambda context: {"all": lambda: measure(context)}


def library(context: Context) -> Figures:
    table = [["workload", "text as", "library CPU", "SQL CPU", "ratio", "target"]]
    for name in ("filter", "window"):
        data, runs = Input(BY_NAME[name], context.events), FileRuns(BY_NAME[name], context.scratch)
        scripts = []
        programs: dict[str, list[Usage]] = {"string_view": [], "string": []}
        for _ in range(context.runs):
            scripts.append(runs.weir(data))
            for text, usages in programs.items():
                usages.append(runs.library(LIBRARY_PROGRAMS / f"{name}_{text}", data))
        for text, usages in programs.items():
            ratio = median(it.cpu_seconds for it in usages) / median(it.cpu_seconds for it in scripts)
            cpu = [cpu_cell(usages, data.events), cpu_cell(scripts, data.events), f"{ratio:.2f}"]
            table.append([name, f"std::{text}", *cpu, "met" if ratio <= MAX_LIBRARY_RATIO else "MISSED"])
    text = "Programs that use the library, in µs of CPU an event. The target is no more than SQL takes."
    return {"text": text, "table": table}


def many_keys(context: Context) -> Figures:
    count = KEYS_AN_EVENT * context.events
    return {"text": keys.describe(keys.measure(count, context.scratch), count)}


def _patterns(context: Context, growths: list[scaling.Growth]) -> Figures:
    return {
        "text": "Patterns, when one thing grows tenfold. CPU is in µs an event: median (range).",
        "table": scaling.table(growths, scaling.measure(growths, context.runs, context.scratch)),
    }


def pattern_scaling(context: Context) -> Figures:
    names = ("events.jsonl", "many-ids.jsonl", "rare-lows.jsonl")
    usual, many_ids, rare_lows = (input_file(name, context.events) for name in names)
    return _patterns(context, scaling.of_many_keys(usual, many_ids, rare_lows, context.events))


def ambiguous_patterns(context: Context) -> Figures:
    return _patterns(context, scaling.of_one_key(context.events, context.scratch))


def decode(context: Context) -> Figures:
    rates = decode_rates.measure(input_file("events.jsonl", context.events), context.runs)
    return {
        "text": "Decoding the filter's events from memory into rows, by CPU time: median (range).",
        "table": decode_rates.table(rates, context.events),
    }
