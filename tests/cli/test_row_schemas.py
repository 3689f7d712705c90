"""A script gives the same names, defaults and dead letters on row files as on topics."""

import json
import subprocess

import fastavro
import pytest

STATE = {"type": "enum", "name": "State", "symbols": ["NEW"]}
AVRO = {
    "type": "record",
    "name": "Order",
    "fields": [
        {"name": "orderState", "type": STATE, "aliases": ["st"]},
        {"name": "tier", "type": "string", "default": "basic"},
    ],
}
SCHEMAS = {
    "AVRO": json.dumps(AVRO),
    "JSON": '{"type": "object", "properties": {"orderState": {"type": "string", "enum": ["NEW"]}}}',
    "THRIFT": 'enum State { NEW } struct Order { 1: State orderState, 2: string tier = "basic" }',
    "PROTOBUF": 'syntax = "proto3"; enum State { NEW = 0; } message Order { State orderState = 1; }',
}
SCHEMAS["JSON_SR"] = SCHEMAS["JSON"]
DEFAULTS = {"AVRO": {"tier": "basic"}, "THRIFT": {"tier": "basic"}}
ROWS = [{"k": "a", "orderState": "NEW"}, {"k": "b", "orderState": "BAD"}]


@pytest.fixture
def run(weir, tmp_path):
    def run(script, rows, output="z.jsonl", source="s.jsonl"):
        (tmp_path / "s.sql").write_text(script)
        if rows:
            (tmp_path / source).write_text("".join(json.dumps(row) + "\n" for row in rows))
        files = ["--input", f"s={source}", "--output", f"Z={output}", "--output", "s-dead-letters=bad.jsonl"]
        subprocess.run([weir, "run", "s.sql", *files], cwd=tmp_path, check=True, capture_output=True)
        letters = [json.loads(line) for line in (tmp_path / "bad.jsonl").read_text().splitlines()]
        return tmp_path / output, [(letter["stage"], letter["line"]) for letter in letters]

    return run


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def copy(columns, source="VALUE_FORMAT='JSON'", sink="VALUE_FORMAT='JSON'"):
    return (
        f"CREATE STREAM s {columns} WITH (KAFKA_TOPIC='s', {source});"
        f"CREATE STREAM z WITH ({sink}) AS SELECT * FROM s;"
    )


def with_schema(name):
    return f"VALUE_FORMAT='{name}', VALUE_SCHEMA='{SCHEMAS[name]}'"


@pytest.mark.parametrize("key", ["", "k STRING KEY, "])
@pytest.mark.parametrize("name", SCHEMAS)
def test_a_sink_writes_its_schema(run, name, key):
    script = copy(f"({key}orderState STRING)", sink=with_schema(name))
    expected = ({"K": "a"} if key else {}) | {"orderState": "NEW"} | DEFAULTS.get(name, {})

    path, letters = run(script, ROWS)
    assert (lines(path), letters) == ([expected], [("encode", 2)])
    path, letters = run(script, ROWS, "z.csv")
    assert path.read_text().splitlines() == [",".join(expected), ",".join(expected.values())]
    assert letters == [("encode", 2)]
    path, letters = run(script, ROWS, "z.avro")
    with path.open("rb") as file:
        assert list(fastavro.reader(file)) == [expected | ({"__deleted": None} if key else {})]
    assert letters == [("encode", 2)]


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_source_holds_rows_to_its_schema(run, name):
    source = with_schema(name) + (", VALIDATE=true" if name == "JSON_SR" else "")
    path, letters = run(copy("(k STRING KEY)", source), ROWS)
    assert ([row["K"] for row in lines(path)], letters) == (["a"], [("validate", 2)])


def test_a_keyed_avro_file_is_resolved_to_the_schema(run, tmp_path):
    older = AVRO | {"fields": [{"name": "k", "type": "string"}, {"name": "st", "type": STATE}]}
    with (tmp_path / "s.avro").open("wb") as file:
        fastavro.writer(file, older, [{"k": "a", "st": "NEW"}])
    path, letters = run(copy("(k STRING KEY)", with_schema("AVRO")), None, source="s.avro")
    assert (lines(path), letters) == ([{"K": "a", "ORDERSTATE": "NEW", "TIER": "basic"}], [])


def test_a_deletion_never_becomes_a_live_csv_row(run):
    path, letters = run(copy("(k STRING KEY, n INT)"), [{"k": "a", "__deleted": True}], "z.csv")
    assert (path.read_text().splitlines(), letters) == (["K,N"], [("encode", 1)])


def test_a_lone_null_is_not_a_blank_csv_line(run):
    path, _ = run(copy("(n INT)"), [{"n": None}], "z.csv")
    assert path.read_text().splitlines() == ["N", '""']


def test_a_declared_deleted_column_is_data(run):
    path, _ = run(copy("(k STRING KEY, n INT, __deleted BOOLEAN)"), [{"k": "a", "n": 2, "__deleted": True}])
    assert lines(path) == [{"K": "a", "N": 2, "__DELETED": True}]


def test_two_routers_cannot_share_a_csv_file(weir, tmp_path):
    (tmp_path / "s.sql").write_text(
        "CREATE STREAM s (a INT, b INT) WITH (KAFKA_TOPIC='s', VALUE_FORMAT='DELIMITED');"
        "CREATE STREAM one WITH (TOPIC_COLUMN='t') AS SELECT a, 'x' AS t FROM s;"
        "CREATE STREAM two WITH (TOPIC_COLUMN='t') AS SELECT b, 'x' AS t FROM s;"
    )
    (tmp_path / "s.csv").write_text("1,2\n")
    subprocess.run(
        [weir, "run", "s.sql", "--input", "s=s.csv"], cwd=tmp_path, check=True, capture_output=True
    )
    assert (tmp_path / "out" / "x.csv").read_text() == "A\n1\n"
    assert [letter["stage"] for letter in lines(tmp_path / "out" / "s-dead-letters.jsonl")] == ["produce"]
