"""The commands as a user meets them: arguments, messages, exit statuses and the terminal."""

import json
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "validator"
READINGS = "CREATE STREAM r (id INT KEY, v INT) WITH (KAFKA_TOPIC='r', VALUE_FORMAT='JSON');\n"


@pytest.fixture
def run(weir, tmp_path):
    def run(*arguments, status=0, stdin="", **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        done = subprocess.run([weir, *arguments], cwd=tmp_path, input=stdin, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return run


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def on_terminal(command, cwd):
    """Runs with standard output and error on a terminal, and returns what it showed."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 65536):
                shown += chunk
        except OSError:  # how Linux says that the other side closed
            os.close(ours)
    assert process.returncode == 0
    return shown.decode().replace("\r\n", "\n")


def test_the_demo_shows_each_message_with_its_fate(weir):
    shown = subprocess.run([EXAMPLE / "demo.sh", weir], capture_output=True, text=True, check=True).stdout
    fates = re.findall(r"^(valid|invalid) +(.*)$", shown, re.MULTILINE)
    assert [text for _, text in fates] == (EXAMPLE / "messages.jsonl").read_text().splitlines()
    assert [line for line, (fate, _) in enumerate(fates, 1) if fate == "valid"] == [1, 3, 6, 9]
    assert 'required field "currency" is missing' in shown


def test_require_means_an_object_with_those_fields(run, tmp_path):
    valid = ['{"a":null,"b":1}', '{ "\\u0061" : 1e999, "b" : [] }']
    invalid = ['{"a":1}', '{"A":1,"B":1}', '["a","b"]', "null", '{"a":1,"b":1} x']
    done = run("validate", "-", "-", "bad.jsonl", "--require", "a, b", stdin="\n".join(valid + invalid))
    assert done.stdout.splitlines() == valid
    assert [letter["payload"] for letter in rows((tmp_path / "bad.jsonl").read_text())] == invalid
    assert re.search(r"source INPUT_MESSAGES +7 +2 +0 +5\n +query +VALID_MESSAGES +2 +2 +0 +0\n", done.stderr)


@pytest.mark.parametrize(
    "rule", [["--require", "event,it's"], ["--schema", EXAMPLE / "message.schema.json", "--assert-formats"]]
)
def test_validate_is_the_script_that_it_prints(run, tmp_path, rule):
    arguments = ["validate", EXAMPLE / "messages.jsonl", "a/good.jsonl", "a/bad.jsonl", *rule]
    script = run(*arguments, "--print-sql").stdout
    assert not (tmp_path / "a").exists()
    run(*arguments)
    run(
        "run", "v.sql", "--input", f"messages={EXAMPLE / 'messages.jsonl'}", "--output-dir", "b", v_sql=script
    )
    for name in ("good.jsonl", "bad.jsonl"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_dead_letters_replay_with_their_keys_once_the_script_is_mended(run):
    strict = READINGS + "CREATE STREAM o AS SELECT * FROM r;"
    run("run", "s.sql", "--input", "r=-", stdin='{"id":7,"v":"high"}\n', s_sql=strict)
    mended = strict.replace("v INT", "v STRING")
    done = run("run", "t.sql", "--replay", "out/s-dead-letters.jsonl", "--output", "O=-", t_sql=mended)
    assert rows(done.stdout) == [{"ID": 7, "V": "high"}]


@pytest.mark.parametrize(
    ("columns", "value_format", "row", "expected"),
    [
        ("id INT KEY, v INT", "JSON", '{"id":3000000000,"v":2}', {"ID": 3000000000, "V": 2}),
        ("id INT KEY, v INT", "JSON", '{"id":7,"v":3000000000}', {"ID": 7, "V": 3000000000}),
        ("v INT", "KAFKA", "12345678901", {"V": 12345678901}),
    ],
)
def test_the_dead_letter_of_a_row_replays_as_a_row(run, columns, value_format, row, expected):
    script = (
        f"CREATE STREAM r ({columns}) WITH (KAFKA_TOPIC='r', VALUE_FORMAT='{value_format}'); SELECT * FROM r;"
    )
    assert run("run", "s.sql", "--input", "r=-", stdin=row, s_sql=script).stdout == ""
    mended = script.replace(" INT", " BIGINT")
    assert rows(run("run", "t.sql", "--replay", "out/s-dead-letters.jsonl", t_sql=mended).stdout) == [
        expected
    ]


def test_a_value_schema_does_not_see_a_rows_key_field(run):
    schema = '{"properties": {"v": {}}, "additionalProperties": false}'
    script = READINGS.replace("'JSON'", f"'JSON', VALUE_SCHEMA='{schema}'") + "SELECT * FROM r;"
    data = '{"id":1,"v":2}\n{"v":3,"id":4,"other":[5]}\n'
    done = run("run", "s.sql", "--input", "r=-", stdin=data, s_sql=script)
    assert rows(done.stdout) == [{"ID": 1, "V": 2}]
    assert "/other" in done.stderr


def test_a_schema_reached_by_reference_is_never_overwritten(run, tmp_path):
    (tmp_path / "a,b").mkdir()
    item = tmp_path / "a,b" / "item.json"
    item.write_text("{}")
    rule = ["--schema", "s.json", "--schema-ref", "http://x/=a,b", "--schema-ref", "http://y/=a,b"]
    run("validate", "-", "-", "bad.jsonl", *rule, stdin="1", s_json='{"$ref": "http://x/item.json"}')
    run("validate", "-", item, "bad.jsonl", *rule, stdin="1", status=2)
    assert item.read_text() == "{}"


def test_text_that_is_not_one_line_draws_a_warning(run):
    script = "CREATE STREAM r (v STRING) WITH (KAFKA_TOPIC='r', FORMAT='JSON');"
    script += "CREATE STREAM o WITH (VALUE_FORMAT='KAFKA') AS SELECT v FROM r;"
    data = '{"v":"a\\nb"}\n{"v":""}\n{"v":"c"}\n'
    done = run("run", "s.sql", "--input", "r=-", "--output", "O=-", stdin=data, s_sql=script)
    assert done.stdout == "a\nb\n\nc\n"
    assert "2 rows written as an empty line or as several" in done.stderr


def test_a_bad_record_beyond_the_limit_fails_nothing(run):
    script = READINGS + "SELECT v FROM r LIMIT 1;"
    run("run", "s.sql", "--input", "r=-", "--on-error", "fail", stdin='{"v":1}\nbad\n', s_sql=script)


def test_a_null_value_keeps_its_key_through_a_row_file(run):
    script = READINGS + "CREATE STREAM o AS SELECT * FROM r;"
    record = '{"topic":"r","key_base64":"AAAABw==","payload":null}'
    row = run("run", "s.sql", "--replay", "-", "--output", "O=-", stdin=record, s_sql=script).stdout
    assert rows(row) == [{"ID": 7, "__deleted": True}]
    [back] = rows(run("run", "s.sql", "--input", "r=-", "--capture", "-", stdin=row).stdout)
    assert (back["key"], back["payload"]) == ("\0\0\0\7", None)


def test_a_topic_takes_rows_from_a_file_and_records_from_a_query(run):
    script = READINGS + "CREATE STREAM m AS SELECT * FROM r; SELECT * FROM m;"
    files = {"s_sql": script, "r_jsonl": '{"id":1,"v":2}', "m_jsonl": '{"id":3,"v":4}'}
    done = run("run", "s.sql", "--input", "r=r.jsonl", "--input", "M=m.jsonl", **files)
    assert rows(done.stdout) == [{"ID": 1, "V": 2}, {"ID": 3, "V": 4}]
    assert "read 2 records" in done.stderr


def test_a_reader_that_leaves_ends_the_run_without_a_message(weir, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"a":1}\n' * 200_000)
    command = [weir, "validate", "in.jsonl", "-", "bad.jsonl", "--require", "a"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b'{"a":1}\n'
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1


def test_print_and_select_obey_interval_and_limit(run):
    data = "".join(f'{{"id":{n},"v":{n}}}\n' for n in range(10))
    done = run(
        "run", "s.sql", "--input", "r=-", stdin=data, s_sql="PRINT r FROM BEGINNING INTERVAL 3 LIMIT 3;"
    )
    assert [record["offset"] for record in rows(done.stdout)] == [0, 3, 6]
    done = run(
        "run", "s.sql", "--input", "r=-", stdin=data, s_sql=READINGS + "SELECT v FROM r WHERE v > 4 LIMIT 2;"
    )
    assert rows(done.stdout) == [{"V": 5}, {"V": 6}]
    assert re.search(r"SELECT FROM R +10 +2 +8 +0", done.stderr)


def test_on_error_fail_stops_with_status_1(run):
    done = run(
        "validate",
        "-",
        "-",
        "bad.jsonl",
        "--require",
        "a",
        "--on-error",
        "fail",
        status=1,
        stdin='{"a":1}\n{}\n{"a":3}\n',
    )
    assert done.stdout == '{"a":1}\n'
    assert 'line 2: required field "a" is missing' in done.stderr


def test_a_script_error_shows_line_column_caret_and_hint(run):
    done = run("check", "s.sql", status=2, s_sql=READINGS + "SELECT id, vv FROM r;\n")
    assert done.stdout == ""
    assert done.stderr == (
        "error: no column VV in R\n"
        "  s.sql:2:12\n"
        "  2 | SELECT id, vv FROM r;\n"
        "    |            ^^\n"
        '  hint: did you mean "V"?\n'
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_check_prints_the_plan_of_a_script_as_editors_save_it(run, tmp_path, encoding):
    (tmp_path / "s.sql").write_text(
        READINGS + "SELECT v FROM r WHERE v > 4", encoding=encoding, newline="\r\n"
    )
    assert run("check", "s.sql").stdout == (
        "topic r\n"
        "  stream R\n"
        "    key KAFKA (ID INT)\n"
        "    value JSON (V INT)\n"
        "    dead letters to s-dead-letters\n"
        "    query SELECT FROM R\n"
        "      where v > 4\n"
        "      select V\n"
        "      write to standard output\n"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "no command is given"),
        ("chek s.sql", 'did you mean "check"?'),
        ("run s.sql --inptu r=x", 'did you mean "--input"?'),
        ("run s.sql --input x.jsonl", "--input takes TOPIC=FILE"),
        ("run s.sql --brokers 127.0.0.1:1", "needs --group"),
        ("run s.sql --until-end", "requires --brokers"),
        ("run s.sql --workers 0", "--workers"),
        ("run absent.sql", "absent.sql: No such file"),
        ("run .", "Is a directory"),
        ("run empty.sql", "nothing to run"),
        ("check /dev/zero", "larger than the limit of 4 MiB"),
        ("validate a b c", "--require a,b,c or --schema FILE"),
        ("validate a b c --require x --schema y", "excludes"),
        ("validate a b c --schema absent.json", "absent.json: No such file"),
        ("validate a a c --require x --brokers 127.0.0.1:1 --group g", "both the input and an output"),
    ],
)
def test_bad_usage_names_the_cause_with_status_2(run, arguments, message):
    assert (
        message in run(*arguments.split(), status=2, s_sql=READINGS + "SELECT v FROM r;", empty_sql="").stderr
    )


def test_a_terminal_gets_a_table_in_which_text_stays_text(weir, tmp_path):
    (tmp_path / "s.sql").write_text(READINGS.replace("v INT", "v STRING") + "SELECT * FROM r;")
    (tmp_path / "r.jsonl").write_text('{"id":1,"v":"\\u001b[2J"}\n{"id":1000}\n')
    shown = on_terminal([weir, "run", "s.sql", "--input", "r=r.jsonl"], tmp_path)
    assert shown.startswith("ID   | V\n---- | ---------\n1    | \\u001b[2J\n1000 | null\n")
    assert "\x1b" not in shown


def test_only_a_terminal_gets_a_progress_bar(weir, run, tmp_path):
    arguments = ["validate", EXAMPLE / "messages.jsonl", "good.jsonl", "bad.jsonl", "--require", "currency"]
    assert "[########################] 100%  9 records, 3 dead letters" in on_terminal(
        [weir, *arguments], tmp_path
    )
    assert "%" not in run(*arguments).stderr
