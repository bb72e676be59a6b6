"""One turn, beside the least that a safe turn can cost, and beside CAO's."""

import contextlib
import itertools
import subprocess
import time
from functools import partial
from statistics import median

from benchmarks import cao
from benchmarks.bare_request import BareRequest
from benchmarks.bench import Bench, Row, at_most, ms
from benchmarks.stage import PATIENCE, Stage, task, times_of

TURNS = 20  # in each sample


def measure(bench: Bench) -> list[Row]:
    with Stage(bench.programs) as stage, contextlib.ExitStack() as stack:
        stage.start_agents({"planner": "planner", "creator": "creator"})
        samplers = [lambda: loop_turns(stage), lambda: _floor_turns(stage)]
        if bench.cao:
            cao_turn = stack.enter_context(cao.turns(bench.cao))
            samplers.append(lambda: [cao_turn()])
        ours, floor, *peer = (
            median(itertools.chain(*samples)) for samples in bench.interleave(15, *samplers)
        )
    rows = [at_most(2, "One turn", ours, floor, "four bare tmux calls")]
    for theirs in peer:
        rows.append(Row("One turn of CAO", ms(theirs), "our turn", f"{theirs / ours:.0f}x"))
    return rows


def loop_turns(stage: Stage) -> list[float]:
    """From one reply to the next. Turns over a plan follow each other with no checks between."""
    team = ("--planner", "planner", "--creator", "creator")
    stage.timed(stage.inv, "mam.plan", "--task", task(), *team, "--plan-talk", str(TURNS // 2))
    replies = times_of("turn_replied", stage.journal())
    return [later - earlier for earlier, later in itertools.pairwise(replies)]


def _floor_turns(stage: Stage) -> list[float]:
    return [_floor_turn(stage, ("creator", "planner")[number % 2]) for number in range(TURNS)]


def _floor_turn(stage: Stage, agent: str) -> float:
    """Look, paste, look for the echo, press Enter, and have the reply. Nothing is checked."""
    target, request = ("-t", f"={agent}:"), BareRequest.write(stage.folder)
    tmux = partial(subprocess.run, env=stage.env, stdout=subprocess.PIPE, check=True)
    start = time.perf_counter()
    tmux([stage.tmux, "capture-pane", "-p", *target])
    tmux([stage.tmux, "set-buffer", request.line, ";", "paste-buffer", "-p", "-d", *target])
    tmux([stage.tmux, "capture-pane", "-p", *target])
    tmux([stage.tmux, "send-keys", *target, "Enter"])
    while not request.is_answered():
        if time.perf_counter() - start > PATIENCE:
            raise TimeoutError(f"'{agent}' did not answer a bare turn")
        time.sleep(0.0001)
    return time.perf_counter() - start
