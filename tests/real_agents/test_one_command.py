"""Claude Code and Codex as a newcomer meets them: no tasks.py, no config and no tmux."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

from .invocation import Invocation
from .model import Read, Shell, Write
from .model.scripted import agree

ROOT = Path(__file__).parents[2]
COMMAND = 'mam loop --creator claude --reviewer codex --check pytest --task "Add a --version flag"'
FRUIT = ("apple.txt", "berry.txt")
PROGRAM = 'import sys\n\nif "--version" in sys.argv:\n    print("1.0")\n'
TEST = """import subprocess, sys

def test_version():
    assert subprocess.check_output([sys.executable, "app.py", "--version"]) == b"1.0\\n"
"""


def install_wheel(folder):
    """Return the folder with `mam` and `pytest`, of an environment that cannot see the checkout."""
    source, environment = folder / "source", folder / "venv"
    left_out = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info")
    shutil.copytree(ROOT, source, ignore=left_out)

    def python(*arguments):
        subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, cwd=source)

    python("build", "--no-isolation", "--wheel")
    python("venv", "--without-pip", environment)
    target = ("--python", environment / "bin/python")
    python("pip", *target, "install", "--no-deps", "--no-index", *source.glob("dist/*.whl"))
    # There is no network for the dependencies, so they are lent from the tests' environment.
    (site,) = environment.glob("lib/*/site-packages")
    (site / "lent.pth").write_text(sysconfig.get_path("purelib"))
    pytest = environment / "bin/pytest"
    pytest.write_text(f'#!/bin/sh\nexec {environment}/bin/python -m pytest "$@"\n')
    pytest.chmod(0o755)
    return environment / "bin"


def without_tmux(path, folder):
    """One folder with all the programs of `path` but that one."""
    folder.mkdir()
    for each in path.split(":"):
        for name in set(os.listdir(each)) - {"tmux", *os.listdir(folder)}:
            (folder / name).symlink_to(Path(each, name))
    return folder


def test_one_command_from_the_wheel(stage, model):
    project, folder, printed = stage.project, stage.project.parent, []
    (project / "tasks.py").unlink()
    stage.commit()
    others = without_tmux(stage.environment["PATH"], folder / "others")
    stage.environment["PATH"] = f"{install_wheel(folder)}:{others}"

    def script(turn):
        if turn.kind == "build":
            yield Write(turn.workdir / "app.py", PROGRAM)
            yield Write(turn.workdir / "test_app.py", TEST)
            printed.append((yield Shell("pytest -k version")))
        else:
            printed.append((yield Read(turn.workdir / "app.py")))
        yield from agree(turn)

    model.script = script

    loop = Invocation(shlex.split(COMMAND), stage).finish()

    assert "APPROVED" in loop.output
    assert [turn.cli for turn in model.turns.values()] == ["claude", "codex"]
    assert "1 passed" in printed[0]
    assert PROGRAM in printed[1]
    assert stage.run("git", "status", "--porcelain") == "?? app.py\n?? test_app.py\n"


def test_a_queue_builds_two_items_at_once_and_lands_both(stage, model):
    (stage.project / "todo.md").write_text("- [ ] Write apple.txt\n- [ ] Write berry.txt\n")
    stage.commit()
    both_are_building = threading.Barrier(2, timeout=120)

    def script(turn):
        if turn.kind == "build":
            name = min(FRUIT, key=lambda each: (turn.request + each).index(each))
            both_are_building.wait()
            yield Write(turn.workdir / name, "Ripe.\n")
        else:
            yield Write(turn.workdir / "edited.txt", "By the reviewer.\n")
        yield from agree(turn)

    model.script = script

    queue = stage.inv("mam.queue", "todo.md", "--jobs=2", "--creator=claude", "--reviewer=codex")
    queue.finish(timeout=240)

    committed = stage.run("git", "ls-tree", "--name-only", "HEAD", "--", *FRUIT, "edited.txt")
    assert committed.split() == list(FRUIT)
    assert (stage.project / "todo.md").read_text().count("[x]") == 2
