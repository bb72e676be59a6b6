"""What a script can have the model do. A script yields these, and is sent each tool's result."""

import threading
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Read:
    path: Path


@dataclass
class Write:
    path: Path
    text: str


@dataclass
class Delete:
    path: Path


@dataclass
class Move:
    path: Path
    to: Path


@dataclass
class Use:
    """Call a tool by its name, whether or not the CLI offers it."""

    tool: str
    arguments: dict = field(default_factory=dict)


@dataclass
class Shell:
    command: str
    # Codex asks the user only when the model wants to leave the sandbox.
    outside_sandbox: bool = False


@dataclass
class Say:
    """Answer in words, which ends the agent's turn."""

    text: str


@dataclass
class Refuse:
    """Answer with an HTTP error."""

    status: int
    # A spent quota, as opposed to a rate limit that the CLI would retry for minutes.
    final: bool = True


@dataclass
class Hold:
    """Keep the CLI waiting for its answer until the test sets `released`."""

    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)
