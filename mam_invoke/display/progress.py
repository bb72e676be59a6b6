"""A run's events as lines, for a log or for the part of the terminal above the live view."""

import contextlib
from pathlib import Path

from mam_invoke import files, limits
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
from mam_invoke.errors import MamError
from mam_invoke.runs.fold import Event
from mam_invoke.runs.state import NEEDS_USER, PASSES_BY_ITSELF, RunState, Turn
from mam_invoke.text import counted, duration, listed, one_line

_SHOWN_BY_THE_LIVE_VIEW = ("turn_opened", "check_started")


class Progress:
    def __init__(self, console: Console, folder: Path, verbose: bool = False) -> None:
        self._console, self._folder, self._verbose = console, folder, verbose

    def __call__(self, event: Event, state: RunState) -> None:
        name = event["event"]
        turn = state.turns.get(event.get("turn", ""))
        if name == "noted":
            self._console.warn(event["text"])
        elif turn and turn.waiting in NEEDS_USER and name == "turn_waiting":
            shown = f" ({turn.waiting_detail})" if turn.waiting_detail else ""
            self._console.complain(
                f"[!] '{turn.session}' needs you: {NEEDS_USER[turn.waiting]}{shown}\n"
                f"    {turn.attach}"
            )
        elif self._console.live and name in ("run_started", "resumed"):
            self._console.show([line(_title(name, state))])
        elif self._verbose or not (self._console.live and name in _SHOWN_BY_THE_LIVE_VIEW):
            self._console.show(_turn_lines(event, turn) if turn else _run_lines(event, state))
        if self._verbose and turn and name == "turn_opened":
            request = self._folder / turn.folder / "request.md"
            with contextlib.suppress(MamError):  # deleted, which the run mends by itself
                self._quote(files.read_text(request, limits.DIFF_BYTES))
        elif self._verbose and name == "turn_replied":
            self._quote(event["text"])

    def _quote(self, text: str) -> None:
        rows = text.rstrip().split("\n")
        self._console.show([line(Part("    | ", QUIET), row, fit="whole") for row in rows])


def _turn_lines(event: Event, turn: Turn) -> list[Line]:
    name = event["event"]
    words: list[str | Part] = []
    if name == "turn_opened":
        words = [f"{turn.kind} ..."]
    elif name == "turn_waiting":
        detail = f" ({turn.waiting_detail})" if turn.waiting_detail else ""
        reason = PASSES_BY_ITSELF.get(turn.waiting, turn.waiting).capitalize()
        words = [Part(reason + detail, WAITING)]
    elif name == "turn_working":
        words = ["going on"]
    elif name == "turn_reminded":
        words = [Part("idle without a reply; reminded", WAITING)]
    elif name == "turn_abandoned":
        words = [Part(f"{turn.kind} given up, as {event['why']}", WAITING)]
    elif name == "turn_replied" and turn.problem:
        words = [Part(f"its reply {turn.problem}", WAITING)]
    elif name == "turn_replied":
        verdict = turn.verdict
        words = [Part(verdict, f"{STRONG} {tone(verdict)}") if verdict else f"{turn.kind} done"]
        found = f", with {counted(len(turn.gist), 'finding')}" if turn.gist else ""
        words.append(Part(f" in {duration(event['at'] - turn.opened_at)}{found}", QUIET))
    return [line(f"  {turn.session}: ", *words)] if words else []


def _run_lines(event: Event, state: RunState) -> list[Line]:
    name = event["event"]
    if name in ("run_started", "resumed"):
        roles = [("planner", state.planner), ("creator", state.creator)]
        roles.append(("reviewers", listed(state.reviewers) or "self-review"))
        team = "; ".join(f"{role}: {who}" for role, who in roles if who)
        return [line(_title(name, state), f" ({team})")]
    if name == "phase_started" and event["phase"] == "plan" and not state.rounds:
        return [line(Part("Planning", STRONG))]
    if name == "round_started":
        return [line(Part(f"Round {event['round']} of {state.options['max_loop']}", STRONG))]
    if name == "guided":
        return [line(Part("  your guidance: ", ACTIVE), one_line(event["text"]))]
    if name == "check_started":
        return [line("  check: ", f"{one_line(event['command'])} ...")]
    if name == "check_finished":
        return [_check_line(event)]
    if name == "judged":
        return _judgement_lines(event)
    if name == "rebutted":
        disputes = event["disputes"].items()
        return [_about(id_, WAITING, "disputed: ", one_line(why)) for id_, why in disputes]
    if name == "round_ended" and event["outcome"] == "changed":
        return [line("  ", Part("the creator changed files, so this round cannot approve", BAD))]
    return []


def _title(event_name: str, state: RunState) -> Part:
    return Part(f"Run {state.id}{' resumed' if event_name == 'resumed' else ''}", STRONG)


def _check_line(event: Event) -> Line:
    verdict = Part("passed", GOOD) if event["passed"] else Part(f"FAILED, {event['status']},", BAD)
    command = Part(f": {one_line(event['command'])}", QUIET, ornament=True)
    return line("  check: ", verdict, Part(f" in {duration(event['seconds'])}", QUIET), command)


def _judgement_lines(event: Event) -> list[Line]:
    lines = [_about(id_, tone(fate), fate) for id_, fate in event["closed"].items()]
    lines += [_about(id_, BAD, "still stands") for id_ in event["standing"]]
    for new in event["findings"]:
        who = f"{'(note) ' if new['fate'] == 'note' else ''}{new['reviewer']}: "
        lines.append(_about(new["id"], tone(new["fate"]), who, one_line(new["text"])))
    return lines


def _about(finding: str, style: str, label: str, text: str = "") -> Line:
    return line(Part(f"    {finding} ", style), Part(label, style), text)
