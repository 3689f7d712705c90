"""The installed tree. Every path in it is relative, so it works wherever it is put."""

import re
from pathlib import Path

from tools.package import binaries, completions, licences, manual
from tools.package.common import DOCUMENTS, MANIFEST, ROOT, ZSH_COMPLETION, copy, files_in, run, write
from tools.package.usage import read_usage

TEMPLATES = Path(__file__).with_name("templates")


def fill(template: str, target: Path, values: dict[str, str]) -> None:
    text = (TEMPLATES / f"{template}.in").read_text()
    write(target, re.sub(r"@([A-Z_]+)@", lambda name: values[name[1]], text))


def stage_build_files(tree: Path, version: str) -> None:
    for name in files_in(ROOT / "include"):
        copy(ROOT / "include" / name, tree / "include" / name)
    values = {"VERSION": version, "SONAME": binaries.SONAME, "CXX_RUNTIME": binaries.cxx_runtime_version()}
    for template in ("weir-config.cmake", "weir-config-version.cmake"):
        fill(template, tree / "lib/cmake/weir" / template, values)
    fill("weir.pc", tree / "lib/pkgconfig/weir.pc", values)


def stage_help(tree: Path, version: str) -> None:
    top, commands = read_usage(tree / "bin/weir")
    page = {"VERSION": version, "OPTIONS": manual.options(top), "COMMANDS": manual.describe(commands)}
    fill("weir.1", tree / "share/man/man1/weir.1", page)
    fill("weir.bash", tree / "share/bash-completion/completions/weir", completions.bash(top, commands))
    fill("weir.zsh", tree / ZSH_COMPLETION, completions.zsh(top, commands))
    write(tree / "share/fish/vendor_completions.d/weir.fish", completions.fish(top, commands))
    pages = [*ROOT.glob("docs/*.md"), *ROOT.glob("docs/*.png")]
    for file in (ROOT / "README.md", ROOT / "LICENSE", ROOT / "NOTICE", *pages):
        copy(file, tree / DOCUMENTS / file.relative_to(ROOT))


def stage(tree: Path) -> str:
    """Fills an empty folder, and returns weir's version."""
    licences.stage(tree, binaries.stage(tree))
    binaries.stage_zones(tree)
    version = run(tree / "bin/weir", "--version").split()[1]
    stage_build_files(tree, version)
    stage_help(tree, version)
    write(tree / MANIFEST, "".join(f"{name}\n" for name in sorted([*files_in(tree), MANIFEST])))
    return version
