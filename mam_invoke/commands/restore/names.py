"""From what the user typed to a run, one of its snapshots, and files."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.git.store import SnapshotStore
from mam_invoke.in_place.records import BASE, END, STAGED, START
from mam_invoke.journal.following import live_run
from mam_invoke.journal.store import Store, fits
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import listed

_KINDS = (BASE, STAGED, START, "round", END, "discarded", "undo")  # in the order of time


def find_run(repository: Repository, git: Git, wanted: str | None) -> str:
    runs = SnapshotStore(git.top).runs()
    if not runs:
        raise MamError(f"This repository has no snapshots. Each `{invocation('loop')}` makes some.")
    if wanted is not None:
        wanted = wanted.strip()
        fitting = [run for run in runs if fits(run, wanted)]
        if len(fitting) != 1:
            problem = "fits several runs" if fitting else "is no run that has snapshots"
            raise MamError(
                f"'{wanted}' {problem}. Give one of: {listed((fitting or runs)[::-1], 5)}."
            )
        return fitting[0]
    store = Store(repository.folder)
    live_run(store)  # with several, it asks which
    stored = next((r.id for r in store.newest_first() if r.id in runs and store.is_local(r)), None)
    if not stored and len(git("worktree", "list").splitlines()) > 1:
        raise MamError(
            "This checkout has no record of a run, and the snapshots may be another worktree's. "
            f"Give --run with one of: {listed(runs[::-1], 5)}."
        )
    return stored or runs[-1]


def place_in_time(label: str) -> tuple[int, list[int]]:
    kind = re.sub(r"[-\d]+$", "", label)
    rank = _KINDS.index(kind) if kind in _KINDS else len(_KINDS)
    return rank, [int(number) for number in re.findall(r"\d+", label)]


def is_of_users_files(label: str) -> bool:
    """As they were before the run or a restore, so with no change of the run's."""
    return label.startswith((BASE, STAGED, START, "undo", "without"))


def find_label(run: str, labels: Collection[str], wanted: str) -> str:
    label = "-".join(wanted.lower().split())
    if label[:1].isdigit():
        label = f"round-{label}"
    if label not in labels:
        raise MamError(f"Run {run} has no snapshot '{wanted}'. Use one of: {', '.join(labels)}.")
    return label


def find_path(typed: str, top: Path, known: Collection[str]) -> str | None:
    """From the current folder, as in git; or else from the top, as our messages list files."""
    for start in (Path.cwd(), top) if typed else ():
        file = Path(os.path.normpath(start / typed))
        for spelling in (file, file.parent.resolve() / file.name):  # a folder may be a link by now
            path = os.path.relpath(spelling, top)
            if any(map(among([path]), known)):
                return path
    return None


def among(selection: Sequence[str]) -> Callable[[str], bool]:
    """The test for a path. `selection` has files and folders; with none, everything passes."""
    if not selection or "." in selection:
        return lambda path: True
    return lambda path: any(path == each or path.startswith(f"{each}/") for each in selection)
