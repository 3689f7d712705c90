"""Follows a page of the manual as its reader would. docs/development.md has the conventions."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SUMMARY = re.compile(r"^read [\d,]+ records? in .*\n(?:(?:  |wrote |\S+: ).*\n)*", re.MULTILINE)
LOGGED = re.compile(r"^\d{4}-\S+Z (info|warning): .*\n", re.MULTILINE)
VARYING = re.compile(r'in [\d.]+ s\b.*|"offset":\d+')  # each commit takes an offset


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str  # with what earlier blocks put in its file
    file: str | None


def blocks(page):
    source, files, found = page.read_text(), {}, []
    for fence in re.finditer(r"^```(\w*)\n(.*?)^```$", source, re.DOTALL | re.MULTILINE):
        before, text, file = source[: fence.start()], fence[2], None
        if named := re.search(r"\b(as|to) `([\w.-]+\.\w+)`:\n\n\Z", before[-200:]):
            file = named[2]
            text = files[file] = files[file] + text if named[1] == "to" else text
        line = before.count("\n") + 1
        found.append(Block(f"{page.name}:{line}", fence[1], text, file))
    return found


def commands(block):
    """Each command of a console block, with the output that the page shows for it."""
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE)


def run(command, weir, folder, brokers):
    path = f"{folder / '.bin'}{os.pathsep}{os.environ['PATH']}"
    if not (folder / ".bin").exists():
        (folder / ".bin").mkdir()
        (folder / ".bin" / "weir").symlink_to(weir)
        (folder / "examples").symlink_to(ROOT / "examples")
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=os.environ | {"PATH": path, "BROKERS": brokers or "", "XDG_STATE_HOME": str(folder / ".state")},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}"
    return done.stdout


def comparable(output, shown):
    """Leaves out the log, what differs from run to run, and the closing summary where the page does."""
    output = LOGGED.sub("", output)
    return VARYING.sub("", output if SUMMARY.search(shown) else SUMMARY.sub("", output))


def follow(page, weir, folder, brokers=None):
    """Saves the page's files and runs its commands. Without a broker, stops at the first that needs one."""
    followed = 0
    for block in blocks(page):
        if block.file:
            (folder / block.file).write_text(block.text)
        for command, shown in commands(block) if block.language == "console" else ():
            if "$BROKERS" in command and not brokers:
                return followed
            output = run(command, weir, folder, brokers)
            assert comparable(output, shown) == VARYING.sub("", shown), f"{block.place}: {command}"
            followed += 1
    return followed
