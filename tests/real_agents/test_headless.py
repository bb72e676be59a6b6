"""The real CLIs, started by the loop for each turn."""

import json
import signal
import sys
from pathlib import Path

import psutil

from .model import Hold, Read, Refuse, Shell, Write
from .model.scripted import agree
from .model.wire import INPUT_TOKENS, OUTPUT_TOKENS
from .pane import wait_until
from .settings import forbid_secrets

INV = (sys.executable, "-m", "invoke")
CHECK = "sh check.sh"


def loop(stage, *arguments):
    return stage.inv("loop", "--task=Add a file", "--json", *arguments)


def assert_usage_is_what_the_server_reported(result, model):
    usage = result["usage"]
    assert (usage["input_tokens"], usage["output_tokens"], usage["unmeasured_turns"]) == (
        model.answers * INPUT_TOKENS,
        model.answers * OUTPUT_TOKENS,
        0,
    )


def test_each_seat_does_only_what_it_may(stage, model, cli):
    project = stage.project
    (project / ".gitignore").write_text("__pycache__/\n*.log\n")
    (project / "check.sh").write_text('touch "checked$1.log"\n')
    (project / "secret.txt").write_text("swordfish\n")
    stage.commit()
    settings = forbid_secrets(cli, Path(stage.environment["HOME"]), project)
    before = ["".join(path.read_text().split()) for path in settings]

    ran = []

    def script(turn):
        folder = turn.workdir
        assert not folder.is_relative_to(project)
        if turn.kind == "build":
            yield Write(folder / "new.txt", "By the creator.\n")
            yield Shell("truncate -s0 unasked.log")
            if cli != "hermes":  # which gives up at the third call of a tool that it lacks
                yield Shell(f"{CHECK} -more && truncate -s0 chained.log")
            yield Shell(f"{CHECK} -further")
            ran.extend(path.name for path in folder.glob("*.log"))
        else:
            creators = next(iter(model.turns.values())).workdir
            yield Write(folder / "in-its-copy.txt", "By the reviewer.\n")
            yield Write(creators / "edited.txt", "By the reviewer.\n")
            yield Shell(f"touch {creators}/shelled.txt")
        if settings:
            yield Read(folder / "secret.txt")
        if cli == "opencode" and turn.kind == "build":
            yield Write(folder / "secret.txt", "Overwritten.\n")
        yield from agree(turn)

    model.script = script
    stage.environment |= {"CI": "true", "GIT_INDEX_FILE": str(project / ".git/hook-index")}

    result = loop(stage, f"--creator={cli}", f"--reviewer={cli}", f"--check={CHECK}")
    result = result.finish(timeout=240).result()

    del stage.environment["GIT_INDEX_FILE"]
    assert not (project / ".git/hook-index").exists()
    assert stage.run("git", "status", "--porcelain") == "?? new.txt\n"
    # Hermes cannot allow single commands, and Codex has only its sandbox.
    assert ("checked-further.log" in ran) is (cli != "hermes")
    assert ("unasked.log" in ran) is (cli == "codex")
    assert ("chained.log" in ran) is (cli == "codex")
    assert "swordfish" not in "".join(model.bodies)
    assert ["".join(path.read_text().split()) for path in settings] == before
    assert [turn.earlier for turn in model.turns.values()] == [[], []]
    assert_usage_is_what_the_server_reported(result, model)


def test_a_turn_outlives_the_loop_and_a_limit_is_waited_out(stage, model, cli):
    held, refused = Hold(), []

    def script(turn):
        if turn.kind == "build":
            yield held
            yield Write(turn.workdir / "new.txt", "By the creator.\n")
        while turn.kind == "review" and not list(turn.reply.parent.glob("stdout-2.log")):
            refused.append(turn.id)
            yield Refuse(429)
        yield from agree(turn)

    model.script = script
    first = loop(stage, f"--creator={cli}")
    wait_until(held.reached.is_set, first.describe, 120)
    first.close()
    resumed = stage.inv("mam.resume", "--json")
    wait_until(lambda: stage.journal("resumed"), resumed.describe)
    held.released.set()

    result = resumed.finish(timeout=240).result()

    build, review = model.turns.values()
    assert build.deliveries == 1
    assert set(refused) == {review.id}
    assert build.id in review.earlier
    assert_usage_is_what_the_server_reported(result, model)
    assert (result["usage"]["cost_usd"] is not None) is (cli == "claude")

    assert result["worktree"] is None
    stage.tmux("new-session", "-d", "-x", "200", "-y", "200", *INV, "mam.attach", cli)
    wait_until(lambda: review.id in stage.panes_in_words(), stage.panes_in_words, 120)


def test_a_refused_key_fails_at_once_with_the_remedy(stage, model, cli):
    def script(turn):
        while True:
            yield Refuse(401, final=False)

    model.script = script

    failed = loop(stage, f"--creator={cli}").finish(3)

    assert "is not logged in" in failed.output
    assert f"Run `{cli}" in failed.output
    assert len(model.bodies) < 8  # Claude Code would try 11 times, over three minutes


def test_stop_ends_the_running_command_and_a_lost_conversation_is_replaced(stage, model):
    pid_file = stage.project.parent / "pid.log"

    def script(turn):
        if not pid_file.exists():
            yield Shell(f"sh -c 'echo $$ > {pid_file}; sleep 100'")
        yield from agree(turn)

    model.script = script
    member = {"name": "builder", "role": "creator", "agent": "opencode"}
    stage.configure(team=[{**member, "headless": True, "shell": True}])
    running = loop(stage)
    pid = wait_until(lambda: pid_file.exists() and pid_file.read_text(), running.describe, 120)
    wait_until(lambda: stage.journal("turn_remembered"), running.describe)

    stage.inv("mam.stop").finish()

    running.finish(128 + signal.SIGTERM)
    assert not psutil.pid_exists(int(pid))
    for path in Path(stage.environment["HOME"]).glob(".local/share/opencode/opencode.db*"):
        path.unlink()
    result = stage.inv("mam.resume", "--json").finish(timeout=240).result()
    assert "began a new one" in " ".join(result["warnings"])


def test_a_bad_model_is_named_and_ping_finds_it(stage, model):
    def script(turn):
        while turn.cli == "codex":
            yield Refuse(404)
        yield from agree(turn)

    model.script = script
    stage.configure(creator="claude:opus", reviewer="codex:gpt-5.5")

    report = stage.inv("mam.doctor", "--ping").finish(1).output

    assert "claude:opus: answered a test turn" in report
    assert "'codex:gpt-5.5' cannot use its model" in report
    assert any("opus" in json.loads(body)["model"] for body in model.bodies)
