"""Run seeded parallel queues with items that collide or break only together, a user, and kills.

A seed fixes the items, the user's deeds and the blows; their instants are up to the scheduler.
"""

import random
import sys

from tests.queue_soak.day import Day
from tests.queue_soak.oracle import PROMISES
from tests.soak.forked import load_the_product
from tests.soak.runner import Soak


def make_day(world, seed):
    return Day(world, random.Random(seed))


def main():
    soak = Soak("tests.queue_soak", __doc__, "queues", PROMISES, count=200, jobs=2)
    given = soak.parser.parse_args()
    load_the_product()
    return soak.run(given, make_day)


if __name__ == "__main__":
    sys.exit(main())
