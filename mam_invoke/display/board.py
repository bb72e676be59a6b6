"""A live run at a glance: the phase, each agent's state and time, the checks and the findings."""

from collections import Counter
from pathlib import Path

from mam_invoke.display import check_logs, cost, facts
from mam_invoke.display.facts import AgentState, Clock
from mam_invoke.display.lines import (
    ACTIVE,
    ALARM,
    BAD,
    GOOD,
    QUIET,
    STRONG,
    WAITING,
    Line,
    Part,
    aligned,
    line,
    tone,
)
from mam_invoke.journal.state import RunState
from mam_invoke.system.text import duration, one_line

_MOST_GISTS = 3
_LONGEST_NAME = 28
_URGENCY = ("needs_user", "waiting", "working", "idle")
_LOOKS = {"needs_user": ("!", ALARM), "waiting": ("◦", WAITING), "working": ("▸", ACTIVE)}


def board_lines(
    state: RunState, folder: Path, now: float, most_agents: int | None = None
) -> list[Line]:
    """With `most_agents`, the board is cut down to those that matter most."""
    clock = Clock(state, now)
    lines = [_heading(state, clock), *_team_lines(state, clock, most_agents)]
    if state.plan.awaits_user:
        lines.append(line("  ", Part(" NEEDS YOU: the plan awaits your approval ", ALARM)))
    return [*lines, *_check_lines(state), *_output_lines(state, folder), *_finding_lines(state)]


def _style(agent: AgentState) -> str:
    return _look(agent)[1]


def _heading(state: RunState, clock: Clock) -> Line:
    parts = [Part(f"{state.phase or 'starting'}", f"{STRONG} {ACTIVE}")]
    if state.round:
        parts.insert(0, Part(f"Round {state.round.number} of {state.round_limit}: ", STRONG))
    spent = f"  {_ticking(clock.total)} in all"
    usage = state.total_usage
    ended = [turn.usage for turn in state.turns.values() if not turn.is_open]
    if usage.tokens is not None:
        spent += f", {cost.tokens(ended)} tokens"
    if usage.cost_usd is not None:
        spent += f", {cost.money(ended)}"
    return line(*parts, Part(spent, QUIET), fit="rule")


def _team_lines(state: RunState, clock: Clock, most: int | None) -> list[Line]:
    team = facts.agent_states(state, live=True)
    by_urgency = sorted(team, key=lambda agent: _URGENCY.index(agent.state))
    left_out = {m.session: m.state for m in by_urgency[most:]} if most is not None else {}
    shown = [agent for agent in team if agent.session not in left_out]
    lines = []
    for agent, cells in zip(shown, aligned([_cells(m, clock) for m in shown], [2]), strict=True):
        mark, style = _look(agent)
        mark_style = f"{STRONG} {WAITING}" if style == ALARM else style
        lines.append(line("  ", Part(f"{mark} ", mark_style, ornament=True), *cells, fit="cut"))
        lines += _details(agent, state, brief=most is not None)
    if left_out:
        counts = Counter(left_out.values()).items()
        words = ", ".join(f"{n} {name.replace('needs_user', 'NEED YOU')}" for name, n in counts)
        lines.append(line(Part(f"  and {len(left_out)} more: {words}", QUIET), fit="cut"))
    return lines


def _cells(agent: AgentState, clock: Clock) -> list[Part]:
    busy = agent.state != "idle"
    return [
        Part(one_line(agent.session, _LONGEST_NAME), STRONG if busy else ""),
        Part(agent.turn.role if agent.turn else agent.role.partition(",")[0], QUIET),
        Part(_ticking(clock.seconds(agent.turn)) if agent.turn else "", "" if busy else QUIET),
        Part(agent.words, _style(agent)),
    ]


def _look(agent: AgentState) -> tuple[str, str]:
    if agent.state in _LOOKS:
        return _LOOKS[agent.state]
    if agent.turn and agent.words == agent.turn.verdict:
        return "✓" if tone(agent.words) == GOOD else "✗", tone(agent.words)
    return "·", QUIET


def _details(agent: AgentState, state: RunState, brief: bool) -> list[Line]:
    turn, indent = agent.turn, " " * 6
    if not turn:
        return []
    lines = []
    if turn.waiting_detail and turn.is_open and not brief:
        lines.append(line(indent, Part(one_line(turn.waiting_detail), QUIET), fit="cut"))
    if turn.question_is_open:
        lines.append(line(indent, Part(one_line(str(turn.question)), WAITING), fit="cut"))
    elif agent.state == "needs_user":
        attach = Part(one_line(turn.attach, 1000), f"{STRONG} {WAITING}")
        lines.append(line(indent, attach, fit="whole"))
    # Findings get their numbers when all have replied. Until then they show here.
    round_ = state.round
    if round_ and (turn.round, turn.kind) == (round_.number, round_.awaiting) and not brief:
        lines += [line(indent, one_line(gist), fit="cut") for gist in turn.gist[:_MOST_GISTS]]
        if (more := len(turn.gist) - _MOST_GISTS) > 0:
            lines.append(line(indent, Part(f"and {more} more", QUIET), fit="cut"))
    return lines


def _check_lines(state: RunState) -> list[Line]:
    if state.checks.running_baseline:
        mark = Part("▸ ", ACTIVE, ornament=True)
        command = one_line(state.checks.running_baseline)
        return [line("  ", mark, Part("baseline running: ", ACTIVE), command, fit="cut")]
    if not state.round:
        return []
    checks = [
        ("✓", "passed", GOOD, check.command)
        if check.passed
        else ("✗", "FAILED", BAD, check.command)
        for check in state.round.checks
    ]
    if state.round.running_check:
        checks.append(("▸", "running", ACTIVE, state.round.running_check))
    return [
        line(
            "  ", Part(f"{mark} ", style, ornament=True), Part(f"check {word}: ", style),
            one_line(command), fit="cut",
        )
        for mark, word, style, command in checks
    ]  # fmt: skip


def _output_lines(state: RunState, folder: Path) -> list[Line]:
    """What a running check does, in case it hangs."""
    is_running = state.checks.running_baseline or (state.round and state.round.running_check)
    if not (is_running and state.checks.running_log):
        return []
    log, indent = folder / state.checks.running_log, " " * 6
    last = check_logs.last_line(log) or "(no output yet)"
    return [
        line(indent, Part("| ", QUIET), last, fit="cut"),
        line(indent, Part(f"Its log: {check_logs.short_path(log)}", QUIET), fit="whole"),
    ]


def _finding_lines(state: RunState) -> list[Line]:
    parts = [Part("  Findings: ", QUIET)]
    for fate, count in facts.fate_counts(state).items():
        parts += [Part(f"{count} {fate}", tone(fate)), Part(", ", QUIET)]
    if shown := sum(finding.is_shown for finding in state.findings.values()):
        parts[-1:] = [Part(f"; {shown} shown by a test", QUIET), Part("")]
    return [line(*parts[:-1], fit="cut")] if state.findings else []


def _ticking(seconds: float) -> str:
    """Without tenths, which a clock that is drawn once a second cannot keep."""
    return f"{int(seconds)}s" if seconds < 10 else duration(int(seconds))
