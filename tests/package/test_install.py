"""Installing among other things."""

from pathlib import Path

import pytest

from tools.package.common import MANIFEST, PackageError, files_in, run, write
from tools.package.install import install

THEIRS = ["bin/other", "lib/libssl.so.3", "lib/libstdc++.so.6", "include/other.h", "share/zoneinfo/UTC"]


def test_what_is_there_is_left_alone(tarball, tmp_path):
    for name in THEIRS:
        write(tmp_path / name, name)
    (tmp_path / "bin").chmod(0o700)
    (tmp_path / "share/man").symlink_to("../include")

    install(tarball, tmp_path)
    install(tarball, tmp_path)

    assert [(tmp_path / name).read_text() for name in THEIRS] == THEIRS
    assert (tmp_path / "bin").stat().st_mode & 0o777 == 0o700
    assert (tmp_path / "include/man1/weir.1").exists()
    assert run(tmp_path / "bin/weir", "--version").startswith("weir ")


def test_every_file_is_named_for_weir_and_listed(tarball):
    assert [name for name in files_in(tarball) if "weir" not in str(name)] == []
    assert list(map(Path, (tarball / MANIFEST).read_text().splitlines())) == files_in(tarball)


def test_an_upgrade_removes_what_is_obsolete_and_spares_a_running_program(tarball, tmp_path):
    prefix = tmp_path / "prefix"
    earlier = ["bin/weir", "lib/weir/old/libold.so.1", "../outside"]
    for name in earlier:
        write(prefix / name, "earlier")
    write(prefix / MANIFEST, "\n".join([*earlier, str(MANIFEST)]))

    with (prefix / "bin/weir").open() as running:
        install(tarball, prefix)
        assert running.read() == "earlier"

    assert files_in(prefix) == files_in(tarball)
    assert not (prefix / "lib/weir/old").exists()
    assert (tmp_path / "outside").exists()


def test_a_file_of_the_same_name_is_not_replaced(tarball, tmp_path):
    write(tmp_path / "bin/weir", "another program")
    with pytest.raises(PackageError, match="bin/weir is in the way"):
        install(tarball, tmp_path)
    assert files_in(tmp_path) == [Path("bin/weir")]
    assert (tmp_path / "bin/weir").read_text() == "another program"
