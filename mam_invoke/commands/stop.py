"""`mam.stop`: end a live run, and the headless agents that are at work for a run."""

import contextlib
import os
import signal
import time

from mam_invoke.commands.choosing import process_in_setup, runs_in_setup
from mam_invoke.git.repository import Repository
from mam_invoke.journal.following import Sighting, live_runs, several_live, sight, sight_all
from mam_invoke.journal.store import Store, StoredRun
from mam_invoke.system import processes
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say, duration
from mam_invoke.transports.headless import process

PATIENCE = 60.0  # seconds; a commit hook is given time to put things back


def stop(repository: Repository, run_id: str | None, dry: bool, say: Say) -> None:
    store = Store(repository.folder)
    starting = runs_in_setup(repository, run_id)
    meant = list(starting)
    if run_id is None:
        meant += live_runs(store)
    elif not starting:
        meant.append(store.find(run_id))
    if len(meant) > 1:
        raise several_live(meant)
    stored = next(iter(meant), None)
    if stored and (stored in starting or stored.is_live):
        _stop_live_run(repository, stored, dry, say)
        return
    runs = [sight(stored)] if stored else sight_all(store)
    ended = [_end_agents(seen, dry, say) for seen in runs if not seen.live]
    if not any(ended):
        subject = f"Run {stored.id} is not live" if stored else "No run is live"
        say(f"{subject}, and no agent is still working.")


def _stop_live_run(repository: Repository, stored: StoredRun, dry: bool, say: Say) -> None:
    if dry:
        say(f"Would stop run {stored.id}.")
        return
    had_begun = stored.is_live
    deadline, signalled = time.monotonic() + PATIENCE, False
    while (maker := process_in_setup(repository, stored)) or stored.is_live:
        signalled = signalled or _signal(maker or _writer(stored))
        if time.monotonic() > deadline:
            raise MamError(
                f"Run {stored.id} is still live after {duration(PATIENCE)}. "
                "Press Ctrl-C in its terminal, or kill its process."
            )
        time.sleep(0.02)
    if not stored.journal.exists():
        say(f"Run {stored.id} {'finished just now' if had_begun else 'stopped in its setup'}.")
        return
    seen = sight(stored)
    _end_agents(seen, dry, say)
    say(f"Run {stored.id} has stopped ({seen.status}).")
    if seen.status in ("interrupted", "crashed"):
        say(f"Go on with it: {invocation('resume')} --run {stored.id}")


def _writer(stored: StoredRun) -> int | None:
    pid = stored.read().pid
    return pid if processes.has_open(pid, stored.journal) else None


def _signal(pid: int | None) -> bool:
    if not pid:
        return False
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
        os.kill(pid, signal.SIGCONT)  # it may be suspended
    return True


def _end_agents(seen: Sighting, dry: bool, say: Say) -> bool:
    """Those that a killed loop left behind. Says whether there were any."""
    turns = [turn for turn in seen.state.open_turns if turn.session in seen.state.team.headless]
    act = process.find if dry else process.end
    ended = [turn for turn in turns if act(turn.id)]
    for turn in ended:
        verb = "Would end" if dry else "Ended"
        say(
            f"{verb} '{turn.session}', which was still at its {turn.kind} for run {seen.stored.id}."
        )
    return bool(ended)
