"""The job for an item: a new run, or its earlier one resumed."""

import dataclasses
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from mam_invoke.config.value import Options
from mam_invoke.engine.driver import Phases
from mam_invoke.engine.job import Job
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, RoundOutcome
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.checklist import Item
from mam_invoke.queue.context import task_for
from mam_invoke.queue.states import ItemEntry, ItemState
from mam_invoke.system.text import Say

_AFTER_APPROVAL = ("json", "commit", "land", "max_cost")  # what an approved run still takes
_SEATS = ("creator", "planner", "reviewer")


class Host(NamedTuple):
    """What the queue needs from the task that starts it."""

    repository: Repository
    options: Options  # the queue's flags over the config, with no task
    make_job: Callable[..., Job]  # takes a task, and flags as keywords
    phases: Phases
    dry: bool


class Jobs:
    def __init__(self, host: Host, backlog: Backlog, flags: dict[str, Any], warn: Say) -> None:
        self.host, self.backlog, self._warn = host, backlog, warn
        # One plan cannot serve every item, and the budget is not that of an earlier queue.
        self._flags = {**flags, "plan_file": "", "max_cost": host.options.max_cost or "off"}

    def job_for(self, entry: ItemEntry) -> Job:
        state = entry.run.state if entry.run and entry.state is ItemState.UNFINISHED else None
        if state and self.host.options.worktree and not (state.branch or _is_approved(state)):
            self._warn(
                f"'{entry.item.title}' starts again on a branch of its own. Its earlier run "
                f"{state.id} had none, and its changes are not taken along"
            )
            state = None
        job = self._resumed_job(state) if state else self._new_job(entry.item)
        return self.backlog.with_budget(job)

    @cached_property
    def first_job(self) -> Job:
        """Made once, since to confirm a `task:` check takes a start of Invoke."""
        job = self.host.make_job("An item", **self._flags)
        return dataclasses.replace(job, land_on=self.backlog.land_on)

    @property
    def is_past_budget(self) -> bool:
        most = self.host.options.max_cost
        return bool(most and round(self.backlog.spent(), 6) >= most)

    def _new_job(self, item: Item) -> Job:
        backlog, options = self.backlog, self.first_job.options
        options = dataclasses.replace(options, task=task_for(backlog.checklist, item, backlog.name))
        top = backlog.repository.top
        if options.branch and top and options.branch == Git(top).branch():
            options = dataclasses.replace(options, branch=None)  # an earlier item has made it
        return dataclasses.replace(
            self.first_job,
            options=options,
            stored=backlog.store.new(),
            left_out=tuple(filter(None, [backlog.path_in_git])),
            item=msgspec.to_builtins(backlog.tag_for(item)),
        )

    def _resumed_job(self, state: RunState) -> Job:
        flags = {**self._flags, "branch": None, "worktree": None, "in_place": None}
        limit = state.options.max_loop
        if state.end.outcome in (Outcome.REJECTED, Outcome.STALLED):
            limit = state.counted_rounds + self.host.options.max_loop
        if state.end.outcome in (None, Outcome.INTERRUPTED) and _has_fallback_seated(state):
            # The flags name the agent that hit its limit, and would void its successor's turns.
            flags = {name: value for name, value in flags.items() if name not in _SEATS}
        if _is_approved(state):
            flags = {name: flags.get(name) for name in _AFTER_APPROVAL}
        if not state.options.worktree:
            flags["land"] = None
        job = self.host.make_job(None, **{**flags, "run": state.id, "max_loop": limit})
        # Where the later items land, even if an earlier queue began it on another branch.
        onto = self.backlog.land_on or (job.repository.git.branch() if job.options.land else None)
        is_elsewhere = state.branch and onto not in (state.branch, state.landing_branch)
        return dataclasses.replace(job, land_on=onto) if is_elsewhere else job


def _has_fallback_seated(state: RunState) -> bool:
    seated = (state.creator, state.planner, *state.reviewers)
    pairs = (pair.split("=") for pair in state.options.fallback)
    return any(new in seated and old not in seated for old, new in pairs)


def _is_approved(state: RunState) -> bool:
    return bool(state.round and state.round.outcome is RoundOutcome.APPROVED)
