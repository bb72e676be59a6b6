"""The items of a parallel queue as lines: the board, a line for each change, the closing table."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mam_invoke.display import cost
from mam_invoke.display.facts import whole_seconds
from mam_invoke.display.lines import Line, Part, line, table
from mam_invoke.display.next_steps import Step
from mam_invoke.display.styles import ACTIVE, ALARM, BAD, GOOD, QUIET, STRONG, WAITING, tone
from mam_invoke.display.summary import finding_line, step_lines
from mam_invoke.protocol.finding import Finding
from mam_invoke.system.text import duration, one_line

QUEUED, NEEDS_YOU, LIMIT, LANDED = "queued", "NEEDS YOU", "limit", "landed"
NO_CHANGE = "no change"
_STYLES = {QUEUED: QUIET, NEEDS_YOU: ALARM, LIMIT: WAITING, LANDED: GOOD, "error": BAD}
_TITLES = ("Item", "State", "Round", "Time", "Cost", "Task")
_MOST_FINDINGS = 20  # as many as a step offers to dismiss


class Row(NamedTuple):
    number: int
    title: str
    status: str  # one of the words above, a live run's phase, or an outcome
    live: bool = False
    round: str = ""
    seconds: float | None = None
    usage: cost.Turns = ()
    note: str = ""  # why it waits, what it needs, or how it ended
    findings: Sequence[Finding] = ()  # those that are open
    steps: Sequence[Step] = ()  # what the user can do about it
    needs_user: bool = False


def board_lines(name: str, rows: Sequence[Row], seconds: float, height: int) -> list[Line]:
    """Cut down to `height`, keeping first those that need the user, then those at work."""
    chosen = sorted(rows, key=lambda row: (not row.needs_user, not row.live, row.status == LANDED))
    room = max(height - 4, 0)
    notes = min(sum(row.needs_user for row in rows), (room + 1) // 2)
    shown = sorted(chosen[: room - notes], key=lambda row: row.number)
    titles, *cells = _table(shown)
    lines = [line(""), _heading(name, rows, seconds), titles]
    for row, each in zip(shown, cells, strict=True):
        lines.append(each)
        if row.needs_user:
            lines.append(line("      ", Part(one_line(row.note), WAITING), fit="cut"))
    if len(shown) < len(rows):
        lines.append(line(Part(f"  and {len(rows) - len(shown)} more", QUIET), fit="cut"))
    return lines[:height]


def change_lines(row: Row) -> list[Line]:
    facts = [f"round {row.round}" if row.round else "", _time(row), _cost([row])]
    known = ", ".join(filter(None, facts))
    head = [Part(f"Item {row.number}: ", STRONG), Part(row.status, _style(row))]
    figures = Part(f" ({known})" if known else "", QUIET)
    lines = [line(*head, figures, f"  {one_line(row.title, 80)}", fit="cut")]
    if row.status != LANDED:
        lines += _detail_lines(row)
    return lines


def table_lines(rows: Sequence[Row], seconds: float) -> list[Line]:
    lines = [line(""), *_table(rows)]
    totals = ", ".join(filter(None, [duration(seconds), _cost(rows)]))
    lines.append(line(Part("In all: ", QUIET), totals))
    for row in rows:
        if row.status not in (LANDED, QUEUED) and row.note:
            label = Part(f"Item {row.number}, {row.status}:", f"{STRONG} {_style(row)}")
            lines += [line(""), line(label), *_detail_lines(row)]
    waiting = Counter(row.note for row in rows if row.status == QUEUED)
    if waiting:
        lines.append(line(""))
    lines += [line(f"{count} not started: {note}") for note, count in waiting.items()]
    return lines


def _heading(name: str, rows: Sequence[Row], seconds: float) -> Line:
    counts = Counter(map(_group, rows))
    words = ", ".join(f"{count} {group}" for group, count in counts.items())
    if any(row.status == LIMIT for row in rows):
        words += "; a usage limit holds new items back"
    totals = ", ".join(filter(None, [whole_seconds(seconds), _cost(rows)]))
    return line(Part(f"{one_line(name)}: ", STRONG), words, Part(f"  {totals}", QUIET), fit="rule")


def _group(row: Row) -> str:
    if row.needs_user:
        return "for you"
    return "at work" if row.live else row.status


def _table(rows: Sequence[Row]) -> list[Line]:
    cells = [
        (str(r.number), Part(r.status, _style(r)), r.round, _time(r), _cost([r]), r.title)
        for r in rows
    ]
    return table([_TITLES, *cells], right=(0, 2, 3, 4), fit="cut")


def _detail_lines(row: Row) -> list[Line]:
    lines = [line("  ", text) for text in row.note.split("\n") if text.strip()]
    lines += map(finding_line, row.findings[:_MOST_FINDINGS])
    if len(row.findings) > _MOST_FINDINGS:
        lines.append(line(Part(f"  and {len(row.findings) - _MOST_FINDINGS} more", QUIET)))
    return [*lines, *step_lines(row.steps)]


def _style(row: Row) -> str:
    if row.status in _STYLES:
        return _STYLES[row.status]
    if row.needs_user:
        return ALARM
    return ACTIVE if row.live else tone(row.status)


def _time(row: Row) -> str:
    return "" if row.seconds is None else whole_seconds(row.seconds)


def _cost(rows: Sequence[Row]) -> str:
    return cost.in_brief([usage for row in rows for usage in row.usage])
