"""Runs that cannot go on say why, and lose nothing."""

import socket
import socketserver
import threading

import pytest

from tests.kafka.harness import GOOD
from tests.kafka.witness import Record, wait_until


def test_a_missing_input_is_named_before_anything_is_created(app, kafka):
    kafka.create(f"{app.input}s")
    log = app.run(status=1).log
    assert f'"{app.input}" does not exist' in log
    assert f'did you mean "{app.input}s"' in log
    assert not {app.input, app.valid, app.invalid} & kafka.topics()


def test_a_topic_that_cannot_be_created(app):
    app.create_input()
    log = app.run("--replication-factor", "3", status=1).log
    assert "cannot create topic" in log
    assert "replication factor" in log


class WebServer(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.recv(4096)
        self.request.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")


def test_an_unreachable_broker_is_named_with_the_cause(app):
    secured = [
        "security.protocol=sasl_plaintext",
        "sasl.mechanism=PLAIN",
        "sasl.username=u",
        "sasl.password=hunter2",
    ]
    with socket.socket() as closed, socket.socket() as silent:
        web = socketserver.TCPServer(("127.0.0.1", 0), WebServer)
        threading.Thread(target=web.serve_forever, daemon=True).start()
        closed.bind(("127.0.0.1", 0))
        silent.bind(("127.0.0.1", 0))
        silent.listen()
        cases = [
            ("{}:{}".format(*closed.getsockname()), [], "Connection refused"),
            ("{}:{}".format(*silent.getsockname()), [], "Kafka broker's port"),
            ("{}:{}".format(*web.server_address), [], "does not speak Kafka's protocol"),
            (app.brokers, ["security.protocol=ssl"], "SSL"),
            (app.brokers, secured, "SASL"),
        ]
        for app.brokers, settings, _ in cases:
            app.start(*(word for setting in settings for word in ("-X", setting)))
        for process, (address, _, cause) in zip(app.processes, cases, strict=True):
            log = process.wait(1).log
            assert f"cannot reach Kafka at {address}" in log
            assert cause in log
            assert "hunter2" not in log
        web.shutdown()
        web.server_close()


@pytest.mark.parametrize(
    "setting",
    ["enable.auto.commit=true", "topic.partitioner=random", "no.such.key=1", "session.timeout.ms=3600000"],
)
def test_a_bad_setting_is_a_usage_error(app, setting):
    app.create_input()
    assert setting.split("=")[0].removeprefix("topic.") in app.run("-X", setting, status=2).log


@pytest.mark.parametrize("fate", ["deleted unread", "beyond the end"])
def test_offsets_out_of_range_are_skipped_only_on_request(app, kafka, fate):
    app.create_input()
    app.feed(10)
    app.run()
    if fate == "deleted unread":
        app.feed(10)
        kafka.empty(app.input)
    else:
        kafka.commit(app.group, app.input, 1000)
        kafka.empty(app.input)
    app.feed(3)

    log = app.run(status=1).log
    assert f'partition 0 of topic "{app.input}" is out of range' in log
    skipping = app.run("-X", "auto.offset.reset=earliest")
    assert "offset reset" in skipping.log
    assert skipping.records_read == 3


@pytest.mark.parametrize("guarantee", ["exactly-once", "at-least-once"])
def test_a_record_that_the_broker_refuses_stops_the_run(app, kafka, guarantee):
    app.create_input()
    process = app.start("--guarantee", guarantee)
    app.wait_for_members(1)
    kafka.configure(app.valid, "cleanup.policy", "compact")
    kafka.produce(app.input, [Record(GOOD, key=None)])
    assert f'topic "{app.valid}" did not take a record' in process.wait(1).log
    # The next run knows the new rule.
    app.run()
    assert [record.json()["stage"] for record in kafka.read(app.invalid)] == ["produce"]


def test_a_deleted_topic_stops_the_run(app, kafka):
    app.create_input()
    process = app.start("--workers", "2")
    app.wait_for_members(2)
    kafka.delete(app.valid)
    assert f'topic "{app.valid}" was deleted' in process.wait(1).log


def test_of_two_processes_with_one_instance_id_one_gives_up(app):
    app.create_input(2)
    with app.flowing():
        first = app.start("--instance-id", "twin")
        app.wait_for_progress()
        second = app.start("--instance-id", "twin")
        wait_until(lambda: not (first.running and second.running), "one of them ends")
    survivor, loser = (first, second) if first.running else (second, first)
    assert 'same instance id "twin"' in loser.wait(1).log
    app.wait_for_progress()
    survivor.stop()
    app.assert_exactly_once()
