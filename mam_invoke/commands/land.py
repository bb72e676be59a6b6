"""The work of `mam.land`: an approved run, or any branches, into the user's folder."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from mam_invoke.commands.choosing import refuse_if_discarded
from mam_invoke.config.value import Options
from mam_invoke.display.console import Console
from mam_invoke.display.next_steps import awaits_landing
from mam_invoke.engine.delivery import landing_checks
from mam_invoke.engine.masking import Masking
from mam_invoke.engine.signals import signals_interrupt
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.journal.following import sight_all
from mam_invoke.journal.result import EXIT_CODES
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import Store
from mam_invoke.journal.words import LANDING_CAUSES, Outcome, Place, RoundOutcome
from mam_invoke.landing.commits import RUN_TRAILER, has_commit_of
from mam_invoke.landing.merge_queue import Answer, Offer
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import one_line


class BranchResult(NamedTuple):
    branch: str
    outcome: str  # landed, rejected or unlanded
    landed: str | None  # None too when the current branch had all of its change already
    reason: str


def current_branch(repository: Repository) -> str:
    if not repository.top:
        raise MamError("There is nothing to land outside git. Run this in your repository.")
    git = Git(repository.top)
    branch = git.branch()
    if not branch or not git.resolve("HEAD"):
        raise MamError("HEAD is on no branch with a commit. Switch to the branch to land on.")
    return branch


def run_to_land(repository: Repository, wanted: str | None) -> RunState:
    """The run that the user named, or else the latest that can land."""
    store = Store(repository.folder)
    if wanted is None:
        states = filter(_can_land, (stored.read() for stored in store.newest_first()))
        state = next(states, None)
        if not state or state.branch:
            onto = current_branch(repository)
            _refuse_if_latest_is_gone(Git(repository.checkout.tree), store, state, onto)
            if state and state.delivery.landed and state.delivery.branch != onto:
                _refuse_if_another_waits(state, states)
        if not state:
            raise MamError(
                "There is no approved --worktree run to land, and none waits to be merged. "
                f"`{invocation('runs')}` lists the runs; to land a branch, give --branch NAME."
            )
    else:
        state = store.find(wanted).read()
        refuse_if_discarded(state)
    if not (state.branch or state.place is Place.COPY):
        raise MamError(
            f"Run {state.id} had no checkout of its own, so there is nothing to land. "
            "To land a branch, give --branch NAME."
        )
    if not _has_been_approved(state):
        raise MamError(
            f"Run {state.id} is not approved. First: {invocation('resume')} --run {state.id}"
        )
    if state.head:
        raise MamError(
            f"Run {state.id} has fixed {state.head[:7]} on {state.branch}. To land that commit "
            f"with its fix: {invocation('land')} --branch {shlex.quote(str(state.branch))}"
        )
    return state


def branch_to_land_on(repository: Repository, state: RunState) -> str:
    if not state.branch:  # it goes into the files that it started from
        return (state.start and state.start.branch) or "HEAD"
    onto = current_branch(repository)
    if state.branch == onto:
        raise MamError(f"{onto} is the run's own branch. Switch to the branch to land on.")
    return onto


def land_branches(
    repository: Repository,
    options: Options,
    task_commands: Mapping[str, str],
    names: Sequence[str],
    dry: bool,
) -> list[BranchResult]:
    out = Console(options.json)
    Masking(repository)
    onto = current_branch(repository)
    git = Git(repository.checkout.tree)
    offers = {name: _offer(git, name, onto) for name in names}
    if bare := [name for name, offer in offers.items() if offer.base == offer.commit]:
        _refuse_if_work_is_elsewhere(Store(repository.folder), bare)
    for warning in options.warnings:
        out.warn(warning)
    if not options.check:
        out.warn("No check is configured, so whatever combines will land. Give --check COMMAND")
    if dry:
        out.say("\n".join(f"Would land {name} on {onto}" for name in offers))
        return []
    repository.make_folder()
    logs = repository.folder / "landing"
    check = landing_checks.Checker(repository, options, task_commands, logs, out.warn)
    with signals_interrupt():
        line = landing_checks.line_for(repository, onto, options)
        answers = line.land(list(offers.values()), check, out.warn)
    results = []
    for name, answer in zip(offers, answers, strict=True):
        assert answer
        results.append(_show_result(out, name, answer, is_news=name not in bare))
    if options.json:
        out.json([result._asdict() for result in results])
    return results


def exit_code(results: Sequence[BranchResult]) -> int:
    failures = [Outcome(result.outcome) for result in results if result.outcome != "landed"]
    return min((EXIT_CODES[outcome] for outcome in failures), default=0)


def _refuse_if_work_is_elsewhere(store: Store, branches: Sequence[str]) -> None:
    """A run's branch gets its commit only after the approval."""
    for state in (run.state for run in sight_all(store) if run.status != Outcome.DISCARDED):
        if state.branch in branches and not (state.delivery.commit or state.delivery.landed):
            raise MamError(
                f"Run {state.id} has committed nothing on {state.branch}, so nothing was landed. "
                f"For its next step: {invocation('status')} --run {state.id}"
            )


def _refuse_if_latest_is_gone(git: Git, store: Store, found: RunState | None, onto: str) -> None:
    """--cleanup deletes a run, with its checks. Then only its branch tells of it."""
    # Before git 2.31, for-each-ref cannot pick a trailer by its key.
    fields = "%(refname:lstrip=2)%00%(trailers:only,unfold)%00"
    listing = git("for-each-ref", f"--format={fields}", "refs/heads").split("\0")
    gone = [
        (run, name.strip())
        for name, trailers in zip(listing[:-1:2], listing[1::2], strict=True)
        for run in re.findall(rf"^{RUN_TRAILER}: (\S+)", trailers, re.MULTILINE)
        if name.strip() != onto and not store.get(run)
    ]
    if not gone:
        return
    run, branch = max(gone)
    if found and found.id > run:
        return
    advice = f"To land its branch: {invocation('land')} --branch {shlex.quote(branch)}"
    if has_commit_of(git, run, "HEAD"):
        advice = "It has landed"
    if found:
        advice += f". To land an earlier run: {invocation('land')} --run {found.id}"
    raise MamError(f"The latest approved run, {run}, has been cleaned up. {advice}")


def _refuse_if_another_waits(latest: RunState, earlier: Iterable[RunState]) -> None:
    if waiting := next(filter(awaits_landing, earlier), None):
        raise MamError(
            f"The latest approved run, {latest.id}, has landed on {latest.delivery.branch}, and "
            f"run {waiting.id} has not landed. Say which one you mean, with --run."
        )


def _can_land(state: RunState) -> bool:
    if state.end.outcome is Outcome.DISCARDED:
        return False
    if state.place is Place.COPY:
        return state.end.outcome is Outcome.UNLANDED or (
            _has_been_approved(state) and state.delivery.merged is None
        )
    return bool(state.branch) and _has_been_approved(state)


def _has_been_approved(state: RunState) -> bool:
    """Also one that was stopped while its creator worked on a conflict."""
    was_sent_back = any(each.cause in LANDING_CAUSES for each in state.rounds)
    if was_sent_back and state.end.outcome not in (Outcome.REJECTED, Outcome.STALLED):
        return True
    return bool(state.round and state.round.outcome is RoundOutcome.APPROVED)


def _offer(git: Git, name: str, onto: str) -> Offer:
    commit = git.resolve(f"refs/heads/{name}") or git.resolve(f"{name}^{{commit}}")
    if not commit:
        raise MamError(
            f"--branch '{one_line(name)}' names no commit, so nothing was landed. "
            "`git branch -a` lists the branches; fetch it if it is missing."
        )
    output = git.attempt("merge-base", commit, f"refs/heads/{onto}")
    if output.status != 0:
        raise MamError(
            f"'{name}' shares no history with {onto}, so nothing was landed. "
            "In a shallow clone, run `git fetch --unshallow`."
        )
    return Offer(f"{name} {os.getpid()}", output.text.strip(), commit)


def _show_result(out: Console, name: str, answer: Answer, is_news: bool) -> BranchResult:
    if answer.kind == "landed":
        said = "landed as" if is_news else "nothing to land, since your branch already has"
        out.say(f"{name}: {said} {answer.commit[:7]}")
        return BranchResult(name, "landed", answer.commit, "")
    if answer.kind == "empty":
        out.say(f"{name}: {answer.reason}")
        return BranchResult(name, "landed", None, answer.reason)
    ending = answer.output.splitlines()[-20:]
    out.say("\n    ".join([f"{name}: not landed: {answer.reason}", *ending]))
    outcome = Outcome.UNLANDED if answer.kind == "held" else Outcome.REJECTED
    return BranchResult(name, str(outcome), None, answer.reason)
