"""A script with state of several kinds, its input, and the check of its results against plain Python."""

import json
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tests.kafka.witness import Record

SOURCES = ("orders", "payments", "accounts")
SINKS = ("totals", "windows", "paid", "enriched", "unpaid", "dips", "recent", "rejects")
FLAWS = ("lost", "duplicated", "wrong")

# Input comes in steps of an order and a payment, and event time follows the step's number, not the clock.
START_MS = 1_700_000_000_000
STEP_MS = 10
WINDOW_MS = 5_000
WITHIN_MS = 8_000
LATENESS_MS = 32_000
GRACE_MS = 8_000
# If no more steps than this are ever unprocessed, no record can be late, in whatever order they are read.
MOST_STEPS_AHEAD = 3_000
ACCOUNTS = 2_003
STEPS_TO_PAY = 500
DIP_MS = 2_000
RECENT_MS = 45_000

SCRIPT = f"""
CREATE STREAM orders (account STRING KEY, id BIGINT, region STRING, amount BIGINT)
  WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON', DEAD_LETTER_TOPIC='rejects',
        ALLOWED_LATENESS='{LATENESS_MS} MILLISECONDS');
CREATE STREAM payments (account STRING KEY, id BIGINT)
  WITH (KAFKA_TOPIC='payments', VALUE_FORMAT='JSON', DEAD_LETTER_TOPIC='rejects',
        ALLOWED_LATENESS='{LATENESS_MS} MILLISECONDS');
CREATE TABLE accounts (account STRING PRIMARY KEY, owner STRING)
  WITH (KAFKA_TOPIC='accounts', VALUE_FORMAT='JSON', LOAD_FIRST=true);

CREATE TABLE totals WITH (KAFKA_TOPIC='totals', DEAD_LETTER_TOPIC='rejects') AS
  SELECT region, LATEST_BY_OFFSET(id) AS id, COUNT(*) AS n, SUM(amount) AS total FROM orders GROUP BY region;

CREATE TABLE windows WITH (KAFKA_TOPIC='windows', DEAD_LETTER_TOPIC='rejects') AS
  SELECT region, COUNT(*) AS n, SUM(amount) AS total FROM orders
  WINDOW TUMBLING (SIZE {WINDOW_MS} MILLISECONDS, GRACE PERIOD {GRACE_MS} MILLISECONDS)
  GROUP BY region EMIT FINAL;

CREATE STREAM paid WITH (KAFKA_TOPIC='paid', DEAD_LETTER_TOPIC='rejects') AS
  SELECT o.account, o.id AS id, p.id AS payment FROM orders o
  LEFT JOIN payments p WITHIN {WITHIN_MS} MILLISECONDS GRACE PERIOD {GRACE_MS} MILLISECONDS
  ON o.account = p.account;

CREATE STREAM enriched WITH (KAFKA_TOPIC='enriched', DEAD_LETTER_TOPIC='rejects') AS
  SELECT o.account, id, owner FROM orders o LEFT JOIN accounts a ON o.account = a.account;

CREATE VIEW dealings AS
  SELECT account, id, 'order' AS kind FROM orders
  UNION ALL SELECT account, id, 'payment' AS kind FROM payments;

CREATE STREAM unpaid WITH (KAFKA_TOPIC='unpaid', DEAD_LETTER_TOPIC='rejects') AS
  SELECT * FROM dealings MATCH_RECOGNIZE (
    PARTITION BY account MEASURES placed.id AS id
    PATTERN (placed NOT FOLLOWED BY settled) WITHIN {WITHIN_MS} MILLISECONDS
    DEFINE placed AS kind = 'order', settled AS kind = 'payment');

CREATE STREAM dips WITH (KAFKA_TOPIC='dips', DEAD_LETTER_TOPIC='rejects') AS
  SELECT * FROM orders MATCH_RECOGNIZE (
    PARTITION BY region MEASURES large.id AS id, small.id AS small_id, TIMED_OUT() AS expired
    ONE ROW PER MATCH SHOW TIMEOUT MATCHES
    PATTERN (large FOLLOWED BY small) WITHIN {DIP_MS} MILLISECONDS
    DEFINE large AS amount > 700, small AS amount < 80);

CREATE STREAM recent WITH (KAFKA_TOPIC='recent', DEAD_LETTER_TOPIC='rejects') AS
  SELECT account, id, LAG(id) OVER (PARTITION BY account ORDER BY ROWTIME) AS previous,
    SUM(amount) OVER (PARTITION BY account ORDER BY ROWTIME
      RANGE BETWEEN INTERVAL '{RECENT_MS // 1000}' SECOND PRECEDING AND CURRENT ROW) AS total
  FROM orders;
"""

OWNERS = {f"a{n}": f"owner {n}" for n in range(ACCOUNTS) if n % 11}


class Order(NamedTuple):
    id: int
    time: int
    account: str
    region: str
    amount: int

    @property
    def is_bad(self) -> bool:
        return self.id % 53 == 0

    def record(self) -> Record:
        value = json.dumps({"id": self.id, "region": self.region, "amount": self.amount}).encode()
        return Record(value[:-1] if self.is_bad else value, self.account.encode(), timestamp=self.time)


class Payment(NamedTuple):
    id: int
    time: int
    account: str

    def record(self) -> Record:
        return Record(json.dumps({"id": self.id}).encode(), self.account.encode(), timestamp=self.time)


def orders(steps: Iterable[int]) -> list[Order]:
    return [Order(n, START_MS + n * STEP_MS, f"a{n % ACCOUNTS}", f"r{n % 17}", 1 + n**2 % 997) for n in steps]


def payments(steps: Iterable[int]) -> list[Payment]:
    """Each pays for a much earlier order, so that many orders wait in state. Every seventh never comes."""
    return [Payment(n, START_MS + n * STEP_MS, f"a{(n - STEPS_TO_PAY) % ACCOUNTS}") for n in steps if n % 7]


def account_records() -> list[Record]:
    return [
        Record(json.dumps({"owner": owner}).encode(), account.encode(), timestamp=START_MS)
        for account, owner in OWNERS.items()
    ]


def count_records(steps: int) -> int:
    return len(OWNERS) + steps + len(payments(range(steps)))


def grouped[T](events: Iterable[T], field: str) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for event in events:
        groups[getattr(event, field)].append(event)
    return groups


def dips(of_region: list[Order]) -> Iterator[tuple]:
    """Each large order with the next small one, or with its deadline. A match skips the orders within it."""
    matched_until = 0
    for place, order in enumerate(of_region):
        if order.amount <= 700 or order.time <= matched_until:
            continue
        deadline = order.time + DIP_MS
        soon = of_region[place + 1 : bisect_left(of_region, deadline, key=lambda it: it.time)]
        if small := next((it for it in soon if it.amount < 80), None):
            matched_until = small.time
            yield order.region, order.id, small.id, False, small.time
        else:
            yield order.region, order.id, None, True, deadline


def recent(of_account: list[Order]) -> Iterator[tuple]:
    previous = None
    for order in of_account:
        total = sum(it.amount for it in of_account if 0 <= order.time - it.time <= RECENT_MS)
        yield order.account, order.id, previous, total
        previous = order.id


def expected_results(steps: int) -> dict[str, list[tuple]]:
    """What each sink must hold, in any order, in the form that result_of() gives."""
    every = orders(range(steps))
    good = [order for order in every if not order.is_bad]
    by_account = grouped(payments(range(steps)), "account")
    windows = defaultdict(list)
    paid, unpaid = [], []
    for order in good:
        windows[order.region, order.time - order.time % WINDOW_MS].append(order.amount)
        near = [it.id for it in by_account[order.account] if abs(it.time - order.time) <= WITHIN_MS]
        paid += [(order.account, order.id, payment) for payment in near or [None]]
        if not any(0 < it.time - order.time < WITHIN_MS for it in by_account[order.account]):
            unpaid.append((order.account, order.id, order.time))
    return {
        "totals": [(order.region, order.id) for order in good],
        "windows": [(*window, len(amounts), sum(amounts)) for window, amounts in windows.items()],
        "paid": paid,
        "enriched": [(order.account, order.id, OWNERS.get(order.account)) for order in good],
        "unpaid": unpaid,
        "dips": [dip for some in grouped(good, "region").values() for dip in dips(some)],
        "recent": [row for some in grouped(good, "account").values() for row in recent(some)],
        "rejects": [("decode", order.record().value.decode()) for order in every if order.is_bad],
    }


def result_of(sink: str, record: Record) -> tuple:
    key, row = record.key or b"", record.json()
    match sink:
        case "totals":
            return key.decode(), row["ID"]
        case "windows":
            return key[:-8].decode(), int.from_bytes(key[-8:]), row["N"], row["TOTAL"]
        case "paid":
            return key.decode(), row["ID"], row["PAYMENT"]
        case "enriched":
            return key.decode(), row["ID"], row["OWNER"]
        case "unpaid":
            return key.decode(), row["ID"], record.timestamp
        case "dips":
            return key.decode(), row["ID"], row["SMALL_ID"], row["EXPIRED"], record.timestamp
        case "recent":
            return key.decode(), row["ID"], row["PREVIOUS"], row["TOTAL"]
    return row["stage"], row.get("payload", row["error"])


def missteps(totals: list[Record]) -> list[tuple]:
    """The updates that do not add one order, and its amount, to their key's last.

    The order in which partitions meet is free, so a running total is known only from the one before it.
    """
    wrong = []
    last = defaultdict(lambda: (0, 0))
    for record in totals:
        row = record.json()
        count, total = last[record.key]
        last[record.key] = row["N"], row["TOTAL"]
        if last[record.key] != (count + 1, total + orders([row["ID"]])[0].amount):
            wrong.append((record.key, row, "after", count, total))
    return wrong


@dataclass
class Verdict:
    """Of one sink."""

    checked: int
    lost: list[tuple]
    duplicated: list[tuple]
    wrong: list[tuple]

    @property
    def is_clean(self) -> bool:
        return not (self.lost or self.duplicated or self.wrong)


def judge(steps: int, written: dict[str, list[Record]]) -> dict[str, Verdict]:
    verdicts = {}
    for sink, results in expected_results(steps).items():
        expected = Counter(results)
        found = Counter(result_of(sink, record) for record in written[sink])
        extra = list((found - expected).elements())
        verdicts[sink] = Verdict(
            checked=found.total(),
            lost=list((expected - found).elements()),
            duplicated=[result for result in extra if result in expected],
            wrong=[result for result in extra if result not in expected],
        )
    verdicts["totals"].wrong += missteps(written["totals"])
    return verdicts


def describe(verdicts: dict[str, Verdict]) -> str:
    """A table of counts, and the first few of whatever is amiss."""
    rows = {
        sink: (it.checked, len(it.lost), len(it.duplicated), len(it.wrong)) for sink, it in verdicts.items()
    }
    rows["all"] = tuple(map(sum, zip(*rows.values(), strict=True)))
    lines = [f"{'results':<10}" + "".join(f"{name:>12}" for name in ("checked", *FLAWS))]
    lines += [f"{sink:<10}" + "".join(f"{count:>12,}" for count in counts) for sink, counts in rows.items()]
    for sink, verdict in verdicts.items():
        lines += [f"{sink}, {flaw}: {found[:5]}" for flaw in FLAWS if (found := getattr(verdict, flaw))]
    return "\n".join(lines)
