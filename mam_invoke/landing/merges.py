"""Putting one task's change on top of a branch, as one commit, without touching any checkout."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mam_invoke.git.command import Git, nul_separated
from mam_invoke.git.trees import DIFF_TREE, SUBMODULE, Entry, differences, scratch_index, stage
from mam_invoke.landing.commit_text import split_trailers
from mam_invoke.landing.commits import RUN_TRAILER
from mam_invoke.system.errors import MamError

SOURCE_TRAILER = "Mam-Source"  # each commit that a landed commit was made from
BRANCH_LABEL, CHANGE_LABEL = "already-landed", "this-change"  # beside conflict markers
BESIDE = f"~{CHANGE_LABEL}"  # ends the name of the change's side of a file that takes no markers
BRANCH_BESIDE = f"~{BRANCH_LABEL}"  # and of the branch's file, where the change has a folder
_LOG = ("log", "-z", "--no-show-signature", "--encoding=UTF-8")
_WHOLE = ("-c", "core.sparseCheckout=false", "-c", "submodule.recurse=false")
_SOURCE = re.compile(rf"^{SOURCE_TRAILER}: ([0-9a-f]+)$", re.MULTILINE)


class Merge(NamedTuple):
    tree: str  # with markers where there are conflicts
    conflicts: list[str]
    account: str  # git's own words on them


class Progress(NamedTuple):
    base: str  # what is still to land starts after this commit
    landed_as: str | None  # set when nothing is left


class _Commit(NamedTuple):
    id: str
    parents: str
    name: str
    email: str
    date: str
    message: str


def progress(git: Git, base: str, commit: str, tip: str) -> Progress:
    """How much of `base..commit` the branch has. Git's history is the only record of that."""
    if base == commit:
        return Progress(commit, commit)
    ours = git("rev-list", "--first-parent", commit, f"^{base}", "--").split()
    landed = {}
    for theirs in _log(git, tip, f"^{base}"):
        landed[theirs.id] = theirs.id
        landed.update(dict.fromkeys(_SOURCE.findall(theirs.message), theirs.id))
    if commit in landed:
        return Progress(commit, landed[commit])
    return Progress(next((each for each in ours if each in landed), base), None)


def merge(
    git: Git, base: str, onto: str, commit: str, *options: str, to_resolve: bool = False
) -> Merge:
    """Apply `base..commit` to `onto`. Each is a commit or a tree.

    With `to_resolve`, the tree holds both sides of every conflict, for a creator to work on.
    """
    if base == onto:
        return Merge(git.tree_of(commit), [], "")
    if commit in (base, onto):
        return Merge(git.tree_of(onto), [], "")
    # `merge-tree --write-tree` needs git 2.40 for this. In an empty working tree,
    # merge-recursive writes just the files that it has to.
    with scratch_index() as index:
        folder = index.with_name("files")
        folder.mkdir()
        places = {"GIT_DIR": git.folder, "GIT_WORK_TREE": folder, "GIT_INDEX_FILE": index}
        labels = {f"GITHEAD_{onto}": BRANCH_LABEL, f"GITHEAD_{commit}": CHANGE_LABEL}
        apart = Git(folder, git.variables | labels | {k: str(v) for k, v in places.items()})
        apart(*_WHOLE, "read-tree", onto)
        # Newer gits take merge drivers only from the files.
        if rules := apart("ls-files", "-z", ":(glob)**/.gitattributes"):
            apart("checkout-index", "-u", "-z", "--stdin", stdin=os.fsencode(rules))
        output = apart.attempt(*_WHOLE, "merge-recursive", *options, base, "--", onto, commit)
        unmerged = unmerged_in(apart, index)
        if output.status > 1 or (output.status == 1 and not unmerged and not output.stdout):
            raise MamError(f"git cannot merge {commit[:12]} in {git.top}: {output.complaint}")
        if unmerged:
            sides = _entries(apart)
            folders = _folders(path for path, _ in sides)
            stage(apart, dict.fromkeys(folders.intersection(unmerged)), index)
            add = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            apart(*_WHOLE, *add, stdin=nul_separated([p for p in unmerged if p not in folders]))
            if to_resolve:
                stage(apart, _dropped(sides, _entries(apart), folders), index)
        tree = apart("write-tree")
    account = [line for line in output.text.splitlines() if line.startswith("CONFLICT")]
    conflicts = unmerged
    if output.status and not unmerged:  # as for a folder that was renamed in two ways
        conflicts = git("diff-tree", "-r", "-z", "--name-only", onto, tree).split("\0")[:-1]
    return Merge(tree, conflicts, "\n".join(account))


def unmerged_in(git: Git, index: Path) -> list[str]:
    records = git("ls-files", "-z", "--unmerged", index=index).split("\0")[:-1]
    return sorted({record.split("\t", 1)[1] for record in records})


def one_commit(git: Git, base: str, commit: str, tree: str, parent: str) -> str:
    """`base..commit` as a single commit of `tree`; that very commit, if it is one already."""
    commits = _log(git, "--reverse", commit, f"^{base}")
    if len(commits) == 1 and commits[0].parents == parent:
        return commit
    sources = [f"{SOURCE_TRAILER}: {each.id}" for each in commits]
    commits = [each for each in commits if " " not in each.parents] or commits
    # Beside a run's own commit, those that its creator made on the way are of no interest.
    commits = [each for each in commits if f"\n{RUN_TRAILER}: " in each.message] or commits
    first = commits[0]
    author = {
        "GIT_AUTHOR_NAME": first.name,
        "GIT_AUTHOR_EMAIL": first.email,
        "GIT_AUTHOR_DATE": first.date,
    }
    command = ["-c", "i18n.commitEncoding=UTF-8", "commit-tree", tree, "-p", parent]
    if git.attempt("config", "--type=bool", "commit.gpgSign").text.strip() == "true":
        command.append("-S")
    message = _one_message(commits, sources)
    return git(*command, stdin=os.fsencode(message), variables=author)


def with_markers(git: Git, base: str, tree: str) -> list[str]:
    """The files with conflict markers of ours that `base` lacks, and sides left beside a file."""
    marker = f"^(<{{7,}} {BRANCH_LABEL}|>{{7,}} {CHANGE_LABEL})"
    search = ("-z", "-M", "--name-only", "--pickaxe-regex", f"-S{marker}")
    paths = git(*DIFF_TREE, *search, base, tree).split("\0")[:-1]

    def count(side: str, path: str) -> int:
        command = ("--literal-pathspecs", "grep", "--no-color", "-chE", marker, side, "--", path)
        return sum(map(int, git.attempt(*command).stdout.split()))

    written = [path for path, change in differences(git, base, tree).items() if change.new]
    beside = [path for path in written if path.endswith((BESIDE, BRANCH_BESIDE))]
    return sorted({*beside, *(path for path in paths if count(tree, path) > count(base, path))})


def overlap(ours: set[str], theirs: set[str]) -> list[str]:
    """Their paths that are ours too, or that are a file where we have a folder, or the reverse."""
    folders = _folders(ours)
    return sorted(
        path
        for path in theirs
        if path in ours or path in folders or any(str(up) in ours for up in Path(path).parents)
    )


def _folders(paths: Iterable[str]) -> set[str]:
    return {str(parent) for path in paths for parent in Path(path).parents}


def _entries(git: Git) -> dict[tuple[str, int], Entry]:
    """The index, by path and stage: 0 is merged, 2 is the branch's side and 3 the change's."""
    entries = {}
    for record in git("ls-files", "-z", "--stage").split("\0")[:-1]:
        details, path = record.split("\t", 1)
        mode, blob, number = details.split()
        entries[path, int(number)] = Entry(mode, blob)
    return entries


def _dropped(
    sides: Mapping[tuple[str, int], Entry],
    merged: Mapping[tuple[str, int], Entry],
    folders: set[str],
) -> dict[str, Entry]:
    """The sides of conflicts that `merged` lacks, by the path that each is to have."""
    dropped = {}
    for (path, number), entry in sides.items():
        branchs, kept = sides.get((path, 2)), merged.get((path, 0))
        if number in (2, 3) and path in folders:
            dropped[path + (BRANCH_BESIDE if number == 2 else BESIDE)] = entry
        elif number == 2 and not kept:  # git takes it to be in the working tree already
            dropped[path] = entry
        elif number != 3 or entry.mode == SUBMODULE:
            continue
        elif branchs and kept and entry.blob != kept.blob == branchs.blob:  # as for a binary file
            dropped[path + BESIDE] = entry
    return dropped


def _log(git: Git, *revisions: str) -> list[_Commit]:
    text = git(*_LOG, "--date=raw", "--format=%H%n%P%n%an%n%ae%n%ad%n%B", *revisions, "--")
    return [_Commit(*record.split("\n", 5)) for record in text.split("\0")[:-1]]


def _one_message(commits: Sequence[_Commit], sources: Sequence[str]) -> str:
    texts = []
    trailers: list[str] = []
    for commit in commits:
        text, lines = split_trailers(commit.message)
        texts.append(text)
        # Only the last review was of the whole change.
        trailers = [line for line in trailers if not line.startswith("Reviewed-by:")] + lines
        if commit.email != commits[0].email:
            trailers.append(f"Co-authored-by: {commit.name} <{commit.email}>")
    trailers += sources
    return "\n\n".join([*dict.fromkeys(texts), "\n".join(dict.fromkeys(trailers))]) + "\n"
