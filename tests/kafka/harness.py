"""One application under test: its topics, its processes, and the check that nothing is lost or repeated."""

import json
import os
import re
import shutil
import signal
import subprocess
import uuid
from collections import defaultdict
from contextlib import AbstractContextManager
from pathlib import Path

from tests.kafka.background import repeating
from tests.kafka.witness import PATIENCE_SECONDS, Record, Witness, wait_until

GOOD = b'{"event":"e","id":0}'


class Process:
    def __init__(
        self,
        command: list[str | Path],
        log: Path,
        environment: dict[str, str],
        stdin: int = subprocess.DEVNULL,
    ) -> None:
        self._log = log
        self._output = log.with_suffix(".out")
        with self._log.open("wb") as errors, self._output.open("wb") as output:
            self._process = subprocess.Popen(
                command, stdin=stdin, stdout=output, stderr=errors, env=environment
            )

    @property
    def log(self) -> str:
        return self._log.read_text()

    @property
    def output(self) -> str:
        return self._output.read_text()

    @property
    def running(self) -> bool:
        return self.status is None

    @property
    def status(self) -> int | None:
        """Negative for a signal."""
        return self._process.poll()

    def _find(self, pattern: str) -> str:
        found = re.search(pattern, self.log)
        assert found, self.log
        return found[1]

    @property
    def instance(self) -> str:
        self.wait_for_log(" as instance ")
        return self._find(r" as instance (\S+),")

    @property
    def records_read(self) -> int:
        """From the closing summary."""
        return int(self._find(r"read ([\d,]+) record").replace(",", ""))

    def wait_for_log(self, text: str) -> None:
        wait_until(lambda: text in self.log or not self.running, f"weir logs {text!r}")
        assert text in self.log

    def send(self, number: signal.Signals) -> None:
        assert self.running, self.log
        self._process.send_signal(number)

    def write(self, text: str) -> None:
        assert self._process.stdin
        self._process.stdin.write(text.encode())
        self._process.stdin.flush()

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        if self._process.stdin:
            self._process.stdin.close()

    def wait(self, status: int = 0) -> "Process":
        try:
            ended = self._process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"weir does not end:\n{self.log}\n{self.stacks()}") from None
        assert ended == status, self.log
        return self

    def stacks(self) -> str:
        """Where each thread is. A hang is often too rare to be met again under a debugger."""
        if not shutil.which("gdb"):
            return "gdb is not installed, so there are no stacks"
        command = ["gdb", "-nx", "-batch", "-ex", "thread apply all backtrace", "-p", str(self._process.pid)]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout

    def stop(self) -> "Process":
        self.send(signal.SIGTERM)
        return self.wait()


class App:
    """The validator on topics and a group of its own, unless it is given a script."""

    def __init__(self, weir: Path, kafka: Witness, folder: Path) -> None:
        self.kafka = kafka
        self.folder = folder
        self.brokers = kafka.bootstrap
        self.group = f"app-{uuid.uuid4().hex[:8]}"
        self.input, self.valid, self.invalid = (
            f"{self.group}-{role}" for role in ("input", "valid", "invalid")
        )
        self.environment = {**os.environ, "XDG_STATE_HOME": str(folder / "state")}
        self.processes: list[Process] = []
        self.fed = 0
        self._weir = weir
        self._partitions = 1
        self._command: list[str | Path] = [
            "validate",
            self.input,
            self.valid,
            self.invalid,
            "--require",
            "event",
        ]

    def use_script(self, sql: str, name: str = "script.sql") -> None:
        script = self.folder / name
        script.write_text(sql)
        self._command = ["run", script]

    def create_input(self, partitions: int = 1, config: dict[str, object] | None = None) -> None:
        self._partitions = partitions
        self.kafka.create(self.input, partitions, config)

    def start(self, *flags: str | Path, stdin: int = subprocess.DEVNULL) -> Process:
        return self._launch(*self._command, flags=flags, stdin=stdin)

    def reset(self, *flags: str | Path, status: int = 0) -> Process:
        return self._launch("reset", flags=flags).wait(status)

    def redrive(self, *flags: str | Path) -> Process:
        return self._launch("redrive", *(self._command[1:] if self._command[0] == "run" else ()), flags=flags)

    def _launch(
        self, *words: str | Path, flags: tuple[str | Path, ...], stdin: int = subprocess.DEVNULL
    ) -> Process:
        command = [self._weir, *words, "--brokers", self.brokers, "--group", self.group, *flags]
        self.processes.append(
            Process(command, self.folder / f"weir-{len(self.processes)}.log", self.environment, stdin)
        )
        return self.processes[-1]

    def run(self, *flags: str | Path, status: int = 0) -> Process:
        return self.start("--until-end", *flags).wait(status)

    def close(self) -> None:
        for number, process in enumerate(self.processes):
            process.kill()
            print(f"--- process {number}\n{process.log}")  # pytest shows it if the test failed

    def feed(self, count: int) -> None:
        """Adds numbered records with no key to the partitions in turn. Every fifth is invalid."""
        numbers = range(self.fed, self.fed + count)
        values = [{"id": n} if n % 5 == 0 else {"id": n, "event": "e"} for n in numbers]
        records = [
            Record(json.dumps(it).encode(), partition=n % self._partitions)
            for n, it in enumerate(values, self.fed)
        ]
        self.kafka.produce(self.input, records)
        self.fed += count

    def flowing(self) -> AbstractContextManager[object]:
        """Feeds records without a break, so that workers nearly always have a transaction open."""
        return repeating(lambda: self.feed(20), pause=0.01)

    def wait_for_members(self, count: int) -> None:
        """Waits until the group has that many workers, and they share all the partitions."""

        def balanced() -> bool:
            shares = self.kafka.members(self.group).values()
            return len(shares) == count and sum(shares) == self._partitions and max(shares) - min(shares) <= 1

        wait_until(balanced, f"{count} workers share the partitions")

    def wait_for_progress(self) -> None:
        """Waits until the group has committed everything that the input holds now."""
        ends = self.kafka.ends(self.input)

        def caught_up() -> bool:
            committed = self.kafka.committed(self.group, self.input)
            return all(at is not None and at >= end for at, end in zip(committed, ends, strict=True))

        wait_until(caught_up, f"the group has committed {ends}")

    def freeze_in_transaction(self, process: Process, part_of_id: str = "") -> None:
        """Sends SIGSTOP at a moment when the broker says that the process has a transaction open."""
        part_of_id = part_of_id or process.instance

        def caught() -> bool:
            process.send(signal.SIGSTOP)
            if any(part_of_id in name for name in self.kafka.open_transactions()):
                return True
            process.send(signal.SIGCONT)
            return False

        wait_until(caught, "the process has a transaction open")

    def written(self, isolation: str = "read_committed") -> dict[tuple[str, int | None], list[int]]:
        """The numbers of the fed records in each partition of the two outputs, in order."""
        numbers = defaultdict(list)
        for record in self.kafka.read(self.valid, isolation):
            numbers["valid", record.partition].append(record.json()["id"])
        for record in self.kafka.read(self.invalid, isolation):
            numbers["invalid", record.partition].append(json.loads(record.json()["payload"])["id"])
        return numbers

    def expected(self) -> dict[tuple[str, int | None], list[int]]:
        numbers: dict[tuple[str, int | None], list[int]] = defaultdict(list)
        for n in range(self.fed):
            numbers["invalid" if n % 5 == 0 else "valid", n % self._partitions].append(n)
        return numbers

    def assert_exactly_once(self) -> None:
        """Each fed record is in the right output once, in its partition and in order."""
        written, expected = self.written(), self.expected()
        assert written.keys() == expected.keys()
        for place, numbers in expected.items():
            lost = sorted(set(numbers) - set(written[place]))
            repeated = len(written[place]) - len(set(written[place]))
            in_order = written[place] == numbers
            assert in_order, f"{place}: {len(lost)} lost, from {lost[:3]}; {repeated} repeated"

    def count_aborted(self) -> int:
        return sum(map(len, self.written("read_uncommitted").values())) - self.fed
