"""Aggregates more keys than fit in memory, through pipes, and checks each row as it comes."""

import json
import os
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import batched, zip_longest
from pathlib import Path
from typing import IO

from bench.runner import PROGRAMS, SCRIPTS, WEIR, BenchError, Usage

MEMORY = "256MB"
MAX_MEGABYTES = 400
REVISITED = 10  # one key in so many comes again at the end, when its state has long left memory


def updates(keys: int) -> Iterator[tuple[int, int, int, int]]:
    """Each event's key and value, and then that key's count and total."""

    def key(i: int) -> int:
        return i * 0x9E3779B97F % 2**40  # an odd factor scatters the keys and repeats none

    for i in range(keys):
        yield key(i), i % 100, 1, i % 100
    for i in range(0, keys, REVISITED):
        yield key(i), 7, 2, i % 100 + 7


def feed(pipe: IO[bytes], keys: int) -> None:
    with suppress(BrokenPipeError), pipe:  # the exit status says why
        for some in batched(updates(keys), 10_000, strict=False):
            pipe.write(b"".join(b'{"id":%d,"value":%d}\n' % event[:2] for event in some))


def first_difference(lines: Iterable[bytes], keys: int) -> str | None:
    """Reads all the lines, whatever it finds, so that their writer can finish."""
    found = None
    for number, (line, update) in enumerate(zip_longest(lines, updates(keys)), 1):
        want = update and {"ID": update[0], "N": update[2], "TOTAL": update[3]}
        if found is None and (line and json.loads(line)) != want:
            found = f"row {number} is {line!r}, not {want}"
    return found


def measure(keys: int, scratch: Path) -> Usage:
    """State spills into `scratch`."""
    script = SCRIPTS / "keys.sql"
    reading, writing = os.pipe()
    files = ["--input=events=-", f"--output=results=/dev/fd/{writing}", f"--output-dir={scratch}"]
    with (
        os.fdopen(reading, "rb") as rows,
        (scratch / "log").open("wb") as log,
        subprocess.Popen(
            [PROGRAMS / "measure", WEIR, "run", script, f"--memory={MEMORY}", *files],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[writing],
            env=os.environ | {"TMPDIR": str(scratch)},
        ) as process,
        ThreadPoolExecutor(1) as feeder,
    ):
        os.close(writing)
        assert process.stdin is not None
        feeder.submit(feed, process.stdin, keys)
        with rows:  # closing it ends a run whose rows cannot be parsed
            difference = first_difference(rows, keys)
    said = (scratch / "log").read_text()
    if process.returncode != 0:
        raise BenchError(f"{WEIR} ended with status {process.returncode}:\n{said}")
    if difference:
        raise BenchError(f"keys: weir wrote the wrong results: {difference}")
    return Usage.parse(said)


def describe(usage: Usage, keys: int) -> str:
    peak = usage.peak_bytes / 1e6
    verdict = "met" if peak < MAX_MEGABYTES else "MISSED"
    return (
        f"{keys:,} keys under --memory {MEMORY}, in one run: {usage.cpu_seconds:.1f} s of CPU and a peak of "
        f"{peak:.1f} MB. The target of under {MAX_MEGABYTES} MB is {verdict}."
    )
