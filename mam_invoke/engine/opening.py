"""Starting a run, or resuming one. A refusal here leaves no trace and sends nothing."""

import contextlib
import dataclasses
import glob
import os
import shlex
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import asdict

from mam_invoke.config.value import Options
from mam_invoke.engine import file_changes, resuming, rounds
from mam_invoke.engine.checking import guarding
from mam_invoke.engine.delivery import landing
from mam_invoke.engine.job import Job, Services, Team
from mam_invoke.engine.masking import Masking
from mam_invoke.engine.place import beginning, choosing, own_checkout, start_commit, users_files
from mam_invoke.engine.run import Run
from mam_invoke.engine.user_work import ownership
from mam_invoke.git import branches
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.store import SnapshotStore
from mam_invoke.journal import event_file, locks
from mam_invoke.journal.events.review import CreatorJoined
from mam_invoke.journal.events.run import Beginning, Resumed, RunStarted, StartedAgain
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, Place, RoundOutcome
from mam_invoke.protocol.requests import Templates
from mam_invoke.system import processes, scratch
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import listed


class Outdated(MamError):
    """The files are no longer those that the run approved."""


def validate(job: Job, services: Services, warnings: list[str]) -> tuple[Team, Templates]:
    """Every test that changes nothing; this is all that `--dry` does.

    The team has no agents when the run may need none.
    """
    options, top = job.options, job.repository.top
    if not top and (options.commit or options.branch or job.base):
        raise MamError("--commit, --branch and --base need a git repository. Run `git init` first.")
    if not top and (options.protect or options.prove):
        raise MamError("--protect and --prove need a git repository. Run `git init` first.")
    choosing.validate(job)
    if top and options.branch and not job.earlier and not job.review_only:
        branches.check_new_branch(job.repository.git, options.branch)
    templates = services.load_templates(options.templates)
    if job.earlier and _may_need_nobody(job, job.earlier):
        return Team(_options_as_they_were(job, job.earlier), {}), templates
    return _find_team(job, services, warnings), templates


@contextlib.contextmanager
def open_run(job: Job, services: Services) -> Iterator[Run]:
    warnings: list[str] = []
    masking = Masking(job.repository, job.earlier)
    found, templates = validate(job, services, warnings)
    place, users = choosing.place_for(job, found), job.repository.checkout
    ignore = tuple(dict.fromkeys([*found.options.ignore, *own_output_files(users)]))
    job = dataclasses.replace(job, options=dataclasses.replace(found.options, ignore=ignore))
    holder = f"run {job.stored.id} in {job.repository.root}"
    with contextlib.ExitStack() as stack:

        @cache
        def team() -> Team:
            seated = found if found.agents else _find_team(job, services, [])
            by_name = {name: agent for (_, name), agent in seated.agents.items()}
            for name in sorted(by_name):
                stack.enter_context(by_name[name].reserve(holder))
            return seated

        if found.agents:
            team()
        using_snapshots = stack.enter_context(contextlib.ExitStack())
        if (users.tree / ".git").exists():
            using_snapshots.enter_context(SnapshotStore(users.tree).in_use())
        if place is Place.FOLDER:
            stack.enter_context(locks.hold_tree(users.tree, holder))
        begun, checkout = None, users
        if choosing.takes_new_start(job.earlier, place):
            begun = beginning.begin(job, place, services, warnings.append)
        if place is not Place.FOLDER:
            opened = own_checkout.opened(job, begun, warnings.append, services.say)
            checkout = stack.enter_context(opened)
        scratch.remove_leftovers()
        job.repository.make_folder()
        job.stored.make_folder()
        writer = stack.enter_context(contextlib.closing(services.open_journal(job.stored.journal)))
        run = Run(job, services, checkout, writer, templates, found, team)
        run.using_snapshots = using_snapshots
        if job.earlier:
            _record_resume(run, job.earlier, begun)
        else:
            assert begun
            run.record(_run_started(run, begun))
            ownership.attach(run)
        stack.enter_context(masking.during(run))
        own_checkout.attach(run)
        if begun:
            guarding.note_new_checkout(run)
            own_checkout.warn_of_left_behind(run, begun)
        _warn_of_options(run)
        for warning in warnings:
            run.warn(warning)
        yield run
        own_checkout.remove_if_given_up(run)


def _record_resume(run: Run, earlier: RunState, begun: Beginning | None) -> None:
    if run.state.clock.updated_at != earlier.clock.updated_at:
        raise MamError(
            f"Run {earlier.id} moved on just now. Look at it with `{invocation('status')}`."
        )
    if not begun:
        ownership.attach(run)
        _check_can_go_on(run)
    if run.job.creator_joins:
        git, head = run.repository.git, earlier.head
        branch = head and start_commit.branch_name(git, f"fix {head[:7]}", earlier.id)
        run.record(CreatorJoined(branch=branch))
    found, stored = run.team_at_start, run.options.stored()
    headless = found.headless if found.agents else tuple(earlier.team.headless)
    run.record(Resumed(goal=run.job.goal, options=stored, headless=headless, pid=os.getpid()))
    if begun:
        run.record(StartedAgain(**asdict(begun)))
        ownership.attach(run)


def _warn_of_options(run: Run) -> None:
    """An ignored reviewer or check changes what an approval is worth, so the summary repeats it."""
    for warning in run.options.warnings:
        if warning in run.options.ignored_config:
            run.warn(warning)
        else:
            run.warn("", advice=warning)


def _find_team(job: Job, services: Services, warnings: list[str]) -> Team:
    try:
        return services.find_team(job, warnings)
    finally:
        for warning in warnings:  # at once, since they may explain an error
            services.warn(warning)


def _may_need_nobody(job: Job, earlier: RunState) -> bool:
    if job.say or job.creator_joins:
        return False
    if job.dismiss or resuming.ended_on_failed_check(earlier):
        is_same_team = all(
            earlier.stored_options[role] == job.options.stored()[role]
            for role in ("creator", "planner", "reviewer")
        )
        return bool(job.dismiss) and is_same_team and not job.options.all_reviewer
    return rounds.is_decided(earlier, job.goal, job.options.max_loop)


def _options_as_they_were(job: Job, earlier: RunState) -> Options:
    """Nobody may be swapped into a run that is decided, and no gate added to it."""
    options, stored = job.options, earlier.options
    if job.dismiss and not _is_approved(earlier):
        return options
    kept = dataclasses.replace(
        options,
        creator=earlier.creator,
        planner=earlier.planner,
        reviewer=tuple(earlier.reviewers),
        all_reviewer=False,
        check=stored.check,
        protect=stored.protect,
        prove=stored.prove,
    )
    judging = ("reviewer", "all_reviewer", "check", "protect", "prove")
    if _is_approved(earlier) and any(getattr(options, n) != getattr(kept, n) for n in judging):
        raise MamError(
            f"Run {job.stored.id} is approved, and takes no other reviewers or checks. "
            f"Have the work judged again with `{invocation('review')}`."
        )
    return kept


def _is_approved(state: RunState) -> bool:
    return bool(state.round and state.round.outcome is RoundOutcome.APPROVED)


def _run_started(run: Run, begun: Beginning) -> RunStarted:
    job = run.job
    begun.worktree = None if begun.place is Place.FOLDER else str(run.checkout.top)
    return RunStarted(
        **asdict(begun),
        format=event_file.FORMAT,
        run=job.stored.id,
        goal=job.goal,
        options=job.options.stored(),
        plan=job.options.plan_text or "",
        configured=dict(job.options.configured),
        left_out=job.left_out,
        plan_for=job.plan_for,
        compared_with=job.base,
        item=dict(job.item) if job.item else None,
        headless=run.team_at_start.headless,
        pid=os.getpid(),
    )


def _check_can_go_on(run: Run) -> None:
    state = run.state
    if bool(state.base) != run.in_git:
        where = "in" if state.base else "outside"
        raise MamError(f"Run {state.id} began {where} git. Start a new run.")
    if run.job.say:
        _check_is_on_its_branch(run)
    elif run.job.dismiss and state.place is Place.FOLDER:
        file_changes.refuse_dismissal_without_work(run)
    if not _is_approved(state) or run.job.say:
        return
    if state.end.outcome is Outcome.APPROVED:
        landing.refuse_if_undone(run)
    if state.place is Place.COPY and state.end.outcome is Outcome.APPROVED:
        if not users_files.holds_change(run):
            raise Outdated(
                f"Run {state.id} approved other files than yours are now. "
                f"Have them judged with `{invocation('review')}`, or see what it approved with "
                f"`{invocation('diff')} --run {state.id}`."
            )
    elif not state.delivery.may_have_changed_files(run.round.number):
        _check_files_are_as_approved(run)


def _check_files_are_as_approved(run: Run) -> None:
    state = run.state
    paths = file_changes.altered(run, run.tree_now())
    if run.in_checkout or state.review_only:
        changed = run.changed_paths(run.round.tree, run.tree_now())
        paths = [path for path in changed if path not in run.round.unreviewed]
    if not paths:
        return
    advice = (
        f"`{invocation('review')}`. To go back instead, which overwrites any edit of yours there "
        f"too: {file_changes.restore_command(run)}"
    )
    if run.in_checkout:
        advice = f"`{invocation('resume')} --run {state.id} --say TEXT`"
    if state.branch and state.delivery.commit:
        advice += (
            f", or land the branch as it is with `{invocation('land')} --branch {state.branch}`"
        )
    raise Outdated(
        f"Run {state.id} approved other files than these; changed since: {listed(paths)}. "
        f"Have them judged with {advice}"
    )


def _check_is_on_its_branch(run: Run) -> None:
    """Elsewhere a follow-up would spend its turns on other files, and then not be committed."""
    state = run.state
    if not (state.delivery.commit and state.start) or state.branch:
        return
    branch = state.start.branch
    if branch and run.repository.git.branch() != branch:
        raise MamError(
            f"Run {state.id} commits on the branch {branch}, which is not checked out. "
            f"Run `git switch {shlex.quote(branch)}` first, or start a new run."
        )


def own_output_files(checkout: Checkout) -> list[str]:
    """Patterns for the files that our own output is redirected to, which change all the time."""
    paths = [Path(path) for path in processes.own_output_paths()]
    inside = [path.relative_to(checkout.tree) for path in paths if checkout.tree in path.parents]
    return ["/" + glob.escape(str(path)) for path in inside]
