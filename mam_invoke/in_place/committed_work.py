"""Work of the user's that a commit made during a run has taken in.

They did not ask for that commit, so later runs still guard the work, until it is pushed or old.
"""

from mam_invoke.git import trees
from mam_invoke.git.snapshots import Snapshots
from mam_invoke.git.trees import Difference
from mam_invoke.in_place import generated, losses, records
from mam_invoke.in_place.own_work import OwnWork
from mam_invoke.in_place.records import Records

_LATEST_COMMITS = 20


def find(own: OwnWork, head: str | None) -> dict[str, Difference]:
    """What the commits from the run's start to `head` did to files of the user's."""
    record = own.record
    users = {*record.user_files, *record.withheld}
    commits = trees.differences(own.git, record.head, head) if users else {}
    return {p: change for p, change in commits.items() if p in users and not own.is_only_ticked(p)}


def remember(own: OwnWork, head: str | None) -> None:
    record = own.record
    commits = find(own, head)
    if not commits:
        return
    work = trees.differences(own.git, record.origin or record.head, record.base)
    edits = {
        path: change if path in record.withheld else work[path]
        for path, change in commits.items()
        if path in record.withheld or path in work
        if path not in record.approved and not generated.is_rewritten_by_tools(path)
    }
    taken = losses.intact(own.git, edits, {path: commits[path].new for path in edits})
    if taken:
        known = records.read(own.records.committed_work) or {}
        known.update({path: [head, edit] for path, edit in taken.items()})
        records.write(own.records.committed_work, known)


def still_in(snapshots: Snapshots, head: str | None, tree: str) -> dict[str, Difference]:
    """The user's edit of each file that has all of it in `tree`."""
    git, file = snapshots.git, Records(snapshots).committed_work
    known = records.read(file)
    if not (known and head):
        return {}
    unpushed = git("rev-list", f"-{_LATEST_COMMITS}", head, "--not", "--remotes").split()
    known = {path: each for path, each in known.items() if each[0] in unpushed}
    records.write(file, known)
    edits = {path: trees.stored_difference(edit) for path, (_, edit) in known.items()}
    files = trees.differences(git, None, tree) if edits else {}
    return losses.intact(git, edits, {path: files[path].new for path in edits if path in files})
