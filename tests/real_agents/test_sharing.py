"""The loop shares an agent with the user who started it, and types only when that is safe."""

import time

from mam_invoke.agents.screen import Activity

from .model import Hold, Refuse, Say, Shell, Write
from .model.scripted import agree
from .pane import wait_until


def test_a_session_started_by_hand(stage, model, cli):
    """One test for all of it, since starting a CLI is what takes the time."""
    pane = stage.start_by_hand(cli)
    pane.wait_for(Activity.IDLE)
    stage.register(**{cli: "creator"})
    (stage.project / ".geminiignore").write_text("!.mam/**\n")
    # Or its next version would count as the work of a run that ended with its turn open.
    (stage.project / ".gitignore").write_text("invoke.yaml\n")

    def build(*flags):
        model.turns.clear()
        return stage.inv("mam.build", f"--creator={cli}", "--task=Mend the greeting", *flags)

    for case in (
        gets_no_key_at_a_dialog,
        keeps_a_draft,
        is_not_interrupted,
        is_waited_for_at_a_limit,
        takes_a_request_inline,
        is_not_typed_at_blindly_when_its_patterns_stop_matching,
        is_noticed_when_killed,
    ):
        model.script = agree
        stage.configure()
        case(stage, model, pane, build)


def gets_no_key_at_a_dialog(stage, model, pane, build):
    precious = stage.project / "precious"
    precious.mkdir()
    model.script = lambda turn: (step for step in [Shell("rm -rf precious", outside_sandbox=True)])
    pane.ask(model, "remove")
    pane.wait_for(Activity.DIALOG)
    model.script = agree

    run = build()
    run.wait_to_say("needs you")
    pane.wait_for(Activity.DIALOG)
    assert "mam-turn" not in pane.text()
    assert not pane.screen().typed

    pane.refuse()
    run.finish()
    assert precious.exists()
    assert deliveries(model) == [1]


def keeps_a_draft(stage, model, pane, build):
    pane.type("please fix the")
    pane.press("Home")  # where the cursor of an empty box stands

    run = build()
    run.wait_to_say("needs you")
    assert pane.reading().box == "please fix the"
    assert not model.turns

    pane.erase()
    run.finish()
    assert deliveries(model) == [1]
    assert not any("please fix" in turn.message for turn in model.turns.values())


def is_not_interrupted(stage, model, pane, build):
    hold, own = Hold(), stage.project / "own.txt"
    model.script = lambda turn: (step for step in [hold, Write(own, "The user's own job.\n")])
    job = pane.ask(model, "own")
    assert hold.reached.wait(60)
    pane.wait_for(Activity.BUSY)
    model.script = agree

    run = stage.inv("mam.build", f"--creator={pane.cli}", "--task=Mend the greeting")
    run.wait_to_say("Busy with something else")
    assert list(model.turns.values())[-1] is job

    hold.released.set()
    run.finish()
    assert own.exists()
    assert set(deliveries(model)) == {1}


def is_waited_for_at_a_limit(stage, model, pane, build):
    spent = True

    def script(turn):
        while spent:
            # Gemini would ask the user what to do about a spent quota.
            yield Refuse(429, final=pane.cli != "gemini")
        yield from agree(turn)

    model.script = script
    run = build()
    run.wait_to_say("Waiting on a limit")
    spent = False

    run.finish()
    assert len(model.turns) == 1


def takes_a_request_inline(stage, model, pane, build):
    stage.configure(profiles={pane.cli: {"inline": True}})

    build().finish()

    assert deliveries(model) == [1]
    assert all("Mend the greeting" in turn.message for turn in model.turns.values())


def is_not_typed_at_blindly_when_its_patterns_stop_matching(stage, model, pane, build):
    fields = ("box", "idle", "busy", "busy_title", "dialog", "dialog_title", "retrying", "limit")
    stage.configure(profiles={pane.cli: dict.fromkeys(fields, "(?P<text>no longer drawn)")})

    if pane.cli == "opencode":
        # It draws no prompt, so without its profile nothing shows where typing is safe.
        assert "no input box" in build("--wait-timeout=5s").finish(status=3).output
        assert not model.turns
    else:
        assert "generic rules apply" in build().finish().output
        assert deliveries(model) == [1]
    pane.wait_for(Activity.IDLE, "")


def is_noticed_when_killed(stage, model, pane, build):
    hold = Hold()
    model.script = lambda turn: (step for step in [hold, Say("Too late.")])
    run = build("--json")
    wait_until(hold.reached.is_set, run.describe)

    pane.kill()
    killed_at = time.monotonic()

    assert "died" in run.finish(status=3).result()["reason"]
    assert time.monotonic() - killed_at < 5
    hold.released.set()


def deliveries(model):
    return [turn.deliveries for turn in model.turns.values()]
