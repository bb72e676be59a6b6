"""The parts of a request that every kind of turn gets."""

import re
from typing import Any

from mam_invoke.checkouts import old_code
from mam_invoke.checks.command import as_typed
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import copies, instructions
from mam_invoke.git.checkout import Checkout
from mam_invoke.journal.round import Check
from mam_invoke.journal.state import RunState
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.words import TurnKind
from mam_invoke.protocol.finding import Fate, Finding
from mam_invoke.protocol.reach import ONLY_READS
from mam_invoke.protocol.requests import FailedCheck, LastTry
from mam_invoke.protocol.reviews import words_in_question
from mam_invoke.transports.interface import Agent

_ACTS_ON_FINDINGS = (TurnKind.FIX, TurnKind.REBUT, TurnKind.REVISE)


def common_fields(run: Run, kind: TurnKind, session: str) -> dict[str, Any]:
    state, options = run.state, run.options
    is_last_round = len(state.rounds) >= state.round_limit
    return {
        "kind": str(kind),
        "round": max(len(state.rounds), 1),
        "session": session,
        "task": state.task,
        "plan": state.plan.text,
        "plan_form": run.job.plan_form.rules if run.job.plan_form else "",
        "max_loop": state.round_limit,
        "checks": [as_typed(check) for check in options.check],
        "baseline_failure": failed_check(
            run, state.checks.latest_failure and state.checks.red_at_start
        ),
        "user_files": state.user_files,
        "own_checkout": run.in_checkout,
        "warnings_for_creator": [*state.leftover_notes, *state.own_work_notes],
        "protected": options.protect,
        "prove": options.prove,
        "fixes_review": state.began_as_review,
        "dismissed": state.findings_that_are(Fate.DISMISSED),
        "notes": _notes(state, kind),
        "has_earlier_commit": state.delivery.last_commit is not None,
        "last_round": is_last_round,
        "can_replan": bool(state.planner and state.plan.text) and not is_last_round,
        "rules": options.rules or "",
        "focus": options.focus.get(session, "") if kind.gives_verdict else "",
        "guidance": [_guidance(state, name) for name in state.user.guidance],
    }


def seat_fields(run: Run, kind: TurnKind, agent: Agent, copy: Checkout | None) -> dict[str, Any]:
    """Where the agent works, and what it can do there."""
    is_read_only = not (copies.runs_tests(run) or agent.reach.runs_anything)
    return {
        "workdir": str((copy or run.checkout).root),
        "reach": ONLY_READS if is_read_only else agent.reach,
        "own_copy": copy is not None,
        "old_code": old_code.command_in(copy) if copy else "",
        "held_back": [change.path for change in instructions.changed(run)] if copy else [],
        "takes_tests": kind.gives_verdict and copies.runs_tests(run),
        "test_patterns": run.options.tests,
    }


def second_ask(run: Run, last: Turn | None) -> dict[str, Any]:
    if not (last and last.flaw):
        return {}
    path = str(run.turn_folder(last) / "reply.md")
    words = words_in_question(str(last.reply), last.flaw)
    return {"asked_again": last.problem, "last_try": LastTry(last.flaw, path, words)}


def failed_check(run: Run, check: Check | None) -> FailedCheck | None:
    if not check:
        return None
    log = run.path_for_agents(check.log)
    return FailedCheck(check.command, check.status, check.excerpt, str(log))


def _notes(state: RunState, kind: TurnKind) -> list[Finding]:
    """Reviewers judge apart, so they get only the notes that the user has named."""
    named = re.findall(r"F\d+", " ".join(state.user.guidance.values()).upper())
    notes = state.findings_that_are(Fate.NOTE)
    return [note for note in notes if kind in _ACTS_ON_FINDINGS or note.id in named]


def _guidance(state: RunState, name: str) -> str:
    """An answer comes with its question, which the other agents have not seen."""
    askers = [state.turns[id_] for id_ in state.user.answers.get(name, ())]
    questions = [f"The {turn.role} asked: {turn.question}\n\n" for turn in askers]
    if not questions:
        return state.user.guidance[name]
    return f"{''.join(questions)}The user answers: {state.user.guidance[name]}"
