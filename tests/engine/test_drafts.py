"""An approved change may replace the user's uncommitted work, but never its last copy."""

import pytest

from tests.engine.busy_checkout import APP, does, follow_advice
from tests.harness.world import PASS, failing


def team(world, build, fix="true", review=(PASS,)):
    world.headless_agent("creator", build=does(build), fix=does(fix))
    world.headless_agent("reviewer", review=list(review))


def test_an_edit_that_loses_a_conflict_is_told_and_comes_back(world):
    team(world, f"echo run > app.py; echo mine > {world.repo}/app.py", "echo run > app.py")
    world.loop("--cleanup", code=4)
    warnings = world.resume().result["warnings"]
    assert world.read("app.py") == "run\n"
    follow_advice(world, warnings)
    assert "mine" in world.read("app.py")


@pytest.mark.parametrize(
    ("build", "check"),
    [("grep -v 'mine [12]' app.py > x; mv x app.py", "true"), ("touch x", "echo made > app.py")],
)
def test_cleanup_keeps_a_draft_that_was_reworked(world, build, check):
    draft = f"{APP}mine 1\nmine 2\nmine 3\n"
    world.write("app.py", APP)
    world.commit()
    world.write("app.py", draft)
    team(world, build)
    world.loop("--cleanup", "--check", check)
    assert world.read("app.py") != draft
    world.inv("mam.restore", "--to", "start")
    assert world.read("app.py") == draft


def test_a_restored_round_is_no_work_of_the_users(world):
    team(world, "echo bad > x", "echo good > x", [failing("It is bad."), PASS])
    world.loop("--max-loop", 1, code=2)
    world.inv("mam.restore", "--to", 1)
    assert world.resume("--max-loop", 3).result["warnings"] == []


def test_nor_are_the_markers_of_their_merge(world):
    for branch in ("other", "main"):
        world.git("switch", "-qC", branch, "main")
        world.write("app.py", f"{branch}\n")
        world.commit(branch)
    world.git("merge", "other", check=False)
    assert "<<<<<<<" in world.read("app.py")
    team(world, "echo main > app.py; echo other >> app.py")
    assert world.loop().result["warnings"] == []


@pytest.mark.parametrize("build", ["rm book.ipynb", "echo other cell >> book.ipynb"])
def test_what_a_filter_strips_from_a_committed_file_is_told_and_comes_back(world, build):
    world.git("config", "filter.strip.clean", "sed /output/d")
    world.write(".gitattributes", "*.ipynb filter=strip\n")
    world.write("book.ipynb", "cell\noutput\n")
    world.write("bare.ipynb", "cell\n")
    world.commit()
    team(world, f"{build}; rm bare.ipynb")
    warnings = world.loop("--cleanup").result["warnings"]
    assert warnings[0].startswith("Your own work in book.ipynb was undone")
    follow_advice(world, warnings)
    assert world.read("book.ipynb") == "cell\noutput\n"


def test_a_checkout_that_outlives_its_snapshots_does_not_stop_pruning(world):
    world.write(".gitignore", "notes\n")
    world.write("app.py", "a draft\n")
    team(world, "touch x notes")
    world.loop("--cleanup")
    assert "No run needs the checkout" in world.inv("mam.runs", "--prune").output
    assert (world.checkouts[0] / "notes").exists()
