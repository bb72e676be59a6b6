"""A run from its first turn to its outcome, through the real `inv`."""

import shlex
from pathlib import Path

import pytest
import yaml

from mam_invoke.git.store import SnapshotStore
from tests.harness.world import FAIL, PASS, failing

pytestmark = pytest.mark.headless

PLANNER, CREATOR = "my-planner-claude-01", "my-creator-agy-01"
REVIEWERS = ["my-reviewer-claude-01", "my-reviewer-hermes-01"]
BOTH = ",".join(REVIEWERS)


@pytest.mark.parametrize(
    ("flags", "talks", "reviewed"),
    [
        (f"--plan --plan-talk 2 --target-agent {CREATOR} --reviewer {BOTH}", 2, True),
        (f"--planner {PLANNER} --plan-talk 2 --creator {CREATOR} --reviewer {BOTH}", 2, True),
        (f"--target-agent {CREATOR}", 0, False),
        (f"--creator {CREATOR}", 0, False),
        (f"--plan --target-agent {CREATOR} --all-reviewer", 1, True),
        (f"--plan --creator {CREATOR} --all-reviewer", 1, True),
    ],
)
def test_the_three_usual_teams_in_old_and_new_flags(world, flags, talks, reviewed):
    planner = world.agent(PLANNER, "planner", revise=["second plan", "third plan"])
    creator = world.agent(CREATOR, "creator", critique=["Step 1 cannot work."])
    reviewers = [world.agent(name, "reviewer") for name in REVIEWERS]
    done = world.inv("loop", *shlex.split(flags), "--task", "Refactor auth")
    assert "APPROVED" in done.stdout
    assert done.stderr == ""
    assert planner.kinds == (["plan"] + ["revise"] * talks if talks else [])
    assert creator.kinds == ["critique"] * talks + ["build"] + ([] if reviewed else ["review"])
    assert [reviewer.kinds for reviewer in reviewers] == [["review"] * reviewed] * 2
    assert ["no planner", "second plan", "third plan"][talks] in creator.requests("build")[0]


def test_the_result_and_the_request_have_the_promised_fields(world):
    world.agent("creator")
    reviewer = world.agent("reviewer", review=["[NOTE] A nit.\n" + PASS])
    result = world.loop().result
    world.git("add", "work.txt")
    assert result == {
        "run": world.runs[0].name, "outcome": "approved", "reason": result["reason"], "rounds": 1,
        "creator": "creator", "planner": None, "reviewers": ["reviewer"], "self_review": False,
        "commit": None, "findings": [], "tree": world.git("write-tree"),
        "run_dir": str(world.runs[0]), "files": ["work.txt"], "unreviewed": [],
        "warnings": [], "report": "Built it.", "question": None, "dismissed": [],
        "notes": [
            {"id": "F1", "reviewer": "reviewer", "text": "A nit.", "path": None, "line": None,
             "test": None},
        ],
        "usage": {
            "turns": 2, "input_tokens": None, "output_tokens": None, "cost_usd": None,
            "unmeasured_turns": 2,
        },
        "branch": None, "worktree": None, "landed": None,
    }  # fmt: skip
    front = yaml.safe_load(reviewer.requests("review")[0].split("---\n")[1])
    workdir = Path(reviewer.logged("ready")[0]["cwd"])
    folder = workdir / ".mam/runs" / world.runs[0].name / "002-review"
    assert front == {
        "turn": front["turn"], "kind": "review", "round": 1, "session": "reviewer",
        "workdir": str(workdir), "reply": str(folder / "reply.md"),
    }  # fmt: skip
    assert reviewer.lines == [f"mam-turn {front['turn']} - read {folder}/request.md and follow it"]


@pytest.mark.parametrize(("talk", "kinds"), [("0", ["build"]), ("3", ["critique", "build"])])
def test_agreement_or_zero_talk_ends_the_discussion(world, talk, kinds):
    planner, creator = world.agent("planner", "planner"), world.agent("creator")
    world.agent("reviewer")
    world.loop("--plan", "--plan-talk", talk)
    assert (planner.kinds, creator.kinds) == (["plan"], kinds)


def test_reviewers_work_at_the_same_time(world):
    world.agent("creator")
    world.agent("a", "reviewer", review=[[["open", "a"], ["gate", "b"], ["reply", PASS]]])
    world.agent("b", "reviewer", review=[[["open", "b"], ["gate", "a"], ["reply", PASS]]])
    assert world.loop("--reviewer", " a, b,a").result["reviewers"] == ["a", "b"]


def test_approval_must_be_unanimous_within_one_round(world):
    creator = world.agent("creator")
    world.agent("a", "reviewer", review=[PASS, failing("second"), PASS])
    b = world.agent("b", "reviewer", review=[failing("first"), PASS])
    assert world.loop("--all-reviewer").result["rounds"] == 3
    assert "### F1, from b" in creator.requests("fix")[0]
    assert "### F2, from a" in creator.requests("fix")[1]
    assert "F1" not in creator.requests("fix")[1]
    later = b.requests("review")[1]
    assert all(text in later for text in ("Do not start afresh", "first", "+fixed", "Fixed it."))


def test_used_up_rounds_exit_2_with_the_open_findings(world):
    creator = world.agent("creator")
    world.agent("reviewer", review=[f"It is all wrong.\n{FAIL}", f"[FINDING F1] Still.\n{FAIL}"])
    result = world.loop("--max-loop", "2", "--max-rebut", "0", code=2).result
    assert (result["outcome"], result["rounds"]) == ("rejected", 2)
    assert result["findings"] == [
        {
            "id": "F1",
            "reviewer": "reviewer",
            "text": "It is all wrong.",
            "path": None,
            "line": None,
            "test": None,
        }
    ]
    assert creator.kinds == ["build", "fix"]


def test_a_rebuttal_that_convinces_approves_without_a_fix(world):
    creator = world.agent("creator", rebut=["[REBUT F1] See app.py:1."])
    doubter = world.agent("reviewer", review=[failing("Wrong greeting.")])
    content = world.agent("content", "reviewer")
    assert world.loop("--reviewer", "content").result["rounds"] == 1
    assert (creator.kinds, content.kinds) == (["build", "rebut"], ["review"])
    assert "See app.py:1." in doubter.requests("rejudge")[0]


def test_an_undisputed_finding_stays_open_whatever_the_new_verdict(world):
    world.agent("creator", rebut=["[REBUT F1] No."])
    world.agent("reviewer", review=[failing("one", "two")])
    result = world.loop("--max-loop", "1", code=2).result
    assert [finding["id"] for finding in result["findings"]] == ["F2"]


@pytest.mark.parametrize("upheld", [f"[FINDING F1] It stands.\n{FAIL}", f"It stands.\n{FAIL}"])
def test_rebuttals_are_bounded_and_an_upheld_finding_goes_into_the_fix(world, upheld):
    creator = world.agent("creator", rebut=["[REBUT F1] No."])
    world.agent("reviewer", review=[failing("one"), PASS], rejudge=[upheld])
    world.loop("--max-rebut", "2")
    assert creator.kinds == ["build", "rebut", "rebut", "fix"]
    assert "It stands." in creator.requests("fix")[0]


def test_self_review_has_no_rebuttal(world):
    creator = world.agent("creator", review=[failing("I forgot a test."), PASS])
    result = world.loop().result
    assert (result["self_review"], result["reviewers"]) == (True, [])
    assert creator.kinds == ["build", "review", "fix", "review"]


def test_naming_the_creator_as_reviewer_warns_and_is_a_self_review(world):
    world.agent("creator", "creator")
    done = world.loop("--reviewer", "creator")
    assert "[!] Session 'creator' is the creator" in done.stderr
    assert done.result["self_review"] is True


@pytest.mark.parametrize("planned", [True, False])
def test_replan_goes_to_the_planner_before_the_fix(world, planned):
    planner = world.agent("planner", "planner", revise=["Use a queue."])
    creator = world.agent("creator")
    world.agent("reviewer", review=["[FINDING] A lock cannot work.\n[VERDICT: REPLAN]", PASS])
    world.loop("--plan" if planned else "--no-plan")
    assert planner.kinds == ["plan", "revise"] * planned
    assert ("Use a queue." in creator.requests("fix")[0]) == planned
    assert all("A lock cannot work." in request for request in planner.requests("revise"))


def test_work_that_changes_no_file_is_reviewed_by_its_reply(world):
    world.agent("creator", build=["The cause is a race."], fix=["The cause is a typo."])
    reviewer = world.agent("reviewer", review=[failing("Not a race."), PASS])
    assert world.loop().result["files"] == []
    assert "The cause is a typo." in reviewer.requests("review")[1]


def test_reviewers_see_only_what_the_run_changed(world):
    world.write("app.py", "print('mine')\n")
    world.write("notes.txt", "private\n")
    world.write("staged.txt", "staged\n")
    world.git("add", "staged.txt")
    index, head = (world.repo / ".git/index").read_bytes(), world.git("rev-parse", "HEAD")
    world.agent("creator", build=[[["write", "src/new.py", "x = 1\n"], ["reply", "Done."]]])
    reviewer = world.agent("reviewer")
    world.loop()
    request = reviewer.requests("review")[0]
    assert "+x = 1" in request
    assert not any(text in request for text in ("mine", "notes.txt", "staged.txt"))
    assert (world.repo / ".git/index").read_bytes() == index
    assert (world.git("rev-parse", "HEAD"), world.git("stash", "list")) == (head, "")
    assert ".mam" not in world.git("status", "--porcelain")


def test_a_long_diff_is_a_file_that_the_request_names(world):
    world.agent("creator", build=[[["sh", "seq 20000 > big.txt"], ["reply", "Done."]]])
    diff = 'cp "$(grep -o "/.*round-1.diff" "$(dirname "$REPLY_FILE")/request.md")" ~/seen'
    reviewer = world.agent("reviewer", review=[[["sh", diff], ["reply", PASS]]])
    world.loop()
    assert "+20000" in (world.home / "seen").read_text()
    assert "+20000" not in reviewer.requests("review")[0]


def test_outside_git_it_runs_and_warns(make_world):
    world = make_world(git=False)
    world.agent("creator")
    world.agent("reviewer", review=[failing("one"), PASS])
    done = world.loop()
    assert "no diff" in done.stderr
    assert (done.result["tree"], done.result["rounds"]) == (None, 2)


def test_verbose_prints_requests_and_replies_and_cleanup_spares_the_work(world):
    creator = world.agent("creator", "creator")
    done = world.inv("loop", "--creator", "creator", "--task", "Say hi", "--verbose", "--cleanup")
    assert "| Say hi" in done.stdout
    assert "| Built it." in done.stdout
    assert (world.runs, SnapshotStore(world.repo).runs()) == ([], [])
    assert world.read("work.txt") == "built\n"
    assert ">" in creator.screen
