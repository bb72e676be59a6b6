"""Who is on the team, and how each of them is started."""

import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from mam_invoke.agents.catalog import recognise
from mam_invoke.agents.profile import GENERIC, UNRESTRICTED, Launch, Profile, Seat
from mam_invoke.checks.command import as_typed
from mam_invoke.config.value import Member, Options
from mam_invoke.journal import locks
from mam_invoke.journal.words import Role
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.transports.headless.program import Program


class SessionPlan(NamedTuple):
    """How `mam.up` starts one member in tmux."""

    member: Member
    profile: Profile
    argv: list[str]
    launch: Launch
    folder: Path  # for its launch's files, out of reach of a reviewer that may write in .mam/


def project_tag(root: Path) -> str:
    """Marks the sessions that `mam.up` started for this project."""
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def plan_sessions(
    options: Options, profiles: Mapping[str, Profile], root: Path
) -> list[SessionPlan]:
    """The headless members are left out."""
    members = options.team or _default_team(profiles, root)
    return [
        _plan_session(member, options, profiles, root) for member in members if not member.headless
    ]


def require_program(plan: SessionPlan, root: Path) -> None:
    program = plan.argv[0]
    if not shutil.which(root / program if "/" in program else program):
        raise MamError(
            f"Session '{plan.member.name}' cannot start: '{program}' is not on PATH. "
            "Install it, or fix that member's `agent` or `command` in invoke.yaml."
        )


def has_role(member: Member, role: Role) -> bool:
    return role in member.role.lower()


def main_role(member: Member) -> Role:
    """Of its roles, the one that may do most."""
    roles = (Role.CREATOR, Role.PLANNER)
    return next((role for role in roles if has_role(member, role)), Role.REVIEWER)


def can_run_headless(member: Member, profiles: Mapping[str, Profile]) -> bool:
    return member.headless or _profile_of(member, profiles).runs_headless


def headless_program(
    member: Member, edits: bool, options: Options, profiles: Mapping[str, Profile], root: Path
) -> Program:
    profile = _profile_of(member, profiles)
    if profile.headless:
        words = _words(profile, "headless")
    elif profile.headless_mode:
        words = member.command or _words(profile, "command")
    else:
        words = member.command
    if not words:
        raise MamError(
            f"'{member.name}' cannot run headless: profile '{profile.name}' does not say how. "
            "Give that profile a `headless` command in invoke.yaml."
        )
    words = (os.path.expanduser(words[0]), *words[1:])
    checks = _checks(options)
    return Program(member.name, profile, words, member.args, edits, member.shell, checks, root)


def installed_pair(candidates: Iterable[Profile]) -> tuple[Profile, Profile] | None:
    """A creator and a reviewer from the CLIs on PATH, by different makers if possible."""
    installed = [each for each in candidates if shutil.which(_words(each, "command")[0])]
    if not installed:
        return None
    creator = installed[0]
    reviewer = next((other for other in installed if other.maker != creator.maker), creator)
    return creator, reviewer


def _default_team(profiles: Mapping[str, Profile], root: Path) -> tuple[Member, ...]:
    # Only a CLI that we can start read-only may be picked as a reviewer unasked.
    known = [profile for profile in profiles.values() if profile.command and profile.launch]
    pair = installed_pair(known)
    if not pair:
        raise MamError(
            f"No agent CLI is on PATH (looked for {', '.join(p.name for p in known)}). "
            "Install one, or describe your own under mam.team in invoke.yaml."
        )
    creator, reviewer = pair
    words = re.sub(r"[^\w]+", "-", root.name).strip("-")[:20] or "project"
    prefix = f"{words}-{project_tag(root)[:6]}"
    return (
        Member(f"{prefix}-creator", "creator", creator.name),
        Member(f"{prefix}-reviewer", "reviewer", reviewer.name),
    )


def _profile_of(member: Member, profiles: Mapping[str, Profile]) -> Profile:
    if not member.agent:
        return recognise(member.command[:1], profiles) or profiles[GENERIC.name]
    if member.agent not in profiles:
        raise MamError(
            f"Team member '{member.name}' has the agent '{member.agent}', which is no profile. "
            f"{did_you_mean(member.agent, profiles)}"
        )
    return profiles[member.agent]


def _plan_session(
    member: Member, options: Options, profiles: Mapping[str, Profile], root: Path
) -> SessionPlan:
    profile = _profile_of(member, profiles)
    program, *rest = member.command or _words(profile, "command") or [""]
    if not program:
        remedy = "Add `headless: true` to it." if profile.headless else "Give it a `command`."
        raise MamError(f"Team member '{member.name}' has nothing to run. {remedy}")
    folder = locks.private_path(f"launch {root} {member.name}")
    seat = Seat(root, has_role(member, Role.CREATOR), member.shell, _checks(options), folder, root)
    launch = profile.launch(seat) if profile.launch else UNRESTRICTED
    argv = [os.path.expanduser(program), *rest, *launch.args, *member.args]
    return SessionPlan(member, profile, argv, launch, folder)


def _checks(options: Options) -> tuple[str, ...]:
    return tuple(as_typed(check) for check in options.check)


def _words(profile: Profile, field: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(getattr(profile, field)))
    except ValueError as error:
        raise MamError(f"Profile '{profile.name}': `{field}` has {error}. Fix it.") from None
