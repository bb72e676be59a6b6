"""Puts a sample in a test's world, with scripted agents under the names that it knows."""

import os
import re
import secrets
import shlex
import shutil
import tarfile
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")
NEUTRAL_PATH = b"/home/me/project"

# What the user had in the samples, and what the creator made of it.
OWN_WORK = {"app.py": "print('hello')\nprint('my own edit')\n", "notes.txt": "My own notes.\n"}
IGNORED = {".env": b"\xef\xbb\xbfNAME=caf\xe9\r\nPORT=1", "data/local.db": bytes(range(256))}
FIRST_TRY, SECOND_TRY, HALF_A_FIX = "first try\n", "second try\n", "half a fix\n"
FINDING = "The work has no ending."


def unpack(world, name):
    """Returns the ids of the sample's runs, the oldest first."""
    with tarfile.open(SAMPLES / f"{name}.tar.gz") as archive:
        members = archive.getmembers()
        files = {each.name: archive.extractfile(each).read() for each in members if each.isfile()}
    journals = [Path(path) for path in files if path.endswith("/journal.jsonl")]
    changes = {NEUTRAL_PATH: os.fsencode(world.repo)}
    # A turn's id finds its agent anywhere on the machine, so tests that run at once need their own.
    for journal in journals:
        for turn in re.findall(rb'"turn": "(\w+)"', files[str(journal)]):
            changes[turn] = secrets.token_hex(4).encode()
    pattern = re.compile(b"|".join(changes))

    shutil.rmtree(world.repo)
    for member in members:
        path = world.repo / member.name
        if member.isdir():
            path.mkdir()
        else:
            path.write_bytes(pattern.sub(lambda found: changes[found[0]], files[member.name]))
        path.chmod(member.mode)
        os.utime(path, (member.mtime, member.mtime))
    return [journal.parent.name for journal in journals]


def agent(world, name, **script):
    """The samples' profiles run `NAME-agent` from PATH, so that they hold no machine's path."""
    scripted, command = world.script(name, style="headless", **script)
    program = world.home / "bin" / f"{name}-agent"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    program.chmod(0o755)
    world.env["PATH"] = f"{program.parent}:{world.env['PATH']}"
    return scripted


def writes(path, text):
    return [["write", path, text], ["reply", f"Wrote {path}."]]
