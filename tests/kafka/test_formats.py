"""Independent clients and weir read each other's bytes, on a real broker and a real registry.

Each direction is checked alone, against plain JSON on weir's other side, because a round trip would hide a
mistake that its reader and writer share.

One process runs the statements of every case. So a case is a generator: it fills its topics, yields its
statements, and checks the results once they have run. In statements and topic names, `@` stands for a
prefix of the case's own.
"""

import json
import math
import re
import struct
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache, partial
from itertools import product, zip_longest
from uuid import UUID, uuid4

import pytest
from confluent_kafka import schema_registry, serialization
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.serialization import SerializationContext
from thrift.protocol.TBinaryProtocol import TBinaryProtocolFactory
from thrift.protocol.TCompactProtocol import TCompactProtocolFactory

from tests.kafka import clients
from tests.kafka.clients import SCHEMAS, message_class, plain, schema_text
from tests.kafka.harness import App
from tests.kafka.witness import Record
from tools.registry import Certificates, Proxy, Registry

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

JSON = clients.Json()
REGISTERED = ["AVRO", "PROTOBUF", "JSON_SR"]
THRIFT_PROTOCOLS = {"BINARY": TBinaryProtocolFactory(), "COMPACT": TCompactProtocolFactory()}
STRATEGIES = {
    "TOPIC": (schema_registry.topic_subject_name_strategy, "{topic}-value"),
    "RECORD": (schema_registry.record_subject_name_strategy, "{name}"),
    "TOPIC_RECORD": (schema_registry.topic_record_subject_name_strategy, "{topic}-{name}"),
}


def comparable(value, parent=None):
    """With names in lower case, and a map that is written as an array of entries as a dict."""
    if parent == "counts" and isinstance(value, list):
        return {entry["key"]: entry["value"] for entry in value}
    if isinstance(value, dict):
        return {str(name).lower(): comparable(it, str(name).lower()) for name, it in value.items()}
    return [comparable(it) for it in value] if isinstance(value, list) else value


def as_json(rows):
    return clients.json_value(clients.json_text(plain(rows)))


class Case:
    """The topics of one case, and its clients."""

    def __init__(self, app, registry):
        self.app = app
        self.registry = registry
        self.prefix = f"f{uuid4().hex[:8]}_"

    def named(self, text):
        return text.replace("@", self.prefix)

    def send(self, client, values, key_client=None, keys=(), topic="@in"):
        topic = self.named(topic)
        records = []
        for value, key in zip_longest(values, keys):
            headers = []
            key = None if key is None else key_client.write(key, SerializationContext(topic, "key", headers))
            if value is not None:
                value = client.write(value, SerializationContext(topic, "value", headers))
            records.append(Record(value, key, tuple(headers)))
        if topic not in self.app.kafka.topics():
            self.app.kafka.create(topic)
        self.app.kafka.produce(topic, records)
        return records

    @cache  # noqa: B019 (a case lives as long as the tests do)
    def records(self, topic="@out"):
        return self.app.kafka.read(self.named(topic))

    def received(self, client, topic="@out", part="value"):
        def read(record):
            context = SerializationContext(self.named(topic), part, list(record.headers))
            data = getattr(record, part)
            return None if data is None else comparable(client.read(data, context))

        return [read(record) for record in self.records(topic)]

    def letters(self):
        return [(it["stage"], it["error"]) for it in self.received(JSON, "@dead")]

    def client(self, format, schema=None, settings=None):
        """confluent-kafka's serializer and deserializer. Without a schema it only reads."""
        kind = {"AVRO": clients.Avro, "PROTOBUF": clients.Protobuf, "JSON_SR": clients.JsonSr}[format]
        return kind(self.registry, schema, settings or {})

    def item_schemas(self, format):
        """Those of a key and of a value, which refers to another schema."""
        if format == "PROTOBUF":
            return [message_class(schema_text("item.proto"), f"depot.{name}") for name in ("Shelf", "Item")]
        language, suffix, name = (
            ("AVRO", "avsc", "depot.Place") if format == "AVRO" else ("JSON", "json", "place.json")
        )
        subject = self.named("@place")
        self.registry.register_schema(subject, Schema(schema_text(f"place.{suffix}"), language))
        return [
            Schema(schema_text(f"shelf.{suffix}"), language),
            Schema(schema_text(f"item.{suffix}"), language, [SchemaReference(name, subject, 1)]),
        ]


def flat_schema(format, name, fields):
    """A record in the package `depot`. `fields` maps names to "string", "int" or "long"."""
    if format == "PROTOBUF":
        types = {"string": "string", "int": "int32", "long": "int64"}
        body = " ".join(f"{types[type]} {it} = {n};" for n, (it, type) in enumerate(fields.items(), 1))
        return message_class(
            f'syntax = "proto3"; package depot; message {name} {{ {body} }}', f"depot.{name}"
        )
    if format == "AVRO":
        listed = [{"name": it, "type": type} for it, type in fields.items()]
        return Schema(json.dumps({"type": "record", "name": f"depot.{name}", "fields": listed}), "AVRO")
    listed = {it: {"type": "string" if type == "string" else "integer"} for it, type in fields.items()}
    return Schema(json.dumps({"title": f"depot.{name}", "type": "object", "properties": listed}), "JSON")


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


def copy(columns, source, sink, items="*"):
    """The statements that copy @in to @out, with the given properties on each."""
    return f"""
      CREATE STREAM @in {f"({columns})" if columns else ""} WITH (KAFKA_TOPIC='@in', {source});
      CREATE STREAM @out WITH (KAFKA_TOPIC='@out', {sink}) AS SELECT {items} FROM @in;"""


CASES = {}


def case_for(*choices):
    """Adds a case for each combination of the choices."""

    def add(function):
        for chosen in product(*choices):
            CASES["-".join([function.__name__, *chosen])] = lambda case, chosen=chosen: function(
                case, *chosen
            )

    return add


@case_for(FORMATS)
def reads_every_type(case, format):
    it = dialect(case, format)
    case.send(it.client, [*it.native, None, it.native[0]], it.key_client, [*it.keys, KEYS[0], None])
    yield copy(f"{KEY_COLUMNS}, {it.columns}", it.properties, "FORMAT='JSON'")
    assert case.received(JSON) == as_json([*it.rows, None, it.rows[0]])
    assert case.received(JSON, part="key") == [*it.keys, KEYS[0], None]


@case_for(FORMATS)
def writes_every_type(case, format):
    it = dialect(case, format)
    properties, client, key_client = it.properties, it.client, it.key_client
    if format in REGISTERED:
        client = key_client = case.client(format)  # they know only the schemas that weir registers
    if format == "PROTOBUF":
        properties += ", VALUE_PROTOBUF_NULLABLE_REPRESENTATION='OPTIONAL'"
    case.send(JSON, [*it.rows, None, it.rows[0]], JSON, [*it.keys, KEYS[0], None])
    yield copy(f"{KEY_COLUMNS}, {it.columns}", "FORMAT='JSON'", properties)
    assert case.received(client) == [*it.native, None, it.native[0]]
    assert case.received(key_client, part="key") == [*it.keys, KEYS[0], None]


@case_for(REGISTERED)
def infers_columns_from_the_subjects(case, format):
    it = dialect(case, format)
    rows = it.rows
    if format == "JSON_SR":  # its `number` is a DOUBLE
        rows = [{**row, "price": 0.5} for row in rows]
    case.send(it.client, rows, it.key_client, it.keys)
    # A subject holds a whole .proto file, whose first message is the key's.
    named = ", VALUE_SCHEMA_FULL_NAME='depot.Item'" if format == "PROTOBUF" else ""
    yield copy("", it.properties + named, "FORMAT='JSON'")
    assert case.received(JSON) == as_json(rows)
    assert case.received(JSON, part="key") == it.keys


@case_for(["AVRO", "PROTOBUF"])
def writes_the_clients_own_bytes_given_schema_ids(case, format):
    it = dialect(case, format)
    # Protobuf leaves the order of a map's entries open.
    rows = [row for row in it.rows if len(row["counts"] or {}) < 2]
    keys = KEYS[: len(rows)]
    theirs = case.send(it.client, rows, it.key_client, keys, topic="@theirs")
    ids = [int.from_bytes(data[1:5]) for data in (theirs[0].key, theirs[0].value)]
    case.send(JSON, rows, JSON, keys)
    quoted = partial(re.sub, r"\b([a-z]+)\b", r"`\1`")
    sink = f"""FORMAT='{format}', KEY_SCHEMA_ID={ids[0]}, KEY_SCHEMA_FULL_NAME='depot.Shelf',
      VALUE_SCHEMA_ID={ids[1]}, VALUE_SCHEMA_FULL_NAME='depot.Item'"""
    key_columns = (
        "`shelf` STRUCT<`aisle` STRING, `slot` BIGINT> KEY" if format == "AVRO" else quoted(KEY_COLUMNS)
    )
    yield copy(f"{key_columns}, {quoted(COLUMNS)}", "FORMAT='JSON'", sink)
    assert case.received(it.client) == rows
    assert [(it.key, it.value) for it in case.records()] == [(it.key, it.value) for it in theirs]
    assert case.named("@out-value") not in case.registry.get_subjects()


@case_for()
def writes_json_to_a_schema_id(case):
    client = case.client("JSON_SR", flat_schema("JSON_SR", "Count", {"sku": "string", "units": "long"}))
    (theirs,) = case.send(client, [{"sku": "a", "units": 2**63 - 1}], topic="@theirs")
    case.send(JSON, [{"sku": "a", "units": 2**63 - 1}])
    sink = f"VALUE_FORMAT='JSON_SR', VALUE_SCHEMA_ID={int.from_bytes(theirs.value[1:5])}"
    yield copy("`sku` STRING, `units` BIGINT", "VALUE_FORMAT='JSON'", sink)
    assert [it.value for it in case.records()] == [theirs.value]
    assert case.received(client) == [{"sku": "a", "units": 2**63 - 1}]


@case_for(["PROTOBUF", "JSON_SR"])
def registers_what_a_schema_file_refers_to(case, format):
    it = dialect(case, format)
    file = f"'{SCHEMAS}/item.json'"
    if format == "PROTOBUF":
        file = f"'{SCHEMAS}/item.proto', VALUE_SCHEMA_FULL_NAME='depot.Item'"
    case.send(JSON, it.rows)
    yield copy(COLUMNS, "VALUE_FORMAT='JSON'", f"VALUE_FORMAT='{format}', VALUE_SCHEMA_FILE={file}")
    assert case.received(case.client(format)) == it.native


def id_in_header(payload, context, schema_id):
    """The client's own function for headers writes only GUIDs."""
    context.headers.append((f"__{context.field}_schema_id", schema_id.id_to_bytes()))
    return payload


@case_for(REGISTERED)
def reads_ids_in_headers(case, format):
    """What is written must not inherit those headers: a consumer would take them over the new frames."""
    settings = {"schema.id.serializer": id_in_header}
    key_client = case.client(
        format, flat_schema(format, "Shelf", {"aisle": "string", "slot": "long"}), settings
    )
    client = case.client(format, flat_schema(format, "Count", {"sku": "string", "units": "int"}), settings)
    sent = case.send(client, [{"sku": "a", "units": 5}], key_client, KEYS[:1])
    assert [name for name, _ in sent[0].headers] == ["__key_schema_id", "__value_schema_id"]
    columns = f"{KEY_COLUMNS}, sku STRING, units INT"
    yield copy(columns, f"FORMAT='{format}'", "PARTITIONS=1", "aisle, slot, units * 2 AS doubled, sku")
    assert case.records()[0].headers == ()
    assert case.received(case.client(format)) == [{"doubled": 10, "sku": "a"}]
    assert case.received(case.client(format), part="key") == KEYS[:1]


@case_for(REGISTERED, STRATEGIES)
def follows_the_subject_strategy(case, format, strategy):
    function, subject = STRATEGIES[strategy]
    read, written = case.named("@Read"), case.named("@Written")
    schema = flat_schema(format, read, {"sku": "string", "units": "int"})
    case.send(case.client(format, schema, {"subject.name.strategy": function}), [{"sku": "a", "units": 5}])
    named = f"VALUE_FORMAT='{format}', VALUE_SUBJECT_STRATEGY='{strategy}', VALUE_SCHEMA_FULL_NAME="
    yield copy("", f"{named}'depot.{read}'", f"{named}'depot.{written}'")
    assert case.received(case.client(format)) == [{"sku": "a", "units": 5}]
    latest = case.registry.get_latest_version(
        subject.format(topic=case.named("@out"), name=f"depot.{written}")
    )
    assert case.records()[0].value[:5] == struct.pack(">bi", 0, latest.schema_id)


@case_for(REGISTERED)
def sorts_the_event_types_of_a_topic(case, format):
    settings = {"subject.name.strategy": schema_registry.topic_record_subject_name_strategy}
    for name, fields, row in [
        ("Arrived", {"sku": "string", "units": "int"}, {"sku": "a", "units": 5}),
        ("Audited", {"sku": "string"}, {"sku": "a"}),
        ("Shipped", {"boxes": "int", "article": "string"}, {"boxes": 2, "article": "b"}),
    ]:
        case.send(case.client(format, flat_schema(format, name, fields), settings), [row])
    source = f"KAFKA_TOPIC='@in', VALUE_FORMAT='{format}', DEAD_LETTER_TOPIC='@dead'"
    yield f"""
      CREATE STREAM @arrived WITH ({source}, EVENT_TYPE='depot.Arrived');
      CREATE STREAM @shipped WITH ({source}, EVENT_TYPE='depot.Shipped');
      CREATE STREAM @out WITH (KAFKA_TOPIC='@out', VALUE_FORMAT='JSON') AS SELECT sku, units FROM @arrived;
      INSERT INTO @out SELECT article AS sku, -boxes AS units FROM @shipped;"""
    assert case.received(JSON) == [{"sku": "a", "units": 5}, {"sku": "b", "units": -2}]
    reason = 'unknown event type "depot.Audited"; the script reads depot.Arrived, depot.Shipped'
    assert case.letters() == [("type", reason)]


@case_for(REGISTERED)
def reads_every_version_of_a_schema(case, format):
    old = flat_schema(format, "Count", {"sku": "string", "units": "int"})
    new = flat_schema(format, "Count", {"sku": "string", "units": "long", "site": "string"})
    case.send(case.client(format, old), [{"sku": "a", "units": -5}])
    case.send(case.client(format, new), [{"sku": "b", "units": 2**40, "site": "north"}])
    case.send(case.client(format, old), [{"sku": "c", "units": 7}])
    yield copy("", f"VALUE_FORMAT='{format}'", "VALUE_FORMAT='JSON'")
    assert case.received(JSON) == [
        {"sku": "a", "units": -5, "site": None},
        {"sku": "b", "units": 2**40, "site": "north"},
        {"sku": "c", "units": 7, "site": None},
    ]


@case_for()
def resolves_avro_to_a_readers_schema(case):
    old = flat_schema("AVRO", "Count", {"dropped": "string", "sku": "string", "units": "int"})
    case.send(case.client("AVRO", old), [{"dropped": "x", "sku": "a", "units": 5}])
    fields = [
        {"name": "units", "type": "double"},
        {"name": "article", "type": "string", "aliases": ["sku"]},
        {"name": "site", "type": "string", "default": "main"},
    ]
    reader = json.dumps({"type": "record", "name": "depot.Count", "fields": fields})
    yield copy("", f"VALUE_FORMAT='AVRO', VALUE_SCHEMA='{reader}'", "VALUE_FORMAT='JSON'")
    assert case.received(JSON) == [{"units": 5, "article": "a", "site": "main"}]


def both_ways(case, client, properties, columns, native, row):
    """The client's `native` reads as `row`, and `row` is written as what the client reads as `native`."""
    case.send(client, [native])
    case.send(JSON, [row], topic="@rows")
    yield f"""{copy(columns, properties, "VALUE_FORMAT='JSON'")}
      CREATE STREAM @rows ({columns}) WITH (KAFKA_TOPIC='@rows', VALUE_FORMAT='JSON');
      CREATE STREAM @back WITH (KAFKA_TOPIC='@back', {properties}) AS SELECT * FROM @rows;"""
    assert case.received(JSON) == [as_json(row)]
    assert case.received(client, "@back") == [comparable(native)]


@case_for()
def keeps_the_types_that_only_avro_has(case):
    uid = "0f8fad5b-d9cb-469f-a165-70867728950e"
    native = {
        "ratio": -1.5,
        "grade": "HIGH",
        "digest": b"\xff\x00",
        "cost": Decimal("-0.01"),
        "uid": UUID(uid),
    }
    native |= {
        "opens": time(1, 2, 3, 4000),
        "seen": datetime(2026, 1, 1, 0, 0, 0, 123000, UTC),
        "choice": "x",
    }
    row = {**native, "uid": uid, "choice": {"int": None, "string": "x"}}
    columns = """ratio DOUBLE, grade STRING, digest BYTES, cost DECIMAL(9,2), uid STRING, opens TIME,
      seen TIMESTAMP, choice STRUCT<`int` INT, `string` STRING>"""
    client = case.client("AVRO", Schema(schema_text("extras.avsc"), "AVRO"))
    properties = f"VALUE_FORMAT='AVRO', VALUE_SCHEMA_FILE='{SCHEMAS / 'extras.avsc'}'"
    return both_ways(case, client, properties, columns, native, row)


@case_for()
def keeps_the_types_that_only_protobuf_has_in_a_nested_message(case):
    native = {"positive": 2**32 - 1, "wide": 2**64 - 1, "narrow": -(2**31), "ratio": -1.5, "grade": "HIGH"}
    native |= {"steps": [0, -1, 2**31 - 1], "names": {-9: "x"}, "wrapped": {"value": 0}}
    native |= {"number": 0, "word": None}
    row = {**native, "names": {"-9": "x"}, "wrapped": 0}
    columns = """positive BIGINT, wide DECIMAL(20,0), narrow INT, ratio DOUBLE, grade STRING,
      steps ARRAY<INT>, names MAP<STRING, STRING>, wrapped BIGINT, number INT, word STRING"""
    client = case.client("PROTOBUF", message_class(schema_text("extras.proto"), "depot.Outer.Extras"))
    properties = f"""VALUE_FORMAT='PROTOBUF', VALUE_SCHEMA_FILE='{SCHEMAS / "extras.proto"}',
      VALUE_SCHEMA_FULL_NAME='depot.Outer.Extras'"""
    yield from both_ways(case, client, properties, columns, native, row)
    assert case.received(case.client("PROTOBUF"), "@back") == [comparable(native)]


def sample(message):
    """A distinct value for each field of a message, as the client takes it and as weir shows it."""
    special = {"Date": ORDINARY["due"], "TimeOfDay": ORDINARY["opens"], "Timestamp": ORDINARY["seen"]}
    if message.name in special:
        return special[message.name], special[message.name]
    native, row = {}, {}
    for field in message.fields:
        if field.message_type:
            given, shown = sample(field.message_type)
        elif field.enum_type:
            given = shown = field.enum_type.values[-1].name
        else:
            given = shown = field.name if field.type == field.TYPE_STRING else field.number
        native[field.name], row[field.name] = ([given], [shown]) if field.is_repeated else (given, shown)
    for number, oneof in enumerate(message.oneofs):
        *others, last = (it.name for it in oneof.fields)
        row[f"{oneof.name}_{number}"] = {**dict.fromkeys(others), last: row.pop(last)}
        for name in others:
            del native[name], row[name]
    return native, row["value"] if message.name == "FloatValue" else row


@case_for()
def knows_the_imports_that_the_client_does_not_register(case):
    files = clients.google_type_files()
    types = [name for it in files for name in [*it.message_types_by_name, *it.enum_types_by_name]]
    imports = "".join(f'import "{it.name}";' for it in files)
    fields = "".join(f"google.type.{name} f{n} = {n};" for n, name in enumerate(types, 1))
    message = message_class(f'syntax = "proto3"; {imports} message All {{ {fields} }}', "All")
    native, row = sample(message.DESCRIPTOR)
    case.send(case.client("PROTOBUF", message), [native])
    assert not case.registry.get_latest_version(case.named("@in-value")).schema.references
    yield copy("", "VALUE_FORMAT='PROTOBUF'", "VALUE_FORMAT='JSON'")
    assert case.received(JSON) == [as_json(row)]


@case_for(THRIFT_PROTOCOLS)
def keeps_the_types_that_only_thrift_has(case, protocol):
    native = {"tiny": -128, "small": -32768, "grade": 70000, "ids": {-1, 2**40}, "flags": [True, False] * 8}
    native |= {"series": {-3: [1.5], 4: []}, "choice": {"number": None, "word": "x"}}
    row = {**native, "grade": "HIGH", "ids": list(native["ids"]), "series": {"-3": [1.5], "4": []}}
    columns = """tiny INT, small INT, grade STRING, ids ARRAY<BIGINT>, flags ARRAY<BOOLEAN>,
      series MAP<STRING, ARRAY<DOUBLE>>, choice STRUCT<number INT, word STRING>"""
    properties = f"""VALUE_FORMAT='THRIFT', THRIFT_PROTOCOL='{protocol}',
      VALUE_SCHEMA_FILE='{SCHEMAS / "item.thrift"}'"""
    return both_ways(
        case, clients.Thrift("Extras", THRIFT_PROTOCOLS[protocol]), properties, columns, native, row
    )


PRIMITIVES = {
    "INT": (serialization.IntegerSerializer(), serialization.IntegerDeserializer(), [0, -(2**31), 2**31 - 1]),
    # confluent-kafka has no serializer for these two.
    "BIGINT": (
        lambda value, _: value.to_bytes(8, signed=True),
        lambda data, _: struct.unpack(">q", data)[0],
        [0, -(2**63), 2**63 - 1],
    ),
    "BYTES": (lambda value, _: value, lambda data, _: data, [b"", bytes(range(256))]),
    "DOUBLE": (
        serialization.DoubleSerializer(),
        serialization.DoubleDeserializer(),
        [0.1, -0.0, 5e-324, 1.7976931348623157e308, -math.inf, math.nan],
    ),
    "STRING": (serialization.StringSerializer(), serialization.StringDeserializer(), ["", ORDINARY["note"]]),
}


@case_for(PRIMITIVES, ["KAFKA", "AVRO"])
def keeps_bare_primitives(case, type, format):
    write, read, values = PRIMITIVES[type]
    client = reader = clients.Primitive(write, read)
    properties = "FORMAT='KAFKA'"
    if format == "AVRO":
        values = [it for it in values if it != b""]  # the client refuses a frame with nothing after it
        schema = Schema(json.dumps({"type": type.lower().replace("bigint", "long")}), "AVRO")
        client = case.client(format, schema)
        reader, properties = case.client(format), "FORMAT='AVRO', WRAP_SINGLE_VALUE=false"
    shown = [{"-inf": "-Infinity", "nan": "NaN"}.get(repr(it), plain(it)) for it in values]
    case.send(client, values, client, values)
    case.send(JSON, [{"v": it} for it in shown], JSON, shown, topic="@rows")
    columns = f"k {type} KEY, v {type}"
    yield f"""{copy(columns, properties, "FORMAT='JSON', WRAP_SINGLE_VALUE=false")}
      CREATE STREAM @rows ({columns}) WITH (KAFKA_TOPIC='@rows', FORMAT='JSON');
      CREATE STREAM @back WITH (KAFKA_TOPIC='@back', {properties}) AS SELECT * FROM @rows;"""
    for part in ("key", "value"):  # repr tells -0.0 from 0.0, and finds NaN equal to itself
        assert repr([json.loads(getattr(it, part)) for it in case.records()]) == repr(shown)
        assert repr(case.received(reader, "@back", part)) == repr(values)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Registry(tmp_path_factory.mktemp("registry")) as started:
        yield started


@pytest.fixture(scope="module")
def registry(server):
    return SchemaRegistryClient({"url": server.url})


@pytest.fixture(scope="module")
def finished(request, weir, kafka, server, registry, tmp_path_factory):
    """The generators of the selected cases, after one process has run the statements of them all."""
    tests = [it for it in request.session.items if getattr(it, "function", None) is test_case]
    generators, statements = {}, []
    with closing(App(weir, kafka, tmp_path_factory.mktemp("formats"))) as app:
        for name in (it.callspec.params["name"] for it in tests):
            case = Case(app, registry)
            generators[name] = CASES[name](case)
            statements.append(f"-- {name}{case.named(next(generators[name]))}")
        app.use_script("\n".join(statements))
        app.run("--schema-registry", server.url)
        assert [it.json() for it in kafka.read(f"{app.group}-dead-letters")] == []
    return generators


@pytest.mark.parametrize("name", CASES)
def test_case(finished, name):
    assert list(finished[name]) == []  # runs the rest of it


def test_reads_guids_in_headers(app):
    """Apicurio has no GUIDs, so confluent-kafka's own stand-in gives them out, and weir gets a folder."""
    registry = SchemaRegistryClient.new_client({"url": "mock://"})
    case = Case(app, registry)
    settings = {"schema.id.serializer": schema_registry.header_schema_id_serializer}
    folder = app.folder / "schemas"
    (folder / "guids").mkdir(parents=True)
    (folder / "weir-schemas").write_text("1\n")
    statements = (
        "CREATE STREAM @out (sku STRING) WITH (KAFKA_TOPIC='@out', VALUE_FORMAT='JSON', PARTITIONS=1);"
    )
    for format in REGISTERED:
        client = case.client(format, flat_schema(format, "Count", {"sku": "string"}), settings)
        (sent,) = case.send(client, [{"sku": format}], topic=f"@{format}")
        guid = str(UUID(bytes=dict(sent.headers)["__value_schema_id"][1:17]))
        (folder / "guids" / f"{guid}.json").write_text(
            json.dumps(registry.get_schema_by_guid(guid).to_dict())
        )
        statements += f"""
          CREATE STREAM @{format} (sku STRING) WITH (KAFKA_TOPIC='@{format}', VALUE_FORMAT='{format}');
          INSERT INTO @out SELECT * FROM @{format};"""
    app.use_script(case.named(statements))
    app.run("--schema-registry", folder)
    assert sorted(it["sku"] for it in case.received(JSON)) == sorted(REGISTERED)


def test_an_incompatible_schema_ends_the_run_and_loses_nothing(app, server, registry):
    case = Case(app, registry)
    subject = case.named("@out-value")
    registry.register_schema(subject, flat_schema("AVRO", "Count", {"UNITS": "string"}))
    registry.set_compatibility(subject, "BACKWARD")
    case.send(JSON, [{"units": 5}])
    sink = "VALUE_FORMAT='AVRO', VALUE_SCHEMA_FULL_NAME='depot.Count'"
    app.use_script(case.named(copy("units INT", "VALUE_FORMAT='JSON'", sink)))

    log = app.run("--schema-registry", server.url, status=1).log
    assert subject in log
    assert "Incompatible artifact" in log
    assert registry.get_versions(subject) == [1]

    registry.set_compatibility(subject, "NONE")
    app.run("--schema-registry", server.url)
    assert case.received(case.client("AVRO")) == [{"units": 5}]


@pytest.mark.parametrize("scheme", ["basic", "bearer"])
def test_takes_the_credentials_and_certificates_that_the_client_does(app, server, scheme):
    files = Certificates(app.folder / "tls")
    settings = {
        "ssl.ca.location": str(files.authority),
        "ssl.certificate.location": str(files.client),
        "ssl.key.location": str(files.client_key),
    }
    if scheme == "basic":
        secret = "reader:p=ss/w0rd"
        settings["basic.auth.user.info"] = secret
    else:
        secret = "a.signed-token"
        settings["bearer.auth.credentials.source"] = "STATIC_TOKEN"
        settings["bearer.auth.token"] = secret
        settings["bearer.auth.logical.cluster"] = "lsrc-1"
        settings["bearer.auth.identity.pool.id"] = "pool-1"
    config = app.folder / "weir.properties"
    config.write_text("".join(f"schema.registry.{name}={value}\n" for name, value in settings.items()))

    with Proxy(server.url, tls=files, client_certificate=True, **{scheme: secret}) as proxy:
        case = Case(app, SchemaRegistryClient({"url": proxy.url, **settings}))
        case.send(case.client("AVRO", flat_schema("AVRO", "Count", {"units": "int"})), [{"units": 5}])
        theirs = proxy.exchanges[-1].headers
        proxy.exchanges.clear()
        app.use_script(case.named(copy("", "VALUE_FORMAT='AVRO'", "VALUE_FORMAT='PROTOBUF'")))
        log = app.run("--schema-registry", proxy.url, "--config", config).log
        for name in ("authorization", "target-sr-cluster", "confluent-identity-pool-id"):
            assert {it.headers.get(name) for it in proxy.exchanges} == {theirs.get(name)}
        assert case.received(case.client("PROTOBUF")) == [{"units": 5}]
    assert secret not in log
