"""One task beside its turns and its check, and parallel queues beside a queue of one."""

import contextlib
import json
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.bench import MIB, Bench, Row, at_most, mib
from benchmarks.stage import Finished, Stage

TURN_SECONDS, CHECK_SECONDS = 4, 2
TARGETS = {8: 1.5, 32: 2}  # for so many items, times one item
COLLIDING = 8
MOST_MEMORY = 50 * MIB
_AGENT = ["sh", str(Path(__file__).parents[1] / "slow_agent.sh")]
_OPTIONS = ("--creator", "slow", "--reviewer", "slow", "--check", 'sleep "$CHECK_SECONDS"')


def measure(bench: Bench) -> list[Row]:
    queues = (partial(_independent, bench, count) for count in (1, *TARGETS))
    task, one, *many = bench.interleave(3, partial(_task, bench), *queues, warm_up=False)
    least = 2 * TURN_SECONDS + CHECK_SECONDS
    rows = [at_most(1.1, "One task", _seconds(task), least, "its turns and its check")]
    rows += [
        at_most(times, f"A queue of {count} items", _seconds(taken), _seconds(one), "of one")
        for (count, times), taken in zip(TARGETS.items(), many, strict=True)
    ]
    # The largest of the queue's process and the items', with the pages that they share.
    memory = max(each.memory for each in many[0])
    met = memory < MOST_MEMORY
    rows.append(Row("Memory of an item", mib(memory), target=f"< {mib(MOST_MEMORY)}", met=met))
    return [*rows, *_colliding(bench, _seconds(one))]


def _seconds(samples: list[Finished]) -> float:
    return median(each.seconds for each in samples)


def _task(bench: Bench) -> Finished:
    with _project(bench) as stage:
        return stage.timed(stage.inv, "loop", "--task", "Add a file", *_OPTIONS)


def _independent(bench: Bench, count: int) -> Finished:
    with _project(bench) as stage:
        finished = _queue(stage, count)
        _expect_landed(count, stage.sh("git", "ls-files", "work-*"))
        return finished


def _colliding(bench: Bench, one_item: float) -> list[Row]:
    """Every item adds a line to the end of the same file."""
    with _project(bench) as stage:
        stage.env["WORK_FILE"] = "work.txt"
        seconds = _queue(stage, COLLIDING).seconds
        _expect_landed(COLLIDING, stage.sh("git", "show", "HEAD:work.txt"))
        runs = sorted(stage.repo.glob(".mam/runs/[0-9]*"))[-COLLIDING:]
        turns = sum(event["event"] == "turn_opened" for run in runs for event in stage.journal(run))
    name = f"{COLLIDING} items that all collide"
    # Each may need one fix, with its check and its review, and these follow each other.
    return [
        at_most(2, f"{name}: turns", turns, 2 * COLLIDING, "with no collision", "{:g}".format),
        at_most(1.1, f"{name}: time", seconds, COLLIDING * one_item, "one after the other"),
    ]


@contextlib.contextmanager
def _project(bench: Bench) -> Iterator[Stage]:
    """A new one, in which the check has passed once, on a tree that will not come again."""
    with Stage(bench.programs, venv_on_path=False) as stage:
        profiles = {"slow": {"headless": shlex.join(_AGENT)}}
        (stage.folder / ".invoke.yaml").write_text(json.dumps({"mam": {"profiles": profiles}}))
        stage.env.update(TURN_SECONDS="0", CHECK_SECONDS="0", WORK_FILE="earlier.txt")
        stage.timed(stage.inv, "loop", "--task", "Add a file", "--commit", *_OPTIONS)
        stage.env.update(
            TURN_SECONDS=str(TURN_SECONDS), CHECK_SECONDS=str(CHECK_SECONDS), WORK_FILE=""
        )
        yield stage


def _queue(stage: Stage, count: int) -> Finished:
    (stage.repo / "TODO.md").write_text("".join(f"- [ ] Item {n}\n" for n in range(count)))
    stage.sh("git", "add", "TODO.md")
    stage.sh("git", "commit", "-q", "-m", "Plan the work")
    return stage.timed(stage.inv, "mam.queue", "TODO.md", "--jobs", str(count), "--land", *_OPTIONS)


def _expect_landed(count: int, one_line_each: str) -> None:
    if len(one_line_each.splitlines()) != count:
        raise RuntimeError(f"Not all {count} items have landed")
