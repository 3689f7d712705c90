"""weir query and weir infer, on files."""

import gzip
import io
import json
import os
import threading
from pathlib import Path

import fastavro
import jsonschema
import pytest
from folder import DEADLINE, Folder, next_line

EVENTS = [
    {"unitId": 1, "Value": 12.5, "zip": "01067", "seen at": "2026-01-31T10:00:00+02:00", "ok": True},
    {"unitId": 2, "Value": 51.25, "zip": "10115", "seen at": "2026-02-01T00:00:00Z", "ok": None},
]
CSV = """unitId,Value,zip,seen at,ok
1,12.5,01067,2026-01-31T10:00:00+02:00,true
2,51.25,10115,2026-02-01T00:00:00Z,
"""
NESTED = [
    {"id": 2**70, "user": {"firstName": "Zoë", "tags": []}, "lines": [{"n": 1}, {"n": 2.5}], "mixed": 1},
    {"id": 7, "user": None, "byDay": {f"2026-01-{day}": day for day in range(10, 30)}, "mixed": "x"},
]
SCHEMAS = Path(__file__).resolve().parents[1] / "sql" / "schemas"


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def container():
    record = {"type": "record", "name": "Event", "fields": [{"name": "unitId", "type": "long"}]}
    record["fields"].append({"name": "Value", "type": "double"})
    file = io.BytesIO()
    fastavro.writer(file, record, EVENTS, codec="deflate")
    return file.getvalue()


FILES = {
    "events.jsonl": lines(EVENTS).encode(),
    "my `events` (1).json": json.dumps(EVENTS, indent=2).encode(),
    "events.jsonl.gz": gzip.compress(lines(EVENTS).encode()),
    "events.csv": CSV.encode(),
    "excel.csv": b"\xef\xbb\xbf" + CSV.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode(),
    "events": CSV.replace(",", "\t").encode(),
    "events.avro": container(),
}


@pytest.fixture
def folder(weir, tmp_path):
    return Folder(weir, tmp_path)


def query(folder, sql, *flags, **options):
    out, err = folder.run("query", sql, *flags, **options)
    return [json.loads(line) for line in out.splitlines()], err


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("is_piped", [False, True])
def test_a_file_is_queried_as_it_is(folder, name, is_piped):
    folder.write(name, FILES[name])
    before = folder.snapshot()
    source, feed = ("-", FILES[name]) if is_piped else (name, None)
    expected = {"unitId": 2, "Value": 51.25} if name.endswith(".avro") else EVENTS[1]
    assert query(folder, f"SELECT * FROM '{source}' WHERE value > 50", feed=feed) == ([expected], "")
    assert folder.snapshot() == before


@pytest.mark.parametrize(
    ("name", "text", "rows"),
    [
        ("a.json", "[3, 4]", [{"value": 3}, {"value": 4}]),
        ("a.jsonl", "[1]\n[2, 3]\n", [{"value": [1]}, {"value": [2, 3]}]),
        ("a.jsonl", '{"a":1}\n{"b":2.5,"a":1e0}\n', [{"a": 1, "b": None}, {"a": 1, "b": 2.5}]),
        ("a.jsonl", '{"n":36893488147419103233}', [{"n": 2**65 + 1}]),
        ("a.jsonl", '{"a":"x"}\n{"a":["y, z"]}', [{"a": "x"}, {"a": '["y, z"]'}]),
        ("a.jsonl", '{"id":1,"Id":2,"rowtime":3,"${x}":4}', [{"id": 1, "Id": 2, "rowtime": 3, "${x}": 4}]),
        ("a.csv", "1,x\n2,y\n", [{"COL1": 1, "COL2": "x"}, {"COL1": 2, "COL2": "y"}]),
        ("a.csv", ",ROWTIME,\n0,5,\n", [{" ": 0, "rowtime": 5}]),
        ("a.csv", "a,b\n", []),
    ],
)
def test_odd_data_keeps_its_values(folder, name, text, rows):
    folder.write(name, text)
    assert query(folder, f"SELECT * FROM '{name}'")[0] == rows


def test_a_title_is_not_the_header(folder):
    folder.write("a.csv", "Sales\n\nshop,total\nnorth,5\n")
    rows, err = query(folder, "SELECT * FROM 'a.csv'")
    assert rows == [{"shop": "north", "total": 5}]
    assert "a.csv line 1: this line stands before the header" in err


def test_every_file_of_a_query_is_found(folder):
    folder.write("a.csv", "n\n1\n")
    folder.write("a.jsonl", '{"n":2}\n')
    sql = """WITH w AS (SELECT n FROM 'a.csv'), unused AS (SELECT n FROM '-')
             SELECT n FROM w UNION ALL SELECT n FROM (SELECT * FROM '${other}')"""
    flags = ["--define", "other=a.jsonl", "--workers", "2"]
    rows, err = query(folder, sql, *flags, feed=b"n\n3\n")
    assert rows == [{"n": 1}, {"n": 2}]
    assert "nothing reads `-`" in err


def test_records_that_do_not_fit_are_reported_and_can_be_saved(folder):
    folder.write("a.jsonl", '{"n":1}\n' + "{broken\n" * 12 + '{"n":2}\n')
    rows, err = query(folder, "SELECT * FROM 'a.jsonl'")
    assert rows == [{"n": 1}, {"n": 2}]
    assert err.startswith("warning: a.jsonl line 2: ")
    assert err.count("a.jsonl line") == 10
    assert "left out 12 of 14 records" in err
    assert [path.name for path in folder.snapshot()] == ["a.jsonl"]

    query(folder, "SELECT * FROM 'a.jsonl'", "--dead-letters", "bad.jsonl")
    assert [letter["line"] for letter in folder.rows("bad.jsonl")] == list(range(2, 14))
    query(folder, "SELECT * FROM 'a.jsonl'", "--dead-letters", "a.jsonl", status=2)

    rows, err = query(folder, "SELECT * FROM 'a.jsonl'", "--on-error", "fail", status=1)
    assert rows == [{"n": 1}]
    assert "a.jsonl line 2" in err


def test_it_says_when_the_sample_mattered(folder):
    folder.write("a.jsonl", lines([{"n": 1}, {"n": 2}]))
    assert query(folder, "SELECT * FROM 'a.jsonl'", "--sample", "1") == ([{"n": 1}, {"n": 2}], "")

    folder.write("a.jsonl", lines([{"n": 1}, {"n": 2, "late": 1}, {"n": 2.5}, {"n": []}]))
    rows, err = query(folder, "SELECT * FROM 'a.jsonl'", "--sample", "1")
    assert rows == [{"n": 1}, {"n": 2}]
    assert 'line 2: the field "late" is left out, since the columns come from the first 1 row' in err
    assert 'line 3: the sample made "n" a BIGINT, which would change "2.5"' in err
    assert "left out 2 of 4 records" in err


def test_a_pipe_loses_nothing_to_its_sample(folder):
    rows = [{"n": n} for n in range(30_000)]
    assert query(folder, "SELECT * FROM '-'", "--sample", "5", feed=lines(rows).encode()) == (rows, "")

    os.mkfifo(folder.path / "fifo")
    threading.Thread(target=folder.write, args=("fifo", lines(rows[:2])), daemon=True).start()
    assert query(folder, "SELECT * FROM 'fifo'") == (rows[:2], "")


def test_a_live_pipe_gives_rows_as_they_come(folder):
    with folder.start("query", "SELECT * FROM '-'") as process:
        process.stdin.write(b'{"n":1}\n{"n":2}\n{"n"')
        assert [next_line(process.stdout) for _ in range(2)] == [b'{"n":1}\n', b'{"n":2}\n']
        assert process.communicate(b":3}\n", timeout=DEADLINE) == (b'{"n":3}\n', b"")


@pytest.mark.parametrize(
    ("sql", "status", "words"),
    [
        ("SELECT nope FROM 'a.jsonl'", 2, ["query:1:8", "^^^^"]),
        ("SELECT * FROM 'a.jsonl' WHERE n > 1", 2, ['"n" in a.jsonl is a STRING', "1 string (line 2)"]),
        ("SELECT * FROM 'none.csv'", 1, ["cannot read none.csv", "query:1:15"]),
        ("SELECT * FROM 'empty.csv'", 1, ["it has no rows"]),
        ("SELECT * FROM 'junk.json'", 1, ["no row of it can be read; line 1"]),
        ('SELECT * FROM "a.jsonl"', 2, ["write FROM 'a.jsonl'"]),
        ("CREATE STREAM s AS SELECT * FROM 'a.jsonl'", 2, ["only SELECT"]),
    ],
)
def test_errors_name_their_cause(folder, sql, status, words):
    folder.write("a.jsonl", lines([{"n": 1}, {"n": "n/a"}]))
    folder.write("empty.csv", "")
    folder.write("junk.json", "junk\n")
    rows, err = query(folder, sql, status=status)
    assert rows == []
    assert all(word in err for word in words), err


@pytest.mark.parametrize("name", [*FILES, "nested.jsonl"])
def test_an_inferred_stream_and_schema_fit_their_file(folder, name):
    folder.write(name, FILES.get(name, lines(NESTED)))
    statement, err = folder.run("infer", name)
    assert err == ""
    stream, topic = statement.decode().split()[2], statement.decode().split("'")[1]
    script = statement.decode() + f"SELECT * FROM {stream};"
    out, _ = folder.script(script, "--input", f"{topic}={name}", "--on-error", "fail")
    assert len(out.splitlines()) == 2
    assert folder.run("check", "app.sql")[1] == ""

    schema = json.loads(folder.run("infer", name, "--json-schema")[0])
    jsonschema.Draft202012Validator.check_schema(schema)
    assert not jsonschema.Draft202012Validator(schema).is_valid({})
    for row in NESTED if name == "nested.jsonl" else EVENTS:
        is_json = "json" in name
        jsonschema.validate(
            {key: value for key, value in row.items() if is_json or value is not None}, schema
        )


def test_the_statement_is_laid_out(folder):
    folder.write("2026 orders.jsonl", lines([{"id": 1, "day": "2026-01-31", "coupon": None}]))
    assert folder.run("infer", "2026 orders.jsonl")[0].decode().splitlines() == [
        "CREATE STREAM stream_2026_orders (",
        "  id     BIGINT,",
        "  day    DATE,",
        "  coupon STRING  -- it has no value in the sample",
        ") WITH (KAFKA_TOPIC='stream_2026_orders', VALUE_FORMAT='JSON');",
    ]


@pytest.mark.parametrize(
    ("extension", "name"), [("avsc", "AVRO"), ("proto", "PROTOBUF"), ("thrift", "THRIFT")]
)
def test_a_schema_file_gives_a_stream(folder, extension, name):
    statement, _ = folder.run("infer", SCHEMAS / f"reading.{extension}")
    assert f"VALUE_FORMAT='{name}'" in statement.decode()
    folder.write("app.sql", statement + b"SELECT * FROM reading;")
    assert folder.run("check", "app.sql")[1] == ""


SALES = [
    {"shop": "north", "cents": 100, "Sold At": "2026-03-02T09:00:05Z"},
    {"shop": "south", "cents": 20, "Sold At": "2026-03-02T09:00:30Z"},
    {"shop": "north", "cents": 3, "Sold At": "2026-03-02T09:01:10Z"},
    {"shop": "west", "cents": 4000, "Sold At": "2026-03-02T09:05:00Z"},
]
NINE = 1_772_442_000_000


@pytest.fixture
def shops(folder):
    folder.write("sales.jsonl", lines(SALES))
    folder.write(
        "staff.csv",
        f"shop,name,seen\nnorth,Ada,{NINE}\nnorth,Bo,{NINE + 60_000}\nsouth,Cy,{NINE}\neast,Di,{NINE}\n",
    )

    def run(sql, *flags):
        rows, err = query(folder, sql, *flags)
        assert err == ""
        return sorted((tuple(row.values()) for row in rows), key=str)

    return run


def test_group_by_gives_each_group_once(shops):
    by_shop = "SELECT shop, COUNT(*) AS n, SUM(cents) AS total FROM 'sales.jsonl' GROUP BY shop"
    assert shops(by_shop) == [("north", 2, 103), ("south", 1, 20), ("west", 1, 4000)]
    assert shops(by_shop + " HAVING COUNT(*) = 1") == [("south", 1, 20), ("west", 1, 4000)]
    assert len(shops(by_shop + " EMIT CHANGES")) == 4
    assert len(shops(by_shop + " LIMIT 2")) == 2
    assert shops("SELECT COUNT(*), MAX(cents) FROM 'sales.jsonl'") == [(4, 4000)]


def test_a_subquery_gives_its_groups_when_they_are_complete(shops):
    counts = "(SELECT shop, COUNT(*) AS n FROM 'sales.jsonl' GROUP BY shop)"
    assert shops(f"SELECT n, COUNT(*) FROM {counts} GROUP BY n") == [(1, 2), (2, 1)]
    assert shops(f"SELECT MAX(n) FROM {counts}") == [(2,)]
    joined = shops(f"SELECT cents, n FROM 'sales.jsonl' s JOIN {counts} g ON s.shop = g.shop")
    assert sorted(joined) == [(3, 2), (20, 1), (100, 2), (4000, 1)]


def test_a_join_without_within_pairs_all_rows(shops):
    join = "SELECT cents, name FROM 'sales.jsonl' s {} JOIN 'staff.csv' t ON s.shop = t.shop"
    matches = [(100, "Ada"), (100, "Bo"), (20, "Cy"), (3, "Ada"), (3, "Bo")]
    assert shops(join.format("")) == matches
    assert shops(join.format("LEFT")) == [*matches, (4000, None)]
    assert shops(join.format("FULL"), "--timestamp=sold at") == [*matches, (4000, None), (None, "Di")]
    totals = join.format("").replace("cents, name", "name, SUM(cents)") + " GROUP BY name"
    assert shops(totals) == [("Ada", 103), ("Bo", 103), ("Cy", 20)]


def test_windows_and_within_need_a_time_column(folder, shops):
    window = (
        "SELECT shop, WINDOWSTART, COUNT(*) FROM 'sales.jsonl' WINDOW TUMBLING (SIZE 5 MINUTES) GROUP BY shop"
    )
    assert shops(window, "--timestamp=Sold At") == [
        ("north", NINE, 2),
        ("south", NINE, 1),
        ("west", NINE + 300_000, 1),
    ]
    within = "SELECT cents, name FROM 'sales.jsonl' s JOIN 'staff.csv' t WITHIN 10 SECONDS ON s.shop = t.shop"
    assert shops(within, "--timestamp=Sold At", "--timestamp=seen") == [(100, "Ada"), (3, "Bo")]

    folder.write("flags.jsonl", '{"on": true}')
    for sql, flags, complaint in [
        (window, [], "--timestamp COLUMN"),
        (within, ["--timestamp=Sold At"], "the rows of staff.csv have none"),
        (window, ["--timestamp=Sold A"], 'did you mean "Sold At"?'),
        ("SELECT * FROM 'flags.jsonl'", ["--timestamp=on"], "has the type BOOLEAN"),
    ]:
        assert complaint in query(folder, sql, *flags, status=2)[1]
