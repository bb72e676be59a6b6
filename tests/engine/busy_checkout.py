"""A checkout with work of the user's in it, and a creator that runs a line of shell."""

import re
import shlex

APP = "".join(f"line {number}\n" for number in range(9))
MINE = APP.replace("line 1\n", "my edit\n")
SECRET = "TOKEN=hunter2\n"
WORK = "echo built > work.txt"


def does(command, *more):
    return [[["sh", command], *more, ["reply", "Done."]]]


def user(world, command):
    return world.sh("sh", "-c", command)


def team(world, command, **reviews):
    creator = world.headless_agent("creator", build=does(command))
    return creator, world.headless_agent("reviewer", **reviews)


def in_place(world, *flags, code=0):
    return world.loop("--in-place", *flags, code=code)


def follow_advice(world, text):
    commands = re.findall(r"inv (mam\.restore .*)", "\n".join(text))
    assert commands, text
    return [world.inv(*shlex.split(command)) for command in commands]
