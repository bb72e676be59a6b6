"""Whole runs in the kinds of repository that a plain clone gets wrong."""

import json
import shutil
from pathlib import Path

import pytest

from mam_invoke.checkouts.checkouts import Checkouts, Recipe, Source
from mam_invoke.git import repository
from tests.harness.world import failing
from tests.released.unpack import agent, unpack

LOCAL = ("-c", "protocol.file.allow=always")


def become_clone(world, *options):
    world.git("config", "uploadpack.allowFilter", "true")
    upstream = world.repo.rename(world.folder / "upstream")
    world.git("clone", "-q", *options, upstream.as_uri(), str(world.repo), cwd=world.folder)


def shallow(world):
    become_clone(world, "--depth=1")
    return 'test "$(git log --oneline | wc -l)" -le 2'


def partial(world):
    become_clone(world, "--filter=blob:none")
    return "git log -p | grep 'first version'"


def sparse(world):
    become_clone(world, "--filter=blob:none", "--sparse")
    return "test ! -e far"


def sha256(world):
    shutil.rmtree(world.repo / ".git")
    world.git("init", "-q", "--object-format=sha256")
    world.commit()
    return "git fsck"


def linked(world):
    main = world.repo.rename(world.folder / "main")
    world.git("worktree", "add", "-q", "-b", "side", str(world.repo), cwd=main)
    return 'test "$(git branch --show-current)" != main'


def submodule(world):
    library = shutil.copytree(world.repo, world.folder / "library")
    world.git(*LOCAL, "submodule", "add", str(library), "my lib")
    world.write("my lib/unpushed.txt", "only here\n")
    world.sh("sh", "-c", "git add -A && git commit -m Unpushed", cwd=world.repo / "my lib")
    world.commit()
    shutil.rmtree(library)
    return "test -f 'my lib/unpushed.txt' && git submodule status | grep '^ '"


def crlf(world):
    world.git("config", "core.autocrlf", "true")
    return "grep -q $'\\r' app.py"


@pytest.mark.parametrize("kind", [shallow, partial, sparse, sha256, linked, submodule, crlf])
def test_the_change_and_nothing_else_is_committed(world, kind):
    for text in ("first version\n", "second version\n"):
        world.write("far/away.txt", text)
        world.commit()
    check = kind(world)
    world.headless_agent("creator")
    result = world.loop("--commit", "--check", check).result
    assert (result["outcome"], result["warnings"], result["rounds"]) == ("approved", [], 1)
    assert world.git("show", "--format=", "--name-status") == "A\twork.txt"
    assert world.git("status", "--short") == ""
    assert (world.repo / "far").exists() == (kind is not sparse)


def test_a_commit_in_a_submodule_is_unsaved(world, ours, make, tree_of):
    submodule(world)
    checkout = make()
    start = tree_of(checkout)
    assert ours.unsaved("one", []) == []
    world.git("commit", "--allow-empty", "-m", "Work", cwd=checkout.root / "my lib")
    assert ours.unsaved("one", [tree_of(checkout)]) == ["commits in the submodule my lib"]
    ours.set_files(checkout, start)
    assert tree_of(checkout) == start


def test_a_submodule_outlasts_a_move_and_gives_its_commits_to_a_scratch_checkout(
    world, make, tree_of
):
    submodule(world)
    checkout, head = make(), world.git("rev-parse", "HEAD")
    world.git("commit", "--allow-empty", "-m", "Work", cwd=checkout.root / "my lib")
    source = Source(head, None, tree_of(checkout))
    moved = Checkouts(repository.find(world.repo.rename(world.folder / "moved")))
    with moved.scratch(source, Recipe(), moved.reopen("one", Recipe())) as scratch:
        assert (scratch.top / "my lib/unpushed.txt").exists()


def test_a_file_in_a_submodule_that_is_not_checked_out_is_ignored_work(world, ours, make):
    submodule(world)
    world.git("submodule", "deinit", "--all")
    checkout = make()
    (checkout.top / "my lib/unseen.py").touch()
    assert ours.ignored_work(checkout, ()) == ["my lib/unseen.py"]
    with ours.only_snapshot(checkout, ()):
        assert list((checkout.top / "my lib").iterdir()) == []


@pytest.fixture
def rejected(world):
    """The checkout of a run that was rejected."""
    world.headless_agent("creator")
    world.headless_agent("reviewer", review=[failing("No."), "[VERDICT: PASS]"])
    return Path(world.loop("--max-loop", 1, code=2).result["worktree"])


def test_a_run_is_resumed_in_a_repository_that_was_moved(world, rejected):
    world.repo = world.repo.rename(world.folder / "moved")
    assert "moved or deleted" not in world.inv("mam.doctor", code=None).output
    assert world.resume("--max-loop", 2).result["outcome"] == "approved"
    assert world.read("work.txt") == "built\nfixed\n"
    assert not rejected.parent.exists()


def test_the_checkouts_of_a_deleted_repository_are_named_and_keep_their_work(world, rejected):
    other = shutil.copytree(world.repo, world.folder / "other", ignore=lambda *_: [".git", ".mam"])
    # The second check runs in a scratch checkout, which the kill leaves.
    world.headless_agent("creator", build=[[["write", "test_it.py", ""], ["reply", "Done."]]])
    world.loop("--prove", "--check", "case $PWD in */scratch-*) kill -9 $PPID; esac", code=-9)
    (scratch,) = rejected.parents[1].glob("scratch-*")
    shutil.rmtree(world.repo)
    told = world.inv("mam.doctor", cwd=other, code=None).output
    assert f"rm -rf {rejected.parent}" in told and f"{scratch} was left by a crash" in told
    assert str(rejected.parent) in world.inv("mam.runs", "--prune", cwd=other).stderr
    assert (rejected / "work.txt").exists() and not scratch.exists()


def test_a_run_is_pruned_once_its_checkout_is_given_up(world, rejected):
    for folder in (world.repo, rejected):
        told = world.inv("mam.runs", "--prune", "--keep", 0, cwd=folder).stderr
        assert "work.txt" in told and f"rm -rf {rejected}" in told and len(world.runs) == 1
    shutil.rmtree(rejected)
    world.inv("mam.runs", "--prune", "--keep", 0)
    assert world.runs == [] and not rejected.parent.exists()


def test_a_worktree_of_the_first_version_gets_real_copies_and_is_removed_whole(world):
    (run,) = unpack(world, "worktree")
    old = f".mam/worktrees/{run}"
    world.write(".git/info/exclude", "node_modules\n")
    world.write("node_modules/library/index.js", "")
    world.write(f"{old}/node_modules/.gitignore", "*\n")
    world.write(f"{old}/copied.ini", "mine\n")
    copied = (world.repo / old / "copied.ini").stat()
    stamps = {"copied.ini": [copied.st_size, copied.st_mtime_ns]}
    world.write(f".git/worktrees/{run}/mam-local-files.json", json.dumps(stamps))
    agent(world, "creator"), agent(world, "reviewer")
    check = "test -f node_modules/library/index.js -a -f copied.ini"
    result = world.resume("--max-loop", 3, "--check", check).result
    assert world.git("diff", "--name-only", "main", result["branch"]) == "work.txt"
    assert (
        list(world.repo.glob(".mam/worktrees/*")) + list(world.repo.glob(".git/worktrees/*")) == []
    )
