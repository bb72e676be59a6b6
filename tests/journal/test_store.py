"""The runs of a repository with several checkouts."""

import sys

from mam_invoke.journal.store import Store

NEW_IDS = """
import os, time
from pathlib import Path
from mam_invoke.journal.store import Store

instant = time.time()
time.time = lambda: instant
for _ in range(5):
    os.fork()
os.write(1, f"{Store(Path('.mam')).new().id}\\n".encode())
while True:
    try:
        os.wait()
    except ChildProcessError:
        break
"""


def stored_in(checkout):
    stored = Store(checkout / ".mam").new()
    stored.folder.mkdir(parents=True)
    stored.journal.write_text("{}\n")
    return stored.id


def test_processes_that_start_in_one_instant_get_different_ids(world):
    ids = world.inv("-c", NEW_IDS, program=sys.executable).stdout.split()
    assert len(set(ids)) == 32


def test_every_checkout_sees_all_runs_and_prefers_its_own(world):
    side, empty = world.folder / "side", world.folder / "empty"
    for checkout in (side, empty):
        world.git("worktree", "add", "-q", str(checkout))
    older, newer = stored_in(world.repo), stored_in(side)
    for checkout, latest in ((world.repo, older), (side, newer), (empty, newer)):
        store = Store(checkout / ".mam")
        assert [run.id for run in store.newest_first()] == [newer, older]
        assert store.find(None).id == latest
        assert store.find(older).root == world.repo
