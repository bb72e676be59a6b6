"""What a commit needs in every place. The creator rewords a message that a hook refuses."""

from collections.abc import Callable, Collection
from typing import TypeVar

from mam_invoke.engine.asking.turns import ask
from mam_invoke.engine.delivery import commit_message, landing_checks, refusals
from mam_invoke.engine.run import Run
from mam_invoke.engine.under_way import Step
from mam_invoke.engine.user_work import ownership
from mam_invoke.git import branches
from mam_invoke.in_place.records import Hands
from mam_invoke.journal.events.commits import CommitStarted, MessageRefused
from mam_invoke.journal.words import TurnKind
from mam_invoke.landing import commits, merges
from mam_invoke.landing.commit_refusals import (
    CannotCommit,
    HookRefused,
    HookRewrote,
    MarkersLeft,
    MixedWithUsers,
)
from mam_invoke.system.text import listed

MOST_REWORDS = 3
_Made = TypeVar("_Made")


def recent_subjects(run: Run) -> list[str]:
    """For the creator to follow."""
    return branches.recent_subjects(run.git, run.start.head) if run.commits else []


def base_of_commit(run: Run) -> str:
    """A review's base is a commit, and all since then is the user's own work."""
    return run.start.tree if run.state.began_as_review else str(run.state.base)


def refuse_markers(run: Run) -> None:
    if not run.state.delivery.conflicts:
        return
    if paths := merges.with_markers(run.git, str(run.state.base), str(run.round.tree)):
        raise MarkersLeft(f"conflict markers are left in {listed(paths)}")


def refuse_users_files(run: Run, paths: Collection[str]) -> None:
    if theirs := merges.overlap(set(paths), set(run.state.user_files)):
        raise MixedWithUsers(f"you had uncommitted changes of your own in {listed(theirs)}")


def check_in_checkout(run: Run, parent: str | None, tree: str) -> None:
    """Refuse a commit of `tree` if a fresh checkout of it fails a check that its parent passes."""
    if not run.gates.commands:
        return
    git = run.git
    checker = landing_checks.Checker(
        run.repository, run.options, run.job.task_commands, run.stored.folder, run.warn
    )
    own = run.checkout.tree if run.in_checkout else None
    parent = parent or branches.scratch_commit(git, git.tree_of(None))
    failure = checker.new_failure(parent, branches.scratch_commit(git, tree, parent), own)
    if not failure:
        return
    differing = run.changed_paths(tree, run.round.tree)
    cause = "The commit lacks the files that git ignores"
    if differing:
        cause = f"The commit differs from the files that passed in {listed(differing)}"
    log = f". The log is {failure.log}" if failure.log else ""
    raise CannotCommit(
        f"in a fresh checkout of the commit, {failure.summary}, and it passes without the change. "
        f"{cause}{log}"
    )


def with_rewording(run: Run, commit: Callable[[str], _Made]) -> _Made:
    """`commit` is given the message."""
    state, delivery = run.state, run.state.delivery
    while True:
        _have_reworded(run)
        ownership.hand_to(run, Hands.OTHERS)
        if delivery.hooks_round == run.round.number:
            changes = run.changes(run.round.tree, run.tree_now())
            paths = [change.path for change in changes if change.status != "A"]
            if paths:
                raise HookRewrote(paths, "", refused=False)
        else:
            run.record(CommitStarted())
        try:
            return commit(f"{commit_message.message(run)}{commits.RUN_TRAILER}: {state.id}\n")
        except HookRefused as refusal:
            tries = len(delivery.refused_messages) - delivery.tries_from_message
            can_reword = refusals.can_ask_creator(state) and tries < MOST_REWORDS
            if refusal.hook not in refusals.MESSAGE_HOOKS or not can_reword:
                raise
            refused = commit_message.message(run, with_trailers=False).strip()
            run.record(MessageRefused(message=refused, output=refusal.output))


def _have_reworded(run: Run) -> None:
    refused = run.state.delivery.refused_messages
    if refused and refused[-1].round == run.round.number and refusals.can_ask_creator(run.state):
        details = {
            "report": refused[-1].message,
            "sent_back": refused[-1].output or "(no output)",
            "recent_subjects": recent_subjects(run),
        }
        key = f"{run.round.number}/reword-{len(refused)}"
        ask(run, Step(key, TurnKind.REWORD, str(run.state.creator), details.copy))
