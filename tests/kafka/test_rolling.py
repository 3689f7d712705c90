"""Two versions of a script in one group, while records flow."""

import json
import signal
from collections import defaultdict

from tests.kafka.background import repeating
from tests.kafka.witness import Record, wait_until

SOURCE = (
    "CREATE STREAM src (k STRING KEY, shop STRING, id INT) WITH (KAFKA_TOPIC='@input', VALUE_FORMAT='JSON');"
)
# It gives a result for each record, so a count that is skipped or repeated shows.
COUNTS = """CREATE TABLE counts WITH (KAFKA_TOPIC='@counts') AS
    SELECT shop, LATEST_BY_OFFSET(id) AS id, COUNT(*) AS n, {version} AS version
    FROM src WHERE {condition} GROUP BY shop;"""
DROPPED = (
    "CREATE TABLE dropped WITH (KAFKA_TOPIC='@dropped') AS SELECT shop, MAX(id) AS id FROM src GROUP BY shop;"
)
ADDED = "CREATE TABLE added WITH (KAFKA_TOPIC='@added') AS SELECT id, COUNT(*) AS n FROM src GROUP BY id;"
NEW_SOURCE = """CREATE STREAM notes (id INT) WITH (KAFKA_TOPIC='@notes', VALUE_FORMAT='JSON');
    CREATE STREAM copies WITH (KAFKA_TOPIC='@copies') AS SELECT * FROM notes;"""
FIRST = SOURCE + COUNTS.format(version=1, condition="id >= 0") + DROPPED
SECOND = SOURCE + NEW_SOURCE + ADDED + COUNTS.format(version=2, condition="id >= 0 AND shop <> 'closed'")
SHOPS = 7


def topic(app, text):
    return text.replace("@", f"{app.group}-")


def sell(app, count):
    numbers = range(app.fed, app.fed + count)
    values = {n: json.dumps({"shop": f"shop{n % SHOPS}", "id": n}).encode() for n in numbers}
    app.kafka.produce(app.input, [Record(it, b"k%d" % n, timestamp=1000) for n, it in values.items()])
    app.fed += count


def start(app, name):
    return app.start("--instance-id", name, "--state-dir", app.folder / name)


def wait_until_both_work(app):
    def both_have_partitions():
        shares = app.kafka.members(app.group).values()
        return len(shares) == 2 and min(shares) > 0

    wait_until(both_have_partitions, "both processes have partitions")
    app.wait_for_progress()


def test_a_rolling_restart_to_the_next_version_gives_each_result_once(app, kafka):
    app.create_input(4)
    for sink in ("@counts", "@added"):
        kafka.create(topic(app, sink), 4)  # weir would make them compacted, and every result must stay
    kafka.create(topic(app, "@notes"), 2)
    kafka.produce(topic(app, "@notes"), [Record(b'{"id":%d}' % n, partition=n % 2) for n in range(10)])
    app.use_script(topic(app, FIRST), "first.sql")
    with repeating(lambda: sell(app, 10), pause=0.05):
        processes = {name: start(app, name) for name in ("pod-1", "pod-0")}
        wait_until_both_work(app)
        app.use_script(topic(app, SECOND), "second.sql")
        for name in processes:
            processes[name].stop()
            processes[name] = start(app, name)
            wait_until_both_work(app)
        rolled_at = app.fed
    sell(app, 20)
    sold = app.fed
    kafka.produce(app.input, [Record(b'{"shop":"closed","id":%d}' % sold, b"k", timestamp=1000)])
    for process in processes.values():
        process.stop()
    app.run()
    assert "query ADDED is new, and group" in processes["pod-1"].log

    results = [it.json() for it in kafka.read(topic(app, "@counts"))]
    assert sorted(it["ID"] for it in results) == list(range(sold))
    assert {it["VERSION"] for it in results} == {1, 2}
    counts = defaultdict(list)
    for result in results:
        counts[result["ID"] % SHOPS].append(result["N"])
    assert all(sorted(it) == list(range(1, len(it) + 1)) for it in counts.values())

    assert sorted(it.json()["ID"] for it in kafka.read(topic(app, "@copies"))) == list(range(10))
    added = [(int.from_bytes(it.key), it.json()["N"]) for it in kafka.read(topic(app, "@added"))]
    assert len(set(added)) == len(added)
    assert {n for _, n in added} == {1}
    assert {number for number, _ in added} >= set(range(rolled_at, sold))
    assert kafka.read(topic(app, "@dead-letters")) == []


def test_an_old_process_that_wakes_up_does_not_run_beside_a_new_join(app, kafka):
    old_script = f"""{SOURCE}
        CREATE TABLE names (k STRING PRIMARY KEY, s STRING) WITH (KAFKA_TOPIC='@names', VALUE_FORMAT='JSON');
        CREATE STREAM a WITH (KAFKA_TOPIC='@a') AS SELECT * FROM src;
        CREATE TABLE b WITH (KAFKA_TOPIC='@b') AS SELECT * FROM names;"""
    join = "CREATE STREAM c WITH (KAFKA_TOPIC='@c') AS SELECT * FROM src JOIN names ON src.k = names.k;"
    app.create_input(2)
    kafka.create(topic(app, "@names"), 2)
    app.use_script(topic(app, old_script), "first.sql")
    old = app.start("-X", "session.timeout.ms=1500")
    sell(app, 2)
    app.wait_for_progress()
    old.send(signal.SIGSTOP)

    app.use_script(topic(app, old_script + join), "second.sql")
    new = app.start()
    sell(app, 2)
    app.wait_for_progress()
    old.send(signal.SIGCONT)
    assert "joins other topics" in old.wait(1).log
    new.stop()
