"""Waiting on a condition."""

import time

PATIENCE = 60


def until(condition, what="the condition"):
    """The first true value of `condition()`. `what` may be a function that gives the words."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up on {what() if callable(what) else what}"
        time.sleep(0.01)
    return value
