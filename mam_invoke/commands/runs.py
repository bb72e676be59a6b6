"""`mam.runs`: list the runs, compare their agents, or prune old ones."""

import itertools
import sys
from collections.abc import Iterable, Iterator

from mam_invoke.commands import checkouts, prune, run_branches
from mam_invoke.config import coerce
from mam_invoke.display import run_list
from mam_invoke.display.console import Console, is_terminal
from mam_invoke.display.standing import standings
from mam_invoke.display.stats import Stats
from mam_invoke.git.repository import Repository
from mam_invoke.journal.following import Sighting, sight_all
from mam_invoke.journal.store import Store
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import counted

RUNS_ON_A_TERMINAL, RUNS_KEPT = 20, 10


def runs(
    repository: Repository,
    dry: bool,
    json: bool | None = None,
    limit: str | None = None,
    stats: bool | None = None,
    prune: bool | None = None,
    keep: str | None = None,
    older_than: str | None = None,
) -> None:
    out = Console(bool(json))
    if prune and (stats or limit is not None):
        raise MamError("--prune does not go with --stats or --limit. To keep runs, give --keep N.")
    if prune:
        return _prune(repository, dry, out, json, keep, older_than)
    if keep is not None or older_than is not None:
        raise MamError("--keep and --older-than say what to prune. Add --prune.")
    most = None if limit is None else coerce.count(limit, "--limit", least=1)
    if most is None and is_terminal(sys.stdout) and not (json or stats):
        most = RUNS_ON_A_TERMINAL
    store = Store(repository.folder)
    seen = _warning_of_damage(itertools.islice(sight_all(store), most), out)
    if stats:
        return _show_stats(Stats(run.state for run in seen), out, bool(json))
    found = standings(seen, repository.top)
    if json:
        return out.json([run_list.run_row(each) for each in found])
    total = sum(1 for _ in store.newest_first())
    if not total:
        return out.say(f"There is no run yet. Start one with `{invocation('loop')}`.")
    out.show(run_list.run_lines(found))
    if most and total > most:
        out.say(f"and {total - most} older: {invocation('runs')} --limit {total}")
    return None


def _show_stats(stats: Stats, out: Console, json: bool) -> None:
    lines = stats.lines()
    if json:
        out.json(stats.reviewer_rows())
    elif lines:
        out.show(lines)
    else:
        out.say(f"There is no review yet. Start one with `{invocation('loop')}`.")


def _warning_of_damage(seen: Iterable[Sighting], out: Console) -> Iterator[Sighting]:
    for run in seen:
        if run.problem:
            out.warn(run.problem)
        yield run


def _prune(
    repository: Repository,
    dry: bool,
    out: Console,
    json: bool | None,
    keep: str | None,
    older_than: str | None,
) -> None:
    days = 0
    if older_than is not None:
        days = coerce.count(str(older_than).removesuffix("d"), "--older-than, in days,")
    spared = RUNS_KEPT if older_than is None else 0
    if keep is not None:
        spared = coerce.count(keep, "--keep")
    doomed = prune.prunable(repository, spared, days, out.warn)
    ids = [stored.id for stored in doomed] if dry else prune.prune(repository, doomed)
    strays = checkouts.remove_strays(repository, dry, out.warn)
    strays += checkouts.remove_orphans(repository, dry, out.warn)
    if strays and not json:
        done = f"{'Would remove' if dry else 'Removed'} {counted(len(strays), 'checkout')}"
        out.say("\n  ".join([f"{done} that no run needs:", *strays]))
    branches = run_branches.prune(repository, ids, dry, out.warn)
    if branches and not json:
        out.say(
            "\n  ".join(
                [f"{'Would delete' if dry else 'Deleted'} landed or empty branches:", *branches]
            )
        )
    if json:
        out.json({"pruned": ids, "dry": dry})
    elif ids:
        done = f"{'Would delete' if dry else 'Deleted'} {counted(len(ids), 'finished run')}"
        out.say("\n  ".join([f"{done}, snapshots included:", *ids]))
    elif not (strays or branches):
        out.say(f"Nothing to prune: unfinished runs stay, as do {_spared(spared, days)}.")


def _spared(keep: int, days: int) -> str:
    recent = f"those of the last {counted(days, 'day')}"
    newest = f"the newest {keep} finished ones (--keep)"
    return f"{newest} and {recent}" if keep and days else recent if days else newest
