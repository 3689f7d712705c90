"""The installed program, with the checkout and its tools out of reach."""

import json
import re
import select
import shutil
import socket
import ssl
import subprocess
import sys
import uuid
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.kafka.witness import Record, Witness
from tests.package.machine import ROOT, can_mount
from tools.registry import Certificates

GOOD, BAD = '{"id": 1, "name": "a"}', '{"id": 2}'
GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread|resolv|nss_\w+))\.so\.\d")


@pytest.fixture(scope="module")
def kafka(cluster):
    with closing(Witness(cluster.bootstrap)) as witness:
        yield witness


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    """It signed nothing here. Its name is not the authority's, or OpenSSL would look no further."""
    return Certificates(tmp_path_factory.mktemp("tls")).client


def test_the_checkout_is_out_of_reach(machine):
    if not can_mount():
        pytest.skip("this system gives users no mounts of their own")
    assert machine.run("ls", "-A", ROOT) == ""


def test_it_validates_a_file(machine):
    (machine.home / "in.jsonl").write_text(f"{GOOD}\n{BAD}\n")
    machine.run(machine.weir, "validate", "in.jsonl", "valid.jsonl", "invalid.jsonl", "--require", "id,name")
    assert (machine.home / "valid.jsonl").read_text() == f"{GOOD}\n"
    assert json.loads((machine.home / "invalid.jsonl").read_text())["payload"] == BAD


def test_it_validates_a_topic_with_no_library_of_the_system_but_glibc(machine, cluster, kafka):
    name = f"package-{uuid.uuid4().hex}"
    kafka.create(name)
    kafka.produce(name, [Record(GOOD.encode()), Record(BAD.encode())])
    loaded = machine.libraries_of(
        *(machine.weir, "validate", name, f"{name}-valid", f"{name}-invalid", "--require", "id,name"),
        *("--brokers", cluster.bootstrap, "--group", name, "--until-end"),
    )
    assert [record.value for record in kafka.read(f"{name}-valid")] == [GOOD.encode()]
    assert [record.json()["payload"] for record in kafka.read(f"{name}-invalid")] == [BAD]

    private = machine.prefix / "lib/weir"
    assert [it for it in loaded if not it.is_relative_to(private) and not GLIBC.fullmatch(it.name)] == []
    assert private / "lib/sasl2/libgssapiv2.so" in loaded


def test_it_converts_a_time_zone_with_no_zone_files_in_the_system(machine):
    (machine.home / "in.jsonl").write_text('{"zone": "Europe/Oslo"}\n{"zone": "America/Sao_Paulo"}\n')
    noon = "CAST('2026-07-01T12:00' AS TIMESTAMP)"
    query = f"SELECT FORMAT_TIMESTAMP({noon}, 'HH:mm', zone) AS clock FROM 'in.jsonl'"
    rows = map(json.loads, machine.run(machine.weir, "query", query).splitlines())
    assert [list(row.values()) for row in rows] == [["14:00"], ["09:00"]]


class Refused(Exception):
    """weir hung up, and logged why."""


def first_request(machine, certificates, client, **variables):
    """What weir first sends to a TLS server of ours. Raises Refused if it sends nothing."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificates.server, certificates.server_key)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        address = f"127.0.0.1:{server.getsockname()[1]}"
        if client == "kafka":
            command = ["dump", "orders", "--brokers", address, "-X", "security.protocol=SSL"]
        else:
            script = "CREATE STREAM orders WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='AVRO');"
            (machine.home / "script.sql").write_text(script)
            command = ["check", "script.sql", "--schema-registry", f"https://{address}"]
        with machine.start(machine.weir, *command, **variables) as process, server.accept()[0] as plain:
            plain.settimeout(60)
            with suppress(ssl.SSLError, ConnectionError), context.wrap_socket(plain, server_side=True) as tls:
                if request := tls.recv(4096):
                    return request
            assert select.select([process.stderr], [], [], 60)[0], "weir logged nothing"
            raise Refused(process.stderr.readline())


# Kafka's first request has the client's id.
REQUESTS = {"kafka": b"weir", "registry": b"GET /subjects/orders-value"}


@pytest.mark.parametrize("client", REQUESTS)
def test_it_trusts_the_authorities_of_the_system_and_no_other(machine, certificates, stranger, client):
    if not machine.has_own_authorities:
        pytest.skip("this system gives users no mounts of their own")
    shutil.copy(certificates.authority, machine.authorities)
    assert REQUESTS[client] in first_request(machine, certificates, client)
    shutil.copy(stranger, machine.authorities)
    with pytest.raises(Refused, match="certificate"):
        first_request(machine, certificates, client)


@pytest.mark.parametrize("client", REQUESTS)
def test_variables_replace_the_authorities_of_the_system(machine, certificates, stranger, client):
    hashed = machine.home / "hashed"
    hashed.mkdir()
    shutil.copy(certificates.authority, hashed)
    subprocess.run([Path(sys.executable).with_name("openssl"), "rehash", hashed], check=True)

    shutil.copy(stranger, machine.authorities)
    for variables in (
        {"SSL_CERT_FILE": certificates.authority},
        {"SSL_CERT_DIR": hashed},
        {"SSL_CERT_FILE": stranger, "SSL_CERT_DIR": f"{machine.home}:{hashed}"},
    ):
        assert REQUESTS[client] in first_request(machine, certificates, client, **variables)
    shutil.copy(certificates.authority, machine.authorities)
    with pytest.raises(Refused, match="certificate"):
        first_request(machine, certificates, client, SSL_CERT_FILE=stranger)
