"""How ./dev installs its tools, on a machine with little but coreutils and a stand-in installer."""

import hashlib
import shutil
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

BASICS = "bash cat chmod dirname env grep mkdir mv readlink rm sed sha256sum tail uname"
INSTALLER = b"""#!/usr/bin/env bash
echo "${0##*/} $*" >>"$HOME/calls"
[[ ! -e $4 ]] || exit 1
mkdir -p "$4/bin"
[[ ! -e $HOME/offline ]] || { echo "no route to the channel"; exit 1; }
"""


class Machine:
    def __init__(self, home, checkout):
        self.home, self.checkout = home, checkout
        self.bin = home / "bin"
        self.bin.mkdir()
        self.env = {"HOME": str(home), "PATH": str(self.bin)}
        for name in BASICS.split():
            self.add_program(name)

    def add_program(self, name):
        (self.bin / name).symlink_to(shutil.which(name) or pytest.skip(f"{name} is not installed"))

    def add_installer(self, name):
        (self.bin / name).write_bytes(INSTALLER)
        (self.bin / name).chmod(0o755)

    def install(self, name="test"):
        command = [self.checkout / "tools/environment.sh", name]
        return subprocess.run(command, env=self.env, cwd="/", capture_output=True, text=True)

    def calls(self):
        log = self.home / "calls"
        return log.read_text().splitlines() if log.exists() else []


@pytest.fixture
def release(tmp_path):
    """The file that the loopback server gives out as micromamba."""
    path = tmp_path / "site" / "micromamba"
    path.parent.mkdir()
    path.write_bytes(INSTALLER)
    return path


@pytest.fixture
def machine(tmp_path, checkout, release):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=release.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            machine = Machine(tmp_path, checkout)
            machine.env["WEIR_MICROMAMBA_URL"] = f"http://127.0.0.1:{server.server_port}/micromamba"
            machine.env["WEIR_MICROMAMBA_SHA256"] = hashlib.sha256(INSTALLER).hexdigest()
            yield machine
        finally:
            server.shutdown()


@pytest.mark.parametrize("client", ["curl", "wget"])
def test_downloads_micromamba_once(machine, release, client):
    machine.add_program(client)
    assert machine.install("test").returncode == 0
    release.unlink()
    assert machine.install("lint").returncode == 0
    assert [call.split()[0] for call in machine.calls()] == ["micromamba", "micromamba"]


@pytest.mark.parametrize("client", ["curl", "wget"])
@pytest.mark.parametrize("served, cause", [(INSTALLER[:-1], "SHA-256"), (None, "could not download")])
def test_a_bad_download_is_never_run_or_kept(machine, release, client, served, cause):
    machine.add_program(client)
    release.write_bytes(served) if served else release.unlink()
    result = machine.install()
    assert result.returncode == 1
    assert cause in result.stderr
    assert machine.calls() == []
    assert list(machine.checkout.glob(".tools/micromamba*")) == []

    release.write_bytes(INSTALLER)
    assert machine.install().returncode == 0


def test_says_what_a_download_needs(machine):
    result = machine.install()
    assert result.returncode == 1
    assert "curl or wget" in result.stderr


@pytest.mark.parametrize("present", [["micromamba", "mamba", "conda"], ["mamba", "conda"], ["conda"]])
def test_uses_the_first_installer_on_the_path_with_conda_forge_only(machine, present):
    for name in present:
        machine.add_installer(name)
    (machine.checkout / "tools/environments/test.yml").write_text(
        "channels:\n  - conda-forge\ndependencies:\n  - one=1.2 # a comment\n  # - two\n  - three=3\n"
    )
    assert machine.install().returncode == 0
    assert machine.calls() == [
        f"{present[0]} create --yes --prefix {machine.checkout}/.tools/test "
        "--override-channels --channel conda-forge one=1.2 three=3"
    ]


def test_installs_again_only_after_an_edit_or_a_move(machine):
    def installs():
        before = len(machine.calls())
        assert machine.install().returncode == 0
        return len(machine.calls()) - before

    machine.add_installer("conda")
    assert [installs(), installs()] == [1, 0]
    with (machine.checkout / "tools/environments/test.yml").open("a") as packages:
        packages.write("  - another=1\n")
    assert [installs(), installs()] == [1, 0]
    machine.checkout = machine.checkout.rename(machine.home / "moved here")
    assert [installs(), installs()] == [1, 0]


def test_an_unfinished_install_is_explained_and_redone(machine):
    machine.add_installer("conda")
    (machine.home / "offline").touch()
    result = machine.install()
    assert result.returncode == 1
    assert "no route to the channel" in result.stderr

    (machine.home / "offline").unlink()
    assert machine.install().returncode == 0
    assert len(machine.calls()) == 2


def test_refuses_a_path_that_the_compiler_cannot_run_from(machine):
    machine.add_installer("conda")
    machine.checkout = machine.checkout.rename(machine.home / "my projects")
    result = machine.install("build")
    assert result.returncode == 1
    assert "path with a space" in result.stderr
    assert machine.calls() == []
