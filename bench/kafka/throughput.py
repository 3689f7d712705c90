"""Kafka to Kafka, exactly once: weir beside Kafka Streams and a bare copy loop."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench import processes, rounds, verify
from bench.catalog import Input, Workload
from bench.kafka.engines import Streams, copy_loop_command, weir_command
from bench.kafka.topics import Topics, wait_until
from bench.rounds import Engine
from bench.runner import BenchError, Usage, measure_command
from bench.section import Context, Figures, Parts

COPIED = "validate"  # the workload whose input the copy loop gets


def run_weir(topics: Topics, scratch: Path, data: Input, *flags: str) -> Usage:
    job = topics.new_job("weir", data.workload, topics.load(data))
    usage = measure_command(*weir_command(topics.brokers, job, scratch, "--until-end", *flags))
    topics.check("weir", job, data)
    return usage


def run_copy_loop(topics: Topics, data: Input) -> Usage:
    job = topics.new_job("copy", data.workload, topics.load(data))
    usage = measure_command(*copy_loop_command(topics.brokers, job, data.events))
    copied = [value for _, value in topics.committed(job.results)]
    if verify.fingerprint(copied) != verify.fingerprint(data.sources[0].read_bytes().splitlines()):
        raise BenchError("the copy loop's output is not its input")
    if topics.progress(job) != data.events:
        raise BenchError("the copy loop did not commit its offsets")
    topics.delete_output(job)
    return usage


def run_streams(topics: Topics, jvm: Streams, data: Input) -> Usage:
    job = topics.new_job("streams", data.workload, topics.load(data))
    records = topics.size(*job.inputs)

    def run() -> None:
        jvm.begin(job)
        wait_until(lambda: topics.progress(job) >= records, jvm.check_alive)
        jvm.finish()

    usage = processes.measure_jvm(jvm.pid, run)
    topics.check("Kafka Streams", job, data)
    return usage


def measure(context: Context, workload: Workload) -> Figures:
    topics = Topics(context.brokers())
    engines = {"weir": Engine(partial(run_weir, topics, context.scratch))}
    if workload.name == COPIED:
        engines["copy_loop"] = Engine(partial(run_copy_loop, topics))
    with ExitStack() as stack:
        if context.with_jvms and workload.has_streams_job:
            jvm = stack.enter_context(Streams(topics.brokers, context.scratch))
            engines["streams"] = Engine(partial(run_streams, topics, jvm), stays_up=True)
        return rounds.compare(context, engines, Input(workload, context.events * workload.kafka_share))


def parts(context: Context) -> Parts:
    return context.each_workload(measure)
