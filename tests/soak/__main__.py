"""Run seeded loops on real git and tmux among sloppy agents, checks and hooks, and kill at random.

A seed fixes what each does and the blows; the instant that a blow lands is up to the scheduler.
"""

import random
import signal
import sys

from tests.soak.checkout_day import CheckoutDay
from tests.soak.folder_day import FolderDay
from tests.soak.forked import load_the_product
from tests.soak.runner import Soak
from tests.soak.stage import Stage
from tests.soak.tidy_day import TidyDay

PROMISES = (
    "false approval", "commit fails its check", "committed unreviewed", "user's work committed",
    "secret sent", "lost work", "not told", "typed into a draft", "wrong ending", "repeated turn",
    "unapproved change", "touched the user's git", "left running", "stuck",
)  # fmt: skip
DAYS = (TidyDay, *(CheckoutDay, FolderDay, CheckoutDay) * 3)


class Day:
    """A tidy or a sloppy one, after which nothing may be left running."""

    def __init__(self, world, seed):
        self._stage = Stage(world, random.Random(seed))
        self._day = DAYS[seed % len(DAYS)](self._stage)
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


def main():
    soak = Soak("tests.soak", __doc__, "loops", PROMISES, count=1000, jobs=4)
    given = soak.parser.parse_args()
    load_the_product()
    return soak.run(given, Day)


if __name__ == "__main__":
    sys.exit(main())
