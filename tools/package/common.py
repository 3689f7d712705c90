"""Places and helpers that the steps of packaging share."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
ENVIRONMENT = ROOT / ".tools/build"
BINUTILS = f"{ENVIRONMENT}/bin/x86_64-conda-linux-gnu-"

# Within the tree. lib/weir is laid out like the tool environment, so the same code finds the zone files and
# the SASL plugins in both.
PRIVATE = Path("lib/weir")
BUNDLED = PRIVATE / "lib"
# Apart from the rest, because a user's program must load these too, and nothing else of ours.
CXX_RUNTIME = PRIVATE / "cxx"
MANIFEST = PRIVATE / "manifest"
DOCUMENTS = Path("share/doc/weir")
ZSH_COMPLETION = Path("share/zsh/site-functions/_weir")


class PackageError(Exception):
    """Something that the user can put right."""


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def copy(source: Path, target: Path) -> None:
    """Takes the bytes alone, since the modes in the tool environment depend on its installer."""
    write(target, source.read_bytes())


def files_in(folder: Path) -> list[Path]:
    """The files and links at any depth, relative to the folder."""
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
