"""Moving a branch forward, with the index and files of the checkout that is on it.

Git has no command that does this by compare-and-swap. So a process of its own, which a kill of the
run does not reach, takes git's index lock, moves the ref, and then updates the index and the
files. If that process dies too, its note lets the next one finish the job.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git import ticks
from mam_invoke.git.command import Git
from mam_invoke.landing import incoming
from mam_invoke.system import locks
from mam_invoke.system.errors import MamError, os_problem
from mam_invoke.system.text import listed, one_line

_PATIENCE = 10.0  # seconds to wait for a git command of the user's
_OUR_LOCK = b"Held by mam while it lands a commit. The next landing removes it.\n"


class Move(NamedTuple):
    top: str  # the checkout that is on the branch, or else any
    branch: str
    old: str
    new: str


class Moved(NamedTuple):
    done: bool  # if not, and with no obstacle, something has changed: look again
    obstacle: str = ""
    warning: str = ""


class Busy(MamError):
    """The user is in the middle of something on the branch."""


def checkout_on(git: Git, branch: str) -> Git | None:
    """The checkout whose files follow the branch, once it is free to move."""
    deadline = time.monotonic() + _PATIENCE / 5  # a `git pull --rebase` is soon over
    while True:
        try:
            return _checkout_on(git, branch)
        except Busy:
            if time.monotonic() > deadline:
                raise
        time.sleep(5 * locks.POLL_SECONDS)


def move(git: Git, branch: str, old: str, new: str) -> Moved:
    checkout = checkout_on(git, branch) or git
    order = json.dumps(Move(str(checkout.top), branch, old, new))
    process = subprocess.Popen(
        [sys.executable, "-m", __name__, order],
        cwd=Path(__file__).parents[2],  # so that it finds this very package
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        start_new_session=True,
    )  # fmt: skip
    try:
        answer, complaint = process.communicate()
    except BaseException:
        process.terminate()  # which ends only its wait for the lock
        process.communicate()
        raise
    if process.returncode:
        cause = one_line(complaint.decode("utf-8", "replace")[-300:], 300) or "it was killed"
        raise MamError(f"The update of {branch} stopped halfway: {cause}. Land again to finish it.")
    return Moved(*json.loads(answer))


def heal(git: Git) -> str:
    """Wait for a move that is under way, or finish one that was cut short. Gives a warning."""
    with ticks.lock(git):
        return _heal(git)


def _heal(git: Git) -> str:
    note = _note(git)
    if not note.exists():
        return ""
    order = Move(*json.loads(note.read_bytes()))
    warning = ""
    if (Path(order.top) / ".git").exists():
        checkout = Git(Path(order.top))
        with _index_lock(checkout):
            if checkout.branch() == order.branch and checkout.is_ancestor(order.new, "HEAD"):
                later = {update.path for update in incoming.updates(checkout, order.new, "HEAD")}
                wanted = incoming.updates(checkout, order.old, order.new)
                left = [update for update in wanted if update.path not in later]
                made = incoming.plan(checkout, left, cut_short=True)
                with _new_index(checkout, made) as index:
                    _follow(checkout, made, index)
                warning = _spared(made, order)
    note.unlink()
    return warning


def _move(order: Move) -> Moved:
    git = Git(Path(order.top))
    with ticks.lock(git):
        warning = _heal(git)
        _note(git).with_suffix(".new").write_text(json.dumps(order))
        _note(git).with_suffix(".new").replace(_note(git))
        try:
            with _index_lock(git):
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                moved = _move_while_locked(git, order)
        except Busy as busy:
            moved = Moved(False, str(busy))
        _note(git).unlink()
    return moved._replace(warning=moved.warning or warning)


def _move_while_locked(git: Git, order: Move) -> Moved:
    checkout = _checkout_on(git, order.branch)
    if not checkout:
        return _swap(git, order)
    if not checkout.top.samefile(git.top):
        return Moved(False)
    made = incoming.plan(git, incoming.updates(git, order.old, order.new))
    if made.in_the_way:
        return Moved(False)
    with _new_index(git, made) as index:
        moved = _swap(git, order)
        if moved.done:
            _follow(git, made, index)
    return moved


def _swap(git: Git, order: Move) -> Moved:
    ref = f"refs/heads/{order.branch}"
    output = git.attempt("update-ref", "-m", "mam: land", ref, order.new, order.old)
    if output.status == 0:
        return Moved(True)
    if git.resolve(ref) != order.old:
        return Moved(False)
    return Moved(False, f"git cannot move {order.branch}: {output.complaint}")


@contextlib.contextmanager
def _new_index(git: Git, made: incoming.Plan) -> Iterator[Path]:
    index = git.path("index")
    copy = index.with_name("mam-index")
    copy.with_suffix(".lock").unlink(missing_ok=True)
    try:
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(index, copy)
        incoming.update_index(git, made, copy)
        yield copy
    finally:
        copy.unlink(missing_ok=True)


def _follow(git: Git, made: incoming.Plan, copy: Path) -> None:
    # The index goes first: a `git commit` that sees the new HEAD must not see the old index.
    index, twin = copy.with_name("index"), copy.with_name("mam-index-twin")
    shutil.copy2(copy, twin)
    twin.replace(index)
    incoming.update_files(git, made, copy)
    copy.replace(index)


@contextlib.contextmanager
def _index_lock(git: Git) -> Iterator[None]:
    """Keep the user's git commands out. The caller holds the lock that keeps ours out."""
    lock = git.path("index.lock")
    with contextlib.suppress(FileNotFoundError):
        if lock.read_bytes() == _OUR_LOCK:
            lock.unlink()
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            descriptor = os.open(lock, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
            break
        except FileExistsError:
            if time.monotonic() > deadline:
                raise Busy(
                    f"a git command is running in {git.top}. If none is, remove {lock}"
                ) from None
            time.sleep(locks.POLL_SECONDS)
    try:
        os.write(descriptor, _OUR_LOCK)
        yield
    finally:
        os.close(descriptor)
        lock.unlink(missing_ok=True)


def _checkout_on(git: Git, branch: str) -> Git | None:
    ref = f"refs/heads/{branch}"
    # A rebase detaches HEAD, and aborting it would throw away what has landed meanwhile.
    for folder in (git.common, *git.common.glob("worktrees/*")):
        for name in ("rebase-merge", "rebase-apply"):
            with contextlib.suppress(OSError):
                if os.fsdecode((folder / name / "head-name").read_bytes()).strip() == ref:
                    raise Busy(f"a rebase of {branch} is in progress")
    if git.branch() == branch:
        checkout = git
    else:
        top = git("for-each-ref", "--format=%(worktreepath)", ref).split("\n")[0]
        if not top or not (Path(top) / ".git").exists():
            return None
        checkout = Git(Path(top))
    operation = checkout.operation_in_progress()
    if operation:
        raise Busy(f"a {operation} is in progress on {branch}")
    return checkout


def _spared(made: incoming.Plan, order: Move) -> str:
    if not made.in_the_way:
        return ""
    return (
        f"A landing was interrupted, and you have since changed {listed(list(made.in_the_way))}. "
        f"Your version stays, and lacks what landed: see `git show {order.new[:12]}`"
    )


def _note(git: Git) -> Path:
    return git.common / "mam" / "moving.json"


def _main() -> None:
    try:
        moved = _move(Move(*json.loads(sys.argv[1])))
    except MamError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(os_problem(error))
    print(json.dumps(moved))


if __name__ == "__main__":
    _main()
