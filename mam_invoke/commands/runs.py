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
        _prune(repository, dry, bool(json), keep, older_than)
        return
    if keep is not None or older_than is not None:
        raise MamError("--keep and --older-than say what to prune. Add --prune.")
    most = None if limit is None else coerce.count(limit, "--limit", least=1)
    if most is None and is_terminal(sys.stdout) and not (json or stats):
        most = RUNS_ON_A_TERMINAL
    store = Store(repository.folder)
    seen = _warning_of_damage(itertools.islice(sight_all(store), most), out)
    if stats and json:
        out.json(Stats(run.state for run in seen).reviewer_rows())
    elif json:
        out.json([run_list.run_row(each) for each in standings(seen, repository.top)])
    elif not (total := sum(1 for _ in store.newest_first())):
        out.say(f"There is no run yet. Start one with `{invocation('loop')}`.")
    elif stats:
        out.show(Stats(run.state for run in seen).lines())
    else:
        out.show(run_list.run_lines(standings(seen, repository.top)))
        if most and total > most:
            out.say(f"and {total - most} older: {invocation('runs')} --limit {total}")


def _warning_of_damage(seen: Iterable[Sighting], out: Console) -> Iterator[Sighting]:
    for run in seen:
        if run.problem:
            out.warn(run.problem)
        yield run


def _prune(
    repository: Repository, dry: bool, json: bool, keep: str | None, older_than: str | None
) -> None:
    out, spared, days = Console(json), RUNS_KEPT, 0
    if older_than is not None:
        spared, days = 0, coerce.count(str(older_than).removesuffix("d"), "--older-than, in days,")
    if keep is not None:
        spared = coerce.count(keep, "--keep")
    doomed = prune.prunable(repository, spared, days, out.warn)
    ids = [stored.id for stored in doomed] if dry else prune.prune(repository, doomed)
    strays = checkouts.remove_strays(repository, dry, out.warn, checkouts.orphans(repository))
    gone = {
        f"{counted(len(strays), 'checkout')} that no run needs": strays,
        "landed or empty branches": run_branches.prune(repository, ids, dry, out.warn),
        f"{counted(len(ids), 'finished run')}, snapshots included": ids,
    }
    if json:
        out.json({"pruned": ids, "dry": dry})
        return
    for what, names in gone.items():
        if names:
            out.say("\n  ".join([f"{'Would delete' if dry else 'Deleted'} {what}:", *names]))
    if not any(gone.values()):
        rules = [f"the newest {spared} finished ones (--keep)"] if spared or not days else []
        rules += [f"those of the last {counted(days, 'day')}"] if days else []
        out.say(f"Nothing to prune: unfinished runs stay, as do {' and '.join(rules)}.")
