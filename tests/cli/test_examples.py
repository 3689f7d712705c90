"""Each example's commands, run as its script gives them. test_cases.py runs their case files."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
FOLDERS = sorted(it.name for it in EXAMPLES.iterdir() if it.is_dir())


class Example:
    """A copy of a folder. `runs` are the finished commands of its script's header."""

    def __init__(self, weir, folder):
        self.out = folder / "out"
        (script,) = folder.glob("*.sql")
        environment = {**os.environ, "PATH": str(weir.parent)}
        self.runs = [
            subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
            for command in re.findall(r"^--   (weir .*)$", script.read_text(), re.MULTILINE)
        ]
        for done in self.runs:
            assert done.returncode == 0, done.stderr
            assert ("warning" in done.stderr) == ("weir warns" in script.read_text())

    def files(self):
        return {it.name for it in self.out.iterdir()}

    def lines(self, name):
        return (self.out / f"{name}.jsonl").read_text().splitlines()

    def fields(self, name, *wanted):
        return [tuple(json.loads(line).get(it) for it in wanted) for line in self.lines(name)]


def copied(name, tmp_path):
    return shutil.copytree(EXAMPLES / name, tmp_path / name, ignore=shutil.ignore_patterns("out"))


@pytest.fixture
def example(weir, tmp_path):
    return lambda name: Example(weir, copied(name, tmp_path))


def summary(done):
    """Records in, out, filtered and dead-lettered, by the name on each line."""
    rows = re.findall(r"^  (?:source|query|types) +(.*?)((?: +\d+){4})$", done.stderr, re.MULTILINE)
    return {name: tuple(map(int, counts.split())) for name, counts in rows}


def payload(line):
    record = json.loads(line)
    return (
        base64.b64decode(record["payload_base64"])
        if "payload_base64" in record
        else record["payload"].encode()
    )


def test_avro_standardizer(example):
    it = example("avro-standardizer")
    assert it.files() == {"payments.jsonl", "unread-billing.jsonl"}
    assert it.lines("payments") == [
        '{"ACCOUNT":"a-17","KIND":"card","AMOUNT":19.99,"CURRENCY":"EUR","PAID_AT":1772442900000}',
        '{"ACCOUNT":"a-42","KIND":"transfer","AMOUNT":1250.00,"CURRENCY":"GBP","PAID_AT":1772409600000}',
        '{"ACCOUNT":"a-17","KIND":"refund","AMOUNT":-5.00,"CURRENCY":"EUR","PAID_AT":1772448000000}',
        '{"ACCOUNT":"a-58","KIND":"card","AMOUNT":4.50,"CURRENCY":"USD","PAID_AT":1772453100000}',
    ]
    (letter,) = it.lines("unread-billing")
    assert json.loads(letter)["error"].startswith('unknown event type "billing.VoucherIssued"')
    assert payload(letter) == b"\0\0\0\0\x04\x12SPRING-10"
    assert summary(it.runs[0]) == {
        "billing": (5, 4, 0, 1),
        "CARD_CHARGES": (2, 2, 0, 0),
        "PAYMENTS-from-CARD_CHARGES": (2, 2, 0, 0),
        "TRANSFERS": (1, 1, 0, 0),
        "PAYMENTS-from-TRANSFERS": (1, 1, 0, 0),
        "REFUNDS": (1, 1, 0, 0),
        "PAYMENTS-from-REFUNDS": (1, 1, 0, 0),
    }


def test_format_standardizer(example):
    it = example("format-standardizer")
    assert it.files() == {"parcels.jsonl", "rejected-reports.jsonl"}
    assert it.fields("parcels", "ID", "CARRIER", "STATUS", "GRAMS") == [
        ("A-1001", "air", "moving", 1250),
        ("R-2001", "rail", "moving", 12500),
        ("R-2002", "rail", "delivered", 750),
        ("V-3001", "road", "delivered", 820),
        ("S-4001", "sea", "moving", 18000),
        ("S-4002", "sea", "delivered", 26500),
    ]
    *rejected, cut_short = it.fields("rejected-reports", "topic", "stage", "error")
    assert rejected == [
        ("air", "expression", "unknown state in-customs"),
        ("air", "expression", "the report names no parcel"),
        ("rail", "expression", "unknown code"),
        ("road", "expression", "unknown stage DAMAGED"),
    ]
    assert cut_short[:2] == ("sea", "decode")
    assert summary(it.runs[0]) == {
        "AIR": (3, 3, 0, 0),
        "PARCELS-from-AIR": (3, 1, 0, 2),
        "RAIL": (3, 3, 0, 0),
        "PARCELS-from-RAIL": (3, 2, 0, 1),
        "ROAD": (2, 2, 0, 0),
        "PARCELS-from-ROAD": (2, 1, 0, 1),
        "SEA": (3, 2, 0, 1),
        "PARCELS-from-SEA": (2, 2, 0, 0),
    }


def test_splitter(example):
    it = example("splitter")
    (done,) = it.runs
    assert done.stdout.splitlines() == [
        '{"KIND":"goods","AMOUNT":120.00}',
        '{"KIND":"shipping","AMOUNT":6.90}',
        '{"KIND":"tax","AMOUNT":24.11}',
        '{"KIND":"service","AMOUNT":80.00}',
        '{"KIND":"discount","AMOUNT":-8.00}',
    ]
    assert it.files() == {"invoice-lines.jsonl", "records.jsonl"}
    rows = [
        ("inv-501-1", "inv-501", "goods", 120, "invoices/0/0"),
        ("inv-501-2", "inv-501", "shipping", 6.9, "invoices/0/0"),
        ("inv-501-3", "inv-501", "tax", 24.11, "invoices/0/0"),
        ("inv-503-1", "inv-503", "service", 80, "invoices/0/2"),
        ("inv-503-2", "inv-503", "discount", -8, "invoices/0/2"),
    ]
    assert it.fields("invoice-lines", "LINE_ID", "INVOICE", "KIND", "AMOUNT", "PARENT") == rows
    assert it.fields("records", "key", "headers") == [
        (key, ["weir.parent", parent, "weir.index", key[-1]]) for key, *_, parent in rows
    ]
    assert summary(done)["INVOICE_LINES"] == (3, 2, 1, 0)
    assert "INVOICE_LINES: turned 3 records into 5, a ratio of 1.67 out to 1 in" in done.stderr


def test_router(example):
    it = example("router")
    routes = {
        "to-review": ["o-702", "o-704"],
        "to-hurry": ["o-702", "o-703"],
        "orders-eu": ["o-701", "o-704"],
        "orders-us": ["o-702"],
        "orders-elsewhere": ["o-703"],
    }
    assert it.files() == {f"{name}.jsonl" for name in [*routes, "records"]}
    assert {topic: [key for (key,) in it.fields(topic, "ID")] for topic in routes} == routes
    assert it.lines("orders-us") == ['{"ID":"o-702","REGION":"us","TOTAL":1890.00}']
    assert [record for record in it.fields("records", "topic", "key", "headers") if record[2]] == [
        ("orders-eu", "o-701", ["priority", "normal"]),
        ("orders-us", "o-702", ["priority", "high"]),
        ("orders-elsewhere", "o-703", ["priority", "high"]),
        ("orders-eu", "o-704", ["priority", "normal"]),
    ]
    assert summary(it.runs[0]) == {
        "ORDERS": (4, 4, 0, 0),
        "TO_REVIEW": (4, 2, 2, 0),
        "TO_HURRY": (4, 2, 2, 0),
        "BY_REGION": (4, 4, 0, 0),
    }


def test_integer_filter(example):
    it = example("integer-filter")
    on_lines, on_records = it.runs
    assert on_lines.stdout == "51\n200\n1024\n"
    assert it.fields("readings-dead-letters", "line", "payload") == [(6, "n/a")]
    kept = [payload(line) for line in it.lines("records") if json.loads(line)["topic"] == "high-readings"]
    assert kept == [number.to_bytes(4) for number in (51, 200, 1024)]
    assert (
        summary(on_lines) == summary(on_records) == {"READINGS": (7, 6, 0, 1), "HIGH_READINGS": (6, 3, 3, 0)}
    )


def test_enricher(example):
    it = example("enricher")
    assert it.files() == {"enriched-orders.jsonl"}
    assert it.fields("enriched-orders", "ORDER_ID", "CUSTOMER", "NAME", "TIER") == [
        ("o-801", "c-1", "Ada Okafor", "gold"),
        ("o-802", "c-2", "Bo Lindqvist", "silver"),
        ("o-803", "c-3", None, "guest"),
        ("o-804", "c-9", None, "guest"),
    ]


def test_readings_and_notices(example):
    it = example("readings-and-notices")
    assert it.files() == {"PAIRED.jsonl", "PER_MINUTE.jsonl"}
    assert it.fields("PAIRED", "R_ID", "R_CELSIUS", "N_TEXT") == [
        ("boiler", 88.5, "valve opened"),
        ("boiler", 79.0, "valve opened"),
    ]
    nine = 1_772_442_000_000
    counts = [("boiler", 0, 1), ("cellar", 0, 1), ("boiler", 0, 2), ("boiler", 1, 1), ("cellar", 2, 1)]
    assert it.fields("PER_MINUTE", "ID", "WINDOWSTART", "WINDOWEND", "KSQL_COL_0") == [
        (sensor, nine + minute * 60_000, nine + (minute + 1) * 60_000, count)
        for sensor, minute, count in counts
    ]


def test_gatherer(example):
    it = example("gatherer")
    assert it.files() == {"items.jsonl", "priced-items.jsonl", "priced-baskets.jsonl"}
    baskets = it.fields("priced-baskets", "BASKET", "ITEMS", "TOTAL_CENTS")
    assert [
        (basket, [tuple(item.values()) for item in items], total) for basket, items, total in baskets
    ] == [
        ("b-1", [(1, "tea", 350), (2, "scone", 220), (3, "jam", 410)], 980),
        ("b-3", [(1, "scone", 220)], 220),
    ]


def test_rises(example):
    assert example("rises").lines("rises") == ['{"SENSOR":"boiler","LOW":68,"HIGH":82}']


def test_sudden_drop(example):
    assert example("sudden-drop").fields("drops", "SENSOR", "HIGH", "LOW", "SECONDS") == [
        ("tank-1", 64, 17, 150)
    ]


def test_unpaid_orders(example):
    assert example("unpaid-orders").fields("unpaid-orders", "ID", "CENTS") == [
        ("o-902", 990),
        ("o-903", 14900),
    ]


def test_failed_logins(example):
    found = example("failed-logins").fields(
        "suspicious-logins", "ACCOUNT", "FAILURES", "TRIED_FROM", "ENTERED_FROM"
    )
    assert found == [("ada", 4, ["192.0.2.7", "198.51.100.4"], "198.51.100.4")]


def test_new_highs(example):
    it = example("new-highs")
    assert it.fields("NEW_HIGHS", "ID", "VALUE") == [("cellar", 90), ("cellar", 95), ("cellar", 100)]
    assert it.fields("RECENT_HIGHS", "VALUE") == [(90,), (80,), (95,), (100,)]
    sliding = "MAX(value) OVER (ORDER BY ROWTIME RANGE 30 SECONDS PRECEDING EXCLUDE CURRENT ROW)"
    assert sliding in it.runs[0].stderr
    assert sliding in (EXAMPLES / "new-highs" / "highs.sql").read_text()


def test_deduplicator(example):
    it = example("deduplicator")
    assert it.files() == {"unique-payments.jsonl"}
    assert it.fields("unique-payments", "ID") == [("p-1",), ("p-2",), ("p-3",), ("p-1",), ("p-4",)]


@pytest.mark.parametrize("generator", sorted(EXAMPLES.glob("*/make_*.py")), ids=lambda it: it.name)
def test_binary_data_is_what_its_generator_writes(generator, tmp_path):
    def contents():
        return {it: it.read_bytes() for it in folder.rglob("*") if it.is_file()}

    folder = copied(generator.parent.name, tmp_path)
    committed = contents()
    (records,) = [it for it, data in committed.items() if it.suffix == ".jsonl" and b"payload_base64" in data]
    records.unlink()
    shutil.rmtree(folder / "schemas", ignore_errors=True)
    subprocess.run([sys.executable, folder / generator.name], check=True)
    assert contents() == committed


def test_the_readme_lists_every_example():
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", (EXAMPLES / "README.md").read_text(), re.MULTILINE)
    assert sorted(listed) == FOLDERS
