"""What the user must hear of: boxes that no loop gets, and runs that no item leads to any more."""

from mam_invoke.git.command import Git
from mam_invoke.journal.words import Outcome
from mam_invoke.queue.backlog import Backlog
from mam_invoke.queue.creator_ticks import path_in_git
from mam_invoke.queue.records import ItemRecord
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import Say, one_line


class PassedOver:
    """Names each box that is not ticked and is in no open item: once, though its line may move."""

    def __init__(self, backlog: Backlog, warn: Say) -> None:
        self._backlog, self._warn = backlog, warn
        self._told: set[str] = set()
        self.count = 0

    def look(self) -> None:
        reasons = _reasons_by_line(self._backlog)
        texts = {number: self._backlog.checklist.outline.lines[number] for number in reasons}
        for number in sorted(reasons):
            if texts[number] not in self._told:
                place = f"{self._backlog.path}:{number + 1}"
                self._warn(f"{place}: skipped `{one_line(texts[number], 60)}`: {reasons[number]}")
        self._told.update(texts.values())
        self.count = len(reasons)


def _reasons_by_line(backlog: Backlog) -> dict[int, str]:
    checklist, records = backlog.checklist, backlog.records_by_item()
    lines = dict.fromkeys(
        checklist.outline.strays(),
        "Markdown does not read this as a box. Write it as '- [ ] the task', in a list",
    )
    for item in checklist.items:
        record = records.get(item.key)
        for box in item.boxes:
            if not (box.is_open or box.is_ticked):
                lines[box.line] = f"[{box.mark}] is neither open nor ticked. Make it [ ] or [x]"
            # The run that earned an item its tick was given the nested boxes too.
            if not box.is_open and not (record and not record.is_unfinished):
                why = "it is under a box that is not open. Tick it, or move it out"
                lines.update((each.line, why) for each in box.nested if not each.is_ticked)
    return lines


def tell_of_abandoned_runs(backlog: Backlog, warn: Say, remember: bool) -> None:
    """Once for each unapproved run whose item the user has ticked, reworded or deleted."""
    wanted = {entry.record.run for entry in backlog.entries() if entry.record}
    for record in backlog.records.all():
        is_ours = record.by_heading == backlog.checklist.by_heading
        if not (record.is_unfinished and is_ours) or record.run in wanted or record.told_of:
            continue
        text = _abandoned(backlog, record)
        if text:
            warn(text)
        if text and remember:
            record.told_of = True
            backlog.records.save(record)


def struck_out_runs(backlog: Backlog) -> list[ItemRecord]:
    """Unapproved runs in which the item itself was reworded or deleted, as a creator may do.

    That counts for nothing until the user commits the checklist, or edits it again.
    """
    top, inside = backlog.repository.top, path_in_git(backlog.repository, backlog.path)
    found = []
    for record in backlog.records.all():
        if not (top and inside and record.is_unfinished) or backlog.checklist.find(record.identity):
            continue
        stored = backlog.store.get(record.run)
        state = stored.read() if stored and not stored.is_live else None
        last = state.last_snapshot if state and state.end.outcome is not Outcome.APPROVED else None
        if not last or record.by_heading != backlog.checklist.by_heading:
            continue
        git = Git(top)
        now = git("hash-object", "--", inside)
        if git.resolve(f"{last.tree}:{inside}") == now != git.resolve(f"HEAD:{inside}"):
            found.append(record)
    return found


def _abandoned(backlog: Backlog, record: ItemRecord) -> str:
    stored = backlog.store.get(record.run)
    if not stored or stored.is_live or stored.read().end.outcome is Outcome.APPROVED:
        return ""
    what = "is ticked" if backlog.checklist.find(record.identity) else "was reworded or deleted"
    return (
        f"'{record.title}' {what}, but its run was not approved. To finish that run: "
        f"{invocation('resume')} --run {record.run}"
    )
