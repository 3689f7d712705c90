"""The metrics, the latest results and the dead letters of a run on files; and `weir check --dot`."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.console.watching import SOURCE, eventually

WINDOW = "WINDOW TUMBLING (SIZE 1 MINUTE, GRACE PERIOD 0 SECONDS)"
ODD_NAME = 'a"b\\n},x="&lt;'


def test_counts_add_up_and_state_shows_while_the_pipe_is_quiet(start):
    run = start(
        SOURCE
        + f"CREATE TABLE counts AS SELECT id, COUNT(*) AS n FROM s {WINDOW} "
        + "WHERE id > 0 GROUP BY id EMIT FINAL;"
    )
    rows = [(1, 1000), (0, 2000), (2, 61_000), (3, 62_500), (1, 5)]
    run.feed(*({"id": id, "ts": ts} for id, ts in rows), {"ts": 1}, "{")
    eventually(
        lambda: run.metric("weir_watermark_seconds", query="COUNTS", topic="in", partition="0") == 62.5,
        "time has moved",
    )

    def counts(**labels):
        return [
            run.metric(f"weir_records_{it}_total", **labels) for it in ("in", "out", "filtered", "written")
        ]

    assert counts(query="S", step="source") == [7, 5, 0, 0]
    assert counts(query="COUNTS", step="query") == [5, 3, 1, 0]
    assert counts(query="COUNTS", step="timed") == [1, 1, 0, 1]
    letters = {
        (it.labels["query"], it.labels["stage"]): it.value
        for it in run.samples()
        if it.name == "weir_dead_letters_total" and it.value
    }
    assert letters == {("S", "decode"): 1, ("S", "validate"): 1, ("COUNTS", "late"): 1}
    assert run.metric("weir_records_waiting") == run.metric("weir_state_entries") == 2
    assert run.metric("weir_state_bytes", query="COUNTS") > 0
    assert run.metric("weir_ready") == 1


def test_odd_names_stay_within_their_labels(start):
    queries = [
        f"CREATE STREAM `{name}` WITH (KAFKA_TOPIC='t{n}') AS SELECT id FROM s;"
        for n, name in enumerate([ODD_NAME, "x\ny\x1b"])
    ]
    run = start(SOURCE + "".join(queries) + "SELECT id FROM s EMIT CHANGES; SELECT ts FROM s EMIT CHANGES;")
    run.feed({"id": 1, "ts": 1})
    written = {
        it.labels["query"]: it.value for it in run.samples() if it.name == "weir_records_written_total"
    }
    assert written == {"S": 0, ODD_NAME: 1, "x\\ny\\u001b": 1, "SELECT FROM S": 2}
    assert max(Counter((it.name, *it.labels.items()) for it in run.samples()).values()) == 1


def test_a_flood_of_reasons_is_bounded_and_still_adds_up(start):
    run = start(
        SOURCE + "CREATE STREAM q AS SELECT CASE WHEN id < 0 THEN id ELSE REJECT(note) END AS id FROM s;"
    )
    words = [a + b for a in "abcdefghij" for b in "abcdefghij"]
    run.feed(
        *({"id": 1, "ts": 1, "note": it} for it in words),
        *({"id": it, "ts": 1} for it in words),
        "x" * 100_000,
    )
    eventually(lambda: sum(it["count"] for it in run.page("reasons")) == 201, "every letter is in a group")
    by_stage = {
        stage: [it for it in run.page("reasons") if it["stage"] == stage]
        for stage in ("type", "expression", "decode")
    }

    assert sorted(it["count"] for it in by_stage["expression"]) == [1] * 25 + [75]
    (mistyped,) = by_stage["type"]
    assert mistyped["path"] == "/id" and mistyped["reason"].endswith('found the string "..."')
    payloads = [
        json.loads(dict(it["cells"])["payload"])["id"] for it in run.page(f"letters/{mistyped['id']}")
    ]
    assert payloads == ["jj", "ji", "jh"]
    (large,) = run.page(f"letters/{by_stage['decode'][0]['id']}")
    assert 16_000 < len(dict(large["cells"])["letter"]) < 17_000

    run.feed({"id": 1, "ts": 1, "note": "a later cause"})
    eventually(
        lambda: "a later cause" in [it["reason"] for it in run.page("reasons")], "an old reason makes room"
    )
    assert sum(it["count"] for it in run.page("reasons")) == 202


@pytest.mark.parametrize("output", [("--capture", "records.jsonl"), ()], ids=["records", "rows"])
def test_results_are_readable_in_every_format(start, tmp_path, output):
    (tmp_path / "row.thrift").write_text("struct Row { 1: optional i32 ID, 2: optional string NOTE }")
    formats = {it: f"VALUE_FORMAT='{it}'" for it in ("AVRO", "PROTOBUF", "PROTOBUF_NOSR", "JSON_SR")}
    formats["THRIFT"] = "VALUE_FORMAT='THRIFT', VALUE_SCHEMA_FILE='row.thrift'"
    script = SOURCE + "".join(
        f"CREATE STREAM as_{name} WITH ({it}) AS SELECT id, note FROM s;" for name, it in formats.items()
    )
    script += f"CREATE TABLE few AS SELECT id, COUNT(*) AS n FROM s {WINDOW} GROUP BY id HAVING COUNT(*) < 2;"
    run = start(script, *output)
    run.feed(*({"id": min(n, 10), "ts": 60_000, "note": f"é{n}"} for n in range(12)))
    eventually(lambda: run.results("FEW") and "__deleted" in run.results("FEW")[-1], "the last result shows")
    for name in formats:
        assert run.results(f"AS_{name}") == [{"ID": str(min(n, 10)), "NOTE": f"é{n}"} for n in range(4, 12)]
    key = {"ID": "10", "WINDOWSTART": "60000", "WINDOWEND": "120000"}
    assert run.results("FEW")[-2:] == [key | {"N": "1"}, key | {"__deleted": "true"}]


def test_graphviz_reads_the_plan(weir, tmp_path):
    (tmp_path / "app.sql").write_text(
        SOURCE + f"CREATE STREAM `{ODD_NAME}` WITH (KAFKA_TOPIC='large') AS SELECT * FROM s WHERE id > 9;"
    )
    drawn = subprocess.run([weir, "check", "app.sql", "--dot"], cwd=tmp_path, capture_output=True, check=True)
    dot = Path(sys.executable).with_name("dot")
    svg = subprocess.run([dot, "-Tsvg"], input=drawn.stdout, capture_output=True, check=True).stdout
    groups = {it.findtext("{*}title"): it for it in ElementTree.fromstring(svg).iterfind("{*}g/{*}g")}
    names = {name: " / ".join(it.text for it in group.iterfind("{*}text")) for name, group in groups.items()}
    edges = {
        (
            *map(names.get, name.split("->")),
            "dashed" if group.find("*[@stroke-dasharray]") is not None else None,
        )
        for name, group in groups.items()
        if group.get("class") == "edge"
    }
    assert edges == {
        ("stream S / topic in", f"{ODD_NAME} / filter", None),
        (f"{ODD_NAME} / filter", "topic large", None),
        ("stream S / topic in", "topic app-dead-letters", "dashed"),
        (f"{ODD_NAME} / filter", "topic app-dead-letters", "dashed"),
    }
