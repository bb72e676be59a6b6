"""Private copies of the package managers, and a world that reaches the package registries."""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness.world import BIN

# For each tool: its command, and its package.
FROM_NPM = {
    "pnpm": ("pnpm", "pnpm@10"),
    "yarn1": ("yarn", "yarn@1"),
    "yarn4": ("yarn", "@yarnpkg/cli-dist@4"),
}
REGISTRY_SETTINGS = ("PIP_", "UV_", "npm_config_", "NPM_CONFIG_", "SSL_", "NODE_EXTRA", "REQUESTS_")


def install(name):
    """The tool's program. It is kept from one run of the tests to the next."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mam-invoke-tools"
    folder = cache / name
    folder.mkdir(parents=True, exist_ok=True)
    if name == "poetry":
        program, uv = folder / "venv/bin/poetry", BIN / "uv"
        commands = [
            [uv, "venv", "--clear", "--python", sys.executable, "venv"],
            [uv, "pip", "install", "--compile-bytecode", "--python", "venv", "poetry>=2,<3"],
        ]
    else:
        command, package = FROM_NPM[name]
        program = folder / "node_modules/.bin" / command
        commands = [["npm", "install", "--prefix", folder, "--ignore-scripts", package]]
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for command in [] if program.exists() else commands:
            subprocess.run(command, cwd=folder, check=True)
    return program


@pytest.fixture
def world(world, monkeypatch):
    """With no virtualenv on PATH, as for a user who has installed `mam` apart."""
    for module in ("world", "waiting"):  # an install takes longer than anything of ours
        monkeypatch.setattr(f"tests.harness.{module}.PATIENCE", 600)
    world.env |= {k: v for k, v in os.environ.items() if k.startswith(REGISTRY_SETTINGS)}
    world.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")
    (world.home / "bin").mkdir()
    (world.home / "bin/uv").symlink_to(BIN / "uv")
    (world.home / "bin/python3").symlink_to(Path(sys.executable).resolve())
    world.env["PATH"] = f"{world.home}/bin:{world.env['PATH'].partition(':')[2]}"
    return world


@pytest.fixture
def need(world):
    def need(name):
        if name == "poetry" or name in FROM_NPM:
            program = install(name)
            (world.home / "bin" / program.name).symlink_to(program)
        elif not shutil.which(name):
            pytest.skip(f"needs {name}")

    return need
