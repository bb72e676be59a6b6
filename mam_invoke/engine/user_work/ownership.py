"""Guarding the user's own work while a run goes on, and telling what became of it."""

import contextlib
from collections.abc import Sequence

import msgspec

from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work import history, ownership_notes
from mam_invoke.git.snapshots import Snapshot
from mam_invoke.in_place.earlier_runs import Late
from mam_invoke.in_place.observing import Author, Observation
from mam_invoke.in_place.ownership import Share
from mam_invoke.in_place.workspace import Ownership
from mam_invoke.journal.events.ownership import OwnWorkFound, OwnWorkSeen
from mam_invoke.journal.state import FINISHED
from mam_invoke.journal.words import Outcome, RoundCause, RoundOutcome
from mam_invoke.system.errors import MamError

_WAITING_FOR_THE_USER = (Outcome.BLOCKED, Outcome.PAUSED)


def attach(run: Run) -> None:
    """Before the run's first snapshot, so that none lets a private file in."""
    start = run.state.start
    if run.workspace and start:
        _of(run).attach(start.head, start.tree)


def watching_for_death(run: Run) -> contextlib.AbstractContextManager[None]:
    """The next run in the user's checkout has to know when this one was killed."""
    if not run.workspace or run.state.worktree:
        return contextlib.nullcontext()
    return _of(run).watching_for_death()


def tell_of_earlier_runs(run: Run) -> None:
    """What their agents did after the loop had stopped. It is kept until a run has told it."""

    def tell(late: Late) -> None:
        for warning in ownership_notes.late_for_user(late, run.checkout.tree):
            run.warn(warning)

    if run.workspace:
        _of(run).tell_late_news(tell)


def resume(run: Run) -> None:
    state = run.state
    now = run.snapshot()
    if not (now and state.start):
        return
    found = _of(run).resume(now, _users_share(run, now), _only_reviewers_went_on(run))
    taken = [path for path in found.taken if path in found.user_files]
    if taken:
        run.warn(ownership_notes.changed_meanwhile(taken))
    if found.is_new_start:
        start = msgspec.structs.replace(state.start, head=found.head)
        run.record(OwnWorkFound(start=start, base=found.base, user_files=tuple(found.user_files)))
    elif not state.user_files and found.user_files and state.base == found.base:
        users = tuple(found.user_files)
        run.record(OwnWorkFound(start=state.start, base=found.base, user_files=users))


def look(run: Run, now: Snapshot | None, author: Author) -> None:
    """Tell the user at once, and the agents in their next requests."""
    state = run.state
    if not (now and state.base):
        return
    seen = _observe(run, now, author)
    base = state.base if state.review_only else seen.base
    notes = ownership_notes.for_agents(seen)
    if (base, list(seen.user_files), notes) != (state.base, state.user_files, state.own_work_notes):
        run.record(OwnWorkSeen(base=base, user_files=tuple(seen.user_files), notes=tuple(notes)))


def look_before_checks(run: Run, now: Snapshot | None) -> None:
    round_ = run.round
    # Files that are new after a pass of the checks that was cut short are the checks' own.
    has_checked = round_.checks or round_.running_check or round_.attempt > 1
    is_by_tools = has_checked or round_.cause is RoundCause.HOOK_REWROTE
    look(run, now, Author.CHECKS if is_by_tools else Author.CREATOR)


def before_question(run: Run) -> None:
    look(run, run.snapshot(), Author.CREATOR)


def after_answer(run: Run) -> None:
    """The answer may be a file, such as a new .env."""
    now = run.snapshot()
    if now:
        _of(run).adopt_left_out(now)


def conclude(run: Run, headless_were_ended: bool) -> None:
    """However the run ends. If this fails, the next run makes up for it."""
    state = run.state
    at_work = state.open_turns
    if headless_were_ended:
        at_work = [turn for turn in at_work if turn.session not in state.team.headless]
    with contextlib.suppress(MamError, OSError):
        now = run.snapshot()
        if now:
            _observe(run, now, _last_author(run))
            _of(run).end(history.summarize(state, run.agents_folder, at_work))


def clean_up(run: Run) -> bool:
    """Delete the run's snapshots and copies, unless they hold the last of the user's work."""
    return not run.workspace or _of(run).forget(despite_losses=run.options.worktree)


def _of(run: Run) -> Ownership:
    assert run.workspace
    return run.workspace.ownership(run.stored.id)


def _users_share(run: Run, now: Snapshot) -> Share:
    state, round_ = run.state, run.state.round
    if state.review_only or run.options.worktree:
        return Share.NOTHING  # to review the user's edits, or to take them in, is the point
    if run.job.say and state.end.resumed_from in (*FINISHED, Outcome.UNCOMMITTED):
        return Share.ALL
    if state.end.resumed_from is Outcome.UNCOMMITTED and _has_committed_own_work(run, now):
        return Share.COMMITS
    if state.end.resumed_from in _WAITING_FOR_THE_USER:
        return Share.OTHER_FILES
    if round_ and round_.checked_with is None and round_.attempt == 1:
        return Share.OTHER_FILES  # no check has passed and no review has begun
    if round_ and round_.report is not None and round_.outcome in (None, RoundOutcome.APPROVED):
        return Share.NOTHING  # the round is judged on the files as they are now
    return Share.OTHER_FILES


def _has_committed_own_work(run: Run, now: Snapshot) -> bool:
    state = run.state
    if not (run.workspace and state.start and state.user_files) or now.head == state.start.head:
        return False
    git = run.workspace.snapshots.git
    committed = run.changed_paths(git.tree_of(state.start.head), git.tree_of(now.head))
    return not set(committed).isdisjoint(state.user_files)


def _only_reviewers_went_on(run: Run) -> bool:
    state = run.state
    is_creator_at_work = any(turn.session == state.creator for turn in state.open_turns)
    return state.end.resumed_from in _WAITING_FOR_THE_USER and not is_creator_at_work


def _last_author(run: Run) -> Author:
    round_ = run.state.round
    if run.state.checks.running_baseline or (round_ and round_.running_check):
        return Author.CHECKS
    if round_ and (round_.checked_with is None or round_.changed):
        return Author.CREATOR
    return Author.OTHERS


def _observe(run: Run, now: Snapshot, author: Author) -> Observation:
    if author is Author.CHECKS and not (run.state.turns or run.state.rounds):
        author = Author.BASELINE
    seen = _of(run).look(now, author)
    if run.options.worktree:  # its ignored files are copies, and the user has the originals
        seen = seen._replace(undone=(), gone=(), made=sorted({*seen.made, *seen.undone}))
        seen = seen._replace(orphaned=())  # nor does it hold a commit of theirs
    news = _of(run).untold(seen)
    for warning in _warnings(run, news):
        run.warn(warning)
    _of(run).mark_told(news)
    return seen


def _warnings(run: Run, news: Observation) -> Sequence[str]:
    keeps_files = run.options.cleanup and bool(news.undone or news.unstaged)
    warnings = ownership_notes.for_user(news, run.state.id, run.checkout.tree)
    if keeps_files:
        warnings.append("--cleanup keeps this run as long as it holds the last copy of your work")
    return warnings
