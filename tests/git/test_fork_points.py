"""What `--base` means in a clone."""

import pytest

from mam_invoke.git.command import Git
from mam_invoke.git.fork_points import fork_point
from mam_invoke.system.errors import MamError


def commit(world, name):
    world.write(name, name)
    world.commit(name)
    return world.git("rev-parse", "HEAD")


def test_a_base_that_is_behind_its_upstream_adds_nobodys_commits(world):
    world.headless_agent("reviewer")
    old, theirs = world.git("rev-parse", "HEAD"), commit(world, "theirs")
    world.git("remote", "add", "-f", "origin", str(world.repo))
    world.git("branch", "-u", "origin/main")
    world.git("switch", "-qc", "topic")
    world.git("branch", "-f", "main", old)
    assert fork_point(Git(world.repo), "main", theirs) == old  # to review what came in
    commit(world, "mine")
    done = world.inv("mam.review", "--reviewer", "reviewer", "--base", "main", "--json")
    assert done.result["files"] == ["mine"]


def test_a_shallow_clone_is_called_that(world):
    world.git("branch", "old")
    commit(world, "new")
    world.git("clone", "-q", "--depth=1", "--no-single-branch", world.repo.as_uri(), "../clone")
    for base in ("origin/old", "HEAD~1"):
        with pytest.raises(MamError, match="This clone is shallow"):
            fork_point(Git(world.folder / "clone"), base)
