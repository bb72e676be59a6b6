"""A run's events as plain lines."""

import textwrap
from pathlib import Path

from mam_invoke import files, limits
from mam_invoke.display.console import Console
from mam_invoke.runs.fold import Event
from mam_invoke.runs.state import NEEDS_USER, PASSES_BY_ITSELF, RunState, Turn
from mam_invoke.text import duration, listed, one_line


class PlainProgress:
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
        else:
            for line in _turn_lines(name, event, turn) if turn else _run_lines(name, event, state):
                self._console.say(line)
        if self._verbose and turn and name == "turn_opened":
            request = self._folder / turn.folder / "request.md"
            self._quote(files.read_text(request, limits.DIFF_BYTES))
        elif self._verbose and name == "turn_replied":
            self._quote(event["text"])

    def _quote(self, text: str) -> None:
        self._console.say(textwrap.indent(text.rstrip(), "    | ", lambda line: True))


def _turn_lines(name: str, event: Event, turn: Turn) -> list[str]:
    words = ""
    if name == "turn_opened":
        words = f"{turn.kind} ..."
    elif name == "turn_waiting":
        detail = f" ({turn.waiting_detail})" if turn.waiting_detail else ""
        words = PASSES_BY_ITSELF.get(turn.waiting, turn.waiting).capitalize() + detail
    elif name == "turn_working":
        words = "going on"
    elif name == "turn_reminded":
        words = "idle without a reply; reminded"
    elif name == "turn_abandoned":
        words = f"{turn.kind} given up, as {event['why']}"
    elif name == "turn_replied" and turn.problem:
        words = f"its reply {turn.problem}"
    elif name == "turn_replied":
        words = f"{turn.verdict or turn.kind + ' done'} in {duration(event['at'] - turn.opened_at)}"
    return [f"  {turn.session}: {words}"] if words else []


def _run_lines(name: str, event: Event, state: RunState) -> list[str]:
    if name in ("run_started", "resumed"):
        roles = [("planner", state.planner), ("creator", state.creator)]
        roles.append(("reviewers", listed(state.reviewers) or "self-review"))
        team = "; ".join(f"{role}: {who}" for role, who in roles if who)
        return [f"Run {state.id}{' resumed' if name == 'resumed' else ''} ({team})"]
    if name == "phase_started" and event["phase"] == "plan" and not state.rounds:
        return ["Planning"]
    if name == "round_started":
        return [f"Round {event['round']} of {state.options['max_loop']}"]
    if name == "guided":
        return [f"  your guidance: {one_line(event['text'])}"]
    if name == "check_started":
        return [f"  check: {one_line(event['command'])} ..."]
    if name == "check_finished":
        verdict = "passed" if event["passed"] else f"FAILED, {event['status']},"
        return [f"  check: {verdict} in {duration(event['seconds'])}"]
    if name == "judged":
        lines = [f"    {id_} {fate}" for id_, fate in event["closed"].items()]
        lines += [f"    {id_} still stands" for id_ in event["standing"]]
        for new in event["findings"]:
            note = " (note)" if new["fate"] == "note" else ""
            lines.append(f"    {new['id']}{note} {new['reviewer']}: {one_line(new['text'])}")
        return lines
    if name == "rebutted":
        return [f"    {id_} disputed: {one_line(why)}" for id_, why in event["disputes"].items()]
    if name == "round_ended" and event["outcome"] == "changed":
        return ["  the creator changed files, so this round cannot approve"]
    return []
