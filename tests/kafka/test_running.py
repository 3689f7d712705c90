"""Starting, stopping, resuming and reading to the end."""

import signal

import pytest

from tests.kafka.harness import GOOD
from tests.kafka.witness import Record, wait_until

# With this, a test would run out of patience if the group had to wait for a session to expire.
LONG_SESSION = ("-X", "session.timeout.ms=280000")


def test_each_run_resumes_where_the_last_one_ended(app):
    app.create_input(2)
    for count in (100, 0, 37):
        app.feed(count)
        assert app.run().records_read == count
    app.assert_exactly_once()


def test_workers_share_the_partitions(app):
    app.create_input(4)
    with app.flowing():
        process = app.start("--workers", "3")
        app.wait_for_members(3)
        app.wait_for_progress()
    app.wait_for_progress()
    assert process.stop().records_read == app.fed
    app.assert_exactly_once()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=lambda number: number.name)
def test_a_signal_commits_and_hands_the_partitions_over(app, number):
    app.create_input(4)
    with app.flowing():
        leaving, staying = app.start(*LONG_SESSION), app.start(*LONG_SESSION)
        app.wait_for_members(2)
        app.wait_for_progress()
        leaving.send(number)
        leaving.wait()
        app.wait_for_members(1)
    app.wait_for_progress()
    assert leaving.records_read > 0
    assert leaving.records_read + staying.stop().records_read == app.fed
    app.assert_exactly_once()


def test_a_restart_takes_its_name_and_partitions_back_at_once(app):
    app.create_input(2)
    slow = (*LONG_SESSION, "-X", "transaction.timeout.ms=280000")
    with app.flowing():
        first = app.start(*slow)
        app.wait_for_progress()
        app.freeze_in_transaction(first)
        first.kill()
    assert app.run(*slow).instance == first.instance
    app.assert_exactly_once()


def test_until_end_waits_for_partitions_that_a_dead_process_holds(app):
    app.create_input(2)
    dead = app.start("--instance-id", "dead", "-X", "session.timeout.ms=3000")
    app.wait_for_members(1)
    dead.kill()
    app.feed(50)
    assert app.run().records_read == 50
    app.assert_exactly_once()


def test_until_end_returns_only_once_its_output_can_be_read(app, kafka):
    app.create_input()
    kafka.create(app.valid)
    kafka.produce(app.valid, [Record(GOOD)], transaction="in the way")
    app.feed(10)
    process = app.start("--until-end")
    process.wait_for_log("waiting for an open transaction")
    assert process.running
    kafka.end_transaction("in the way", commit=False)
    process.wait()
    app.assert_exactly_once()


def test_two_processes_create_the_topics_and_both_reach_the_end(app):
    app.create_input(4)
    app.feed(20_000)
    both = [app.start("--until-end", "--workers", "2") for _ in range(2)]
    assert sum(process.wait().records_read for process in both) == app.fed
    app.assert_exactly_once()


def test_until_end_crosses_markers_aborted_records_and_empty_partitions(app, kafka):
    app.create_input(4)
    kafka.produce(app.input, [Record(b"deleted", partition=n) for n in (0, 1)])
    kafka.empty(app.input)
    for partitions, commit in [((1, 2), False), ((1,), True), ((1,), False)]:
        kafka.produce(app.input, [Record(GOOD, partition=n) for n in partitions], transaction=app.group)
        kafka.end_transaction(app.group, commit=commit)
    wait_until(lambda: kafka.ends(app.input) == [1, 7, 2, 0], "the markers are written")

    assert app.run().records_read == 1
    assert kafka.committed(app.group, app.input) == [1, 7, 2, 0]


def test_until_end_crosses_the_gaps_of_compaction(app, kafka):
    app.create_input(1, {"cleanup.policy": "compact", "segment.ms": 1, "min.cleanable.dirty.ratio": 0})

    def compacted():
        kafka.produce(app.input, [Record(GOOD, b"k")] * 5)
        return len(kafka.read(app.input)) < kafka.ends(app.input)[0]

    wait_until(compacted, "the cleaner has run")
    assert 0 < app.run().records_read < kafka.ends(app.input)[0]
    assert kafka.committed(app.group, app.input) == kafka.ends(app.input)


def test_until_end_waits_for_an_open_transaction_and_reads_no_further(app, kafka):
    app.create_input()
    kafka.produce(app.input, [Record(GOOD, b"open at start")], transaction=app.group)
    kafka.produce(app.input, [Record(GOOD, b"behind it")])
    process = app.start("--until-end")
    app.wait_for_members(1)
    kafka.produce(app.input, [Record(GOOD, b"too late")])
    kafka.end_transaction(app.group, commit=True)
    process.wait()
    assert [record.key for record in kafka.read(app.valid)] == [b"open at start", b"behind it"]
    assert app.run().records_read == 1


def test_until_end_drains_chained_queries(app, kafka):
    first, second, last = (f"{app.group}-{n}" for n in range(3))
    app.use_script(f"""
        CREATE STREAM a (id INT) WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='JSON');
        CREATE STREAM b WITH (KAFKA_TOPIC='{first}') AS SELECT id FROM a WHERE id >= 1000;
        CREATE STREAM c WITH (KAFKA_TOPIC='{second}', PARTITIONS=2) AS SELECT id FROM b WHERE id < 4000;
        CREATE STREAM d WITH (KAFKA_TOPIC='{last}') AS SELECT id FROM c;""")
    app.create_input(3)
    app.feed(5000)
    assert app.run("--workers", "2").records_read == 5000
    assert sorted(record.json()["ID"] for record in kafka.read(last)) == list(range(1000, 4000))
    for topic in (app.input, first, second):
        assert kafka.committed(app.group, topic) == kafka.ends(topic)


def test_a_new_group_can_start_at_the_end(app):
    app.create_input(2)
    app.feed(10)
    assert "has no offset" in app.run("-X", "auto.offset.reset=error", status=1).log
    assert app.run("-X", "auto.offset.reset=latest").records_read == 0
    app.feed(4)
    assert app.run("-X", "auto.offset.reset=latest").records_read == 4


def test_an_unwritable_default_state_folder_does_not_stop_a_run(app):
    (app.folder / "state").write_text("a file is in the way")
    app.create_input()
    app.feed(5)
    process = app.run()
    assert process.records_read == 5
    assert "cannot keep state" in process.log
