"""From reviewers' replies to numbered findings, and to what became of the earlier ones."""

import os
from collections.abc import Sequence

from mam_invoke.journal.events.review import Judged
from mam_invoke.journal.state import RunState
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.words import TurnKind
from mam_invoke.protocol.finding import Fate, Finding, FindingTest
from mam_invoke.protocol.flaw import Flaw
from mam_invoke.protocol.reviews import read_review
from mam_invoke.protocol.tags import Tagged, without_verdict
from mam_invoke.protocol.verdicts import PASS

NO_REASON = "The reviewer failed the change without giving a reason."
_ONLY_NOTES = "The reviewer failed the change, but marked nothing as blocking. It wrote:"


def weigh(state: RunState, turns: Sequence[Turn], roots: Sequence[str] = ()) -> Judged:
    """Findings are numbered in the order of the reviewers, whoever replied first.

    A finding's path may start with one of the work folders in `roots`.
    """
    judgement = Judged()
    last: list[Finding] = []
    for turn in turns:
        judgement.verdicts[turn.session] = str(turn.verdict)
        review = _Review(state, turn, judgement, [*filter(None, [turn.copy]), *roots])
        review.weigh()
        last += review.asides
    judgement.findings += last
    for number, finding in enumerate(judgement.findings, len(state.findings) + 1):
        finding.id = f"F{number}"
    return judgement


def _reasons(state: RunState, turn: Turn) -> str:
    """The reply. If a second ask got only a fail, the reasons are in the reply before it."""
    if turn.verdict == PASS or without_verdict(str(turn.reply)):
        return str(turn.reply)
    tries = state.turns_by_key[turn.key]
    earlier = [each.reply for each in tries if each.flaw not in (None, Flaw.UNUSABLE)]
    return str(earlier[-1] if earlier else turn.reply)


def _at_issue(state: RunState, turn: Turn) -> dict[str, Finding]:
    """The findings that this turn closes, unless it keeps them open."""
    own = {f.id: f for f in state.open_findings if f.owner == turn.session}
    if turn.kind is TurnKind.REVIEW:
        return own
    return {id_: own[id_] for id_ in state.rounds[-1].disputed if id_ in own}


def _no_reason(reply: str) -> str:
    rest = without_verdict(reply)
    return f"{_ONLY_NOTES}\n\n{rest}" if rest else NO_REASON


def _words(text: str) -> str:
    return " ".join(text.lower().split())


class _Review:
    """One reply. A failing one leaves a finding open, unless it cites only dismissed ones."""

    def __init__(
        self, state: RunState, turn: Turn, judgement: Judged, roots: Sequence[str]
    ) -> None:
        self._state, self._turn, self._judgement, self._roots = state, turn, judgement, roots
        self._own = {f.id for f in state.open_findings if f.owner == turn.session}
        dismissed = state.findings_that_are(Fate.DISMISSED)
        self._dismissed = {f.id for f in dismissed}
        # Two failures without a reason need not be the same objection.
        self._dismissed_words = {_words(f.text) for f in dismissed if f.text != NO_REASON}
        self._is_overruled = any(f.owner == turn.session for f in dismissed)
        notes = state.findings_that_are(Fate.NOTE)
        self._noted = {_words(f.text) for f in notes if f.reviewer == turn.session}
        self.asides: list[Finding] = []  # notes from untagged text, which are numbered last
        self._new: list[Tagged] = []
        self._standing: dict[str, list[str]] = {}
        self._downgraded: set[str] = set()
        self._gave_only_prose = False

    def weigh(self) -> None:
        reply = _reasons(self._state, self._turn)
        review = read_review(reply)
        fails = self._turn.verdict != PASS
        for found in review.findings:
            # A pass has findings only in a journal of 0.1.0, which took them for notes.
            self._block(found) if fails else self._note(found)
        for found in review.notes:
            self._note(found)
        is_answer = False  # whether the whole reply says why the disputed findings stand
        if fails and self._turn.kind is TurnKind.REJUDGE and not self._standing:
            is_answer = not self._new
            reason = without_verdict(reply) if is_answer else ""
            self._standing = {id_: [reason] for id_ in _at_issue(self._state, self._turn)}
        # Beside only dismissed findings, untagged text may be a new reason to fail.
        is_explained = self._new or self._standing or (review.findings and not review.untagged)
        if fails and not is_explained:
            self._gave_only_prose = True
            self._block(Tagged((), review.untagged or _no_reason(reply)))
        elif review.untagged and not is_answer:
            self._note(Tagged((), review.untagged), is_aside=True)
        for id_, reasons in self._standing.items():
            self._judgement.standing[id_] = "\n\n".join(filter(None, reasons))
        self._close_the_rest()

    def _block(self, found: Tagged) -> None:
        own = [id_ for id_ in found.ids if id_ in self._own]
        for id_ in own:
            self._standing.setdefault(id_, []).append(self._text_of(found))
            if test := self._test_of(found):
                self._judgement.tests[id_] = test
        if len(own) == 1 and found.path:
            self._judgement.places.append((own[0], self._relative(found.path), found.line))
        if own:
            return
        is_cited = bool(found.ids) and self._dismissed.issuperset(found.ids)
        if not is_cited and _words(found.text) not in self._dismissed_words:
            self._new.append(found)
            self._judgement.findings.append(self._finding(found, Fate.OPEN))
            return
        if not self._is_overruled:  # the user's decision now covers this reviewer too
            self._is_overruled = True
            self._judgement.findings.append(self._finding(found, Fate.DISMISSED))
        elif _words(found.text) not in self._dismissed_words:
            self._note(found)

    def _note(self, found: Tagged, is_aside: bool = False) -> None:
        self._downgraded.update(found.ids)
        if _words(found.text) not in self._noted:
            self._noted.add(_words(found.text))
            notes = self.asides if is_aside else self._judgement.findings
            notes.append(self._finding(found, Fate.NOTE))

    def _finding(self, found: Tagged, fate: Fate) -> Finding:
        text = self._text_of(found) or (f"As {', '.join(found.ids)}." if found.ids else NO_REASON)
        path, line = found.place
        if path:
            path = self._relative(path)
        return Finding("", self._turn.session, text, fate, path, line, test=self._test_of(found))

    def _text_of(self, found: Tagged) -> str:
        """A path into the reviewer's copy would lead the creator to the wrong files."""
        return found.text.replace(self._turn.copy + os.sep, "") if self._turn.copy else found.text

    def _test_of(self, found: Tagged) -> FindingTest | None:
        tries = self._state.turns_by_key[self._turn.key]
        taken = (self._state.tests.taken.get(each.id, {}) for each in reversed(tries))
        key = found.test.key if found.test else ""
        return next((tests[key] for tests in taken if key in tests), None)

    def _relative(self, path: str) -> str:
        for root in self._roots:
            path = path.removeprefix(root + os.sep)
        return path

    def _close_the_rest(self) -> None:
        at_issue = _at_issue(self._state, self._turn)
        repeated = {_words(found.text) for found in self._new}
        for finding in at_issue.values():
            if finding.id in self._standing:
                continue
            if self._gave_only_prose or _words(finding.text) in repeated:
                fate = Fate.SUPERSEDED
            elif self._work_changed_since(finding) and finding.id not in self._downgraded:
                fate = Fate.FIXED
            else:
                fate = Fate.WITHDRAWN
            self._judgement.closed[finding.id] = fate

    def _work_changed_since(self, finding: Finding) -> bool:
        tree = self._state.rounds[-1].tree
        if self._turn.kind is TurnKind.REJUDGE or finding.is_disputed:
            return False
        if tree and finding.tree:
            return tree != finding.tree
        return finding.round != self._turn.round  # outside git, all we know is that it had a turn
