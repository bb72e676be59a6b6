"""Committing exactly an approved change in the user's folder, and nothing of theirs."""

import contextlib
import re
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from mam_invoke.git import branches, trees
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Snapshot, Snapshots
from mam_invoke.landing import commit_refusals, staging
from mam_invoke.landing.commit_attempt import Attempt, Intent
from mam_invoke.landing.commit_refusals import CannotCommit, MixedWithUsers
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed

RUN_TRAILER = "Mam-Run"
TRIES = 3  # a commit is made again when another came first, while its hooks ran
OVERTAKEN = "other commits kept being made while the hooks ran"


class Work(NamedTuple):
    """What is to be committed, and where."""

    approved: str  # the tree
    entries: staging.Entries
    head: str | None  # the commit that the change was made on
    branch: str | None
    left_out: tuple[str, ...] = ()  # paths that anyone may commit meanwhile


def has_commit_of(git: Git, run: str, ref: str) -> bool:
    """By its trailer, which outlasts a rebase."""
    return bool(git.attempt("rev-list", "-1", f"--grep=^{RUN_TRAILER}: {run}$", ref, "--").stdout)


def runs_with_commits(git: Git, ref: str) -> set[str]:
    """Each for which `has_commit_of` holds, in one walk through the history."""
    command = ("rev-list", f"--grep=^{RUN_TRAILER}: ", "--encoding=UTF-8", "--format=%B", ref, "--")
    return set(re.findall(rf"(?m)^{RUN_TRAILER}: (.*)$", git.attempt(*command).text))


def recover(snapshots: Snapshots, approved: str, run: str) -> str | None:
    """The commit that git made of `approved` for a process that was stopped meanwhile."""
    attempt = Attempt(snapshots.git, run)
    intent = attempt.wait_for_earlier()
    if not intent or intent.approved != approved:
        return None
    made = attempt.made() or _commit_as_intended(snapshots.git, intent)
    if not made or not snapshots.git.is_ancestor(made, "HEAD"):
        return None
    return _accept(snapshots, attempt, intent, made)


def commit(
    snapshots: Snapshots, work: Work, run: str, message: str, variables: Mapping[str, str]
) -> str | None:
    """The commit that holds the approved change, or None when there is no change.

    `variables` are for the hooks.
    """
    git, users = snapshots.git, Git(snapshots.git.top)
    attempt = Attempt(git, run)
    for _ in range(TRIES):
        now = snapshots.take()
        check_can_commit(snapshots, work, now)
        head_tree = git.tree_of(now.head)
        attempt.begin()
        git("read-tree", "--no-sparse-checkout", head_tree, index=attempt.index)
        trees.stage(git, work.entries, attempt.index)
        intent = Intent(work.approved, now.head, git("write-tree", index=attempt.index), now.tree)
        if intent.expected == head_tree and now.head == work.head:
            return None
        if intent.expected == head_tree:  # the creator has committed it
            staging.stage_for_user(users, work.entries)
            return now.head
        snapshots.store.publish(intent.expected)
        attempt.run(intent, message, dict(variables), partial(_stage_early, users, intent))
        made = attempt.made()
        if made:
            return _accept(snapshots, attempt, intent, made)
        _check_can_try_again(snapshots, attempt, intent, work)
    raise CannotCommit(OVERTAKEN)


def forget(git: Git, run: str) -> None:
    """Delete what `recover` reads, once the journal knows how the commit went."""
    Attempt(git, run).forget()


def check_can_commit(snapshots: Snapshots, work: Work, now: Snapshot) -> None:
    git = snapshots.git
    # Before the first commit, a rename is the only change of branch, and no reflog records it.
    if (work.head or now.head) and not branches.is_same(git, work.branch, now.branch):
        raise CannotCommit(f"the branch changed from {work.branch} to {now.branch} during the run")
    operation = git.operation_in_progress()
    if operation:
        raise CannotCommit(f"a {operation} is in progress")
    committed = snapshots.changes(git.tree_of(work.head), git.tree_of(now.head))
    others = [change.path for change in committed if change.path not in work.entries]
    others = [path for path in others if path not in work.left_out]
    if others:
        raise MixedWithUsers(f"commits made during the run also change {listed(others)}")


def _commit_as_intended(git: Git, intent: Intent) -> str | None:
    """Git names its commit only after the post-commit hook, where Ctrl-C may have ended it."""
    since = [f"^{intent.parent}"] if intent.parent else []
    made = git.attempt("rev-list", "--first-parent", "HEAD", *since, "--").text.split()
    return made[-1] if made and git.tree_of(made[-1]) == intent.expected else None


def _check_can_try_again(
    snapshots: Snapshots, attempt: Attempt, intent: Intent, work: Work
) -> None:
    """Only if git refused because another commit came first, which ours would not overwrite."""
    if attempt.failed_hook() or snapshots.git.resolve("HEAD") == intent.parent:
        raise commit_refusals.of_failure(snapshots, attempt, intent)
    changed = commit_refusals.changed_since(snapshots, intent)
    edited = [change.path for change in changed if change.path in work.entries]
    if edited:
        raise MixedWithUsers(
            f"{listed(edited)} changed and another commit was made while the hooks ran"
        )


def _stage_early(users: Git, intent: Intent) -> None:
    """As git does before a post-commit hook. Else a commit of the user's would now undo ours."""
    with contextlib.suppress(MamError):  # it is tried again when git has ended
        if users.tree_of("HEAD") == intent.expected:
            staging.follow_head(users, intent.parent)


def _accept(snapshots: Snapshots, attempt: Attempt, intent: Intent, made: str) -> str:
    """Keep our commit if it is what was approved, and take it back if a hook changed it."""
    users = Git(snapshots.git.top)
    if users.resolve("HEAD") != made:
        # The user or a hook has built on it, so it stays.
        staging.follow_head(users, intent.parent)
        in_commit = [c.path for c in snapshots.changes(intent.expected, users.tree_of(made))]
        if in_commit:
            raise CannotCommit(
                f"a git hook rewrote {listed(in_commit)} in commit {made[:12]}, which "
                "nobody has reviewed. It stays, since the branch has moved on from it"
            )
        return made
    refusal = commit_refusals.of_rewriting(snapshots, attempt, intent, made)
    if not refusal:
        staging.stage_for_user(users, staging.entries_between(users, intent.parent, made))
        return made
    parent = users.resolve(f"{made}^")
    if parent:
        users("update-ref", "-m", "mam: take back a rewritten commit", "HEAD", parent, made)
    else:
        users("update-ref", "-d", "HEAD", made)
    raise refusal
