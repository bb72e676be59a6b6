"""Merging a change into the files of a user who keeps working, with real git."""

import contextlib
import copy
import itertools
import os
import shutil
import signal
from unittest import mock

import pytest

from mam_invoke.git import branches
from mam_invoke.git.command import Git
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.store import SnapshotStore
from mam_invoke.landing import folder_update, merges
from mam_invoke.landing.folder_update import Busy, InTheWay, Overtaken, StagedInTheWay, Step
from mam_invoke.landing.merge_back import Conflict, MergeBack, without_untracking
from mam_invoke.system import programs, renames
from tests.harness.waiting import until

LINES = "".join(f"line {number}\n" for number in range(9))
OURS = LINES.replace("line 0", "ours")
EDIT = "sed -i.old s/line.0/ours/ lines.txt; rm lines.txt.old"
EVERY_KIND = f"{EDIT}; rm -r folder; echo new > folder; rm app.py; mkdir app.py; touch app.py/new"


class Folder:
    """The user's, with a change that was made in a copy of it."""

    def __init__(self, world):
        self.world, self.top, self.warnings = world, world.repo, []
        world.write("lines.txt", LINES)
        world.write("folder/old.txt", "old\n")
        world.write(".gitignore", "*.secret\n")
        world.commit()

    def sh(self, script):
        return self.world.sh("sh", "-c", script)

    def build(self, script):
        store, other = SnapshotStore(self.top), self.world.folder / "copy"
        shutil.rmtree(other, ignore_errors=True)
        shutil.copytree(self.top, other, symlinks=True)
        start = Snapshots(store, self.top).take().tree
        self.world.sh("sh", "-c", script, cwd=other)
        self.change = Step(start, Snapshots(store, other).take().tree)
        self.head = None

    def commit(self):
        store, parent = SnapshotStore(self.top), self.sh("git rev-parse HEAD")
        tree = merges.merge(store.git(), self.change.old, parent, self.change.new).tree
        self.head = Step(parent, branches.scratch_commit(store.git(), tree, parent))
        store.publish(self.head.new)

    def prepared(self):
        snapshots = Snapshots(SnapshotStore(self.top), self.top, ["*.log"])
        change = without_untracking(snapshots.git, self.change, self.world.folder / "copy")
        return MergeBack(snapshots, "main", change, self.warnings.append)

    def merge(self):
        self.prepared().make(self.head, "run")

    def state(self):
        paths = (path for path in self.top.rglob("*") if ".git" not in path.parts)
        files = {
            path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in paths
        }
        return files, self.sh("git ls-files --stage; git for-each-ref; ls .git/*.lock || true")

    def again_and_again(self):
        """Each time from the same start."""
        saved = shutil.copytree(self.top, self.world.folder / "saved")
        for step in itertools.count():
            yield step
            shutil.rmtree(self.top)
            shutil.copytree(saved, self.top)


@pytest.fixture
def folder(world, snapshots):
    return Folder(world)


@contextlib.contextmanager
def before_step(number, action):
    """A step is a git command, or a change of a name. Gives a list that is empty if none came."""
    steps, reached = itertools.count(), []

    def counted(function):
        def step(*args, **settings):
            is_scratch = "mam-index-" in os.path.dirname(str(args[0])) or settings.get("dir_fd")
            if not is_scratch and next(steps) == number:
                reached.append(number)
                action()
            return function(*args, **settings)

        return step

    places = [(os, "rename"), (os, "replace"), (os, "rmdir"), (renames, "_at_once")]
    with contextlib.ExitStack() as stack:
        for owner, name in [*places, (os, "unlink"), (Git, "attempt")]:
            stack.enter_context(mock.patch.object(owner, name, counted(getattr(owner, name))))
        yield reached


def is_killed(function):
    """Run it in a process of its own."""
    pid = os.fork()
    if not pid:
        try:
            function()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return bool(code)


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def test_the_change_joins_the_users_edits_and_leaves_their_index_alone(folder):
    folder.sh("echo before >> lines.txt; git add lines.txt")
    folder.build(EVERY_KIND)
    folder.sh("echo during >> lines.txt; touch notes")
    index = (folder.top / ".git/index").read_bytes()
    folder.merge()
    assert folder.world.read("lines.txt") == f"{OURS}before\nduring\n"
    assert folder.sh("cat folder; ls app.py/* notes") == "new\napp.py/new\nnotes"
    assert (folder.top / ".git/index").read_bytes() == index


def test_with_a_commit_what_was_staged_stays_staged(folder):
    folder.sh("echo staged >> lines.txt; git add lines.txt; echo unstaged >> lines.txt")
    folder.build(EVERY_KIND)
    folder.commit()
    folder.merge()
    versions = [folder.sh(f"git show {name}:lines.txt") + "\n" for name in ("HEAD", "")]
    assert versions == [OURS, f"{OURS}staged\n"]
    assert folder.world.read("lines.txt") == f"{OURS}staged\nunstaged\n"
    assert folder.sh("git diff-files --name-only; git status -s") == "lines.txt\nMM lines.txt"


@pytest.mark.parametrize(
    ("theirs", "error", "named"),
    [
        ("echo mine > lines.txt", Conflict, "lines.txt"),
        ("rm lines.txt", Conflict, "lines.txt"),
        ("echo mine > a.secret", InTheWay, "a.secret"),
        ("echo mine > a.log", InTheWay, "a.log"),
        ("echo mine > folder/b.secret", InTheWay, "folder/b.secret"),
        ("git update-index --assume-unchanged app.py; echo x > app.py", InTheWay, "app.py"),
        ("echo x > lines.txt; git add .; git restore -s HEAD .", StagedInTheWay, "lines.txt"),
        ("git commit -q --allow-empty -m mine", Overtaken, "HEAD"),
        ("git switch -qc other", Busy, "is on other"),
        ("git rev-parse HEAD > .git/MERGE_HEAD", Busy, "a merge is in progress"),
        ("touch .git/refs/heads/main.lock", Busy, "cannot move main"),
    ],
)
def test_an_obstacle_leaves_everything_as_it_was(folder, theirs, error, named):
    folder.build(f"{EVERY_KIND}; touch a.secret a.log; git add -f a.secret a.log")
    folder.commit()
    folder.sh(theirs)
    before = folder.state()
    with pytest.raises(error, match=named):
        folder.merge()
    assert (folder.state(), folder_update.done(Git(folder.top), "run")) == (before, None)


def test_a_file_that_is_untracked_and_ignored_stays_with_its_latest_edit(folder):
    folder.sh("touch .env kept.secret gone.secret; git add -f .; git commit -qm more")
    untrack = "echo .env >> .gitignore; git rm -q --cached .env kept.secret"
    folder.build(f"{untrack}; git rm -q gone.secret")
    folder.commit()
    folder.sh("echo mine > .env")
    folder.merge()
    assert folder.sh("cat .env; git status -s --ignored") == "mine\n!! .env\n!! kept.secret"


def test_permissions_line_ends_and_filters_survive(folder):
    rot13 = "tr a-z n-za-m"
    folder.sh(f"git config filter.rot.clean '{rot13}'; git config filter.rot.smudge '{rot13}'")
    folder.world.write(".gitattributes", "* text=auto\n*.rot filter=rot\n*.bat eol=crlf\n")
    folder.world.write("lines.txt", LINES.replace("\n", "\r\n"))
    folder.sh("echo old > a.rot; chmod 600 a.rot; chmod 640 app.py; git add .; git commit -qm more")
    folder.build(f"{EDIT}; echo new > a.rot; chmod +x app.py; echo new > a.bat")
    folder.commit()
    folder.merge()
    contents = [folder.world.read(name) for name in ("lines.txt", "a.rot", "a.bat")]
    assert contents == [OURS.replace("\n", "\r\n"), "new\n", "new\r\n"]
    modes = [(folder.top / name).stat().st_mode & 0o777 for name in ("a.rot", "app.py")]
    assert modes == [0o600, 0o750]
    assert folder.sh("git status -s; git cat-file blob HEAD:a.rot") == "arj"


@pytest.mark.parametrize("how", ["in place", "by renaming"])
def test_an_edit_at_any_step_is_kept(folder, how):
    folder.build(EVERY_KIND)
    file = folder.top / "lines.txt"

    def save():
        draft = file if how == "in place" else folder.world.folder / "draft"
        draft.write_text(file.read_text() + "mine\n")
        draft.replace(file)

    merge = folder.prepared()
    merge.look()
    for step in folder.again_and_again():
        with before_step(step, save) as reached:
            copy.copy(merge).make()
        if not reached:
            break
        assert (file.read_text(), folder.world.read("folder")) == (f"{OURS}mine\n", "new\n"), step
    assert (step > 15, folder.warnings) == (True, [])


def test_a_kill_at_any_step_leaves_all_or_nothing(folder, monkeypatch):
    """As after a power cut: nothing is left to finish it at once."""
    monkeypatch.setattr(programs, "at_our_death", mock.MagicMock())
    folder.sh("echo staged >> lines.txt; git add lines.txt")
    folder.build(EVERY_KIND)
    folder.commit()
    merge, git = folder.prepared(), Git(folder.top)
    merge.look()
    before, done = folder.state(), []
    for step in folder.again_and_again():

        def make(step=step):
            with before_step(step, die):
                merge.make(folder.head, "run")

        if not is_killed(make):
            break
        # Meanwhile no commit of the user's can take in a half of it.
        assert (folder.top / ".git/index.lock").exists() or folder.state() in [before, *done]
        folder_update.heal(git, folder.warnings.append)
        if folder_update.done(git, "run"):
            done.append(folder.state())
        else:
            assert folder.state() == before, step
    assert len(done) > 8 and all(state == folder.state() for state in done)
    assert (folder.sh("git status -s"), folder.warnings) == ("M  lines.txt", [])


def test_what_was_cut_short_is_undone_if_the_user_has_come_in_between(folder, monkeypatch):
    folder.build(EVERY_KIND)
    folder.commit()
    folder.sh("echo mine >> lines.txt")
    expected = folder.state()
    folder.sh("git checkout -q lines.txt")
    with monkeypatch.context() as patch:
        patch.setattr(programs, "at_our_death", mock.MagicMock())
        patch.setattr(renames, "exchange", die)
        assert is_killed(folder.merge)
    assert folder.world.read("folder") == "new\n"
    folder.sh("echo mine >> lines.txt")
    folder_update.heal(Git(folder.top), folder.warnings.append)
    assert (folder.state(), folder_update.done(Git(folder.top), "run")) == (expected, None)


def test_a_killed_merge_is_finished_at_once(folder, monkeypatch):
    folder.build(EVERY_KIND)
    folder.commit()
    monkeypatch.setattr(renames, "exchange", die)
    assert is_killed(folder.merge)
    until(lambda: not (folder.top / ".git/index.lock").exists())
    assert folder.sh("git status -s; git rev-parse HEAD") == folder.head.new


def test_a_file_system_that_cannot_exchange_files(folder, monkeypatch):
    monkeypatch.setattr(renames, "_at_once", lambda *_: False)
    folder.build(EVERY_KIND)
    folder.commit()
    folder.merge()
    assert (folder.world.read("lines.txt"), folder.sh("git status -s")) == (OURS, "")


def test_the_number_of_git_processes_is_fixed(folder):
    counts = []
    for size in (2, 60):
        each = f"for n in $(seq {size}); do"
        folder.sh(f"mkdir {size}; {each} seq $n 99 > {size}/a$n; echo $n > {size}/b$n; done")
        folder.world.commit()
        folder.build(f"cd {size}; {each} echo x >> a$n; rm b$n; touch c$n; done")
        folder.commit()
        folder.sh(f"cd {size}; {each} (echo y; seq $n 99) > a$n; done; git add .")
        with mock.patch.object(programs, "run", wraps=programs.run) as run:
            folder.merge()
        counts.append(run.call_count)
    assert counts[0] == counts[1]
