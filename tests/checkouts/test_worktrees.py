"""Making and removing checkouts of ours, with real git."""

import os
import shutil
import signal
import sys

import pytest

from mam_invoke.checkouts.worktrees import Recipe, Worktrees
from mam_invoke.git import repository
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.system.errors import MamError

MAKE = """
import os, sys
from pathlib import Path
from mam_invoke.git import repository
from mam_invoke.checkouts import worktrees

def setup(checkout):
    if sys.argv[1] == "die":
        os.kill(os.getpid(), 9)

ours = worktrees.Worktrees(repository.find(Path.cwd()))
for number in range(int(sys.argv[2])):
    if os.fork() == 0:
        made = ours.make(f"run-{number}", "HEAD", worktrees.Recipe(setup=setup), f"mam/{number}")
        os.write(1, f"{made.variables['MAM_CHECKOUT_NUMBER']}\\n".encode())
        os._exit(0)
sys.exit(max(abs(os.waitstatus_to_exitcode(os.wait()[1])) for _ in range(int(sys.argv[2]))))
"""


@pytest.fixture
def ours(world, snapshots):
    return Worktrees(repository.find(world.repo))


def tree_of(checkout):
    return Snapshots(SnapshotStore(checkout.top), checkout.top).take().tree


def test_a_checkout_holds_the_commit_and_leaves_the_users_tree_alone(world, ours):
    world.write("app.py", "uncommitted\n")
    checkout = ours.make("one", "HEAD", Recipe(), "mam/one")
    assert checkout.root == world.repo / ".mam/worktrees/one"
    assert (checkout.root / "app.py").read_text() == "print('hello')\n"
    assert world.git("status", "--short", "--branch", cwd=checkout.root) == "## mam/one"
    assert world.git("status", "--short", "--branch") == "## main\n M app.py"
    assert ours.reopen("one") == checkout
    assert ours.remove("one")
    assert ours.reopen("one") is None
    assert len(world.git("worktree", "list").splitlines()) == 1
    assert world.git("rev-parse", "mam/one") == world.git("rev-parse", "HEAD")


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16"])
def test_included_files_are_copied_and_stay_out_of_snapshots(world, ours, saved_as):
    world.write(".gitignore", ".env\n")
    world.commit()
    world.write(".worktreeinclude", ".env \r\n# keys\r\nkeys/*\r\n!keys/old\r\n".encode(saved_as))
    for name in (".env", "keys/my key", "keys/old", "notes.txt"):
        world.write(name, "secret\n")
    checkout = ours.make("one", "HEAD", Recipe(), "mam/one")
    copied = [name for name in (".env", "keys/my key", "keys/old", "notes.txt")
              if (checkout.root / name).exists()]  # fmt: skip
    assert copied == [".env", "keys/my key"]
    world.git("add", "-f", ".env", "keys", cwd=checkout.root)
    assert tree_of(checkout) == world.git("rev-parse", "HEAD^{tree}")


def test_an_included_name_may_have_accents_under_an_ascii_locale(world):
    world.write(".worktreeinclude", "café.json\n")
    world.write("café.json", "{}\n")
    world.headless_agent("creator")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0"}
    done = world.loop("--worktree", "--check", "test -f café.json", env=ascii_only)
    assert done.result["outcome"] == "approved"


def test_an_included_link_never_leads_to_a_file_of_the_users(world, ours):
    world.write(".worktreeinclude", ".env\ntools\n")
    (world.repo / ".env").symlink_to(world.write("shared.env", "secret\n"))
    world.write("tools/real", "")
    (world.repo / "tools/alias").symlink_to("real")
    root = ours.make("one", "HEAD", Recipe()).root
    assert not (root / ".env").is_symlink() and (root / ".env").read_text() == "secret\n"
    assert os.readlink(root / "tools/alias") == "real"


def test_a_checkout_without_its_git_link_is_set_aside_and_reaches_no_other(world, ours):
    root = ours.make("one", "HEAD", Recipe(), "mam/one").root
    (root / "work.txt").write_text("work\n")
    (root / ".git").unlink()
    assert Git(root).attempt("status").status != 0
    assert ours.unsaved("one", []) and ours.reopen("one") is None
    ours.make("one", "HEAD", Recipe(), "mam/one")
    assert len(list(root.parent.glob("one-broken-*/work.txt"))) == 1


def test_what_setup_makes_is_no_part_of_the_change(world, ours):
    recipe = Recipe(setup=lambda checkout: (checkout.root / "built.txt").write_text("x"))
    checkout = ours.make("one", "HEAD", recipe, "mam/one")
    assert tree_of(checkout) == world.git("rev-parse", "HEAD^{tree}")
    assert ours.unsaved("one", []) == []


def test_a_failing_setup_leaves_no_checkout(world, ours):
    def fail(checkout):
        raise MamError("no")

    with pytest.raises(MamError):
        ours.make("one", "HEAD", Recipe(setup=fail))
    assert os.listdir(world.repo / ".mam/worktrees") == []
    assert ours.records.all() == []


def test_a_scratch_checkout_of_a_tree_is_removed_afterwards(world, ours, snapshots):
    world.write("new.py", "new\n")
    tree = snapshots.take().tree
    with ours.scratch(tree, Recipe()) as checkout:
        assert tree_of(checkout) == tree
        (checkout.root / "cache/deep").mkdir(parents=True)
        (checkout.root / "cache").chmod(0o500)
        assert ours.leftovers() == []
    assert not checkout.root.exists()


def test_submodules_come_from_the_users_copies(world, make_world, ours):
    library = make_world()
    world.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.repo), "my lib")
    world.commit()
    shutil.rmtree(library.repo / ".git")
    checkout = ours.make("one", "HEAD", Recipe(), "mam/one")
    assert (checkout.root / "my lib/app.py").exists()
    assert ours.unsaved("one", []) == []
    world.git("commit", "--allow-empty", "-m", "Work", cwd=checkout.root / "my lib")
    assert "commits in the submodule my lib" in ours.unsaved("one", [tree_of(checkout)])


def test_unsaved_work_is_named(world, ours):
    world.git("rm", "-q", "--cached", "tasks.py")
    world.git("commit", "-m", "Untrack")
    checkout = ours.make("one", "HEAD", Recipe(tasks_folder=world.repo), "mam/one")
    (checkout.root / "new.py").write_text("work\n")
    assert ours.unsaved("one", []) == ["new.py"]
    assert ours.unsaved("one", [tree_of(checkout)]) == []
    (checkout.root / "tasks.py").write_text("edited\n")
    assert "tasks.py" in ours.unsaved("one", [tree_of(checkout)])[0]


def test_many_made_at_once_get_the_lowest_numbers(world, ours):
    made = world.inv("-c", MAKE, "live", 32, program=sys.executable)
    assert sorted(map(int, made.stdout.split())) == list(range(1, 33))
    ours.remove("run-7")
    assert int(ours.make("next", "HEAD", Recipe()).variables["MAM_CHECKOUT_NUMBER"]) <= 32


def test_one_that_was_killed_half_way_is_made_again(world, ours):
    world.inv("-c", MAKE, "die", 2, program=sys.executable, code=signal.SIGKILL)
    assert ours.reopen("run-0") is None
    assert (ours.make("run-0", "HEAD", Recipe(), "mam/0").root / "app.py").exists()
    assert [record.name for record in ours.leftovers()] == ["run-1"]
    ours.remove_leftovers()
    assert os.listdir(world.repo / ".mam/worktrees") == ["run-0"]


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_checkout_follows_its_repository(world, ours, carry):
    ours.make("one", "HEAD", Recipe(), "mam/one")
    carry(world.repo, world.folder / "elsewhere")
    world.repo.mkdir(exist_ok=True)
    moved = Worktrees(repository.find(world.folder / "elsewhere"))
    assert Git(moved.reopen("one").top).common == world.folder / "elsewhere/.git"
    moved.remove("one")
    assert carry is shutil.move or Git(ours.reopen("one").top).common == world.repo / ".git"
