"""Dead letters go through a corrected script again, once, and only to the steps that rejected them."""

import json
import os
import signal
from collections import Counter

from tests.kafka.witness import Record, wait_until

# One request for each record, so that there is time to kill a process in the middle in any build.
SLOWLY = ("-X", "batch.num.messages=1", "-X", "max.in.flight=1")
FIRST_TIME = 1_700_000_000_000


def use_script(app, cents, more=""):
    """`cents` is how the amount is made of the column `amount`. The audit takes any."""
    app.use_script(f"""
        SET 'weir.preserve.case'='true';
        CREATE STREAM orders (shop STRING KEY, id INT, amount STRING)
          WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='JSON', DEAD_LETTER_TOPIC='{app.invalid}'{more});
        CREATE STREAM priced WITH (KAFKA_TOPIC='{app.valid}', ON_ERROR='DEAD_LETTER') AS
          SELECT shop, id, {cents} AS cents FROM orders;
        CREATE STREAM audit WITH (KAFKA_TOPIC='{app.group}-audit') AS SELECT shop, id FROM orders;
        CREATE TABLE totals WITH (KAFKA_TOPIC='{app.group}-totals', ON_ERROR='DEAD_LETTER') AS
          SELECT shop, SUM(id) AS ids FROM orders WHERE {cents} >= 0 GROUP BY shop;""")


STRICT = "CAST(amount AS INT)"
LENIENT = "CAST(REPLACE(amount, ' ct', '') AS INT)"


def order(number, amount):
    value = json.dumps({"id": number, "amount": amount}).encode()
    headers = (("trace", b"\xff%d" % number), ("empty", None))
    return Record(value, b"shop-%d" % (number % 7), headers, FIRST_TIME + number)


def statuses(app, *flags):
    counts = Counter()
    for words in map(str.split, app.redrive(*flags).wait().output.splitlines()):
        if words[0][0].isdigit():
            counts[words[1]] += int(words[0].replace(",", ""))
    return counts


def ids(kafka, topic):
    return sorted(record.json()["id"] for record in kafka.read(topic))


def totals(app):
    return {record.key: record.json()["ids"] for record in app.kafka.read(f"{app.group}-totals")}


def test_a_broken_producers_records_arrive_once_through_kills(app, kafka):
    count, good = 2100, 100
    entries = f"{app.group}-redrive"
    app.create_input(3)
    use_script(app, STRICT)
    orders = [order(n, str(n) if n < good else f"{n} ct") for n in range(count)]
    kafka.produce(app.input, orders)
    app.run()
    letters = 2 * (count - good)
    assert statuses(app) == {"new": letters}
    assert statuses(app, "--dry-run") == {"fail": letters}

    use_script(app, LENIENT)
    assert statuses(app, "--dry-run") == {"pass": letters // 2, "unsure": letters // 2}
    assert entries not in kafka.topics()

    sender = app.redrive("--send", *SLOWLY)
    wait_until(lambda: entries in kafka.topics() and kafka.ends(entries)[0] > 1100, "some are committed")
    app.freeze_in_transaction(sender, entries)
    sender.kill()
    sent = statuses(app)["pending"]
    assert 0 < sent < letters

    running = app.start(*SLOWLY)
    wait_until(lambda: statuses(app)["done"] == sent, "the group has taken those in")
    sender = app.redrive("--send")
    app.freeze_in_transaction(running)
    running.kill()
    assert f"sent {letters - sent:,} records" in sender.wait().log

    app.run("--workers", "2")
    assert statuses(app, "--send") == {"done": letters}
    assert app.run().records_read == 0

    output = sorted(kafka.read(app.valid), key=lambda record: record.json()["id"])
    assert [it.json() for it in output] == [{"id": n, "cents": n} for n in range(count)]
    assert [(it.key, it.headers, it.timestamp) for it in output] == [
        (it.key, it.headers, it.timestamp) for it in orders
    ]
    assert ids(kafka, f"{app.group}-audit") == list(range(count))
    assert totals(app) == {b"shop-%d" % shop: sum(range(shop, count, 7)) for shop in range(7)}
    assert sum(kafka.ends(app.input)) == count
    assert kafka.config(entries)["retention.ms"] == "-1"

    assert "dead letters are kept" in app.reset().log
    assert entries not in kafka.topics()


def test_a_second_sender_fences_the_first(app, kafka):
    entries = f"{app.group}-redrive"
    app.create_input()
    kafka.produce(app.input, [Record(b"{}")] * 3000)
    app.run()
    send = ("--topic", app.invalid, "--send")
    first = app.redrive(*send, *SLOWLY)
    app.freeze_in_transaction(first, entries)
    app.redrive(*send).wait()
    first.send(signal.SIGCONT)
    assert "run the same command again" in first.wait(1).log
    assert sorted(json.loads(it.key)["offset"] for it in kafka.read(entries)) == list(range(3000))


def test_a_record_that_fails_again_is_counted_and_can_be_mended(app, kafka):
    app.create_input()
    use_script(app, STRICT, ", DEAD_LETTER_FORMAT='ORIGINAL'")
    broken = Record(b'{"id":1,"amount":"5"', b"shop", (("h", b"v"),), FIRST_TIME)
    kafka.produce(app.input, [broken])
    at_least_once = ("--guarantee", "at-least-once")
    app.run(*at_least_once)
    for _ in range(2):
        assert statuses(app, "--send", "--max-attempts", "2")["sent"] == 1
        app.run(*at_least_once)
    assert statuses(app, "--send", "--max-attempts", "2") == {"done": 2, "refused": 1}
    assert [len(it.headers) for it in kafka.read(app.invalid)] == [7, 8, 8]

    path = app.folder / "letters.jsonl"
    app.redrive("--export", path).wait()
    letter = json.loads(path.read_text())
    assert (letter["attempts"], letter["headers"]) == (2, ["h", "v"])
    mended = json.dumps(letter | {"payload": letter["payload"] + "}"}) + "\n"
    path.write_text(mended + "{\n")
    assert "line 2" in app.redrive("--file", path, "--send").wait(2).log
    path.write_text(mended * 2)
    assert statuses(app, "--file", path, "--send") == {"sent": 1}
    assert statuses(app, "--file", path, "--send") == {"pending": 1}

    app.run("--close", *at_least_once)
    assert kafka.read(app.valid) == [Record(b'{"id":1,"cents":5}', b"shop", broken.headers, FIRST_TIME, 0)]
    assert totals(app) == {b"shop": 1}
    assert "is finished" in app.redrive("--send").wait(2).log


def test_offsets_that_another_tool_has_set_bring_no_old_entries_back(app, kafka):
    app.create_input()
    app.feed(6)
    app.run()
    path = app.folder / "letters.jsonl"
    app.redrive("--topic", app.invalid, "--export", path).wait()
    first, second = path.read_text().replace('{\\"id', '{\\"event\\":1,\\"id').splitlines()
    path.write_text(first)
    assert statuses(app, "--file", path, "--send") == {"sent": 1}
    app.run()

    kafka.commit(app.group, app.input, 6)
    path.write_text(second)
    assert "another tool has set" in app.redrive("--file", path, "--send").wait().output
    assert "another tool has set" in app.run().log
    assert statuses(app, "--file", path, "--send") == {"sent": 1}
    app.run()
    assert ids(kafka, app.valid) == list(range(6))


def test_letters_that_were_pending_when_the_offsets_were_lost_can_be_sent_again(app, kafka):
    app.create_input()
    app.feed(1)
    app.run()
    path = app.folder / "letters.jsonl"
    export = ("--topic", app.invalid, "--export", path)
    app.redrive(*export).wait()
    path.write_text(path.read_text().replace('{\\"id', '{\\"event\\":1,\\"id'))
    send = ("--file", path, "--send")
    assert statuses(app, *send) == {"sent": 1}
    kafka.delete_group(app.group)
    kafka.empty(app.input)
    assert "has no offset for" in app.run().log
    assert statuses(app, *send) == {"unknown": 1}
    assert "exported 1 letter" in app.redrive(*export[:-1], app.folder / "later.jsonl").wait().log
    assert statuses(app, *send, "--again") == {"sent": 1}
    assert statuses(app, *send, "--again") == {"pending": 1}
    app.run()
    assert statuses(app, *send, "--again") == {"done": 1}
    assert ids(kafka, app.valid) == [0]


def test_anothers_topic_with_the_name_is_left_alone(app, kafka):
    theirs = f"{app.group}-redrive"
    kafka.create(theirs)
    app.reset()
    kafka.produce(theirs, [Record(b"theirs")])
    app.create_input()
    app.feed(2)
    log = app.run().log
    assert log.count(theirs) == 1
    assert "is not used" in log
    assert "cannot take" in app.redrive("--topic", app.invalid, "--send").wait(1).log
    app.reset()
    assert [it.value for it in kafka.read(theirs)] == [b"theirs"]


def test_rows_of_different_loads_are_told_apart(app, kafka):
    use_script(app, STRICT)
    latest = app.folder / "latest.csv"
    for day in (1, 2):
        (app.folder / f"{day}.csv").write_text(f"id,shop,amount\n{day},a,1 ct\n")
        latest.unlink(missing_ok=True)
        latest.symlink_to(f"{day}.csv")
        app.start("--input", f"{app.input}={latest}").wait()
    fifo = app.folder / "pipes" / "1.csv"
    fifo.parent.mkdir()
    os.mkfifo(fifo)
    for number in (3, 4):
        load = app.start("--input", f"{app.input}={fifo}")
        fifo.write_text(f"id,shop,amount\n{number},a,1 ct\n")
        load.wait()
    use_script(app, LENIENT)
    assert statuses(app, "--query", "priced", "--send") == {"sent": 2, "refused": 2}
    app.start("--input", f"{app.input}={latest}").wait()
    assert ids(kafka, app.valid) == [2]


def test_the_rows_of_a_file_come_back_with_its_next_load(app, kafka):
    use_script(app, STRICT)
    path = app.folder / "orders.csv"
    path.write_text("id;shop;amount\n1;a;10\n2;a;20 ct\n3;b;30 ct\n")
    load = ("--input", f"{app.input}={path}")
    app.start(*load).wait()
    use_script(app, LENIENT)
    assert statuses(app, "--send") == {"sent": 4}
    assert statuses(app) == {"pending": 4}
    assert "took in 4 redriven rows" in app.start(*load).wait().log
    assert statuses(app) == {"done": 4}
    assert app.start(*load).wait().records_read == 0
    assert ids(kafka, app.valid) == ids(kafka, f"{app.group}-audit") == [1, 2, 3]
    assert totals(app) == {b"a": 3, b"b": 3}
