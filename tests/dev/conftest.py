import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def checkout(tmp_path):
    """A copy of ./dev and its scripts, with nothing installed."""
    folder = tmp_path / "checkout"
    shutil.copytree(ROOT / "tools", folder / "tools")
    for name in ("dev", "environment.yml"):
        shutil.copy(ROOT / name, folder)
    return folder
