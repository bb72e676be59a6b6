"""Whether the config can be read, and what crashes have left."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mam_invoke.commands import checkouts, project_tasks
from mam_invoke.commands.doctor.diagnosis import FAULT, OK, WARN, Diagnosis
from mam_invoke.config.unreadable import why_invoke_cannot_read
from mam_invoke.display.next_steps import command
from mam_invoke.engine.place.beginning import NO_GIT
from mam_invoke.git.repository import Repository
from mam_invoke.journal.following import sight_all
from mam_invoke.journal.store import Store
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation


def diagnose_files(paths: Sequence[Path]) -> list[Diagnosis]:
    problems = (why_invoke_cannot_read(path) for path in paths if path.suffix in (".yaml", ".yml"))
    faults = [
        Diagnosis(FAULT, "config", f"`mam` can read this file, but Invoke cannot: {problem}")
        for problem in filter(None, problems)
    ]
    names = ", ".join(map(str, paths)) or "no file; the defaults apply"
    return faults or [Diagnosis(OK, "config", names)]


def diagnose_project(repository: Repository) -> Iterator[Diagnosis]:
    tasks = project_tasks.tasks_file(repository.tasks_folder or repository.root)
    if project_tasks.configures_mam(tasks):
        text = (
            f"{tasks} sets options with configure(). `inv` reads those, and `mam` does not. "
            "Move them under `mam:` in invoke.yaml, which both read."
        )
        yield Diagnosis(WARN, "config", text)
    if repository.top:
        yield Diagnosis(OK, "project", str(repository.root))
    else:
        yield Diagnosis(WARN, "project", f"{NO_GIT}. Run `git init`.")
    for text in _left_behind(repository):
        yield Diagnosis(WARN, "checkout", text)


def _left_behind(repository: Repository) -> Iterator[str]:
    prune = f"was left by a crash. Remove it: {invocation('runs')} --prune"
    try:
        for stray in checkouts.orphans(repository) + checkouts.strays(repository):
            yield stray.why_kept or f"{stray.folder} {prune}"
    except MamError as error:
        yield str(error)
    for run in sight_all(Store(repository.folder)):
        if run.status == "crashed" and run.state.worktree:
            resume = command("resume", run.state)
            yield f"{run.state.worktree} holds the work of a run that crashed. Go on: {resume}"
