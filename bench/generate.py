"""Writes the input files of the workloads.  Usage: python -m bench.generate DIR EVENTS"""

import json
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from random import Random

SEED = 1
START_MS = 1_767_225_600_000
IDS = 10_000
MANY_IDS = 10 * IDS
FEW_IDS = 250
NAMES = ["Acme Trading", "Björk & Co", "Nordwind GmbH", "東京商事", 'The "Corner" Shop', "Lumen Labs"]
REGIONS = ["eu-west", "eu-north", "us-east", "us-west", "ap-south"]
CURRENCIES = ["USD", "EUR", "JPY", "GBP", "MXN"]


def line(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def iso(ms: int) -> str:
    return datetime.fromtimestamp(ms // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def price_request(rng: Random, i: int) -> str:
    """One in a hundred is cut short and one in a hundred lacks a required field."""
    message = {
        "event": "CUSTOMER_CONSULTS_ETHPRICE",
        "customer": {
            "id": str(rng.randrange(10**7, 10**8)),
            "name": rng.choice(NAMES),
            "ipAddress": f"198.51.100.{rng.randrange(256)}",
        },
        "currency": {"name": "ethereum", "price": rng.choice(CURRENCIES)},
        "timestamp": iso(START_MS + i),
    }
    fate = rng.random()
    if fate < 0.01:
        return line(message)[: rng.randrange(5, 100)]
    if fate < 0.02:
        del message[rng.choice(sorted(message))]
    return line(message)


def event(rng: Random, i: int, ids: int) -> dict[str, object]:
    return {
        "id": rng.randrange(ids),
        "value": rng.randrange(100),
        "ts": START_MS + i,
        "region": rng.choice(REGIONS),
        "owner": rng.choice(NAMES),
        "trace": f"{rng.getrandbits(128):032x}",
        "device": {
            "model": f"m{rng.randrange(40)}",
            "firmware": "4.2.1",
            "battery": rng.randrange(1000) / 10,
        },
    }


def reading(rng: Random, i: int) -> str:
    return line(event(rng, i, IDS))


def reading_of_many_ids(rng: Random, i: int) -> str:
    return line(event(rng, i, MANY_IDS))


def reading_with_rare_lows(rng: Random, i: int) -> str:
    """An id has one in ten seconds, as usual, but is below 20 only once in about a day."""
    value = rng.randrange(20) if rng.randrange(10_000) == 0 else rng.randrange(20, 100)
    return line(event(rng, i * IDS // FEW_IDS, FEW_IDS) | {"value": value})


def external(rng: Random, i: int, ids: int = IDS) -> str:
    """Comes at a tenth of the readings' rate."""
    return line({"id": rng.randrange(ids), "ts": START_MS + 10 * i + 5, "label": rng.choice(REGIONS)})


def later(text: bytes, steps: int) -> bytes:
    """Moves the `ts` of whole lines on by 50,000 minutes a step, which changes only their first digits."""
    billions = START_MS // 10**9
    return text.replace(b'"ts":%d' % billions, b'"ts":%d' % (billions + 3 * steps))


def order(rng: Random, i: int) -> str:
    totals = [
        {
            "totaltype": rng.choice(["net", "tax", "shipping", "discount"]),
            "totalamount": rng.randrange(1, 100_000),
            "id": f"c{rng.randrange(IDS)}",
        }
        for _ in range(rng.randrange(6))
    ]
    return line({"order_id": i, "ts": START_MS + i, "channel": "web", "total": totals})


def web_payment(rng: Random, i: int) -> str:
    return line(
        {
            "payment_id": f"w{i}",
            "amount_cents": rng.randrange(1, 10**6),
            "currency": rng.choice(CURRENCIES),
            "customer": rng.choice(NAMES),
        }
    )


def app_payment(rng: Random, i: int) -> str:
    return line(
        {
            "ref": i,
            "charge": {
                "units": rng.randrange(10**4),
                "cents": rng.randrange(100),
                "iso": rng.choice(CURRENCIES).lower(),
            },
            "user": {"name": rng.choice(NAMES), "os": "android"},
        }
    )


def till_payment(rng: Random, i: int) -> str:
    return f"{i},{rng.randrange(1, 10**6)},{rng.choice(CURRENCIES)},shop {rng.randrange(500)}"


# A file is named after its topic, or after how it differs from such a file.
# Each has its own generator, so adding one changes no other.
FILES: dict[str, Callable[[Random, int], str]] = {
    "input-messages.jsonl": price_request,
    "events.jsonl": reading,
    "many-ids.jsonl": reading_of_many_ids,
    "rare-lows.jsonl": reading_with_rare_lows,
    "external_data.jsonl": external,
    "many-labels.jsonl": lambda rng, i: external(rng, i, MANY_IDS),
    "orders.jsonl": order,
    "web-payments.jsonl": web_payment,
    "app-payments.jsonl": app_payment,
    "till-payments.csv": till_payment,
}


def generate(path: Path, events: int, kind: str | None = None) -> None:
    """Writes the one of FILES that `kind`, or else `path`, names. The file appears whole or not at all."""
    kind = kind or path.name
    make, rng = FILES[kind], Random(f"{SEED}/{kind}")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8") as out:
        out.writelines(make(rng, i) + "\n" for i in range(events))
    partial.rename(path)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for name in FILES:
        generate(Path(sys.argv[1]) / name, int(sys.argv[2]))
