"""Reading runs from outside, while another process may be writing them."""

import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from mam_invoke.journal import event_file
from mam_invoke.journal.events.event import Event
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import Store, StoredRun
from mam_invoke.system import locks
from mam_invoke.system.errors import MamError, os_problem
from mam_invoke.system.text import one_line

PAUSE = 0.1


class Sighting(NamedTuple):
    """A run as it was at one look."""

    stored: StoredRun
    state: RunState
    status: str  # live, crashed, unreadable, or the outcome
    problem: str = ""  # why it is unreadable

    @property
    def live(self) -> bool:
        return self.status == "live"

    @property
    def now(self) -> float:
        """Up to when its time counts."""
        return time.time() if self.live else self.state.clock.updated_at


def sight(stored: StoredRun) -> Sighting:
    # Asked on both sides of the reading, since a run may end or be resumed meanwhile.
    was_live = stored.is_live
    state = stored.read()
    if not {"task", "max_loop"} <= state.stored_options.keys():
        raise MamError(f"{stored.journal}:1: this line starts no run. Delete the run's folder.")
    status = state.end.outcome or ("live" if was_live or stored.is_live else "crashed")
    return Sighting(stored, state, status)


def sight_all(store: Store) -> Iterator[Sighting]:
    """Newest first, and one at a time, so that a thousand runs need no more memory than one."""
    for stored in store.newest_first():
        try:
            yield sight(stored)
        except MamError as error:
            yield Sighting(stored, RunState(), "unreadable", str(error))
        except OSError as error:
            yield Sighting(stored, RunState(), "unreadable", os_problem(error))


def live_run(store: Store) -> StoredRun | None:
    """The one that a command without --run means."""
    meant = live_runs(store)
    if len(meant) > 1:
        raise several_live(meant)
    return next(iter(meant), None)


def live_runs(store: Store) -> list[StoredRun]:
    """This checkout's, or if it has none, those of the others."""
    live = [stored for stored in store.newest_first() if stored.is_live]
    return [stored for stored in live if store.is_local(stored)] or live


def several_live(runs: list[StoredRun]) -> MamError:
    choices = "".join(f"\n  --run {stored.id}  {_title(stored)}" for stored in runs)
    return MamError(f"{len(runs)} runs are live. Which one? Add one of these:{choices}")


def _title(stored: StoredRun) -> str:
    if not stored.journal.exists():
        return "(in its setup)"
    try:
        return one_line(sight(stored).state.headline, 60)
    except (MamError, OSError):
        return ""


def follow(reader: event_file.Reader) -> Iterator[Event]:
    """Every event, past and to come, until the run has no writer any more."""
    while True:
        # Held open, so that the end of a run is seen although `--cleanup` deletes it at once.
        with reader.path.open("rb") as file:
            while locks.has_holder(file):
                yield from reader.events_in(file)
                time.sleep(PAUSE)
            yield from reader.events_in(file)
            was_deleted = os.fstat(file.fileno()).st_nlink == 0
        if not (was_deleted and reader.path.exists()):  # a run writes a deleted journal again
            return
