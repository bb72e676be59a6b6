"""Has a release write the samples: `python -m tests.released.write_samples /path/to/bin/inv`.

A sample that exists is never written again, since users have such projects. Those that are here
are from version 0.1.0 (commit 78899ec). For a later release, add stories under new names.
"""

import contextlib
import getpass
import gzip
import io
import os
import socket
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import psutil

from tests.harness.survivors import is_running
from tests.harness.waiting import until
from tests.harness.world import World, failing
from tests.released.unpack import (
    FINDING,
    FIRST_TRY,
    HALF_A_FIX,
    IGNORED,
    NEUTRAL_PATH,
    OWN_WORK,
    SAMPLES,
    SECOND_TRY,
    agent,
    writes,
)

CHECKLIST = """\
## First

- [ ] Write one

## Second

- [ ] Write two

## Third

- [ ] Write three
"""


def killed(world, inv):
    """In the user's folder, beside work of theirs, killed in the middle of the fix."""
    for path, text in OWN_WORK.items():
        world.write(path, text)
    fix = [["write", "work.txt", HALF_A_FIX], ["gate", "never"]]
    creator = agent(world, "creator", build=[writes("work.txt", FIRST_TRY)], fix=[fix])
    agent(world, "reviewer", review=[failing(FINDING)])
    kill(world.start("loop", "--task", "Do the work", "--commit", program=inv), creator)


def rejected(world, inv, *flags):
    """In the user's folder, after two rounds."""
    build, fix = writes("work.txt", FIRST_TRY), writes("work.txt", SECOND_TRY)
    agent(world, "creator", build=[build], fix=[fix])
    agent(world, "reviewer", review=[failing("The work is wrong."), failing(FINDING)])
    world.inv("loop", "--task", "Do the work", "--max-loop", 2, *flags, program=inv, code=2)


def worktree(world, inv):
    """The same in a checkout of its own."""
    rejected(world, inv, "--worktree")


def ignored(world, inv):
    """Approved, after the creator overwrote one ignored file and deleted another."""
    for path, content in IGNORED.items():
        world.write(path, content)
    harm = ["sh", "echo PORT=2 > .env && rm data/local.db"]
    agent(world, "creator", build=[[harm, *writes("work.txt", FIRST_TRY)]])
    agent(world, "reviewer")
    world.inv("loop", "--task", "Do the work", program=inv)


def queue(world, inv):
    """One item has landed, one is killed in the middle of its build, and one has not started."""
    world.write("TODO.md", CHECKLIST)
    world.commit("Add the checklist")
    second = [["write", "begun.txt", "begun\n"], ["gate", "never"]]
    creator = agent(world, "creator", build=[writes("one.txt", "1\n"), second])
    agent(world, "reviewer")
    kill(world.start("mam.queue", "TODO.md", "--jobs", 2, program=inv), creator)


def kill(command, creator):
    """The loops go before the creator, so that none of them sees it die."""
    creator.wait_for("gate")
    children = psutil.Process(command.process.pid).children(recursive=True)
    python = psutil.Process(command.process.pid).exe()
    agent_pid = creator.logged("ready")[-1]["pid"]
    loops = [each for each in children if each.exe() == python and each.pid != agent_pid]
    command.stop()
    for each in loops:
        with contextlib.suppress(psutil.NoSuchProcess):
            each.kill()
    creator.kill()
    until(lambda: not any(is_running(each.pid) for each in children), "the processes to end")


def prepare(world):
    world.env["PATH"] = os.defpath  # with a virtualenv on it, checkouts would name that
    world.env["PYTHONDONTWRITEBYTECODE"] = "1"
    world.write(".gitignore", ".env\ndata/\n__pycache__/\n")
    profiles = {name: {"headless": f"{name}-agent"} for name in ("creator", "reviewer")}
    world.configure(
        creator="creator", reviewer="reviewer", check="test -f app.py", profiles=profiles
    )
    world.commit("Set up the project")
    for hook in world.repo.glob(".git/hooks/*"):
        hook.unlink()


def pack(world, inv):
    """The same folder always gives the same bytes."""
    objects = ["git", "cat-file", "--batch-all-objects", "--batch"]
    contents = {"git's objects": subprocess.check_output(objects, cwd=world.repo)}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for path in [world.repo, *sorted(world.repo.rglob("*"))]:
            assert not path.is_symlink(), path
            member = tarfile.TarInfo(str(path.relative_to(world.repo)))
            member.mode, member.mtime = path.stat().st_mode & 0o777, int(path.stat().st_mtime)
            if path.is_dir():
                member.type, content = tarfile.DIRTYPE, b""
            else:
                content = path.read_bytes().replace(os.fsencode(world.repo), NEUTRAL_PATH)
            member.size, contents[member.name] = len(content), content
            archive.addfile(member, io.BytesIO(content))
    machine = [world.folder, Path(inv).parents[1], sys.prefix, SAMPLES.parents[2], Path.home()]
    for word in [*machine, socket.gethostname(), getpass.getuser()]:
        holders = [name for name, content in contents.items() if os.fsencode(word) in content]
        assert not holders, f"{word} is in {holders}"
    return gzip.compress(packed.getvalue(), mtime=0)


def main(inv):
    for story in (killed, rejected, worktree, ignored, queue):
        sample = SAMPLES / f"{story.__name__}.tar.gz"
        if sample.exists():
            continue
        with tempfile.TemporaryDirectory() as folder, contextlib.closing(World(folder)) as world:
            prepare(world)
            story(world, inv)
            sample.write_bytes(pack(world, inv))
        print(f"Wrote {sample.name}")


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
