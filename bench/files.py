"""File to file: weir beside the single-purpose programs and Flink."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench import processes, rounds
from bench.catalog import Input, Workload
from bench.rounds import Engine
from bench.runner import PROGRAMS, ROOT, SCRIPTS, WEIR, Usage, empty_folder, measure_program
from bench.section import Context, Figures, Parts
from tools.flink import Flink

FLINK_SCRIPTS = ROOT / "bench" / "flink"
FLINK_JVM = ("-Xms2g", "-Xmx2g", *processes.JVM_FLAGS)
FLINK_SETTINGS = {"pipeline.object-reuse": "true", "taskmanager.memory.managed.size": "512m"}


def count_lines(path: Path) -> int:
    if not path.exists():
        return 0
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 2**20), b""))


class FileRuns:
    """Runs one workload with any engine. Each run empties the folder of the one before."""

    def __init__(self, workload: Workload, scratch: Path) -> None:
        self._workload = workload
        self._out = scratch / "out"
        self.results = self._out / "results.jsonl"
        self.rejects = self._out / f"{workload.rejects_topic or 'rejects'}.jsonl"

    def unchecked_weir(self, sources: list[Path], *flags: str) -> Usage:
        script = SCRIPTS / f"{self._workload.name}.sql"
        return measure_program(self._out, WEIR, "run", script, *self._file_flags(sources), *flags)

    def weir(self, data: Input, *flags: str) -> Usage:
        return self._checked("weir", data, self.unchecked_weir(data.sources, *flags))

    def like_weir(self, data: Input, program: Path, *arguments: str | Path) -> Usage:
        """Any program that takes the flags of `weir run`."""
        usage = measure_program(self._out, program, *arguments, *self._file_flags(data.sources))
        return self._checked(program.name, data, usage)

    def baseline(self, name: str, data: Input) -> Usage:
        program = PROGRAMS / f"{name}_baseline"
        usage = measure_program(self._out, program, *data.sources, self.results, self.rejects)
        return self._checked(program.name, data, usage)

    def flink(self, jvm: Flink, data: Input) -> Usage:
        text = (FLINK_SCRIPTS / f"{self._workload.name}.sql").read_text()
        script = self._out.with_name("flink.sql")
        script.write_text(text.replace("${in}", str(data.folder)).replace("${out}", str(self._out)))
        empty_folder(self._out)
        usage = processes.measure_jvm(jvm.pid, partial(jvm.run, script))
        lines = [line for part in self._out.glob("part-*") for line in part.read_bytes().splitlines()]
        data.check("Flink", lines, rejects=None)
        return usage

    def _file_flags(self, sources: list[Path]) -> list[str]:
        inputs = [f"--input={source.stem}={source}" for source in sources]
        return [*inputs, f"--output=results={self.results}", f"--output-dir={self._out}"]

    def _checked(self, who: str, data: Input, usage: Usage) -> Usage:
        data.check(who, self.results.read_bytes().splitlines(), count_lines(self.rejects))
        return usage


def measure(context: Context, workload: Workload) -> Figures:
    runs = FileRuns(workload, context.scratch)
    engines = {"weir": Engine(runs.weir), "baseline": Engine(partial(runs.baseline, workload.name))}
    engines |= {name: Engine(partial(runs.baseline, name)) for name in workload.shortcuts}
    with ExitStack() as stack:
        if context.with_jvms:
            jvm = stack.enter_context(Flink(context.scratch, FLINK_JVM, FLINK_SETTINGS))
            engines["flink"] = Engine(partial(runs.flink, jvm), stays_up=True)
        return rounds.compare(context, engines, Input(workload, context.events * workload.file_share))


def parts(context: Context) -> Parts:
    return context.each_workload(measure)
