"""./dev soak: many faults, drawn from a seed, against a script with state on three brokers."""

import argparse
import io
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

from tests.kafka import workload
from tests.kafka.ordeal import FAULTS, staged

ROOT = Path(__file__).resolve().parents[2]


def draw(count: int, seed: int) -> list[str]:
    """Every kind comes at least once, if there is room."""
    generator = random.Random(seed)
    kinds = generator.sample(list(FAULTS), min(count, len(FAULTS)))
    kinds += generator.choices(list(FAULTS), [weight for _, weight in FAULTS.values()], k=count - len(kinds))
    generator.shuffle(kinds)
    return kinds


def soak(weir: Path, folder: Path, count: int, seed: int) -> bool:
    kinds = draw(count, seed)
    start = time.monotonic()
    # The harness prints every log as it closes. Here they stay in the folder.
    with redirect_stdout(io.StringIO()), staged(weir, folder, seed) as ordeal:
        with ordeal.feed.flowing():
            for number, kind in enumerate(kinds, 1):
                print(
                    f"{time.monotonic() - start:5.0f} s  fault {number} of {count}: {kind}", file=sys.stderr
                )
                FAULTS[kind][0](ordeal)
        verdicts = ordeal.end()
        aborted = ordeal.count_aborted(verdicts)

    print(f"{count} faults from seed {seed}, in {time.monotonic() - start:.0f} s")
    times = Counter(kinds)
    for kind in FAULTS:
        print(f"{times[kind]:>6}  {kind}")
    print(f"{workload.count_records(ordeal.feed.steps):,} records in")
    print(f"{aborted:,} results in aborted transactions")
    print(workload.describe(verdicts))
    return all(verdict.is_clean for verdict in verdicts.values())


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__.partition(": ")[2])
    parser.add_argument("--faults", metavar="N", type=int, default=100, help="how many (default: 100)")
    parser.add_argument("--seed", metavar="S", type=int, default=random.randrange(10**6), help="default: any")
    arguments = parser.parse_args()
    if arguments.faults < 1:
        parser.error("--faults takes a whole number from 1")
    given = os.environ.get("WEIR_BINARY")
    if not given and subprocess.run([ROOT / "tools/build.sh", "release", "weir"], check=False).returncode:
        sys.exit(1)
    weir = Path(given or ROOT / "build/weir").resolve()
    if not weir.is_file():
        parser.error(f"{weir} does not exist")
    # Unwind as for Ctrl-C, so that no broker or frozen process is left behind.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))

    folder = Path(tempfile.mkdtemp(prefix="weir-soak-"))
    print(f"dev: seed {arguments.seed}; logs are in {folder}, which is kept on failure", file=sys.stderr)
    if not soak(weir, folder, arguments.faults, arguments.seed):
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
