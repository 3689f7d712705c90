"""Runs that wait for a Schema Registry, and topics saved with their schemas."""

import base64
import json
import struct
import subprocess
import urllib.request

from tests.kafka.witness import PATIENCE_SECONDS, Record, wait_until
from tools.registry import Proxy


def register(registry, subject, name, fields, references=()):
    schema = {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}
    request = urllib.request.Request(
        f"{registry.url}/subjects/{subject}/versions",
        json.dumps({"schema": json.dumps(schema), "references": list(references)}).encode(),
        {"Content-Type": "application/vnd.schemaregistry.v1+json"},
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return struct.pack(">bi", 0, json.load(answer)["id"])


def small_int(number):
    return bytes([2 * number])


def test_a_worker_outlasts_a_registry_outage_and_stops_in_one(app, kafka, registry):
    frames = [register(registry, f"{app.group}-{n}", f"R{n}", {"n": "int"}) for n in range(3)]
    app.create_input()
    app.use_script(f"""
        CREATE STREAM src (n INT)
          WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='AVRO', DEAD_LETTER_TOPIC='{app.invalid}');
        CREATE STREAM dst WITH (KAFKA_TOPIC='{app.valid}', VALUE_FORMAT='JSON') AS SELECT * FROM src;""")

    def feed(frame, *numbers, key=None):
        return [Record(frames[frame] + small_int(number), key) for number in numbers]

    def written():
        return [it.json()["N"] for it in kafka.read(app.valid)]

    with Proxy(registry.url) as proxy:
        limits = ("transaction.timeout.ms=2000", "session.timeout.ms=3000", "max.poll.interval.ms=3000")
        flags = ("--schema-registry", proxy.url, *(word for limit in limits for word in ("-X", limit)))
        kafka.produce(app.input, feed(0, 0))
        process = app.start(*flags)
        app.wait_for_progress()

        # The large key makes the worker hand its output over, so that it waits with a transaction open.
        proxy.status = 500
        kafka.configure(app.input, "max.message.bytes", "4000000")
        kafka.produce(app.input, feed(0, 1, key=bytes(1 << 20)) + feed(1, 2, 3), "both")
        kafka.end_transaction("both", commit=True)
        process.wait_for_log("500")
        wait_until(
            lambda: not any(app.group in name for name in kafka.open_transactions()),
            "the transaction expires",
        )
        wait_until(lambda: not kafka.members(app.group), "the worker has lost its partition")
        proxy.status = None
        wait_until(lambda: len(written()) >= 4, "the worker has recovered")

        proxy.status = 401
        kafka.produce(app.input, feed(0, 4, key=bytes(1 << 20)) + feed(2, 5), "both")
        kafka.end_transaction("both", commit=True)
        wait_until(lambda: proxy.exchanges[-1].status == 401, "the worker waits again")
        process.stop()
        assert written() in ([0, 1, 2, 3], [0, 1, 2, 3, 4])
        assert not any(app.group in name for name in kafka.open_transactions())

    app.run("--schema-registry", registry.url)
    assert written() == [0, 1, 2, 3, 4, 5]
    assert kafka.read(app.invalid) == []


def run(weir, folder, *arguments, status=0):
    done = subprocess.run(
        [weir, *arguments], cwd=folder, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False
    )
    assert done.returncode == status, done.stderr
    return done


def test_dump_saves_committed_records_exactly(app, kafka, weir):
    app.create_input(3)
    binary = Record(b"\xff\x00", b"", (("h", None),), timestamp=5, partition=0)
    kafka.produce(app.input, [binary, Record(None, b"k", timestamp=6, partition=2)])
    for commit in (True, False):
        kafka.produce(app.input, [Record(str(commit).encode(), timestamp=7, partition=2)], app.group)
        kafka.end_transaction(app.group, commit=commit)

    dump = (weir, app.folder, "dump", "--brokers", app.brokers)
    lines = [json.loads(line) for line in run(*dump, app.input).stdout.splitlines()]
    assert {line.pop("topic") for line in lines} == {app.input}
    encoded = base64.b64encode(b"\xff\x00").decode()
    assert lines == [
        {"partition": 0, "offset": 0, "ts": 5, "headers": ["h", None], "key": "", "payload_base64": encoded},
        {"partition": 2, "offset": 0, "ts": 6, "key": "k", "payload": None},
        {"partition": 2, "offset": 1, "ts": 7, "key": None, "payload": "True"},
    ]

    run(*dump, app.input, "--limit", "2", "--output", "saved.jsonl")
    assert "did you mean" in run(*dump, app.input + "x", "--output", "saved.jsonl", status=1).stderr
    assert len((app.folder / "saved.jsonl").read_text().splitlines()) == 2


def test_a_dump_replays_with_its_schemas_alone(app, kafka, weir, registry):
    part = f"{app.group}-part"
    register(registry, part, "Part", {"m": "int"})
    key = register(registry, f"{app.group}-k", "Key", {"k": "int"})
    plain = register(registry, f"{app.group}-plain", "Plain", {"n": "int"})
    reference = {"name": "Part", "subject": part, "version": 1}
    whole = register(registry, f"{app.group}-whole", "Whole", {"n": "int", "part": "Part"}, [reference])
    register(registry, f"{app.input}-value", "Latest", {"n": "int"})
    app.create_input()
    kafka.produce(
        app.input,
        [
            Record(plain + small_int(1), key + small_int(7)),
            Record(small_int(2) + small_int(9), key + small_int(8), (("__value_schema_id", whole),)),
            Record(b"\x00\x00\x0f\x42\x40\x02"),
        ],
    )
    flags = ("--brokers", app.brokers, "--schema-registry", registry.url, "--output", "saved/topic.jsonl")
    assert "does not have, the first 1000000" in run(weir, app.folder, "dump", app.input, *flags).stderr

    # With no columns listed, they come from the subject's latest version.
    (app.folder / "replay.sql").write_text(f"""
        CREATE STREAM src (k STRUCT<k INT> KEY) WITH (KAFKA_TOPIC='{app.input}', FORMAT='AVRO');
        SELECT k->k AS k, n FROM src;""")
    flags = ("--replay", "saved/topic.jsonl", "--schema-registry", f"saved/{app.input}-schemas")
    rows = run(weir, app.folder, "run", "replay.sql", *flags).stdout.splitlines()
    assert [json.loads(row) for row in rows] == [{"K": 7, "N": 1}, {"K": 8, "N": 2}]
