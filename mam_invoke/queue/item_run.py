"""Running one item, in whichever process, through the phases of `inv loop`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from mam_invoke.commands.loop import Hooks, run_job
from mam_invoke.engine.driver import Phases
from mam_invoke.engine.job import Job
from mam_invoke.journal import locks
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome
from mam_invoke.queue import ledger, ticking
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.receipts import Tag
from mam_invoke.queue.states import ItemEntry, is_complete
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import Say


@dataclass
class ItemReport:
    """What the journal cannot tell: --cleanup deletes it, and a run may never have begun one."""

    state: RunState | None = None
    exit_code: int | None = None
    problem: str = ""  # why the run did not begin
    was_taken: bool = False  # by another process
    warnings: list[str] = field(default_factory=list)  # the queue's own


def run_item(
    backlog: Backlog, entry: ItemEntry, job: Job, phases: Phases, can_wait: bool, report: ItemReport
) -> None:
    """With `can_wait`, the run waits for the answer to a question on the terminal."""
    item, tag = entry.item, backlog.tag_for(entry.item)

    def conclude(warn: Say, state: RunState) -> None:
        report.state = state
        if state.end.outcome is Outcome.APPROVED:
            ticking.close(backlog, state.id, tag, state, warn)

    def hooks(warn: Say) -> Hooks:
        def tell(text: str) -> None:
            report.warnings.append(text)
            warn(text)

        return Hooks(ticking.KeepOpen(backlog, tag, tell), partial(conclude, tell))

    with locks.hold(backlog.lock_name(item.key), f"The item '{item.title}'", "another queue"):
        before = _standing(entry)
        backlog.look()
        now = backlog.checklist.find(item.identity)
        if before not in [_standing(each) for each in backlog.entries if each.item is now]:
            raise locks.InUse(f"'{item.title}' has changed just now. Run the queue again.")
        ending = run_job(
            job, phases, False, hooks=hooks, prints_json=False, waits_for_answers=can_wait
        )
        assert ending
        report.exit_code = ending.exit_code


def by_hand(job: Job) -> tuple[Job, Callable[[Say], Hooks | None] | None]:
    """For `mam.resume` and `mam.land`: an item's run shares the budget, and closes the item."""
    tag = ledger.tag_of(job.repository, job.earlier) if job.earlier else None
    if not tag:
        return job, None
    try:
        backlog = Backlog(
            job.repository, job.repository.root / tag.checklist, tag.by_heading, tag.needs
        )
    except MamError as error:
        problem = f"'{tag.title}' will not be ticked: {error}"
        return job, partial(_only_warn, problem)
    return backlog.with_budget(job), partial(_hooks_by_hand, backlog, tag)


def _only_warn(problem: str, warn: Say) -> None:
    warn(problem)


def _hooks_by_hand(backlog: Backlog, tag: Tag, warn: Say) -> Hooks:
    return Hooks(ticking.KeepOpen(backlog, tag, warn), partial(_close_by_hand, backlog, tag, warn))


def _close_by_hand(backlog: Backlog, tag: Tag, warn: Say, state: RunState) -> None:
    if is_complete(state, tag.needs):
        try:
            ticking.close(backlog, state.id, tag, state, warn)
        except (MamError, OSError) as error:
            warn(f"'{tag.title}' is not ticked: {error}")


def _standing(entry: ItemEntry) -> tuple[object, ...]:
    return entry.state, entry.run and entry.run.id
