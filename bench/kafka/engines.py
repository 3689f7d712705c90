"""How each engine is started on a job, and the client settings that they share."""

import re
import shutil
import subprocess
import threading
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Self

from bench import processes
from bench.kafka.topics import PARTITIONS, Job
from bench.runner import PROGRAMS, ROOT, SCRIPTS, TIMEOUT_SECONDS, WEIR, BenchError, empty_folder
from tools.broker.jvm import jars, java

type Command = list[str | Path]
type Settings = Mapping[str, object]

COMMIT_MS = 100  # weir's, which has no setting for it
# librdkafka and the Java client have the same names for these.
SHARED: Settings = {"compression.type": "lz4", "linger.ms": 20}
# The rest of what weir gives librdkafka for a script without state.
LIKE_WEIRS_PRODUCER: Settings = {
    "enable.idempotence": "true",
    "delivery.report.only.error": "true",
    "batch.size": 1_000_000,
    "batch.num.messages": 2_500,
    "queue.buffering.max.kbytes": 65_536,
    "queue.buffering.max.messages": 50_000,
}
LIKE_WEIRS_CONSUMER: Settings = {
    "isolation.level": "read_committed",
    "enable.auto.commit": "false",
    "enable.auto.offset.store": "false",
    "auto.offset.reset": "earliest",
    "fetch.queue.backoff.ms": 2,
    "fetch.wait.max.ms": 50,
    "fetch.max.bytes": 1024 * 1024,
    "max.partition.fetch.bytes": 128 * 1024,
    "queued.min.messages": 5_000,
    "queued.max.messages.kbytes": 32_768,
}

STREAMS_SOURCES = ROOT / "bench" / "streams"
STREAMS_CLASSES = ROOT / "build" / "bench" / "streams"
STREAMS_JVM = ("-Xmx512m", *processes.JVM_FLAGS, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
STREAMS: Settings = {
    "commit.interval.ms": COMMIT_MS,
    "batch.size": 256 * 1024,  # its default of 16 KiB would hold it back
    "consumer.group.instance.id": "one",  # so that, like weir, it has its partitions at once after a crash
}
SCHEMA = SCRIPTS / "price-request.schema.json"


def assignments(settings: Settings, prefix: str = "") -> list[str]:
    return [f"{prefix}{name}={value}" for name, value in settings.items()]


def client_arguments(brokers: str, consumer: Settings, producer: Settings) -> list[str]:
    """For a program of bench/baselines."""
    both = {"bootstrap.servers": brokers}
    return assignments({**both, **consumer}, "consumer.") + assignments({**both, **producer}, "producer.")


def copy_loop_command(brokers: str, job: Job, records: int) -> Command:
    consumer = {**LIKE_WEIRS_CONSUMER, "group.id": job.group}
    producer = {**LIKE_WEIRS_PRODUCER, **SHARED, "transactional.id": job.group}
    numbers = map(str, (PARTITIONS, records, COMMIT_MS))
    settings = client_arguments(brokers, consumer, producer)
    return [PROGRAMS / "copy_loop", *job.inputs, job.results, *numbers, *settings]


def script_for(job: Job) -> str:
    """The workload's script, on the job's topics."""

    def rename(found: re.Match[str]) -> str:
        is_input = job.input_prefix + found[1] in job.inputs
        return f"_TOPIC='{job.input_prefix if is_input else job.output_prefix}{found[1]}'"

    return re.sub(r"_TOPIC='([^']+)'", rename, (SCRIPTS / f"{job.workload.name}.sql").read_text())


def weir_command(brokers: str, job: Job, scratch: Path, *flags: str, settings: Settings = SHARED) -> Command:
    folder = scratch / job.group
    folder.mkdir(exist_ok=True)
    shutil.copy(SCHEMA, folder)
    (script := folder / "script.sql").write_text(script_for(job))
    where = [f"--brokers={brokers}", f"--group={job.group}", f"--state-dir={folder / 'state'}"]
    return [WEIR, "run", script, *where, *assignments(settings, "-X"), *flags]


class Process:
    """An engine that runs until it is told to stop. As a context manager, it is killed at the end."""

    def __init__(self, name: str, command: Sequence[str | Path], scratch: Path) -> None:
        self._name = name
        self._log = scratch / f"{name}.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
            )
        self.pid = self._process.pid

    def check_alive(self) -> None:
        if self._process.poll() is not None:
            raise self._failure()

    def finish(self) -> None:
        """Returns once the job has stopped cleanly."""
        self._process.terminate()
        if self._process.wait(TIMEOUT_SECONDS) != 0:
            raise self._failure()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def _failure(self) -> BenchError:
        said = self._log.read_text(errors="replace").splitlines()
        lines = [line for line in said if not line.startswith("\t")][-20:]
        return BenchError("\n".join([f"{self._name} ended with status {self._process.wait()}:", *lines]))


@cache
def streams_classpath() -> str:
    """Fetches the jars if need be, and compiles the jobs, so that no run is charged for that."""
    libraries = jars("Kafka Streams", STREAMS_SOURCES / "pom.xml", ROOT / ".tools" / "streams")
    sources = sorted(STREAMS_SOURCES.glob("*.java"))
    main = STREAMS_CLASSES / "RunStreams.class"
    if not main.exists() or any(
        it.stat().st_mtime > main.stat().st_mtime for it in STREAMS_SOURCES.iterdir()
    ):
        empty_folder(STREAMS_CLASSES)
        javac: Command = [Path(java()).with_name("javac"), "-cp", libraries, "-d", STREAMS_CLASSES, *sources]
        compiled = subprocess.run(javac, capture_output=True, text=True, check=False)
        if compiled.returncode != 0:
            raise BenchError(f"could not compile the Kafka Streams jobs:\n{compiled.stderr}")
    return f"{STREAMS_CLASSES}:{libraries}"


class Streams(Process):
    """The JVM of RunStreams.java, which runs jobs one after another."""

    def __init__(self, brokers: str, scratch: Path) -> None:
        flags = [*STREAMS_JVM, f"-Djava.io.tmpdir={scratch}", "-cp", streams_classpath()]
        super().__init__("streams", [java(), *flags, "RunStreams", SCHEMA], scratch)
        self._settings = {**STREAMS, "bootstrap.servers": brokers, "state.dir": scratch / "streams-state"}

    def begin(self, job: Job, exactly_once: bool = True, settings: Settings = SHARED) -> Self:
        guarantee = "exactly_once_v2" if exactly_once else "at_least_once"
        chosen = {
            **self._settings,
            **settings,
            "application.id": job.group,
            "processing.guarantee": guarantee,
        }
        self._send("\t".join([job.workload.name, job.input_prefix, job.output_prefix, *assignments(chosen)]))
        return self

    def finish(self) -> None:
        """The JVM stays up for the next job."""
        self._send("")
        assert self._process.stdout is not None
        watchdog = threading.Timer(TIMEOUT_SECONDS, self._process.kill)
        watchdog.start()
        answer = self._process.stdout.readline()
        watchdog.cancel()
        if not answer:
            raise self._failure()

    def _send(self, line: str) -> None:
        self.check_alive()
        print(line, file=self._process.stdin, flush=True)


def launch(
    engine: str, brokers: str, job: Job, scratch: Path, exactly_once: bool = True, settings: Settings = SHARED
) -> Process:
    """A new process of "weir" or "streams"."""
    if engine == "streams":
        return Streams(brokers, scratch).begin(job, exactly_once, settings)
    guarantee = f"--guarantee={'exactly-once' if exactly_once else 'at-least-once'}"
    return Process("weir", weir_command(brokers, job, scratch, guarantee, settings=settings), scratch)
