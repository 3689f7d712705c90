"""Windows, joins and tables on files, against plain computations of the same results."""

import json
import os
from collections import Counter, defaultdict
from random import Random

import pytest
from folder import Folder

EVENTS = """CREATE STREAM events (id INT KEY, tag STRING, n INT, ts BIGINT)
  WITH (KAFKA_TOPIC='events', VALUE_FORMAT='JSON', KEY_FORMAT='JSON', TIMESTAMP='ts');"""
OTHERS = EVENTS.replace("events", "others")
ITEMS = """CREATE TABLE items (id INT PRIMARY KEY, tag STRING, n INT)
  WITH (KAFKA_TOPIC='items', VALUE_FORMAT='JSON', KEY_FORMAT='JSON');"""
TAGS = """CREATE TABLE tags (id STRING PRIMARY KEY, n INT)
  WITH (KAFKA_TOPIC='tags', VALUE_FORMAT='JSON', KEY_FORMAT='JSON');"""
SOURCES = {"events": EVENTS, "others": OTHERS, "items": ITEMS, "tags": TAGS}
WINDOW = ("WINDOWSTART", "WINDOWEND")


@pytest.fixture
def folder(weir, tmp_path):
    return Folder(weir, tmp_path)


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def events(seed, count=600, ids=12, disorder=0):
    """About ten milliseconds apart, each up to `disorder` before its turn."""
    rng = Random(seed)
    return [
        {
            "id": rng.randrange(ids),
            "tag": rng.choice("abcde"),
            "n": rng.randrange(100),
            "ts": 5000 + 10 * i + rng.randrange(10) - rng.randrange(disorder + 1),
        }
        for i in range(count)
    ]


def changes(seed, keys, count=400):
    """Rows of a table, of which a fifth are deletions."""
    rng = Random(seed)
    return [
        {"id": rng.choice(keys)}
        | (
            {"__deleted": True}
            if rng.random() < 0.2
            else {"tag": rng.choice("abcde"), "n": rng.randrange(100)}
        )
        for _ in range(count)
    ]


def table_of(rows, *key):
    """What is left once each row has replaced or deleted the one before it."""
    table = {}
    for row in rows:
        table[tuple(row[column] for column in key)] = row
    return {key: row for key, row in table.items() if not row.get("__deleted")}


def pick(rows, *columns):
    return Counter(tuple(row[column] for column in columns) for row in rows)


def results(folder, name="R"):
    assert not (folder.path / "out/app-dead-letters.jsonl").exists()
    return folder.rows(f"out/{name}.jsonl")


def run(folder, query, *flags, env=None, **inputs):
    for topic, rows in inputs.items():
        folder.write(f"{topic}.jsonl", lines(rows))
    files = [f"--input={topic}={topic}.jsonl" for topic in inputs]
    folder.script("".join(SOURCES[topic] for topic in inputs) + query, *files, *flags, env=env)
    return results(folder)


def replay(folder, query, inputs, partitions=None):
    """`inputs` are topics and rows. A topic has one partition unless `partitions` says otherwise."""
    records = [
        {
            "topic": topic,
            "partition": sum(str(row["id"]).encode()) % (partitions or {}).get(topic, 1),
            "ts": row.get("ts", position),
            "key": json.dumps(row["id"]),
            "payload": None if "__deleted" in row else json.dumps(row),
        }
        for position, (topic, row) in enumerate(inputs)
    ]
    folder.write("records.jsonl", lines(records))
    sources = "".join(SOURCES[topic] for topic in dict(inputs))
    _, summary = folder.script(sources + query, "--replay", "records.jsonl")
    assert [path.name for path in (folder.path / "out").iterdir()] == ["R.jsonl"]
    return results(folder), summary


def shuffled_together(seed, **inputs):
    """Each topic keeps its order."""
    turns = [topic for topic, rows in inputs.items() for _ in rows]
    Random(seed).shuffle(turns)
    rest = {topic: iter(rows) for topic, rows in inputs.items()}
    return [(topic, next(rest[topic])) for topic in turns]


def fixed_windows(rows, size, advance):
    groups = defaultdict(list)
    for row in rows:
        for start in range(row["ts"] // advance * advance, row["ts"] - size, -advance):
            groups[row["id"], start, start + size].append(row["n"])
    return groups


def sessions(rows, gap):
    runs = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["ts"]):
        own = runs[row["id"]]
        if not own or row["ts"] - own[-1][-1]["ts"] > gap:
            own.append([])
        own[-1].append(row)
    return {
        (key, run[0]["ts"], run[-1]["ts"]): [row["n"] for row in run]
        for key, own in runs.items()
        for run in own
    }


WINDOWS = {
    "TUMBLING (SIZE 500 MILLISECONDS": lambda rows: fixed_windows(rows, 500, 500),
    "HOPPING (SIZE 500 MILLISECONDS, ADVANCE BY 200 MILLISECONDS": lambda rows: fixed_windows(rows, 500, 200),
    "SESSION (150 MILLISECONDS": lambda rows: sessions(rows, 150),
}


def windowed(window, emit):
    return f"""CREATE TABLE r AS SELECT id, COUNT(*) AS c, SUM(n) AS total, MAX(n) AS peak FROM events
      WINDOW {window}, GRACE PERIOD 300 MILLISECONDS) GROUP BY id EMIT {emit};"""


def check_windows(rows, groups):
    want = Counter((*key, len(values), sum(values), max(values)) for key, values in groups.items())
    assert pick(rows, "ID", *WINDOW, "C", "TOTAL", "PEAK") == want


@pytest.mark.parametrize("emit", ["CHANGES", "FINAL"])
@pytest.mark.parametrize("window", WINDOWS)
def test_windows_over_rows_out_of_order(folder, window, emit):
    rows = events(1, disorder=250)
    found = run(folder, windowed(window, emit), events=rows)
    check_windows(
        found if emit == "FINAL" else table_of(found, "ID", *WINDOW).values(), WINDOWS[window](rows)
    )


def joined(kind):
    return f"""CREATE STREAM r AS SELECT {"ROWKEY" if kind == "FULL" else "e.id"} AS k, e.ts AS a, o.ts AS b
      FROM events e {kind} JOIN others o WITHIN 100 MILLISECONDS GRACE PERIOD 300 MILLISECONDS
      ON e.id = o.id;"""


def pairs(left, right, kind):
    def times(rows):
        by_key = defaultdict(list)
        for row in rows:
            by_key[row["id"]].append(row["ts"])
        return by_key

    want = Counter()
    lefts, rights = times(left), times(right)
    for key in {*lefts, *rights}:
        matches = [(key, a, b) for a in lefts[key] for b in rights[key] if abs(a - b) <= 100]
        want.update(matches)
        if kind in ("LEFT", "FULL"):
            want.update((key, a, None) for a in lefts[key] if all(a != match[1] for match in matches))
        if kind in ("RIGHT", "FULL"):
            want.update((key, None, b) for b in rights[key] if all(b != match[2] for match in matches))
    return want


@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL"])
def test_joins_of_streams(folder, kind):
    left, right = events(2, disorder=150), events(3, disorder=150)
    assert pick(run(folder, joined(kind), events=left, others=right), "K", "A", "B") == pairs(
        left, right, kind
    )


def foreign_key_join(kind):
    return f"""CREATE TABLE r AS SELECT i.id AS k, i.n AS a, t.n AS b
      FROM items i {kind} JOIN tags t ON i.tag = t.id;"""


@pytest.mark.parametrize("partitions", [None, {"items": 4, "tags": 3}], ids=str)
@pytest.mark.parametrize("kind", ["INNER", "LEFT"])
def test_foreign_key_joins(folder, kind, partitions):
    items = changes(4, range(40))
    tags = [*changes(5, "abcd", 60), {"id": "d", "__deleted": True}]
    found, _ = replay(
        folder, foreign_key_join(kind), shuffled_together(6, items=items, tags=tags), partitions
    )
    right = {key: row["n"] for (key,), row in table_of(tags, "id").items()}
    left = table_of(items, "id").values()
    want = [
        (row["id"], row["n"], right.get(row["tag"])) for row in left if kind == "LEFT" or row["tag"] in right
    ]
    assert want
    assert pick(table_of(found, "K").values(), "K", "A", "B") == Counter(want)


@pytest.mark.parametrize("partitions", [None, {"items": 5}], ids=str)
def test_aggregating_a_table_takes_old_rows_back(folder, partitions):
    items = changes(7, range(12))
    query = """CREATE TABLE r AS SELECT tag, COUNT(*) AS c, SUM(n) AS total FROM items
      GROUP BY tag HAVING COUNT(*) > 1;"""
    found, _ = replay(folder, query, [("items", row) for row in items], partitions)
    groups = defaultdict(list)
    for row in table_of(items, "id").values():
        groups[row["tag"]].append(row["n"])
    want = [(tag, len(values), sum(values)) for tag, values in groups.items() if len(values) > 1]
    assert 0 < len(want) < 5
    assert pick(table_of(found, "TAG").values(), "TAG", "C", "TOTAL") == Counter(want)


def test_a_replay_of_partitions_one_after_another_makes_nothing_late(folder):
    """As `weir dump` writes them."""
    rows = events(8, ids=40)
    query = windowed("TUMBLING (SIZE 500 MILLISECONDS", "FINAL").replace("SELECT id", "SELECT tag AS id")
    query = query.replace("BY id", "BY tag")
    groups = fixed_windows([row | {"id": row["tag"]} for row in rows], 500, 500)

    found, summary = replay(folder, query, [("events", row) for row in rows])
    check_windows(found, groups)
    assert "repartitioned" not in summary

    rows.sort(key=lambda row: sum(str(row["id"]).encode()) % 8)
    found, summary = replay(folder, query, [("events", row) for row in rows], {"events": 8})
    check_windows(found, groups)
    assert "R, repartitioned" in summary
    assert "R, as time passed" in summary


def test_a_join_over_unequal_partitions(folder):
    left, right = events(9), events(10)
    inputs = sorted(
        [("events", row) for row in left] + [("others", row) for row in right], key=lambda it: it[1]["ts"]
    )
    found, _ = replay(folder, joined("FULL"), inputs, {"events": 3, "others": 5})
    assert pick(found, "K", "A", "B") == pairs(left, right, "FULL")


def test_a_query_reads_the_table_of_another_in_many_partitions(folder):
    rows = events(11, ids=50)
    query = """CREATE VIEW counts AS SELECT id, COUNT(*) AS c FROM events GROUP BY id;
      CREATE TABLE r AS SELECT c, COUNT(*) AS ids FROM counts GROUP BY c HAVING COUNT(*) > 0;"""
    found, _ = replay(folder, query, [("events", row) for row in rows], {"events": 4})
    want = Counter(Counter(row["id"] for row in rows).values())
    assert {row["C"]: row["IDS"] for row in table_of(found, "C").values()} == want


WIDE = "x" * 2000
SPILLS = {
    "groups": "CREATE TABLE r AS SELECT id, COUNT(*) AS c, LEN(MAX(tag)) AS w FROM events GROUP BY id;",
    "windows": """CREATE TABLE r AS SELECT id, COUNT(*) AS c, LEN(MAX(tag)) AS w FROM events
      WINDOW SESSION (1 HOUR) GROUP BY id EMIT FINAL;""",
    "join": """CREATE STREAM r AS SELECT e.id AS id, e.n AS c, LEN(e.tag) + LEN(o.tag) AS w
      FROM events e LEFT JOIN others o WITHIN 1 HOUR GRACE PERIOD 0 SECONDS ON e.id = o.id;""",
}


@pytest.mark.parametrize("name", SPILLS)
def test_state_beyond_the_memory_spills_to_a_folder_that_goes_away(folder, name):
    rows = [row | {"tag": WIDE + row["tag"]} for row in events(12, count=14_000, ids=20_000)]
    inputs = {"events": rows}
    counts = Counter(row["id"] for row in rows)
    if name == "join":
        inputs["others"] = [{"id": key, "tag": "", "ts": 10**6} for key in range(0, 20_000, 2)]
    scratch = folder.path / "scratch"
    scratch.mkdir()
    os.utime(scratch, (0, 0))
    environment = os.environ | {"TMPDIR": str(scratch)}

    roomy = run(folder, SPILLS[name], "--memory=1GB", env=environment, **inputs)
    assert scratch.stat().st_mtime == 0
    tight = run(folder, SPILLS[name], "--memory=16MB", env=environment, **inputs)
    assert scratch.stat().st_mtime > 0
    assert not list(scratch.iterdir())
    assert tight == roomy
    if name == "join":
        want = Counter((row["id"], row["n"], None if row["id"] % 2 else 2001) for row in rows)
        assert pick(tight, "ID", "C", "W") == want
    else:
        assert pick(table_of(tight, "ID").values(), "ID", "C", "W") == Counter(
            (*it, 2001) for it in counts.items()
        )
