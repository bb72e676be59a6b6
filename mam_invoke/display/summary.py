"""The closing summary of a run."""

from mam_invoke.runs.state import RunState
from mam_invoke.text import duration, listed, one_line


def summary_lines(state: RunState, cleaned: bool = False) -> list[str]:
    lines = [f"{state.outcome.upper()}: {state.reason}"]
    round_ = next((r for r in reversed(state.rounds) if r.snapshot), None)
    if round_ and state.base:
        lines.append(f"  Files changed: {listed([path for _, path in round_.changes]) or 'none'}")
    if round_ and round_.unreviewed:
        lines.append(
            f"  Unreviewed, since they appeared during review: {listed(round_.unreviewed)}"
        )
    if state.commit:
        lines.append(f"  Commit: {state.commit[:12]}")
    lines += [f"  Open: {f.id} {f.reviewer}: {one_line(f.text)}" for f in state.open_findings]
    if spent := state.phase_seconds():
        lines.append("  Time: " + ", ".join(f"{phase} {duration(s)}" for phase, s in spent.items()))
    if working := [turn.session for turn in state.open_turns if turn.delivered_at]:
        lines.append(
            f"  Agents are still working, and their replies will be kept: {listed(working)}"
        )
    return lines + ([] if cleaned else [f"  Next: {next_step(state)}"])


def next_step(state: RunState) -> str:
    run = f"--run {state.id}"
    if state.outcome == "planned":
        return f"inv mam.build {run}"
    if state.outcome == "built":
        return f"inv mam.review {run}"
    if state.outcome == "approved":
        return f"inv mam.report {run}"
    if state.outcome == "paused":
        return f"edit the plan if you like, then accept it with: inv mam.resume {run}"
    if state.outcome in ("rejected", "stalled") and len(state.rounds) >= state.options["max_loop"]:
        return f"inv mam.resume {run} --max-loop {len(state.rounds) + 2}"
    return f"inv mam.resume {run}"
