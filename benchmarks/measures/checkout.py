"""Making a checkout of a large repo for a run, beside `git worktree add`."""

import shutil

from benchmarks.bench import Bench, Row, at_most
from benchmarks.stage import Stage

FILES = 50_000
# All that `--worktree` does before the run's first snapshot, timed without the start of Python.
MAKE = """
import time
from pathlib import Path
from mam_invoke.git import repository
from mam_invoke.checkouts import worktrees

here = repository.find(Path.cwd(), Path.cwd())
start = time.perf_counter()
ours = worktrees.Worktrees(here)
ours.remove_leftovers()
ours.make("measured", "HEAD", worktrees.Recipe(here.tasks_folder), "measured", must_be_new=True)
ours.left_behind("measured")
print(time.perf_counter() - start)
ours.discard("measured", "measured")
"""


def measure(bench: Bench) -> list[Row]:
    python = str(bench.programs / "python")
    with Stage(bench.programs, FILES) as stage:
        ours, plain = bench.medians(
            7, lambda: float(stage.sh(python, "-c", MAKE)), lambda: _worktree_add(stage)
        )
    return [at_most(1.5, f"Checkout of {FILES:,} files", ours, plain, "`git worktree add`")]


def _worktree_add(stage: Stage) -> float:
    folder = stage.repo / ".mam/worktrees/plain"
    seconds = stage.timed("git", "worktree", "add", "-B", "plain", str(folder)).seconds
    shutil.rmtree(folder)
    stage.sh("git", "worktree", "prune")
    return seconds
