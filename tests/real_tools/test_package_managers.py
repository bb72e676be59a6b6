"""With no set-up, a broken change fails, a sound one passes, and the user's packages stay."""

import json
from pathlib import Path

import pytest

from tests.harness.bytes_on_disk import contents

PYPROJECT = """\
[project]
name = "shop"
version = "1"
requires-python = ">=3.10"
dependencies = ["six", "tabulate"]
scripts = {{ shop = "shop:main" }}
[build-system]
requires = ["{package}"]
build-backend = "{backend}"
"""
PYTHON = "import six\ndef main():\n    assert 1 + 1 == {}\n"
NODE = "require('ms'); exports.total = {};\n"
RUST = "#[test]\nfn adds() {{ assert_eq!(1 + 1, {}); }}\n"


def run_broken_then_sound(world, file, template, check, installed, *flags, also="true"):
    """The creator's first try breaks `file`. Its second is sound, and it runs `also`."""
    world.commit()
    world.sh("bash", "-c", check)
    before = [contents(folder) for folder in installed]
    assert all(before)
    sound = template.format(2) + "\n"
    world.headless_agent(
        "creator",
        build=[[["write", file, template.format(3)], ["reply", "Done."]]],
        fix=[[["sh", f"{also} && touch ran.txt"], ["write", file, sound], ["reply", "Done."]]],
    )
    result = world.loop("--check", check, *flags).result
    assert (result["outcome"], result["rounds"]) == ("approved", 2)
    assert (result["warnings"], result["worktree"]) == ([], None)
    assert world.read(file) == sound and (world.repo / "ran.txt").exists()
    assert world.git("status", "--short") == ""
    assert [contents(folder) for folder in installed] == before
    world.sh("bash", "-c", check)


def python_project(world, package, backend):
    world.write("pyproject.toml", PYPROJECT.format(package=package, backend=backend))
    world.write("src/shop/__init__.py", PYTHON.format(2))
    world.write(".gitignore", ".venv\n__pycache__\n*.egg-info\n")
    return "src/shop/__init__.py", PYTHON


@pytest.mark.parametrize("place", [".venv", "../outside"])
def test_pip(world, place):
    project = python_project(world, "setuptools", "setuptools.build_meta")
    venv = (world.repo / place).resolve()
    world.sh("python3", "-m", "venv", venv)
    world.sh(venv / "bin/pip", "install", "--no-compile", "-e", ".")
    world.env |= {"PATH": f"{venv}/bin:{world.env['PATH']}", "VIRTUAL_ENV": str(venv)}
    also = "pip uninstall -y tabulate"
    run_broken_then_sound(world, *project, "shop", [venv], "--commit", also=also)


def test_a_python_with_no_virtualenv(world):
    project = python_project(world, "setuptools", "setuptools.build_meta")
    world.sh("sh", "-c", "python3 -m pip install --user --break-system-packages --no-compile -e .")
    world.env["PATH"] = f"{world.home}/.local/bin:{world.env['PATH']}"
    installed = [world.home / ".local/lib", world.home / ".local/bin"]
    also = "python3 -m pip install -e ."
    run_broken_then_sound(world, *project, "shop", installed, "--commit", also=also)


def test_uv(world):
    project = python_project(world, "hatchling", "hatchling.build")
    world.sh("sh", "-c", "uv sync")
    installed, also = [world.repo / ".venv"], "uv remove tabulate"
    run_broken_then_sound(world, *project, "uv run shop", installed, "--commit", also=also)


def test_poetry_with_its_own_virtualenv(world, need):
    need("poetry")
    project = python_project(world, "poetry-core", "poetry.core.masonry.api")
    world.sh("sh", "-c", "poetry install")
    venv = Path(world.sh("sh", "-c", "poetry env info --path"))
    assert not venv.is_relative_to(world.repo)
    also = "poetry add 'tabulate<0.9' && poetry install"
    run_broken_then_sound(world, *project, "poetry run shop", [venv.parent], "--commit", also=also)


@pytest.mark.parametrize(
    ("tool", "check", "also"),
    [
        ("npm", "npm test", "npm install is-number@7"),
        ("pnpm", "npm test", "CI=true pnpm add -w is-number@7"),
        ("yarn1", "yarn test", "yarn add -W is-number@7"),
        ("yarn4", "yarn test", "yarn add is-number@7"),  # Plug'n'Play, with its global cache
    ],
)
def test_a_node_workspace(world, need, tool, check, also):
    need("npm")
    need(tool)
    own = "workspace:*" if tool in ("pnpm", "yarn4") else "1.0.0"
    root = {"name": "shop", "private": True, "workspaces": ["packages/*"]}
    root |= {"scripts": {"test": "node test.js"}, "dependencies": {"cart": own}}
    # The second has a peer dependency, for which Plug'n'Play makes a virtual path.
    libraries = {"ms": "2", "use-sync-external-store": "1", "react": "18"}
    cart = {"name": "cart", "version": "1.0.0", "dependencies": libraries}
    world.write("package.json", json.dumps(root))
    world.write("pnpm-workspace.yaml", "packages:\n  - packages/*\n")
    world.write("packages/cart/package.json", json.dumps(cart))
    code = f"require('use-sync-external-store/shim'); {NODE}"
    world.write("packages/cart/index.js", code.format(2))
    world.write("test.js", "require('assert').equal(require('cart').total, 2);\n")
    world.write(".gitignore", "node_modules\n.yarn\n.pnp.*\n")
    registry = world.sh("npm", "config", "get", "registry").rstrip("/")
    world.env |= {"YARN_NPM_REGISTRY_SERVER" if tool == "yarn4" else "YARN_REGISTRY": registry}
    world.sh("sh", "-c", f"{tool.rstrip('14')} install")
    installed = [*world.repo.glob("node_modules"), *world.repo.glob("packages/*/node_modules")]
    installed += world.repo.glob(".yarn")
    file, also = "packages/cart/index.js", f"{also} && git checkout -q ."
    run_broken_then_sound(world, file, code, check, installed, "--land", also=also)


@pytest.mark.parametrize("target", ["target", "../shared"])
def test_cargo(world, need, target):
    need("cargo")
    world.write("Cargo.toml", '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n')
    world.write("src/lib.rs", RUST.format(2))
    world.write(".gitignore", "target\n")
    if target != "target":
        world.env["CARGO_TARGET_DIR"] = str(world.folder / "shared")
    world.sh("cargo", "generate-lockfile", "--offline")
    check = "cargo test --offline --lib"
    run_broken_then_sound(world, "src/lib.rs", RUST, check, [world.repo / target], "--land")
