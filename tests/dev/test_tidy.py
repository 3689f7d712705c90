"""clang-tidy's cache must never turn a finding into a pass."""

import json
import subprocess
import sys

import pytest

from tools import tidy

pytestmark = pytest.mark.skipif(not tidy.CLANG_TIDY.exists(), reason="./dev lint installs clang-tidy")

CONFIG = "Checks: '-*,modernize-use-nullptr'\nWarningsAsErrors: '*'\nHeaderFilterRegex: '.*'\n"


def write_project(folder):
    folder.mkdir()
    (folder / ".clang-tidy").write_text(CONFIG)
    (folder / "a.hpp").write_text("int* p = 0;  // NOLINT\n#if LEVEL > 1\nint* q = 0;\n#endif\n")
    (folder / "a.cpp").write_text('#include "a.hpp"\ntypedef int Number;\n')
    command = f"g++ -I{folder} -DLEVEL=1 -o a.o -c {folder}/a.cpp"
    entry = {"directory": str(folder), "file": f"{folder}/a.cpp", "command": command}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    return folder


def run(folder):
    command = [sys.executable, tidy.__file__, "--build=.", "--cache=../cache", *folder.glob("*pp")]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_clones_share_passes(tmp_path):
    assert "0 passed before, 0 failed" in run(write_project(tmp_path / "one")).stdout
    assert "1 passed before, 0 failed" in run(write_project(tmp_path / "two")).stdout


@pytest.mark.parametrize(
    "name, old, new",
    [
        ("a.hpp", "NOLINT", "REMARK"),
        ("a.cpp", "typedef int Number", "int* r = 0"),
        (".clang-tidy", "use-nullptr", "use-using"),
        ("compile_commands.json", "LEVEL=1", "LEVEL=2"),
    ],
)
def test_any_change_of_input_is_checked_until_it_passes(tmp_path, name, old, new):
    folder = write_project(tmp_path / "project")
    assert run(folder).returncode == 0
    (folder / name).write_text((folder / name).read_text().replace(old, new))
    for result in (run(folder), run(folder)):
        assert result.returncode == 1
        assert "[modernize-use-" in result.stdout


def test_a_file_outside_every_target_is_reported(tmp_path):
    folder = write_project(tmp_path / "project")
    (folder / "stray.hpp").touch()
    result = run(folder)
    assert result.returncode == 1
    assert "stray.hpp: not checked" in result.stdout
