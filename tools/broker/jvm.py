"""Finds Java and Maven, and fetches jars into .tools."""

import fcntl
import os
import pwd
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
POM = Path(__file__).with_name("pom.xml")
JARS = ROOT / ".tools" / "kafka"
OLDEST_JAVA = 17


class BrokerError(Exception):
    """Java or some jars could not be fetched, or Kafka not started. The message names the cause."""


def _installed(program: str) -> Path:
    if subprocess.run([ROOT / "tools" / "environment.sh", "java"], check=False).returncode != 0:
        raise BrokerError(f"found no suitable {program} on PATH and could not install one")
    return ROOT / ".tools" / "java" / "bin" / program


def _is_recent_jdk(program: str) -> bool:
    modules = subprocess.run([program, "--list-modules"], capture_output=True, text=True, check=False)
    compiler = re.search(r"^jdk\.compiler@(\d+)", modules.stdout, re.MULTILINE)
    return compiler is not None and int(compiler[1]) >= OLDEST_JAVA


@cache
def java() -> str:
    """The `java` program of a JDK, so it can run a source file. `javac` is in the same folder."""
    found = shutil.which("java")
    return str((Path(found) if found and _is_recent_jdk(found) else _installed("java")).resolve())


def _has_home() -> bool:
    """Java takes its home from the user database, not from HOME, and a container's user may have none."""
    try:
        return os.access(pwd.getpwuid(os.getuid()).pw_dir, os.W_OK)
    except KeyError:
        return False


def maven(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs Maven quietly, and keeps its output."""
    command = [shutil.which("mvn") or _installed("mvn"), "--batch-mode", "--quiet", "--strict-checksums"]
    if not _has_home():
        command.append(f"-Dmaven.repo.local={JARS.with_name('maven')}")
    return subprocess.run(
        [*command, *arguments],
        env={**os.environ, "JAVA_HOME": str(Path(java()).parents[1])},
        capture_output=True,
        text=True,
        check=False,
    )


def _fetch_jars(product: str, pom: Path, folder: Path) -> None:
    print(f"dev: fetching {product} into {folder.relative_to(ROOT)}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={folder}"]
    result = maven("--file", pom, *goal)
    if result.returncode != 0:
        raise BrokerError(f"Maven could not fetch {product}:\n{result.stdout}{result.stderr}")


def jars(product: str, pom: Path, folder: Path) -> str:
    """The class path of what a POM depends on. Fetches the jars into the folder if need be."""
    stamp = folder / pom.name  # copied last, so an interrupted fetch has none
    folder.parent.mkdir(exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_bytes() != pom.read_bytes():
            _fetch_jars(product, pom, folder)
            shutil.copyfile(pom, stamp)
    return os.pathsep.join(str(jar) for jar in sorted(folder.glob("*.jar")))


@cache
def classpath() -> str:
    """The class path of the broker, which includes the Java client. Fetches the jars if need be."""
    return jars("Apache Kafka", POM, JARS)
