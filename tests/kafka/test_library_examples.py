"""The programs of examples/library on a real broker, fed and read by Kafka's Java client."""

import base64
import io
import json
import shutil
import struct
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import fastavro
import pytest

from tests.kafka.programs import Program
from tests.kafka.witness import Record, wait_until

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
TIME = 1_772_442_900_000
ODD_RECORDS = [
    Record(b'{"cents":450}', b"a-17", (("trace", b"\xff"), ("trace", None)), TIME, 0),
    Record(b"\xfe\\\0", b"\0\0\0\xff", (), TIME - 5, 0),
    Record(None, b"a-17", (("why", b"gone"),), TIME + 1, 0),
    Record(b"two\nlines", None, (), TIME + 2, 1),
    Record(b"", b"", (), TIME + 3, 1),
    Record(None, None, (), TIME + 4, 1),
]


@pytest.fixture
def example(built, kafka, tmp_path):
    with ExitStack() as stack:
        yield lambda name, *arguments: stack.enter_context(
            closing(Program(built(f"examples/library/{name}"), kafka, tmp_path, *arguments))
        )


def fill(kafka, topic, records, partitions=1):
    kafka.create(topic, partitions)
    kafka.produce(topic, records)


def lines(path):
    return (EXAMPLES / path).read_bytes().splitlines()


def keyed_by(field, path):
    rows = map(json.loads, lines(path))
    return [Record(key=row.pop(field).encode(), value=json.dumps(row).encode()) for row in rows]


def test_print_records_prints_as_records_come(example, kafka):
    fill(kafka, "printed", ODD_RECORDS, partitions=2)
    process = example("print_records", "printed").start()
    wait_until(lambda: process.output.count("\n") == 6 or not process.running, "each record is printed")
    assert sorted(process.stop().output.splitlines()) == [
        'printed:0:0: key=a-17 value={"cents":450}',
        r"printed:0:1: key=\x00\x00\x00\xff value=\xfe\x5c\x00",
        "printed:0:2: key=a-17 value=null",
        r"printed:1:0: key=null value=two\x0alines",
        "printed:1:1: key= value=",
        "printed:1:2: key=null value=null",
    ]


def test_copy_topic_keeps_everything_and_goes_on_where_it_stopped(example, kafka):
    records = [replace(record, partition=0) for record in ODD_RECORDS]
    program = example("copy_topic", "original", "copied")
    fill(kafka, "original", records[:4])
    program.run()
    kafka.produce("original", records[4:])
    assert program.run().records_read == 2
    assert kafka.read("copied") == records


def test_validator(example, kafka, monkeypatch):
    messages = [
        Record(line, b"k%d" % n, (("n", b"%d" % n),), TIME + n, 0)
        for n, line in enumerate(lines("validator/messages.jsonl"))
    ]
    fill(kafka, "input-messages", messages)
    monkeypatch.chdir(EXAMPLES / "validator")
    example("validator").run()
    assert kafka.read("valid-messages") == [messages[n] for n in (0, 2, 5, 8)]
    letters = [record.json() for record in kafka.read("invalid-messages")]
    assert [(it["offset"], it["payload"].encode()) for it in letters] == [
        (n, messages[n].value) for n in (1, 3, 4, 6, 7)
    ]


def test_standardizer(example, kafka, tmp_path):
    schemas = shutil.copytree(EXAMPLES / "avro-standardizer/schemas", tmp_path / "schemas")
    events = [
        Record(base64.b64decode(it["payload_base64"]), it["key"].encode())
        for it in map(json.loads, lines("avro-standardizer/billing.jsonl"))
    ]
    fill(kafka, "billing", events)
    example("standardizer").run("--schema-registry", schemas)

    def payment(record):
        stored = json.loads((schemas / "ids" / f"{int.from_bytes(record.value[:5])}.json").read_text())
        schema = fastavro.parse_schema(json.loads(stored["schema"]))
        assert schema["name"] == "billing.Payment"
        row = fastavro.schemaless_reader(io.BytesIO(record.value[5:]), schema)
        return record.key, row["kind"], row["amount"], row["currency"], row["paid_at"]

    assert [payment(record) for record in kafka.read("payments")] == [
        (b"a-17", "card", Decimal("19.99"), "EUR", datetime(2026, 3, 2, 9, 15, tzinfo=UTC)),
        (b"a-42", "transfer", Decimal("1250.00"), "GBP", datetime(2026, 3, 2, tzinfo=UTC)),
        (b"a-17", "refund", Decimal("-5.00"), "EUR", datetime(2026, 3, 2, 10, 40, tzinfo=UTC)),
        (b"a-58", "card", Decimal("4.50"), "USD", datetime(2026, 3, 2, 12, 5, tzinfo=UTC)),
    ]
    (letter,) = (record.json() for record in kafka.read("unread-billing"))
    assert letter["error"].startswith('unknown event type "billing.VoucherIssued"')
    assert letter["payload"].encode() == events[2].value


def test_upper_and_lower(example, kafka):
    fill(kafka, "words", [Record(b"Hello", b"old key"), Record(b"Kafka Streams")])
    example("upper_and_lower").run()
    assert [(it.key, *struct.unpack(">i", it.value)) for it in kafka.read("scores")] == [
        (b"HELLO", 1000),
        (b"hello", 9000),
        (b"KAFKA STREAMS", 1000),
        (b"kafka streams", 9000),
    ]


def test_sudden_drop_remembers_a_high_value_from_an_earlier_run(example, kafka):
    readings = keyed_by("sensor", "sudden-drop/readings.jsonl")
    program = example("sudden_drop")
    fill(kafka, "readings", readings[:3], partitions=2)
    program.run()
    assert kafka.read("drops") == []
    kafka.produce("readings", readings[3:])
    program.run()
    assert [(it.key, it.json(), it.timestamp) for it in kafka.read("drops")] == [
        (b"tank-1", {"high": 64, "low": 17, "seconds": 150}, TIME - 750_000)
    ]


def test_sql_function(example, kafka):
    fill(kafka, "trips", keyed_by("id", "library/trips.jsonl"))
    example("sql_function").run()
    assert [(it.key, it.json()) for it in kafka.read("long-trips")] == [
        (b"london-paris", {"KM": 344}),
        (b"pole-to-pole", {"KM": 20015}),
    ]
    (letter,) = kafka.read("bad-trips")
    assert letter.key == b"swapped"
    assert "a latitude is beyond a pole" in letter.json()["error"]
