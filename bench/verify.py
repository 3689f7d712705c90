"""Compares an engine's output with a plain computation of the same workload, in any order.

Usage: python -m bench.verify WORKLOAD INPUT_DIR OUTPUT_FILE     (one JSON object a line)
"""

import sys
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

import orjson

type Row = dict[str, Any]

MINUTE_MS = 60_000


def lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from file


def records(path: Path) -> Iterator[Row]:
    return map(orjson.loads, lines(path))


def validate(data: Path) -> Iterator[Row]:
    for text in lines(data / "input-messages.jsonl"):
        try:
            message = orjson.loads(text)
        except ValueError:
            continue
        if {"event", "customer", "currency", "timestamp"} <= message.keys():
            yield message


def filter_(data: Path) -> Iterator[Row]:
    for e in records(data / "events.jsonl"):
        if e["value"] > 50:
            yield {"id": e["id"], "reading": e["value"], "region": e["region"]}


def split(data: Path) -> Iterator[Row]:
    for order in records(data / "orders.jsonl"):
        for total in order["total"]:
            yield {
                "order_id": order["order_id"],
                "total_type": total["totaltype"],
                "total_amount": total["totalamount"],
                "customer_id": total["id"],
            }


def standardize(data: Path) -> Iterator[Row]:
    def payment(name: str, cents: int, currency: str, payer: str) -> Row:
        return {"payment": name, "cents": cents, "currency": currency, "payer": payer}

    for p in records(data / "web-payments.jsonl"):
        yield payment(p["payment_id"], p["amount_cents"], p["currency"], p["customer"])
    for p in records(data / "app-payments.jsonl"):
        charge = p["charge"]
        cents = charge["units"] * 100 + charge["cents"]
        yield payment(f"a{p['ref']}", cents, charge["iso"].upper(), p["user"]["name"])
    for text in lines(data / "till-payments.csv"):
        receipt, amount, currency, shop = text.decode().rstrip("\n").split(",")
        yield payment(f"t{receipt}", int(amount), currency, shop)


def window(data: Path) -> Iterator[Row]:
    values = defaultdict(list)
    for e in records(data / "events.jsonl"):
        values[e["id"], e["ts"] // MINUTE_MS * MINUTE_MS].append(e["value"])
    for (sensor, start), seen in values.items():
        key = {"id": sensor, "windowstart": start, "windowend": start + MINUTE_MS}
        yield key | {"sensor": sensor, "start_ms": start, "n": len(seen), "peak": max(seen)}


def join(data: Path) -> Iterator[Row]:
    by_id = defaultdict(list)
    for d in records(data / "external_data.jsonl"):
        by_id[d["id"]].append(d)
    for e in records(data / "events.jsonl"):
        others = by_id[e["id"]]
        first = bisect_left(others, e["ts"] - MINUTE_MS, key=itemgetter("ts"))
        last = bisect_right(others, e["ts"] + MINUTE_MS, key=itemgetter("ts"))
        row = {"e_id": e["id"], "sensor": e["id"], "reading": e["value"], "event_ms": e["ts"]}
        for d in others[first:last]:
            yield row | {"label": d["label"]}


def readings_by_id(source: Path) -> dict[int, list[tuple[int, int]]]:
    """Their times and values."""
    readings = defaultdict(list)
    for e in records(source):
        readings[e["id"]].append((e["ts"], e["value"]))
    return readings


def climbs(values: list[int]) -> Iterator[int]:
    """Where three rises in a row begin. No value is in two of them."""
    i = 0
    while i + 3 < len(values):
        if values[i] < values[i + 1] < values[i + 2] < values[i + 3]:
            yield i
            i += 4
        else:
            i += 1


def rises_in(source: Path) -> Iterator[Row]:
    for sensor, readings in readings_by_id(source).items():
        for i in climbs([value for _, value in readings]):
            (start, low), (_, high) = readings[i], readings[i + 3]
            yield {"id": sensor, "sensor": sensor, "start_ms": start, "low": low, "high": high}


def count_rises(data: Path, copies: int) -> int:
    """In copies that follow one another. With no bound in time, a match may reach from one into the next."""
    by_id = readings_by_id(data / "events.jsonl").values()
    return sum(len(list(climbs([value for _, value in readings] * copies))) for readings in by_id)


def drops_in(source: Path, within_ms: int) -> Iterator[Row]:
    for sensor, readings in readings_by_id(source).items():
        next_low = None
        for time, value in reversed(readings):
            if value < 20:
                next_low = time
            elif value > 50 and next_low is not None and next_low - time < within_ms:
                yield {"id": sensor, "sensor": sensor, "high_ms": time, "low_ms": next_low}


ANSWERS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "validate": validate,
    "filter": filter_,
    "split": split,
    "standardize": standardize,
    "window": window,
    "join": join,
    "rises": lambda data: rises_in(data / "events.jsonl"),
    "drop": lambda data: drops_in(data / "events.jsonl", 5 * MINUTE_MS),
}


def canonical(row: Row) -> bytes:
    """The same for equal rows, whatever the order and letter case of their columns."""
    lowered = {name.lower(): value for name, value in row.items()}
    text: bytes = orjson.dumps(lowered, option=orjson.OPT_SORT_KEYS)
    return text


def fingerprint(texts: list[bytes]) -> tuple[int, int]:
    """The same for the same texts in any order. It holds within one process, as Python salts its hash."""
    return len(texts), sum(map(hash, texts))


class Answer:
    """The rows that an output must have, each as canonical() gives it."""

    def __init__(self, rows: Iterable[bytes]) -> None:
        self.rows = list(rows)
        self._fingerprint = fingerprint(self.rows)
        self._accepted: set[tuple[int, int]] = set()

    def differences(self, output: list[bytes]) -> list[str]:
        """Says how the lines depart from the answer, with a few examples. Empty if they do not."""
        seen = fingerprint(output)
        if seen in self._accepted:  # an engine mostly writes the same lines again, which need no parsing
            return []
        try:
            got = [canonical(orjson.loads(line)) for line in output]
        except (ValueError, AttributeError) as error:
            return [f"a line is not a JSON object: {error}"]
        if fingerprint(got) == self._fingerprint:
            self._accepted.add(seen)
            return []
        wanted, written = Counter(self.rows), Counter(got)
        found = []
        for label, rows in (("missing", wanted - written), ("unexpected", written - wanted)):
            if rows:
                found.append(f"{rows.total()} {label}, such as:")
                found.extend(f"  {row.decode()}" for row in list(rows)[:3])
        return found


def expected(workload: str, data: Path) -> Answer:
    return Answer(map(canonical, ANSWERS[workload](data)))


def main(workload: str, data: str, output: str) -> int:
    answer = expected(workload, Path(data))
    found = answer.differences(list(lines(Path(output))))
    print("\n".join(found) or f"{workload}: all {len(answer.rows)} rows agree")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 and sys.argv[1] in ANSWERS else __doc__)
