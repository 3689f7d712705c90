"""A real Schema Registry on loopback, and a proxy that puts outages, credentials and TLS before it."""

from tools.registry.certificates import Certificates
from tools.registry.proxy import Proxy
from tools.registry.server import Registry, RegistryError

__all__ = ["Certificates", "Proxy", "Registry", "RegistryError"]
