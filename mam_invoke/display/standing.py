"""Where each run's work is, and which runs wait for the user. Git says what they did by hand."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mam_invoke.display import facts
from mam_invoke.display.next_steps import Step, awaits_landing, next_steps
from mam_invoke.git.command import Git
from mam_invoke.journal.following import Sighting
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, Place
from mam_invoke.landing.commits import runs_with_commits
from mam_invoke.system.naming import invocation

IN_CHECKOUT, _ON_OWN_BRANCH, _IN_FILES = "checkout", "own branch", "your files"
_NOT_APPROVED = (Outcome.REJECTED, Outcome.STALLED)


class Need(NamedTuple):
    text: str  # the question or the obstacle
    step: Step


class Standing(NamedTuple):
    run: Sighting
    work: str  # where it is; empty when there is none
    need: Need | None


def standings(newest_first: Iterable[Sighting], top: Path | None) -> Iterator[Standing]:
    users = _UsersRepository(top)
    is_taken_over = False  # a later run has started from the files that this one left
    queued: set[str] = set()  # the checklists that later runs are items of
    for run in newest_first:
        state = run.state
        work = where_work_is(state)
        if work == _ON_OWN_BRANCH and users.has_commit_of(state):
            work = "landed"
        is_queued = state.end.outcome is Outcome.PLANNED and state.plan.file in queued
        if run.live:
            need = _need_while_live(state)
        elif run.problem or is_queued or _is_settled(state, work, users, is_taken_over):
            need = None
        else:
            need = _need_after_stop(run)
        yield Standing(run, work, need)
        is_taken_over |= state.place is not Place.BRANCH and bool(state.rounds)
        if state.item:
            queued.add(state.item["checklist"])


def where_work_is(state: RunState) -> str:
    """As far as the journal knows."""
    delivery, round_ = state.delivery, state.round
    if state.review_only or not round_:
        return ""
    if state.end.outcome is Outcome.APPROVED and state.base:
        is_needless = delivery.commit and delivery.commit == delivery.needless_commit
        if is_needless or not (round_.changes or delivery.commit or delivery.landed):
            return "no change"
    if delivery.landed:
        return "landed"
    # A follow-up may have had nothing to add to the commit.
    was_committed = state.end.outcome is Outcome.APPROVED and state.options.commit
    if not state.branch and (delivery.commit or (was_committed and delivery.earlier_commits)):
        return "committed"
    if state.set_aside:
        return "set aside"
    if state.place is Place.FOLDER or (round_.tree and delivery.merged == round_.tree):
        return _IN_FILES
    if state.end.outcome is Outcome.DISCARDED:
        return ""
    return _ON_OWN_BRANCH if awaits_landing(state) else IN_CHECKOUT


class _UsersRepository:
    def __init__(self, top: Path | None) -> None:
        self._git = Git(top) if top else None
        self._runs_on: dict[str, set[str]] = {}  # by ref

    def has_commit_of(self, state: RunState) -> bool:
        """On HEAD, or on the branch that the run was to land on."""
        git = self._git
        if not git or self._branch == state.branch:
            return False
        refs = ["HEAD", *([f"refs/heads/{state.target}"] if state.target else [])]
        if state.delivery.earlier_commits:  # their trailer is the same
            return any(git.is_ancestor(str(state.delivery.commit), ref) for ref in refs)
        for ref in set(refs).difference(self._runs_on):
            self._runs_on[ref] = runs_with_commits(git, ref)
        return any(state.id in self._runs_on[ref] for ref in refs)

    def has_uncommitted_files_of(self, state: RunState) -> bool:
        changes = state.last_snapshot.changes if state.last_snapshot else []
        return not self._git or any(path in self._uncommitted for _, path in changes)

    @cached_property
    def _branch(self) -> str | None:
        assert self._git
        return self._git.branch()

    @cached_property
    def _uncommitted(self) -> set[str]:
        assert self._git
        listing = self._git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        return {entry[3:] for entry in listing.split("\0")}


def _is_settled(state: RunState, work: str, users: _UsersRepository, is_taken_over: bool) -> bool:
    outcome = state.end.outcome
    if outcome is Outcome.DISCARDED or (outcome in _NOT_APPROVED and state.review_only):
        return True
    if outcome in (Outcome.APPROVED, Outcome.UNLANDED):
        return work not in (IN_CHECKOUT, _ON_OWN_BRANCH)
    if work == _IN_FILES and outcome in (*_NOT_APPROVED, Outcome.UNCOMMITTED):
        is_passed_on = is_taken_over and outcome in _NOT_APPROVED
        return is_passed_on or not users.has_uncommitted_files_of(state)
    return False


def _need_while_live(state: RunState) -> Need | None:
    if state.question:
        return Need(state.question, Step(f'{invocation("say")} --run {state.id} "YOUR ANSWER"'))
    if state.plan.awaits_user:
        return Need("The plan awaits your approval.", Step("decide in the run's terminal"))
    for agent in facts.agent_states(state, live=True):
        if agent.state == "needs_user" and agent.turn:
            return Need(f"{agent.session} {agent.words}", Step(agent.turn.attach))
    return None


def _need_after_stop(run: Sighting) -> Need:
    state = run.state
    step = next_steps(state, bool(run.stored.unread_guidance(state)))[0]
    if state.end.outcome is Outcome.APPROVED:
        return Need(f"It is on {state.branch}, and has not landed.", step)
    words = [state.question or facts.reason(state, live=False)]
    if state.end.outcome in _NOT_APPROVED and state.open_findings:
        words.append(f"{state.open_findings[0].id}: {facts.gist(state.open_findings[0])}")
    return Need(" ".join(words), step)
