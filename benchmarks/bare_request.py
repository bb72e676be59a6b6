"""A request for the stand-in that no loop wrote, so that a baseline gives it the same work."""

import os
from pathlib import Path
from typing import NamedTuple

# About the length of the requests that the loop writes while planning.
_BODY = "Discuss the plan.\n" * 80


class BareRequest(NamedTuple):
    turn: str
    line: str  # what to type
    reply: Path

    @classmethod
    def write(cls, folder: Path) -> "BareRequest":
        turn = os.urandom(4).hex()
        request, reply = folder / f"{turn}-request.md", folder / f"{turn}-reply.md"
        request.write_text(f"---\nturn: {turn}\nkind: plan\nreply: {reply}\n---\n\n{_BODY}")
        return cls(turn, f"mam-turn {turn} - read {request} and follow it", reply)

    def is_answered(self) -> bool:
        return self.reply.exists() and self.reply.read_text().endswith(f"[END {self.turn}]\n")
