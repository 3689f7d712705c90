"""The benchmark's figures count only if its data is fixed and its check can fail."""

import hashlib
import json

import pytest

from bench import generate, verify


@pytest.mark.parametrize(
    "name, digest",
    [
        ("input-messages.jsonl", "8a0ecdd275c290ff"),
        ("events.jsonl", "a82810339aec1786"),
    ],
)
def test_the_data_is_the_same_everywhere(tmp_path, name, digest):
    generate.generate(tmp_path / name, 5000)
    assert hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()[:16] == digest


FIRST = '{"id":1,"reading":51,"region":"a"}'
SECOND = '{"REGION":"c","ID":3,"READING":99}'


@pytest.mark.parametrize(
    "output, complaint",
    [
        ([SECOND, FIRST], None),
        ([FIRST], "1 missing"),
        ([FIRST, SECOND, SECOND], "1 unexpected"),
        ([FIRST, SECOND.replace("99", "98")], "1 missing"),
        ([FIRST, SECOND[:-1]], "not a JSON object"),
        ([FIRST, "[]"], "not a JSON object"),
    ],
)
def test_verify_accepts_only_the_right_rows(tmp_path, output, complaint):
    events = [(1, 51, "a"), (2, 50, "b"), (3, 99, "c")]
    lines = [json.dumps({"id": id_, "value": value, "region": region}) for id_, value, region in events]
    (tmp_path / "events.jsonl").write_text("\n".join(lines))
    (tmp_path / "out").write_text("\n".join(output))
    found = verify.differences(verify.expected("filter", tmp_path), tmp_path / "out")
    assert complaint in found[0] if complaint else found == []
