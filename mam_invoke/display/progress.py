"""A run's events as lines, for a log or for the part of the terminal above the live view."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from mam_invoke.display import facts
from mam_invoke.display.console import Console
from mam_invoke.display.lines import Line, Part, fact, line, quoted
from mam_invoke.display.styles import ACTIVE, BAD, GOOD, QUIET, STRONG, WAITING, tone
from mam_invoke.journal.events import checks, commits, people, places, review, run, showing, turns
from mam_invoke.journal.events.event import Event
from mam_invoke.journal.state import RunState
from mam_invoke.journal.turn import NEEDS_USER, PASSES_BY_ITSELF, Turn
from mam_invoke.journal.words import RoundCause, RoundOutcome
from mam_invoke.protocol.finding import Fate
from mam_invoke.system import files, limits
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import counted, duration, listed, one_line

_ON_BOARD = (turns.TurnOpened, checks.CheckStarted, checks.BaselineStarted, showing.TrialStarted)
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
        out = self._console
        if out.live and isinstance(event, _ON_BOARD) and not self._verbose:
            return
        if isinstance(event, run.Noted):
            out.warn(event.text)
        elif isinstance(event, run.RunStarted | run.Resumed):
            out.show(_opening_lines(event, state, has_board=bool(out.live)))
        elif isinstance(event, turns.TurnEvent):
            self._tell_of_turn(event, state.turns[event.turn])
        else:
            out.show(_run_lines(event, state))

    def _tell_of_turn(self, event: Event, turn: Turn) -> None:
        out = self._console
        if isinstance(event, turns.TurnWaiting) and turn.waiting in NEEDS_USER:
            need = NEEDS_USER[turn.waiting] + _detail(turn)
            out.complain(f"[!] '{turn.session}' needs you: {need}\n    {turn.attach}")
        elif words := _turn_words(event, turn):
            out.show([line(f"  {turn.session}: ", *words)])
        if self._verbose and isinstance(event, turns.TurnOpened):
            request = self._folder / turn.folder / "request.md"
            with contextlib.suppress(MamError):  # deleted, which the run repairs by itself
                out.show(quoted(files.read_text(request, limits.DIFF_BYTES), fit="whole"))
        elif self._verbose and isinstance(event, turns.TurnReplied):
            out.show(quoted(event.text, fit="whole"))


def _turn_words(event: Event, turn: Turn) -> list[str | Part]:
    took = duration(event.at - turn.opened_at)
    match event:
        case turns.TurnOpened():
            return [f"{turn.kind} ..."]
        case turns.TurnWaiting():
            reason = PASSES_BY_ITSELF.get(turn.waiting, turn.waiting).capitalize()
            return [Part(reason + _detail(turn), WAITING)]
        case turns.TurnWorking():
            return ["going on"]
        case turns.TurnReminded():
            return [Part("idle without a reply; reminded", WAITING)]
        case turns.TurnAbandoned():
            return [Part(f"{turn.kind} abandoned, since {event.why}", WAITING)]
        case turns.TurnReplied() if turn.problem:
            return [Part(f"its reply {turn.problem}", WAITING)]
        case turns.TurnReplied() if turn.question:
            return [Part("BLOCKED", f"{STRONG} {WAITING}"), Part(f" after {took}", QUIET)]
        case turns.TurnReplied() if turn.verdict:
            found = f", with {counted(len(turn.gist), 'finding')}" if turn.gist else ""
            verdict = Part(turn.verdict, f"{STRONG} {tone(turn.verdict)}")
            return [verdict, Part(f" in {took}{found}", QUIET)]
        case turns.TurnReplied():
            return [f"{turn.kind} done", Part(f" in {took}", QUIET)]
    return []


def _detail(turn: Turn) -> str:
    return f" ({turn.waiting_detail})" if turn.waiting_detail else ""


def _opening_lines(event: Event, state: RunState, has_board: bool) -> Iterator[Line]:
    title = Part(f"Run {state.id}{' resumed' if isinstance(event, run.Resumed) else ''}", STRONG)
    roles = [("planner", state.planner), ("creator", state.creator)]
    roles.append(("reviewers", listed(state.reviewers) or "self-review"))
    team = "; ".join(f"{role}: {who}" for role, who in roles if who)
    yield line(title) if has_board else line(title, f" ({team})")
    if state.head and state.review_only:
        yield fact("judging", state.head[:12])
    elif state.branch:
        yield fact("branch", state.branch, fit="whole")
    if has_board and state.worktree:
        where = state.worktree.replace(f"{Path.home()}/", "~/", 1)
        yield line(Part(f"  in {where}", QUIET), fit="whole")


def _run_lines(event: Event, state: RunState) -> Iterator[Line]:
    match event:
        case run.PhaseStarted(phase="plan") if not state.rounds:
            yield line(Part("Planning", STRONG))
        case review.RoundStarted():
            why = _WHY_ANOTHER_ROUND.get(event.cause, event.cause)
            title = Part(f"Round {event.round} of {state.round_limit}", STRONG)
            yield line(title, Part(f" ({why})" if why else "", QUIET))
        case people.Dismissed():
            yield line(Part("  you dismissed: ", ACTIVE), listed(event.findings))
        case people.Guided():
            yield line(Part("  your guidance: ", ACTIVE), one_line(event.text))
        case checks.BaselineStarted():
            yield line("Baseline: ", f"{one_line(event.command)} ...")
        case checks.BaselineFinished():
            yield _check_line("Baseline: ", event)
        case checks.CheckStarted():
            yield line("  check: ", f"{one_line(event.command)} ...")
        case checks.CheckFinished():
            yield _check_line("  check: ", event)
        case showing.TrialStarted():
            yield line("  test: ", f"{one_line(event.command)} ...")
        case showing.TestsMoved():
            what = "joins" if event.added else "leaves"
            for path in event.added or event.removed:
                yield line("  test: ", f"{one_line(path)} {what} the change")
        case review.Judged():
            yield from _judgement_lines(event, state)
        case review.Rebutted() | review.Built():
            for id_, why in event.disputes.items():
                yield _about(id_, WAITING, "disputed: ", one_line(why))
        case review.RoundEnded(outcome=RoundOutcome.CHANGED):
            yield line("  ", Part("the creator changed files, so this round cannot approve", BAD))
        case commits.MessageRefused():
            yield line("  commit: ", Part("a git hook refused the message", WAITING))
        case commits.Committed() if state.branch:
            yield line("  commit: ", f"{event.commit[:12]} on {state.branch}")
        case commits.Merged() if state.start and event.tree != state.start.tree:
            yield line("  ", Part("merged", GOOD), " into your files")
        case commits.LandingStarted():
            yield line(Part(f"Landing on {event.branch}", STRONG))
        case places.MovedOnto():
            moved = f"your branch has moved, so the change goes onto {event.commit[:12]}"
            conflicts = f"; conflicts in {listed(event.conflicts)}" if event.conflicts else ""
            yield line("  ", moved, Part(conflicts, WAITING))
        case commits.Landed():
            yield line("  ", Part("landed", GOOD), f" on {event.branch} as {event.commit[:12]}")


def _check_line(label: str, event: checks.GateFinished) -> Line:
    verdict = Part("passed", GOOD) if event.passed else Part(f"FAILED, {event.status},", BAD)
    command = Part(f": {one_line(event.command)}", QUIET, ornament=True)
    return line(label, verdict, Part(f" in {duration(event.seconds)}", QUIET), command)


def _judgement_lines(event: review.Judged, state: RunState) -> Iterator[Line]:
    for id_, fate in event.closed.items():
        test = state.findings[id_].test
        proof = f": {one_line(test.path)} passes." if test and test.shown and not test.fails else ""
        yield _about(id_, tone(fate), fate, proof)
    for id_ in event.standing:
        words = facts.test_words(state.findings[id_])
        yield _about(id_, BAD, "still stands", words and f". {words}")
    for new in event.findings:
        who = f"{'(note) ' if new.fate is Fate.NOTE else ''}{new.reviewer}: "
        yield _about(new.id, tone(new.fate), who, facts.gist(new))


def _about(finding: str, style: str, label: str, text: str) -> Line:
    return line(Part(f"    {finding} ", style), Part(label, style), text)
