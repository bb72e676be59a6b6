"""A run's keys. They are read at its start, and its journal holds only their fingerprints."""

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path

from mam_invoke.checks import key_sources
from mam_invoke.engine.run import Run
from mam_invoke.git.repository import Repository
from mam_invoke.journal.events.checks import KeysRead
from mam_invoke.journal.state import RunState
from mam_invoke.system import keys

_WRITTEN_BY_OTHERS = (".log", ".md", ".txt")  # output, replies, and the user's messages


class Masking:
    """From its making on, this process masks the keys that the user has now, and the run's own."""

    def __init__(self, repository: Repository, earlier: RunState | None = None) -> None:
        self._top, self._state = repository.top, earlier
        found = key_sources.candidates(repository.checkout.tree)
        self._sources = {keys.fingerprint(key): source for key, source in found.items()}
        lost = set((earlier and earlier.keys) or ()).difference(self._sources)
        keys.use(keys.Keys(found, lost, self._held_by_head))

    @contextlib.contextmanager
    def during(self, run: Run) -> Iterator[None]:
        """Only the keys of the start fail a round: a later file may be the creator's."""
        self._state = run.state
        if run.state.keys is None:
            run.record(KeysRead(fingerprints=self._sources))
        try:
            yield
        finally:  # also what a killed loop left
            of_open_turns = map(run.turn_folder, run.state.open_turns)
            for folder in {run.stored.folder, run.agents_folder, *of_open_turns}:
                mask_folder(folder)

    def _held_by_head(self, candidates: Collection[str]) -> list[str]:
        """HEAD as it was at the start, since the creator may commit a key."""
        state = self._state
        commit = state.start.head if state and state.start and not state.head else "HEAD"
        return key_sources.held_by(self._top, commit, candidates)


def mask_folder(folder: Path) -> None:
    for path in folder.rglob("*") if keys.current() else ():
        if path.suffix in _WRITTEN_BY_OTHERS:
            keys.mask_file(path)
