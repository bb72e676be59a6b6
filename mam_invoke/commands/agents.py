"""`mam.agents`: list the registered sessions, and the headless members of the team."""

from mam_invoke.config.value import Options
from mam_invoke.display.console import Console
from mam_invoke.display.lines import table
from mam_invoke.git.repository import Repository
from mam_invoke.system.naming import invocation
from mam_invoke.team.names import Names
from mam_invoke.team.session_status import status_of, status_of_headless


def agents(repository: Repository, options: Options, json: bool) -> None:
    out, names = Console(), Names(repository, options)
    for warning in names.finder.warnings:
        out.warn(warning)
    sessions = names.finder.entries
    found = [status_of(names.finder, entry) for entry in sessions.values()]
    headless = [member for member in options.team if member.headless]
    found += [status_of_headless(names, each) for each in headless if each.name not in sessions]
    if json:
        out.json([status._asdict() for status in found])
    elif found:
        rows = [("SESSION", "ROLE", "AGENT", "STATE")]
        for status in found:
            state = f"{status.state}: {status.detail}" if status.detail else status.state
            rows.append((status.name, status.role, status.agent or "-", state))
        out.show(table(rows))
    else:
        out.say(f"No session is registered. Run `{invocation('up')}` or `{invocation('adopt')}`.")
