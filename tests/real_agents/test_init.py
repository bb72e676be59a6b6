"""The CLIs find what `inv mam.init` writes: it reaches their model without the model's help."""

import pytest

from mam_invoke.agents.screen import Activity

from .pane import wait_until

SKILL = "multi-agent-mux-loop/SKILL.md"


@pytest.fixture
def pane(stage, model, cli):
    stage.inv("mam.init").finish()
    pane = stage.start_by_hand(cli)
    pane.wait_for(Activity.IDLE)
    pane.ask(model, "hello")
    pane.wait_for(Activity.IDLE, "", showing="Finished.")
    return pane


def send(pane, model, command, job):
    pane.submit(f"{command} --creator builder by-hand {job}")
    turn = wait_until(lambda: model.turns.get(job), pane.describe)
    pane.wait_for(Activity.IDLE, "")
    assert "--creator builder" in turn.message
    return turn.message


@pytest.mark.parametrize("cli", ["claude"])
def test_claude_has_the_command(pane, model):
    assert SKILL in send(pane, model, "/multi-agent-mux-loop", "command")


@pytest.mark.parametrize("cli", ["codex"])
def test_codex_has_the_skill(pane, model):
    assert SKILL in model.bodies[0]


@pytest.mark.parametrize("cli", ["gemini"])
def test_gemini_has_the_skill_and_both_commands(pane, model):
    assert SKILL in model.bodies[0]
    assert SKILL in send(pane, model, "/multi-agent-mux-loop:run", "command")
    assert "--target-agent NAME" not in model.bodies[-1]

    send(pane, model, "/multi-agent-mux-loop", "skill")
    wait_until(lambda: "--target-agent NAME" in model.bodies[-1], pane.describe)
