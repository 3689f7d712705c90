"""Writes to Kafka and reads from it through the Java client in Witness.java."""

import base64
import json
import subprocess
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.broker import classpath, java

PATIENCE_SECONDS = 120


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)


@dataclass(frozen=True)
class Record:
    value: bytes | None
    key: bytes | None = None
    headers: tuple[tuple[str, bytes | None], ...] = ()
    timestamp: int | None = None
    partition: int | None = None

    def json(self) -> Any:
        assert self.value is not None
        return json.loads(self.value)


def _encode(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()


def _decode(text: str | None) -> bytes | None:
    return None if text is None else base64.b64decode(text)


class WitnessError(Exception):
    """What the Java client threw."""


class Witness:
    """Threads may share one; their requests take turns."""

    def __init__(self, bootstrap: str) -> None:
        self.bootstrap = bootstrap
        flags = [
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
        ]
        source = Path(__file__).with_name("Witness.java")
        self._process = subprocess.Popen(
            [java(), *flags, "-cp", classpath(), source, bootstrap],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._lock = threading.Lock()

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _ask(self, do: str, name: str = "", **fields: object) -> Any:
        assert self._process.stdin and self._process.stdout
        with self._lock:
            self._process.stdin.write(json.dumps({"do": do, "name": name, **fields}).encode() + b"\n")
            self._process.stdin.flush()
            answer = json.loads(self._process.stdout.readline())
        if "error" in answer:
            raise WitnessError(answer["error"])
        return answer["result"]

    def create(self, topic: str, partitions: int = 1, config: dict[str, object] | None = None) -> None:
        self._ask("create", topic, partitions=partitions, config=config or {})
        wait_until(lambda: topic in self.topics(), f"{topic} exists")

    def delete(self, topic: str) -> None:
        self._ask("delete", topic)
        wait_until(lambda: topic not in self.topics(), f"{topic} is gone")

    def grow(self, topic: str, partitions: int) -> None:
        self._ask("grow", topic, partitions=partitions)
        wait_until(lambda: len(self.ends(topic)) == partitions, f"{topic} has grown")

    def delete_group(self, group: str) -> None:
        self._ask("delete_group", group)

    def topics(self) -> set[str]:
        return set(self._ask("topics"))

    def config(self, topic: str) -> dict[str, str]:
        return dict(self._ask("config", topic))

    def configure(self, topic: str, key: str, value: str) -> None:
        self._ask("configure", topic, key=key, value=value)
        wait_until(lambda: self.config(topic)[key] == value, f"{key} has changed")

    def produce(self, topic: str, records: Iterable[Record], transaction: str = "") -> None:
        """Returns once the broker has them all. A named transaction stays open until it is ended."""
        encoded = [
            {
                "value": _encode(record.value),
                "key": _encode(record.key),
                "headers": [(name, _encode(value)) for name, value in record.headers],
                "timestamp": record.timestamp,
                "partition": record.partition,
            }
            for record in records
        ]
        self._ask("produce", topic, records=encoded, transaction=transaction)

    def end_transaction(self, transaction: str, *, commit: bool) -> None:
        self._ask("end_transaction", transaction, commit=commit)

    def read(self, topic: str, isolation: str = "read_committed") -> list[Record]:
        """All of a topic, partition by partition."""
        records = [
            Record(_decode(value), _decode(key), tuple((n, _decode(v)) for n, v in headers), time, partition)
            for value, key, headers, time, partition in self._ask("read", topic, isolation=isolation)
        ]
        return sorted(records, key=lambda record: record.partition or 0)

    def ends(self, topic: str) -> list[int]:
        """The high watermark of each partition."""
        return list(self._ask("ends", topic))

    def starts(self, topic: str) -> list[int]:
        return list(self._ask("starts", topic))

    def replicas(self, topic: str) -> list[tuple[int, int]]:
        """For each partition: its leader, or -1, and how many replicas are in sync."""
        return [(leader, in_sync) for leader, in_sync in self._ask("replicas", topic)]

    def empty(self, topic: str) -> None:
        """Deletes every record, as retention would."""
        self._ask("empty", topic)

    def committed(self, group: str, topic: str) -> list[int | None]:
        return list(self._ask("committed", topic, group=group))

    def commit(self, group: str, topic: str, offset: int) -> None:
        """Sets the offset of an idle group for partition 0."""
        self._ask("commit", topic, group=group, offset=offset)

    def coordinator(self, group: str) -> int:
        return int(self._ask("coordinator", group))

    def members(self, group: str) -> dict[str, int]:
        """How many partitions each member has; empty while the group rebalances."""
        return dict(self._ask("members", group))

    def open_transactions(self, topics: Iterable[str] = ()) -> list[str]:
        """Their ids. With topics, only of those that have written a record to one of them."""
        return list(self._ask("open_transactions", topics=list(topics)))
