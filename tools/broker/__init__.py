"""Real Apache Kafka on loopback, run from its Maven artifacts."""

from tools.broker.cluster import Cluster
from tools.broker.jvm import BrokerError, classpath, java

__all__ = ["BrokerError", "Cluster", "classpath", "java"]
