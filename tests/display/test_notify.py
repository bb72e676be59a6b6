"""`--notify`: the command is told, and can do the run no harm."""

import json

import pytest

from mam_invoke.display import notifier
from mam_invoke.journal.result import result_of
from mam_invoke.system import processes
from tests.display.story import Story
from tests.harness.waiting import until
from tests.harness.world import failing

pytestmark = pytest.mark.headless

SHELL_CODE = "$(touch owned) `touch owned` '; touch owned; ' 한글"


def test_it_is_told_of_a_dialog_and_of_the_end_as_json(world):
    steps = [["dialog", f"{SHELL_CODE} 1. Yes"], ["reply", "Done."]]
    creator = world.agent("creator", known=True, build=[steps])
    world.agent("reviewer", review=[failing(SHELL_CODE)])
    told = world.folder / "told"
    command = f"cat >> {told}; echo noise; echo 'no display' >&2; exit 9"
    run = world.start_loop("--notify", command, "--max-loop", "1")
    run.wait_for("The --notify command failed: noise no display")
    creator.press("1")
    result = run.finish(2).result

    needs, ended = map(json.loads, told.read_text().splitlines())
    assert needs.pop("detail")
    assert needs == {
        "event": "needs_user", "run": result["run"], "reason": "dialog", "session": "creator",
        "message": "creator needs you: it shows a dialog", "attach": "tmux attach -t '=creator'",
    }  # fmt: skip
    assert ended == {"event": "ended", "message": f"Run rejected: {result['reason']}", **result}
    assert ended["findings"][0]["text"] == SHELL_CODE
    assert not (world.repo / "owned").exists()


def test_the_run_goes_on_while_the_command_hangs(world):
    creator = world.agent("creator", known=True, build=[[["dialog", "1. Yes"], ["reply", "Done."]]])
    started, finished = world.folder / "started", world.folder / "finished"
    command = (
        f"touch {started}; until test -e {world.gates}/go; do sleep 0.01; done; touch {finished}"
    )
    run = world.start_loop("--notify", command)
    until(started.exists)
    creator.press("1")
    run.wait_for("APPROVED")
    assert not finished.exists()
    world.open_gate("go")
    assert run.finish().result["outcome"] == "approved"


def notified(folder, command):
    run, warnings = Story(folder).end().sight(), []
    notifier.Notifier(command, folder, warnings.append).finish(result_of(run.state, folder))
    return warnings


@pytest.mark.parametrize("hang", ["exec sleep 600", "exec sleep 600 >/dev/null 2>&1"])
def test_a_command_that_hangs_is_stopped(tmp_path, monkeypatch, hang):
    monkeypatch.setattr(notifier, "TIMEOUT", 0.5)
    assert "took over 0.5s" in notified(tmp_path, f"echo $$ > pid; {hang}")[0]
    until(lambda: not any(processes.find(int(pid.read_text())) for pid in tmp_path.glob("pid")))


@pytest.mark.parametrize(
    ("command", "warning"),
    [("yes >&2", "printed over 1 MiB"), ("no-such-program", "not found"), ("exit 5", "exit 5")],
)
def test_a_command_that_fails_is_one_warning(tmp_path, command, warning):
    (given,) = notified(tmp_path, command)
    assert warning in given
