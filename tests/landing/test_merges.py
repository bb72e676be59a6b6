"""A creator gets both sides of a conflict, and what is left of one is found."""

import pytest

from mam_invoke.git.command import Git
from mam_invoke.landing import merges

FILE, FOLDER = {"x": "file"}, {"x/y": "folder"}
MARKED = "text\n<<<<<<< already-landed\na\n=======\nb\n>>>>>>> this-change\n"


@pytest.fixture
def git(world):
    return Git(world.repo, {})


def tree(git, files):
    git("read-tree", "--empty")
    for path, text in files.items():
        blob = git("hash-object", "-w", "--stdin", stdin=text.encode())
        git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    return git("write-tree")


@pytest.mark.parametrize("base", [{}, {"x": "old"}, {"x/y": "old"}])
@pytest.mark.parametrize(
    ("branch", "change", "beside"),
    [(FILE, FOLDER, "x~already-landed"), (FOLDER, FILE, "x~this-change")],
)
def test_a_file_goes_beside_a_folder_of_its_name(git, base, branch, change, beside):
    base, branch, change = (tree(git, files) for files in (base, branch, change))
    assert merges.merge(git, base, branch, change).conflicts
    merge = merges.merge(git, base, branch, change, to_resolve=True)
    assert merge.tree == tree(git, FOLDER | {beside: "file"})
    assert merges.with_markers(git, branch, merge.tree) == [beside]


def test_the_branchs_edit_of_a_file_that_the_change_deletes_is_kept(git):
    base, branch, change = (tree(git, files) for files in ({"x": "old"}, FILE, {}))
    merge = merges.merge(git, base, branch, change, to_resolve=True)
    assert (merge.tree, merge.conflicts) == (branch, ["x"])


@pytest.mark.parametrize(
    ("base", "files", "found"),
    [
        ({"a": "text\n"}, {"moved": MARKED}, ["moved"]),
        ({"a": MARKED}, {"a": MARKED * 2}, ["a"]),
        ({"a": MARKED}, {"a": MARKED + "more\n"}, []),
        ({"a": MARKED * 2}, {"a": MARKED}, []),
        ({"a": MARKED}, {"moved": MARKED}, []),
        ({"a~this-change": "kept"}, {"a~this-change": "kept", "a": "new"}, []),
    ],
)
def test_only_markers_that_the_base_lacks_count(git, base, files, found):
    assert merges.with_markers(git, tree(git, base), tree(git, files)) == found
