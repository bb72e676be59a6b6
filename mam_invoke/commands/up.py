"""`mam.up`: start the members that are not running, and wait until all are ready."""

import os
import shlex
from collections.abc import Mapping, Sequence

from mam_invoke.agents import ignore_file, registry_edit
from mam_invoke.agents.catalog import with_user_profiles
from mam_invoke.agents.profile import GENERIC, Profile
from mam_invoke.agents.registry import Entry
from mam_invoke.config.value import Member, Options
from mam_invoke.git.repository import Repository
from mam_invoke.journal import locks
from mam_invoke.journal.words import Role
from mam_invoke.system import files
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say
from mam_invoke.team.members import (
    SessionPlan,
    has_role,
    main_role,
    plan_sessions,
    project_tag,
    require_program,
)
from mam_invoke.team.names import Names
from mam_invoke.team.readiness import await_readiness
from mam_invoke.transports.tmux import panes
from mam_invoke.transports.tmux.server import Pane, Tmux
from mam_invoke.transports.tmux.sessions import SessionFinder


def up(repository: Repository, options: Options, timeout: float, dry: bool, say: Say) -> None:
    profiles = with_user_profiles(options.profiles)
    team = plan_sessions(options, profiles, repository.root)
    names = Names(repository, options)
    for member in options.team:
        if member.headless:
            agent = names.agent(member.name, main_role(member))
            doing = "headless, so the loop starts it" if agent.headless else "is running already"
            say(f"{member.name} ({member.role}, {agent.profile_name}): {doing}")
    if team:
        _start_sessions(team, profiles, repository, timeout, dry, say)
    if not dry:
        members = options.team or [plan.member for plan in team]
        say(f"\nThe team is ready. Next:\n  {_loop_line(members)}")


def _start_sessions(
    team: Sequence[SessionPlan],
    profiles: Mapping[str, Profile],
    repository: Repository,
    timeout: float,
    dry: bool,
    say: Say,
) -> None:
    with locks.hold(f"team {repository.root}", "This project's team", "another mam.up"):
        finder = SessionFinder(repository.registry, profiles)
        absent = [plan for plan in team if not _is_there(plan, finder, repository)]
        for plan in absent:
            require_program(plan, repository.root)
        for plan in team:
            doing = "is running already"
            if plan in absent:
                doing = f"would run: {shlex.join(plan.argv)}" if dry else "starting"
            say(f"{plan.member.name} ({plan.member.role}, {plan.profile.name}): {doing}")
            if plan in absent:
                say(f"  It {plan.launch.may}.")
        if dry:
            return
        repository.make_folder()
        for plan in team:
            ignore_file.allow_requests(plan.profile, repository.root, say)
        for plan in absent:
            _start(plan, finder, repository)
        ours = _own_panes(team, repository)
        try:
            _register(team, ours, finder, repository)
            problems = await_readiness(
                ours, SessionFinder(repository.registry, profiles), timeout, say
            )
        finally:
            for pane in _own_panes(team, repository).values():
                if pane.dead:
                    panes.stop(pane)
                else:
                    panes.let_close(pane)
    if problems:
        raise MamError("\n".join(problems))
    if any(plan.profile.launch for plan in absent):
        say(
            "To change what an agent may do, give it `shell: true` or `args` under mam.team in "
            f"invoke.yaml, then run `{invocation('down')}` "
            f"and `{invocation('up')}`."
        )


def _is_there(plan: SessionPlan, finder: SessionFinder, repository: Repository) -> bool:
    name = plan.member.name
    found = finder.panes(Entry(name))
    if found and found[0].project == project_tag(repository.root):
        return any(pane.marked and not pane.dead for pane in found)
    if found and found[0].project:
        raise MamError(
            f"The tmux session '{name}' belongs to another project's team. "
            "Give this member another name in invoke.yaml."
        )
    if name in finder.entries and finder.runs(finder.entries[name]):
        return True
    if found:
        raise MamError(
            f"A tmux session named '{name}' exists, and mam.up did not start it. Use it as it is "
            f"({invocation('adopt')} {shlex.quote(name)} "
            f"--role {shlex.quote(plan.member.role)}), or "
            "give this member another name in invoke.yaml."
        )
    return False


def _start(plan: SessionPlan, finder: SessionFinder, repository: Repository) -> None:
    name = plan.member.name
    plan.folder.mkdir(mode=0o700, exist_ok=True)
    for path, text in plan.launch.files.items():
        files.write_with_keys(path, text)
    starter = panes.write_starter(plan.folder, repository.root, plan.argv, plan.launch.env)
    earlier = finder.panes(Entry(name))
    panes.start(name, bool(earlier), starter, project_tag(repository.root))
    for pane in earlier:
        if pane.marked:
            panes.stop(pane)


def _own_panes(team: Sequence[SessionPlan], repository: Repository) -> dict[str, Pane]:
    names, tag = {plan.member.name for plan in team}, project_tag(repository.root)
    ours = [pane for pane in Tmux().panes() if pane.marked and pane.project == tag]
    return {pane.session: pane for pane in ours if pane.session in names}


def _register(
    team: Sequence[SessionPlan],
    ours: dict[str, Pane],
    finder: SessionFinder,
    repository: Repository,
) -> None:
    usual = os.path.realpath(f"/tmp/tmux-{os.getuid()}/default")
    changes = {}
    for member, profile, *_ in team:
        if member.name not in ours:
            continue
        known = finder.entries.get(member.name, Entry(member.name))
        socket = ours[member.name].socket
        fields = {"role": member.role, "status": "running", "agent": "", "socket": ""}
        if member.agent or profile.name != GENERIC.name:
            fields["agent"] = profile.name
        # Recorded when unusual, so that a shell outside this tmux finds the agent too.
        if socket != usual or known.tmux_server:
            fields["socket"] = socket
        if known.pane:
            fields["pane"] = ""
        changes[member.name] = fields
    registry_edit.update(repository.registry, changes)


def _loop_line(members: Sequence[Member]) -> str:
    def having(role: Role) -> list[str]:
        return [member.name for member in members if has_role(member, role)]

    creator = having(Role.CREATOR)[:1] or ["NAME"]
    roles = {
        "--planner": having(Role.PLANNER)[:1],
        "--creator": creator,
        "--reviewer": [name for name in having(Role.REVIEWER) if name not in creator],
    }
    flags = [f"{flag} {shlex.quote(','.join(names))}" for flag, names in roles.items() if names]
    return f'{invocation("loop")} {" ".join(flags)} --task "..."'
