"""Open findings and notes as `path:line: text`, for `vim -q` and the like."""

import os
import re
from pathlib import Path

from mam_invoke.display import facts
from mam_invoke.display.report.places import Places
from mam_invoke.journal.following import Sighting
from mam_invoke.protocol.finding import Fate, Finding
from mam_invoke.system.text import one_line

# Vim tries these forms first, and would take a place from within the text:
# `a.py:3:4:`, `f(3):`, and `3: ` after something in double quotes.
_LIKE_A_PLACE = re.compile(r"(:\d+:\d+|\(\d+\)|\d(?=: )):")


def as_quickfix(run: Sighting) -> str:
    places, rows = Places(run), []
    for finding in facts.open_findings_and_notes(run.state):
        path = places.path_of(finding)
        file = places.top / path if path else _reply_with(finding, run)
        kind = "note " if finding.fate is Fate.NOTE else ""
        words = f"{one_line(finding.text, len(finding.text))} {facts.test_words(finding)}".rstrip()
        text = f"{words} ({kind}{finding.id}, {finding.reviewer})"
        text = _LIKE_A_PLACE.sub(r"\1 :", text)
        rows.append(f"{one_line(os.path.relpath(file), 4096)}:{finding.line or 1}: {text}\n")
    return "".join(rows)


def _reply_with(finding: Finding, run: Sighting) -> Path:
    """A finding with no place leads to the review that it stands in."""
    for turn in run.state.turns.values():
        is_its_review = (turn.session, turn.round) == (finding.reviewer, finding.round)
        reply = run.stored.folder / turn.folder / "reply.md"
        if is_its_review and turn.verdict and reply.exists():
            return reply
    return run.stored.journal
