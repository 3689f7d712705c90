"""A KRaft cluster whose nodes are each both broker and controller."""

import base64
import random
import socket
import subprocess
import time
import uuid
from contextlib import closing
from pathlib import Path
from typing import Self

from kafka import KafkaProducer

from tools.broker.jvm import BrokerError, classpath, java

HOST = "127.0.0.1"
START_TIMEOUT_SECONDS = 180
MAX_NODES = 9
# Below the range that Linux gives to outgoing connections, one of which could otherwise take the
# port of a node that is down.
PORTS = range(20_000, 32_000)
JVM_FLAGS = [
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
]
# Small internal topics and short waits, so that tests spend their time on weir.
SETTINGS = {
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "auto.create.topics.enable": "false",
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.backoff.ms": 500,
    "log.cleaner.dedupe.buffer.size": 16 << 20,
    # Tests write records with timestamps of any age.
    "log.retention.ms": -1,
    # A killed node cannot register again until its old session has run out.
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 5000,
}


def free_ports(count: int) -> list[int]:
    ports = []
    # The system's generator, because a test may have seeded the shared one.
    for port in random.SystemRandom().sample(PORTS, len(PORTS)):
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
        ports.append(port)
        if len(ports) == count:
            return ports
    raise BrokerError(f"fewer than {count} ports are free from {PORTS.start} to {PORTS.stop - 1}")


class _Node:
    def __init__(self, folder: Path, port: int, controller_port: int) -> None:
        self.folder = folder
        self.address = f"{HOST}:{port}"
        self.controller = f"{HOST}:{controller_port}"
        self.properties = folder / "server.properties"
        self.log = folder / "server.log"
        self.process: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    def launch(self, *arguments: str | Path, detached: bool = False) -> subprocess.Popen[bytes]:
        command = [java(), *JVM_FLAGS, "-cp", classpath(), *arguments]
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=detached,
            )
        return self.process

    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def kill(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            self.process = None

    def wait_until_started(self) -> None:
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while "Kafka Server started" not in self._output():
            if not self.running():
                raise self.failure("exited while starting")
            if time.monotonic() > deadline:
                raise self.failure(f"did not start in {START_TIMEOUT_SECONDS} seconds")
            time.sleep(0.1)

    def failure(self, what: str) -> BrokerError:
        lines = self._output().splitlines()
        notable = [line for line in lines if line and " INFO " not in line and not line.startswith("\t")]
        return BrokerError("\n".join([f"Kafka {what}. From {self.log}:", *notable[-20:]]))

    def _output(self) -> str:
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace")


class Cluster:
    """Kafka on free loopback ports, with each node's data and log in FOLDER/node-N.

    Nodes are numbered from 0, and the number is the broker id. They share the caller's process
    group, and so its Ctrl-C, unless `detached`. As a context manager it starts and stops.
    """

    def __init__(self, folder: Path | str, nodes: int = 1, *, detached: bool = False) -> None:
        if not 1 <= nodes <= MAX_NODES:
            raise BrokerError(f"a cluster has 1 to {MAX_NODES} nodes, not {nodes}")
        self.folder = Path(folder).resolve()
        ports = free_ports(2 * nodes)
        self._nodes = [_Node(self.folder / f"node-{n}", ports[n], ports[nodes + n]) for n in range(nodes)]
        self._detached = detached
        self._formatted = False

    @property
    def bootstrap(self) -> str:
        """HOST:PORT of node 0."""
        return self._nodes[0].address

    @property
    def addresses(self) -> list[str]:
        """HOST:PORT of every node, for clients that must connect while node 0 is down."""
        return [node.address for node in self._nodes]

    @property
    def pids(self) -> list[int]:
        """The process ids of the nodes that were started and not killed."""
        return [node.process.pid for node in self._nodes if node.process is not None]

    def start(self) -> Self:
        """Starts every node that is down, and returns once a transaction can begin."""
        try:
            if not self._formatted:
                self._format()
            self._start([node for node in self._nodes if not node.running()])
            self._wait_for_transactions()
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self) -> None:
        """Ends every node at once. Data and logs stay."""
        for node in self._nodes:
            node.kill()

    def kill(self, node: int = 0) -> None:
        """Sends SIGKILL to one node and waits for it to end."""
        self._nodes[node].kill()

    def restart(self, node: int = 0) -> None:
        """Starts one node on its old ports and data, after killing it if it runs.

        Returns once it serves clients, which takes a majority of the nodes; start() brings back several.
        """
        self.kill(node)
        self._start([self._nodes[node]])

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _start(self, nodes: list[_Node]) -> None:
        for node in nodes:
            node.launch("kafka.Kafka", node.properties, detached=self._detached)
        for node in nodes:
            node.wait_until_started()

    def _format(self) -> None:
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        for number, node in enumerate(self._nodes):
            node.folder.mkdir(parents=True, exist_ok=True)
            node.properties.write_text("".join(f"{k}={v}\n" for k, v in self._settings(number).items()))
            tool = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster_id}"]
            if node.launch(*tool, "--config", node.properties).wait() != 0:
                raise node.failure("could not format its storage")
        self._formatted = True

    def _settings(self, number: int) -> dict[str, object]:
        node = self._nodes[number]
        replicas = min(len(self._nodes), 3)
        in_sync = replicas // 2 + 1
        return {
            **SETTINGS,
            "node.id": number,
            "listeners": f"PLAINTEXT://{node.address},CONTROLLER://{node.controller}",
            "controller.quorum.voters": ",".join(f"{n}@{v.controller}" for n, v in enumerate(self._nodes)),
            "log.dirs": "data",
            "default.replication.factor": replicas,
            "offsets.topic.replication.factor": replicas,
            "transaction.state.log.replication.factor": replicas,
            "transaction.state.log.min.isr": in_sync,
        }

    def _wait_for_transactions(self) -> None:
        producer = KafkaProducer(
            bootstrap_servers=self.addresses,
            transactional_id="readiness",
            max_block_ms=START_TIMEOUT_SECONDS * 1000,
        )
        with closing(producer):
            producer.init_transactions()
