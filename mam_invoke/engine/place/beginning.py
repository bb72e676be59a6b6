"""What a run starts from, in each of the three places."""

from collections.abc import Callable, Sequence

from mam_invoke.engine.job import Job, Services
from mam_invoke.engine.place import start_commit
from mam_invoke.engine.user_work import earlier_runs, notes
from mam_invoke.git import branches
from mam_invoke.git.fork_points import fork_point
from mam_invoke.git.snapshots import Snapshot, Snapshots
from mam_invoke.git.workspace import Workspace
from mam_invoke.in_place import ignored
from mam_invoke.in_place.folder import Folder
from mam_invoke.in_place.leftovers import Leftover
from mam_invoke.in_place.records import BASE, START, FolderRecords
from mam_invoke.journal import locks
from mam_invoke.journal.events.run import Beginning
from mam_invoke.journal.parts import Start
from mam_invoke.journal.store import Store
from mam_invoke.journal.words import Outcome, Place
from mam_invoke.landing import folder_update
from mam_invoke.protocol.finding import Finding
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say

NO_GIT = "This folder is not in git: reviewers get no diff, and no approval is tied to the files"


def begin(job: Job, place: Place, services: Services, warn: Say) -> Beginning:
    """Takes the snapshot `start`, which always holds the user's files."""
    repository = job.repository
    users = services.open_workspace(repository, repository.checkout, job.options.ignore, warn)
    if not users:
        warn(NO_GIT)
        return Beginning(place=place, start=None, base=None)
    if (users.top / ".git").exists():  # or the run would start from half of another's change
        folder_update.heal(repository.git, warn)
    if place is Place.BRANCH:
        return _from_commit(job, users)
    if place is Place.COPY:
        locks.refuse_if_tree_is_held(users.top)
    waiting = _built_run_that_waits(job)
    try:
        begun = from_files(job, place, users, services.end_leftovers, warn)
    except MamError as error:
        raise MamError(f"{error}\n  {waiting}." if waiting else str(error)) from None
    if waiting:
        warn(waiting)
    return begun


def from_files(
    job: Job, place: Place, users: Workspace, end_turn: Callable[[str], object], warn: Say
) -> Beginning:
    """The user's files as they are, with what earlier runs have left there."""
    earlier_runs.end_agents(job.repository, users, end_turn, but=job.stored.id)
    found = earlier_runs.find(job.repository, users)
    first, split, _ = found
    earlier_runs.refuse_unapproved_config(job, users, split)
    base, branch, leftovers = split.base, first.branch, split.leftovers
    warnings = [*first.blind_spots, *users.hidden_from_git()]
    findings = _open_findings(job, users, leftovers, first.tree)
    if job.review_only:
        base, leftovers = _base_of_review(job, users.snapshots, first), []  # its diff has them
        if job.base and users.changed(first.head, first.tree):
            warnings.append("The review includes uncommitted changes, which a push would not send")
    elif job.options.branch and not job.earlier:
        branch = job.options.branch
        branches.start_branch(job.repository.git, branch)
    warnings += earlier_runs.settle(users, found)
    warnings += [notes.leftover_for_user(each, job.options.commit) for each in leftovers]
    _keep_start(job, users, first, split.base)
    user_files = split.doubtful
    if place is Place.FOLDER:
        watched = [path for path in first.uncommitted if path not in job.left_out]
        first = first._replace(uncommitted=watched)
        Folder.begin(users, job.stored.id, first, split)
        user_files = split.user_files(first)
    for warning in warnings:
        warn(warning)
    return Beginning(
        place=place,
        start=Start(first.tree, first.head, branch, tuple(first.staged), tuple(first.unseen)),
        base=base,
        user_files=tuple(sorted(user_files)),
        leftover_notes=tuple(map(notes.leftover_for_agents, leftovers)),
        findings=findings,
    )


def _from_commit(job: Job, users: Workspace) -> Beginning:
    git = job.repository.git
    files, split, _ = earlier_runs.find(job.repository, users)
    earlier_runs.refuse_unapproved_config(job, users, split)
    users.keep(job.stored.id, START, files.tree)
    if job.head is not None:
        head, fork = start_commit.to_review(git, job.head, job.base)
        start = Start(git.tree_of(head), head, None, ())
        return Beginning(place=Place.BRANCH, start=start, base=git.tree_of(fork), head=head)
    commit, target = start_commit.to_build_on(git, job.land_on)
    name = job.options.branch or start_commit.branch_name(
        git, job.options.task or "", job.stored.id
    )
    start = Start(git.tree_of(commit), commit, name, (), tuple(files.unseen))
    left = tuple(path for path in files.uncommitted if path not in job.left_out)
    return Beginning(
        place=Place.BRANCH,
        start=start,
        base=start.tree,
        branch=name,
        target=target,
        left_behind=left,
    )


def _built_run_that_waits(job: Job) -> str:
    """Its change is not in the user's files, so a bare review does not see it."""
    latest = Store(job.repository.folder).latest() if job.review_only and not job.base else None
    try:
        state = latest.read() if latest else None
    except MamError:  # a damaged journal must not keep a review from starting
        return ""
    if not state or state.place is Place.FOLDER or state.end.outcome is not Outcome.BUILT:
        return ""
    return (
        f"Run {state.id} is built, and its change is not in your files. To review that: "
        f"{invocation('review')} --run {state.id}"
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
