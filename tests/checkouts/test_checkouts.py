import shutil

from mam_invoke.checkouts.checkouts import Checkouts, Recipe, Source
from mam_invoke.git.command import Git
from mam_invoke.git.repository import find
from mam_invoke.git.snapshots import Snapshots


def test_smoke(world, snapshots):
    (world.repo / ".gitignore").write_text("*.tmp\n")
    (world.repo / "a.txt").write_text("a")
    now = snapshots.take()
    checkouts = Checkouts(find(world.repo))
    recipe = Recipe(setup=lambda c: (c.root / "made [1]").write_text("x"))
    c = checkouts.make("run", Source(now.head, now.branch, now.tree), recipe)
    own = Snapshots(snapshots.store, c.top)
    assert own.take().tree == now.tree
    assert checkouts.unsaved("run", ()) == []
    (c.top / "x.tmp").write_text("x")
    (c.top / "b").write_text("x")
    with checkouts.only_snapshot(c, ()):
        assert not (c.top / "x.tmp").exists() and (c.top / "made [1]").exists()
        (c.top / "y.tmp").write_text("x")
    assert checkouts.unsaved("run", ()) == [".gitignore", "a.txt", "b", "x.tmp"]
    checkouts.set_files(c, now.tree)
    checkouts.set_head(c, now.head, "mam/x")
    assert own.take().tree == now.tree and Git(c.top).branch() == "mam/x"
    shutil.rmtree(c.top / ".git")
    assert checkouts.reopen("run", recipe) == c
    assert own.take().tree == now.tree
    with checkouts.scratch(Source(now.head, None, now.tree), recipe, c, True) as s:
        assert (s.top / "a.txt").exists()
    assert checkouts.remove("run") and not c.top.parent.exists()
