"""The programs of examples/library on files, with the commands that their first lines give."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.cli.folder import Folder

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture
def example(built, tmp_path):
    """Gives a copy of the example's folder after the command has run there, and its standard output."""

    def run(name):
        source = (EXAMPLES / "library" / f"{name}.cpp").read_text()
        (flags,) = re.findall(rf"^//   {name} (?!.*--brokers)(.*)$", source, re.MULTILINE)
        home = re.search(r"In examples/([\w-]+):", source)
        data = EXAMPLES / (home[1] if home else "library")
        copy = shutil.copytree(data, tmp_path / name, ignore=shutil.ignore_patterns("out", "build"))
        folder = Folder(built(f"examples/library/{name}"), copy)
        output, log = folder.run(*flags.split())
        assert "warning" not in log or name == "sudden_drop"
        return folder, output.decode().splitlines()

    return run


def test_print_records(example):
    _, lines = example("print_records")
    assert lines == [
        'orders:0:7: key=a-17 value={"cents":450}',
        r"orders:1:3: key=null value=two\x0alines",
        r"orders:0:8: key=\x00\x00\x00\xff value=\xfe\x5c\x00",
        "orders:0:9: key=a-17 value=null",
        "orders:1:4: key= value=",
        "orders:1:5: key=null value=null",
    ]


def test_copy_topic(example):
    folder, _ = example("copy_topic")
    parts = ("ts", "headers", "key", "key_base64", "payload", "payload_base64")
    original, copied = folder.rows("records.jsonl"), folder.rows("copied.jsonl")
    assert {record["topic"] for record in copied} == {"orders-copy"}
    assert [[it.get(part) for part in parts] for it in copied] == [
        [it.get(part) for part in parts] for it in original
    ]


@pytest.mark.parametrize("name, words", [("print_records", ["--help"]), ("copy_topic", ["orders"])])
def test_a_program_that_lacks_a_topic_says_how_to_call_it(built, tmp_path, name, words):
    _, log = Folder(built(f"examples/library/{name}"), tmp_path).run(*words, status=2)
    assert log.startswith(f"usage: {name} ")


def test_a_program_tries_its_dead_letters_again(example):
    folder, _ = example("validator")
    _, log = folder.run("redrive", "--file", "out/invalid-messages.jsonl", "--dry-run")
    assert "5 dead letters: 5 fail" in log


def test_validator_agrees_with_the_script(example, weir):
    folder, _ = example("validator")
    Folder(weir, folder.path).run(
        "run", "validator.sql", "--input=input-messages=messages.jsonl", "--output-dir=sql"
    )
    messages = folder.read("messages.jsonl").splitlines()
    (valid,) = (folder.path / "out").glob("valid-messages.*")
    assert valid.read_bytes().splitlines() == [messages[n] for n in (0, 2, 5, 8)]

    def letters(name):
        parts = ("line", "stage", "error", "path", "payload")
        return [[it.get(part) for part in parts] for it in folder.rows(f"{name}/invalid-messages.jsonl")]

    assert [letter[0] for letter in letters("out")] == [2, 4, 5, 7, 8]
    assert letters("out") == letters("sql")


def test_standardizer(example):
    folder, _ = example("standardizer")
    assert folder.read("out/payments.jsonl").decode().splitlines() == [
        '{"account":"a-17","kind":"card","amount":19.99,"currency":"EUR","paid_at":1772442900000}',
        '{"account":"a-42","kind":"transfer","amount":1250.00,"currency":"GBP","paid_at":1772409600000}',
        '{"account":"a-17","kind":"refund","amount":-5.00,"currency":"EUR","paid_at":1772448000000}',
        '{"account":"a-58","kind":"card","amount":4.50,"currency":"USD","paid_at":1772453100000}',
    ]
    (letter,) = folder.rows("out/unread-billing.jsonl")
    assert letter["error"].startswith('unknown event type "billing.VoucherIssued"')
    assert letter["payload"] == "\0\0\0\0\x04\x12SPRING-10"


def test_upper_and_lower(example):
    _, lines = example("upper_and_lower")
    assert list(map(json.loads, lines)) == [
        {"key": "HELLO", "value": 1000},
        {"key": "hello", "value": 9000},
        {"key": "KAFKA STREAMS", "value": 1000},
        {"key": "kafka streams", "value": 9000},
    ]


def test_sudden_drop(example):
    _, lines = example("sudden_drop")
    assert lines == ['{"sensor":"tank-1","high":64,"low":17,"seconds":150}']


def test_sql_function(example):
    folder, lines = example("sql_function")
    assert lines == ['{"ID":"london-paris","KM":344}', '{"ID":"pole-to-pole","KM":20015}']
    (letter,) = folder.rows("out/bad-trips.jsonl")
    assert (letter["line"], letter["stage"]) == (3, "expression")
    assert "a latitude is beyond a pole" in letter["error"]
