"""Events of a run that has a checkout of its own. `RunStarted` says that it has one."""

import dataclasses

from mam_invoke.journal.delivery import MadeCommit, Move
from mam_invoke.journal.events.event import Event
from mam_invoke.journal.parts import CheckState, Start
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Place, RoundCause
from mam_invoke.protocol.finding import Finding


class StartedAgain(Event, kw_only=True):
    """A run that has built nothing goes on from the user's files as they are now."""

    place: Place
    start: Start
    base: str
    user_files: tuple[str, ...]
    leftover_notes: tuple[str, ...]
    findings: tuple[Finding, ...]

    def apply(self, state: RunState) -> None:
        state.place = self.place
        state.start = self.start
        state.files = self.start.tree
        state.base = state.first_base = self.base
        state.user_files = list(self.user_files)
        state.leftover_notes = list(self.leftover_notes)
        state.findings = {finding.id: dataclasses.replace(finding) for finding in self.findings}
        state.checks = CheckState()
        state.worktree = None


class FilesTaken(Event, kw_only=True):
    """The user's files are merged into the checkout, which gives `files`."""

    start: Start
    base: str
    files: str
    conflicts: list[str]
    text: str  # for the creator
    committed: str | None = None  # after a commit of the run's: what the next one starts from

    def apply(self, state: RunState) -> None:
        delivery, last = state.delivery, state.round
        needs_round = bool(self.conflicts and last and last.outcome)
        if delivery.move:  # its markers may still be there
            delivery.conflicts += delivery.move.conflicts
        if self.conflicts and not needs_round:
            state.leftover_notes.append(self.text)
        delivery.move = Move(
            len(state.rounds) - (not needs_round), str(self.start.head), self.files,
            self.conflicts, RoundCause.CONFLICT, self.text, creator_turn=True,
        )  # fmt: skip
        delivery.is_catching_up = not needs_round
        delivery.merged = delivery.last_commit = None
        if self.committed:
            head = str(self.start.head)
            delivery.last_commit = MadeCommit(head, self.committed, head, self.base)
        state.start = self.start
        state.files = self.files
        state.base = state.first_base = self.base


class CheckoutReopened(Event, kw_only=True):
    path: str

    def apply(self, state: RunState) -> None:
        state.worktree = self.path


class CheckoutRemoved(Event, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.worktree = None
