"""Why a commit was not made, or cannot stay."""

from mam_invoke.git.snapshots import Change, Snapshots
from mam_invoke.landing.commit_attempt import Attempt, Intent
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed, one_line

# Git always gives a reason, into a file beside its own.
_SILENT = "it could not write its reason, so the disk is probably full. Make room"


class CannotCommit(MamError):
    """The work stays in the working tree, and the branch is as it was."""


class MixedWithUsers(CannotCommit):
    """Trying again cannot help until the user has made a commit of their own."""


class MarkersLeft(CannotCommit):
    """A conflict was approved without being resolved."""


class HookRefused(CannotCommit):
    def __init__(self, hook: str, output: str) -> None:
        last_words = one_line(output[-400:], 400) or "it printed nothing"
        super().__init__(f"the {hook} hook refused it: {last_words}")
        self.hook = hook
        self.output = output


class HookRewrote(CannotCommit):
    def __init__(self, paths: list[str], output: str, refused: bool) -> None:
        super().__init__(f"a git hook rewrote {listed(paths)}")
        self.paths = paths
        self.output = output
        self.refused = refused  # as well


def of_failure(snapshots: Snapshots, attempt: Attempt, intent: Intent) -> CannotCommit:
    hook = attempt.failed_hook()
    if not hook:
        return CannotCommit(f"git refused the commit: {one_line(attempt.output(), 500) or _SILENT}")
    rewritten = rewritten_files(snapshots, intent)
    if rewritten:
        return HookRewrote(rewritten, attempt.output(), refused=True)
    return HookRefused(hook, attempt.output())


def of_rewriting(
    snapshots: Snapshots, attempt: Attempt, intent: Intent, made: str
) -> CannotCommit | None:
    """None if the commit, and its files on disk, are what was approved."""
    git = snapshots.git
    ours = {c.path for c in snapshots.changes(git.tree_of(intent.parent), intent.expected)}
    in_commit = {c.path for c in snapshots.changes(intent.expected, git.tree_of(made))}
    in_files = {change.path for change in changed_since(snapshots, intent)}
    if in_commit - in_files:
        return CannotCommit(
            f"a git hook staged {listed(sorted(in_commit - in_files))}, which is no part of the "
            "approved change, so the commit was taken back"
        )
    rewritten = in_commit | (in_files & ours)
    return HookRewrote(sorted(rewritten), attempt.output(), refused=False) if rewritten else None


def rewritten_files(snapshots: Snapshots, intent: Intent) -> list[str]:
    return [change.path for change in changed_since(snapshots, intent) if change.status != "A"]


def changed_since(snapshots: Snapshots, intent: Intent) -> list[Change]:
    return snapshots.changes(intent.files, snapshots.take().tree)
