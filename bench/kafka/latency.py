"""The time from when an event is due to when its result can be read, through `filter` at a steady rate."""

import math
import subprocess
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random

import orjson

from bench import generate, verify
from bench.catalog import BY_NAME
from bench.kafka.engines import SHARED, Command, Settings, client_arguments, launch
from bench.kafka.topics import PARTITIONS, Record, Topics, unique, wait_until
from bench.runner import PROGRAMS, BenchError
from bench.section import Context, Figures, Parts

RATE = 10_000
SPELL_SHARE = 0.03  # of --events, for each of --runs
LONGEST_NATIVE_WARM_UP_SECONDS = 10  # the broker is a JVM too
EAGER: Settings = {**SHARED, "linger.ms": 5}  # the Java client's default
PROBES_PRODUCER: Settings = {"linger.ms": 0, "compression.type": "lz4", "enable.idempotence": "true"}
PROBES_CONSUMER: Settings = {
    "group.id": "probe",
    "enable.auto.commit": "false",
    "isolation.level": "read_committed",
    "fetch.wait.max.ms": 100,
}


@dataclass(frozen=True)
class Case:
    engine: str
    exactly_once: bool
    settings: Settings = field(default_factory=dict)


# weir's targets are for its defaults.
CASES = {
    "weir_at_least_once": Case("weir", False),
    "weir_exactly_once": Case("weir", True),
    "streams_eager": Case("streams", False, EAGER),
    "streams_exactly_once": Case("streams", True, SHARED),
}


def write_events(path: Path, count: int) -> None:
    """The usual events, but each has its number for an id, and passes the filter."""
    rng = Random(generate.SEED)
    events = (generate.event(rng, i, 1) | {"id": i, "value": 51 + i % 49} for i in range(count))
    path.write_bytes(b"".join(orjson.dumps(event) + b"\n" for event in events))


def latencies_ms(printed: bytes, answer: verify.Answer) -> list[float]:
    """From what the probe printed, in the order of the events."""
    arrivals = [line.partition(b" ") for line in printed.splitlines()]
    if found := answer.differences([result for _, _, result in arrivals]):
        raise BenchError("\n".join(["the probe read the wrong results", *found]))
    latencies = [0.0] * len(arrivals)
    for microseconds, _, result in arrivals:
        number = next(value for name, value in orjson.loads(result).items() if name.lower() == "id")
        latencies[number] = int(microseconds) / 1e3 - number * 1e3 / RATE
    return latencies


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(len(values) * share) - 1]


def probe(brokers: str, to: str, source: str, events: Path) -> bytes:
    command: Command = [PROGRAMS / "latency_probe", events, str(RATE), to, source, str(PARTITIONS)]
    command += client_arguments(brokers, PROBES_CONSUMER, PROBES_PRODUCER)
    run = subprocess.run(command, capture_output=True, check=False)
    if run.returncode != 0:
        raise BenchError(f"the latency probe failed: {run.stderr.decode()}")
    return run.stdout


def through_the_broker(topics: Topics, events: Path) -> list[float]:
    """The probe reads what it sent, which shows how much of the latency is no engine's."""
    topics.create(topic := unique("echo"))
    answer = verify.Answer(map(verify.canonical, verify.records(events)))
    return latencies_ms(probe(topics.brokers, topic, topic, events), answer)


def through_an_engine(topics: Topics, events: Path, case: Case) -> list[float]:
    job = topics.new_job(case.engine, BY_NAME["filter"], unique("in") + "-")
    (topic,), scratch = job.inputs, events.parent
    topics.create(topic)
    # The filter drops these. Once they are committed, the engine is reading every partition.
    primers = [Record(b'{"id":-1,"value":0}', partition=number) for number in range(PARTITIONS)]
    topics.produce(topic, primers)
    with launch(case.engine, topics.brokers, job, scratch, case.exactly_once, case.settings) as process:
        wait_until(lambda: topics.progress(job) >= len(primers), process.check_alive)
        printed = probe(topics.brokers, topic, job.results, events)
        process.check_alive()
        process.finish()
    return latencies_ms(printed, verify.expected("filter", scratch))


def measure(context: Context, case: Case | None) -> Figures:
    warm_up_seconds = 2 * context.warm_up_seconds  # at this rate, code takes longer to grow hot
    if case is None or case.engine == "weir":
        warm_up_seconds = min(warm_up_seconds, LONGEST_NATIVE_WARM_UP_SECONDS)
    skipped, spell = round(warm_up_seconds * RATE), math.ceil(context.events * SPELL_SHARE)
    events = context.scratch / "events.jsonl"
    write_events(events, skipped + spell * context.runs)
    topics = Topics(context.brokers())
    latencies = through_an_engine(topics, events, case) if case else through_the_broker(topics, events)
    spells = [latencies[start : start + spell] for start in range(skipped, len(latencies), spell)]
    return {
        "p50_ms": [percentile(each, 0.5) for each in spells],
        "p99_ms": [percentile(each, 0.99) for each in spells],
    }


def parts(context: Context) -> Parts:
    chosen = {name: case for name, case in CASES.items() if context.with_jvms or case.engine == "weir"}
    return {name: partial(measure, context, case) for name, case in ({"no_engine": None} | chosen).items()}
