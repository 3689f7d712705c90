"""A user's program, built with the system's own tools against the installed library."""

import json
import re
import shutil
import time
from pathlib import Path

import pytest

from tests.package.machine import Machine
from tools.package.binaries import needed_by

PROJECT = Path(__file__).with_name("project")
ORDERS = [("a", 5), ("b", 7), ("a", -1), ("b", 0), ("a", 30)]


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"this system has no {program}")


def configure(machine, project):
    # A .deb's files are found with no hint.
    hint = [] if machine.prefix == Path("/usr") else [f"-DCMAKE_PREFIX_PATH={machine.prefix}"]
    machine.run("cmake", "-S", project, "-B", "build", "-DCMAKE_BUILD_TYPE=Release", *hint, CXX="g++")


def check_program(machine, program):
    assert set(needed_by(program)) <= {"libweir.so.1", "libstdc++.so.6", "libgcc_s.so.1"}
    lines = [json.dumps({"shop": shop, "cents": cents}) for shop, cents in ORDERS]
    (machine.home / "orders.jsonl").write_text("\n".join(lines) + "\n")
    assert machine.run(program, "--input", "orders=orders.jsonl") == "refused\n"

    out = machine.home / "out"
    rows = map(json.loads, (out / "totals.jsonl").read_text().splitlines())
    assert dict(row.values() for row in rows) == {"a": 35, "b": 7}
    assert sum(file.read_text().count("a refund is no order") for file in out.iterdir()) == 1


def test_a_cmake_project_builds_installs_and_runs(machine, capsys):
    require("cmake", "make", "g++")
    configure(machine, shutil.copytree(PROJECT, machine.home / "project"))
    start = time.monotonic()
    machine.run("cmake", "--build", "build")
    with capsys.disabled():
        print(f" [one file built in {time.monotonic() - start:.1f} s] ", end="")
    machine.run("cmake", "--install", "build", "--prefix", machine.home / "mine")
    check_program(machine, machine.home / "mine/bin/totals")


def test_a_program_builds_with_pkg_config_and_without_warnings(machine):
    require("pkg-config", "g++")
    hint = {} if machine.prefix == Path("/usr") else {"PKG_CONFIG_PATH": machine.prefix / "lib/pkgconfig"}
    flags = machine.run("pkg-config", "--cflags", "--libs", "weir", **hint).split()
    shutil.copy(PROJECT / "main.cpp", machine.home)
    machine.run("g++", "-std=c++20", "-Wall", "-Wextra", "-Werror", "main.cpp", *flags, "-o", "totals")
    check_program(machine, machine.home / "totals")


def test_cmake_takes_this_version_for_an_earlier_one_only(tarball, tmp_path):
    require("cmake", "make")
    machine = Machine(tarball, tmp_path)
    version = machine.run(machine.weir, "--version").split()[1]
    requests = {"": "1", "0.0.1": "1", f"{version} EXACT": "1", "0.0.1 EXACT": "0", "99": "0"}
    lines = ["cmake_minimum_required(VERSION 3.16)", "project(versions NONE)"]
    for request in requests:
        lines += [f"find_package(weir {request} QUIET)", 'message(STATUS "found ${weir_FOUND}")']
    (tmp_path / "CMakeLists.txt").write_text("\n".join(lines))
    output = machine.run("cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={tarball}")
    assert re.findall(r"found (\d)", output) == list(requests.values())
