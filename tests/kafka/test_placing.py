"""Which topic and partition a record goes to, and where a run starts."""

import hashlib
import json
import struct

from tests.kafka.witness import Record

# Over six partitions, as with Java's producer. librdkafka's own partitioner gives 0, 4 and 1.
DOCKS = {b"dock-1": 1, b"dock-2": 5, b"dock-5": 4}


def record(**fields):
    return Record(json.dumps(fields).encode())


def test_routed_topics_are_created_and_their_rules_kept(app, kafka):
    new, small, taken = (f"{app.group}-{name}" for name in ("new", "small", "a_b"))
    app.create_input()
    kafka.create(small, config={"max.message.bytes": 2000})
    kafka.create(taken)
    # Together far more than a batch of the small topic may hold, even compressed.
    noise = [hashlib.sha256(bytes(n)).hexdigest() for n in range(500)]
    kafka.produce(
        app.input,
        [
            *(record(target=new, k=key.decode(), v="new") for key in DOCKS),
            record(k="dock-1", v="own"),
            *(record(target=small, k="k", v=text) for text in noise),
            record(target=small, k="k", v="x" * 3000),
            record(target=taken.replace("_", "."), k="k", v="collides"),
        ],
    )
    app.use_script(f"""
        CREATE STREAM src (target STRING, k STRING, v STRING)
          WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='JSON', DEAD_LETTER_TOPIC='{app.invalid}');
        CREATE STREAM routed
          WITH (KAFKA_TOPIC='{app.valid}', TOPIC_COLUMN='target', PARTITIONS=6, RETENTION_MS=172800000)
          AS SELECT k, v, target FROM src PARTITION BY k;""")
    app.run()

    assert {it.key: it.partition for it in kafka.read(new)} == DOCKS
    assert [(it.json()["V"], it.partition) for it in kafka.read(app.valid)] == [("own", 1)]
    assert [it.json()["V"] for it in kafka.read(small)] == noise
    assert kafka.config(new)["retention.ms"] == kafka.config(app.valid)["retention.ms"] == "172800000"
    too_large, collides = (it.json() for it in kafka.read(app.invalid))
    assert too_large["stage"] == collides["stage"] == "produce"
    assert "max.message.bytes" in too_large["error"]
    assert "collides with" in collides["error"]


def test_windowed_keys_from_several_topics_go_by_their_inner_key(app, kafka):
    second = f"{app.group}-second"
    keys = {key + struct.pack(">q", start): at for key, at in DOCKS.items() for start in (60_000, 120_000)}
    for topic in (app.input, second):
        kafka.create(topic)
        kafka.produce(topic, [Record(b'{"n":1}', key) for key in keys])
    app.use_script(f"""
        CREATE STREAM src (k STRING KEY, n INT) WITH (KAFKA_TOPIC='{app.input},{second}', KEY_FORMAT='KAFKA',
          VALUE_FORMAT='JSON', WINDOW_TYPE='TUMBLING', WINDOW_SIZE='1 MINUTE');
        CREATE STREAM dst WITH (KAFKA_TOPIC='{app.valid}', PARTITIONS=6) AS SELECT k, n FROM src;""")
    app.run()
    assert sorted((it.key, it.partition) for it in kafka.read(app.valid)) == sorted([*keys.items()] * 2)


def test_a_script_chooses_where_a_new_group_starts(app, kafka):
    app.create_input()
    kafka.produce(app.input, [record(n=1)])
    app.use_script(f"""
        SET 'auto.offset.reset'='latest';
        CREATE STREAM src (n INT) WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='JSON');
        CREATE STREAM dst WITH (KAFKA_TOPIC='{app.valid}') AS SELECT * FROM src;""")
    assert app.run().records_read == 0
    assert kafka.committed(app.group, app.input) == [1]
