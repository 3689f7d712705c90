"""Writes billing.jsonl and schemas/ beside this file, with fastavro."""

import base64
import io
import json
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import fastavro

HERE = Path(__file__).parent


def record(name: str, **fields: object) -> dict[str, object]:
    listed = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": f"billing.{name}", "fields": listed}


AMOUNT = {"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2}
INSTANT = {"type": "long", "logicalType": "timestamp-micros"}
DAY = {"type": "int", "logicalType": "date"}
SCHEMAS = {
    1: record("CardCharge", cents="long", currency="string", charged_at=INSTANT),
    2: record("BankTransfer", money=record("Money", amount=AMOUNT, currency="string"), booked_on=DAY),
    3: record("Refund", amount=AMOUNT, currency="string", refunded_at="string"),
    4: record("VoucherIssued", code="string"),
}
EVENTS: list[tuple[str, int, dict[str, object]]] = [
    ("a-17", 1, {"cents": 1999, "currency": "eur", "charged_at": datetime(2026, 3, 2, 9, 15, tzinfo=UTC)}),
    ("a-42", 2, {"money": {"amount": Decimal("1250.00"), "currency": "GBP"}, "booked_on": date(2026, 3, 2)}),
    ("a-17", 4, {"code": "SPRING-10"}),
    ("a-17", 3, {"amount": Decimal("5.00"), "currency": "EUR", "refunded_at": "2026-03-02T11:40:00+01:00"}),
    ("a-58", 1, {"cents": 450, "currency": "usd", "charged_at": datetime(2026, 3, 2, 12, 5, tzinfo=UTC)}),
]


def main() -> None:
    (HERE / "schemas" / "ids").mkdir(parents=True, exist_ok=True)
    (HERE / "schemas" / "weir-schemas").write_text("1\n")
    for number, schema in SCHEMAS.items():
        (HERE / "schemas" / "ids" / f"{number}.json").write_text(
            json.dumps({"schema": json.dumps(schema)}) + "\n"
        )

    with (HERE / "billing.jsonl").open("w") as records:
        for account, number, event in EVENTS:
            value = io.BytesIO()
            value.write(b"\0" + number.to_bytes(4))  # the frame that names the schema
            fastavro.schemaless_writer(value, SCHEMAS[number], event)
            payload = base64.b64encode(value.getvalue()).decode()
            print(json.dumps({"topic": "billing", "key": account, "payload_base64": payload}), file=records)


if __name__ == "__main__":
    main()
