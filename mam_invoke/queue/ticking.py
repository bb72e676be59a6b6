"""The one place that changes a box: an approval closes an item, and its creator cannot."""

import contextlib

from mam_invoke.git.command import Git
from mam_invoke.journal.events.event import Event
from mam_invoke.journal.locks import private_path
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Place, RoundOutcome
from mam_invoke.queue import receipts
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.receipts import Tag
from mam_invoke.system import locks
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say


def close(backlog: Backlog, run: str, tag: Tag, state: RunState | None, warn: Say) -> None:
    """The receipt comes last, so that a queue that is killed before it does the rest again."""
    if state:
        _delete_branch(backlog, state)
    try:
        if not tick(backlog, tag):
            warn(f"'{tag.title}' was edited or deleted, so it is not ticked")
    except MamError:
        if backlog.path.exists():
            raise
        warn(f"{backlog.path} is gone, so '{tag.title}' is not ticked")
    receipts.write(
        backlog.repository, run, tag, step="ticked", with_steps=True,
        landed=state.delivery.landed if state else None,
        cost_usd=(state and state.total_usage.cost_usd) or 0.0,
    )  # fmt: skip


def tick(backlog: Backlog, tag: Tag) -> bool:
    """With the boxes under it. False when the item is no longer in the file."""
    with _editing(backlog):
        now = backlog.read()
        item = now.find(tag.identity)
        if item:
            now.set_marks([box for box in item.all_boxes if box.is_open], "x")
    return bool(item)


class KeepOpen:
    """A listener. In the user's folder, the creator could tick the box of its own item."""

    def __init__(self, backlog: Backlog, tag: Tag, warn: Say) -> None:
        self._backlog, self._tag, self._warn = backlog, tag, warn
        item = backlog.checklist.find(tag.identity)
        boxes = item.all_boxes if item else []
        # A step that was ticked before stays so.
        self._open = [number for number, box in enumerate(boxes) if box.is_open] or [0]

    def __call__(self, event: Event, state: RunState) -> None:
        if state.place is not Place.FOLDER or not state.turns:
            return
        if state.round and state.round.outcome is RoundOutcome.APPROVED:
            return
        with contextlib.suppress(MamError), _editing(self._backlog):
            now = self._backlog.read()
            item = now.find(self._tag.identity)
            if item and item.done:
                own = self._open if item.is_heading else {0, *self._open}
                now.set_marks([item.all_boxes[number] for number in own], " ")
                self._warn(f"'{item.title}' was ticked during its run, and is open until approved")


def _editing(backlog: Backlog) -> contextlib.AbstractContextManager[None]:
    return locks.hold(private_path(f"checklist {backlog.repository.root}", ".lock"))


def _delete_branch(backlog: Backlog, state: RunState) -> None:
    """Unless the user has named it, added to it or checked it out, or it has not landed."""
    delivery, top = state.delivery, backlog.repository.top
    if not (top and state.branch and state.start) or state.options.branch:
        return
    commit = delivery.commit or next(reversed(delivery.earlier_commits), None)
    if commit and not (delivery.landed or delivery.needless_commit):
        return
    git, ref, tip = Git(top), f"refs/heads/{state.branch}", commit or str(state.start.head)
    if not git("for-each-ref", "--format=%(worktreepath)", ref):
        git.attempt("update-ref", "-d", ref, tip)
