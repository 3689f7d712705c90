"""A throwaway certificate authority, for TLS on loopback."""

import shutil
import subprocess
import sys
from pathlib import Path

NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]


class Certificates:
    """PEM files in FOLDER: an authority, and a server's and a client's certificate that it signed."""

    def __init__(self, folder: Path | str) -> None:
        self._folder = Path(folder).resolve()
        self._folder.mkdir(parents=True, exist_ok=True)
        self.authority, key = self._issue(
            "authority", [], ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign"]
        )
        signed = ["-CA", str(self.authority), "-CAkey", str(key)]
        leaf = "basicConstraints=CA:FALSE"
        self.server, self.server_key = self._issue("server", signed, [leaf, "subjectAltName=IP:127.0.0.1"])
        self.client, self.client_key = self._issue("client", signed, [leaf])

    def _issue(self, name: str, signing: list[str], extensions: list[str]) -> tuple[Path, Path]:
        certificate, key = self._folder / f"{name}.pem", self._folder / f"{name}.key"
        # conda-forge's Python has the program beside it.
        openssl = shutil.which("openssl", path=Path(sys.executable).parent) or "openssl"
        command = [openssl, "req", "-x509", *NEW_KEY, "-days", "2", "-subj", f"/CN={name}", *signing]
        command += [f"-addext={extension}" for extension in extensions]
        subprocess.run([*command, "-out", certificate, "-keyout", key], check=True, capture_output=True)
        return certificate, key
