"""What can be seen of a day, wherever its runs work, and the promises that hold everywhere."""

import io
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

KEY = re.compile(rb"secret=(\w+)")

_NEW_ENV_FILE = re.compile(rb"--- /dev/null\n\+\+\+ b/(\.env)\n@@.*\n((?:\+.*\n)+)")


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


def differing(old, new):
    return sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))


def lines_of(data):
    return (data or b"").splitlines()


class Witness:
    def __init__(self, repo, environment, checks):
        self.repo, self._environment, self._checks = Path(repo), environment, checks
        self._home = Path(environment["HOME"])
        self.output, self.requests, self._files_of = "", [], {}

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
            # A copy lacks a new file that could instruct its reviewer. The diff shows all of it.
            files = {
                path.decode(): File(re.sub(rb"(?m)^\+", b"", lines), 0o644)
                for path, lines in _NEW_ENV_FILE.findall(text)
            } | files_in(request.with_suffix(""))
            found.append(Passed(run, files, paths, {*lines_of(text)}))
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
        before, after = self.files_of(old), self.files_of(new)
        return {path: (before.get(path), after.get(path)) for path in differing(before, after)}

    def files_of(self, commit):
        if commit not in self._files_of:
            rows = map(str.split, self.git("ls-tree", "-r", commit).decode().splitlines())
            self._files_of[commit] = self.blobs({path: blob for _, _, blob, path in rows})
        return self._files_of[commit]

    def blobs(self, ids):
        """The bytes for each of a mapping's ids."""
        wanted = "".join(f"{blob}\n" for blob in ids.values()).encode()
        stream = io.BytesIO(self.run(["git", "cat-file", "--batch"], stdin=wanted).stdout)
        return {key: stream.read(int(stream.readline().split()[2]) + 1)[:-1] for key in ids}

    def git(self, *arguments):
        done = self.run(["git", *arguments])
        assert not done.returncode, (arguments, done.stderr)
        return done.stdout

    def run(self, argv, folder=None, stdin=b""):
        settings = {"env": self._environment, "capture_output": True, "timeout": 60}
        return subprocess.run(argv, cwd=folder or self.repo, input=stdin, **settings)
