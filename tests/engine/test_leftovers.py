"""What an earlier run left unapproved is reviewed with the next run's change."""

import json
import shutil
import signal

import pytest

from tests.harness.world import PASS, failing

NOTHING = "I changed nothing."


def rejected(world, command="printf 'bug one\\nbug two\\n' >> app.py; echo bug > new.py"):
    """The reviewer, which passes the next run."""
    world.headless_agent("creator", build=[[["sh", command], ["reply", "Done."]], NOTHING])
    reviewer = world.headless_agent("reviewer", review=[failing("It has a bug."), PASS])
    world.loop("--max-loop", 1, "--max-rebut", 0, code=2)
    return reviewer


def as_the_first_release_left_it(world):
    shutil.rmtree(world.repo / ".git/mam")
    for journal in world.repo.glob(".mam/runs/*/journal.jsonl"):
        events = [json.loads(line) for line in journal.read_text().splitlines()]
        kept = [event for event in events if not event["event"].startswith("own_work")]
        journal.write_text("".join(json.dumps(event) + "\n" for event in kept))


@pytest.mark.parametrize("then", [lambda world: None, as_the_first_release_left_it])
def test_they_join_with_their_findings_and_are_committed(world, then):
    world.write("before.txt", "the user's\n")
    reviewer = rejected(world)
    then(world)
    world.write("after.txt", "the user's\n")
    done = world.loop("--commit")
    result = done.result
    assert "F1 withdrawn" in done.stderr  # the user's new file has not fixed it
    assert result["files"] == ["app.py", "new.py"]
    assert "left unapproved changes in app.py, new.py" in result["warnings"][0]
    request = reviewer.requests("review")[1]
    assert "+bug one" in request and "It has a bug." in request and "+the user's" not in request
    assert world.git("status", "--porcelain") == "?? after.txt\n?? before.txt"


def test_a_chain_joins_whole_and_only_until_it_is_approved(world):
    builds = [[["write", f"{name}.py", "bug\n"], ["reply", "Done."]] for name in "ab"]
    world.headless_agent("creator", build=[*builds, NOTHING])
    reviews = [failing("First."), "[FINDING F1] Still.\n\n" + failing("Second."), PASS]
    reviewer = world.headless_agent("reviewer", review=reviews)
    for _ in builds:
        world.loop("--max-loop", 1, "--max-rebut", 0, code=2)
    assert "unapproved changes are still" in world.inv("mam.runs", "--prune", "--keep=0").stderr
    assert world.loop().result["files"] == ["a.py", "b.py"]
    assert [reviewer.requests("review")[2].count(text) for text in ("First.", "Second.")] == [1, 1]
    result = world.loop().result
    assert (result["files"], result["warnings"]) == ([], [])


def test_what_the_user_reverted_or_committed_does_not_join(world):
    reviewer = rejected(world)
    world.git("checkout", "app.py")
    world.commit()
    assert world.loop().result["warnings"] == []
    assert "It has a bug." not in reviewer.requests("review")[1]


def test_the_rest_of_a_partly_reverted_change_joins_without_the_users_lines(world):
    reviewer = rejected(world)
    world.write("app.py", "print('hello')\nbug two\n")
    world.write("new.py", "bug\nmy line\n")
    result = world.loop("--commit", code=4).result
    assert "new.py" in result["reason"] and "app.py" not in result["reason"]
    request = reviewer.requests("review")[1]
    assert "+bug two" in request and "+bug\n" in request
    assert "bug one" not in request and "+my line" not in request


def test_what_the_creator_committed_joins(world):
    reviewer = rejected(world, "echo bug >> app.py; git commit -qam Oops")
    assert world.loop("--commit").result["files"] == ["app.py"]
    assert "+bug" in reviewer.requests("review")[1]


def test_an_ignored_file_that_it_made_is_named_again(world):
    rejected(world, "echo 1 > new.py; echo 2 > sample.log")
    assert any("sample.log" in warning for warning in world.loop().result["warnings"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_what_an_agent_wrote_after_its_loop_stopped_joins(world, number):
    world.write(".gitignore", ".env\n")
    world.commit()
    world.write(".env", "TOKEN=hunter2\n")
    late = [["gate", "go"], ["sh", "echo bug > late.py; : > .gitignore"], ["reply", "Done."]]
    creator = world.agent("creator", build=[late, NOTHING])
    world.headless_agent("reviewer")
    loop = world.start_loop()
    creator.wait_for("gate")
    loop.stop(number)
    world.open_gate("go")
    creator.wait_for("done")
    world.inv("mam.status")
    world.write("mine.txt", "the user's\n")
    assert world.loop("--commit").result["files"] == [".gitignore", "late.py"]
    assert world.git("status", "--porcelain") == "?? .env\n?? mine.txt"


@pytest.mark.parametrize(
    ("then", "shown"),
    [
        ("""sed -i.log 's/x=.bug./x = "bug"/' app.py""", '+x = "bug"'),
        ("mv new.py moved.py", "+new bug"),
        ("git mv app.py main.py", "+x='bug'"),
    ],
)
def test_they_join_after_the_user_has_formatted_or_renamed_them(world, then, shown):
    reviewer = rejected(world, """echo "x='bug'" >> app.py; echo new bug > new.py""")
    world.sh("sh", "-c", then)
    assert len(world.loop().result["files"]) == 2
    assert shown in reviewer.requests("review")[1]


APP = "".join(f"line {number}\n" for number in range(9))
BUG = "sed -i.log 's/line 1/bug one/; s/line 4/import os/' app.py; rm *.log"
SOUND = "sed -i.log 's/line 4/import os/' app.py; rm *.log; echo sound >> app.py"


def does(command):
    return [["sh", command], ["reply", "Done."]]


def rejected_and_then(world, command):
    world.write("app.py", APP)
    world.commit()
    world.headless_agent("creator", build=[does(BUG), does(command), NOTHING], fix=[does(command)])
    reviewer = world.headless_agent("reviewer", review=[failing("It has a bug."), PASS])
    world.loop("--commit", "--max-loop", 1, "--max-rebut", 0, code=2)
    return reviewer


@pytest.mark.parametrize("resumes", [False, True])
def test_they_join_when_they_come_back_from_a_stash_after_an_approval(world, resumes):
    reviewer = rejected_and_then(world, SOUND)
    world.git("stash")
    if resumes:
        world.resume("--max-loop", 2)
        world.headless_agent("creator", build=[NOTHING])
    else:
        world.loop("--commit")
    world.git("stash", "pop")
    assert "left unapproved changes in app.py" in world.loop("--commit").result["warnings"][0]
    request = reviewer.requests("review")[2]
    assert "+bug one" in request and "+sound" not in request and "+import os" not in request
    assert world.git("status", "--porcelain") == ""


def test_the_users_later_edit_is_not_taken_for_a_change_that_was_thrown_away(world):
    rejected_and_then(world, SOUND)
    world.git("checkout", ".")
    world.loop("--commit")
    world.write("app.py", world.read("app.py").replace("line 1", "my edit"))
    result = world.loop().result
    assert (result["files"], result["warnings"]) == ([], [])


def test_the_rest_of_a_partly_committed_change_joins(world):
    reviewer = rejected_and_then(world, "true")
    whole = world.read("app.py")
    world.write("app.py", whole.replace("bug one", "line 1"))
    world.commit()
    world.write("app.py", whole)
    world.loop("--commit")
    request = reviewer.requests("review")[1]
    assert "+bug one" in request and "+import os" not in request


@pytest.mark.parametrize(
    ("away", "back"),
    [
        ("git stash", "git stash pop"),
        ("git stash -u", "git stash pop"),
        ("git checkout .; rm new.py", "inv mam.restore"),
    ],
)
def test_work_that_is_away_cannot_be_accepted_until_it_is_back(world, away, back):
    rejected(world)
    world.sh("sh", "-c", away)
    before = world.events()
    remedy = world.resume("--dismiss", "F1", code=1).stderr.split("`")[1]
    assert remedy.startswith(back) and world.events() == before
    world.sh("sh", "-c", remedy)
    assert world.resume("--dismiss", "F1").result["files"] == ["app.py", "new.py"]


def test_pruning_keeps_a_run_whose_changes_are_stashed(world):
    rejected(world)
    world.git("stash", "-u")
    assert "in a stash" in world.inv("mam.runs", "--prune", "--keep=0").stderr
    world.git("stash", "drop")
    assert "Deleted 1" in world.inv("mam.runs", "--prune", "--keep=0").stdout


def killed_in_a_turn(world, then):
    stuck = [["write", "half.py", "half\n"], ["gate", "never"]]
    creator = world.headless_agent("creator", build=[stuck, does(then)])
    loop = world.start_loop()
    creator.wait_for("gate")
    loop.stop()
    world.inv("mam.status")


def test_what_a_creator_wrote_before_a_kill_is_committed(world):
    killed_in_a_turn(world, "true")
    assert world.loop("--commit").result["files"] == ["half.py"]


def test_what_changed_after_a_kill_is_reviewed_and_never_committed(world):
    killed_in_a_turn(world, "true")
    world.write("mine.txt", "the user's\n")
    result = world.loop("--commit", code=4).result
    assert result["files"] == ["half.py", "mine.txt"]
    assert "mine.txt changed after it had stopped" in result["warnings"][0]
    assert result["reason"].endswith("of your own in mine.txt.")


def test_what_changed_after_a_kill_can_be_brought_back(world):
    killed_in_a_turn(world, "git clean -qfd")
    world.write("mine.txt", "the user's\n")
    world.sh("sh", "-c", world.loop().result["warnings"][-1].split("only that: ")[1])
    assert world.git("status", "--porcelain") == "?? mine.txt"


def test_they_are_committed_after_the_user_has_pulled_under_them(world):
    rejected_and_then(world, "true")
    world.git("stash")
    world.write("app.py", APP + "from upstream\n")
    world.commit()
    world.git("stash", "pop")
    assert world.loop("--commit").result["files"] == ["app.py"]
    assert world.git("status", "--porcelain") == ""


def test_what_a_killed_loop_never_saw_joins_when_it_is_back_from_a_stash(world):
    killed_in_a_turn(world, "true")
    world.git("stash", "-u")
    assert world.loop().result["files"] == []
    world.git("stash", "pop")
    assert world.loop().result["files"] == ["half.py"]
