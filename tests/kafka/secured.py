"""The secured broker's users and ACLs, and the list of ACLs that the docs give."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from confluent_kafka import admin

from tests.kafka.witness import Witness, wait_until
from tools.broker.secured import SecuredCluster

ROOT = Path(__file__).resolve().parents[2]
PASSWORD = "pa55-w0rd/of+weir"
KINDS = {
    "topic": admin.ResourceType.TOPIC,
    "group": admin.ResourceType.GROUP,
    "transactional-id": admin.ResourceType.TRANSACTIONAL_ID,
}


@dataclass(frozen=True)
class Acl:
    operation: str
    kind: str
    name: str
    pattern: str = "literal"
    principal: str = "User:weir"

    def __str__(self) -> str:
        return f"{self.operation} {self.kind} {self.name}"

    def fields(self) -> tuple[object, ...]:
        return (
            KINDS[self.kind],
            self.name,
            admin.ResourcePatternType[self.pattern.upper()],
            self.principal,
            "*",
            admin.AclOperation[self.operation.replace("Configs", "_Configs").upper()],
            admin.AclPermissionType.ALLOW,
        )


def documented_acls() -> list[Acl]:
    """What the kafka-acls.sh commands in docs/security.md grant."""
    acls = []
    for line in (ROOT / "docs" / "security.md").read_text().replace("\\\n", " ").splitlines():
        if not line.startswith("kafka-acls.sh "):
            continue
        words = shlex.split(line)[1:]
        words.remove("--add")
        pairs = [
            (flag.removeprefix("--"), value) for flag, value in zip(words[::2], words[1::2], strict=True)
        ]
        flags = dict(pairs)
        (kind,) = KINDS.keys() & flags.keys()
        pattern = flags.get("resource-pattern-type", "literal")
        operations = [value for flag, value in pairs if flag == "operation"]
        acls += [Acl(it, kind, flags[kind], pattern, flags["allow-principal"]) for it in operations]
    return acls


class Secured:
    def __init__(self, broker: SecuredCluster, kafka: Witness) -> None:
        self.listeners = broker.listeners
        self.certificates = broker.certificates
        self.kafka = kafka
        self._admin = admin.AdminClient({"bootstrap.servers": broker.bootstrap})
        for mechanism in (admin.ScramMechanism.SCRAM_SHA_256, admin.ScramMechanism.SCRAM_SHA_512):
            kind = admin.ScramCredentialInfo(mechanism, 4096)
            change = admin.UserScramCredentialUpsertion("weir", kind, PASSWORD.encode())
            self._admin.alter_user_scram_credentials([change])["weir"].result()
        wait_until(lambda: self._scram_mechanisms() == 2, "the broker knows the user")

    def grant(self, acls: Iterable[Acl]) -> None:
        acls = list(acls)
        for answer in self._admin.create_acls([admin.AclBinding(*it.fields()) for it in acls]).values():
            answer.result()
        wait_until(lambda: all(map(self._holds, acls)), "the broker has the ACLs")

    def withdraw(self, acl: Acl) -> None:
        (answer,) = self._admin.delete_acls([admin.AclBindingFilter(*acl.fields())]).values()
        assert answer.result()
        wait_until(lambda: not self._holds(acl), "the broker has dropped the ACL")

    def _holds(self, acl: Acl) -> bool:
        return bool(self._admin.describe_acls(admin.AclBindingFilter(*acl.fields())).result())

    def _scram_mechanisms(self) -> int:
        users = self._admin.describe_user_scram_credentials().result()
        return sum(len(it.scram_credential_infos) for it in users.values())
