"""Runs one query over the same rows in Flink and in weir, and gives both results in one form."""

import json
import re
import subprocess
from dataclasses import dataclass
from itertools import count

from tools.flink import ScriptError

# Flink starts a cluster for each job, so queries share one.
QUERIES_IN_A_JOB = 25


@dataclass(frozen=True)
class Case:
    """`query` selects from `events`, where `rt` is the event time and `ts` the same in milliseconds."""

    query: str
    columns: list[str]  # of the result, all numbers
    rows: list[dict]  # k, id, v, w and ts, in the order of arrival
    lateness: int = 0  # in seconds
    flink_query: str = ""  # where Flink needs another spelling
    # A row at the watermark is late in Flink and on time in weir, so Flink's watermark is set back.
    flink_extra_millis: int = 1

    def __str__(self):
        queries = [self.query, *([f"In Flink: {self.flink_query}"] if self.flink_query else [])]
        return "\n".join([*queries, f"Lateness: {self.lateness} s", *map(json.dumps, self.rows)])


@dataclass(frozen=True)
class Failure:
    message: str


def _write_rows(folder, case):
    folder.mkdir(parents=True)
    (folder / "events.jsonl").write_text("".join(json.dumps(row) + "\n" for row in case.rows))


def _read_rows(files):
    """Keys do not wait for each other, so only the order within a key counts."""
    lines = [line for file in files for line in file.read_text().splitlines()]
    rows = [{name.lower(): value for name, value in json.loads(line).items()} for line in lines]
    return sorted(rows, key=lambda row: row.get("k") or 0)


class WeirEngine:
    def __init__(self, program, folder):
        self._program = program
        self._folders = (folder / str(number) for number in count())

    def answer(self, case):
        """The rows, or a Failure if the script is refused; and the dead letters."""
        folder = next(self._folders)
        _write_rows(folder, case)
        query = re.sub(r"\brt\b", "ROWTIME", case.query)
        (folder / "s.sql").write_text(
            "CREATE STREAM events (k INT, id INT, v INT, w INT, ts BIGINT) WITH (KAFKA_TOPIC='events',"
            f" VALUE_FORMAT='JSON', TIMESTAMP='ts', ALLOWED_LATENESS='{case.lateness} SECONDS');\n"
            f"CREATE STREAM results WITH (KAFKA_TOPIC='results') AS {query};\n"
        )
        command = [self._program, "run", "s.sql", "--input", "events=events.jsonl"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120, check=False)
        if done.returncode == 2:
            return Failure(done.stderr), []
        assert done.returncode == 0, f"{done.stderr}\n{case}"
        return _read_rows(folder.glob("out/results.*")), _read_rows(folder.glob("out/s-dead-letters.*"))


class FlinkEngine:
    def __init__(self, flink, folder):
        self._flink = flink
        self._folders = (folder / str(number) for number in count())

    def answers(self, cases):
        """For each case its rows, or a Failure."""
        starts = range(0, len(cases), QUERIES_IN_A_JOB)
        return [answer for start in starts for answer in self._job(cases[start : start + QUERIES_IN_A_JOB])]

    def _job(self, cases):
        folder = next(self._folders)
        for number, case in enumerate(cases):
            _write_rows(folder / str(number), case)
        try:
            self._flink.run(_flink_script(folder, cases))
        except ScriptError as error:
            if len(cases) == 1:
                return [Failure(str(error))]
            half = len(cases) // 2
            return self._job(cases[:half]) + self._job(cases[half:])
        return [_read_rows(folder.glob(f"{number}/out/part-*")) for number in range(len(cases))]


def _flink_script(folder, cases):
    tables, inserts = [], []
    for number, case in enumerate(cases):
        files = f"'connector'='filesystem', 'format'='json', 'path'='{folder}/{number}"
        query = re.sub(r"\bevents\b", f"events{number}", case.flink_query or case.query)
        columns = ", ".join(f"{name} DOUBLE" for name in case.columns)
        delay = f"INTERVAL '{case.lateness}.{case.flink_extra_millis:03}' SECOND"
        tables += [
            f"CREATE TABLE events{number} (k INT, id INT, v INT, w INT, ts BIGINT,"
            f" rt AS TO_TIMESTAMP_LTZ(ts, 3), WATERMARK FOR rt AS rt - {delay})"
            f" WITH ({files}/events.jsonl');\n",
            f"CREATE TABLE results{number} ({columns}) WITH ({files}/out');\n",
        ]
        inserts.append(f"INSERT INTO results{number} {query}; ")
    script = folder / "job.sql"
    script.write_text(f"{''.join(tables)}EXECUTE STATEMENT SET BEGIN {''.join(inserts)}END;\n")
    return script
