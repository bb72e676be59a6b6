"""The making and the `--setup` of a run's checkout, before the run has begun."""

import shlex
import signal
import sys

import pytest

from tests.engine.test_own_checkout import changed_on, team


def test_a_setup_may_make_a_virtualenv_where_the_user_has_one(world):
    team(world)
    make_venv = f"uv venv --offline --python {sys.executable} .venv"
    world.sh("sh", "-c", make_venv)
    result = world.loop("--worktree", "--setup", make_venv, "--check", ".venv/bin/python -V").result
    assert changed_on(world, result["branch"]) == ["work.txt"]


def test_a_failing_setup_stops_before_any_turn_and_leaves_nothing(world):
    creator, _ = team(world)
    setup = ("--setup", "true", "--setup", "echo no such $((1 + 1)) packages; exit 7")
    failed = world.loop("--worktree", "--branch", "feature", *setup, code=1)
    assert "exited with 7" in failed.stderr and "no such 2 packages" in failed.stderr
    assert (creator.kinds, world.runs, world.checkouts) == ([], [], [])
    assert world.git("branch", "--format=%(refname:short)") == "main"


def test_a_start_that_was_killed_in_its_setup_can_be_repeated(world):
    team(world)
    killed = world.start_loop("--worktree", "--branch", "feature", "--setup", "kill -9 $PPID")
    killed.finish(-signal.SIGKILL)
    assert world.loop("--worktree", "--branch", "feature").result["branch"] == "feature"
    assert world.checkouts == []


@pytest.mark.parametrize("by_name", [False, True])
def test_a_setup_is_shown_and_can_be_stopped(world, by_name):
    team(world)
    loop = world.start_loop("--worktree", "--setup", "sleep 600")
    loop.wait_for(": sleep 600")
    (run,) = (top.parent.name.rpartition("-")[0] for top in world.checkouts)
    assert f"Setting up {run}" in loop.stderr
    stopped = world.inv("mam.stop", *(["--run", run[-4:]] if by_name else []))
    assert f"Run {run} stopped in its setup" in stopped.stdout
    loop.finish(143)
    assert (world.checkouts, world.git("branch")) == ([], "* main")


@pytest.mark.parametrize("setup_status", [0, 1])
def test_an_earlier_run_is_not_taken_for_the_one_that_is_in_its_setup(world, setup_status):
    team(world)
    earlier = world.loop("--worktree").result["run"]
    gate = world.repo / ".git" / "go"
    setup = f"until [ -e {shlex.quote(str(gate))} ]; do sleep 0.05; done; exit {setup_status}"
    loop = world.start_loop("--worktree", "--setup", setup, "--check", "false")
    loop.wait_for("Setting up")
    for task in ("mam.status", "mam.report"):
        assert "is still in its setup" in world.inv(task, code=1).stderr
    assert "approved" in world.inv("mam.status", "--run", earlier).stdout
    follower = world.start("mam.status", "--follow")
    guidance = world.start("mam.say", "Keep the old name")
    for command in (follower, guidance):
        command.wait_for("Waiting for it to begin")
    gate.touch()
    if setup_status:
        assert "ended in its setup" in follower.finish(1).stderr
        guidance.finish(1)
        loop.finish(1)
    else:
        run = loop.finish(2).result["run"]
        assert run in follower.finish().stdout
        assert f"Run {run} will add this" in guidance.finish().stdout
