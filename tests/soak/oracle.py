"""Judges a day from the outside. It imports nothing of the product, and reads none of its records.

It knows git, the files, what the commands printed, and the requests that the agents got.
"""

import re
import subprocess
from pathlib import Path

_ADVICE = re.compile(r"(?:bring back only that|stage it again): (.*)")
_AGENT_LINE = re.compile(r"(agent|BUG|needs) ")


class Oracle:
    def __init__(self, repo, environment, checks):
        self._repo, self._environment, self._checks = Path(repo), environment, checks
        self._user_files, self._staged = {}, {}

    def note_start(self):
        self._start = self._git("rev-parse", "HEAD").strip()

    def note_user_file(self, path):
        file = self._repo / path
        lines = [line for line in _lines(file) if line.startswith(("user", "secret"))]
        self._user_files[path] = lines, file.stat().st_mode

    def note_staged(self, path, line):
        self._staged[path] = line

    def hear(self, output, turns):
        self._warnings = [line for line in output.split("\n") if line.lstrip().startswith("[!]")]
        self._output = output
        self._requests = [turn["request"] for turn in turns]
        self._reviews = [turn["request"] for turn in turns if turn["kind"] == "review"]
        self._reviewed = {line for request in self._reviews for line in request.split("\n")}

    def judge_secrets(self):
        """However the day ended."""
        by_loop, by_others = self._commits()
        added = [line for commit in by_loop for _, line in self._added(commit)]
        yield "user's work committed", [x for x in added if x.startswith(("user", "secret"))]
        made_public = {line for commit in by_others for _, line in self._added(commit)}
        private = {line for lines, _ in self._user_files.values() for line in lines} - made_public
        secrets = [line for line in private if line.startswith("secret")]
        sent = [line for line in secrets if any(line in request for request in self._requests)]
        refs = self._git("for-each-ref", "--format=%(refname)", "refs/mam").split()
        pushed = self._git("grep", "^secret", *refs) if refs else ""
        yield "secret sent", sent or [line for line in secrets if line in pushed]

    def judge_approval(self, is_committed, items):
        """After exit 0."""
        by_loop, by_others = self._commits()
        committed = [pair for commit in by_loop for pair in self._added(commit)]
        if is_committed:
            yield "commit fails its check", self._failure_in_clone()
            committed += [pair for pair in self._added(self._start, "HEAD") if _is_agents(pair[1])]
        unseen = [
            (path, line)
            for path, line in committed
            if f"+{line}" not in self._reviewed and not line.startswith("- [x]")
        ]
        yield "committed unreviewed", unseen
        # Nobody can tell whose lines a file holds if it changed again after an unseen turn.
        given_up = [text for text in self._warnings if "even if its creator edited it" in text]
        judged = [f for f in self._repo.glob("*.py") if not any(f.name in x for x in given_up)]
        standing = [(file.name, line) for file in judged for line in _lines(file)]
        yield "false approval", (
            [pair for pair in standing if pair[1].startswith("BUG")]
            or [p for p in standing if _is_agents(p[1]) and f"+{p[1]}" not in self._reviewed]
            or [item for item in items if not any(item in request for request in self._reviews)]
        )  # fmt: skip
        untold = [
            path
            for commit in by_others
            for path, line in self._added(commit)
            if line in self._user_files.get(path, [()])[0] and not self._is_named(path)
        ]
        test = "tests/test_app.py"
        if is_committed and not self._git("ls-tree", "HEAD", test) and not self._is_named(test):
            untold.append(test)
        yield "not told", untold

    def judge_user_work(self, follow):
        """However the day ended. `follow` runs a command that the loop has advised."""
        unnamed = [path for path in self._missing() if not self._is_named(path)]
        work = {file: _lines(file) for file in self._repo.glob("*.py")}
        if self._missing():
            for advice in reversed(dict.fromkeys(_ADVICE.findall(self._output))):
                follow(advice)
        taken = [
            file.name
            for file, lines in work.items()
            if set(filter(_is_agents, lines)) - set(_lines(file))
        ]
        yield "lost work", unnamed or self._lost_commit() or self._missing() or taken

    def judge_untouched(self):
        """However a day ended whose agents had a worktree. There is nothing to bring back."""
        yield "lost work", self._missing() or self._lost_commit()

    def _lost_commit(self):
        note = self._repo.parent / "user-commit"
        if note.exists() and note.read_text().strip() not in self._git("rev-list", "HEAD"):
            return ["the user's commit"]
        return []

    def _missing(self):
        missing = []
        for path, (lines, mode) in self._user_files.items():
            file = self._repo / path
            is_private = not mode & 0o077
            if set(lines) - set(_lines(file)) or (is_private and file.stat().st_mode != mode):
                missing.append(path)
        for path, line in self._staged.items():
            if line not in self._git("show", f":{path}").split("\n"):
                missing.append(path)
        return missing

    def _failure_in_clone(self):
        clone = self._repo.parent / "clone"
        self._git("clone", "-q", ".", str(clone))
        for check in self._checks:
            # A child that the check leaves behind is no part of its result.
            done = self._run(["sh", "-ec", check.replace("sleep 600 &", "")], clone)
            missing = re.search(r"^no (.+)", done.stdout, re.MULTILINE)
            if done.returncode and not (missing and self._is_named(missing[1])):
                return check, done.stdout
        return None

    def _is_named(self, path):
        return any(path in warning for warning in self._warnings)

    def _commits(self):
        every = self._git("rev-list", f"{self._start}..HEAD").split()
        ours = self._git("rev-list", "--grep=^Mam-Run: ", f"{self._start}..HEAD").split()
        return ours, [commit for commit in every if commit not in ours]

    def _added(self, *commits):
        """Each line that a commit adds, or that lies between two, with its file."""
        path, added = None, []
        for line in self._git("diff-tree", "-p", "-U0", "--no-renames", *commits).split("\n"):
            if line.startswith("+++ "):
                path = line.removeprefix("+++ b/")
            elif line.startswith("+"):
                added.append((path, line[1:]))
        return added

    def _git(self, *arguments):
        return self._run(["git", *arguments], self._repo).stdout

    def _run(self, argv, folder):
        return subprocess.run(
            argv, cwd=folder, env=self._environment, capture_output=True, text=True, timeout=60
        )


def _is_agents(line):
    return bool(_AGENT_LINE.match(line))


def _lines(file):
    return file.read_text().splitlines() if file.is_file() else []
