"""Runs Flink SQL scripts, one after another, in the JVM of RunSql.java."""

import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from tools.broker.jvm import ROOT, jars, java

POM = Path(__file__).with_name("pom.xml")
RUNNER = Path(__file__).with_name("RunSql.java")
JARS = ROOT / ".tools" / "flink"
HOST = "127.0.0.1"
SCRIPT_TIMEOUT_SECONDS = 900
# For small inputs. A benchmark wants a large heap and the optimising compiler instead.
FRUGAL_JVM = ("-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
SETTINGS = {
    "parallelism.default": "1",
    "table.local-time-zone": "UTC",
    "jobmanager.bind-host": HOST,
    "jobmanager.rpc.address": HOST,
    "taskmanager.bind-host": HOST,
    "taskmanager.host": HOST,
    "rest.address": HOST,
    "rest.bind-address": HOST,
    "rest.bind-port": "0",
}


class FlinkError(Exception):
    """Flink's process ended or did not answer. The message holds the end of its log."""


class ScriptError(Exception):
    """Flink refused a statement, or its job failed. The message is the innermost cause."""


class Flink:
    """A JVM with its log in FOLDER/flink.log, and its temporary files beside that.

    As a context manager it starts and stops. `settings` are Flink's, and add to SETTINGS.
    """

    def __init__(
        self,
        folder: Path | str,
        jvm_flags: Sequence[str] = FRUGAL_JVM,
        settings: Mapping[str, str] | None = None,
    ) -> None:
        self.log = Path(folder).resolve() / "flink.log"
        self._jvm_flags = jvm_flags
        self._settings = {**SETTINGS, **(settings or {})}
        self._process: subprocess.Popen[str] | None = None

    def start(self) -> Self:
        """Fetches the jars if need be."""
        scratch = self.log.with_name("flink-tmp")
        scratch.mkdir(parents=True, exist_ok=True)
        flags = ["-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true", f"-Djava.io.tmpdir={scratch}"]
        program = ["-cp", jars("Apache Flink", POM, JARS), str(RUNNER)]
        settings = [f"{name}={value}" for name, value in self._settings.items()]
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                [java(), *self._jvm_flags, *flags, *program, *settings],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )
        return self

    @property
    def pid(self) -> int:
        assert self._process, "Flink is not started"
        return self._process.pid

    def run(self, script: Path) -> None:
        """Returns once the script's jobs have ended. It sees no table of an earlier script."""
        process = self._process
        assert process and process.stdin and process.stdout, "Flink is not started"
        print(script.resolve(), file=process.stdin, flush=True)
        watchdog = threading.Timer(SCRIPT_TIMEOUT_SECONDS, process.kill)
        watchdog.start()
        try:
            answer = process.stdout.readline().strip()
        finally:
            watchdog.cancel()
        if answer.startswith("failed: "):
            raise ScriptError(answer.removeprefix("failed: "))
        if answer != "ok":
            lines = self.log.read_text(errors="replace").splitlines()
            raise FlinkError("\n".join([f"Flink did not finish {script}. From {self.log}:", *lines[-20:]]))

    def stop(self) -> None:
        """Ends it at once."""
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()
