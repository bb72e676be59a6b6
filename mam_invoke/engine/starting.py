"""Where a new run starts from: its first snapshot, the user's work, and earlier runs' leftovers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mam_invoke.engine.job import Job
from mam_invoke.engine.user_work import earlier_runs, notes
from mam_invoke.git import branches
from mam_invoke.git.fork_points import fork_point
from mam_invoke.git.snapshots import Snapshot, Snapshots
from mam_invoke.git.workspace import Workspace
from mam_invoke.in_place import ignored
from mam_invoke.in_place.folder import Folder
from mam_invoke.in_place.leftovers import Leftover
from mam_invoke.in_place.records import BASE, START, FolderRecords
from mam_invoke.journal.parts import Start
from mam_invoke.protocol.finding import Finding
from mam_invoke.system.errors import MamError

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
    """`workspace` is the user's folder. Unless `in_place`, the run works in a copy of its files."""
    if not workspace:
        return StartingPoint(None, None, [NO_GIT])
    run = job.stored.id
    earlier_runs.end_agents(job.repository, workspace, end_turn, but=run)
    found = earlier_runs.find(job.repository, workspace)
    first, split, _ = found
    earlier_runs.refuse_unapproved_config(job.repository, workspace, split)
    base, branch, leftovers = split.base, first.branch, split.leftovers
    warnings = [*first.blind_spots, *workspace.hidden_from_git()]
    findings = _open_findings(job, workspace, leftovers, first.tree)
    if job.review_only:
        base, leftovers = _base_of_review(job, workspace.snapshots, first), []  # its diff has them
        if job.base and workspace.changed(first.head, first.tree):
            warnings.append("The review includes uncommitted changes, which a push would not send")
    elif job.options.branch:
        branch = job.options.branch
        branches.start_branch(job.repository.git, branch)
    warnings += earlier_runs.settle(workspace, found)
    warnings += [notes.leftover_for_user(each, job.options.commit) for each in leftovers]
    _keep_start(job, workspace, first, split.base)
    if in_place:
        first = _without_left_out(job, first)
        Folder.begin(workspace, run, first, split)
    return StartingPoint(
        start=Start(first.tree, first.head, branch, tuple(first.staged), tuple(first.unseen)),
        base=base,
        warnings=warnings,
        user_files=tuple(sorted(split.user_files(first) if in_place else split.doubtful)),
        leftover_notes=tuple(map(notes.leftover_for_agents, leftovers)),
        findings=findings,
    )


def _without_left_out(job: Job, first: Snapshot) -> Snapshot:
    """Edits in those paths are not watched as work of the user's."""
    return first._replace(
        uncommitted=[path for path in first.uncommitted if path not in job.left_out]
    )


def _keep_start(job: Job, workspace: Workspace, first: Snapshot, base: str) -> None:
    run, records = job.stored.id, FolderRecords(workspace)
    before = job.earlier and job.earlier.start
    if before and before.tree != first.tree:  # it may hold the last copy of the user's work
        workspace.keep(run, f"{START}-{before.tree[:8]}", before.tree)
    workspace.keep(run, START, first.tree)
    if base != first.tree:
        workspace.keep(run, BASE, base)
    copies = records.copies(run, START)
    altered = ignored.stamps(workspace.top, workspace.altered_by_git(first.uncommitted))
    if altered:
        records.make_folder(run)
        for path in altered:
            copies.drop(path)
        ignored.copy(copies, altered)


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
            own = {"id": f"F{len(by_text) + 1}", "owner": owner, "tree": tree, "test": None}
            by_text.setdefault(fields["text"], Finding(**{**fields, **own}))
    return tuple(by_text.values())


def _base_of_review(job: Job, snapshots: Snapshots, now: Snapshot) -> str:
    git = snapshots.git
    base = git.tree_of(fork_point(git, job.base) if job.base else now.head)
    if snapshots.changes(base, now.tree):
        return base
    if job.base:
        raise MamError(f"There is nothing to review: no file differs from {job.base}.")
    raise MamError(
        "There is nothing to review: no file is uncommitted. To review a branch, give --base REF."
    )
