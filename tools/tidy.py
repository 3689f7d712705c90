"""Runs clang-tidy in parallel, and skips a source that has already passed with the same input.

A pass is remembered under a hash of the tool's version, its configuration, the compiler flags and
every byte of every file that the source includes, so an edited NOLINT comment counts. The
checkout's own path is left out of the hash, so clones share the cache.
"""

import argparse
import hashlib
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[1] / ".tools"
CLANG_TIDY = TOOLS / "lint" / "bin" / "clang-tidy"
CLANG = TOOLS / "lint" / "bin" / "clang-22"
# The flags in compile_commands.json are GCC's. These make Clang read the same standard library.
CLANG_FLAGS = [
    "--target=x86_64-conda-linux-gnu",
    f"--sysroot={TOOLS}/build/x86_64-conda-linux-gnu/sysroot",
    f"--gcc-toolchain={TOOLS}/build",
    "-Wno-unknown-warning-option",
]


@dataclass(frozen=True)
class Source:
    path: Path
    folder: Path
    flags: list[str]


@dataclass(frozen=True)
class Outcome:
    inputs: list[Path]
    cached: bool = False
    complaint: str | None = None


def without_precompiled_header(flags: list[str]) -> list[str]:
    """Clang cannot read GCC's, and without it a missing #include shows."""
    if "-include" in flags:
        position = flags.index("-include")
        flags = flags[:position] + flags[position + 2 :]
    return [flag for flag in flags if flag != "-fpch-preprocess"]


def read_sources(build: Path) -> list[Source]:
    sources = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = words[1 : words.index("-o")]  # CMake ends with -o OBJECT -c SOURCE
        flags = without_precompiled_header(flags) + CLANG_FLAGS
        sources.append(Source(Path(entry["file"]).resolve(), Path(entry["directory"]), flags))
    return sources


def run(source: Source, *command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=source.folder, capture_output=True, text=True, errors="replace", check=False
    )


def digest(data: bytes) -> str:
    return hashlib.sha256(data.replace(bytes(Path.cwd()), b"<root>")).hexdigest()


def cache_key(source: Source, inputs: list[Path]) -> str:
    about = run(source, CLANG_TIDY, "--version").stdout.splitlines()
    version = [line for line in about if "version" in line]  # other lines describe the host
    config = run(source, CLANG_TIDY, "--dump-config", source.path, "--").stdout
    contents = [f"{path} {digest(path.read_bytes())}" for path in inputs]
    return digest("\0".join([*version, config, *source.flags, *contents]).encode())


def check(source: Source, passes: Path) -> Outcome:
    rule = run(source, CLANG, "--driver-mode=g++", *source.flags, "-M", "-MT", "inputs", source.path)
    if rule.returncode != 0:
        return Outcome([source.path], complaint=rule.stderr)
    inputs = [(source.folder / name).resolve() for name in shlex.split(rule.stdout.replace("\\\n", ""))[1:]]
    key = cache_key(source, inputs)
    if (passes / key).exists():
        return Outcome(inputs, cached=True)
    result = run(source, CLANG_TIDY, "--quiet", source.path, "--", *source.flags)
    if result.returncode != 0:
        return Outcome(inputs, complaint=result.stdout + result.stderr)
    if key == cache_key(source, inputs):  # unless a file was saved during the run
        (passes / key).touch()
    return Outcome(inputs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder of compile_commands.json")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+", help="sources, and headers that they must include")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)

    unchecked = {path.resolve() for path in arguments.files}
    sources = [source for source in read_sources(arguments.build) if source.path in unchecked]
    cached = failed = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for outcome in pool.map(lambda source: check(source, arguments.cache), sources):
            unchecked.difference_update(outcome.inputs)
            cached += outcome.cached
            if outcome.complaint is not None:
                failed += 1
                print(outcome.complaint, flush=True)
    for path in sorted(unchecked):
        print(f"{path}: not checked, because no target compiles or includes it")
    print(f"clang-tidy: {len(sources)} sources, {cached} passed before, {failed} failed")
    return 1 if failed or unchecked else 0


if __name__ == "__main__":
    sys.exit(main())
