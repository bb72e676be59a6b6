"""Each CLI, started by hand, is led through its states and read with its profile."""

import pytest

from mam_invoke.agents.screen import Activity
from tests.agents.screens import POINTER

from .model import Hold, Refuse, Say, Shell
from .pane import PROFILES, wait_until

TALK = """\
The client now handles these:

Do you want to proceed?

❯ 1. Yes

✻ Working… (3s • esc to interrupt) · retrying in 4s

∷ API Error: 429 rate limit exceeded

■ You've hit your usage limit.

✕ [API Error: 500, quota exceeded]"""


def test_states_are_read(stage, model, cli, see):
    pane = stage.start_by_hand(cli)
    see(pane, "fresh", Activity.IDLE, "")

    pane.paste(POINTER)
    see(pane, "pasted", Activity.IDLE, POINTER)
    pane.press("-N", str(len(POINTER)), "BSpace")
    pane.wait_for(Activity.IDLE, "")

    hold = Hold()
    model.script = lambda turn: (step for step in [hold, Say(TALK)])
    pane.ask(model, "talk")
    see(pane, "busy", Activity.BUSY, "")
    pane.type("please fix the")
    see(pane, "busy-draft", Activity.BUSY, "please fix the")
    hold.released.set()
    see(pane, "draft", Activity.IDLE, "please fix the", showing="quota")
    pane.erase()
    see(pane, "talk", Activity.IDLE, "", showing="quota")

    model.script = lambda turn: (step for step in [Shell("rm -rf build", outside_sandbox=True)])
    pane.ask(model, "remove")
    see(pane, "approval", Activity.DIALOG, showing="llow" if cli == "opencode" else "1.")
    pane.refuse()
    see(pane, "refused", Activity.IDLE, "")

    if cli != "opencode":  # whose menus take the cursor out of the box, and so read as unknown
        # Enter takes Gemini's suggestion, which comes a moment after the text.
        pane.submit("/model", once_shown="Manage model" if cli == "gemini" else "")
        see(pane, "menu", Activity.DIALOG)
        pane.press("Escape")
        pane.wait_for(Activity.IDLE, "")

    pane.resize(170, 30)
    pane.paste("first line\nsecond line")
    pane.wait_for(Activity.IDLE, "first line second line")
    pane.press("Up")
    wait_until(lambda: "first" in (now := pane.screen()).styled[now.cursor_y], pane.describe)
    see(pane, "wide-draft", Activity.IDLE, "first line second line")


def test_errors_are_read(stage, model, cli, see):
    pane = stage.start_by_hand(cli)
    pane.wait_for(Activity.IDLE, "")

    def answer_always(step):
        model.script = lambda turn: (step for _ in range(99))

    answer_always(Refuse(429))
    pane.ask(model, "spent")
    if cli == "gemini":
        see(pane, "quota-question", Activity.DIALOG, showing="Keep trying")
        pane.press("2")
    see(pane, "limit", Activity.LIMIT, "", showing="quota" if cli == "gemini" else "limit")

    if cli != "gemini":  # which retries this for minutes
        answer_always(Refuse(500))
        pane.ask(model, "broken")
        words = {"codex": "demand", "opencode": "server"}.get(cli, "500")
        see(pane, "error", Activity.LIMIT, "", showing=words)

    if PROFILES[cli].screen.retrying:
        answer_always(Refuse(500 if cli == "codex" else 429, final=False))
        pane.ask(model, "throttled")
        see(pane, "retrying", Activity.RETRYING)
    answer_always(Say("Back again."))
    if not PROFILES[cli].screen.retrying:
        pane.ask(model, "again")
    see(pane, "recovered", Activity.IDLE, "", showing="again.")


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini"])
def test_trust_question_is_a_dialog(stage, cli, see):
    unknown = stage.project.with_name("unknown")
    stage.run("git", "init", "--quiet", str(unknown))
    del stage.environment["GEMINI_CLI_TRUST_WORKSPACE"]
    pane = stage.start_by_hand(cli, folder=unknown)
    see(pane, "trust", Activity.DIALOG, showing="rust")
