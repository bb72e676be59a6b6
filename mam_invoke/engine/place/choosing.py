"""Which place a run gets. It is fixed once the run has built something."""

from mam_invoke.engine.job import Job, Team
from mam_invoke.engine.place import start_commit
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Place
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed


def validate(job: Job) -> None:
    """For a new run that starts from a commit."""
    if job.earlier or not _starts_from_commit(job):
        return
    if not job.repository.top:
        raise MamError("--worktree and --head need a git repository. Run `git init` first.")
    git = job.repository.git
    if job.head is not None:
        start_commit.to_review(git, job.head, job.base)
    elif not git.resolve("HEAD"):
        raise MamError("--worktree starts from HEAD, and there is no commit yet. Commit first.")
    elif job.options.land and not (job.land_on or git.branch()):
        raise MamError("--land needs a branch to land on, and HEAD is detached. Switch to one.")


def place_for(job: Job, team: Team) -> Place:
    if job.earlier and _is_fixed(job.earlier):
        _refuse_to_leave(job, job.earlier, team)
        return job.earlier.place
    if _starts_from_commit(job):
        return Place.BRANCH
    if job.options.in_place or team.sessions or not job.repository.top:
        return Place.FOLDER
    git = job.repository.git
    # A checkout would lack the merge, and could not be merged back into its middle.
    return Place.COPY if git.resolve("HEAD") and not git.operation_in_progress() else Place.FOLDER


def takes_new_start(earlier: RunState | None, place: Place) -> bool:
    """Whether the run starts from the user's files as they are now."""
    return not earlier or (not _is_fixed(earlier) and Place.COPY in (earlier.place, place))


def _starts_from_commit(job: Job) -> bool:
    return job.options.worktree or job.head is not None


def _is_fixed(state: RunState) -> bool:
    return bool(state.place is Place.BRANCH or not state.start or state.rounds or state.open_turns)


def _refuse_to_leave(job: Job, state: RunState, team: Team) -> None:
    if state.place is not Place.COPY:
        return
    if team.sessions:
        raise MamError(
            f"Run {state.id} works in a checkout of its own, which a tmux session cannot join: "
            f"{listed(team.sessions)}. Name a headless agent, or start a new run."
        )
    if job.options.in_place:
        raise MamError(
            f"Run {state.id} works in a checkout of its own. For --in-place, start a new run."
        )
