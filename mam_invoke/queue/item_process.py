"""What an item's own process does, and the report that it leaves for the queue."""

import json
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mam_invoke.display.console import Console
from mam_invoke.engine import building, planning, reviewing
from mam_invoke.engine.driver import Phases
from mam_invoke.engine.job import Job
from mam_invoke.journal import locks
from mam_invoke.journal.result import Result
from mam_invoke.queue.backlog import Backlog, OpenItem
from mam_invoke.queue.item_run import run_item
from mam_invoke.queue.records import QueueRecords
from mam_invoke.system import files
from mam_invoke.system.errors import Interrupted, MamError, os_problem


@dataclass
class ItemReport:
    """It outlasts --cleanup, and a queue that was killed."""

    run: str
    result: Result | None = None
    problem: str = ""  # why there is no result
    was_taken: bool = False  # by another process
    signal: int | None = None  # that stopped it before its run began
    warnings: tuple[str, ...] = ()  # the queue's own


@dataclass
class ItemProcess:
    path: Path
    entry: OpenItem
    job: Job

    def __call__(self) -> int:
        out, report = Console(), ItemReport(self.job.stored.id)
        records = QueueRecords(self.job.repository, self.path)

        def save() -> None:
            records.make_folder()
            data = json.dumps(msgspec.to_builtins(report)).encode()
            files.replace_file(records.report_file(report.run), data)

        def warn(text: str) -> None:
            out.warn(text)
            report.warnings += (text,)

        def note(result: Result) -> None:
            report.result = result
            save()

        try:
            backlog = Backlog(self.job.repository, self.path, self.entry.item.is_heading, warn)
            phases = Phases(planning.plan, building.build, reviewing.review)
            return run_item(backlog, self.entry, self.job, phases, warn, note).exit_code
        except Interrupted as signalled:
            report.signal = signalled.signal_number
            return 128 + report.signal
        except (MamError, OSError) as error:
            report.problem = os_problem(error) if isinstance(error, OSError) else str(error)
            report.was_taken = isinstance(error, locks.InUse)
            out.complain(f"ERROR: {report.problem}")
            return 1
        finally:
            save()


def take_report(records: QueueRecords, run: str) -> ItemReport | None:
    path = records.report_file(run)
    try:
        report = msgspec.convert(json.loads(path.read_bytes()), ItemReport)
    except FileNotFoundError:
        return None
    path.unlink(missing_ok=True)
    return report
