"""Other people's serializers, behind one interface. Nothing here shares code with weir.

A row is a dict of plain Python values: Decimal, bytes, date, time and datetime among them.
"""

import base64
import csv
import importlib
import io
import json
import pkgutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import fastavro
import google.type
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.confluent import meta_pb2
from confluent_kafka.schema_registry.confluent.types import decimal_pb2
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import SerializationContext
from google.protobuf import (
    descriptor_pb2,
    descriptor_pool,
    duration_pb2,
    message_factory,
    timestamp_pb2,
    wrappers_pb2,
)
from thrift import TSerialization

SCHEMAS = Path(__file__).with_name("schemas")
PROGRAMS = Path(sys.executable).parent
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)

type Settings = dict[str, Any]


class Client(Protocol):
    def write(self, row: Any, context: SerializationContext) -> bytes: ...

    def read(self, data: bytes, context: SerializationContext) -> Any: ...


def schema_text(name: str) -> str:
    return (SCHEMAS / name).read_text()


def plain(value: Any) -> Any:
    """What stands for a value in formats that lack its type: Base64, or a count of days or milliseconds."""
    match value:
        case bytes():
            return base64.b64encode(value).decode()
        case datetime():
            return (value - EPOCH) // MILLISECOND
        case date():
            return (value - EPOCH.date()).days
        case time():
            return plain(datetime.combine(EPOCH, value, UTC))
        case dict():
            return {name: plain(it) for name, it in value.items()}
        case list():
            return [plain(it) for it in value]
    return value


def json_text(value: Any) -> str:
    """As json.dumps, which has no way to write a Decimal as a number."""
    match value:
        case Decimal():
            return f"{value:f}"
        case dict():
            return "{" + ",".join(f"{json.dumps(name)}:{json_text(it)}" for name, it in value.items()) + "}"
        case list():
            return "[" + ",".join(map(json_text, value)) + "]"
    return json.dumps(value)


def json_value(text: str | bytes) -> Any:
    return json.loads(text, parse_float=Decimal)


class Json:
    def write(self, row: Any, context: SerializationContext) -> bytes:
        return json_text(plain(row)).encode()

    def read(self, data: bytes, context: SerializationContext) -> Any:
        return json_value(data)


class JsonSr:
    """Both directions check the value against the registered schema."""

    def __init__(self, registry: SchemaRegistryClient, schema: Schema | None, settings: Settings) -> None:
        self._writer = schema and JSONSerializer(schema, registry, conf=settings, json_encode=json_text)
        self._reader = JSONDeserializer(None, schema_registry_client=registry, json_decode=json_value)

    def write(self, row: Any, context: SerializationContext) -> bytes:
        return self._writer(plain(row), context)

    def read(self, data: bytes, context: SerializationContext) -> Any:
        return self._reader(data, context)


class Avro:
    def __init__(self, registry: SchemaRegistryClient, schema: Schema | None, settings: Settings) -> None:
        self.write = schema and AvroSerializer(registry, schema, conf=settings)
        self.read = AvroDeserializer(registry)


class BareAvro:
    def __init__(self, text: str) -> None:
        self._schema = fastavro.parse_schema(json.loads(text))

    def write(self, row: Any, context: SerializationContext) -> bytes:
        data = io.BytesIO()
        fastavro.schemaless_writer(data, self._schema, row)
        return data.getvalue()

    def read(self, data: bytes, context: SerializationContext) -> Any:
        stream = io.BytesIO(data)
        row = fastavro.schemaless_reader(stream, self._schema)
        assert stream.read() == b""
        return row


def google_type_files() -> list[Any]:
    names = [it.name for it in pkgutil.iter_modules(google.type.__path__)]
    return [importlib.import_module(f"google.type.{name}").DESCRIPTOR for name in names]


@cache
def _known_protos() -> bytes:
    known = descriptor_pb2.FileDescriptorSet()
    modules = descriptor_pb2, duration_pb2, timestamp_pb2, wrappers_pb2, meta_pb2, decimal_pb2
    for file in [*(it.DESCRIPTOR for it in modules), *google_type_files()]:
        file.CopyToProto(known.file.add())
    # The path that Java and ksqlDB import it by.
    known.file.add(
        name="confluent/type/decimal.proto", dependency=[decimal_pb2.DESCRIPTOR.name], public_dependency=[0]
    )
    return known.SerializeToString()


@cache
def compile_proto(text: str, imports: tuple[tuple[str, str], ...] = ()) -> Any:
    """protoc's descriptor of a file. `imports` are names and texts."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "known").write_bytes(_known_protos())
        for name, content in [("main.proto", text), *imports]:
            (folder / name).write_text(content)
        flags = ["--descriptor_set_in=known", "-I.", "--include_imports", "--descriptor_set_out=compiled"]
        subprocess.run([PROGRAMS / "protoc", *flags, "main.proto"], cwd=folder, check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString((folder / "compiled").read_bytes())
    pool = descriptor_pool.DescriptorPool()
    for file in files.file:
        pool.Add(file)
    return pool.FindFileByName("main.proto")


def message_class(text: str, name: str) -> Any:
    file = compile_proto(text, (("place.proto", schema_text("place.proto")),))
    return message_factory.GetMessageClass(file.pool.FindMessageTypeByName(name))


def _message_fields(value: Any) -> Any:
    match value:
        case Decimal():
            sign, digits, exponent = value.as_tuple()
            unscaled = int(Decimal((sign, digits, 0)))
            return {
                "value": unscaled.to_bytes(unscaled.bit_length() // 8 + 1, signed=True),
                "precision": len(digits),
                "scale": -exponent,
            }
        case datetime():
            return {"seconds": plain(value) // 1000, "nanos": value.microsecond * 1000}
        case date():
            return {"year": value.year, "month": value.month, "day": value.day}
        case time():
            nanos = value.microsecond * 1000
            return {"hours": value.hour, "minutes": value.minute, "seconds": value.second, "nanos": nanos}
        case dict():
            return {name: _message_fields(it) for name, it in value.items()}
    return value


def _message_row(it: Any) -> Any:
    if not hasattr(it, "DESCRIPTOR"):
        return it
    match it.DESCRIPTOR.full_name:
        case "confluent.type.Decimal":
            return Decimal(f"{int.from_bytes(it.value, signed=True)}E{-it.scale}")
        case "google.protobuf.Timestamp":
            return it.ToDatetime(UTC)
        case "google.type.Date":
            return date(it.year, it.month, it.day)
        case "google.type.TimeOfDay":
            return time(it.hours, it.minutes, it.seconds, it.nanos // 1000)
    return {field.name: _field_value(it, field) for field in it.DESCRIPTOR.fields}


def _field_value(message: Any, field: Any) -> Any:
    value = getattr(message, field.name)
    if field.is_repeated:
        return dict(value) if hasattr(value, "items") else [_message_row(it) for it in value]
    if field.has_presence and not message.HasField(field.name):
        return None
    return field.enum_type.values_by_number[value].name if field.enum_type else _message_row(value)


class BareProtobuf:
    def __init__(self, message: Any) -> None:
        self._message = message

    def write(self, row: Any, context: SerializationContext) -> bytes:
        return self._message(**_message_fields(row)).SerializeToString()

    def read(self, data: bytes, context: SerializationContext) -> Any:
        return _message_row(self._message.FromString(data))


class Protobuf:
    """Without a message class it reads with the one that protoc makes of what the frame names."""

    def __init__(self, registry: SchemaRegistryClient, message: Any, settings: Settings) -> None:
        self._registry = registry
        self._message = message
        self._writer = message and ProtobufSerializer(message, registry, settings)

    def write(self, row: Any, context: SerializationContext) -> bytes:
        return self._writer(self._message(**_message_fields(row)), context)

    def read(self, data: bytes, context: SerializationContext) -> Any:
        # Given the registry, the deserializer would ask for a compiled schema, which Apicurio cannot give.
        return _message_row(ProtobufDeserializer(self._message or self._named_by(data))(data, context))

    def _named_by(self, data: bytes) -> Any:
        schema = self._registry.get_schema(int.from_bytes(data[1:5]))
        imports = tuple(
            (it.name, self._registry.get_version(it.subject, it.version).schema.schema_str)
            for it in schema.references or []
        )
        # Small zigzag numbers: a count, then that many indexes. A count of 0 stands for the first message.
        first, *inner = [byte // 2 for byte in data[6 : 6 + data[5] // 2]] or [0]
        descriptor = list(compile_proto(schema.schema_str, imports).message_types_by_name.values())[first]
        for index in inner:
            descriptor = descriptor.nested_types[index]
        return message_factory.GetMessageClass(descriptor)


@cache
def thrift_types() -> Any:
    """The module that Apache Thrift's compiler generates from item.thrift."""
    with tempfile.TemporaryDirectory() as folder:
        command = [PROGRAMS / "thrift", "-r", "--gen", "py", "-out", folder, SCHEMAS / "item.thrift"]
        subprocess.run(command, check=True)
        sys.path.insert(0, folder)
        try:
            return importlib.import_module("depot.ttypes")
        finally:
            sys.path.remove(folder)


class Thrift:
    def __init__(self, name: str, protocol: Any) -> None:
        self._struct = getattr(thrift_types(), name)
        self._protocol = protocol

    def write(self, row: Any, context: SerializationContext) -> bytes:
        return TSerialization.serialize(self._fill(self._struct, row), self._protocol)

    def read(self, data: bytes, context: SerializationContext) -> Any:
        return self._row(TSerialization.deserialize(self._struct(), data, self._protocol))

    def _fill(self, struct: Any, row: dict[str, Any]) -> Any:
        inner = {it[2]: it[3][0] for it in struct.thrift_spec if it and isinstance(it[3], list)}
        return struct(
            **{name: self._fill(inner[name], it) if it and name in inner else it for name, it in row.items()}
        )

    def _row(self, value: Any) -> Any:
        if not hasattr(value, "thrift_spec"):
            return value
        return {name: self._row(it) for name, it in vars(value).items()}


class Csv:
    """`parsers` turn each field's text into its value. An empty field is None."""

    def __init__(self, parsers: dict[str, Callable[[str], Any]], delimiter: str) -> None:
        self._parsers = parsers
        self._delimiter = delimiter

    def write(self, row: Any, context: SerializationContext) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self._delimiter).writerow(plain(row).values())
        return text.getvalue().removesuffix("\r\n").encode()

    def read(self, data: bytes, context: SerializationContext) -> Any:
        (fields,) = csv.reader(io.StringIO(data.decode(), newline=""), delimiter=self._delimiter, strict=True)
        pairs = zip(self._parsers.items(), fields, strict=True)
        return {name: parse(field) if field else None for (name, parse), field in pairs}


class Primitive:
    def __init__(self, write: Callable[..., bytes], read: Callable[..., Any]) -> None:
        self.write = write
        self.read = read
