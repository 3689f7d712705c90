"""The licences of all that the tree holds, from the packages that it came in."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from tools.package.common import DOCUMENTS, ENVIRONMENT, ROOT, PackageError, copy, files_in, write

# Compiled in, or data: no shared library leads to these.
ALSO_INCLUDED = ("cli11", "libboost-headers", "tzdata")
# Some packages install a fuller text than their records carry.
INSTALLED_LICENCE = re.compile(r"share/licenses/.*|share/doc/[^/]+/LICEN[CS]E[^/]*")
INDEX = """\
# What weir includes

Each folder here holds a package's licence. The libraries are conda-forge's builds, stripped, and with the
path of their installation rewritten. A recipe names the source archive, and holds the patches and the build
script. `metaschemas.md` covers the JSON Schema metaschemas. libpsl has the Public Suffix List built in, which
is under MPL-2.0 and is published at <https://publicsuffix.org/list/>.

| Package | Version | Licence | Recipe |
|---|---|---|---|
"""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    files: list[str]
    unpacked: Path

    def info(self) -> Path:
        """Licences stay in the installer's cache."""
        if not (self.unpacked / "info/about.json").is_file():
            raise PackageError(
                f"the licence of {self.name} is no longer in {self.unpacked}; "
                f"delete {ENVIRONMENT}, so that it is fetched again"
            )
        return self.unpacked / "info"

    def recipe(self) -> str:
        extra = json.loads((self.info() / "about.json").read_text()).get("extra", {})
        return f"{extra.get('remote_url', 'conda-forge')} {extra.get('sha', '')}".strip()

    def texts(self) -> dict[str, Path]:
        recorded = self.info() / "licenses"
        texts = {str(name): recorded / name for name in files_in(recorded)}
        for name in filter(INSTALLED_LICENCE.fullmatch, self.files):
            texts[Path(name).name] = ENVIRONMENT / name
        return texts


def installed_packages() -> dict[str, Package]:
    records = [json.loads(file.read_text()) for file in (ENVIRONMENT / "conda-meta").glob("*.json")]
    return {
        it["name"]: Package(
            it["name"], it["version"], it["license"], it["files"], Path(it["extracted_package_dir"])
        )
        for it in records
    }


def stage(tree: Path, libraries: list[Path]) -> None:
    packages = installed_packages()
    owners = {file: package.name for package in packages.values() for file in package.files}
    names = {owners[str(library.relative_to(ENVIRONMENT.resolve()))] for library in libraries}
    folder = tree / DOCUMENTS / "licenses"
    index = INDEX
    for package in (packages[name] for name in sorted(names.union(ALSO_INCLUDED))):
        texts = package.texts()
        if not texts:
            raise PackageError(f"{package.name} {package.version} comes with no licence text")
        if package.licence.startswith("GPL-3.0"):  # GCC's packages carry only the exception to it
            texts["COPYING3"] = packages["binutils_impl_linux-64"].texts()["COPYING3"]
        for name, source in texts.items():
            copy(source, folder / package.name / name)
        index += f"| {package.name} | {package.version} | {package.licence} | {package.recipe()} |\n"
    write(folder / "README.md", index)
    copy(ROOT / "src/jsonschema/metaschemas/README.md", folder / "metaschemas.md")
