"""Runs a program that uses the library, as harness.App runs weir."""

import subprocess
from pathlib import Path

from tests.kafka.harness import App, Process
from tests.kafka.witness import Witness


class Program(App):
    def __init__(self, program: Path, kafka: Witness, folder: Path, *arguments: str) -> None:
        super().__init__(program, kafka, folder)
        self._arguments = arguments

    def start(self, *flags: str | Path, stdin: int = subprocess.DEVNULL) -> Process:
        return self._launch(*self._arguments, flags=flags, stdin=stdin)
