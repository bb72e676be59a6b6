"""What users were promised about the projects that `write_samples.py` describes.

Only the real `inv` looks into a sample, so a release may migrate it in any way.
"""

from pathlib import Path

import pytest

from tests.released.unpack import (
    FINDING,
    FIRST_TRY,
    HALF_A_FIX,
    IGNORED,
    OWN_WORK,
    SECOND_TRY,
    agent,
    unpack,
    writes,
)


def prune(world):
    world.inv("mam.runs", "--prune", "--keep", 0)


def status_of(world, run):
    return world.inv("mam.status", "--run", run, "--json").result


def restore(world, run, label, *flags):
    world.inv("mam.restore", "--run", run, "--to", label, *flags)


def own_work(world):
    return {path: world.read(path) for path in OWN_WORK}


def changed_files(world, commits):
    """Once for each commit that changes them, the oldest first."""
    return world.git("log", "--reverse", "--format=", "--name-only", commits).split()


@pytest.mark.parametrize(
    ("name", "runs", "findings"),
    [
        ("killed", [("crashed", "Do the work")], [FINDING]),
        ("rejected", [("rejected", "Do the work")], [FINDING]),
        ("worktree", [("rejected", "Do the work")], [FINDING]),
        ("ignored", [("approved", "Do the work")], []),
        ("queue", [("approved", "Write one"), ("crashed", "Write two")], []),
    ],
)
def test_every_run_can_be_looked_at(world, name, runs, findings):
    ids = unpack(world, name)
    listed = world.inv("mam.runs", "--json").result
    assert [each["run"] for each in reversed(listed)] == ids
    assert [each["status"] for each in reversed(listed)] == [status for status, _ in runs]
    for run, (status, task) in zip(ids, runs, strict=True):
        shown = status_of(world, run)
        assert shown["status"] == status and task in shown["task"]
        assert [each["text"] for each in shown["findings"]] == findings
        report = world.inv("mam.report", "--run", run, "--format", "md").stdout
        assert status in report.lower()
        assert [text for text in (task, *findings) if text not in report] == []


def test_the_killed_run_outlasts_pruning_and_commits_none_of_the_users_work(world):
    (run,) = unpack(world, "killed")
    before = world.git("rev-parse", "HEAD")
    creator, reviewer = agent(world, "creator"), agent(world, "reviewer")
    prune(world)
    result = world.resume().result
    assert (result["run"], result["outcome"], result["rounds"]) == (run, "approved", 2)
    assert (creator.kinds, reviewer.kinds) == (["fix"], ["review"])
    assert FINDING in creator.requests("fix")[0]
    assert world.read("work.txt") == HALF_A_FIX + "fixed\n"
    assert changed_files(world, f"{before}..HEAD") == ["work.txt"]
    assert own_work(world) == OWN_WORK
    assert world.git("status", "--porcelain") == " M app.py\n?? notes.txt"


def test_the_killed_run_gives_back_the_users_work_and_its_round(world):
    (run,) = unpack(world, "killed")
    world.git("reset", "--hard")
    world.git("clean", "-f")
    world.git("gc", "--prune=now")
    restore(world, run, "start")
    assert own_work(world) == OWN_WORK
    assert not (world.repo / "work.txt").exists()
    restore(world, run, 1)
    assert (world.read("work.txt"), own_work(world)) == (FIRST_TRY, OWN_WORK)


def test_the_rejected_run_gives_back_its_start_and_each_round(world):
    (run,) = unpack(world, "rejected")
    restore(world, run, "start")
    assert world.git("status", "--porcelain") == ""
    world.git("gc", "--prune=now")  # a migration must leave the snapshots out of its reach
    restore(world, run, 1)
    assert world.read("work.txt") == FIRST_TRY
    restore(world, run, 2)
    assert world.read("work.txt") == SECOND_TRY


@pytest.mark.parametrize("pruned", [False, True], ids=["whole", "pruned"])
def test_what_the_rejected_run_left_is_reviewed_with_the_next_change(world, pruned):
    unpack(world, "rejected")
    before = world.git("rev-parse", "HEAD")
    agent(world, "creator", build=[writes("other.txt", "other work\n")])
    reviewer = agent(world, "reviewer")
    if pruned:
        prune(world)
    world.inv("loop", "--task", "Do other work", "--commit")
    (request,) = reviewer.requests("review")
    assert f"+{SECOND_TRY}" in request and "+other work" in request
    assert pruned or FINDING in request
    assert changed_files(world, f"{before}..HEAD") == ["other.txt", "work.txt"]


def test_the_worktree_run_resumes_and_its_change_reaches_its_branch(world):
    (run,) = unpack(world, "worktree")
    before = world.git("rev-parse", "main")
    branch = world.git("branch", "--list", "--format=%(refname:short)", "mam/*")
    creator, _ = agent(world, "creator"), agent(world, "reviewer")
    result = world.resume("--max-loop", 3).result
    assert (result["run"], result["outcome"], result["branch"]) == (run, "approved", branch)
    assert FINDING in creator.requests("fix")[0]
    assert changed_files(world, f"main..{branch}") == ["work.txt"]
    assert world.git("show", f"{branch}:work.txt") == SECOND_TRY + "fixed"
    assert (world.git("rev-parse", "main"), world.git("status", "--porcelain")) == (before, "")
    world.inv("mam.land", "--run", run)
    assert world.read("work.txt") == SECOND_TRY + "fixed\n"


def test_pruning_keeps_the_unsaved_work_in_a_checkout(world):
    (run,) = unpack(world, "worktree")
    world.write(f".mam/worktrees/{run}/by-hand.txt", "In no snapshot.\n")
    prune(world)
    checkout = Path(status_of(world, run)["worktree"])
    assert (checkout / "work.txt").read_text() == SECOND_TRY
    assert (checkout / "by-hand.txt").read_text() == "In no snapshot.\n"


def test_ignored_files_outlast_pruning_and_come_back_byte_for_byte(world):
    (run,) = unpack(world, "ignored")
    assert world.read(".env") == "PORT=2\n" and not (world.repo / "data/local.db").exists()
    prune(world)
    restore(world, run, "start", "--path", ".env", "--path", "data/local.db")
    assert {path: (world.repo / path).read_bytes() for path in IGNORED} == IGNORED
    assert world.read("work.txt") == FIRST_TRY


def test_the_queue_goes_on_after_pruning_and_each_item_lands_once(world):
    _, killed = unpack(world, "queue")
    builds = [writes("two.txt", "2\n"), writes("three.txt", "3\n")]
    creator, _ = agent(world, "creator", build=builds), agent(world, "reviewer")
    prune(world)
    results = world.inv("mam.queue", "TODO.md", "--jobs", 2, "--json").result
    assert [(each["item"], each["outcome"]) for each in results] == [
        (2, "approved"),
        (3, "approved"),
    ]
    assert (results[0]["run"], creator.kinds) == (killed, ["build", "build"])
    assert changed_files(world, "main~3..main") == ["one.txt", "begun.txt", "two.txt", "three.txt"]
    assert world.git("log", "-1", "--format=%s", "main~3") == "Add the checklist"
    assert world.read("TODO.md").count("[x]") == 3
