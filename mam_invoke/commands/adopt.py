"""`mam.adopt`: register a tmux session that the user started."""

import os
from collections.abc import Mapping

from mam_invoke.agents import ignore_file, registry_edit
from mam_invoke.agents.registry import Entry
from mam_invoke.git.repository import Repository
from mam_invoke.journal.words import Role
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.system.text import Say, from_os, listed
from mam_invoke.transports.tmux.sessions import NotRunning, SessionFinder


def adopt(
    repository: Repository,
    finder: SessionFinder,
    name: str,
    flags: Mapping[str, str | None],
    dry: bool,
    say: Say,
) -> None:
    """`flags` has the registry fields that the user can name."""
    name, fields = from_os(name), {**_fields_of(flags), "status": "running"}
    if "agent" in fields and fields["agent"] not in finder.profiles:
        advice = did_you_mean(fields["agent"], finder.profiles)
        raise MamError(f"There is no profile '{fields['agent']}'. {advice}")
    entry = finder.entries.get(name, Entry(name))
    roles = (fields["role"],) if "role" in fields else entry.roles
    entry = entry._replace(roles=roles, **{k: v for k, v in fields.items() if k != "role"})
    if not finder.panes(entry):
        others = listed(sorted({pane.session for pane in finder.tmux(entry).panes()})) or "none"
        raise MamError(
            f"tmux has no session '{name}'. Its sessions: {others}. "
            "Check the name, or give another server with --socket."
        )
    if not roles:
        raise MamError(f"Say what '{name}' is for: --role planner, creator or reviewer.")
    try:
        agent = finder.session(entry)
    except NotRunning as absent:
        raise MamError(f"{absent} Start its agent there first.") from None
    if dry:
        say(f"Would register '{name}' as {entry.role} ({agent.profile.name}).")
        return
    repository.make_folder()
    registry_edit.update(repository.registry, {name: fields})
    say(f"Registered '{name}' as {entry.role} ({agent.profile.name}). It keeps its permissions.")
    if not any(map(entry.has_role, Role)):
        say(f"--plan and --all-reviewer will skip it. {did_you_mean(entry.role, Role)}")
    if ignore_file.allow_requests(agent.profile, repository.root, say):
        say(f"Restart the agent in '{name}', since it reads that file only as it starts.")


def _fields_of(flags: Mapping[str, str | None]) -> dict[str, str]:
    fields = {field: from_os(value).strip() for field, value in flags.items() if value}
    if "socket" in fields:
        fields["socket"] = os.path.abspath(os.path.expanduser(fields["socket"]))
    if "pane" in fields:
        fields["pane"] = "%" + fields["pane"].lstrip("%")
    if "agent" in fields:
        fields["agent"] = fields["agent"].lower()
    return fields
