"""However a loop stops, `mam.resume` carries on and repeats no finished turn."""

import json
import shlex
import signal
import subprocess

import pytest

from mam_invoke.git.store import SnapshotStore
from tests.harness.survivors import is_running
from tests.harness.waiting import until
from tests.harness.world import PASS, failing

SLOW_BUILD = [[["write", "work.txt", "built\n"], ["gate", "go"], ["reply", "Built it."]]]


def stopped_in_build(world, *flags, number=signal.SIGKILL, code=None, **agent):
    creator = world.agent("creator", build=SLOW_BUILD, **agent)
    loop = world.start_loop(*flags)
    world.wait_for_event("turn_delivered")
    creator.wait_for("gate")
    return creator, loop.stop(number, code)


def cut_journal(world, keep):
    journal = world.runs[0] / "journal.jsonl"
    journal.write_bytes(keep(journal.read_bytes()))


@pytest.mark.parametrize(("number", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_leaves_the_agents_at_work_and_says_how_to_resume(world, number, code):
    creator, loop = stopped_in_build(world, "--cleanup", number=signal.Signals[number], code=code)
    assert loop.result["outcome"] == "interrupted"
    assert "still working" in loop.stderr
    assert f"inv mam.resume --run {loop.result['run']}" in loop.stderr
    assert world.read("work.txt") == "built\n"
    world.open_gate("go")
    creator.wait_for("done")
    world.resume()
    assert creator.kinds == ["build", "review"] and len(creator.lines) == 2


@pytest.mark.parametrize("known", [False, True])
def test_it_goes_on_waiting_for_a_turn_in_flight(world, known):
    creator, _ = stopped_in_build(world, known=known)
    resumed = world.start("mam.resume")
    world.wait_for_event("resumed")
    world.open_gate("go")
    resumed.finish()
    assert creator.kinds == ["build", "review"] and len(creator.lines) == 2


def test_a_closed_terminal(world):
    creator = world.agent("creator", build=SLOW_BUILD)
    world.session("user", "exec inv loop --creator creator --task Work")
    creator.wait_for("gate")
    pid = int(world.tmux("display", "-p", "-t", "=user:", "#{pane_pid}"))
    world.tmux("kill-session", "-t", "=user")
    until(lambda: not is_running(pid))
    assert world.events()[-1]["outcome"] == "interrupted"
    world.open_gate("go")
    world.resume()
    assert creator.kinds == ["build", "review"]


@pytest.mark.parametrize("known", [False, True])
def test_it_finishes_a_line_that_was_pasted_and_not_entered(world, known):
    # The loop dies in the instant between the two.
    world.write(
        "dying.py",
        "import os\nfrom mam_invoke import ns\nfrom mam_invoke.transports.tmux.server import Tmux\n"
        "step = Tmux.step\n"
        "def dying(tmux, typings, panes):\n"
        "    screens = step(tmux, typings, panes)\n"
        "    return os._exit(9) if typings else screens\n"
        "Tmux.step = dying\n",
    )
    creator = world.agent("creator", known=known)
    world.inv("-c", "dying", "loop", "--creator", "creator", "--task", "Work", code=9)
    until(lambda: "mam-turn" in creator.screen)
    assert creator.lines == []
    world.resume()
    assert creator.kinds == ["build", "review"]
    assert [line.count("mam-turn") for line in creator.lines] == [1, 1]


def test_it_keeps_the_runs_own_options_over_todays_config(world):
    reviewer = world.agent("reviewer", review=[failing("Wrong.")])
    stopped_in_build(world, "--max-loop", 1, "--max-rebut", 0)
    world.configure(
        max_loop=5, max_rebut=2, check=["touch ../checked"], planner="nobody", all_reviewer=True,
        creator="nobody", task="Another", commit=True, notify="touch ../notified", rules="Be kind",
    )  # fmt: skip
    world.open_gate("go")
    world.resume(code=2)
    assert world.events("resumed")[0]["options"] == world.events("run_started")[0]["options"]
    assert reviewer.kinds == ["review"]


@pytest.mark.parametrize("tail", [b'{"event": "turn_repl', b"\0" * 100, b'{"eve\xff\n'])
def test_a_torn_last_line(world, tail):
    creator, _ = stopped_in_build(world)
    cut_journal(world, lambda data: data + tail)
    world.open_gate("go")
    world.resume()
    assert creator.kinds == ["build", "review"]
    assert world.events()[-1]["outcome"] == "approved"


def test_the_reply_to_a_turn_that_the_journal_lost_does_not_pass_for_another(world):
    world.agent("creator")
    reviewer = world.agent("reviewer", known=True, review=[PASS, [], failing("Wrong.")])
    world.loop("--max-loop", 1)
    cut_journal(world, lambda data: data[: data.rindex(b'{"event": "turn_opened"')])
    world.resume(code=2)
    assert len(reviewer.kinds) == 3


def test_a_full_disk_in_the_middle_of_a_journal_line(world):
    creator = world.agent("creator", build=["A long report.\n" * 20_000])
    limited = "ulimit -f 100; exec inv loop --creator creator --task Work"
    assert (
        "journal.jsonl: File too large" in world.inv("-c", limited, program="bash", code=3).stderr
    )
    world.resume()
    assert creator.kinds == ["build", "review"]


def test_a_disk_with_no_room_even_for_the_ending(world):
    probe = f"unshare --mount mount -t tmpfs none {shlex.quote(str(world.gates))}"
    if subprocess.run(probe, shell=True, capture_output=True).returncode:
        pytest.skip("needs a mount namespace, which needs root")
    # All in one namespace, the tmux server too, so that the agent writes to the same small disk.
    fill = "yes > .mam/runs/filler; head -c 9000 /dev/zero | tr '\\0' x; false"
    check = shlex.quote(f"test -e ../freed || {{ {fill}; }}")
    agent, command = world.script("creator")
    world.register("creator", "creator")
    script = f"""
        mkdir .mam/runs && mount -t tmpfs -o size=256k none .mam/runs || exit
        tmux new-session -d -s creator {shlex.join(command)}
        until test -s ../agent-*.log; do sleep 0.01; done
        inv loop --creator creator --task Work --check {check}
        echo "exit $?"; rm .mam/runs/filler; touch ../freed
        inv mam.resume
    """
    done = world.inv("--mount", "sh", "-c", script, program="unshare")
    assert "exit 3" in done.stdout and "No space left on device" in done.stderr
    assert [kind for kind in agent.kinds if kind != "fix"] == ["build", "review"]


@pytest.mark.parametrize("end", ["\n[END {turn}]\n", " [END {turn}]"])
def test_the_reply_of_an_agent_that_has_died_since_is_taken(world, end):
    world.agent("creator", build=[[["gate", "go"], ["raw_reply", f"Done.{end}"], ["die"]]])
    loop = world.start_loop()
    world.wait_for_event("turn_delivered")
    loop.stop()
    world.open_gate("go")
    until(lambda: not world.tmux("list-sessions"))
    assert "not running" in world.resume(code=1).stderr
    restarted = world.agent("creator")
    world.resume()
    assert restarted.kinds == ["review"]


def test_a_dead_creator_is_replaced_and_cleanup_waits_for_approval(world):
    world.agent("creator", build=[[["write", "half.txt", "x"], ["raw_reply", "Half"], ["die"]]])
    reviewer = world.agent("reviewer")
    assert "--replace" in world.loop("--cleanup", code=3).stderr
    assert world.read("half.txt") == "x" and "start" in world.inv("mam.restore").stdout
    spare = world.agent("spare", "creator")
    assert "no session 'creater'" in world.resume("--replace", "creater=spare", code=1).stderr
    result = world.resume("--replace", "creator=spare").result
    assert (result["creator"], result["files"]) == ("spare", ["half.txt", "work.txt"])
    assert (spare.kinds, reviewer.kinds) == (["build"], ["review"])
    assert (world.runs, SnapshotStore(world.repo).runs()) == ([], [])
    assert world.tmux("list-sessions", "-F", "#S").split() == ["reviewer", "spare"]


def test_a_replacement_inherits_the_findings_and_the_others_keep_their_turns(world):
    world.agent("creator", rebut=["[REBUT F1] No.\n[REBUT F2] No."])
    world.agent("reviewer", review=[failing("First.")], rejudge=[[["gate", "judged"], ["die"]]])
    rejudge = [["reply", PASS], ["open", "judged"]]
    second = world.agent("second", "reviewer", review=[failing("Second.")], rejudge=[rejudge])
    world.loop("--reviewer", "second", "--max-loop", 1, code=3)
    spare = world.agent("spare", "reviewer")
    assert world.resume("--replace", "reviewer=spare").result["reviewers"] == ["spare", "second"]
    assert second.kinds == ["review", "rejudge"]
    assert "First." in spare.requests("review")[0]


def test_a_rejected_run_goes_on_only_with_more_rounds(world):
    creator = world.agent("creator")
    world.agent("reviewer", review=[failing("Wrong."), PASS])
    world.loop("--max-loop", 1, "--max-rebut", 0, code=2)
    assert "--max-loop 3" in world.resume(code=2).stderr
    assert creator.kinds == ["build"]
    assert world.resume("--max-loop", 3).result["rounds"] == 2
    assert "Wrong." in creator.requests("fix")[0]


def test_an_approved_run_exits_0_only_on_its_own_tree(world):
    world.agent("creator")
    result = world.loop().result
    world.tmux("kill-server")
    world.commit()
    assert world.resume().result == result
    assert "takes no other" in world.resume("--check", "false", code=1).stderr
    world.write("work.txt", "changed\n")
    assert "changed since: work.txt" in world.resume(code=1).stderr
    world.inv("mam.restore", "--to", "1")
    assert world.resume().result == result
    world.write("added.txt", "no part of the change\n")
    assert world.resume().result == {**result, "unreviewed": ["added.txt"]}


def test_a_journal_that_cannot_be_read_is_refused_and_left_as_it_is(world):
    creator, _ = stopped_in_build(world)
    journal = world.runs[0] / "journal.jsonl"
    first, second, *rest = journal.read_text().splitlines(keepends=True)
    newer = json.dumps({**json.loads(first), "format": 2}) + "\n"
    for lines, message in [
        ([newer, second, *rest], "format 2, from a newer mam_invoke"),
        ([first, "{torn\n", *rest], "journal.jsonl:2: this line is damaged"),
        (["{torn\n"], "journal.jsonl:1: this line is damaged"),
    ]:
        journal.write_text("".join(lines))
        assert message in world.resume(code=1).stderr
        assert journal.read_text() == "".join(lines)
    assert len(creator.lines) == 1
