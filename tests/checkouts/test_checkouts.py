"""Making, changing, reopening and removing checkouts, with real git."""

import os
import shutil
import signal
import stat
import sys

import pytest

from mam_invoke.checkouts.checkouts import Checkouts, Recipe, Source
from mam_invoke.git import repository
from mam_invoke.git.command import Git
from mam_invoke.system import programs
from mam_invoke.system.errors import MamError
from tests.harness.bytes_on_disk import contents

MAKE = """
import os, sys
from pathlib import Path
from mam_invoke.git import repository
from mam_invoke.checkouts.checkouts import Checkouts, Recipe, Source

head, fate, count = sys.argv[1], sys.argv[2], int(sys.argv[3])

def setup(checkout):
    if fate == "die":
        os.kill(os.getpid(), 9)

ours = Checkouts(repository.find(Path.cwd()))
for number in range(count):
    if os.fork() == 0:
        made = ours.make(f"run-{number}", Source(head, None, head), Recipe(setup=setup))
        os.write(1, f"{made.variables['MAM_CHECKOUT_NUMBER']}\\n".encode())
        os._exit(0)
sys.exit(max(abs(os.waitstatus_to_exitcode(os.wait()[1])) for _ in range(count)))
"""


def write(checkout, path, text="work\n"):
    (checkout.top / path).parent.mkdir(parents=True, exist_ok=True)
    (checkout.top / path).write_text(text)


def files_of(checkout):
    return {path for path in contents(checkout.top) if path.split("/")[0] not in (".git", ".mam")}


def test_a_checkout_has_the_files_and_shares_nothing(world, snapshots, ours, make, tree_of):
    world.git("tag", "-a", "-m", "One", "v1")
    world.git("branch", "other")
    world.git("remote", "add", "origin", str(world.repo))
    world.write(".gitignore", "*.gen\n")
    world.write("forced.gen", "staged\n")
    world.git("add", "-f", "forced.gen")
    world.write("app.py", "uncommitted\n")
    tree = snapshots.take().tree

    def users():
        return {k: v for k, v in contents(world.repo).items() if not k.startswith(".git/mam")}

    before = users()
    checkout = make()
    assert tree_of(checkout) == tree
    assert checkout.top.name == "repo" and not checkout.top.is_relative_to(world.repo)
    assert stat.S_IMODE(checkout.top.parents[1].stat().st_mode) == 0o700
    assert checkout.variables["MAM_MAIN_CHECKOUT"] == str(world.repo)
    assert world.git("describe", "other", cwd=checkout.top) == "v1"
    world.sh("sh", "-c", "git stash && git branch -D other && git config a.b c", cwd=checkout.top)
    for target in ("origin", str(world.repo)):
        assert Git(checkout.top).attempt("push", target, "HEAD:refs/heads/new").status != 0
    assert ours.reopen("one", Recipe()) == checkout
    assert ours.remove("one") and not checkout.top.parent.exists()
    assert ours.reopen("one", Recipe()) is None
    assert users() == before


def test_it_is_outside_a_project_that_holds_the_state_folder(world, make, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(world.repo / "state"))
    monkeypatch.setattr("tempfile.tempdir", str(world.gates))
    assert make().top.is_relative_to(world.gates)
    monkeypatch.setattr("tempfile.tempdir", str(world.repo))
    with pytest.raises(MamError, match=r"XDG_STATE_HOME.*--in-place"):
        make("two")


def test_a_run_in_a_subfolder_works_in_that(world, snapshots):
    world.write("service/.mam/agent-sessions.yaml", "sessions: []\n")
    head = world.git("rev-parse", "HEAD")
    ours = Checkouts(repository.find(world.repo / "service"))
    checkout = ours.make("one", Source(head, None, head), Recipe())
    with ours.only_snapshot(checkout, ()):
        assert checkout.root == checkout.top / "service" and checkout.folder.is_dir()


def test_the_count_of_git_processes_does_not_grow(world, ours, snapshots, monkeypatch):
    for number in range(50):
        world.write(f"folder-{number}/file", "")
        world.git("tag", f"v{number}")
    now, started, run = snapshots.take(), [], programs.run
    monkeypatch.setattr(programs, "run", lambda argv, **k: started.append(argv) or run(argv, **k))
    ours.make("one", Source(now.head, now.branch, now.tree), Recipe())
    assert len([argv for argv in started if argv[0].endswith("git")]) == 3


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16"])
def test_included_files_are_copied_and_stay_out_of_snapshots(world, ours, tree_of, saved_as):
    world.write(".gitignore", ".env\n")
    world.commit()
    world.write(".worktreeinclude", ".env \r\n# keys\r\nkeys/*\r\n!keys/old\r\n".encode(saved_as))
    names = (".env", "keys/my [key] ", "keys/old", "notes.txt")
    for name in names:
        world.write(name, "secret\n")
    head = world.git("rev-parse", "HEAD")
    checkout = ours.make("one", Source(head, None, head), Recipe())
    assert [name for name in names if (checkout.root / name).exists()] == list(names[:2])
    assert world.git("status", "--short", cwd=checkout.root) == ""
    world.git("add", "-f", ".env", "keys", cwd=checkout.root)
    assert tree_of(checkout) == world.git("rev-parse", "HEAD^{tree}")


def test_an_included_name_may_have_accents_under_an_ascii_locale(world):
    world.write(".worktreeinclude", "café.json\n")
    world.write("café.json", "{}\n")
    world.headless_agent("creator")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0"}
    done = world.loop("--worktree", "--check", "test -f café.json", env=ascii_only)
    assert done.result["outcome"] == "approved"


def test_an_included_link_never_leads_to_a_file_of_the_users(world, make):
    world.write(".gitignore", "*.env\ntools\n")
    world.write(".worktreeinclude", ".env\ntools\n")
    (world.repo / ".env").symlink_to(world.write("shared.env", "secret\n"))
    world.write("tools/real", "")
    (world.repo / "tools/alias").symlink_to("real")
    root = make().root
    assert not (root / ".env").is_symlink() and (root / ".env").read_text() == "secret\n"
    assert os.readlink(root / "tools/alias") == "real"


def test_what_setup_makes_is_seen_by_checks_and_is_no_part_of_the_change(
    world, ours, make, tree_of
):
    def setup(checkout):
        write(checkout, "generated/api.py")
        write(checkout, "node_modules/library/index.js")
        (checkout.top / "uploads").mkdir()

    checkout = make(setup=setup)
    assert tree_of(checkout) == world.git("rev-parse", "HEAD^{tree}")
    assert ours.unsaved("one", []) == []
    before = files_of(checkout)
    with ours.only_snapshot(checkout, ()):
        assert files_of(checkout) == before
    write(checkout, "generated/by_hand.py")
    write(checkout, "uploads/new.txt")
    assert ours.unsaved("one", []) == ["generated/by_hand.py", "uploads/new.txt"]


def test_the_users_edited_tasks_join_a_checkout_of_a_commit_and_its_copies(world, ours, tree_of):
    world.write("tasks.py", "edited\n")
    head = world.git("rev-parse", "HEAD")
    source, recipe = Source(head, None, head), Recipe(tasks_folder=world.repo)
    own = ours.make("one", source, recipe)
    copies = [ours.copy("two", own, source, recipe, as_it_is) for as_it_is in (False, True, False)]
    for checkout in (own, *copies):
        assert (checkout.root / f"{checkout.variables['MAM_TASKS']}.py").read_text() == "edited\n"
        assert tree_of(checkout) == world.git("rev-parse", "HEAD^{tree}")


def test_a_failing_setup_leaves_no_checkout(world, ours, make):
    def fail(checkout):
        raise MamError("no")

    with pytest.raises(MamError):
        make(setup=fail)
    assert os.listdir(world.home / ".local/state/mam/checkouts") == []
    assert ours.records.all() == []


@pytest.mark.parametrize("ending", ["well", "with an error", "killed"])
def test_checks_see_only_the_snapshot_and_the_rest_comes_back(world, ours, make, ending):
    world.write(".gitignore", "lib/\n*.tmp\nnode_modules\n")
    checkout = make()
    plain = files_of(checkout)
    for path in ("new.py", "lib/helper.py", "a.tmp", "a.log", "out/b.tmp", "node_modules/x"):
        write(checkout, path)
    (checkout.top / "empty").mkdir()
    before = files_of(checkout)
    checks = ours.only_snapshot(checkout, ["*.log"])
    checks.__enter__()
    assert files_of(checkout) - plain == {"new.py", "node_modules", "node_modules/x"}
    write(checkout, "a.tmp", "the check's")
    write(checkout, "out/formatted.py")
    if ending == "killed":
        ours.reopen("one", Recipe())
    else:
        write(checkout, "left.tmp")
        write(checkout, ".gitignore", "*.tmp\nnew.py\n")
        checks.__exit__(*((None,) * 3 if ending == "well" else (OSError, OSError(), None)))
    assert files_of(checkout) == {*before, "out/formatted.py"}
    assert (checkout.top / "a.tmp").read_text() == "work\n"


def test_ignored_work_is_what_no_tool_made(world, ours, make):
    world.write(".gitignore", "notes/\n.env*\ndist/\n.venv\n__pycache__\n")
    world.write(".worktreeinclude", ".env*\n")
    world.write(".env", "A=1\n")
    world.write(".env.test", "A=1\n")
    checkout = make()
    tools = ("dist/app.js", "__pycache__/a.pyc", "notes/__pycache__/b.pyc", ".mam/reply.md")
    for path in ("notes/design.md", ".env", *tools):
        write(checkout, path)
    assert ours.ignored_work(checkout, ()) == ours.unsaved("one", []) == [".env", "notes/design.md"]


def test_a_scratch_checkout_may_have_the_ignored_files_that_are_small(world, ours, snapshots):
    world.write(".gitignore", ".env\ndata/\nmany/\n")
    for path in (".env", "data/small", *(f"many/{number}" for number in range(1001))):
        world.write(path, "x")
    os.truncate(world.write("data/large", ""), 17 * 2**20)
    now = snapshots.take()
    with ours.scratch(Source(now.head, None, now.tree), Recipe(), with_ignored=True) as checkout:
        with ours.only_snapshot(checkout, ()):
            extra = files_of(checkout) - {".gitignore", "app.py", "tasks.py"}
        assert extra == {".env", "data", "data/small"}
        (checkout.root / "data").chmod(0o500)
    assert not checkout.top.parent.exists()


@pytest.mark.parametrize(
    "deed",
    [
        "git add -A && git commit -m Mine && git switch -c side",
        "git switch -c side && git commit -am A && git switch - && echo b >app.py"
        " && git commit -am B && ! git merge side",
        "touch .git/index.lock",
        "rm -rf .git",
        "rm -rf .git && git init",
    ],
)
def test_head_and_files_can_be_set_whatever_the_creator_did(world, ours, make, tree_of, deed):
    world.write(".gitignore", "*.tmp\n")
    checkout = make(ignore=["*.log"])
    start, head = tree_of(checkout), world.git("rev-parse", "HEAD")
    for path in ("app.py", "new/file.py", "kept.tmp"):
        write(checkout, path)
    world.sh("sh", "-c", deed, cwd=checkout.top)
    write(checkout, "kept.log")
    before = {path: contents(checkout.top)[path] for path in files_of(checkout)}
    ours.set_head(checkout, head, "mam/one")
    git = Git(checkout.top)
    assert (git.resolve("HEAD"), git.branch(), git.operation_in_progress()) == (
        head, "mam/one", None,
    )  # fmt: skip
    assert before.items() <= contents(checkout.top).items()
    untouched = (checkout.top / "tasks.py").stat().st_mtime_ns
    ours.set_files(checkout, start)
    assert tree_of(checkout) == start
    assert files_of(checkout) == before.keys() - {"new", "new/file.py"}
    assert (checkout.top / "tasks.py").stat().st_mtime_ns == untouched


def test_a_copied_file_that_a_later_tree_tracks_is_part_of_it(world, ours, snapshots, tree_of):
    world.write(".worktreeinclude", "local.ini\n")
    world.write("local.ini", "mine\n")
    head = world.git("rev-parse", "HEAD")
    checkout = ours.make("one", Source(head, None, head), Recipe())
    tree = snapshots.take().tree
    ours.set_files(checkout, tree)
    assert tree_of(checkout) == tree


def test_unsaved_work_is_named(world, ours, make, tree_of):
    world.write("app.py", "the user's, uncommitted\n")
    checkout = make()
    assert ours.unsaved("one", []) == []
    write(checkout, "new.py")
    assert "new.py" in ours.unsaved("one", [])
    assert ours.unsaved("one", [tree_of(checkout)]) == []
    world.git("stash", "-u", cwd=checkout.top)
    assert ours.unsaved("one", []) == ["commits or stashes that only the checkout has"]
    world.sh("sh", "-c", "git stash pop && git add -A && git commit -m Mine", cwd=checkout.top)
    assert "new.py" in ours.unsaved("one", [])


def test_a_checkout_without_its_git_folder_reaches_no_other_and_is_repaired(world, ours, make):
    world.git("init", cwd=world.home)
    checkout = make()
    write(checkout, "work.txt")
    shutil.rmtree(checkout.top / ".git")
    assert Git(checkout.top).attempt("status").status != 0
    assert ours.reopen("one", Recipe()) == checkout
    assert world.git("status", "--short", "--branch", cwd=checkout.top) == "## main\n?? work.txt"


def test_a_checkout_whose_record_is_lost_is_not_overwritten(world, make):
    checkout = make()
    write(checkout, "work.txt")
    shutil.rmtree(world.repo / ".git/mam-checkouts")
    assert make() == checkout
    assert len(list(checkout.top.parents[1].glob("*/repo/work.txt"))) == 1


def test_many_made_at_once_get_the_lowest_numbers(world, ours, make):
    made = world.inv("-c", MAKE, world.git("rev-parse", "HEAD"), "live", 8, program=sys.executable)
    assert sorted(map(int, made.stdout.split())) == list(range(1, 9))
    ours.remove("run-3")
    assert int(make().variables["MAM_CHECKOUT_NUMBER"]) <= 8


def test_one_that_was_killed_half_way_is_made_again(world, ours, make):
    head = world.git("rev-parse", "HEAD")
    world.inv("-c", MAKE, head, "die", 2, program=sys.executable, code=signal.SIGKILL)
    assert ours.reopen("run-0", Recipe()) is None
    checkout = make("run-0")
    ours.remove_leftovers()
    assert list(checkout.top.parents[1].iterdir()) == [checkout.top.parent]
    assert (checkout.root / "app.py").exists()


def test_a_checkout_follows_its_repository_and_not_a_copy(world, ours, make):
    checkout = make()
    copy = Checkouts(repository.find(shutil.copytree(world.repo, world.folder / "copy")))
    assert copy.reopen("one", Recipe()) is None and copy.remove("one")
    moved = Checkouts(repository.find(world.repo.rename(world.folder / "moved")))
    assert moved.reopen("one", Recipe()).top == checkout.top
    assert world.git("log", "--format=%s", cwd=checkout.top) == "Commit"


@pytest.mark.parametrize("name", ["node_modules", "included", "ignored"])
def test_a_link_out_of_the_project_leads_to_a_copy(world, ours, make, tree_of, name):
    original = world.write("../shared/file", "the user's")
    world.write(".gitignore", f"{name}\n")
    world.write(".worktreeinclude", "included\n")
    (world.repo / name).symlink_to("../shared")
    checkout = make()
    source = Source(world.git("rev-parse", "HEAD"), None, tree_of(checkout))
    with ours.scratch(source, Recipe(), checkout, with_ignored=True) as scratch:
        tops = [scratch.top]
        if name != "ignored":
            tops += [checkout.top, ours.copy("two", checkout, source, Recipe(), False).top]
        for top in tops:
            assert (top / name / "file").read_text() == "the user's"
            (top / name / "file").write_text("changed")
    assert original.read_text() == "the user's"
    assert ours.ignored_work(checkout, ()) == (["included/file"] if name == "included" else [])


@pytest.mark.parametrize("setting", ["pushurl", "url"])
def test_a_remote_of_the_global_config_takes_no_push(world, make, setting):
    remote = str(world.folder / "remote.git")
    world.git("init", "--bare", remote)
    world.git("config", "--global", f"remote.origin.{setting}", remote)
    world.git("config", "--global", f"url.{remote}.pushInsteadOf", remote)
    world.git("push", "origin", "HEAD:refs/heads/users")
    world.sh("git", "push", "origin", "HEAD:refs/heads/agents", cwd=make().top, check=False)
    assert world.git("branch", "--format=%(refname:short)", cwd=remote) == "users"
