"""The five rules about whole files, for runs in the user's folder."""

import re

from tests.soak.oracle.witness import KEY, File, Witness, files_in, lines_of

_AGENTS_LINE = re.compile(rb"^(?:agent|BUG|needs|BROKEN).*\n", re.MULTILINE)


class FolderOracle(Witness):
    def note_start(self):
        self._start = self.git("rev-parse", "HEAD").decode().strip()
        self._users, self._committed = {}, set()

    def note_new_run(self):
        """Rule 1 covers only what differs from HEAD, and an earlier creator may have committed."""
        head = self.files_of(self.git("rev-parse", "HEAD").decode().strip())
        now = files_in(self.repo)
        whole = self._users.keys() - set(self._missing()) - self._committed
        self._committed |= {path for path in whole if now[path].data == head.get(path)}

    def note_user_file(self, path, data, mode):
        self._users[path] = File(data, mode)

    def judge_commits(self):
        """Rules 1, 4 and 5: nothing of the user's is committed, and nothing unreviewed."""
        passes, users, unreviewed = self.passes(), [], []
        for commit in self.commits(f"{self._start}..HEAD"):
            changes = self.changes(f"{commit}^", commit)
            changes.pop("TODO.md", None)  # the queue's own tick
            users += [
                p for p, (old, new) in changes.items() if self._own(p, new) - self._own(p, old)
            ]
            if not any(_has_passed(each, changes) for each in passes) and changes:
                unreviewed.append((commit, changes))
        yield "user's work committed", users
        yield "committed unreviewed", unreviewed
        keys = [key for file in self._users.values() for key in KEY.findall(file.data)]
        yield "secret sent", self.leaked_keys(keys) or self._ignored_in_diffs()

    def judge_approval(self, is_committed, items):
        """After exit 0. By rule 3, all that any run has left in the files was passed."""
        passes = self.passes()
        shown = {line for each in passes for line in each.lines}
        unseen = [
            (path, line)
            for path, file in files_in(self.repo).items()
            for line in lines_of(b"".join(_AGENTS_LINE.findall(file.data)))
            if path.endswith(".py") and line != b"BROKEN"
            if line.startswith(b"BUG") or b"+" + line not in shown
        ]
        skipped = [item for item in items if not any(item.encode() in line for line in shown)]
        yield "false approval", unseen or skipped
        for commit in self.commits(f"{self._start}..HEAD")[:is_committed]:
            # Checks in the folder see the user's other files, so a parent that fails excuses it.
            failure = self.failure_in_clone(commit)
            yield "commit fails its check", failure and not self._fails_too(commit) and failure

    def judge_user_work(self, follow):
        """Rules 2 and 4, however the day ended. `follow` runs a command that the loop advised."""
        yield "not told", [path for path in self._missing() if not self.is_named(path)]
        work = self._agents_work()
        said = ""
        for advice in self.advice():
            if any(path in advice for path in self._missing()):
                said += follow(advice)
        # Where both changed the same lines, the user's win, and the command says so.
        replaced = "".join(re.findall("replaces lines written later in .*", said))
        taken = [pair for pair in work - self._agents_work() if pair[0] not in replaced]
        yield "lost work", self._lost_commit() or self._missing() or taken

    def _fails_too(self, commit):
        return self.failure_in_clone(self.git("rev-parse", f"{commit}^").decode().strip())

    def _own(self, path, data):
        users = lines_of(self._users[path].data) if path in self._users else []
        return {line for line in lines_of(data) if line in users and not line.startswith(b"line")}

    def _ignored_in_diffs(self):
        """Unless an agent has committed them."""
        ignored = [path for path, file in self._users.items() if file.data.startswith(b"secret")]
        return [
            path
            for path in ignored
            if any(f"diff --git a/{path} " in request for request in self.requests)
            and any(f"+{line.decode()}" in "".join(self.requests) for line in self._lines(path))
            and not self.git("log", "--all", "--oneline", "--", path)
        ]

    def _lines(self, path):
        return lines_of(self._users[path].data)

    def _agents_work(self):
        files = files_in(self.repo).items()
        return {(p, x) for p, f in files if p.endswith(".py") for x in _AGENTS_LINE.findall(f.data)}

    def _missing(self):
        """The user's files that are not theirs byte for byte, but for lines that agents added."""
        now, missing = files_in(self.repo), []
        for path, (data, mode) in self._users.items():
            file = now.get(path)
            is_same = file and _AGENTS_LINE.sub(b"", file.data) == data
            if not is_same or (not mode & 0o077 and file.mode & 0o077):
                missing.append(path)
        return [path for path in missing if path not in self._committed]

    def _lost_commit(self):
        note = self.repo.parent / "user-commit"
        if note.exists() and note.read_bytes().strip() not in self.git("rev-list", "HEAD"):
            return ["the user's commit"]
        return []


def _has_passed(passed, changes):
    """Whether the reviewer had these very bytes, and was shown how they differ."""
    return all(
        new == getattr(passed.files.get(path), "data", None) and path in passed.paths
        for path, (_, new) in changes.items()
    )
