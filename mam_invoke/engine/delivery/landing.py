"""Bringing a run's commit onto a branch. A conflict or a failure goes back to its creator."""

from typing import NoReturn

from mam_invoke.checkouts.local_files import INCLUDE_FILE
from mam_invoke.engine import approval, people
from mam_invoke.engine.delivery import landing_checks, moving, refusals
from mam_invoke.engine.run import Run
from mam_invoke.journal.events.commits import Landed, LandingSkipped, LandingStarted
from mam_invoke.journal.words import LANDING_CAUSES, Outcome, RoundCause
from mam_invoke.landing import commits, merges
from mam_invoke.landing.merge_queue import Answer, Offer
from mam_invoke.landing.tickets import WaitingLine
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation

MOST_ROUNDS = 5


def line_of(run: Run) -> WaitingLine | None:
    """Where its change is to wait. None if it is not to land, or has no branch to land on."""
    branch = run.job.land_on or run.state.landing_branch
    if not (branch and run.options.land):
        return None
    return landing_checks.line_for(run.repository, branch, run.options)


def land(run: Run, line: WaitingLine | None) -> None:
    state = run.state
    commit = state.delivery.commit or next(reversed(state.delivery.earlier_commits), None)
    if not (run.options.land and commit) or _has_landed(run):
        return
    if not line:
        _give_up(run, "the run did not start from a branch. Switch to the one to land it on")
    branch = line.branch
    run.enter("land")
    if branch != state.delivery.branch or state.delivery.landed:
        run.record(LandingStarted(branch=branch))
    check = landing_checks.Checker(
        run.repository, run.options, run.job.task_commands, run.stored.folder, run.warn
    )
    offer = _offer(run, commit)
    while not approval.unread_guidance(state):
        (answer,) = line.land([offer], check, run.warn, lambda: not _has_mail(run), run.resolving)
        if not answer:
            people.read_inbox(run)
        elif answer.kind == "landed":
            run.record(Landed(commit=answer.commit, branch=branch))
            break
        elif answer.kind == "empty":
            run.warn(f"Nothing was landed, since {answer.reason}")
            run.record(LandingSkipped())
            break
        elif answer.kind == "held":
            _give_up(run, answer.reason)
        else:
            _send_back(run, offer, answer)
            return
    run.resolving.close()


def refuse_if_undone(run: Run) -> None:
    """A run must not report a landing that the user has reset or reverted since."""
    state, branch = run.state, run.state.delivery.branch
    tip = _has_landed(run) and run.repository.git.resolve(f"refs/heads/{branch}")
    if not tip:
        return
    git = run.store.git()
    merge = merges.merge(git, str(state.base), tip, str(run.round.tree))
    has_commit = commits.has_commit_of(git, state.id, tip)
    # With its commit there, a conflict comes from later work on the same lines.
    if has_commit if merge.conflicts else merge.tree == git.tree_of(tip):
        return
    step = f"To see it: {invocation('diff')}"
    if not (has_commit or merge.conflicts):
        step = f"To land it again: {invocation('land')}"
    raise MamError(
        f"{branch} no longer holds the change of run {state.id} as it was approved. "
        f"{step} --run {state.id}"
    )


def _has_landed(run: Run) -> bool:
    """`mam.land` may ask for another branch, or for one that the user has reset since."""
    state, wanted = run.state, run.job.land_on
    if not (state.delivery.landed and wanted):
        return bool(state.delivery.landed)
    if wanted != state.delivery.branch:
        return False
    git, ref = run.repository.git, f"refs/heads/{wanted}"
    if not state.delivery.earlier_commits:
        return commits.has_commit_of(git, state.id, ref)
    return git.is_ancestor(state.delivery.landed, ref)


def _offer(run: Run, commit: str) -> Offer:
    state = run.state
    # Its checks saw only the snapshot, but for files that no commit holds: copied ones, which the
    # creator may have edited, and what --setup made of the code before the change.
    has_other_files = run.options.setup or (run.users_top / INCLUDE_FILE).exists()
    has_failed = any(each.cause is RoundCause.COMBINATION for each in state.rounds)
    passed = None if has_other_files or has_failed or run.round.blind_spots else run.round.tree
    return Offer(state.id, str(state.delivery.fork), commit, passed, str(run.checkout.tree))


def _has_mail(run: Run) -> bool:
    return bool(run.stored.unread_guidance(run.state))


def _send_back(run: Run, offer: Offer, answer: Answer) -> None:
    state, git, tip = run.state, run.repository.git, answer.commit
    needs_creator = not answer.only_rewrote
    if needs_creator and not refusals.can_ask_creator(state):
        _give_up(run, answer.reason)
    if needs_creator and _is_same_failure(run, tip):
        _give_up(run, f"{answer.reason}, and the creator's fix changed nothing")
    if refusals.times_sent_back(state, LANDING_CAUSES) >= MOST_ROUNDS:
        _give_up(run, f"after {MOST_ROUNDS} tries, {answer.reason}")
    if git.resolve(f"refs/heads/{state.branch}") != offer.commit:
        _give_up(run, f"{answer.reason}, and its branch has commits that are not the run's")
    base = merges.progress(git, offer.base, offer.commit, tip).base
    merge = merges.merge(run.store.git(), base, tip, offer.commit, to_resolve=True)
    branch = state.delivery.branch
    text = (
        f"The change was approved, but could not land on {branch}. The work folder now holds the "
        f"latest {branch}, with the change on top of it, uncommitted."
    )
    if merge.conflicts:
        moving.move_onto(run, tip, merge, RoundCause.CONFLICT, text, needs_creator)
    else:
        text += f" {_of_combination(answer)}"
        moving.move_onto(run, tip, merge, RoundCause.COMBINATION, text, needs_creator)
    moving.finish(run)


def _is_same_failure(run: Run, tip: str) -> bool:
    move = run.state.delivery.move
    has_failed_before = refusals.times_sent_back(run.state, [RoundCause.COMBINATION])
    if not (move and move.creator_turn and has_failed_before):
        return False
    return (move.onto, move.files) == (tip, run.round.tree)


def _of_combination(answer: Answer) -> str:
    if answer.only_rewrote:
        return f"When {answer.reason}."
    return (
        f"In a fresh checkout, {answer.reason}.\n\n{answer.output}\n\n"
        "Make the change work together with what is on the branch, without undoing that."
    )


def _give_up(run: Run, why: str) -> NoReturn:
    text = f"It is committed on {run.state.branch}, but not landed: {why}"
    refusals.give_up(run, Outcome.UNLANDED, text)
