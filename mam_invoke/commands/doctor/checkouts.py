"""Diagnosing the checkouts that crashes, and repositories that are gone, have left."""

from collections.abc import Iterator

from mam_invoke.commands import checkouts
from mam_invoke.commands.doctor.diagnosis import WARN, Diagnosis
from mam_invoke.git.repository import Repository
from mam_invoke.journal.following import sight_all
from mam_invoke.journal.store import Store
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation


def diagnose_checkouts(repository: Repository) -> Iterator[Diagnosis]:
    prune = f"was left by a crash. Remove it: {invocation('runs')} --prune"
    for folder, why in checkouts.orphans(repository).items():
        yield Diagnosis(WARN, "checkout", why or f"{folder} {prune}")
    try:
        strays = checkouts.strays(repository)
    except MamError as error:
        yield Diagnosis(WARN, "checkout", str(error))
        return
    for stray in strays:
        text = f"{stray.top} {prune}"
        if stray.unsaved:
            text = f"No run needs {stray.top}, but {checkouts.why_kept(stray.top, stray.unsaved)}"
        yield Diagnosis(WARN, "checkout", text)
    for run in sight_all(Store(repository.folder)):
        if run.status == "crashed" and run.state.worktree:
            resume = f"{invocation('resume')} --run {run.stored.id}"
            text = f"{run.state.worktree} holds the work of a run that crashed. Go on: {resume}"
            yield Diagnosis(WARN, "checkout", text)
