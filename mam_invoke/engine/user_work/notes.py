"""The words for what became of the user's work, and for what earlier runs left."""

import os
import shlex
from collections.abc import Collection, Sequence
from pathlib import Path

from mam_invoke.in_place.folder import Harm
from mam_invoke.in_place.leftovers import Leftover
from mam_invoke.in_place.records import STAGED, START
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import counted, listed

_MOST_PATHS = 10  # in a command


def for_user(harm: Harm, run: str, top: Path, when: str = "during the run") -> list[str]:
    warnings = []
    if harm.undone:
        warnings.append(
            f"Your own work in {_names(harm.undone)} was undone or changed {when}. To bring back "
            f"only that: {restore_command(run, f'{START} --merge', top, harm.undone)}"
        )
    if harm.unstaged:
        warnings.append(
            f"What you had staged of {_names(harm.unstaged)} was replaced {when}. To have it in "
            f"the file: {restore_command(run, STAGED, top, harm.unstaged)}"
        )
    if harm.gone:
        warnings.append(
            f"Your ignored {_names(harm.gone)} was deleted {when}. The loop has no copy: it keeps "
            "none of installed packages and very large files or folders"
        )
    if harm.withheld:
        warnings.append(
            f"Git does not ignore {_names(harm.withheld)} any more. The loop neither sends nor "
            "commits it. Commit it yourself only if it is not private"
        )
    if harm.made:
        warnings.append(
            f"The creator made or edited {_names(harm.made)}, which git or `ignore` leaves out. "
            "No review, commit or fresh clone has that"
        )
    return warnings


def for_agents(harm: Harm) -> list[str]:
    notes = []
    if lost := {*harm.undone, *harm.unstaged, *harm.gone}:
        notes.append(
            f"The user's own uncommitted work in {_names(lost)} was undone or changed during this "
            "run. The user has been told. Unless the task asks for it, that is a fault."
        )
    if harm.withheld:
        notes.append(
            f"Git does not ignore {_names(harm.withheld)} any more. It is the user's, so it is "
            "kept out of the diff and the commit. Do not read it."
        )
    if harm.made:
        notes.append(
            f"The creator made or edited {_names(harm.made, 50)}, which git or the loop's `ignore` "
            "leaves out. That is not in the diff and will not be committed, so whatever needs it "
            "fails in a fresh clone."
        )
    return notes


def undone_in_checkout(paths: Collection[str]) -> str:
    return (
        f"The change undoes work of the user's in {_names(paths)} that is in no commit, as "
        "`git reset` or `git stash` would. Unless the task asks for it, that is a fault."
    )


def leftover_for_user(leftover: Leftover, commits: bool) -> str:
    source = leftover.source
    findings = f", with {counted(len(source.findings), 'open finding')}" * bool(source.findings)
    committed = " and committed" if commits and not leftover.doubtful else ""
    text = (
        f"Run {source.run} left unapproved changes in {_names(leftover.paths, 5)}. They are "
        f"reviewed{committed} as part of this run's change{findings}"
    )
    if commits and leftover.doubtful:
        text += (
            ". They are not committed, since that run was killed or you have edited "
            f"{_names(leftover.doubtful, 5)} too"
        )
    return text


def leftover_for_agents(leftover: Leftover) -> str:
    return (
        f"An earlier run, which was not approved, left changes in {_names(leftover.paths, 50)}. "
        "They are part of this run's change, and are reviewed with it."
    )


def restore_command(run: str, label: str, top: Path, paths: Sequence[str]) -> str:
    """For a shell in the folder where the user typed our command."""
    command = f"{invocation('restore')} --run {run} --to {label}"
    if len(paths) > _MOST_PATHS or not all(path.isprintable() for path in paths):
        return command
    relative = [os.path.relpath(top / path) for path in paths]
    arguments = [shlex.quote(f"./{path}" if path[0] == "-" else path) for path in relative]
    return " --path ".join([command, *arguments])


def _names(paths: Collection[str], most: int = 10) -> str:
    return listed(sorted(paths), most)
