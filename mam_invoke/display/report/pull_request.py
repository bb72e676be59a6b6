"""The report as Markdown, for a pull request: what changed and why, and then the evidence."""

import textwrap
from collections.abc import Iterable, Sequence

from mam_invoke.display import facts
from mam_invoke.display.report import markdown_text
from mam_invoke.display.report.markdown_text import cell, code_in_a_table
from mam_invoke.display.report.places import Places
from mam_invoke.engine import approval
from mam_invoke.journal.following import Sighting
from mam_invoke.journal.round import Round
from mam_invoke.journal.words import Outcome, RoundOutcome
from mam_invoke.protocol.finding import Fate, Finding
from mam_invoke.protocol.requests import fenced
from mam_invoke.protocol.tags import without_commit_message
from mam_invoke.system.text import counted

# GitHub takes 65,536 characters.
_ROOM_FOR_FINDINGS, _LONGEST_TEXT, _MOST_ITEMS = 45_000, 10_000, 50
_ROOM_FOR_CHECKED, _ROOM_FOR_TEST = 4_000, 2_000
_ORDER = (Fate.OPEN, Fate.DISMISSED, Fate.NOTE)
# The reasons of the other outcomes are about this machine: a login, a hook, a file in the way.
_WITH_REASON = (Outcome.REJECTED, Outcome.STALLED, Outcome.BLOCKED, Outcome.DISCARDED)


def as_markdown(run: Sighting) -> str:
    return _document(_Description(run).blocks())


def of_branch(runs: Sequence[tuple[Sighting, bool]], other_subjects: Sequence[str]) -> str:
    """Each run comes with whether a commit of its was rewritten, as by a rebase."""
    blocks = []
    for run, was_rewritten in runs:
        blocks += _Description(run, share=len(runs)).blocks()
        if was_rewritten:
            blocks.append("**Its commit was rebased or amended after this review.**")
    if other_subjects:
        blocks += ["## Commits with no stored run", _items(map(markdown_text.code, other_subjects))]
    return _document(blocks)


def _document(blocks: Sequence[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


class _Description:
    def __init__(self, run: Sighting, share: int = 1) -> None:
        """`share` runs divide the room among them."""
        self._run, self._state, self._share = run, run.state, share
        self._local = Places(run).made_relative

    def blocks(self) -> list[str]:
        state = self._state
        is_approved = state.round and state.round.outcome is RoundOutcome.APPROVED
        stands = is_approved and state.end.outcome is not Outcome.DISCARDED
        mark = "" if stands else f"{self._run.status.capitalize()}: "
        return [
            f"## {mark}{self._inline(facts.title(state))}",
            *self._what_and_why(),
            *_section("Question", self._text(state.question or "")),
            "### Checks and reviews",
            self._why_approved() if is_approved else self._why_not_approved(),
            self._rounds(),
            _items(map(self._inline, self._remarks_on_checks())),
            *_section("Findings", self._findings()),
            *_section("What the reviewers checked", self._checked()),
            *_section("Files that were not reviewed", _items(self._unreviewed())),
        ]

    def _what_and_why(self) -> list[str]:
        first, *later = facts.commit_messages(self._state) or [""]
        texts = [first.partition("\n")[2], *later, facts.answer(self._state)]
        if not (first or texts[-1]) and self._state.rounds:
            texts = [without_commit_message(self._state.rounds[0].report or "")]
        return [self._text(text) for text in texts]

    def _why_approved(self) -> str:
        return f"**Approved:** {self._inline(approval.why_approved(self._state))}"

    def _why_not_approved(self) -> str:
        state = self._state
        unread = facts.unread_guidance(self._run)
        if state.end.outcome in _WITH_REASON:
            return f"**{state.end.outcome.capitalize()}:** {self._inline(state.end.reason)}"
        return f"**Before approval:** {self._inline('; '.join(facts.obstacles(state, unread)))}."

    def _rounds(self) -> str:
        rows = ["| Round | Checks | Verdicts | Result |", "|---|---|---|---|"]
        rows += [f"| {' | '.join(self._cells(round_))} |" for round_ in self._state.rounds]
        return "\n".join(rows) if self._state.rounds else ""

    def _cells(self, round_: Round) -> list[str]:
        checks = ", ".join(
            f"{code_in_a_table(self._local(c.command), 80)}: {'passed' if c.passed else 'FAILED'}"
            for c in round_.checks
        )
        verdicts = ", ".join(f"{cell(name)}: {cell(v)}" for name, v in round_.verdicts.items())
        return [str(round_.number), checks or "none", verdicts or "-", facts.round_result(round_)]

    def _remarks_on_checks(self) -> list[str]:
        """Of the warnings, those that the reviewers got too. The others are about this machine."""
        state = self._state
        evidence = "\n".join(
            [*state.checks.test_warnings, *(e for r in state.rounds for e in r.evidence)]
        )
        red = [check.command for check in state.checks.baseline or () if not check.passed]
        remarks = [f"The check `{command}` already fails without the change" for command in red]
        return remarks + [text for text in state.current_warnings if text in evidence]

    def _findings(self) -> str:
        """Those that still matter come first, so that a lack of room costs the closed ones."""
        state = self._state
        findings = [finding for fate in _ORDER for finding in state.findings_that_are(fate)]
        findings += [finding for finding in state.findings.values() if finding.fate not in _ORDER]
        items: list[str] = []
        room = _ROOM_FOR_FINDINGS // self._share
        for finding in findings:
            item = self._finding(finding)
            room -= len(item)
            if room < 0 and items:
                items.append(f"- and {len(findings) - len(items)} more, in the HTML report")
                break
            items.append(item)
        return "\n\n".join(items)

    def _finding(self, finding: Finding) -> str:
        reviewer, owner = self._inline(finding.reviewer), self._inline(finding.owner)
        head = f"**{self._inline(finding.id)}, {facts.fate_words(finding)}** ({reviewer})"
        if finding.path:
            head += f" at {markdown_text.code(self._local(finding.place))}"
        blocks = [self._text(finding.text)]
        if finding.test:
            blocks.append(f"**{self._inline(facts.test_words(finding))}**")
        if finding.test and finding.test.shown:
            test, share = finding.test, _ROOM_FOR_TEST // self._share
            source, output = test.source, test.output
            if len(source) > share:
                source = source[:share].rpartition("\n")[0] + "\n[...]"
            if len(output) > share:
                output = "[...]\n" + output[-share:].partition("\n")[2]
            blocks += [self._text(fenced(text)) for text in (source, f"$ {test.command}\n{output}")]
        if finding.rebuttal:
            blocks += ["**The creator's rebuttal:**", self._text(finding.rebuttal)]
        if finding.answer and finding.fate in _ORDER:
            blocks += [f"**Why {owner} held to it:**", self._text(finding.answer)]
        body = "\n\n".join(blocks)
        return f"- {head}:\n\n" + textwrap.indent(body, "  ", lambda row: row != "\n")

    def _checked(self) -> str:
        found = facts.checked(self._state)
        return "\n\n".join(
            f"**{self._inline(turn.session)}, in round {turn.round}:**\n\n"
            + self._text(text, _ROOM_FOR_CHECKED // len(found))
            for turn, text in found
        )

    def _unreviewed(self) -> Iterable[str]:
        last = self._state.last_snapshot
        return map(markdown_text.code, last.unreviewed if last else ())

    def _inline(self, text: str) -> str:
        return markdown_text.inline(self._local(text), 2000)

    def _text(self, text: str, most: int = _LONGEST_TEXT) -> str:
        text, most = self._local(text), most // self._share
        if len(text) <= most:
            return markdown_text.block(text)
        rest = f"({counted(len(text) - most, 'more character')} in the HTML report.)"
        return f"{markdown_text.block(text[:most])}\n\n{rest}"


def _section(title: str, content: str) -> list[str]:
    return [f"### {title}", content] if content else []


def _items(items: Iterable[str]) -> str:
    shown = list(items)
    if len(shown) > _MOST_ITEMS:
        shown[_MOST_ITEMS:] = [f"and {len(shown) - _MOST_ITEMS} more"]
    return "\n".join(f"- {item}" for item in shown)
