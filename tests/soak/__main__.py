"""Run seeded loops on real tmux and git, and kill the loop, an agent or the server at random.

A seed fixes the agents' scripts and the blows; the instant that each lands is up to the scheduler.
"""

import argparse
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.harness.world import World
from tests.soak.trial import Trial

PROMISES = ("false approval", "wrong ending", "lost work", "repeated turn", "left running", "stuck")


def play(seed):
    world = World(tempfile.mkdtemp(prefix=f"mam-soak-{seed}-"))
    trial = Trial(world, seed)
    try:
        broken = trial.play()
    except Exception:
        broken = {"stuck": traceback.format_exc()}
    finally:
        for command in trial.commands:
            command.process.send_signal(signal.SIGKILL)
        world.close()
    for promise, evidence in broken.items():
        print(f"seed {seed}: {promise}: {evidence}\n  kept in {world.folder}", flush=True)
    if not broken:
        shutil.rmtree(world.folder)
    return trial.tally + Counter(broken.keys())


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("--loops", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="that of the first loop")
    parser.add_argument("--jobs", type=int, default=4)
    given = parser.parse_args()
    started, total = time.monotonic(), Counter()
    with ProcessPoolExecutor(given.jobs) as pool:
        for tally in pool.map(play, range(given.seed, given.seed + given.loops)):
            total += tally
            if total["loops"] % 50 == 0:
                print(f"{total['loops']} loops, {time.monotonic() - started:.0f}s", flush=True)
    for name in (*sorted(set(total) - set(PROMISES)), *PROMISES):
        print(f"{name:22}{total[name]:6}")
    print(f"{'seconds':22}{time.monotonic() - started:6.0f}")
    return any(total[promise] for promise in PROMISES)


if __name__ == "__main__":
    sys.exit(main())
