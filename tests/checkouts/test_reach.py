"""What a creator in a checkout cannot reach, and what the user's tools cannot, in whole runs."""

from pathlib import Path

import pytest

from tests.harness.world import failing


def creator_that_runs(world, command):
    steps = [["sh", command], ["write", "work.txt", "built\n"], ["reply", "Done."]]
    return world.headless_agent("creator", build=[steps])


def test_the_users_stash_is_out_of_reach(world):
    world.write("app.py", "stashed\n")
    world.git("stash")
    stash = world.git("rev-parse", "stash")
    creator_that_runs(world, "git stash; git stash pop; true")
    assert world.loop("--land", "--check", "true").result["outcome"] == "approved"
    assert (world.git("rev-parse", "stash"), world.read("app.py")) == (stash, "print('hello')\n")


def test_an_ignored_file_that_the_task_asked_for_is_kept(world):
    world.write(".gitignore", "notes/\n")
    world.commit()
    creator_that_runs(world, "mkdir notes && echo Design > notes/design.md")
    done = world.loop("--worktree", "--cleanup", "--check", "true")
    world.inv("mam.runs", "--prune", "--keep", 0)
    assert "notes/design.md" in done.stderr
    assert Path(done.result["worktree"], "notes/design.md").read_text() == "Design\n"


def test_what_the_creator_overwrites_by_its_full_path_can_be_restored(world):
    world.write("app.py", "my edit\n")
    creator_that_runs(world, f"echo lost > {world.repo}/app.py")
    world.loop("--worktree", "--check", "true")
    world.inv("mam.restore", "--to", "start")
    assert world.read("app.py") == "my edit\n"


def test_a_rejected_run_leaves_nothing_for_the_users_test_runner_to_find(world):
    world.write("app.test.js", "")
    world.commit()
    world.headless_agent("creator")
    world.headless_agent("reviewer", review=[failing("No.")])
    world.loop("--worktree", "--max-loop", 1, code=2)
    assert list(world.repo.rglob("*.test.js")) == [world.repo / "app.test.js"]


def test_a_check_runs_as_it_was_written(world):
    creator_that_runs(world, "echo PYTHONPATH=src > run.sh")
    check = "! grep -rq 'PYTHONPATH=' ."
    result = world.loop("--worktree", "--max-loop", 1, "--check", check, code=2).result
    assert (result["outcome"], result["warnings"]) == ("rejected", [])
    assert "exited with 1" in result["reason"]


def test_a_check_that_walks_the_project_finds_no_copy_of_an_outside_virtualenv(world):
    world.headless_agent("creator")
    check = 'test -z "$(find . -name pyvenv.cfg)" && which python | grep mam-support'
    assert world.loop("--check", check).result["outcome"] == "approved"


@pytest.mark.parametrize("work", ["true", "echo precious > data/new"])
def test_what_the_creator_writes_behind_a_copied_link_is_named_and_kept(world, work):
    for name in (".gitignore", ".worktreeinclude"):
        world.write(name, "data\n")
    world.commit()
    world.sh("sh", "-c", "mkdir ../outside; touch ../outside/old; ln -s ../outside data")
    world.headless_agent("creator", build=[[["sh", f"touch x; {work}"], ["reply", "Done."]]])
    result = world.loop().result
    kept = [top / "data/new" for top in world.checkouts]
    if work == "true":
        assert (kept, result["warnings"]) == ([], [])
    else:
        assert kept[0].read_text() == "precious\n"
        assert "ignores: data/new." in result["warnings"][0]
