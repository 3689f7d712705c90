"""The guarantees, while processes and brokers die."""

import signal
import time
from contextlib import closing

from tests.console.watching import Site
from tests.kafka.harness import App
from tests.kafka.witness import Witness, wait_until
from tools.broker import Cluster


def test_exactly_once_through_kills_and_a_broker_restart(app, cluster):
    app.create_input(4)

    def kill_and_restart(times, *flags):
        for turn in range(times):
            victim = processes[turn % 2]
            app.freeze_in_transaction(victim)
            victim.kill()
            processes[turn % 2] = app.start(*flags)
            app.wait_for_progress()

    with app.flowing():
        processes = [app.start(), app.start()]
        app.wait_for_members(2)
        app.wait_for_progress()
        kill_and_restart(4)

        app.freeze_in_transaction(processes[0])
        cluster.kill()
        processes[0].send(signal.SIGCONT)
        cluster.restart()
        app.wait_for_members(2)
        app.wait_for_progress()

        kill_and_restart(4, "-X", "session.timeout.ms=4000", "-X", "transaction.timeout.ms=5000")
        # The last one never comes back, so the broker has to expire its session and its transaction.
        app.freeze_in_transaction(processes[0])
        processes[0].kill()
    app.wait_for_progress()
    processes[1].stop()

    app.assert_exactly_once()
    assert app.count_aborted() > 0


def test_a_process_frozen_past_its_session_commits_nothing_stale(app):
    app.create_input(4)
    # The transaction outlives the session, so that only the group's fencing can stop its commit.
    flags = ("-X", "session.timeout.ms=3000")
    with app.flowing():
        frozen, other = app.start(*flags), app.start(*flags)
        app.wait_for_members(2)
        app.wait_for_progress()
        app.freeze_in_transaction(frozen)
        app.wait_for_members(1)
        app.wait_for_progress()
        frozen.send(signal.SIGCONT)
        app.wait_for_members(2)
        app.wait_for_progress()
    app.wait_for_progress()

    counted = frozen.stop().records_read + other.stop().records_read
    assert counted == app.fed or "summary may be short" in frozen.log
    app.assert_exactly_once()


def test_a_frozen_process_goes_on_after_records_that_another_read_are_deleted(app, kafka):
    app.create_input()
    # Its stand-in has its id and its heartbeats are rare, so it wakes to fetch from where it was.
    flags = ("--instance-id", "a", "-X", "session.timeout.ms=60000", "-X", "heartbeat.interval.ms=15000")
    app.feed(10)
    frozen = app.start(*flags)
    app.wait_for_progress()
    frozen.send(signal.SIGSTOP)
    time.sleep(1)  # until the broker has answered its last fetch
    app.feed(10)
    app.run(*flags)
    kafka.empty(app.input)
    frozen.send(signal.SIGCONT)

    app.feed(10)
    ends = kafka.ends(app.input)
    wait_until(lambda: not frozen.running or kafka.committed(app.group, app.input) == ends, "it goes on")
    frozen.stop()
    app.assert_exactly_once()


def test_a_kill_between_the_rounds_of_a_rebalance_strands_no_partition(app, kafka):
    app.create_input(4)

    def start(name):
        return app.start("--instance-id", name, "-X", "session.timeout.ms=60000")

    leader = start("a")
    app.wait_for_members(1)
    follower = start("z")
    app.wait_for_members(2)

    # The frozen leader holds the first round open until the follower has joined it and died.
    leader.send(signal.SIGSTOP)
    start("m").wait_for_log(" as instance ")
    time.sleep(4)  # several heartbeats; nothing outside shows that a member has joined a round
    follower.kill()
    leader.send(signal.SIGCONT)
    wait_until(lambda: sum(kafka.members(app.group).values()) == 3, "a partition has no owner")

    start("z")
    app.feed(100)
    app.wait_for_progress()
    app.assert_exactly_once()


def test_a_transaction_that_times_out_is_done_again(app, kafka):
    app.create_input(2)
    with app.flowing():
        process = app.start("-X", "transaction.timeout.ms=2000")
        app.wait_for_progress()
        app.freeze_in_transaction(process)
        kafka.read(app.valid)  # returns once the broker has ended the transaction
        process.send(signal.SIGCONT)
    app.wait_for_progress()
    assert process.stop().records_read == app.fed
    app.assert_exactly_once()


def test_at_least_once_loses_nothing_through_kills(app, kafka):
    app.create_input(4)
    with app.flowing():
        for _ in range(3):
            process = app.start("--guarantee", "at-least-once")
            app.wait_for_progress()
            process.kill()
    app.run("--guarantee", "at-least-once")

    first_copies = {place: list(dict.fromkeys(numbers)) for place, numbers in app.written().items()}
    assert first_copies == app.expected()
    assert sum(kafka.ends(app.valid)) == len(kafka.read(app.valid)), "there are transaction markers"


def test_at_least_once_repeats_nothing_through_clean_stops(app):
    app.create_input(4)
    read = 0
    with app.flowing():
        for _ in range(3):
            process = app.start("--guarantee", "at-least-once")
            app.wait_for_progress()
            read += process.stop().records_read
    read += app.run("--guarantee", "at-least-once").records_read
    assert read == app.fed
    app.assert_exactly_once()


def test_at_least_once_loses_nothing_when_the_broker_goes_away(app, cluster):
    app.create_input(4)
    with app.flowing():
        process = app.start("--guarantee", "at-least-once")
        app.wait_for_progress()
        cluster.restart()
        app.wait_for_progress()
    app.wait_for_progress()
    process.stop()
    assert {place: sorted(set(numbers)) for place, numbers in app.written().items()} == app.expected()


def test_an_outage_is_explained_and_waited_out_and_does_not_block_a_stop(app, cluster):
    app.create_input(2)
    stopped, patient = app.start(), app.start("--http", "127.0.0.1:0")
    site = Site(lambda: patient.log)
    app.wait_for_members(2)
    app.feed(30_000)
    cluster.kill()
    try:
        patient.wait_for_log("waiting to reach Kafka")
        wait_until(lambda: site.readiness() == (503, "unreachable"), "the outage shows")
        assert site.ask("/healthz").status == 200
        stopped.stop()
    finally:
        cluster.start()
    app.feed(100)
    app.wait_for_progress()
    wait_until(lambda: site.readiness() == (200, "running"), "it is ready again")
    patient.stop()
    assert "Connection refused" in patient.log
    app.assert_exactly_once()


def test_exactly_once_through_the_loss_of_the_groups_coordinator(weir, tmp_path):
    with (
        Cluster(tmp_path / "kafka", nodes=3) as cluster,
        closing(Witness(",".join(cluster.addresses))) as kafka,
        closing(App(weir, kafka, tmp_path)) as app,
    ):
        app.create_input(6)
        with app.flowing():
            # With this many, some are all but sure to meet librdkafka's endless wait for a coordinator.
            process = app.start("--workers", "6")
            app.wait_for_members(6)
            app.wait_for_progress()
            cluster.kill(kafka.coordinator(app.group))
            app.wait_for_progress()
        app.wait_for_progress()
        assert process.stop().records_read == app.fed or "summary may be short" in process.log
        app.assert_exactly_once()
