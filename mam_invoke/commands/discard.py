"""`mam.discard`: give a run up. After a kill, the same command finishes the job."""

import contextlib
import shutil

from mam_invoke.checkouts import submodules
from mam_invoke.checkouts.checkouts import Checkouts, Recipe
from mam_invoke.commands.choosing import chosen_run
from mam_invoke.commands.diff import files_in_checkout
from mam_invoke.display.console import Console
from mam_invoke.display.next_steps import awaits_landing
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.git.store import SnapshotStore
from mam_invoke.journal.event_file import Writer
from mam_invoke.journal.events.people import Discarded
from mam_invoke.journal.events.places import CheckoutRemoved
from mam_invoke.journal.following import Sighting
from mam_invoke.journal.state import RunState
from mam_invoke.journal.store import StoredRun
from mam_invoke.journal.words import Outcome, Place
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import listed
from mam_invoke.transports.headless import process

_LABEL = "discarded"


def discard(repository: Repository, run: str | None, dry: bool) -> None:
    if run is None:
        raise MamError(f"Say which run to give up, with --run. `{invocation('runs')}` lists them.")
    seen, out = chosen_run(repository, run), Console()
    stored, repository = seen.stored, repository.as_seen_from(seen.stored.root)
    _check(seen)
    if dry:
        doomed = filter(None, [seen.state.worktree, seen.state.branch])
        out.say("\n  and delete ".join([f"Would discard run {stored.id}", *doomed]))
        return
    with contextlib.closing(Writer(stored.journal)) as writer:
        state = writer.state
        for turn in state.open_turns:  # a headless agent outlives a killed loop
            process.end(turn.id)
        if state.worktree:
            _give_up_checkout(repository, stored, writer, out)
        elif state.end.outcome is not Outcome.DISCARDED:
            writer.append(Discarded(files=None))
        if state.branch:
            _delete_branch(Git(repository.checkout.tree), state, out)
    out.say(f"Run {state.id} is discarded.")
    if state.place is Place.FOLDER and state.base and state.rounds and not state.review_only:
        undo = f"{invocation('restore')} --run {state.id} --to start"
        out.say(f"  What it changed is still in your files. To take that back: {undo}")
    elif state.base:
        out.say(f"  Until it is pruned, see its change with: {invocation('diff')} --run {state.id}")


def _check(seen: Sighting) -> None:
    state = seen.state
    if seen.live:
        raise MamError(
            f"Run {state.id} is still live. First: {invocation('stop')} --run {state.id}"
        )
    if state.end.outcome is Outcome.APPROVED and not (awaits_landing(state) or state.worktree):
        raise MamError(
            f"Run {state.id} is approved and done, so there is nothing to give up. "
            f"To take its change back, use git or `{invocation('restore')}`."
        )


def _give_up_checkout(
    repository: Repository, stored: StoredRun, writer: Writer, out: Console
) -> None:
    state, checkouts = writer.state, Checkouts(repository)
    with checkouts.records.using(state.id, wait=False) as is_free:
        if not is_free:
            raise MamError(f"Run {state.id} is being resumed. Wait for it, or stop it first.")
        if state.end.outcome is not Outcome.DISCARDED:
            writer.append(Discarded(files=_save(repository, checkouts, stored, state, out)))
        checkouts.remove(state.id)
        writer.append(CheckoutRemoved())


def _save(
    repository: Repository, checkouts: Checkouts, stored: StoredRun, state: RunState, out: Console
) -> str | None:
    """The tree of the checkout's files. What no tree can hold moves to the run's folder."""
    ignore, store = state.options.ignore, SnapshotStore(repository.checkout.tree)
    checkout = checkouts.reopen(state.id, Recipe(ignore=ignore))
    if not checkout:
        return None
    with store.in_use():
        tree, unseen = files_in_checkout(store, checkout.tree, state)
        store.keep(state.id, _LABEL, tree)
        store.keep(state.id, f"base/{state.base}", str(state.base))
    folder = stored.folder / _LABEL
    with_commits = submodules.with_own_commits(checkout.tree, store.top)
    others = [*with_commits, *unseen, *checkouts.ignored_work(checkout, ignore)]
    for path in (path for path in others if (checkout.tree / path).exists()):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(checkout.tree / path, folder / path)
    if others:
        out.warn(f"What no snapshot holds is kept in {folder}: {listed(others)}")
    return tree


def _delete_branch(git: Git, state: RunState, out: Console) -> None:
    ref = f"refs/heads/{state.branch}"
    tip = git.resolve(ref)
    if not tip:
        return
    if tip not in {*state.delivery.made, state.start and state.start.head}:
        out.warn(f"The branch {state.branch} stays, since it has commits that are not the run's")
    elif git("for-each-ref", "--format=%(worktreepath)", ref):
        out.warn(f"The branch {state.branch} stays, since it is checked out")
    else:
        git("update-ref", "-d", ref, tip)
