"""A gate is given the start tree and a tree, and gives a result and evidence for reviewers."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from mam_invoke.git.checkout import Checkout
from mam_invoke.git.repository import Repository
from mam_invoke.git.workspace import Workspace
from mam_invoke.system import keys

# How a shell says that a command cannot be run, or that there is none of that name.
NEVER_STARTED = (126, 127)
_MOST_LINES = 100


class Candidate(NamedTuple):
    """The files to judge. Outside git there is no workspace, and there are no trees."""

    checkout: Checkout
    workspace: Workspace | None
    start: str | None  # the tree that the change is measured from
    tree: str | None  # what the checkout holds now
    run: str = ""  # its id
    base: str | None = None  # `start` as diffs now see it, with the user's later work
    scratch: Callable[[str], AbstractContextManager[Checkout]] | None = None  # checks a tree out
    repository: Repository | None = None  # where the user typed the command


class GateResult(NamedTuple):
    passed: bool
    status: str  # "exited with 1", to follow "It"
    seconds: float = 0.0
    excerpt: str = ""  # why it failed, for the creator
    evidence: Sequence[str] = ()  # for the reviewers
    warnings: Sequence[str] = ()  # for the user
    exit_code: int | None = None  # of a command that ended by itself


def failed(status: str, advice: str, lines: Sequence[str] = (), warning: str = "") -> GateResult:
    excerpt = "\n".join([advice, *lines[:_MOST_LINES]])
    return GateResult(False, status, excerpt=excerpt, warnings=[warning] if warning else [])


class Gate(Protocol):
    @property
    def name(self) -> str:
        """As the user asked for it. A round is checked again when the names change."""

    def run(self, candidate: Candidate, log: Path) -> GateResult: ...


class Gates(NamedTuple):
    commands: Sequence[Gate]  # they may change files, so they run until one pass changes none
    on_tree: Sequence[Gate]  # these then judge that tree, and change nothing

    @property
    def names(self) -> list[str]:
        """As the journal has them."""
        return [keys.masked(gate.name) for gate in (*self.commands, *self.on_tree)]
