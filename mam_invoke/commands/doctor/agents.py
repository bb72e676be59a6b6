"""Whether each agent could take a turn."""

import re
import shlex
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mam_invoke.agents import ignore_file
from mam_invoke.agents.catalog import TESTED
from mam_invoke.agents.profile import Profile
from mam_invoke.commands.doctor.diagnosis import FAULT, OK, WARN, Diagnosis
from mam_invoke.config.value import Options
from mam_invoke.git.checkout import top_of
from mam_invoke.git.repository import Repository
from mam_invoke.journal.words import Role
from mam_invoke.system import programs
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import duration
from mam_invoke.team.members import main_role, plan_sessions, require_program
from mam_invoke.team.names import Names
from mam_invoke.team.ping import ping
from mam_invoke.team.session_status import SessionStatus, status_of
from mam_invoke.transports.interface import Agent
from mam_invoke.transports.tmux.agent import TmuxAgent
from mam_invoke.transports.tmux.sessions import SessionFinder


def diagnose_agents(
    names: Names,
    options: Options,
    repository: Repository,
    has_tmux: bool,
    ping_timeout: float | None,
) -> Iterator[Diagnosis]:
    usable: list[Agent] = []
    yield from _team(options, names.finder, repository)
    yield from _without_session(names, options, usable)
    if has_tmux:
        yield from _sessions(names.finder, repository, usable)
    in_use = [agent.profile_name for agent in usable] + [member.agent for member in options.team]
    clis = [cli for cli in names.finder.profiles.values() if cli.name in TESTED.keys() & in_use]
    with ThreadPoolExecutor() as pool:  # some take seconds to start
        # A command of several words is the user's own, and might do anything with `--version`.
        yield from pool.map(_version, {c.name: c for c in clis if shutil.which(c.command)}.values())
    if not (ping_timeout and usable):
        return
    for name, outcome in ping(repository, usable, ping_timeout).items():
        if isinstance(outcome, str):
            yield Diagnosis(FAULT, name, f"No answer to a test turn. {outcome}")
        else:
            yield Diagnosis(OK, name, f"answered a test turn in {duration(outcome)}")


def _version(cli: Profile) -> Diagnosis:
    tested = TESTED[cli.name]
    try:
        output = programs.run([programs.locate(cli.command), "--version"], timeout=30).text
    except (MamError, OSError):
        output = ""
    problem = f"`{cli.command} --version` gave no version; the one tested is {tested}."
    if found := re.search(r"\d+\.\d+\.\d+(?:-[\w.]+)?", output):
        if found[0] == tested:
            return Diagnosis(OK, cli.name, f"version {tested}, the one tested")
        problem = f"version {found[0]} is not the one tested ({tested})."
    remedy = f"Check that it works: `{invocation('doctor')} --ping`"
    return Diagnosis(WARN, cli.name, f"{problem} {remedy}")


def _team(options: Options, finder: SessionFinder, repository: Repository) -> Iterator[Diagnosis]:
    if not options.team:
        return
    try:
        for plan in plan_sessions(options, finder.profiles, repository.root):
            if plan.member.name not in finder.entries:
                require_program(plan, repository.root)
    except MamError as error:
        yield Diagnosis(FAULT, "team", str(error))


def _without_session(names: Names, options: Options, usable: list[Agent]) -> Iterator[Diagnosis]:
    for name, role in _unregistered_names(options, names.finder).items():
        try:
            agent = names.headless_agent(name, role)
        except MamError as error:
            yield Diagnosis(FAULT, name, str(error))
            continue
        if agent:
            yield Diagnosis(OK, name, f"headless; as {role} it {agent.permissions}")
            usable.append(agent)
        else:
            adopt = f"{invocation('adopt')} {shlex.quote(name)} --role ROLE"
            remedy = f"Run `{invocation('up')}`, or `{adopt}`."
            yield Diagnosis(FAULT, name, f"The config names it, but it is not registered. {remedy}")


def _unregistered_names(options: Options, finder: SessionFinder) -> dict[str, Role]:
    """Those of the config. Where no agent is set up at all, the CLIs on PATH."""
    seats = [(options.creator, Role.CREATOR), (options.planner, Role.PLANNER)]
    seats += [(name, Role.REVIEWER) for name in (*options.reviewer, *options.fallbacks.values())]
    seats += [(member.name, main_role(member)) for member in options.team if member.headless]
    used = [name for name, _ in seats] + [member.agent for member in options.team]
    for name, profile in finder.profiles.items():
        if profile.headless and name not in used:
            seats.append((name, Role.REVIEWER))
    roles: dict[str, Role] = {}
    for seated, role in seats:
        if seated and seated not in finder.entries:
            roles.setdefault(seated, role)
    if roles or finder.entries or options.team:
        return roles
    clis = [profile for profile in finder.profiles.values() if profile.headless_mode]
    return {cli.name: Role.REVIEWER for cli in clis if shutil.which(cli.command)}


def _sessions(
    finder: SessionFinder, repository: Repository, usable: list[Agent]
) -> Iterator[Diagnosis]:
    for entry in finder.entries.values():
        try:
            status = status_of(finder, entry)
        except MamError as error:
            yield Diagnosis(FAULT, entry.name, str(error))
            continue
        diagnosis = _session(status, repository, finder)
        yield diagnosis
        if status.running and diagnosis.level != FAULT:
            usable.append(TmuxAgent(finder.session(entry)))


def _session(status: SessionStatus, repository: Repository, finder: SessionFinder) -> Diagnosis:
    name = status.name
    if status.state == "stopped":
        return Diagnosis(OK, name, "stopped")
    if not status.running:
        remedy = f"Start it again (`{invocation('up')}`), or set its status to stopped."
        text = f"Registered as running, but {status.detail}. {remedy}"
        return Diagnosis(FAULT, name, text if status.state == "dead" else status.detail)
    agent = finder.session(finder.entries[name])
    if path := ignore_file.lacking(agent.profile, repository.root):
        remedy = f"Run `{invocation('adopt')} {shlex.quote(name)}`, then restart the agent."
        return Diagnosis(
            FAULT, name, f"It reads no request until {path} has {ignore_file.LINE}. {remedy}"
        )
    folder = Path(agent.pane.cwd)
    if folder.is_absolute() and folder.is_dir() and top_of(folder) != repository.top:
        return Diagnosis(WARN, name, f"It works in {folder}. Start it in {repository.root}.")
    text = f"{status.role or 'no role'}, {status.agent}, {status.state}"
    if status.state in ("dialog", "draft", "unknown"):
        return Diagnosis(WARN, name, f"{text} ({status.detail}). Look at it: {status.attach}")
    return Diagnosis(OK, name, text)
