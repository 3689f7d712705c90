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
from datetime import UTC, datetime, time
from decimal import Decimal
from functools import partial
from itertools import product
from uuid import UUID

import pytest
from confluent_kafka import schema_registry, serialization
from confluent_kafka.schema_registry import Schema

from tests.kafka import clients
from tests.kafka.clients import SCHEMAS, message_class, plain, schema_text
from tests.kafka.dialects import (
    COLUMNS,
    FORMATS,
    KEY_COLUMNS,
    KEYS,
    ORDINARY,
    THRIFT_PROTOCOLS,
    dialect,
)
from tests.kafka.format_case import JSON, REGISTERED, Case, as_json, comparable, copy, flat_schema
from tests.kafka.harness import App

STRATEGIES = {
    "TOPIC": (schema_registry.topic_subject_name_strategy, "{topic}-value"),
    "RECORD": (schema_registry.record_subject_name_strategy, "{name}"),
    "TOPIC_RECORD": (schema_registry.topic_record_subject_name_strategy, "{topic}-{name}"),
}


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
def finished(request, weir, kafka, registry, registry_client, tmp_path_factory):
    """The generators of the selected cases, after one process has run the statements of them all."""
    tests = [it for it in request.session.items if getattr(it, "function", None) is test_case]
    generators, statements = {}, []
    with closing(App(weir, kafka, tmp_path_factory.mktemp("formats"))) as app:
        for name in (it.callspec.params["name"] for it in tests):
            case = Case(app, registry_client)
            generators[name] = CASES[name](case)
            statements.append(f"-- {name}{case.named(next(generators[name]))}")
        app.use_script("\n".join(statements))
        app.run("--schema-registry", registry.url)
        assert [it.json() for it in kafka.read(f"{app.group}-dead-letters")] == []
    return generators


@pytest.mark.parametrize("name", CASES)
def test_case(finished, name):
    assert list(finished[name]) == []  # runs the rest of it
