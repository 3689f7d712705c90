"""A machine that has nothing of weir but an installed tree."""

import os
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PRIVATE_MOUNTS = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec"]


@cache
def can_mount(command="mount -t tmpfs none /etc"):
    if not shutil.which("unshare"):
        return False
    return subprocess.run([*PRIVATE_MOUNTS, command], capture_output=True).returncode == 0


class Machine:
    """Runs programs in `home`, with a plain environment.

    Where the kernel allows it, each has its own mounts. The checkout with its tools is then empty, as is the
    system's zoneinfo. `authorities` is the system's bundle of certificates, and `usr` lies over /usr.
    """

    def __init__(self, prefix, home, usr=None):
        self.prefix, self.home = prefix, home
        self.authorities = home / "ssl/certs/ca-certificates.crt"
        self.authorities.parent.mkdir(parents=True)
        self._mounts = []
        if usr:
            overlay = shlex.join(["mount", "-t", "overlay", "-o", f"lowerdir={usr}:/usr", "none", "/usr"])
            if can_mount(overlay):
                self._mounts.append(overlay)
                self.prefix = Path("/usr")
        for folder in ((ROOT / ".tools").resolve(), ROOT, Path("/usr/share/zoneinfo"), Path("/etc/pki")):
            if folder.is_dir():
                self._mounts.append(shlex.join(["mount", "-t", "tmpfs", "none", str(folder)]))
        self.has_own_authorities = can_mount() and Path("/etc/ssl").is_dir()
        if self.has_own_authorities:
            self._mounts.append(shlex.join(["mount", "--bind", str(home / "ssl"), "/etc/ssl"]))
        self.weir = self.prefix / "bin/weir"

    @contextmanager
    def start(self, *command, **variables):
        path = [it for it in os.get_exec_path() if not Path(it).is_relative_to(ROOT)]
        settings = {"PATH": ":".join(path), "HOME": self.home, **variables}
        # env sets them for the program alone, and not for mount.
        command = ["env", "-i", *(f"{name}={value}" for name, value in settings.items()), *command]
        if can_mount():
            command = [*PRIVATE_MOUNTS, "\n".join([*self._mounts, 'exec "$@"']), "sh", *command]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, cwd=self.home, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, text=True
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, *command, **variables):
        """Its standard output. It must succeed."""
        with self.start(*command, **variables) as process:
            output, errors = process.communicate(timeout=600)
        assert process.returncode == 0, output + errors
        return output

    def libraries_of(self, *command):
        """Runs it, and gives the path of each shared library that it loaded, at its start or later."""
        self.run(*command, LD_DEBUG="libs", LD_DEBUG_OUTPUT=self.home / "loader")
        paths = set()
        for log in self.home.glob("loader.*"):
            lines = log.read_text().splitlines()
            paths |= {line.partition("calling init: ")[2] for line in lines if "calling init: " in line}
            log.unlink()
        return {Path(os.path.normpath(path)) for path in paths}
