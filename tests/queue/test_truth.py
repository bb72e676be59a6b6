"""The runs say what is done, whatever agents and users do to the checklist."""

import hashlib
import shutil
import signal

import pytest

from tests.display.terminal import Terminal
from tests.harness.fatal_git import killed_after
from tests.queue.conftest import TEAM

TWO = "- [ ] item-a\n- [ ] item-b\n"
TICK = "sed 's/\\[ \\] {}/[x] {}/' todo.md > t && mv t todo.md; echo x >> $item.txt"


def ticks(item):
    return TICK.format(item, item)


@pytest.fixture
def in_place(world):
    world.configure(in_place=True)


def test_a_creator_in_a_checkout_closes_no_item_and_an_approval_ticks_the_steps(team, world):
    text = "- [ ] item-a\n  - [ ] a step\n- [ ] item-b\n- [x] old\n  - [ ] item-c\n- [ ] item-d\n"
    team.checklist(text)
    team.on("item-a", build=f"{ticks('item-b')}; grep -v item-d todo.md > t; mv t todo.md")
    results = team.queue("--json", "--commit", "--check", "grep -q item-d todo.md").result
    assert [each["files"] for each in results] == [[f"item-{name}.txt"] for name in "abcd"]
    assert world.read("todo.md") == text.replace("[ ]", "[x]")
    assert world.git("show", "HEAD:todo.md") == text.strip()


def test_a_creators_tick_does_not_count_but_the_users_does(team, world, in_place):
    team.checklist(TWO)
    team.on("item-a", build=ticks("item-a"))
    team.reject("item-a")
    team.queue(code=2)
    assert world.read("todo.md") == TWO
    team.queue(code=2)
    world.write("todo.md", TWO.replace("[ ] item-a", "[x] item-a"))
    assert "'item-a' is ticked, but its run was not approved" in team.queue().stderr
    assert team.turns("build", "fix") == ["item-a", "item-a", "item-b"]


def test_only_the_boxes_that_were_open_are_cleared(team, world, in_place):
    text = "# item-a\n- [x] old\n- [ ] item-a\n"
    team.checklist(text)
    team.on("item-a", build=ticks("item-a"))
    team.reject("item-a")
    team.queue("--by", "heading", code=2)
    assert world.read("todo.md") == text


def test_a_tick_made_while_no_queue_was_watching_does_not_count(team, world, in_place):
    team.checklist("- [ ] item-a\n", commit=False)
    team.on("item-a", build=f"gate go; {ticks('item-a')}")
    team.reject("item-a")
    killed = team.start()
    team.wait_for("build", "item-a")
    killed.stop()
    world.open_gate("go")
    team.creator.wait_for("done")
    team.queue(code=2)
    assert (world.read("todo.md"), team.turns("build")) == ("- [ ] item-a\n", ["item-a"])


def test_the_first_releases_pointer_is_carried_on(team, world):
    team.checklist("- [ ] item-a\n  more\n")
    team.reject("item-a")
    run = world.loop("--max-loop", "1", task="item-a\n\nmore", code=2).result["run"]
    key = hashlib.sha256(f"{world.repo}/todo.md 0 item-a\n\nmore".encode()).hexdigest()[:16]
    world.write(f".mam/runs/queue-{key}", run)
    team.accept("item-a")
    world.loop("--worktree", "--land", task="item-b")
    (result,) = team.queue("--json").result
    assert (result["run"], result["files"]) == (run, ["item-a.txt"])
    assert world.read("todo.md") == "- [x] item-a\n  more\n"


def test_no_box_is_skipped_in_silence(team):
    team.checklist("- [~] b\n- [ ]* c\n- [-] d\n  - [ ] e\n- [ ] item-a\n  - [ ] its detail\n")
    team.queue()
    done = team.queue()
    named = [line.split(":")[1] for line in done.stderr.splitlines() if "skipped" in line]
    assert named == ["1", "2", "3", "4"]
    assert "No item is open. Skipped: 4 lines" in done.stdout
    assert team.turns("build") == ["item-a"]


def test_the_checklist_is_read_afresh_before_each_item(team, world):
    team.checklist(TWO + "- [ ] item-c\n- [ ] item-d\n")
    team.on("item-a", build="gate go")
    running = team.start()
    team.wait_for("build", "item-a")
    world.write("todo.md", "- [ ] item-e\n- [ ] item-a\n- [x] item-c\n- [ ] item-d2\n")
    world.open_gate("go")
    running.finish()
    assert team.turns("build") == ["item-a", "item-e", "item-d2"]
    assert "[ ]" not in world.read("todo.md")


def test_an_item_that_its_creator_rewords_is_not_run_for_ever(team, world, in_place):
    team.checklist(TWO)
    team.on("item-a", build="sed 's/item-a/item-a (done)/' todo.md > t; mv t todo.md")
    assert "so it is not ticked" in team.queue().stderr
    assert team.turns("build") == ["item-a", "item-b"]
    assert world.read("todo.md") == "- [ ] item-a (done)\n- [x] item-b\n"


def test_our_ticks_are_not_in_the_way_of_a_commit(team, world, in_place):
    team.checklist(TWO + "- [ ] item-c\n- [ ] item-d\n")
    team.on("item-b", build=ticks("item-b"))
    team.on("item-c", build="echo 'A note.' | cat - todo.md > t; mv t todo.md; touch c")
    team.on("item-d", build="mkdir done; git mv todo.md done/")
    done = team.queue("--commit", "--json")
    assert all(result["commit"] for result in done.result) and len(done.result) == 4
    assert "[ ]" not in world.read("done/todo.md")
    assert [result["warnings"] for result in done.result] == [[]] * 4


@pytest.mark.parametrize("edit", ["/item-a/d", "s/.*item-a/- [x] ~~item-a~~/"])
def test_a_rejected_item_that_its_creator_struck_out_is_no_success(team, world, edit, in_place):
    team.checklist("- [x] done\n- [ ] item-a\n")
    team.on("item-a", build=f"sed '{edit}' todo.md > t && mv t todo.md; echo x > a.txt")
    team.reject("item-a")
    team.queue(code=2)
    assert "'item-a' was not approved" in team.queue(code=1).stderr
    world.commit()
    team.queue()


def test_a_creator_may_commit_our_ticks(team, in_place):
    team.checklist(TWO)
    team.on("usual", build="echo x >> app.py; git commit -qam Work")
    assert "2 of 2 open items approved" in team.queue("--commit").output


def test_our_ticks_in_utf16_are_not_the_users_work(team):
    team.checklist(TWO.encode("utf-16"))
    assert "work of yours" not in team.queue("--commit").stderr


def test_a_checklist_that_the_user_renames_is_ticked_under_its_new_name(team, world):
    team.checklist("- [ ] item-a\n\n# Next\n\n- [ ] item-b\n")
    rename = f"cd {world.repo}; git mv todo.md plan.md; git commit -qm Rename"
    team.on("item-a", build=f"echo x > a.txt; ({rename})")
    team.queue("--jobs", 2)
    assert world.read("plan.md").count("[x]") == 2
    assert team.turns("build") == ["item-a", "item-b"]


def test_the_last_item_may_delete_the_checklist(team, in_place):
    team.checklist("- [ ] item-a\n")
    team.on("item-a", build="rm todo.md")
    assert "todo.md is gone" in team.queue().stderr


def test_unapproved_changes_are_set_aside_and_come_back(team, world, in_place):
    world.write("shared.txt", "1\n2\n3\n4\n5\n6\n")
    team.checklist(TWO)
    world.write("mine.txt", "mine\n")
    team.on("item-a", build="sed s/1/a/ shared.txt > t; mv t shared.txt; echo a > a; git add a")
    team.on("item-b", build="echo b >> shared.txt")
    team.reject("item-a")
    first = team.queue("--keep-going", "--commit", "--json", code=2)
    assert [result["outcome"] for result in first.result] == ["rejected", "approved"]
    assert world.git("status", "--short").splitlines() == [" M todo.md", "?? mine.txt"]
    assert "stays" in world.inv("mam.runs", "--prune", "--keep", "0").stderr
    team.accept("item-a")
    (second,) = team.queue("--commit", "--json").result
    assert second["run"] == first.result[0]["run"]
    assert second["files"] == ["a", "item-a.txt", "shared.txt"]
    assert world.git("show", "HEAD:shared.txt") == "a\n2\n3\n4\n5\n6\nb"
    assert world.git("status", "--short").splitlines() == [" M todo.md", "?? mine.txt"]


def test_a_resume_by_hand_brings_them_back_and_the_creator_hears_of_conflicts(
    team, world, in_place
):
    team.checklist(TWO)
    team.on("item-a", build="echo a > app.py", fix="cp app.py ../seen; echo ab > app.py")
    team.on("item-b", build="echo b > app.py")
    team.reject("item-a")
    run = team.queue("--keep-going", "--json", code=2).result[0]["run"]
    assert world.read("app.py") == "b\n"
    team.accept("item-a")
    world.resume("--run", run, "--max-loop", "2")
    assert {"a", "b"} < set(world.read("../seen").splitlines())
    assert "conflicts with it in app.py" in team.creator.requests("fix")[0]
    team.queue()
    assert (team.turns("build"), "[ ]" in world.read("todo.md")) == (["item-a", "item-b"], False)


def test_conflict_markers_from_changes_that_came_back_are_not_committed(team, world, in_place):
    team.checklist(TWO)
    team.on("item-a", build="echo a > app.py", fix="echo more >> app.py")
    team.on("item-b", build="echo b > app.py")
    team.reject("item-a")
    run = team.queue("--keep-going", "--commit", "--json", code=2).result[0]["run"]
    team.accept("item-a")
    result = world.resume("--run", run, "--max-loop", "2", code=2).result
    assert "found one unresolved in app.py" in result["reason"]
    assert world.git("show", "HEAD:app.py") == "b"


def test_a_blocked_item_is_not_waited_for_and_later_work_is_not_its_own(team, world):
    team.checklist(TWO)
    team.on("item-a", build="echo '[BLOCKED] Which port?'")
    Terminal(world).run("inv", "mam.queue", "todo.md", *TEAM, "--keep-going").finish(4)
    team.on("item-a", build="touch port")
    assert team.queue("--json").result[0]["files"] == ["port"]


def test_only_one_item_is_not_built_on_anothers_unapproved_changes(team, world, in_place):
    team.checklist("- [x] done\n" + TWO)
    team.reject("item-a")
    team.queue(code=2)
    (result,) = team.queue("--only", "3", "--json").result
    assert (result["item"], result["files"]) == (3, ["item-b.txt"])
    assert "Item 1 is not open" in team.queue("--only", "1").stdout
    assert "todo.md has 3 items" in team.queue("--only", "4", code=1).stderr


def test_a_run_that_is_gone_starts_anew(team, world):
    team.checklist("- [ ] item-a\n")
    team.reject("item-a")
    team.queue(code=2)
    shutil.rmtree(world.runs[0])
    team.accept("item-a")
    assert team.queue("--json").result[0]["files"] == ["item-a.txt"]


def test_by_heading_and_the_dry_list(team, world):
    team.checklist("# Old\n- [x] a\n# item-a\n- [ ] b\n- [ ] c\n# item-b\n- [ ] d\n")
    listing = world.inv("mam.queue", "todo.md", "--dry", "--json").result
    assert listing["items"][0] == {
        "item": 2,
        "title": "b",
        "line": 4,
        "heading": "item-a",
        "stage": 2,
    }
    dry = team.queue("--dry", "--json", "--by", "heading").result
    assert [each["item"] for each in dry["items"]] == [2, 3] and len(dry) > 1
    assert not (world.repo / ".mam").exists()
    team.queue("--by", "heading")
    assert (team.turns("build"), "[ ]" in world.read("todo.md")) == (["item-a", "item-b"], False)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--by", "headings"], "Did you mean 'heading'?"),
        (["--jobs", "0"], "--jobs"),
        (["--jobs", "2", "--no-land"], "Leave out --no-land"),
        (["--jobs", "2", "--branch", "x"], "switch to it first"),
    ],
)
def test_flags_that_make_no_sense_are_refused(team, flags, message):
    team.checklist(TWO)
    assert message in team.queue(*flags, code=1).stderr


@pytest.mark.parametrize("flags", [["--in-place"], ["--jobs", "1"]])
def test_a_creators_ticks_do_not_count_in_a_resume_by_hand(team, world, flags):
    team.checklist(TWO)
    team.on("item-a", fix=ticks("item-a" if "--in-place" in flags else "item"))
    team.reject("item-a")
    team.queue(*flags, code=2)
    team.accept("item-a")
    assert world.resume("--max-loop", "2").result["files"] == ["item-a.txt"]
    team.queue(*flags)
    assert (team.turns("build"), "[ ]" in world.read("todo.md")) == (["item-a", "item-b"], False)


@pytest.mark.parametrize("moment", ["without-set-aside", "checkout-index"])
@pytest.mark.parametrize("goes_on_with", ["item-a", "item-b"])
def test_a_kill_while_changes_are_set_aside_loses_nothing(
    team, world, moment, goes_on_with, in_place
):
    team.checklist(TWO)
    world.write("mine.txt", "mine\n")
    team.on("item-a", build="echo a >> app.py; echo a > a; git add a")
    team.reject("item-a")
    team.queue("--keep-going", env=killed_after(world, moment), code=-signal.SIGKILL)
    assert not world.events("files_moved")
    team.accept("item-a")
    if goes_on_with == "item-b":
        assert team.queue("--only", "2", "--commit", "--json").result[0]["files"] == ["item-b.txt"]
        assert world.git("status", "--short").splitlines() == [" M todo.md", "?? mine.txt"]
    (result,) = team.queue("--only", "1", "--commit", "--json").result
    assert result["files"] == ["a", "app.py", "item-a.txt"]
    assert world.git("show", "HEAD:app.py") == "print('hello')\na"
    assert world.git("status", "--short").splitlines() == [" M todo.md", "?? mine.txt"]


def test_a_run_that_was_set_aside_still_keeps_the_last_copy(team, world, in_place):
    team.checklist(TWO)
    world.write("app.py", "mine\n")
    team.on("item-a", build="git checkout -q app.py; echo a > a")
    team.reject("item-a")
    run = team.queue("--keep-going", "--json", code=2).result[0]["run"]
    team.accept("item-a")
    team.queue("--cleanup")
    world.inv("mam.restore", "--run", run, "--to", "start", "--merge")
    assert world.read("app.py") == "mine\n"
