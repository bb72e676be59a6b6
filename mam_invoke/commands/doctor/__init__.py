"""`mam.doctor`: everything that a run depends on, with the remedy for each fault."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.agents.catalog import with_user_profiles
from mam_invoke.commands.doctor.agents import diagnose_agents
from mam_invoke.commands.doctor.diagnosis import FAULT, OK, WARN, Diagnosis
from mam_invoke.commands.doctor.project import diagnose_files, diagnose_project
from mam_invoke.config.merge import merge
from mam_invoke.config.value import Options
from mam_invoke.display.console import Console
from mam_invoke.git.repository import Repository
from mam_invoke.protocol.requests import Templates
from mam_invoke.system import programs
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import counted
from mam_invoke.team.names import Names

_OLDEST = {"tmux": (3, 2), "git": (2, 30)}


class Sources(NamedTuple):
    """Read late: each may fail, and that is a fault to report like any other."""

    repository: Callable[[], Repository]
    options: Callable[[], Options]
    config_files: Sequence[Path]


def doctor(sources: Sources, ping_timeout: float | None) -> int:
    """Print each diagnosis as it comes, and return the number of faults."""
    out, faults = Console(), 0
    for level, subject, text in diagnose(sources, ping_timeout):
        out.say(f"{level:<6}{subject}: {text}")
        faults += level == FAULT
    return faults


def diagnose(sources: Sources, ping_timeout: float | None) -> Iterator[Diagnosis]:
    yield _program("git", "--version")
    try:
        options = sources.options()
        with_user_profiles(options.profiles)
        Templates(options.templates)
        yield from diagnose_files(sources.config_files)
        yield from (Diagnosis(WARN, "config", warning) for warning in options.warnings)
    except MamError as error:
        yield Diagnosis(FAULT, "config", str(error))
        options = merge([])
    try:
        repository = sources.repository()
        yield from diagnose_project(repository)
        names = Names(repository, options)
    except MamError as error:
        yield Diagnosis(FAULT, "registry", str(error))
        return
    entries = names.finder.entries
    found = f"{counted(len(entries), 'session')} in {names.finder.path}"
    remedy = f"For agents in tmux, run `{invocation('up')}` or `{invocation('adopt')}`."
    yield Diagnosis(OK, "registry", found if entries else f"No session yet. {remedy}")
    yield from (Diagnosis(WARN, "registry", warning) for warning in names.finder.warnings)
    tmux = _program("tmux", "-V")
    has_sessions = any(entry.listed_as_running for entry in entries.values())
    if tmux.level == OK or has_sessions or not all(member.headless for member in options.team):
        yield tmux
    else:
        yield Diagnosis(WARN, "tmux", f"{tmux.text} (headless agents do not need it)")
    yield from diagnose_agents(names, options, repository, tmux.level == OK, ping_timeout)


def _program(name: str, flag: str) -> Diagnosis:
    try:
        version = programs.run([programs.locate(name), flag], timeout=10).text.strip()
    except MamError as error:
        return Diagnosis(FAULT, name, str(error))
    numbers = re.search(r"(\d+)\.(\d+)", version)
    if numbers and (int(numbers[1]), int(numbers[2])) < _OLDEST[name]:
        oldest = ".".join(map(str, _OLDEST[name]))
        return Diagnosis(FAULT, name, f"{version} is too old. Upgrade to {oldest} or later.")
    return Diagnosis(OK, name, version)
