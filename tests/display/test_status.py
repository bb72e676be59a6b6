"""`mam.status` and `mam.say`, from another terminal."""

import pytest

from tests.display.story import Story
from tests.harness.waiting import until
from tests.harness.world import PASS, failing

GUIDANCE = "Keep the old API. {{ 7 * 7 }} $(touch x) 한글"
HELD_BUILD = [[["gate", "build"], ["write", "work.txt", "x"], ["reply", "Built."]]]


def test_a_live_run_is_told_from_a_crashed_one(world):
    world.agent("creator", known=True, build=[[["dialog", "Go? 1. Yes"]]])
    run = world.start_loop()
    world.wait_for_event("turn_waiting")
    follower = world.start("mam.status", "--follow")
    status = world.inv("mam.status", "--json").result
    assert (status["status"], status["outcome"], status["phase"]) == ("live", None, "build")
    assert status["needs_user"] and status["next"] is None
    (agent,) = status["agents"]
    assert (agent["state"], agent["kind"], agent["waiting"]) == ("needs_user", "build", "dialog")
    text = world.inv("mam.status").stdout
    assert ": live" in text and "NEEDS YOU" in text and agent["attach"] in text
    page = world.inv("mam.report", "--out", "-").stdout
    assert "Still running, in the build phase of round 1." in page

    follower.wait_for("needs you")
    run.stop()
    assert "CRASHED" in follower.finish().stdout
    status = world.inv("status", "--json", program="mam").result
    assert (status["status"], status["live"], status["needs_user"]) == ("crashed", False, False)
    assert status["next"] == f"mam resume --run {status['run']}"


def test_following_sees_the_end_although_the_journal_is_deleted_twice(world):
    creator = world.agent("creator", build=HELD_BUILD)
    run = world.start_loop("--cleanup")
    creator.wait_for("gate")
    follower = world.start("mam.status", "--follow", "--json")
    follower.wait_for("creator: build ...")
    (world.runs[0] / "journal.jsonl").unlink()
    follower.wait_for("the journal and registry are back")
    world.open_gate("build")
    result = run.finish().result
    assert result.items() <= follower.finish().result.items()
    assert follower.stderr.count("Round 1 of 3") == 1 and "APPROVED" in follower.stderr
    assert not world.runs


def test_the_live_run_is_chosen_over_a_newer_one(world):
    resumed = Story(world.repo, 1).go_live()
    newer = Story(world.repo, 2).end()
    assert world.inv("mam.status", "--json").result["run"] == resumed.id
    assert "APPROVED: It was approved." in world.inv("mam.status", "--run", newer.id[-4:]).stdout
    resumed.crash()


def test_guidance_joins_every_later_request(world):
    creator = world.agent("creator", build=HELD_BUILD)
    last_review = [["gate", "review"], ["reply", PASS]]
    reviewer = world.agent("reviewer", review=[failing("Wrong."), last_review])
    run = world.start_loop()
    creator.wait_for("gate")
    world.inv("mam.say", GUIDANCE)
    world.inv("say", "-", stdin=b"Second\nthoughts", program="mam")
    assert f"(no request has carried it yet) {GUIDANCE}" in world.inv("mam.status").stdout
    world.open_gate("build")
    reviewer.wait_for("gate")
    world.inv("mam.say", "During the last review")
    world.open_gate("review")
    run.finish()

    first, *later = (turn["request"] for turn in creator.logged("turn") + reviewer.logged("turn"))
    assert GUIDANCE not in first and len(later) == 6
    assert all(0 < text.find(GUIDANCE) < text.find("Second\nthoughts") for text in later)
    assert "Round 3 of 4 (for your guidance)" in run.stderr
    assert "During the last review" in creator.requests("fix")[-1]
    assert not (world.repo / "x").exists()


def test_guidance_for_a_stopped_run_waits_for_the_resume(world):
    story = Story(world.repo).end("interrupted")
    assert f"inv mam.resume --run {story.id}" in world.inv("mam.say", "Later").stdout
    assert list(story.stored.unread_guidance(story.sight().state).values()) == ["Later"]
    assert "No agent has seen your guidance: Later" in world.inv("mam.status").stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["mam.say", " "], "The guidance is empty"),
        (["mam.say", "More"], "is approved, and sends no more requests"),
        (
            ["mam.status", "--run", "../nope"],
            "There is no run '../nope'. `inv mam.runs` lists them",
        ),
        (["mam.report", "--format", "htm"], "Did you mean 'html'?"),
        (["mam.report", "--out", "."], "Is a directory. Name another file"),
        (["mam.runs", "--keep", "3"], "Add --prune"),
        (["mam.runs", "--prune", "--older-than", "2w"], "--older-than, in days, "),
        (["mam.watch"], "No agent is running"),
    ],
)
def test_bad_input_gets_one_message(world, args, message):
    Story(world.repo).end()
    refused = world.inv(*args, code=1)
    assert message in refused.stderr and refused.stderr.count("\n") == 1
    assert not refused.stdout and len(world.runs) == 1


def test_a_check_that_hangs_shows_its_last_line_and_its_log(world):
    key = "a1b2c3d4e5f6a7b8c9d0"
    world.write(".env", f"KEY={key}\n")
    world.headless_agent("creator")
    hangs = f"echo one; printf '1%%\\rWaiting with '; cat {world.repo}/.env; sleep 600"
    run = world.start_loop("--check", hangs)
    name = world.wait_for_event("baseline_started")["log"]
    log = world.runs[0] / name
    until(lambda: log.exists() and key in log.read_text(), lambda: run.output)
    shown = world.inv("mam.status").stdout
    assert "| Waiting with KEY=(masked:" in shown and key not in shown
    assert f"Its log: {log.relative_to(world.repo)}\n" in shown
