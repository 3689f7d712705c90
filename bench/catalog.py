"""The eight workloads, and their input and answers, which are kept once they are made."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench import generate, verify
from bench.runner import ROOT, BenchError, say

DATA = ROOT / "build" / "bench-data"
WITH_MANY_KEYS = {"events.jsonl": "many-ids.jsonl", "external_data.jsonl": "many-labels.jsonl"}


@dataclass(frozen=True)
class Workload:
    """`name` also names its scripts, its baseline, its Kafka Streams job and its answer in verify.py."""

    name: str
    inputs: tuple[str, ...]  # files, each named after its topic
    thinning: tuple[int, ...] = (1,)  # each file has one line for so many events
    # What --events is multiplied by, so that a run of its slowest engine lasts some seconds.
    file_share: float = 1
    kafka_share: float = 1
    rejects_topic: str | None = None  # where every input that is not in the results must go
    shortcuts: tuple[str, ...] = ()  # further baselines that do less than the job, and so set no target
    key_column: str | None = None  # of its results. Only workloads with state have one.
    has_streams_job: bool = True
    # The results of so many copies of a folder's input, if each copy does not give the same number.
    count_in_copies: Callable[[Path, int], int] | None = None

    @property
    def has_state(self) -> bool:
        return self.key_column is not None


EVENTS = ("events.jsonl",)
WORKLOADS = [
    Workload("validate", ("input-messages.jsonl",), rejects_topic="invalid-messages"),
    Workload("standardize", ("web-payments.jsonl", "app-payments.jsonl", "till-payments.csv"), (3, 3, 3)),
    Workload("split", ("orders.jsonl",), file_share=0.5, kafka_share=0.5),
    Workload("filter", EVENTS, file_share=2, shortcuts=("filter_unchecked",)),
    Workload("window", EVENTS, kafka_share=0.5, key_column="id"),
    Workload(
        "join", (*EVENTS, "external_data.jsonl"), (1, 10), file_share=0.5, kafka_share=0.5, key_column="e_id"
    ),
    Workload(
        "rises",
        EVENTS,
        file_share=0.3,
        kafka_share=0.5,
        key_column="id",
        has_streams_job=False,
        count_in_copies=verify.count_rises,
    ),
    Workload("drop", EVENTS, file_share=0.3, kafka_share=0.5, key_column="id", has_streams_job=False),
]
BY_NAME = {workload.name: workload for workload in WORKLOADS}


def _version(source: str) -> str:
    return hashlib.sha256(Path(source).read_bytes()).hexdigest()[:8]


def input_file(name: str, events: int, lines: int | None = None, many_keys: bool = False) -> Path:
    path = DATA / f"{events}{'-keys' if many_keys else ''}-{_version(generate.__file__)}" / name
    if not path.exists():
        say(f"generating {path.parent.name}/{name}")
        generate.generate(
            path, events if lines is None else lines, WITH_MANY_KEYS[name] if many_keys else None
        )
    return path


class Input:
    """A workload's files at one size, and what any engine must make of them."""

    def __init__(self, workload: Workload, size: float, many_keys: bool = False) -> None:
        self.workload = workload
        self.size = max(round(size), 10)
        counts = [(self.size + position) // every for position, every in enumerate(workload.thinning)]
        self.events = sum(counts)
        self.sources = [
            input_file(name, self.size, count, many_keys)
            for name, count in zip(workload.inputs, counts, strict=True)
        ]
        self.folder = self.sources[0].parent

    @cached_property
    def answer(self) -> verify.Answer:
        kept = self.folder / f"{self.workload.name}-{_version(verify.__file__)}.answer"
        if kept.exists():
            return verify.Answer(kept.read_bytes().splitlines())
        answer = verify.expected(self.workload.name, self.folder)
        partial = kept.with_suffix(".partial")
        partial.write_bytes(b"\n".join(answer.rows))
        partial.rename(kept)
        return answer

    @property
    def rejects(self) -> int:
        return self.events - len(self.answer.rows) if self.workload.rejects_topic else 0

    def check(self, who: str, results: list[bytes], rejects: int | None) -> None:
        """`rejects` is None for an engine that has no place for them."""
        found = self.answer.differences(results)
        if rejects not in (None, self.rejects):
            found.append(f"{rejects} rejects, not {self.rejects}")
        if found:
            raise BenchError("\n".join([f"{self.workload.name}: {who} wrote the wrong results", *found]))
