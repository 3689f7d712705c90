"""The benchmark's figures count only if its data is fixed and its check can fail."""

import hashlib
import json
from functools import partial
from types import SimpleNamespace

import pytest

from bench import generate, keys, library_cost, scaling, verify


@pytest.mark.parametrize(
    "name, digest",
    [
        ("input-messages.jsonl", "8a0ecdd275c290ff"),
        ("events.jsonl", "a82810339aec1786"),
    ],
)
def test_the_data_is_the_same_everywhere(tmp_path, name, digest):
    generate.generate(tmp_path / name, 5000)
    assert hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()[:16] == digest


FIRST = '{"id":1,"reading":51,"region":"a"}'
SECOND = '{"REGION":"c","ID":3,"READING":99}'


@pytest.mark.parametrize(
    "output, complaint",
    [
        ([SECOND, FIRST], None),
        ([FIRST], "1 missing"),
        ([FIRST, SECOND, SECOND], "1 unexpected"),
        ([FIRST, SECOND.replace("99", "98")], "1 missing"),
        ([FIRST, SECOND[:-1]], "not a JSON object"),
        ([FIRST, "[]"], "not a JSON object"),
    ],
)
def test_verify_accepts_only_the_right_rows(tmp_path, output, complaint):
    events = [(1, 51, "a"), (2, 50, "b"), (3, 99, "c")]
    lines = [json.dumps({"id": id_, "value": value, "region": region}) for id_, value, region in events]
    (tmp_path / "events.jsonl").write_text("\n".join(lines))
    found = verify.expected("filter", tmp_path).differences([line.encode() for line in output])
    assert complaint in found[0] if complaint else found == []


def test_the_library_is_compared_within_turns_that_begin_with_each_program():
    order = []

    def run(name, cost):
        order.append(name)
        slowness = 1 + (len(order) - 1) // 2
        return SimpleNamespace(cpu_seconds=cost * slowness)

    programs = {"sql": partial(run, "sql", 100), "library": partial(run, "library", 101)}
    usages = library_cost.in_turns(programs, 3)
    assert order == ["sql", "library", "library", "sql", "sql", "library"]
    assert library_cost.row_of(usages["library"], usages["sql"], 1)[2:] == ["1.010 (1.010-1.010)", "MISSED"]
    assert library_cost.row_of(usages["sql"], usages["library"], 1)[2:] == ["0.990 (0.990-0.990)", "met"]
    noisy = [SimpleNamespace(cpu_seconds=it) for it in (99, 202, 306)]
    assert library_cost.row_of(noisy, usages["sql"], 1)[2:] == ["1.010 (0.990-1.020)", "level"]


@pytest.mark.parametrize("count, bounds", [(1, (1, 1)), (10, (2, 9)), (30, (10, 21)), (100, (40, 61))])
def test_the_bounds_of_a_median_are_the_sign_tests(count, bounds):
    assert library_cost.median_and_bounds(range(count, 0, -1))[1:] == bounds


def test_the_timed_answers_have_the_right_bounds(tmp_path):
    def write(name, rows):
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))

    write("events.jsonl", [{"id": 1, "value": ts % 7, "ts": ts} for ts in (60_000, 119_999, 120_000)])
    write("external_data.jsonl", [{"id": 1, "label": str(ts), "ts": ts} for ts in (0, 180_000)])
    windows = [(row["start_ms"], row["n"], row["peak"]) for row in verify.window(tmp_path)]
    assert windows == [(60_000, 2, 5), (120_000, 1, 6)]
    pairs = [(row["event_ms"], row["label"]) for row in verify.join(tmp_path)]
    assert pairs == [(60_000, "0"), (120_000, "180000")]


def readings(tmp_path, *times_and_values):
    path = tmp_path / "events.jsonl"
    path.write_text("\n".join(json.dumps({"id": 1, "ts": ts, "value": it}) for ts, it in times_and_values))
    return path


def test_rises_share_no_reading_and_reach_from_one_copy_into_the_next(tmp_path):
    source = readings(tmp_path, *enumerate([3, 4, 4, 5, 6, 7, 8, 9, 10, 1, 2]))
    assert [(row["start_ms"], row["low"], row["high"]) for row in verify.rises_in(source)] == [(2, 4, 7)]
    assert verify.count_rises(tmp_path, 3) == 5


def test_a_drop_ends_at_the_first_low_and_before_its_bound(tmp_path):
    source = readings(tmp_path, (0, 51), (1, 51), (2, 50), (3, 20), (10, 19), (11, 0))
    assert [(row["high_ms"], row["low_ms"]) for row in verify.drops_in(source, 10)] == [(1, 10)]
    assert scaling.held_rows(source, 10) == (0 + 1 + 2 + 3 + 3 + 0) / 6


def test_with_rare_lows_a_key_holds_as_many_rows_as_the_bound_has_room_for(tmp_path):
    source = tmp_path / "rare-lows.jsonl"
    generate.generate(source, 30_000)
    short, long = (scaling.held_rows(source, seconds * 1000) for seconds in (10, 100))
    assert long > 9 * short > 0


def test_every_second_series_of_one_key_is_a_match(tmp_path):
    source = tmp_path / "series.jsonl"
    scaling.write_series(source, length=10, count=4)

    def matches(within):
        return [(row["first_ms"] - generate.START_MS, row["n"]) for row in scaling.series_in(source, within)]

    assert matches(None) == [(10, 9), (30, 9)]
    assert matches(5) == [(15, 4), (35, 4)]


def test_a_later_copy_is_whole_minutes_later(tmp_path):
    generate.generate(tmp_path / "events.jsonl", 1)
    text = (tmp_path / "events.jsonl").read_bytes()
    assert json.loads(generate.later(text, 9)) == json.loads(text) | {
        "ts": generate.START_MS + 450_000 * 60_000
    }


def test_every_row_of_the_many_keys_is_checked():
    rows = [json.dumps({"ID": key, "N": n, "TOTAL": total}).encode() for key, _, n, total in keys.updates(50)]
    assert len({json.loads(row)["ID"] for row in rows}) == 50
    assert keys.first_difference(rows, 50) is None
    forgetful = [row.replace(b'"N": 2', b'"N": 1') for row in rows]
    for wrong, number in (rows[:-1], 55), (rows + rows[:1], 56), (forgetful, 51):
        assert keys.first_difference(wrong, 50).startswith(f"row {number} is")
