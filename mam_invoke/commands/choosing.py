"""Which run a command that looks at one is about."""

import time
from pathlib import Path

from mam_invoke.checkouts.records import Records
from mam_invoke.git import folders
from mam_invoke.git.repository import Repository
from mam_invoke.journal.following import PAUSE, Sighting, live_runs, several_live, sight
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import Store, StoredRun, fits
from mam_invoke.journal.words import Outcome
from mam_invoke.system import processes
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say


def chosen_run(repository: Repository, run_id: str | None, say: Say | None = None) -> Sighting:
    """The one that the user named; without a name the live one, or else the latest.

    The runs of other checkouts count only when this one has none. A run that is in its setup
    is an error, unless `say` is given: then that is said, and the run is waited for.
    """
    store = Store(repository.folder)
    starting = runs_in_setup(repository, run_id)
    if run_id is None:
        starting = [run for run in starting if store.is_local(run)]
        live = live_runs(store)
        if starting or store.is_local(store.find(None)):
            live = [run for run in live if store.is_local(run)]
        meant = [*starting, *live]
    else:
        meant = starting
    if len(meant) > 1:
        raise several_live(meant)
    if starting:
        _wait_for_setup(repository, starting[0], say)
    return sight(meant[0] if meant else store.find(run_id))


def refuse_if_discarded(state: RunState) -> None:
    if state.end.outcome is Outcome.DISCARDED:
        raise MamError(
            f"Run {state.id} is discarded, and cannot go on. To see its change: "
            f"{invocation('diff')} --run {state.id}"
        )


def runs_in_setup(repository: Repository, run_id: str | None) -> list[StoredRun]:
    """Those whose checkout is still being made, so that they write no journal yet."""
    records = _records(repository).all() if repository.top else []
    if run_id is not None:
        records = [record for record in records if fits(record.name, run_id.strip())]
    makers = {record.name: folders.maker_of(Path(record.top)) for record in records}
    runs = [StoredRun(maker / "runs" / name) for name, maker in makers.items() if maker]
    return [run for run in runs if not run.is_live and process_in_setup(repository, run)]


def process_in_setup(repository: Repository, stored: StoredRun) -> int | None:
    """The id of the process that is making the run's checkout."""
    if not repository.top:
        return None
    records = _records(repository)
    record = records.get(stored.id)
    if not record or record.scratch or (record.ready and stored.has_begun):
        return None
    return record.maker if processes.has_open(record.maker, records.lock_file(stored.id)) else None


def _records(repository: Repository) -> Records:
    assert repository.top
    return Records(folders.common_folder(repository.top))


def _wait_for_setup(repository: Repository, stored: StoredRun, say: Say | None) -> None:
    state = f"Run {stored.id} is still in its setup."
    if not say:
        raise MamError(f"{state} Try again when it has begun, or name another with --run.")
    say(f"{state} Waiting for it to begin.")
    while process_in_setup(repository, stored):
        time.sleep(PAUSE)
    if not stored.has_begun:
        raise MamError(f"Run {stored.id} ended in its setup. Its own output says why.")
