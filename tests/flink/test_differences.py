"""Each difference that docs/flink.md names, with the answers of both engines."""

from dataclasses import dataclass, replace

import pytest
from engines import Case, Failure
from look_back import over
from patterns import recognize


def rows(*values, seconds=None, key=1):
    """Rows 1, 2, 3 and so on of one key, a second apart unless `seconds` gives their times."""
    timed = zip(values, seconds or range(1, len(values) + 1), strict=True)
    return [{"k": key, "id": id, "v": v, "w": 0, "ts": 1000 * at} for id, (v, at) in enumerate(timed, 1)]


def edited(case, old, new):
    return replace(case, query=case.query.replace(old, new))


@dataclass(frozen=True)
class Difference:
    """A result is a row without its key: by default, the numbers of a match's first and last rows."""

    case: Case
    weir: list[tuple] | str  # or a part of its error
    flink: list[tuple] | str
    dead_letters: tuple[str, ...] = ()  # their stages


DIFFERENCES = {
    "default skip": Difference(
        recognize("a b", "b AS v > 0", rows(1, 2, 3), skip=""), weir=[(1, 2)], flink=[(1, 2), (2, 3)]
    ),
    "giving back": Difference(
        recognize("a+ b", "a AS v > 0, b AS v = 2", rows(1, 2, 0)), weir=[(1, 2)], flink=[]
    ),
    "full repetition": Difference(
        recognize("a{1,2} b", "a AS v > 0, b AS v = 2", rows(1, 1, 2, 0)), weir=[(1, 3)], flink=[]
    ),
    "greedy option": Difference(
        recognize("a b?", "a AS v = 1, b AS v = 2", rows(1, 2)), weir=[(1, 2)], flink=[(1, 1)]
    ),
    "first to end": Difference(
        recognize("a b*? c d*? e", "a AS v = 1, e AS v = c.v", rows(1, 2, 3, 3, 2)),
        weir=[(1, 5)],
        flink=[(1, 4)],
    ),
    "order of overlapping matches": Difference(
        recognize("a b*? c", "a AS v < 3, c AS v = a.v + 2", rows(1, 2, 4, 3), skip="TO NEXT ROW"),
        weir=[(2, 3), (1, 4)],
        flink=[(1, 4), (2, 3)],
    ),
    "waiting matches": Difference(
        recognize("a b*? c", "a AS v < 3, c AS v = a.v + 2", rows(1, 2, 4, 4, 4, 3), skip="TO NEXT ROW"),
        weir=[(2, 3), (1, 6)],
        flink=[(1, 6), (2, 4)],
    ),
    "optional end after a repetition": Difference(
        recognize("a+ b{0,2}?", "a AS v = 1, b AS v = 2", rows(1, 2, 0)), weir=[(1, 1)], flink=[(1, 2)]
    ),
    "end of the input": Difference(
        recognize("a b*? c", "a AS v < 3, c AS v = a.v + 2", rows(1, 2, 4)), weir=[(2, 3)], flink=[]
    ),
    "PREV of a first row": Difference(
        recognize("a", "a AS v > PREV(v)", rows(1, 2)), weir=[(2, 2)], flink=[]
    ),
    "PREV of another variable": Difference(
        recognize("a b c", "c AS PREV(b.v) = 1", rows(1, 2, 3)), weir=[(1, 3)], flink=[]
    ),
    "start anchor": Difference(
        recognize("^ a", "a AS v > 0", rows(1, 2)), weir=[(1, 1)], flink=[(1, 1), (2, 2)]
    ),
    "end anchor": Difference(
        recognize("a $", "a AS v > 0", rows(1, 2)), weir=[(2, 2)], flink=[(1, 1), (2, 2)]
    ),
    "failing condition": Difference(
        recognize("a", "a AS 1 / v > 0", rows(0, 1)), weir=[(2, 2)], flink="by zero"
    ),
    "skip to no row": Difference(
        recognize("a b? c", "a AS v = 1, b AS v = 2, c AS v = 3", rows(1, 3, 1, 2, 3), skip="TO FIRST b"),
        weir=[(3, 5)],
        flink="Could not skip to b",
        dead_letters=("pattern",),
    ),
    "skip to the first row": Difference(
        recognize("a+ b", "a AS v = 1, b AS v = 2", rows(1, 2), skip="TO LAST a"),
        weir=[],
        flink="Could not skip to first element",
        dead_letters=("pattern",),
    ),
    "average of integers": Difference(
        recognize("a b", "b AS v > 0", rows(1, 2), measures="AVG(v) AS mean"), weir=[(1.5,)], flink=[(1,)]
    ),
    "NULL key": Difference(
        recognize("a b", "b AS v > 0", rows(1, 2, key=None)),
        weir=[],
        flink=[(1, 2)],
        dead_letters=("key", "key"),
    ),
    "late row": Difference(
        recognize("a", "a AS v > 0", rows(1, 2, seconds=[5, 1])),
        weir=[(1, 1)],
        flink=[(1, 1)],
        dead_letters=("late",),
    ),
    "row at the watermark": Difference(
        replace(recognize("a b", "b AS v > 0", rows(1, 2, seconds=[5, 5])), flink_extra_millis=0),
        weir=[(1, 2)],
        flink=[],
    ),
    "ties under RANGE": Difference(
        over(
            ["SUM(v)"],
            "RANGE BETWEEN INTERVAL '5' SECOND PRECEDING AND CURRENT ROW",
            rows(1, 2, seconds=[5, 5]),
        ),
        weir=[(1, 1), (2, 3)],
        flink=[(1, 3), (2, 3)],
    ),
    "ties without a frame": Difference(
        over(["SUM(v)"], "", rows(1, 2, seconds=[5, 5])), weir=[(1, 1), (2, 3)], flink=[(1, 3), (2, 3)]
    ),
    "NULL under FIRST_VALUE": Difference(
        over(["FIRST_VALUE(v)"], "", rows(None, 2)), weir=[(1, None), (2, None)], flink=[(1, None), (2, 2)]
    ),
    "NULL under LAST_VALUE": Difference(
        over(["LAST_VALUE(v)"], "", rows(1, None)), weir=[(1, 1), (2, None)], flink=[(1, 1), (2, 1)]
    ),
    "letter case": Difference(recognize("a A", "A AS v = 2", rows(1, 2)), weir=[], flink=[(1, 2)]),
    "second sort key": Difference(
        edited(
            recognize("a b", "b AS v > 0", rows(1, 2, seconds=[5, 5])), "ORDER BY rt", "ORDER BY rt, v DESC"
        ),
        weir="only be ordered by its time",
        flink=[(2, 1)],
    ),
    "MATCH_ROWTIME": Difference(
        recognize("a", "a AS v > 0", rows(1), "CASE WHEN MATCH_ROWTIME() IS NOT NULL THEN 1 END AS timed"),
        weir="MATCH_ROWTIME",
        flink=[(1,)],
    ),
    "RANK": Difference(over(["RANK()"], "", rows(1, 2)), weir="cannot rank", flink=[(1, 1), (2, 2)]),
    "DISTINCT": Difference(
        over(["COUNT(DISTINCT v)"], "", rows(1, 1)), weir="DISTINCT", flink=[(1, 1), (2, 1)]
    ),
    "ties under LAG": Difference(
        over(["LAG(v)"], "", rows(1, 2, seconds=[5, 5])), weir=[(1, None), (2, 1)], flink=[(1, 1), (2, 1)]
    ),
}


def only_in_weir(pattern, error, weir, define="a AS v = 1, b AS v = 2", **clauses):
    return Difference(recognize(pattern, define, rows(1, 2, 1, 2), **clauses), weir=weir, flink=error)


DIFFERENCES |= {
    "alternation": only_in_weir("a | b", "branching patterns", [(1, 1), (2, 2), (3, 3), (4, 4)]),
    "group": only_in_weir("(a b){2}", "Group patterns", [(1, 4)]),
    "PERMUTE": only_in_weir("PERMUTE(b, a)", "PERMUTE", [(1, 2), (3, 4)]),
    "exclusion": only_in_weir("a {- b -}", "'{-' '-}'", [(1, 2), (3, 4)]),
    "repeated variable": only_in_weir("a b a", "must be unique", [(1, 3)]),
    "greedy end": only_in_weir("a b+", "Greedy quantifiers are not allowed as the last", [(1, 2), (3, 4)]),
    "reluctant option": only_in_weir("a?? b", "Reluctant optional", [(1, 2), (3, 4)]),
    "option after a repetition": only_in_weir("a+ x? b", "preceded by greedy", [(1, 2), (3, 4)]),
    "no lower bound": only_in_weir("a{,2} b", "should be a positive number", [(1, 2), (3, 4)]),
    "empty match": only_in_weir("a? b?", "empty matches", [(1, 2), (3, 4)]),
    "PREV of the same variable": only_in_weir(
        "a b", "physical offsets", [(1, 2), (3, 4)], "b AS v > PREV(b.v)"
    ),
    "ALL ROWS": Difference(
        edited(recognize("a b", "b AS v > 0", rows(1, 2)), "AFTER", "ALL ROWS PER MATCH AFTER"),
        weir=[(1, 1), (1, 2)],
        flink="All rows per match",
    ),
    "SUBSET": Difference(
        edited(
            recognize("a b", "b AS v > 0", rows(1, 2), "SUM(u.v) AS total"),
            "DEFINE",
            "SUBSET u = (a, b) DEFINE",
        ),
        weir=[(3,)],
        flink=[(None,)],
    ),
    "NEXT": only_in_weir("a", "physical offsets", [(1, 1), (3, 3)], "a AS v < NEXT(v)"),
    "CLASSIFIER": only_in_weir(
        "a b", "CLASSIFIER", [(1,), (1,)], measures="CASE WHEN CLASSIFIER() = 'B' THEN 1 END AS is_b"
    ),
    "MATCH_NUMBER": only_in_weir("a b", "MATCH_NUMBER", [(1,), (2,)], measures="MATCH_NUMBER() AS n"),
}


def check(case, answer, expected):
    if isinstance(expected, str):
        assert isinstance(answer, Failure) and expected in answer.message, answer
    else:
        assert not isinstance(answer, Failure), answer
        assert [tuple(row[name] for name in case.columns[1:]) for row in answer] == expected


@pytest.fixture(scope="module")
def flink_answers(in_flink):
    """Those that fail run alone, so that they take no job of others with them."""
    running = {name: each.case for name, each in DIFFERENCES.items() if not isinstance(each.flink, str)}
    answers = dict(zip(running, in_flink.answers(list(running.values())), strict=True))
    return answers | {
        name: in_flink.answers([each.case])[0] for name, each in DIFFERENCES.items() if name not in running
    }


@pytest.mark.parametrize("name", DIFFERENCES)
def test_flink(flink_answers, name):
    check(DIFFERENCES[name].case, flink_answers[name], DIFFERENCES[name].flink)


@pytest.mark.parametrize("name", DIFFERENCES)
def test_weir(in_weir, name):
    difference = DIFFERENCES[name]
    answer, dead_letters = in_weir.answer(difference.case)
    check(difference.case, answer, difference.weir)
    assert tuple(letter["stage"] for letter in dead_letters) == difference.dead_letters
