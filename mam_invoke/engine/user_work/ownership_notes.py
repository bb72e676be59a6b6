"""The words for what became of the user's work, and for what earlier runs left."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from mam_invoke.in_place.earlier_runs import Late
from mam_invoke.in_place.leftovers import Leftover
from mam_invoke.in_place.observing import Observation
from mam_invoke.in_place.own_work import STAGED, START
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import counted, listed

_MOST_PATHS = 10  # in a command


def for_user(seen: Observation, run: str, top: Path) -> list[str]:
    warnings = []
    rewritten = [path for path in seen.undone if path in seen.by_baseline]
    if rewritten:
        warnings.append(
            f"The checks rewrote your own work in {_names(rewritten)}. It stays out of the run's "
            f"change. To have it as it was: {_merge_command(run, top, rewritten)}"
        )
    undone = _undone_in_turns(seen)
    if undone:
        warnings.append(
            f"Your own work in {_names(undone)} was undone or changed during the run. "
            f"To bring back only that: {_merge_command(run, top, undone)}"
        )
    if seen.unstaged:
        warnings.append(_unstaged("the run", run, top, seen.unstaged))
    if seen.gone:
        warnings.append(_gone("the run", seen.gone))
    if seen.withheld:
        warnings.append(_withheld(seen.withheld))
    if seen.committed:
        warnings.append(_committed("the run", seen.committed))
    if seen.unstashed:
        warnings.append(
            f"Your stash {_names([repr(text) for text in seen.unstashed], 3)} was popped or "
            "dropped during the run. It is stored again: see `git stash list`"
        )
    if seen.spilled:
        warnings.append(
            f"The run brought your own uncommitted work into {_names(seen.spilled)}. "
            "The loop does not commit that"
        )
    for commit in seen.orphaned:
        warnings.append(
            f"Commit {commit[:12]}, on which the run began, was reset away or rewritten. "
            f"To keep it: git branch kept-{commit[:7]} {commit[:12]}"
        )
    if seen.made:
        warnings.append(
            f"The creator made or edited {_names(seen.made)}, which git or `ignore` leaves out. "
            "No review, commit or fresh clone has that"
        )
    return warnings


def for_agents(seen: Observation) -> list[str]:
    lost = [*_undone_in_turns(seen), *seen.unstaged, *seen.gone]
    notes = []
    if lost:
        notes.append(
            f"The user's own uncommitted work in {_names(lost)} was undone or changed during this "
            "run, and the diff may not show that. The user has been told. Unless the task asks "
            "for it, that is a fault."
        )
    if seen.withheld:
        notes.append(
            f"Git does not ignore {_names(seen.withheld)}, which holds content that was ignored "
            "when the run began. It is the user's, so it is kept out of the diff and the commit. "
            "Do not read it."
        )
    if seen.committed:
        notes.append(
            f"A commit made in this run holds the user's work in {_names(seen.committed)}."
        )
    if seen.spilled:
        notes.append(
            f"This run brought the user's own uncommitted work into {_names(seen.spilled)}, from "
            "their stash or another file. Unless the task asks for it, that is a fault."
        )
    if seen.made:
        notes.append(
            f"The creator made or edited {_names(seen.made, 50)}, which git or the loop's `ignore` "
            "leaves out. That is not in the diff and will not be committed, so whatever needs it "
            "fails in a fresh clone."
        )
    return notes


def leftover_for_user(leftover: Leftover, commits: bool) -> str:
    source = leftover.source
    findings = f", with {counted(len(source.findings), 'open finding')}" * bool(source.findings)
    committed = " and committed" if commits and not leftover.doubtful else ""
    text = (
        f"Run {source.run} left unapproved changes in {_names(leftover.paths, 5)}. They are "
        f"reviewed{committed} as part of this run's change{findings}"
    )
    if leftover.doubtful:
        text += (
            f". {_names(leftover.doubtful, 5)} changed after it had stopped in the middle of a "
            "turn. That may be your work, so the loop does not commit it"
        )
    return text


def leftover_for_agents(leftover: Leftover) -> str:
    return (
        f"An earlier run, which was not approved, left changes in {_names(leftover.paths, 50)}. "
        "They are part of this run's change, and are reviewed with it."
    )


def late_for_user(late: Late, top: Path) -> list[str]:
    warnings = []
    if late.undone:
        warnings.append(
            f"Your own work in {_names(late.undone)} was undone or changed during run {late.run}. "
            f"To bring back only that: {_merge_command(late.run, top, late.undone)}"
        )
    if late.gone:
        warnings.append(_gone(f"run {late.run}", late.gone))
    if late.unstaged:
        warnings.append(_unstaged(f"run {late.run}", late.run, top, late.unstaged))
    if late.withheld:
        warnings.append(_withheld(late.withheld))
    if late.committed:
        warnings.append(_committed(f"run {late.run}", late.committed))
    if late.changed_later:
        warnings.append(
            f"{_names(late.changed_later, 5)} changed after the last turn of run {late.run}, which "
            "did not finish. That counts as your own work, and is not reviewed, even if its "
            "creator edited it too"
        )
    return warnings


def changed_meanwhile(paths: Sequence[str]) -> str:
    return (
        f"You changed {_names(paths, 5)} while the run was stopped. That is your own work, and is "
        "neither reviewed nor committed with the run's"
    )


def _undone_in_turns(seen: Observation) -> list[str]:
    return [path for path in seen.undone if path not in seen.by_baseline]


def _unstaged(when: str, run: str, top: Path, paths: Sequence[str]) -> str:
    arguments = " ".join(_as_arguments(top, paths))
    return (
        f"What you had staged of {_names(paths)} was replaced during {when}. To stage it again: "
        f"git restore --staged --source=refs/mam/{run}/{STAGED} -- {arguments}"
    )


def _withheld(paths: Sequence[str]) -> str:
    return (
        f"Git does not ignore {_names(paths)}, which holds ignored content of yours. "
        "The loop neither sends nor commits it. Commit it yourself only if it is not private"
    )


def _committed(when: str, paths: Sequence[str]) -> str:
    return (
        f"A commit made during {when} holds your own work in {_names(paths)}. "
        "Look at `git log --stat` before you push"
    )


def _gone(when: str, paths: Sequence[str]) -> str:
    return (
        f"Your ignored {_names(paths)} was deleted or cut short during {when}. The loop has no "
        "copy: it keeps none of installed packages, build output and very large files or folders"
    )


def _merge_command(run: str, top: Path, paths: Sequence[str]) -> str:
    command = f"{invocation('restore')} --run {run} --to {START} --merge"
    if len(paths) > _MOST_PATHS or not all(path.isprintable() for path in paths):
        return command
    return " --path ".join([command, *_as_arguments(top, paths)])


def _as_arguments(top: Path, paths: Sequence[str]) -> list[str]:
    """For a shell in the folder where the user typed our command."""
    relative = [os.path.relpath(top / path) for path in paths]
    return [shlex.quote(f"./{path}" if path[0] in "-:" else path) for path in relative]


def _names(paths: Sequence[str], most: int = 10) -> str:
    return listed(list(paths), most)
