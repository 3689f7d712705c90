"""Real Apache Flink in one process on loopback, run from its Maven artifacts."""

from tools.flink.session import Flink, FlinkError, ScriptError

__all__ = ["Flink", "FlinkError", "ScriptError"]
