"""Finding an agent for every seat, before anything is sent."""

import dataclasses

from mam_invoke.config.value import Options
from mam_invoke.engine.job import Job, Team
from mam_invoke.journal.words import Goal, Role
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import listed
from mam_invoke.team.names import Names
from mam_invoke.team.session_checks import check_sessions
from mam_invoke.transports.interface import Agent
from mam_invoke.transports.tmux.sessions import NotRunning

NO_PLANNER = "Planner mode enabled (--plan) but no running session with a 'planner' role was found."

Seats = dict[tuple[Role, str], Agent]


def find_team(job: Job, warnings: list[str]) -> Team:
    """Adds to `warnings` as it goes, since they may explain an error that follows."""
    options = job.options
    names = Names(job.repository, options, job.earlier, job.review_only)
    warnings += names.finder.warnings
    seats: Seats = {}
    creator = _creator(job, names)
    if creator:
        seats[Role.CREATOR, creator] = names.agent(creator, Role.CREATOR)
    planner = None if job.review_only else _planner(names, options, job.plan_for)
    if planner:
        seats[Role.PLANNER, planner] = names.agent(planner, Role.PLANNER)
    if planner in names.tmux_agents and not (job.plan_for and planner == creator):
        entry = names.finder.entries[planner]
        if not entry.has_role(Role.PLANNER):
            warnings.append(
                f"Session '{planner}' has role '{entry.role}' "
                "but was explicitly assigned as Planner"
            )
    reviewers = _reviewers(names, options, warnings)
    for name in reviewers:
        seats[Role.REVIEWER, name] = names.agent(name, Role.REVIEWER)
    _add_fallbacks(seats, names, options)

    sessions = {name: agent.session for name, agent in names.tmux_agents.items()}
    if creator in reviewers and creator in sessions:
        warnings.append(f"Session '{creator}' is the creator, and will review its own work")
    remarks = []
    if creator and not reviewers and job.goal in (Goal.LOOP, Goal.REVIEW):
        remarks = _idle_reviewers(names, creator)
    creators = {name for role, name in seats if role is Role.CREATOR}
    check_sessions(sessions, creators, names.finder, job.repository, warnings)
    if options.fresh_reviewers:
        warnings += [
            f"'{name}' keeps its context: its profile has no 'clear' line"
            for name in reviewers
            if name in sessions and not sessions[name].profile.clear
        ]
    named = dataclasses.replace(
        options, creator=creator, planner=planner, plan=bool(planner),
        reviewer=tuple(reviewers), all_reviewer=False,
    )  # fmt: skip
    return Team(named, seats, remarks)


def _creator(job: Job, names: Names) -> str | None:
    """A review alone needs the creator only when that very agent is to judge."""
    options = job.options
    if not (options.creator and job.review_only and (options.reviewer or options.all_reviewer)):
        return options.creator
    if options.creator not in options.reviewer:
        return None
    return None if names.agent(options.creator, Role.REVIEWER).headless else options.creator


def _planner(names: Names, options: Options, plan_for: str | None) -> str | None:
    if options.planner or not options.plan:
        return options.planner
    headless = names.headless_members(Role.PLANNER)
    if options.worktree and headless:
        return headless[0]
    running = names.finder.running(Role.PLANNER)
    if not (running or headless):
        if plan_for and options.creator:
            return options.creator
        raise MamError(NO_PLANNER)
    return [*running, *headless][0]


def _reviewers(names: Names, options: Options, warnings: list[str]) -> list[str]:
    reviewers = list(options.reviewer)
    if not options.all_reviewer:
        return reviewers
    headless = [name for name in names.headless_members(Role.REVIEWER) if name != options.creator]
    for entry in names.finder.entries.values():
        is_candidate = entry.has_role(Role.REVIEWER) and entry.listed_as_running
        if is_candidate and entry.name not in (options.creator, *reviewers, *headless):
            try:
                reviewers.append(names.finder.session(entry).name)
            except NotRunning as absent:
                warnings.append(
                    f"Reviewer '{entry.name}' is registered as running, but {absent.why}; "
                    "it is left out"
                )
    reviewers += [name for name in headless if name not in reviewers]
    if not reviewers:
        raise MamError(
            "--all-reviewer found no running session with a 'reviewer' role, other than the "
            f"creator. Start one with `{invocation('up')}`, "
            f"or register one with `{invocation('adopt')}`."
        )
    return reviewers


def _add_fallbacks(seats: Seats, names: Names, options: Options) -> None:
    waiting = list(seats)
    while waiting:
        role, name = waiting.pop(0)
        fallback = options.fallbacks.get(name)
        if fallback and (role, fallback) not in seats:
            seats[role, fallback] = names.agent(fallback, role)
            waiting.append((role, fallback))


def _idle_reviewers(names: Names, creator: str) -> list[str]:
    idle = [name for name in names.finder.running(Role.REVIEWER) if name != creator]
    if not idle:
        return []
    return [
        f"'{creator}' reviews its own work, although a registered reviewer sits idle "
        f"({listed(idle)}). For a second opinion, add --reviewer {idle[0]} or --all-reviewer"
    ]
