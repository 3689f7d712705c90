"""What becomes of each record, and of the topics that it goes to."""

import base64
import json
import random
import time
from dataclasses import replace

from kafka import KafkaProducer

from tests.kafka.harness import GOOD
from tests.kafka.witness import Record

HOUR = 3_600_000
HEADERS = (("trace", b"1"), ("trace", b"2"), ("none", None), ("empty", b""), ("", b"\xff\x00"), ("é", b"x"))


def padded(size):
    """A valid message of that size which does not compress."""
    padding = base64.b64encode(random.Random(size).randbytes(size))
    return b'{"event":"' + padding[: size - 12] + b'"}'


def test_valid_records_pass_untouched_and_the_rest_keep_their_bytes(app, kafka):
    valid = [
        Record(b' {"\\u0065vent" : 1.50e+400 }\n', b"k", HEADERS, 1_700_000_000_123, 0),
        Record(GOOD, None, (), 1, 0),
        Record(GOOD, b"", (), 2, 0),
        Record(GOOD, b"\xff\x00key", (), 3, 0),
    ]
    values = [None, b"", b'{"event":"\xc3("}', b'{"other":1}', b'{"event":1} x', b"[]"]
    invalid = [Record(value, b"k", (("h", b"v"), ("n", None)), 50 + n, 0) for n, value in enumerate(values)]
    app.create_input()
    kafka.produce(app.input, [*valid[:2], *invalid, *valid[2:]])

    assert app.run().records_read == 10
    assert kafka.read(app.valid) == valid
    letters = [record.json() for record in kafka.read(app.invalid)]
    for offset, (letter, source) in enumerate(zip(letters, invalid, strict=True), start=2):
        assert letter["error"]
        assert (letter["topic"], letter["partition"], letter["offset"]) == (app.input, 0, offset)
        assert (letter["ts"], letter["key"], letter["headers"]) == (
            source.timestamp,
            "k",
            ["h", "v", "n", None],
        )
        if "payload_base64" in letter:
            assert base64.b64decode(letter["payload_base64"]) == source.value
        else:
            assert letter["payload"] == (None if source.value is None else source.value.decode())
    assert "event" in letters[3]["error"]


def test_null_and_empty_values_stay_apart_and_timestamp_zero_becomes_one(app, kafka):
    app.use_script(f"""
        CREATE STREAM a (v BYTES) WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='KAFKA');
        CREATE STREAM b WITH (KAFKA_TOPIC='{app.valid}') AS SELECT ROWVALUE AS v FROM a;""")
    records = [Record(b"", b"k", (), 5, 0), Record(None, b"k", (), 6, 0), Record(b"x", b"k", (), 0, 0)]
    app.create_input()
    kafka.produce(app.input, records)
    app.run()
    assert kafka.read(app.valid) == [*records[:2], replace(records[2], timestamp=1)]


def test_keys_go_where_java_puts_them_and_the_keyless_follow_their_partition(app, kafka):
    keys = [b"dock-1", b"dock-2", b"dock-5", b"", *(random.Random(n).randbytes(n) for n in range(1, 40))]
    by_java = f"{app.group}-java"
    app.create_input(8)
    kafka.create(app.valid, 6)
    kafka.create(by_java, 6)
    kafka.produce(by_java, [Record(GOOD, key) for key in keys])
    kafka.produce(app.input, [*(Record(GOOD, key, partition=0) for key in keys), Record(GOOD, partition=7)])
    app.run()

    placed = {record.key: record.partition for record in kafka.read(app.valid)}
    assert [placed[key] for key in keys[:3]] == [1, 5, 4]
    assert placed == {None: 1} | {record.key: record.partition for record in kafka.read(by_java)}


def test_created_topics_take_whatever_the_input_holds(app, kafka):
    limit = 2_000_000
    app.create_input(3, {"max.message.bytes": limit, "message.timestamp.after.max.ms": 1000 * HOUR})
    future = int(time.time() * 1000) + 500 * HOUR
    largest = Record(padded(limit - 100), None, (), future, 2)
    kafka.produce(app.input, [largest, replace(largest, value=b"\x01" * (limit - 100))])
    app.run("--replication-factor", "1")

    assert len(kafka.ends(app.valid)) == len(kafka.ends(app.invalid)) == 3
    assert kafka.read(app.valid) == [largest]
    (letter,) = kafka.read(app.invalid)
    assert (letter.json()["payload"], letter.json()["ts"]) == ("\x01" * (limit - 100), future)


def test_created_topics_take_a_record_that_is_large_only_once_unpacked(app, kafka):
    app.create_input()
    producer = KafkaProducer(
        bootstrap_servers=app.brokers, compression_type="gzip", max_request_size=20 << 20
    )
    for value in (GOOD.ljust(7 << 20), b"x" * (7 << 20)):
        producer.send(app.input, value).get()
    producer.close()
    app.run()
    assert [len(record.value) for record in kafka.read(app.valid)] == [7 << 20]
    assert [len(record.json()["payload"]) for record in kafka.read(app.invalid)] == [7 << 20]


def test_a_record_that_would_outgrow_a_sink_that_recompresses_is_a_dead_letter(app, kafka):
    app.create_input()
    kafka.create(app.valid, 1, {"compression.type": "snappy"})
    noise = base64.b64encode(random.Random(1).randbytes(786_285))
    kafka.produce(app.input, [Record(b'{"event":"%s"}' % noise), Record(GOOD)])
    app.run()
    assert [record.value for record in kafka.read(app.valid)] == [GOOD]
    assert [record.json()["stage"] for record in kafka.read(app.invalid)] == ["produce"]


def test_declared_partitions_create_even_an_input(app, kafka):
    app.use_script(f"""
        CREATE STREAM a (id INT) WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='JSON', PARTITIONS=2);
        CREATE STREAM b WITH (KAFKA_TOPIC='{app.valid}', PARTITIONS=5) AS SELECT id FROM a;""")
    assert app.run().records_read == 0
    assert [len(kafka.ends(it)) for it in (app.input, app.valid, f"{app.group}-dead-letters")] == [2, 5, 2]


def test_what_the_sink_would_refuse_becomes_a_dead_letter(app, kafka):
    now = int(time.time() * 1000)
    app.create_input(1, {"message.timestamp.after.max.ms": 1000 * HOUR})
    rules = {"max.message.bytes": 5000, "cleanup.policy": "compact", "message.timestamp.before.max.ms": HOUR}
    kafka.create(app.valid, 1, rules)
    refused = [
        Record(padded(5000), b"large"),
        Record(GOOD, None),
        Record(GOOD, b"future", timestamp=now + 2 * HOUR),
        Record(GOOD, b"past", timestamp=now - 2 * HOUR),
    ]
    # Many that fit only one or two to a batch, and one as large as the rules allow.
    passing = [Record(padded(size), b"%04d" % size) for size in [*range(2000, 2030), 5000 - 128 - 4]]
    kafka.produce(app.input, [*refused, *passing])
    app.run()

    assert [record.value for record in kafka.read(app.valid)] == [record.value for record in passing]
    letters = [record.json() for record in kafka.read(app.invalid)]
    assert [(letter["stage"], letter["offset"]) for letter in letters] == [("produce", n) for n in range(4)]


def test_a_dead_letter_too_large_for_its_topic_does_not_block_the_partition(app, kafka):
    app.create_input()
    kafka.create(app.invalid, 1, {"max.message.bytes": 2000})
    kafka.produce(app.input, [Record(random.Random(1).randbytes(50_000)), Record(GOOD)])
    app.run()
    assert len(kafka.read(app.invalid)) == len(kafka.read(app.valid)) == 1


def test_a_record_beyond_every_fetch_size_is_read_and_dead_lettered(app, kafka):
    app.create_input(1, {"max.message.bytes": 20 << 20})
    kafka.produce(app.input, [Record(padded(17 << 20)), Record(GOOD)])
    app.run("-X", "fetch.max.bytes=1000000")
    assert [record.value for record in kafka.read(app.valid)] == [GOOD]
    assert [record.json()["offset"] for record in kafka.read(app.invalid)] == [0]


def test_a_query_that_prints_stops_at_its_limit(app):
    app.use_script(f"""
        CREATE STREAM a (id INT) WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='JSON');
        SELECT id FROM a EMIT CHANGES LIMIT 3;""")
    app.create_input()
    app.feed(10)
    rows = app.start().wait().output.splitlines()
    assert [json.loads(row) for row in rows] == [{"ID": 0}, {"ID": 1}, {"ID": 2}]


def test_on_error_fail_commits_everything_before_the_bad_record(app, kafka):
    app.create_input()
    kafka.produce(app.input, [Record(GOOD), Record(GOOD), Record(b"{}"), Record(GOOD)])
    for _ in range(2):
        assert "offset 2" in app.run("--on-error", "fail", "--workers", "2", status=1).log
        assert kafka.committed(app.group, app.input) == [2]
        assert len(kafka.read(app.valid)) == 2
    assert app.run().records_read == 2
