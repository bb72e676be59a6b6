"""Telling the user of a change under the reviewers, while that can still be undone."""

import time

from mam_invoke.engine.file_changes import altered
from mam_invoke.engine.run import Run
from mam_invoke.system.text import listed

SHORTEST_GAP, LONGEST_GAP = 1.5, 10.0  # seconds between two looks during a review
_IDLE_FOR_EACH_LOOK = 500  # times what a look costs
_CLOCK_SLACK = 0.05  # a file's times come from a coarser clock


class Watch:
    """Called often during a review."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._since = time.time() - _CLOCK_SLACK
        self._due = time.monotonic() + SHORTEST_GAP
        self._has_warned = False

    def __call__(self) -> None:
        run, tree = self._run, self._run.round.tree
        if self._has_warned or time.monotonic() < self._due or not tree:
            return
        since, self._since = self._since, time.time() - _CLOCK_SLACK
        started = time.thread_time()
        was_touched = run.workspace.was_touched(tree, since)
        gap = (time.thread_time() - started) * _IDLE_FOR_EACH_LOOK
        self._due = time.monotonic() + min(max(gap, SHORTEST_GAP), LONGEST_GAP)
        if was_touched and (paths := altered(run, run.tree_now())):
            self._has_warned = True
            run.warn(
                f"Files changed during the review of round {run.round.number}: {listed(paths)}",
                "Its verdicts count only if that is undone before it ends",
            )
