"""What the engine needs to know of a checkout's files. `git_workspace.py` answers from git."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from mam_invoke.git.snapshots import Change, Snapshot, Snapshots
from mam_invoke.in_place.earlier_runs import History, Journaled, Late
from mam_invoke.in_place.observing import Author, Observation
from mam_invoke.in_place.ownership import Beginning, LeftOutChanges, Resumption, Share


class LineChanges(NamedTuple):
    removed: list[str]
    added: list[str]
    around: list[str]


class Ownership(Protocol):
    """Whose changes are whose, in one run."""

    def examine(self, history: History | None) -> Beginning:
        """Before a new run, which may still be refused."""

    def begin(self, beginning: Beginning) -> None: ...

    def attach(self, head: str | None, tree: str) -> None:
        """Take up a run that has begun. From then on, snapshots keep its private files out."""

    def watching_for_death(self) -> AbstractContextManager[None]:
        """If the process is killed meanwhile, the time of that is stored."""

    def tell_late_news(self, tell: Callable[[Late], None]) -> None: ...

    def resume(
        self, now: Snapshot, users_share: Share, only_reviewers_went_on: bool
    ) -> Resumption: ...

    def move_onto(self, head: str, tree: str) -> None:
        """The run's own checkout now starts from this commit, which has `tree`."""

    def adopt_left_out(self, now: Snapshot) -> None:
        """New ignored files are the user's."""

    def look(self, now: Snapshot, author: Author) -> Observation: ...

    def untold(self, seen: Observation) -> Observation: ...

    def mark_told(self, news: Observation) -> None: ...

    def leaks(self, base: str, tree: str) -> dict[str, str]:
        """For each changed file that holds a secret of an ignored one, that file."""

    def check_outputs(self) -> set[str]:
        """The files that checks have made, in this run or an earlier one."""

    def left_out_changes(self) -> LeftOutChanges: ...

    def end(self, journaled: Journaled) -> None:
        """After a last look."""

    def forget(self, despite_losses: bool) -> bool:
        """Delete the run's snapshots and copies. False if they are the last of the user's work."""


class Workspace(Protocol):
    @property
    def snapshots(self) -> Snapshots:
        """For the steps that only git can do, such as committing."""

    def take(self) -> Snapshot: ...

    def changes(self, old: str, new: str) -> list[Change]: ...

    def diff(self, old: str, new: str) -> str | None:
        """None when it is past the limit."""

    def keep(self, run: str, label: str, tree: str) -> None: ...

    def ownership(self, run: str) -> Ownership: ...

    def hidden_from_git(self, overlooked: Sequence[str] | None = None) -> list[str]: ...

    def line_changes(self, old: str, new: str, path: str) -> LineChanges: ...

    def untracked(self, paths: Sequence[str]) -> list[str]:
        """Those that the index or HEAD lacks, since agents stage whatever is there."""

    def stashed_since(self, since: float) -> list[str]:
        """The files that are changed in the stashes made since then."""

    def with_paths_from(self, tree: str, source: str, paths: Sequence[str]) -> str:
        """`tree`, but with these paths as they are in `source`, where they may be absent."""

    def was_touched(self, tree: str, since: float) -> bool:
        """Whether a file of `tree` may have changed since then. Far cheaper than a snapshot."""
