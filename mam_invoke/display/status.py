"""`mam.status`: one run, from another terminal."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from mam_invoke.display import cost, facts
from mam_invoke.display.board import board_lines
from mam_invoke.display.console import Console
from mam_invoke.display.lines import Line, Part, fact, line
from mam_invoke.display.live import LiveView
from mam_invoke.display.next_steps import next_steps
from mam_invoke.display.progress import Progress
from mam_invoke.display.standing import Standing
from mam_invoke.display.styles import ACTIVE, QUIET, STRONG, tone
from mam_invoke.display.summary import fact_lines, figure_lines, step_lines, summary_lines
from mam_invoke.journal import event_file, following
from mam_invoke.journal.following import Sighting
from mam_invoke.journal.result import result_of
from mam_invoke.journal.store import StoredRun
from mam_invoke.system.text import one_line


def status_lines(run: Sighting) -> Iterator[Line]:
    state, unread = run.state, facts.unread_guidance(run)
    yield line(Part(f"Run {state.id}: ", STRONG), Part(run.status, f"{STRONG} {tone(run.status)}"))
    yield fact("Task", facts.title(state))
    label = Part("  Your guidance: ", ACTIVE)
    for text in state.user.guidance.values():
        yield line(label, one_line(text))
    if not run.live:
        yield from [line(""), *summary_lines(state, run.stored, unread, in_full=True)]
        return
    for text in unread:
        yield line(label, Part("(no request has carried it yet) ", QUIET), one_line(text))
    yield from [line(""), *board_lines(state, run.stored.folder, run.now)]
    if obstacles := facts.obstacles(state, unread):
        yield fact("Before approval", "; ".join(obstacles))
    yield from fact_lines(state, run.stored, figure_lines(state, run.now))


def waiting_lines(standings: Iterable[Standing]) -> list[Line]:
    lines = []
    for run, _, need in standings:
        if need:
            head = [Part(f"{run.stored.id} ", STRONG), Part(run.status, tone(run.status))]
            lines.append(line(*head, f": {facts.title(run.state)}", fit="cut"))
            lines += [line(Part("  | ", QUIET), one_line(need.text, 400)), *step_lines([need.step])]
    return [line(""), line(Part("Also waiting for you:", STRONG)), *lines] if lines else []


def as_json(run: Sighting) -> dict[str, Any]:
    """The result object as it would be now, and more."""
    state, clock = run.state, facts.Clock(run.state, run.now)
    team = facts.agent_states(state, run.live)
    unread = facts.unread_guidance(run)
    waits_for_user = any(agent.state == "needs_user" for agent in team)
    return {
        **result_of(state, run.stored.folder).as_dict(),
        "outcome": state.end.outcome or None,
        "reason": facts.reason(state, run.live),
        "status": run.status,
        "live": run.live,
        "task": state.task,
        "phase": state.phase or None,
        "max_loop": state.options.max_loop,
        "seconds": round(clock.total, 1),
        "phase_seconds": {name: round(s, 1) for name, s in state.phase_seconds(run.now).items()},
        "needs_user": waits_for_user or (run.live and state.plan.awaits_user),
        "agents": [_agent(agent, clock) for agent in team],
        "checks": [
            {"command": check.command, "passed": check.passed}
            for check in (state.round.checks if state.round else ())
        ],
        "guidance": list(state.user.guidance.values()),
        "unread_guidance": unread,
        "obstacles": facts.obstacles(state, unread),
        "usage_by_agent": cost.seats_as_json(cost.by_seat(state)),
        "next": None if run.live else str(next_steps(state, bool(unread))[0]),
    }


def follow_run(stored: StoredRun, console: Console) -> Sighting:
    """Show the run as its own terminal does, from its start until it ends or crashes."""
    reader, progress = event_file.Reader(stored.journal), Progress(console, stored.folder)
    with contextlib.closing(LiveView(console, stored.folder)) as view:
        for event in following.follow(reader):
            view(event, reader.state)
            progress(event, reader.state)
    run = Sighting(stored, reader.state, reader.state.end.outcome or "crashed")
    console.show([line(""), *summary_lines(run.state, stored, facts.unread_guidance(run))])
    return run


def _agent(agent: facts.AgentState, clock: facts.Clock) -> dict[str, Any]:
    turn = agent.turn
    return {
        "session": agent.session,
        "role": agent.role,
        "state": agent.state,
        "kind": turn and turn.kind,
        "seconds": turn and round(clock.seconds(turn), 1),
        "verdict": turn and turn.verdict,
        "waiting": (turn.waiting or None) if turn and agent.state != "unanswered" else None,
        "activity": (turn.activity or None) if turn and agent.state == "working" else None,
        "attach": turn and turn.attach,
    }
