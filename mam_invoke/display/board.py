"""A live run at a glance: the phase, each agent's state and time, the checks and the findings."""

from collections.abc import Iterator
from pathlib import Path

from mam_invoke.display import check_logs, cost, facts
from mam_invoke.display.facts import AgentState, Clock, whole_seconds
from mam_invoke.display.lines import Line, Part, aligned, fact, line
from mam_invoke.display.styles import ACTIVE, ALARM, BAD, GOOD, QUIET, STRONG, WAITING, tone
from mam_invoke.journal.state import RunState
from mam_invoke.journal.turn import Turn
from mam_invoke.system.text import one_line

_MOST_GISTS = 3
_LONGEST_NAME = 28
_INDENT = " " * 6
_URGENCY = ("needs_user", "waiting", "working", "idle")
_LOOKS = {"needs_user": ("!", ALARM), "waiting": ("◦", WAITING), "working": ("▸", ACTIVE)}


def board_lines(
    state: RunState, folder: Path, now: float, most_agents: int | None = None
) -> list[Line]:
    """With `most_agents`, the team is cut down to those that matter most."""
    clock = Clock(state, now)
    lines = [_heading(state, clock), *_team_lines(state, clock, most_agents)]
    if state.plan.awaits_user:
        lines.append(line("  ", Part(" NEEDS YOU: the plan awaits your approval ", ALARM)))
    return [*lines, *_check_lines(state, folder), *_finding_lines(state)]


def _heading(state: RunState, clock: Clock) -> Line:
    round_ = f"Round {state.round.number} of {state.round_limit}: " if state.round else ""
    phase = Part(state.phase or "starting", f"{STRONG} {ACTIVE}")
    spent = f"  {whole_seconds(clock.total)} in all"
    ended = [turn.usage for turn in state.turns.values() if not turn.is_open]
    if state.total_usage.tokens is not None:
        spent += f", {cost.tokens(ended)} tokens"
    if state.total_usage.cost_usd is not None:
        spent += f", {cost.money(ended)}"
    return line(Part(round_, STRONG), phase, Part(spent, QUIET), fit="rule")


def _team_lines(state: RunState, clock: Clock, most: int | None) -> Iterator[Line]:
    shown = team = facts.agent_states(state, live=True)
    if most is not None and most < len(team):
        shown = sorted(team, key=lambda agent: _URGENCY.index(agent.state))[:most]
    for agent, cells in zip(shown, aligned([_cells(m, clock) for m in shown], [2]), strict=True):
        mark, style = _look(agent)
        yield _marked(mark, WAITING if style == ALARM else style, *cells)
        turn = agent.turn
        if turn and turn.waiting_detail and turn.is_open:
            yield line(_INDENT, Part(one_line(turn.waiting_detail), QUIET), fit="cut")
        if turn and turn.question_is_open:
            yield line(_INDENT, Part(one_line(str(turn.question)), WAITING), fit="cut")
        elif turn and agent.state == "needs_user":
            attach = Part(one_line(turn.attach, 1000), f"{STRONG} {WAITING}")
            yield line(_INDENT, attach, fit="whole")
        # Findings get their numbers when all have replied. Until then they show here.
        if turn and most is None and _awaits_other_reviews(state, turn):
            for gist in turn.gist[:_MOST_GISTS]:
                yield line(_INDENT, one_line(gist), fit="cut")
            if (more := len(turn.gist) - _MOST_GISTS) > 0:
                yield line(_INDENT, Part(f"and {more} more", QUIET), fit="cut")
    if len(shown) < len(team):
        yield line(Part(f"  and {len(team) - len(shown)} more", QUIET), fit="cut")


def _awaits_other_reviews(state: RunState, turn: Turn) -> bool:
    round_ = state.round
    return bool(round_ and (turn.round, turn.kind) == (round_.number, round_.awaiting))


def _cells(agent: AgentState, clock: Clock) -> list[Part]:
    busy, turn = agent.state != "idle", agent.turn
    return [
        Part(one_line(agent.session, _LONGEST_NAME), STRONG if busy else ""),
        Part(turn.role if turn else agent.role.partition(",")[0], QUIET),
        Part(whole_seconds(clock.seconds(turn)) if turn else "", "" if busy else QUIET),
        Part(agent.words, _look(agent)[1]),
    ]


def _look(agent: AgentState) -> tuple[str, str]:
    if agent.turn and agent.words == agent.turn.verdict:
        return ("✓", GOOD) if tone(agent.words) == GOOD else ("✗", BAD)
    return _LOOKS.get(agent.state, ("·", QUIET))


def _check_lines(state: RunState, folder: Path) -> Iterator[Line]:
    running, label = state.checks.running_baseline, "baseline running: "
    if state.round and not running:
        running, label = state.round.running_check, "check running: "
        for check in state.round.checks:
            mark, word, style = ("✓", "passed", GOOD) if check.passed else ("✗", "FAILED", BAD)
            yield _marked(mark, style, Part(f"check {word}: ", style), one_line(check.command))
    if running:
        yield _marked("▸", ACTIVE, Part(label, ACTIVE), one_line(running))
    if running and state.checks.running_log:  # in case it hangs
        log = folder / state.checks.running_log
        last = check_logs.last_line(log) or "(no output yet)"
        yield line(_INDENT, Part("| ", QUIET), last, fit="cut")
        yield line(_INDENT, Part(f"Its log: {check_logs.short_path(log)}", QUIET), fit="whole")


def _finding_lines(state: RunState) -> list[Line]:
    parts = []
    for fate, count in facts.fate_counts(state).items():
        parts += [Part(", ", QUIET), Part(f"{count} {fate}", tone(fate))]
    if shown := sum(finding.is_shown for finding in state.findings.values()):
        parts.append(Part(f"; {shown} shown by a test", QUIET))
    return [fact("Findings", *parts[1:], fit="cut")] if parts else []


def _marked(mark: str, style: str, *words: str | Part) -> Line:
    return line("  ", Part(f"{mark} ", style, ornament=True), *words, fit="cut")
