"""What a run comes to: the object that Python callers get and `--json` prints."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mam_invoke.runs.state import RunState

EXIT_CODES = {
    "approved": 0, "planned": 0, "built": 0, "rejected": 2, "stalled": 2, "failed": 3,
    "paused": 4, "uncommitted": 4, "interrupted": 130,
}  # fmt: skip


@dataclass(frozen=True)
class OpenFinding:
    id: str
    reviewer: str
    text: str

    def __getitem__(self, name: str) -> str:
        """Reads as it does in the JSON, too."""
        return str(vars(self)[name])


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
    findings: list[OpenFinding]
    tree: str | None
    run_dir: str
    files: list[str]
    unreviewed: list[str]

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def result_of(state: RunState, folder: Path) -> Result:
    judged = next((r for r in reversed(state.rounds) if r.verdicts), None)
    last = state.last_snapshot
    return Result(
        run=state.id,
        outcome=state.outcome,
        reason=state.reason,
        rounds=len(state.rounds),
        creator=state.creator,
        planner=state.planner,
        reviewers=state.reviewers,
        self_review=state.self_review,
        commit=state.commit,
        findings=[OpenFinding(f.id, f.reviewer, f.text) for f in state.open_findings],
        tree=judged.tree if judged else None,
        run_dir=str(folder),
        files=[path for _, path in last.changes] if last else [],
        unreviewed=list(last.unreviewed) if last else [],
    )
