"""Row files, record files and outputs, through the program."""

import base64
import bz2
import gzip
import io
import json
import lzma
import os
import resource
import signal
import tarfile
import time
import zipfile
from pathlib import Path

import pytest
from folder import DEADLINE, Folder, next_line, validation

RECORDS = [{"id": 1, "name": "Zoë 😀"}, {"name": "no id"}, {"id": 3, "tags": [{"a": "}],"}]}]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
PRETTY = json.dumps(RECORDS, indent=2)
RECORD_LIMIT = 16 * 1024 * 1024

COPY = """
CREATE STREAM orders (id INT NOT NULL) WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON');
CREATE STREAM copy WITH (KAFKA_TOPIC='copy') AS SELECT id FROM orders;
"""
TWO_INPUTS = f"""{COPY}
CREATE STREAM refunds (id INT) WITH (KAFKA_TOPIC='refunds', VALUE_FORMAT='JSON');
CREATE STREAM undone WITH (KAFKA_TOPIC='undone') AS SELECT id FROM refunds;
"""
RAW = """
CREATE STREAM t (v BYTES) WITH (KAFKA_TOPIC='t', VALUE_FORMAT='KAFKA');
CREATE STREAM u WITH (KAFKA_TOPIC='u') AS SELECT ROWVALUE AS v FROM t;
"""


@pytest.fixture
def folder(weir, tmp_path):
    return Folder(weir, tmp_path)


def many(count):
    """Every tenth record is invalid."""
    return "".join(f'{{"{"id" if n % 10 else "no"}":{n},"pad":"{"x" * 50}"}}\n' for n in range(count))


def wait_for(condition):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def archive(kind):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w") as file:
            file.writestr("in.jsonl", LINES)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as file:
            file.addfile(tarfile.TarInfo("in.jsonl"))
    return buffer.getvalue()


# Row files

FORMS = {
    "crlf.jsonl": LINES.replace("\n", "\r\n \r\n"),
    "cr.jsonl": LINES.replace("\n", "\r"),
    "no-last-newline.jsonl": LINES.rstrip(),
    "joined.jsonl": "".join("\ufeff" + line for line in LINES.splitlines(keepends=True)),
    "utf16.jsonl": LINES.encode("utf-16"),
    "utf16-unmarked.jsonl": LINES.encode("utf-16-be"),
    "utf32.json": PRETTY.encode("utf-32"),
    "members.data": b"".join(gzip.compress(line) for line in LINES.encode().splitlines(keepends=True)),
    "lines.json": LINES,
    "one-line.json.gz": gzip.compress(json.dumps(RECORDS).encode()),
    "pretty.json": PRETTY.replace("\n", "\r\n"),
    "pretty-cr.json": PRETTY.replace("\n", "\r"),
    "pretty.txt": PRETTY,
    "spanning.jsonl": "\n".join(json.dumps(record, indent="\t") for record in RECORDS),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_records(folder, name):
    content = folder.write(name, FORMS[name]).read_bytes()
    for source in [name] if name.startswith("one-line") else [name, "-"]:
        folder.validate(source, feed=content)
        assert folder.rows("valid.jsonl") == [RECORDS[0], RECORDS[2]]
        assert [json.loads(letter["payload"]) for letter in folder.rows("invalid.jsonl")] == [RECORDS[1]]


def test_rows_keep_their_bytes_and_letters_their_place(folder):
    folder.write("in.jsonl", b'[1,2]\n\n { "id" : 1.50 } \r\n{"id":"caf\xe9"}\n')
    folder.validate("in.jsonl")
    assert folder.read("valid.jsonl") == b' { "id" : 1.50 } \n'
    array, latin = folder.rows("invalid.jsonl")
    assert array["payload"] == "[1,2]"
    assert base64.b64decode(latin["payload_base64"]) == b'{"id":"caf\xe9"}'
    assert (latin["file"], latin["line"], latin["offset"], latin["ts"]) == ("in.jsonl", 4, 2, 0)


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ('{"id":\n{"id":1}\n{"id":2}\n', [(1, '{"id":')]),
        ('[{"id":0}]\n{"id":1}\n{"id":2}\n', [(1, '[{"id":0}]')]),
        ('[\n {"id":1},\n {"id":"x},\n {"id":2}\n]', [(3, '{"id":"x}')]),
        ('[{"id":1},{"id":2},]', [(1, ",")]),
        ('[{"id":1},{"id":2}]\nthe end', [(2, "the end")]),
        ('[\n{"id":1},\n{"id":2}', [(3, None)]),
    ],
)
def test_damage_in_a_json_file_becomes_a_dead_letter(folder, text, letters):
    folder.write("in.json", text)
    folder.validate("in.json")
    assert folder.rows("valid.jsonl") == [{"id": 1}, {"id": 2}]
    assert [(letter["line"], letter["payload"]) for letter in folder.rows("invalid.jsonl")] == letters


def test_missing_commas_get_one_warning(folder):
    folder.write("in.json", '[\n {"id":1}\n {"id":2}\n {"id":3}\n]')
    _, err = folder.validate("in.json")
    assert len(folder.rows("valid.jsonl")) == 3
    assert err.count("a comma is missing") == 1 and "line 3" in err


@pytest.mark.parametrize(("name", "form"), [("in.jsonl", "{}\n{}\n{}"), ("in.json", "[{},{},{}]")])
def test_a_record_over_the_limit_is_reported_and_one_at_the_limit_passes(folder, name, form):
    largest, over = (f'{{"id":"{"x" * (size - 9)}"}}' for size in (RECORD_LIMIT, RECORD_LIMIT + 1))
    folder.write(name, form.format(largest, over, '{"id":2}'))
    folder.validate(name)
    assert [len(line) for line in folder.read("valid.jsonl").splitlines()] == [RECORD_LIMIT, 8]
    (letter,) = folder.rows("invalid.jsonl")
    assert (letter["stage"], letter["payload"]) == ("decode", None)
    assert "16,777,217 bytes" in letter["error"] and "16 MiB" in letter["error"]


UNREADABLE = {
    "cut short": gzip.compress(many(5000).encode())[:-100],
    "corrupt": gzip.compress(LINES.encode())[:-8] + bytes(8),
    "zip": archive("zip"),
    "tar": archive("tar"),
    "bzip2": bz2.compress(LINES.encode()),
    "xz": lzma.compress(LINES.encode()),
    "Avro": b"Obj\x01\x04\x14avro.codec",
    "Parquet": b"PAR1\x15\x04\x15",
    "line 1": b'[{"id":1},{"id":"x},{"id":"y"},{"id":3}]',
}


@pytest.mark.parametrize("cause", [*UNREADABLE, "folder", "No such file"])
def test_an_unreadable_input_names_the_cause_and_changes_nothing(folder, cause):
    if cause == "folder":
        (folder.path / "in.json").mkdir()
    elif cause in UNREADABLE:
        folder.write("in.json", UNREADABLE[cause])
    folder.write("valid.jsonl", "earlier\n")
    before = folder.snapshot()
    _, err = folder.validate("in.json", "valid.jsonl", "new/invalid.jsonl", status=1)
    assert cause in err and "in.json" in err
    assert folder.snapshot() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--input orders=in", "--input refunds=FILE"),
        ("--input ordres=in", 'did you mean "orders"'),
        ("--input orders=in --input orders=in", "twice"),
        ("--input orders=- --input refunds=/dev/stdin", "only once"),
        ("--replay in --output cpoy=x", 'did you mean "copy"'),
        ("--replay in --output orders=x", "does not write"),
        ("--replay in --output copy=x --output undone=./x", 'also the output for "copy"'),
        ("--replay in --capture in", "also an input"),
        ("--replay in --output copy=app.sql", "depends on"),
    ],
)
def test_flags_that_do_not_fit_the_script_are_refused(folder, arguments, message):
    folder.write("in", LINES)
    folder.write("app.sql", TWO_INPUTS)
    before = folder.snapshot()
    assert message in folder.script(TWO_INPUTS, *arguments.split(), status=2)[1]
    assert folder.snapshot() == before


def test_inputs_are_read_in_the_order_of_the_script(folder):
    folder.write("a", '{"id":1}\n')
    folder.write("b", '{"id":2}\n')
    flags = "--input refunds=b --input orders=a --output copy=- --output undone=/dev/stdout"
    assert folder.script(TWO_INPUTS, *flags.split())[0] == b'{"ID":1}\n{"ID":2}\n'


def test_a_topic_that_the_script_writes_can_have_an_input_too(folder):
    folder.write("a", '{"id":1}\n')
    folder.write("b", '{"id":2}\n')
    script = COPY + "CREATE STREAM again WITH (KAFKA_TOPIC='again') AS SELECT id FROM copy;"
    folder.script(script, "--input", "orders=a", "--input", "copy=b", "--workers", "3")
    assert folder.rows("out/again.jsonl") == [{"ID": 1}, {"ID": 2}]


# Outputs


def test_a_default_file_of_dead_letters_exists_only_if_there_are_some(folder):
    folder.write("in", LINES)
    folder.script(COPY, "--input", "orders=in")
    assert len(folder.rows("out/app-dead-letters.jsonl")) == 1
    folder.write("in", '{"id":1}')
    folder.script(COPY, "--input", "orders=in")
    assert [path.name for path in (folder.path / "out").iterdir()] == ["copy.jsonl"]
    folder.script(COPY, "--input", "orders=in", "--output", "copy=-", "--output-dir", "unused")
    assert not (folder.path / "unused").exists()


def test_text_rows_are_any_lines(folder):
    folder.write("in.json", "[\n not json\n]")
    folder.script(RAW, "--input", "t=in.json", "--output-dir", "a/b")
    assert folder.read("a/b/u.txt") == b"[\n not json\n]\n"


def test_outputs_are_compressed_by_name(folder):
    folder.write("in", many(5000))
    expected, _ = folder.validate("in", "-", "/dev/null")
    for name in ["v.gz", "v.zst"]:
        folder.validate("in", name, "/dev/null")
        assert folder.validate(name, "-", "/dev/null")[0] == expected
    assert gzip.decompress(folder.read("v.gz")) == expected
    assert folder.read("v.zst").startswith(b"\x28\xb5\x2f\xfd")


@pytest.mark.parametrize("how", ["./in", "missing/../in", "soft", "hard", "stdin", "stdout"])
def test_an_output_that_is_the_input_is_refused(folder, how):
    source = folder.write("in", LINES)
    (folder.path / "soft").symlink_to("in")
    (folder.path / "hard").hardlink_to(source)
    before = folder.snapshot()
    with source.open("a+b") as file:
        names = {"stdin": ["-", "in"], "stdout": ["in", "-"]}.get(how, ["in", how])
        _, err = folder.validate(*names, status=2, **({how: file} if how.startswith("std") else {}))
    assert "also an input" in err
    assert folder.snapshot() == before


def test_a_replaced_file_keeps_its_links_and_permissions(folder):
    folder.write("in", LINES)
    folder.write("real", "earlier\n").chmod(0o660)
    (folder.path / "valid.jsonl").symlink_to("real")
    (folder.path / "invalid.jsonl").symlink_to("new/letters")
    folder.validate("in")
    assert (len(folder.rows("real")), len(folder.rows("new/letters"))) == (2, 1)
    assert (folder.path / "real").stat().st_mode & 0o777 == 0o660
    assert (folder.path / "valid.jsonl").is_symlink()


@pytest.mark.parametrize(
    ("invalid", "limit", "cause"),
    [("/dev/full", resource.RLIM_INFINITY, "No space left"), ("invalid.jsonl", 10_000, "File too large")],
)
@pytest.mark.parametrize("count", [300, 20_000])
def test_a_full_disk_leaves_earlier_files_as_they_were(folder, invalid, limit, cause, count):
    folder.write("in", many(count))
    folder.write("valid.jsonl", "earlier\n")
    before = folder.snapshot()
    _, err = folder.validate(
        *["in", "valid.jsonl", invalid],
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert cause in err and "left as they were" in err
    assert folder.snapshot() == before


@pytest.mark.parametrize("ending", ["terminate", "close"])
def test_a_run_on_files_that_is_ended_early_changes_nothing(folder, ending):
    folder.write("in", many(20_000))
    folder.write("invalid.jsonl", "earlier\n")
    before = folder.snapshot()
    with folder.start(*validation("in", "-")) as process:
        next_line(process.stdout)  # the rest does not fit in the pipe, so weir is now held in mid-run
        if ending == "close":
            process.stdout.close()
        else:
            process.terminate()
            process.stdout.read()
        err = process.stderr.read().decode()
    assert process.returncode != 0
    assert "wrote" not in err and "Broken pipe" not in err
    assert ("stopped before the end" in err) == (ending == "terminate")
    assert folder.snapshot() == before


@pytest.mark.parametrize("workers", ["1", "4"])
def test_on_error_fail_keeps_what_came_before(folder, workers):
    good = '{"id":1}\n' * 30_000
    folder.write("in", good + "oops\n" + good + "oops\n")
    flags = ["--on-error", "fail", "--workers", workers]
    _, err = folder.validate("in", "valid.jsonl", "invalid.jsonl", *flags, status=1)
    assert "line 30001" in err
    assert folder.read("valid.jsonl") == good.encode()


def test_output_is_the_same_for_any_number_of_workers(folder):
    folder.write("in", many(30_000))
    one, *others = (folder.validate("in", "-", "-", "--workers", count)[0] for count in ["1", "2", "7"])
    assert one.count(b"\n") == 30_000
    assert all(other == one for other in others)


# Pipes


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_pipe_is_served_as_it_comes_and_a_stop_is_a_clean_finish(folder, stop):
    with folder.start(*validation("-", "-", "invalid.gz"), "--workers", "2") as process:
        for piece in [b'{"id":1}\n', b'{"id":2}\n{"id":']:
            process.stdin.write(piece)
            assert next_line(process.stdout) == piece[:9]
        process.send_signal(stop)
        assert process.wait(DEADLINE) == 0
    letter = json.loads(gzip.decompress(folder.read("invalid.gz")))
    assert letter["payload"] == '{"id":' and "stopped" in letter["error"]
    assert letter["ts"] > 0


@pytest.mark.parametrize(
    "piece", [b'{\n  "id": 1\n}\n', b'[\n  {"id": 1},\n', b'{\n{"id": 1}\n', b'{"id": 1}\r']
)
def test_the_first_record_on_a_pipe_does_not_wait_for_the_second(folder, piece):
    with folder.start(*validation("-", "-")) as process:
        process.stdin.write(piece)
        assert next_line(process.stdout) == b'{"id": 1}\n'
        process.terminate()


def test_a_failure_ends_the_run_while_the_pipe_stays_open(folder):
    with folder.start(*validation("-"), "--on-error", "fail", "--workers", "3") as process:
        process.stdin.write(b'{"id":1}\noops\n')
        assert process.wait(DEADLINE) == 1
    assert folder.rows("valid.jsonl") == [{"id": 1}]


def test_fifos_are_read_and_written_in_place(folder):
    for name in ["in", "valid"]:
        os.mkfifo(folder.path / name)
    letters = folder.write("invalid.jsonl", "earlier\n" * 100)
    with folder.start(*validation("in", "valid")) as process, (folder.path / "valid").open("rb", 0) as valid:
        with (folder.path / "in").open("wb", 0) as source:
            source.write(LINES.encode())
            assert json.loads(next_line(valid)) == RECORDS[0]
            wait_for(lambda: b"no id" in letters.read_bytes())
        assert process.wait(DEADLINE) == 0
    assert len(folder.rows("invalid.jsonl")) == 1


def test_a_pipe_that_is_not_text_changes_nothing(folder):
    folder.write("valid.jsonl", "earlier\n")
    before = folder.snapshot()
    assert "zip" in folder.validate("-", feed=archive("zip"), status=1)[1]
    assert folder.snapshot() == before


# Record files


def record_file(*records):
    return "".join((record if isinstance(record, str) else json.dumps(record)) + "\n" for record in records)


def test_a_capture_has_whole_records_counted_by_partition(folder):
    first = {"partition": 2, "ts": 17, "headers": ["h", "v", "n", None], "key": "k", "payload": "a\nb"}
    second = {"partition": 0, "ts": 0, "key_base64": "/w==", "payload_base64": "/gA="}
    third = {"partition": 2, "ts": 5, "payload": ""}
    folder.write("in", record_file(*({"topic": "t", "offset": 70, **r} for r in [first, second, third])))
    folder.script(RAW, "--replay", "in", "--capture", "capture")
    for found, sent, offset in zip(folder.rows("capture"), [first, second, third], [0, 0, 1], strict=True):
        assert found == found | sent | {"topic": "u", "offset": offset}
    assert not (folder.path / "out").exists()


def test_a_replay_accounts_for_every_line(folder):
    folder.write(
        "in",
        record_file(
            {"topic": "orders", "offset": 7, "payload": '{"id":1}'},
            '{"topic":"ord',
            {"topic": "orders", "payload": "{}"},
            {"topic": "orders", "replayable": False},
            *[{"topic": "order", "payload": "{}"}] * 3,
        ),
    )
    _, err = folder.script(COPY, "--replay", "in")
    assert folder.rows("out/copy.jsonl") == [{"ID": 1}]
    malformed, invalid = folder.rows("out/app-dead-letters.jsonl")
    assert (malformed["file"], malformed["line"], malformed["payload"]) == ("in", 2, '{"topic":"ord')
    assert invalid["offset"] == 8
    assert 'skipped 1 record (first on line 4) marked "replayable": false' in err
    assert err.count('of topic "order"') == 1 and "skipped 3 records" in err


def test_a_record_that_two_queries_rejected_replays_once(folder):
    script = "CREATE STREAM s (n INT) WITH (KAFKA_TOPIC='s', VALUE_FORMAT='JSON');" + "".join(
        f"CREATE STREAM {name} WITH (ON_ERROR='DEAD_LETTER') AS SELECT 6 / n AS n FROM s;" for name in "AB"
    )
    folder.write("in", '{"n":0}\n{"n":0}\n')
    folder.script(script, "--input", "s=in", "--output-dir", "first")
    assert len(folder.rows("first/app-dead-letters.jsonl")) == 4
    _, err = folder.script(script.replace("/", "+"), "--replay", "first/app-dead-letters.jsonl")
    assert folder.rows("out/A.jsonl") == folder.rows("out/B.jsonl") == [{"N": 6}] * 2
    assert "skipped 2 records (first on line 2) that an earlier dead letter had already fed" in err


def test_only_close_letters_for_the_same_record_are_fed_as_one(folder):
    def fed(*records):
        folder.write("in", record_file(*records))
        folder.script(COPY, "--replay", "in")
        return len(folder.rows("out/copy.jsonl"))

    unplaced = {"topic": "orders", "payload": '{"id":1}', "stage": "type"}
    letter = unplaced | {"offset": 0}
    record = {"topic": "orders", "payload": '{"id":1}', "offset": 0}
    changes = [{"partition": 1}, {"payload": '{"id":2}'}, {"key": "k"}, {"file": "a"}, {"file": "b"}]
    assert fed(letter, *(letter | change for change in changes), letter) == 6
    assert fed(record, record, unplaced, unplaced) == 4
    others = [letter | {"offset": n} for n in range(1, 10_001)]
    assert fed(letter, *others[:-1], letter, others[-1], letter) == 10_002


def test_dead_letters_replay(folder):
    folder.write("in", LINES)
    folder.script(COPY, "--input", "orders=in", "--capture", "capture", "--output-dir", "first")
    assert [record["topic"] for record in folder.rows("capture")] == ["copy", "app-dead-letters", "copy"]
    letters = str(Path("first") / "app-dead-letters.jsonl")
    out, _ = folder.script(COPY.replace(" NOT NULL", ""), "--replay", letters, "--output", "copy=-")
    assert out == b'{"ID":null}\n'


ROUTER = """
CREATE STREAM t (id INT, place STRING) WITH (KAFKA_TOPIC='t', VALUE_FORMAT='JSON');
CREATE STREAM sorted WITH (KAFKA_TOPIC='sorted', TOPIC_COLUMN='place') AS SELECT id, place FROM t;
"""


def places(*names):
    return "".join(json.dumps({"id": n, "place": name}) + "\n" for n, name in enumerate(names))


def ids(rows):
    return [row["ID"] for row in rows]


def test_routed_records_go_to_their_own_files_and_the_capture(folder):
    folder.write("in", places("eu", "us", "eu", "asia"))
    outputs = ["--output", "us=america.jsonl", "--output-dir", "out", "--capture", "all"]
    _, err = folder.script(ROUTER, "--input", "t=in", *outputs)
    assert ids(folder.rows("out/eu.jsonl")) == [0, 2]
    assert ids(folder.rows("america.jsonl")) == [1]
    assert not (folder.path / "out/us.jsonl").exists()
    captured = [(record["topic"], record["offset"]) for record in folder.rows("all")]
    assert captured == [("eu", 0), ("us", 0), ("eu", 1), ("asia", 0)]
    assert "wrote out/asia.jsonl" in err


def test_a_routed_record_cannot_overwrite_an_input(folder):
    folder.write("in.jsonl", places("in", "eu"))
    folder.script(ROUTER, "--input", "t=in.jsonl", "--output-dir", ".")
    assert folder.read("in.jsonl").decode() == places("in", "eu")
    assert ids(folder.rows("eu.jsonl")) == [1]
    [letter] = folder.rows("app-dead-letters.jsonl")
    assert "is also an input" in letter["error"]


def test_routed_files_are_staged_like_the_others(folder):
    folder.write("in.gz", gzip.compress(places(*["eu"] * 9000).encode())[:-20])
    folder.write("eu.jsonl", "earlier\n")
    _, err = folder.script(ROUTER, "--input", "t=in.gz", "--output-dir", ".", status=1)
    assert "cut short" in err
    assert folder.read("eu.jsonl") == b"earlier\n"


@pytest.mark.parametrize(("hard_limit", "cause"), [(None, "1,000"), (100, "ulimit -n")])
def test_routing_stays_within_the_limits_on_topics_and_open_files(folder, hard_limit, cause):
    folder.write("in", places(*(f"p{n}" for n in range(1003))))
    limits = (100, hard_limit or resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    folder.script(
        ROUTER, "--input", "t=in", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    )
    letters = folder.rows("out/app-dead-letters.jsonl")
    assert letters and all(cause in letter["error"] for letter in letters)
    assert len(list(folder.path.glob("out/p*.jsonl"))) + len(letters) == 1003


def test_inserted_values_need_no_input_and_come_before_one(folder):
    script = COPY + "INSERT INTO orders (id) VALUES (1); INSERT INTO orders (id) VALUES (2);"
    folder.script(script)
    assert ids(folder.rows("out/copy.jsonl")) == [1, 2]
    folder.write("in", '{"id":3}\n')
    folder.script(script, "--input", "orders=in")
    assert ids(folder.rows("out/copy.jsonl")) == [1, 2, 3]


@pytest.mark.parametrize("workers", ["1", "3"])
def test_files_are_merged_by_event_time(folder, workers):
    script = """
    CREATE STREAM a (id BIGINT) WITH (KAFKA_TOPIC='a', VALUE_FORMAT='JSON', TIMESTAMP='id');
    CREATE STREAM b (id BIGINT) WITH (KAFKA_TOPIC='b', VALUE_FORMAT='JSON', TIMESTAMP='id');
    CREATE STREAM merged WITH (KAFKA_TOPIC='merged') AS SELECT id FROM a;
    INSERT INTO merged SELECT id FROM b;
    """
    count = 30_000
    folder.write("a.jsonl", "".join(f'{{"id":{n}}}\n' for n in range(count) if n % 3) + "{}\n")
    folder.write("b.csv", "id\n" + "".join(f"{n}\n" for n in range(0, count, 3)))
    folder.script(script, "--input", "a=a.jsonl", "--input", "b=b.csv", "--workers", workers)
    assert ids(folder.rows("out/merged.jsonl")) == list(range(count))
    assert [letter["stage"] for letter in folder.rows("out/app-dead-letters.jsonl")] == ["time"]
