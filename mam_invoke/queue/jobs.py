"""The job for an item: a new run, or its earlier one resumed."""

import dataclasses
from functools import cached_property
from typing import Any

from mam_invoke.config.value import Options
from mam_invoke.engine.job import Job
from mam_invoke.git.command import Git
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, RoundOutcome
from mam_invoke.queue.backlog import Backlog, OpenItem
from mam_invoke.queue.context import task_for
from mam_invoke.queue.host import Host
from mam_invoke.queue.records import Need
from mam_invoke.system.text import Say

_AFTER_APPROVAL = ("json", "commit", "land")  # the flags that an approved run still takes
_SEATS = ("creator", "planner", "reviewer")


class Jobs:
    def __init__(self, host: Host, backlog: Backlog, flags: dict[str, Any], warn: Say) -> None:
        self._host, self._backlog, self._warn = host, backlog, warn
        self._flags = {**flags, "plan_file": ""}  # one plan cannot serve every item

    def job_for(self, entry: OpenItem) -> Job:
        record = entry.record
        stored = self._backlog.store.get(record.run) if record and record.is_unfinished else None
        if not stored:
            return self._new_job(entry)
        state = stored.read()
        if state.end.outcome is Outcome.DISCARDED:
            return self._new_job(entry)
        if self._host.options.worktree and not state.branch and not _is_approved(state):
            self._warn(
                f"'{entry.item.title}' starts again on a branch of its own. Its earlier run "
                f"{state.id} had none, and its changes are not taken along"
            )
            return self._new_job(entry)
        return self._resumed_job(state)

    @cached_property
    def first_job(self) -> Job:
        """Made once, since to confirm a `task:` check takes a start of Invoke."""
        job = self._host.make_job("An item", **self._flags)
        return dataclasses.replace(job, land_on=self._backlog.land_on)

    def _new_job(self, entry: OpenItem) -> Job:
        backlog, options = self._backlog, self.first_job.options
        task = task_for(backlog.checklist, entry.item, backlog.name)
        options = dataclasses.replace(options, task=task)
        top = backlog.repository.top
        if options.branch and top and options.branch == Git(top).branch():
            options = dataclasses.replace(options, branch=None)  # an earlier item has made it
        return dataclasses.replace(self.first_job, options=options, stored=backlog.store.new())

    def _resumed_job(self, state: RunState) -> Job:
        flags = {**self._flags, "branch": None, "worktree": None, "in_place": None}
        limit = state.options.max_loop
        if state.end.outcome in (Outcome.REJECTED, Outcome.STALLED):
            limit = state.counted_rounds + self._host.options.max_loop
        if state.end.outcome in (None, Outcome.INTERRUPTED) and _has_fallback_seated(state):
            # The flags name the agent that hit its limit, and would void its successor's turns.
            flags = {name: value for name, value in flags.items() if name not in _SEATS}
        if _is_approved(state):
            flags = {name: flags.get(name) for name in _AFTER_APPROVAL}
        if not state.options.worktree:
            flags["land"] = None
        return self._host.make_job(None, **{**flags, "run": state.id, "max_loop": limit})


def need_of(options: Options) -> Need:
    if options.land:
        return "landing"
    return "commit" if options.commit else "approval"


def is_complete(state: RunState, needs: Need) -> bool:
    """Whether the run has ended with all that is asked, as after a `mam.resume` by hand."""
    if not state.round or state.end.outcome is not Outcome.APPROVED:
        return False
    if needs == "approval" or not state.round.changes:
        return True
    if needs == "landing":
        return bool(state.delivery.landed)
    return bool(state.delivery.commit)


def _has_fallback_seated(state: RunState) -> bool:
    seated = (state.creator, state.planner, *state.reviewers)
    pairs = (pair.split("=") for pair in state.options.fallback)
    return any(new in seated and old not in seated for old, new in pairs)


def _is_approved(state: RunState) -> bool:
    return bool(state.round and state.round.outcome is RoundOutcome.APPROVED)
