"""The commands and their options, as the program's own --help gives them."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from tools.package.common import PackageError, run

# PlainFormatter in src/cli/options.cpp starts each description here, on the next line after a long name.
DESCRIPTION_COLUMN = 38


@dataclass
class Entry:
    """An option, a positional argument or a command."""

    flags: list[str]
    value: str
    description: str

    @property
    def takes_path(self) -> bool:
        return re.search("FILE|DIR|FOLDER|SCRIPT", self.value) is not None


@dataclass
class Command:
    name: str
    summary: str
    synopsis: str
    sections: dict[str, list[Entry]] = field(default_factory=dict)

    @property
    def options(self) -> list[Entry]:
        return [entry for entries in self.sections.values() for entry in entries if entry.flags]


def read_entry(line: str) -> Entry:
    has_description = line[DESCRIPTION_COLUMN - 1 : DESCRIPTION_COLUMN] == " " and not line.endswith(" ")
    end = DESCRIPTION_COLUMN if has_description else len(line)
    words = line[:end].split()
    flags = [word.rstrip(",") for word in words if word.startswith("-")]
    return Entry(flags, " ".join(words[len(flags) :]), line[end:].strip())


def read_command(program: Path, name: str = "") -> Command:
    lines = [line for line in run(program, *name.split(), "--help").splitlines() if line.strip()]
    # The synopsis starts with the path by which the program was called.
    synopsis = f"weir {name} ".replace("  ", " ") + lines[1][lines[1].index("[OPTIONS]") :]
    command = Command(name, lines[0], synopsis)
    entries: list[Entry] = []
    for line in lines[2:]:
        if not line.startswith(" "):
            if not line.endswith(":"):
                raise PackageError(f"cannot read this line of weir {name} --help: {line}")
            entries = command.sections.setdefault(line.removesuffix(":"), [])
        elif line[:DESCRIPTION_COLUMN].isspace():
            entries[-1].description = f"{entries[-1].description} {line.strip()}".strip()
        else:
            entries.append(read_entry(line))
    return command


def read_usage(program: Path) -> tuple[Command, list[Command]]:
    """The program's own options, and its commands."""
    top = read_command(program)
    return top, [read_command(program, entry.value) for entry in top.sections.pop("SUBCOMMANDS")]
