"""Committing an approved change. The creator rewords a message that a hook refuses."""

from functools import partial
from typing import Any

from mam_invoke.checkouts import built_files, submodules
from mam_invoke.engine.asking.turns import ask
from mam_invoke.engine.asking.under_way import Step
from mam_invoke.engine.delivery import commit_message, refusals
from mam_invoke.engine.run import Run
from mam_invoke.git import branches, ticks
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.trees import SUBMODULE
from mam_invoke.journal.delivery import RefusedMessage
from mam_invoke.journal.events.commits import CommitStarted, Committed, MessageRefused
from mam_invoke.journal.words import TurnKind
from mam_invoke.landing import commits, mentions, merges
from mam_invoke.system.text import listed

MOST_REWORDS = 3


def commit(run: Run) -> None:
    state = run.state
    if not (run.workspace and state.start and run.round.tree) or state.delivery.commit:
        return
    run.enter("commit")
    snapshots = run.workspace.snapshots
    try:
        made = _commit_or_reword(run, snapshots, run.round.tree)
    except commits.CannotCommit as refusal:
        commits.forget(snapshots.git, state.id)
        refusals.send_back_or_give_up(run, refusal)
        return
    if made:
        _warn_if_branch_lacks(run, snapshots, made)
        _warn_of_files_left_behind(run, made)
        _keep_commits_of_submodules(run)
        beside_built_files = bool(state.branch) and built_files.are_in(run.checkout)
        run.record(Committed(commit=made, beside_built_files=beside_built_files))
    commits.forget(snapshots.git, state.id)


def recent_subjects(run: Run) -> list[str]:
    """For the creator to follow."""
    if not (run.workspace and run.state.start):
        return []
    return branches.recent_subjects(run.workspace.snapshots.git, run.state.start.head)


def _warn_if_branch_lacks(run: Run, snapshots: Snapshots, made: str) -> None:
    assert run.state.start
    git, branch = snapshots.git, run.state.branch or run.state.start.branch
    tip = git.resolve(f"refs/heads/{branch}") if branch else None
    if tip in (None, made):
        return
    advice = "Look at `git log --stat` before you push"
    if not git.is_ancestor(made, str(tip)):
        run.warn(
            f"The approved commit {made[:12]} is not on {branch}: a hook or you amended it or "
            f"switched branch meanwhile. {advice}"
        )
        return
    before = git.tree_of(git.resolve(f"{made}^"))
    lasting = set(run.changed_paths(before, git.tree_of(tip)))
    undone = [path for path in run.changed_paths(before, git.tree_of(made)) if path not in lasting]
    if undone:
        run.warn(f"A later commit undoes the approved change to {listed(undone)}. {advice}")


def _keep_commits_of_submodules(run: Run) -> None:
    """Those made in a checkout of ours would go with it, and nobody could check the change out."""
    state, top, origin = run.state, run.checkout.tree, run.repository.checkout.tree
    for change in run.changes(state.base, run.round.tree) if state.branch else ():
        if change.mode != SUBMODULE:
            continue
        if submodules.keep_commit(top, origin, change.path, change.blob, state.id):
            run.warn(
                f"The change needs commit {change.blob[:12]} of the submodule {change.path}, which "
                f"is now refs/mam/{state.id} in your copy of it. Push it if its remote lacks it"
            )


def _warn_of_files_left_behind(run: Run, made: str) -> None:
    """The checks passed beside the user's untracked files, and a clone has none of them."""
    state, tree = run.state, run.round.tree
    if not (state.user_files and run.workspace and state.base and tree):
        return
    users = set(state.user_files)
    changes = run.changes(run.workspace.snapshots.git.tree_of(made), tree)
    absent = [c.path for c in changes if c.status == "A" and c.path in users]
    diff = run.workspace.diff(state.base, tree) if absent else None
    needed = mentions.mentioned(diff or "", absent)
    if needed:
        run.warn(
            f"The commit refers to your untracked {listed(needed)}, which a fresh clone lacks. "
            "If it needs that, commit it too"
        )


def _work(run: Run, snapshots: Snapshots, approved: str) -> commits.Work:
    state, git, last = run.state, snapshots.git, run.state.delivery.last_commit
    assert state.start and state.base
    head = state.start.head
    changes = {change.path: change for change in run.changes(state.base, approved)}
    if state.review_only:  # its base is a commit, and all since then is the user's own work
        changes = {change.path: change for change in run.changes(state.start.tree, approved)}
    if last:  # a follow-up may also undo a part of what was committed
        for change in run.changes(last.approved, approved):
            if change.path not in state.user_files:
                changes[change.path] = change
        if last.start == head:
            head = last.commit
    theirs = [
        path
        for path in commits.overlap(set(changes), set(state.user_files))
        if not (head and ticks.only_marks_differ(git, head, state.base, path))
    ]
    branch = state.branch or state.start.branch
    return commits.Work(approved, list(changes.values()), head, branch, theirs)


def _commit_or_reword(run: Run, snapshots: Snapshots, approved: str) -> str | None:
    state, delivery = run.state, run.state.delivery
    made = commits.recover(snapshots, approved, state.id)
    if made:
        return made
    _refuse_markers(run, snapshots, approved)
    work = _work(run, snapshots, approved)
    while True:
        _have_reworded(run)
        if delivery.hooks_round == run.round.number:
            changes = run.changes(approved, run.tree_now())
            paths = [change.path for change in changes if change.status != "A"]
            if paths:
                raise commits.HookRewrote(paths, "", refused=False)
        else:
            run.record(CommitStarted())
        if state.branch:
            _return_to_start(run, snapshots, work)
        message = commit_message.message(run)
        try:
            return commits.commit(snapshots, work, state.id, message, run.checkout.variables)
        except commits.HookRefused as refusal:
            tries = len(delivery.refused_messages) - delivery.tries_from_message
            can_reword = refusals.can_ask_creator(state) and tries < MOST_REWORDS
            if refusal.hook not in refusals.MESSAGE_HOOKS or not can_reword:
                raise
            refused = commit_message.message(run, with_trailers=False).strip()
            run.record(MessageRefused(message=refused, output=refusal.output))


def _have_reworded(run: Run) -> None:
    refused = run.state.delivery.refused_messages
    if refused and refused[-1].round == run.round.number and refusals.can_ask_creator(run.state):
        key = f"{run.round.number}/reword-{len(refused)}"
        details = partial(_to_reword, run, refused[-1])
        ask(run, Step(key, TurnKind.REWORD, str(run.state.creator), details))


def _to_reword(run: Run, refused: RefusedMessage) -> dict[str, Any]:
    return {
        "report": refused.message,
        "sent_back": refused.output or "(no output)",
        "recent_subjects": recent_subjects(run),
    }


def _refuse_markers(run: Run, snapshots: Snapshots, approved: str) -> None:
    delivery = run.state.delivery
    conflicts = [*delivery.conflicts, *(delivery.move.conflicts if delivery.move else ())]
    if conflicts:
        paths = merges.with_markers(snapshots.git, approved, conflicts)
        if paths:
            raise merges.MarkersLeft(f"conflict markers are left in {listed(paths)}")


def _return_to_start(run: Run, snapshots: Snapshots, work: commits.Work) -> None:
    """A run's own branch gets one commit for the change, whatever its creator did with git."""
    folded = branches.return_to(snapshots.git, str(work.branch), str(work.head))
    if folded:
        run.warn(
            f"Commits made in the run's checkout are replaced by one. They were at {folded[:12]}"
        )
