"""Logs as JSON, and settings that come from the environment or a file."""

import json
import os

import pytest
from folder import Folder

from tools.registry import Proxy

SOURCE = "CREATE STREAM s (id INT, t STRING) WITH (KAFKA_TOPIC='s', VALUE_FORMAT='JSON');\n"
COPY = "CREATE STREAM c AS SELECT id, 6 / id AS part FROM s WHERE id < 3;\n"
JSON = ("--log-format", "json")
# The settings are refused before it is called.
KAFKA = ("--brokers", "127.0.0.1:1", "--group", "g")


@pytest.fixture
def folder(weir, tmp_path):
    return Folder(weir, tmp_path)


def objects(log):
    lines = [json.loads(line) for line in log.splitlines()]
    assert all(it.keys() >= {"time", "level", "message"} for it in lines)
    return lines


def test_the_summary_has_its_counts_as_numbers(folder):
    folder.write("s.jsonl", b'{"id":0}\n{"id":1}\n{"id":7}\n{"id":"\\u0000\\"\\\\\\n"}\n\xff"\x1b\n')
    (summary,) = objects(folder.script(SOURCE + COPY, "--input", "s=s.jsonl", *JSON)[1])
    assert (summary["records"], summary["dead_letters"]) == (5, 2)
    source, query = summary["steps"]
    assert [source[it] for it in ("kind", "name", "in", "out", "dead_letters")] == ["source", "S", 5, 3, 2]
    assert sum(it["count"] for it in source["trouble"].values()) == 2
    assert (query["out"], query["filtered"], query["trouble"]["gave_null"]["count"]) == (2, 1, 1)
    assert "out/C.jsonl" in summary["files"]


def test_errors_and_warnings_are_objects_whatever_they_hold(folder):
    (error,) = objects(folder.script(SOURCE + "SELECT idd FROM s;", *JSON, status=2)[1])
    assert [error[it] for it in ("level", "file", "line", "column")] == ["error", "app.sql", 2, 8]
    assert "ID" in error["hint"]

    (error,) = objects(folder.run("run", b'no"\xff\n\\.sql', *JSON, status=2)[1])
    assert r'no"\xff\n\.sql' in error["message"]
    for slip in (["--wrokers", "2"], ["--workers", "0"], ["--from", "soon"]):
        (error,) = objects(folder.script(SOURCE, *slip, *JSON, status=2)[1])
        assert slip[0] in error["message"]

    folder.write("s.jsonl", "")
    timed = SOURCE.replace("'JSON'", "'JSON', TIMESTAMP='t'")
    final = (
        "CREATE TABLE n AS SELECT id, COUNT(*) FROM s WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY id EMIT FINAL;"
    )
    warning, *_ = objects(folder.script(timed + final, "--input", "s=s.jsonl", *JSON)[1])
    assert (warning["level"], warning["line"]) == ("warning", 2)


@pytest.mark.parametrize("when", ["yesterday", "2024-13-01", "1969-12-31", "9" * 30, ""])
def test_a_start_that_is_no_time_is_refused(folder, when):
    assert (
        "--from takes earliest, latest or a time"
        in folder.script(SOURCE, *KAFKA, "--from", when, status=2)[1]
    )


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("sasl.password=${env:NOT_SET}", '-X: sasl.password: the environment variable "NOT_SET" is not set'),
        ("basic.auth.user.info=me:${file:absent}", "basic.auth.user.info: cannot read the file absent"),
        ("sasl.password=${file:secrets:other}", 'the file secrets has no key "other"'),
        ("sasl.password=${file:blank}", "${file:blank} is empty"),
        ("sasl.password=${env:hunter2", "lacks its closing }"),
        ("linger.ms=${file:secrets:kafka}", "the value of linger.ms is not valid"),
    ],
)
def test_a_secret_that_cannot_be_had_is_named_and_not_shown(folder, setting, cause):
    folder.write("secrets", "kafka=hunter2\n")
    folder.write("blank", "\r\n")
    _, log = folder.script(SOURCE + COPY, *KAFKA, "-X", setting, status=2)
    assert cause in log
    assert "hunter2" not in log


def test_the_registry_gets_its_password_from_a_file(folder):
    folder.write("password", "${env:pw}\n")
    script = "CREATE STREAM s WITH (KAFKA_TOPIC='s', VALUE_FORMAT='AVRO');"
    with Proxy("http://127.0.0.1:1") as proxy:
        proxy.status = 401
        folder.write("app.sql", script)
        settings = ["-X", "basic.auth.user.info=${env:WHO}:${file:password}", "--schema-registry", proxy.url]
        with folder.start("check", "app.sql", *settings, env={**os.environ, "WHO": "me"}) as process:
            assert b"HTTP 401" in process.stderr.readline()
            process.kill()
    assert proxy.exchanges[0].headers["authorization"] == "Basic bWU6JHtlbnY6cHd9"  # me:${env:pw}
