"""No word of the user's is approved over, and a finished run takes one more change."""

from tests.harness.world import FAIL, PASS, failing


def test_a_word_during_the_last_review_goes_to_the_creator_in_a_free_round(world):
    creator = world.headless_agent("creator")
    reviewer = world.headless_agent("reviewer", review=[[["gate", "go"], ["reply", PASS]]])
    loop = world.start_loop("--max-loop", 1, "--commit")
    reviewer.wait_for("gate")
    world.inv("mam.say", "Stop, x must be 3")
    world.open_gate("go")
    assert loop.finish().result["rounds"] == 2
    assert "Stop, x must be 3" in creator.requests("fix")[0]
    assert world.git("show", "HEAD:work.txt") == "built\nfixed"
    assert world.git("rev-list", "--count", "HEAD") == "2"


def test_a_stopped_creator_starts_again_with_the_users_word(world):
    builds = [[["gate", "never"]], [["write", "work.txt", "3"], ["reply", "Done."]]]
    creator = world.headless_agent("creator", build=builds)
    world.headless_agent("reviewer")
    loop = world.start_loop()
    creator.wait_for("gate")
    world.inv("mam.stop")
    loop.finish(143)
    assert world.resume("--say", "x must be 3").result["rounds"] == 1
    assert ["x must be 3" in request for request in creator.requests("build")] == [False, True]


def test_a_word_that_only_a_rebuttal_carried_is_still_unread(world):
    creator = world.headless_agent("creator", rebut=["[REBUT F1] It is right."])
    first = [["gate", "go"], ["reply", failing("Wrong.")]]
    reviewer = world.headless_agent("reviewer", review=[first, PASS])
    loop = world.start_loop("--max-loop", 1)
    reviewer.wait_for("gate")
    world.inv("mam.say", "Stop, x must be 3")
    world.open_gate("go")
    loop.finish()
    assert creator.kinds == ["build", "rebut", "fix"]


def test_a_follow_up_gets_new_rounds_with_the_same_task_and_plan(world):
    world.headless_agent("planner")
    creator = world.headless_agent("creator")
    world.headless_agent("reviewer", review=[failing("One."), PASS, failing("Two."), PASS])
    first = world.loop("--planner", "planner", "--max-loop", 2, "--max-rebut", 0).result
    result = world.resume("--say", "Also print the date").result
    assert (result["run"], result["rounds"]) == (first["run"], 4)
    request = creator.requests("fix")[1]
    assert all(text in request for text in ("Do the work", "1. Do it.", "Also print the date"))


def test_guidance_ends_a_stall_once(world):
    world.headless_agent("creator", fix=["I changed nothing."])
    reviewer = world.headless_agent("reviewer", review=[failing("No."), failing("No."), PASS])
    assert world.loop("--max-rebut", 0, code=2).result["outcome"] == "stalled"
    assert world.resume("--say", "It is meant so", code=2).result["outcome"] == "stalled"
    assert reviewer.kinds == ["review"] * 2
    world.inv("mam.say", "F1 is overruled")
    world.resume()
    assert "F1 is overruled" in reviewer.requests("review")[2]


def test_an_empty_word_is_refused_and_changes_nothing(world):
    world.headless_agent("creator")
    world.loop()
    before = world.events()
    assert "empty" in world.resume("--say", " ", code=1).stderr
    assert world.events() == before


def test_a_change_during_a_review_is_told_at_once_and_the_findings_are_kept(world):
    world.headless_agent("creator")
    slow = [["gate", "go"], ["reply", failing("work.txt:1 It is wrong.")]]
    reviewer = world.headless_agent("reviewer", review=[slow])
    loop = world.start_loop("--in-place")
    reviewer.wait_for("gate")
    world.write("work.txt", "mine\n")
    loop.wait_for("Files changed during the review of round 1: work.txt")
    world.open_gate("go")
    result = loop.finish(3).result
    assert "It is wrong." in result["findings"][0]["text"]
    assert "overwrites any edit of yours" in result["reason"]


def test_the_creator_sees_notes_and_a_reviewer_those_that_the_user_names(world):
    creator = world.headless_agent("creator")
    first = f"[FINDING] Wrong.\n\n[NOTE app.py:1] Rename it.\n\n[NOTE] Sort it.\n\n{FAIL}"
    reviewer = world.headless_agent("reviewer", review=[first, PASS])
    world.loop()
    world.resume("--say", "Also do F2")
    note = "F2, from reviewer, at app.py:1: Rename it."
    assert [note in request for request in creator.requests("fix")] == [True, True]
    assert [note in request for request in reviewer.requests("review")] == [False, False, True]
    assert "Sort it." not in reviewer.requests("review")[-1]
