"""How long a new process takes to its first output, and a killed one to be back at work."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from bench import rounds
from bench.catalog import BY_NAME, Input
from bench.kafka.engines import Process, launch, streams_classpath
from bench.kafka.topics import Job, Topics, records_of, unique, wait_until
from bench.section import Context, Figures, Parts

# Enough for windows to close both before the kill and after it.
RECOVERY_SHARE = 0.2


def run_to_the_end(topics: Topics, process: Process, job: Job) -> None:
    records = topics.size(*job.inputs)
    wait_until(lambda: topics.progress(job) >= records, process.check_alive)
    process.finish()


def first_output(context: Context, topics: Topics, engine: str) -> float:
    data = Input(BY_NAME["filter"], context.events * rounds.SHORT_SHARE)
    job = topics.new_job(engine, data.workload, topics.load(data))
    with closing(topics.reader(job.results)) as reader:
        start = time.perf_counter()
        with launch(engine, topics.brokers, job, context.scratch) as process:
            wait_until(lambda: any(it.error() is None for it in reader.consume(100, 0)), process.check_alive)
            seconds = time.perf_counter() - start
            run_to_the_end(topics, process, job)
    topics.check(engine, job, data)
    return seconds


def recovery(context: Context, topics: Topics, engine: str) -> float:
    data = Input(BY_NAME["window"], context.events * RECOVERY_SHARE)
    job = topics.new_job(engine, data.workload, unique("in") + "-")
    (topic,), (source,) = job.inputs, data.sources
    records = list(records_of(source.name, source.read_bytes().splitlines()))
    # The last quarter is held back, so that even the fastest engine has work left after the kill.
    held_back = len(records) * 3 // 4
    topics.create(topic)
    topics.produce(topic, records[:held_back])
    with launch(engine, topics.brokers, job, context.scratch) as doomed:
        wait_until(lambda: topics.progress(job) >= len(records) // 2, doomed.check_alive)
    topics.produce(topic, records[held_back:])
    before = topics.progress(job)
    start = time.perf_counter()
    with launch(engine, topics.brokers, job, context.scratch) as process:
        wait_until(lambda: topics.progress(job) > before, process.check_alive)
        seconds = time.perf_counter() - start
        run_to_the_end(topics, process, job)
    topics.check(engine, job, data)
    return seconds


def measure(context: Context, engine: str) -> Figures:
    topics = Topics(context.brokers())
    if engine == "streams":
        streams_classpath()  # before any clock runs

    def repeat(once: Callable[[Context, Topics, str], float]) -> list[float]:
        return [once(context, topics, engine) for _ in range(context.runs)]

    return {"first_output_s": repeat(first_output), "recovery_s": repeat(recovery)}


def parts(context: Context) -> Parts:
    engines = ["weir", "streams"] if context.with_jvms else ["weir"]
    return {engine: partial(measure, context, engine) for engine in engines}
