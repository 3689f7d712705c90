"""weir infer on a topic."""

import json
import subprocess

from tests.kafka.witness import Record


def test_the_inferred_stream_reads_its_topic(app, kafka, weir):
    app.create_input(partitions=2)
    values = [b'{"total":1}', None, b'{"total":2.5,"note":"x"}']
    kafka.produce(
        app.input, [Record(value, n.to_bytes(8), partition=n % 2) for n, value in enumerate(values)]
    )

    done = subprocess.run(
        [weir, "infer", app.input, "--brokers", app.brokers], capture_output=True, check=True
    )
    statement = done.stdout.decode()
    assert "( rowkey BIGINT KEY, total DOUBLE, note STRING )" in " ".join(statement.split())

    app.use_script(f"{statement} SELECT * FROM {app.input.replace('-', '_')} WHERE total > 2;")
    assert json.loads(app.run("--on-error", "fail").output) == {"ROWKEY": 2, "TOTAL": 2.5, "NOTE": "x"}
