"""Listing, exporting and trying out dead letters, with no broker."""

import json

import pytest
from folder import Folder

SCRIPT = """
CREATE STREAM orders (id INT NOT NULL, cents INT) WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON'{more});
CREATE STREAM small AS SELECT id, CASE WHEN cents > {most} THEN REJECT('too large') ELSE cents END cents
  FROM orders;
CREATE STREAM copied AS SELECT * FROM orders;
"""
PAYLOADS = [
    '{"id":1,"cents":5}',
    '{"id":2,"cents":50}',
    '{"id":3,"cents":5000}',
    '{"cents":1}',
    '{"id":"\\u001b[2J"}',
    "\x1b[31m",
]
LETTERS = "out/app-dead-letters.jsonl"


@pytest.fixture
def folder(weir, tmp_path):
    folder = Folder(weir, tmp_path)
    lines = [json.dumps({"topic": "orders", "ts": 1000 * n, "payload": it}) for n, it in enumerate(PAYLOADS)]
    folder.write("orders.jsonl", "\n".join(lines))
    folder.script(SCRIPT.format(most=10, more=""), "--replay", "orders.jsonl")
    return folder


def listed(folder, *flags, source=LETTERS):
    """The count, the status, the stage and the query of each group."""
    out, _ = folder.run("redrive", "--file", source, *flags)
    return [line.split()[:4] for line in out.decode().splitlines() if line.split()[0].isdigit()]


def test_letters_are_grouped_by_reason(folder):
    assert listed(folder) == [
        ["2", "new", "expression", "SMALL"],
        ["1", "new", "decode", "ORDERS"],
        ["1", "new", "type", "ORDERS"],
        ["1", "new", "validate", "ORDERS"],
    ]


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        (["--stage", "decode", "--stage", "type"], 2),
        (["--query", "orders"], 3),
        (["--reason", "TOO large"], 2),
        (["--since", "1970-01-01T00:00:02Z", "--until", "4000"], 2),
        (["--query", "small", "--since", "2000"], 1),
        (["--since", "7d"], 0),
    ],
)
def test_filters(folder, flags, count):
    assert sum(int(row[0]) for row in listed(folder, *flags)) == count


def test_payloads_and_reasons_are_shown_as_text(folder):
    hostile = {"error": "\x1b]0;x\x07", "stage": "decode", "query": "\x9b1m", "topic": "\n", "offset": 0}
    folder.write("all.jsonl", folder.read(LETTERS) + json.dumps(hostile).encode())
    for flags in ([], ["--each"], ["app.sql"], ["app.sql", "--dry-run", "--each"]):
        out, err = folder.run("redrive", "--file", "all.jsonl", *flags)
        assert all(line.isprintable() for line in (out.decode() + err).split("\n"))
    assert 'payload: {"id":3,"cents":5000}' in out.decode()


def test_an_export_is_a_record_file_without_duplicates(folder):
    folder.write("twice.jsonl", folder.read(LETTERS) * 2)
    _, err = folder.run("redrive", "--file", "twice.jsonl", "--query", "small", "--export", "chosen.jsonl")
    assert "left out 2 duplicates" in err
    folder.script(SCRIPT.format(most=9999, more=""), "--replay", "chosen.jsonl", "--output-dir", "again")
    assert [row["ID"] for row in folder.rows("again/SMALL.jsonl")] == [2, 3]


def test_a_capture_of_the_original_form_holds_the_same_letters(folder):
    script = SCRIPT.format(most=10, more=", DEAD_LETTER_FORMAT='ORIGINAL'")
    folder.script(script, "--replay", "orders.jsonl", "--capture", "all.jsonl", "--output-dir", "other")
    _, err = folder.run("redrive", "--file", "all.jsonl", "--export", "chosen.jsonl")
    assert "4 records with no dead letter" in err
    wanted = [{k: v for k, v in it.items() if k not in ("path", "keyword")} for it in folder.rows(LETTERS)]
    assert folder.rows("chosen.jsonl") == wanted


def test_a_dry_run_says_what_would_fail_and_changes_nothing(folder):
    script = SCRIPT.format(most=100, more="").replace("copied AS", "copied WITH (VALUE_FORMAT='AVRO') AS")
    folder.write("app.sql", script.replace(" NOT NULL", "") + "CREATE STREAM later AS SELECT * FROM copied;")
    (folder.path / "schemas").mkdir()
    before = folder.snapshot()
    flags = ["app.sql", "--dry-run", "--schema-registry", "schemas"]
    assert sorted(listed(folder, *flags)) == [
        ["1", "fail", "decode", "ORDERS"],
        ["1", "fail", "expression", "SMALL"],
        ["1", "fail", "type", "ORDERS"],
        ["1", "pass", "expression", "SMALL"],
        ["1", "pass", "validate", "ORDERS"],
    ]
    assert b"expression in SMALL: " in folder.run("redrive", "--file", LETTERS, *flags)[0]
    assert folder.snapshot() == before


def test_a_renamed_step_is_refused(folder):
    folder.write("app.sql", SCRIPT.format(most=100, more="").replace("small", "little"))
    out, _ = folder.run("redrive", "app.sql", "--file", LETTERS)
    assert b'the script has no step "SMALL"' in out
    assert listed(folder, "app.sql")[0][:2] == ["2", "refused"]
    letters = [it | {"to": "LITTLE"} for it in folder.rows(LETTERS) if it["query"] == "SMALL"]
    folder.write("to.jsonl", "\n".join(map(json.dumps, letters)))
    assert sorted(row[1] for row in listed(folder, "app.sql", "--dry-run", source="to.jsonl")) == [
        "fail",
        "pass",
    ]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"payload":"', '"payload":', "invalid JSON"),
        ('"offset":2,', "", 'no "offset"'),
        ('"expression"', '"other"', '"stage" must be one of'),
        ('"query"', '"queri"', '"query" must name'),
        ('"topic"', '"to":1,"topic"', '"to" must name'),
        ('"topic"', '"attempts":-1,"topic"', '"attempts" must hold'),
    ],
)
def test_a_broken_line_is_named(folder, old, new, problem):
    lines = folder.read(LETTERS).decode().splitlines()
    lines[1] = lines[1].replace(old, new)
    folder.write("edited.jsonl", "\n".join(lines))
    _, err = folder.run("redrive", "--file", "edited.jsonl", "--export", "chosen.jsonl", status=2)
    assert "edited.jsonl, line 2: " in err
    assert problem in err
    assert not (folder.path / "chosen.jsonl").exists()


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ([], "where the dead letters are"),
        (["--file", LETTERS, "--send"], "--brokers"),
        (["--file", LETTERS, "--dry-run"], "needs the script"),
        (["--file", LETTERS, "--since", "soon"], "takes a time"),
        (["--file", LETTERS, "--stage", "nope"], "nope"),
        (["--file", LETTERS, "--export", LETTERS], "would overwrite"),
        (["app.sql", "--file", LETTERS, "--export", "app.sql"], "would overwrite"),
    ],
)
def test_bad_usage(folder, flags, problem):
    assert problem in folder.run("redrive", *flags, status=2)[1]
