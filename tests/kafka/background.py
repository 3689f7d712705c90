"""Keeps input flowing while a test does something else."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def repeating(action: Callable[[], None], pause: float) -> Iterator[list[Exception]]:
    """Acts again and again in a thread. Gives a list for the error that ends it, raised on leaving."""
    done = threading.Event()
    errors: list[Exception] = []

    def repeat() -> None:
        try:
            while not done.wait(pause):
                action()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield errors
    finally:
        done.set()
    # Not after a failure, when the action may be waiting for a broker that is gone.
    thread.join()
    if errors:
        raise errors[0]
