"""Options that the user adds or corrects before a resume."""


def test_a_corrected_check_is_named_and_a_new_setup_runs(world):
    world.headless_agent("creator")
    world.headless_agent("reviewer")
    world.configure(check="tset -e made", max_rebut=2)
    once = "mkdir first"
    world.loop("--max-loop", 1, "--max-rebut", 0, "--setup", once, code=2)
    assert "has changed" not in world.resume(code=2).stderr

    world.configure(check="test -e made", max_rebut=2)
    named = world.resume(code=2).stderr
    assert named.count("has changed") == 1 and "resume with --check 'test -e made'\n" in named
    done = world.resume("--check", "test -e made", "--setup", once, "--setup", "touch made")
    assert "has changed" not in done.stderr and done.result["files"] == ["work.txt"]
