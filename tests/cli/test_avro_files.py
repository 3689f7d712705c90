"""Avro container files, checked against fastavro."""

import gzip
import io
import json

import fastavro
import pytest
from folder import DEADLINE, Folder, next_line

CODECS = ["null", "deflate", "snappy", "zstandard"]
SCHEMA = {
    "type": "record",
    "name": "Order",
    "fields": [
        {"name": "notes", "type": {"type": "map", "values": "string"}},
        {"name": "name", "type": ["null", "string"]},
        {"name": "id", "type": "long"},
    ],
}
ROWS = [{"ID": n, "NAME": f"Zoë {n}" if n % 5 else None} for n in range(12_000)]
WRITTEN = [row | {"__deleted": None} for row in ROWS]
MARKER = b"0123456789abcdef"
DEAD = "out/app-dead-letters.jsonl"


def script(source="AVRO_NOSR", sink="JSON", id_type="INT"):
    return f"""
    CREATE STREAM t (id {id_type} KEY, name STRING) WITH (KAFKA_TOPIC='t', VALUE_FORMAT='{source}');
    CREATE STREAM u WITH (KAFKA_TOPIC='u', VALUE_FORMAT='{sink}') AS SELECT * FROM t;
    """


def container(rows, codec="null"):
    file = io.BytesIO()
    records = [{"notes": {"a": "b"}, "name": row["NAME"], "id": row["ID"]} for row in rows]
    fastavro.writer(file, SCHEMA, records, codec=codec, sync_marker=MARKER)
    return file.getvalue()


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def folder(weir, tmp_path):
    return Folder(weir, tmp_path)


@pytest.mark.parametrize("codec", CODECS)
def test_reads_every_codec(folder, codec):
    folder.write("in.avro", container(ROWS, codec))
    folder.script(script(), "--input", "t=in.avro")
    assert folder.rows("out/u.jsonl") == ROWS


@pytest.mark.parametrize("codec", CODECS)
def test_writes_every_codec(folder, codec):
    folder.write("in.jsonl", lines(ROWS))
    folder.script(script("JSON"), "--input", "t=in.jsonl", "--output", f"u=u.{codec}.avro")
    reader = fastavro.reader(io.BytesIO(folder.read(f"u.{codec}.avro")))
    assert (reader.codec, list(reader)) == (codec, WRITTEN)


def test_content_tells_a_container_whatever_the_name_and_format(folder):
    folder.write("in.json.gz", gzip.compress(container(ROWS[:3])))
    folder.script(script("DELIMITED"), "--input", "t=in.json.gz")
    assert folder.rows("out/u.jsonl") == ROWS[:3]


def test_a_block_on_a_pipe_does_not_wait_for_the_next(folder):
    folder.write("app.sql", script(sink="AVRO_NOSR"))
    with folder.start("run", "app.sql", "--input", "t=-", "--output", "u=-") as process:
        process.stdin.write(container(ROWS[:1]))
        assert json.loads(next_line(process.stdout)) == ROWS[0]
        process.communicate(timeout=DEADLINE)
    assert process.returncode == 0


@pytest.mark.parametrize("count", [0, 3])
def test_an_avro_sink_is_a_container_even_without_rows(folder, count):
    folder.script(script(sink="AVRO_NOSR"), "--input", "t=-", feed=lines(ROWS[:count]).encode())
    assert list(fastavro.reader(io.BytesIO(folder.read("out/u.avro")))) == WRITTEN[:count]


def test_a_damaged_block_and_a_cut_one_are_dead_letters(folder):
    data = bytearray(container(ROWS, "snappy"))
    blocks = list(fastavro.block_reader(io.BytesIO(data)))
    data[blocks[1].offset + 100] ^= 1
    folder.write("in.avro", bytes(data[:-30]))
    folder.script(script(), "--input", "t=in.avro")
    first, second, last = blocks[0].num_records, blocks[1].num_records, blocks[-1].num_records
    assert folder.rows("out/u.jsonl") == ROWS[:first] + ROWS[first + second : -last]
    damaged, cut = folder.rows(DEAD)
    assert damaged["line"] == first + 1 and f"of {second:,} rows, has corrupt snappy" in damaged["error"]
    assert cut["line"] == len(ROWS) - last + 1 and "cut short" in cut["error"]
    assert damaged["replayable"] is cut["replayable"] is False


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (container(ROWS[:3], "bzip2"), 'the Avro codec "bzip2"'),
        (container(ROWS[:3])[:-1] + b"!", "marker"),
        (container(ROWS[:3])[:40], "cut short in its Avro header"),
        (b"\x00\x00\x00\x00\x07\x02a", "does not start as an Avro container"),
        (b"", "does not start as an Avro container"),
    ],
    ids=["codec", "marker", "header", "frame", "empty"],
)
def test_an_unreadable_container_names_the_cause(folder, content, cause):
    folder.write("in.avro", content)
    _, err = folder.script(script(), "--input", "t=in.avro", status=1)
    assert cause in err and not (folder.path / "out").exists()


def test_dead_letters_replay_with_their_schema(folder):
    large = {"ID": 2**40, "NAME": "large"}
    folder.write("in.avro", container([*ROWS[:2], large]))
    folder.script(script(), "--input", "t=in.avro")
    assert [(letter["stage"], letter["line"]) for letter in folder.rows(DEAD)] == [("type", 3)]
    folder.script(script(id_type="BIGINT"), "--replay", DEAD, "--output-dir", "again")
    assert folder.rows("again/u.jsonl") == [large]


INFERRED = "CREATE STREAM z {} WITH (KAFKA_TOPIC='Z', VALUE_FORMAT='AVRO'); SELECT * FROM z;"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_stream_without_columns_takes_them_from_the_container(folder, pack):
    folder.write("in", pack(container(ROWS[1:2])))
    out, _ = folder.script(INFERRED.format(""), "--input", "Z=in")
    assert json.loads(out) == {"NOTES": {"a": "b"}} | ROWS[1]


@pytest.mark.parametrize("columns", ["", "(id INT KEY)"])
def test_the_deletion_mark_of_a_keyed_file_is_not_a_column(folder, columns):
    folder.write("in.jsonl", lines([ROWS[1], {"ID": 2, "__deleted": True}]))
    folder.script(script("JSON", "AVRO"), "--input", "t=in.jsonl")
    out, _ = folder.script(INFERRED.format(columns), "--input", "Z=out/u.avro")
    rows = [json.loads(line) for line in out.splitlines()]
    assert rows[0] == ROWS[1] and not any("__DELETED" in row for row in rows)


def test_a_named_registry_gets_no_schema_from_a_file(folder):
    folder.write("in.avro", container(ROWS[:1]))
    (folder.path / "schemas").mkdir()
    _, err = folder.script(
        INFERRED.format(""), "--input", "Z=in.avro", "--schema-registry", "schemas", status=2
    )
    assert 'no subject "Z-value"' in err and not any((folder.path / "schemas").iterdir())


def test_a_file_that_should_have_given_the_columns_says_why_it_did_not(folder):
    folder.write("in.avro", container(ROWS[:1])[:40])
    _, err = folder.script(INFERRED.format(""), "--input", "Z=in.avro", status=2)
    assert "cut short in its Avro header" in err
