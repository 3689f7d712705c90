"""Runs the workload on three brokers, and does harm to it while its input flows.

Each fault waits for evidence that it took effect, and then for the group to commit new input at every stage.
"""

import random
import re
import shutil
import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tests.kafka import workload
from tests.kafka.background import repeating
from tests.kafka.harness import App, Process
from tests.kafka.witness import Witness, WitnessError, wait_until
from tools.broker import Cluster

NODES = 3
PARTITIONS = 3
# Of each process, by its instance id.
WORKERS = {"ann": 1, "bob": 2, "cy": 1}
# A transaction outlives the session, so that for a while only the group's fencing can stop a stale commit.
TIMEOUTS = (
    "-X",
    "session.timeout.ms=3000",
    "-X",
    "heartbeat.interval.ms=300",
    "-X",
    "transaction.timeout.ms=6000",
)


class Feed:
    """Writes the input, but never so far ahead of the group that a record could be late."""

    def __init__(self, kafka: Witness) -> None:
        self.steps = 0
        self.processed = 0
        self.errors: list[Exception] = []
        self._kafka = kafka

    @property
    def room(self) -> int:
        return self.processed + workload.MOST_STEPS_AHEAD - self.steps

    def add(self, count: int) -> None:
        steps = range(self.steps, self.steps + count)
        self._kafka.produce("orders", [order.record() for order in workload.orders(steps)])
        self._kafka.produce("payments", [payment.record() for payment in workload.payments(steps)])
        self.steps += count

    @contextmanager
    def flowing(self) -> Iterator[None]:
        with repeating(lambda: self.add(min(20, self.room)), pause=0.05) as self.errors:
            yield


def restores(process: Process, source: str = "") -> list[int]:
    """How many records the process replayed each time that it restored a partition of a changelog."""
    counts = re.findall(rf"restored .*: replayed ([\d,]+) records? from {source}", process.log)
    return [int(count.replace(",", "")) for count in counts]


class Ordeal:
    def __init__(self, cluster: Cluster, app: App, seed: int) -> None:
        self.feed = Feed(app.kafka)
        self._cluster = cluster
        self._app = app
        self._kafka = app.kafka
        self._random = random.Random(seed)
        self._fleet: dict[str, Process] = {}
        self._repartitions: list[str] = []

    def begin(self) -> None:
        """Starts one process, and feeds it until windows close, so that the first fault meets full state."""
        # Sinks that weir made would be compacted, which would hide duplicates.
        for topic in (*workload.SOURCES, *workload.SINKS):
            self._kafka.create(topic, PARTITIONS)
        self._kafka.produce("accounts", workload.account_records())
        self._app.use_script(workload.SCRIPT)
        self._start("ann").wait_for_log(" as instance ")

        def internal(kind: str) -> list[str]:
            return [topic for topic in self._kafka.topics() if topic.endswith(kind)]

        self._repartitions = internal("-repartition")
        assert self._repartitions and internal("-changelog"), self._kafka.topics()
        for topic in internal("-changelog"):
            self._kafka.configure(topic, "segment.ms", "20000")  # or they would never be compacted
        until = workload.LATENESS_MS + workload.GRACE_MS + 2 * workload.WINDOW_MS
        while self.feed.steps * workload.STEP_MS < until:
            self.feed.add(self.feed.room)
            self._catch_up()
        self._wait(lambda: sum(self._kafka.ends("windows")) > 0, "a window closes")
        self._wait(lambda: sum(self._kafka.ends("unpaid")) > 0, "a pattern's time is up")

    def end(self) -> dict[str, workload.Verdict]:
        for process in self._fleet.values():
            process.stop()
        self._fleet.clear()
        self._app.run("--close", *self._flags("ann"))
        return workload.judge(self.feed.steps, {sink: self._kafka.read(sink) for sink in workload.SINKS})

    def count_aborted(self, verdicts: dict[str, workload.Verdict]) -> int:
        """Results that were written and then taken back."""
        return sum(
            len(self._kafka.read(sink, "read_uncommitted")) - it.checked for sink, it in verdicts.items()
        )

    # The faults.

    def kill(self) -> None:
        name = self._kill_in_transaction()
        process = self._start(name)
        # Among several, it may come back to partitions that its folder has never held.
        source = "the tail" if len(self._fleet) == 1 else ""
        self._wait(lambda: restores(process, source), f"{name} goes on from its folder")
        self._see_progress()

    def wipe(self) -> None:
        name = self._kill_in_transaction()
        shutil.rmtree(self._folder(name))
        process = self._start(name)
        self._wait(lambda: sum(restores(process, "the start")), f"{name} rebuilds its state")
        self._see_progress()

    def kill_in_restore(self) -> None:
        def is_cut_short() -> bool:
            name = self._kill_in_transaction()
            shutil.rmtree(self._folder(name))
            process = self._start(name)
            self._wait(lambda: restores(process), f"{name} has rebuilt a first part of its state")
            process.kill()
            process = self._start(name)
            self._see_progress()
            return sum(restores(process, "the start")) > 0

        self._wait(is_cut_short, "a kill leaves a part of the state still to be rebuilt")

    def scale(self) -> None:
        for size in (1, 3, 1):
            self._resize(size)

    def freeze(self) -> None:
        """It wakes once another has restored its state and gone on from there."""
        with self._frozen_out() as has_taken_over:
            self._wait(has_taken_over, "another process restores the frozen one's state")
            self._see_progress()

    def short_freeze(self) -> None:
        """It wakes as soon as its partitions are gone, as a rule with its transaction still open."""
        with self._frozen_out():
            pass

    def lose_broker(self) -> None:
        def leaders() -> set[int]:
            return {leader for leader, _ in self._kafka.replicas("orders")}

        def is_whole() -> bool:
            topics = [*self._kafka.topics(), "__consumer_offsets", "__transaction_state"]
            return all(in_sync == NODES for it in topics for _, in_sync in self._kafka.replicas(it))

        self._wait(is_whole, "every replica is in sync")
        node = self._random.choice(sorted(leaders() - {-1}))
        process = self._freeze_in_transaction(self._pick())
        self._cluster.kill(node)
        process.send(signal.SIGCONT)
        self._wait(lambda: node not in leaders(), f"others lead the partitions of broker {node}")
        self._see_progress()
        self._cluster.restart(node)
        self._see_progress()

    # Their parts.

    def _folder(self, name: str) -> Path:
        return self._app.folder / name

    def _flags(self, name: str) -> tuple[str | Path, ...]:
        identity = ("--instance-id", name, "--state-dir", self._folder(name))
        return (*identity, f"--workers={WORKERS[name]}", *TIMEOUTS)

    def _start(self, name: str) -> Process:
        self._fleet[name] = self._app.start(*self._flags(name))
        return self._fleet[name]

    def _pick(self) -> str:
        return self._random.choice(sorted(self._fleet))

    def _wait(self, condition: Callable[[], object], what: str) -> None:
        def is_met() -> object:
            assert not self.feed.errors
            for name, process in self._fleet.items():
                assert process.running, f"{name} has exited with {process.status}:\n{process.log}"
            return condition()

        wait_until(is_met, what)

    def _catch_up(self) -> None:
        """Waits until what has been fed so far is committed at every stage."""
        steps = self.feed.steps
        for topics in (workload.SOURCES, self._repartitions):
            for topic, ends in [(topic, self._kafka.ends(topic)) for topic in topics]:

                def is_committed(topic: str = topic, ends: list[int] = ends) -> bool:
                    offsets = self._kafka.committed(self._app.group, topic)
                    return all((at or 0) >= end for at, end in zip(offsets, ends, strict=True))

                self._wait(is_committed, f"the group has committed {ends} of {topic}")
        self.feed.processed = steps

    def _see_progress(self) -> None:
        """Waits until input that is written from now on has been committed."""
        if not self.feed.room:
            self._catch_up()
        before = self.feed.steps
        self._wait(lambda: self.feed.steps > before, "more input is written")
        self._catch_up()

    def _wait_for_owners(self, names: set[str]) -> None:
        """Waits until those processes, and no others, share the partitions."""
        workers = [name for name in sorted(names) for _ in range(WORKERS[name])]

        def is_shared() -> bool:
            shares = self._kafka.members(self._app.group)
            owners = sorted(member.split("-")[0] for member, share in shares.items() if share)
            # The sources are read together, and the group assigns only one of them.
            everything = PARTITIONS * (1 + len(self._repartitions))
            return owners == workers and sum(shares.values()) == everything

        self._wait(is_shared, f"{sorted(names)} share the partitions")

    def _resize(self, size: int) -> None:
        if size == len(self._fleet):
            return
        while len(self._fleet) > size:
            self._fleet.pop(self._pick()).stop()
        absent = [name for name in WORKERS if name not in self._fleet]
        newcomers = [self._start(name) for name in self._random.sample(absent, size - len(self._fleet))]
        self._wait_for_owners(set(self._fleet))
        self._wait(lambda: all(map(restores, newcomers)), "each new process has taken over some state")
        self._see_progress()

    def _freeze_in_transaction(self, name: str) -> Process:
        process = self._fleet[name]
        # A transaction may hold nothing but offsets and state. One that a lone process is caught in must
        # have results to take back. Among several, it may have no partition that gives any.
        topics = workload.SINKS if len(self._fleet) == 1 else ()

        def is_open() -> bool:
            try:
                return any(f"-{name}-" in it for it in self._kafka.open_transactions(topics))
            except WitnessError:  # Java's client fails to list them while a broker is coming back
                return False

        def is_caught() -> bool:
            if not self.feed.room:
                self._catch_up()
            process.send(signal.SIGSTOP)
            if is_open():
                return True
            process.send(signal.SIGCONT)
            return False

        self._wait(is_caught, f"{name} has a transaction open")
        return process

    def _kill_in_transaction(self) -> str:
        name = self._pick()
        self._freeze_in_transaction(name).kill()
        return name

    @contextmanager
    def _frozen_out(self) -> Iterator[Callable[[], bool]]:
        """Keeps a process frozen once another has its partitions. Gives a test that they are restored."""
        self._resize(2)
        name = self._pick()
        (other,) = self._fleet.keys() - {name}
        self._wait_for_owners({name, other})
        before = len(restores(self._fleet[other]))
        process = self._freeze_in_transaction(name)
        own_before = len(restores(process))
        self._wait_for_owners({other})
        yield lambda: len(restores(self._fleet[other])) > before
        process.send(signal.SIGCONT)
        self._wait_for_owners({name, other})
        self._wait(lambda: len(restores(process)) > own_before, f"{name} drops its stale state and restores")
        self._see_progress()


# Each with its weight in a random draw. Slow ones are drawn less often.
FAULTS: dict[str, tuple[Callable[[Ordeal], None], int]] = {
    "kill -9": (Ordeal.kill, 30),
    "wiped state folder": (Ordeal.wipe, 20),
    "kill -9 during a rebuild": (Ordeal.kill_in_restore, 15),
    "one process to three and back": (Ordeal.scale, 12),
    "freeze past the session timeout": (Ordeal.short_freeze, 8),
    "freeze until another has taken over": (Ordeal.freeze, 8),
    "loss of a broker": (Ordeal.lose_broker, 7),
}


@contextmanager
def staged(weir: Path, folder: Path, seed: int) -> Iterator[Ordeal]:
    """An ordeal that has begun, on a cluster of its own. The processes' logs are FOLDER/weir-N.log."""
    with (
        Cluster(folder / "kafka", NODES) as cluster,
        closing(Witness(",".join(cluster.addresses))) as kafka,
        closing(App(weir, kafka, folder)) as app,
    ):
        ordeal = Ordeal(cluster, app, seed)
        ordeal.begin()
        yield ordeal
