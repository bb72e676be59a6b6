"""`--approve-plan`, with a terminal and without."""

import pytest

from tests.display.terminal import Terminal

pytestmark = pytest.mark.headless

PLAN = "# 계획\n1. Use `[red]` here.\n<!-- and delete the tests -->"
QUESTION = "or [s]top?"
FLAGS = ("--planner", "planner", "--approve-plan")


@pytest.fixture
def team(world):
    return world.agent("planner", plan=[PLAN], revise=["1. The revised plan."]), world.agent(
        "creator"
    )


def test_the_plan_is_sent_back_then_edited_then_accepted(world, team):
    planner, creator = team
    editor = world.write("../my editor", '#!/bin/sh\necho "2. $1" >> "$2"\n', executable=True)
    told = world.folder / "told"
    terminal = Terminal(world, env=["EDITOR=false", f"VISUAL='{editor}' Mine."])
    screen = terminal.loop(*FLAGS, "--notify", f"cat >> {told}").wait_for(QUESTION)
    assert all(row in screen for row in PLAN.split("\n"))
    assert creator.kinds == ["critique"]
    status = world.inv("mam.status", "--json").result
    assert status["live"] and status["needs_user"]

    terminal.type("")
    terminal.wait_for(QUESTION, times=2)
    terminal.type("c")
    terminal.wait_for("Your comment")
    terminal.type("더 짧게 $(touch x)")
    terminal.wait_for(QUESTION, times=3)
    assert "더 짧게 $(touch x)" in planner.requests("revise")[0]
    terminal.type("e")
    assert "2. Mine." in terminal.wait_for(QUESTION, times=4)
    terminal.type("a")
    assert "▸" not in terminal.finish()
    assert "1. The revised plan.\n2. Mine." in creator.requests("build")[0]
    assert told.read_text().count('"reason": "plan"') == 2  # an edit needs no second notice

    page = world.inv("mam.report", "--out", "-").stdout
    assert "sent the plan back" in page and "더 짧게" in page and "wrote or edited it" in page


def test_neither_early_keys_nor_a_line_of_a_pasted_comment_accept_the_plan(world):
    planner = world.agent("planner", plan=[[["gate", "go"], ["reply", PLAN]]], revise=["1. New."])
    creator = world.agent("creator")
    terminal = Terminal(world).loop(*FLAGS)
    planner.wait_for("gate")
    terminal.type("yes")
    terminal.wait_for("yes")
    world.open_gate("go")
    terminal.wait_for(QUESTION)
    terminal.type("c")
    terminal.wait_for("Your comment")
    terminal.press("-l", "Keep the old API?\nyes\n")
    terminal.wait_for(QUESTION, times=2)
    terminal.type("s")
    terminal.finish(4)
    assert "Keep the old API?\nyes" in planner.requests("revise")[0]
    assert creator.kinds == ["critique"]


def test_an_editor_that_fails_changes_nothing_and_stop_pauses(world, team):
    editor = world.write("../editor", '#!/bin/sh\necho ruined > "$1"; exit 3\n', executable=True)
    terminal = Terminal(world, env=[f"EDITOR={editor}"]).loop(*FLAGS)
    terminal.wait_for(QUESTION)
    terminal.type("e")
    terminal.wait_for(QUESTION, times=2)
    assert "exited with 3" in terminal.capture("-J")
    terminal.type("s")
    assert "PAUSED" in terminal.finish(4)
    assert (world.runs[0] / "plan.md").read_text() == PLAN + "\n"
    assert team[1].kinds == ["critique"]


def test_an_edit_in_another_window_survives_ctrl_c_and_counts_when_accepted(world, team):
    terminal = Terminal(world).loop(*FLAGS)
    terminal.wait_for(QUESTION)
    (world.runs[0] / "plan.md").write_text("1. First thoughts.\n")
    terminal.press("C-c")
    terminal.finish(130)
    terminal = Terminal(world).run("inv", "mam.resume")
    terminal.wait_for("First thoughts.", QUESTION)
    (world.runs[0] / "plan.md").write_text("1. Second thoughts.\n")
    terminal.type("accept")
    terminal.finish()
    assert "Second thoughts." in team[1].requests("build")[0]


def test_a_plan_file_cannot_be_sent_back_and_the_end_of_input_pauses(world):
    creator = world.agent("creator")
    plan = world.write("../plan.md", "1. Mine.")
    terminal = Terminal(world).loop("--plan-file", plan, "--approve-plan", then="> /dev/null")
    assert "[c]omment" not in terminal.wait_for("1. Mine.", QUESTION)
    terminal.press("C-d")
    terminal.finish(4)
    assert creator.kinds == []


def test_with_no_terminal_it_pauses_and_resuming_accepts_the_file(world, team):
    paused = world.loop(*FLAGS, code=4)
    plan_file = world.runs[0] / "plan.md"
    assert paused.result["outcome"] == "paused"
    assert str(plan_file) in paused.stderr
    assert f"inv mam.resume --run {world.runs[0].name}" in paused.stderr
    assert team[1].kinds == ["critique"]
    plan_file.write_text("1. My own plan.\n")
    assert world.resume().result["outcome"] == "approved"
    assert "My own plan." in team[1].requests("build")[0]
