"""Apicurio Registry, with its Confluent-compatible API and its storage in memory."""

import fcntl
import hashlib
import http.client
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Self

from tools.broker.jvm import ROOT, java, maven

HOST = "127.0.0.1"
API = "/apis/ccompat/v6"
START_TIMEOUT_SECONDS = 180
VERSION = "2.3.1.Final"
ARTIFACT = f"io.apicurio:apicurio-registry-app:{VERSION}:tar.gz:all"
SHA256 = "be3a1b4358cf0e4a1b11a8a4dca04ea9c25f575fb70a9fc93d3f2df0f8fbbfd8"
JVM_FLAGS = ["-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
SETTINGS = {
    "java.net.preferIPv4Stack": "true",
    "quarkus.http.host": HOST,
    "quarkus.http.port": "0",
    "quarkus.datasource.jdbc.url": "jdbc:h2:mem:registry",
    # Nothing that would contact another server.
    "registry.enable.sentry": "false",
    "registry.auth.enabled": "false",
    "registry.enable.multitenancy": "false",
}


class RegistryError(Exception):
    """The registry could not be fetched or started. The message names the cause."""


def _fetch(folder: Path) -> None:
    print(f"dev: fetching Apicurio Registry into {folder}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
        result = maven(goal, f"-Dartifact={ARTIFACT}", f"-DoutputDirectory={scratch}")
        if result.returncode != 0:
            raise RegistryError(f"Maven could not fetch Apicurio Registry:\n{result.stdout}{result.stderr}")
        (archive,) = Path(scratch).glob("*.tar.gz")
        with archive.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != SHA256:
                raise RegistryError(f"{archive.name} does not have the expected SHA-256")
        with tarfile.open(archive) as contents:
            contents.extractall(Path(scratch, "unpacked"), filter="data")
        shutil.move(Path(scratch, "unpacked"), folder)  # last, so an interrupted fetch leaves nothing


def _jar() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path(os.environ.get("HOME") or ROOT, ".cache")) / "weir"
    folder = cache / f"apicurio-{VERSION}"
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "apicurio.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            _fetch(folder)
    return folder / f"apicurio-registry-app-{VERSION}-runner.jar"


class Registry:
    """An empty registry on a free loopback port, with its log in FOLDER/registry.log.

    As a context manager it starts and stops. `url` is what a Confluent client is given.
    """

    def __init__(self, folder: Path | str) -> None:
        self.log = Path(folder).resolve() / "registry.log"
        self.url = ""
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> Self:
        """Returns once it answers."""
        settings = [f"-D{name}={value}" for name, value in SETTINGS.items()]
        command = [java(), *JVM_FLAGS, *settings, "-jar", str(_jar())]
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("wb") as log:
            # It takes settings from the environment too, such as where to send events, so it gets none.
            self._process = subprocess.Popen(
                command, cwd=self.log.parent, env={}, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            self.url = f"http://{HOST}:{self._wait_for_port(self._process)}{API}"
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self) -> None:
        """Ends it at once. Its schemas are gone."""
        if self._process is not None:
            self._process.kill()
            self._process.wait()
            self._process = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _wait_for_port(self, process: subprocess.Popen[bytes]) -> int:
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while True:
            output = self.log.read_text(errors="replace")
            listening = re.search(r"Listening on: http://[\d.]+:(\d+)\D", output)
            if listening and _answers(int(listening[1])):
                return int(listening[1])
            if process.poll() is not None or time.monotonic() > deadline:
                lines = [line for line in output.splitlines() if not line.startswith("\t")]
                raise RegistryError("\n".join([f"Apicurio did not start. From {self.log}:", *lines[-20:]]))
            time.sleep(0.1)


def _answers(port: int) -> bool:
    connection = http.client.HTTPConnection(HOST, port, timeout=30)
    try:
        connection.request("GET", f"{API}/subjects")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()
