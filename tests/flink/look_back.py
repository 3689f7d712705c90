"""A seeded source of queries with OVER that both engines accept."""

from dataclasses import replace

from engines import Case
from patterns import random_rows

AGGREGATES = ["SUM(v)", "COUNT(v)", "COUNT(*)", "MIN(v)", "MAX(v)", "AVG(CAST(v AS DOUBLE))", "SUM(v * w)"]
AGGREGATES += ["FIRST_VALUE(w)", "LAST_VALUE(w)"]  # Flink passes over NULL here, and w has none
LAGS = ["LAG(v)", "LAG(id, 2)", "LAG(v, 3, -1)", "LAG(v + w, 1, 0)"]
ORDER = "PARTITION BY k ORDER BY rt"


def over(calls, frame, rows, lateness=0):
    """Flink wants the same frame for all calls of a query."""
    named = {f"c{number}": call for number, call in enumerate(calls)}
    window = f"{ORDER} {frame}".strip()
    selected = ", ".join(f"{call} OVER ({window}) AS {name}" for name, call in named.items())
    return Case(f"SELECT k, id, {selected} FROM events", ["k", "id", *named], rows, lateness)


def qualified(condition, rows, lateness):
    return Case(f"SELECT k, id, v, w FROM events QUALIFY {condition}", ["k", "id", "v", "w"], rows, lateness)


def random_look_back(random):
    lateness, nulls, length = random.choice([0, 2, 5]), random.choice([0, 0.3]), random.randint(1, 12)
    kind = random.choice(
        ["ROWS", "ROWS", "RANGE", "RANGE", "LAG", "ROW_NUMBER", "first ever", "first lately"]
    )
    # For these Flink gives all rows of one time the same result: see the cases named `ties`.
    rows = random_rows(random, lateness, ties=kind not in ("RANGE", "LAG", "first lately"), nulls=nulls)
    order, interval = (
        f"PARTITION BY {random.choice(['k', 'k, w'])} ORDER BY rt",
        f"INTERVAL '{length}' SECOND",
    )
    if kind == "first ever":
        return qualified(f"ROW_NUMBER() OVER ({order}) = 1", rows, lateness)
    if kind == "first lately":
        # Flink takes no frame on ROW_NUMBER.
        is_first = f"OVER ({order} RANGE BETWEEN {interval} PRECEDING AND CURRENT ROW) = 1"
        counted = qualified(f"COUNT(*) {is_first}", rows, lateness)
        return replace(qualified(f"ROW_NUMBER() {is_first}", rows, lateness), flink_query=counted.query)
    if kind == "LAG":
        return over(random.sample(LAGS, 2), "", rows, lateness)
    if kind == "ROW_NUMBER":
        return over(["ROW_NUMBER()"], "", rows, lateness)
    start = "UNBOUNDED" if random.random() < 0.25 else length if kind == "ROWS" else interval
    return over(
        random.sample(AGGREGATES, 3), f"{kind} BETWEEN {start} PRECEDING AND CURRENT ROW", rows, lateness
    )
