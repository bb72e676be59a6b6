"""A snapshot holds the files as they are, in any kind of checkout, and disturbs nothing."""

import os
import shutil
import sys

import pytest

from mam_invoke.git import restoring
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.git.workspace import Workspace
from mam_invoke.system import limits

ODD_NAMES = [
    "with space.txt", "-dash", ":(top)magic", "star*[x]?", 'quo"te\\', "new\nline", "tab\t",
    "리뷰 🙂.md", "# branch.oid x", "\x1b[31mred",
    *([os.fsdecode(b"latin-\xe9")] if sys.platform == "linux" else []),
]  # fmt: skip
UNUSUAL_CONFIG = [
    {"diff.external": "false", "color.ui": "always", "diff.noprefix": "true"},
    {"status.showUntrackedFiles": "no", "status.showStash": "true", "status.renames": "copies"},
    {"core.splitIndex": "true", "core.untrackedCache": "true"},
    {"index.version": "4", "core.logAllRefUpdates": "always"},
    {"core.autocrlf": "input", "core.safecrlf": "true"},
    {"core.ignoreStat": "true"},
    {"core.trustctime": "false", "core.checkStat": "minimal"},
    {"core.fsmonitor": "/no/such/monitor", "submodule.recurse": "true"},
]


def changed(snapshots, old):
    return {c.path: c.status for c in snapshots.changes(old.tree, snapshots.take().tree)}


def go_back(snapshots, snapshot):
    restoring.carry_out(snapshots.git, restoring.prepare(Workspace(snapshots), snapshot.tree))


def add_submodule(world):
    world.git("clone", "-q", ".", "../library")
    world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "lib")
    world.git("config", "-f", ".gitmodules", "submodule.lib.ignore", "all")
    world.commit()


def test_the_index_head_and_stash_stay_untouched(world, snapshots):
    world.write("app.py", "stashed\n")
    world.git("stash", "-q")
    world.write("app.py", "staged\n")
    world.git("add", "app.py")
    world.write("app.py", "on disk\n")
    world.write("new.txt", "new\n")
    index, log = (world.repo / ".git/index").read_bytes(), world.git("log", "--all")
    tree = snapshots.take().tree
    snapshots.store.keep("run", "start", tree)
    assert (world.repo / ".git/index").read_bytes() == index
    assert world.git("log", "--all") == log
    world.git("gc", "-q", "--prune=now")
    assert snapshots.git("show", f"{tree}:app.py") == "on disk"
    assert snapshots.git("show", f"{tree}:new.txt") == "new"


def test_what_is_left_out(world, snapshots):
    world.write(".gitignore", "build/\nforced.o\n")
    for name in ("tracked.log", "forced.o", ".mam/agent-sessions.yaml"):
        world.write(name, "1")
        world.git("add", "-f", name)
    first = snapshots.take()
    for name in ("tracked.log", "forced.o", ".mam/agent-sessions.yaml", "build/x", "sub/a.log"):
        world.write(name, "22")
    world.write("sub/.mam/runs/x", "22")
    assert changed(snapshots, first) == {"tracked.log": "M", "forced.o": "M"}
    assert ".mam" not in snapshots.git("ls-tree", "-r", snapshots.take().tree)


@pytest.mark.parametrize(
    ("pattern", "kept"),
    [
        ("out", ["a/b.tmp", "b.tmp"]),
        ("out/", ["a/b.tmp", "b.tmp"]),
        ("/out", ["a/b.tmp", "a/out/x", "b.tmp"]),
        ("*.tmp", ["a/out/x", "out/x"]),
        ("a/*.tmp", ["a/out/x", "b.tmp", "out/x"]),
    ],
)
def test_ignore_patterns(world, snapshots, pattern, kept):
    ours = Snapshots(snapshots.store, world.repo, [pattern])
    first = ours.take()
    for name in ("a/b.tmp", "a/out/x", "b.tmp", "out/x"):
        world.write(name, "x")
    assert sorted(changed(ours, first)) == kept


def test_odd_names_binary_files_links_and_modes_come_back_exactly(world, snapshots):
    empty = snapshots.take()
    contents = {name: bytes(range(256)) + os.fsencode(name) for name in ODD_NAMES}
    for name, content in contents.items():
        world.write(name, content)
    world.write("bin/run", "#!/bin/sh\n", executable=True)
    (world.repo / "link").symlink_to("nowhere")
    full = snapshots.take()
    assert changed(snapshots, empty) == dict.fromkeys([*contents, "bin/run", "link"], "A")
    assert "Binary files" in snapshots.diff(empty.tree, full.tree)
    go_back(snapshots, empty)
    assert sorted(os.listdir(world.repo)) == [".git", "app.py", "tasks.py"]
    go_back(snapshots, full)
    assert {name: (world.repo / name).read_bytes() for name in contents} == contents
    assert os.access(world.repo / "bin/run", os.X_OK)
    assert os.readlink(world.repo / "link") == "nowhere"


@pytest.mark.parametrize("config", UNUSUAL_CONFIG, ids=lambda config: next(iter(config)))
def test_unusual_git_config(world, snapshots, config):
    for key, value in config.items():
        world.git("config", key, value)
    for hook in ("post-index-change", "reference-transaction"):
        world.write(f"../hooks/{hook}", "#!/bin/sh\ntouch hooked; exit 1\n", executable=True)
    edited = world.write("edited.txt", "before\n")
    world.write("deleted.txt", "here\n")
    world.commit()
    world.git("config", "core.hooksPath", "../hooks")
    first = snapshots.take()
    snapshots.store.keep("run", "start", first.tree)
    edited.write_text("behind\n")  # of the same size, and likely in the same second
    (world.repo / "deleted.txt").unlink()
    world.write("new.txt", "mixed\r\nends\n")
    assert changed(snapshots, first) == {"edited.txt": "M", "deleted.txt": "D", "new.txt": "A"}
    assert "+++ b/edited.txt\n@@ -1 +1 @@\n-before\n+behind\n" in snapshots.diff(
        first.tree, snapshots.take().tree
    )
    assert snapshots.hidden_from_git() == []
    go_back(snapshots, first)
    assert (world.read("edited.txt"), changed(snapshots, first)) == ("before\n", {})


def test_the_variables_of_a_git_hook_do_not_mislead_it(world, snapshots, monkeypatch):
    first = snapshots.take()
    monkeypatch.setenv("GIT_DIR", str(world.folder / "elsewhere"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(world.folder / "other-index"))
    world.write("app.py", "edited\n")
    assert changed(Snapshots(SnapshotStore(world.repo), world.repo), first) == {"app.py": "M"}


def test_a_file_and_a_folder_change_places(world, snapshots):
    for name in ("was-file", "was-folder/x", "now-link/x", "other/x"):
        world.write(name, name)
    world.commit()
    first = snapshots.take()
    (world.repo / "was-file").unlink()
    shutil.rmtree(world.repo / "was-folder")
    shutil.rmtree(world.repo / "now-link")
    world.write("was-file/x", "inside")
    world.write("was-folder", "flat")
    (world.repo / "now-link").symlink_to("other")
    second = snapshots.take()
    go_back(snapshots, first)
    assert world.git("status", "--porcelain") == ""
    go_back(snapshots, second)
    assert (world.read("was-file/x"), world.read("was-folder")) == ("inside", "flat")
    assert world.read("now-link/x") == "other/x"


def test_during_a_merge_conflict(world, snapshots):
    world.git("switch", "-q", "-c", "other")
    world.write("app.py", "theirs\n")
    world.commit()
    world.git("switch", "-q", "main")
    world.write("app.py", "ours\n")
    world.commit()
    world.git("merge", "other", check=False)
    assert "<<<<<<<" in snapshots.git("show", f"{snapshots.take().tree}:app.py")
    assert world.git("status", "--porcelain") == "UU app.py"


def test_files_outside_a_sparse_checkout_do_not_look_deleted(world, snapshots):
    world.write("in/a", "a")
    world.write("out/b", "b")
    world.commit()
    first = snapshots.take()
    world.git("sparse-checkout", "set", "--cone", "--sparse-index", "in")
    world.write("in/a", "edited")
    assert changed(snapshots, first) == {"in/a": "M"}
    assert snapshots.hidden_from_git() == []
    go_back(snapshots, first)
    assert (world.read("in/a"), (world.repo / "out").exists()) == ("a", False)


def test_a_nested_repo_hides_only_itself_and_is_named(world, snapshots):
    first = snapshots.take()
    world.git("init", "-q", "nested")
    world.write("nested/inner.txt", "x")
    world.write("outer.txt", "x")
    assert changed(snapshots, first) == {"outer.txt": "A"}
    (spot,) = snapshots.take().blind_spots
    assert "nested git repositories" in spot and spot.endswith("nested/")
    go_back(snapshots, first)
    assert world.read("nested/inner.txt") == "x"


def test_a_submodule_counts_by_its_commit_and_its_edits_are_named(world, snapshots):
    add_submodule(world)
    first = snapshots.take()
    world.write("lib/app.py", "edited\n")
    assert changed(snapshots, first) == {}
    (spot,) = snapshots.take().blind_spots
    assert "submodules" in spot and spot.endswith("lib")
    world.git("commit", "-qam", "Edit", cwd=world.repo / "lib")
    assert changed(snapshots, first) == {"lib": "M"}
    assert restoring.prepare(Workspace(snapshots), first.tree)[2:5] == ([], [], ["lib"])


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_a_hidden_edit_is_named_and_survives_in_the_undo(world, snapshots, mark):
    first = snapshots.take()
    world.write("app.py", "committed\n")
    world.commit()
    world.git("update-index", mark, "app.py")
    world.write("app.py", "hidden\n")
    (spot,) = snapshots.hidden_from_git()
    assert spot.endswith("app.py")
    assert (
        snapshots.git(
            "show", f"{restoring.prepare(Workspace(snapshots), first.tree).present}:app.py"
        )
        == "hidden"
    )


def test_a_huge_file_is_warned_of_before_it_is_stored(world, snapshots, monkeypatch):
    monkeypatch.setattr(limits, "HUGE_FILE_BYTES", limits.MIB)
    blob = world.git("hash-object", world.write("data.bin", bytes(limits.MIB + 1)))
    world.write("ignored.log", bytes(limits.MIB + 1))
    warnings = []

    def warn(text):
        warnings.append((text, snapshots.git.attempt("cat-file", "-t", blob).text))

    Snapshots(snapshots.store, world.repo, ["*.log"], warn).take()
    ((text, stored_by_then),) = warnings
    assert "data.bin is over 1 MiB" in text
    assert (stored_by_then, snapshots.git("cat-file", "-t", blob)) == ("", "blob")


@pytest.mark.parametrize(("attributes", "encoding"), [("*.sql -diff", "utf-8"), ("", "utf-16")])
def test_text_that_git_calls_binary_is_in_the_diff(world, snapshots, attributes, encoding):
    world.write(".gitattributes", attributes)
    world.write("a and b.sql", "select 1;\n".encode(encoding))
    first = snapshots.take()
    world.write("a and b.sql", "select 1;\ndrop table users;\n".encode(encoding))
    world.write("new é.sql", "select 2;".encode(encoding))
    world.write("logo.png", b"\x89PNG\0\0\xff")
    patch = snapshots.diff(first.tree, snapshots.take().tree)
    assert "+++ b/a and b.sql\n@@ -1 +1,2 @@\n select 1;\n+drop table users;\n" in patch
    assert "\n+select 2;\n" in patch
    assert patch.count("Binary files") == 1


def test_a_run_sees_every_edit_however_like_the_last_it_is(world, snapshots):
    file = world.write("app.py", "first\n")
    with snapshots.store.in_use():
        trees = [snapshots.take().tree]
        assert snapshots.take().tree == trees[0]
        before = file.stat()
        file.write_text("other\n")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        trees.append(snapshots.take().tree)
        file.chmod(0o755)
        trees.append(snapshots.take().tree)
        trees.append(snapshots.take(withheld={"app.py"}).tree)
        world.git("rm", "-q", "tasks.py")
        trees.append(snapshots.take().tree)
    assert len(set(trees)) == 5
    assert snapshots.git("show", f"{trees[-1]}:app.py") == "other"


def test_a_tree_that_was_freed_is_written_again(world, snapshots):
    world.write("app.py", "edited\n")
    with snapshots.store.in_use():
        tree = snapshots.take().tree
    snapshots.store.forget([])
    with snapshots.store.in_use():
        assert snapshots.take().tree == tree
    assert snapshots.git("show", f"{tree}:app.py") == "edited"
