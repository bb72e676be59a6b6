import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from tests.queue_soak import oracle


def test_a_handful_of_queues_keep_every_promise():
    argv = [sys.executable, "-m", "tests.queue_soak", "--queues", "2", "--jobs", "1"]
    done = subprocess.run(argv, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"(?m)^queues +2$", done.stdout)


def test_the_oracle_notices_broken_promises(world):
    world.write("shared.txt", "user-line-0\n")
    world.write("changelog.txt", "")
    world.write("todo.md", "- [ ] item-0-left\n")
    for name in ("left-0", "right-1"):
        world.write(name, "")
    world.git("add", "-A")
    world.git("commit", "-q", "--amend", "-m", "item-0-left")
    world.write("stray", "")
    user = SimpleNamespace(lines=[("notes.txt", "user-line-1")], commits=[])
    log = ["ended item-0-left build a", "began item-0-left build b"]
    assert set(oracle.judge(world, ["item-0-left"], user, log)) == set(oracle.PROMISES) - {"stuck"}
