"""What would be lost with a checkout."""

from collections.abc import Collection, Sequence
from pathlib import Path

from mam_invoke.checkouts import extra_files, local_files, submodules
from mam_invoke.checkouts.records import Record
from mam_invoke.git import folders
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.git.trees import differences
from mam_invoke.in_place import generated


def work_in(record: Record, store: SnapshotStore, saved_trees: Collection[str]) -> list[str]:
    """Paths, and a few words for what is no file."""
    top, users = Path(record.top), Git(store.top)
    snapshots = Snapshots(store, top, record.ignore)
    now = snapshots.take()
    lost = list(now.blind_spots)
    if now.tree not in saved_trees:
        # The user's git answers only for a commit that their repository has.
        committed = users.resolve(f"{now.head}^{{tree}}")
        if now.tree != record.tree:
            lost += differences(snapshots.git, committed or record.tree, now.tree)
        has_moved = committed and now.head != record.head
        is_loose = has_moved and not users("for-each-ref", "--count=1", f"--contains={now.head}")
        if is_loose or _has_own_commits(top, users):
            lost.append("commits or stashes that only the checkout has")
    own_commits = submodules.with_own_commits(top, store.top)
    lost += [f"commits in the submodule {path}" for path in own_commits]
    return [*lost, *ignored_work(top, record.ignore)]


def ignored_work(top: Path, ignore: Sequence[str]) -> list[str]:
    """The ignored files that were made or edited in the checkout, but not by tools."""
    local, caches = folders.local_files_of(top), generated.Caches(top)

    def is_work(path: str) -> bool:
        is_built = any(map(generated.is_build_folder, path.split("/")[:-1]))
        return not (is_built or caches.holding(path) or generated.is_rewritten_by_tools(path))

    found = [path for path, now in local_files.stamps_of(top, local).items() if now != local[path]]
    for path in extra_files.beside_snapshot(top, ignore, local):
        if is_work(f"{path}/" if (top / path).is_dir() else path):
            found += extra_files.files_in(top, path)
    found += (path for link in local for path in _written_behind(top, link))
    files = (path for path in found if (top / path).is_file() and is_work(path))
    return sorted(path for path in files if not extra_files.lasts(top / path))


def _written_behind(top: Path, path: str) -> list[str]:
    """In the private copy of a linked folder, which was made just before its link."""
    link = top / path
    if not (link.is_symlink() and link.resolve().is_relative_to(folders.support_of(top))):
        return []
    made_at = link.lstat().st_ctime_ns
    newer = (file for file in link.rglob("*") if file.lstat().st_ctime_ns > made_at)
    return [] if extra_files.lasts(link) else [str(file.relative_to(top)) for file in newer]


def _has_own_commits(top: Path, users: Git) -> bool:
    tips = Git(top).data("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/stash")
    return " missing" in users("cat-file", "--batch-check", stdin=tips)
