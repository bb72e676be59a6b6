"""In the user's folder, what git ignored at the start is never sent or committed."""

import pytest

from tests.engine.busy_checkout import SECRET, WORK, in_place, team


@pytest.mark.parametrize("command", ["echo lib/ > .gitignore", "git add -f .env"])
def test_an_ignored_file_is_never_sent_or_committed(busy, snapshots, command):
    _, reviewer = team(busy, f"{command}; {WORK}")
    result = in_place(busy, "--commit").result
    assert any("does not ignore .env" in warning for warning in result["warnings"])
    busy.inv("mam.review", "--reviewer", "reviewer")
    assert not any("hunter2" in request for request in reviewer.requests("review"))
    store = snapshots.store
    trees = [tree for run in store.runs() for tree in store.kept(run).values()]
    assert snapshots.git.attempt("grep", "hunter2", "HEAD", *trees).status == 1
    busy.inv("mam.restore", "--run", result["run"], "--to", "start")
    assert busy.read(".env") == SECRET


def test_left_out_files_that_the_creator_made_are_named_and_caches_are_not(busy):
    busy.write("lib/old.py", "mine\n")
    caches = "mkdir -p node_modules/x lib/__pycache__; touch node_modules/x/a lib/__pycache__/b"
    _, reviewer = team(busy, f"{WORK}; echo 1 > lib/new.py; echo 2 >> lib/old.py; {caches}")
    (warning,) = in_place(busy, "--check", "echo 3 > lib/generated.py").result["warnings"]
    assert "made or edited lib/new.py, lib/old.py, which" in warning
    assert "lib/new.py, lib/old.py" in reviewer.requests("review")[0]


def test_what_has_no_copy_is_said_to_have_none(busy):
    busy.write("node_modules/x/index.js", "installed\n")
    team(busy, f"rm -r node_modules; {WORK}")
    (warning,) = in_place(busy).result["warnings"]
    assert "node_modules/" in warning and "no copy" in warning


def test_protect_sees_ignored_files(busy):
    team(busy, "echo MORE=1 >> .env")
    assert ".env" in in_place(busy, "--protect", ".env", "--max-loop", 1, code=2).result["reason"]
