"""The figures of each section, as a JSON file that says how and where they were measured."""

import json
import os
import re
import subprocess
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from bench.runner import ROOT, WEIR, BenchError
from bench.section import Figures
from tools.broker import java

VERSION = 1


@dataclass
class Saved:
    command: str
    date: str
    machine: str
    versions: dict[str, str]
    parts: dict[str, Figures] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    seconds: float = 0
    version: int = VERSION

    def write(self, path: Path) -> None:
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps(asdict(self), indent=1) + "\n")
        partial.rename(path)

    @classmethod
    def read(cls, path: Path) -> Self:
        fields = json.loads(path.read_text())
        if fields.get("version") != VERSION:
            raise BenchError(f"{path} is from another version of the benchmark; delete it")
        return cls(**fields)


def _first(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found[1] if found else "unknown"


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def machine() -> str:
    processor = _first(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    kernel = _first(r"(\d+\.\d+)", os.uname().release)
    return f"{os.process_cpu_count()} cores of {processor}, {gibibytes:.0f} GiB of memory, Linux {kernel}"


def versions(with_jvms: bool) -> dict[str, str]:
    def printed(*command: str | Path) -> str:
        return subprocess.check_output(command, text=True)

    def in_pom(folder: str, before: str) -> str:
        return _first(before + r"([\d.]+)<", (ROOT / folder / "pom.xml").read_text())

    packages = " ".join(it.name for it in (ROOT / ".tools" / "build" / "conda-meta").glob("*.json"))
    found = {
        "weir": _first(r"(\d\S*)", printed(WEIR, "--version")),
        "librdkafka": _first(r"librdkafka-([\d.]+)-", packages),
        "simdjson": _first(r"simdjson-([\d.]+)-", packages),
        "Kafka": in_pom("tools/broker", r"kafka_2.13</artifactId>\s*<version>"),
    }
    if with_jvms:
        found["Kafka Streams"] = in_pom("bench/streams", r"kafka-streams</artifactId>\s*<version>")
        found["Flink"] = in_pom("tools/flink", "<flink.version>")
        found["Java"] = _first(r"(\d\S*)", printed(java(), "--version"))
    return found
