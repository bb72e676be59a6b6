"""A run's result: the object that Python callers get and `--json` prints."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mam_invoke.journal.state import RunState
from mam_invoke.journal.usage import TotalUsage
from mam_invoke.journal.words import Outcome, Role, TurnKind
from mam_invoke.protocol.finding import Fate, Finding

EXIT_CODES = {
    Outcome.APPROVED: 0,
    Outcome.PLANNED: 0,
    Outcome.BUILT: 0,
    Outcome.REJECTED: 2,
    Outcome.STALLED: 2,
    Outcome.FAILED: 3,
    Outcome.PAUSED: 4,
    Outcome.BLOCKED: 4,
    Outcome.UNCOMMITTED: 4,
    Outcome.UNLANDED: 4,
    Outcome.INTERRUPTED: 130,
}


@dataclass(frozen=True, kw_only=True)
class Result:
    """docs/options.md describes each field."""

    run: str
    outcome: str
    reason: str
    rounds: int
    creator: str | None
    planner: str | None
    reviewers: list[str]
    self_review: bool
    commit: str | None
    findings: list[Finding]
    tree: str | None
    run_dir: str
    files: list[str]
    unreviewed: list[str]
    warnings: list[str] = field(default_factory=list)
    report: str | None = None
    question: str | None = None
    notes: list[Finding] = field(default_factory=list)
    dismissed: list[Finding] = field(default_factory=list)
    usage: TotalUsage = field(default_factory=TotalUsage)
    branch: str | None = None
    worktree: str | None = None
    landed: str | None = None

    @property
    def is_empty(self) -> bool:
        """Approved, with no change."""
        is_unchanged = self.tree and not (self.files or self.landed)
        return self.outcome == Outcome.APPROVED and bool(is_unchanged)

    def as_dict(self) -> dict[str, Any]:
        fields = dataclasses.asdict(self)
        for name in ("findings", "notes", "dismissed"):
            fields[name] = [finding.as_dict() for finding in getattr(self, name)]
        return fields


def result_of(state: RunState, folder: Path) -> Result:
    judged = state.last_judged
    last = state.last_snapshot
    return Result(
        run=state.id,
        outcome=str(state.end.outcome or ""),
        reason=state.end.reason,
        rounds=len(state.rounds),
        creator=state.creator,
        planner=state.planner,
        reviewers=state.reviewers,
        self_review=state.self_review,
        commit=state.delivery.commit,
        findings=state.open_findings,
        tree=judged.tree if judged else None,
        run_dir=str(folder),
        files=[path for _, path in last.changes] if last else [],
        unreviewed=list(last.unreviewed) if last else [],
        warnings=list(state.warnings),
        report=_latest_report(state),
        question=state.question,
        notes=state.findings_that_are(Fate.NOTE),
        dismissed=state.findings_that_are(Fate.DISMISSED),
        usage=state.total_usage,
        branch=state.branch,
        worktree=state.worktree,
        landed=state.delivery.landed,
    )


def _latest_report(state: RunState) -> str | None:
    """The creator's account of its work, or its question; not its part in a review."""
    for turn in reversed(state.turns.values()):
        is_account = turn.kind in (TurnKind.BUILD, TurnKind.FIX) or turn.question
        if turn.role is Role.CREATOR and is_account and turn.reply and not turn.problem:
            return turn.reply
    return None
