"""The demo's scripted agent: a whole agent, as docs/protocol.md describes one, without a model.

It runs as a plain script, so it imports nothing of ours.
"""

import re
import subprocess
import sys
import time
from pathlib import Path

PLAN = """\
1. Add `median(values)` to stats.py: sort a copy, and take the middle.
2. For an even count, take the mean of the two middle values.
3. Add a test to test_stats.py."""

# How long each turn takes, in paces. The tester takes twice as long, since it runs things.
EFFORT = {
    "plan": 1.2,
    "critique": 0.6,
    "build": 2,
    "review": 1,
    "rebut": 0.7,
    "rejudge": 0.7,
    "fix": 1.4,
}

FIRST_TRY = '''

def median(values):
    """The middle value."""
    ordered = sorted(values)
    return ordered[len(ordered) // 2]
'''
FIXED = """\
    middle = len(ordered) // 2
    if len(ordered) % 2:
        return ordered[middle]
    return mean(ordered[middle - 1 : middle + 1])
"""
EVEN_COUNT = """\
import unittest

import stats


class EvenCountTest(unittest.TestCase):
    def test_the_two_middle_values_are_averaged(self):
        self.assertEqual(stats.median([1, 2, 3, 4]), 2.5)
"""


def evaluate(expression: str) -> str:
    """Run the work for real, so that a verdict rests on the code and not on the script."""
    program = f"from stats import *\nprint({expression})"
    done = subprocess.run([sys.executable, "-B", "-c", program], capture_output=True, text=True)
    return done.stdout.strip()


def add_test(name: str, check: str) -> None:
    with Path("test_stats.py").open("a") as tests:
        tests.write(f"\n    def {name}(self):\n        self.assertEqual({check})\n")


def build() -> str:
    with Path("stats.py").open("a") as source:
        source.write(FIRST_TRY)
    add_test("test_median", "stats.median([3, 1, 2]), 2")
    return "Added `median` to stats.py, with a test."


def fix() -> str:
    source = Path("stats.py")
    source.write_text(source.read_text().replace("    return ordered[len(ordered) // 2]\n", FIXED))
    return "An even count now gives the mean of the two middle values."


def review(name: str, round_number: str) -> str:
    if name == "tester" and (got := evaluate("median([1, 2, 3, 4])")) != "2.5":
        Path("test_even.py").write_text(EVEN_COUNT)
        return (
            f"[FINDING stats.py:12] `median([1, 2, 3, 4])` gives {got}, not 2.5.\n"
            "[TEST test_even.py] python -m unittest test_even.py\n[VERDICT: FAIL]"
        )
    if name == "skeptic" and round_number == "1":
        return "[FINDING stats.py:11] Sorting reorders the caller's list.\n[VERDICT: FAIL]"
    return "[VERDICT: PASS]"


def rejudge() -> str:
    if evaluate("(data := [3, 1, 2], median(data))[0]") == "[3, 1, 2]":
        return "[CHECKED] I ran it: the list keeps its order.\n[VERDICT: PASS]"
    return "[FINDING F2] I ran it, and the list is reordered.\n[VERDICT: FAIL]"


def answer(turn: dict[str, str]) -> str:
    return {
        "plan": lambda: PLAN,
        "critique": lambda: "[PLAN: AGREE]",
        "build": build,
        "review": lambda: review(turn["session"], turn["round"]),
        "rebut": lambda: "[REBUT F2] `sorted` returns a copy; the caller's list is untouched.",
        "rejudge": rejudge,
        "fix": fix,
    }[turn["kind"]]()


def take_turn(line: str, pace: float) -> None:
    pointer = re.match(r"mam-turn \w+ - read (.+) and follow it", line)
    if not pointer:
        return
    front_matter = Path(pointer[1]).read_text("utf-8").split("---\n")[1]
    pairs = (row.split(": ", 1) for row in front_matter.splitlines())
    turn = {key: value.strip('"') for key, value in pairs}
    time.sleep(pace * EFFORT[turn["kind"]] * (2 if turn["session"] == "tester" else 1))
    Path(turn["reply"]).write_text(f"{answer(turn)}\n[END {turn['turn']}]\n", "utf-8")


if __name__ == "__main__":
    take_turn(sys.argv[2], pace=float(sys.argv[1]))
