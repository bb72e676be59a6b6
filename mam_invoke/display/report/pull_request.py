"""The report as Markdown, to paste into a pull request."""

import textwrap
from collections.abc import Callable, Iterable

from mam_invoke.display import cost, facts
from mam_invoke.display.report.markdown_text import block, cell, code, code_in_a_table, inline
from mam_invoke.journal.following import Sighting
from mam_invoke.journal.round import Round
from mam_invoke.journal.state import RunState
from mam_invoke.protocol.finding import Fate, Finding
from mam_invoke.system.text import counted, duration

# GitHub takes 65,536 characters.
_ROOM_FOR_FINDINGS, _LONGEST_TEXT, _MOST_ITEMS = 45_000, 10_000, 50
_ROOM_FOR_CHECKED = 4_000
_ORDER = (Fate.OPEN, Fate.DISMISSED, Fate.NOTE)


def as_markdown(run: Sighting) -> str:
    state = run.state
    team = ", ".join(
        inline(facts.with_role(name, role)) for name, role in facts.roles(state).items()
    )
    spent = duration(facts.Clock(state, run.now).total)

    def local(text: str) -> str:
        """Readers have no use for the folders of this machine."""
        return text.replace(f"{run.stored.root}/", "")

    reason = facts.reason(state, run.live)
    unread = run.stored.unread_guidance(state).values()
    obstacles = facts.further_obstacles(state, unread)
    blocks = [
        f"## {run.status.capitalize()}: {inline(facts.title(state))}",
        f"**Why:** {inline(local(reason), 2000)}",
        *([f"**Before approval:** {inline('; '.join(obstacles))}."] if obstacles else []),
        f"**Team:** {team}. {counted(len(state.rounds), 'round')} in {spent}.",
        *_rounds(state),
        *_section("Question", _text(state.question or "")),
        *_section("Answer", _text(facts.answer(state))),
        *_section("Warnings", _items(inline(local(w), 2000) for w in state.current_warnings)),
        *_section("Findings", _findings(state)),
        *_section("What the reviewers checked", _checked(state, local)),
        *_section("Files", _items(_files(state))),
        *_section("Usage", _items(_usage(state))),
        f"<sub>mam_invoke run {inline(state.id)}{_identity(state)}</sub>",
    ]
    return "\n\n".join(blocks) + "\n"


def _section(title: str, content: str) -> list[str]:
    return [f"### {title}", content] if content else []


def _rounds(state: RunState) -> list[str]:
    rows = ["| Round | Checks | Verdicts | Result |", "|---|---|---|---|"]
    rows += [f"| {' | '.join(_cells(round_))} |" for round_ in state.rounds]
    return ["\n".join(rows)] if state.rounds else []


def _cells(round_: Round) -> list[str]:
    checks = (
        f"{code_in_a_table(c.command, 80)}: {'passed' if c.passed else 'FAILED'}"
        for c in round_.checks
    )
    verdicts = (f"{cell(name)}: {cell(verdict)}" for name, verdict in round_.verdicts.items())
    result = facts.round_result(round_)
    return [str(round_.number), ", ".join(checks) or "-", ", ".join(verdicts) or "-", result]


def _findings(state: RunState) -> str:
    """Those that still matter come first, so that a lack of room costs the closed ones."""
    findings = [finding for fate in _ORDER for finding in state.findings_that_are(fate)]
    findings += [finding for finding in state.findings.values() if finding.fate not in _ORDER]
    items: list[str] = []
    room = _ROOM_FOR_FINDINGS
    for finding in findings:
        item = _finding(finding)
        room -= len(item)
        if room < 0 and items:
            items.append(f"- and {len(findings) - len(items)} more, in the HTML report")
            break
        items.append(item)
    return "\n\n".join(items)


def _finding(finding: Finding) -> str:
    head = f"**{inline(finding.id)}, {facts.fate_words(finding)}** ({inline(finding.reviewer)})"
    if finding.path:
        head += f" at {code(facts.place(finding))}"
    blocks = [_text(finding.text)]
    if finding.rebuttal:
        blocks += ["**The creator's rebuttal:**", _text(finding.rebuttal)]
    if finding.answer and finding.fate in _ORDER:
        blocks += [f"**Why {inline(finding.owner)} held to it:**", _text(finding.answer)]
    body = "\n\n".join(blocks)
    return f"- {head}:\n\n" + textwrap.indent(body, "  ", lambda row: row != "\n")


def _checked(state: RunState, local: Callable[[str], str]) -> str:
    found = facts.checked(state)
    return "\n\n".join(
        f"**{inline(turn.session)}, in round {turn.round}:**\n\n"
        + _text(local(text), _ROOM_FOR_CHECKED // len(found))
        for turn, text in found
    )


def _text(text: str, most: int = _LONGEST_TEXT) -> str:
    if len(text) <= most:
        return block(text)
    rest = f"({len(text) - most:,} more characters are in the HTML report.)"
    return f"{block(text[:most])}\n\n{rest}"


def _files(state: RunState) -> list[str]:
    last = state.last_snapshot
    if not last:
        return []
    words = {"A": "Added", "D": "Deleted"}
    items = [f"{words.get(status, 'Changed')} {code(path)}" for status, path in last.changes]
    return items + [f"Not reviewed: {code(path)}" for path in last.unreviewed]


def _usage(state: RunState) -> list[str]:
    seats = cost.by_seat(state)
    items = [f"{facts.with_role(*seat)}: {cost.in_words(turns)}" for seat, turns in seats.items()]
    if len(items) > 1:
        items.append(f"In all: {cost.in_words(cost.of_run(state))}")
    return list(map(inline, items))


def _identity(state: RunState) -> str:
    judged = state.last_judged
    names = {
        "tree": judged and judged.tree,
        "commit": state.delivery.commit,
        "landed as": state.delivery.landed,
    }
    words = "".join(f", {what} {inline(name[:12])}" for what, name in names.items() if name)
    return f", branch {code(state.branch)}{words}" if state.branch else words


def _items(items: Iterable[str]) -> str:
    shown = list(items)
    if len(shown) > _MOST_ITEMS:
        shown[_MOST_ITEMS:] = [f"and {len(shown) - _MOST_ITEMS} more"]
    return "\n".join(f"- {item}" for item in shown)
