import os
import signal
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, settings

# Without bytecode, each run of the tests would compile the product and the tests again.
sys.dont_write_bytecode = False
pytest.register_assert_rewrite("tests.harness")

from mam_invoke.git.snapshots import Snapshots  # noqa: E402
from mam_invoke.git.store import SnapshotStore  # noqa: E402
from tests.harness.clock import Clock  # noqa: E402
from tests.harness.memory import folder_in_memory  # noqa: E402
from tests.harness.world import World  # noqa: E402

# These run when they are named, as tox's `soak` does.
collect_ignore = ["soak", "queue_soak", "journal/test_crashes.py"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# `nohup` and `&` ignore these, and every program that a test starts would inherit that.
# A handler that does nothing protects the tests as well, and is not inherited.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(number) is signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


def pytest_addoption(parser):
    parser.addoption("--fresh-python", action="store_true", help="start no command as a fork")
    parser.addoption("--in-memory", action="store_true", help="keep test files in /dev/shm")


def pytest_configure(config):
    if config.option.in_memory and (memory := folder_in_memory()):
        tempfile.tempdir = memory
    config.addinivalue_line("markers", "fresh_python: start no command as a fork")
    config.addinivalue_line("markers", "headless: tmux is not the subject, so agents do without")


@pytest.fixture
def make_world(tmp_path_factory, request):
    worlds = []
    marks = {mark.name for mark in request.node.iter_markers()}
    is_fresh = request.config.option.fresh_python or "fresh_python" in marks
    usual = {"forked": not is_fresh, "headless": "headless" in marks}

    def make(**settings):
        worlds.append(World(tmp_path_factory.mktemp("world"), **usual | settings))
        return worlds[-1]

    yield make
    for each in worlds:
        each.close()


@pytest.fixture
def world(make_world):
    return make_world()


@pytest.fixture
def clock(world):
    return Clock(world)


@pytest.fixture
def snapshots(world, monkeypatch):
    """Of the world's repo, in this process and with the world's git config."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_", "VIRTUAL_"))]:
        monkeypatch.delenv(name)
    for name in ("HOME", "GIT_CONFIG_NOSYSTEM", "PATH"):
        monkeypatch.setenv(name, world.env[name])
    return Snapshots(SnapshotStore(world.repo), world.repo, ["*.log"])
