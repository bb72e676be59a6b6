"""The one place where approval is decided: a pure function of the state."""

from collections.abc import Collection
from typing import NamedTuple

from mam_invoke.journal.round import Round
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import TurnKind
from mam_invoke.protocol.finding import Fate
from mam_invoke.protocol.verdicts import PASS
from mam_invoke.system.enums import Word
from mam_invoke.system.text import counted, listed, one_line


class Kind(Word):
    QUESTION = "question"
    UNBUILT = "unbuilt"
    UNCHECKED = "unchecked"
    FAILED_CHECK = "failed_check"
    CHANGED = "changed"
    EMPTY = "empty"
    FINDINGS = "findings"
    VERDICT = "verdict"
    GUIDANCE = "guidance"


class Obstacle(NamedTuple):
    kind: Kind
    text: str  # a clause, such as "2 findings still open"


def obstacles(state: RunState, inbox: Collection[str] = ()) -> list[Obstacle]:
    """What stands between the latest round and approval. With none, it is approved.

    `inbox` holds the user's messages that the journal does not have yet.
    """
    found = []
    if state.blocked_turns:
        asking = listed([turn.session for turn in state.blocked_turns])
        found.append(Obstacle(Kind.QUESTION, f"{asking} needs an answer from you"))
    found += _in_the_files(state.round, state.options.check)
    is_reviewable = not found
    if state.open_findings:
        count = counted(len(state.open_findings), "finding")
        found.append(Obstacle(Kind.FINDINGS, f"{count} still open"))
    if is_reviewable:
        found += _in_the_verdicts(state)
        if needs_a_change(state) and not state.rounds[-1].changes:
            found.append(Obstacle(Kind.EMPTY, "no change, and no reviewer but its creator"))
    if unread := len(unread_guidance(state)) + len(inbox):
        found.append(Obstacle(Kind.GUIDANCE, f"{counted(unread, 'message')} of yours still unread"))
    return found


def needs_a_change(state: RunState) -> bool:
    """When a commit was asked for, a creator cannot decide alone that there is nothing to do."""
    return state.self_review and bool(state.options.commit or state.branch)


def overruled(state: RunState) -> list[str]:
    """The reviewers whose objection to the latest files the user has dismissed."""
    verdicts = state.round.verdicts if state.round else {}
    dismissed = {finding.owner for finding in state.findings_that_are(Fate.DISMISSED)}
    objecting = {finding.owner for finding in state.open_findings}
    return [
        judge
        for judge in state.judges
        if verdicts.get(judge, PASS) != PASS and judge in dismissed - objecting
    ]


def unread_guidance(state: RunState) -> list[str]:
    """The names of the user's messages that nobody has had the chance to act on.

    A message is read once the creator has worked with it, or every reviewer has reviewed with it.
    An answer is read once those who asked have it.
    """
    if not state.user.guidance:
        return []
    by_creator = 0
    by_reviewer: dict[str, int] = {}
    by_step: dict[str, int] = {}
    for turn in state.turns.values():
        if not turn.answered:
            continue
        by_step[turn.key] = turn.guidance_carried
        if turn.kind in (TurnKind.BUILD, TurnKind.FIX):
            by_creator = turn.guidance_carried
        elif turn.kind is TurnKind.REVIEW:
            by_reviewer[turn.session] = turn.guidance_carried
    by_reviewers = min((by_reviewer.get(judge, 0) for judge in state.judges), default=0)
    unread = []
    for position, name in enumerate(state.user.guidance):
        askers = [by_step.get(state.turns[id_].key, 0) for id_ in state.user.answers.get(name, ())]
        if position >= max(by_creator, by_reviewers, min(askers, default=0)):
            unread.append(name)
    return unread


def _in_the_files(round_: Round | None, commands: Collection[str]) -> list[Obstacle]:
    if not round_ or round_.report is None:
        return [Obstacle(Kind.UNBUILT, "the creator has not finished its work")]
    if failed := round_.failed_check:
        text = f"the check `{one_line(failed.command, 80)}` {failed.status}"
        return [Obstacle(Kind.FAILED_CHECK, text)]
    passed = {check.command for check in round_.checks}
    if round_.checked_with is None or not passed.issuperset(commands):
        return [Obstacle(Kind.UNCHECKED, "these files have not been checked and reviewed")]
    if round_.changed:
        return [Obstacle(Kind.CHANGED, "the creator changed files after the review began")]
    return []


def _in_the_verdicts(state: RunState) -> list[Obstacle]:
    verdicts = state.rounds[-1].verdicts
    explained = {*overruled(state), *(finding.owner for finding in state.open_findings)}
    silent = [judge for judge in state.judges if judge not in verdicts]
    against = [
        judge
        for judge in state.judges
        if verdicts.get(judge, PASS) != PASS and judge not in explained
    ]
    found = []
    if silent or not state.judges:
        found.append(Obstacle(Kind.VERDICT, f"no verdict on these files from {listed(silent)}"))
    if against:
        found.append(Obstacle(Kind.VERDICT, f"not passed by {listed(against)}"))
    return found


def why_approved(state: RunState) -> str:
    round_, set_aside = state.rounds[-1], overruled(state)
    passing = listed([judge for judge in state.judges if judge not in set_aside])
    if passing and state.self_review:
        passing = "its own creator (self-review)"
    when = f"in round {round_.number}"
    if round_.checks:
        when += f", after {counted(len(round_.checks), 'passing check')}"
    if round_.tree and not round_.changes:
        when += ", with no change"
    if not set_aside:
        return f"Passed by {passing} {when}."
    if not passing:
        return f"Approved {when}, as you overruled {listed(set_aside)}."
    return f"Passed by {passing} {when}. You overruled {listed(set_aside)}."
