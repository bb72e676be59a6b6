"""The live view and the summary, as a real tmux pane shows them."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from mam_invoke.display import paint
from mam_invoke.display.lines import Part, line
from mam_invoke.system.text import width
from tests.display.story import Story
from tests.display.terminal import Terminal
from tests.harness.waiting import until
from tests.harness.world import PASS, failing

KOREAN = "빈 목록이 들어오면 중앙값 계산이 실패합니다 " * 4 + "끝"
MARKUP = "[bold red]loud[/bold red] [/nothing] :smile: \x1b[2J\x1b]0;stolen\x07end"
HELD_BUILD = [[["gate", "build"], ["write", "work.txt", "x"], ["reply", "Built."]]]


def row_with(screen, text):
    return next(row for row in reversed(screen.split("\n")) if text in row)


def test_a_run_is_shown_as_it_goes_at_80_columns_with_korean(world):
    creator = world.agent(
        "creator", known=True, build=[[["dialog", "Go on? 1. Yes"], *HELD_BUILD[0][1:]]]
    )
    world.agent("검토자", "reviewer", review=[failing(KOREAN, MARKUP)])
    world.agent("slow", "reviewer", review=[[["gate", "review"], ["reply", PASS]]])
    check = f"until test -e {world.gates}/check; do sleep 0.01; done"
    terminal = Terminal(world).loop("--all-reviewer", "--check", check, "--max-loop", "1")

    terminal.wait_for("── baseline", "▸ baseline running: until test")
    world.open_gate("check")
    terminal.wait_for("Baseline: passed")
    (world.gates / "check").unlink()

    screen = terminal.wait_for("── Round 1 of 1: build", "NEEDS YOU: it shows a dialog", "slow ")
    assert "tmux attach -t '=creator'" in screen.partition("NEEDS YOU")[2]
    assert "\x1b[43m" in row_with(terminal.capture("-e"), "NEEDS YOU")
    creator.press("1")
    terminal.wait_for("── Round 1 of 1: check", "▸ check running: until test")
    world.open_gate("check")

    # The quick reviewer's findings show while the slow one is still at work.
    screen = terminal.wait_for("✗ 검토자", "▸ slow", "✓ check passed", "빈 목록이")
    rows = [row_with(screen, text) for text in ("✗ 검토자", "▸ slow")]
    assert len({cell_len(row.partition("reviewer")[0]) for row in rows}) == 1
    assert "NEEDS YOU" not in screen
    until(lambda: rows[1] not in terminal.capture() and "▸ slow" in terminal.capture(), "a tick")
    world.open_gate("review")

    screen = terminal.finish(2)
    summary = screen.partition("REJECTED: Not approved after 1 round: 2 findings still open.")[2]
    assert f"Open: F1 검토자: {KOREAN}" in " ".join(summary.split())
    assert "[bold red]loud[/bold red] [/nothing] :smile: end" in summary
    assert "Files changed: work.txt" in summary
    assert re.search(r"Time: \d\S+\n", summary)
    assert f"Next: inv mam.resume --run {world.runs[0].name} --max-loop 3" in summary
    assert "──" not in screen and "▸" not in screen
    assert terminal.capture("-J").count("\n") == screen.count("\n"), "a line overran the width"
    assert world.tmux("display", "-p", "-t", terminal.target, "#{pane_title}") != "stolen"


def test_enter_and_a_resize_leave_no_stale_board_and_ctrl_c_sums_up(world):
    world.agent("creator", build=HELD_BUILD)
    terminal = Terminal(world).loop()
    terminal.wait_for("▸ creator")
    terminal.press("Enter")
    terminal.resize(40, 20)
    until(lambda: terminal.capture().count("──\n") == 1, terminal.capture)
    terminal.press("C-c")
    screen = terminal.finish(130)
    assert "INTERRUPTED" in screen and "Round 1 of 3\n" in screen
    assert "──" not in screen and "▸" not in screen
    assert f"inv mam.resume --run {world.runs[0].name}" in terminal.capture("-J")


@pytest.mark.parametrize("setting", ["NO_COLOR=1", "TERM=dumb"])
def test_a_terminal_that_wants_no_colour_gets_plain_lines(world, setting):
    world.agent("creator")
    terminal = Terminal(world, env=[setting]).loop()
    screen = terminal.finish()
    assert "  creator: build ...\n" in screen and "APPROVED: Passed by" in screen
    assert "\x1b" not in terminal.capture("-e")


def test_piped_output_is_plain_and_never_loads_rich(world):
    world.agent("creator")
    done = world.inv("loop", "--creator=creator", "--task=x", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout.isascii() and "\x1b" not in done.stdout and "APPROVED" in done.stdout
    assert "mam_invoke.display.console" in done.stderr
    assert not re.search(r"\| +rich\b", done.stderr)


def test_with_json_the_view_is_on_stderr_and_stdout_is_clean(world):
    world.agent("creator", build=HELD_BUILD)
    result = world.folder / "result.json"
    terminal = Terminal(world).loop("--json", then=f"> {result}")
    terminal.wait_for("▸ creator")
    world.open_gate("build")
    assert "APPROVED" in terminal.finish()
    assert json.loads(result.read_text())["outcome"] == "approved"


def test_a_run_in_the_background_draws_no_board_over_the_prompt(world):
    world.agent("creator", build=HELD_BUILD)
    terminal = Terminal(world).loop(then="&")
    assert "──" not in terminal.wait_for("Round 1 of 3")
    terminal.type("fg")
    terminal.wait_for("── Round 1 of 3")


@pytest.mark.parametrize(("trap", "outcome"), [("''", "approved"), ("-", "interrupted")])
def test_a_closed_terminal_does_the_run_no_harm(world, trap, outcome):
    world.agent("creator", build=HELD_BUILD)
    errors = world.folder / "errors"
    command = f"trap {trap} HUP; exec inv loop --creator creator --task x 2> {errors}"
    terminal = Terminal(world).run("sh", "-c", command)
    terminal.wait_for("▸ creator")
    world.tmux("kill-session", "-t", terminal.target)
    if outcome == "approved":
        world.open_gate("build")
    assert world.wait_for_event("run_ended")["outcome"] == outcome
    world.inv("mam.status", "--follow")  # returns once the run has let go of its journal
    assert "Traceback" not in errors.read_text()


def test_a_team_too_large_for_the_terminal_shows_who_needs_the_user(world):
    names = [f"reviewer-{number}" for number in range(64)]
    story = Story(world.repo, reviewers=names).go_live().round()
    story.hold([story.ask(name) for name in names][50])
    terminal = Terminal(world, size=(80, 14)).run("inv", "mam.status", "--follow")
    board = terminal.wait_for("NEEDS YOU", " more").partition("── Round")[2]
    assert "! reviewer-50" in board and "attach reviewer-50" in board
    assert board.count("reviewer  ") + int(re.search(r"and (\d+) more", board)[1]) == 65
    story.end("failed")
    assert "──" not in terminal.finish()


@given(
    st.text("ab 한글\n\t[/]", max_size=200), st.integers(4, 90), st.sampled_from(["wrap", "cut"])
)
def test_painted_lines_fit_the_width_and_wrapping_loses_nothing(text, columns, fit):
    text = text if fit == "wrap" else " ".join(text.split())
    given_line = line("  F1 ", Part(text, "red"), fit=fit)
    rows = re.sub(r"\x1b\[[\d;]*m", "", paint.painted(given_line, columns)).split("\n")
    assert max(map(width, rows)) <= columns
    assert len(rows) == paint.height(given_line, columns)
    if fit == "wrap":
        assert "".join("".join(rows).split()) == "F1" + "".join(text.split())
