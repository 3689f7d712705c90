"""Programs that use the library, beside the scripts that do the same job."""

import shutil
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from math import floor, sqrt
from pathlib import Path
from statistics import median

from bench.catalog import Input, Workload
from bench.files import FileRuns
from bench.runner import ROOT, SCRIPTS, Usage, cpu_cell, empty_folder
from bench.section import Context, Figures

PROGRAMS = ROOT / "build" / "bench" / "library"
# Both from one build, whatever WEIR_BINARY names.
WEIR = ROOT / "build" / "weir"
LIBRARY = ROOT / "build" / "libweir.so.1"
WORKLOADS = ("filter", "window")
TEXTS = ("string_view", "string")
MAX_RATIO = 1
# They differ by a hundredth or two, and one run from the next by much more.
TURNS_A_RUN = 10


def fresh_copy(folder: Path, program: Path) -> Path:
    """With the library beside it. Two files of the same bytes can differ in speed by several hundredths for
    as long as they stay cached, so no two runs share one."""
    empty_folder(folder)
    shutil.copy(LIBRARY, folder)
    return Path(shutil.copy(program, folder))


def in_turns(programs: Mapping[str, Callable[[], Usage]], count: int) -> dict[str, list[Usage]]:
    """Each turn begins with the next program, so that none always follows the same one."""
    names = list(programs)
    usages: dict[str, list[Usage]] = {name: [] for name in names}
    for turn in range(count):
        for place in range(len(names)):
            name = names[(turn + place) % len(names)]
            usages[name].append(programs[name]())
    return usages


def median_and_bounds(values: Iterable[float]) -> tuple[float, float, float]:
    """The bounds are those of the sign test at 95%, which assumes nothing of the noise."""
    ordered = sorted(values)
    beyond = max(floor((len(ordered) - 1.96 * sqrt(len(ordered)) - 1) / 2), 0)
    return median(ordered), ordered[beyond], ordered[-1 - beyond]


def row_of(program: list[Usage], script: list[Usage], events: int) -> list[str]:
    """Each ratio is within one turn, since the machine's speed drifts."""
    ratios = (own.cpu_seconds / other.cpu_seconds for own, other in zip(program, script, strict=True))
    ratio, low, high = median_and_bounds(ratios)
    verdict = "met" if ratio <= MAX_RATIO else "level" if low <= MAX_RATIO else "MISSED"
    return [
        cpu_cell(program, events),
        cpu_cell(script, events),
        f"{ratio:.3f} ({low:.3f}-{high:.3f})",
        verdict,
    ]


def turns_of(workload: Workload, data: Input, scratch: Path, count: int) -> dict[str, list[Usage]]:
    runs = FileRuns(workload, scratch)

    def run(program: Path, *arguments: str | Path) -> Usage:
        return runs.like_weir(data, fresh_copy(scratch / "program", program), *arguments)

    programs = {text: partial(run, PROGRAMS / f"{workload.name}_{text}") for text in TEXTS}
    return in_turns({"sql": partial(run, WEIR, "run", SCRIPTS / f"{workload.name}.sql"), **programs}, count)


def measure(context: Context) -> Figures:
    table = [["workload", "text as", "library CPU", "SQL CPU", "ratio", "target"]]
    turns = TURNS_A_RUN * context.runs
    for workload in (it for it in context.workloads if it.name in WORKLOADS):
        data = Input(workload, context.events)
        usages = turns_of(workload, data, context.scratch, turns)
        table += [
            [workload.name, f"std::{it}", *row_of(usages[it], usages["sql"], data.events)] for it in TEXTS
        ]
    return {
        "text": "Programs that use the library, in µs of CPU an event. "
        f"The ratio is the median of {turns} turns, with its 95% bounds. The target is at most 1, "
        "and 'level' is above that by less than the bounds can tell. "
        "With std::string a program also copies its text, which SQL does not.",
        "table": table,
    }
