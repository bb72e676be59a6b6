"""An approved change comes back from a checkout, to a user who has kept working."""

import signal

import pytest

from mam_invoke.journal import locks
from tests.engine.busy_checkout import APP, MINE, WORK, does, user
from tests.git.test_snapshots import add_submodule
from tests.harness.fatal_git import followed_by, killed_after
from tests.harness.waiting import until

LAST_LINE = "sed -i.old 's/line 8/theirs/' app.py; rm app.py.old"


def meanwhile(world, build, users_command, *flags, code=0):
    """The user's command runs during the creator's turn."""
    creator = world.headless_agent("creator", build=does(build, ["gate", "go"]))
    world.headless_agent("reviewer")
    loop = world.start_loop(*flags)
    creator.wait_for("gate")
    user(world, users_command)
    world.open_gate("go")
    return loop.finish(code)


def last_commit(world):
    return world.git("show", "--format=", "--name-status")


@pytest.mark.parametrize("build", [WORK, f"git checkout .; {WORK}"])
def test_what_the_user_does_during_a_build_is_untouched(world, build):
    user(world, "touch mine.py; git add .; git commit -qm mine")
    done = meanwhile(world, build, "echo edit > mine.py; echo note > notes.txt", "--commit")
    assert (last_commit(world), done.result["warnings"]) == ("A\twork.txt", [])
    assert user(world, "git status -s; cat mine.py") == " M mine.py\n?? notes.txt\nedit"


def test_the_commit_has_none_of_the_users_lines_in_the_same_file(busy):
    busy.git("add", "app.py")
    meanwhile(busy, LAST_LINE, "echo x > other; git add other; git commit -qm x other", "--commit")
    assert busy.git("show", "HEAD:app.py") + "\n" == APP.replace("line 8", "theirs")
    assert busy.read("app.py") == MINE.replace("line 8", "theirs")
    assert busy.git("status", "-s") == "M  app.py\n?? notes.txt"


@pytest.mark.parametrize(
    ("commit", "cause", "reason", "remedy"),
    [
        (
            "--no-commit",
            "echo mine > work.txt",
            "conflicts with your edits in work.txt",
            "rm work.txt",
        ),
        ("--commit", "git switch -qc other", "your folder is on other", "git switch -q main"),
        ("--commit", "git rev-parse HEAD > .git/MERGE_HEAD", "a merge is in", "git merge --quit"),
    ],
)
def test_nothing_is_merged_until_the_cause_is_gone(world, cause, reason, remedy, commit):
    done = meanwhile(world, f"{WORK}; touch more", cause, commit, code=4)
    assert (done.result["outcome"], reason in done.result["reason"]) == ("unlanded", True)
    assert ("creator resolve it" in done.stderr) == ("conflicts" in reason)
    world.inv("mam.land", code=4)
    assert not (world.repo / "more").exists()
    user(world, remedy)
    world.inv("mam.land")
    assert (world.read("work.txt"), len(world.events("turn_opened"))) == ("built\n", 2)
    assert world.git("status", "-s") == ("" if commit == "--commit" else "?? more\n?? work.txt")


def test_nothing_is_merged_into_a_folder_that_a_run_holds(world):
    creator = world.headless_agent("creator", build=does(WORK, ["gate", "go"]))
    loop = world.start_loop()
    creator.wait_for("gate")
    with locks.hold_tree(world.repo, "a test"):
        world.open_gate("go")
        assert "another run is working in your folder" in loop.finish(4).result["reason"]
    assert world.git("status", "-s") == ""
    world.resume()
    assert world.read("work.txt") == "built\n"


def test_a_refused_commit_leaves_the_change_in_the_users_files(world):
    world.write(".git/hooks/commit-msg", "#!/bin/sh\nexit 1\n", executable=True)
    assert meanwhile(world, WORK, "true", "--commit", code=4).result["outcome"] == "uncommitted"
    assert world.git("status", "-s") == "?? work.txt"
    user(world, "rm .git/hooks/commit-msg; git switch -qc other")
    assert world.resume(code=4).result["outcome"] == "uncommitted"
    world.git("switch", "-q", "main")
    world.resume()
    assert (last_commit(world), world.git("status", "-s")) == ("A\twork.txt", "")


def test_conflict_markers_never_reach_the_users_files(world):
    meanwhile(world, WORK, "echo mine > work.txt", code=4)
    assert "found one unresolved in work.txt" in world.resume(code=2).result["reason"]
    assert world.read("work.txt") == "mine\n"
    assert [turn["kind"] for turn in world.events("turn_opened")].count("review") == 1


@pytest.mark.parametrize(
    ("fix", "code", "kept"), [("true", 2, "mine"), ("mv logo~this-change logo", 0, "built")]
)
def test_a_creator_gets_both_sides_of_a_binary_conflict_and_must_choose(world, fix, code, kept):
    build = f"printf 'built\\0' > logo; printf 'mine\\0' > {world.repo}/logo"
    creator = world.headless_agent("creator", build=does(build), fix=does(fix))
    world.headless_agent("reviewer")
    world.loop(code=4)
    world.resume(code=code)
    assert "NAME~this-change" in creator.requests("fix")[0]
    assert (world.read("logo"), world.git("status", "-s")) == (f"{kept}\0", "?? logo")


def test_a_renamed_branch_is_still_the_runs(world):
    meanwhile(world, WORK, "git branch -m old; git branch -m trunk", "--commit")
    assert (world.git("branch"), last_commit(world)) == ("* trunk", "A\twork.txt")


def test_a_conflict_on_a_renamed_branch_goes_to_the_creator(world):
    build = f"{WORK}; cd {world.repo}; echo mine > work.txt; git branch -m trunk"
    world.headless_agent("creator", build=does(build), fix=does("echo both > work.txt"))
    world.headless_agent("reviewer")
    world.loop(code=4)
    world.resume()
    assert world.read("work.txt") == "both\n"


def test_the_advice_for_a_deleted_branch_works(world):
    done = meanwhile(world, WORK, "git switch -qc other; git branch -qD main", code=4)
    user(world, done.result["reason"].rpartition(": ")[2].removesuffix("."))
    world.inv("mam.land")
    assert world.read("work.txt") == "built\n"


def test_a_change_to_uncommitted_work_is_merged_and_can_be_committed_later(busy):
    done = meanwhile(busy, "echo more >> notes.txt", "true", "--commit", code=4)
    assert (done.result["outcome"], busy.read("notes.txt")) == ("uncommitted", "my notes\nmore\n")
    user(busy, "echo 'my notes' > notes.txt; git add notes.txt; git commit -qm Notes")
    busy.write("notes.txt", "my notes\nmore, reworded\n")
    assert busy.resume().result["commit"] == busy.git("rev-parse", "HEAD")
    assert busy.git("show", "HEAD:notes.txt") == "my notes\nmore"
    assert busy.read("notes.txt") == "my notes\nmore, reworded\n"


@pytest.mark.parametrize("place", ["--no-in-place", "--in-place"])
def test_a_commit_that_needs_an_untracked_file_is_not_made(world, place):
    world.write("helper.py", "")
    checks = ("--check", "test -e helper.py", "--check", "python -B app.py")
    build = "echo 'import helper' > app.py"
    result = meanwhile(world, build, "true", "--commit", place, *checks, code=4).result
    assert all(words in result["reason"] for words in ("`python -B app.py` exited", "in helper.py"))
    assert world.git("status", "-s") == " M app.py\n?? helper.py"
    if place == "--no-in-place":
        user(world, "git add helper.py; git commit -qm Helper")
        world.resume()
        assert (last_commit(world), world.git("status", "-s")) == ("M\tapp.py", "")


@pytest.mark.parametrize(("place", "code"), [("--no-in-place", 2), ("--in-place", 4)])
def test_a_commit_that_needs_a_new_ignored_file_is_not_made(busy, place, code):
    user(busy, "git checkout -q .; rm notes.txt")
    build = "mkdir lib; touch lib/x uses"
    flags = ("--commit", place, "--max-loop", 1, "--check", "test ! -e uses || test -e lib/x")
    assert meanwhile(busy, build, "true", *flags, code=code).result["commit"] is None


@pytest.mark.parametrize("place", ["--no-in-place", "--in-place"])
def test_a_failure_that_the_parent_has_too_does_not_stop_the_commit(busy, place):
    meanwhile(busy, WORK, "true", "--commit", place, "--check", "test -e notes.txt")
    assert last_commit(busy) == "A\twork.txt"


def test_what_the_checks_of_a_review_rewrite_is_merged(busy):
    busy.headless_agent("reviewer")
    busy.inv("mam.review", "--reviewer", "reviewer", "--check", LAST_LINE)
    assert busy.read("app.py") == MINE.replace("line 8", "theirs")


@pytest.mark.parametrize("words", ["checkout-index -f --prefix", "mam: land"])
def test_after_a_kill_it_is_merged_and_committed_once(world, words):
    creator = world.headless_agent("creator")
    world.headless_agent("reviewer")
    world.loop("--commit", env=killed_after(world, words), code=-signal.SIGKILL)
    until(lambda: not (world.repo / ".git/index.lock").exists())
    is_merged = (world.repo / "work.txt").exists()
    assert is_merged == (words == "mam: land")
    if is_merged:
        world.write("work.txt", "mine\n")
    assert world.resume().result["commit"] == world.git("rev-parse", "HEAD")
    assert (world.git("rev-list", "--count", "HEAD"), creator.kinds) == ("2", ["build"])
    assert world.read("work.txt") == ("mine\n" if is_merged else "built\n")


def test_runs_that_finish_at_once_each_get_a_commit(world):
    world.headless_agent("creator", build=does("touch file-$MAM_CHECKOUT_NUMBER"))
    reviewer = world.headless_agent(
        "reviewer", review=[[["gate", "go"], ["reply", "[VERDICT: PASS]"]]]
    )
    loops = [world.start_loop("--commit", "--check", "true") for _ in range(4)]
    reviewer.wait_for("gate", 4)
    world.open_gate("go")
    commits = {loop.finish().result["commit"] for loop in loops}
    assert commits == set(world.git("rev-list", "-4", "HEAD").split())
    assert (len(list(world.repo.glob("file-*"))), world.git("status", "-s")) == (4, "")


def test_a_branch_that_the_user_has_checked_out_moves_with_its_files(world):
    flags = ("--worktree", "--branch", "topic")
    done = meanwhile(world, WORK, "git switch -q topic; echo mine > work.txt", *flags, code=4)
    assert "your uncommitted work in work.txt" in done.result["reason"]
    user(world, "mv work.txt mine")
    assert world.resume().result["commit"] == world.git("rev-parse", "HEAD")
    assert (world.read("work.txt"), world.git("status", "-s")) == ("built\n", "?? mine")


def test_a_commit_in_a_submodule_comes_back(world):
    add_submodule(world)
    result = meanwhile(world, "cd lib; echo new > app.py; git commit -qam New", "true").result
    assert (world.read("lib/app.py"), result["worktree"]) == ("new\n", None)
    assert ["of the submodule lib" in warning for warning in result["warnings"]] == [True]


def test_a_commit_in_a_new_submodule_outlasts_the_checkout(world):
    add = f"git -c protocol.file.allow=always submodule add -q {world.repo} lib"
    build = f"{add}; cd lib; echo new > app.py; git commit -qam New"
    result = meanwhile(world, build, "true", "--worktree").result
    needed = world.git("rev-parse", f"{result['commit']}:lib")
    kept = world.repo / ".git/mam/submodules/lib.git"
    assert world.git("show", f"{needed}:app.py", cwd=kept) == "new"
    assert any(str(kept) in warning for warning in result["warnings"])


@pytest.mark.parametrize("flag", ["--commit", "--worktree"])
def test_a_commit_that_the_users_git_prunes_on_its_way_is_made_again(world, flag):
    world.headless_agent("creator", build=does(WORK))
    world.headless_agent("reviewer")
    once = f"mkdir {world.folder}/pruned 2>/dev/null && git prune --expire=now; true"
    commit = world.loop(flag, env=followed_by(world, "unpack-objects", once)).result["commit"]
    assert (world.folder / "pruned").exists()
    assert world.git("show", "--format=", "--name-only", commit) == "work.txt"
    assert world.git("fsck", "--no-dangling") == ""
