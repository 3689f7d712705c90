"""The server: who may ask, and clients that misbehave."""

import base64
import socket
import subprocess
from contextlib import ExitStack

import pytest

from tests.console.watching import PATIENCE_SECONDS, eventually

COPY = """CREATE STREAM s (id INT, note STRING) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');
CREATE STREAM copy WITH (KAFKA_TOPIC='copy') AS SELECT * FROM s;"""
TOKEN = "c0ffee-and-cake"


def connect(run):
    return socket.create_connection((run.host, run.port), PATIENCE_SECONDS)


def exchange(run, request):
    with connect(run) as client:
        client.sendall(request)
        return client.makefile("rb").read()


def test_routes_are_read_only_and_strict(start):
    run = start(COPY)
    eventually(lambda: run.readiness() == (200, "running"), "weir is ready")
    assert run.ask("/healthz?verbose").status == 200
    page = run.ask("/")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert page.headers["X-Content-Type-Options"] == "nosniff"
    head = run.ask("/", "HEAD")
    assert (head.text, head.headers["Content-Length"]) == ("", page.headers["Content-Length"])
    for method in "POST", "PUT", "DELETE":
        assert run.ask("/metrics", method, b"x" * 100_000).status == 405
    for path in "/app.sql", "/page/../app.sql", "/page/results/99", "/page/results/-1", "/page/":
        assert run.ask(path).status == 404
    assert run.ask("/metrics", Host="console.example").status == 403
    assert run.ask("/metrics", Host="localhost:9").status == 200

    assert exchange(run, b"\x16\x03\x01 nonsense\r\n\r\n").startswith(b"HTTP/1.1 400")
    assert exchange(run, b"GET / HTTP/1.1\r\nX: " + b"x" * 100_000).startswith(b"HTTP/1.1 431")
    both = exchange(run, b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGET /healthz HTTP/1.0\r\n\r\n")
    assert both.count(b"200 OK") == 2
    run.stop()


def test_beyond_loopback_all_but_the_probes_need_the_token(start, tmp_path):
    (tmp_path / "token").write_text(TOKEN + "\n")
    run = start(COPY, "--http-token-file", "token", http="0.0.0.0:0")
    password = base64.b64encode(f"me:{TOKEN}".encode()).decode()
    for path in "/", "/metrics", "/page/status", "/page/main.js":
        assert run.ask(path).status == 401
        assert run.ask(path, Authorization=f"Bearer {TOKEN}x").status == 401
        assert run.ask(path, Authorization=f"Basic {password}").status == 200
        allowed = run.ask(path, Authorization=f"Bearer {TOKEN}", Host="weir-0.weir")
        assert allowed.status == 200 and TOKEN not in allowed.text
    assert run.ask("/healthz").status == 200
    eventually(lambda: run.readiness() == (200, "running"), "weir is ready")
    run.stop()
    assert TOKEN not in run.log
    assert start(COPY, "--http-no-token", http="0.0.0.0:0").ask("/metrics").status == 200


def test_ipv6(start):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    assert start(COPY, http="[::1]:0").ask("/metrics").status == 200


@pytest.mark.parametrize(
    "flags, status, cause",
    [
        (["--http", "8080"], 2, "takes HOST:PORT"),
        (["--http", "0.0.0.0:0"], 2, "--http-no-token"),
        (["--http", "127.0.0.1:0", "--http-token-file", "empty"], 2, "must hold one word"),
        (["--http", "127.0.0.1:0", "--http-token-file", "missing"], 2, "token file"),
        (["--http-no-token"], 2, "requires --http"),
        (["--http", "127.0.0.1:{taken}"], 1, "Address already in use"),
    ],
)
def test_a_refusal_comes_before_any_file_is_written(weir, tmp_path, flags, status, cause):
    (tmp_path / "empty").write_text("\n")
    (tmp_path / "in.jsonl").write_text('{"id":1}\n')
    with socket.create_server(("127.0.0.1", 0)) as other:
        command = [weir, "validate", "in.jsonl", "valid.jsonl", "invalid.jsonl", "--require", "id"]
        command += [it.format(taken=other.getsockname()[1]) for it in flags]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status and cause in done.stderr
    assert {it.name for it in tmp_path.iterdir()} == {"empty", "in.jsonl"}


def test_stuck_clients_hold_up_neither_records_nor_probes_nor_the_end(start):
    run = start(COPY)
    run.feed(*[{"id": 1, "note": "x" * 15_000}] * 8)
    with ExitStack() as stack:
        mute = [stack.enter_context(connect(run)) for _ in range(80)]
        for client in mute:
            client.sendall(b"GET /metr")
        deaf = stack.enter_context(connect(run))
        deaf.sendall(f"GET /page/results/{run.node('COPY')} HTTP/1.1\r\n\r\n".encode() * 200)

        run.feed(*[{"id": 2}] * 1000)
        assert run.readiness() == (200, "running")
        # The first was dropped to make room, and the last when its time was up.
        assert mute[0].recv(1) == mute[-1].recv(1) == b""
        stack.enter_context(connect(run))
        run.stop()


def test_an_output_that_nobody_reads_is_named(start):
    run = start(COPY, "--output", "copy=-", stdout=subprocess.PIPE)
    run.write(*[{}] * 10_000)
    eventually(lambda: run.page("status")["isBlocked"], "the output is blocked")
    assert run.ask("/healthz").status == 200


def test_a_registry_that_is_down_stalls_the_run(start):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        script = COPY.replace("(KAFKA_TOPIC='copy')", "(VALUE_FORMAT='AVRO')")
        registry = f"http://127.0.0.1:{closed.getsockname()[1]}"
        run = start(script, "--schema-registry", registry, "--capture", "records.jsonl")
        run.write({"id": 1})
        eventually(lambda: run.readiness() == (503, "stalled"), "the wait shows")


def test_query_and_library_programs_serve_it_too(start, built, tmp_path):
    run = start(None, "--input", "words=-", program=built("examples/library/upper_and_lower"))
    run.feed("one", "two")
    assert run.metric("weir_records_written_total") == 4
    assert all(it["sql"] == [] for it in run.page("plan")["nodes"])

    (tmp_path / "rows.jsonl").write_text('{"note":"a row that is one of many"}\n' * 10_000)
    run = start(None, "query", "SELECT * FROM 'rows.jsonl'", stdout=subprocess.PIPE)
    assert ["SELECT * FROM 'rows.jsonl'"] in [it["sql"] for it in run.page("plan")["nodes"]]
    eventually(lambda: 0 < run.metric("weir_input_progress_ratio") < 1, "a part of the file is read")
