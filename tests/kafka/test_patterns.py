"""Patterns on Kafka: timeouts, repartitions, and state that moves, ends and outlives an edit."""

import json
import random

import pytest

from tests.kafka.ordeal import restores
from tests.kafka.witness import Record, wait_until

START = 1_700_000_000_000
HIGH, MIDDLE, LOW = 90, 40, 10
DROP = """SELECT * FROM readings MATCH_RECOGNIZE (
  PARTITION BY sensor
  MEASURES high.at_ms AS high_ms, low.at_ms AS low_ms
  ONE ROW PER MATCH SHOW TIMEOUT MATCHES
  AFTER MATCH SKIP TO NEXT ROW
  PATTERN (high FOLLOWED BY low) WITHIN 60 SECONDS
  DEFINE high AS level > 50, low AS level < 20)"""
SENSORS = [f"sensor-{n}" for n in range(40)]


def use(app, select=DROP, more=""):
    app.use_script(
        "CREATE STREAM readings (sensor STRING KEY, site STRING, level INT, at_ms BIGINT)\n"
        f"  WITH (KAFKA_TOPIC='{app.input}', VALUE_FORMAT='JSON'{more});\n"
        f"CREATE STREAM drops WITH (KAFKA_TOPIC='{app.valid}') AS {select};\n"
    )


def reading(sensor, at, level, site=None, partition=None):
    value = json.dumps({"site": site, "level": level, "at_ms": at}).encode()
    return Record(value, sensor.encode(), timestamp=START + at, partition=partition)


def report(app, *times_and_levels, sensors=SENSORS):
    """Every sensor gives these readings."""
    app.kafka.produce(app.input, [reading(it, *each) for each in times_and_levels for it in sensors])


def drops(app):
    """Each result's key, and the times of its high and of its low, which a timeout lacks."""
    assert app.kafka.read(f"{app.group}-dead-letters") == []
    rows = [((it.key or b"").decode(), it.json()) for it in app.kafka.read(app.valid)]
    return sorted((key, row["HIGH_MS"], row["LOW_MS"]) for key, row in rows)


def start(app, *flags):
    process = app.start("--workers=1", *flags)
    process.wait_for_log(" as instance ")
    return process


def test_a_timeout_fires_once_on_quiet_input(app):
    app.create_input(2)
    use(app, DROP.replace("60 SECONDS", "3 SECONDS"), ", IDLE_TIMEOUT='1 SECOND'")
    report(app, (0, HIGH), (1, LOW), (2, HIGH))
    expected = sorted((it, *times) for it in SENSORS for times in [(0, 1), (2, None)])
    process = start(app)
    wait_until(lambda: len(drops(app)) >= len(expected), "the time is up")
    process.stop()
    # No offset moved with the timeouts, and yet the changelog must know of them.
    app.run("--close", "--state-dir", app.folder / "elsewhere")
    assert drops(app) == expected
    assert {it.timestamp - START for it in app.kafka.read(app.valid)} == {1, 3002}


def test_partial_matches_and_waiting_rows_move_with_their_partition(app):
    app.create_input(2)
    use(app, more=", ALLOWED_LATENESS='10 SECONDS'")
    # The first high is a partial match. The second waits for the watermark.
    report(app, (0, HIGH), (20_000, HIGH))
    start(app, "--state-dir", app.folder / "first")
    app.wait_for_progress()

    second = start(app, "--state-dir", app.folder / "second")
    app.wait_for_members(2)
    wait_until(lambda: sum(restores(second, "the start")), "the second has rebuilt a partition's state")
    report(app, (21_000, LOW), (15_000, LOW), (40_000, MIDDLE))
    app.wait_for_progress()
    assert drops(app) == sorted((it, *times) for it in SENSORS for times in [(0, 15_000), (20_000, 21_000)])
    assert second.stop().records_read > 0


@pytest.mark.parametrize("partition_by", ["PARTITION BY site", ""], ids=["by another key", "by no key"])
def test_a_backfill_through_a_repartition_makes_no_row_late(app, partition_by):
    app.create_input(5)
    use(app, DROP.replace("PARTITION BY sensor", partition_by))
    choose = random.Random(1)
    # Six hours. The partitions differ in length, so their tasks run at different speeds. The last is empty.
    rows = [(at, choose.randrange(100), choose.choice("abc")) for at in range(0, 6 * 3_600_000, 4000)]
    places = choose.choices(range(4), weights=[40, 10, 2, 1], k=len(rows))
    app.kafka.produce(app.input, [reading(f"s{it}", *row, it) for row, it in zip(rows, places, strict=True)])
    app.run("--workers=2", "--close")

    expected, next_low = [], {}
    for at, level, site in reversed(rows):
        key = site if partition_by else ""
        if level < 20:
            next_low[key] = at
        elif level > 50:
            is_in_time = key in next_low and next_low[key] - at < 60_000
            expected.append((key, at, next_low[key] if is_in_time else None))
    assert drops(app) == sorted(expected)


def test_keys_that_have_timed_out_leave_the_changelog(app):
    app.create_input(1)
    use(app)
    sensors = [f"sensor-{n}" for n in range(2000)]

    def live_keys():
        """What the changelog would have, once compacted."""
        (changelog,) = (it for it in app.kafka.topics() if it.startswith(app.group) and "changelog" in it)
        latest = {it.key: it.value for it in app.kafka.read(changelog)}
        return [key for key, value in latest.items() if value is not None]

    report(app, (0, HIGH), (1, MIDDLE), sensors=sensors)
    app.run()
    assert sum(b"sensor-" in key for key in live_keys()) >= len(sensors)

    report(app, (70_000, MIDDLE), sensors=["sensor-last"])
    app.run()
    assert drops(app) == sorted((it, 0, None) for it in sensors)
    # The partition keeps its watermark, a counter and the names of its sources.
    left = live_keys()
    assert len(left) <= 3 and not any(b"sensor-" in key for key in left)


def test_an_edit_of_a_pattern_is_refused_but_not_one_of_its_spacing_or_of_the_select_list(app):
    app.create_input(1)
    use(app)
    report(app, (0, HIGH))
    app.run()

    for old, new in ("FOLLOWED BY low", "low"), ("level < 20", "level < 30"), ("60 SECONDS", "90 SECONDS"):
        use(app, DROP.replace(old, new))
        log = app.run(status=2).log
        assert "query DROPS has changed" in log
        assert "--query DROPS" in log

    respaced = " ".join(DROP.split()).replace("level > 50", "level>50 -- a comment\n")
    use(app, respaced.replace("*", "sensor, low_ms, high_ms, low_ms - high_ms AS took"))
    report(app, (7, LOW))
    app.run()
    assert drops(app) == sorted((it, 0, 7) for it in SENSORS)
    assert {it.json()["TOOK"] for it in app.kafka.read(app.valid)} == {7}
