"""What earlier runs have left in the user's folder, as a new run or the queue finds it."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from mam_invoke.engine.job import Job
from mam_invoke.engine.user_work import notes
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.git.workspace import Workspace
from mam_invoke.in_place import leftovers
from mam_invoke.in_place.folder import Folder
from mam_invoke.in_place.leftovers import Split
from mam_invoke.in_place.records import START, FolderRecords, Unapproved
from mam_invoke.journal.store import Store
from mam_invoke.landing.commit_attempt import Attempt
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed

_CONFIG = ("invoke.yaml", "invoke.yml", "invoke.json", "invoke.py", "tasks.py", "tasks/__init__.py")


class Found(NamedTuple):
    now: Snapshot
    split: Split
    killed: list[tuple[Folder, Unapproved]]


def end_agents(
    repository: Repository, workspace: Workspace, end_turn: Callable[[str], object], but: str = ""
) -> None:
    """Those of a killed run outlive it, and would edit beside the next."""
    for entry in FolderRecords(workspace).ledger():
        if entry.is_open and entry.run != but:
            # A hook may have set the user's edits aside.
            Attempt(workspace.snapshots.git, entry.run).wait_for_earlier()
            for turn in _journaled(repository, entry.run).headless_turns:
                end_turn(turn)


def find(repository: Repository, workspace: Workspace) -> Found:
    records = FolderRecords(workspace)
    ledger = records.ledger()
    recalled = (Folder.recall(workspace, entry.run) for entry in ledger if entry.is_open)
    folders = list(filter(None, recalled))
    workspace.withheld = _still_withheld(workspace)
    for folder in folders:
        folder.withhold()
    now = workspace.take()
    workspace.withheld = set(now.exposed)
    killed = []
    for folder in folders:
        by_creator = set(folder.record.committed)
        folder.look(now)
        # Nobody knows when it was killed, so all that it did not see may be the user's.
        folder.record.committed &= by_creator
        entry = folder.entry(_journaled(repository, folder.run).findings)
        entry.user_files = set(entry.paths)
        killed.append((folder, entry))
    entries = [entry for _, entry in killed] + [entry for entry in ledger if not entry.is_open]
    entries.sort(key=lambda entry: entry.opened_at, reverse=True)
    return Found(now, leftovers.split(workspace, entries, now), killed)


def settle(workspace: Workspace, found: Found) -> list[str]:
    """Store what was found. Gives the warnings that the killed runs did not get to."""
    records, warnings = FolderRecords(workspace), []
    for folder, entry in found.killed:
        news = folder.take_news(folder.harm())._replace(made=[])
        warnings += notes.for_user(news, folder.run, workspace.top, f"since run {folder.run} began")
        folder.close(entry)
    records.keep_withheld(set(found.now.exposed))
    leftovers.note_ended(records, found.split)
    return warnings


def refuse_unapproved_config(job: Job, workspace: Workspace, split: Split) -> None:
    """The checks and reviewers of the new run may come from it."""
    config = _config_files(job, workspace.top) if split.leftovers else set()
    for source, paths, _ in split.leftovers:
        if changed := sorted(paths & config):
            label = source.stop[1:] if source.stop.startswith("-undo") else START
            raise MamError(
                f"Run {source.run} left unapproved changes in {listed(changed)}, which decides how "
                "a run is checked. To accept them, commit them. To put them back: "
                f"{notes.restore_command(source.run, label, workspace.top, changed)}"
            )


def _config_files(job: Job, top: Path) -> set[str]:
    """Those that are read, or would be if they were there, and what they link to."""
    files = [Path(name) for name in job.options.sources if os.path.isabs(name)]
    for folder in {top, job.repository.root, job.repository.tasks_folder or top}:
        files += [folder / name for name in _CONFIG]
        if (folder / "tasks/__init__.py").exists():
            files += folder.glob("tasks/**/*.py")
    ends = (end for file in files for end in (file.parent.resolve() / file.name, file.resolve()))
    return {os.path.relpath(end, top) for end in ends}


class _Journaled(NamedTuple):
    headless_turns: list[str]  # that are open
    findings: list[dict[str, Any]]


def _journaled(repository: Repository, run: str) -> _Journaled:
    """A journal that is gone or damaged must not keep a new run from starting."""
    with contextlib.suppress(MamError, OSError):
        state = Store(repository.folder).find(run).read()
        turns = [turn.id for turn in state.open_turns if turn.session in state.team.headless]
        return _Journaled(turns, [finding.as_dict() for finding in state.open_findings])
    return _Journaled([], [])


def _still_withheld(workspace: Workspace) -> set[str]:
    """Ignored files that an earlier run has made git see stay out, until they are committed."""
    known = FolderRecords(workspace).withheld()
    return set(workspace.untracked(sorted(known))) if known else set()
