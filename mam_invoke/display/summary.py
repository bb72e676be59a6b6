"""The closing summary of a run."""

import shlex
import signal
from collections.abc import Sequence
from pathlib import Path

from mam_invoke.display import check_logs, cost, facts
from mam_invoke.display.lines import (
    ACTIVE,
    BAD,
    QUIET,
    STRONG,
    WAITING,
    Line,
    Part,
    line,
    quoted,
    tone,
)
from mam_invoke.display.next_steps import Step, next_steps, steps_after_cleanup
from mam_invoke.display.standing import IN_CHECKOUT, where_work_is
from mam_invoke.git.folders import nearest_top
from mam_invoke.journal.round import Check
from mam_invoke.journal.state import FINISHED, RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.journal.words import Outcome
from mam_invoke.protocol.finding import Fate, Finding
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import duration, listed, one_line

CHECK_LINES = 5
MOST_FINDINGS = 50  # of each kind
LONGEST_FINDING = 600
_LISTED = {
    Fate.OPEN: ("Open", BAD),
    Fate.DISMISSED: ("Dismissed by you", WAITING),
    Fate.NOTE: ("Note", ""),
}


def summary_lines(
    state: RunState, stored: StoredRun, unread: Sequence[str] = (), in_full: bool = False
) -> list[Line]:
    """For a run that is not live. `unread` is the guidance that no request carried."""
    outcome, reason = state.end.outcome or "crashed", facts.reason(state, live=False)
    headline = line(
        Part(f"{outcome.upper()}: ", f"{STRONG} {tone(outcome)}"),
        reason,
        fit="wrap" if outcome in FINISHED else "whole",  # the others give paths and commands
    )
    lines = [headline]
    obstacles = facts.further_obstacles(state, unread)
    if obstacles:
        lines.append(_fact("Before approval", "; ".join(obstacles)))
    lines += fact_lines(state, stored, figure_lines(state) if in_full else _total_lines(state))
    lines += _open_turn_lines(state)
    label = Part("  [!] No agent has seen your guidance: ", WAITING)
    lines += [line("", label, one_line(text)) for text in unread]
    if stored.journal.exists():
        return lines + step_lines(next_steps(state, bool(unread)))
    return lines + step_lines(steps_after_cleanup(state))


def fact_lines(state: RunState, stored: StoredRun, figures: Sequence[Line]) -> list[Line]:
    """What holds for a live run, too. What the user must read comes last, next to the prompt."""
    lines = _file_lines(state)
    if state.round and state.round.failed_check:
        lines += _failed_check_lines(state.round.failed_check, stored.folder)
    lines += _finding_lines(state, is_stored=stored.journal.exists())
    if state.tests_for_user and stored.tests_patch.exists():
        command = Part(_adding_tests(stored), ACTIVE)
        lines.append(line(Part("  To add the tests to your files: ", QUIET), command, fit="whole"))
    lines += [line(Part("  Warning: ", WAITING), text) for text in state.current_warnings]
    lines += figures
    answer = facts.answer(state)
    if answer:
        lines += [_fact(f"The answer of {state.creator}"), *quoted(answer)]
    return lines + question_lines(state)


def figure_lines(state: RunState, now: float | None = None) -> list[Line]:
    """The time of each phase, and what each agent used."""
    spent = state.phase_seconds(now)
    if "baseline" in spent:
        spent["baseline"] = spent.pop("baseline")  # last, after the phases of the work itself
    times = ", ".join(f"{phase} {duration(seconds)}" for phase, seconds in spent.items())
    lines = [_fact("Time", times)] if times else []
    if state.turns:
        lines.append(_fact("Usage", cost.in_words(cost.of_run(state))))
    for (name, role), turns in cost.by_seat(state).items() if cost.is_measured(state) else ():
        label = Part(f"    {facts.with_role(name, role)}: ", QUIET)
        lines.append(line(label, cost.in_words(turns)))
    return lines


def _total_lines(state: RunState) -> list[Line]:
    lines = [_fact("Time", duration(facts.Clock(state).total))]
    if cost.is_measured(state):
        lines.append(_fact("Usage", cost.in_words(cost.of_run(state))))
    return lines


def question_lines(state: RunState) -> list[Line]:
    lines = []
    for turn in state.blocked_turns:
        lines.append(line(Part(f"  {turn.session} asks:", f"{STRONG} {WAITING}")))
        lines += quoted(str(turn.question))
    return lines


def step_lines(steps: Sequence[Step]) -> list[Line]:
    lines = []
    for number, step in enumerate(steps):
        lead_in = f"{step.lead_in}: " if step.lead_in else ""
        command = Part(step.command, ACTIVE if number else f"{STRONG} {ACTIVE}")
        label = Part("  Or: " if number else "  Next: ", QUIET)
        lines.append(line(label, lead_in, command, fit="whole"))
    return lines


def _file_lines(state: RunState) -> list[Line]:
    lines = []
    round_ = state.last_snapshot
    if round_ and state.base and (round_.changes or state.end.outcome is not Outcome.APPROVED):
        lines.append(_fact("Files changed", listed([path for _, path in round_.changes]) or "none"))
    if round_ and round_.changes and where_work_is(state) == IN_CHECKOUT:
        command = Part(f"{invocation('diff')} --run {state.id}", ACTIVE)
        lines.append(
            line(Part("  Not in your files yet. To see it: ", QUIET), command, fit="whole")
        )
    if round_ and round_.unreviewed:
        label = Part("No part of the change, since they changed during review: ", WAITING)
        lines.append(line("  ", label, listed(round_.unreviewed)))
    if state.delivery.commit:
        lines.append(_fact("Commit", state.delivery.commit[:12]))
    if state.branch and not state.delivery.landed:  # the queue deletes it then
        lines.append(_fact("Branch", state.branch))
    if state.worktree:
        lines.append(line(Part("  Checkout: ", QUIET), state.worktree, fit="whole"))
    if state.delivery.landed:
        lines.append(_fact("Landed as", state.delivery.landed[:12]))
    return lines


def _failed_check_lines(failed: Check, folder: Path) -> list[Line]:
    ending = [text for text in failed.excerpt.split("\n") if text.strip()][-CHECK_LINES:]
    words = ", whose output ends" if ending else ", which printed nothing"
    lines = [_fact("Failed check", one_line(failed.command) + words)]
    lines += [line(Part("    | ", QUIET), one_line(text)) for text in ending]
    log = check_logs.short_path(folder / failed.log)
    return [*lines, line(Part("  Its log: ", QUIET), log, fit="whole")]


def _finding_lines(state: RunState, is_stored: bool) -> list[Line]:
    """After a cleanup there is no report to read, so then nothing is cut."""
    lines = []
    is_cut = False
    for fate, (label, style) in _LISTED.items():
        findings = state.findings_that_are(fate)
        shown = findings[:MOST_FINDINGS] if is_stored else findings
        is_cut = is_cut or len(shown) < len(findings)
        for finding in shown:
            most = LONGEST_FINDING if is_stored else len(finding.text)
            is_cut = is_cut or len(finding.text) > most or "```" in finding.text
            is_old = fate is Fate.NOTE and 0 < finding.round < len(state.rounds)
            heading = f"{label} of round {finding.round}" if is_old else label
            lines.append(_fact(heading, _named(finding, style), facts.gist(finding, most)))
    if is_cut and is_stored:
        command = f"{invocation('report')} --run {state.id} --format md"
        lines.append(line(Part("  All of them in full: ", QUIET), command, fit="whole"))
    return lines


def _adding_tests(stored: StoredRun) -> str:
    """From a folder below the top, git would leave out the files beside that."""
    top = nearest_top(stored.root) or stored.root
    way = check_logs.short_path(top)
    going = [] if way == "." else ["-C", way]
    return shlex.join(["git", *going, "apply", str(stored.tests_patch.relative_to(top))])


def _named(finding: Finding, style: str) -> Part:
    return Part(f"{finding.id} {finding.reviewer}: ", style)


def _open_turn_lines(state: RunState) -> list[Line]:
    """A failure, Ctrl-C and `mam.stop` end the agents that the loop started. Sessions go on."""
    was_stopped = state.end.outcome is Outcome.INTERRUPTED and state.end.signal != signal.SIGHUP
    were_ended = was_stopped or state.end.outcome is Outcome.FAILED
    working = [
        turn.session
        for turn in state.open_turns
        if (turn.delivered_at or not turn.waiting)
        and not (were_ended and turn.session in state.team.headless)
    ]
    if not working:
        return []
    words = f"Agents are still working, and their replies will be kept: {listed(working)}"
    return [line("  ", words)]


def _fact(label: str, *words: str | Part) -> Line:
    return line(Part(f"  {label}: " if words else f"  {label}:", QUIET), *words)
