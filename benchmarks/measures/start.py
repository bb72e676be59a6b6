"""What mounting the plugin costs every `inv` command, and how soon a loop begins."""

from pathlib import Path

from benchmarks.bench import Bench, Row, at_most
from benchmarks.stage import Stage

_OWN_TASKS = """from invoke import Collection, task


@task
def nothing(c):
    pass


ns = Collection(nothing)
"""
_MOUNTED = f"import mam_invoke\n{_OWN_TASKS}mam_invoke.mount(ns)\n"


def measure(bench: Bench) -> list[Row]:
    with Stage(bench.programs) as stage:
        reviewers = stage.start_team(1)
        bare, mounted = _folder(stage, "bare", _OWN_TASKS), _folder(stage, "mounted", _MOUNTED)
        prompt, task = bench.medians(
            40,
            lambda: to_first_prompt(stage, reviewers),
            lambda: stage.timed(stage.inv, "nothing", cwd=bare).seconds,
        )
        with_us, without = bench.medians(
            60,
            lambda: stage.timed(stage.inv, "--list", cwd=mounted).seconds,
            lambda: stage.timed(stage.inv, "--list", cwd=bare).seconds,
        )
    return [
        at_most(2.5, "`inv loop`, to the first prompt", prompt, task, "an empty task"),
        at_most(1.15, "`inv --list`", with_us, without, "without the plugin"),
    ]


def to_first_prompt(stage: Stage, reviewers: list[str]) -> float:
    """From starting the process until the creator has read the Enter of its prompt."""
    loop = stage.timed(*stage.loop_command(reviewers), "--cleanup")
    stage.undo_work()
    return stage.logged("creator", "prompt")[-1] - loop.began


def _folder(stage: Stage, name: str, tasks: str) -> Path:
    (stage.folder / name).mkdir()
    (stage.folder / name / "tasks.py").write_text(tasks)
    return stage.folder / name
