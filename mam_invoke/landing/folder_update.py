"""The one way to write into the user's checkout: its files, its index and its branch, all or none.

Everything is prepared aside, and written down in a note. Then the files and the index change
places with their new versions, and last the branch moves, by compare-and-swap. Whoever finds a note
carries it out, or undoes it if the user has come in between. A shell that waits for our death sees
to that at once; after a power cut, the next update does.
"""

import contextlib
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from mam_invoke.git.command import Git
from mam_invoke.landing import incoming, swaps
from mam_invoke.landing.swaps import Swap
from mam_invoke.system import files, locks, programs
from mam_invoke.system.errors import MamError, os_problem
from mam_invoke.system.text import Say, listed

_PATIENCE = 10.0  # seconds to wait for a git command of the user's
_OUR_LOCK = b"Held by mam while it lands a commit. The next landing removes it.\n"


class Step(NamedTuple):
    old: str
    new: str


class Order(NamedTuple):
    branch: str | None  # that the checkout is on; None when HEAD is detached
    files: Step | None  # two trees
    head: Step | None  # two commits. The index follows
    receipt: str = ""  # the name under which `done` finds this order
    tree: str = ""  # for whoever reads the receipt


class _Note(NamedTuple):
    order: Order
    slots: str
    swaps: list[Swap]
    submodules: list[str]


class Busy(MamError):
    """The user is in the middle of something. Nothing has been changed."""


class Overtaken(MamError):
    """The branch has moved, or another is checked out. Nothing has been changed."""


class InTheWay(MamError):
    """Nothing has been changed."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(f"it would overwrite your uncommitted work in {listed(paths)}")
        self.paths = paths


class StagedInTheWay(InTheWay):
    """It is in the user's index."""


def lock(git: Git) -> contextlib.AbstractContextManager[None]:
    """While this is held, no landing changes the user's files."""
    return locks.hold(git.common / "mam" / "files.lock")


def update(git: Git, order: Order, warn: Say, reader: Git | None = None) -> None:
    """`git` is plain. `reader` is git in the same folder that also has the trees of the files."""
    script = '{ cd "$1" && exec "$2" -m "$3" "$4"; }'
    package = Path(__file__).parents[2]
    watching = programs.at_our_death(script, package, sys.executable, __name__, git.top)
    with watching as watchdog, lock(git):
        try:
            with _index_lock(git):
                _heal(git, warn)
                note = _prepare(git, reader or git, order)
                files.replace_file(_note(git), json.dumps(note).encode())
                obstacle = _carry_out(git, note, warn)
        finally:
            if not _note(git).exists():
                watchdog.kill()
    if obstacle:
        raise obstacle


def heal(git: Git, warn: Say) -> None:
    """Wait for an update of this checkout that is under way, or finish one that was cut short."""
    with lock(git):
        if _note(git).exists() or _is_ours(git.path("index.lock")):
            with _index_lock(git):
                _heal(git, warn)


def done(git: Git, receipt: str) -> Order | None:
    """The order that was carried out under this name, until it is forgotten."""
    with contextlib.suppress(FileNotFoundError):
        return _read(_receipt(git, receipt)).order
    return None


def forget(git: Git, receipt: str) -> None:
    _receipt(git, receipt).unlink(missing_ok=True)


def move_ref(git: Git, branch: str | None, old: str | None, new: str) -> None:
    """By compare-and-swap. With no `old`, the branch is made."""
    ref = _ref(branch)
    output = git.attempt("update-ref", "-m", "mam: land", ref, new, old or "")
    tip = git.resolve(ref) if output.status else new
    if tip == old:
        raise Busy(f"git cannot move {branch or 'HEAD'}: {output.complaint}")
    if tip != new:
        raise Overtaken(f"{branch or 'HEAD'} has moved")


def _prepare(git: Git, reader: Git, order: Order) -> _Note:
    operation = git.operation_in_progress()
    if operation:
        raise Busy(f"a {operation} is in progress")
    if git.branch() != order.branch or (order.head and git.resolve("HEAD") != order.head.old):
        raise Overtaken("HEAD has moved")
    note = _Note(order, str(_empty_slots(git)), [], [])
    sparse = incoming.sparse_paths(git) if order.head else set()
    try:
        if order.files:
            plan = incoming.plan(reader, *order.files, sparse)
            if plan.in_the_way:
                raise InTheWay(sorted(plan.in_the_way))
            note.swaps.extend(incoming.prepare(reader, plan, Path(note.slots)))
            note.submodules.extend(plan.submodules)
        if order.head:
            # Before the branch: a `git commit` that sees the new HEAD must not see the old index.
            index, slot = git.path("index"), _spare_index(git)
            before = swaps.stamp(index)
            staged = incoming.write_index(git, *order.head, sparse, slot)
            if staged:
                raise StagedInTheWay(staged)
            note.swaps.append(Swap(str(index), str(slot), before, swaps.stamp(slot)))
    except BaseException:
        shutil.rmtree(note.slots, ignore_errors=True)
        raise
    return note


def _heal(git: Git, warn: Say) -> None:
    if not _note(git).exists():
        return
    note = _read(_note(git))
    branch, head = note.order.branch, note.order.head
    if head and git.is_ancestor(head.new, _ref(branch)):
        _conclude(git, note, warn, is_done=True)
    elif git.branch() == branch and os.path.isdir(note.slots):
        _carry_out(git, note, warn)
    else:
        _conclude(git, note, warn, is_done=False)


def _carry_out(git: Git, note: _Note, warn: Say) -> MamError | None:
    """Gives what kept it from being done."""
    order = note.order
    obstacle: MamError | None = None
    try:
        if not swaps.make(note.swaps):
            obstacle = Overtaken("your files kept changing")
        elif order.head:
            move_ref(git, order.branch, *order.head)
    except (Busy, Overtaken) as error:
        obstacle = error
    except OSError as error:
        obstacle = Busy(f"a file cannot be written: {os_problem(error)}")
    _conclude(git, note, warn, is_done=not obstacle)
    return obstacle


def _conclude(git: Git, note: _Note, warn: Say, is_done: bool) -> None:
    if not is_done:
        swaps.undo(note.swaps)
    _remove_empty_folders(git.top, note, is_done)
    for path in note.submodules if is_done else ():
        with contextlib.suppress(OSError):
            (git.top / path).mkdir(parents=True)
    if is_done and note.order.head:
        _refresh_index(git)
    for swap in swaps.edited_in_slots(note.swaps):
        folder = tempfile.mkdtemp(prefix="edited-", dir=os.path.dirname(note.slots))
        copy = shutil.move(swap.slot, os.path.join(folder, os.path.basename(swap.path)))
        warn(f"You saved {swap.path} while it was being replaced. That version is in {copy}")
    if is_done and note.order.receipt:
        _note(git).replace(_receipt(git, note.order.receipt))
    else:
        _note(git).unlink()
    shutil.rmtree(note.slots, ignore_errors=True)
    _spare_index(git)


def _remove_empty_folders(top: Path, note: _Note, is_done: bool) -> None:
    """As git does, but for the one that the user stands in."""
    gone = (swap.path for swap in note.swaps if not (swap.after if is_done else swap.before))
    with contextlib.suppress(FileNotFoundError):
        here = Path.cwd()
        for name in sorted({os.path.dirname(path) for path in gone}, reverse=True):
            folder = Path(name)
            with contextlib.suppress(OSError):
                while folder not in (top, here):
                    folder.rmdir()
                    folder = folder.parent


def _refresh_index(git: Git) -> None:
    """Or `git diff-index` and the like would take the new files for changed."""
    index, copy = git.path("index"), git.path("mam-index-fresh")
    Path(f"{copy}.lock").unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        shutil.copy2(index, copy)
        git.attempt("update-index", "-q", "--ignore-submodules", "--refresh", index=copy)
        copy.replace(index)


def _empty_slots(git: Git) -> Path:
    slots = git.path("mam-incoming")
    if git.folder.stat().st_dev != git.top.stat().st_dev:  # no rename leads from one to the other
        slots = git.top / ".mam/incoming"
    shutil.rmtree(slots, ignore_errors=True)
    slots.mkdir(mode=0o700, parents=True, exist_ok=True)
    return slots


def _spare_index(git: Git) -> Path:
    """The slot of the index, emptied."""
    slot = git.path("mam-index")
    for leftover in (slot, slot.with_suffix(".lock")):
        leftover.unlink(missing_ok=True)
    return slot


@contextlib.contextmanager
def _index_lock(git: Git) -> Iterator[None]:
    """Keep the user's git out for as long as there is a note. The caller keeps ours out."""
    lock = git.path("index.lock")
    deadline = time.monotonic() + _PATIENCE
    while not _is_ours(lock):
        try:
            with lock.open("xb") as file:
                file.write(_OUR_LOCK)
        except FileExistsError:
            if time.monotonic() > deadline:
                raise Busy(
                    f"a git command is running in {git.top}. If none is, remove {lock}"
                ) from None
            time.sleep(locks.POLL_SECONDS)
        except OSError:  # a full disk
            lock.unlink(missing_ok=True)
            raise
    try:
        yield
    finally:
        if not _note(git).exists():
            lock.unlink(missing_ok=True)


def _is_ours(lock: Path) -> bool:
    with contextlib.suppress(FileNotFoundError):
        return lock.read_bytes() == _OUR_LOCK
    return False


def _ref(branch: str | None) -> str:
    return f"refs/heads/{branch}" if branch else "HEAD"


def _read(file: Path) -> _Note:
    return msgspec.convert(json.loads(file.read_bytes()), _Note)


def _note(git: Git) -> Path:
    return git.path("mam-update.json")


def _receipt(git: Git, name: str) -> Path:
    return git.common / "mam" / f"merged-{name}.json"


if __name__ == "__main__":
    heal(Git(Path(sys.argv[1])), lambda warning: None)
