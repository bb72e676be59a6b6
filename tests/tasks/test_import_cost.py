"""Every `inv` command in a user's repo pays for what mounting the plugin imports."""

import re

import pytest

pytestmark = pytest.mark.fresh_python

ALLOWED = r"dataclasses|mam_invoke(\.(system(.errors|.naming)?|config(.table|.value)?|tasks.*))?"


def imported_by(world, *args):
    stderr = world.inv(*args, env={"PYTHONVERBOSE": "1"}).stderr
    return set(re.findall(r"^import '([\w.]+)'", stderr, re.MULTILINE))


def test_listing_tasks_loads_only_their_definitions(world):
    mounted = imported_by(world, "--list")
    world.write("tasks.py", "from invoke import task\n\n@task\ndef own(c): pass\n")
    added = mounted - imported_by(world, "--list")
    assert "mam_invoke.tasks.phases" in added
    assert [name for name in added if not re.fullmatch(ALLOWED, name)] == []


def test_a_piped_loop_loads_no_library_that_it_does_not_use(world):
    world.agent("creator")
    loaded = imported_by(world, "loop", "--creator", "creator", "--task", "Do the work")
    assert "jinja2" in loaded
    assert not loaded & {"libtmux", "markdown_it", "pygments", "rich"}
