"""The state of a program that uses the library stays exact through kill -9. stateful.cpp is the program."""

from collections import defaultdict
from contextlib import closing

from tests.kafka import workload
from tests.kafka.ordeal import PARTITIONS, Ordeal
from tests.kafka.programs import Program
from tests.kafka.witness import Witness
from tools.broker import Cluster

SINKS = ("totals", "windows", "paid", "enriched", "unpaid", "rejects")
HOLD_MS = 12_000


def test_no_result_is_lost_or_duplicated_when_a_program_is_killed(built, tmp_path):
    with (
        Cluster(tmp_path / "kafka") as cluster,
        closing(Witness(cluster.bootstrap)) as kafka,
        closing(Program(built("tests/kafka/stateful"), kafka, tmp_path)) as program,
    ):
        kafka.create("released", PARTITIONS)
        ordeal = Ordeal(cluster, program, seed=0)
        ordeal.begin()
        assert sum(kafka.ends("released")) > 0
        with ordeal.feed.flowing():
            ordeal.kill()
            ordeal.wipe()
            ordeal.kill()
        verdicts = {sink: verdict for sink, verdict in ordeal.end().items() if sink in SINKS}
        assert all(verdicts[sink].is_clean for sink in SINKS), workload.describe(verdicts)
        assert ordeal.count_aborted(verdicts) > 0

        released, expected = defaultdict(list), defaultdict(list)
        for record in kafka.read("released"):
            released[record.key.decode()].append((record.json(), record.timestamp))
        for order in workload.orders(range(ordeal.feed.steps)):
            if not order.is_bad:
                until = order.time + HOLD_MS
                expected[order.account].append(({"id": order.id, "until": until}, until))
        assert released == expected
