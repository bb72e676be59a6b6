"""A git that does more after one command, such as killing the program that has called it."""

import shutil


def killed_after(world, words):
    """Variables for a command, which then dies as a git command with these words ends."""
    return followed_by(world, words, "kill -9 $PPID")


def followed_by(world, words, command):
    script = f'{shutil.which("git")} "$@" || exit\ncase "$*" in *"{words}"*) {command};; esac\n'
    shim = world.write(".git/shim/git", f"#!/bin/sh\n{script}", executable=True)
    return {"PATH": f"{shim.parent}:{world.env['PATH']}"}
