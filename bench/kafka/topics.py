"""Loads inputs into topics, follows a group's progress, and reads back what was committed."""

import struct
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import orjson
from confluent_kafka import (
    Consumer,
    ConsumerGroupTopicPartitions,
    IsolationLevel,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, NewTopic, OffsetSpec

from bench import verify
from bench.catalog import Input, Workload
from bench.runner import TIMEOUT_SECONDS, BenchError, say

PARTITIONS = 4
KEYED_FILES = ("events.jsonl", "external_data.jsonl")
POLL_SECONDS = 0.02
READ_TIMEOUT_SECONDS = 60
# What a new broker says until it has made its topic of offsets.
NO_COORDINATOR_YET = (
    KafkaError.COORDINATOR_NOT_AVAILABLE,
    KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
    KafkaError.NOT_COORDINATOR,
)
ID = struct.Struct(">q")
WINDOWED_ID = struct.Struct(">qq")


@dataclass(frozen=True, slots=True)
class Record:
    value: bytes
    key: bytes | None = None
    partition: int = -1  # by the key, as Java clients choose


@dataclass(frozen=True)
class Job:
    """One run of one engine, with a group and output topics that no other run has."""

    workload: Workload
    input_prefix: str
    group: str

    @property
    def inputs(self) -> list[str]:
        return [self.input_prefix + name.partition(".")[0] for name in self.workload.inputs]

    @property
    def output_prefix(self) -> str:
        return f"{self.group}-out-"

    @property
    def results(self) -> str:
        return f"{self.output_prefix}results"

    @property
    def rejects(self) -> str | None:
        return self.workload.rejects_topic and self.output_prefix + self.workload.rejects_topic


def unique(name: str) -> str:
    return f"{name}-{uuid.uuid4().hex[:8]}"


def records_of(name: str, lines: list[bytes]) -> Iterator[Record]:
    """The lines of the input file `name`. Those without a key go to the partitions in turn."""
    if name not in KEYED_FILES:
        yield from (Record(line, partition=number % PARTITIONS) for number, line in enumerate(lines))
        return
    yield from (Record(line, ID.pack(orjson.loads(line)["id"])) for line in lines)
    if name == "events.jsonl":
        # Time on Kafka moves only with records, and in each partition by itself. So each ends in one that
        # closes its last window. These have keys of their own, and are in no workload's results.
        end = orjson.loads(lines[-1])["ts"] + verify.MINUTE_MS
        for partition in range(PARTITIONS):
            value = orjson.dumps({"id": -1 - partition, "value": 0, "ts": end, "region": "none"})
            yield Record(value, ID.pack(-1 - partition), partition)


def as_row(workload: Workload, key: bytes | None, value: bytes) -> bytes:
    """A result as a file would hold it, with the parts of its key among its fields."""
    if key is None:
        return value
    column = (workload.key_column or "key").encode()
    if len(key) == ID.size:
        return b'{"%s":%d,%s' % (column, ID.unpack(key)[0], value[1:])
    if len(key) == WINDOWED_ID.size:
        number, start = WINDOWED_ID.unpack(key)
        window = b'"windowstart":%d,"windowend":%d' % (start, start + verify.MINUTE_MS)
        return b'{"%s":%d,%s,%s' % (column, number, window, value[1:])
    raise BenchError(f"{workload.name}: a result has the key {key!r}")


def wait_until(done: Callable[[], bool], check_alive: Callable[[], None]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not done():
        check_alive()
        if time.monotonic() > deadline:
            raise BenchError(f"an engine did not get through its input in {TIMEOUT_SECONDS} seconds")
        time.sleep(POLL_SECONDS)


class Topics:
    def __init__(self, brokers: str) -> None:
        self.brokers = brokers
        self._settings = {"bootstrap.servers": brokers, "log_level": 2}
        self._admin = AdminClient(self._settings)

    def create(self, *names: str) -> None:
        for created in self._admin.create_topics([NewTopic(name, PARTITIONS) for name in names]).values():
            created.result()
        wait_until(lambda: all(map(self._exists, names)), lambda: None)

    def new_job(self, engine: str, workload: Workload, input_prefix: str) -> Job:
        job = Job(workload, input_prefix, unique(f"{engine}-{workload.name}"))
        self.create(*filter(None, (job.results, job.rejects)))
        return job

    def produce(self, topic: str, records: Iterable[Record]) -> None:
        failures: list[KafkaError] = []
        settings = {
            "compression.type": "lz4",
            "linger.ms": 200,
            "partitioner": "murmur2_random",
            "enable.idempotence": True,
            "queue.buffering.max.messages": 0,  # no limit
            "delivery.report.only.error": True,
            "on_delivery": lambda error, _: failures.append(error),
        }
        producer = Producer(self._settings | settings)
        for record in records:
            producer.produce(topic, record.value, record.key, record.partition)
        if producer.flush(TIMEOUT_SECONDS) or failures:
            raise BenchError(f"could not load {topic}: {failures[0] if failures else 'it took too long'}")

    def load(self, data: Input) -> str:
        """Returns the prefix of the input's topics. Those that the broker already has are used again."""
        prefix = f"in-{data.folder.name}-"
        for source in data.sources:
            topic = prefix + source.stem
            if not self._exists(topic):
                say(f"loading {topic}")
                self.create(topic)
                self.produce(topic, records_of(source.name, source.read_bytes().splitlines()))
        return prefix

    def ends(self, *topics: str) -> dict[tuple[str, int], int]:
        latest = {partition: OffsetSpec.latest() for partition in self._partitions(topics)}
        found = self._admin.list_offsets(latest, isolation_level=IsolationLevel.READ_UNCOMMITTED)
        return {(it.topic, it.partition): end.result().offset for it, end in found.items()}

    def size(self, *topics: str) -> int:
        """How many records they hold, if no transaction wrote them."""
        return sum(self.ends(*topics).values())

    def progress(self, job: Job) -> int:
        """How many input records the job has committed."""
        request = ConsumerGroupTopicPartitions(job.group, self._partitions(job.inputs))
        try:
            offsets = self._admin.list_consumer_group_offsets([request])[job.group].result()
        except KafkaException as error:
            if error.args[0].code() in NO_COORDINATOR_YET:
                return 0
            raise
        return sum(max(it.offset, 0) for it in offsets.topic_partitions)

    def reader(self, topic: str) -> Any:
        """A consumer of its committed records, from the start."""
        settings = {
            "group.id": "reader",
            "enable.auto.commit": False,
            "isolation.level": "read_committed",
            "enable.partition.eof": True,
            "fetch.queue.backoff.ms": 10,
            "fetch.wait.max.ms": 10,
        }
        consumer = Consumer(self._settings | settings)
        consumer.assign([TopicPartition(topic, number, 0) for number in range(PARTITIONS)])
        return consumer

    def committed(self, topic: str) -> Iterator[tuple[bytes | None, bytes]]:
        """Keys and values. A partition's end counts only once no open transaction lies before it."""
        unread = {number: end for (_, number), end in self.ends(topic).items() if end}
        deadline = time.monotonic() + READ_TIMEOUT_SECONDS
        with closing(self.reader(topic)) as consumer:
            while unread:
                messages = consumer.consume(10_000, POLL_SECONDS)
                if messages:
                    deadline = time.monotonic() + READ_TIMEOUT_SECONDS
                elif time.monotonic() > deadline:
                    raise BenchError(f"a transaction in {topic} was left open")
                for message in messages:
                    if (error := message.error()) is None:
                        yield message.key(), message.value() or b""
                    elif error.code() != KafkaError._PARTITION_EOF:
                        raise BenchError(f"could not read {topic}: {error}")
                    elif message.offset() >= unread.get(message.partition(), 0):
                        unread.pop(message.partition(), None)

    def delete_output(self, job: Job) -> None:
        """With its internal topics, so that the broker does not compact them beside a later run."""
        names = self._admin.list_topics(timeout=READ_TIMEOUT_SECONDS).topics
        for deleted in self._admin.delete_topics([it for it in names if it.startswith(job.group)]).values():
            deleted.result()

    def check(self, who: str, job: Job, data: Input) -> None:
        """Deletes the output once it is found right."""
        rows = [as_row(job.workload, key, value) for key, value in self.committed(job.results)]
        data.check(who, rows, sum(1 for _ in self.committed(job.rejects)) if job.rejects else 0)
        self.delete_output(job)

    def _exists(self, topic: str) -> bool:
        return self._admin.list_topics(topic, READ_TIMEOUT_SECONDS).topics[topic].error is None

    @staticmethod
    def _partitions(topics: Iterable[str]) -> list[Any]:
        return [TopicPartition(topic, number) for topic in topics for number in range(PARTITIONS)]
