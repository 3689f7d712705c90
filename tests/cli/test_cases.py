"""weir test: the project's own cases, and that a wrong expectation of each kind fails and says why."""

import base64
import json
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCE = "CREATE STREAM s (k STRING KEY, n INT) WITH (KAFKA_TOPIC='s', VALUE_FORMAT='JSON');"
COPY = "CREATE STREAM o AS SELECT * FROM s;"
ONE = {"topic": "s", "key": "a", "value": {"n": 1}, "timestamp": 5}
COPIED = {"topic": "O", "key": "a", "value": {"N": 1}}
BAD = {"topic": "s", "key": "b", "value": {"n": "many"}}


def b64(data):
    return base64.b64encode(data).decode()


def record_of(name, **fields):
    return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}


@pytest.fixture
def run(weir, tmp_path):
    def run(*arguments, status=0, files=None):
        for name, content in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        done = subprocess.run([weir, *arguments], cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status == 2 else done.stdout

    return run


def file_of(**members):
    case = {"name": "c", "statements": [SOURCE, COPY], "inputs": [ONE], "outputs": [COPIED]} | members
    return {"tests": [{name: value for name, value in case.items() if value is not None}]}


@pytest.fixture
def passes(run):
    return lambda **members: run("test", "t.json", files={"t.json": file_of(**members)})


@pytest.fixture
def fails(run):
    return lambda **members: run("test", "t.json", status=1, files={"t.json": file_of(**members)})


def test_the_projects_own_cases_pass(weir):
    command = [weir, "test", "tests/sql", "examples"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    failures = [line for line in done.stdout.splitlines() if not line.startswith("PASS ")]
    assert done.returncode == 0, "\n".join(failures) + done.stderr


def test_each_run_has_one_line_and_a_name_of_its_own(run):
    [case] = file_of(statements=[SOURCE.replace("JSON", "{FORMAT}"), COPY], format=["JSON", "AVRO"])["tests"]
    [wrong] = file_of(name="wrong", outputs=[COPIED | {"value": {"N": 2}}])["tests"]
    files = {
        "d/deep/a.json": {"tests": [case, case, wrong]},
        "d/schema.json": {"type": "object"},
        "d/rows.json": "{} {} {",
        "d/.hidden/b.json": {"tests": [wrong]},
    }
    assert run("test", "d", "d/deep/a.json", status=1, files=files) == (
        "PASS d/deep/a.json: c [JSON]\n"
        "PASS d/deep/a.json: c [AVRO]\n"
        "PASS d/deep/a.json: c [JSON] (2)\n"
        "PASS d/deep/a.json: c [AVRO] (2)\n"
        "FAIL d/deep/a.json: wrong\n"
        "    O, record 1: value/N: expected 2, found 1\n"
        "4 passed, 1 failed\n"
    )
    assert run("test", "d", "--filter", "[AVRO]").endswith("\n2 passed, 0 failed\n")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"outputs": [COPIED | {"key": "b"}]}, 'key: expected "b", found "a"'),
        ({"outputs": [{"topic": "O", "value": {"N": 1}}]}, 'key: expected null, found "a"'),
        ({"outputs": [COPIED | {"value": {"N": 1.5}}]}, "value/N: expected 1.5, found 1"),
        ({"outputs": [COPIED | {"value": {"N": "1"}}]}, 'value/N: expected "1", found 1'),
        ({"outputs": [COPIED | {"value": {}}]}, "value/N: expected no such field, found 1"),
        ({"outputs": [COPIED | {"value": {"M": None}}]}, "value/N: expected no such field, found 1"),
        ({"outputs": [COPIED | {"value": {"N": 1, "M": None}}]}, "value/M: expected null, found no such"),
        ({"outputs": [COPIED | {"value": None}]}, 'value: expected null, found {"N":1}'),
        ({"outputs": [COPIED | {"timestamp": 0}]}, "timestamp: expected 0, found 5"),
        ({"outputs": [COPIED | {"window": {"start": 0, "end": 1, "type": "time"}}]}, "0 to 1, found none"),
        ({"inputs": [ONE | {"headers": [{"KEY": "h", "TEXT": "x"}]}]}, 'expected none, found "h": "x"'),
        ({"outputs": [{"topic": "O", "key": "a", "value_base64": "AA=="}]}, "found " + b64(b'{"N":1}')),
        ({"outputs": [COPIED, COPIED]}, "O: expected 2 records, found 1"),
        ({"inputs": [ONE, ONE]}, 'O, record 2 is one too many: key "a", value {"N":1}'),
        ({"outputs": None}, "O: expected 0 records, found 1"),
        ({"outputs": None, "emptyTopics": ["O"]}, "O: expected 0 records, found 1"),
        ({"emptyTopics": ["test-dead-leters"]}, 'did you mean "test-dead-letters"?'),
        ({"emptyTopics": ["OO"]}, 'no topic "OO"; did you mean "O"?'),
        ({"emptyTopics": ["another-app-dead-letters"]}, 'did you mean "test-dead-letters"?'),
        ({"inputs": None, "outputs": None, "emptyTopics": ["s"]}, 'only reads the topic "s"'),
        ({"outputs": None, "output": [COPIED]}, 'member "output"\n      hint: did you mean "outputs"?'),
        ({"statements": None, "statement": [SOURCE]}, 'did you mean "statements"?'),
        ({"emptytopics": ["O"]}, 'did you mean "emptyTopics"?'),
        ({"outputs": [COPIED | {"ts": 6}]}, 'did you mean "timestamp"?'),
        ({"inputs": [ONE, {"topic": "s", "payload": "{}"}]}, 'input 2 has an unknown member "payload"'),
        ({"inputs": [{"topic": "s", "vaule": {}}]}, 'did you mean "value"?'),
        ({"inputs": [ONE | {"headers": [{"KEY": "h", "TXT": "x"}]}]}, 'did you mean "TEXT"?'),
        ({"topics": [{"name": "s", "valueShema": {}}]}, 'did you mean "valueSchema"?'),
        ({"expectedException": {"messageContain": "x"}}, 'did you mean "messageContains"?'),
        ({"post": {"source": []}}, 'did you mean "sources"?'),
        ({"post": {"sources": [{"name": "O", "shema": ""}]}}, 'did you mean "schema"?'),
        ({"post": {"sources": [{"name": "O", "keyFormat": {"fromat": ""}}]}}, 'did you mean "format"?'),
        ({"inputs": [BAD]}, "note: S dead-lettered offset 0 of s (type): "),
        ({"statements": [SOURCE, COPY.replace("*", "k, n / (n - 1) AS n")]}, "1 failed expression"),
        ({"statements": [SOURCE, COPY.replace("*", "k, m")]}, "statements:2:"),
        ({"inputs": [ONE | {"topic": "S"}]}, 'input 1: the script has no topic "S"'),
        ({"inputs": [ONE | {"timestamp": "5"}]}, '"timestamp" must be a whole number, not "5"'),
        ({"inputs": [{"value": 1}]}, '"topic" is missing'),
        ({"inputs": [{"topic": "s", "value_base64": "?"}]}, "is not Base64"),
        ({"inputs": [ONE | {"key_base64": ""}]}, 'both "key" and "key_base64"'),
        ({"statements": [SOURCE.replace("k STRING", "k INT"), COPY]}, '"a" is not a value of type INT'),
        ({"script": "s.sql"}, 'either "statements" or "script"'),
        ({"statements": None, "script": "absent.sql"}, "absent.sql: No such file"),
        ({"post": {"sources": [{"name": "P"}]}}, 'no stream or table "P"'),
        ({"post": {"sources": [{"name": "O", "type": "table"}]}}, "expected TABLE, found STREAM"),
        ({"post": {"sources": [{"name": "O", "schema": "K STRING, N INT"}]}}, "found K STRING KEY, N INT"),
        ({"post": {"sources": [{"name": "O", "valueFormat": "AVRO"}]}}, "expected AVRO, found JSON"),
        ({"post": {"sources": [{"name": "O", "keyFormat": {"windowType": "SESSION"}}]}}, "found NONE"),
        ({"post": {"sources": [{"name": "O", "valueFeatures": ["UNWRAP_SINGLES"]}]}}, "found a record"),
        ({"post": {"sources": [{"name": "O", "isSource": True}]}}, "expected true, found false"),
        ({"post": {"topics": {}}}, "not supported yet"),
    ],
)
def test_a_failure_says_what_differs(fails, members, message):
    output = fails(**members)
    assert output.startswith("FAIL t.json: c\n    ")
    assert output.endswith("\n0 passed, 1 failed\n")
    assert message in output


@pytest.mark.parametrize("format", ["JSON", "JSON_SR", "AVRO", "AVRO_NOSR", "PROTOBUF", "PROTOBUF_NOSR"])
def test_numbers_are_exact_but_for_doubles(run, format):
    columns = "big BIGINT, d DECIMAL(30,2), r DOUBLE, b BYTES, m MAP<STRING, ARRAY<INT>>"
    if "PROTOBUF" in format:
        columns = columns.replace("ARRAY<INT>", "INT")
    entry = "7" if "PROTOBUF" in format else "[7]"
    value = '{"big":9007199254740993,"d":1234567890123456789012345678.50,"r":0.25,"b":"AP8=","m":{"x":E}}'
    value = value.replace("E", entry)

    def outcome(old, new, status, **members):
        statements = [f"CREATE STREAM s ({columns}) WITH (KAFKA_TOPIC='s', VALUE_FORMAT='{format}');", COPY]
        records = {"inputs": [{"topic": "s", "value": "IN"}], "outputs": [{"topic": "O", "value": "OUT"}]}
        text = json.dumps(file_of(statements=statements, **records, **members))
        text = text.replace('"IN"', value).replace('"OUT"', value.replace(old, new))
        return run("test", "t.json", status=status, files={"t.json": text})

    outcome("0.25", "0.2500009", 0)
    assert "value/r: expected 0.250002, found 0.25" in outcome("0.25", "0.250002", 1)
    assert "found 9007199254740993" in outcome("993", "992", 1)
    assert "found 1234567890123456789012345678.50" in outcome("678.50", "678.5", 1)
    outcome("678.50", "678.5", 0, properties={"use.exact.numeric.comparison": False})
    assert 'found "AP8="' in outcome("AP8=", "AP4=", 1)
    assert "value/m/x" in outcome(f":{entry}", ":null", 1)


STATEMENT = {"type": "io.confluent.ksql.util.KsqlStatementException", "message": "ksqlDB's own words"}
UNKNOWN = [SOURCE, "CREATE STREAM o AS SELECT k, absent FROM s;"]


def test_refusals(passes, fails):
    passes(statements=UNKNOWN, expectedException=STATEMENT)
    passes(statements=UNKNOWN, expectedException={"messageContains": "ABSENT"})
    passes(inputs=[BAD], expectedException={"messageContains": '"many"'})
    assert 'a refusal that says "other"' in fails(
        statements=UNKNOWN, expectedException={"messageContains": "other"}
    )
    assert 'a refusal that says "other"' in fails(
        inputs=[BAD], expectedException={"messageContains": "other"}
    )
    assert "were accepted" in fails(expectedException={})
    assert "it was accepted" in fails(inputs=[BAD], expectedException=STATEMENT)
    assert "only the last statement" in fails(statements=[*UNKNOWN, COPY], expectedException=STATEMENT)
    assert "not the script" in fails(statements=UNKNOWN, expectedException={"type": "StreamsException"})
    assert "does not count" in fails(statements=["SHOW STREAMS;"], expectedException=STATEMENT)
    assert "no topic" in fails(inputs=[ONE | {"topic": "x"}], expectedException={})


def test_a_deployed_script_with_its_variables_and_dead_letters(run):
    junk = {"topic": "s", "key": "c", "value_base64": b64(b"\xff")}
    letters = [
        {"topic": "app-dead-letters", "key": "b", "value": {"stage": "type", "path": "/n", "offset": 1}},
        {"topic": "app-dead-letters", "value": {"stage": "decode", "payload_base64": b64(b"\xff")}},
    ]
    members = {"statements": None, "script": "../app.sql", "inputs": [ONE, BAD, junk]}
    files = {
        "app.sql": SOURCE + "CREATE STREAM o AS SELECT * FROM s WHERE n < ${most};",
        "cases/t.json": file_of(**members, outputs=[COPIED, *letters]),
    }
    run("test", "cases", "--define", "most=2", files=files)
    assert "O: expected 1 record, found 0" in run("test", "cases", "--define", "most=1", status=1)
    letters[0]["value"]["stage"] = "decode"
    files["cases/t.json"] = file_of(**members, outputs=letters)
    output = run("test", "cases", "--define", "most=2", status=1, files=files)
    assert 'app-dead-letters, record 1: value/stage: expected "decode", found "type"' in output


def test_a_dead_letter_in_its_original_form(passes, fails):
    statements = [SOURCE.replace("'JSON'", "'JSON', DEAD_LETTER_FORMAT='ORIGINAL'"), COPY]
    letter = BAD | {
        "topic": "test-dead-letters",
        "headers": [{"KEY": "__connect.errors.stage", "TEXT": "type"}],
    }
    passes(statements=statements, inputs=[BAD], outputs=[letter], emptyTopics=["O"])
    letter["headers"][0]["TEXT"] = "decode"
    assert "headers: expected" in fails(statements=statements, inputs=[BAD], outputs=[letter])


def test_inputs_are_written_with_the_topics_schema_and_ids_count_from_one(passes):
    # A source with its own columns uses up id 1, so the others have 2 and 3.
    passes(
        statements=[
            "CREATE STREAM unread (n INT) WITH (KAFKA_TOPIC='unread', VALUE_FORMAT='AVRO');",
            "CREATE STREAM s WITH (KAFKA_TOPIC='s', VALUE_FORMAT='AVRO', VALUE_SCHEMA_ID=2);",
            "CREATE STREAM o WITH (VALUE_SCHEMA_ID=3) AS SELECT `n` FROM s;",
            "CREATE STREAM raw WITH (VALUE_FORMAT='JSON') AS SELECT ROWVALUE AS bytes FROM s;",
        ],
        topics=[
            {"name": "O", "valueSchema": record_of("Out", n="int", note=["null", "string"])},
            {"name": "s", "valueFormat": "AVRO", "valueSchema": record_of("In", tag="string", n="int")},
        ],
        inputs=[{"topic": "unread", "value": {"n": 9}}, {"topic": "s", "value": {"TAG": "x", "n": 1}}],
        outputs=[
            {"topic": "O", "value_base64": b64(b"\0\0\0\0\3\2\0")},
            {"topic": "RAW", "value": {"BYTES": b64(b"\0\0\0\0\2\2x\2")}},
        ],
    )


def test_an_input_names_its_stream_or_brings_its_schema(run):
    def stream(name):
        properties = f"VALUE_FORMAT='AVRO', VALUE_SCHEMA_FILE='{name}.avsc', EVENT_TYPE='{name}'"
        return f"CREATE STREAM {name} WITH (KAFKA_TOPIC='s', {properties});"

    case = file_of(
        statements=[
            stream("Sale"),
            stream("Refund"),
            "CREATE STREAM o WITH (VALUE_FORMAT='JSON') AS SELECT paid AS n FROM sale;",
            "INSERT INTO o SELECT -back AS n FROM refund;",
        ],
        inputs=[
            {"topic": "s", "stream": "refund", "value": {"back": 2}},
            {"topic": "s", "valueSchemaFile": "Sale.avsc", "value": {"paid": 3}},
            {"topic": "s", "valueSchema": record_of("Audit", by="string"), "value": {"by": "x"}},
        ],
        outputs=[
            {"topic": "O", "value": {"N": -2}},
            {"topic": "O", "value": {"N": 3}},
            {"topic": "test-dead-letters", "value": {"offset": 2}},
        ],
    )
    schemas = {"d/Sale.avsc": record_of("Sale", paid="int"), "d/Refund.avsc": record_of("Refund", back="int")}
    run("test", "d", files={"d/t.json": case} | schemas)


def test_tables_and_their_windows(passes, fails):
    hopping = "WINDOW HOPPING (SIZE 10 MILLISECONDS, ADVANCE BY 5 MILLISECONDS, GRACE PERIOD 0 SECONDS)"
    case = {
        "statements": [
            SOURCE,
            f"CREATE TABLE o AS SELECT k, SUM(n) AS n FROM s {hopping} GROUP BY k EMIT FINAL;",
        ],
        "inputs": [ONE, ONE | {"timestamp": 12}],
        "outputs": [COPIED | {"window": {"start": 0, "end": 10, "type": "time"}}],  # the others stay open
    }

    def post(**source):
        return {"sources": [{"name": "O", "schema": "K STRING PRIMARY KEY, N INT"} | source]}

    passes(**case, post=post(type="table", keyFormat={"windowType": "HOPPING", "windowSize": 10}))
    assert "expected STREAM, found TABLE" in fails(**case, post=post(type="stream"))
    assert "expected TUMBLING, found HOPPING" in fails(
        **case, post=post(keyFormat={"windowType": "TUMBLING"})
    )


def test_an_input_that_an_aggregate_cannot_take_is_a_refusal(passes):
    total = "CREATE TABLE o AS SELECT k, SUM(CAST(n AS DECIMAL(1,0))) AS n FROM s GROUP BY k;"
    nine = ONE | {"value": {"n": 9}}
    passes(statements=[SOURCE, total], inputs=[nine, nine], expectedException={"type": "StreamsException"})


def test_windows_are_part_of_the_key(passes, fails):
    statements = [SOURCE.replace("'JSON'", "'JSON', WINDOW_TYPE='SESSION'"), COPY]
    window = {"window": {"start": 3, "end": 8, "type": "session"}}
    key = b64(b"a" + (8).to_bytes(8) + (3).to_bytes(8))
    outputs = [COPIED | window, {"topic": "O", "key_base64": key, "value": {"N": 1}}]
    passes(statements=statements, inputs=[ONE | window] * 2, outputs=outputs)
    assert "found a session window from 3 to 8" in fails(statements=statements, inputs=[ONE | window])


def test_routed_records_are_on_the_topic_that_they_name(passes):
    passes(
        statements=[SOURCE, "CREATE STREAM o WITH (TOPIC_COLUMN='t') AS SELECT k, n, 'to-' + k AS t FROM s;"],
        outputs=[{"topic": "to-a", "key": "a", "value": {"N": 1}}],
        emptyTopics=["O", "to-b"],
    )


@pytest.mark.parametrize(("topic", "meant"), [("app-dead-letters", "test-dead-letters"), ("o", "O")])
def test_a_router_does_not_hide_a_slip_for_a_fixed_topic(fails, topic, meant):
    router = "CREATE STREAM o WITH (TOPIC_COLUMN='t') AS SELECT k, n, 'to-' + k AS t FROM s;"
    output = fails(statements=[SOURCE, router], inputs=[BAD], outputs=None, emptyTopics=[topic])
    assert f'did you mean "{meant}"?' in output


def test_notes_and_members_that_are_switched_off_are_ignored(passes):
    passes(comments=["x"], note="x", issue=1, _outputs=[], inputs=[ONE | {"N4": 1, "comment": "x"}])


def test_the_three_files_of_ksql_test_runner(run):
    literal = {"topic": "O", "key": "z", "value": {"N": 7}}
    files = {
        "s.sql": SOURCE + COPY + "INSERT INTO s VALUES ('z', 7);",
        "in.json": {"inputs": [ONE]},
        "both.json": {"outputs": [literal, COPIED]},
        "literal.json": {"outputs": [literal | {"timestamp": 0}]},
    }
    assert run("test", "-s", "s.sql", "-i", "in.json", "-o", "both.json", files=files) == (
        "PASS s.sql\n1 passed, 0 failed\n"
    )
    run("test", "--sql-file", "s.sql", "--output-file", "literal.json")
    run("test", "--sql-file", "s.sql", "--input-file", "in.json", "--output-file", "literal.json", status=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("test", "needs cases"),
        ("test absent.json", "absent.json: No such file"),
        ("test broken", "broken/t.json, line 2: this is not JSON"),
        ("test none", "no cases were found"),
        ("test none/schema.json", 'expected {"tests": [...]}'),
        ("test nameless.json", '"name" is missing'),
        ("test t.json --filter absent", 'no case has a name that holds "absent"'),
        ("test -s s.sql", "requires"),
        ("test t.json -s s.sql -o t.json", "excludes"),
        ("test -s s.sql -o t.json", 'expected {"outputs": [...]}'),
        ("test t.json --define most", "--define takes NAME=VALUE"),
        ("check s.sql --schema-registry absent", "absent"),
        ("check s.sql -X schema.registry.url=absent", "absent"),
        ("run s.sql -X linger.ms=5", "requires --brokers"),
        ("run s.sql --config both.properties", "both.properties, line 3: a setting that is not"),
    ],
)
def test_bad_usage_names_the_cause_with_status_2(run, arguments, message):
    files = {
        "s.sql": SOURCE + COPY,
        "t.json": file_of(),
        "nameless.json": file_of(name=None),
        "broken/t.json": '{"tests": [\n}',
        "none/schema.json": {},
        "both.properties": "# both\nbasic.auth.user.info=me:hidden\nsasl.password=hidden\n",
    }
    error = run(*arguments.split(), status=2, files=files)
    assert message in error
    assert "hidden" not in error


def test_variables_and_registry_settings_on_files(run, tmp_path):
    (tmp_path / "schemas").mkdir()
    files = {
        "s.sql": SOURCE + "DEFINE more='1'; SELECT n + ${more} AS n FROM s;",
        "s.jsonl": '{"n":1}',
        "registry.properties": "# no Kafka here\r\nschema.registry.url = schemas\r\n",
    }
    arguments = ["s.sql", "--define", "more=40", "--config", "registry.properties"]
    assert run("run", *arguments, "--input", "s=s.jsonl", files=files) == '{"N":41}\n'
    run("check", *arguments)
    run("check", "s.sql", "-X", "schema.registry.url=absent", "--schema-registry", "schemas")


def test_kafka_gets_no_registry_by_default_and_only_its_own_settings(run):
    # Each of these is refused before a broker is contacted.
    on_kafka = ["--brokers", "127.0.0.1:1", "--group", "g"]
    files = {
        "avro.sql": SOURCE.replace("JSON", "AVRO") + COPY,
        "json.sql": SOURCE + COPY,
        "k.properties": "basic.auth.user.info=a:b\n\nlingr.ms=5\n",
    }
    run("check", "avro.sql", files=files)
    assert "--schema-registry" in run("run", "avro.sql", *on_kafka, status=2)
    error = run("run", "json.sql", *on_kafka, "--config", "k.properties", status=2)
    assert 'k.properties, line 3: librdkafka has no setting "lingr.ms"' in error


def test_a_named_registry_is_read_but_not_written(run, tmp_path):
    (tmp_path / "schemas").mkdir()
    files = {
        "fill.sql": SOURCE
        + "CREATE STREAM a WITH (KAFKA_TOPIC='a', VALUE_FORMAT='AVRO') AS SELECT * FROM s;",
        "s.jsonl": '{"topic":"s","payload":"{\\"n\\":1}"}',
    }
    registry = ["--schema-registry", "schemas"]
    run("run", "fill.sql", "--replay", "s.jsonl", "--capture", "out.jsonl", *registry, files=files)
    before = sorted((tmp_path / "schemas").rglob("*"))
    source = "CREATE STREAM s (k STRING KEY) WITH (KAFKA_TOPIC='a', VALUE_FORMAT='AVRO');"
    case = file_of(statements=[source, COPY], inputs=[ONE | {"topic": "a"}])
    run("test", "t.json", *registry, files={"t.json": case})
    assert sorted((tmp_path / "schemas").rglob("*")) == before
    assert 'no subject "a-value"' in run("test", "t.json", status=1)


def test_the_manuals_example_passes(run):
    page = (ROOT / "docs" / "testing.md").read_text()
    script, case = (page.split(f"```{language}\n")[1].split("```")[0] for language in ("sql", "json"))
    output = run("test", "large.json", files={"large.sql": script, "large.json": case})
    assert output == "PASS large.json: keeps large payments\n1 passed, 0 failed\n"
