import os

import pytest

from mam_invoke.workspace.git import Git
from mam_invoke.workspace.snapshots import Snapshots


@pytest.fixture
def snapshots(world, monkeypatch):
    """Of the world's repo, in this process and with the world's git config."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_CONFIG"))]:
        monkeypatch.delenv(name)
    for name in ("HOME", "GIT_CONFIG_NOSYSTEM"):
        monkeypatch.setenv(name, world.env[name])
    return Snapshots(Git(world.repo), ["*.log"])
