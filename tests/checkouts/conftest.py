import pytest

from mam_invoke.checkouts.checkouts import Checkouts, Recipe, Source
from mam_invoke.git import repository
from mam_invoke.git.snapshots import Snapshots


@pytest.fixture
def ours(world, snapshots):
    return Checkouts(repository.find(world.repo))


@pytest.fixture
def make(ours, snapshots):
    """A checkout of the user's files as they are."""

    def make(name="one", **recipe):
        now = snapshots.take()
        return ours.make(name, Source(now.head, now.branch, now.tree), Recipe(**recipe))

    return make


@pytest.fixture
def tree_of(snapshots):
    return lambda checkout: Snapshots(snapshots.store, checkout.top, ["*.log"]).take().tree
