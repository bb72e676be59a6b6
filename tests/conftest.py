import os
import signal

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.harness")

from mam_invoke.git.command import Git  # noqa: E402
from mam_invoke.git.snapshots import Snapshots  # noqa: E402
from tests.harness.world import World  # noqa: E402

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


@pytest.fixture
def make_world(tmp_path_factory):
    worlds = []

    def make(**settings):
        worlds.append(World(tmp_path_factory.mktemp("world"), **settings))
        return worlds[-1]

    yield make
    for each in worlds:
        each.close()


@pytest.fixture
def world(make_world):
    return make_world()


@pytest.fixture
def snapshots(world, monkeypatch):
    """Of the world's repo, in this process and with the world's git config."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_CONFIG"))]:
        monkeypatch.delenv(name)
    for name in ("HOME", "GIT_CONFIG_NOSYSTEM"):
        monkeypatch.setenv(name, world.env[name])
    return Snapshots(Git(world.repo), ["*.log"])
