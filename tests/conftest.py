"""Fixtures for every pytest suite."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from tools.broker import Cluster

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def weir() -> Path:
    """The program under test: $WEIR_BINARY, else the optimised build."""
    binary = Path(os.environ.get("WEIR_BINARY") or ROOT / "build" / "weir").resolve()
    if not binary.is_file():
        pytest.fail(f"{binary} does not exist; run ./dev build", pytrace=False)
    return binary


@pytest.fixture(scope="session")
def built(weir: Path) -> Callable[[str], Path]:
    """Finds a program that uses the library, by its path in the folder where `weir` was built."""

    def find(name: str) -> Path:
        program = weir.parent / name
        if not program.is_file():
            pytest.fail(f"{program} does not exist; build the target tested_programs", pytrace=False)
        return program

    return find


@pytest.fixture(scope="session")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    """One broker for the whole run. Give each test its own topics and groups, and leave it running."""
    with Cluster(tmp_path_factory.mktemp("kafka")) as started:
        yield started
