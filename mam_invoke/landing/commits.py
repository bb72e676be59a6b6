"""Committing exactly an approved change, and nothing of the user's."""

import contextlib
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git import ticks
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Change, Snapshot, Snapshots
from mam_invoke.landing import staging
from mam_invoke.landing.commit_attempt import Attempt, Intent
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed, one_line

RUN_TRAILER = "Mam-Run"
_TRIES = 3  # git refuses a commit when another was made while its hooks ran


class CannotCommit(MamError):
    """The work stays in the working tree, and the branch is as it was."""


class MixedWithUsers(CannotCommit):
    """Trying again cannot help until the user has made a commit of their own."""


class HookRefused(CannotCommit):
    def __init__(self, hook: str, output: str) -> None:
        super().__init__(f"the {hook} hook refused it: {_last_words(output)}")
        self.hook = hook
        self.output = output


class HookRewrote(CannotCommit):
    def __init__(self, paths: list[str], output: str, refused: bool) -> None:
        super().__init__(f"a git hook rewrote {listed(paths)}")
        self.paths = paths
        self.output = output
        self.refused = refused  # as well


class Work(NamedTuple):
    """What is to be committed, and where."""

    approved: str  # the tree
    changes: Sequence[Change]
    head: str | None  # the commit that the change was made on
    branch: str | None
    theirs: list[str]  # the user's uncommitted files that the change touches


def has_commit_of(git: Git, run: str, ref: str) -> bool:
    """By its trailer, which outlasts a rebase."""
    return bool(git.attempt("rev-list", "-1", f"--grep=^{RUN_TRAILER}: {run}$", ref, "--").stdout)


def recover(snapshots: Snapshots, approved: str, run: str) -> str | None:
    """The commit that git made of `approved` for a process that was stopped meanwhile."""
    attempt = Attempt(snapshots.git, run)
    intent = attempt.wait_for_earlier()
    if not intent or intent.approved != approved:
        return None
    made = attempt.made()
    if not made or not snapshots.git.is_ancestor(made, "HEAD"):
        return None
    return _accept(snapshots, attempt, intent, made)


def commit(
    snapshots: Snapshots, work: Work, run: str, message: str, variables: Mapping[str, str]
) -> str | None:
    """The commit that holds the approved change, or None when there is no change.

    `message` ends in its trailers, and `variables` are for the hooks.
    """
    git, changes = snapshots.git, work.changes
    if not changes:
        return None
    attempt = Attempt(git, run)
    for _ in range(_TRIES):
        now = snapshots.take()
        _check_can_commit(snapshots, work, now)
        head_tree = git.tree_of(now.head)
        attempt.begin()
        git("read-tree", "--no-sparse-checkout", head_tree, index=attempt.index)
        staging.stage(git, changes, attempt.index)
        intent = Intent(work.approved, now.head, git("write-tree", index=attempt.index), now.tree)
        if intent.expected == head_tree and now.head == work.head:
            return None
        if intent.expected == head_tree:  # the creator has committed it
            staging.stage_for_user(git, changes)
            return now.head
        stage_early = partial(_stage_early, snapshots, intent)
        attempt.run(intent, f"{message}{RUN_TRAILER}: {run}\n", dict(variables), stage_early)
        made = attempt.made()
        if made:
            return _accept(snapshots, attempt, intent, made)
        _check_can_try_again(snapshots, attempt, intent, work)
    raise CannotCommit("other commits kept being made while the hooks ran")


def forget(git: Git, run: str) -> None:
    """Delete what `recover` reads, once the journal knows how the commit went."""
    Attempt(git, run).forget()


def _check_can_commit(snapshots: Snapshots, work: Work, now: Snapshot) -> None:
    git = snapshots.git
    if now.branch != work.branch:
        raise CannotCommit(f"the branch changed from {work.branch} to {now.branch} during the run")
    operation = git.operation_in_progress()
    if operation:
        raise CannotCommit(f"a {operation} is in progress")
    paths = {change.path for change in work.changes}
    if work.theirs:
        raise MixedWithUsers(f"you had uncommitted changes of your own in {listed(work.theirs)}")
    committed = snapshots.changes(git.tree_of(work.head), git.tree_of(now.head))
    others = [change.path for change in committed if change.path not in paths]
    if work.head and now.head:  # `git commit -a` takes the queue's ticks with it
        others = [p for p in others if not ticks.only_marks_differ(git, work.head, now.head, p)]
    if others:
        raise MixedWithUsers(f"commits made during the run also change {listed(others)}")


def _check_can_try_again(
    snapshots: Snapshots, attempt: Attempt, intent: Intent, work: Work
) -> None:
    """Only if git refused because another commit came first, which ours would not overwrite."""
    changed = _changed_since(snapshots, intent)
    hook = attempt.failed_hook()
    if hook:
        rewritten = [change.path for change in changed if change.status != "A"]
        if rewritten:
            raise HookRewrote(rewritten, attempt.output(), refused=True)
        raise HookRefused(hook, attempt.output())
    if snapshots.git.resolve("HEAD") == intent.parent:
        raise CannotCommit(f"git refused the commit: {one_line(attempt.output(), 500)}")
    edited = {change.path for change in changed} & {change.path for change in work.changes}
    if edited:
        raise MixedWithUsers(
            f"{listed(sorted(edited))} changed and another commit was made while the hooks ran"
        )


def _stage_early(snapshots: Snapshots, intent: Intent) -> None:
    """As git does before a post-commit hook. Else a commit of the user's would now undo ours."""
    with contextlib.suppress(MamError):  # it is tried again when git has ended
        if snapshots.git.tree_of("HEAD") == intent.expected:
            staging.follow_head(snapshots, intent.parent)


def _accept(snapshots: Snapshots, attempt: Attempt, intent: Intent, made: str) -> str:
    """Keep our commit if it is what was approved, and take it back if a hook changed it."""
    git = snapshots.git
    changes = snapshots.changes(git.tree_of(intent.parent), intent.expected)
    in_commit = {c.path for c in snapshots.changes(intent.expected, git.tree_of(made))}
    if git.resolve("HEAD") != made:
        # The user or a hook has built on it, so it stays.
        staging.follow_head(snapshots, intent.parent)
        if in_commit:
            raise CannotCommit(
                f"a git hook rewrote {listed(sorted(in_commit))} in commit {made[:12]}, which "
                "nobody has reviewed. It stays, since the branch has moved on from it"
            )
        return made
    in_files = {change.path for change in _changed_since(snapshots, intent)}
    rewritten = in_commit | (in_files & {change.path for change in changes})
    if not rewritten:
        staging.stage_for_user(git, changes)
        return made
    parent = git.resolve(f"{made}^")
    if parent:
        git("update-ref", "-m", "mam: take back a rewritten commit", "HEAD", parent, made)
    else:
        git("update-ref", "-d", "HEAD", made)
    only_in_commit = sorted(in_commit - in_files)
    if only_in_commit:
        raise CannotCommit(
            f"a git hook staged {listed(only_in_commit)}, which is no part of the approved "
            "change, so the commit was taken back"
        )
    raise HookRewrote(sorted(rewritten), attempt.output(), refused=False)


def _changed_since(snapshots: Snapshots, intent: Intent) -> list[Change]:
    return snapshots.changes(intent.files, snapshots.take().tree)


def overlap(ours: set[str], theirs: set[str]) -> list[str]:
    """Their paths that are ours too, or that are a file where we have a folder, or the reverse."""
    folders = {str(parent) for path in ours for parent in Path(path).parents}
    return sorted(
        path
        for path in theirs
        if path in ours or path in folders or any(str(up) in ours for up in Path(path).parents)
    )


def _last_words(output: str) -> str:
    return one_line(output[-400:], 400) or "it printed nothing"
