"""A reviewer's finding or note, from its reply to the journal, the requests and the result."""

from dataclasses import dataclass
from typing import Any

from mam_invoke.system.enums import Word


class Fate(Word):
    OPEN = "open"
    FIXED = "fixed"
    WITHDRAWN = "withdrawn"
    SUPERSEDED = "superseded"  # raised again under a new number
    NOTE = "note"
    DISMISSED = "dismissed"  # by the user


@dataclass
class Finding:
    id: str
    reviewer: str
    text: str
    fate: Fate = Fate.OPEN
    path: str | None = None
    line: int | None = None
    round: int = 0
    tree: str | None = None  # the files that it was last raised against
    owner: str = ""  # who judges it now: its reviewer, or the agent that took over
    rebuttal: str = ""
    answer: str = ""  # the owner's latest word on why it stands
    upheld: bool = False  # after a rebuttal

    @property
    def place(self) -> str:
        """As src/a.py:12; empty when it has none."""
        if self.path and self.line:
            return f"{self.path}:{self.line}"
        return self.path or ""

    def as_dict(self) -> dict[str, Any]:
        """As the result's JSON has it."""
        return {name: getattr(self, name) for name in ("id", "reviewer", "text", "path", "line")}

    def __getitem__(self, name: str) -> Any:
        return self.as_dict()[name]
