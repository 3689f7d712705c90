"""What --http costs: each workload on files and the first on Kafka, in turns without it and while polled."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPException
from statistics import median

from bench.catalog import Input
from bench.files import FileRuns
from bench.kafka.throughput import run_weir
from bench.kafka.topics import Topics
from bench.runner import BenchError, Usage, cpu_cell
from bench.section import Context, Figures

MAX_COST = 0.03
HOST = "127.0.0.1"
# What an open page asks for each second, and a scrape. Node 2 is the first query.
PATHS = ("/page/status", "/page/reasons", "/page/results/2", "/metrics")
# Four times as often as the page, so that a short run is asked too.
INTERVAL_SECONDS = 0.25
RETRY_SECONDS = 0.01


@contextmanager
def polling(port: int) -> Iterator[list[int]]:
    """Gives the status of each answer."""
    done = threading.Event()
    statuses: list[int] = []

    def poll() -> None:
        while not done.wait(RETRY_SECONDS):
            try:
                with closing(HTTPConnection(HOST, port, timeout=10)) as connection:
                    while not done.is_set():
                        for path in PATHS:
                            connection.request("GET", path)
                            response = connection.getresponse()
                            response.read()
                            statuses.append(response.status)
                        done.wait(INTERVAL_SECONDS)
            except (OSError, HTTPException):
                continue  # weir has not started yet, or has ended

    thread = threading.Thread(target=poll)
    thread.start()
    try:
        yield statuses
    finally:
        done.set()
        thread.join()


def watched(run: Callable[..., Usage]) -> Usage:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    with polling(port) as statuses:
        usage = run(f"--http={HOST}:{port}", "--http-no-token")
    if set(statuses) != {200}:
        raise BenchError(f"the console answered {sorted(set(statuses))}; a longer run needs more --events")
    return usage


def _row(name: str, run: Callable[..., Usage], events: int, count: int) -> list[str]:
    """`run` takes further flags."""
    turns = [(run(), watched(run)) for _ in range(count)]
    cpu = median(1 - plain.cpu_seconds / served.cpu_seconds for plain, served in turns)
    wall = median(1 - plain.wall_seconds / served.wall_seconds for plain, served in turns)
    cells = [cpu_cell(list(side), events) for side in zip(*turns, strict=True)]
    return [name, *cells, f"{cpu:.1%}", f"{wall:.1%}", "met" if cpu < MAX_COST else "MISSED"]


def measure(context: Context) -> Figures:
    table = [["workload", "CPU without", "CPU with --http", "lost by CPU", "lost by the clock", "target"]]
    for workload in context.workloads:
        data = Input(workload, context.events * workload.file_share)
        run = partial(FileRuns(workload, context.scratch).weir, data)
        table.append(_row(workload.name, run, data.events, context.runs))
    first = context.workloads[0]
    data = Input(first, context.events * first.kafka_share)
    run = partial(run_weir, Topics(context.brokers()), context.scratch, data)
    table.append(_row(f"{first.name}, on Kafka", run, data.events, context.runs))
    return {
        "text": "The throughput that --http costs, as the median of the turns. CPU is in µs an event. "
        f"The target is under {MAX_COST:.0%} by CPU, which includes the server's thread.",
        "table": table,
    }
