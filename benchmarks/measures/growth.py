"""The commands at their usual size, and with ten times as much of one input."""

import sys
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import NamedTuple

from benchmarks.bench import Bench, Row, at_most, mib, ms
from benchmarks.stage import Finished, Stage, task

GROWTH = 10

Timings = dict[str, Finished]  # by command


class Size(NamedTuple):
    files_changed: int
    untracked_files: int
    log_lines: int
    stored_runs: int


USUAL = Size(files_changed=100, untracked_files=200, log_lines=200_000, stored_runs=100)


def measure(bench: Bench) -> list[Row]:
    larger = {
        f"{count * GROWTH:,} {name.replace('_', ' ')}": USUAL._replace(**{name: count * GROWTH})
        for name, count in USUAL._asdict().items()
    }
    samplers = (partial(_commands, bench, size) for size in (USUAL, *larger.values()))
    usual, *others = bench.interleave(3, *samplers, warm_up=False)
    rows = []
    for name, taken in zip(larger, others, strict=True):
        rows.append(_steepest(f"{name}: time", taken, usual, "seconds", ms))
        rows.append(_steepest(f"{name}: memory", taken, usual, "memory", mib))
    return rows


def _steepest(
    name: str, large: list[Timings], usual: list[Timings], part: str, show: Callable[[float], str]
) -> Row:
    """The row of the command that grows most. The figures of all go to stderr."""
    figures = {
        command: [median(getattr(each[command], part) for each in side) for side in (large, usual)]
        for command in usual[0]
    }
    for command, (figure, baseline) in figures.items():
        print(f"  {name} of {command}: {show(figure)}, usually {show(baseline)}", file=sys.stderr)
    command = max(figures, key=lambda each: figures[each][0] / figures[each][1])
    figure, baseline = figures[command]
    return at_most(GROWTH, f"{name} of `{command}`", figure, baseline, "at a tenth", show)


def _commands(bench: Bench, size: Size) -> Timings:
    """Each finds the work that those before it have left."""
    with Stage(bench.programs, venv_on_path=False) as stage:
        timings: Timings = {}

        def run(command: str, *arguments: str) -> None:
            timings[command] = stage.timed(stage.inv, *command.split(), *arguments)

        reviewers = stage.start_team(1, headless=True)
        _furnish(stage, size, reviewers)
        text, check = task(files=size.files_changed), ("--check", f"seq {size.log_lines}")
        creator, reviewer = ("--creator", "creator"), ("--reviewer", *reviewers)
        work = ("--task", text, *creator, *check)
        run("mam.build", *work)
        run("mam.discard", "--run", _latest(stage))
        run("loop --in-place", *work, *reviewer)
        first = _latest(stage)
        for command in ("mam.status", "mam.diff", "mam.report", "mam.report --format md"):
            run(command)
        run("mam.review", *reviewer, *check)
        run("mam.restore --to start", "--run", first)
        run("loop --commit", *work, *reviewer)
        run("loop --worktree", *work, *reviewer)
        run("mam.resume", "--run", _latest(stage), "--say", "Add some more.")
        run("mam.land", "--run", _latest(stage))
        (stage.folder / "TODO.md").write_text(f"- [ ] {text}\n")
        run("mam.queue", str(stage.folder / "TODO.md"), "--land", *creator, *reviewer, *check)
        for command in ("mam.doctor", "mam.runs", "mam.runs --stats", "mam.runs --prune"):
            run(command)
        return timings


def _furnish(stage: Stage, size: Size, reviewers: list[str]) -> None:
    stage.timed(*stage.loop_command(reviewers), "--worktree")  # listings ask git about such a run
    stage.copy_latest_run(size.stored_runs - 1)
    for number in range(size.untracked_files):
        note = stage.repo / f"notes/{number // 50}/{number}.txt"
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"Note {number}\n")


def _latest(stage: Stage) -> str:
    run = stage.latest_run()
    assert run
    return run.name
