"""What --http shows of a run on Kafka."""

import shutil

from tests.console.watching import Site
from tests.kafka.test_state import PER_MINUTE, START, click, internal_topics, row, use_clicks
from tests.kafka.witness import Record, wait_until


def watch(app, *flags):
    process = app.start("--http", "127.0.0.1:0", *flags)
    return process, Site(lambda: process.log)


def test_lag_time_restore_commits_and_readiness(app):
    use_clicks(app, 2, PER_MINUTE)
    clicks, folder = f"{app.group}-clicks", app.folder / "kept"
    # The partition then ends in a marker, which no consumer is given.
    app.kafka.produce(
        clicks, [row({"page": "a", "ts": START + 90_000}, partition=0), Record(b"{", partition=0)], app.group
    )
    app.kafka.end_transaction(app.group, commit=True)
    process, site = watch(app, "--state-dir", folder)
    wait_until(lambda: site.readiness() == (200, "running"), "weir is ready")

    def holders():
        click(app, [("b", 5000, 1)])  # or the partition would be idle after a while, and hold nothing
        tasks = site.page("status")["nodes"][site.node("RESULT")]["tasks"]
        return [(it["watermark"], it["heldBy"]) for it in tasks if it["waiting"]][:1]

    held = [(START + 5000, {"topic": clicks, "partition": 1, "isInternal": False})]
    wait_until(lambda: holders() == held, "partition 1 holds time back")
    assert min(site.values("weir_watermark_seconds")) == START / 1000 + 5
    wait_until(lambda: site.values("weir_lag_records", topic=clicks) == [0, 0], "weir has caught up")
    wait_until(
        lambda: [(it["stage"], it["count"]) for it in site.page("reasons")] == [("decode", 1)],
        "the letter shows",
    )
    commits = site.metric("weir_commit_duration_seconds_count")
    assert 0 < commits <= site.metric("weir_commit_duration_seconds_bucket", le="10")
    assert site.metric("weir_commit_duration_seconds_sum") > 0
    process.stop()

    # A restore cannot get past an open transaction, so it stands still just before its end.
    shutil.rmtree(folder)
    (changelog,) = internal_topics(app, "changelog")
    app.kafka.produce(changelog, [Record(b"x", b"x", partition=it) for it in (0, 1)], app.group)
    click(app, [("a", 200_000, 0), ("a", 200_000, 1)])
    _, site = watch(app, "--state-dir", folder)
    wait_until(lambda: site.metric("weir_restore_remaining_records") == 2, "all else is restored")
    assert 0 < site.metric("weir_restore_progress_ratio") < 1
    assert site.metric("weir_state_entries") >= 2
    assert site.readiness() == (503, "restoring") and site.ask("/healthz").status == 200
    wait_until(lambda: len(site.values("weir_lag_records")) == 4, "every partition's end is known")
    wait_until(lambda: site.metric("weir_lag_records") >= 2, "the new clicks wait")

    app.kafka.end_transaction(app.group, commit=False)
    wait_until(lambda: site.readiness() == (200, "running"), "the restore is over")
    wait_until(lambda: {it["PAGE"] for it in site.results("RESULT")} == {"a", "b"}, "the windows have closed")
    assert site.metric("weir_restore_progress_ratio") == 1


def test_a_process_without_partitions_is_ready(app):
    app.create_input()
    _, first = watch(app)
    wait_until(lambda: first.readiness() == (200, "running"), "the first process has the partition")
    _, second = watch(app)
    ready = [(200, "running"), (200, "standby")]
    wait_until(lambda: sorted([first.readiness(), second.readiness()]) == ready, "one of them stands by")
