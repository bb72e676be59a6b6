"""A snapshot of a large repo, beside `git status`."""

from benchmarks.bench import Bench, Row, at_most
from benchmarks.stage import Stage, times_of

FILES = 50_000


def measure(bench: Bench) -> list[Row]:
    with Stage(bench.programs, FILES) as stage:
        reviewers = stage.start_team(1)
        snapshot, status = bench.medians(
            15, lambda: _snapshot(stage, reviewers), lambda: stage.timed("git", "status").seconds
        )
    return [at_most(2, f"Snapshot of {FILES:,} files", snapshot, status, "`git status`")]


def _snapshot(stage: Stage, reviewers: list[str]) -> float:
    """From the end of a build that changed one file, until its tree and its diff are stored."""
    stage.timed(*stage.loop_command(reviewers))
    events = stage.journal()
    return times_of("checked", events)[0] - times_of("built", events)[0]
