"""Rows that come from a file, a pipe or INSERT ... VALUES."""

import gzip
import json
import signal
import subprocess
import time

from tests.kafka.witness import Record, wait_until

# One request for each record and little room to wait in, so that a load takes many commits in any build.
SLOWLY = ("-X", "batch.num.messages=1", "-X", "max.in.flight=1", "-X", "queue.buffering.max.messages=500")


def rows(app, count):
    """The next lines of a file, like the records of App.feed."""
    numbers = range(app.fed, app.fed + count)
    app.fed += count
    return "".join(json.dumps({"id": n} if n % 5 == 0 else {"id": n, "event": "e"}) + "\n" for n in numbers)


def use_validator(app, more=""):
    app.use_script(f"""
        SET 'weir.preserve.case'='true';
        CREATE STREAM src (id INT, event STRING NOT NULL)
          WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='JSON', DEAD_LETTER_TOPIC='{app.invalid}');
        CREATE STREAM valid WITH (KAFKA_TOPIC='{app.valid}') AS SELECT * FROM src;
        {more}""")


def load(app, path, *flags, **options):
    return app.start("--input", f"{app.input}={path}", *flags, **options)


def wait_for_commits(app, count):
    bookmarks = f"{app.group}-weir-loads"
    wait_until(
        lambda: bookmarks in app.kafka.topics() and sum(app.kafka.ends(bookmarks)) >= 2 * count,
        f"{count} commits have left a bookmark and a marker",
    )


def test_a_file_is_loaded_once_and_only_as_it_grows(app, kafka):
    use_validator(app)
    path = app.folder / "rows.jsonl"
    text = rows(app, 50)
    path.write_text(text)
    before = time.time_ns() // 1_000_000
    assert load(app, path).wait().records_read == 50
    app.assert_exactly_once()
    assert app.input not in kafka.topics()
    assert kafka.config(f"{app.group}-weir-loads")["cleanup.policy"] == "compact"
    assert all(before <= it.timestamp <= time.time() * 1000 for it in kafka.read(app.valid))
    letter = kafka.read(app.invalid)[1].json()
    assert (letter["file"], letter["line"]) == (str(path), 6)

    link = app.folder / "link.jsonl"
    link.symlink_to(path)
    assert "is already loaded" in load(app, link).wait().log

    path.write_text(text.replace('"id": 7', '"id": 8') + rows(app, 10))
    log = load(app, path).wait(1).log
    assert "has changed" in log
    assert "rename it or use another --group" in log

    app.fed = 50
    path.write_text(text + rows(app, 10))
    assert load(app, path, "--guarantee", "at-least-once").wait().records_read == 10
    packed = app.folder / "next.jsonl.gz"
    packed.write_bytes(gzip.compress(rows(app, 5).encode()))
    load(app, packed).wait()
    app.assert_exactly_once()


def test_a_load_that_is_killed_or_stopped_resumes(app):
    use_validator(app)
    path = app.folder / "rows.jsonl"
    path.write_text(rows(app, 20_000))

    killed = load(app, path, *SLOWLY)
    wait_for_commits(app, 1)
    app.freeze_in_transaction(killed, f"{app.group}-load-")
    killed.kill()

    commits = sum(app.kafka.ends(f"{app.group}-weir-loads")) // 2
    stopped = load(app, path, *SLOWLY)
    wait_for_commits(app, commits + 2)
    stopped.send(signal.SIGTERM)
    assert "run the same command again" in stopped.wait(1).log

    assert 0 < load(app, path).wait().records_read < app.fed - stopped.records_read
    app.assert_exactly_once()


def test_two_processes_load_one_file_without_duplicates(app):
    use_validator(app)
    path = app.folder / "rows.jsonl"
    path.write_text(rows(app, 12_000))
    first = load(app, path, *SLOWLY)
    wait_for_commits(app, 1)
    app.freeze_in_transaction(first, f"{app.group}-load-")
    second = load(app, path).wait()
    first.send(signal.SIGCONT)
    assert first.wait().records_read + second.records_read == app.fed
    assert second.records_read > 0
    app.assert_exactly_once()


def test_a_bad_row_stops_a_load_until_it_is_mended(app, kafka):
    use_validator(app)
    path = app.folder / "rows.csv"
    path.write_text("event,id\na,1\nb,two\nc,3\n")
    assert "line 3" in load(app, path, "--on-error", "fail").wait(1).log
    path.write_text("event,id\na,1\nb,2\nc,3\n")
    load(app, path, "--on-error", "fail").wait()
    assert [it.json()["id"] for it in kafka.read(app.valid)] == [1, 2, 3]


def test_standard_input_is_committed_as_it_comes(app, kafka):
    use_validator(app)
    process = load(app, "-", stdin=subprocess.PIPE)
    process.write(rows(app, 10))
    wait_for_commits(app, 1)
    process.write(rows(app, 10))
    wait_for_commits(app, 2)
    assert process.stop().records_read == 20
    assert "cannot resume" in process.log
    app.assert_exactly_once()


def test_later_stages_drain_and_other_topics_are_consumed(app, kafka):
    other, last = f"{app.group}-other", f"{app.group}-last"
    stages = f"""
        SET 'auto.offset.reset'='latest';
        CREATE STREAM last WITH (KAFKA_TOPIC='{last}') AS SELECT id FROM valid;"""
    use_validator(app, stages)
    path = app.folder / "rows.jsonl"
    path.write_text(rows(app, 5))
    load(app, path).wait()
    assert [it.json()["id"] for it in kafka.read(last)] == [1, 2, 3, 4]

    kafka.create(other)
    kafka.produce(other, [Record(b'{"id":100,"event":"e"}')])
    use_validator(
        app,
        f"""{stages}
        CREATE STREAM other (id INT, event STRING) WITH (KAFKA_TOPIC='{other}', VALUE_FORMAT='JSON');
        INSERT INTO valid SELECT * FROM other;""",
    )
    path.write_text(path.read_text() + rows(app, 2))
    process = load(app, path, "-X", "auto.offset.reset=earliest")
    wait_until(lambda: len(kafka.read(last)) == 6, "both inputs have passed both stages")
    process.stop()
    assert sorted(it.json()["id"] for it in kafka.read(last)) == [1, 2, 3, 4, 6, 100]


def test_literal_rows_are_written_once_for_the_group(app, kafka):
    def use(*numbers, more=""):
        inserts = "".join(f"INSERT INTO s VALUES ({number});" for number in numbers)
        app.use_script(
            f"CREATE STREAM s (n INT) WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='JSON'); {inserts} {more}"
        )

    use(1, 2, 2)
    for process in [app.start(), app.start()]:
        process.wait()
    assert [it.json()["N"] for it in kafka.read(app.input)] == [1, 2, 2]

    use(3, 2, 1, more=f"CREATE STREAM t WITH (KAFKA_TOPIC='{app.valid}') AS SELECT * FROM s;")
    assert "skipped 2 rows" in app.run().log
    assert [it.json()["N"] for it in kafka.read(app.valid)] == [1, 2, 2, 3]
    assert all(it.timestamp > 1 for it in kafka.read(app.valid))
