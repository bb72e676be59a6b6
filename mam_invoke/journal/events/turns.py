"""Events of one turn."""

from typing import Any

from mam_invoke.journal.events.event import Event
from mam_invoke.journal.state import RunState
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.usage import Usage
from mam_invoke.journal.words import Role, TurnKind
from mam_invoke.protocol.flaw import Flaw


class TurnEvent(Event, kw_only=True):
    turn: str


def role_for(state: RunState, kind: TurnKind) -> Role:
    """The seat that takes a turn of this kind."""
    if kind in (TurnKind.PLAN, TurnKind.REVISE):
        return Role.PLANNER
    if kind.gives_verdict and state.reviewers:
        return Role.REVIEWER
    return Role.CREATOR


class TurnOpened(TurnEvent, kw_only=True):
    key: str
    kind: TurnKind
    round: int
    session: str
    agent: str
    folder: str
    attach: str
    copy: str = ""

    def apply(self, state: RunState) -> None:
        turn = Turn(
            id=self.turn,
            key=self.key,
            kind=self.kind,
            round=self.round,
            session=self.session,
            role=role_for(state, self.kind),
            agent=self.agent,
            folder=self.folder,
            attach=self.attach,
            copy=self.copy,
            opened_at=self.at,
            guidance_carried=len(state.user.guidance),
        )
        state.turns[turn.id] = turn
        state.turns_by_key.setdefault(turn.key, []).append(turn)
        if turn.kind.gives_verdict or turn.kind is TurnKind.REBUT:
            state.rounds[-1].awaiting = turn.kind


class TurnDelivered(TurnEvent, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.turns[self.turn].delivered_at = self.at


class TurnWaiting(TurnEvent, kw_only=True):
    reason: str
    detail: str

    def apply(self, state: RunState) -> None:
        state.turns[self.turn].set_hold(self.at, self.reason, self.detail)


class TurnWorking(TurnEvent, kw_only=True):
    def apply(self, state: RunState) -> None:
        state.turns[self.turn].set_hold(self.at)


class TurnReminded(TurnEvent, kw_only=True):
    """The agent was given the turn's line again."""


class TurnActivity(TurnEvent, kw_only=True):
    activity: str

    def apply(self, state: RunState) -> None:
        state.turns[self.turn].activity = self.activity


class TurnRemembered(TurnEvent, kw_only=True):
    memory: dict[str, Any]

    def apply(self, state: RunState) -> None:
        turn = state.turns[self.turn]
        state.team.memory[turn.role, turn.session] = self.memory


class TurnReplied(TurnEvent, kw_only=True):
    text: str
    problem: str
    verdict: str | None
    gist: list[str]
    flaw: Flaw | None = None  # 0.1.0 stored only `problem`
    question: str | None = None
    usage: Usage | None = None

    def apply(self, state: RunState) -> None:
        turn = state.turns[self.turn]
        turn.reply = self.text
        turn.flaw = self.flaw or (Flaw.UNUSABLE if self.problem else None)
        turn.problem = self.problem
        turn.verdict = self.verdict
        turn.gist = self.gist
        turn.usage = self.usage or turn.usage
        turn.question = self.question
        # What the user has said since the request may be the answer, so then it is asked again.
        is_up_to_date = turn.guidance_carried == len(state.user.guidance)
        turn.question_is_open = bool(self.question) and is_up_to_date
        turn.end(self.at)


class TurnAbandoned(TurnEvent, kw_only=True):
    why: str
    usage: Usage | None = None

    def apply(self, state: RunState) -> None:
        turn = state.turns[self.turn]
        turn.usage = self.usage
        turn.end(self.at)
