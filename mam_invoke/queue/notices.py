"""What the user must hear of, once: skipped boxes, runs that no item leads to, collisions."""

import shlex
from collections import defaultdict

from mam_invoke.git.command import Git
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, Place
from mam_invoke.queue import receipts
from mam_invoke.queue.attempt import ItemAttempt
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.checklist import Checklist, Item
from mam_invoke.queue.ledger import ItemRun
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say, one_line

_MANY_COLLISIONS = 3


class Notices:
    def __init__(self, backlog: Backlog, warn: Say) -> None:
        self._backlog, self._warn = backlog, warn
        self._told: set[str] = set()
        self._looked_at: Checklist | None = None
        self._collided: defaultdict[str, set[str]] = defaultdict(set)  # the runs, by path
        self.skipped = 0

    def warn(self, text: str, attempt: ItemAttempt | None = None) -> None:
        """Most warnings are about the repository, and come from every item."""
        if text not in self._told:
            self._told.add(text)
            self._warn(f"Item {attempt.item.number}: {text}" if attempt else text)

    def look(self) -> None:
        """Name each box that is not ticked and is in no open item, though its line may move."""
        checklist = self._backlog.checklist
        if checklist is self._looked_at:
            return
        reasons, lines = checklist.skipped_lines(), checklist.outline.lines
        for number in sorted(reasons):
            if lines[number] not in self._told:
                shown = one_line(lines[number], 60)
                self._warn(f"{checklist.path}:{number + 1}: skipped `{shown}`: {reasons[number]}")
        self._told.update(lines[number] for number in reasons)
        self._looked_at, self.skipped = checklist, len(reasons)

    def hear(self, attempt: ItemAttempt) -> None:
        """Of an item whose own output goes to a log."""
        state = attempt.state
        for warning in state.warnings[attempt.old_warnings :]:
            self.warn(warning, attempt)
        attempt.old_warnings = len(state.warnings)
        for path in state.delivery.move.conflicts if state.delivery.move else ():
            self._collided[path].add(state.id)
            if len(self._collided[path]) >= _MANY_COLLISIONS:
                rule = shlex.quote(f"/{path.replace(' ', '?')} merge=union")
                self.warn(
                    f"Items keep colliding in {path}, so they land one by one, each after a fix. "
                    f"If they only add lines to it, commit this: echo {rule} >> .gitattributes"
                )

    def lost_tick(self, item: Item, run: ItemRun) -> None:
        assert run.receipt
        self.warn(
            f"'{item.title}' has lost its tick, but it landed as {str(run.receipt.landed)[:12]}, "
            f"so it is done. To have it done again, clear its box and give --only {item.number}"
        )

    def tell_of_abandoned_runs(self, remember: bool) -> None:
        """Once for each unapproved run whose item the user has ticked, reworded or deleted."""
        backlog = self._backlog
        for run, _ in self._abandoned():
            if run.receipt and run.receipt.told_of:
                continue
            is_there = backlog.checklist.find(run.tag.identity)
            self.warn(
                f"'{run.tag.title}' {'is ticked' if is_there else 'was reworded or deleted'}, but "
                f"its run was not approved. To finish that run: {invocation('resume')} "
                f"--run {run.id}"
            )
            if remember:
                receipts.write(backlog.repository, run.id, run.tag, told_of=True)

    def refuse_if_struck_out(self) -> None:
        """A creator in the user's folder can delete its item, and the queue would report success.

        That counts for nothing until the user commits the checklist, or edits it again.
        """
        backlog = self._backlog
        top, inside = backlog.repository.top, backlog.path_in_git
        if not (top and inside) or any(entry.is_open for entry in backlog.all):
            return
        for run, state in self._abandoned():
            if state.place is not Place.FOLDER or backlog.checklist.find(run.tag.identity):
                continue
            is_as_left = backlog.path.stat().st_mtime < state.clock.updated_at or state.open_turns
            if is_as_left and Git(top)(
                "--literal-pathspecs", "status", "--porcelain", "--", inside
            ):
                raise MamError(
                    f"'{run.tag.title}' was not approved, but it was reworded or deleted in "
                    f"{backlog.path} during its run. Put the item back, or finish the run with "
                    f"`{invocation('resume')} --run {run.id}`. To give it up, commit the checklist."
                )

    def _abandoned(self) -> list[tuple[ItemRun, RunState]]:
        backlog, found = self._backlog, []
        by_key = {entry.item.key: entry for entry in backlog.all}
        for run in backlog.ledger.runs.values():
            state = run.state if run.is_stored and not (run.is_live or run.is_closed) else None
            if not state or state.end.outcome in (Outcome.APPROVED, Outcome.DISCARDED):
                continue
            item = backlog.checklist.find(run.tag.identity)
            is_left = not item or (by_key[item.key].run is run and not by_key[item.key].is_open)
            if is_left and run.tag.by_heading == backlog.checklist.by_heading:
                found.append((run, state))
        return found
