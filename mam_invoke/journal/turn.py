"""One request to one agent, as the journal knows it."""

import msgspec

from mam_invoke.journal.usage import Usage
from mam_invoke.journal.words import Role, TurnKind
from mam_invoke.protocol.flaw import Flaw

# Why a turn is held up. The first kind ends only when the user acts.
NEEDS_USER = {
    "dialog": "it shows a dialog",
    "draft": "unsent text is in its input box",
    "screen": "it shows no input box",
    "locked": "its pane's input is switched off",
    "suspended": "it is suspended",
    "idle": "it has stopped without a reply",
    "deaf": "it does not take what is typed",
}
PASSES_BY_ITSELF = {"busy": "busy with something else", "limit": "waiting on a limit"}


class Turn(msgspec.Struct):
    id: str
    key: str  # the step that it answers; a step is asked again only if no turn has answered it
    kind: TurnKind
    round: int
    session: str  # the agent's name
    role: Role
    agent: str  # the identity of the agent that it went to
    folder: str  # within the run's folder
    attach: str
    opened_at: float
    guidance_carried: int  # how many of the user's messages its request holds
    copy: str = ""  # the work folder, for a reviewer that has a copy of its own
    delivered_at: float | None = None
    ended_at: float | None = None
    waiting: str = ""  # the reason of a hold
    waiting_detail: str = ""
    holds: list[tuple[float, str]] = []  # each change of `waiting`
    activity: str = ""  # what a headless agent last did
    reply: str | None = None
    flaw: Flaw | None = None  # why the reply is of no use
    problem: str = ""  # the same in words
    question: str | None = None  # what it needs from the user
    question_is_open: bool = False  # until the user has answered, or resumed
    verdict: str | None = None
    gist: list[str] = []  # a review's findings, a line each
    usage: Usage | None = None
    counts_as_try: bool = True  # not once the user has resumed the failure that it caused

    @property
    def is_open(self) -> bool:
        return self.ended_at is None

    @property
    def answered(self) -> bool:
        return self.reply is not None and not self.flaw and not self.question

    def end(self, at: float) -> None:
        self.ended_at = at
        self.waiting = ""

    def set_hold(self, at: float, reason: str = "", detail: str = "") -> None:
        self.waiting = reason
        self.waiting_detail = detail
        self.holds.append((at, reason))
