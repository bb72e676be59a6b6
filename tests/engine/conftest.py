import pytest

from tests.engine.busy_checkout import APP, MINE, SECRET


@pytest.fixture
def busy(world):
    """A checkout in the middle of the user's day."""
    world.write("app.py", APP)
    world.write(".gitignore", ".env\nlib/\nnode_modules/\n")
    world.commit()
    world.write("app.py", MINE)
    world.write("notes.txt", "my notes\n")
    world.write(".env", SECRET).chmod(0o600)
    return world
