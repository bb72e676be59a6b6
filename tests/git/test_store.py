import random

import pytest

from mam_invoke.git.command import Git
from mam_invoke.git.store import SnapshotStore


@pytest.fixture
def store(snapshots):
    return snapshots.store


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_the_users_repository_gets_no_ref_and_no_object(world, snapshots, store):
    world.write("credentials.json", "{}")
    tree = snapshots.take().tree
    store.keep("run", "start", tree)
    assert store.kept("run") == {"start": tree}
    assert world.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert not Git(world.repo).resolve(f"{tree}^{{tree}}")


def test_a_snapshot_outlives_the_users_history_and_a_move(world, snapshots, store):
    world.write("staged.txt", "once staged\n")
    world.git("add", "staged.txt")
    store.keep("run", "start", snapshots.take().tree)
    world.git("rm", "-qf", "staged.txt", "app.py")
    world.git("commit", "-q", "--amend", "-m", "Other")
    world.git("reflog", "expire", "--expire=now", "--all")
    world.git("gc", "-q", "--prune=now")
    moved = SnapshotStore(world.repo.rename(world.folder / "moved"))
    moved.forget(["another"])
    tree = moved.kept("run")["start"]
    assert moved.git()("show", f"{tree}:staged.txt", f"{tree}:app.py").split("\n") == [
        "once staged",
        "print('hello')",
    ]


def test_publishing_sends_that_tree_and_no_other(world, snapshots, store):
    world.write("private.txt", "mine\n")
    private = snapshots.take().tree
    (world.repo / "private.txt").unlink()
    world.write("new/file.txt", "approved\n")
    approved = snapshots.take().tree
    store.publish(approved)
    assert world.git("show", f"{approved}:new/file.txt") == "approved"
    assert not Git(world.repo).resolve(f"{private}^{{tree}}")


def test_forgetting_frees_the_space_once_no_run_is_live(world, snapshots, store):
    store.keep("kept", "start", snapshots.take().tree)
    world.write("big.bin", random.Random(0).randbytes(1_000_000))
    store.keep("old", "start", snapshots.take().tree)
    with store.in_use():
        store.forget(["old"])
    assert store.runs() == ["kept"] and size_of(world.repo / ".git") > 1_000_000
    store.forget([])
    assert size_of(world.repo / ".git") < 500_000
    assert store.git()("show", f"{store.kept('kept')['start']}:app.py") == "print('hello')"


def test_the_refs_of_version_0_1_move_into_the_store(make_world, snapshots):
    world = make_world()
    tree = world.git("write-tree")
    world.git("update-ref", "refs/mam/old/start", tree)
    assert SnapshotStore(world.repo).kept("old") == {"start": tree}
    assert world.git("for-each-ref", "refs/mam") == ""
