"""What --http costs: each workload on files, in turns without it and with it, while a client keeps asking."""

import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from statistics import median

from bench.catalog import Input, Workload
from bench.files import FileRuns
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


def watched(runs: FileRuns, data: Input) -> Usage:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    with polling(port) as statuses:
        usage = runs.weir(data, f"--http={HOST}:{port}", "--http-no-token")
    if set(statuses) != {200}:
        raise BenchError(f"the console answered {sorted(set(statuses))}; a longer run needs more --events")
    return usage


def _row(context: Context, workload: Workload) -> list[str]:
    data, runs = Input(workload, context.events * workload.file_share), FileRuns(workload, context.scratch)
    turns = [(runs.weir(data), watched(runs, data)) for _ in range(context.runs)]
    cpu = median(1 - plain.cpu_seconds / served.cpu_seconds for plain, served in turns)
    wall = median(1 - plain.wall_seconds / served.wall_seconds for plain, served in turns)
    cells = [cpu_cell(list(side), data.events) for side in zip(*turns, strict=True)]
    return [workload.name, *cells, f"{cpu:.1%}", f"{wall:.1%}", "met" if cpu < MAX_COST else "MISSED"]


def measure(context: Context) -> Figures:
    heading = ["workload", "CPU without", "CPU with --http", "lost by CPU", "lost by the clock", "target"]
    return {
        "text": "The throughput that --http costs, as the median of the turns. CPU is in µs an event. "
        f"The target is under {MAX_COST:.0%} by CPU, which includes the server's thread.",
        "table": [heading, *(_row(context, it) for it in context.workloads)],
    }
