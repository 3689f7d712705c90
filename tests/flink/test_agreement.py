"""Flink and weir give the same rows, except where a deviation of Flink that model.py knows explains it."""

import os
from collections import Counter
from dataclasses import replace
from operator import itemgetter
from random import Random

import model
import pytest
from engines import Failure
from look_back import random_look_back
from model import Deviation
from patterns import random_pattern, random_rows, recognize

FIRST_SEED = int(os.environ.get("WEIR_FLINK_SEED", 0))
PATTERN_COUNT = int(os.environ.get("WEIR_FLINK_CASES", 50))
PATTERN_SEEDS = range(FIRST_SEED, FIRST_SEED + PATTERN_COUNT)
LOOK_BACK_SEEDS = range(FIRST_SEED, FIRST_SEED + max(1, PATTERN_COUNT // 3))

ROWS = random_rows(Random(1), lateness=3, count=600)
# Each key ends with a fall, so that Flink sees the end of the last rise.
ROWS_AND_FALLS = ROWS + [{"k": k, "id": 600 + k, "v": 0, "w": 0, "ts": 2_000_000} for k in range(6)]


def spelled(in_weir, in_flink, rows=ROWS, **clauses):
    """Each spelling is a pattern, its definitions and its measures."""
    ours, theirs = (
        recognize(pattern, define, rows, measures, lateness=3, **clauses)
        for pattern, define, measures in (in_weir, in_flink)
    )
    return replace(ours, flink_query=theirs.query)


ENDS = "a.id AS first_id, b.id AS last_id"
DROP = "a AS a.v > 6, b AS b.v < 2"
V_MEASURES = "a.id AS first_id, LAST(down.v) AS bottom, LAST(up.id) AS last_id, COUNT(down.v) AS falls"
WHOLE_STREAM = recognize(
    "a b{2}", "a AS k = 1, b AS v > a.v", ROWS, "a.k AS key_of_a, SUM(b.v * b.w) AS total", lateness=3
)
WRITTEN = {
    "three rises": spelled(
        ("a up{3}", "up AS up.v > PREV(up.v)", "a.id AS first_id, a.v AS low, LAST(up.v) AS high"),
        (
            "a b c d",
            "b AS b.v > a.v, c AS c.v > b.v, d AS d.v > c.v",
            "a.id AS first_id, a.v AS low, d.v AS high",
        ),
    ),
    "FOLLOWED BY as a greedy gap": spelled(
        ("a FOLLOWED BY b", DROP, ENDS),
        ("a x* b", f"{DROP}, x AS x.v >= 2", ENDS),
        skip="TO NEXT ROW",
        within=10,
    ),
    "FOLLOWED BY as a reluctant gap": spelled(
        ("a FOLLOWED BY b", DROP, ENDS), ("a x*? b", DROP, ENDS), within=10
    ),
    "NOT FOLLOWED BY in the middle": spelled(
        ("a NOT FOLLOWED BY n FOLLOWED BY b", f"{DROP}, n AS n.v = 5", ENDS),
        ("a x*? b", f"{DROP}, x AS x.v <> 5", ENDS),
        within=20,
    ),
    "V shape": spelled(
        ("a down+ up+", "down AS down.v < PREV(down.v), up AS up.v > PREV(up.v)", V_MEASURES),
        ("a down+ up+ x", "down AS v < LAST(v, 1), up AS v > LAST(v, 1), x AS v <= LAST(v, 1)", V_MEASURES),
        ROWS_AND_FALLS,
        skip="TO LAST up",
    ),
    "failures and then a success": recognize(
        "failure{3,} success",
        "failure AS w > 0, success AS w = 0",
        ROWS,
        "FIRST(failure.id) AS first_id, COUNT(failure.id) AS tries, success.ts - FIRST(failure.ts) AS took",
        within=12,
        lateness=3,
    ),
    "no PARTITION BY": replace(
        WHOLE_STREAM,
        query=WHOLE_STREAM.query.replace("PARTITION BY k ", "").replace("SELECT k, ", "SELECT "),
        columns=WHOLE_STREAM.columns[1:],
    ),
}


def in_order(case, rows):
    """Under SKIP TO NEXT ROW weir gives each match as soon as it is certain, and Flink by its first row."""
    return sorted(rows, key=lambda row: (row["k"], row["first_id"])) if "TO NEXT ROW" in case.query else rows


def both_answers(in_flink, in_weir, cases):
    for case, theirs in zip(cases, in_flink.answers(cases), strict=True):
        assert not isinstance(theirs, Failure), f"{theirs}\n{case}"
        ours, dead_letters = in_weir.answer(case)
        assert not isinstance(ours, Failure), f"{ours}\n{case}"
        assert not dead_letters, case
        yield in_order(case, ours), in_order(case, theirs)


@pytest.fixture(scope="module")
def written_answers(in_flink, in_weir):
    return dict(zip(WRITTEN, both_answers(in_flink, in_weir, list(WRITTEN.values())), strict=True))


@pytest.mark.parametrize("name", WRITTEN)
def test_well_known_pattern(written_answers, name):
    ours, theirs = written_answers[name]
    assert ours == theirs
    assert len(ours) >= 5


def seeded_pattern(seed):
    random = Random(seed)
    pattern, lateness = random_pattern(random), random.choice([0, 2, 5])
    return pattern, pattern.case(random_rows(random, lateness, nulls=random.choice([0, 0, 0.1])), lateness)


def judge(pattern, case, key, ours, theirs):
    """Checks the answers for one key, and returns whether they are the same."""
    rows = sorted((row for row in case.rows if row["k"] == key), key=lambda row: row["ts"])
    standard = in_order(case, list(model.results(pattern, rows)))
    assert ours == standard, f"weir departs from the standard for key {key}; Flink gives {theirs}"
    if theirs != ours:
        explained = in_order(case, list(model.results(pattern, rows, set(Deviation), seen=theirs)))
        assert theirs == explained, f"Flink differs for key {key} in no known way; weir gives {ours}"
    return theirs == ours


def test_random_patterns(in_flink, in_weir, capsys):
    patterns, cases = zip(*map(seeded_pattern, PATTERN_SEEDS), strict=True)
    answers = both_answers(in_flink, in_weir, cases)
    tally = Counter()
    for seed, pattern, case, (ours, theirs) in zip(PATTERN_SEEDS, patterns, cases, answers, strict=True):
        tally["queries with matches"] += bool(ours)
        tally["queries that agree"] += ours == theirs
        for key in {row["k"] for row in case.rows}:
            own, other = ([row for row in rows if row["k"] == key] for rows in (ours, theirs))
            try:
                is_same = judge(pattern, case, key, own, other)
            except AssertionError as error:
                error.add_note(f"WEIR_FLINK_SEED={seed} WEIR_FLINK_CASES=1 repeats it:\n{case.query}")
                raise
            tally["keys that agree" if is_same else "keys with a known deviation"] += 1
            tally["equal matches"] += len(own) * is_same
    with capsys.disabled():
        print(f"\n{len(cases)} patterns:", ", ".join(f"{count} {what}" for what, count in tally.items()))
    if len(cases) >= 50:  # fewer say little about the generator
        assert tally["queries with matches"] > 0.7 * len(cases)
        assert tally["keys that agree"] > 1.5 * tally["keys with a known deviation"]
        assert tally["equal matches"] > 10 * len(cases)


def test_random_look_back(in_flink, in_weir, capsys):
    cases = [random_look_back(Random(seed)) for seed in LOOK_BACK_SEEDS]
    equal_rows = 0
    for seed, case, (ours, theirs) in zip(
        LOOK_BACK_SEEDS, cases, both_answers(in_flink, in_weir, cases), strict=True
    ):
        assert ours, case
        # Partitions within a key need not keep their order.
        assert sorted(ours, key=itemgetter("id")) == sorted(theirs, key=itemgetter("id")), (
            f"WEIR_FLINK_SEED={seed} WEIR_FLINK_CASES=1 repeats it:\n{case.query}"
        )
        equal_rows += len(ours)
    with capsys.disabled():
        print(f"\n{len(cases)} queries with OVER: {equal_rows} equal rows")
