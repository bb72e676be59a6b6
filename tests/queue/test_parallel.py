import json
import os
import shlex
import signal
from collections import Counter

import pytest

from tests.display.terminal import Terminal
from tests.harness.waiting import until
from tests.queue.conftest import TEAM

STAGES = "# One\n- [ ] item-a\n- [ ] item-b\n# Two\n- [ ] item-c\n"
PAIR = "- [ ] item-a\n- [ ] item-b\n"


def landed(world):
    return world.git("log", "--reverse", "--format=%s", "--grep=^Mam-Run:", "main").splitlines()


def hold_builds(team):
    team.on("usual", build='gate go; echo "$item" > "$item.txt"')


def test_items_go_side_by_side_and_headings_in_order(team, world):
    team.checklist(STAGES)
    hold_builds(team)
    team.on(
        "item-b", build="gate go; echo b > item-b.txt; sed -i.bak 's/\\[ /[x/' todo.md; rm *.bak"
    )
    team.on("item-c", build="cat item-a.txt item-b.txt > both.txt")
    running = team.start("--jobs", "8", "--json", "--cleanup", "--notify", "cat >> ../told")
    team.wait_for("build", "item-a", "item-b")
    assert "in use by another queue" in team.queue("--jobs", "2", code=1).stderr
    assert len(team.turns("build")) == 2
    world.write("mine.txt", "mine")
    world.open_gate("go")
    results = running.finish().result
    assert [result["title"] for result in results] == ["item-a", "item-b", "item-c"]
    assert results[2]["landed"] == world.git("rev-parse", "HEAD")
    assert (sorted(landed(world)), world.read("both.txt")) == (
        ["item-a", "item-b", "item-c"],
        "item-a\nb\n",
    )
    assert world.read("todo.md") == STAGES.replace("[ ]", "[x]")
    assert world.git("status", "--short").splitlines() == [" M todo.md", "?? mine.txt"]
    assert "Item 3: landed (round 1/1" in running.stderr and "3 of 3 open items" in running.stderr
    told = [json.loads(line) for line in world.read("../told").splitlines()]
    assert [each["event"] for each in told] == ["ended"] * 3 + ["queue_ended"]
    assert told[-1]["results"] == results

    assert world.git("branch", "--format=%(refname:short)") == "main"

    world.git("checkout", "todo.md")
    assert "has lost its tick" in team.queue("--jobs", "2").stderr
    assert len(team.turns("build")) == 3


def test_a_blocked_item_holds_up_only_the_next_heading(team, world):
    team.checklist(STAGES)
    team.on("item-a", build="echo '[BLOCKED] Which port?'")
    done = team.queue("--jobs", "1", code=4)
    assert landed(world) == ["item-b"]
    assert "Which port?" in done.stdout and "--say" in done.stdout
    assert "1 not started: they wait for the items under 'One'" in done.stdout
    answer, again = done.stdout.splitlines()[-2:]
    assert answer == f'Next: inv mam.resume --run {world.runs[0].name} --say "YOUR ANSWER"'
    assert again.startswith("Then: inv mam.queue todo.md --jobs 1 --creator creator")


def test_an_item_that_the_user_answers_meanwhile_lets_the_next_heading_start(team, world):
    team.checklist(STAGES)
    team.on("item-a", build="echo '[BLOCKED] Which port?'")
    team.on("item-b", build="gate go")
    running = team.start("--jobs", "2")
    running.wait_for("Which port?")
    team.on("item-a", build="echo 80 > port")
    world.resume("--run", world.runs[0].name, "--say", "80")
    world.open_gate("go")
    running.finish()
    assert landed(world) == ["item-a", "item-c"]
    assert "[ ]" not in world.read("todo.md")


def test_a_rejection_stops_new_items_unless_it_is_told_to_keep_going(team, world):
    team.checklist(PAIR)
    team.reject("item-a")
    assert "--keep-going is off" in team.queue("--jobs", "1", code=2).stdout
    assert team.turns("build") == ["item-a"]
    team.queue("--jobs", "1", "--keep-going", code=2)
    assert (landed(world), team.turns("fix")) == (["item-b"], ["item-a"])


def test_an_item_that_failed_on_a_red_branch_gets_the_repair(team, world):
    team.checklist("- [ ] item-a\n")
    team.queue("--jobs", "1", "--check", "test -e repaired", code=2)
    world.write("repaired", "")
    world.commit()
    team.queue("--jobs", "1", "--check", "test -e repaired")
    assert landed(world) == team.turns("build", "fix") == ["item-a"]


def test_max_tokens_is_for_each_item(team, world):
    team.checklist(PAIR)
    spend = """echo '{"input_tokens": %d}' > "$(dirname "$REPLY_FILE")/usage.json"; touch $item"""
    team.on("item-a", build=spend % 900)
    team.on("item-b", build=spend % 400)
    done = team.queue("--jobs", "1", "--max-tokens", "500", "--json", code=4)
    assert [result["outcome"] for result in done.result] == ["paused", "approved"]
    assert "1,300+ tokens" in done.stderr


@pytest.mark.parametrize("flags", [["--jobs", "1", "--cleanup"], ["--keep-going"]])
def test_max_cost_is_for_all_items_together(team, world, flags):
    team.checklist(PAIR + "- [ ] item-c\n")
    spend = """echo '{"cost_usd": 0.6}' > "$(dirname "$REPLY_FILE")/usage.json"; touch $item"""
    team.on("usual", build=spend)
    done = team.queue(*flags, "--max-cost", "1", code=4)
    assert "The queue has cost $1.20, and --max-cost is $1.00" in done.stdout
    assert done.stderr.count("--max-cost cannot see the cost of 'reviewer'") == 1
    team.queue(*flags, "--max-cost", "1", code=4)
    assert "The queue has cost $1.20" in world.resume(code=4).result["reason"]
    assert team.turns("build", "review") == ["item-a", "item-b", "item-a"]
    command = shlex.split(done.stdout.splitlines()[-1].removeprefix("Next: inv "))
    world.inv(*command)
    assert team.turns("build") == team.turns("review") == ["item-a", "item-b", "item-c"]


@pytest.mark.parametrize("flags", [["--jobs", "2"], ["--commit"]])
def test_an_unfinished_item_lands_where_the_later_ones_do(team, world, flags):
    team.checklist("# One\n- [ ] item-a\n# Two\n- [ ] item-b\n")
    team.reject("item-a")
    team.queue("--jobs", "2", code=2)
    world.git("switch", "-qc", "topic")
    team.accept("item-a")
    team.queue(*flags)
    assert world.git("diff", "--name-only", "main", "topic").split() == ["item-a.txt", "item-b.txt"]
    assert landed(world) == []


def test_items_that_all_collide_land_after_at_most_one_fix_each(team, world):
    items = [f"item-{number}" for number in range(7)]
    world.write("CHANGELOG.md", "")
    team.checklist("".join(f"- [ ] {item}\n" for item in items))
    resolve = "grep '^item' CHANGELOG.md > t; mv t CHANGELOG.md"
    team.on("usual", build="gate go; echo $item >> CHANGELOG.md", fix=resolve)
    running = team.start("--jobs", "4")
    team.wait_for("build", *items[:4])
    world.open_gate("go")
    assert running.finish().stderr.count("/CHANGELOG.md merge=union") == 1
    assert sorted(world.read("CHANGELOG.md").split()) == sorted(landed(world)) == items
    assert max(Counter(team.turns("fix")).values()) == 1
    assert world.git("branch", "--format=%(refname:short)") == "main"


def test_a_usage_limit_holds_new_items_back(team, world):
    team.checklist(PAIR + "- [ ] item-c\n")
    world.add_profile("creator", **world.profiles["creator"], limit="^out of credits")
    team.on("item-a", build="echo 'out of credits'; exit 1")
    team.on("item-b", build="gate go; touch b")
    running = team.start("--jobs", "2")
    running.wait_for("Item 1: limit")
    world.open_gate("go")
    running.wait_for("Item 2: landed")
    running.stop(signal.SIGINT, code=130)
    assert "item-c" not in team.turns("build")
    assert "1 not started" in running.stdout


def test_ctrl_c_stops_every_item_and_its_agents(team, world):
    team.checklist(PAIR)
    hold_builds(team)
    running = team.start("--jobs", "2", "--json")
    team.wait_for("build", "item-a", "item-b")
    results = running.stop(signal.SIGINT, code=130).result
    assert [result["outcome"] for result in results] == ["interrupted"] * 2
    for agent in team.creator.logged("ready"):
        assert "fake_agent" not in world.sh("ps", "-p", str(agent["pid"]), "-oargs=", check=False)


def test_after_kill_9_no_turn_is_repeated_and_nothing_lands_twice(team, world):
    team.checklist(STAGES)
    hold_builds(team)
    killed = team.start("--jobs", "2")
    team.wait_for("build", "item-a", "item-b")
    killed.stop()
    os.kill(world.events("run_started")[0]["pid"], signal.SIGKILL)  # the other lives on
    again = team.start("--jobs", "2", "--json")
    until(lambda: again.stderr.count(": build") == 2, lambda: again.output)
    world.open_gate("go")
    assert len(again.finish().result) == 3
    every = ["item-a", "item-b", "item-c"]
    assert sorted(team.turns("build")) == sorted(landed(world)) == every


def test_a_fault_that_every_item_has_is_told_once(team):
    team.checklist(PAIR)
    done = team.queue("--jobs", "2", "--planner", "nobody", code=1)
    assert done.stderr.count("ERROR") == 1 and not team.turns("build")


def test_the_board_shows_who_needs_the_user(team, world):
    team.checklist(STAGES)
    team.on("item-a", build="echo '[BLOCKED] Which port?'")
    team.on("item-b", build="gate go; touch b")
    terminal = Terminal(world)
    terminal.run("inv", "mam.queue", "todo.md", "--jobs", "2", *TEAM)
    screen = terminal.wait_for("todo.md: 1 for you, 1 at work, 1 queued", "2  build")
    assert screen.count("Item  State") == 1
    world.open_gate("go")
    screen = terminal.wait_for("1 of 3 open items landed")
    assert screen.count("Item  State") == 1 and "at work" not in screen


def test_the_json_has_the_items_that_crashed_were_stopped_or_never_started(team, world):
    team.checklist("# One\n- [ ] item-a\n- [ ] item-b\n- [ ] item-c\n# Two\n- [ ] item-d\n")
    setup = f"cd {world.gates}; ! mkdir 1 || kill -9 $PPID $$; ! mkdir 2 || kill $PPID"
    done = team.queue("--jobs", "1", "--keep-going", "--json", "--setup", setup, code=130)
    outcomes = [(each["item"], each["outcome"]) for each in done.result]
    assert outcomes == [(1, "crashed"), (2, "interrupted"), (3, "approved"), (4, "not_started")]
    assert "under 'One'" in done.result[3]["reason"]
    assert len({tuple(each) for each in done.result}) == 1


def test_a_key_in_the_checklist_is_neither_printed_nor_stored(world):
    key = "k7Qw2Er9Ty4Ui1Op6As3"
    world.write("TODO.md", f"# Retire {key}\n- [ ] Replace {key}\n")
    world.headless_agent("writer")
    queue = ("mam.queue", "TODO.md", "--creator", "writer", "--json")
    loop = ("loop", "--creator", "writer", "--json", "--task", f"Replace\n{key}")
    for command in (("--dry", *loop), ("--dry", *queue), (*queue, "--jobs", "2")):
        output = world.inv(*command, env={"API_TOKEN": key}).output
        assert "(masked:" in output and key not in output
    assert world.sh("grep", "-rl", key, ".mam", check=False) == ""
    assert f"[x] Replace {key}" in world.read("TODO.md")
