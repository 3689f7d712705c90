"""What a run on files does about time, and how tables look in files."""

import json
import signal

import pytest
from folder import DEADLINE, Folder, next_line

COUNT = """CREATE TABLE r AS SELECT id, COUNT(*) AS c FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 0 SECONDS) GROUP BY id EMIT FINAL;"""
PEOPLE = """CREATE TABLE people (id STRING PRIMARY KEY, age BIGINT)
  WITH (KAFKA_TOPIC='people', VALUE_FORMAT='JSON'{});"""
LOOKUP = "CREATE STREAM r AS SELECT s.id AS id, age FROM s LEFT JOIN people p ON s.id = p.id;"
LETTERS = "out/app-dead-letters.jsonl"


@pytest.fixture
def folder(weir, tmp_path):
    return Folder(weir, tmp_path)


def source(more=", TIMESTAMP='ts'"):
    return f"CREATE STREAM s (id STRING KEY, ts BIGINT) WITH (KAFKA_TOPIC='s', VALUE_FORMAT='JSON'{more});"


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def at(*times):
    return lines(*({"id": "a", "ts": time} for time in times))


def window(start, count):
    return {"ID": "a", "WINDOWSTART": start, "WINDOWEND": start + 10_000, "C": count}


def rows(out):
    return [json.loads(line) for line in out.splitlines()]


def test_the_end_of_the_input_closes_windows_unless_they_are_left_open(folder):
    folder.write("s.jsonl", at(1000, 4000, 12_000))
    files = ["--input=s=s.jsonl", "--output=R=-"]
    out, summary = folder.script(source() + COUNT, *files, "--workers=3")
    assert rows(out) == [window(0, 2), window(10_000, 1)]
    assert "read 3 records" in summary
    out, _ = folder.script(source() + COUNT, *files, "--leave-open")
    assert rows(out) == [window(0, 2)]


def test_a_signal_leaves_windows_open(folder):
    folder.write("app.sql", source() + COUNT)
    with folder.start("run", "app.sql", "--input=s=-", "--output=R=-") as process:
        process.stdin.write(at(1000, 12_000))
        assert json.loads(next_line(process.stdout)) == window(0, 1)
        process.send_signal(signal.SIGTERM)
        assert process.wait(DEADLINE) == 0
        assert process.stdout.read() == b""


def test_a_window_over_a_file_without_times_is_refused(folder):
    folder.write("s.jsonl", at(1000, 4000))
    _, error = folder.script(source("") + COUNT, "--input=s=s.jsonl", status=2)
    assert "the rows of s.jsonl have none" in error
    assert "TIMESTAMP='column'" in error
    assert not (folder.path / "out").exists()

    out, _ = folder.script(source("") + COUNT, "--input=s=-", "--output=R=-", feed=at(1000, 4000))
    assert sum(row["C"] for row in rows(out)) == 2
    assert all(row["WINDOWSTART"] > 10**12 for row in rows(out))


def test_one_record_from_the_far_future_makes_no_other_late(folder):
    folder.write("s.jsonl", at(1000, 4_102_444_800_000, 4000))
    folder.script(source(", TIMESTAMP='ts', MAX_FUTURE_SKEW='1 HOUR'") + COUNT, "--input=s=s.jsonl")
    assert folder.rows("out/R.jsonl") == [window(0, 2)]
    assert [(letter["stage"], letter["line"]) for letter in folder.rows(LETTERS)] == [("time", 2)]


def test_the_last_window_closes_while_the_input_is_quiet(folder):
    folder.write("app.sql", source(", TIMESTAMP='ts', IDLE_TIMEOUT='100 MILLISECONDS'") + COUNT)
    with folder.start("run", "app.sql", "--input=s=-", "--output=R=-") as process:
        process.stdin.write(at(1000, 9900))
        assert json.loads(next_line(process.stdout)) == window(0, 2)
        out, _ = process.communicate(at(3_600_000), timeout=DEADLINE)
    assert (process.returncode, rows(out)) == (0, [window(3_600_000, 1)])


def test_late_records_can_be_replayed(folder):
    folder.write("s.jsonl", at(1000, 25_000, 4000, 5000))
    folder.script(source() + COUNT, "--input=s=s.jsonl")
    assert folder.rows("out/R.jsonl") == [window(0, 1), window(20_000, 1)]
    assert [(letter["stage"], letter["line"]) for letter in folder.rows(LETTERS)] == [
        ("late", 3),
        ("late", 4),
    ]
    folder.script(source() + COUNT, "--replay", LETTERS, "--output-dir=again")
    assert folder.rows("again/R.jsonl") == [window(0, 2)]

    _, error = folder.script(source() + COUNT, "--input=s=s.jsonl", "--on-error=fail", status=1)
    assert "line 3" in error
    assert folder.rows("out/R.jsonl") == [window(0, 1)]


def test_a_table_wins_a_tie_and_otherwise_waits_for_its_time(folder):
    folder.write("s.jsonl", at(10, 20, 30))
    folder.write("people.jsonl", lines({"id": "a", "age": 20}, {"id": "a", "age": 25}))
    files = ["--input=s=s.jsonl", "--input=people=people.jsonl", "--output=R=-"]
    for stream, table, ages in [
        (source(), ", TIMESTAMP='age'", [None, 20, 25]),
        (source(), ", TIMESTAMP='age', LOAD_FIRST=true", [25, 25, 25]),
        (source(), ", TIMESTAMP='age', GLOBAL=true", [25, 25, 25]),
        (source(""), "", [25, 25, 25]),
    ]:
        out, _ = folder.script(stream + PEOPLE.format(table) + LOOKUP, *files, "--workers=2")
        assert [row["AGE"] for row in rows(out)] == ages, table


@pytest.mark.parametrize("setting, age", [("", None), (", LOAD_FIRST=true", 7), (", GLOBAL=true", 7)])
def test_a_replay_is_fed_in_order_but_for_the_tables_that_load_first(folder, setting, age):
    records = lines(
        {"topic": "s", "key": "a", "payload": "{}"},
        {"topic": "elsewhere"},
        ["not a record"],
        {"topic": "people", "key": "a", "payload": '{"age":7}', "ts": 5},
    )
    folder.write("records.jsonl", records)
    _, said = folder.script(source("") + PEOPLE.format(setting) + LOOKUP, "--replay=records.jsonl")
    assert folder.rows("out/R.jsonl") == [{"ID": "a", "AGE": age}]
    assert len(folder.rows(LETTERS)) == said.count("skipped 1 record") == 1
    assert "read 3 records" in said


def test_a_replay_from_a_pipe_is_one_partition(folder):
    records = [{"topic": "s", "partition": i, "key": "a", "payload": "{}"} for i in (0, 5, 2_000_000_000)]
    script = source("") + "CREATE TABLE r AS SELECT id, COUNT(*) AS c FROM s GROUP BY id;"
    out, _ = folder.script(script, "--replay=-", "--output=R=-", feed=lines(*records))
    assert [row["C"] for row in rows(out)] == [1, 2, 3]
    folder.write("records.jsonl", lines(*records))
    _, error = folder.script(script, "--replay=records.jsonl", status=1)
    assert "more partitions than the limit of 20,000" in error


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv", "r.avro"])
def test_a_table_with_windows_and_deletions_reads_back_from_its_file(folder, name):
    folder.write("s.jsonl", at(1000, 1500, 9000))
    query = "CREATE TABLE r AS SELECT id, COUNT(*) AS c FROM s WINDOW SESSION (1 SECOND) GROUP BY id;"
    folder.script(source() + query, "--input=s=s.jsonl", f"--output=R={name}")
    back = """CREATE TABLE t (id STRING PRIMARY KEY, c BIGINT)
        WITH (KAFKA_TOPIC='t', VALUE_FORMAT='JSON', WINDOW_TYPE='SESSION');
      SELECT id, WINDOWSTART, WINDOWEND, c FROM t EMIT CHANGES;"""
    out, said = folder.script(back, f"--input=t={name}")
    assert "warning" not in said
    assert rows(out) == [
        {"ID": "a", "WINDOWSTART": 1000, "WINDOWEND": 1000, "C": 1},
        {"ID": "a", "WINDOWSTART": 1000, "WINDOWEND": 1000, "__deleted": True},
        {"ID": "a", "WINDOWSTART": 1000, "WINDOWEND": 1500, "C": 2},
        {"ID": "a", "WINDOWSTART": 9000, "WINDOWEND": 9000, "C": 1},
    ]


def test_a_deletion_on_the_console_and_in_csv(folder):
    folder.write("people.jsonl", lines({"id": "a", "age": 20}, {"id": "a", "__deleted": True}))
    script = (
        PEOPLE.format("") + "SELECT id, age FROM people EMIT CHANGES; CREATE TABLE r AS SELECT * FROM people;"
    )
    out, _ = folder.script(script, "--input=people=people.jsonl", "--output=R=r.csv")
    assert rows(out) == [{"ID": "a", "AGE": 20}, {"ID": "a", "__deleted": True}]
    assert folder.read("r.csv") == b"ID,AGE,__deleted\na,20,\na,,true\n"


def test_internal_topics_are_not_offered(folder):
    script = source() + "CREATE TABLE r AS SELECT ts, COUNT(*) FROM s GROUP BY ts;"
    _, error = folder.script(script, "--input=nowhere=x", status=2)
    assert error.endswith("it reads s\n")
    _, error = folder.script(script, "--input=s=x", "--output=nowhere=y", status=2)
    assert error.endswith("it writes R, app-dead-letters\n")


@pytest.mark.parametrize(
    "size, complaint",
    [
        *((size, None) for size in ("16MB", "512m", "2GiB", "1.5 gb", "16384Ki", "16777216")),
        *((size, "takes a size") for size in ("lots", "MB", "1.2.3G", "1e9", "256MBs", "50%")),
        ("15MB", "which is 16 MiB"),
        ("256", "without a unit counts bytes"),
        ("9" * 30 + "TB", "more than the limit"),
    ],
)
def test_memory_sizes(folder, size, complaint):
    script = source() + "SELECT * FROM s;"
    _, said = folder.script(
        script, "--input=s=-", f"--memory={size}", feed=at(1), status=2 if complaint else 0
    )
    assert (complaint or "read 1 record") in said


def timed(name, more=""):
    return (
        f"CREATE STREAM {name} (k STRING KEY, ts BIGINT)"
        f" WITH (KAFKA_TOPIC='{name}', VALUE_FORMAT='JSON', TIMESTAMP='ts'{more});"
    )


def test_idle_time_does_not_pass_the_rows_of_a_file_that_wait_for_a_pipe(folder):
    join = "SELECT b.ts FROM a LEFT JOIN b WITHIN 1 SECOND GRACE PERIOD 0 SECONDS ON a.k = b.k;"
    folder.write("s.sql", timed("a", ", IDLE_TIMEOUT='1 MILLISECOND'") + timed("b") + join)
    folder.write("b.jsonl", '{"k":"x","ts":1000}\n')
    out, err = folder.run("run", "s.sql", "--input=a=-", "--input=b=b.jsonl", feed=b'{"k":"x","ts":500}\n')
    assert json.loads(out) == {"B_TS": 1000}
    assert "IDLE_TIMEOUT has no effect" in err


def test_a_ttl_over_a_file_without_times_is_refused(folder):
    table = (
        "CREATE TABLE t (k STRING PRIMARY KEY, w INT) WITH (KAFKA_TOPIC='t', FORMAT='JSON', TTL='7 DAYS');"
    )
    folder.write("s.sql", timed("a") + table + "SELECT w FROM a JOIN t ON a.k = t.k;")
    folder.write("rows.jsonl", '{"k":"x","ts":1000}\n')
    _, err = folder.run("run", "s.sql", "--input=a=rows.jsonl", "--input=t=rows.jsonl", status=2)
    assert "TIMESTAMP='column'" in err


def test_a_star_shows_the_window_on_the_console(folder):
    counts = "CREATE TABLE c AS SELECT k, COUNT(*) AS n FROM a WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k;"
    folder.write("s.sql", timed("a") + counts + "SELECT * FROM c;")
    folder.write("a.jsonl", '{"k":"x","ts":1500}\n')
    out, _ = folder.run("run", "s.sql", "--input=a=a.jsonl")
    assert json.loads(out) == {"K": "x", "N": 1, "WINDOWSTART": 1000, "WINDOWEND": 2000}


@pytest.mark.parametrize(
    ("select", "why"),
    [
        ("SELECT * FROM a PARTITION BY ts", "was given a new key"),
        ("SELECT * FROM a UNION ALL SELECT * FROM b", "has several writers"),
        (
            "SELECT a.k, b.ts FROM a LEFT JOIN b WITHIN 1 DAY GRACE PERIOD 1 DAY ON a.k = b.k",
            "gets an outer join's unmatched rows only later",
        ),
    ],
)
def test_check_warns_of_a_window_over_a_sink_that_is_out_of_order(folder, select, why):
    window = "SELECT COUNT(*) FROM j WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY 1;"
    for kind in ("STREAM", "VIEW"):
        folder.write("s.sql", timed("a") + timed("b") + f"CREATE {kind} j AS {select};" + window)
        _, err = folder.run("check", "s.sql")
        assert (f"J, which {why}" in err) == (kind == "STREAM")
