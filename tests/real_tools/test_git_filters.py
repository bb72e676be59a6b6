"""Agents and checks see the plain files, and the commit holds them as the filter stores them."""

import pytest


@pytest.mark.parametrize("flag", ["--commit", "--land"])
@pytest.mark.parametrize(
    ("tool", "start", "stored"),
    [
        ("git-lfs", "install --local", "version https://git-lfs"),
        ("git-crypt", "init", "\0GITCRYPT"),
    ],
)
def test_a_filter_works_with_no_set_up(world, need, tool, start, stored, flag):
    need(tool)
    world.sh(tool, *start.split())
    name = "lfs" if tool == "git-lfs" else tool
    world.write(".gitattributes", f"*.dat filter={name} diff={name} -text\n")
    world.write("old.dat", "plain old\n")
    world.commit()
    steps = [["append", "old.dat", "more\n"], ["write", "new.dat", "plain new\n"]]
    world.headless_agent("creator", build=[[*steps, ["reply", "Done."]]])
    result = world.loop(flag, "--check", "grep -q 'plain old' old.dat").result
    assert (result["outcome"], result["warnings"], result["rounds"]) == ("approved", [], 1)
    assert (world.read("old.dat"), world.read("new.dat")) == ("plain old\nmore\n", "plain new\n")
    assert world.git("status", "--short") == ""
    for file in ("old.dat", "new.dat"):
        assert world.git("cat-file", "blob", f"HEAD:{file}").startswith(stored)
