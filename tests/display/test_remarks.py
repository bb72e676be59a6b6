"""Nothing that an agent wrote for the user is hidden, in any view."""

import html
import json
import re

import pytest

from mam_invoke.display import status
from mam_invoke.display.report import FORMATS
from mam_invoke.journal.following import sight
from mam_invoke.journal.store import Store
from tests.display.terminal import Terminal
from tests.harness.world import FAIL, PASS


def views(world, *flags, code=0, resume=None):
    """The text of each view, by its name."""
    told = world.folder / "told"
    ended = world.loop("--notify", f"cat > {told}", *flags, code=code)
    if resume:
        ended = world.resume(*resume)
    run = sight(Store(world.repo / ".mam").latest())
    return {
        "summary": ended.stderr.rpartition("\n\n")[2],
        "status": "\n".join(each.plain for each in status.status_lines(run)),
        "json": json.dumps(status.as_json(run)),
        "md": FORMATS["md"](run),
        "html": html.unescape(FORMATS["html"](run)),
        "notice": json.loads(told.read_text())["message"],
    }


def lacking(shown, *texts):
    return [(name, text) for name, view in shown.items() for text in texts if text not in view]


def test_notes_warnings_and_dismissed_findings(world):
    world.agent("creator")
    review = f"[FINDING app.py:1] Rename it\n\n[NOTE work.txt:1] Could be shorter\n\n{FAIL}"
    world.agent("reviewer", review=[review])
    flags = ("--check", "test -e work.txt", "--max-loop", 1)
    shown = views(world, *flags, code=2, resume=("--dismiss", "F1"))
    assert lacking(shown, "Rename it", "Could be shorter", "already fails") == []
    assert "Note: F2 reviewer: work.txt:1: Could be shorter" in shown["summary"]
    assert "F1, dismissed by the user" in shown["md"]


def test_what_a_reviewer_checked_is_in_the_reports_and_is_no_note(world):
    world.headless_agent("creator")
    reviewer = world.headless_agent("reviewer", review=[f"[CHECKED] I ran it twice\n\n{PASS}"])
    shown = views(world)
    assert {name for name, view in shown.items() if "I ran it twice" in view} == {"md", "html"}
    assert "I ran it twice" in shown["html"].partition('id="checked"')[2].partition("</section")[0]
    assert (reviewer.kinds, json.loads(shown["json"])["notes"]) == (["review"], [])


def test_the_answer_of_a_run_that_changed_no_file(world):
    world.agent("creator", build=["It listens on port 8080.\n\nSee the settings."])
    world.agent("reviewer", review=[f"[NOTE] I did not try it on Windows\n\n{PASS}"])
    shown = views(world)
    assert lacking(shown, "port 8080", "See the settings", "not try it on Windows") == []


def test_the_answer_to_a_follow_up_that_changed_no_file(world):
    world.agent("creator", fix=["Because the old name was taken."])
    assert "The answer" not in world.loop().stderr
    assert "    | Because the old name was taken.\n" in world.resume("--say", "Why?").stderr


def test_the_question_of_a_blocked_run(world):
    world.agent("creator")
    world.agent("reviewer", review=["[BLOCKED] Which value did you agree on"])
    shown = views(world, code=4)
    assert lacking(shown, "Which value did you agree on") == []
    assert json.loads(shown["json"])["obstacles"] == ["reviewer needs an answer from you"]


def test_a_clean_run_adds_only_its_baseline(world):
    world.agent("creator")
    world.agent("reviewer")
    shown = world.loop("--check", "true").stderr
    assert re.search(r"^Baseline: passed in ", shown, re.MULTILINE)
    labels = re.findall(r"^ *([^:]+):", shown.rpartition("\n\n")[2], re.MULTILINE)
    assert labels == ["APPROVED", "Files changed", "Time", "Next"]


@pytest.fixture
def asked(world):
    done = [["write", "work.txt", "x"], ["reply", "Done."]]
    creator = world.agent(
        "creator", build=[[["gate", "go"], ["reply", "[BLOCKED] Which port?"]], done]
    )

    def start(*flags):
        terminal = Terminal(world).loop(*flags)
        creator.wait_for("gate")
        terminal.type("stray keys")
        terminal.wait_for("stray keys")
        world.open_gate("go")
        terminal.wait_for("Which port?", "Your answer:")
        return terminal

    return creator, start


def test_a_pasted_answer_reaches_the_agent_whole_and_stray_keys_do_not(world, asked):
    creator, start = asked
    terminal = start("--notify", f"cat >> {world.folder}/told")
    terminal.press("-l", "Port 81\ntouch ../ran\nand 포트 82")
    terminal.finish()
    request = creator.requests("build")[1]
    assert "Port 81\ntouch ../ran\nand 포트 82" in request and "stray" not in request
    assert not (world.folder / "ran").exists()
    notices = [json.loads(row) for row in world.read("../told").splitlines()]
    assert [each["question"] for each in notices if each["event"] == "needs_user"] == [
        "Which port?"
    ]


def test_the_answer_may_come_from_another_terminal(world, asked):
    creator, start = asked
    terminal = start()
    status = world.inv("mam.status", "--json").result
    assert status["needs_user"] and status["phase"] == "waiting"
    world.inv("mam.say", "Port 81")
    terminal.finish()
    assert "Port 81" in creator.requests("build")[1]


@pytest.mark.parametrize("keys", [["Enter"], ["C-d"], ["-l", "half an ans"]])
def test_with_no_answer_the_run_ends_as_blocked(asked, keys):
    terminal = asked[1]("--wait-timeout", "2s")
    terminal.press(*keys)
    screen = terminal.finish(4)
    assert '--say "YOUR ANSWER"' in screen and screen.rstrip().endswith("$")


def test_the_wait_for_an_answer_is_timed_apart(world, asked):
    asked[1]("--wait-timeout", "1s").finish(4)
    assert world.inv("mam.status", "--json").result["phase_seconds"]["waiting"] >= 1


def test_advice_is_dropped_once_it_no_longer_applies(world):
    world.agent("creator")
    during, _, summary = world.loop("--commit", "--check", "test -e work.txt").stderr.rpartition(
        "\n\n"
    )
    page = world.inv("mam.report", "--out", "-").stdout
    advice = "The run goes on"
    assert (advice in during, advice in summary, advice in page) == (True, False, False)
    assert "already fails before the first turn" in page
