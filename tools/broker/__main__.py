"""./dev broker: a cluster that outlives the command that started it."""

import argparse
import json
import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from tools.broker.cluster import Cluster
from tools.broker.jvm import ROOT, BrokerError

FOLDER = ROOT / ".tools" / "broker"
STATE = FOLDER / "cluster.json"


def identity(pid: int) -> str | None:
    """Tells a live process from any other that has had or will have its id. None once it has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    state, threads, start_time = fields[0], fields[17], fields[19]
    if state == "Z" and threads == "1":
        return None
    return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()}/{start_time}"


def running_nodes() -> list[int]:
    nodes = json.loads(STATE.read_text())["nodes"] if STATE.exists() else []
    return [pid for pid, known_as in nodes if known_as and identity(pid) == known_as]


def start(nodes: int) -> None:
    if running := running_nodes():
        state = json.loads(STATE.read_text())
        if not len(running) == len(state["nodes"]) == nodes:
            raise BrokerError(f"{len(running)} node(s) are already running; run ./dev broker stop first")
        print("dev: Kafka is already running", file=sys.stderr)
        print(state["bootstrap"])
        return
    shutil.rmtree(FOLDER, ignore_errors=True)
    cluster = Cluster(FOLDER, nodes, detached=True).start()
    state = {"bootstrap": cluster.bootstrap, "nodes": [(pid, identity(pid)) for pid in cluster.pids]}
    STATE.write_text(json.dumps(state))
    print(f"dev: Kafka is running; ./dev broker stop ends it and deletes {FOLDER}", file=sys.stderr)
    print(cluster.bootstrap)


def stop() -> None:
    running = running_nodes()
    for pid in running:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    while running_nodes():
        time.sleep(0.05)
    shutil.rmtree(FOLDER, ignore_errors=True)
    print("dev: Kafka stopped" if running else "dev: Kafka was not running", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev broker", description="Apache Kafka on loopback.")
    commands = parser.add_subparsers(dest="command", required=True)
    starting = commands.add_parser("start", help="start a cluster and print its HOST:PORT")
    starting.add_argument("nodes", metavar="NODES", type=int, nargs="?", default=1)
    commands.add_parser("stop", help="end that cluster and delete its data")
    arguments = parser.parse_args()
    # Unwind as for Ctrl-C, so that a start that is cut short leaves no node behind.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        if arguments.command == "start":
            start(arguments.nodes)
        else:
            stop()
    except BrokerError as error:
        sys.exit(f"dev: {error}")


if __name__ == "__main__":
    main()
