"""./dev bench: weir's CPU and memory beside single-purpose simdjson programs, file to file,
the library beside SQL, its memory with many keys, how the cost of patterns grows,
and the speed of its decoders."""

import argparse
import hashlib
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench import decode_rates, generate, keys, library_ratios, scaling
from bench.runner import ROOT, SCALE, WEIR, WORKLOADS, BenchError, Result, Runner, Workload, cpu_cell

DATA = ROOT / "build" / "bench-data"
MAX_MEGABYTES = 50
MAX_GROWTH = 1.1
KEYS_AN_EVENT = 10


def input_files(names: tuple[str, ...], events: int, thinning: tuple[int, ...] = (1,)) -> list[Path]:
    version = hashlib.sha256(Path(generate.__file__).read_bytes()).hexdigest()[:8]
    paths = [DATA / f"{events}-{version}" / name for name in names]
    for position, path in enumerate(paths):
        if not path.exists():
            print(f"bench: generating {path.relative_to(ROOT)}", file=sys.stderr)
            generate.generate(path, (events + position) // thinning[position])
    return paths


def measure(workload: Workload, events: int, repeats: int) -> Result:
    sources = input_files(workload.inputs, events, workload.thinning)
    print(f"bench: running {workload.name}", file=sys.stderr)
    # Not the system's temporary folder, which may be held in memory.
    with TemporaryDirectory(dir=DATA) as scratch:
        return Runner(workload, sources, Path(scratch)).run(repeats)


def measure_keys(count: int) -> str:
    print("bench: running keys", file=sys.stderr)
    DATA.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=DATA) as scratch:
        return keys.describe(keys.measure(count, Path(scratch)), count)


def measure_library(events: int, repeats: int) -> list[list[str]]:
    table = [["workload", "library CPU", "SQL CPU", "ratio", "target"]]
    for workload in library_ratios.SHARED:
        sources = input_files(workload.inputs, events, workload.thinning)
        print(f"bench: running {workload.name} with the library", file=sys.stderr)
        with TemporaryDirectory(dir=DATA) as scratch:
            found = library_ratios.LibraryRunner(workload, sources, Path(scratch)).compare(repeats)
        cpu = [cpu_cell(found.library, events), cpu_cell(found.sql, events), f"{found.ratio:.2f}"]
        table.append([workload.name, *cpu, "met" if found.ratio <= library_ratios.MAX_RATIO else "MISSED"])
    return table


def measure_scaling(only: str | None, events: int, repeats: int) -> list[list[str]]:
    DATA.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=DATA) as scratch:
        growths = []
        if only != "ambiguous":
            names = ("events.jsonl", "many-ids.jsonl", "rare-lows.jsonl")
            usual, many_ids, rare_lows = (input_files((name,), events)[0] for name in names)
            growths += scaling.of_many_keys(usual, many_ids, rare_lows, events)
        if only != "scaling":
            growths += scaling.of_one_key(events, Path(scratch))
        print(f"bench: running {only or 'scaling and ambiguous'}", file=sys.stderr)
        return scaling.table(growths, scaling.measure(growths, repeats, Path(scratch)))


def print_table(table: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        print("  ".join(map(str.ljust, cells, widths)).rstrip())


def row(workload: Workload, name: str, result: Result, events: int) -> list[str]:
    baseline = result.baselines[name]
    ratio = median(r.cpu_seconds for r in result.weir) / median(r.cpu_seconds for r in baseline)
    cpu = [cpu_cell(result.weir, events), cpu_cell(baseline, events), f"{ratio:.2f}"]
    if name != workload.name:
        return [name, *cpu, "", "", "none: this baseline skips checks"]
    peak = max(run.peak_bytes for run in result.weir) / 1e6
    scaled = result.weir_scaled.peak_bytes / 1e6
    targets = {
        "CPU": workload.max_cpu_ratio is None or ratio <= workload.max_cpu_ratio,
        "memory": workload.has_state or max(peak, scaled) < MAX_MEGABYTES,
        "growth": scaled <= peak * MAX_GROWTH,
    }
    missed = ", ".join(target for target, met in targets.items() if not met)
    met = f"met: ratio {workload.max_cpu_ratio}, memory" if workload.max_cpu_ratio else "met: memory"
    if workload.has_state:
        met = "met: growth"
    return [name, *cpu, f"{peak:.1f}", f"{scaled:.1f}", f"MISSED: {missed}" if missed else met]


def report(results: dict[Workload, Result], events: int) -> None:
    print("\nCPU is user + system time in µs an event: median (range). MB is weir's peak resident memory.\n")
    table = [["baseline", "weir CPU", "baseline CPU", "ratio", "MB", f"MB at {SCALE}x", "targets"]]
    for workload, result in results.items():
        table += [row(workload, name, result, events) for name in result.baselines]
    print_table(table)
    print(
        f"\nMemory targets: under {MAX_MEGABYTES} MB without state; "
        f"at most {MAX_GROWTH - 1:.0%} more memory at {SCALE} times the input."
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--events", type=positive, default=1_000_000, metavar="N", help="default: 1000000")
    parser.add_argument("--runs", type=positive, default=7, metavar="N", help="of each program; default: 7")
    names = [*(each.name for each in WORKLOADS), "library", "keys", "scaling", "ambiguous", "decode"]
    parser.add_argument("--only", choices=names, help="one workload")
    arguments = parser.parse_args()
    if subprocess.run([ROOT / "tools/build.sh", "release", "weir", "bench_programs"], check=False).returncode:
        sys.exit("bench: the build failed")
    chosen = [workload for workload in WORKLOADS if arguments.only in (None, workload.name)]
    try:
        results = {w: measure(w, arguments.events, arguments.runs) for w in chosen}
        of_library = []
        if arguments.only in (None, "library"):
            of_library = measure_library(arguments.events, arguments.runs)
        on_keys = None
        if arguments.only in (None, "keys"):
            on_keys = measure_keys(KEYS_AN_EVENT * arguments.events)
        on_scaling = None
        if arguments.only in (None, "scaling", "ambiguous"):
            on_scaling = measure_scaling(arguments.only, arguments.events, arguments.runs)
        rates = {}
        if arguments.only in (None, "decode"):
            rates = decode_rates.measure(input_files(("events.jsonl",), arguments.events)[0], arguments.runs)
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")

    print(subprocess.check_output([WEIR, "--version"], text=True).strip())
    print(f"{arguments.events:,} events, {arguments.runs} runs each, all output verified.")
    if results:
        report(results, arguments.events)
    if of_library:
        print(
            "\nPrograms that use the library, in µs of CPU an event. The target is no more than SQL takes.\n"
        )
        print_table(of_library)
    if on_keys:
        print(f"\n{on_keys}")
    if on_scaling:
        print("\nPatterns, when one thing grows tenfold. CPU is in µs an event: median (range).\n")
        print_table(on_scaling)
    if rates:
        print("\nDecoding the filter's events from memory into rows, by CPU time: median (range).\n")
        print_table(decode_rates.table(rates, arguments.events))


if __name__ == "__main__":
    main()
