"""Works out a key's matches by backtracking: as the standard has them, or with Flink's deviations.

It tells which keys a known deviation touches. On all others, Flink and weir must give the same rows.
"""

import operator
from enum import Enum
from itertools import islice
from statistics import fmean

from patterns import Term

OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
AGGREGATES = {"SUM": sum, "MIN": min, "MAX": max, "AVG": fmean}


class Deviation(Enum):
    NO_GIVING_BACK = "the row after a greedy repetition must not fit it"
    FIRST_TO_END = "the match that ends first wins"
    PREV_IS_LAST = "PREV is LAST with an offset"
    HELD_AT_THE_END = "matches behind an unfinished one are lost at the end of the input"


def results(pattern, rows, deviations=(), seen=()):
    """`rows` are those of one key, in the order of their times.

    Where Flink may give any of several matches, the one among the results `seen` is taken.
    """
    start = decided = 0
    while start < len(rows):
        attempt = _Attempt(pattern, rows, start, deviations)
        choices = attempt.choices(decided)
        if not choices:
            if attempt.unfinished and not pattern.within and Deviation.HELD_AT_THE_END in deviations:
                return
            start, decided = start + 1, max(decided, attempt.reach)
            continue
        labels = next((each for each in choices if attempt.result(each) in seen), choices[0])
        yield attempt.result(labels)
        start, decided = start + _skipped(pattern.skip, labels), max(decided, start + len(labels))


def _skipped(skip, labels):
    match skip.split():
        case ["PAST", "LAST", "ROW"]:
            return len(labels)
        case ["TO", "NEXT", "ROW"]:
            return 1
        case ["TO", "FIRST", name]:
            return labels.index(name)
        case [*_, name]:
            return labels.rindex(name)


class _Attempt:
    """The matches from one row. `labels` has a letter for each row so far: the name of its variable."""

    def __init__(self, pattern, rows, start, deviations):
        self._variables = pattern.variables
        self._measures = pattern.measures
        self._rows = rows
        self._start = start
        self._deviations = deviations
        self._end = len(rows)
        if pattern.within:
            self._end = sum(row["ts"] < rows[start]["ts"] + 1000 * pattern.within for row in rows)
        self.reach = start  # how many of the key's rows it needed
        self.unfinished = False  # it wanted a row beyond the end

    def choices(self, decided):
        """The matches that may be given, if all earlier attempts end within `decided` rows of the key."""
        matches = self._matches(0, "")
        if Deviation.FIRST_TO_END not in self._deviations:
            return list(islice(matches, 1))
        # Flink queues the matches that wait for an earlier attempt by their first row alone.
        by_length = sorted(matches, key=len)
        return [each for each in by_length if len(each) <= max(len(by_length[0]), decided - self._start)]

    def result(self, labels):
        measures = {name: self._value(term, labels) for name, term in self._measures.items()}
        return {"k": self._rows[self._start]["k"], **measures}

    def _matches(self, place, labels):
        """In the standard's order of preference."""
        if place == len(self._variables):
            yield labels
            return
        variable = self._variables[place]
        count = labels.count(variable.name)
        may_leave = count >= variable.least
        if may_leave and variable.reluctant:
            yield from self._matches(place + 1, labels)
        if count < variable.most and self._fits(variable, labels):
            yield from self._matches(place, labels + variable.name)
        if may_leave and not variable.reluctant and not self._clings(variable, labels):
            yield from self._matches(place + 1, labels)

    def _clings(self, variable, labels):
        keeps_rows = Deviation.NO_GIVING_BACK in self._deviations and variable.repeats_greedily
        return keeps_rows and self._fits(variable, labels)

    def _fits(self, variable, labels):
        if self._start + len(labels) == self._end:
            self.unfinished = True
            return False
        self.reach = max(self.reach, self._start + len(labels) + 1)
        return all(self._holds(comparison, labels + variable.name) for comparison in variable.condition)

    def _holds(self, comparison, labels):
        left, right = self._value(comparison.left, labels), self._value(comparison.right, labels)
        if right is None:
            return comparison.or_null
        return left is not None and OPERATORS[comparison.operator](left, right)

    def _value(self, term, labels):
        if not isinstance(term, Term):
            return term
        places = [at for at, label in enumerate(labels, self._start) if term.variable in ("", label)]
        values = [self._rows[at].get(term.column, "*") for at in places]
        present = [value for value in values if value is not None]
        if term.function == "COUNT":
            return len(present)
        if term.function in AGGREGATES:
            return AGGREGATES[term.function](present) if present else None
        offset = int(term.function == "PREV") if term.offset is None else term.offset
        if term.function == "PREV" and Deviation.PREV_IS_LAST not in self._deviations:
            return self._rows[places[-1] - offset][term.column] if places and places[-1] >= offset else None
        if offset >= len(values):
            return None
        return values[offset] if term.function == "FIRST" else values[-1 - offset]
