"""Does for examples/kubernetes what a kubelet would: mounts, variables, arguments, probes and SIGTERM."""

import http.client
import json
import re

import yaml

from tests.kafka.harness import Process
from tests.kafka.secured import PASSWORD, ROOT, documented_acls
from tests.kafka.witness import Record, wait_until

MANIFEST = list(yaml.safe_load_all((ROOT / "examples" / "kubernetes" / "tally.yaml").read_text()))
OBJECTS = {(it["kind"], it["metadata"]["name"]): it for it in MANIFEST}
SET = OBJECTS["StatefulSet", "tally"]["spec"]
POD = SET["template"]["spec"]
(CONTAINER,) = POD["containers"]
TOKEN = "the-token-of-the-console"


class Pod:
    """Its file system is a folder, and its port is a free one on loopback."""

    def __init__(self, weir, folder, name, secret, brokers):
        self._root = folder / name
        for mount in CONTAINER["volumeMounts"]:
            place = self._root / mount["mountPath"].lstrip("/")
            place.mkdir(parents=True, exist_ok=True)
            for file, text in self._files_of(mount["name"], secret).items():
                (place / file).write_text(self._rooted(text))
        environment = {it["name"]: self._rooted(self._value_of(it, name, secret)) for it in CONTAINER["env"]}
        environment["KAFKA_BROKERS"] = brokers
        (port,) = CONTAINER["ports"]
        text = re.sub(r"\$\((\w+)\)", lambda it: environment[it[1]], "\n".join(CONTAINER["args"]))
        text = text.replace(f"0.0.0.0:{port['containerPort']}", "127.0.0.1:0")
        assert CONTAINER["command"] == ["weir"]
        assert "127.0.0.1:0" in text
        self.process = Process([weir, *self._rooted(text).splitlines()], self._root / "log", environment)

    def _rooted(self, text):
        for mount in CONTAINER["volumeMounts"]:
            text = text.replace(mount["mountPath"], f"{self._root}{mount['mountPath']}")
        return text

    @staticmethod
    def _files_of(name, secret):
        if name in [it["metadata"]["name"] for it in SET["volumeClaimTemplates"]]:
            return {}
        (volume,) = (it for it in POD["volumes"] if it["name"] == name)
        if "emptyDir" in volume:
            return {}
        return secret if "secret" in volume else OBJECTS["ConfigMap", volume["configMap"]["name"]]["data"]

    @staticmethod
    def _value_of(variable, name, secret):
        match variable:
            case {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}:
                return name
            case {"valueFrom": {"secretKeyRef": {"key": key}}}:
                return secret[key]
        return variable["value"]

    def get(self, path, headers=None):
        self.process.wait_for_log("http://127.0.0.1:")
        port = int(re.search(r"http://127\.0\.0\.1:(\d+)", self.process.log)[1])
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        try:
            connection.request("GET", path, headers=headers or {})
            answer = connection.getresponse()
            return answer.status, answer.read().decode()
        finally:
            connection.close()

    def passes(self, probe):
        request = CONTAINER[probe]["httpGet"]
        assert request["port"] == CONTAINER["ports"][0]["name"]
        return self.get(request["path"])[0] == 200


def test_the_stateful_set_runs_answers_its_probes_and_keeps_its_state(weir, secured, tmp_path):
    kafka = secured.kafka
    secret = {"kafka-password": PASSWORD + "\n", "http-token": TOKEN}
    secret["ca.pem"] = secured.certificates.authority.read_text()
    secured.grant(documented_acls())
    kafka.create("sales", 2)
    started = []

    def start(name):
        started.append(Pod(weir, tmp_path, name, secret, secured.listeners["SASL_TLS"]))
        pod = started[-1]
        assert pod.passes("livenessProbe")
        wait_until(lambda: pod.passes("readinessProbe"), f"{name} is ready")
        assert pod.process.instance == name
        return pod

    def sell(total):
        kafka.produce("sales", [Record(b'{"shop":"x","amount":1.5}', key) for key in (b"a", b"d")])
        wait_until(lambda: total in [it.json()["SALES"] for it in kafka.read("totals")], "the total is there")

    try:
        first = start("tally-0")
        sell(2)
        first.process.stop()
        pods = [start(f"tally-{number}") for number in range(SET["replicas"])]
        sell(4)
        assert pods[0].get("/metrics")[0] == 401
        status, metrics = pods[0].get("/metrics", {"Authorization": f"Bearer {TOKEN}"})
        assert status == 200
        for pod in pods:
            log = pod.process.stop().log
            assert "records" in [json.loads(line) for line in log.splitlines()][-1]
            assert PASSWORD not in log + metrics
            assert TOKEN not in log + metrics
            assert any((tmp_path / pod.process.instance / "var/lib/tally/state/tally").iterdir())
    finally:
        for pod in started:
            pod.process.kill()
            print(pod.process.log)
