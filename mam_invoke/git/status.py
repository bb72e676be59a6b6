"""What `git status --porcelain=v2 -z` says."""

from mam_invoke.git.trees import Entry

_FIELDS_BEFORE_PATH = {"1": 8, "u": 10}


class Status:
    def __init__(self, output: str) -> None:
        self.head: str | None = None
        self.branch: str | None = None
        self.untracked: list[str] = []
        self.ignored: list[str] = []
        self.changed: list[str] = []
        self.deleted: list[str] = []
        self.staged: list[str] = []
        self.only_staged: dict[str, Entry] = {}  # versions that neither HEAD nor a file holds
        self.dirty_submodules: list[str] = []
        for record in output.split("\0")[:-1]:
            if record.startswith("# branch.oid ") and not record.endswith("(initial)"):
                self.head = record.split(" ")[2]
            elif record.startswith("# branch.head ") and not record.endswith("(detached)"):
                self.branch = record.split(" ")[2]
            elif record[0] == "?":
                self.untracked.append(record[2:])
            elif record[0] == "!":
                self.ignored.append(record[2:])
            elif record[0] in _FIELDS_BEFORE_PATH:
                self._add_tracked(record.split(" ", _FIELDS_BEFORE_PATH[record[0]]))

    def _add_tracked(self, fields: list[str]) -> None:
        kind, submodule, path = fields[0], fields[2], fields[-1]
        in_index, on_disk = fields[1][0], fields[1][1]
        if in_index != ".":
            self.staged.append(path)
        if kind == "1" and in_index in "AMT" and on_disk != "." and submodule[0] != "S":
            self.only_staged[path] = Entry(fields[4], fields[7])
        if kind == "1" and on_disk == "D":
            self.deleted.append(path)
        elif on_disk != ".":
            self.changed.append(path)
        if submodule[0] == "S" and submodule[2:] != "..":
            self.dirty_submodules.append(path)
