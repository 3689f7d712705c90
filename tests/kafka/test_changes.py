"""What a group stores, what may change around it, and how it is reset."""

import hashlib
import json
import shutil

import pytest

from tests.kafka.witness import Record, wait_until

SOURCE = (
    "CREATE STREAM src (k STRING KEY, shop STRING, n INT) WITH (KAFKA_TOPIC='@input', VALUE_FORMAT='JSON');"
)
BY_KEY = "CREATE TABLE by_key WITH (KAFKA_TOPIC='@keys') AS SELECT k, SUM(n) AS total FROM src GROUP BY k;"
BY_SHOP = (
    "CREATE TABLE by_shop WITH (KAFKA_TOPIC='@shops') AS SELECT shop, SUM(n) AS total FROM src GROUP BY shop;"
)
FINAL = """CREATE TABLE minutes WITH (KAFKA_TOPIC='@minutes') AS SELECT shop, SUM(n) AS total FROM src
    WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY shop EMIT FINAL;"""
COPY = "CREATE STREAM copied WITH (KAFKA_TOPIC='@copy') AS SELECT * FROM src;"
NAMES = (
    "CREATE TABLE names (k STRING PRIMARY KEY, name STRING) WITH (KAFKA_TOPIC='@names', VALUE_FORMAT='JSON');"
)
GLOBAL_NAMES = NAMES.replace("'JSON'", "'JSON', GLOBAL=true")
NAMED = """CREATE STREAM named WITH (KAFKA_TOPIC='@named') AS
    SELECT src.k AS k, n, name FROM src LEFT JOIN names ON src.k = names.k;"""
SHORT_SESSION = ("-X", "session.timeout.ms=1500")


class Shop:
    """An App whose scripts and topic names have `@` for a prefix of their own."""

    def __init__(self, app):
        self.app = app
        self.kafka = app.kafka
        self.manifest = f"{app.group}-weir-queries"
        app.create_input(2)

    def topic(self, text):
        return text.replace("@", f"{self.app.group}-")

    def use(self, *statements):
        self.app.use_script(self.topic("\n".join([SOURCE, *statements])))

    def sell(self, n, timestamp=None):
        """One record for each of the keys a and d, which lie in different partitions."""
        value = json.dumps({"shop": "x", "n": n}).encode()
        self.kafka.produce(self.app.input, [Record(value, key, timestamp=timestamp) for key in (b"a", b"d")])

    def name(self, **names):
        records = [
            Record(name and json.dumps({"name": name}).encode(), key.encode(), timestamp=1)
            for key, name in names.items()
        ]
        self.kafka.produce(self.topic("@names"), records)

    def totals(self, topic):
        return {it.key.decode(): it.json()["TOTAL"] for it in self.kafka.read(self.topic(topic))}

    def records(self):
        latest = {it.key.decode(): it for it in self.kafka.read(self.manifest)}
        return {key: it.json() for key, it in latest.items() if it.value}

    def internal(self, query, kind):
        (topic,) = self.records()[f"query/{query}"][kind]
        return topic

    def topics(self):
        return {it for it in self.kafka.topics() if it.startswith(self.app.group)}


@pytest.fixture
def shop(app):
    return Shop(app)


def test_topics_are_created_to_suit_and_repartition_topics_are_purged(app, kafka, shop):
    shop.use(BY_KEY, BY_SHOP, FINAL)
    shop.sell(1, timestamp=1000)
    assert kafka.ends(app.input) == [1, 1]
    app.run()
    assert shop.totals("@shops") == {"x": 2}

    assert kafka.config(shop.topic("@shops"))["cleanup.policy"] == "compact"
    assert kafka.config(shop.topic("@minutes"))["cleanup.policy"] == "compact,delete"
    assert len(kafka.ends(shop.topic("@shops"))) == 2
    records = shop.records()
    assert records.keys() == {"query/BY_KEY", "query/BY_SHOP", "query/MINUTES"}
    assert records["query/BY_KEY"]["repartitions"] == {}
    assert records["query/BY_KEY"]["sources"] == {app.input: 2}
    listed = {topic for it in records.values() for topic in it["changelogs"] | it["repartitions"]}
    external = {shop.topic(f"@{it}") for it in ("input", "keys", "shops", "minutes", "dead-letters")}
    assert shop.topics() == listed | external | {shop.manifest}

    changelog, repartition = (shop.internal("MINUTES", it) for it in ("changelogs", "repartitions"))
    assert kafka.config(changelog)["cleanup.policy"] == "compact"
    assert min(it.timestamp for it in kafka.read(changelog)) > 1_600_000_000_000
    config = kafka.config(repartition)
    assert (config["cleanup.policy"], config["retention.ms"]) == ("delete", "-1")
    assert config["segment.bytes"] == str(50 << 20)
    assert int(config["max.message.bytes"]) > int(kafka.config(app.input)["max.message.bytes"])
    assert sum(kafka.starts(repartition)) >= 2


def test_edits_keep_state_or_are_refused_with_the_way_out(app, kafka, shop):
    shop.use(COPY)
    shop.sell(1)
    app.run()
    assert shop.manifest not in shop.topics()
    assert not list((app.folder / "state").rglob("state-*"))

    shop.use(COPY, BY_SHOP)
    shop.sell(2)
    app.run()
    shop.use(BY_KEY, BY_SHOP.replace("GROUP BY", "WHERE n < 100 GROUP BY"), COPY)
    shop.sell(100)
    shop.sell(4)
    app.run()
    assert shop.totals("@shops") == {"x": 12}
    assert shop.totals("@keys") == {"a": 104, "d": 104}

    before = shop.topics()
    shop.use(BY_KEY, BY_SHOP.replace("SUM", "MAX"), FINAL)
    log = app.run(status=2).log
    assert "query BY_SHOP has changed" in log
    assert log.index("SUM") < log.index("MAX")
    assert f"weir reset --brokers {app.brokers} --group {app.group} --query BY_SHOP" in log
    assert shop.topics() == before

    assert "BY_KEY, BY_SHOP" in app.reset("--query", "by_chop", status=2).log
    gone = {shop.internal("BY_SHOP", kind) for kind in ("changelogs", "repartitions")}
    log = app.reset("--query", "by_shop").log
    assert all(f'deleted topic "{it}"' in log for it in gone)
    assert shop.topics() == before - gone
    assert "nothing to delete" in app.reset("--query", "BY_SHOP", app.folder / "script.sql").log

    shop.use(BY_KEY, BY_SHOP.replace("SUM", "MAX"))
    shop.sell(3)
    app.run()
    assert shop.totals("@shops") == {"x": 3}
    assert shop.totals("@keys") == {"a": 107, "d": 107}
    assert len(kafka.read(shop.topic("@copy"))) == 8

    shop.use(COPY)
    log = app.run().log
    assert "--query BY_KEY" in log
    assert "--query BY_SHOP" in log


def test_a_reset_group_starts_afresh_and_keeps_what_is_not_its_own(app, kafka, shop):
    assert "nothing to delete" in app.reset().log
    neighbour = shop.topic("@2-BY_SHOP-changelog")
    kafka.create(neighbour)
    shop.use(BY_SHOP, "INSERT INTO src (k, shop, n) VALUES ('a', 'y', 5);")
    shop.sell(1)
    elsewhere = ("--state-dir", app.folder / "elsewhere")
    process = app.start(*elsewhere, *SHORT_SESSION)
    process.wait_for_log(" as instance ")
    wait_until(lambda: shop.totals("@shops") == {"x": 2, "y": 5}, "the totals are there")
    assert "is running" in app.reset(*SHORT_SESSION, status=1).log

    process.kill()
    kafka.delete(shop.internal("BY_SHOP", "changelogs"))  # as an interrupted reset leaves it
    app.reset()
    assert shop.topics() == {app.input, neighbour, shop.topic("@shops"), shop.topic("@dead-letters")}
    assert kafka.committed(app.group, app.input) == [None, None]

    # The state that this reset could not know of is not used again.
    app.run(*elsewhere)
    assert shop.totals("@shops") == {"x": 2, "y": 10}
    store = app.folder / "elsewhere" / "state" / app.group
    assert store.exists()
    app.reset(*elsewhere)
    assert not store.exists()
    assert "nothing to delete" in app.reset(*elsewhere).log


def test_of_two_scripts_that_start_together_one_is_refused(app, shop):
    shop.sell(3)
    shop.sell(4)
    processes = {}
    for function in ("SUM", "MAX"):
        app.use_script(shop.topic(SOURCE + BY_SHOP.replace("SUM", function)), f"{function}.sql")
        processes[function] = app.start("--until-end")
    wait_until(lambda: not any(it.running for it in processes.values()), "both have ended")
    winner, loser = ("SUM", "MAX") if "has changed" in processes["MAX"].log else ("MAX", "SUM")
    processes[winner].wait()
    processes[loser].wait(2)
    assert winner in shop.records()["query/BY_SHOP"]["signature"]
    assert shop.totals("@shops") == {"x": {"SUM": 14, "MAX": 4}[winner]}


def test_a_state_folder_is_for_one_process_and_is_rebuilt_if_spoiled(app, shop):
    folder = app.folder / "kept"
    shop.use(BY_KEY)
    shop.sell(1)
    process = app.start("--state-dir", folder)
    app.wait_for_progress()
    log = app.run("--state-dir", folder, status=1).log
    assert str(folder) in log
    assert "in use by another process" in log
    process.stop()

    for file in (folder / "state" / app.group).rglob("*"):
        if file.is_file():
            file.write_bytes(b"\xa5" * 100)
    shop.sell(1)
    assert "corrupt" in app.run("--state-dir", folder).log
    assert shop.totals("@keys") == {"a": 2, "d": 2}

    shutil.rmtree(folder)
    shop.sell(1)
    app.run("--state-dir", folder)
    assert shop.totals("@keys") == {"a": 3, "d": 3}


def test_corruption_that_a_worker_meets_is_mended_within_the_run(app, shop):
    shops = [hashlib.sha256(bytes(n)).hexdigest() for n in range(3000)]
    shop.use(BY_SHOP)

    def load(name):
        rows = app.folder / name
        rows.write_text("".join(json.dumps({"shop": it, "n": 1}) + "\n" for it in shops))
        return app.run("--input", f"{app.input}={rows}", "--memory", "16MB").log

    load("first.jsonl")
    load("second.jsonl")
    # Opening the folder reads only the ends of its files.
    for file in (app.folder / "state").rglob("*.sst"):
        data = bytearray(file.read_bytes())
        if len(data) > 50_000:
            data[len(data) // 2] ^= 0xFF
            file.write_bytes(data)
    for file in (app.folder / "state").rglob("*.log"):
        file.write_bytes(b"")  # or the latest totals would come from there
    log = load("third.jsonl")
    assert "rebuilding the state from the changelogs" in log
    assert shop.totals("@shops") == dict.fromkeys(shops, 3)


def test_a_changed_partition_count_stops_weir_while_running_and_at_start(app, kafka, shop):
    shop.use(BY_KEY)
    shop.sell(1)
    process = app.start()
    app.wait_for_progress()
    kafka.grow(app.input, 3)
    cause = f'partition count of topic "{app.input}" has changed from 2 to 3'
    assert cause in process.wait(1).log
    assert cause in app.run(status=1).log

    app.reset("--query", "BY_KEY")
    shop.sell(5)
    app.run()
    assert shop.totals("@keys") == {"a": 5, "d": 5}


def test_damage_to_what_the_group_has_stored_stops_weir(app, kafka, shop):
    shop.use(BY_KEY)
    shop.sell(1)
    app.run()
    changelog = shop.internal("BY_KEY", "changelogs")
    kept = Record(json.dumps(shop.records()["query/BY_KEY"]).encode(), b"query/BY_KEY")

    kafka.configure(changelog, "cleanup.policy", "delete")
    assert "cleanup.policy=delete, which would lose state" in app.run(status=1).log
    kafka.produce(shop.manifest, [Record(b'{"version":2}', kept.key)])
    assert "newer weir" in app.run(status=1).log
    kafka.produce(shop.manifest, [Record(None, kept.key)])
    assert "does not account for" in app.run(status=1).log
    kafka.produce(shop.manifest, [kept])
    kafka.delete_group(app.group)
    assert "but no offsets" in app.run(status=1).log
    kafka.delete(changelog)
    assert f'changelog topic "{changelog}" of query BY_KEY is missing' in app.run(status=1).log
    kafka.create(changelog, 5, {"cleanup.policy": "compact"})
    assert "has 5 partitions" in app.run(status=1).log
    assert shop.totals("@keys") == {"a": 1, "d": 1}


def test_closing_finishes_the_group_even_if_it_is_interrupted(app, kafka, shop):
    minutes = shop.topic("@minutes")
    shop.use(FINAL)
    shop.sell(1, timestamp=1000)
    assert "--until-end" in app.start("--close").wait(2).log
    app.run()
    assert kafka.read(minutes) == []

    # An open transaction in the input keeps the run from its end.
    late = Record(b'{"shop":"x","n":5}', b"a", timestamp=2000)
    kafka.produce(app.input, [late], transaction=app.group)
    process = app.start("--until-end", "--close")
    process.wait_for_log(" as instance ")
    process.kill()
    kafka.end_transaction(app.group, commit=True)
    assert "is being closed" in app.run(status=2).log

    app.run("--close")
    assert "already finished" in app.run("--close").log
    assert "is finished" in app.run(status=2).log
    shop.sell(1)
    assert "unread records" in app.run("--close", status=2).log
    assert [it.json()["TOTAL"] for it in kafka.read(minutes)] == [7]


def test_a_closed_load_can_be_repeated_but_not_extended(app, shop):
    rows = app.folder / "rows.jsonl"
    row = '{"k":"a","shop":"x","n":2}\n'
    rows.write_text(row * 3)
    flags = ("--close", "--input", f"{app.input}={rows}")
    shop.use(BY_SHOP, "INSERT INTO src (k, shop, n) VALUES ('a', 'y', 5);")
    assert "the script also writes to it" in app.run(*flags, status=2).log

    shop.use(BY_SHOP)
    app.run(*flags)
    assert "already loaded" in app.run(*flags).log
    rows.write_text(row * 4)
    assert "new rows to load" in app.run(*flags, status=2).log
    assert shop.totals("@shops") == {"x": 6}


def test_a_new_join_waits_for_the_old_script_and_warns_of_rows_it_will_miss(app, kafka, shop):
    kafka.create(shop.topic("@names"), 2)
    shop.name(a="Ann")
    copy = "CREATE TABLE names_copy WITH (KAFKA_TOPIC='@names-copy') AS SELECT * FROM names;"
    shop.use(NAMES, copy, COPY)
    shop.sell(1)
    old = app.start()
    wait_until(lambda: any(kafka.committed(app.group, shop.topic("@names"))), "the table is read")
    app.wait_for_progress()

    shop.use(NAMES, copy, COPY, NAMED)
    assert "stop every process" in app.run(*SHORT_SESSION, status=1).log
    old.stop()
    shop.name(d="Dan")
    shop.sell(2)
    assert "query NAMED is new" in app.run().log
    assert {it.key: it.json()["NAME"] for it in kafka.read(shop.topic("@named"))} == {b"a": None, b"d": "Dan"}
    assert len(kafka.read(shop.topic("@copy"))) == 4


def test_a_global_table_is_read_whole_before_the_stream_and_then_followed(app, kafka, shop):
    names = shop.topic("@names")
    kafka.create(names, 5)
    shop.sell(1)
    shop.name(a="Old", d="Dan")
    shop.name(a="Ann")
    kafka.produce(names, [Record(b'{"name":"Never"}', b"a")], transaction=app.group)
    kafka.end_transaction(app.group, commit=False)
    shop.use(GLOBAL_NAMES, NAMED)
    rows = app.folder / "names.jsonl"
    rows.write_text("")
    assert "GLOBAL" in app.run("--input", f"{names}={rows}", status=2).log

    def latest():
        app.wait_for_progress()
        return {it.key: it.json()["NAME"] for it in kafka.read(shop.topic("@named"))}

    process = app.start("--workers", "2")
    assert latest() == {b"a": "Ann", b"d": "Dan"}
    shop.name(a=None, d="Dee")
    wait_until(lambda: shop.sell(2) or latest() == {b"a": None, b"d": "Dee"}, "the changes have arrived")
    kafka.grow(names, 6)
    assert "start weir again" in process.wait(1).log
    shop.sell(3)
    app.run()
    assert latest() == {b"a": None, b"d": "Dee"}
