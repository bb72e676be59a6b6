"""The ways in which a step stops a run early, other than an error."""

from mam_invoke.journal.words import Outcome, PausedFor


class Stopped(Exception):
    """The run ends with this outcome, and can be resumed."""

    def __init__(self, outcome: Outcome, reason: str, paused_for: PausedFor | None = None) -> None:
        super().__init__(reason)
        self.outcome = outcome
        self.paused_for = paused_for


class CannotWork(Exception):
    """Found before any turn. The run fails with the exit code of a refusal."""


class Blocked(Exception):
    """An agent needs the user. `state.question` says what for."""


class TeamChanged(Exception):
    """A fallback has taken over, so the step begins again with the new names."""
