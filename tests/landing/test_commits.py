"""`--commit` and `--branch`, mostly in the user's folder."""

import json
import shutil

import pytest

pytestmark = pytest.mark.headless

SILENT_COMMIT = '#!/bin/sh\n[ "$1" = commit ] && exit 128\n'
WORK = [
    ["sh", "echo new > 'new file.txt'; git rm -q --cached old.txt; rm old.txt; chmod +x app.py"]
]


def builds(*actions):
    return [[*actions, ["reply", "Did it.\n\n---\n\nAnd checked it."]]]


def hook(world, name, body):
    world.write(f".git/hooks/{name}", f"#!/bin/sh\n{body}\n", executable=True)


def test_exactly_the_approved_change_is_committed(world):
    for name in ("old.txt", "edited.txt", "staged.txt"):
        world.write(name, "one\n")
    world.commit()
    world.write("staged.txt", "two\n")
    world.git("add", "staged.txt")
    for name in ("staged.txt", "edited.txt", "untracked.txt"):
        world.write(name, "three\n")
    before = world.git("status", "--porcelain"), world.git("diff", "--cached")
    hook(world, "commit-msg", 'echo "Hooked: yes" >> "$1"')
    world.agent("creator", build=builds(*WORK))
    world.agent("reviewer", review=[[["write", "scratch.tmp", "x"], ["reply", "[VERDICT: PASS]"]]])
    result = world.loop(
        "--commit", "--in-place", "--branch", "topic", task="# Tidy up\nwith care"
    ).result
    (world.repo / "scratch.tmp").unlink()
    assert result["commit"] == world.git("rev-parse", "topic")
    changed = world.git("diff", "--name-status", "main", "topic")
    assert changed == "M\tapp.py\nA\tnew file.txt\nD\told.txt"
    assert (world.git("status", "--porcelain"), world.git("diff", "--cached")) == before
    assert world.git("log", "-1", "--format=%s|%b").startswith("Tidy up|Did it.")
    trailers = world.git("log", "-1", "--format=%(trailers)")
    assert trailers == f"Reviewed-by: reviewer\nMam-Run: {result['run']}\nHooked: yes"


@pytest.mark.parametrize(
    ("prepare", "reason"),
    [
        ("echo mine > work.txt", "uncommitted changes of your own in work.txt"),
        ("echo mine > work.txt; git add work.txt; rm work.txt", "of your own in work.txt"),
        ("hook pre-commit 'echo lint says no >&2; exit 1'", "lint says no"),
        ("hook pre-commit 'echo x >> work.txt; git add work.txt'", "a git hook rewrote work.txt"),
        ("touch extra; hook pre-commit 'git add extra'", "a git hook staged extra"),
    ],
)
def test_what_cannot_be_committed_exactly_is_uncommitted(world, prepare, reason):
    define = 'hook() { printf "#!/bin/sh\\n%s\\n" "$2" > .git/hooks/$1; chmod +x .git/hooks/$1; }'
    world.sh("sh", "-c", f"{define}; {prepare}")
    head, staged = world.git("rev-parse", "HEAD"), world.git("diff", "--cached")
    world.agent("creator")
    result = world.loop("--commit", "--in-place", "--cleanup", code=4).result
    assert (result["outcome"], result["commit"]) == ("uncommitted", None)
    assert reason in result["reason"]
    assert (world.git("rev-parse", "HEAD"), world.git("diff", "--cached")) == (head, staged)
    assert world.read("work.txt").startswith("built\n")
    assert world.runs


@pytest.mark.parametrize("cause", ["edit", "commit"])
def test_no_resume_is_advised_where_only_the_user_can_commit(world, cause):
    if cause == "edit":
        world.write("work.txt", "mine\n")
    else:
        commit = "env -u GIT_INDEX_FILE sh -c 'git add notes.txt; git commit -qn -m Notes'"
        hook(world, "pre-commit", f"[ -e notes.txt ] || {{ echo x > notes.txt; {commit}; }}")
    world.agent("creator")
    world.loop("--commit", "--in-place", code=4)
    advice = json.loads(world.inv("mam.status", "--json").stdout)["next"]
    assert advice == "commit the work yourself. To see it: git status"
    assert "work.txt" in world.git("status")


def test_a_refused_commit_is_made_on_resume(world):
    hook(world, "pre-commit", "exit 1")
    creator = world.agent("creator")
    world.loop("--commit", code=4)
    assert creator.kinds == ["build", "review", "fix", "review", "fix", "review"]
    hook(world, "pre-commit", "exit 0")
    assert world.resume().result["commit"] == world.git("rev-parse", "HEAD")
    assert world.resume().result["commit"] == world.git("rev-parse", "HEAD")
    assert (world.git("rev-list", "--count", "HEAD"), len(creator.kinds)) == ("2", 6)


@pytest.mark.parametrize(
    ("command", "code", "commits"),
    [
        ("echo x > a; git add a; git commit -qm mine", 0, "2"),
        ("echo x > a; git add a; git commit -qm mine; echo y > b", 0, "3"),
        ("echo x > a; git add a; git commit -qm mine; rm a; echo y > b", 4, "2"),
        ("git switch -qc other; echo y > b", 4, "1"),
    ],
)
def test_a_creator_that_uses_git_itself(world, command, code, commits):
    world.agent("creator", build=builds(["sh", command]))
    world.loop("--commit", "--in-place", code=code)
    assert world.git("rev-list", "--count", "HEAD") == commits


def test_the_first_commit_of_an_unborn_branch(make_world):
    world = make_world(git=False)
    world.agent("creator")
    assert "need a git repository" in world.loop("--commit", code=1).stderr
    world.git("init", "-q")
    world.loop("--commit", "--branch", "first")
    assert world.git("ls-tree", "--name-only", "first") == "work.txt"


def test_a_branch_is_made_only_when_the_run_starts(world):
    world.agent("creator")
    assert "exists" in world.loop("--branch", "main", code=1).stderr
    assert "not a valid branch name" in world.loop("--branch", "a..b", code=1).stderr
    world.loop("--branch", "topic", "--reviewer", "ghost", code=1)
    assert world.git("branch") == "* main"


def test_what_a_full_disk_leaves_is_repaired_or_explained(world):
    for name in (".mam/.gitignore", ".mam/runs/.gitignore"):
        world.write(name, "")
    left_by_a_kill = world.folder / "temporary/mam-index-old"
    left_by_a_kill.mkdir(parents=True)
    (left_by_a_kill / "in-use").touch()
    # Git then ends as it does when it cannot write: with no commit, and no word.
    world.write(
        "../silent/git", f'{SILENT_COMMIT}exec {shutil.which("git")} "$@"\n', executable=True
    )
    path = f"{world.folder / 'silent'}:{world.env['PATH']}"
    world.agent("creator")
    variables = {"PATH": path, "TMPDIR": str(left_by_a_kill.parent)}
    result = world.loop("--commit", "--in-place", env=variables, code=4).result
    assert "the disk is probably full" in result["reason"]
    assert world.read(".mam/.gitignore") == world.read(".mam/runs/.gitignore") == "*\n"
    assert not left_by_a_kill.exists()
