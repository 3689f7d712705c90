"""The sections that compare weir only with itself. Each gives its table, or its sentence, ready made."""

from collections.abc import Callable

from bench import decode_rates, keys, scaling
from bench.catalog import input_file
from bench.section import Context, Figures, Parts

KEYS_AN_EVENT = 10


def in_one_part(measure: Callable[[Context], Figures]) -> Callable[[Context], Parts]:
    return lambda context: {"all": lambda: measure(context)}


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
