"""For runs in a checkout: the user's repository holds what the user did, plus approved changes.

It looks just before and just after each thing that the user does. So all that changes between two
such things is the loop's doing, and must be nothing, or the whole of one change that was passed.
"""

import contextlib
import copy
import re
import stat
from collections import defaultdict
from typing import NamedTuple

from tests.soak.oracle.witness import KEY, Witness, differing, files_in, lines_of

_SETTINGS = ("HEAD", "config", "logs/refs/stash", "info/exclude", "hooks/pre-commit")


class State(NamedTuple):
    files: dict
    index: dict
    refs: dict
    settings: dict

    @property
    def branch(self):
        return self.settings["HEAD"].decode().split()[-1]


class CheckoutOracle(Witness):
    def begin(self, flags):
        self._lands, self._commits = "--land" in flags, bool(flags)
        self._has_branch = self._lands or "--worktree" in flags
        self._versions = defaultdict(lambda: {None})  # that each of the user's files has had
        self._steps, self._delivered, self._made = [], set(), []
        self._taken = {}  # the user's lines that an approved change has removed, by file
        self._last = self._look()
        for path, data in self.files_of(self._last.refs[self._last.branch]).items():
            self._versions[path].add(data)

    @contextlib.contextmanager
    def users_turn(self):
        """Nothing of the loop's may write meanwhile."""
        self._end_step()
        yield
        self._last = self._look()

    def note_edit(self, path, old, new):
        """One that the user made in the middle of a merge, in a line that nobody else touches."""
        file = self._last.files[path]
        self._last.files[path] = file._replace(data=file.data.replace(old, new))
        self._versions[path].add(self._last.files[path].data)

    def judge(self, result):
        """`result` is what the last command printed, if it exited with 0."""
        self._end_step()
        self._passes = self.passes()
        for before, after, versions in self._steps:
            self._bases = versions
            yield from self._judge_step(before, after)
        versions = [data or b"" for each in self._versions.values() for data in each]
        yield "secret sent", self.leaked_keys({*KEY.findall(b"\n".join(versions))})
        if result:
            yield from self._judge_approval(result)

    def judge_way_back(self, follow):
        """After `judge`. `follow` runs a command that the loop has advised."""
        for advice in self.advice() if self._taken else ():
            follow(advice)
        now = files_in(self.repo)
        yield "lost work", [p for p, own in self._taken.items() if own - {*lines_of(_data(now, p))}]

    def _end_step(self):
        versions = copy.deepcopy(self._versions)
        now = self._look()
        if now != self._last:
            self._steps.append((self._last, now, versions))
            # The user may prune what only the index or a deleted branch had, before it is judged.
            objects, kept = self.repo / ".git/objects", self.repo.parent / "objects"
            self.run(["cp", "-Rlf", f"{objects}/.", kept]).check_returncode()
            self._environment = self._environment | {"GIT_ALTERNATE_OBJECT_DIRECTORIES": str(kept)}

    def _look(self):
        rows = self.git("ls-files", "--stage").decode().splitlines()
        refs = self.git("for-each-ref", "--format=%(refname) %(objectname)").decode().splitlines()
        settings = {name: self.repo / ".git" / name for name in _SETTINGS}
        state = State(
            files_in(self.repo),
            {row.split("\t")[1]: row.split("\t")[0] for row in rows},
            dict(map(str.split, refs)),
            {name: file.read_bytes() for name, file in settings.items() if file.exists()},
        )
        for path, file in state.files.items():
            self._versions[path].add(file.data)
        return state

    def _judge_step(self, before, after):
        yield "touched the user's git", differing(before.settings, after.settings)
        for ref in differing(before.refs, after.refs):
            yield from self._judge_ref(ref, before, after)
        old, new = before.refs.get(before.branch), after.refs.get(before.branch)
        committed = self.changes(old, new) if old != new else {}
        yield "touched the user's git", self._wrongly_staged(before, after, committed)
        changed = differing(before.files, after.files)
        if not changed:
            return
        old, new = ({path: file.data for path, file in s.files.items()} for s in (before, after))
        passed = self._approval_of(old, new)
        if not passed or (self._has_branch and not committed):
            yield "unapproved change", {path: (old.get(path), new.get(path)) for path in changed}
            return
        self._delivered.add(passed.run)
        kept = before.files.keys() & after.files.keys()
        yield "unapproved change", [p for p in kept if _is_chmod(before.files[p], after.files[p])]
        head = before.refs[before.branch]
        undone = [path for path in changed if self._undone(path, old, new, head)]
        yield "not told", [path for path in undone if not self.is_named(path)]
        for path in undone:
            self._taken[path] = self._undone(path, old, new, head)

    def _judge_ref(self, ref, before, after):
        old, new = before.refs.get(ref), after.refs.get(ref)
        is_runs_own = self._has_branch and ref.startswith("refs/heads/mam/")
        if is_runs_own:
            users = [tip for name, tip in before.refs.items() if "/mam/" not in name]
            known = [*users, *self.git("log", "-g", "--format=%H", "HEAD").decode().split()]
            made = self.git("rev-list", new, "--not", *known).decode().split() if new else []
        else:
            may_move = self._lands if self._has_branch else self._commits and ref == before.branch
            if not (may_move and old and new) or self.git("rev-list", f"{new}..{old}"):
                yield "touched the user's git", (ref, old, new)
                return
            made = self.git("rev-list", f"{old}..{new}").decode().split()
        for commit in made:
            yield from self._judge_commit(commit)

    def _judge_commit(self, commit):
        changes = self.changes(f"{commit}^", commit)
        for path, (old, _) in changes.items():
            self._bases[path].add(old)
        passed = self._approval_of(self.files_of(f"{commit}^"), self.files_of(commit))
        if passed:
            self._delivered.add(passed.run)
            self._made.append(commit)
        else:
            yield "committed unreviewed", (commit, changes)

    def _judge_approval(self, result):
        passes = [each for each in self._passes if each.run == result["run"]]
        commit = result["landed"] or result["commit"]
        if not passes:
            yield "false approval", "no reviewer passed it"
        elif result["run"] not in self._delivered and not self._was_there(passes[0]):
            yield "false approval", "the change did not come back"
        if commit:
            yield "committed unreviewed", commit not in self._made and commit
            yield "commit fails its check", self.failure_in_clone(commit)

    def _was_there(self, passed):
        return all(_data(passed.files, path) in self._versions[path] for path in passed.paths)

    def _approval_of(self, old, new):
        """The pass whose whole change, and nothing else, leads from the old files to the new."""
        for passed in self._passes:
            if passed.paths.issuperset(differing(old, new)) and all(
                self._is_merged(path, old.get(path), new.get(path), passed) for path in passed.paths
            ):
                return passed
        return None

    def _is_merged(self, path, old, new, passed):
        """Three-way, from a version that the user had; and the reviewer was shown the lines."""
        was, now = set(lines_of(old)), set(lines_of(new))
        # The creator's way out of a conflict may keep a line that the user has since removed.
        conflict = rf"(?m)^ *CONFLICT .* {re.escape(path)}\b"
        is_resolved = re.search(conflict, "".join(self.requests))
        earlier = {line for base in self._bases[path] if is_resolved for line in lines_of(base)}
        shown = {b"+" + line for line in now - was - earlier}
        shown |= {b"-" + line for line in was - now if not line.startswith(b"user")}
        if not shown <= passed.lines and not _is_renamed(path, passed):
            return False
        theirs = _data(passed.files, path)
        bases = sorted(self._bases[path], key=lambda base: base != old)
        return any(self._merge(base, old, theirs) == new for base in bases)

    def _merge(self, base, ours, theirs):
        """False for a conflict."""
        if base in (ours, theirs) or ours == theirs:
            return theirs if base == ours else ours
        if None in (ours, theirs):
            return False
        files = [self.repo.parent / name for name in ("ours", "base", "theirs")]
        for file, data in zip(files, (ours, base, theirs), strict=True):
            file.write_bytes(data or b"")
        done = self.run(["git", "merge-file", "-p", *files])
        return not done.returncode and done.stdout

    def _wrongly_staged(self, before, after, committed):
        """The index follows a commit, and what the user had staged stays."""
        wrong = [path for path in differing(before.index, after.index) if path not in committed]
        was, now = (
            self.blobs(
                {path: state.index[path].split()[1] for path in committed.keys() & state.index}
            )
            for state in (before, after)
        )
        for path, (old, new) in committed.items():
            if self._merge(old, was.get(path), new) != now.get(path):
                wrong.append(path)
        return wrong

    def _undone(self, path, old, new, head):
        """Whether an uncommitted line of the user's is in no file any more."""
        own = {line for line in lines_of(old.get(path)) if line.startswith(b"user")}
        gone = own - {line for data in new.values() for line in lines_of(data)}
        return gone and gone - set(lines_of(self.files_of(head).get(path)))


def _data(files, path):
    return files[path].data if path in files else None


def _is_chmod(old, new):
    return stat.S_IMODE(old.mode) != stat.S_IMODE(new.mode)


def _is_renamed(path, passed):
    return bool({f"rename {side} {path}".encode() for side in ("from", "to")} & passed.lines)
