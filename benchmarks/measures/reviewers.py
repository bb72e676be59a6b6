"""A review by many agents, beside a review by one."""

from functools import partial
from statistics import median
from typing import NamedTuple

from benchmarks.bench import Bench, Row, at_most, ms
from benchmarks.stage import Stage, times_of

MANY, MOST = 32, 64


class Review(NamedTuple):
    command: float
    phase: float
    passes: int


def measure(bench: Bench) -> list[Row]:
    with Stage(bench.programs) as stage:
        names = stage.start_team(MOST)
        (stage.repo / "work.txt").write_text("A change to review.\n")
        one, many, most = bench.interleave(
            15, *(partial(_review, stage, names[:count]) for count in (1, MANY, MOST))
        )
    rows = [
        at_most(
            3, f"Review by {MANY}, {what}", median(getattr(review, part) for review in many),
            median(getattr(review, part) for review in one), "by one",
        )
        for part, what in (("command", "whole command"), ("phase", "review phase alone"))
    ]  # fmt: skip
    took, worked = median(r.command for r in most), all(r.passes == MOST for r in most)
    return [*rows, Row(f"Review by {MOST}, whole command", ms(took), target="works", met=worked)]


def _review(stage: Stage, names: list[str]) -> Review:
    command = stage.timed(stage.inv, "mam.review", "--reviewer", ",".join(names))
    events = stage.journal()
    phase = times_of("round_ended", events)[-1] - times_of("phase_started", events)[-1]
    passed = [e for e in events if e["event"] == "turn_replied" and e["verdict"] == "PASS"]
    return Review(command.seconds, phase, len(passed))
