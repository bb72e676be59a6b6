"""Judging a finished day from git and the agents' log alone, with none of the product."""

import itertools
import re
from collections import Counter

PROMISES = (
    "red branch", "branch moved back", "not landed once", "wrong ticks", "lost work",
    "user's work committed", "repeated turn", "left behind", "stuck",
)  # fmt: skip


def judge(world, items, user, log):
    """The evidence for each promise that was broken."""
    subjects = dict(row.split(" ", 1) for row in world.git("log", "--format=%H %s").splitlines())
    positions = world.git("reflog", "--format=%H", "main").split()[::-1]
    ours = [commit for commit, subject in subjects.items() if not subject.startswith("user: ")]
    order = {commit: number for number, commit in enumerate(reversed(subjects))}
    branches = world.git("branch", "--list", "mam*").split()
    found = {
        "red branch": [c for c in positions if c in ours and not is_green(world, c)],
        "branch moved back": [
            (old, new)
            for old, new in itertools.pairwise(positions)
            if old not in order or order.get(new, -1) < order[old]
        ],
        "not landed once": _not_landed_once(world, items, [subjects[c] for c in ours]),
        "wrong ticks": _wrong_ticks(world, items),
        "lost work": _lost_work(world, user, subjects.values()),
        "user's work committed": re.findall(
            r"(?m)^[+-]user-line-\d+", world.git("show", "--format=", *ours)
        ),
        "repeated turn": _repeated_turns(log),
        "left behind": [*map(str, world.checkouts), *branches, *_stray_changes(world)],
    }
    return {promise: evidence for promise, evidence in found.items() if evidence}


def is_green(world, commit):
    names = world.git("ls-tree", "--name-only", commit).splitlines()
    sides = {name.split("-")[0] for name in names} >= {"left", "right"}
    texts = world.git("show", f"{commit}:shared.txt", f"{commit}:changelog.txt")
    marks = re.search(r"(?m)^(<<<<<<<|=======|>>>>>>>)", texts)
    return not (marks or {"bug", "users-bug"} & set(names) or (sides and "bridge" not in names))


def _not_landed_once(world, items, subjects):
    shared = world.git("show", "main:shared.txt").splitlines()
    wrong = list((Counter(subjects) - Counter(items)) + (Counter(items) - Counter(subjects)))
    if sorted(world.git("show", "main:changelog.txt").splitlines()) != sorted(items):
        wrong.append("the changelog")
    for item in items:
        own = world.git("show", f"main:{item}.txt", check=False).splitlines()
        if own.count(item) != 1 or shared.count(item) != item.endswith("conflicting"):
            wrong.append(f"the files of {item}")
    return wrong


def _wrong_ticks(world, items):
    ticked = re.findall(r"(?m)^- \[x\] (\S+)$", world.read("todo.md"))
    return [] if ticked == items else ticked or ["none"]


def _lost_work(world, user, subjects):
    lost = [subject for subject in user.commits if subject not in subjects]
    for name, line in user.lines:
        if not (world.repo / name).exists() or line not in world.read(name).splitlines():
            lost.append((name, line))
    return lost


def _repeated_turns(log):
    """A turn that was cut short may be given again, but no finished one."""
    finished, builds, repeated = set(), Counter(), []
    for what, item, kind, turn in map(str.split, log):
        if what == "ended":
            finished.add(turn)
            builds[item] += kind == "build"
        elif turn in finished or (kind == "build" and builds[item] > item.endswith("asking")):
            repeated.append((item, kind, turn))
    return repeated


def _stray_changes(world):
    theirs = re.compile(r"notes\.txt|todo\.md|mine-\d+\.txt")
    return [row for row in world.git("status", "-s").splitlines() if not theirs.fullmatch(row[3:])]
