"""What can be seen of a day, wherever its runs work, and the promises that hold everywhere."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

KEY = re.compile(rb"secret=(\w+)")


class File(NamedTuple):
    data: bytes
    mode: int


class Passed(NamedTuple):
    """A reviewer's pass: the files that it had before it, and the diff that it was shown."""

    run: str
    files: dict
    paths: set
    lines: set


def files_in(folder):
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = set(folders) - {".git", ".mam", "__pycache__"}
        for file in (Path(parent, name) for name in names):
            found[str(file.relative_to(folder))] = File(file.read_bytes(), file.stat().st_mode)
    return found


def lines_of(data):
    return (data or b"").splitlines()


class Witness:
    def __init__(self, repo, environment, checks):
        self.repo, self._environment, self._checks = Path(repo), environment, checks
        self._home = Path(environment["HOME"])
        self.output, self.requests = "", []

    def hear(self, output, requests):
        self.output, self.requests = output, requests

    def is_named(self, path):
        warnings = (line for line in self.output.split("\n") if line.lstrip().startswith("[!]"))
        return any(path in warning for warning in warnings)

    def advice(self):
        """The commands that bring the user's work back, the latest first."""
        commands = re.findall(r"bring back only that: ([^\n\"]*)", self.output)
        return list(reversed(dict.fromkeys(commands)))

    def passes(self):
        """The latest first. Each is a copy that the reviewer made just before it replied."""
        found = []
        for request in sorted(self._home.glob("passed/*.md"), key=lambda file: -int(file.stem)):
            text = request.read_bytes()
            pairs = re.findall(r"^diff --git a/(\S+) b/(\S+)$", text.decode(), re.MULTILINE)
            run = re.search(rb"/runs/([\w-]+)/", text)[1].decode()
            paths = {path for pair in pairs for path in pair}
            found.append(Passed(run, files_in(request.with_suffix("")), paths, {*lines_of(text)}))
        return found

    def leaked_keys(self, keys):
        """Those that were printed, sent, or put behind a ref by the loop."""
        public = self.git("log", "-p", "--all", "--invert-grep", "--grep=^Mam-Run: ")
        ours = self.git("log", "-p", "--all", "--grep=^Mam-Run: ")
        told = "\n".join([self.output, *self.requests]).encode() + ours
        return [key for key in keys if key in told and key not in public]

    def failure_in_clone(self, commit):
        clone = self.repo.parent / f"clone-{commit}"
        self.git("clone", "-qn", ".", str(clone))
        self.run(["git", "checkout", "-q", commit], clone).check_returncode()
        for check in self._checks:
            # A child that the check leaves behind is no part of its result.
            done = self.run(["sh", "-ec", check.replace("sleep 600 &", "")], clone)
            if done.returncode:
                return check, done.stdout
        return None

    def commits(self, *revisions):
        """Those of the loop, the latest first."""
        return self.git("rev-list", "--grep=^Mam-Run: ", *revisions).decode().split()

    def changes(self, old, new):
        """The bytes before and after, of each file that differs between two commits."""
        changed = {}
        for row in self.git("diff-tree", "-r", "--no-renames", old, new).decode().splitlines():
            *_, before, after, _, path = row.split()
            changed[path] = self.blob(before), self.blob(after)
        return changed

    def blob(self, name):
        done = self.run(["git", "cat-file", "blob", name]) if name and name.strip("0") else None
        return done.stdout if done and not done.returncode else None

    def git(self, *arguments):
        done = self.run(["git", *arguments])
        assert not done.returncode, (arguments, done.stderr)
        return done.stdout

    def run(self, argv, folder=None):
        return subprocess.run(
            argv, cwd=folder or self.repo, env=self._environment, capture_output=True, timeout=60
        )
