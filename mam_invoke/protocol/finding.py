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


@dataclass(frozen=True)
class FindingTest:
    """The file that a reviewer names to show a finding."""

    path: str  # in the change, from the top of the repository
    written_as: str  # the same, unless another test had that name
    mode: str
    blob: str
    replaces: str | None  # the blob of the reviewer's earlier test there
    source: str  # its start
    check: str  # the one that is run with its path; empty when all are run as they are
    selector: str  # as `::name`
    command: str = ""  # for people
    shown: bool = False  # it failed on the reviewed tree, where the checks passed without it
    fails: bool = False  # it was shown, and has not passed since
    doubt: str = ""  # why it was not shown
    status: str = ""  # of its latest failure
    output: str = ""

    def may_include(self, other: "FindingTest") -> bool:
        """Whether to run this one may be to run the other."""
        is_same_file = (self.path, self.blob) == (other.path, other.blob)
        return is_same_file and self.selector in ("", other.selector)

    def as_dict(self) -> dict[str, Any]:
        return {"path": self.path, "command": self.command, "fails": self.fails}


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
    test: FindingTest | None = None
    is_disputed: bool = False  # in a fix, and its owner has not upheld it since

    @property
    def is_shown(self) -> bool:
        return bool(self.test and self.test.shown)

    @property
    def place(self) -> str:
        """As src/a.py:12; empty when it has none."""
        if self.path and self.line:
            return f"{self.path}:{self.line}"
        return self.path or ""

    def as_dict(self) -> dict[str, Any]:
        """As the result's JSON has it."""
        fields = {name: getattr(self, name) for name in ("id", "reviewer", "text", "path", "line")}
        return {**fields, "test": self.test.as_dict() if self.test else None}

    def __getitem__(self, name: str) -> Any:
        return self.as_dict()[name]
