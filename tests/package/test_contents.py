"""What the tree and its archives hold."""

import re
import shutil
import subprocess
import tarfile
from hashlib import sha256
from pathlib import Path

import pytest

from tests.package.machine import ROOT
from tools.package.common import BINUTILS, files_in, run

FLAG = re.compile(r"(?<![\w-])--?[a-zA-Z][\w-]*")


@pytest.fixture(scope="module")
def flags(tarball):
    """Of each command. Those that a description mentions are left out."""
    weir = tarball / "bin/weir"
    commands = re.findall(r"^  (\w+)", run(weir, "--help").partition("SUBCOMMANDS:")[2], re.MULTILINE)
    found = {}
    for command in commands:
        starts = re.findall(r"^ {2,12}(-\w, +--\S+|-\S+)", run(weir, command, "--help"), re.MULTILINE)
        found[command] = set(FLAG.findall(" ".join(starts)))
    assert {"--brokers", "--schema-ref", "-X", "-h", "--help"} <= found["validate"]
    return found


def symbols_version(tree):
    """It changes with the headers, so that the loader refuses a program that was built with others."""
    digest = ""
    for header in sorted(map(str, (tree / "include").rglob("*.hpp"))):
        digest = sha256((digest + sha256(Path(header).read_bytes()).hexdigest()).encode()).hexdigest()
    return f"WEIR_1_{digest[:12]}"


def test_only_the_public_api_is_exported(tarball):
    listing = run(f"{BINUTILS}nm", "--dynamic", "--defined-only", "--demangle", tarball / "lib/libweir.so")
    names = [line.split(maxsplit=2)[2] for line in listing.splitlines()]
    assert any(name.startswith("weir::v1::App::main(") for name in names)
    headers = " ".join(file.read_text() for file in (tarball / "include").rglob("*.hpp"))
    public = re.compile(r"(?:(?:typeinfo|typeinfo name|vtable) for )?weir::v1::(?:detail::)?(\w+)")
    assert symbols_version(tarball) in names
    for name in names:
        if name != symbols_version(tarball):
            match = public.match(name)
            assert match and re.search(rf"WEIR_API\b[^;{{]*\b{match[1]}\b", headers), name


def test_the_program_does_not_need_the_library(tarball):
    assert "libweir" not in run(f"{BINUTILS}readelf", "--dynamic", tarball / "bin/weir")


def test_glibc_allocates_nothing_that_jemalloc_would_free(tarball):
    files = [tarball / "bin/weir", *tarball.glob("lib/weir/lib/libjemalloc.so*")]
    defined = run(f"{BINUTILS}nm", "--dynamic", "--defined-only", "--just-symbols", *files).split()
    allocating = {
        "malloc",
        "calloc",
        "realloc",
        "aligned_alloc",
        "memalign",
        "posix_memalign",
        "valloc",
        "pvalloc",
    }
    assert allocating | {"free", "malloc_usable_size"} <= set(defined)


def test_nothing_names_the_checkout_or_leads_out_of_the_tree(tarball):
    for file in (tarball / name for name in files_in(tarball)):
        assert file.resolve().is_relative_to(tarball.resolve())
        content = file.read_bytes()
        assert bytes(ROOT / ".tools") not in content and bytes(ROOT / "build") not in content, file
        if content.startswith(b"\x7fELF"):
            headers = run(f"{BINUTILS}readelf", "--dynamic", "--section-headers", file)
            assert ".symtab" not in headers, file
            for paths in re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", headers):
                assert all(path.startswith("$ORIGIN") for path in paths.split(":")), file


def test_each_package_has_its_licence_and_none_is_plain_gpl(tarball):
    folder = tarball / "share/doc/weir/licenses"
    rows = re.findall(r"^\| ([a-z]\S*) \| \S+ \| (.+?) \|", (folder / "README.md").read_text(), re.MULTILINE)
    assert {"librdkafka", "openssl", "rocksdb", "libstdcxx", "cli11", "tzdata"} <= dict(rows).keys()
    for name, licence in rows:
        assert any(file.is_file() and file.stat().st_size > 200 for file in (folder / name).rglob("*")), name
        assert not re.search(r"\bA?GPL", licence) or "WITH GCC-exception" in licence, name


def test_root_owns_the_tarball_and_anyone_may_read_it(tarball_file):
    with tarfile.open(tarball_file) as archive:
        assert {(it.uid, it.gid, it.mode) for it in archive} == {(0, 0, 0o644), (0, 0, 0o755)}


def test_the_deb_is_roots_and_needs_only_glibc(deb_file, deb):
    assert re.fullmatch(r"libc6 \(>= 2\.\d+\)\n", run("dpkg-deb", "--field", deb_file, "Depends"))
    assert run("dpkg-deb", "--field", deb_file, "Version").strip() in run(deb / "bin/weir", "--version")
    entries = [line.split() for line in run("dpkg-deb", "--contents", deb_file).splitlines()]
    assert {entry[1] for entry in entries} == {"root/root"}
    assert all(entry[5] == "./" or entry[5].startswith("./usr/") for entry in entries)
    sums = run("dpkg-deb", "--info", deb_file, "md5sums")
    subprocess.run(["md5sum", "--check", "--quiet"], input=sums, text=True, cwd=deb.parent, check=True)


def test_the_man_page_has_every_command_and_flag(tarball, flags):
    page = (tarball / "share/man/man1/weir.1").read_text().replace("\\&", "").replace("\\-", "-")
    sections = {section.split()[0]: section for section in page.split(".SS weir ")[1:]}
    assert {name: set(re.findall(r"\\fB(-.+?)\\fR", text)) for name, text in sections.items()} == flags
    assert "Read references that start with PREFIX from FOLDER" in sections["validate"]


def test_groff_finds_no_fault_in_the_man_page(tarball):
    if not shutil.which("groff"):
        pytest.skip("this system has no groff")
    command = ["groff", "-man", "-ww", "-Tutf8", "-z", tarball / "share/man/man1/weir.1"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stderr == ""


def test_bash_completes_every_command_and_flag(tarball, flags):
    def complete(*words):
        script = 'source "$0"; COMP_WORDS=(weir "$@"); COMP_CWORD=$#; _weir; echo "${COMPREPLY[@]}"'
        return set(
            run("bash", "-c", script, tarball / "share/bash-completion/completions/weir", *words).split()
        )

    assert complete("") == {*flags, "-h", "--help", "--version"}
    assert {command: complete(command, "-") for command in flags} == flags
    assert complete("run", "--until") == {"--until-end"}
    assert complete("run", "--group", "-") == set()


def test_zsh_and_fish_are_told_every_command_and_flag(tarball, flags):
    zsh = (tarball / "share/zsh/site-functions/_weir").read_text()
    fish = (tarball / "share/fish/vendor_completions.d/weir.fish").read_text()
    for command, expected in flags.items():
        assert f"'{command}:" in zsh and f" -a {command} " in fish
        case = zsh.partition(f"\n  {command})\n")[2].partition(";;")[0]
        assert set(re.findall(r"'\*(-[\w-]+)\[", case)) == expected
        words = " ".join(re.findall(rf"subcommand_from {command}' (.*?) -d ", fish))
        assert (
            set(FLAG.findall(re.sub(r"-[rx]\b", "", words).replace("-l ", "--").replace("-s ", "-")))
            == expected
        )
