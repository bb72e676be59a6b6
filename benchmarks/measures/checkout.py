"""Making a checkout for a run, beside `git worktree add` and a plain copy of the dependencies."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from benchmarks import install
from benchmarks.bench import Bench, Row, at_most, mib, ms
from benchmarks.stage import Stage

FILES = 50_000
AT_ONCE = 8
BASELINE = "`git worktree add` and `cp -R`"
# Timed without the start of Python.
MAKE = """
import sys, time
from pathlib import Path
from mam_invoke.git import repository
from mam_invoke.checkouts.checkouts import Checkouts, Recipe, Source

here, head = repository.find(Path.cwd(), Path.cwd()), sys.argv[1]
start = time.perf_counter()
ours = Checkouts(here)
ours.remove_leftovers()
ours.make("measured", Source(head, "measured", head), Recipe(here.tasks_folder))
print(time.perf_counter() - start)
ours.remove("measured")
"""


def measure(bench: Bench) -> list[Row]:
    with Stage(bench.programs, FILES) as stage:
        rows = [at_most(1.5, f"Checkout of {FILES:,} files", *_making(bench, stage), BASELINE)]
    project = install.next_app(bench.programs.parent.parent)
    with Stage(bench.programs, 2) as stage:
        stage.sh("cp", "-RPp", f"{project}/.", ".")
        stage.sh("git", "add", "-A")
        stage.sh("git", "commit", "-q", "-m", "Add the app")
        sizes = stage.sh("du", "-sck", *map(str, _dependencies(bench, stage)))
        name = f"Checkout with {mib(int(sizes.split()[-2]) * 1024)} of dependencies"
        rows.append(at_most(1.5, name, *_making(bench, stage), BASELINE))
        command = [*stage.loop_command(stage.start_team(1, headless=True)), "--worktree"]
        for count, name in ((1, "One run there"), (AT_ONCE, f"{AT_ONCE} runs there at once")):
            seconds, room = _runs(stage, command, count)
            rows += [Row(f"{name}: time", ms(seconds)), Row(f"{name}: disk", mib(room))]
    return rows


def _dependencies(bench: Bench, stage: Stage) -> list[Path]:
    """The virtualenv on PATH is the one that holds the product."""
    return [bench.programs.parent, *stage.repo.glob("node_modules")]


def _making(bench: Bench, stage: Stage) -> tuple[float, float]:
    make = (
        str(bench.programs / "python"),
        "-c",
        MAKE,
        stage.sh("git", "rev-parse", "HEAD").strip(),
    )

    def plain() -> float:
        folder = stage.folder / "plain"
        seconds = stage.timed("git", "worktree", "add", "-B", "plain", str(folder)).seconds
        originals = map(str, _dependencies(bench, stage))
        seconds += stage.timed("cp", "-RPp", *originals, str(folder)).seconds
        shutil.rmtree(folder)
        stage.sh("git", "worktree", "prune")
        return seconds

    ours, theirs = bench.medians(7, lambda: float(stage.sh(*make)), plain)
    return ours, theirs


def _runs(stage: Stage, command: list[str], count: int) -> tuple[float, int]:
    """The time until all have ended, and the most disk space that they took meanwhile."""
    start, least = time.perf_counter(), shutil.disk_usage(stage.folder).free
    before = least
    with ThreadPoolExecutor(count) as pool:
        runs = [pool.submit(stage.timed, *command) for _ in range(count)]
        while wait(runs, timeout=0.02).not_done:
            least = min(least, shutil.disk_usage(stage.folder).free)
    for run in runs:
        run.result()
    return time.perf_counter() - start, before - least
