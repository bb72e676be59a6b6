"""What the views agree on: who is doing what, where the time went, and what became of a finding."""

from bisect import bisect
from collections import Counter
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from mam_invoke.engine import approval
from mam_invoke.engine.approval import Kind
from mam_invoke.journal.following import Sighting
from mam_invoke.journal.round import Round
from mam_invoke.journal.state import RunState
from mam_invoke.journal.turn import NEEDS_USER, PASSES_BY_ITSELF, Turn
from mam_invoke.journal.words import Outcome, RoundCause, RoundOutcome, TurnKind
from mam_invoke.protocol.finding import Fate, Finding
from mam_invoke.protocol.reviews import read_review
from mam_invoke.protocol.tags import read_commit_message, without_commit_message
from mam_invoke.system.text import duration, one_line

FATES = ("open", "upheld", "fixed", "withdrawn", "superseded", "note", "dismissed")
_GIVE_MESSAGES = (TurnKind.BUILD, TurnKind.FIX, TurnKind.REBUT, TurnKind.REWORD)
_FATE_WORDS = {Fate.NOTE: "note, not blocking", Fate.DISMISSED: "dismissed by the user"}
_UPHELD_WORDS = {Fate.OPEN: "upheld, still open", Fate.FIXED: "upheld, then fixed"}


class AgentState(NamedTuple):
    session: str
    role: str
    state: str  # idle, working, waiting, needs_user, or unanswered in a run that is not live
    words: str
    turn: Turn | None  # its latest


class Stretch(NamedTuple):
    start: float
    end: float
    hold: str  # why the turn was held up; empty while the agent worked


def title(state: RunState) -> str:
    """The creator's subject, and until there is one, the task's first line."""
    messages = commit_messages(state)
    return one_line(messages[0].partition("\n")[0] if messages else state.headline, 120)


def commit_messages(state: RunState) -> list[str]:
    """The creator's latest for each commit: a follow-up to an approved change has its own."""
    follow_ups = [
        round_.number
        for before, round_ in pairwise(state.rounds)
        if round_.cause is RoundCause.FOLLOW_UP and before.outcome is RoundOutcome.APPROVED
    ]
    latest = {}
    for turn in state.turns.values():
        is_account = turn.answered and turn.kind in _GIVE_MESSAGES
        if is_account and (message := read_commit_message(str(turn.reply))):
            latest[bisect(follow_ups, turn.round)] = message
    return list(latest.values())


def reason(state: RunState, live: bool) -> str:
    """Why the run stands as it does, also when it has no outcome."""
    where = f"the {state.phase or 'first'} phase" + (
        f" of round {state.round.number}" if state.round else ""
    )
    if live:
        return f"Still running, in {where}."
    return state.end.reason or f"Its process died in {where}. The work so far is kept."


def unread_guidance(run: Sighting) -> list[str]:
    return list(run.stored.unread_guidance(run.state).values())


def obstacles(state: RunState, unread: Collection[str] = ()) -> list[str]:
    """What stands between the run and approval. `unread` is guidance that it has not taken in."""
    if state.end.outcome in (Outcome.APPROVED, Outcome.DISCARDED, Outcome.PLANNED):
        return []
    return [obstacle.text for obstacle in approval.obstacles(state, unread)]


def further_obstacles(state: RunState, unread: Collection[str] = ()) -> list[str]:
    """Without those that the run ended on, which its reason names already."""
    outcome, named = state.end.outcome, []
    has_failed_check = state.round and state.round.failed_check
    if outcome is Outcome.REJECTED or (outcome is Outcome.STALLED and has_failed_check):
        named = obstacles(state)
    elif outcome is Outcome.BLOCKED:
        implied = (Kind.QUESTION, Kind.UNBUILT)
        named = [each.text for each in approval.obstacles(state) if each.kind in implied]
    return [text for text in obstacles(state, unread) if text not in named]


def answer(state: RunState) -> str:
    """The creator's replies in an approved run, or follow-up, that changed no file.

    There the reply is the work, and a later round's may only add to the first.
    """
    if state.end.outcome is not Outcome.APPROVED or not (state.base and state.round):
        return ""
    follow_ups = [
        at for at, round_ in enumerate(state.rounds) if round_.cause is RoundCause.FOLLOW_UP
    ]
    first = max(follow_ups, default=0)
    is_as_before = first > 0 and state.round.tree == state.rounds[first - 1].tree
    if state.round.changes and not is_as_before:
        return ""
    replies = {r.number: without_commit_message(r.report) for r in state.rounds[first:] if r.report}
    if len(replies) == 1:
        return next(iter(replies.values()))
    return "\n\n".join(f"In round {number}:\n\n{text}" for number, text in replies.items())


def checked(state: RunState) -> list[tuple[Turn, str]]:
    """What reviewers say that they read and ran, in the replies that counted."""
    reviews = (turn for turn in state.turns.values() if turn.verdict)
    found = ((turn, "\n\n".join(read_review(str(turn.reply)).checked)) for turn in reviews)
    return [(turn, text) for turn, text in found if text]


def round_result(round_: Round) -> str:
    if round_.outcome is RoundOutcome.GUIDED:
        return "passed, but the user said more"
    return str(round_.outcome or "unfinished").replace("_", " ")


def roles(state: RunState) -> dict[str, str]:
    """The team, in the order of its work."""
    leads = [(state.planner, "planner"), (state.creator, "creator")]
    team: dict[str, str] = {}
    for name, role in [*leads, *((name, "reviewer") for name in state.reviewers)]:
        if name:
            team[name] = f"{team[name]}, {role}" if name in team else role
    return team


def agent_states(state: RunState, live: bool) -> list[AgentState]:
    latest = {turn.session: turn for turn in state.turns.values()}
    return [
        AgentState(name, role, *_doing(latest.get(name), len(state.rounds), live), latest.get(name))
        for name, role in roles(state).items()
    ]


def _doing(turn: Turn | None, round_now: int, live: bool) -> tuple[str, str]:
    if not turn:
        return "idle", "not asked yet"
    if turn.is_open and not live:
        return "unanswered", f"asked for its {turn.kind}"
    if turn.waiting in NEEDS_USER:
        return "needs_user", f"NEEDS YOU: {NEEDS_USER[turn.waiting]}"
    if turn.waiting:
        return "waiting", PASSES_BY_ITSELF.get(turn.waiting, turn.waiting)
    if turn.is_open and turn.activity:
        return "working", f"{turn.kind}: {one_line(turn.activity)}"
    if turn.is_open:
        return "working", f"{turn.kind} ..."
    if turn.question_is_open:
        return "needs_user", "NEEDS YOU: it has a question"
    if turn.question:
        return "idle", "asked you a question"
    if not turn.answered:
        return "idle", f"no usable {turn.kind}"
    earlier = f" in round {turn.round}" if turn.round < round_now else ""
    return "idle", turn.verdict + earlier if turn.verdict else f"{turn.kind} done"


def fate(finding: Finding) -> str:
    """One of FATES. `upheld` is open too: the creator disputed it, and the reviewer held to it."""
    return "upheld" if finding.fate is Fate.OPEN and finding.upheld else finding.fate


def fate_words(finding: Finding) -> str:
    if finding.fate is Fate.WITHDRAWN and finding.rebuttal:
        return "withdrawn after a rebuttal"
    if finding.upheld and finding.fate in _UPHELD_WORDS:
        return _UPHELD_WORDS[finding.fate]
    return _FATE_WORDS.get(finding.fate, str(finding.fate))


def gist(finding: Finding, most: int = 200) -> str:
    """Its place and the start of its text, on one line."""
    text, where = one_line(finding.text, most), one_line(finding.place)
    text = text if where in text[: len(where) + 10] else f"{where}: {text}"
    return f"{text} {test_words(finding)}".rstrip()


def test_words(finding: Finding) -> str:
    """A sentence on its test, if it has one."""
    test = finding.test
    if not test:
        return ""
    path = one_line(test.path)
    if not test.shown:
        return f"Not shown by {path}: {test.doubt}."
    if finding.fate is not Fate.OPEN and test.fails:
        return f"Its test {path} failed."
    return f"Shown by {path}, which {'fails' if test.fails else 'passes now'}."


def open_findings_and_notes(state: RunState) -> list[Finding]:
    return [*state.open_findings, *state.findings_that_are(Fate.NOTE)]


def fate_counts(state: RunState) -> dict[str, int]:
    counts = Counter(map(fate, state.findings.values()))
    return {name: counts[name] for name in FATES if counts[name]}


def whole_seconds(seconds: float) -> str:
    """Without tenths, which a clock that is drawn once a second cannot keep."""
    return f"{int(seconds)}s" if seconds < 10 else duration(int(seconds))


class Clock:
    """A run's own time, which leaves out the time between a stop and the resume."""

    def __init__(self, state: RunState, now: float | None = None) -> None:
        self._start, self.now = state.clock.started_at, max(now or 0.0, state.clock.updated_at)
        ends = [span.since for span in state.clock.spans[1:]] + [self.now]
        spans = zip(state.clock.spans, ends, strict=False)
        self._stops = [(span.since, end) for span, end in spans if not span.phase]

    def at(self, moment: float) -> float:
        """Seconds of running from the start until `moment`."""
        stood = sum(min(end, moment) - since for since, end in self._stops if since < moment)
        return max(moment - self._start - stood, 0.0)

    @property
    def total(self) -> float:
        return self.at(self.now)

    def seconds(self, turn: Turn) -> float:
        return max(self.at(turn.ended_at or self.now) - self.at(turn.opened_at), 0.0)

    def stretches(self, turn: Turn) -> list[Stretch]:
        marks = [(turn.opened_at, ""), *turn.holds, (turn.ended_at or self.now, "")]
        times = [self.at(moment) for moment, _ in marks]
        return [
            Stretch(start, max(start, end), hold)
            for start, end, (_, hold) in zip(times, times[1:], marks, strict=False)
        ]
