"""State on Kafka: repartitions, joins, time, restoring and closing."""

import json
import random
import re
import shutil
import struct
import subprocess
import time
from collections import Counter

from tests.kafka.witness import Record, wait_until

MINUTE = 60_000
# Recent enough for the default retention, and a whole number of hours.
START = (int(time.time()) // 3600 - 12) * 3_600_000


def row(value, key=None, partition=None):
    return Record(json.dumps(value).encode(), key and key.encode(), partition=partition)


def source(app, kind, name, columns, more=""):
    topic = f"kafka_topic='{app.group}-{name}'"
    return f"CREATE {kind} {name} ({columns}) WITH ({topic}, value_format='JSON', timestamp='ts'{more});\n"


def sink(app, kind, select):
    return f"CREATE {kind} result WITH (kafka_topic='{app.group}-result') AS {select};\n"


def use_clicks(app, partitions, select, more=""):
    """The clicks have no key, so grouping them takes a repartition."""
    app.kafka.create(f"{app.group}-clicks", partitions)
    clicks = source(app, "STREAM", "clicks", "page STRING, ts BIGINT", more)
    app.use_script(clicks + sink(app, "TABLE", select))


def click(app, clicks):
    """Each is a page, a time after START and a partition."""
    rows = [row({"page": page, "ts": START + at}, partition=partition) for page, at, partition in clicks]
    app.kafka.produce(f"{app.group}-clicks", rows)


def results(app):
    return app.kafka.read(f"{app.group}-result")


def counts(app):
    return {it.key.decode(): it.json()["N"] for it in results(app)}


def window_counts(app):
    """Each result as its page, the start of its window after START, and its count."""
    return sorted(
        (it.key[:-8].decode(), struct.unpack(">q", it.key[-8:])[0] - START, it.json()["N"])
        for it in results(app)
    )


def internal_topics(app, role):
    return [it for it in app.kafka.topics() if it.startswith(app.group) and it.endswith(role)]


def dead_letters(app):
    return app.kafka.read(f"{app.group}-dead-letters")


def replayed(process, origin):
    found = re.findall(rf"replayed ([\d,]+) records? from the {origin}", process.log)
    return [int(it.replace(",", "")) for it in found]


COUNT = "SELECT page, COUNT(*) AS n FROM clicks GROUP BY page"
PER_MINUTE = (
    "SELECT page, COUNT(*) AS n FROM clicks WINDOW TUMBLING (SIZE 1 MINUTE, GRACE PERIOD 0 SECONDS) "
    "GROUP BY page EMIT FINAL"
)


def test_counts_cross_a_repartition_and_a_restart_replays_only_what_its_disk_lacks(app):
    use_clicks(app, 3, COUNT)
    clicks = [(f"p{n % 20}", n, n % 3) for n in range(200)]

    def run(rounds, *flags):
        click(app, clicks)
        process = app.run(*flags)
        assert counts(app) == {f"p{n}": 10 * rounds for n in range(20)}
        return process

    run(1)
    assert len(internal_topics(app, "-repartition")) == 1
    (changelog,) = internal_topics(app, "-changelog")

    kept = run(2)
    assert (replayed(kept, "tail"), replayed(kept, "start")) == ([0, 0, 0], [])

    before = len(app.kafka.read(changelog))
    elsewhere = run(3, "--state-dir", app.folder / "elsewhere")
    assert (sum(replayed(elsewhere, "start")), replayed(elsewhere, "tail")) == (before, [])

    missed = len(app.kafka.read(changelog)) - before
    back = run(4)
    assert (sum(replayed(back, "tail")), replayed(back, "start")) == (missed, [])

    shutil.rmtree(app.folder / "state")
    before = len(app.kafka.read(changelog))
    assert sum(replayed(run(5), "start")) == before
    assert len(results(app)) == 5 * len(clicks)


def use_orders(app, order_partitions, price_partitions, more=""):
    app.kafka.create(f"{app.group}-orders", order_partitions)
    app.kafka.create(f"{app.group}-prices", price_partitions)
    select = "SELECT o.item, o.id, p.price FROM orders o LEFT JOIN prices p ON o.item = p.item"
    app.use_script(
        source(app, "STREAM", "orders", "item STRING KEY, id INT, ts BIGINT")
        + source(app, "TABLE", "prices", "item STRING PRIMARY KEY, price INT, ts BIGINT", more)
        + sink(app, "STREAM", select)
    )


def join_orders(app, numbers):
    """Gives the price of each order so far. A price is set to an order's number at the time of that order."""
    orders = [row({"id": n, "ts": START + n}, f"item{n % 7}") for n in numbers]
    prices = [row({"price": n, "ts": START + n}, f"item{n % 7}") for n in numbers]
    app.kafka.produce(f"{app.group}-orders", orders)
    app.kafka.produce(f"{app.group}-prices", prices)
    app.run("--workers", "2")
    return sorted((it.json()["ID"], it.json()["PRICE"]) for it in results(app))


def test_topics_with_equal_partitions_are_merged_by_time_where_they_are(app):
    use_orders(app, 3, 3)
    assert join_orders(app, range(2000)) == [(n, n) for n in range(2000)]
    assert internal_topics(app, "-repartition") == []


def test_no_row_overtakes_an_earlier_table_row_on_its_way_through_a_repartition(app):
    use_orders(app, 2, 3)
    join_orders(app, range(2000))
    joined = join_orders(app, range(2000, 2500))
    assert [n for n, _ in joined] == list(range(2500))
    # A later price may have come first, since earlier ones might have lain behind it.
    assert all(price >= n and price % 7 == n % 7 for n, price in joined)
    assert len(internal_topics(app, "-repartition")) == 2


def test_a_stream_that_waits_for_a_table_is_paused_and_loses_nothing(app):
    use_orders(app, 1, 1, ", load_first=true")
    script = app.folder / "script.sql"
    # A table that the script writes is awaited to its end, and an open transaction puts that off.
    raw = source(app, "TABLE", "raw", "item STRING PRIMARY KEY, price INT, ts BIGINT")
    copy = f"CREATE TABLE copy WITH (kafka_topic='{app.group}-prices') AS SELECT * FROM raw;\n"
    app.use_script(raw + copy + script.read_text())
    app.kafka.create(f"{app.group}-raw")
    app.kafka.produce(
        f"{app.group}-raw", [row({"price": 5, "ts": START + 9000}, "pin")], transaction=app.group
    )
    # More than the queues take.
    orders = [row({"id": n, "ts": START + n, "x": "x" * 100_000}, "pin") for n in range(100)]
    app.kafka.produce(f"{app.group}-orders", orders)
    process = app.start("--until-end", "--memory", "32MB", "-X", "debug=topic")
    wait_until(lambda: re.search(r"Pause \S+-orders ", process.log), "the orders are paused")
    app.kafka.end_transaction(app.group, commit=True)
    process.wait()
    assert [(it.json()["ID"], it.json()["PRICE"]) for it in results(app)] == [(n, 5) for n in range(100)]


def test_a_table_that_loads_first_joins_rows_that_are_older_than_its_own(app):
    use_orders(app, 2, 3, ", load_first=true")
    items = [f"item{n}" for n in range(30)]
    app.kafka.produce(f"{app.group}-orders", [row({"id": 1, "ts": START}, it) for it in items])
    app.kafka.produce(f"{app.group}-prices", [row({"price": 5, "ts": START + MINUTE}, it) for it in items])
    app.start()
    wait_until(lambda: f"{app.group}-result" in app.kafka.topics(), "the sink exists")
    wait_until(lambda: len(results(app)) == len(items), "every order is joined")
    assert {it.json()["PRICE"] for it in results(app)} == {5}


def test_a_backfill_makes_no_record_late_and_closes_as_on_files(app, weir):
    use_clicks(app, 8, PER_MINUTE)
    choose = random.Random(1)
    # Six hours. The partitions differ in length, so their tasks run at different speeds. The last is empty.
    clicks = [
        (f"p{choose.randrange(12)}", at, choose.choices(range(7), weights=[40, 20, 10, 5, 2, 1, 1])[0])
        for at in range(0, 360 * MINUTE, 3000)
    ]
    click(app, clicks)
    app.run("--workers", "3", "--close")
    assert dead_letters(app) == []

    file, output = app.folder / "clicks.jsonl", app.folder / "result.jsonl"
    file.write_text("".join(json.dumps({"page": page, "ts": START + at}) + "\n" for page, at, _ in clicks))
    files = ["--input", f"{app.group}-clicks={file}", "--output", f"{app.group}-result={output}"]
    subprocess.run([weir, "run", app.folder / "script.sql", *files], cwd=app.folder, check=True)
    rows = map(json.loads, output.read_text().splitlines())
    on_files = sorted((it["PAGE"], it["WINDOWSTART"] - START, it["N"]) for it in rows)
    expected = Counter((page, at - at % MINUTE) for page, at, _ in clicks)
    assert window_counts(app) == on_files == sorted((*window, n) for window, n in expected.items())


def test_open_windows_stay_in_state_until_a_later_run_closes_them(app):
    use_clicks(app, 3, PER_MINUTE)
    click(app, [("a", 1, 0), ("a", 2, 1), ("a", MINUTE, 0)])
    app.run()
    assert window_counts(app) == [("a", 0, 2)]
    click(app, [("a", MINUTE + 1, 1)])
    app.run()
    assert window_counts(app) == [("a", 0, 2)]
    # No offset has to move for this.
    app.run("--close")
    assert window_counts(app) == [("a", 0, 2), ("a", MINUTE, 2)]
    assert dead_letters(app) == []


def test_an_empty_partition_does_not_keep_windows_open_and_closed_ones_leave_the_changelog(app):
    use_clicks(app, 2, PER_MINUTE)
    click(app, [("early", 1, 0)])
    app.start()
    wait_until(lambda: internal_topics(app, "-changelog"), "the changelog exists")
    (changelog,) = internal_topics(app, "-changelog")

    def stored():
        """Whether the changelog, once compacted, would have the early window."""
        return any({it.key: it.value for it in app.kafka.read(changelog) if b"early" in it.key}.values())

    wait_until(stored, "the window is in the changelog")
    click(app, [("later", 10 * MINUTE, 0)])
    wait_until(lambda: results(app), "the window has closed")
    assert window_counts(app) == [("early", 0, 1)]
    assert not stored()


def test_an_idle_timeout_closes_the_last_window(app):
    use_clicks(app, 2, PER_MINUTE, ", idle_timeout='1 SECOND'")
    click(app, [("a", MINUTE - 2000, 0), ("a", MINUTE - 1000, 1)])
    process = app.start()
    process.wait_for_log(" as instance ")
    wait_until(lambda: results(app), "the window has closed")
    process.stop()
    assert window_counts(app) == [("a", 0, 2)]


def test_a_file_is_loaded_into_windows(app):
    use_clicks(app, 2, PER_MINUTE)
    file = app.folder / "clicks.jsonl"
    file.write_text("".join(json.dumps({"page": "a", "ts": START + n * 1000}) + "\n" for n in range(150)))
    app.run("--input", f"{app.group}-clicks={file}", "--close")
    assert window_counts(app) == [("a", 0, 60), ("a", MINUTE, 60), ("a", 2 * MINUTE, 30)]


def test_two_processes_that_see_different_ends_both_finish(app):
    app.create_input(4)
    app.use_script(
        f"CREATE STREAM s (id INT) WITH (kafka_topic='{app.input}', value_format='JSON');\n"
        + sink(
            app,
            "TABLE",
            "SELECT CAST(id % 3 AS STRING) AS k, COUNT(*) AS n FROM s GROUP BY CAST(id % 3 AS STRING)",
        )
    )
    with app.flowing():
        for process in [app.start("--until-end"), app.start("--until-end")]:
            process.wait()
    app.run()
    assert counts(app) == Counter(str(n % 3) for n in range(app.fed))
