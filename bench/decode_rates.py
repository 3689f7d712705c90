"""How many events a second each format's decoder reads, beside JSON's."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.runner import ROOT, BenchError

PROGRAM = ROOT / "build" / "bench" / "decode" / "decode_rates"
AT_LEAST_AS_FAST_AS_JSON = ("AVRO", "AVRO_NOSR", "PROTOBUF", "PROTOBUF_NOSR")


@dataclass(frozen=True)
class Rate:
    bytes_each: float
    seconds: list[float]


def measure(source: Path, repeats: int) -> dict[str, Rate]:
    """By format. The program checks every decoded value against the source's."""
    run = subprocess.run([PROGRAM, source, str(repeats)], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise BenchError(f"decode: {run.stderr.strip()}")
    lines = (line.split() for line in run.stdout.splitlines())
    return {name: Rate(float(size), [float(each) for each in seconds]) for name, size, *seconds in lines}


def table(rates: dict[str, Rate], events: int) -> list[list[str]]:
    rows = [["format", "bytes", "million events a second", "ratio to JSON", "target"]]
    for name, rate in rates.items():
        speeds = [events / max(seconds, 1e-6) / 1e6 for seconds in rate.seconds]
        ratio = median(rates["JSON"].seconds) / max(median(rate.seconds), 1e-6)
        verdict = "met" if ratio >= 1 else "MISSED"
        rows.append(
            [
                name,
                f"{rate.bytes_each:.0f}",
                f"{median(speeds):.2f} ({min(speeds):.2f}-{max(speeds):.2f})",
                f"{ratio:.2f}",
                verdict if name in AT_LEAST_AS_FAST_AS_JSON else "",
            ]
        )
    return rows
