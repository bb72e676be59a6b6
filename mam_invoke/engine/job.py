"""What the engine is handed: the job to do, and everything outside it that it works with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mam_invoke.checks.gate import Gates
from mam_invoke.checks.table import gates_for
from mam_invoke.config.value import Options
from mam_invoke.git.checkout import Checkout
from mam_invoke.git.repository import Repository
from mam_invoke.git.workspace import Workspace, open_workspace
from mam_invoke.journal.event_file import Writer
from mam_invoke.journal.events.event import Event
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.journal.words import Goal, Role
from mam_invoke.protocol.requests import Templates
from mam_invoke.system.text import Say
from mam_invoke.transports.interface import Agent

Listener = Callable[[Event, RunState], None]


class PlanForm(NamedTuple):
    """For a plan that a program is to read."""

    rules: str
    problem_of: Callable[[str], str]  # empty for a plan that keeps to them


@dataclass(frozen=True)
class Job:
    repository: Repository
    options: Options
    goal: Goal
    stored: StoredRun  # not on disk yet, unless `earlier` is set
    earlier: RunState | None = None  # the run that is resumed
    base: str | None = None  # for a review alone: the ref that the branch is compared with
    head: str | None = None  # for a review alone: the commit to judge
    say: str = ""  # on resume: the user's words
    dismiss: Sequence[str] = ()  # on resume: the findings that the user overrules
    creator_joins: bool = False  # on resume: a review alone gets a creator, to fix its findings
    land_on: str | None = None  # the branch to land on, and for a new run to start from
    left_out: tuple[str, ...] = ()  # for a new run: paths that are no part of its change
    item: Mapping[str, Any] | None = None  # for a new run: what a queue knows it by
    told: set[str] = field(default_factory=set)  # warnings; a queue's items share the one set
    plan_for: str | None = None  # the file that the plan becomes, from the work folder
    plan_form: PlanForm | None = None
    spent_by_others: Callable[[], float] = float  # dollars, of the runs that share its budget
    task_commands: Mapping[str, str] = field(default_factory=dict)  # for each `task:` check

    @property
    def review_only(self) -> bool:
        if self.earlier:
            return self.earlier.review_only and not self.creator_joins
        return self.goal == Goal.REVIEW


class Team(NamedTuple):
    options: Options  # with every agent named
    agents: Mapping[tuple[Role, str], Agent]  # by seat, the fallbacks too
    remarks: Sequence[str] = ()  # warnings about a team that is in order, so not for stderr

    @property
    def headless(self) -> tuple[str, ...]:
        return tuple(sorted({name for (_, name), agent in self.agents.items() if agent.headless}))

    @property
    def sessions(self) -> list[str]:
        return sorted({name for (_, name), agent in self.agents.items() if not agent.headless})


class PlanChoice(NamedTuple):
    action: str  # accept, edit, return or stop
    text: str = ""  # the comment; an edit is in the run's plan file


class Person(Protocol):
    """The user at a terminal."""

    def decide_on_plan(self, state: RunState, stored: StoredRun) -> PlanChoice: ...

    def answer(self, state: RunState, stored: StoredRun, timeout: float) -> str | None:
        """The answer to `state.question`; None if none comes. It may come through `mam.say`."""


class Services(NamedTuple):
    find_team: Callable[[Job, list[str]], Team]  # adds warnings to the list
    end_leftovers: Callable[[str], object]  # ends whatever still works on the turn with this id
    warn: Say  # for what is said before the run has a journal
    listeners: Sequence[Listener] = ()
    person: Person | None = None
    open_workspace: Callable[[Repository, Checkout, Sequence[str], Say], Workspace | None] = (
        open_workspace
    )
    gates_for: Callable[[Options, Mapping[str, str]], Gates] = gates_for
    load_templates: Callable[[str | None], Templates] = Templates
    open_journal: Callable[[Path], Writer] = Writer
    say: Say = lambda text: None  # for progress before the run has a journal
