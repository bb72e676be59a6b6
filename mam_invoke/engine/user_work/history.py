"""What journals say about runs, for the ledger of unapproved changes."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

from mam_invoke.in_place.earlier_runs import Journaled, Unrecorded
from mam_invoke.in_place.ledger import Unapproved
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import Store, StoredRun
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.words import RoundOutcome
from mam_invoke.protocol.replies import ReplyFile
from mam_invoke.system import limits
from mam_invoke.system.errors import MamError


def summarize(state: RunState, folder: Path, at_work: list[Turn]) -> Journaled:
    """`at_work` are the turns whose agents may go on without the loop; they reply in `folder`."""
    approved = None
    if state.round and state.round.outcome is RoundOutcome.APPROVED:
        approved = [path for _, path in state.round.changes]
    replies = [_replied_at(folder, turn) for turn in at_work]
    timeout = state.clock.updated_at + state.options.turn_timeout
    return Journaled(
        last_event_at=state.clock.updated_at,
        approved=approved,
        findings=[finding.as_dict() for finding in state.open_findings],
        kept_trees={each.tree for each in state.rounds if each.tree},
        turn_ends_by=max((at or timeout for at in replies), default=None),
        is_creators_turn=any(turn.session == state.creator for turn in at_work),
        has_reply=all(replies),
        check_outputs=state.checks.outputs,
    )


class StoredHistory:
    """The earlier runs that were started in one folder."""

    def __init__(
        self, mam_folder: Path, end_turn: Callable[[str], object] = lambda turn: None
    ) -> None:
        self._end_turn = end_turn
        self._store = Store(mam_folder)

    def journal_of(self, run: str) -> Journaled | None:
        stored = self._store.get(run)
        state = stored and _read(stored)
        if not (stored and state):
            return None
        for turn in state.open_turns:
            if turn.session in state.team.headless:
                self._end_turn(turn.id)  # it outlives a killed loop, and would edit beside ours
        return summarize(state, stored.folder, state.open_turns)

    def runs_after(self, run: str) -> Iterator[str]:
        newer = itertools.takewhile(lambda each: each.id > run, self._store.newest_first())
        own = (each.id for each in newer if each.folder.parent == self._store.folder)
        return itertools.islice(own, limits.UNAPPROVED_RUNS)

    def unapproved_among(self, runs: list[str]) -> Iterator[Unrecorded]:
        """`runs` come newest first."""
        reviewed: set[str] = set()
        next_start = float("inf")
        for stored in filter(None, map(self._store.get, runs)):
            state = _read(stored)
            if not (state and state.start) or state.branch or state.head:
                continue
            journaled = summarize(state, stored.folder, state.open_turns)
            if journaled.turn_ends_by:
                journaled = journaled._replace(turn_ends_by=min(journaled.turn_ends_by, next_start))
            next_start = state.clock.started_at
            if journaled.approved is None:
                yield Unrecorded(_entry(state), journaled, set(reviewed))
            elif state.review_only:
                reviewed.update(journaled.approved)


def _entry(state: RunState) -> Unapproved:
    assert state.start
    first, head = state.start.tree, state.start.head
    trees = [each.seen or each.tree or each.voided_tree for each in state.rounds]
    last = next(filter(None, reversed(trees)), first)
    return Unapproved(state.id, first, head, last, head, opened_at=state.clock.started_at)


def _read(stored: StoredRun) -> RunState | None:
    """A damaged journal must not keep a new run from starting."""
    with contextlib.suppress(MamError, OSError):
        return stored.read()
    return None


def _replied_at(folder: Path, turn: Turn) -> float | None:
    path = folder / turn.folder / "reply.md"
    reply = ReplyFile(path, turn.id)
    with contextlib.suppress(OSError):
        reply.refresh()
        if reply.has_end_mark:
            return path.stat().st_ctime
    return None
