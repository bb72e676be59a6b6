"""The commit of a run that works in the user's folder."""

from mam_invoke.checkouts import git_config
from mam_invoke.checks import guards
from mam_invoke.engine.delivery import committing
from mam_invoke.engine.run import Run
from mam_invoke.git import branches, trees
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.journal.events.commits import Committed
from mam_invoke.landing import checkout_commits, commits, staging
from mam_invoke.landing.commit_refusals import CannotCommit
from mam_invoke.system.text import listed


def commit(run: Run) -> None:
    state, approved = run.state, run.round.tree
    if not (state.start and approved):
        return
    snapshots = run.workspace.snapshots
    try:
        made = commits.recover(snapshots, approved, state.id) or _make(run, snapshots, approved)
    except CannotCommit:
        commits.forget(snapshots.git, state.id)
        raise
    if made:
        _warn_if_branch_lacks(run, snapshots.git, made)
        run.record(Committed(commit=made))
    commits.forget(snapshots.git, state.id)


def key_in_history(run: Run) -> str | None:
    """The creator's own commits stay on the branch, and the gate for keys sees only the files."""
    sources, start = run.state.keys, run.state.start
    if not (sources and start):
        return None
    users = run.repository.git
    head = users.resolve("HEAD")
    if not head or head == start.head:
        return None
    found = guards.keys_in_history(users, start.head, head, sources)
    if not found:
        return None
    if not branches.is_same(users, start.branch, branch := users.branch()):
        # Its commits may be older than the run, so no reset is offered.
        return (
            f"a commit on {branch or 'the detached HEAD'} holds a key from "
            f"{listed(sorted(found))}. Before you push, take it out of the history"
        )
    undo = f"git reset --soft {start.head[:12]}" if start.head else "git update-ref -d HEAD"
    return (
        f"a commit made during the run holds a key from {listed(sorted(found))}. Before you push, "
        f"take the commits back with `{undo}`, which keeps the files"
    )


def _make(run: Run, snapshots: Snapshots, approved: str) -> str | None:
    state, git = run.state, snapshots.git
    committing.refuse_markers(run)
    if leak := key_in_history(run):
        raise CannotCommit(leak)
    work = _work(run, git, approved)
    if not work.entries:
        return None
    committing.refuse_users_files(run, work.entries)
    now = snapshots.take()
    commits.check_can_commit(snapshots, work, now)
    tree = trees.edited(git, git.tree_of(now.head), work.entries)
    if tree != git.tree_of(work.head):
        if now.head != work.head:
            _have_hook_judge(run, work, tree)
        # The checks also saw what snapshots do not.
        if tree != approved or state.own_work_notes or run.round.blind_spots:
            committing.check_in_checkout(run, work.head, tree)
    return committing.with_rewording(
        run, lambda text: commits.commit(snapshots, work, state.id, text, run.checkout.variables)
    )


def _work(run: Run, git: Git, approved: str) -> commits.Work:
    state, last, head = run.state, run.state.delivery.last_commit, run.start.head
    entries = staging.entries_between(git, committing.base_of_commit(run), approved)
    if last:  # a follow-up may also undo a part of what was committed
        since = staging.entries_between(git, last.approved, approved)
        entries.update({path: since[path] for path in since.keys() - set(state.user_files)})
        if last.start == head:
            head = last.commit
    return commits.Work(approved, entries, head, run.start.branch, state.left_out)


def _have_hook_judge(run: Run, work: commits.Work, tree: str) -> None:
    """The creator has committed, perhaps past the hook, which would now see only the rest."""
    git = run.git
    if not git_config.has_pre_commit_hook(Git(git.top)):
        return
    with run.scratch(tree) as checkout:
        head = work.head or branches.scratch_commit(git, git.tree_of(None))
        run.checkouts.set_head(checkout, head, work.branch)
        scratch = run.snapshots_of(checkout.tree)
        checkout_commits.judge(scratch, tree, run.state.id, checkout.variables)


def _warn_if_branch_lacks(run: Run, git: Git, made: str) -> None:
    branch = run.start.branch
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
