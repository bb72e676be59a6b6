"""Python in a checkout of ours imports that checkout's code, with real editable installs."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from mam_invoke.checkouts import environment, missed_hook
from mam_invoke.checkouts.worktrees import Recipe, Worktrees
from mam_invoke.git import repository
from tests.harness.world import BIN

PROJECT = """
[build-system]
requires = []
build-backend = "{backend}"
[project]
name = "shop"
version = "1"
scripts = {{ shop = "shop:main" }}
"""
BACKENDS = {"setuptools": "setuptools.build_meta", "hatchling": "hatchling.build"}
INSTALLERS = {
    "pip": [sys.executable, "-m", "pip", "--python", "{python}", "install", "--no-index"],
    "uv": [str(BIN / "uv"), "pip", "install", "--python", "{python}", "--offline"],
}
STRICT = ["--config-settings", "editable_mode=strict"]


def write_package(folder, word):
    (folder / "shop").mkdir(parents=True, exist_ok=True)
    (folder / "shop/__init__.py").write_text(f"def main():\n    print({word!r})\n")


def make_project(world, backend="setuptools", layout="src", venv=".venv"):
    world.write("pyproject.toml", PROJECT.format(backend=BACKENDS[backend]))
    world.write("tasks.py", "")
    (world.repo / "app.py").unlink()
    world.write(".gitignore", "*.egg-info\n__pycache__\nbuild\n_version.py\n")
    write_package(world.repo / layout, "main")
    world.write(f"{layout}/shop/old.py", "")
    world.commit()
    world.write(f"{layout}/shop/_version.py", "print('built')\n")
    world.sh(sys.executable, "-m", "venv", "--without-pip", venv)
    return (world.repo / venv).resolve()


def install(world, installer, venv, *options, cwd=None):
    argv = [word.format(python=venv / "bin/python") for word in INSTALLERS[installer]]
    backends = {"PYTHONPATH": sysconfig.get_path("purelib")}
    world.inv(
        *argv[1:], "--no-build-isolation", "--no-deps", *options, "-e", ".",
        program=argv[0], env=backends, cwd=cwd,
    )  # fmt: skip


def make_checkout(world):
    return Worktrees(repository.find(world.repo)).make("one", "HEAD", Recipe())


def last_line(checkout, command):
    done = subprocess.run(
        ["sh", "-c", command], cwd=checkout.root, env={**os.environ, **checkout.variables},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
    )  # fmt: skip
    assert "Error in sitecustomize" not in done.stdout and ".pth" not in done.stdout
    return done.stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("backend", "installer", "layout", "options"),
    [
        ("setuptools", "pip", "src", []),  # a .pth file
        ("setuptools", "pip", ".", []),  # a finder
        ("setuptools", "uv", "src", []),
        ("setuptools", "uv", ".", []),
        ("setuptools", "uv", "src", STRICT),  # a folder of links
        ("hatchling", "pip", "src", []),
        ("hatchling", "uv", ".", []),
    ],
)
def test_an_editable_install_gives_the_checkouts_code(
    world, snapshots, monkeypatch, backend, installer, layout, options
):
    venv = make_project(world, backend, layout, venv="../other python")
    install(world, installer, venv, *options)
    monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    checkout = make_checkout(world)
    write_package(checkout.root / layout, "checkout")
    (checkout.root / layout / "shop/old.py").unlink()
    (checkout.root / layout / "shop/new.py").write_text("print('new')\n")

    for python in (f"'{venv}/bin/python'", "python -I", "PYTHONPATH=elsewhere python"):
        run = f"cd / && {python} -c"
        assert last_line(checkout, f"{run} 'import shop; shop.main()'") == "checkout"
        assert "No module named 'shop.old'" in last_line(checkout, f"{run} 'import shop.old'")
        assert last_line(checkout, f"{run} 'import shop.new'") == "new"
        assert last_line(checkout, f"{run} 'import shop._version'") == "built"
    assert last_line(checkout, "shop") == "checkout"
    assert last_line(checkout, f"'{venv}/bin/shop'") == "checkout"
    (checkout.root / layout / "shop").rename(checkout.root / layout / "store")
    assert "No module named 'shop'" in last_line(checkout, "shop")


def test_a_relative_virtualenv_is_there_and_an_install_in_it_spares_the_users(world, snapshots):
    venv = make_project(world)
    install(world, "uv", venv)
    checkout = make_checkout(world)
    write_package(checkout.root / "src", "checkout")
    assert last_line(checkout, ".venv/bin/shop") == "checkout"
    assert last_line(checkout, ". .venv/bin/activate && env -u PYTHONPATH shop") == "checkout"
    install(world, "uv", checkout.root / ".venv", cwd=checkout.root)
    assert world.sh(".venv/bin/shop") == "main"
    assert world.git("status", "--short", cwd=checkout.root) == " M src/shop/__init__.py"


def test_a_package_with_no_init_finds_the_checkouts_data(world, snapshots, monkeypatch):
    venv = make_project(world, layout=".", venv="../venv")
    world.git("mv", "shop/__init__.py", "shop/cli.py")
    world.write("shop/page.txt", "main")
    world.commit()
    install(world, "uv", venv)
    monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", str(venv))
    checkout = make_checkout(world)
    (checkout.root / "shop/page.txt").write_text("checkout")
    read = 'import shop, shop.cli; print(open(list(shop.__path__)[0] + "/page.txt").read())'
    assert last_line(checkout, f"cd / && python -c '{read}'") == "checkout"
    variables = checkout.variables
    assert variables["UV_PROJECT_ENVIRONMENT"] == variables["VIRTUAL_ENV"] != str(venv)


def test_a_virtualenv_in_a_subfolder_is_there(world, snapshots):
    world.write(".git/info/exclude", ".venv\n")
    install(world, "uv", make_project(world, venv="src/.venv"))
    checkout = make_checkout(world)
    write_package(checkout.root / "src", "checkout")
    assert last_line(checkout, "src/.venv/bin/shop") == "checkout"


def test_pythonpath_is_moved_and_the_projects_sitecustomize_still_runs(
    world, snapshots, monkeypatch
):
    world.write("src/sitecustomize.py", "import builtins\nbuiltins.greeting = 'hello'\n")
    make_project(world)
    (world.folder / "link").symlink_to(world.repo)
    monkeypatch.setenv("PYTHONPATH", str(world.folder / "link/src"))
    checkout = make_checkout(world)
    write_package(checkout.root / "src", "checkout")
    python = f"{sys.executable} -c"
    assert last_line(checkout, f"{python} 'import shop; shop.main()'") == "checkout"
    assert last_line(checkout, f"{python} 'print(greeting)'") == "hello"
    own_path = f"PYTHONPATH={world.repo}/src {python} 'import shop; shop.main()'"
    kept = environment.keeping_hook(own_path, checkout.variables)
    assert last_line(checkout, kept) == "checkout"


def test_pytest_does_not_take_the_config_of_the_folder_above(world, snapshots):
    world.write("test_app.py", "def test_it():\n    pass\n")
    world.commit()
    world.write("pytest.ini", "[pytest]\n")
    world.write("conftest.py", "raise SystemExit('the main checkout')\n")
    assert "1 passed" in last_line(make_checkout(world), f"{sys.executable} -m pytest -q")


@pytest.mark.parametrize("layout", ["src", "."])
def test_an_install_that_points_at_another_checkout_of_ours_is_moved(world, snapshots, layout):
    venv = make_project(world, layout=layout, venv="../shared")
    other = Worktrees(repository.find(world.repo)).make("other", "HEAD", Recipe())
    install(world, "uv", venv, cwd=other.root)
    checkout = make_checkout(world)
    write_package(checkout.root / layout, "checkout")
    assert last_line(checkout, f"{venv}/bin/shop") == "checkout"


@pytest.mark.parametrize("layout", ["src", "."])
def test_a_python_that_misses_the_hook_is_found(world, snapshots, layout):
    venv = make_project(world, layout=layout)
    install(world, "uv", venv)
    checkout = make_checkout(world)
    write_package(checkout.root / layout, "checkout")
    code, users = "-c 'import shop; shop.main()'", f"{venv}/bin/python"
    (checkout.root / "test.sh").write_text(f"cd /; PYTHONPATH=tools {users} {code}")
    for check in (f"{users} -I {code}", f"cd /; env -i {users} {code}", "sh test.sh"):
        assert last_line(checkout, check) == "main"
        assert missed_hook.python_of(check, checkout) == users
    for check in (f"{users} {code}", f".venv/bin/python -I {code}", f"PYTHONPATH=a {users} {code}"):
        assert (
            last_line(checkout, environment.keeping_hook(check, checkout.variables)) == "checkout"
        )
        assert missed_hook.python_of(check, checkout) is None


@pytest.mark.skipif(not shutil.which("npm"), reason="needs Node.js")
@pytest.mark.parametrize("included", ["", "node_modules"])
def test_an_npm_workspace_gives_the_checkouts_code(world, snapshots, included):
    manifest = {"workspaces": ["packages/*"], "scripts": {"test": "cart"}}
    world.write("package.json", json.dumps(manifest))
    world.write("packages/cart/package.json", '{"name": "@shop/cart", "bin": {"cart": "index.js"}}')
    program = "#!/usr/bin/env node\nconsole.log(require('library') + 'main')"
    world.write("packages/cart/index.js", program, executable=True)
    world.write(".gitignore", "node_modules\n")
    world.write(".worktreeinclude", included)
    world.sh("npm", "install", "--offline", "--no-audit", "--no-update-notifier")
    world.commit()
    world.write("node_modules/library/index.js", "module.exports = 'from '")
    (world.repo / "node_modules/alias").symlink_to(world.repo / "packages/cart")
    checkout = make_checkout(world)
    (checkout.root / "packages/cart/index.js").write_text(program.replace("main", "checkout"))
    for command in ("npm test --silent", "node -r @shop/cart -e 0", "node -r alias -e 0"):
        assert last_line(checkout, command) == "from checkout"
