"""A loop in tmux with many rounds, a long diff, a long registry or a long past."""

import itertools
from collections.abc import Callable
from functools import partial
from statistics import median

from benchmarks.bench import Bench, Row, at_most, mib
from benchmarks.measures.start import to_first_prompt
from benchmarks.stage import Finished, Stage, times_of

GROWTH = 10
NOISE = 1.1  # how far apart two medians may be that should be the same
ROUNDS, DIFF_MB, RUNS, ENTRIES = 3, 1, 1000, 50


def measure(bench: Bench) -> list[Row]:
    return [*_rounds(bench), *_diff(bench), *_stored_runs(bench), *_registry(bench)]


def _compare(bench: Bench, what: str, usual: int, run: Callable[[int], Finished]) -> list[Row]:
    """Time and memory of a whole command. `what` has a place for the size."""
    large, small = bench.interleave(7, partial(run, usual * GROWTH), partial(run, usual))
    name, against = what.format(usual * GROWTH), f"at {usual}"
    seconds = [median(each.seconds for each in samples) for samples in (large, small)]
    memory = [median(each.memory for each in samples) for samples in (large, small)]
    return [
        at_most(GROWTH, f"{name}: time", seconds[0], seconds[1], against),
        at_most(GROWTH, f"{name}: memory", memory[0], memory[1], against, mib),
    ]


def _rounds(bench: Bench) -> list[Row]:
    early: list[float] = []
    late: list[float] = []
    with Stage(bench.programs) as stage:
        reviewers = stage.start_team(1)

        def run(rounds: int) -> Finished:
            command = stage.loop_command(reviewers, pass_in=rounds)
            finished = stage.timed(*command, "--max-loop", str(rounds))
            stage.undo_work()
            if rounds > ROUNDS:
                starts = times_of("round_started", stage.journal())
                lengths = [end - start for start, end in itertools.pairwise(starts)]
                early.extend(lengths[2:7])  # the first two also prepare templates
                late.extend(lengths[-5:])
            return finished

        rows = _compare(bench, "{} rounds", ROUNDS, run)
    # The fixed cost of starting could hide a slowing in the rows above.
    return [*rows, at_most(NOISE, "One of rounds 25 to 29", median(late), median(early), "3 to 7")]


def _diff(bench: Bench) -> list[Row]:
    with Stage(bench.programs) as stage:
        reviewers = stage.start_team(1)

        def run(megabytes: int) -> Finished:
            stage.undo_work()
            return stage.timed(*stage.loop_command(reviewers, write=megabytes * 1_000_000))

        return _compare(bench, "A diff of {} MB", DIFF_MB, run)


def _registry(bench: Bench) -> list[Row]:
    with Stage(bench.programs) as stage:
        reviewers = stage.start_team(1)

        def run(entries: int) -> Finished:
            stage.undo_work()
            stage.write_registry(entries)
            return stage.timed(*stage.loop_command(reviewers), "--cleanup")

        return _compare(bench, "{} registry entries", ENTRIES, run)


def _stored_runs(bench: Bench) -> list[Row]:
    with Stage(bench.programs) as empty, Stage(bench.programs) as full:
        for stage in (empty, full):
            reviewers = stage.start_team(1)
        full.timed(*full.loop_command(reviewers, pass_in=ROUNDS))
        full.undo_work()
        full.copy_latest_run(RUNS - 1)
        crowded, alone = bench.medians(
            25, *(partial(to_first_prompt, stage, reviewers) for stage in (full, empty))
        )
    name = f"To the first prompt, {RUNS:,} runs stored"
    return [at_most(NOISE, name, crowded, alone, "with none")]
