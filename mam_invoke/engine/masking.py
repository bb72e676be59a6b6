"""A run's keys. Its journal holds only their fingerprints."""

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path

from mam_invoke.checks import key_sources
from mam_invoke.engine.run import Run
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.journal.events.checks import KeysRead
from mam_invoke.journal.state import RunState
from mam_invoke.system import keys

_WRITTEN_BY_OTHERS = (".log", ".md", ".txt")  # output, replies, and the user's messages


class Masking:
    """From its making on, this process masks the keys that the user has now, and the run's own."""

    def __init__(self, repository: Repository, earlier: RunState | None = None) -> None:
        self._git, self._state = Git(repository.top) if repository.top else None, earlier
        self._found = found = key_sources.candidates(repository.checkout.tree)
        self._sources = {keys.fingerprint(key): source for key, source in found.items()}
        lost = set((earlier and earlier.keys) or ()).difference(self._sources)
        keys.use(keys.Keys(found, lost, self._held_by_head))

    @contextlib.contextmanager
    def during(self, run: Run) -> Iterator[None]:
        self._state = run.state
        self.record(run)
        try:
            yield
        finally:  # also what a killed loop left
            of_open_turns = map(run.turn_folder, run.state.open_turns)
            for folder in {run.stored.folder, run.agents_folder, *of_open_turns}:
                mask_folder(folder)

    def record(self, run: Run) -> None:
        """These fail a round. A later key that the creator has left in the files is its own."""
        known = run.state.keys
        if known is None:
            run.record(KeysRead(fingerprints=self._sources))
            return
        new = {key for key in self._found if keys.fingerprint(key) not in known}
        if new and run.in_git:
            built = (run.state.round and run.state.round.tree) or run.tree_now()
            new.difference_update(key_sources.held_by(run.git, built, new))
        if new:
            added = {keys.fingerprint(key): self._found[key] for key in sorted(new)}
            run.record(KeysRead(fingerprints=known | added))

    def _held_by_head(self, candidates: Collection[str]) -> list[str]:
        """HEAD as it was at the start, since the creator may commit a key."""
        state = self._state
        commit = state.start.head if state and state.start and not state.head else "HEAD"
        return key_sources.held_by(self._git, commit, candidates)


def mask_folder(folder: Path) -> None:
    for path in folder.rglob("*") if keys.current() else ():
        if path.suffix in _WRITTEN_BY_OTHERS:
            keys.mask_file(path)
