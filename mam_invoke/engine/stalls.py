"""Telling that another round would only repeat the last."""

import contextlib
import re
from pathlib import Path

from mam_invoke.checks.gate import NEVER_STARTED
from mam_invoke.journal.round import Check
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import RoundOutcome, TurnKind
from mam_invoke.protocol.verdicts import PASS
from mam_invoke.system import limits

# What differs between two runs of a check that is no nearer to passing. Other numbers, such as a
# count of errors or a coverage, may show progress.
_NOISE = re.compile(
    rb"""(?xm)
    \b(\d+m\ ?)?\d+(\.\d+)?\ ?([mun]?s|secs?|seconds?)\b           # durations
    | \bduration_ms:?\ [\d.]+
    | \b\d{4}[-/]\d\d[-/]\d\dT? | \d\d?:\d\d:\d\d([.,]\d+)?        # dates and times
    | \b0x[0-9a-f]{6,} | \b(?i:seed|pid)\W{1,2}\d+
    | /tmp[.\w]{8,} | /pytest-\d+                                  # scratch files
    # A creator adds tests that pass, beside the one that cannot.
    | (?<=\ failed),\ \d+\ passed | ^collected\ \d+\ items? | ^Ran\ \d+\ tests?
    | ^(\S+\.py\ )?[.FEsx]+(\ +\[\ *\d+%\])?\n | ={3,}
    """
)


def is_stalled(state: RunState, logs: Path) -> bool:
    """Of the latest round, once its gates have run. `logs` is the folder of their output."""
    round_ = state.rounds[-1]
    if not round_.report or len(state.rounds) == 1 or round_.verdicts:
        return False
    if round_.failed_check:
        return _fails_as_before(state, round_.failed_check, logs)
    return _was_rejected_before(state) and not _reviewers_have_news(state)


def _fails_as_before(state: RunState, failure: Check, logs: Path) -> bool:
    previous, round_ = state.rounds[-2:]
    if not previous.failed_check or previous.failed_check.command != failure.command:
        return False
    if round_.fix_changed_nothing or (round_.tree and round_.tree == previous.tree):
        return True
    if not state.checks.baseline or len(state.rounds) >= state.round_limit:
        return False
    return _is_hopeless([state.checks.baseline[-1], previous.failed_check, failure], logs)


def _is_hopeless(checks: list[Check], logs: Path) -> bool:
    """However busy the creator is, its edits make no difference to how the check fails."""
    if len({(check.command, check.status) for check in checks}) > 1:
        return False
    if checks[-1].exit_code in NEVER_STARTED:
        return True
    outputs = {_output_without_noise(logs / check.log) for check in checks}
    return len(outputs) == 1 and None not in outputs


def _output_without_noise(log: Path) -> bytes | None:
    """All of it, since progress may lie outside an excerpt. None if it is gone, or too long."""
    with contextlib.suppress(OSError):
        if log.stat().st_size <= limits.MIB:
            return _NOISE.sub(b"", log.read_bytes())
    return None


def _was_rejected_before(state: RunState) -> bool:
    trees = set()
    for earlier in state.rounds[:-1]:
        if earlier.outcome in (RoundOutcome.APPROVED, RoundOutcome.GUIDED):
            continue  # also one whose reviewers were overruled
        if earlier.outcome is RoundOutcome.REJECTED or set(earlier.verdicts.values()) - {PASS}:
            trees.add(earlier.tree)
            # After its own review, what the creator has seen includes the fixes that it made then.
            if not earlier.changed:
                trees.add(earlier.seen)
    has_touched_files = any(each.changes for each in state.rounds)
    tree = state.rounds[-1].tree
    return bool(tree) and has_touched_files and tree in trees


def _reviewers_have_news(state: RunState) -> bool:
    """A dispute, or a word of the user's, may change their minds about the same files."""
    if any(finding.is_disputed for finding in state.open_findings):
        return True
    if state.dismissal_is_news and not state.open_findings:
        return True
    reviews = [t for t in state.turns.values() if t.kind is TurnKind.REVIEW and t.answered]
    earlier = [turn.guidance_carried for turn in reviews if turn.round < len(state.rounds)]
    return max(earlier, default=0) < len(state.user.guidance)
