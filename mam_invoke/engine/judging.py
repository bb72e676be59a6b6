"""From reviewers' replies to numbered findings, and to what became of the earlier ones."""

import os
from collections.abc import Sequence

import msgspec

from mam_invoke.journal.state import RunState
from mam_invoke.journal.turn import Turn
from mam_invoke.journal.words import TurnKind
from mam_invoke.protocol.finding import Fate, Finding
from mam_invoke.protocol.findings import Tagged, ids_in, without_verdict
from mam_invoke.protocol.remarks import calls_it_fixed, remarks_of
from mam_invoke.protocol.verdicts import NO_VERDICT, PASS, Reading, judge_reply

NO_REASON = "The reviewer failed the change without giving a reason."
_ONLY_NOTES = "The reviewer failed the change, but marked nothing as blocking. It wrote:"
_REPLACED = "In a reply that it then replaced, the reviewer wrote:"


class Judgement(msgspec.Struct):
    verdicts: dict[str, str] = {}
    findings: list[Finding] = []  # the new ones, notes too
    standing: dict[str, str] = {}  # earlier ones, with the latest reason
    places: list[tuple[str, str, int | None]] = []  # of those, if given
    closed: dict[str, Fate] = {}  # earlier ones, with their fate


def read_review(state: RunState, turn: Turn, reply: str) -> Reading:
    open_ids = {finding.id for finding in state.open_findings}
    settled = {finding.id for finding in state.findings_that_are(Fate.DISMISSED)}
    if turn.kind is TurnKind.REJUDGE:  # the others stay open, whatever it says
        settled |= open_ids - _at_issue(state, turn).keys()
    return judge_reply(reply, state.task, open_ids, settled)


def weigh(state: RunState, turns: Sequence[Turn], workdir: str = "") -> Judgement:
    """Findings are numbered in the order of the reviewers, whoever replied first."""
    judgement = Judgement()
    asides: list[Finding] = []
    for turn in turns:
        judgement.verdicts[turn.session] = str(turn.verdict)
        review = _Review(state, turn, judgement, workdir)
        review.weigh()
        asides += review.asides
    judgement.findings += asides
    for number, finding in enumerate(judgement.findings, len(state.findings) + 1):
        finding.id = f"F{number}"
    return judgement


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

    def __init__(self, state: RunState, turn: Turn, judgement: Judgement, workdir: str) -> None:
        self._state, self._turn, self._judgement, self._workdir = state, turn, judgement, workdir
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
        self._cites_dismissed = self._gave_only_prose = False

    def weigh(self) -> None:
        reply = str(self._turn.reply)
        if self._turn.verdict == PASS:
            self._weigh_pass(reply)
        else:
            self._weigh_fail(reply)
        for id_, reasons in self._standing.items():
            self._judgement.standing[id_] = "\n\n".join(filter(None, reasons))
        self._close_the_rest()

    def _weigh_pass(self, reply: str) -> None:
        remarks = remarks_of(reply)
        for found in (*remarks.findings, *remarks.notes):
            self._note(found)
        for found in remarks.all_untagged():
            self._note(found, is_aside=True)
        for earlier in self._replaced_replies():
            remarks = remarks_of(earlier)
            for found in (*remarks.findings, *remarks.notes, *remarks.all_untagged()):
                if found.text and found.text not in reply[:100_000]:
                    self._note(Tagged((), f"{_REPLACED} {found.text}", found.place), is_aside=True)

    def _weigh_fail(self, reply: str) -> None:
        if not without_verdict(reply):  # asked again for its verdict, it gave only that
            reply = next(iter(self._replaced_replies()[-1:]), reply)
        remarks = remarks_of(reply)
        for found in remarks.findings:
            if not (self._own.intersection(found.ids) and calls_it_fixed(found.text)):
                self._block(found)
        for found in remarks.notes:
            self._note(found)
        if self._new or self._standing or self._cites_dismissed:
            for found, objects in remarks.reservations(beside_findings=True):
                if objects:
                    self._block(found._replace(ids=tuple(sorted(ids_in(found.text) & self._own))))
                else:
                    self._note(found, is_aside=True)
        elif self._turn.kind is not TurnKind.REJUDGE:
            self._gave_only_prose = True
            self._block(Tagged((), remarks.untagged or _no_reason(reply)))
        if self._turn.kind is TurnKind.REJUDGE and not self._standing:
            reason = "" if self._new else without_verdict(reply)
            self._standing = {id_: [reason] for id_ in _at_issue(self._state, self._turn)}

    def _replaced_replies(self) -> list[str]:
        tries = self._state.turns_by_key[self._turn.key]
        return [turn.reply for turn in tries if turn.reply and turn.problem.startswith(NO_VERDICT)]

    def _block(self, found: Tagged) -> None:
        own = [id_ for id_ in found.ids if id_ in self._own]
        for id_ in own:
            self._standing.setdefault(id_, []).append(found.text)
        if len(own) == 1 and found.path:
            self._judgement.places.append((own[0], self._relative(found.path), found.line))
        if own:
            return
        is_cited = bool(found.ids) and self._dismissed.issuperset(found.ids)
        if not is_cited and _words(found.text) not in self._dismissed_words:
            self._new.append(found)
            self._judgement.findings.append(self._finding(found, Fate.OPEN))
            return
        self._cites_dismissed = True
        if not self._is_overruled:  # the user's decision now covers this reviewer too
            self._is_overruled = True
            self._judgement.findings.append(self._finding(found, Fate.DISMISSED))
        elif _words(found.text) not in self._dismissed_words:
            self._note(found)

    def _note(self, found: Tagged, is_aside: bool = False) -> None:
        if found.ids and (not found.text or (len(found.text) < 300 and calls_it_fixed(found.text))):
            return
        self._downgraded.update(found.ids)
        if _words(found.text) not in self._noted:
            self._noted.add(_words(found.text))
            notes = self.asides if is_aside else self._judgement.findings
            notes.append(self._finding(found, Fate.NOTE))

    def _finding(self, found: Tagged, fate: Fate) -> Finding:
        text = found.text or f"As {', '.join(found.ids)}."
        path, line = found.place
        if path:
            path = self._relative(path)
        return Finding("", self._turn.session, text, fate, path, line)

    def _relative(self, path: str) -> str:
        return path.removeprefix(self._workdir + os.sep) if self._workdir else path

    def _close_the_rest(self) -> None:
        at_issue = _at_issue(self._state, self._turn)
        if not at_issue:
            return
        repeated = {_words(found.text) for found in self._new}
        named = {id_ for f in self._new if not calls_it_fixed(f.text) for id_ in ids_in(f.text)}
        for finding in at_issue.values():
            if finding.id in self._standing:
                continue
            if self._gave_only_prose or finding.id in named or _words(finding.text) in repeated:
                fate = Fate.SUPERSEDED
            elif self._work_changed_since(finding) and finding.id not in self._downgraded:
                fate = Fate.FIXED
            else:
                fate = Fate.WITHDRAWN
            self._judgement.closed[finding.id] = fate

    def _work_changed_since(self, finding: Finding) -> bool:
        tree = self._state.rounds[-1].tree
        if self._turn.kind is TurnKind.REJUDGE:
            return False
        if tree and finding.tree:
            return tree != finding.tree
        return finding.round != self._turn.round  # outside git, all we know is that it had a turn
