"""Where a new run starts from: its first snapshot, the user's work, and earlier runs' leftovers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mam_invoke.engine.job import Job
from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work import ownership_notes
from mam_invoke.engine.user_work.history import StoredHistory
from mam_invoke.git import branches, ticks
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Snapshot, Snapshots
from mam_invoke.in_place import generated
from mam_invoke.in_place.leftovers import Leftover
from mam_invoke.in_place.workspace import Workspace
from mam_invoke.journal.parts import Start
from mam_invoke.journal.words import Until
from mam_invoke.protocol.finding import Finding
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed

NO_GIT = "This folder is not in git: reviewers get no diff, and no approval is tied to the files"


class StartingPoint(NamedTuple):
    start: Start | None
    base: str | None
    warnings: list[str]
    user_files: tuple[str, ...] = ()
    leftover_notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()  # that earlier runs left open


def starting_point(
    job: Job, workspace: Workspace | None, end_turn: Callable[[str], object], in_place: bool
) -> StartingPoint:
    if not workspace:
        return StartingPoint(None, None, [NO_GIT])
    ownership = workspace.ownership(job.stored.id)
    history = None if job.options.worktree else StoredHistory(job.repository.folder, end_turn)
    found = ownership.examine(history)
    first, base, branch = found.first, found.base, found.first.branch
    warnings = [*first.blind_spots, *workspace.hidden_from_git(found.overlooked)]
    leftovers = [leftover for leftover in found.leftovers if leftover.paths]
    if job.review_only:
        base = _base_of_review(job, workspace.snapshots, first)
        found = found._replace(base=first.tree, origin=None)  # its diff has the leftovers anyway
        if job.base and workspace.changes(workspace.snapshots.git.tree_of(first.head), first.tree):
            warnings.append("The review includes uncommitted changes, which a push would not send")
        findings, leftovers = _open_findings(job, workspace, leftovers, first.tree), []
    else:
        findings = _open_findings(job, workspace, leftovers, first.tree)
        if job.options.branch:
            branch = job.options.branch
            branches.start_branch(workspace.snapshots.git, branch)
    warnings += [ownership_notes.leftover_for_user(each, job.options.commit) for each in leftovers]
    ownership.begin(found)
    return StartingPoint(
        start=Start(first.tree, first.head, branch, tuple(first.staged), tuple(first.unseen)),
        base=base,
        warnings=warnings,
        user_files=tuple(found.user_files),
        leftover_notes=tuple(map(ownership_notes.leftover_for_agents, leftovers)),
        findings=findings,
    )


def warn_of_uncommitted_work(run: Run) -> None:
    if not (run.options.commit and run.state.user_files and run.workspace):
        return
    paths = ticks.without_ticked_checklists(run.workspace.snapshots.git, run.state.user_files)
    outputs = run.workspace.ownership(run.state.id).check_outputs()
    paths = [path for path in paths if not generated.is_rewritten_by_tools(path)]
    paths = [path for path in paths if path not in outputs]
    if paths:
        advice = (
            "--commit will not commit if the run changes a file that holds uncommitted work of "
            f"yours: {listed(paths)}"
        )
        run.warn("", advice, Until.APPROVAL)


def _open_findings(
    job: Job, workspace: Workspace, leftovers: Sequence[Leftover], now: str
) -> tuple[Finding, ...]:
    """Each goes to the reviewer that raised it, or else to the first: somebody must judge it."""
    judges = list(job.options.reviewer) or [job.options.creator or ""]
    by_text: dict[str, Finding] = {}
    for leftover in reversed(leftovers):
        tree = leftover.source.tree
        since = workspace.changes(tree, now) if leftover.source.findings else []
        if {change.path for change in since}.isdisjoint(leftover.paths):
            tree = now  # the user's work on other files has not fixed the findings
        for fields in leftover.source.findings:
            owner = fields["reviewer"] if fields["reviewer"] in judges else judges[0]
            own = {"id": f"F{len(by_text) + 1}", "owner": owner, "tree": tree}
            by_text.setdefault(fields["text"], Finding(**{**fields, **own}))
    return tuple(by_text.values())


def _base_of_review(job: Job, snapshots: Snapshots, now: Snapshot) -> str:
    git = snapshots.git
    base = git.tree_of(_fork_point(git, job.base) if job.base else now.head)
    if snapshots.changes(base, now.tree):
        return base
    if job.base:
        raise MamError(f"There is nothing to review: no file differs from {job.base}.")
    raise MamError(
        "There is nothing to review: no file is uncommitted. To review a branch, give --base REF."
    )


def _fork_point(git: Git, ref: str) -> str:
    if not (commit := git.resolve(f"{ref}^{{commit}}")):
        raise MamError(f"--base '{ref}' names no commit. `git branch -a` lists the branches.")
    output = git.attempt("merge-base", commit, "HEAD")
    if output.status != 0:
        raise MamError(f"--base '{ref}' shares no history with HEAD. Give another, or fetch more.")
    return output.text.strip()
