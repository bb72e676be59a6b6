"""What a queue keeps to while things change around it: its branch, and a fallback's seat."""

import signal

import pytest


@pytest.mark.parametrize("switch", ["-cmine", "--detach"])
def test_every_item_lands_on_the_branch_that_the_queue_started_on(team, world, switch):
    team.checklist("# One\n- [ ] item-a\n# Two\n- [ ] item-b\n")
    team.on("item-a", build="gate go; touch a")
    team.on("item-b", build="cp a b")
    before = world.git("rev-parse", "HEAD")
    running = team.start("--jobs", "2")
    team.wait_for("build", "item-a")
    world.git("switch", switch)
    world.open_gate("go")
    running.finish()
    assert world.git("diff", "--name-only", before, "main").split() == ["a", "b"]
    assert world.git("rev-parse", "HEAD") == before


def test_a_fallback_keeps_its_seat_when_the_queue_is_run_again(team, world):
    team.checklist("- [ ] item-a\n")
    world.add_profile("creator", **world.profiles["creator"], limit="^out of credits")
    team.on("item-a", build="echo 'out of credits'; exit 1")
    build = [["gate", "go"], ["write", "a", ""], ["reply", "Done."]]
    spare = world.headless_agent("spare", build=[build])
    flags = ("--jobs", "2", "--fallback", "creator=spare")
    running = team.start(*flags)
    spare.wait_for("gate")
    running.stop(signal.SIGINT, code=130)
    world.open_gate("go")
    team.queue(*flags)
    assert team.turns("build") == ["item-a"]
    assert len({turn["turn"] for turn in spare.logged("turn")}) == 1


def test_an_item_that_was_approved_by_hand_is_landed_before_it_is_ticked(team, world):
    team.checklist("- [ ] item-a\n- [ ] item-b\n")
    team.on("item-a", build="echo '[BLOCKED] Which port?'")
    team.on("item-b", build="gate go; touch b")
    running = team.start("--jobs", "2")
    running.wait_for("Item 1: blocked")
    team.on("item-a", build="touch a")
    world.resume("--run", world.runs[0].name, "--say", "8080", "--no-land")
    world.open_gate("go")
    running.finish()
    assert world.git("ls-files", "a", "b").split() == ["a", "b"]


def test_the_checkout_of_an_item_that_was_killed_after_it_landed_is_removed(team, world):
    team.checklist("- [ ] item-a\n")
    team.on("item-a", build="touch a")
    team.queue("--jobs", "2")
    make = (
        "import sys, pathlib; from mam_invoke.git import repository; "
        "from mam_invoke.checkouts.checkouts import Checkouts, Recipe, Source; "
        "source = Source(sys.argv[2], None, sys.argv[3]); "
        "Checkouts(repository.find(pathlib.Path.cwd())).make(sys.argv[1], source, Recipe())"
    )
    world.sh(
        "python", "-c", make, world.runs[0].name, *world.git("rev-parse", "@", "@^{tree}").split()
    )
    assert len(world.checkouts) == 1
    team.queue("--jobs", "2")
    assert world.checkouts == []


def test_a_landed_item_takes_a_follow_up_though_its_branch_is_gone(team, world):
    team.checklist("- [ ] item-a\n- [ ] item-b\n")
    team.queue("--jobs", "2")
    world.resume("--say", "One more line.")
    assert world.git("show", "main:item-b.txt") == "item-b\nfixed"


@pytest.mark.parametrize("loses_its_tick", [False, True])
def test_an_item_that_is_landed_by_hand_is_done(team, world, loses_its_tick):
    team.checklist("- [x] old\n- [ ] item-a\n- [ ] item-b\n")
    team.reject("item-a")
    mine = world.write("item-b.txt", "mine")
    first = team.queue("--jobs", "2", "--json", code=2)
    assert first.stderr.count("Each worktree starts from HEAD") == 1
    assert "Open: F1 reviewer: It is wrong." in first.stderr and "Or: to overrule" in first.stderr
    mine.unlink()
    world.inv("mam.land", "--run", first.result[1]["run"])
    assert "[x] item-b" in world.read("todo.md")
    if loses_its_tick:  # as after a kill between the landing and the tick
        world.git("checkout", "todo.md")
        next(world.repo.glob(".mam/queues/*/*.json")).unlink()
    assert [each["item"] for each in team.queue("--dry", "--json").result["items"]] == [2]
    assert "Item 2 (" in team.queue(code=2).stdout
    assert "[x] item-b" in world.read("todo.md")


def test_uncommitted_files_are_named_once_and_in_no_summary(team, world):
    team.checklist("- [ ] item-a\n- [ ] item-b\n")
    world.write("wish.md", "mine")
    done = team.queue("--land")
    assert (done.stdout + done.stderr).count("uncommitted changes in wish.md") == 1
    for run in world.inv("mam.runs", "--json").result:
        assert "wish.md" not in world.inv("mam.status", "--run", run["run"]).stdout
