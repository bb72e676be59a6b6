"""Runs too long for CI, so pytest finds them only when this file is named."""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

from mam_invoke.agents.screen import Activity

from .model import Write


@pytest.fixture
def cpu_load():
    burners = int(os.environ.get("MAM_AGENTS_BURNERS", os.cpu_count()))
    running = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(burners)]
    yield
    for burner in running:
        burner.kill()
        burner.wait()


def run_turns(stage, model, cli, count):
    """Have one agent build and review for `count` turns, and return the run's events."""
    rounds = count // 2

    def script(turn):
        if turn.kind == "review":
            yield turn.answer(
                "[VERDICT: PASS]" if turn.round == rounds else "Again.\nVerdict: FAIL"
            )
        else:
            yield Write(stage.project / f"round-{turn.round}.txt", "Done.\n")
            yield turn.answer("Done.")

    model.script = script
    stage.start_by_hand(cli).wait_for(Activity.IDLE)
    stage.register(**{cli: "creator"})
    (stage.project / ".geminiignore").write_text("!.mam/**\n")
    limits = (f"--max-loop={rounds}", "--max-rebut=0", "--turn-timeout=2m", "--wait-timeout=2m")
    loop = stage.inv("loop", f"--creator={cli}", "--task=Count", *limits, "--json")
    folder = Path(loop.finish(timeout=count * 30).result()["run_dir"])
    (journal,) = folder.glob("*.jsonl")
    return [json.loads(line) for line in journal.read_text().splitlines()]


def times(events, name):
    return {event["turn"]: event["at"] for event in events if event.get("event") == name}


def test_hundred_turns_under_load(stage, model, cli, cpu_load):
    events = run_turns(stage, model, cli, 100)

    assert len(times(events, "turn_opened")) == 100
    assert times(events, "turn_replied").keys() == times(events, "turn_opened").keys()
    assert {id_: turn.deliveries for id_, turn in model.turns.items()} == dict.fromkeys(
        times(events, "turn_opened"), 1
    )
    assert not times(events, "turn_reminded")


def test_latency(stage, model, cli, capsys):
    events = run_turns(stage, model, cli, 20)

    opened, replied = times(events, "turn_opened"), times(events, "turn_replied")
    asking = [model.turns[id_].asked_at[0] - at for id_, at in opened.items()]
    ending = [at - model.turns[id_].answered_at[-1] for id_, at in replied.items()]
    with capsys.disabled():
        print(
            f"\n{cli}: median of {len(opened)} turns:"
            f" {statistics.median(asking) * 1000:.0f} ms to the model's first request,"
            f" {statistics.median(ending) * 1000:.0f} ms from its last answer to the turn's end"
        )
    # A turn that ended before the model's last answer would have cut the agent short.
    assert min(ending) > 0
