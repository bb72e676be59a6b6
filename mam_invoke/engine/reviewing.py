"""The second half of a round: review, rebuttal, and the round's outcome."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from mam_invoke.engine import approval, file_changes, people, rounds
from mam_invoke.engine.asking import evidence
from mam_invoke.engine.asking.turns import ask, ask_all
from mam_invoke.engine.checking import round_gates
from mam_invoke.engine.judging import weigh
from mam_invoke.engine.review_watch import Watch
from mam_invoke.engine.run import Run
from mam_invoke.engine.showing import copies, shown
from mam_invoke.engine.under_way import Step
from mam_invoke.journal.events.review import Built, Rebutted, RoundEnded
from mam_invoke.journal.words import RoundCause, RoundOutcome, TurnKind
from mam_invoke.protocol.tags import read_rebuttals, without_commit_message
from mam_invoke.system.errors import MamError


def review(run: Run) -> None:
    round_ = rounds.current_round(run)
    if round_.report is None:
        run.record(Built(report=""))
    copies.prepare(run)
    round_gates.check(run)
    if round_.outcome:
        return
    run.enter("review")
    if round_.awaiting is TurnKind.REBUT:
        _rebut(run)  # first, or a reviewer who joins now would hide what the creator changed
    if not round_.changed:
        _first_opinions(run)
    while not round_.changed:
        if round_.disputed:
            _rejudge(run)
        elif _may_rebut(run):
            _rebut(run)
        else:
            break
    shown.write_patch(run)
    people.read_inbox(run)
    run.record(RoundEnded(outcome=_outcome(run)))


def _outcome(run: Run) -> RoundOutcome:
    kinds = {obstacle.kind for obstacle in approval.obstacles(run.state)}
    if not kinds:
        return RoundOutcome.APPROVED
    if approval.Kind.CHANGED in kinds:
        return RoundOutcome.CHANGED
    if kinds == {approval.Kind.GUIDANCE}:
        return RoundOutcome.GUIDED
    return RoundOutcome.REJECTED


def _may_rebut(run: Run) -> bool:
    state, round_ = run.state, run.round
    has_opponent = state.creator and round_.report and not state.self_review
    has_turns_left = round_.rebuttals < run.options.max_rebut and not round_.conceded
    all_are_shown = all(each.test and each.test.fails for each in state.open_findings)
    can_dispute_in_fix = all_are_shown and len(state.rounds) < state.round_limit
    return bool(has_opponent and has_turns_left and state.open_findings and not can_dispute_in_fix)


def _step(run: Run, kind: TurnKind, session: str, details: Any, *key_parts: object) -> Step:
    key = "/".join(map(str, (f"{run.round.number}.{run.round.attempt}", kind, *key_parts)))
    return Step(key, kind, session, details)


def _first_opinions(run: Run) -> None:
    state, round_ = run.state, run.round
    pending = [judge for judge in state.judges if judge not in round_.verdicts]
    if not pending:
        return
    # This reads git's whole index, so a round that fails its checks goes without.
    hidden = run.workspace.hidden_from_git() if run.in_git else []
    for warning in hidden:
        run.warn(warning)

    @cache
    def details() -> dict[str, Any]:
        # The user's guidance already says why there is such a round.
        is_users_round = round_.cause in (RoundCause.GUIDANCE, RoundCause.FOLLOW_UP)
        diff = evidence.whole_change(run)
        return {
            "report": without_commit_message(round_.report or ""),
            "reports": evidence.reports(run),
            "commit_messages": evidence.commit_messages(run),
            "diff": diff,
            "since_review": evidence.since_last_review(run, diff),
            "findings": state.open_findings,
            "blind_spots": [*round_.blind_spots, *hidden],
            "evidence": round_.evidence,
            "sent_back": "" if is_users_round else round_.sent_back,
            "self_review": state.self_review,
        }

    _judge(run, [_step(run, TurnKind.REVIEW, judge, details, judge) for judge in pending])


def _rebut(run: Run) -> None:
    state, round_ = run.state, run.round
    details = {"diff": evidence.files_of(run, round_), "findings": state.open_findings}
    step = _step(run, TurnKind.REBUT, str(state.creator), details.copy, round_.rebuttals)
    reasons = read_rebuttals(ask(run, step))
    disputes = {f.id: reasons[f.id] for f in state.open_findings if f.id in reasons}
    run.record(Rebutted(disputes=disputes, changed=run.tree_now() != round_.seen))


def _rejudge(run: Run) -> None:
    state, round_ = run.state, run.round
    disputed = set(round_.disputed)

    def details(judge: str) -> dict[str, Any]:
        own = [finding for finding in state.open_findings if finding.owner == judge]
        return {
            "diff": evidence.whole_change(run),
            "findings": [f for f in own if f.id in disputed],
            "undisputed": [f for f in own if f.id not in disputed],
        }

    owners = {state.findings[id_].owner for id_ in round_.disputed}
    steps = [
        _step(run, TurnKind.REJUDGE, judge, partial(details, judge), round_.rebuttals, judge)
        for judge in state.judges
        if judge in owners
    ]
    _judge(run, steps)


def _judge(run: Run, steps: Sequence[Step]) -> None:
    try:
        turns = ask_all(run, steps, None if run.state.self_review else Watch(run))
    except MamError:
        if not run.state.self_review:
            file_changes.verify(run)  # lost work is the more urgent news
        raise
    judged = weigh(run.state, turns, [str(run.checkout.root), str(run.repository.root)])
    if run.state.self_review:
        judged.seen = run.tree_now()
        judged.changed = judged.seen != run.round.tree
    else:
        judged.seen, judged.unreviewed = file_changes.verify(run)
    shown.try_tests(run, judged)
    run.record(judged)
