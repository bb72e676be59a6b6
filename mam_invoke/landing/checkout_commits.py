"""Committing in a checkout of ours, with the user's hooks and settings.

Whatever a hook refuses or rewrites, it does so before the user's repository is touched.
"""

import contextlib
import shutil
from collections.abc import Iterator, Mapping

from mam_invoke.checkouts import git_config
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.landing import commit_refusals
from mam_invoke.landing.commit_attempt import Attempt, Intent
from mam_invoke.landing.commit_refusals import HookRefused
from mam_invoke.system.text import Say, listed


def commit(
    snapshots: Snapshots,
    intent: Intent,
    run: str,
    message: str,
    variables: Mapping[str, str],
    warn: Say,
) -> str:
    """The checkout's HEAD is the parent. The user's repository gets the commit, but no ref."""
    git, store = Git(snapshots.git.top), snapshots.store
    with _attempt(snapshots, intent, run, message, variables) as attempt:
        made = attempt.made()
        if not made:
            raise commit_refusals.of_failure(snapshots, attempt, intent)
        head = git("rev-parse", "HEAD")
        store.take_in(git)
        refusal = commit_refusals.of_rewriting(snapshots, attempt, intent, made)
    if refusal:
        raise refusal
    is_same = head != made and git.tree_of(head) == intent.expected
    if is_same and git.resolve("HEAD^") == intent.parent:
        made = head  # a hook has amended only the message
    elif head != made:
        warn("A post-commit hook made or amended a commit. Nobody reviewed that, so it is left out")
    store.publish(made)
    return made


def judge(snapshots: Snapshots, tree: str, run: str, variables: Mapping[str, str]) -> None:
    """Raise `HookRefused` unless the pre-commit hook takes `tree` as it is."""
    intent = Intent(tree, None, tree, snapshots.take().tree)
    # With an empty message, git gives up after the hooks that judge.
    with _attempt(snapshots, intent, run, "", variables) as attempt:
        if attempt.failed_hook() == "pre-commit":
            raise HookRefused("pre-commit", attempt.output())
        rewritten = commit_refusals.rewritten_files(snapshots, intent)
    if rewritten:
        raise HookRefused("pre-commit", f"It would rewrite {listed(rewritten)}.")


@contextlib.contextmanager
def _attempt(
    snapshots: Snapshots, intent: Intent, run: str, message: str, variables: Mapping[str, str]
) -> Iterator[Attempt]:
    git = Git(snapshots.git.top)
    attempt = Attempt(git, run)
    attempt.begin()
    try:
        shutil.copy2(git.path("index"), attempt.index)  # or git would read every file again
        git("read-tree", "--reset", "--no-recurse-submodules", intent.expected, index=attempt.index)
        git_config.lend(Git(snapshots.store.top), git, attempt.config)
        attempt.run(intent, message, dict(variables))
        attempt.config.unlink()
        yield attempt
    finally:
        attempt.forget()
