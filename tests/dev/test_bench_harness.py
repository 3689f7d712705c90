"""The benchmark must refuse wrong output, keep what it has measured, and judge targets strictly."""

import json
import re
import shutil
import sys
from functools import partial
from xml.etree import ElementTree

import pytest
from confluent_kafka import Producer

from bench import __main__ as command
from bench import catalog, generate, growth, processes, report, rounds, saved, tables, targets, verify
from bench.catalog import BY_NAME, WORKLOADS, Input
from bench.kafka import engines, latency, profile, topics
from bench.runner import ROOT, BenchError, Usage
from bench.section import Context


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(catalog, "DATA", tmp_path / "data")


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda it: it.name)
def test_only_the_whole_answer_passes_and_a_kept_answer_is_the_same(workload, monkeypatch):
    monkeypatch.setattr(generate, "IDS", 20)  # so that a short input has matches
    monkeypatch.setitem(generate.FILES, "external_data.jsonl", partial(generate.external, ids=20))
    rows = Input(workload, 600).answer.rows
    data = Input(workload, 600)
    assert data.answer.rows == rows != []
    data.check("it", rows[::-1], data.rejects)
    for wrong in rows[1:], [*rows, rows[0]], [rows[1], *rows[1:]], []:
        with pytest.raises(BenchError, match="it wrote the wrong results"):
            data.check("it", wrong, data.rejects)
    with pytest.raises(BenchError, match="rejects, not"):
        data.check("it", rows, data.rejects + 1)


def test_a_wrong_output_fails_the_run_and_loses_no_other_figures(tmp_path, monkeypatch, capsys):
    def measure(context, workload):
        data = Input(workload, context.events)
        data.check("weir", data.answer.rows[workload.name == "split" :], data.rejects)
        return {"events": data.events, "wall_us": {"1": [2.0], "2": [1.0]}}

    monkeypatch.setitem(command.SECTIONS, "workers", lambda context: context.each_workload(measure))
    monkeypatch.setattr(command, "DATA", tmp_path)
    monkeypatch.setattr(command, "RESULTS", tmp_path)
    monkeypatch.setattr(saved, "versions", lambda _: {})
    arguments = "--no-build --only workers --workloads validate,split,filter --events 100"
    monkeypatch.setattr(sys, "argv", ["bench", *arguments.split()])
    with pytest.raises(SystemExit, match="have no figures: workers: split$"):
        command.main()
    kept = saved.Saved.read(tmp_path / "workers.json")
    assert (list(kept.parts), list(kept.failures)) == (["validate", "filter"], ["split"])
    assert "not all measured" in capsys.readouterr().out


def test_start_up_and_warming_up_are_taken_out(tmp_path):
    sizes = []

    def run(data):
        sizes.append(data.events)
        seconds = 5 + data.events * (3e-6 if len(sizes) > 3 else 50e-6)
        return Usage(seconds, len(sizes) * 10**6, seconds / 3, seconds)

    context = Context(1000, 2, 8, [], True, tmp_path, tmp_path, str)
    figures = rounds.compare(
        context, {"jvm": rounds.Engine(run, stays_up=True)}, Input(BY_NAME["filter"], 1000)
    )
    cost = figures["engines"]["jvm"]
    assert sizes == [1000, 100, 1000, 100, 1000, 100, 1000]
    assert (cost["cpu_us"], cost["user_us"]) == (pytest.approx([3, 3]), pytest.approx([1, 1]))
    assert cost["peak_mb"] == 1


def test_a_threads_name_may_hold_spaces_and_brackets():
    times = processes.parse_stat("7 (C2 (a) b) S 1 7 7 0 -1 4194560 900 0 0 0 250 50 8 9 20 0 1")
    assert times == processes.Times("C2 (a) b", 2.5, 3.0)


def test_two_workers_must_keep_the_order(tmp_path):
    path = tmp_path / "results"
    for text, is_same in (b"a\nb\na\nb\n", True), (b"a\nb\nb\na\n", False), (b"a\nb\n", False):
        path.write_bytes(text)
        assert growth.repeats(path, b"a\nb\n", 2) == is_same


def test_latency_counts_from_when_an_event_was_due():
    answer = verify.Answer(verify.canonical({"id": number}) for number in range(3))
    printed = b'5000 {"ID":2}\n5000 {"ID":0}\n9100 {"ID":1}\n'
    assert latency.latencies_ms(printed, answer) == pytest.approx([5, 9, 4.8])
    with pytest.raises(BenchError, match="1 missing"):
        latency.latencies_ms(printed.replace(b":1}", b":2}"), answer)
    assert [latency.percentile(list(range(200, 0, -1)), share) for share in (0.5, 0.99)] == [100, 198]


def test_a_sample_is_librdkafkas_by_its_thread_or_its_stack():
    samples = [
        "rdk:broker0\n\t1 ([kernel.kallsyms])",
        "weir\n\t1 (/lib/libc.so.6)\n\t2 (/lib/librdkafka.so.1)\n\t3 (/bin/weir)",
        "weir\n\t1 (/lib/libc.so.6)\n\t3 (/bin/weir)",
        "weir\n\t3 (/bin/weir)",
        "\n",
    ]
    assert profile.shares_of_samples(samples) == {"in_its_threads": 0.25, "in_calls": 0.25}


def test_a_script_is_moved_to_its_jobs_topics():
    script = engines.script_for(topics.Job(BY_NAME["validate"], "in-", "g"))
    assert re.findall("TOPIC='(.*?)'", script) == [
        "in-input-messages",
        "g-out-invalid-messages",
        "g-out-results",
    ]


def test_on_kafka_only_committed_results_count_and_their_keys_too(cluster):
    data, broker = Input(BY_NAME["window"], 50), topics.Topics(cluster.bootstrap)
    producer = Producer({"bootstrap.servers": cluster.bootstrap, "transactional.id": topics.unique("bench")})
    producer.init_transactions()

    def write(job, end, key_shift=0):
        producer.begin_transaction()
        for row in map(json.loads, data.answer.rows):
            key = topics.WINDOWED_ID.pack(row.pop("id") + key_shift, row.pop("windowstart"))
            del row["windowend"]
            producer.produce(job.results, json.dumps(row), key)
        producer.flush()
        end()

    prefix = broker.load(data)
    right, twice, wrong_keys = (broker.new_job("test", data.workload, prefix) for _ in range(3))
    assert broker.size(*right.inputs) == data.events + topics.PARTITIONS
    write(right, producer.abort_transaction)
    for job in right, twice, twice:
        write(job, producer.commit_transaction)
    write(wrong_keys, producer.commit_transaction, key_shift=1)
    broker.check("it", right, data)
    for job in twice, wrong_keys:
        with pytest.raises(BenchError, match="50 unexpected"):
            broker.check("it", job, data)


def file_figures(**flink_us):
    def cost(microseconds):
        return dict.fromkeys(("cpu_us", "user_us", "wall_us", "jit_share"), [microseconds]) | {"peak_mb": 30}

    costs = dict.fromkeys(BY_NAME, 12) | flink_us
    return {
        name: {
            "events": 1000,
            "engines": {"weir": cost(1), "baseline": cost(0.5), "flink": cost(microseconds)},
        }
        for name, microseconds in costs.items()
        if microseconds is not None
    }


@pytest.mark.parametrize(
    "flink_us, verdicts",
    [
        ({}, ["met", "met", "met"]),
        ({"filter": 2.9}, ["met", "MISSED", "met"]),
        ({"filter": 3, "split": 3}, ["MISSED", "met", "met"]),
        ({"window": None}, ["not all measured"] * 3),
        ({"drop": -1, "filter": 2}, ["not all measured", "MISSED", "met"]),
    ],
)
def test_a_target_is_met_only_if_all_of_it_is(flink_us, verdicts):
    assert [row[-1] for row in targets.table({"files": file_figures(**flink_us)})[1:]] == verdicts


def test_publishing_fills_the_places_of_the_page_and_nothing_else(tmp_path):
    page = tmp_path / report.PAGE
    shutil.copy(ROOT / "docs" / report.PAGE, page)
    before = page.read_text()
    places = {found[2] for found in report.PLACE.finditer(before)}
    assert places == {*tables.BY_SECTION, "chart", "conditions", "targets"}
    for microseconds in 40, 50:
        record = saved.Saved(
            "./dev bench", "a day", "a machine", {"weir": "1"}, file_figures(drop=microseconds)
        )
        report.publish({"files": record}, tmp_path)
    after = page.read_text()
    assert report.PLACE.sub("", after) == report.PLACE.sub("", before)
    assert "`drop` 50.0" in after and "`drop` 40.0" not in after
    labels = [it.text for it in ElementTree.parse(tmp_path / report.CHART).iter()]
    assert "1,000 (50.0×)" in labels
