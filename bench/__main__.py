"""./dev bench: weir beside Flink, Kafka Streams and single-purpose programs, with every output verified."""

import argparse
import shlex
import shutil
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import alone, files, growth, http_cost, library_cost, report, saved
from bench.catalog import BY_NAME, DATA
from bench.kafka import latency, profile, recovery, throughput
from bench.runner import ROOT, BenchError, empty_folder, say
from bench.saved import Saved
from bench.section import Context, Parts
from tools.broker import Cluster

RESULTS = ROOT / "build" / "bench-results"

type Section = Callable[[Context], Parts]

ON_FILES: dict[str, Section] = {
    "files": files.parts,
    "workers": growth.worker_parts,
    "growth": growth.growth_parts,
}
ON_KAFKA: dict[str, Section] = {
    "kafka": throughput.parts,
    "profile": profile.parts,
    "recovery": recovery.parts,
    "latency": latency.parts,
}
LIBRARY: dict[str, Section] = {"library": alone.in_one_part(library_cost.measure)}
ON_REQUEST: dict[str, Section] = {
    "keys": alone.in_one_part(alone.many_keys),
    "scaling": alone.in_one_part(alone.pattern_scaling),
    "ambiguous": alone.in_one_part(alone.ambiguous_patterns),
    "decode": alone.in_one_part(alone.decode),
    "http": alone.in_one_part(http_cost.measure),
}
# Those on Kafka come last, so that no broker idles beside the others.
SECTIONS = ON_FILES | LIBRARY | ON_REQUEST | ON_KAFKA


class Broker:
    """Started when it is first needed, unless there is one at `given`."""

    def __init__(self, folder: Path, given: str | None) -> None:
        self._folder = folder
        self._given = given
        self._cluster: Cluster | None = None

    def address(self) -> str:
        if self._given:
            return self._given
        if self._cluster is None:
            say("starting Kafka")
            shutil.rmtree(self._folder, ignore_errors=True)
            self._cluster = Cluster(self._folder).start()
        return self._cluster.bootstrap

    def close(self) -> None:
        if self._cluster is not None:
            self._cluster.stop()


def run_section(name: str, section: Section, context: Context, heading: Saved) -> Saved:
    """Saves after each part, so that neither a failure nor an interruption loses the others."""
    record = replace(heading, parts={}, failures={})
    start = time.monotonic()
    for part, measure in section(context).items():
        say(f"running {name}: {part}")
        empty_folder(context.scratch)
        try:
            record.parts[part] = measure()
        except Exception as error:
            record.failures[part] = str(error) or repr(error)
            say(str(error) if isinstance(error, BenchError) else traceback.format_exc())
        record.seconds = time.monotonic() - start
        record.write(context.results / f"{name}.json")
    return record


def run(arguments: argparse.Namespace) -> dict[str, Saved]:
    build = [str(ROOT / "tools/build.sh"), "release", "weir", "bench_programs"]
    if not arguments.no_build and subprocess.run(build, check=False).returncode:
        raise BenchError("the build failed")
    command = shlex.join(["./dev", "bench", *sys.argv[1:]])
    heading = Saved(command, saved.today(), saved.machine(), saved.versions(not arguments.no_jvm))
    for folder in DATA, RESULTS:
        folder.mkdir(parents=True, exist_ok=True)
    # Not the system's temporary folder, which may be held in memory.
    with (
        TemporaryDirectory(dir=DATA) as scratch,
        closing(Broker(Path(scratch, "broker"), arguments.brokers)) as broker,
    ):
        context = Context(
            events=arguments.events,
            runs=arguments.runs,
            warm_up_seconds=arguments.warm_up,
            workloads=[BY_NAME[name] for name in arguments.workloads],
            with_jvms=not arguments.no_jvm,
            scratch=Path(scratch, "part"),
            results=RESULTS,
            brokers=broker.address,
        )
        chosen = [name for name in SECTIONS if name in arguments.only]
        return {name: run_section(name, SECTIONS[name], context, heading) for name in chosen}


def whole_number(least: int, text: str) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least}")
    return int(text)


def names_among(known: list[str], text: str) -> list[str]:
    names = known if text == "all" else text.split(",")
    for name in names:
        if name not in known:
            raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(known)}")
    return names


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add, positive, usual = parser.add_argument, partial(whole_number, 1), [*ON_FILES, *LIBRARY, *ON_KAFKA]
    sections = f"default: {', '.join(usual)}; also {', '.join(ON_REQUEST)}, or all"
    add("--only", type=partial(names_among, [*SECTIONS]), default=usual, metavar="SECTION,...", help=sections)
    workloads = partial(names_among, [*BY_NAME])
    add("--workloads", type=workloads, default="all", metavar="NAME,...", help=f"of {', '.join(BY_NAME)}")
    add("--events", type=positive, default=1_000_000, metavar="N", help="scales all inputs; default: 1000000")
    add("--runs", type=positive, default=3, metavar="N", help="of each program; default: 3")
    add(
        "--warm-up",
        type=partial(whole_number, 0),
        default=15,
        metavar="SECONDS",
        help="of a JVM; default: 15",
    )
    add("--no-jvm", action="store_true", help="leave out Flink and Kafka Streams")
    add("--no-build", action="store_true", help="use the programs that are in build/")
    add("--brokers", metavar="HOST:PORT", help="of ./dev broker start, which then keeps the loaded inputs")
    add("--publish", action="store_true", help="run nothing; put the saved figures in docs/performance.md")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    try:
        if arguments.publish:
            paths = {name: RESULTS / f"{name}.json" for name in ON_FILES | ON_KAFKA}
            report.publish({name: Saved.read(it) for name, it in paths.items() if it.exists()}, ROOT / "docs")
            return
        sections = run(arguments)
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
    print(report.describe(sections))
    if failed := [f"{name}: {part}" for name, record in sections.items() for part in record.failures]:
        sys.exit(f"bench: these failed, and have no figures: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
