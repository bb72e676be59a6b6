"""A run's events as lines, for a log or for the part of the terminal above the live view."""

import contextlib
from pathlib import Path

from mam_invoke.display import facts
from mam_invoke.display.console import Console
from mam_invoke.display.lines import (
    ACTIVE,
    BAD,
    GOOD,
    QUIET,
    STRONG,
    WAITING,
    Line,
    Part,
    line,
    tone,
)
from mam_invoke.journal.events import checks, commits, people, places, review, run, showing, turns
from mam_invoke.journal.events.event import Event
from mam_invoke.journal.state import RunState
from mam_invoke.journal.turn import NEEDS_USER, PASSES_BY_ITSELF, Turn
from mam_invoke.journal.words import RoundCause, RoundOutcome
from mam_invoke.protocol.finding import Fate
from mam_invoke.system import files, limits
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import counted, duration, listed, one_line

_SHOWN_BY_THE_LIVE_VIEW = (
    turns.TurnOpened,
    checks.CheckStarted,
    checks.BaselineStarted,
    showing.TrialStarted,
)
_WHY_ANOTHER_ROUND = {
    RoundCause.GUIDANCE: "for your guidance",
    RoundCause.FOLLOW_UP: "for your follow-up",
    RoundCause.BRANCH_MOVED: "on your latest commit",
    RoundCause.HOOK_REWROTE: "a git hook changed files",
    RoundCause.HOOK_REFUSED: "a git hook refused the commit",
    RoundCause.MARKERS_LEFT: "conflict markers are left",
}


class Progress:
    def __init__(self, console: Console, folder: Path, verbose: bool = False) -> None:
        self._console, self._folder, self._verbose = console, folder, verbose

    def __call__(self, event: Event, state: RunState) -> None:
        turn = state.turns[event.turn] if isinstance(event, turns.TurnEvent) else None
        if isinstance(event, run.Noted):
            self._console.warn(event.text)
        elif turn and turn.waiting in NEEDS_USER and isinstance(event, turns.TurnWaiting):
            shown = f" ({turn.waiting_detail})" if turn.waiting_detail else ""
            self._console.complain(
                f"[!] '{turn.session}' needs you: {NEEDS_USER[turn.waiting]}{shown}\n"
                f"    {turn.attach}"
            )
        elif self._console.live and isinstance(event, run.RunStarted | run.Resumed):
            self._console.show([line(_title(event, state)), *_place_lines(state)])
        elif self._verbose or not (
            self._console.live and isinstance(event, _SHOWN_BY_THE_LIVE_VIEW)
        ):
            self._console.show(_turn_lines(event, turn) if turn else _run_lines(event, state))
        if self._verbose and turn and isinstance(event, turns.TurnOpened):
            request = self._folder / turn.folder / "request.md"
            with contextlib.suppress(MamError):  # deleted, which the run repairs by itself
                self._quote(files.read_text(request, limits.DIFF_BYTES))
        elif self._verbose and isinstance(event, turns.TurnReplied):
            self._quote(event.text)

    def _quote(self, text: str) -> None:
        rows = text.rstrip().split("\n")
        self._console.show([line(Part("    | ", QUIET), row, fit="whole") for row in rows])


def _turn_lines(event: Event, turn: Turn) -> list[Line]:
    words: list[str | Part] = []
    if isinstance(event, turns.TurnOpened):
        words = [f"{turn.kind} ..."]
    elif isinstance(event, turns.TurnWaiting):
        detail = f" ({turn.waiting_detail})" if turn.waiting_detail else ""
        reason = PASSES_BY_ITSELF.get(turn.waiting, turn.waiting).capitalize()
        words = [Part(reason + detail, WAITING)]
    elif isinstance(event, turns.TurnWorking):
        words = ["going on"]
    elif isinstance(event, turns.TurnReminded):
        words = [Part("idle without a reply; reminded", WAITING)]
    elif isinstance(event, turns.TurnAbandoned):
        words = [Part(f"{turn.kind} abandoned, since {event.why}", WAITING)]
    elif isinstance(event, turns.TurnReplied) and turn.problem:
        words = [Part(f"its reply {turn.problem}", WAITING)]
    elif isinstance(event, turns.TurnReplied) and turn.question:
        words = [Part("BLOCKED", f"{STRONG} {WAITING}")]
        words.append(Part(f" after {duration(event.at - turn.opened_at)}", QUIET))
    elif isinstance(event, turns.TurnReplied):
        verdict = turn.verdict
        words = [Part(verdict, f"{STRONG} {tone(verdict)}") if verdict else f"{turn.kind} done"]
        found = ""
        if turn.gist:
            found = f", with {counted(len(turn.gist), 'finding')}"
        words.append(Part(f" in {duration(event.at - turn.opened_at)}{found}", QUIET))
    return [line(f"  {turn.session}: ", *words)] if words else []


def _run_lines(event: Event, state: RunState) -> list[Line]:
    if isinstance(event, run.RunStarted | run.Resumed):
        roles = [("planner", state.planner), ("creator", state.creator)]
        roles.append(("reviewers", listed(state.reviewers) or "self-review"))
        team = "; ".join(f"{role}: {who}" for role, who in roles if who)
        return [line(_title(event, state), f" ({team})"), *_branch_lines(state)]
    if isinstance(event, run.PhaseStarted) and event.phase == "plan" and not state.rounds:
        return [line(Part("Planning", STRONG))]
    if isinstance(event, review.RoundStarted):
        why = _WHY_ANOTHER_ROUND.get(event.cause, event.cause.replace("_", " "))
        title = Part(f"Round {event.round} of {state.round_limit}", STRONG)
        return [line(title, Part(f" ({why})" if why else "", QUIET))]
    if isinstance(event, people.Dismissed):
        return [line(Part("  you dismissed: ", ACTIVE), listed(event.findings))]
    if isinstance(event, checks.BaselineStarted):
        return [line("Baseline: ", f"{one_line(event.command)} ...")]
    if isinstance(event, checks.BaselineFinished):
        return [_check_line("Baseline: ", event)]
    if isinstance(event, people.Guided):
        return [line(Part("  your guidance: ", ACTIVE), one_line(event.text))]
    if isinstance(event, checks.CheckStarted):
        return [line("  check: ", f"{one_line(event.command)} ...")]
    if isinstance(event, checks.CheckFinished):
        return [_check_line("  check: ", event)]
    if isinstance(event, review.Judged):
        return _judgement_lines(event, state)
    if isinstance(event, showing.TrialStarted):
        return [line("  test: ", f"{one_line(event.command)} ...")]
    if isinstance(event, showing.TestsMoved):
        paths, what = (event.added, "joins") if event.added else (event.removed, "leaves")
        return [line("  test: ", f"{one_line(path)} {what} the change") for path in paths]
    if isinstance(event, review.Rebutted | review.Built):
        disputes = event.disputes.items()
        return [_about(id_, WAITING, "disputed: ", one_line(why)) for id_, why in disputes]
    if isinstance(event, review.RoundEnded) and event.outcome is RoundOutcome.CHANGED:
        return [line("  ", Part("the creator changed files, so this round cannot approve", BAD))]
    return _delivery_lines(event, state)


def _place_lines(state: RunState) -> list[Line]:
    if not state.worktree:
        return []
    where = state.worktree.replace(f"{Path.home()}/", "~/", 1)
    return [*_branch_lines(state), line(Part(f"  in {where}", QUIET), fit="whole")]


def _branch_lines(state: RunState) -> list[Line]:
    if state.head and state.review_only:
        return [line(Part("  judging: ", QUIET), state.head[:12])]
    return [line(Part("  branch: ", QUIET), state.branch, fit="whole")] if state.branch else []


def _delivery_lines(event: Event, state: RunState) -> list[Line]:
    if isinstance(event, commits.MessageRefused):
        return [line("  commit: ", Part("a git hook refused the message", WAITING))]
    if isinstance(event, commits.Committed) and state.branch:
        return [line("  commit: ", f"{event.commit[:12]} on {state.branch}")]
    if isinstance(event, commits.Merged) and state.start and event.tree != state.start.tree:
        return [line("  ", Part("merged", GOOD), " into your files")]
    if isinstance(event, commits.LandingStarted):
        return [line(Part(f"Landing on {event.branch}", STRONG))]
    if isinstance(event, places.MovedOnto):
        words = [Part(f"your branch has moved, so the change goes onto {event.commit[:12]}")]
        if event.conflicts:
            words.append(Part(f"; conflicts in {listed(event.conflicts)}", WAITING))
        return [line("  ", *words)]
    if isinstance(event, commits.Landed):
        return [line("  ", Part("landed", GOOD), f" on {event.branch} as {event.commit[:12]}")]
    return []


def _title(event: Event, state: RunState) -> Part:
    return Part(f"Run {state.id}{' resumed' if isinstance(event, run.Resumed) else ''}", STRONG)


def _check_line(label: str, event: checks.GateFinished) -> Line:
    verdict = Part("passed", GOOD) if event.passed else Part(f"FAILED, {event.status},", BAD)
    command = Part(f": {one_line(event.command)}", QUIET, ornament=True)
    return line(label, verdict, Part(f" in {duration(event.seconds)}", QUIET), command)


def _judgement_lines(event: review.Judged, state: RunState) -> list[Line]:
    lines = []
    for id_, fate in event.closed.items():
        test = state.findings[id_].test
        proof = f": {one_line(test.path)} passes." if test and test.shown and not test.fails else ""
        lines.append(_about(id_, tone(fate), fate, proof))
    for id_ in event.standing:
        words = facts.test_words(state.findings[id_])
        lines.append(_about(id_, BAD, "still stands", words and f". {words}"))
    for new in event.findings:
        who = f"{'(note) ' if new.fate is Fate.NOTE else ''}{new.reviewer}: "
        lines.append(_about(new.id, tone(new.fate), who, facts.gist(new)))
    return lines


def _about(finding: str, style: str, label: str, text: str = "") -> Line:
    return line(Part(f"    {finding} ", style), Part(label, style), text)
