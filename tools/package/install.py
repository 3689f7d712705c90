"""Puts the tree into a prefix that may hold other things, or an earlier weir."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from tools.package.common import MANIFEST, PackageError, write


def listed_in(tree: Path) -> set[Path]:
    manifest = tree / MANIFEST
    names = map(Path, manifest.read_text().splitlines() if manifest.is_file() else [])
    return {name for name in names if name.parts and not name.is_absolute() and ".." not in name.parts}


def replace(source: Path, target: Path) -> None:
    """By renaming, so that a running weir keeps the file that it has mapped."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.weir-new")
    partial.unlink(missing_ok=True)
    try:
        shutil.copy(source, partial, follow_symlinks=False)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def remove(prefix: Path, name: Path) -> None:
    (prefix / name).unlink(missing_ok=True)
    with suppress(OSError):  # the first folder that is not empty
        for folder in name.parents:
            if "weir" in folder.parts:
                (prefix / folder).rmdir()


def install(tree: Path, prefix: Path) -> None:
    new, old = listed_in(tree), listed_in(prefix)
    for name in sorted(new - old):
        if os.path.lexists(prefix / name):
            raise PackageError(
                f"{prefix / name} is in the way, and weir did not install it; "
                "remove it, or choose another prefix"
            )
    # Both lists until the end, so that an interrupted install can be repeated.
    write(prefix / MANIFEST, "".join(f"{name}\n" for name in sorted(new | old)))
    for name in sorted(new - {MANIFEST}):
        replace(tree / name, prefix / name)
    for name in old - new:
        remove(prefix, name)
    replace(tree / MANIFEST, prefix / MANIFEST)
