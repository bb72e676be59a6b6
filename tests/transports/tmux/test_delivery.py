"""The line reaches the agent exactly once, and nothing is typed where it is not safe."""

import shutil
import sys
import unicodedata

import pytest

from tests.harness.waiting import until
from tests.harness.world import PASS

DIALOG = "Run rm -rf build? 1. Yes 2. No"
EVERY_AGENT = pytest.mark.parametrize(
    "agent",
    [
        {"style": "line"},
        {"style": "bare"},
        {"style": "readline"},
        {"style": "screen"},
        {"known": True},
    ],
    ids=["line", "bare", "readline", "screen", "known"],
)


def keys_at_dialog(agent):
    return [entry["key"] for entry in agent.logged("key") if entry["dialog"]]


@EVERY_AGENT
@pytest.mark.parametrize("columns", [30, 200])
def test_each_turn_arrives_once_as_one_line(world, agent, columns):
    task = "\n".join(f"line {n}: /clear !ls $(touch x) \\" for n in range(40))
    creator = world.agent("creator", size=(columns, 20), **agent)
    world.loop(task=task)
    assert creator.kinds == ["build", "review"]
    assert len(creator.lines) == 2
    assert task in creator.requests("build")[0]


@pytest.mark.parametrize("style", ["line", "readline", "screen"])
def test_a_line_that_exactly_fills_its_row_is_still_sent(world, style):
    probe = world.agent("creator")
    world.loop()
    world.tmux("kill-session", "-t", probe.target)
    creator = world.agent("creator", style=style, size=(len(probe.lines[0]) + 2, 20))
    world.loop()
    assert creator.kinds == ["build", "review"]


@pytest.mark.parametrize("known", [False, True])
def test_an_enter_that_is_ignored_is_pressed_again(world, known):
    creator = world.agent("creator", style="screen", known=known, deaf_for=0.3)
    world.loop()
    assert creator.kinds == ["build", "review"]
    assert len(creator.lines) == 2


@EVERY_AGENT
def test_a_pane_in_copy_mode_gets_the_line(world, agent):
    world.agent("creator")
    reviewer = world.agent("reviewer", **agent)
    world.tmux("copy-mode", "-t", reviewer.target)
    world.loop()
    assert len(reviewer.lines) == 1


@EVERY_AGENT
def test_a_draft_is_kept_and_the_run_goes_on_once_it_is_sent(world, agent):
    creator = world.agent("creator", **agent)
    creator.type_draft("please fix the")
    loop = world.start_loop()
    loop.wait_for("'creator' needs you: unsent text")
    loop.wait_for("tmux attach -t '=creator'")
    assert "mam-turn" not in creator.screen
    creator.press("Enter")
    loop.finish()
    assert creator.lines[0] == "please fix the"
    assert creator.kinds == ["build", "review"]


def test_a_run_that_stops_leaves_no_line_of_ours_in_an_input_box(world):
    world.agent("creator")
    blocked = [["gate", "go"], ["reply", "[BLOCKED] Which port?"]]
    world.agent("reviewer", "reviewer", review=[blocked])
    slow = world.agent("slow", "reviewer", style="screen", deaf_for=0.6)
    loop = world.start_loop("--reviewer", "slow")
    slow.wait_for("key")
    world.open_gate("go")
    loop.finish(4)
    assert len(world.events("turn_delivered")) == len(world.events("turn_opened")) == 3
    slow.wait_for("turn")


def test_a_draft_with_the_cursor_at_its_start_is_a_draft(world):
    creator = world.agent("creator", style="readline")
    creator.type_draft("please fix the")
    creator.press("C-a")
    done = world.loop("--wait-timeout", "1s", code=3)
    assert "--wait-timeout" in done.result["reason"]
    assert "> please fix the" in creator.screen
    assert "mam-turn" not in creator.screen


@EVERY_AGENT
@pytest.mark.parametrize("text", [DIALOG, "Overwrite app.py? [y/N] "])
def test_no_key_reaches_a_dialog_at_the_first_send(world, agent, text):
    creator = world.agent(
        "creator", first=[["dialog", text if "known" not in agent else DIALOG]], **agent
    )
    creator.wait_for("dialog")
    loop = world.start_loop()
    loop.wait_for("'creator' needs you: it shows a dialog")
    creator.press("2", "Enter")
    loop.finish()
    assert [entry["text"] for entry in creator.logged("answer")] == ["2"]
    assert creator.kinds == ["build", "review"]


@pytest.mark.parametrize("known", [False, True])
def test_no_enter_is_retried_at_a_dialog(world, known):
    creator = world.agent("creator", style="screen", known=known, on_enter=[["dialog", DIALOG]])
    loop = world.start_loop()
    loop.wait_for("it shows a dialog")
    creator.press("2")
    loop.finish()
    assert keys_at_dialog(creator) == ["2"]
    assert len(creator.lines) == 2


@EVERY_AGENT
def test_a_dialog_during_work_gets_no_key_and_spends_no_turn_time(world, agent):
    world.agent("creator")
    reviewer = world.agent("reviewer", review=[[["dialog", DIALOG], ["reply", PASS]]], **agent)
    loop = world.start_loop()
    loop.wait_for("'reviewer' needs you: it shows a dialog")
    reviewer.press("1", "Enter")
    loop.finish()
    assert [entry["text"] for entry in reviewer.logged("answer")] == ["1"]
    assert len(reviewer.lines) == 1


def test_time_at_a_dialog_counts_towards_the_wait_timeout_alone(world, clock):
    creator = world.agent("creator", known=True, build=[[["dialog", DIALOG]]])
    loop = world.start_loop("--turn-timeout", "10m", "--wait-timeout", "1h")
    loop.wait_for("it shows a dialog")
    done = clock.run_out(loop).finish(3)
    assert "--wait-timeout" in done.result["reason"]
    assert keys_at_dialog(creator) == []


def test_a_password_prompt_gets_nothing(world):
    creator = world.agent("creator", style="bare", first=[["sh", "stty -echo"], ["gate", "never"]])
    creator.wait_for("gate")
    done = world.loop("--wait-timeout", "1s", code=3)
    assert "hides what is typed" in done.stderr
    assert world.tmux("show", "-pqv", "-t", creator.target, "@mam_typed") == ""


def test_a_pane_whose_input_is_off_is_waited_for(world):
    creator = world.agent("creator")
    world.tmux("select-pane", "-d", "-t", creator.target)
    loop = world.start_loop()
    loop.wait_for("input is switched off")
    world.tmux("select-pane", "-e", "-t", creator.target)
    loop.finish()
    assert len(creator.lines) == 2


def test_the_users_shell_beside_the_agent_gets_nothing(world):
    creator = world.agent("creator")
    shell = world.tmux("split-window", "-t", creator.target, "-P", "-F", "#{pane_id}", "sh")
    world.tmux("set", "-w", "-t", creator.target, "synchronize-panes", "on")
    before = until(lambda: world.tmux("capture-pane", "-p", "-t", shell))
    world.loop()
    assert creator.kinds == ["build", "review"]
    assert world.tmux("capture-pane", "-p", "-t", shell) == before


def test_a_send_that_tmux_fails_ends_the_run_with_its_error(world):
    creator = world.agent("creator")
    world.write(
        "../bin/tmux",
        "#!/bin/sh\nscript=$(cat)\n"
        'case "$script" in *paste-buffer*) echo "no space for buffer" >&2; exit 1;; esac\n'
        f'printf "%s\\n" "$script" | {shutil.which("tmux")} "$@"\n',
        executable=True,
    )
    done = world.loop(code=3, env={"PATH": f"{world.folder}/bin:{world.env['PATH']}"})
    assert "no space for buffer" in done.stderr
    assert creator.lines == []
    assert world.resume().result["outcome"] == "approved"


@pytest.mark.parametrize("python_helps", ["1", "0"])
def test_korean_arrives_byte_for_byte_under_an_ascii_locale(make_world, python_helps):
    world = make_world(repo_name="내 프로젝트")
    task = "로그인 버그를 고쳐 주세요 🙏"
    creator = world.agent("creator")
    world.agent("리뷰어", "reviewer", review=["[FINDING] 테스트가 없습니다\n[VERDICT: FAIL]", PASS])
    done = world.loop(
        "--reviewer", "리뷰어", task=task, env={"LC_ALL": "C", "PYTHONUTF8": python_helps}
    )
    assert done.result["reviewers"] == ["리뷰어"]
    assert task in creator.requests("build")[0]
    assert "테스트가 없습니다" in creator.requests("fix")[0]


@pytest.mark.parametrize("known", [False, True])
def test_a_decomposed_folder_name_that_is_drawn_composed_is_still_our_line(make_world, known):
    world = make_world(repo_name=unicodedata.normalize("NFD", "café 프로젝트"))
    composing = world.write(
        "../composing.py",
        "import os, runpy, sys, unicodedata\n"
        "write = os.write\n"
        "os.write = lambda fd, b: write(fd, unicodedata.normalize('NFC', b.decode()).encode())\n"
        "sys.argv = sys.argv[-2:]\n"
        "runpy.run_path(sys.argv[0], run_name='__main__')\n",
    )
    wrap = f"exec {sys.executable} -X utf8 {composing.resolve()} {{}}"
    creator = world.agent("creator", style="screen", known=known, wrap=wrap)
    world.loop("--wait-timeout", "5s")
    assert creator.kinds == ["build", "review"]


def test_a_path_that_a_shell_would_act_on_is_never_typed(make_world):
    world = make_world(repo_name="a; $(touch x) #{pane_id}")
    creator = world.agent("creator")
    world.loop()
    assert creator.kinds == ["build", "review"]
    assert not set("$;#") & set("".join(creator.lines))


@pytest.mark.parametrize("style", ["screen", "line"])
def test_an_inline_agent_gets_the_request_without_control_characters(world, style):
    world.configure(profiles={"fake": {"inline": True}, "generic": {"inline": True}})
    creator = world.agent("creator", style=style, known=style == "screen")
    world.loop(task="Say \x1b[201~\x1b[31mhello\x07 twice\nand stop")
    assert creator.kinds == ["build", "review"]
    assert len(creator.lines) == 2
    assert "Say hello twice" in creator.lines[0]
    assert "\x1b" not in creator.lines[0]
