"""Shows the figures on the terminal, and puts them in docs/performance.md."""

import re
from collections.abc import Mapping
from pathlib import Path

from bench import chart, tables, targets
from bench.runner import BenchError
from bench.saved import Saved

PAGE, CHART = "performance.md", "performance.svg"
PLACE = re.compile(r"(<!-- bench: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
NOTHING = "Not measured yet."


def conditions(sections: Mapping[str, Saved]) -> str:
    """One sentence for each run that the figures come from."""
    runs: dict[str, list[str]] = {}
    for name, record in sections.items():
        versions = ", ".join(f"{product} {version}" for product, version in record.versions.items())
        sentence = f"`{record.command}`, on {record.date}, with {record.machine}.\nVersions: {versions}."
        runs.setdefault(sentence, []).append(f"`{name}`")
    if len(runs) == 1:
        return f"The figures are from {next(iter(runs))}"
    return "\n\n".join(f"Those of {', '.join(names)} are from {sentence}" for sentence, names in runs.items())


def section_text(name: str, record: Saved, padded: bool) -> str:
    blocks = []
    if name not in tables.BY_SECTION:
        for part in record.parts.values():
            blocks += [part["text"]] + ([tables.markdown(part["table"], padded)] if "table" in part else [])
    elif record.parts:
        blocks.append(tables.markdown(tables.BY_SECTION[name](record.parts), padded))
    blocks += [f"`{part}` FAILED: {why.splitlines()[0]}" for part, why in record.failures.items()]
    return "\n\n".join(blocks) or NOTHING


def describe(sections: Mapping[str, Saved]) -> str:
    blocks = [conditions(sections)]
    for name, record in sections.items():
        blocks += [f"{name}, in {record.seconds / 60:.1f} minutes:", section_text(name, record, padded=True)]
    verdicts = targets.table({name: record.parts for name, record in sections.items()})
    if verdicts[1:]:
        blocks.append(tables.markdown(verdicts, padded=True))
    return "\n\n".join(blocks)


def publish(sections: Mapping[str, Saved], docs: Path) -> None:
    """Replaces what lies between each `<!-- bench: NAME -->` of the page and the next `<!-- end -->`."""
    if not sections:
        raise BenchError("there are no saved figures; run ./dev bench first")
    measured = {name: sections[name].parts if name in sections else {} for name in tables.BY_SECTION}
    blocks = {name: section_text(name, record, padded=False) for name, record in sections.items()}
    blocks |= {"conditions": conditions(sections), "targets": tables.markdown(targets.table(measured))}
    if svg := chart.draw(measured):
        (docs / CHART).write_text(svg)
        blocks["chart"] = f"![Events per CPU-second of weir, Flink and Kafka Streams]({CHART})"
    else:
        (docs / CHART).unlink(missing_ok=True)
    page = (docs / PAGE).read_text()
    (docs / PAGE).write_text(PLACE.sub(lambda it: f"{it[1]}\n{blocks.get(it[2], NOTHING)}\n\n{it[3]}", page))
