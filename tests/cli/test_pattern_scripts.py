"""What `weir check`, `weir query` and a run on files make of a pattern."""

import json

import pytest
from folder import Folder

PAIR = "PARTITION BY id MEASURES a.v AS a, b.v AS b PATTERN (a b) WITHIN 1 MINUTE"
ABSENCE = "PARTITION BY id MEASURES a.v AS v PATTERN (a NOT FOLLOWED BY b) WITHIN 1 MINUTE DEFINE b AS v = 0"
RISE = """SELECT * FROM 'r.csv' MATCH_RECOGNIZE (PARTITION BY sensorId {}
  MEASURES a.heat AS startHeat, b.heat - a.heat AS rise PATTERN (a b) DEFINE b AS heat > a.heat)"""


@pytest.fixture
def folder(weir, tmp_path):
    folder = Folder(weir, tmp_path)
    folder.write("r.csv", "sensorId,takenAt,heat\nx,1000,5\ny,2000,9\nx,3000,7\ny,4000,1\n")
    return folder


def script(clause, properties=""):
    return f"""CREATE STREAM s (id STRING KEY, v BIGINT, unread STRING)
      WITH (KAFKA_TOPIC='s', VALUE_FORMAT='JSON'{properties});
    CREATE STREAM r AS SELECT * FROM s MATCH_RECOGNIZE ({clause});"""


def check(folder, sql, **options):
    folder.write("app.sql", sql)
    out, err = folder.run("check", "app.sql", **options)
    return [line.strip() for line in out.decode().splitlines()], err


def test_the_plan_shows_the_pattern_and_what_is_stored(folder):
    plan, err = check(
        folder,
        script(
            "PARTITION BY id MEASURES COUNT(*) AS n AFTER MATCH SKIP TO c "
            "PATTERN ((a) (b|x){2,}? FOLLOWED BY c) WITHIN 1 SECOND "
            "DEFINE a AS unread = 'x', b AS v > a.v",
            ", IDLE_TIMEOUT='1 SECOND'",
        ),
    )
    assert err == ""
    assert {"select ID, V, unread = 'x'", "to pattern", "B is v > a.v", "X is any row"} <= set(plan)
    assert (
        "pattern: match (A (B | X){2,}? FOLLOWED BY C) within 1000 ms by id, "
        "one row per match, skip to the last C"
    ) in plan
    assert not any("for ever" in line for line in plan)


@pytest.mark.parametrize("key", ["", "PARTITION BY v"])
def test_rows_move_unless_they_are_partitioned_by_their_key(folder, key):
    assert "repartition, to pattern" in check(folder, script(PAIR.replace("PARTITION BY id", key)))[0]


def test_the_plan_says_when_every_key_is_remembered(folder):
    plan, _ = check(folder, script(PAIR + " DEFINE a AS v > PREV(v)"))
    assert any(line.startswith("keeps something of every key for ever") for line in plan)


@pytest.mark.parametrize(
    ("clause", "properties", "warning"),
    [
        (PAIR.replace("WITHIN 1 MINUTE", ""), "", "the pattern of R has no time bound"),
        (ABSENCE, "", "set IDLE_TIMEOUT on S"),
        (PAIR.replace("(a b)", "(a b+)"), "", "set IDLE_TIMEOUT on S"),
        (PAIR, ", ALLOWED_LATENESS='1 SECOND'", "set IDLE_TIMEOUT on S"),
    ],
)
def test_warnings(folder, clause, properties, warning):
    _, err = check(folder, script(clause, properties))
    assert warning in err
    assert err.count("warning") == 1


def test_a_window_over_a_topic_of_matches_draws_a_warning_and_one_over_a_view_does_not(folder):
    sql = script(PAIR) + "CREATE TABLE t AS SELECT COUNT(*) FROM r WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY id;"
    assert "gets each match only once it is certain" in check(folder, sql)[1]
    assert check(folder, sql.replace("CREATE STREAM r", "CREATE VIEW r"))[1] == ""


def test_too_many_variables_are_refused(folder):
    def with_variables(count):
        return script(f"ALL ROWS PER MATCH PATTERN ({' '.join(f'v{i}' for i in range(count))}) WITHIN 1 DAY")

    assert check(folder, with_variables(256))[1] == ""
    assert "more variables than the limit of 256" in check(folder, with_variables(257), status=2)[1]


def test_deadlines_pass_at_the_end_of_a_file_that_has_times(folder):
    folder.write("s.jsonl", '{"id":"k","v":5}\n')
    files = ["--input", "s=s.jsonl", "--output", "R=-"]
    assert folder.script(script(ABSENCE, ", TIMESTAMP='v'"), *files)[0] == b'{"ID":"k","V":5}\n'
    assert "add TIMESTAMP='column'" in folder.script(script(ABSENCE), *files, status=2)[1]


@pytest.mark.parametrize("order", ["", "ORDER BY ROWTIME", "ORDER BY takenAt"])
def test_a_query_keeps_the_letter_case_of_columns_and_measures(folder, order):
    out, err = folder.run("query", "--timestamp", "takenAt", RISE.format(order))
    assert [json.loads(line) for line in out.splitlines()] == [{"sensorId": "x", "startHeat": 5, "rise": 2}]
    assert "warning" not in err


def test_a_query_gives_all_rows_with_the_names_of_the_file(folder):
    sql = RISE.format("ORDER BY takenAt").replace("PATTERN", "ALL ROWS PER MATCH PATTERN")
    out, _ = folder.run("query", "--timestamp", "takenAt", sql)
    assert out.decode().splitlines() == [
        '{"sensorId":"x","takenAt":1000,"startHeat":5,"rise":null,"heat":5}',
        '{"sensorId":"x","takenAt":3000,"startHeat":5,"rise":2,"heat":7}',
    ]


@pytest.mark.parametrize(
    ("order", "hint"), [("", "--timestamp COLUMN"), ("ORDER BY takenAt", "--timestamp takenAt")]
)
def test_a_query_says_how_to_give_rows_a_time(folder, order, hint):
    assert hint in folder.run("query", RISE.format(order), status=2)[1]


def test_a_query_can_allow_for_rows_out_of_order(folder):
    folder.write("r.csv", "sensorId,takenAt,heat\nx,3000,7\nx,1000,5\n")
    query = ("query", "--timestamp", "takenAt", RISE.format(""))
    out, err = folder.run(*query)
    assert not out
    assert "2,000 ms late" in err
    out, _ = folder.run(*query, "--allowed-lateness", "2 seconds")
    assert json.loads(out) == {"sensorId": "x", "startHeat": 5, "rise": 2}
    assert "soon" in folder.run(*query, "--allowed-lateness", "soon", status=2)[1]
