"""A PATH with no tmux and no agent CLI, and a stand-in for Claude Code to put on it."""

import json
import shlex
import shutil
import sys
from pathlib import Path

from tests.harness import small_venv

STAND_IN = Path(__file__).with_name("fake_claude.py")


def keep_only_git(world):
    programs = world.folder / "bin"
    programs.mkdir()
    for name in ("git", "sh", "bash", "cp"):
        (programs / name).symlink_to(shutil.which(name))
    world.env["PATH"] = f"{programs}:{small_venv.programs()}"


def fake_claude(world, *calls, **script):
    """Each of `calls` holds the events that one start prints in place of taking its turn."""
    agent, command = world.script("claude", style="headless", **script)
    spec = world.folder / "claude-calls.json"
    spec.write_text(json.dumps({"calls": calls, "agent": command}))
    program = world.folder / "bin/claude"
    start = shlex.join([sys.executable, "-S", "-E", str(STAND_IN), str(spec)])
    program.write_text(f'#!/bin/sh\nexec {start} "$@"\n')
    program.chmod(0o755)
    return agent


def claude_calls(world):
    """The arguments of each start so far."""
    log = world.folder / "claude-calls.log"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
