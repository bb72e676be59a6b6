"""The results of a queue so far."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mam_invoke.display.queue_rows import Row
from mam_invoke.journal.result import Result, result_of
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome
from mam_invoke.queue.checklist import Item


@dataclass
class Tally:
    results: list[tuple[Item, Result]] = field(default_factory=list)
    without_result: list[dict[str, Any]] = field(default_factory=list)  # only with --jobs
    by_number: bool = False  # how the JSON is sorted; otherwise as the items ran
    started: int = 0
    waiting: int = 0
    exit_code: int = 0

    @property
    def total(self) -> int:
        return self.started + self.waiting

    @property
    def approved(self) -> int:
        return sum(result.outcome == Outcome.APPROVED for _, result in self.results)

    def note_exit(self, code: int) -> None:
        """The first that is not 0 counts, unless a signal ends the queue."""
        if code > 128 or not self.exit_code:
            self.exit_code = code

    def add_without_result(self, row: Row, outcome: str, run: str | None) -> None:
        """It gets the fields of a result, so that a script can treat all items alike."""
        fields = result_of(RunState(), Path()).as_dict()
        fields.update(run=run, outcome=outcome, reason=row.note, run_dir=None, self_review=False)
        self.without_result.append({"item": row.number, "title": row.title, **fields})

    def as_json(self) -> list[dict[str, Any]]:
        ran = [
            {"item": item.number, "title": item.title, **result.as_dict()}
            for item, result in self.results
        ]
        if not self.by_number:
            return ran
        return sorted([*ran, *self.without_result], key=lambda fields: fields["item"])
