"""TLS, logins and ACLs, on a broker that enforces them."""

import base64
import json
import re
import shutil
import threading
import time
from contextlib import closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.kafka.harness import App
from tests.kafka.secured import PASSWORD, Acl, documented_acls
from tests.kafka.witness import Record, wait_until
from tools.registry import Certificates

SCRIPT = """
CREATE STREAM sales (k STRING KEY, shop STRING, n INT) WITH (KAFKA_TOPIC='{sales}', VALUE_FORMAT='JSON');
CREATE TABLE totals WITH (KAFKA_TOPIC='{totals}') AS SELECT shop, SUM(n) AS total FROM sales GROUP BY shop;
"""
GLOBAL_TABLE = """
CREATE TABLE shops (shop STRING PRIMARY KEY, town STRING)
    WITH (KAFKA_TOPIC='{group}-shops', VALUE_FORMAT='JSON', PARTITIONS=1, GLOBAL=true);
CREATE STREAM placed WITH (KAFKA_TOPIC='{group}-placed') AS
    SELECT * FROM sales LEFT JOIN shops ON sales.shop = shops.shop;
"""
TOKEN_SECONDS = 4


def flags_of(*settings):
    return [word for setting in settings for word in ("-X", setting)]


class Till:
    """A script with state and a repartition. Its input and output do not begin with the group's name."""

    def __init__(self, app, secured):
        self.app = app
        self.secured = secured
        self.sales, self.totals = f"sales-{app.group}", f"totals-{app.group}"
        self.sold = 0
        self.tls = [f"ssl.ca.location={secured.certificates.authority}", "security.protocol=SSL"]
        app.brokers = secured.listeners["SASL_TLS"]
        app.environment["KAFKA_PASSWORD"] = PASSWORD
        self.use(SCRIPT)
        secured.kafka.create(self.sales, 2)

    def use(self, script):
        self.app.use_script(script.format(sales=self.sales, totals=self.totals, group=self.app.group))

    def own(self, acl):
        """A documented ACL, for this application's names."""
        group = self.app.group
        names = {"sales": self.sales, "totals": self.totals, "tally": group, "tally-": f"{group}-"}
        return replace(acl, name=names[acl.name])

    def grant(self, principal="User:weir", without=None):
        acls = [self.own(it) for it in documented_acls() if it != without]
        self.secured.grant(replace(it, principal=principal) for it in acls)

    def sasl(self, mechanism="SCRAM-SHA-512", password="${env:KAFKA_PASSWORD}"):
        login = [f"sasl.mechanism={mechanism}", "sasl.username=weir", f"sasl.password={password}"]
        return [*self.tls, "security.protocol=SASL_SSL", *login]

    def oauth(self, *settings):
        return [*self.tls, "security.protocol=SASL_SSL", "sasl.mechanism=OAUTHBEARER", *settings]

    def sell(self):
        self.secured.kafka.produce(self.sales, [Record(b'{"shop":"x","n":1}', key) for key in (b"a", b"d")])
        self.sold += 2

    def is_up_to_date(self):
        kafka = self.secured.kafka
        totals = (
            [it.json()["TOTAL"] for it in kafka.read(self.totals)] if self.totals in kafka.topics() else []
        )
        return totals[-1:] == [self.sold]


@pytest.fixture
def till(weir, secured, tmp_path):
    with closing(App(weir, secured.kafka, tmp_path)) as app:
        yield Till(app, secured)


def assert_hidden(log, *secrets):
    """Also that librdkafka's lines are there, and are JSON like the others."""
    assert {"debug", "info"} <= {json.loads(line)["level"] for line in log.splitlines()}
    for secret in secrets:
        assert secret not in log
        assert base64.b64encode(secret.encode()).decode() not in log


@pytest.mark.parametrize("way", ["TLS", "MUTUAL_TLS", "PLAIN", "SCRAM-SHA-256", "SASL"])
def test_each_way_to_log_in_works_and_shows_no_secret(till, secured, way):
    app, files = till.app, secured.certificates
    (app.folder / "password").write_text(PASSWORD + "\n")
    (app.folder / "vault.properties").write_text(f"user=weir\r\nkafka = {PASSWORD}\r\n")
    certificate = [f"ssl.certificate.location={files.client}", f"ssl.key.pem=${{file:{files.client_key}}}"]
    settings = {
        "TLS": till.tls,
        "MUTUAL_TLS": till.tls + certificate,
        "PLAIN": till.sasl("PLAIN", f"${{file:{app.folder}/password}}"),
        "SCRAM-SHA-256": till.sasl("SCRAM-SHA-256", f"${{file:{app.folder}/vault.properties:kafka}}"),
        "SASL": [*till.sasl("SCRAM-SHA-512"), "security.protocol=SASL_PLAINTEXT"],
    }[way]
    (app.folder / "kafka.properties").write_text("\n".join(settings))
    app.brokers = secured.listeners.get(way, app.brokers)
    till.grant("User:CN=client" if way == "MUTUAL_TLS" else "User:weir")
    till.sell()

    log = app.run("--config", app.folder / "kafka.properties", "--log-format", "json", "-X", "debug=all").log
    assert till.is_up_to_date()
    assert_hidden(log, PASSWORD, *files.client_key.read_text().splitlines()[1:-1])


def test_a_connection_that_is_refused_is_named_with_its_cause(till, secured):
    app, at = till.app, secured.listeners
    other = Certificates(app.folder / "other")
    foreign = [f"ssl.certificate.location={other.client}", f"ssl.key.location={other.client_key}"]
    clear_plain = [*till.sasl("PLAIN"), "security.protocol=SASL_PLAINTEXT"]
    cases = [
        (at["SASL_TLS"], till.sasl("PLAIN", "hunter2"), "refuses the credentials"),
        (at["SASL_TLS"], till.sasl("SCRAM-SHA-512", "hunter2"), "refuses the credentials"),
        (at["TLS"], [*till.tls, f"ssl.ca.location={other.authority}"], "certificate is not trusted"),
        (at["TLS"].replace("127.0.0.1", "localhost"), till.tls, "certificate is for another host name"),
        (at["MUTUAL_TLS"], till.tls, "wants a client certificate"),
        (at["MUTUAL_TLS"], till.tls + foreign, "does not accept the client certificate"),
        (at["SASL"], clear_plain, "does not offer this SASL mechanism"),
        (secured.kafka.bootstrap, clear_plain, "does not use SASL"),
        (secured.kafka.bootstrap, till.tls, "does not seem to use TLS"),
        (at["TLS"], [], "wants TLS"),
        (at["SASL_TLS"], till.tls, "wants a SASL login"),
    ]
    for app.brokers, settings, _ in cases:
        app.start(*flags_of(*settings))
    for process, (_, _, cause) in zip(app.processes, cases, strict=True):
        log = process.wait(1).log
        assert cause in log
        assert "hunter2" not in log


def test_the_checks_of_a_certificate_can_be_turned_off_by_name(till, secured):
    till.use("CREATE STREAM s (n INT) WITH (KAFKA_TOPIC='{sales}', VALUE_FORMAT='JSON'); SELECT * FROM s;")
    till.sell()
    till.app.brokers = secured.listeners["TLS"]
    unchecked = ["security.protocol=SSL", "enable.ssl.certificate.verification=false"]
    assert till.app.run(*flags_of(*unchecked)).records_read == 2


class TokenEndpoint(BaseHTTPRequestHandler):
    """Gives unsigned tokens, and repeats wrong credentials in its refusal, as some servers do."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        login = base64.b64decode(self.headers["Authorization"].split()[1]).decode()
        now = int(time.time())
        parts = {"alg": "none"}, {"sub": "weir", "iat": now, "exp": now + TOKEN_SECONDS}
        token = "".join(
            base64.urlsafe_b64encode(json.dumps(it).encode()).decode().rstrip("=") + "." for it in parts
        )
        is_known = login == "till:client-secret-1"
        if is_known:
            self.server.tokens.append(token)
        body = json.dumps({"access_token": token} if is_known else {"error": f"who is {login}"}).encode()
        self.send_response(200 if is_known else 401)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), TokenEndpoint) as server:
        server.tokens = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("method", ["unsecured", "oidc"])
def test_every_client_logs_in_with_oauth_and_renews_its_token(till, endpoint, method):
    app = till.app
    app.environment |= {"CLIENT_SECRET": "client-secret-1", "no_proxy": "127.0.0.1"}
    oidc = [
        "sasl.oauthbearer.method=oidc",
        "sasl.oauthbearer.token.endpoint.url=http://{}:{}/token".format(*endpoint.server_address),
        "sasl.oauthbearer.client.id=till",
        "sasl.oauthbearer.client.secret=${env:CLIENT_SECRET}",
    ]
    unsecured = [
        "enable.sasl.oauthbearer.unsecure.jwt=true",
        f"sasl.oauthbearer.config=principal=weir lifeSeconds={TOKEN_SECONDS}",
    ]
    flags = flags_of(*till.oauth(*(oidc if method == "oidc" else unsecured)))
    till.use(SCRIPT + GLOBAL_TABLE)
    till.grant()
    till.sell()
    log = app.run(*flags, "--log-format", "json", "-X", "debug=all").log
    assert_hidden(
        log, "client-secret-1", "till:client-secret-1", *(it.split(".")[1] for it in endpoint.tokens)
    )

    shutil.rmtree(app.folder / "state")  # so that the changelog is read too
    process = app.start(*flags)
    process.wait_for_log("restored ")
    time.sleep(TOKEN_SECONDS + 1)  # until the broker has ended every session that began with a first token
    till.sell()
    wait_until(lambda: till.is_up_to_date() or not process.running, "the totals are there")
    process.stop()

    if method == "oidc":
        log = app.run(*flags, "-X", "sasl.oauthbearer.client.secret=client-secret-2", status=1).log
        assert "there is no OAuth token" in log
        assert "client-secret-2" not in log


def test_the_documented_acls_are_enough(till, secured):
    app, kafka = till.app, secured.kafka
    flags = flags_of(*till.sasl())
    till.grant()
    kafka.produce(till.sales, [Record(b"not JSON")])
    for more in ([], ["--guarantee", "at-least-once", "--state-dir", app.folder / "empty"]):
        till.sell()
        log = app.run(*flags, *more).log
        assert "denied" not in log
        assert till.is_up_to_date()
    assert "restored " in log
    assert len(kafka.read(f"{app.group}-dead-letters")) == 1
    (repartition,) = (it for it in kafka.topics() if it.startswith(app.group) and it.endswith("repartition"))
    assert sum(kafka.starts(repartition)) > 0

    assert f'needs Delete on group "{app.group}"' in app.reset(*flags, status=1).log
    secured.grant([Acl("Delete", "group", app.group)])
    assert "starts afresh" in app.reset(*flags).log


def is_named(acl, log):
    kind = acl.kind.replace("-", " ")
    return re.search(rf'access denied: weir needs .*\b{acl.operation}( and \w+)? on {kind} "{acl.name}', log)


@pytest.mark.parametrize("acl", documented_acls(), ids=str)
def test_each_missing_acl_is_named(till, acl):
    till.grant(without=acl)
    goes_on = acl.operation in ("DescribeConfigs", "Delete")
    log = till.app.run(*flags_of(*till.sasl()), status=0 if goes_on else 1).log
    assert is_named(till.own(acl), log)


@pytest.mark.parametrize(
    ("acl", "keeps_describe"),
    [
        (Acl("Read", "topic", "sales"), True),
        (Acl("Read", "topic", "sales"), False),
        (Acl("Write", "topic", "totals"), True),
        (Acl("Read", "group", "tally"), True),
        (Acl("Write", "transactional-id", "tally-", "prefixed"), False),
    ],
    ids=str,
)
def test_a_right_that_is_withdrawn_stops_the_run_and_nothing_is_lost(till, secured, acl, keeps_describe):
    acl = till.own(acl)
    flags = flags_of(*till.sasl(), "transaction.timeout.ms=5000")
    till.grant()
    if keeps_describe:
        secured.grant([replace(acl, operation="Describe")])
    till.sell()
    process = till.app.start(*flags)
    wait_until(till.is_up_to_date, "the totals are there")

    secured.withdraw(acl)
    till.sell()
    assert is_named(acl, process.wait(1).log)
    secured.grant([acl])
    till.app.run(*flags)
    assert till.is_up_to_date()
