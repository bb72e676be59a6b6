"""Seeing a change that is not in the user's files, and giving it up."""

import re
from pathlib import Path

from tests.display.story import Story
from tests.harness.world import failing

KEY = "a1b2c3d4e5f6a7b8c9d0"
ODD_FILES = r"printf '\0\377' > a.bin; printf 'caf\351\r\n\033[2J' > b.txt; git mv app.py c.py"


def does(script, reply="Done."):
    return [["sh", script], ["reply", reply]]


def test_a_rejected_change_is_seen_applied_and_taken(world):
    world.headless_agent("creator", build=[does(ODD_FILES)], fix=[does("echo 2 > two")])
    world.headless_agent("reviewer", review=[failing("No.")])
    rejected = world.loop("--max-loop", 2, code=2)
    run = rejected.result["run"]
    assert f"Not in your files yet. To see it: inv mam.diff --run {run}\n" in rejected.stderr
    first = world.inv("mam.diff", "--round", 1, "--stat").stdout
    assert "a.bin" in first and "two" not in first
    assert "Give one of: 1, 2." in world.inv("mam.diff", "--round", 3, code=1).stderr

    world.inv("-c", "inv mam.diff | git apply --index", program="sh")
    assert world.git("write-tree") == rejected.result["tree"]
    world.git("reset", "-q", "--hard")
    take = re.search("to take it as it is: (.*)", rejected.stderr)[1]
    world.inv("-c", take, program="sh")
    assert world.read("two") == "2\n"


def test_a_blocked_run_is_given_up_and_its_change_stays_until_it_is_pruned(world):
    world.write(".gitignore", "notes.txt\n.env\n")
    world.commit()
    world.write(".env", f"KEY={KEY}\n")
    script = f"echo half {KEY} > half.py; echo idea > notes.txt"
    world.headless_agent("creator", build=[does(script, "[BLOCKED] Which port?")])
    result = world.loop("--worktree", code=4).result
    run, checkout = ("--run", result["run"]), Path(result["worktree"])
    world.write("app.py", "mine\n")
    before = world.inv("mam.diff")
    assert "+half (masked:" in before.stdout and "holds a key" in before.stderr

    assert "with --run" in world.inv("mam.discard", code=1).stderr
    assert result["branch"] in world.inv("--dry", "mam.discard", *run).stdout and checkout.exists()
    world.inv("mam.discard", *run)
    assert not checkout.exists() and world.git("branch") == "* main"
    assert world.git("status", "--porcelain") == " M app.py"
    assert (world.runs[0] / "discarded/notes.txt").read_text() == "idea\n"
    assert world.inv("mam.diff").stdout == before.stdout
    assert world.inv("mam.status", "--json").result["status"] == "discarded"
    for command in (["mam.resume"], ["mam.land", *run], ["mam.say", "x"]):
        assert "is discarded" in world.inv(*command, code=1).stderr
    assert world.inv("mam.runs", "--prune", "--keep=0", "--json").result["pruned"] == [run[1]]


def test_a_branch_with_a_commit_of_the_users_stays(world):
    world.headless_agent("creator")
    result = world.loop("--worktree").result
    theirs = world.git("commit-tree", "-m", "Mine", "-p", result["commit"], "HEAD^{tree}")
    world.git("branch", "-f", result["branch"], theirs)
    assert "stays" in world.inv("mam.discard", "--run", result["run"]).stderr
    assert world.git("rev-parse", result["branch"]) == theirs


def test_a_run_in_the_users_folder_leaves_their_files_as_they_are(world):
    world.headless_agent("creator", build=[does("echo half > half.py", "[BLOCKED] Which port?")])
    run = world.loop("--in-place", code=4).result["run"]
    assert "still in your files" in world.inv("mam.discard", "--run", run).stdout
    assert world.read("half.py") == "half\n" and "+half" in world.inv("mam.diff").stdout


def test_a_queue_starts_a_discarded_item_again(world):
    world.headless_agent("creator", build=["[BLOCKED] Which port?", does("echo x > x")])
    world.write("TODO.md", "- [ ] Serve it\n")
    queue = ("mam.queue", "TODO.md", "--creator", "creator")
    world.inv(*queue, code=4)
    world.inv("mam.discard", "--run", world.runs[0].name)
    world.inv(*queue)
    assert len(world.runs) == 2 and world.read("TODO.md") == "- [x] Serve it\n"


def test_a_live_run_and_a_delivered_one_are_refused(world):
    done, live = Story(world.repo, 1).round().end(), Story(world.repo, 2).go_live()
    assert "nothing to give up" in world.inv("mam.discard", "--run", done.id, code=1).stderr
    assert "still live" in world.inv("mam.discard", "--run", live.id, code=1).stderr
    live.crash()


def test_a_binary_file_with_a_key_is_named_and_left_out(world):
    world.write(".env", f"KEY={KEY}\n")
    world.write("old.bin", f"\0{KEY}")
    script = rf"printf '\0 {KEY}' > '*.bin'; printf '\0' | tee old.bin > clean.bin"
    world.headless_agent("creator", build=[does(script, "[BLOCKED] Which port?")])
    world.loop(code=4)
    shown = world.inv("mam.diff")
    assert re.findall(r"diff --git a/(\S+)", shown.stdout) == ["clean.bin"]
    assert "GIT binary patch" in shown.stdout
    assert "left out: *.bin" in shown.stderr and "old.bin" in shown.stderr


def test_a_commit_in_a_submodule_outlives_its_checkout(world):
    world.git("clone", "-q", ".", "../library")
    world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "lib")
    world.commit()
    work = [["sh", "cd lib; touch new; git add new; git commit -qm Mine"], ["reply", "Done."]]
    world.headless_agent("creator", build=[work])
    run = world.loop("--check", "test ! -e lib/new", "--max-loop", 1, code=2).result["run"]
    assert "discarded: lib" in world.inv("mam.discard", "--run", run).stderr
    assert world.git("log", "-1", "--format=%s", cwd=world.runs[0] / "discarded/lib") == "Mine"
