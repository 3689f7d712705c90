"""The topics, clients and schemas with which one case exchanges records with weir."""

import json
from functools import cache
from itertools import zip_longest
from uuid import uuid4

from confluent_kafka.schema_registry import Schema, SchemaReference
from confluent_kafka.serialization import SerializationContext

from tests.kafka import clients
from tests.kafka.clients import message_class, plain, schema_text
from tests.kafka.witness import Record

JSON = clients.Json()
REGISTERED = ["AVRO", "PROTOBUF", "JSON_SR"]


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


def copy(columns, source, sink, items="*"):
    """The statements that copy @in to @out, with the given properties on each."""
    return f"""
      CREATE STREAM @in {f"({columns})" if columns else ""} WITH (KAFKA_TOPIC='@in', {source});
      CREATE STREAM @out WITH (KAFKA_TOPIC='@out', {sink}) AS SELECT {items} FROM @in;"""
