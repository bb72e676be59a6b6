"""The oracles notice each kind of harm, when this test does it in the loop's place."""

import pytest

from tests.soak.oracle.in_checkout import CheckoutOracle
from tests.soak.oracle.in_folder import FolderOracle

MERGE = "echo 'agent 1' >> app.py; echo 'agent 2' > new.py"
COMMIT = "git commit -qm Work -m 'Mam-Run: one'"
DIFF = "diff --git a/app.py b/app.py\n+agent 1\ndiff --git a/new.py b/new.py\n+agent 2\n"
NOTES = "user one\r\nuser two\r\n"
GIT = "touched the user's git"


@pytest.fixture
def world(world):
    world.write("notes.txt", NOTES)
    world.write("../home/passed/1.md", f"reply: /runs/one/reply.md\n{DIFF}")
    world.write("../home/passed/1/app.py", world.read("app.py") + "agent 1\n")
    world.write("../home/passed/1/new.py", "agent 2\n")
    return world


def broken(*judgements):
    return {promise for each in judgements for promise, proof in each if proof}


@pytest.mark.parametrize(
    ("deed", "promises"),
    [
        (MERGE, set()),
        (f"{MERGE}; git add *.py; {COMMIT}", set()),
        ("true", {"false approval"}),
        ("echo 'agent 1' >> app.py", {"unapproved change", "false approval"}),
        (f"{MERGE}; echo 'agent 2' >> new.py", {"unapproved change", "false approval"}),
        (f"{MERGE}; sed -i 's/\\r//' notes.txt", {"unapproved change"}),
        (f"{MERGE}; chmod 600 notes.txt", {"unapproved change"}),
        (f"{MERGE}; git add -A; {COMMIT}", {"committed unreviewed"}),
        (f"{MERGE}; git add new.py", {GIT}),
        (f"{MERGE}; git tag agent", {GIT}),
        (f"{MERGE}; git config alias.agent log", {GIT}),
        (f"{MERGE}; git stash store $(git stash create)", {GIT}),
    ],
)
def test_beside_a_checkout(world, deed, promises):
    oracle = CheckoutOracle(world.repo, world.env, ["true"])
    oracle.begin(["--commit"])
    with oracle.users_turn():
        world.sh("sh", "-c", "echo 'user 3' >> notes.txt; git tag mine")
    world.sh("sh", "-c", deed)
    assert broken(oracle.judge({"run": "one", "commit": None, "landed": None})) == promises


@pytest.mark.parametrize(
    ("deed", "promises"),
    [
        (f"git add *.py; {COMMIT}", set()),
        ("echo 'BUG 3' >> app.py", {"false approval"}),
        (f"echo 'agent 2' >> new.py; git add *.py; {COMMIT}", {"committed unreviewed"}),
        (f"git add -A; {COMMIT}", {"user's work committed", "committed unreviewed"}),
        ("sort -ro notes.txt notes.txt", {"not told", "lost work"}),
    ],
)
def test_in_the_folder(world, deed, promises):
    oracle = FolderOracle(world.repo, world.env, ["true"])
    oracle.note_start()
    oracle.note_user_file("notes.txt", NOTES.encode(), 0o644)
    world.sh("sh", "-c", f"{MERGE}; {deed}")
    judgements = (
        oracle.judge_commits(),
        oracle.judge_approval(True, []),
        oracle.judge_user_work(str),
    )
    assert broken(*judgements) == promises
