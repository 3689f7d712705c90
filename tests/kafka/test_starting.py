"""Where --from starts a group."""

import json
import subprocess

from tests.kafka.witness import Record, wait_until

DAY = 86_400_000
NEW_YEAR = 1_704_067_200_000  # 2024-01-01


def event(n, timestamp, partition=0):
    return Record(json.dumps({"event": "e", "id": n}).encode(), timestamp=timestamp, partition=partition)


def ids(records):
    return sorted(it.json()["id"] for it in records)


def test_a_time_applies_to_each_partition_and_only_once(app, kafka, weir):
    app.create_input(3)
    early, late = NEW_YEAR - 1, NEW_YEAR + DAY
    # The second partition has no record that late, and the third has none at all.
    kafka.produce(app.input, [event(0, early), event(1, NEW_YEAR), event(2, early), event(3, early, 1)])
    assert "starting from 2024-01-01T00:00:00.000Z in 3 partitions" in app.run("--from", "2024-01-01").log
    assert ids(kafka.read(app.valid)) == [1, 2]
    assert kafka.committed(app.group, app.input) == [3, 1, 0]

    kafka.produce(app.input, [event(4, early, 1), event(5, late, 2)])
    assert f'--from is ignored, as group "{app.group}" has offsets' in app.run("--from", "latest").log
    assert ids(kafka.read(app.valid)) == [1, 2, 4, 5]

    for when, expected in [("2024-01-01T01:00:00+01:00", [1, 2, 5]), (str(late), [5])]:
        command = [weir, "dump", app.input, "--brokers", app.brokers, "--from", when]
        lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
        assert [json.loads(json.loads(it)["payload"])["id"] for it in lines] == expected


def test_processes_that_start_together_miss_nothing_after_the_latest(app, kafka):
    app.create_input(4)
    kafka.produce(app.input, [event(-1, NEW_YEAR, partition) for partition in range(4)])
    processes = [app.start("--from", "latest", "-X", "auto.offset.reset=error") for _ in range(2)]
    for process in processes:
        process.wait_for_log(" as instance ")
    app.feed(40)
    app.wait_for_progress()
    for process in processes:
        process.stop()
    app.assert_exactly_once()


def test_tables_are_read_whole_and_later_stages_get_all_that_is_sent(app, kafka):
    names, copies, counts = (f"{app.group}-{it}" for it in ("names", "copies", "counts"))
    app.create_input(2)
    kafka.create(names, 3)
    kafka.create(copies, 2)
    # The copies get a time long before the start.
    app.use_script(f"""
        CREATE STREAM src (k STRING KEY, born BIGINT) WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='JSON');
        CREATE TABLE names (k STRING PRIMARY KEY, name STRING)
            WITH (KAFKA_TOPIC='{names}', VALUE_FORMAT='JSON');
        CREATE STREAM copies WITH (KAFKA_TOPIC='{copies}', TIMESTAMP='born') AS SELECT * FROM src;
        CREATE TABLE counts WITH (KAFKA_TOPIC='{counts}') AS SELECT name, COUNT(*) AS n
            FROM copies JOIN names ON copies.k = names.k GROUP BY name;""")
    kafka.produce(names, [Record(b'{"name":"Ann"}', b"a", timestamp=1)])
    kafka.produce(copies, [Record(b'{"born":5}', b"a", timestamp=5)])
    times = [NEW_YEAR - DAY, NEW_YEAR, NEW_YEAR + DAY]
    kafka.produce(app.input, [Record(b'{"born":5}', b"a", timestamp=it) for it in times])

    assert "tables are read from their start" in app.run("--from", str(NEW_YEAR)).log
    assert [(it.key, it.json()["N"]) for it in kafka.read(counts)][-1] == (b"Ann", 2)


def test_a_partition_that_is_added_during_the_run_is_read_whole(app, kafka):
    app.create_input(1)
    process = app.start("--from", "latest", "-X", "topic.metadata.refresh.interval.ms=1000")
    app.wait_for_members(1)
    kafka.grow(app.input, 2)
    kafka.produce(app.input, [event(1, NEW_YEAR, 1)])
    wait_until(lambda: ids(kafka.read(app.valid)) == [1], "the record has come through")
    process.stop()
