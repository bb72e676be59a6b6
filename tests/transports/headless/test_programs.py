"""Any program as a headless agent, through the real `inv`."""

import shlex
import signal

import pytest

from tests.harness.survivors import is_running, survivors
from tests.harness.waiting import until
from tests.harness.world import PASS, failing

HELD_BUILD = [["gate", "go"], ["write", "work.txt", "built\n"], ["reply", "Built it."]]
# One child in a session of its own, and one that has also lost its parent and ignores SIGTERM.
SPAWN = (
    "python -c 'import os, time; os.setsid(); time.sleep(300)' & echo $! > .mam/pids; "
    "(python -c 'import os, signal, time; os.setsid(); signal.signal(15, signal.SIG_IGN); "
    "print(os.getpid(), flush=True); time.sleep(300)' >> .mam/pids &)"
)


def test_a_loop_can_mix_programs_and_sessions(world):
    creator = world.headless_agent("creator")
    session = world.agent("reviewer")
    other = world.headless_agent("other", review=[failing("Wrong."), PASS])

    result = world.loop("--reviewer", "other").result

    assert (result["outcome"], result["rounds"]) == ("approved", 2)
    assert creator.kinds == ["build", "rebut", "fix"]
    assert session.kinds == other.kinds == ["review", "review"]
    assert {entry["cwd"] for entry in creator.logged("ready")} == {str(world.repo)}


@pytest.mark.parametrize(
    "first", [[["say", "All done."]], [["raw_reply", PASS], ["die"]]], ids=["silent", "cut short"]
)
def test_an_exit_is_no_reply(world, first):
    world.headless_agent("creator")
    reviewer = world.headless_agent("reviewer", review=[first])

    failed = world.loop(code=3)

    assert reviewer.kinds == ["review", "review"]
    assert "without a reply" in failed.output


@pytest.mark.parametrize("finished", [True, False])
def test_a_turn_outlives_a_killed_loop(world, finished):
    creator = world.headless_agent("creator", build=[HELD_BUILD])
    loop = world.start_loop()
    creator.wait_for("gate")
    loop.stop()
    if finished:
        world.open_gate("go")
        creator.wait_for("done")
    resumed = world.start("mam.resume", "--json")
    world.wait_for_event("resumed")
    world.open_gate("go")

    assert resumed.finish().result["outcome"] == "approved"
    assert creator.kinds == ["build", "review"]


@pytest.mark.fresh_python
@pytest.mark.parametrize("how", ["ctrl-c", "timeout"])
def test_all_descendants_are_ended_and_resume_carries_the_turn_on(world, clock, how):
    creator = world.headless_agent("creator", build=[[["sh", SPAWN], ["gate", "never"]], "Built."])
    loop = world.start_loop("--turn-timeout", "1h", "--in-place")
    creator.wait_for("gate")
    until(lambda: len(world.read(".mam/pids").split()) == 2)
    pids = [creator.logged("ready")[0]["pid"], *world.read(".mam/pids").split()]
    if how == "ctrl-c":
        loop.stop(signal.SIGINT, code=130)
    else:
        assert "--turn-timeout" in clock.run_out(loop).finish(3).output

    assert [pid for pid in pids if is_running(pid)] == []
    assert world.resume("--turn-timeout", "1m").result["outcome"] == "approved"
    first, second, _ = creator.logged("turn")
    assert first["turn"] == second["turn"]


def test_a_hooks_variables_do_not_reach_the_agent_and_stdin_is_empty(world):
    look = 'echo "${GIT_INDEX_FILE-none} $(wc -c)" > seen.txt'
    world.headless_agent("creator", build=[[["sh", look], ["reply", "Looked."]]])

    world.loop(env={"GIT_INDEX_FILE": ".git/index", "CI": "true"}, stdin=b"not for the agent")

    assert world.read("seen.txt").split() == ["none", "0"]


def test_the_turn_survives_git_clean(world):
    step = [["sh", "git clean -qfdx"], ["say", "Cleaned."], ["reply", "Built it."]]
    creator = world.headless_agent("creator", build=[step])

    assert world.loop().result["outcome"] == "approved"
    assert creator.kinds == ["build", "review"]


def test_a_limit_in_the_profiles_words_is_waited_out(world, clock):
    creator = world.headless_agent(
        "creator", build=[[["say", "out of credits"], ["die"]], "Built."]
    )
    world.add_profile("creator", **world.profiles["creator"], limit="^out of credits")

    loop = world.start_loop()
    world.wait_for_event("turn_waiting")
    clock.skip(2)

    assert loop.finish().result["outcome"] == "approved"
    assert world.events("turn_waiting")[0]["reason"] == "limit"
    assert len({turn["turn"] for turn in creator.logged("turn") if turn["kind"] == "build"}) == 1


def test_a_clock_that_is_set_back_does_not_lengthen_the_wait_on_a_limit(world):
    going_back = (
        "import time\nfrom types import SimpleNamespace\nfrom mam_invoke import ns\n"
        "from mam_invoke.transports.headless import exchange\n"
        "exchange.time = SimpleNamespace(time=lambda: 4e9 - time.time())\n"
    )
    world.write("tasks.py", going_back)
    world.headless_agent("creator", build=[[["say", "out of credits"], ["die"]], "Built."])
    world.add_profile("creator", **world.profiles["creator"], limit="^out of credits")

    assert world.loop("--wait-timeout", "20s").result["outcome"] == "approved"


def test_a_missing_program_is_refused_before_the_run(world):
    world.add_profile("creator", headless="./no-such-agent --fast")

    assert "'./no-such-agent' is no executable file" in world.loop(code=1).stderr
    assert world.runs == []


def test_a_failed_run_leaves_no_other_reviewer_at_work(world):
    world.headless_agent("creator")
    slow = world.headless_agent("reviewer", review=[[["open", "began"], ["gate", "never"]], PASS])
    dies = [["gate", "began"], ["die"]]
    world.headless_agent("second", review=[dies, dies, PASS])
    world.loop("--reviewer", "second", code=3)
    assert not is_running(slow.logged("ready")[0]["pid"])
    assert world.resume().result["outcome"] == "approved"


def test_a_reviewer_who_goes_on_beside_a_blocked_one_is_named(world):
    world.headless_agent("creator")
    slow = world.headless_agent("reviewer", review=[[["gate", "go"], ["reply", PASS]]])
    world.headless_agent("second", review=["[BLOCKED] Which port?", PASS])
    assert "will be kept: reviewer" in world.loop("--reviewer", "second", code=4).output
    world.open_gate("go")
    world.resume("--say", "8080")
    assert len({turn["turn"] for turn in slow.logged("turn")}) == len(slow.kinds)


def test_a_reviewer_who_goes_on_without_the_loop_still_has_its_timeout(world):
    world.headless_agent("creator")
    world.headless_agent("reviewer", review=[[["open", "began"], ["gate", "never"]], PASS])
    asks = [["gate", "began"], ["reply", "[BLOCKED] Which port?"]]
    world.headless_agent("second", review=[asks, PASS])
    world.loop("--reviewer", "second", "--turn-timeout", "5s", code=4)

    until(lambda: not survivors(world))

    assert world.resume("--say", "8080", "--turn-timeout", "1m").result["outcome"] == "approved"


def test_a_loop_that_takes_a_turn_up_relieves_the_watchdog_of_the_last(world):
    creator = world.headless_agent("creator", build=[HELD_BUILD])
    loop = world.start_loop()
    creator.wait_for("gate")
    loop.stop()
    (watchdog,) = [pid for pid, line in survivors(world).items() if "watchdog.watch" in line]

    resumed = world.start("mam.resume", "--json")
    until(lambda: not is_running(watchdog))
    world.open_gate("go")

    assert resumed.finish().result["outcome"] == "approved"
    assert creator.kinds == ["build", "review"]
    assert survivors(world) == {}


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("../agent.sh", "../agent.sh"),
        ("local/agent.sh", "sh local/agent.sh"),
        ("local/agent.sh", """sh -c './local/agent.sh "$0"'"""),
    ],
)
def test_a_relative_path_finds_its_program_from_a_checkout(make_world, path, command):
    world = make_world(repo_name="my repo")
    world.write(".gitignore", "local/\n")
    creator, words = world.script("creator", style="headless")
    world.write(path, f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n', executable=True)
    world.add_profile("creator", headless=command)

    assert world.loop().result["files"] == ["work.txt"]

    assert str(world.repo) not in {entry["cwd"] for entry in creator.logged("ready")}
    assert "only its files come back" in creator.requests("build")[0]


def test_ignored_instructions_reach_the_agent_and_no_check_or_change(world):
    world.write(".gitignore", "CLAUDE.local.md\n")
    world.write("CLAUDE.local.md", "Mine.\n")
    step = [["sh", "cat CLAUDE.local.md >> work.txt"], ["reply", "Done."]]
    world.headless_agent("creator", build=[step], fix=[step])
    check = "test ! -e CLAUDE.local.md && test $(grep -c Mine work.txt) = 2"

    result = world.loop("--check", check, "--no-baseline").result

    assert (result["rounds"], result["files"], result["warnings"]) == (2, ["work.txt"], [])
