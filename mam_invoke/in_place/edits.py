"""Whether git can still find an edit in its file."""

from collections.abc import Collection
from typing import NamedTuple

from mam_invoke.git.workspace import Hunk, Workspace

# A hunk that lacks more than this is gone. One that lacks less was reworked, as a draft is.
MOST_REWORKED = 0.7


class Edit(NamedTuple):
    old: str | None  # a tree, a commit, or None for an unborn branch
    new: str


def missing(
    workspace: Workspace, edit: Edit, later: Edit, paths: Collection[str]
) -> dict[str, list[float]]:
    """For each of these files, the share of each hunk of `edit` that the later diff lacks."""
    differing = workspace.changed(*edit).intersection(paths) if paths else set()
    if differing:
        differing &= workspace.changed(edit.new, later.new) | workspace.changed(edit.old, later.old)
    present = workspace.hunks(*later, differing) if differing else {}
    wanted = workspace.hunks(*edit, present) if present else {}
    shares = {path: [1.0] for path in differing}
    for path, hunks in wanted.items():
        lines = {_plain(line) for hunk in present[path] for line in hunk}
        shares[path] = [len(own - lines) / len(own) for own in map(_essence, hunks) if own]
        if any(line.startswith("+<<<<<<< ") for hunk in hunks for line in hunk):
            # To resolve a conflict drops its markers, and often one of its sides.
            shares[path] = [min(share, MOST_REWORKED) for share in shares[path]]
    return shares


def _essence(hunk: Hunk) -> set[str]:
    """The lines that it adds; or else, those that it removes."""
    lines = {_plain(line) for line in hunk if line[1:].strip()}
    return {line for line in lines if line[0] == "+"} or {line for line in lines if line[0] == "-"}


def _plain(line: str) -> str:
    """A line that has moved, or is indented anew, is still there."""
    return line[:1] + line[1:].strip()
