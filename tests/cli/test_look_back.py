"""What `weir check`, `weir query` and a run on files make of OVER and of subqueries."""

import json

import pytest
from folder import Folder

SOURCE = "CREATE STREAM s (id STRING KEY, heat INT) WITH (KAFKA_TOPIC='s', VALUE_FORMAT='JSON');"
IN_TIME = [
    "SELECT id, SUM(heat) OVER (RANGE 1 SECOND PRECEDING) FROM {0}",
    "SELECT id FROM {0} QUALIFY 1 = ROW_NUMBER() OVER (RANGE 1 SECOND PRECEDING)",
    "SELECT id FROM {0} WHERE heat > (SELECT MAX(heat) FROM {0} WINDOW TUMBLING (SIZE 1 HOUR))",
]


@pytest.fixture
def folder(weir, tmp_path):
    folder = Folder(weir, tmp_path)
    rows = [("y", 1000, 5), ("x", 2000, 9), ("y", 3000, 7), ("x", 61000, 1), ("y", 62000, 2)]
    lines = [json.dumps(dict(zip(("id", "at", "heat"), row, strict=True))) for row in rows]
    folder.write("r.jsonl", "\n".join(lines))
    return folder


def values(out):
    return [tuple(json.loads(line).values()) for line in out.splitlines()]


def check(folder, select):
    folder.write("app.sql", f"{SOURCE} CREATE STREAM r AS {select};")
    out, err = folder.run("check", "app.sql")
    return out.decode(), err


@pytest.mark.parametrize(
    ("frame", "line", "for_ever"),
    [
        ("", "all earlier rows", True),
        ("ROWS 3 PRECEDING", "3 earlier rows", True),
        ("RANGE 2 SECONDS PRECEDING", "the last 2000 ms", False),
    ],
)
def test_the_plan_says_when_keys_stay_for_ever(folder, frame, line, for_ever):
    plan, err = check(folder, f"SELECT id, LAG(heat) OVER (PARTITION BY id {frame}) FROM s")
    assert err == ""
    assert "over: look back by ID, for LAG(heat)" in plan
    assert line in plan
    assert ("for ever" in plan) == for_ever


def test_the_sliding_form_that_a_session_points_to_compiles(folder):
    window = "WINDOW SESSION (120 SECONDS)"
    _, err = check(
        folder, f"SELECT * FROM s r WHERE heat > (SELECT MAX(i.heat) FROM s i {window} WHERE i.id = r.id)"
    )
    sliding = (
        "MAX(heat) OVER (PARTITION BY r.id ORDER BY ROWTIME RANGE 2 MINUTES PRECEDING EXCLUDE CURRENT ROW)"
    )
    assert sliding in err
    assert check(folder, f"SELECT * FROM s r QUALIFY heat > {sliding}")[1] == ""


def test_a_file_without_times_is_taken_in_its_own_order(folder):
    select = "SELECT id, heat - LAG(heat) OVER (PARTITION BY id) AS rise FROM {} QUALIFY rise < 9;"
    expected = [("y", 2), ("x", -8), ("y", -5)]
    assert values(folder.run("query", select.format("'r.jsonl'"))[0]) == expected
    assert values(folder.script(SOURCE + select.format("s"), "--input", "s=r.jsonl")[0]) == expected


@pytest.mark.parametrize("select", IN_TIME)
def test_a_frame_of_time_needs_times(folder, select):
    assert "--timestamp" in folder.run("query", select.format("'r.jsonl'"), status=2)[1]
    assert folder.run("query", select.format("'r.jsonl'"), "--timestamp", "at")[0]
    script = f"{SOURCE} {select.format('s')};"
    assert "TIMESTAMP=" in folder.script(script, "--input", "s=r.jsonl", status=2)[1]


def test_a_query_looks_back_over_its_own_groups(folder):
    groups = "SELECT id, SUM(heat) AS total FROM 'r.jsonl' WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY id"
    select = f"SELECT id, total, LAG(total) OVER (PARTITION BY id) FROM ({groups})"
    out, err = folder.run("query", select, "--timestamp", "at")
    assert (values(out), err) == ([("x", 9, None), ("y", 12, None), ("x", 1, 9), ("y", 2, 12)], "")
