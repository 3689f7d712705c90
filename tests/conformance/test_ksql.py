"""ksqlDB's own cases, which are not ours to copy: they are read from beside the checkout."""

import hashlib
import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(os.environ.get("WEIR_CONFORMANCE") or ROOT.parent / "shared" / "conformance" / "ksql")
PASSING = Path(__file__).with_name("ksql-passing.txt")
LEAST_PERCENT_OF_OUTPUTS = 98
LEAST_PERCENT_OF_REFUSALS = 90


@dataclass
class Run:
    name: str
    passed: bool
    report: str
    is_refusal: bool

    @property
    def hash(self):
        return hashlib.sha256(self.name.encode()).hexdigest()[:10]


def cases_in_order():
    """Each case once for each of its runs, as weir orders them."""
    for file in sorted(FOLDER.glob("*.json")):
        for case in json.loads(file.read_text())["tests"]:
            for _ in range(len(case.get("format") or [None]) * len(case.get("config") or [None])):
                yield file.name, case


@pytest.fixture(scope="module")
def runs(weir):
    if not FOLDER.is_dir():
        if os.environ.get("WEIR_CONFORMANCE"):
            pytest.fail(f"WEIR_CONFORMANCE names {FOLDER}, which is not a folder", pytrace=False)
        pytest.skip(f"{FOLDER} does not exist; WEIR_CONFORMANCE can name another folder of ksqlDB's cases")
    # From inside the folder, so that the names do not depend on where it is.
    done = subprocess.run([weir, "test", "."], cwd=FOLDER, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    assert re.search(r"^\d+ passed, \d+ failed\n\Z", done.stdout, re.MULTILINE), (
        done.stdout[-500:] + done.stderr
    )

    found = []
    verdicts = re.finditer(r"^(PASS|FAIL) (.*)\n(?: .*\n)*", done.stdout, re.MULTILINE)
    for verdict, (file, case) in zip(verdicts, cases_in_order(), strict=True):
        assert verdict[2].startswith(f"{file}: ")
        found.append(Run(verdict[2], verdict[1] == "PASS", verdict[0], "expectedException" in case))
    return found


def figure(runs):
    passed = sum(run.passed for run in runs)
    return f"{passed} of {len(runs)} ({100 * passed / max(len(runs), 1):.1f}%)"


def test_no_run_that_passed_fails(runs):
    if os.environ.get("WEIR_UPDATE_PASSING"):
        PASSING.write_text("".join(sorted(f"{run.hash}\n" for run in runs if run.passed)))
    recorded = set(PASSING.read_text().split())
    assert recorded, f"{PASSING.name} is empty; run with WEIR_UPDATE_PASSING=1"
    regressions = [run.report for run in runs if not run.passed and run.hash in recorded]
    if regressions:
        pytest.fail(f"{len(regressions)} runs no longer pass:\n" + "".join(regressions), pytrace=False)
    gone = recorded - {run.hash for run in runs}
    assert not gone, f"{len(gone)} recorded runs were not run; have the cases or their names changed?"


@pytest.mark.parametrize(
    ("kind", "is_refusal", "least_percent"),
    [("runs with output", False, LEAST_PERCENT_OF_OUTPUTS), ("refusals", True, LEAST_PERCENT_OF_REFUSALS)],
)
def test_nearly_all_runs_pass(runs, capsys, kind, is_refusal, least_percent):
    chosen = [run for run in runs if run.is_refusal == is_refusal]
    recorded = set(PASSING.read_text().split())
    with capsys.disabled():
        print(f"\n{kind}: {figure(chosen)}")
        if new := sum(run.passed and run.hash not in recorded for run in chosen):
            print(f"{new} passing runs are not recorded; run with WEIR_UPDATE_PASSING=1")
    assert chosen
    if 100 * sum(run.passed for run in chosen) < least_percent * len(chosen):
        failures = "".join(run.report for run in chosen if not run.passed)
        pytest.fail(f"only {figure(chosen)} {kind} pass:\n{failures}", pytrace=False)
