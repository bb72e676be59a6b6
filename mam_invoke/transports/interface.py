"""What the engine needs of any way to reach an agent: start a turn, take it up, poll, cancel."""

import select
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import msgspec

from mam_invoke.git.checkout import Checkout
from mam_invoke.journal.usage import Usage
from mam_invoke.protocol.reach import Reach
from mam_invoke.protocol.replies import ReplyFile
from mam_invoke.system.errors import MamError


class AgentDied(MamError):
    """Whatever it had half written must not be used."""


class Timeouts(NamedTuple):
    turn: float
    wait: float


class Hold(NamedTuple):
    """Why an agent cannot go on. Such time counts towards --wait-timeout."""

    reason: str  # a key of NEEDS_USER or PASSES_BY_ITSELF
    detail: str = ""
    stopped: bool = False  # it will not go on by itself, so a fallback may take its place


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


class Exchange(Protocol):
    """A turn under way. Once it is done with no failure, its reply file is final."""

    done: bool
    failure: MamError | None
    usage: Usage | None

    @property
    def transport(self) -> "Transport": ...

    def finish_delivery(self) -> None:
        """The run is about to stop: leave nothing half sent."""

    def cancel(self) -> None:
        """End whatever was started for the turn. A later process can still take it up."""


class Transport(Protocol):
    def __call__(self, exchanges: Sequence[Any], /) -> Pause:
        """Move all of this transport's exchanges on, without waiting."""


class Agent(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def profile_name(self) -> str: ...

    @property
    def identity(self) -> str:
        """A turn is taken up only by an agent with the identity that it was opened for."""

    @property
    def attach_command(self) -> str:
        """How the user can look at it."""

    @property
    def headless(self) -> bool:
        """Whether the loop starts it for each turn, with a conversation for each role."""

    @property
    def permissions(self) -> str:
        """What it may do, in words for the user; empty when we did not set that."""

    @property
    def reach(self) -> Reach:
        """What it can do as a reviewer, as far as we know."""

    def reserve(self, holder: str) -> AbstractContextManager[None]:
        """Keep other runs from using it."""

    def start(self, assignment: Assignment, listener: TurnListener) -> Exchange: ...

    def take_up(self, assignment: Assignment, listener: TurnListener) -> Exchange:
        """Go on with a turn that was opened earlier, however far it got."""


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
