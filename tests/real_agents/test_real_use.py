"""The screens of a long day: usage limits, background work, lost logins and other settings."""

import json
import socket
import time
from pathlib import Path

import pytest

from mam_invoke.agents.screen import Activity

from .model import Hold, Refuse, Say, Shell, server
from .model.scripted import agree
from .model.tools import Call
from .pane import wait_until


def home(stage):
    return Path(stage.environment["HOME"])


def start(stage, cli):
    # With another kind of login, a CLI may try other hosts. The scripted server refuses them all.
    stage.environment["HTTPS_PROXY"] = stage.environment["ANTHROPIC_BASE_URL"].rpartition("/")[0]
    stage.environment["NO_PROXY"] = "127.0.0.1"
    pane = stage.start_by_hand(cli)
    pane.wait_for(Activity.IDLE, "")
    stage.register(**{cli: "creator"})
    return pane


def build(stage, cli, *flags):
    return stage.inv("mam.build", f"--creator={cli}", "--task=Fix the greeting", "--json", *flags)


@pytest.fixture
def add_headers(monkeypatch):
    """Have the server add headers to each answer that has this status."""
    send = server._Handler._send

    def add(wanted, more):
        def with_more(handler, status, text, headers=None):
            send(handler, status, text, {**(headers or {}), **(more if status == wanted else {})})

        monkeypatch.setattr(server._Handler, "_send", with_more)

    return add


def test_claude_waits_out_a_usage_limit_by_itself(stage, model, add_headers, see):
    stage.environment["CLAUDE_CODE_OAUTH_TOKEN"] = stage.environment.pop("ANTHROPIC_API_KEY")
    facts = {"status": "rejected", "representative-claim": "five_hour"}
    facts["reset"] = str(int(time.time()) + 3000)
    add_headers(429, {f"anthropic-ratelimit-unified-{key}": text for key, text in facts.items()})
    model.script = lambda turn: (Refuse(429) for _ in range(99))
    pane = start(stage, "claude")

    run = build(stage, "claude", "--wait-timeout=6s", "--fallback=claude=codex")
    see(pane, "waits-for-reset", Activity.RETRYING, "", showing="ontinuing automatically")
    assert "limit, past --wait-timeout" in run.finish(status=3).result()["reason"]
    assert [(turn.cli, turn.deliveries) for turn in model.turns.values()] == [("claude", 1)]


def test_claude_asks_what_to_do_when_its_credits_are_spent(stage, model, add_headers, see):
    stage.environment["CLAUDE_CODE_OAUTH_TOKEN"] = stage.environment.pop("ANTHROPIC_API_KEY")
    facts = {"status": "rejected", "representative-claim": "overage", "overage-status": "rejected"}
    facts |= {"overage-disabled-reason": "out_of_credits", "reset": str(int(time.time()) + 200000)}
    add_headers(429, {f"anthropic-ratelimit-unified-{key}": text for key, text in facts.items()})
    model.script = lambda turn: (Refuse(429) for _ in range(99))
    pane = start(stage, "claude")

    build(stage, "claude").wait_to_say("out of usage credits")
    see(pane, "out-of-credits", Activity.DIALOG)


@pytest.mark.parametrize("cli", ["hermes", "opencode"])
def test_a_cli_that_draws_a_narrow_pane_differently_is_not_interrupted(stage, model, cli, see):
    hold = Hold()
    model.script = lambda turn: (step for step in (agree(turn) if turn.reply else [hold]))
    pane = start(stage, cli)
    pane.ask(model, "own")
    pane.resize(48, 30)
    wait_until(lambda: "esc interrupt" not in pane.text() and "❯ msg" not in pane.text(), pane.text)
    see(pane, "narrow-busy", Activity.BUSY, "")

    run = build(stage, cli)
    run.wait_to_say("Busy with something else")
    assert list(model.turns) == ["own"]
    hold.released.set()
    run.finish()


def test_claude_is_busy_while_its_work_is_in_the_background(stage, model, monkeypatch, see):
    gate, helper = stage.project.parent / "gate", Hold()
    wait = {"command": f"until test -e {gate}; do sleep 0.1; done", "run_in_background": True}
    errand = {"description": "Look", "prompt": "by-hand errand", "run_in_background": True}
    calls = {"wait": Call("Bash", wait), "errand": Call("Agent", errand)}
    usual = server.tool_call
    monkeypatch.setattr(
        server,
        "tool_call",
        lambda cli, step: calls[step.command] if isinstance(step, Shell) else usual(cli, step),
    )
    steps = {"shell": [Shell("wait")], "agent": [Shell("errand")], "errand": [helper, Say("Ok.")]}
    model.script = lambda turn: (step for step in steps.get(turn.id) or agree(turn))
    pane = start(stage, "claude")

    pane.ask(model, "agent")
    see(pane, "background-agent", Activity.BUSY, "", showing="background agent")
    helper.released.set()
    pane.wait_for(Activity.IDLE, "")

    pane.ask(model, "shell")
    pane.wait_for(Activity.DIALOG)

    def approved():  # it ignores a key that comes just as the dialog opens
        pane.press("Enter")
        return pane.reading().activity is not Activity.DIALOG

    wait_until(approved, pane.describe)
    see(pane, "background-shell", Activity.IDLE, "", showing="still running")
    run = build(stage, "claude")
    run.wait_to_say("Busy with something else")
    assert set(model.turns) == set(steps)
    gate.touch()
    run.finish()


def test_claude_needs_the_user_to_log_in(stage, see):
    del stage.environment["ANTHROPIC_API_KEY"]
    pane = start(stage, "claude")
    build(stage, "claude").wait_to_say("needs you")
    see(pane, "logged-out", Activity.DIALOG, "", showing="/login")


def test_claude_stops_on_a_lost_connection_and_on_a_timeout(stage, model, see):
    (home(stage) / ".claude").mkdir(exist_ok=True)
    status_line = {"statusLine": {"type": "command", "command": "echo my status"}}
    (home(stage) / ".claude/settings.json").write_text(json.dumps(status_line))
    stage.environment |= {"CLAUDE_CODE_MAX_RETRIES": "0", "API_TIMEOUT_MS": "2000"}
    hold = Hold()
    model.script = lambda turn: (step for step in [hold, Say("Too late.")])
    pane = start(stage, "claude")
    pane.submit("by-hand slow")
    see(pane, "timed-out", Activity.LIMIT, "", showing="timed out")
    hold.released.set()

    with socket.socket() as never_listens:
        never_listens.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{never_listens.getsockname()[1]}"
        stage.tmux("set-environment", "-g", "ANTHROPIC_BASE_URL", url)
        stage.tmux("rename-session", "-t", "=claude", "first")
        pane = start(stage, "claude")
        pane.submit("hello")
        see(pane, "no-connection", Activity.LIMIT, "", showing="API Error")


def test_gemini_takes_turns_in_both_vim_modes(stage, see):
    path = home(stage) / ".gemini/settings.json"
    settings = json.loads(path.read_text())
    settings["general"]["vimMode"] = True
    path.write_text(json.dumps(settings))
    (stage.project / ".geminiignore").write_text("!.mam/**\n")
    pane = start(stage, "gemini")
    see(pane, "vim-insert", Activity.IDLE, "", showing="[INSERT]")
    build(stage, "gemini").finish()
    pane.press("Escape")
    see(pane, "vim-normal", Activity.IDLE, "", showing="[NORMAL]")
    build(stage, "gemini").finish()


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_the_tokens_of_a_session_are_those_that_the_server_reported(stage, model, cli):
    pane = start(stage, cli)
    model.script = lambda turn: (step for step in [Say("That was the user's own.")])
    pane.ask(model, "own")
    pane.wait_for(Activity.IDLE, "", showing="own.")
    model.script = agree
    for _ in range(2):
        before = model.answers
        run = stage.inv("loop", f"--creator={cli}", "--task=Fix the greeting", "--json")
        usage, answers = run.finish().result()["usage"], model.answers - before
        assert answers >= 6
        assert (usage["input_tokens"], usage["output_tokens"]) == (10 * answers, answers)
        assert (usage["turns"], usage["unmeasured_turns"], usage["cost_usd"]) == (2, 0, None)
        pane.submit("/clear")
