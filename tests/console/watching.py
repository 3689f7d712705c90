"""A run of weir with --http, and the means to ask it things."""

import http.client
import json
import os
import re
import signal
import subprocess
import time

from prometheus_client.parser import text_string_to_metric_families

PATIENCE_SECONDS = 60
SOURCE = """CREATE STREAM s (id INT NOT NULL, ts BIGINT, note STRING)
  WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON', TIMESTAMP='ts');
"""


def eventually(condition, what):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting until {what}"
        time.sleep(0.1)
    return value


class Site:
    """The server whose address is in a log."""

    def __init__(self, read_log):
        found = eventually(
            lambda: re.search(r"the console is at http://\[?(.*?)\]?:(\d+)/", read_log()), "weir listens"
        )
        self.host, self.port = found[1].replace("0.0.0.0", "127.0.0.1"), int(found[2])
        self.url = f"http://{self.host}:{self.port}/"

    def ask(self, path, method="GET", body=None, **headers):
        connection = http.client.HTTPConnection(self.host, self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            connection.close()

    def page(self, name):
        return json.loads(self.ask(f"/page/{name}").text)

    def node(self, name, kind="query"):
        return [(it["kind"], it["name"]) for it in self.page("plan")["nodes"]].index((kind, name))

    def results(self, name):
        """A query's latest rows, oldest first."""
        return [dict(it["cells"]) for it in reversed(self.page(f"results/{self.node(name)}"))]

    def readiness(self):
        response = self.ask("/readyz")
        return response.status, response.text.strip()

    def samples(self):
        families = text_string_to_metric_families(self.ask("/metrics").text)
        return [sample for family in families for sample in family.samples]

    def values(self, name, **labels):
        return [it.value for it in self.samples() if it.name == name and labels.items() <= it.labels.items()]

    def metric(self, name, **labels):
        return sum(self.values(name, **labels))


class Run(Site):
    """A process that reads its standard input, and so goes on until the test ends it."""

    def __init__(self, command, folder, environment=None, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL):
        self._log = folder / "weir.log"
        with self._log.open("wb") as errors:
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env=os.environ | (environment or {}),
                stdin=stdin,
                stdout=stdout,
                stderr=errors,
            )
        try:
            super().__init__(self._log_while_running)
        except BaseException:
            self.close()
            raise

    def _log_while_running(self):
        assert self.process.poll() is None, self.log
        return self.log

    @property
    def log(self):
        return self._log.read_text()

    def write(self, *rows):
        lines = [it if isinstance(it, str) else json.dumps(it) for it in rows]
        self.process.stdin.write("".join(f"{it}\n" for it in lines).encode())
        self.process.stdin.flush()

    def feed(self, *rows):
        """Returns once weir has counted them."""
        wanted = self.metric("weir_records_read_total") + len(rows)
        self.write(*rows)
        eventually(lambda: self.metric("weir_records_read_total") == wanted, "weir has read the rows")

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.log

    def close(self):
        self.process.kill()
        with self.process:
            pass
