import pytest

from mam_invoke.queue import checklist
from tests.harness.world import PASS, failing

pytestmark = pytest.mark.headless

TODO = (
    "# Todo\r\n\r\n- [x] Done already\r\n* [ ] 첫째\r\n    with detail\r\n\r\n"
    "    - [ ] and a box\r\n"
    "```\r\n- [ ] in code\r\n```\r\n<!--\r\n- [ ] hidden\r\n-->\r\n- group\r\n  1. [ ] Second  "
)
TEAM = ("--creator", "creator", "--reviewer", "reviewer", "--max-loop", "1")
ADDS_A_FILE = [[["sh", "echo x > file-$TURN"], ["reply", "Done."]]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ticking_changes_one_character(tmp_path, encoding):
    path = tmp_path / "todo.md"
    path.write_bytes(TODO.encode(encoding))
    items = [item for item in checklist.load(path).items if not item.done]
    assert [item.task for item in items] == ["첫째\n\nwith detail\n\n- [ ] and a box", "Second"]
    path.write_bytes(f"A new line\n{TODO}".encode(encoding))
    now = checklist.load(path)
    now.set_marks(now.find(items[1].identity).boxes, "x")
    assert path.read_bytes() == f"A new line\n{TODO}".replace("[ ] Sec", "[x] Sec").encode(encoding)


def test_each_item_gets_a_loop_and_a_commit_on_one_new_branch(world):
    world.write("todo.md", "- [ ] Same\n- [ ] Same\n")
    world.commit()
    world.agent("creator", build=ADDS_A_FILE)
    world.agent("reviewer")
    listed = world.inv("--dry", "mam.queue", "todo.md", *TEAM).stdout
    assert listed == "Would do: Same (item 1)\nWould do: Same (item 2)\n"
    done = world.inv(
        "mam.queue", "todo.md", *TEAM, "--commit", "--branch", "work", "--json", "--cleanup"
    )
    assert [result["commit"] for result in done.result] == world.git(
        "rev-list", "--reverse", "main..work"
    ).split()
    assert len(done.result) == 2
    assert world.read("todo.md") == "- [x] Same\n- [x] Same\n"
    assert "ticked already" in world.inv("mam.queue", "todo.md", *TEAM).stdout


def test_it_stops_at_a_rejection_and_carries_that_run_on(world):
    world.write("todo.md", "- [ ] One\n- [ ] Two\n")
    creator = world.agent("creator", build=ADDS_A_FILE)
    reviewer = world.agent("reviewer", review=[failing("no"), PASS])
    stopped = world.inv("mam.queue", "todo.md", *TEAM, code=2).stdout
    assert stopped.splitlines()[-1].startswith("Next: inv mam.queue todo.md --creator creator")
    assert (world.read("todo.md"), len(world.runs)) == ("- [ ] One\n- [ ] Two\n", 1)
    world.inv("mam.queue", "todo.md", *TEAM)
    assert creator.kinds == ["build", "rebut", "fix", "build"]
    assert "A file-" in reviewer.requests("review")[1]


def test_it_goes_on_if_asked(world):
    world.write("todo.md", "- [ ] One\n- [ ] Two\n")
    world.agent("creator", build=ADDS_A_FILE)
    world.agent("reviewer", review=[failing("no"), PASS])
    world.inv("mam.queue", "todo.md", *TEAM, "--keep-going", code=2)
    assert world.read("todo.md") == "- [ ] One\n- [x] Two\n"


def test_after_a_crash_no_turn_is_repeated(world):
    world.write("todo.md", "- [ ] One\n")
    creator = world.agent("creator")
    reviewer = world.agent("reviewer", review=[[["gate", "go"], ["reply", PASS]]])
    crashed = world.start("mam.queue", "todo.md", *TEAM)
    reviewer.wait_for("gate")
    crashed.stop()
    world.open_gate("go")
    world.inv("mam.queue", "todo.md", *TEAM)
    assert (creator.kinds, reviewer.kinds) == (["build"], ["review"])
    assert world.read("todo.md") == "- [x] One\n"


def test_an_approved_item_whose_files_changed_since_does_not_block_the_rest(world):
    world.write("todo.md", "- [ ] One\n- [ ] Two\n")
    hook = world.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", executable=True)
    world.agent("creator", build=ADDS_A_FILE)
    world.agent("reviewer")
    world.inv("mam.queue", "todo.md", *TEAM, "--commit", "--in-place", code=4)
    hook.unlink()
    next(world.repo.glob("file-*")).write_text("edited by hand\n")
    done = world.inv("mam.queue", "todo.md", *TEAM, "--commit", "--keep-going", code=4)
    assert "tick it yourself" in done.stderr
    assert world.read("todo.md") == "- [ ] One\n- [x] Two\n"


def test_a_file_with_no_checklist_is_no_success(world):
    assert "has no checklist" in world.inv("mam.queue", "app.py", *TEAM, code=1).stderr
