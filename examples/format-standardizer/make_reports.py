"""Writes road-and-sea.jsonl beside this file, with protoc and Apache Thrift."""

import base64
import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from thrift import TSerialization
from thrift.protocol.TCompactProtocol import TCompactProtocolFactory

HERE = Path(__file__).parent
PROGRAMS = Path(sys.executable).parent
SCANS = ['barcode: "V-3001" stage: AT_DOOR grams: 820', 'barcode: "V-3002" stage: DAMAGED grams: 4100']
CONSIGNMENTS = [("S-4001", False, 18000), ("S-4002", True, 26500)]


def road() -> list[bytes]:
    command = [str(PROGRAMS / "protoc"), "--encode=Scan", "road.proto"]
    return [subprocess.check_output(command, input=scan.encode(), cwd=HERE) for scan in SCANS]


def sea() -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([PROGRAMS / "thrift", "--gen", "py", "-out", folder, HERE / "sea.thrift"], check=True)
        sys.path.insert(0, folder)
        consignment = importlib.import_module("sea.ttypes").Consignment
    values = [TSerialization.serialize(consignment(*it), TCompactProtocolFactory()) for it in CONSIGNMENTS]
    return [*values, values[0][:5]]  # the last is cut short


def main() -> None:
    with (HERE / "road-and-sea.jsonl").open("w") as records:
        for topic, values in ("road", road()), ("sea", sea()):
            for value in values:
                print(
                    json.dumps({"topic": topic, "payload_base64": base64.b64encode(value).decode()}),
                    file=records,
                )


if __name__ == "__main__":
    main()
