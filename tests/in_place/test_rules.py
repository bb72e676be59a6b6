"""The rules about whole files, with real git and no engine."""

import os

import pytest

from mam_invoke.git.workspace import Workspace
from mam_invoke.in_place import leftovers
from mam_invoke.in_place.folder import Folder
from mam_invoke.in_place.records import FolderRecords, Hands

APP = "".join(f"line {number}\n" for number in range(9))
MINE = APP.replace("line 1\n", "my edit\n")


@pytest.fixture
def workspace(world, snapshots):
    world.write("app.py", APP)
    world.write(".gitignore", "lib/\n")
    world.commit()
    return Workspace(snapshots)


def split(workspace):
    records = FolderRecords(workspace)
    found = leftovers.split(workspace, records.ledger(), workspace.take())
    leftovers.note_ended(records, found)
    return found


def run(world, workspace, command, name="run"):
    """One whose creator has run the command."""
    Folder.begin(workspace, name, workspace.take(), split(workspace))
    folder = Folder.recall(workspace, name)
    world.sh("sh", "-c", command)
    folder.look(workspace.take())
    return folder


@pytest.mark.parametrize(
    ("mine", "then", "is_lost"),
    [
        (MINE, APP, True),
        (MINE, APP + "more\n", True),
        (MINE, APP.replace("line 1", "other"), True),
        (MINE + "last\n", MINE, True),
        (APP.replace("line 1\n", ""), APP + "more\n", True),
        (APP.replace("line 1\nline 2\n", "line 2\nline 1\n"), APP + "more\n", True),
        (APP.replace("line 1", "  line 1"), APP + "more\n", True),
        ("\0binary", "\0other", True),
        (MINE, MINE.replace("line 2", "next to it"), False),
        (MINE, APP + "    my edit\n", False),
        (MINE, MINE.replace("\n", "\r\n"), False),
        (APP.replace("line 1\n", ""), APP.replace("line 1\n", "") + "more\n", False),
    ],
)
def test_whether_git_still_finds_the_users_edit(world, workspace, mine, then, is_lost):
    world.write("app.py", mine)
    world.write("../then", then)
    folder = run(world, workspace, "cp ../then app.py")
    assert folder.harm().undone == ["app.py"] * is_lost


def test_each_file_is_judged_by_its_own_diff_whatever_its_name(world, workspace):
    odd = ["new\nline", 'quo"te', os.fsdecode(b"latin-\xe9") if os.uname()[0] == "Linux" else "é"]
    for name in odd:
        world.write(name, f"diff --git a b\nindex 1..2\n@@ {len(name)}\n")
    folder = run(
        world, workspace, 'for f in new* lat*; do echo more >> "$f"; done; echo x > \'quo"te\''
    )
    folder.save()
    assert Folder.recall(workspace, "run").record.lost == {'quo"te'}


def test_a_draft_that_is_reworked_is_not_lost_but_keeps_its_copy(world, workspace):
    world.write("draft.py", "def add(a, b):\n    pass\n")
    folder = run(world, workspace, "printf 'def add(a, b):\\n    return a + b\\n' > draft.py")
    assert (folder.harm().undone, folder.record.reworked) == ([], {"draft.py"})


def test_what_others_change_is_the_users_unless_the_run_has_changed_that_file(world, workspace):
    folder = run(world, workspace, "echo built > work.txt")
    folder.record.hands = Hands.OTHERS
    world.sh("sh", "-c", "echo more >> work.txt; echo mine >> app.py")
    assert folder.look(workspace.take()) == folder.record.user_files == {"app.py"}
    folder.record.hands = Hands.CREATOR
    world.git("checkout", "app.py")
    folder.look(workspace.take())
    assert folder.harm().undone == ["app.py"]


def test_a_new_file_is_taken_in_once_its_folder_is_no_longer_ignored(world, workspace):
    world.write("lib/private.py", "mine\n")
    folder = run(
        world, workspace, "echo new > lib/new.py; : > .gitignore; git add -A; git commit -qm All"
    )
    assert folder.entry().paths == {".gitignore", "lib/new.py"}
    assert folder.harm().withheld == ["lib/private.py"]


BUG = "sed 's/line 1/bug/; s/line 4/import os/' app.py > t; mv t app.py"
PULL = "git stash -q; echo upstream >> app.py; git commit -qam Up; git stash pop -q"
PART = (
    "cp app.py ../all; sed 's/bug/line 1/' ../all > app.py; git commit -qam Part; cp ../all app.py"
)


@pytest.mark.parametrize(
    ("steps", "is_left", "is_doubtful"),
    [
        (["true"], True, False),
        (["echo mine >> app.py"], True, True),
        (["git checkout -q ."], False, False),
        (["git checkout -q .", "echo mine >> app.py"], False, False),
        (["git stash -q", "git stash pop -q"], True, False),
        (["git commit -qam Mine; echo mine >> app.py"], False, False),
        (["echo fixed > app.py; git commit -qam Mine; echo mine >> app.py"], False, False),
        ([PULL], True, True),
        ([PART], True, False),
    ],
)
def test_how_long_a_change_is_left_over(world, workspace, steps, is_left, is_doubtful):
    """A run starts after each step."""
    folder = run(world, workspace, BUG)
    folder.close(folder.entry())
    for step in steps:
        world.sh("sh", "-c", step)
        found = split(workspace)
    assert (bool(found.paths), bool(found.doubtful)) == (is_left, is_doubtful)
    if is_left:
        assert workspace.changed("HEAD", found.base) == set()


def test_a_chain_of_unapproved_runs_joins_whole(world, workspace):
    for name in "ab":
        folder = run(world, workspace, f"echo {name} >> app.py; touch {name}.py", name)
        folder.close(folder.entry())
    found = split(workspace)
    assert (found.paths, found.doubtful) == ({"app.py", "a.py", "b.py"}, set())
    assert workspace.changed("HEAD", found.base) == set()
