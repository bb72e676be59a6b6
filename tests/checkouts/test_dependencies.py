"""Programs in a checkout run its code and its own copies, with real editable installs."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from mam_invoke.checkouts import dependencies
from mam_invoke.checkouts.checkouts import Checkouts, Recipe, Source
from mam_invoke.checkouts.relocation import Moves
from mam_invoke.git import repository
from mam_invoke.system.errors import MamError
from tests.harness.bytes_on_disk import contents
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


def write_package(folder, word):
    (folder / "shop").mkdir(parents=True, exist_ok=True)
    (folder / "shop/__init__.py").write_text(f"def main():\n    print({word!r})\n")


def make_project(world, backend="setuptools", layout="src", venv=".venv"):
    world.write("pyproject.toml", PROJECT.format(backend=BACKENDS[backend]))
    world.write("tasks.py", "")
    (world.repo / "app.py").unlink()
    world.write(".gitignore", "*.egg-info\n__pycache__\nbuild\n.venv*\n")
    write_package(world.repo / layout, "main")
    world.write(f"{layout}/shop/old.py", "")
    world.commit()
    world.sh(sys.executable, "-m", "venv", "--without-pip", venv)
    return (world.repo / venv).resolve()


def install(world, installer, venv, *options, cwd=None):
    argv = [word.format(python=venv / "bin/python") for word in INSTALLERS[installer]]
    backends = {"PYTHONPATH": sysconfig.get_path("purelib")}
    world.inv(
        *argv[1:], "--no-build-isolation", "--no-deps", *options, "-e", ".",
        program=argv[0], env=backends, cwd=cwd,
    )  # fmt: skip


def last_line(checkout, command):
    done = subprocess.run(
        ["sh", "-c", command], cwd=checkout.root, env={**os.environ, **checkout.variables},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
    )  # fmt: skip
    assert "Error processing" not in done.stdout
    return done.stdout.splitlines()[-1]


def assert_runs_its_own_code(checkout, layout="src"):
    write_package(checkout.root / layout, "checkout")
    (checkout.root / layout / "shop/old.py").unlink()
    for python in ("python", "python3 -I", "PYTHONPATH=elsewhere python"):
        run = f"cd / && {python} -c"
        assert last_line(checkout, f"{run} 'import shop; shop.main()'") == "checkout"
        assert "No module named 'shop.old'" in last_line(checkout, f"{run} 'import shop.old'")
    assert last_line(checkout, "shop") == "checkout"
    (checkout.root / layout / "shop").rename(checkout.root / layout / "store")
    assert "No module named 'shop'" in last_line(checkout, "shop")


@pytest.mark.parametrize(
    ("backend", "installer", "layout", "place"),
    [
        ("setuptools", "pip", "src", "../other python"),  # a .pth file
        ("setuptools", "uv", ".", ".venv"),  # a finder
        ("hatchling", "uv", "src", ".venvs/test"),
    ],
)
def test_an_editable_install_gives_the_checkouts_code(
    world, make, monkeypatch, backend, installer, layout, place
):
    venv = make_project(world, backend, layout, venv=place)
    install(world, installer, venv)
    before = contents(venv)
    monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("VIRTUAL_ENV", str(venv))
    checkout = make()
    assert_runs_its_own_code(checkout, layout)
    last_line(checkout, f"{BIN}/uv pip uninstall --offline shop")
    assert "not found" in last_line(checkout, "shop")
    assert contents(venv) == before


def test_a_nested_virtualenv_works_without_being_active(world, ours, make):
    install(world, "uv", make_project(world, venv="src/.venv"))
    world.write(".worktreeinclude", ".venv\n")
    checkout = make()
    write_package(checkout.root / "src", "checkout")
    with ours.only_snapshot(checkout, ()):
        assert last_line(checkout, "src/.venv/bin/shop") == "checkout"
        assert last_line(checkout, ". src/.venv/bin/activate && shop") == "checkout"
    assert ours.ignored_work(checkout, ()) == []


def test_a_scratch_checkout_gets_what_the_creator_installed(world, ours, make, monkeypatch):
    venv = make_project(world, venv="../shared")
    (world.repo / ".venv").symlink_to(venv)
    monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    checkout = make()
    install(world, "uv", checkout.root / ".venv", cwd=checkout.root)
    assert not (venv / "bin/shop").exists()
    head = world.git("rev-parse", "HEAD")
    with ours.scratch(Source(head, None, head), Recipe(), dependencies_of=checkout) as scratch:
        assert last_line(scratch, ".venv/bin/shop") == "main"
        assert_runs_its_own_code(scratch)
    assert last_line(checkout, "shop") == "main"


def test_a_python_with_no_virtualenv_gets_one_on_top(world, make, monkeypatch):
    """The install is in the user's site, which spares the test a whole Python of its own."""
    venv = make_project(world, venv="../staging")
    install(world, "uv", venv)
    base = Path(sys.executable).resolve()
    shutil.copytree(venv / "lib", world.home / ".local/lib")
    (next(world.home.glob(".local/lib/*/site-packages")) / "library.py").write_text("print('it')")
    script = f"#!{base}\nimport shop\nshop.main()\n"
    world.write(world.home / ".local/bin/shop", script, executable=True)
    shim = world.write(world.home / "shims/python3", f'#!/bin/sh\nexec {base} "$@"\n', True)
    monkeypatch.setenv("PATH", f"{world.home}/.local/bin:{shim.parent}:{os.defpath}")
    before = contents(world.home / ".local/lib")
    checkout = make()
    assert last_line(checkout, "python -B -c 'import library'") == "it"
    assert_runs_its_own_code(checkout)
    target = "import sysconfig; print(sysconfig.get_path('purelib'))"
    assert Path(last_line(checkout, f'python -c "{target}"')).is_relative_to(checkout.top.parent)
    assert contents(world.home / ".local/lib") == before


def test_a_linked_worktree_with_the_main_ones_install(world, snapshots, monkeypatch):
    venv = make_project(world)
    install(world, "uv", venv)
    world.git("worktree", "add", "-q", "../side")
    monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    head = world.git("rev-parse", "HEAD")
    ours = Checkouts(repository.find(world.folder / "side"))
    assert_runs_its_own_code(ours.make("one", Source(head, "side", head), Recipe()))


def test_search_paths_lead_to_the_checkout_also_through_a_link(world, make, monkeypatch):
    make_project(world)
    world.write("scripts/run", "#!/bin/sh\necho main\n", executable=True)
    (world.folder / "link").symlink_to(world.repo)
    monkeypatch.setenv("PYTHONPATH", str(world.folder / "link/src"))
    monkeypatch.setenv("PATH", f"{world.repo}/scripts:{os.environ['PATH']}")
    checkout = make()
    write_package(checkout.root / "src", "checkout")
    (checkout.root / "scripts/run").write_text("#!/bin/sh\necho checkout\n")
    assert last_line(checkout, "python -c 'import shop; shop.main()'") == "checkout"
    assert last_line(checkout, "run") == "checkout"


def test_a_task_check_runs_the_copy_of_the_python_that_was_not_on_path(world):
    venv = make_project(world)
    install(world, "uv", venv)
    packages = sysconfig.get_path("purelib")
    next(venv.glob("lib/*/site-packages")).joinpath("tests.pth").write_text(
        f"import site; site.addsitedir({packages!r})\n"
    )
    check = "@task\ndef verify(c):\n    import shop.old\nns.add_task(verify)\n"
    world.write("tasks.py", f"from invoke import task\nfrom mam_invoke import ns\n{check}")
    world.commit()
    world.headless_agent("creator", build=[[["sh", "rm src/shop/old.py"], ["reply", "Done."]]])
    done = world.inv(
        "-m", "invoke", "loop", "--creator", "creator", "--task", "Tidy", "--json", "--worktree",
        "--check", "task:verify", "--max-loop", 1, program=str(venv / "bin/python"), code=2,
    )  # fmt: skip
    assert "No module named 'shop.old'" in (world.runs[0] / "round-1-check-1.log").read_text()
    assert done.result["outcome"] == "rejected"


@pytest.mark.parametrize(
    ("text", "moved"),
    [
        ("/app\n/app/src\n", "/new one\n/new one/src\n"),
        ("/apple /srv/app ./app ${HOME}/app /app.old", None),
        ('{"url": "file:///app/src"}', '{"url": "file:///new%20one/src"}'),
        ("NODE_PATH=/app/a:/app/b", "NODE_PATH=/new one/a:/new one/b"),
        ("#!/usr/bin/python3\nget('/app')\n", None),
        (
            "#!/app/v/bin/python -E\nget('/app')\n",
            "#!/bin/sh\n'''exec' '/new one/v/bin/python' -E \"$0\" \"$@\"\n' '''\nget('/app')\n",
        ),
    ],
)
def test_only_whole_paths_are_rewritten(text, moved):
    assert Moves({Path("/app"): Path("/new one")}).text(text) == (moved or text)


def test_full_paths_in_the_list_of_installed_files_are_rewritten(world, make):
    """Poetry writes them, and deletes those files when it installs again."""
    venv = make_project(world)
    record = next(venv.glob("lib/*/site-packages")) / "shop-1.dist-info/RECORD"
    world.write(record, f"{venv}/bin/shop,sha256=abc,1\n")
    top = make().top
    assert (top / record.relative_to(world.repo)).read_text().startswith(f"{top}/.venv/bin/shop,")


def test_a_strict_install_works_once_its_links_are_included(world, make):
    venv = make_project(world)
    install(world, "uv", venv, "--config-settings", "editable_mode=strict")
    world.write(".worktreeinclude", "build/\n")
    checkout = make()
    write_package(checkout.root / "src", "checkout")
    assert last_line(checkout, ".venv/bin/shop") == "checkout"


def test_every_node_modules_is_copied_and_its_links_stay_in_the_checkout(world, make):
    world.write(".gitignore", "node_modules\n")
    world.write("packages/cart/index.js", "main")
    world.write("packages/cart/node_modules/inner/index.js", f"route('{world.repo}')")
    world.write("node_modules/.bin/tool", f"NODE_PATH={world.repo}/node_modules\n")
    world.write("../beside/index.js", "beside")
    links = {"near": "../packages/cart", "far": world.repo / "packages/cart", "out": "../../beside"}
    for name, target in links.items():
        (world.repo / "node_modules" / name).symlink_to(target)
    top = make().top
    (top / "packages/cart/index.js").write_text("checkout")
    found = [(top / "node_modules" / name / "index.js").read_text() for name in links]
    assert found == ["checkout", "checkout", "beside"]
    assert (top / "node_modules/.bin/tool").read_text() == f"NODE_PATH={top}/node_modules\n"
    inner = top / "packages/cart/node_modules/inner/index.js"
    assert (inner.read_text(), inner.stat().st_nlink) == (f"route('{world.repo}')", 1)


def test_cargo_gets_its_own_folder_only_where_the_user_moved_theirs(world, make, monkeypatch):
    for name in ("CARGO_HOME", "CARGO_TARGET_DIR"):
        monkeypatch.delenv(name, raising=False)
    assert "CARGO_TARGET_DIR" not in make().variables
    world.write(world.home / ".cargo/config.toml", '[build]\ntarget-dir = "/shared"\n')
    checkout = make()
    assert Path(checkout.variables["CARGO_TARGET_DIR"]).is_relative_to(checkout.top.parent)


def test_a_full_disk_is_told_before_anything_is_copied(world, ours, make, monkeypatch):
    world.write(".gitignore", "node_modules\n")
    world.write("node_modules/big/index.js", json.dumps("x" * 5000))
    usage = shutil.disk_usage(world.repo)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(free=1))
    monkeypatch.setattr(dependencies, "_CLONE", "--no-such-clone")
    with pytest.raises(
        MamError, match=r"needs 100 MiB .*node_modules.* XDG_STATE_HOME .*--in-place"
    ):
        make()
    assert ours.records.all() == []


def test_a_virtualenv_that_is_part_of_the_files_is_refused(world, make):
    make_project(world, venv="tracked")
    world.git("add", "-f", "tracked")
    with pytest.raises(MamError, match=r"virtualenv tracked.*\.gitignore"):
        make()
