"""`mam.down`: stop the sessions that `mam.up` started."""

import contextlib
import shutil
from collections.abc import Sequence

from mam_invoke.agents import registry_edit
from mam_invoke.agents.registry import Entry
from mam_invoke.git.repository import Repository
from mam_invoke.journal import locks
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say
from mam_invoke.team.members import project_tag
from mam_invoke.transports.tmux import panes
from mam_invoke.transports.tmux.sessions import SessionFinder


def down(
    repository: Repository,
    finder: SessionFinder,
    only: Sequence[str],
    force: bool,
    dry: bool,
    say: Say,
) -> None:
    tag = project_tag(repository.root)
    entries = [Entry(""), *finder.entries.values()] if shutil.which("tmux") else []
    servers = {finder.tmux(entry) for entry in entries}
    found = {(p.socket, p.id): p for tmux in servers for p in tmux.panes()}
    ours = [pane for pane in found.values() if pane.marked and pane.project == tag]
    for name in only:
        if all(pane.session != name for pane in ours):
            raise MamError(f"mam.up started no running session '{name}' here, so it is left alone.")
    ours = [pane for pane in ours if not only or pane.session in only]
    with contextlib.ExitStack() as held:
        for pane in [] if force else ours:
            try:
                held.enter_context(locks.hold_session(pane.socket, pane.session, "mam.down"))
            except locks.InUse as use:
                raise MamError(f"{use} Nothing was stopped; --force stops it anyway.") from None
        for pane in ours:
            if not dry:
                panes.stop(pane)
            say(f"{'Would stop' if dry else 'Stopped'} {pane.session}")
    stopped = {p.session: {"status": "stopped"} for p in ours if p.session in finder.entries}
    if stopped and not dry:
        registry_edit.update(repository.registry, stopped)
    if not ours:
        say("Nothing that mam.up started for this project is running.")
