"""The program, the library, and the shared libraries that they load."""

import re
from pathlib import Path

from tools.package.common import (
    BINUTILS,
    BUILD,
    BUNDLED,
    CXX_RUNTIME,
    ENVIRONMENT,
    ROOT,
    PackageError,
    copy,
    files_in,
    run,
)

SONAME = "libweir.so.1"
GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread|resolv|util))\.so\.\d")
CXX_LIBRARIES = ("libstdc++.so.6", "libgcc_s.so.1")
# Kerberos. librdkafka has the other SASL mechanisms built in.
PLUGINS = ("sasl2/libgssapiv2.so",)
# Takes the place of the tool environment's path, where OpenSSL, Kerberos and SASL look for settings and for
# code to load. Whoever could make that path on another machine would run code in weir. Only root can make
# this one, and it is shorter than any environment's.
SETTINGS_PREFIX = b"/etc/weir"


def needed_by(file: Path) -> list[str]:
    names = re.findall(r"\(NEEDED\).*\[(.+)\]", run(f"{BINUTILS}readelf", "--dynamic", file))
    return [name for name in names if not GLIBC.fullmatch(name)]


def dependencies(files: list[Path]) -> list[str]:
    """The names of all that the files load, directly or not, but for glibc."""
    found: set[str] = set()
    waiting = list(files)
    while waiting:
        file = waiting.pop()
        for name in set(needed_by(file)) - found:
            library = ENVIRONMENT / "lib" / name
            if not library.exists():
                raise PackageError(f"{file.name} needs {name}, which is in neither glibc nor {ENVIRONMENT}")
            found.add(name)
            waiting.append(library)
    return sorted(found)


def without_environment(data: bytes) -> bytes:
    """Rewrites each C string that names the tool environment, and keeps every offset."""
    prefix = bytes(ENVIRONMENT)

    def shorten(string: re.Match[bytes]) -> bytes:
        return string[0].replace(prefix, SETTINGS_PREFIX).ljust(len(string[0]), b"\0")

    return re.sub(re.escape(prefix) + rb"[^\0]*", shorten, data)


def place(source: Path, target: Path, search: list[str] | None = None) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    run(f"{BINUTILS}strip", "--strip-unneeded", "-o", target, source)
    if search:
        # Unlike a RUNPATH, an RPATH also serves what these libraries load, and wins over LD_LIBRARY_PATH.
        patchelf = ROOT / ".tools/package/bin/patchelf"
        run(patchelf, "--force-rpath", "--set-rpath", ":".join(search), target)
    target.write_bytes(without_environment(target.read_bytes()))
    target.chmod(0o644)


def stage(tree: Path) -> list[Path]:
    """Returns the files that it took from the tool environment."""
    private = [CXX_RUNTIME, BUNDLED]
    place(BUILD / "weir", tree / "bin/weir", [f"$ORIGIN/../{folder}" for folder in private])
    (tree / "bin/weir").chmod(0o755)
    place(BUILD / SONAME, tree / "lib" / SONAME, [f"$ORIGIN/{it.relative_to('lib')}" for it in private])
    (tree / "lib/libweir.so").symlink_to(SONAME)

    libraries = ENVIRONMENT / "lib"
    needed = dependencies([BUILD / "weir", BUILD / SONAME, *(libraries / name for name in PLUGINS)])
    names = [*needed, *PLUGINS]
    for name in names:  # each already looks for the others in its own folder
        place(libraries / name, tree / (CXX_RUNTIME if name in CXX_LIBRARIES else BUNDLED) / name)
    (tree / CXX_RUNTIME / "libstdc++.so").symlink_to("libstdc++.so.6")
    return [(libraries / name).resolve() for name in names]


def stage_zones(tree: Path) -> None:
    zones = ENVIRONMENT / "share/zoneinfo"
    for name in files_in(zones):
        if name.parts[0][0].isupper():  # the rest are tables and sources
            copy(zones / name, tree / BUNDLED.parent / "share/zoneinfo" / name)


def cxx_runtime_version() -> str:
    """Such as 6.0.36."""
    return (ENVIRONMENT / "lib/libstdc++.so.6").resolve().name.removeprefix("libstdc++.so.")


def oldest_glibc(tree: Path) -> str:
    """The first version that has every symbol that the tree asks for."""
    needs = run(f"{BINUTILS}readelf", "--version-info", tree / "bin/weir", *tree.glob("lib/**/*.so*"))
    return f"2.{max(int(minor) for minor in re.findall(r'Name: GLIBC_2\.(\d+)', needs))}"
