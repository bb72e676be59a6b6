"""A git that kills the program that has called it."""

import shutil


def killed_after(world, words):
    """Variables for a command, which then dies as a git command with these words ends."""
    script = f'{shutil.which("git")} "$@" || exit\ncase "$*" in *"{words}"*) kill -9 $PPID;; esac\n'
    shim = world.write(".git/shim/git", f"#!/bin/sh\n{script}", executable=True)
    return {"PATH": f"{shim.parent}:{world.env['PATH']}"}
