"""Rows with the edges of every type, and how each format holds them."""

import json
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal

from thrift.protocol.TBinaryProtocol import TBinaryProtocolFactory
from thrift.protocol.TCompactProtocol import TCompactProtocolFactory

from tests.kafka import clients
from tests.kafka.clients import SCHEMAS, plain, schema_text
from tests.kafka.format_case import as_json

KEY_COLUMNS = "aisle STRING KEY, slot BIGINT KEY"
FLAT_COLUMNS = """fragile BOOLEAN, units INT, serial BIGINT, weight DOUBLE, price DECIMAL(38,9), note STRING,
  label BYTES, due DATE, opens TIME, seen TIMESTAMP"""
COLUMNS = f"{FLAT_COLUMNS}, tags ARRAY<STRING>, counts MAP<STRING, INT>, place STRUCT<city STRING, level INT>"
NESTED = ("tags", "counts", "place")

ORDINARY = {
    "fragile": True,
    "units": 300,
    "serial": 2**53 + 1,
    "weight": 0.1,
    "price": Decimal("0.000000128"),  # its top bit is set, so it needs a byte for its sign
    "note": ' a "b", c;\td\r\ne\\ é 倉庫 📦',
    "label": b"\x00\xff\xfe",
    "due": date(2024, 2, 29),
    "opens": time(9, 30, 0, 7000),
    "seen": datetime(1969, 12, 31, 23, 59, 59, 999000, UTC),
    "tags": ["a", "", "ü"],
    "counts": {"b": -1},
    "place": {"city": "Oslo", "level": -2},
}
LOWEST = {
    **ORDINARY,
    "units": -(2**31),
    "serial": -(2**63),
    "weight": -1.7976931348623157e308,
    "price": Decimal(f"-{'9' * 29}.{'9' * 9}"),
    "note": "\x00\x7f",
    "due": date.min,
    "seen": datetime.min.replace(tzinfo=UTC),
    "place": {"city": None, "level": None},
}
HIGHEST = {
    "fragile": True,
    "units": 2**31 - 1,
    "serial": 2**63 - 1,
    "weight": 2.2250738585072014e-308,
    "price": Decimal(f"{'9' * 29}.{'9' * 9}"),
    "note": "\U0010ffff" * 5000,
    "label": bytes(range(256)),
    "due": date.max,
    "opens": time(23, 59, 59, 999000),
    "seen": datetime(9999, 12, 31, 23, 59, 59, 999000, UTC),
    "tags": [str(n) for n in range(200)],
    "counts": {f"k{n}": n for n in range(200)},
    "place": {"city": "x" * 128, "level": 2**31 - 1},
}
ZEROS = {
    "fragile": False,
    "units": 0,
    "serial": 0,
    "weight": 0.0,
    "price": Decimal("0.000000000"),
    "note": "",
    "label": b"",
    "due": date(1970, 1, 1),
    "opens": time(0),
    "seen": clients.EPOCH,
    "tags": [],
    "counts": {},
    "place": {"city": "", "level": 0},
}
NULLS = dict.fromkeys(ORDINARY)
NULLS_INSIDE = {**ORDINARY, "tags": [None, "a"], "counts": {"a": None}}
ROWS = [ORDINARY, LOWEST, HIGHEST, ZEROS, NULLS]
KEYS = [{"aisle": f'é,"{n}', "slot": slot} for n, slot in enumerate([1, -(2**63), 2**63 - 1, 0, -1, 64])]

THRIFT_PROTOCOLS = {"BINARY": TBinaryProtocolFactory(), "COMPACT": TCompactProtocolFactory()}


@dataclass
class Dialect:
    """How one format holds the rows: its clients, and the rows as they take them and as SQL has them."""

    properties: str
    key_client: clients.Client
    client: clients.Client
    native: list
    rows: list
    columns: str = COLUMNS

    @property
    def keys(self):
        return KEYS[: len(self.rows)]


def schema_files(key, value, key_name="Shelf", name="Item"):
    return f"""KEY_SCHEMA_FILE='{key}', KEY_SCHEMA_FULL_NAME='depot.{key_name}',
      VALUE_SCHEMA_FILE='{value}', VALUE_SCHEMA_FULL_NAME='depot.{name}'"""


def avro_dialect(case, format):
    rows = [*ROWS, NULLS_INSIDE]
    if format == "AVRO":
        return Dialect(
            "FORMAT='AVRO'", *(case.client(format, it) for it in case.item_schemas(format)), rows, rows
        )
    whole = case.app.folder / "item.avsc"
    whole.write_text(schema_text("item.avsc").replace('"depot.Place"', schema_text("place.avsc")))
    files = SCHEMAS / "shelf.avsc", whole
    both = [clients.BareAvro(it.read_text()) for it in files]
    return Dialect(f"FORMAT='AVRO_NOSR', {schema_files(*files)}", *both, rows, rows)


def protobuf_dialect(case, format):
    rows = [{**row, "tags": row["tags"] or [], "counts": row["counts"] or {}} for row in ROWS]
    messages = case.item_schemas("PROTOBUF")
    if format == "PROTOBUF":
        return Dialect("FORMAT='PROTOBUF'", *(case.client(format, it) for it in messages), rows, rows)
    files = schema_files(SCHEMAS / "item.proto", SCHEMAS / "item.proto")
    return Dialect(f"FORMAT='PROTOBUF_NOSR', {files}", *map(clients.BareProtobuf, messages), rows, rows)


def json_sr_dialect(case, format):
    rows = [*ROWS, NULLS_INSIDE]
    both = [case.client(format, it) for it in case.item_schemas(format)]
    return Dialect("FORMAT='JSON_SR'", *both, as_json(rows), rows)


def thrift_dialect(case, protocol):
    native = [
        {**plain(row), "label": row["label"], "price": None if row["price"] is None else f"{row['price']:f}"}
        for row in ROWS
    ]
    files = schema_files(SCHEMAS / "item.thrift", SCHEMAS / "item.thrift")
    both = [clients.Thrift(name, THRIFT_PROTOCOLS[protocol]) for name in ("Shelf", "Item")]
    return Dialect(f"FORMAT='THRIFT', THRIFT_PROTOCOL='{protocol}', {files}", *both, native, ROWS)


def delimited_dialect(case, name):
    rows = [{n: None if it in ("", b"") else it for n, it in row.items() if n not in NESTED} for row in ROWS]
    parsers = [json.loads, int, int, float, Decimal, str, str, int, int, int]
    delimiter, spelling = (",", ",") if name == "COMMA" else ("\t", name)
    return Dialect(
        f"FORMAT='DELIMITED', KEY_DELIMITER='{spelling}', VALUE_DELIMITER='{spelling}'",
        clients.Csv({"aisle": str, "slot": int}, delimiter),
        clients.Csv(dict(zip(rows[0], parsers, strict=True)), delimiter),
        plain(rows),
        rows,
        FLAT_COLUMNS,
    )


FORMATS = {
    "AVRO": avro_dialect,
    "AVRO_NOSR": avro_dialect,
    "PROTOBUF": protobuf_dialect,
    "PROTOBUF_NOSR": protobuf_dialect,
    "JSON_SR": json_sr_dialect,
    "BINARY": thrift_dialect,
    "COMPACT": thrift_dialect,
    "COMMA": delimited_dialect,
    "TAB": delimited_dialect,
}


def dialect(case, format):
    return FORMATS[format](case, format)
