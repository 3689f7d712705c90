"""Stands before a registry on loopback, and misbehaves or makes demands on request."""

import base64
import http.client
import json
import ssl
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

from tools.registry.certificates import Certificates
from tools.registry.server import HOST

MEDIA_TYPE = "application/vnd.schemaregistry.v1+json"


class Exchange(NamedTuple):
    method: str
    path: str
    headers: dict[str, str]  # by lower-case name
    status: int


class Proxy:
    """Passes requests on to `upstream`. As a context manager it starts and stops.

    `basic` is "USER:PASSWORD" and `bearer` a token; without it a request gets 401. With `tls` it serves
    https, and with `client_certificate` it demands one too. While `status` is set, every request gets
    that answer. `exchanges` lists what was asked.
    """

    def __init__(
        self,
        upstream: str,
        *,
        basic: str | None = None,
        bearer: str | None = None,
        tls: Certificates | None = None,
        client_certificate: bool = False,
    ) -> None:
        self._upstream = urlsplit(upstream)
        if self._upstream.scheme != "http" or self._upstream.hostname != HOST:
            raise ValueError(f"the registry behind a proxy must be at http://{HOST}")
        self.status: int | None = None
        self.exchanges: list[Exchange] = []
        self._accepted = [f"Basic {base64.b64encode(basic.encode()).decode()}"] if basic else []
        self._accepted += [f"Bearer {bearer}"] if bearer else []
        self._server = _Server(self)
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tls.server, tls.server_key)
            context.load_verify_locations(tls.authority)
            context.verify_mode = ssl.CERT_REQUIRED if client_certificate else ssl.CERT_NONE
            self._server.socket = context.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self.url = f"{'https' if tls else 'http'}://{HOST}:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def answer(self, method: str, path: str, headers: dict[str, str], body: bytes) -> tuple[int, bytes]:
        refusal = self.status
        if refusal is None and self._accepted and headers.get("authorization") not in self._accepted:
            refusal = 401
        status, reply = _error(refusal) if refusal else self._forward(method, path, headers, body)
        self.exchanges.append(Exchange(method, path, headers, status))
        return status, reply

    def _forward(self, method: str, path: str, headers: dict[str, str], body: bytes) -> tuple[int, bytes]:
        passed = {name: headers[name] for name in ("accept", "content-type") if name in headers}
        with closing(http.client.HTTPConnection(HOST, self._upstream.port, timeout=60)) as connection:
            try:
                connection.request(method, self._upstream.path + path, body or None, passed)
                response = connection.getresponse()
                return response.status, response.read()
            except OSError:
                return _error(502)


def _error(status: int) -> tuple[int, bytes]:
    return status, json.dumps({"error_code": status, "message": http.client.responses.get(status)}).encode()


class _Server(ThreadingHTTPServer):
    def __init__(self, proxy: Proxy) -> None:
        super().__init__((HOST, 0), _Handler)
        self.proxy = proxy


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def handle(self) -> None:
        # Tests fail handshakes and end clients on purpose.
        with suppress(ssl.SSLError, ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        status, reply = self.server.proxy.answer(self.command, self.path, headers, body)
        self.send_response(status)
        self.send_header("Content-Type", MEDIA_TYPE)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Stays quiet: Proxy.exchanges has it all."""
