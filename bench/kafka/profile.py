"""The share of weir's CPU on Kafka that is spent inside librdkafka."""

import shutil
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

from bench import processes
from bench.catalog import Input, Workload
from bench.kafka.engines import Command, weir_command
from bench.kafka.topics import POLL_SECONDS, Topics
from bench.runner import BenchError, measure_command
from bench.section import Context, Figures, Parts

ITS_THREADS = "rdk:"
# The libraries have no frame pointers, so stacks are unwound from their debugging tables.
PERF_RECORD = ("record", "--quiet", "--event=cpu-clock", "--freq=499", "--call-graph=dwarf")


def usable_perf(scratch: Path) -> str | None:
    perf = shutil.which("perf")
    if perf is None:
        return None
    trial = [perf, *PERF_RECORD, f"--output={scratch / 'trial.perf'}", "true"]
    return perf if subprocess.run(trial, capture_output=True, check=False).returncode == 0 else None


def shares_of_samples(samples: Iterable[str]) -> Figures:
    """Each sample is its thread's name, and then a line for each frame with the file that holds it."""
    total = in_threads = in_calls = 0
    for sample in filter(None, map(str.strip, samples)):
        total += 1
        if sample.startswith(ITS_THREADS):
            in_threads += 1
        elif "/librdkafka." in sample:
            in_calls += 1
    if total == 0:
        raise BenchError("perf took no samples")
    return {"in_its_threads": in_threads / total, "in_calls": in_calls / total}


def by_perf(perf: str, command: Command, kept: Path) -> Figures:
    kept.unlink(missing_ok=True)
    measure_command(perf, *PERF_RECORD, f"--output={kept}", "--", *command)
    script = [perf, "script", f"--input={kept}", "--fields=comm,ip,dso", "--no-inline"]
    stacks = subprocess.run(script, capture_output=True, text=True, errors="replace", check=True).stdout
    return shares_of_samples(stacks.split("\n\n"))


def by_thread_times(command: Command) -> Figures:
    """These cannot tell what weir's own threads spend in calls to it."""
    seen: dict[str, processes.Times] = {}
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            seen |= processes.threads(process.pid)
            time.sleep(POLL_SECONDS)
    if process.returncode != 0:
        raise BenchError(f"weir ended with status {process.returncode}")
    in_threads = sum(it.total for it in seen.values() if it.name.startswith(ITS_THREADS))
    return {"in_its_threads": in_threads / (sum(it.total for it in seen.values()) or 1)}


def measure(context: Context, workload: Workload) -> Figures:
    topics = Topics(context.brokers())
    data = Input(workload, context.events * workload.kafka_share)
    job = topics.new_job("weir", workload, topics.load(data))
    command = weir_command(topics.brokers, job, context.scratch, "--until-end")
    if perf := usable_perf(context.scratch):
        shares = by_perf(perf, command, context.results / f"{workload.name}.perf")
    else:
        shares = by_thread_times(command)
    topics.check("weir", job, data)
    return shares


def parts(context: Context) -> Parts:
    return context.each_workload(measure)
