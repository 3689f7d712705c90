"""App::run on a real broker, inside a program that has a command line of its own."""

import subprocess
from contextlib import closing

import pytest

from tests.kafka.programs import Program


@pytest.mark.parametrize("guarantee", ["exactly-once", "at-least-once"])
def test_a_stop_returns_the_counts_and_the_next_run_goes_on(built, kafka, tmp_path, guarantee):
    with closing(Program(built("tests/kafka/embedded"), kafka, tmp_path, guarantee)) as program:
        program.create_input()
        for _ in range(2):
            program.feed(10)
            process = program.start(stdin=subprocess.PIPE)
            program.wait_for_progress()
            process.write("\n")
            assert process.wait().output == "10 8 2\n"
            assert process.instance == "inside"
        program.assert_exactly_once()
        # Only a transaction's marker takes an offset and is no record.
        assert (kafka.ends(program.valid) == [16]) == (guarantee == "at-least-once")
