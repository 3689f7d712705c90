"""One broker with a listener for each way to secure Kafka, and with ACLs."""

from pathlib import Path

from tools.broker.cluster import HOST, Cluster, free_ports
from tools.registry.certificates import Certificates

PROTOCOLS = {
    "TLS": "SSL",
    "MUTUAL_TLS": "SSL",
    "SASL_TLS": "SASL_SSL",
    "SASL": "SASL_PLAINTEXT",
}
MODULES = "org.apache.kafka.common.security"
PLAIN = f"{MODULES}.plain.PlainLoginModule required"
SCRAM = f"{MODULES}.scram.ScramLoginModule required;"
OAUTH = f'{MODULES}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";'


class SecuredCluster(Cluster):
    """`listeners` has HOST:PORT for each name in PROTOCOLS. Only a client that does not log in, as on
    `bootstrap` and TLS, may do everything; the others need ACLs.

    SASL_TLS takes PLAIN with `passwords`, both kinds of SCRAM, and unsigned OAuth tokens. It ends a session
    when its token expires. SASL takes only SCRAM-SHA-512. SCRAM users are made with an admin client.
    """

    def __init__(self, folder: Path | str, passwords: dict[str, str]) -> None:
        super().__init__(folder)
        self.certificates = Certificates(self.folder / "tls")
        self._passwords = passwords
        taken = {self.bootstrap, self._nodes[0].controller}
        addresses = [f"{HOST}:{port}" for port in free_ports(len(PROTOCOLS) + len(taken))]
        self.listeners = dict(zip(PROTOCOLS, (it for it in addresses if it not in taken), strict=False))

    def _settings(self, number: int) -> dict[str, object]:
        settings = super()._settings(number)
        listeners = [f"{name}://{address}" for name, address in self.listeners.items()]
        protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT", **PROTOCOLS}
        users = " ".join(f'user_{name}="{password}"' for name, password in self._passwords.items())
        keystore = self.folder / "tls" / "keystore.pem"
        keystore.write_text(self.certificates.server_key.read_text() + self.certificates.server.read_text())
        return {
            **settings,
            "listeners": ",".join([str(settings["listeners"]), *listeners]),
            "listener.security.protocol.map": ",".join(f"{name}:{it}" for name, it in protocols.items()),
            "num.network.threads": 1,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": keystore,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.certificates.authority,
            "listener.name.mutual_tls.ssl.client.auth": "required",
            "listener.name.sasl.sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.sasl.scram-sha-512.sasl.jaas.config": SCRAM,
            "listener.name.sasl_tls.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
            "listener.name.sasl_tls.plain.sasl.jaas.config": f"{PLAIN} {users};",
            "listener.name.sasl_tls.scram-sha-256.sasl.jaas.config": SCRAM,
            "listener.name.sasl_tls.scram-sha-512.sasl.jaas.config": SCRAM,
            "listener.name.sasl_tls.oauthbearer.sasl.jaas.config": OAUTH,
            "listener.name.sasl_tls.oauthbearer.connections.max.reauth.ms": 3_600_000,
        }
