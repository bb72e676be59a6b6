"""Run seeded loops on real git and tmux among sloppy agents, checks and hooks, and kill at random.

A seed fixes what each does and the blows; the instant that a blow lands is up to the scheduler.
"""

import random
import signal
import sys
from functools import partial

from tests.soak.forked import load_the_product
from tests.soak.runner import Soak
from tests.soak.sloppy_day import SloppyDay
from tests.soak.stage import Stage
from tests.soak.tidy_day import TidyDay
from tests.soak.worktree_day import WorktreeDay

PROMISES = (
    "false approval", "commit fails its check", "committed unreviewed", "user's work committed",
    "secret sent", "lost work", "not told", "typed into a draft", "wrong ending", "repeated turn",
    "left running", "stuck",
)  # fmt: skip
TIDY_EVERY, WORKTREE_EVERY = 5, 10


class Day:
    """A tidy or a sloppy one, after which nothing may be left running."""

    def __init__(self, program, may_be_headless, world, seed):
        self._stage = Stage(world, random.Random(seed), program)
        self._day = _kind_of_day(seed, may_be_headless)(self._stage, may_be_headless)
        self.tally = self._stage.tally

    def play(self):
        broken = self._day.play()
        if strays := self._stage.strays():
            broken["left running"] = strays
        return broken

    def end(self):
        for command in self._stage.commands:
            command.process.send_signal(signal.SIGKILL)
        self.tally["turns"] += len(self._stage.turns)


def _kind_of_day(seed, may_be_headless):
    if seed % TIDY_EVERY == 0:
        return TidyDay
    if seed % WORKTREE_EVERY == 9 and may_be_headless:
        return WorktreeDay
    return SloppyDay


def main():
    soak = Soak("tests.soak", __doc__, "loops", PROMISES, count=1000, jobs=4)
    soak.parser.add_argument("--inv", help="the `inv` of another installation, to judge instead")
    soak.parser.add_argument("--tmux-only", action="store_true", help="start no headless agent")
    given = soak.parser.parse_args()
    if not given.inv:
        load_the_product()
    return soak.run(given, partial(Day, given.inv, not given.tmux_only))


if __name__ == "__main__":
    sys.exit(main())
