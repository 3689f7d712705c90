"""State stays exact while processes, folders and brokers are lost. `./dev soak` is the long form."""

import base64
import json
import subprocess
from collections import Counter
from dataclasses import replace

import pytest

from tests.kafka import workload
from tests.kafka.ordeal import FAULTS, staged
from tests.kafka.soak import draw
from tests.kafka.witness import Record

STEPS = 3_000


def test_no_result_is_lost_or_duplicated_through_each_kind_of_fault(weir, tmp_path):
    with staged(weir, tmp_path, seed=0) as ordeal:
        with ordeal.feed.flowing():
            for kind, (inflict, _) in FAULTS.items():
                print(kind)
                inflict(ordeal)
        verdicts = ordeal.end()
        assert all(verdict.is_clean for verdict in verdicts.values()), workload.describe(verdicts)
        assert ordeal.count_aborted(verdicts) > 0


def test_the_long_form_draws_every_kind_of_fault_from_its_seed():
    assert draw(100, seed=1) == draw(100, seed=1) != draw(100, seed=2)
    assert [len(draw(count, seed=1)) for count in (1, 100)] == [1, 100]
    assert sorted(draw(len(FAULTS), seed=1)) == sorted(FAULTS)


@pytest.fixture(scope="module")
def undisturbed(weir, tmp_path_factory):
    """The workload's results from a run on files."""
    folder = tmp_path_factory.mktemp("undisturbed")
    events = {"orders": workload.orders(range(STEPS)), "payments": workload.payments(range(STEPS))}
    records = [("accounts", record) for record in workload.account_records()]
    records += [(topic, event.record()) for topic in events for event in events[topic]]
    lines = (
        json.dumps({"topic": topic, "key": it.key.decode(), "payload": it.value.decode(), "ts": it.timestamp})
        for topic, it in records
    )
    (folder / "in.jsonl").write_text("\n".join(lines))
    (folder / "app.sql").write_text(workload.SCRIPT)
    subprocess.run(
        [weir, "run", "app.sql", "--replay=in.jsonl", "--capture=out.jsonl"], cwd=folder, check=True
    )

    written = {sink: [] for sink in workload.SINKS}
    for line in map(json.loads, (folder / "out.jsonl").read_text().splitlines()):
        key = base64.b64decode(line["key_base64"]) if "key_base64" in line else (line["key"] or "").encode()
        written[line["topic"]].append(Record(line["payload"].encode(), key, timestamp=line["ts"]))
    return written


def flaws(written):
    verdicts = workload.judge(STEPS, written).items()
    return {
        sink: (len(it.lost), len(it.duplicated), len(it.wrong)) for sink, it in verdicts if not it.is_clean
    }


def test_the_workload_has_both_matches_and_timeouts(undisturbed):
    expired = Counter(record.json()["EXPIRED"] for record in undisturbed["dips"])
    assert min(expired[True], expired[False]) > 100
    assert 100 < len(undisturbed["unpaid"]) < STEPS / 2


@pytest.mark.parametrize("sink", workload.SINKS)
def test_the_check_notices_a_lost_and_a_duplicated_result(undisturbed, sink):
    assert flaws(undisturbed) == {}
    records = undisturbed[sink]
    missteps = int(sink == "totals")  # the running count skips or repeats a number, too
    assert flaws({**undisturbed, sink: records[:9] + records[10:]}) == {sink: (1, 0, missteps)}
    assert flaws({**undisturbed, sink: records[:10] + records[9:]}) == {sink: (0, 1, missteps)}


@pytest.mark.parametrize("column", ["N", "TOTAL"])
@pytest.mark.parametrize("sink, found", [("totals", (0, 0, 1)), ("windows", (1, 0, 1))])
def test_the_check_notices_a_wrong_value(undisturbed, sink, found, column):
    *others, last = undisturbed[sink]
    row = last.json()
    row[column] += 1
    assert flaws({**undisturbed, sink: [*others, replace(last, value=json.dumps(row).encode())]}) == {
        sink: found
    }
