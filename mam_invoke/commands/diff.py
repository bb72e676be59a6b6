"""`mam.diff`: a run's change, as a patch."""

from pathlib import Path

from mam_invoke.commands.choosing import chosen_run
from mam_invoke.config import coerce
from mam_invoke.display.console import Console
from mam_invoke.engine.masking import Masking
from mam_invoke.git.command import Git
from mam_invoke.git.repository import Repository
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.git.trees import DIFF_TREE, differences
from mam_invoke.git.workspace import Workspace
from mam_invoke.in_place.folder import Folder
from mam_invoke.journal.round import Round
from mam_invoke.journal.state import RunState
from mam_invoke.journal.words import Outcome, Place
from mam_invoke.system import keys
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import listed


def diff(
    repository: Repository,
    run: str | None = None,
    round: str | int | None = None,
    stat: bool | None = None,
) -> None:
    seen, out = chosen_run(repository, run), Console()
    state, repository = seen.state, repository.as_seen_from(seen.stored.root)
    if not (state.base and repository.top):
        raise MamError(f"Run {state.id} worked outside git, so it has no diff.")
    store = SnapshotStore(repository.top)
    with store.in_use():
        if round is None:
            old, new = _latest(store, state)
        else:
            old, new = _trees_of(store, state, _round_named(state, round))
        form = ["--stat", "--summary"] if stat else ["--patch", "--binary"]
        Masking(repository, state)
        withheld = [] if stat else _binaries_with_keys(store.git(), old, new)
        others = [f":(exclude,literal){path}" for path in withheld]
        patch = store.git().data(*DIFF_TREE, "-M", *form, old, new, "--", *others)
    text = patch.decode(errors="surrogateescape")
    shown = keys.masked(text)
    if withheld:
        out.warn(f"Binary files that hold a key of yours are left out: {listed(withheld)}")
    if not (patch or withheld):
        out.complain(f"Run {state.id} has no change to show.")
    elif shown != text:
        out.warn("The change holds a key of yours, which is masked in this patch")
    out.data(shown.encode(errors="surrogateescape"))


def files_in_checkout(store: SnapshotStore, top: Path, state: RunState) -> tuple[str, list[str]]:
    """Their tree without the checks' own output, and the paths that no tree can hold."""
    workspace = Workspace(Snapshots(store, top, state.options.ignore))
    now = workspace.take()
    return workspace.with_paths_from(now.tree, state.base, state.checks.outputs), [*now.unseen]


def _binaries_with_keys(git: Git, old: str, new: str) -> list[str]:
    """A patch holds both sides of such a file in an encoding, where no key can be masked."""
    if not keys.current():
        return []
    counts = git(*DIFF_TREE, "-z", "--numstat", "--no-renames", old, new).split("\0")
    changes, found = differences(git, old, new), []
    for path in (each[4:] for each in counts if each.startswith("-\t-\t")):
        change = changes.get(path)
        sides = (change.old, change.new) if change else ()
        blobs = "".join(f"{side.blob}\n" for side in sides if side).encode()
        if keys.current().found_in(git.data("cat-file", "--batch=", stdin=blobs)):
            found.append(path)
    return found


def _latest(store: SnapshotStore, state: RunState) -> tuple[str, str]:
    base = str(state.base)
    if state.end.outcome is Outcome.DISCARDED and state.place is not Place.FOLDER:
        return base, str(state.files)
    if state.round and state.round.tree:
        return _trees_of(store, state, state.round)
    # It stopped in a creator's turn, or is in one: no round holds that work yet.
    if state.worktree and Path(state.worktree, ".git").exists():
        return base, files_in_checkout(store, Path(state.worktree), state)[0]
    folder = Folder.recall(Workspace(Snapshots(store, store.top)), state.id)
    if folder and state.place is Place.FOLDER and not state.review_only:
        return folder.record.base, folder.record.last_tree or folder.record.base
    return _trees_of(store, state, state.last_snapshot) if state.last_snapshot else (base, base)


def _round_named(state: RunState, given: str | int) -> Round:
    number = coerce.count(str(given).removeprefix("round-"), "--round", least=1)
    rounds = {each.number: each for each in state.rounds if each.snapshot}
    if number not in rounds:
        choice = f"Give one of: {', '.join(map(str, rounds))}." if rounds else "Leave out --round."
        raise MamError(f"Run {state.id} has no snapshot of round {number}. {choice}")
    return rounds[number]


def _trees_of(store: SnapshotStore, state: RunState, round_: Round) -> tuple[str, str]:
    tree = round_.tree or store.kept(state.id).get(round_.snapshot)
    if not (round_.base and tree):
        raise MamError(f"The snapshot of round {round_.number} is gone. Give another --round.")
    return round_.base, tree
