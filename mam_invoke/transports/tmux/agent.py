"""A tmux session as an agent of the engine."""

from contextlib import AbstractContextManager

from mam_invoke.journal import locks
from mam_invoke.protocol.reach import EVERYTHING, ONLY_READS
from mam_invoke.transports.interface import Assignment, TurnListener
from mam_invoke.transports.tmux.exchange import TmuxExchange
from mam_invoke.transports.tmux.screen_reader import ScreenReader
from mam_invoke.transports.tmux.sessions import Session


class TmuxAgent:
    headless = False
    permissions = ""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.name = session.name
        self.profile_name = session.profile.name
        self.identity = session.identity
        self.attach_command = session.attach_command
        self.reach = ONLY_READS if session.profile.launch else EVERYTHING
        self._reader = ScreenReader(session)

    def reserve(self, holder: str) -> AbstractContextManager[None]:
        return locks.hold_session(self.session.pane.socket, self.name, holder)

    def start(self, assignment: Assignment, listener: TurnListener) -> TmuxExchange:
        return TmuxExchange(self._reader, assignment, listener)
