"""What the engine needs of any way to reach an agent: start a turn, poll it, cancel it."""

import select
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import msgspec

from mam_invoke.git.checkout import Checkout
from mam_invoke.journal.usage import Usage
from mam_invoke.protocol.reach import Reach
from mam_invoke.protocol.replies import ReplyFile
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import duration


class AgentDied(MamError):
    """Whatever it had half written must not be used."""


class Hold(NamedTuple):
    """Why an agent cannot go on. Such time counts towards --wait-timeout."""

    reason: str  # a key of NEEDS_USER or PASSES_BY_ITSELF
    detail: str = ""
    stopped: bool = False  # it will not go on by itself, so a fallback may take its place


class Timeouts(NamedTuple):
    turn: float
    wait: float

    def exceeded(self, worked: float, waited: float, hold: Hold | None) -> str:
        """Words for the timeout that has passed, if one has."""
        if worked > self.turn:
            return f"did not finish its turn in {duration(self.turn)} (--turn-timeout)"
        if hold and waited > self.wait:
            return f"was held up for {duration(waited)} ({hold.reason}, past --wait-timeout)"
        return ""


class Assignment(msgspec.Struct, frozen=True):
    """One turn, as its agent is given it."""

    turn: str
    request_file: Path  # in a folder of the turn's own, beside the reply
    request: str
    reply: ReplyFile
    checkout: Checkout
    timeouts: Timeouts
    own_copy: bool = False  # `checkout` is a reviewer's: it may edit there, and run the checks
    old_code: str = ""  # there, put before a check, it runs that on the code before the change
    # Settings files in the user's folder that are the change's, with their earlier text, if any.
    before_change: Mapping[Path, str | None] = {}
    fresh: bool = False  # start from an empty conversation
    taken_up: bool = False  # it was opened earlier, and goes on from however far it got
    delivered: bool = False  # an earlier process saw the agent take it
    memory: Mapping[str, Any] = {}  # what this seat last remembered


class TurnListener:
    """Told of each change that belongs in the journal. This one keeps nothing."""

    def delivered(self) -> None:
        """The agent has taken the turn."""

    def waiting(self, hold: Hold) -> None:
        """It is held up."""

    def working(self) -> None:
        """The hold is over."""

    def reminded(self) -> None:
        """It was given the turn's line again."""

    def doing(self, activity: str) -> None:
        """A few words on what it does now. Each call is a line of the journal."""

    def remember(self, memory: Mapping[str, Any]) -> None:
        """Keep JSON values for this seat's later turns, such as the id of its conversation."""

    def warn(self, text: str, advice: str = "") -> None:
        """Something that the user should know. The advice is shown only while the run goes on."""


class Pause(NamedTuple):
    """How long a transport has nothing to do, unless one of `descriptors` gets readable."""

    seconds: float
    descriptors: Sequence[int] = ()


# Moves all the exchanges of one transport on, without waiting.
Transport = Callable[[Sequence[Any]], Pause]


class Exchange:
    """A turn under way. Once it is done with no failure, its reply file is final."""

    def __init__(
        self, transport: Transport, assignment: Assignment, listener: TurnListener
    ) -> None:
        self.transport = transport
        self.done = False
        self.failure: MamError | None = None
        self.usage: Usage | None = None
        self._assignment = assignment
        self._listener = listener
        self._reply = assignment.reply
        self._delivered = assignment.delivered

    def finish_delivery(self) -> None:
        """The run is about to stop: leave nothing half sent."""

    def cancel(self) -> None:
        """End the processes that were started for the turn. It can still be taken up later."""

    def _note_delivered(self) -> None:
        if not self._delivered:
            self._delivered = True
            self._listener.delivered()


class Agent(Protocol):
    name: str
    profile_name: str
    identity: str  # a turn is taken up only by an agent with the identity that it was opened for
    attach_command: str  # how the user can look at it
    headless: bool  # the loop starts it for each turn, with a conversation for each role
    permissions: str  # what it may do, in words for the user; empty when we did not set that
    reach: Reach  # what it can do as a reviewer, as far as we know

    def reserve(self, holder: str) -> AbstractContextManager[None]:
        """Keep other runs from using it."""

    def start(self, assignment: Assignment, listener: TurnListener) -> Exchange: ...


def poll(exchanges: Iterable[Exchange]) -> None:
    """Move every exchange on, and wait a little if none has anything to do."""
    groups: dict[Transport, list[Exchange]] = {}
    for exchange in exchanges:
        groups.setdefault(exchange.transport, []).append(exchange)
    pauses = [transport(group) for transport, group in groups.items()]
    if any(exchange.done for group in groups.values() for exchange in group):
        return
    descriptors = [descriptor for pause in pauses for descriptor in pause.descriptors]
    select.select(descriptors, [], [], min(pause.seconds for pause in pauses))
