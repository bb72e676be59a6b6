"""What both soaks share: playing seeds side by side, each in a world of its own, and the tally."""

import argparse
import shutil
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context

from tests.harness.memory import folder_in_memory
from tests.harness.world import World

PROGRESS_LINES = 20


class Soak:
    def __init__(self, package, description, unit, promises, count, jobs):
        """`unit` is what one seed plays, in the plural. `count` and `jobs` are the defaults."""
        self._unit, self._promises = unit, promises
        self.parser = argparse.ArgumentParser(prog=f"python -m {package}", description=description)
        add = self.parser.add_argument
        add(f"--{unit}", type=int, default=count, dest="count", metavar="N")
        add("--seed", type=int, default=0, help="the first seed")
        add("--only", type=int, nargs="+", metavar="SEED", help="play just these")
        add("--jobs", type=int, default=jobs)

    def run(self, given, make_day):
        """Whether a promise was broken.

        `make_day(world, seed)` gives an object with a `tally`, an `end()`, and a `play()` that
        returns the broken promises with their evidence.
        """
        seeds = given.only or range(given.seed, given.seed + given.count)
        step = max(len(seeds) // PROGRESS_LINES, 10)
        started, total = time.monotonic(), Counter()
        with ProcessPoolExecutor(given.jobs, get_context("fork")) as pool:
            days = [pool.submit(_play, make_day, seed, self._promises) for seed in seeds]
            try:
                for number, day in enumerate(as_completed(days), 1):
                    total += day.result()
                    if number % step == 0:
                        broken = sum(total[promise] for promise in self._promises)
                        seconds = time.monotonic() - started
                        print(f"{number} {self._unit}, {broken} broken, {seconds:.0f}s", flush=True)
            finally:
                pool.shutdown(cancel_futures=True)
        for name in (*sorted(set(total) - set(self._promises)), *self._promises):
            print(f"{name:24}{total[name]:6}")
        print(f"{'seconds':24}{time.monotonic() - started:6.0f}")
        return any(total[promise] for promise in self._promises)


def _play(make_day, seed, promises):
    world = World(tempfile.mkdtemp(prefix=f"mam-soak-{seed}-", dir=folder_in_memory()))
    day = make_day(world, seed)
    try:
        broken = day.play()
    except Exception:
        broken = {"stuck": traceback.format_exc()}
    finally:
        day.end()
        world.close()
    assert set(broken) <= set(promises)
    for promise, evidence in broken.items():
        print(f"seed {seed}: {promise}: {evidence}\n  kept in {world.folder}", flush=True)
    if not broken:
        shutil.rmtree(world.folder)
    return day.tally + Counter(broken.keys())
