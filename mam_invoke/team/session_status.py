"""What a registered session is doing right now."""

from typing import NamedTuple

from mam_invoke.agents.registry import Entry
from mam_invoke.agents.screen import Activity
from mam_invoke.config.value import Member
from mam_invoke.system import clock
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line
from mam_invoke.team.members import main_role
from mam_invoke.team.names import Names
from mam_invoke.transports.tmux.screen import Reading
from mam_invoke.transports.tmux.screen_reader import ScreenReader
from mam_invoke.transports.tmux.sessions import NotRunning, SessionFinder


class SessionStatus(NamedTuple):
    name: str
    role: str
    agent: str
    running: bool
    state: str  # idle, busy, dialog, draft, limit, ready, unknown, stopped, dead or headless
    detail: str
    attach: str


def status_of(finder: SessionFinder, entry: Entry) -> SessionStatus:
    attach = finder.tmux(entry).attach_command(entry.name)
    try:
        session = finder.session(entry)
    except NotRunning as absent:
        state = "dead" if entry.listed_as_running else "stopped"
        return SessionStatus(entry.name, entry.role, entry.agent, False, state, absent.why, attach)
    except MamError as problem:
        why = str(problem)
        return SessionStatus(entry.name, entry.role, entry.agent, False, "unknown", why, attach)
    reading = Reading(Activity.UNKNOWN, None)
    if screen := session.tmux.step([], [session.pane]).get(session.pane.id):
        reading = ScreenReader(session).read(screen, clock.now())
    state, detail = _in_words(reading)
    profile, detail = session.profile.name, one_line(detail, 80)
    return SessionStatus(entry.name, entry.role, profile, True, state, detail, attach)


def _in_words(reading: Reading) -> tuple[str, str]:
    """The state and its detail."""
    if reading.activity is Activity.BUSY:
        return "busy", ""
    if reading.activity is Activity.DIALOG:
        return "dialog", reading.detail
    if reading.activity in (Activity.LIMIT, Activity.RETRYING):
        return "limit", reading.detail
    if reading.box is None:
        return "unknown", "it shows no input box"
    if reading.box:
        return "draft", reading.box
    if reading.activity is Activity.IDLE:
        return "idle", ""
    return "ready", ""


def status_of_headless(names: Names, member: Member) -> SessionStatus:
    name, role = member.name, member.role
    try:
        agent = names.agent(name, main_role(member))
    except MamError as problem:
        return SessionStatus(name, role, member.agent, False, "unknown", str(problem), "")
    detail, attach = "started for each turn", agent.attach_command
    return SessionStatus(name, role, agent.profile_name, False, "headless", detail, attach)
