"""A verdict belongs to the tree that it was given on."""

import re
import shlex

import pytest

from tests.harness.world import PASS, failing

EDIT = [[["write", "app.py", "print('better')\n"], ["reply", "Edited it."]]]
STORE = "--git-dir=.git/mam/store"
DISPUTE = ["reply", "[REBUT F1] It is right."]


def printed_restore(text):
    return shlex.split(re.search(r"inv (mam\.restore --run \S+ --to [\w-]+)", text)[1])


def wiping_team(world):
    wipe = [["sh", "git checkout -q ."], ["reply", PASS]]
    return world.agent("creator", build=EDIT), world.agent("reviewer", review=[wipe, PASS])


def test_a_reviewer_that_wipes_the_work_approves_nothing_and_it_comes_back(world):
    creator, reviewer = wiping_team(world)
    loop = world.loop("--check", "echo ran >> ../checks", "--no-baseline", code=3)
    assert (loop.result["outcome"], loop.result["tree"]) == ("failed", None)
    assert "no verdict counts: app.py" in loop.stderr
    assert world.read("app.py") == "print('hello')\n"
    world.inv(*printed_restore(loop.stderr))
    result = world.resume().result
    assert world.git(STORE, "show", f"{result['tree']}:app.py") == "print('better')"
    assert (result["rounds"], creator.kinds, reviewer.kinds) == (1, ["build"], ["review"] * 2)
    assert (world.folder / "checks").read_text() == "ran\nran\n"


def test_in_a_checkout_any_damage_voids_the_review_and_the_advice_undoes_it(world):
    world.headless_agent("creator")
    wipe = [["sh", "echo >> app.py; rm work.txt"], ["reply", PASS]]
    world.headless_agent("reviewer", review=[wipe, PASS])
    reason = world.loop(code=3).result["reason"]
    assert "no verdict counts: app.py, work.txt" in reason
    world.sh("sh", "-c", re.search("git -C .*", reason)[0])
    assert world.resume().result["files"] == ["work.txt"]


def test_resuming_without_a_restore_judges_the_tree_as_it_is_and_says_so(world):
    _, reviewer = wiping_team(world)
    world.loop(code=3)
    resumed = world.resume()
    assert "No file has changed." in reviewer.requests("review")[1]
    assert resumed.result["tree"] == world.git("rev-parse", "HEAD^{tree}")
    world.inv(*printed_restore(resumed.stderr))
    assert world.read("app.py") == "print('better')\n"


def test_a_crash_cannot_swallow_the_news_of_wiped_work(world):
    wiping_team(world)
    world.loop(code=3)
    journal = world.runs[0] / "journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    assert world.events()[-1]["event"] == "review_voided"
    assert "no verdict counts: app.py" in world.resume(code=3).stderr


@pytest.mark.parametrize("damage", ["rm work.txt", "chmod +x work.txt", "echo >> work.txt"])
def test_any_damage_voids_every_verdict_also_in_a_rejudge(world, damage):
    world.agent("creator", rebut=[[DISPUTE]])
    world.agent("second", "reviewer")
    world.agent("reviewer", review=[failing("Wrong.")], rejudge=[[["sh", damage], ["reply", PASS]]])
    result = world.loop("--reviewer", "second", code=3).result
    assert f"no verdict counts: {damage.split()[-1]}" in result["reason"]
    assert result["tree"] is None


def test_lost_work_is_told_before_a_reviewers_death(world):
    world.agent("creator")
    world.agent("reviewer", review=[[["sh", "rm work.txt"], ["die"]]])
    assert "no verdict counts: work.txt" in world.loop(code=3).stderr


def test_damage_done_while_no_loop_ran_is_found_on_resume(world):
    world.agent("creator")
    wipe = [["gate", "go"], ["sh", "rm work.txt"], ["reply", PASS]]
    reviewer = world.agent("reviewer", review=[wipe])
    loop = world.start_loop()
    reviewer.wait_for("gate")
    loop.stop()
    world.open_gate("go")
    reviewer.wait_for("done")
    assert "no verdict counts: work.txt" in world.resume(code=3).stderr


def test_a_verdict_from_before_the_user_edited_does_not_count(world):
    world.agent("creator")
    first = world.agent("reviewer")
    world.agent("second", "reviewer", review=[[["gate", "passed"], ["die"]]])
    loop = world.start_loop("--reviewer", "second")
    world.wait_for_event("turn_replied", 2)
    world.open_gate("passed")
    loop.finish(3)
    world.write("work.txt", "by the user\n")
    world.agent("second", "reviewer")
    assert world.resume().result["files"] == ["work.txt"]
    assert ["+by the user" in request for request in first.requests("review")] == [False, True]


def test_files_that_merely_appear_are_no_part_of_the_approved_tree(world):
    world.agent("creator", rebut=[[DISPUTE]])
    litter = [["write", "coverage.xml", "1"], ["reply", failing("Wrong.")]]
    more = [["write", "coverage.xml", "22"], ["reply", PASS]]
    world.agent("reviewer", review=[litter], rejudge=[more])
    loop = world.loop()
    assert (loop.result["rounds"], loop.result["unreviewed"]) == (1, ["coverage.xml"])
    assert "coverage.xml" in loop.stderr
    assert "coverage.xml" not in world.git(STORE, "ls-tree", loop.result["tree"])
    assert world.resume().result == loop.result


@pytest.mark.parametrize("path", ["work.txt", "new.txt"])
def test_what_the_creator_changes_in_a_rebuttal_needs_another_round(world, path):
    world.agent("creator", rebut=[[["write", path, "sneaked\n"], DISPUTE]], fix=["It is done."])
    reviewer = world.agent("reviewer", review=[failing("Wrong."), PASS])
    assert world.loop().result["rounds"] == 2
    assert reviewer.kinds == ["review", "review"]
    assert "+sneaked" in reviewer.requests("review")[1]


@pytest.mark.parametrize("path", ["work.txt", "new.txt"])
def test_what_the_creator_changes_in_its_own_review_needs_another_round(world, path):
    mend = [["write", path, "mended\n"], ["reply", PASS]]
    world.agent("creator", review=[mend, PASS], fix=["It is done."])
    assert world.loop("--max-loop", 1, code=2).result["outcome"] == "rejected"
    tree = world.resume("--max-loop", 2).result["tree"]
    assert world.git(STORE, "show", f"{tree}:{path}") == "mended"


def test_a_reviewer_who_joins_during_a_rebuttal_hides_no_change(world):
    sneak = [["write", "new.txt", "sneaked\n"], ["gate", "go"], DISPUTE]
    creator = world.agent("creator", rebut=[sneak])
    world.agent("reviewer", review=[failing("Wrong.")])
    world.agent("other", "reviewer")
    loop = world.start_loop("--max-loop", 1)
    creator.wait_for("gate")
    loop.stop()
    world.open_gate("go")
    assert "changed files" in world.resume("--replace", "reviewer=other", code=2).result["reason"]


@pytest.mark.parametrize("fixes", [["built\n"], ["other\n", "built\n"]], ids=["same", "back"])
def test_a_fix_that_gives_a_rejected_tree_stalls(world, fixes):
    world.agent(
        "creator", fix=[[["write", "work.txt", text], ["reply", "Done."]] for text in fixes]
    )
    reviewer = world.agent("reviewer", review=[failing("Wrong.")])
    result = world.loop("--max-loop", 9, code=2).result
    assert (result["outcome"], result["rounds"]) == ("stalled", len(fixes) + 1)
    assert len(reviewer.kinds) == len(fixes)
    assert result["findings"]


def test_a_reviewers_litter_does_not_hide_a_stall_and_the_user_may_go_on(world):
    world.agent("creator", fix=["No.", [["append", "work.txt", "fixed\n"], ["reply", "Done."]]])
    world.agent("reviewer", review=[[["write", "litter", ""], ["reply", failing("Wrong.")]], PASS])
    assert world.loop(code=2).result["outcome"] == "stalled"
    assert world.resume().result["rounds"] == 3


def test_work_that_changes_no_file_never_stalls(world):
    world.agent("creator", build=["It is slow."], fix=["It is slow because of the parser."])
    world.agent("reviewer", review=[failing("Why?"), PASS])
    assert world.loop().result["rounds"] == 2


def test_a_new_objection_in_every_round_ends_at_the_limit(world):
    world.agent("creator")
    reviewer = world.agent("reviewer", review=[failing(f"Objection {n}.") for n in (1, 2, 3, 4)])
    result = world.loop(code=2).result
    assert (result["outcome"], result["rounds"]) == ("rejected", 3)
    assert result["findings"] == [
        {
            "id": "F3",
            "reviewer": "reviewer",
            "text": "Objection 3.",
            "path": None,
            "line": None,
            "test": None,
        }
    ]
    told = ["Judge the fixes and what changed" in text for text in reviewer.requests("review")]
    assert told == [False, True, True]
