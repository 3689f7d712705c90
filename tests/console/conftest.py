from contextlib import ExitStack, closing

import pytest

pytest.register_assert_rewrite("tests.console.watching")

from tests.console.watching import Run  # noqa: E402


@pytest.fixture
def start(weir, tmp_path):
    """Runs a script whose topic `in` is standard input, or with no script the arguments as they are."""
    with ExitStack() as stack:

        def start(script, *arguments, http="127.0.0.1:0", program=weir, **options):
            if script:
                (tmp_path / "app.sql").write_text(script)
                arguments = ("run", "app.sql", "--input", "in=-", *arguments)
            return stack.enter_context(
                closing(Run([program, *arguments, "--http", http], tmp_path, **options))
            )

        yield start
