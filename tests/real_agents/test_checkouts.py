"""In a run's own checkout, each CLI behaves as it does in the user's folder."""

import json
import sys
import time
from pathlib import Path

import pytest

from .model import Read, Shell, Write
from .model.scripted import agree
from .pane import ENTER_PATIENCE, wait_until

INSTRUCTIONS = {
    "claude": ["CLAUDE.local.md", ".claude/rules/mine.md", "../CLAUDE.md"],
    "codex": ["AGENTS.override.md"],
    "gemini": ["GEMINI.md"],
    "opencode": ["AGENTS.md"],
    "hermes": [".hermes.md"],
}


def ignored(stage, name, text):
    path = stage.project / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    with (stage.project / ".git/info/exclude").open("a") as rules:
        rules.write(f"/{name}\n")


def build(stage, cli):
    arguments = ("mam.build", "--task=Add a file", "--json", f"--creator={cli}")
    result = stage.inv(*arguments).finish(timeout=240).result()
    assert not Path(result["worktree"]).is_relative_to(stage.project)
    return result


def distrust(stage):
    home = Path(stage.environment["HOME"])
    for path in (home / ".claude.json", home / ".codex/config.toml"):
        path.write_text(path.read_text().replace(str(stage.project), "/another/project"))


def test_instructions_that_git_ignores_are_followed(stage, model, cli):
    for number, name in enumerate(INSTRUCTIONS[cli]):
        ignored(stage, name, f"Always mind the marmot number {number}.\n")
    if cli == "gemini":
        ignored(stage, ".env", f"GEMINI_API_KEY={stage.environment.pop('GEMINI_API_KEY')}\n")

    result = build(stage, cli)

    assert "".join(model.bodies).count("only its files come back")
    for number in range(len(INSTRUCTIONS[cli])):
        assert f"marmot number {number}" in "".join(model.bodies)
    assert (result["files"], result["warnings"]) == ([], [])


@pytest.mark.parametrize("is_trusted", [True, False])
def test_claude_has_the_projects_rules_as_far_as_it_is_trusted(stage, model, is_trusted):
    (stage.project / ".claude").mkdir()
    shared = {"permissions": {"allow": ["Bash(sh allowed.sh)"]}}
    (stage.project / ".claude/settings.json").write_text(json.dumps(shared))
    (stage.project / "allowed.sh").write_text("touch allowed.txt\n")
    (stage.project / "secret.txt").write_text("swordfish\n")
    stage.commit()
    own = {"model": "opus", "permissions": {"deny": [f"Read(/{stage.project}/secret.txt)"]}}
    ignored(stage, ".claude/settings.local.json", json.dumps(own))
    if not is_trusted:
        distrust(stage)

    def script(turn):
        yield Shell("sh allowed.sh")
        yield Read(turn.workdir / "secret.txt")
        yield from agree(turn)

    model.script = script

    assert build(stage, "claude")["files"] == (["allowed.txt"] if is_trusted else [])
    assert "swordfish" not in "".join(model.bodies)
    assert "opus" in json.loads(model.bodies[-1])["model"]


@pytest.mark.parametrize("is_trusted", [True, False])
def test_codex_has_the_projects_settings_as_far_as_it_is_trusted(stage, model, is_trusted):
    ignored(stage, ".codex/config.toml", 'developer_instructions = "Mind the marmot."\n')
    if not is_trusted:
        distrust(stage)
    config = Path(stage.environment["HOME"], ".codex/config.toml")
    before = config.read_text()

    build(stage, "codex")

    assert ("Mind the marmot" in "".join(model.bodies)) is is_trusted
    assert config.read_text() == before


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_a_conversation_opens_while_its_checkout_is_there(stage, model, cli):
    def script(turn):
        yield Write(turn.workdir / "new.txt", "By the creator.\n")
        yield from agree(turn)

    model.script = script
    build(stage, cli)
    (turn,) = model.turns

    attach = (sys.executable, "-m", "invoke", "mam.attach", cli)
    stage.tmux("new-session", "-d", "-x", "200", "-y", "200", *attach)

    if cli == "claude":  # it has no flag for trust, so the user answers
        wait_until(lambda: "Trust this folder?" in stage.panes_in_words(), stage.panes_in_words)
        again_at = 0

        def trust():
            """The dialog ignores an Enter for as long as keys keep coming."""
            nonlocal again_at
            screen = stage.panes_in_words()
            if "Trust this folder?" in screen and time.monotonic() >= again_at:
                stage.tmux("send-keys", "Enter" if "❯ Yes" in screen else "Down")
                again_at = time.monotonic() + ENTER_PATIENCE
            return "Trust this folder?" not in screen

        wait_until(trust, stage.panes_in_words)
    wait_until(lambda: turn in stage.panes_in_words(), stage.panes_in_words, 60)
