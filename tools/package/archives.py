"""The tarball and the .deb. A .deb is an ar archive of two tarballs, so it needs no Debian tool."""

import hashlib
import io
import tarfile
import time
from pathlib import Path

from tools.package.binaries import oldest_glibc
from tools.package.common import DOCUMENTS, MANIFEST, ZSH_COMPLETION, files_in, write

# Three times as fast as the default, for a tenth more bytes.
COMPRESSION_LEVEL = 3
CONTROL = """\
Package: weir
Version: {version}
Architecture: amd64
Maintainer: The weir authors
Installed-Size: {kibibytes}
Depends: libc6 (>= {glibc})
Recommends: ca-certificates
Section: utils
Priority: optional
Description: event processor for Apache Kafka, and its C++ library
 weir validates, reshapes, joins and windows messages, and finds patterns in
 them, with SQL or from C++. It runs on Kafka and on files.
"""


def as_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = "root"
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    entry.mtime = int(entry.mtime)
    return entry


def tarball(folder: Path, name: str) -> bytes:
    data = io.BytesIO()
    with tarfile.open(
        fileobj=data, mode="w:gz", compresslevel=COMPRESSION_LEVEL, format=tarfile.GNU_FORMAT
    ) as archive:
        archive.add(folder, name, filter=as_root)
    return data.getvalue()


def ar(members: dict[str, bytes]) -> bytes:
    parts = [b"!<arch>\n"]
    for name, data in members.items():
        header = f"{name:<16}{int(time.time()):<12}{0:<6}{0:<6}{100644:<8}{len(data):<10}`\n"
        parts += [header.encode(), data, b"\n" * (len(data) % 2)]
    return b"".join(parts)


def move_to_debian_places(tree: Path, data: Path) -> None:
    folders = list(tree.iterdir())
    usr = data / "usr"
    usr.mkdir(parents=True)
    for folder in folders:
        folder.rename(usr / folder.name)
    (usr / ZSH_COMPLETION).parent.rename(usr / "share/zsh/vendor-completions")
    # dpkg keeps the list, and without ours `./dev install /usr` leaves its files alone.
    (usr / MANIFEST).unlink()
    documents = usr / DOCUMENTS
    notices = [(documents / name).read_text() for name in ("NOTICE", "LICENSE")]
    write(documents / "copyright", "\n".join(notices))


def deb(tree: Path, version: str) -> bytes:
    """Uses up the tree."""
    glibc = oldest_glibc(tree)
    data, control = tree / "data", tree / "control"
    move_to_debian_places(tree, data)
    files = {name: (data / name).read_bytes() for name in files_in(data) if not (data / name).is_symlink()}
    kibibytes = sum(len(content) // 1024 + 1 for content in files.values())
    write(control / "control", CONTROL.format(version=version, kibibytes=kibibytes, glibc=glibc))
    sums = (f"{hashlib.md5(it, usedforsecurity=False).hexdigest()}  {name}\n" for name, it in files.items())
    write(control / "md5sums", "".join(sums))
    write(control / "triggers", "activate-noawait ldconfig\n")
    return ar(
        {
            "debian-binary": b"2.0\n",
            "control.tar.gz": tarball(control, "."),
            "data.tar.gz": tarball(data, "."),
        }
    )


def pack(tree: Path, version: str, folder: Path) -> list[Path]:
    name = f"weir-{version}-linux-x86_64"
    archives = {f"{name}.tar.gz": tarball(tree, name), f"weir_{version}_amd64.deb": deb(tree, version)}
    # The Dockerfile takes whichever tarball is there.
    for earlier in (*folder.glob("weir-*.tar.gz"), *folder.glob("weir_*.deb")):
        earlier.unlink()
    for file, content in archives.items():
        write(folder / file, content)
    return [folder / file for file in archives]
