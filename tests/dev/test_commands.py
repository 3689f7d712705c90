"""./dev's own argument handling and exit status."""

import subprocess

import pytest


def dev(checkout, *arguments):
    return subprocess.run([checkout / "dev", *arguments], cwd="/", capture_output=True, text=True)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["tset"], "no command named 'tset'"),
        (["test", "unit", "kafak"], "no part named 'kafak'"),
        (["lint", "ruff mypy"], "no part named 'ruff mypy'"),
        (["fuzz", "slq"], "no part named 'slq'"),
        (["fuzz", "--seconds", "0"], "--seconds takes a whole number"),
        (["demo", "now"], "takes no arguments"),
        (["package", "deb"], "takes no arguments"),
        (["install"], "install takes one folder"),
        (["install", ""], "install takes one folder"),
        (["install", "--prefix=/opt"], "install takes one folder"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_installed(checkout, arguments, cause):
    result = dev(checkout, *arguments)
    assert result.returncode == 2
    assert cause in result.stderr
    assert not (checkout / ".tools").exists()


def test_a_failed_part_fails_the_command_and_the_rest_still_run(checkout):
    (checkout / "tools/lint.sh").write_text('#!/bin/sh\necho "$1"\n[ "$1" != shell ]\n')
    result = dev(checkout, "lint")
    assert result.returncode == 1
    assert result.stdout.split() == ["format", "shell", "ruff", "mypy", "page", "tidy"]
    assert result.stderr.endswith("lint failed: shell\n")
    assert dev(checkout, "lint", "ruff").returncode == 0


def test_a_failed_build_fails_the_tests_that_need_it(checkout):
    (checkout / "tools/build.sh").write_text("#!/bin/sh\nexit 1\n")
    result = dev(checkout, "test", "unit", "sanitize", "cli", "kafka")
    assert result.returncode == 1
    assert result.stderr.endswith("test failed: unit sanitize cli kafka\n")
