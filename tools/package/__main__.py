"""Installs the optimised build, or packs it. ./dev builds it first."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.package import archives, install, tree
from tools.package.common import BUILD, PackageError


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["install", "archives"])
    parser.add_argument("folder", type=Path, help="the prefix, or where the archives go")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    os.umask(0o022)
    try:
        with tempfile.TemporaryDirectory(prefix="tree-", dir=BUILD) as temporary:
            staged = Path(temporary)
            version = tree.stage(staged)
            if arguments.action == "install":
                install.install(staged, folder)
                print(folder / "bin/weir")
            else:
                print(*archives.pack(staged, version, folder), sep="\n")
    except subprocess.CalledProcessError as error:
        print(f"dev: {error.cmd[0]} failed: {error.stderr.strip()}", file=sys.stderr)
        return 1
    except (PackageError, OSError) as error:
        print(f"dev: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
