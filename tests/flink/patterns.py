"""The MATCH_RECOGNIZE queries that Flink accepts, as data, and a seeded source of them and their input."""

import re
from dataclasses import dataclass
from math import inf

from engines import Case

QUANTIFIERS = {
    "": (1, 1),
    "?": (0, 1),
    "*": (0, inf),
    "+": (1, inf),
    "{2}": (2, 2),
    "{2,}": (2, inf),
    "{1,3}": (1, 3),
    "{2,4}": (2, 4),
    "{0,2}": (0, 2),
}
FUNCTIONS = ["", "FIRST", "FIRST", "LAST", "LAST", "SUM", "COUNT", "MIN", "MAX", "AVG"]


@dataclass(frozen=True)
class Term:
    function: str  # "" for a bare column
    variable: str = ""  # "" for every row of the match
    column: str = "v"
    offset: int | None = None

    def __str__(self):
        column = f"{self.variable}.{self.column}" if self.variable else self.column
        if self.function == "AVG":
            return f"AVG(CAST({column} AS DOUBLE))"  # Flink's average of integers is an integer
        offset = "" if self.offset is None else f", {self.offset}"
        return f"{self.function}({column}{offset})" if self.function else column


@dataclass(frozen=True)
class Comparison:
    left: Term
    operator: str
    right: Term | int
    or_null: bool = False  # also true where `right` is NULL

    def __str__(self):
        text = f"{self.left} {self.operator} {self.right}"
        return f"({self.right} IS NULL OR {text})" if self.or_null else text


@dataclass(frozen=True)
class Variable:
    name: str
    quantifier: str  # a key of QUANTIFIERS
    reluctant: bool
    condition: tuple[Comparison, ...]  # all must hold

    @property
    def least(self):
        return QUANTIFIERS[self.quantifier][0]

    @property
    def most(self):
        return QUANTIFIERS[self.quantifier][1]

    @property
    def repeats_greedily(self):
        return self.least != self.most and self.most > 1 and not self.reluctant

    def __str__(self):
        return self.name + self.quantifier + "?" * self.reluctant


@dataclass(frozen=True)
class Pattern:
    variables: tuple[Variable, ...]
    measures: dict[str, Term]
    skip: str  # the words after AFTER MATCH SKIP
    within: int | None  # in seconds

    def case(self, rows, lateness):
        measures = ", ".join(f"{term} AS {name}" for name, term in self.measures.items())
        defined = [variable for variable in self.variables if variable.condition]
        return recognize(
            " ".join(map(str, self.variables)),
            ", ".join(f"{each.name} AS {' AND '.join(map(str, each.condition))}" for each in defined),
            rows,
            measures=measures,
            skip=self.skip,
            within=self.within,
            lateness=lateness,
        )


def recognize(
    pattern,
    define,
    rows,
    measures="FIRST(id) AS first_id, LAST(id) AS last_id",
    skip="PAST LAST ROW",
    within=None,
    lateness=0,
):
    clauses = [
        f"PARTITION BY k ORDER BY rt MEASURES {measures}",
        f"AFTER MATCH SKIP {skip}" if skip else "",
        f"PATTERN ({pattern})",
        f"WITHIN INTERVAL '{within}' SECOND" if within else "",
        f"DEFINE {define}",
    ]
    columns = ["k", *re.findall(r" AS (\w+)(?:,|$)", measures)]
    source = f"events MATCH_RECOGNIZE ({' '.join(filter(None, clauses))})"
    return Case(f"SELECT {', '.join(columns)} FROM {source}", columns, rows, lateness)


def random_rows(random, lateness, keys=6, count=150, ties=True, nulls=0.0):
    """Times go in half seconds, so that rows often lie exactly at a bound or at the watermark."""
    rows, time = [], 1_000_000
    for number in range(count):
        time += random.choice([0, 0, 0, 0, 500, 500, 500, 1000] if ties else [500, 1000])
        value = None if random.random() < nulls else random.randrange(10)
        rows.append(
            {"k": random.randrange(keys), "id": number, "v": value, "w": random.randrange(4), "ts": time}
        )
    return sorted(rows, key=lambda row: row["ts"] + 500 * random.randint(0, 2 * lateness))


def random_pattern(random):
    names = "abcde"[: random.choice([1, 2, 2, 3, 3, 3, 3, 4, 4, 5])]
    while True:
        variables = tuple(_variable(random, names, place) for place in range(len(names)))
        if _suits_flink(variables):
            break
    measures = {"first_id": Term("FIRST", column="id"), "last_id": Term("LAST", column="id")}
    measures |= {f"rows_{name}": Term("COUNT", name, "id") for name in names}
    measures |= {f"m{number}": _term(random, names, FUNCTIONS) for number in range(3)}
    return Pattern(variables, measures, _skip(random, variables), random.choice([None, None, 4, 8, 15]))


def _suits_flink(variables):
    for place, variable in enumerate(variables[:-1], 1):
        # After a greedy repetition Flink refuses `?` and `*`. If all that follows is optional, the pattern
        # may end greedily, which Flink means to refuse too: see the case `optional end after a repetition`.
        rest = variables[place:]
        if variable.repeats_greedily and (
            rest[0].quantifier in ("?", "*") or not any(each.least for each in rest)
        ):
            return False
    # It also refuses a pattern that can be empty, and one without DEFINE.
    return any(each.least for each in variables) and any(each.condition for each in variables)


def _variable(random, names, place):
    name = names[place]
    quantifier = "" if random.random() < 0.4 else random.choice([*QUANTIFIERS, "*", "+", "+"])
    least, most = QUANTIFIERS[quantifier]
    # Flink refuses `??`, and a greedy repetition at the end.
    reluctant = least != most and most != 1 and (name == names[-1] or random.random() < 0.4)
    count = random.choice([0, 1, 1, 1, 1, 1, 1, 2])
    return Variable(
        name, quantifier, reluctant, tuple(_comparison(random, names, place) for _ in range(count))
    )


def _comparison(random, names, place):
    own = random.choice([names[place], names[place], ""])
    operator = random.choice(["<", "<=", ">", ">="])
    kind = random.random()
    if kind < 0.3:
        return Comparison(Term("", own), operator, random.randint(3, 6))
    if kind < 0.4:
        return Comparison(Term("", own, "w"), random.choice(["=", "<>", "<>"]), random.randrange(4))
    if kind < 0.5:
        total, bound = random.choice([("SUM", random.randint(10, 30)), ("COUNT", random.randint(3, 6))])
        return Comparison(Term(total, own), "<", bound)
    if kind < 0.6:
        # Flink refuses PREV of the variable that is being defined.
        variable = random.choice(["", "", "", *names[:place]])
        earlier = Term("PREV", variable, offset=random.choice([None, None, 1, 2]))
    else:
        earlier = _term(random, names[: place + 1], [each for each in FUNCTIONS if each != "COUNT"])
    if not earlier.offset and earlier.function != "PREV" and earlier.variable in (names[place], ""):
        operator = random.choice(["<=", ">="])  # it may be the row in hand
    return Comparison(Term("", own), operator, earlier, or_null=random.random() < 0.6)


def _term(random, names, functions):
    function, variable = random.choice(functions), random.choice([*names, *names, ""])
    if function == "COUNT" and not variable:
        return Term("COUNT", column=random.choice("*v"))
    offset = random.choice([None, 0, 1, 1, 2]) if function in ("FIRST", "LAST") else None
    return Term(function, variable, offset=offset)


def _skip(random, variables):
    """Flink's job fails on a skip to the match's first row or to no row, so a target is never either."""
    targets, before = [], 0
    for variable in variables:
        if variable.least and before:
            targets.append(f"TO FIRST {variable.name}")
        if variable.least and before + variable.least > 1:
            targets += [f"TO LAST {variable.name}", f"TO {variable.name}"]
        before += variable.least
    if targets and random.random() < 0.45:
        return random.choice(targets)
    return random.choice(["PAST LAST ROW", "TO NEXT ROW"])
