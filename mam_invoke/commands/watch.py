"""`mam.watch`: the whole team in one tmux window."""

import shutil
import sys

from mam_invoke.agents.catalog import with_user_profiles
from mam_invoke.agents.registry import Entry
from mam_invoke.config.value import Options
from mam_invoke.display import facts, status
from mam_invoke.display.console import Console, is_terminal
from mam_invoke.display.mirror import Subject
from mam_invoke.display.watch import WatchWindow
from mam_invoke.git.repository import Repository
from mam_invoke.journal.following import live_run, sight
from mam_invoke.journal.store import Store, StoredRun
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.transports.tmux.sessions import SessionFinder


def watch(repository: Repository, options: Options, run: str | None) -> None:
    out = Console()
    store = Store(repository.folder)
    finder = SessionFinder(repository.registry, with_user_profiles(options.profiles))
    stored = live_run(store) if run is None else store.find(run)
    headless: set[str] = set()
    if stored:
        state = sight(stored).state
        team, headless = facts.roles(state), set(state.team.headless)
        if team.keys() <= headless or not shutil.which("tmux"):
            _watch_here(stored, out)
            return
    else:
        team = {name: entry.role for name, entry in finder.entries.items() if finder.runs(entry)}
    subjects = [_subject(name, role, finder, stored) for name, role in team.items()]
    if not headless and not any(subject.pane for subject in subjects):
        remedy = f"Start a run with `{invocation('loop')}`"
        if shutil.which("tmux"):
            remedy += f", or a team with `{invocation('up')}`"
        raise MamError(f"No agent is running, so there is nothing to watch. {remedy}.")
    window = WatchWindow(subjects)
    window.open()
    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout) and window.enter()):
        out.say(f"The window is ready; q closes it. See it with: {window.attach_command}")


def _watch_here(stored: StoredRun, out: Console) -> None:
    """With no pane to show, the live view says what each agent is doing."""
    seen = sight(stored)
    if seen.live and is_terminal(sys.stdout):
        status.follow_run(stored, out)
        return
    out.show(status.status_lines(seen))
    if seen.live:
        out.say(f"Follow it with: {invocation('status')} --run {stored.id} --follow")


def _subject(name: str, role: str, finder: SessionFinder, stored: StoredRun | None) -> Subject:
    entry = finder.entries.get(name, Entry(name))
    pane = finder.session(entry).pane.id if finder.runs(entry) else ""
    journal = str(stored.journal) if stored else ""
    return Subject(name, role, entry.socket, finder.tmux(entry).name, pane, journal)
