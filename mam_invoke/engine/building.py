"""The first half of a round: the creator builds or fixes, and the gates run."""

from functools import partial
from typing import Any

from mam_invoke.engine import planning, rounds
from mam_invoke.engine.asking import evidence, requests
from mam_invoke.engine.asking.turns import ask
from mam_invoke.engine.checking import round_gates
from mam_invoke.engine.delivery import committing
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import copies, holding
from mam_invoke.engine.under_way import Step
from mam_invoke.journal.events.review import Built
from mam_invoke.journal.round import Round
from mam_invoke.journal.words import TurnKind
from mam_invoke.protocol.tags import read_rebuttals, without_commit_message
from mam_invoke.protocol.verdicts import REPLAN


def build(run: Run) -> None:
    round_ = rounds.current_round(run)
    copies.prepare(run)
    if round_.report is None:
        report = _ask_creator(run)
        run.record(Built(report=report, disputes=_disputes(run, report)))
    round_gates.check(run)


def _disputes(run: Run, report: str) -> dict[str, str]:
    shown = [finding.id for finding in run.state.open_findings if finding.is_shown]
    reasons = read_rebuttals(without_commit_message(report)) if shown else {}
    return {id_: reasons[id_] for id_ in shown if id_ in reasons}


def _ask_creator(run: Run) -> str:
    state, round_ = run.state, run.round
    key, creator = f"{round_.number}/build", str(state.creator)
    if round_.number == 1:
        run.enter("build")
        return ask(run, Step(key, TurnKind.BUILD, creator, partial(_to_build, run)))
    last = state.rounds[-2]
    blames_plan = REPLAN in last.verdicts.values() and state.open_findings
    if blames_plan and state.planner and not round_.replanned:
        planning.replan(run)
    run.enter("build")
    holding.add_tests(run)
    return ask(run, Step(key, TurnKind.FIX, creator, partial(_to_fix, run, last)))


def _to_build(run: Run) -> dict[str, Any]:
    return {
        "baseline_failure": requests.failed_check(run, run.state.checks.latest_failure),
        "findings": run.state.open_findings,
        "recent_subjects": committing.recent_subjects(run),
    }


def _to_fix(run: Run, last: Round) -> dict[str, Any]:
    return {
        "report": last.report,
        "diff": evidence.files_of(run, last),
        "findings": run.state.open_findings,
        "failed_check": requests.failed_check(run, run.state.checks.latest_failure),
        "changed_under_review": last.changed,
        "sent_back": run.round.sent_back,
        "recent_subjects": committing.recent_subjects(run),
    }
