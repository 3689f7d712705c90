"""tools/registry: the real registry, and the proxy before it."""

import json
import ssl
import urllib.error
import urllib.request

import pytest

from tools.registry import Certificates, Proxy, Registry


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with Registry(tmp_path_factory.mktemp("registry")) as started:
        yield started


def ask(url, body=None, headers=None, tls=None):
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    headers = {"Content-Type": "application/json", **(headers or {})}
    try:
        response = opener.open(urllib.request.Request(url, body and json.dumps(body).encode(), headers))
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        return response.status, json.load(response)


def test_the_proxy_passes_requests_on_unless_told_to_fail(registry):
    schema = '{"type":"record","name":"A","fields":[]}'
    with Proxy(registry.url) as proxy:
        _, registered = ask(f"{proxy.url}/subjects/a/versions", {"schema": schema})
        path = f"{proxy.url}/schemas/ids/{registered['id']}"
        proxy.status = 500
        assert ask(path)[0] == 500
        proxy.status = None
        assert ask(path)[1]["schema"] == schema
        assert [exchange.status for exchange in proxy.exchanges] == [200, 500, 200]


@pytest.mark.parametrize(
    ("demand", "header"), [({"basic": "a:b"}, "Basic YTpi"), ({"bearer": "t"}, "Bearer t")]
)
def test_the_proxy_demands_credentials(registry, demand, header):
    with Proxy(registry.url, **demand) as proxy:
        assert ask(f"{proxy.url}/subjects")[0] == 401
        assert ask(f"{proxy.url}/subjects", headers={"Authorization": header})[0] == 200


def test_the_proxy_serves_tls_and_demands_a_certificate(registry, tmp_path):
    files = Certificates(tmp_path)
    tls = ssl.create_default_context(cafile=files.authority)
    with Proxy(registry.url, tls=files, client_certificate=True) as proxy:
        with pytest.raises(OSError):
            ask(f"{proxy.url}/subjects", tls=tls)
        tls.load_cert_chain(files.client, files.client_key)
        assert ask(f"{proxy.url}/subjects", tls=tls)[0] == 200
