"""weir, installed in each way. `./dev test package` makes the archives first."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.package.machine")

from tests.package.machine import ROOT, Machine  # noqa: E402


def archive(pattern):
    found = list((ROOT / "build/packages").glob(pattern))
    if len(found) != 1:
        pytest.fail(f"build/packages has no single {pattern}; run ./dev package", pytrace=False)
    return found[0]


@pytest.fixture(scope="session")
def tarball_file():
    return archive("*.tar.gz")


@pytest.fixture(scope="session")
def deb_file():
    if not shutil.which("dpkg-deb"):
        pytest.skip("this system has no dpkg-deb")
    return archive("*.deb")


@pytest.fixture(scope="session")
def tarball(tarball_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    subprocess.run(["tar", "-xf", tarball_file, "-C", folder], check=True)
    (tree,) = folder.iterdir()
    return tree


@pytest.fixture(scope="session")
def deb(deb_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    subprocess.run(["dpkg-deb", "--extract", deb_file, folder], check=True)
    return folder / "usr"


def install_and_move(checkout, folder):
    subprocess.run([checkout / "dev", "install", "first"], cwd=folder, check=True)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return install_and_move(ROOT, tmp_path_factory.mktemp("installed"))


@pytest.fixture(scope="session")
def cloned(tmp_path_factory):
    """From a clone of what is committed, which is then deleted."""
    folder = tmp_path_factory.mktemp("cloned")
    subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), folder / "clone"], check=True)
    try:
        return install_and_move(folder / "clone", folder)
    finally:
        shutil.rmtree(folder / "clone")


@pytest.fixture(params=["tarball", "deb", "cloned" if os.environ.get("WEIR_TEST_CLONE") else "installed"])
def machine(request, tmp_path) -> Machine:
    prefix: Path = request.getfixturevalue(request.param)
    return Machine(prefix, tmp_path, usr=prefix if request.param == "deb" else None)
