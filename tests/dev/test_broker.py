"""The broker's launcher. Killing and restarting a node under load is in tests/kafka."""

import json
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from kafka import KafkaAdminClient

from tools.broker import BrokerError, Cluster, classpath, jvm


@pytest.fixture
def broker(checkout):
    """Runs `./dev broker` in a copy, so that a broker the developer has running is left alone."""
    classpath()
    (checkout / ".tools").mkdir()
    for name in ("kafka", "java"):
        (checkout / ".tools" / name).symlink_to(jvm.ROOT / ".tools" / name)
    (checkout / "tools/environment.sh").write_text("#!/bin/sh\n")

    def run(*arguments):
        command = [sys.executable, "-m", "tools.broker", *arguments]
        return subprocess.run(command, cwd=checkout, capture_output=True, text=True, timeout=600)

    yield run
    run("stop")


def test_start_leaves_a_cluster_running_and_stop_ends_it(broker):
    started = broker("start", "2")
    assert started.returncode == 0, started.stderr
    address = started.stdout.splitlines()[-1]
    with closing(KafkaAdminClient(bootstrap_servers=address)) as admin:
        nodes = admin.describe_cluster()["brokers"]
    assert [node["host"] for node in nodes] == ["127.0.0.1", "127.0.0.1"]

    assert broker("start", "2").stdout.splitlines() == [address]
    assert "already running" in broker("start", "3").stderr

    assert broker("stop").returncode == 0
    for node in nodes:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((node["host"], node["port"]))


def test_stop_spares_a_process_that_has_taken_over_a_nodes_id(broker, checkout):
    state = checkout / ".tools/broker/cluster.json"
    state.parent.mkdir()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        state.write_text(json.dumps({"nodes": [[bystander.pid, "an-earlier-boot/1"]]}))
        assert "was not running" in broker("stop").stderr
    assert bystander.returncode == 0


def test_a_node_that_cannot_start_says_why(tmp_path):
    cluster = Cluster(tmp_path)
    host, port = cluster.bootstrap.split(":")
    with socket.create_server((host, int(port))), pytest.raises(BrokerError, match="already in use"):
        cluster.start()
    assert cluster.pids == []
