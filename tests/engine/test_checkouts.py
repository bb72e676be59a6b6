"""Whole loops in the checkouts that people have, with agents that use git themselves."""

import os
import shutil
import stat

import pytest

from mam_invoke.system import limits
from tests.harness.world import PASS, failing

BUILD = [["write", "work.txt", "built\n"]]
DONE = [["reply", "Done."]]


def test_an_unborn_branch(make_world):
    world = make_world(git=False)
    world.git("init", "-q")
    world.agent("creator")
    assert world.loop().result["files"] == ["work.txt"]
    world.inv("mam.restore", "--to", "start")
    assert world.git("status", "--porcelain") == "?? app.py\n?? tasks.py"


def test_a_loop_in_its_own_worktree_lets_the_user_go_on_editing(world):
    linked = world.folder / "linked"
    world.git("worktree", "add", "-q", "-b", "loop", linked)
    world.agent("creator", cwd=linked)
    reviewer = world.agent("reviewer", cwd=linked, review=[[["gate", "go"], ["reply", PASS]]])
    loop = world.start_loop(cwd=linked)
    reviewer.wait_for("gate")
    world.write("app.py", "the user's edit\n")
    world.open_gate("go")
    result = loop.finish().result
    assert (result["files"], result["unreviewed"]) == (["work.txt"], [])
    assert result["run_dir"].startswith(str(linked))
    refusal = world.inv("mam.restore", "--to", "start", code=1)
    assert "another worktree" in refusal.stderr
    world.inv("mam.restore", "--to", "start", cwd=linked)
    assert not (linked / "work.txt").exists()
    assert world.read("app.py") == "the user's edit\n"


def test_agents_that_commit_and_switch_branch(world):
    commit = ["sh", "git switch -q -c feature && git add -A && git commit -q -m Work"]
    world.agent("creator", build=[[*BUILD, commit, ["write", "more.txt", "more\n"], *DONE]])
    same_files = ["sh", "git switch -q --detach && git add -A && git commit -q -m More"]
    reviewer = world.agent("reviewer", review=[[same_files, ["reply", PASS]]])
    result = world.loop().result
    assert result["files"] == ["more.txt", "work.txt"]
    assert result["tree"] == world.git("rev-parse", "HEAD^{tree}")
    assert "+built" in reviewer.requests("review")[0]


def test_the_user_and_the_reviewers_hear_of_what_a_snapshot_cannot_see(world):
    world.sh("sh", "-c", "git init -q nested && touch nested/x")
    hide = "git update-index --assume-unchanged app.py"
    world.agent("creator", build=[[*BUILD, ["sh", hide], *DONE]])
    reviewer = world.agent("reviewer")
    loop = world.loop()
    for text in (loop.stderr, reviewer.requests("review")[0]):
        assert "not in the diff: nested/" in text
        assert "skip-worktree: app.py" in text


def test_a_file_that_may_not_be_read_is_named_and_stops_nothing(world):
    world.write("theirs.db", "x").chmod(0)
    world.agent("creator")
    loop = ["inv", "loop", "--creator", "creator", "--task", "Work"]
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root reads every file")
        loop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *loop]
    assert "may not read, so they are not in the diff: theirs.db" in (
        world.inv(*loop[1:], program=loop[0]).stderr
    )


@pytest.mark.parametrize(
    "lines",
    [f"yes {'x' * 999} | head -c {limits.DIFF_BYTES + 1}", f"yes | head -n {limits.DIFF_LINES}"],
    ids=["bytes", "lines"],
)
def test_a_diff_past_its_limit_becomes_a_list_of_files(world, lines):
    flood = ["sh", f"{lines} > big.txt"]
    world.agent("creator", build=[[*BUILD, flood, *DONE]])
    reviewer = world.agent("reviewer")
    world.loop()
    (request,) = reviewer.requests("review")
    assert "A big.txt\nA work.txt" in request
    assert "too large to store" in request
    assert sum(path.stat().st_size for path in world.runs[0].rglob("*")) < limits.MIB


@pytest.mark.parametrize(
    "shape", ["{} 2>&1 | tee loop.log", "nohup {} >>nohup.out 2>&1", "{} >output.txt 2>&1"]
)
def test_the_loops_own_output_does_not_void_the_review(world, shape):
    if "output.txt" in shape and not os.path.exists("/proc/self/fd"):
        pytest.skip("only Linux tells where our output goes")
    world.agent("creator")
    world.agent("reviewer")
    loop = shape.format("inv loop --creator creator --reviewer reviewer --task Work")
    world.inv("-o", "pipefail", "-c", loop, program="bash")
    assert world.events("checked")[0]["changes"] == [["A", "work.txt"]]
    assert world.events("judged")[0]["unreviewed"] == []


@pytest.mark.parametrize("cleaner", ["creator", "check"])
def test_git_clean_in_the_middle_of_a_run(world, cleaner):
    # The shell makes no folder for the reply, so the loop has to put it back.
    late_reply = 'until test -e "${REPLY_FILE%/*}/request.md"; do sleep 0.01; done'
    clean = [["sh", "git clean -fdxq"], ["sh", late_reply]] if cleaner == "creator" else []
    creator = world.agent("creator", build=[[*clean, *BUILD, *DONE]])
    world.agent("reviewer", review=[failing("Wrong."), PASS])
    check = "git clean -fdxq -e work.txt" if cleaner == "check" else "true"
    loop = world.loop("--check", check)
    assert "deleted .mam/" in loop.stderr
    assert creator.kinds == ["build", "rebut", "fix"]
    assert world.git("status", "--porcelain") == "?? work.txt"
    assert "creator" in world.read(".mam/agent-sessions.yaml")
    assert world.resume().result == loop.result


def test_run_files_are_private_whatever_the_umask(world):
    world.agent("planner")
    world.agent("creator")
    loop = "umask 0; inv loop --planner planner --creator creator --task Work --check true"
    world.inv("-c", loop, program="sh")
    (run,) = world.runs
    ours = [path for path in (run.parent, run, *run.rglob("*")) if path.name != "reply.md"]
    assert {".jsonl", ".md", ".log", ".diff"} <= {path.suffix for path in ours}
    assert [path for path in ours if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_run_files_stay_private_when_an_agent_makes_their_folder_anew(world):
    remake = 'rm -r .mam && (umask 0; mkdir -p "${REPLY_FILE%/*}")'
    world.agent("creator", build=[[["sh", remake], *DONE]])
    world.loop()
    assert stat.S_IMODE(world.runs[0].stat().st_mode) == 0o700
