"""The private repository that holds every snapshot, so that no ref of the user's leads to one.

It lies in git's own folder, where neither `git clean` nor `git push` reaches. It borrows the
user's objects, and hard-links them too, so that their `git gc` takes nothing from a snapshot.
"""

import contextlib
import os
import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from mam_invoke.git.command import Git
from mam_invoke.git.folders import common_folder
from mam_invoke.git.memory import Memory
from mam_invoke.system import files, locks

_REFS = "refs/mam"
_NO_OBJECTS = (".keep", ".bitmap")
_WRITTEN: dict[Path, Memory[str]] = {}  # for each store that this process has in use


class SnapshotStore:
    def __init__(self, top: Path) -> None:
        """`top` is a checkout of the user's."""
        self.top = top
        self._folder = common_folder(top) / "mam/store"
        self._lock = self._folder.with_suffix(".lock")

    @cached_property
    def objects(self) -> Path:
        """Its folder of objects. The store is made when this is first asked for."""
        objects = self._folder / "objects"
        if not (objects / "info/alternates").exists():
            with locks.hold(self._folder.with_suffix(".making")):
                if not (objects / "info/alternates").exists():
                    self._make(objects)
        return objects

    def git(self, top: Path | None = None) -> Git:
        """Git in the user's folder, or in a checkout of ours, whose new objects go to the store.

        Never write a ref or an index of the user's with it: their git could not read those.
        """
        return Git(top or self.top, {"GIT_OBJECT_DIRECTORY": str(self.objects)})

    def take_in(self, git: Git) -> None:
        """Keep the objects that this repository has now, whatever becomes of it."""
        _link_objects(common_folder(git.top) / "objects", self.objects)

    def publish(self, revision: str, largest: int | None = None) -> None:
        """Copy a commit or a tree into the user's repository. `largest` leaves bigger files out."""
        users = Git(self.top)
        head = users.resolve("HEAD")
        wanted = [revision, "--not", head, f"{head}^{{tree}}"] if head else [revision]
        pack = self.git().data(
            "pack-objects", "--quiet", "--revs", "--local", "--missing=allow-any", "--stdout",
            *([f"--filter=blob:limit={largest}"] if largest else []),
            stdin="\n".join([*wanted, ""]).encode(),
        )  # fmt: skip
        users("unpack-objects", "-q", stdin=pack)

    def keep(self, run: str, label: str, tree: str) -> None:
        """Name a tree, so that it stays and `mam.restore` finds it.

        A label with a slash is for a tree that the files never were: it is not offered.
        """
        self._own("update-ref", f"{_REFS}/{run}/{label}", tree)

    def kept(self, run: str) -> dict[str, str]:
        """The tree of each of a run's snapshots, by label."""
        fields = "--format=%(refname:lstrip=3) %(objectname)"
        listing = self._own("for-each-ref", fields, f"{_REFS}/{run}/")
        trees = dict(line.split(" ") for line in listing.splitlines())
        return {label: tree for label, tree in trees.items() if "/" not in label}

    def find(self, run: str, label: str) -> str | None:
        return self._own.resolve(f"{_REFS}/{run}/{label}")

    def runs(self) -> list[str]:
        """Those that have snapshots, oldest first."""
        return sorted({ref.split("/")[2] for ref in self._refs()})

    def forget(self, runs: Sequence[str]) -> None:
        """Their space is freed now, or while a run is live, by the next call."""
        doomed = set(runs)
        script = "".join(f"delete {ref}\n" for ref in self._refs() if ref.split("/")[2] in doomed)
        self._own("update-ref", "--stdin", stdin=script.encode())
        with self._lock.open("ab") as lock:
            if locks.try_to_take(lock):
                self._own.attempt("repack", "-a", "-d", "-l", "-n", "-q", "--no-write-bitmap-index")
                self._own.attempt("prune", "--expire=now")
                self.take_in(Git(self.top))

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Meanwhile, trees that have no name yet stay."""
        with locks.hold(self._lock, shared=True):
            _WRITTEN[self._folder] = Memory(4)
            try:
                yield
            finally:
                _WRITTEN.pop(self._folder, None)

    @property
    def written(self) -> Memory[str]:
        """The latest snapshots' trees, for as long as nobody can delete them."""
        return _WRITTEN.get(self._folder) or Memory(1)

    @cached_property
    def _own(self) -> Git:
        return _bare(self.objects.parent)

    def _refs(self) -> list[str]:
        return self._own("for-each-ref", "--format=%(refname)", f"{_REFS}/").splitlines()

    def _make(self, objects: Path) -> None:
        """Safe to repeat after a kill: the list of alternates is written last."""
        users, own = Git(self.top), _bare(self._folder)
        hashes = users("rev-parse", "--show-object-format")
        self._folder.mkdir(mode=0o700, exist_ok=True)
        own("init", "--quiet", "--bare", "--template=", f"--object-format={hashes}")
        _link_objects(users.common / "objects", objects)
        _move_released_refs(users, own)
        # Relative, so that the repository can be moved.
        files.replace_file(objects / "info/alternates", b"../../../objects\n")


def _bare(folder: Path) -> Git:
    return Git(folder, {"GIT_DIR": str(folder)})


def _move_released_refs(users: Git, own: Git) -> None:
    """Version 0.1 kept the snapshots' refs among the user's."""
    listing = users("for-each-ref", "--format=%(objecttype) %(refname) %(objectname)", f"{_REFS}/")
    refs = [line.removeprefix("tree ") for line in listing.splitlines() if line.startswith("tree ")]
    if refs:
        borrowing = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": "../../objects"}
        updates = "".join(f"update {ref}\n" for ref in refs).encode()
        own("update-ref", "--stdin", stdin=updates, variables=borrowing)
        users("update-ref", "--stdin", stdin="".join(f"delete {ref}\n" for ref in refs).encode())


def _link_objects(source: Path, target: Path) -> None:
    for folder in os.listdir(source):
        if len(folder) == 2 or folder == "pack":
            # Git may be packing them at this moment. The next call takes that pack.
            with contextlib.suppress(FileNotFoundError):
                _link_new_files(source / folder, target / folder)


def _link_new_files(source: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    new = set(os.listdir(source)).difference(os.listdir(target))
    # In this order a pack comes before its index, which is what makes git read it.
    for name in sorted(new, reverse=True):
        if not name.startswith(("tmp_", ".tmp", "multi-pack")) and not name.endswith(_NO_OBJECTS):
            _link(source / name, target / name)


def _link(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except FileExistsError:
        return
    except OSError:  # another file system, or one with no hard links
        draft = target.with_name(f"tmp_{os.getpid()}")
        shutil.copyfile(source, draft)
        draft.replace(target)
