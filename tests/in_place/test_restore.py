"""`mam.restore` brings any snapshot back, and loses nothing in doing so."""

import shlex
import shutil
from pathlib import Path

import pytest

from mam_invoke.git import restoring
from mam_invoke.git.workspace import Workspace
from mam_invoke.system.errors import MamError
from tests.engine.busy_checkout import APP, MINE, does
from tests.harness.world import PASS, failing


@pytest.fixture
def finished(world):
    """Two rounds, on top of the user's own uncommitted work."""
    world.write("app.py", "the user's edit\n")
    world.git("add", "app.py")
    world.agent("creator")
    world.agent("reviewer", review=[failing("Wrong."), PASS])
    return world.loop("--ignore", "scratch").result["run"]


def test_the_start_and_any_round_come_back_and_it_can_be_undone(world, finished):
    world.write("later.txt", "written after the run\n")
    world.write("scratch/mine", "left out by the run's own option\n")
    index = (world.repo / ".git/index").read_bytes()
    undo = world.inv("mam.restore", "--to", "start").stdout.split("Undo it: inv ")[1]
    assert not (world.repo / "work.txt").exists() and not (world.repo / "later.txt").exists()
    assert world.read("app.py") == "the user's edit\n"
    assert (world.repo / "scratch/mine").exists()
    world.inv("mam.restore", "--run", finished[-4:], "--to", "1")
    assert world.read("work.txt") == "built\n"
    world.inv(*shlex.split(undo))
    assert world.read("work.txt") == "built\nfixed\n"
    assert world.read("later.txt") == "written after the run\n"
    assert (world.repo / ".git/index").read_bytes() == index


def test_listing_a_dry_run_and_a_mistake_change_nothing(world, finished):
    refs = world.git("for-each-ref")
    rows = world.inv("mam.restore").stdout.splitlines()[1:-1]
    assert [row.split()[0] for row in rows] == ["start", "round-1", "round-2"]
    assert rows[1].endswith("differs in work.txt") and rows[2].endswith("as the files are now")
    assert "To delete: work.txt" in world.inv("--dry", "mam.restore", "--to", "start").stdout
    assert "Nothing to restore" in world.inv("mam.restore", "--to", "Round 2").stdout
    assert "start, round-1, round-2" in world.inv("mam.restore", "--to", "3", code=1).stderr
    assert finished in world.inv("mam.restore", "--run", "nope", "--to", "1", code=1).stderr
    assert (world.read("work.txt"), world.git("for-each-ref")) == ("built\nfixed\n", refs)


def test_work_comes_back_after_git_clean_took_the_run_with_it(world, finished):
    world.git("clean", "-fdxq")
    world.git("gc", "-q", "--prune=now")
    done = world.inv("restore", "--to", "round-2", program="mam")
    assert world.read("work.txt") == "built\nfixed\n"
    assert f"Undo it: mam restore --run {finished} --to undo-1" in done.stdout


@pytest.mark.parametrize("flags", [[], ["--worktree"]])
def test_a_round_from_a_checkout_is_merged_into_the_users_files_or_not_at_all(world, flags):
    world.write("app.py", APP)
    world.commit()
    world.write("notes.txt", "my notes\n")
    world.headless_agent("creator", build=does("echo built >> app.py; echo built > work.txt"))
    world.headless_agent("reviewer", review=[failing("Wrong.")])
    world.loop(*flags, "--max-loop", 1, "--max-rebut", 0, code=2)
    shutil.rmtree(world.repo / ".mam")
    world.write("app.py", APP + "mine\n")
    assert "conflict" in world.inv("mam.restore", "--to", 1, code=1).stderr
    assert world.git("status", "--porcelain") == " M app.py\n?? notes.txt"
    world.write("app.py", MINE)
    assert "differs in app.py, work.txt" in world.inv("mam.restore").stdout.split("round-1")[1]
    world.inv("mam.restore", "--to", 1)
    assert (world.read("app.py"), world.read("notes.txt")) == (MINE + "built\n", "my notes\n")
    world.inv("mam.restore", "--to", "undo-1")
    assert world.read("app.py") == MINE and not (world.repo / "work.txt").exists()


@pytest.mark.parametrize("merge", [[], ["--merge"]])
def test_what_a_creator_overwrote_from_its_checkout_comes_back(world, merge):
    world.write("app.py", MINE)
    path = shlex.quote(str(world.repo / "app.py"))
    world.headless_agent("creator", build=does(f"echo other > {path}; echo built > work.txt"))
    world.loop("--worktree")
    world.inv("mam.restore", "--to", "start", *merge)
    assert world.read("app.py") == MINE


def test_with_no_snapshots_it_says_so(world):
    assert "no snapshots" in world.inv("mam.restore", "--to", "start", code=1).stderr
    shutil.rmtree(world.repo / ".git")
    assert "not in git" in world.inv("mam.restore", code=1).stderr


def test_a_file_that_has_become_ignored_goes_into_the_undo(world, snapshots):
    world.write("notes.txt", "old\n")
    first = snapshots.take().tree
    world.write(".gitignore", "notes.txt\n")
    world.write("notes.txt", "new\n")
    steps = restoring.prepare(Workspace(snapshots), first)
    restoring.carry_out(snapshots.git, steps)
    assert world.read("notes.txt") == "old\n"
    restoring.carry_out(snapshots.git, restoring.prepare(Workspace(snapshots), steps.present))
    assert world.read("notes.txt") == "new\n"


def test_a_file_that_the_snapshot_ignored_is_not_deleted(world, snapshots):
    world.write(".gitignore", ".env\n:odd\ndata/\n")
    for name in (".env", ":odd", "data/set"):
        world.write(name, "precious\n")
    first = snapshots.take().tree
    world.write(".gitignore", "")
    world.write("new.txt", "")
    steps = restoring.prepare(Workspace(snapshots), first)
    assert (steps.removed, steps.spared) == (["new.txt"], [".env", ":odd", "data/set"])


@pytest.mark.parametrize(
    ("stored", "in_the_way"), [("out", "out/run.log"), ("out.log/x", "out.log")]
)
def test_it_refuses_to_bury_what_no_snapshot_holds(world, snapshots, stored, in_the_way):
    world.write(stored, "x")
    world.commit()
    first = snapshots.take().tree
    world.git("rm", "-q", stored)
    world.write(in_the_way, "precious\n")
    with pytest.raises(MamError, match=f"would delete {in_the_way}, which no snapshot holds"):
        restoring.prepare(Workspace(snapshots), first)


def test_only_the_named_paths_come_back(world, finished):
    world.write("app.py", "later\n")
    world.write("sub/new, file.txt", "later\n")
    world.inv("mam.restore", "--to", "start", "--path", "../app.py", cwd=world.repo / "sub")
    assert (world.read("app.py"), world.read("work.txt")) == ("the user's edit\n", "built\nfixed\n")
    world.inv("mam.restore", "--to", "1", "--path", "sub/", "--path", world.repo / "work.txt")
    assert world.read("work.txt") == "built\n" and not (world.repo / "sub").exists()
    assert (
        "'typo' names no file" in world.inv("mam.restore", "--to=1", "--path=typo", code=1).stderr
    )
    assert "--to start" in world.inv("mam.restore", "--path", "app.py", code=1).stderr


def test_permissions_and_what_a_filter_strips_survive_a_restore_and_its_undo(world):
    world.git("config", "filter.strip.clean", "sed /^output/d")
    world.write(".gitattributes", "*.ipynb filter=strip\n")
    world.write("book.ipynb", "cell\noutput 1\n")
    world.commit()
    key = world.write("key", "mine\n")
    key.chmod(0o600)
    change = "printf 'cell 2\\noutput 2\\n' > book.ipynb; echo more >> key"
    world.headless_agent("creator", build=[[["sh", change], ["reply", "Done."]]])
    world.loop("--in-place")
    for label, book in (("start", "cell\noutput 1\n"), ("undo-1", "cell 2\noutput 2\n")):
        world.inv("mam.restore", "--to", label)
        assert (world.read("book.ipynb"), key.stat().st_mode & 0o777) == (book, 0o600)
    world.write("book.ipynb", "cell 3\noutput 3\n")
    key.write_text("other\n")
    first_line = world.inv("mam.restore", "--to", "1").stdout.split("\n")[0]
    assert "without what its filter takes out: book.ipynb" in first_line
    assert key.stat().st_mode & 0o777 == 0o600


def test_what_git_does_not_keep_is_spared_or_told(world, snapshots):
    world.git("config", "core.fileMode", "false")
    world.write(".gitattributes", "* text=auto\n*.bat eol=crlf\n")
    for name in ("a.txt", "b.bat"):
        world.write(name, "one\r\n", executable=True)
    first = snapshots.take().tree
    for name in ("a.txt", "b.bat", "private/new"):
        world.write(name, "two\r\n")
    (world.repo / "private").chmod(0o700)
    steps = restoring.prepare(Workspace(snapshots), first)
    assert steps.losing_crlf == ["a.txt"]
    restoring.carry_out(snapshots.git, steps)
    modes = [(world.repo / name).stat().st_mode & 0o777 for name in ("a.txt", "private")]
    assert (world.read("b.bat"), modes) == ("one\r\n", [0o755, 0o700])


def test_content_that_a_filter_has_lost_is_refused_beforehand_and_undone_without_it(world):
    store = world.folder / "large-files"
    store.mkdir()
    clean = f'cat > {store}/new; id=$(cksum < {store}/new); mv {store}/new "{store}/$id"; echo $id'
    for key, value in ("clean", clean), ("smudge", f'cat "{store}/$(cat)"'), ("required", "true"):
        world.git("config", f"filter.lfs.{key}", value)
    world.write(".gitattributes", "*.bin filter=lfs\n")
    world.write("data.bin", "first\n")
    world.commit()
    world.headless_agent("creator", build=[[["write", "data.bin", "second\n"], ["reply", "Done."]]])
    world.loop()
    world.inv("mam.restore", "--to", "start")
    (pruned,) = (file for file in store.iterdir() if file.read_text() == "second\n")
    pruned.unlink()
    assert "cannot give back data.bin" in world.inv("mam.restore", "--to", "1", code=1).stderr
    assert world.read("data.bin") == "first\n"
    world.inv("mam.restore", "--to", "undo-1")
    assert world.read("data.bin") == "second\n"


def test_a_rename_in_case_alone_is_undone_where_case_is_ignored(world, snapshots, monkeypatch):
    world.write("a.tsx", "content\n")
    world.commit()
    first = snapshots.take().tree
    world.git("mv", "a.tsx", "A.tsx")
    is_file = Path.is_file
    monkeypatch.setattr(
        Path, "is_file", lambda path: is_file(path) or is_file(path.with_name("A.tsx"))
    )
    steps = restoring.prepare(Workspace(snapshots), first)
    assert (steps.removed, steps.written) == (["A.tsx"], ["a.tsx"])
    restoring.carry_out(snapshots.git, steps)
    assert [path.name for path in world.repo.glob("*.tsx")] == ["a.tsx"]
