"""weir and confluent-kafka at one Schema Registry: GUIDs, refusals and credentials."""

import json
from uuid import UUID

import pytest
from confluent_kafka import schema_registry
from confluent_kafka.schema_registry import SchemaRegistryClient

from tests.kafka.format_case import JSON, REGISTERED, Case, copy, flat_schema
from tools.registry import Certificates, Proxy


def test_reads_guids_in_headers(app):
    """Apicurio has no GUIDs, so confluent-kafka's own stand-in gives them out, and weir gets a folder."""
    registry_client = SchemaRegistryClient.new_client({"url": "mock://"})
    case = Case(app, registry_client)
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
            json.dumps(registry_client.get_schema_by_guid(guid).to_dict())
        )
        statements += f"""
          CREATE STREAM @{format} (sku STRING) WITH (KAFKA_TOPIC='@{format}', VALUE_FORMAT='{format}');
          INSERT INTO @out SELECT * FROM @{format};"""
    app.use_script(case.named(statements))
    app.run("--schema-registry", folder)
    assert sorted(it["sku"] for it in case.received(JSON)) == sorted(REGISTERED)


def test_an_incompatible_schema_ends_the_run_and_loses_nothing(app, registry, registry_client):
    case = Case(app, registry_client)
    subject = case.named("@out-value")
    registry_client.register_schema(subject, flat_schema("AVRO", "Count", {"UNITS": "string"}))
    registry_client.set_compatibility(subject, "BACKWARD")
    case.send(JSON, [{"units": 5}])
    sink = "VALUE_FORMAT='AVRO', VALUE_SCHEMA_FULL_NAME='depot.Count'"
    app.use_script(case.named(copy("units INT", "VALUE_FORMAT='JSON'", sink)))

    log = app.run("--schema-registry", registry.url, status=1).log
    assert subject in log
    assert "Incompatible artifact" in log
    assert registry_client.get_versions(subject) == [1]

    registry_client.set_compatibility(subject, "NONE")
    app.run("--schema-registry", registry.url)
    assert case.received(case.client("AVRO")) == [{"units": 5}]


@pytest.mark.parametrize("scheme", ["basic", "bearer"])
def test_takes_the_credentials_and_certificates_that_the_client_does(app, registry, scheme):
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

    with Proxy(registry.url, tls=files, client_certificate=True, **{scheme: secret}) as proxy:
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
