"""The closing summary of a run."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mam_invoke.display import check_logs, cost, facts
from mam_invoke.display.lines import Line, Part, fact, line, quoted
from mam_invoke.display.next_steps import Step, command, next_steps, steps_after_cleanup
from mam_invoke.display.standing import IN_CHECKOUT, where_work_is
from mam_invoke.display.styles import ACTIVE, BAD, QUIET, STRONG, WAITING, tone
from mam_invoke.git.folders import nearest_top
from mam_invoke.journal.round import Check
from mam_invoke.journal.state import FINISHED, RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.journal.words import Outcome
from mam_invoke.protocol.finding import Fate, Finding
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
) -> Iterator[Line]:
    """For a run that is not live. `unread` is the guidance that no request carried."""
    outcome = state.end.outcome or "crashed"
    yield line(
        Part(f"{outcome.upper()}: ", f"{STRONG} {tone(outcome)}"),
        facts.reason(state, live=False),
        fit="wrap" if outcome in FINISHED else "whole",  # the others give paths and commands
    )
    if obstacles := facts.further_obstacles(state, unread):
        yield fact("Before approval", "; ".join(obstacles))
    yield from fact_lines(state, stored, figure_lines(state) if in_full else _total_lines(state))
    if working := listed(_still_working(state)):
        yield line("  ", f"Agents are still working, and their replies will be kept: {working}")
    for text in unread:
        yield line("", Part("  [!] No agent has seen your guidance: ", WAITING), one_line(text))
    is_stored = stored.journal.exists()
    steps = next_steps(state, bool(unread)) if is_stored else steps_after_cleanup(state)
    yield from step_lines(steps)


def fact_lines(state: RunState, stored: StoredRun, figures: Iterable[Line]) -> Iterator[Line]:
    """What holds for a live run, too. What the user must read comes last, next to the prompt."""
    yield from _file_lines(state)
    if state.round and state.round.failed_check:
        yield from _failed_check_lines(state.round.failed_check, stored.folder)
    yield from _finding_lines(state, is_stored=stored.journal.exists())
    if state.tests_for_user and stored.tests_patch.exists():
        yield _command_line("To add the tests to your files", _adding_tests(stored))
    for text in state.current_warnings:
        yield line(Part("  Warning: ", WAITING), text)
    yield from figures
    if answer := facts.answer(state):
        yield line(Part(f"  The answer of {state.creator}:", QUIET))
        yield from quoted(answer)
    yield from question_lines(state)


def figure_lines(state: RunState, now: float | None = None) -> Iterator[Line]:
    """The time of each phase, and what each agent used."""
    if spent := state.phase_seconds(now).items():
        yield fact("Time", ", ".join(f"{phase} {duration(seconds)}" for phase, seconds in spent))
    if state.turns:
        yield fact("Usage", cost.in_words(cost.of_run(state)))
    if cost.is_measured(state):
        for (name, role), turns in cost.by_seat(state).items():
            yield fact(f"  {name}" if name == role else f"  {name} ({role})", cost.in_words(turns))


def _total_lines(state: RunState) -> Iterator[Line]:
    yield fact("Time", duration(facts.Clock(state).total))
    if cost.is_measured(state):
        yield fact("Usage", cost.in_words(cost.of_run(state)))


def question_lines(state: RunState) -> Iterator[Line]:
    for turn in state.blocked_turns:
        yield line(Part(f"  {turn.session} asks:", f"{STRONG} {WAITING}"))
        yield from quoted(str(turn.question))


def step_lines(steps: Sequence[Step]) -> Iterator[Line]:
    for number, step in enumerate(steps):
        label, style = ("Or", ACTIVE) if number else ("Next", f"{STRONG} {ACTIVE}")
        lead_in = f"{step.lead_in}: " if step.lead_in else ""
        yield fact(label, lead_in, Part(step.command, style), fit="whole")


def finding_line(finding: Finding, most: int = LONGEST_FINDING, remark: str = "") -> Line:
    label, style = _LISTED[finding.fate]
    name = Part(f"{finding.id} {finding.reviewer}: ", style)
    return fact(label + remark, name, facts.gist(finding, most))


def _file_lines(state: RunState) -> Iterator[Line]:
    round_, delivery = state.last_snapshot, state.delivery
    if round_ and state.base and (round_.changes or state.end.outcome is not Outcome.APPROVED):
        yield fact("Files changed", listed([path for _, path in round_.changes]) or "none")
    if round_ and round_.changes and where_work_is(state) == IN_CHECKOUT:
        yield _command_line("Not in your files yet. To see it", command("diff", state))
    if round_ and round_.unreviewed:
        label = Part("No part of the change, since they changed during review: ", WAITING)
        yield line("  ", label, listed(round_.unreviewed))
    if delivery.commit:
        yield fact("Commit", delivery.commit[:12])
    if state.branch and not delivery.landed:  # the queue deletes it then
        yield fact("Branch", state.branch)
    if state.worktree:
        yield fact("Checkout", state.worktree, fit="whole")
    if delivery.landed:
        yield fact("Landed as", delivery.landed[:12])


def _failed_check_lines(failed: Check, folder: Path) -> Iterator[Line]:
    ending = [text for text in failed.excerpt.split("\n") if text.strip()][-CHECK_LINES:]
    words = ", whose output ends" if ending else ", which printed nothing"
    yield fact("Failed check", one_line(failed.command) + words)
    for text in ending:
        yield from quoted(one_line(text))
    yield fact("Its log", check_logs.short_path(folder / failed.log), fit="whole")


def _finding_lines(state: RunState, is_stored: bool) -> Iterator[Line]:
    """After a cleanup there is no report to read, so then nothing is cut."""
    is_cut = False
    for fate in _LISTED:
        findings = state.findings_that_are(fate)
        is_cut |= len(findings) > MOST_FINDINGS
        for finding in findings[:MOST_FINDINGS] if is_stored else findings:
            is_cut |= len(finding.text) > LONGEST_FINDING or "```" in finding.text
            is_old = fate is Fate.NOTE and 0 < finding.round < len(state.rounds)
            most = LONGEST_FINDING if is_stored else len(finding.text)
            yield finding_line(finding, most, f" of round {finding.round}" if is_old else "")
    if is_cut and is_stored:
        yield _command_line("All of them in full", f"{command('report', state)} --format md")


def _command_line(label: str, text: str) -> Line:
    return fact(label, Part(text, ACTIVE), fit="whole")


def _adding_tests(stored: StoredRun) -> str:
    """From a folder below the top, git would leave out the files beside that."""
    top = nearest_top(stored.root) or stored.root
    way = check_logs.short_path(top)
    going = [] if way == "." else ["-C", way]
    return shlex.join(["git", *going, "apply", str(stored.tests_patch.relative_to(top))])


def _still_working(state: RunState) -> list[str]:
    """A failure, Ctrl-C and `mam.stop` end the agents that the loop started. Sessions go on."""
    was_stopped = state.end.has_stopped_headless_agents
    ended = state.team.headless if was_stopped or state.end.outcome is Outcome.FAILED else []
    working = (turn for turn in state.open_turns if turn.delivered_at or not turn.waiting)
    return [turn.session for turn in working if turn.session not in ended]
