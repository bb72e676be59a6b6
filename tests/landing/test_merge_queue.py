"""Combining, checking and moving the branch, with real git and a check that reads the tree."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from mam_invoke.git.command import Git
from mam_invoke.landing import branch_moves, tickets
from mam_invoke.landing.merge_queue import Failure, Offer
from mam_invoke.landing.tickets import WaitingLine
from tests.harness.waiting import until

LINES = "".join(f"line {number}\n" for number in range(20))
TODO = "- [ ] one\n- [ ] two\n- [ ] three\n"


class Project:
    """Its check fails on a file `bad`, and on `left` together with `right`."""

    def __init__(self, world, git):
        self.world, self.git = world, git
        self.checked, self.warnings, self.meanwhile = [], [], []
        world.write("lines.txt", LINES)
        world.write("TODO.md", TODO)
        world.write("folder/old.txt", "old\n")
        world.write(".gitignore", "*.secret\n")
        world.commit()
        self.base = self.tip

    @property
    def tip(self):
        return self.world.git("rev-parse", "main")

    @property
    def subjects(self):
        return self.world.git("log", "--reverse", "--format=%s", f"{self.base}..main").splitlines()

    @property
    def status(self):
        return self.world.git("status", "--porcelain")

    def sh(self, script):
        return self.world.sh("sh", "-c", script)

    def offer(self, name, script=None):
        self.sh(
            f"git worktree add -q -b {name} ../{name} {self.base} && cd ../{name} && "
            f"{script or f'touch {name}'} && git add -A && git commit -qm {name}"
        )
        return Offer(name, self.base, self.world.git("rev-parse", name))

    def check(self, commit, offer):
        self.checked.append(commit)
        if self.meanwhile:
            self.sh(self.meanwhile.pop(0))
        names = set(self.world.git("ls-tree", "--name-only", commit).split())
        if "bad" in names or {"left", "right"} <= names:
            return Failure("the check failed", "its output")
        return None

    def land(self, *offers, **settings):
        line = WaitingLine(self.git, "main", "terms")
        self.answers = line.land(offers, self.check, self.warnings.append, **settings)
        return [answer and answer.kind for answer in self.answers]


@pytest.fixture
def project(world, snapshots):
    return Project(world, Git(world.repo))


def test_all_that_wait_are_checked_together_and_land_once(project):
    offers = [project.offer(name) for name in "abcd"]
    assert project.land(*offers) == ["landed"] * 4
    first = project.answers
    assert (project.checked, project.subjects, project.status) == ([project.tip], [*"abcd"], "")
    assert first[0].commit == offers[0].commit
    project.world.git("revert", "--no-edit", "HEAD")
    project.land(*offers)
    assert (project.answers, len(project.subjects), len(project.checked)) == (first, 5, 1)


@pytest.mark.parametrize("together", [True, False])
def test_a_branch_that_landed_within_another_does_not_land_again(project, together):
    lower = project.offer("lower", "seq 9 > first")
    upper = project.offer("upper", "git merge -q lower && mv first second")
    for offers in [(upper, lower)] if together else [(upper,), (lower,)]:
        assert set(project.land(*offers)) == {"landed"}
    assert project.sh("git ls-files first second") == "second"
    assert len(project.subjects) == 1


def test_a_failure_splits_the_batch_and_only_checked_trees_are_tips(project):
    offers = [project.offer(name) for name in ("left", "a", "bad", "b", "right", "c")]
    assert project.land(*offers) == ["landed", "landed", "failed", "landed", "failed", "landed"]
    assert project.subjects == ["left", "a", "b", "c"]
    tips = project.sh("git reflog --grep-reflog='mam: land' --format=%T main").split()
    assert tips and set(tips) <= {project.git.tree_of(commit) for commit in project.checked}


def test_a_conflict_with_a_change_that_fails_is_none(project):
    edit = "sed -i.old 's/line 3$/{}/' lines.txt && rm lines.txt.old"
    bad = project.offer("bad", f"touch bad && {edit.format('bad')}")
    first, second = (project.offer(name, edit.format(name)) for name in ("first", "second"))
    far = project.offer("far", "echo far >> lines.txt")
    assert project.land(bad, first, second, far) == ["failed", "landed", "conflict", "landed"]
    assert "lines.txt" in project.answers[2].reason
    assert project.world.read("lines.txt") == LINES.replace("line 3\n", "first\n") + "far\n"


def test_an_edit_follows_a_rename_and_obeys_merge_attributes(project):
    project.sh("git mv lines.txt moved.txt; echo 'TODO.md merge=union' > .gitattributes")
    project.sh("echo mine >> TODO.md; git add -A; git commit -qm mine")
    assert project.land(project.offer("a", "echo a | tee -a lines.txt TODO.md")) == ["landed"]
    assert project.world.read("moved.txt") == f"{LINES}a\n"
    assert (project.world.read("TODO.md"), project.status) == (f"{TODO}mine\na\n", "")


def test_a_red_branch_is_blamed_on_nobody_and_can_be_fixed(project):
    project.sh("touch left right; git add -A; git commit -qm red")
    project.base = project.tip
    innocent = project.offer("innocent")
    assert project.land(innocent) == ["held"]
    assert "main itself" in project.answers[0].reason
    assert project.land(innocent, project.offer("bad"), project.offer("fix", "rm left")) == [
        "landed", "failed", "landed",
    ]  # fmt: skip


def test_a_commit_during_the_check_is_combined_and_checked_too(project):
    project.meanwhile = ["touch mine; git add mine; git commit -qm mine"]
    assert project.land(project.offer("a")) == ["landed"]
    assert (project.subjects, project.checked[1:]) == (["mine", "a"], [project.tip])


def test_the_files_of_another_branch_are_left_alone(project):
    project.meanwhile = ["git switch -qc other"]
    assert project.land(project.offer("a")) == ["landed"]
    assert (project.subjects, project.status) == (["a"], "")
    assert not (project.world.repo / "a").exists()
    project.sh("git worktree add -q ../elsewhere main")
    assert project.land(project.offer("b")) == ["landed"]
    assert project.sh("cd ../elsewhere; git status --porcelain; ls b") == "b"


@pytest.mark.parametrize(
    ("theirs", "ours", "named"),
    [
        ("echo mine >> lines.txt", "echo ours > lines.txt", "lines.txt"),
        ("echo x > lines.txt; git add -A; git restore -s HEAD lines.txt", "rm lines.txt", "lines"),
        ("rm lines.txt", "echo ours > lines.txt", "lines.txt"),
        ("git update-index --assume-unchanged TODO.md; echo x > TODO.md", "rm TODO.md", "TODO"),
        ("echo mine > new", "touch new", "new"),
        ("echo mine > a.secret", "touch a.secret; git add -f a.secret", "a.secret"),
        ("echo mine > folder/a.secret", "rm -r folder; touch folder", "folder/a.secret"),
        ("ln -s folder link", "mkdir link; touch link/new", "link"),
    ],
)
def test_the_users_work_holds_up_only_what_would_overwrite_it(project, theirs, ours, named):
    offers = [project.offer("clash", ours), project.offer("other")]
    project.meanwhile = [theirs]
    assert project.land(*offers) == ["held", "landed"]
    assert f"your uncommitted work in {named}" in project.answers[0].reason
    assert (project.subjects, project.sh("git stash list")) == (["other"], "")


def test_the_users_other_work_stays_as_it_is(project):
    project.sh("echo 1 >> app.py; git add app.py; echo 2 >> app.py; touch new; git add -N new")
    project.sh("echo mine > mine; echo same > same")
    before = project.status.replace("\n?? same", ""), project.sh("git diff; git diff --cached")
    ours = "rm -r folder lines.txt; touch folder; mkdir lines.txt; ln -s x lines.txt/link"
    assert project.land(project.offer("a", f"{ours}; echo same > same; chmod +x tasks.py"))
    assert (project.status, project.sh("git diff; git diff --cached")) == before
    assert project.subjects == ["a"]


def test_a_sparse_checkout_stays_sparse(project):
    offer = project.offer("a", "echo new > folder/old.txt; touch a")
    project.sh("git sparse-checkout init --cone")
    assert (project.land(offer), project.status) == (["landed"], "")
    assert not (project.world.repo / "folder").exists()


@pytest.mark.parametrize("begin", ["git rebase -x false HEAD~1", "git merge --no-commit --no-ff b"])
def test_nothing_lands_under_a_rebase_or_merge(project, monkeypatch, begin):
    monkeypatch.setattr(branch_moves, "_PATIENCE", 0.1)
    offer = project.offer("a")
    project.offer("b")
    project.sh(f"{begin} || true")
    assert (project.land(offer), project.subjects) == (["held"], [])
    assert "in progress" in project.answers[0].reason


def test_a_branch_that_builds_on_another_lands_as_it_would_after_it(project):
    first = project.offer("a", "touch kept draft")
    second = project.offer("b", "git merge -q a && git rm -q draft")
    project.sh("touch mine; git add mine; git commit -qm mine")
    assert project.land(first, second) == ["landed", "landed"]
    assert project.sh("git ls-files kept draft") == "kept"
    assert project.subjects == ["mine", "a", "b"]


def test_a_merge_driver_of_the_users_config_is_obeyed(project):
    project.world.git("config", "merge.sorted.driver", "sort -u -o %A %A %B")
    project.sh("echo 'TODO.md merge=sorted' > .git/info/attributes")
    offers = [project.offer(name, f"echo {name} >> TODO.md") for name in "ba"]
    assert project.land(*offers) == ["landed", "landed"]
    assert {"a", "b"} < set(project.world.read("TODO.md").splitlines())


def test_while_one_fixes_a_conflict_others_that_touch_its_files_wait(project):
    late = project.offer("late", "echo late >> TODO.md; echo late >> lines.txt")
    project.land(project.offer("first", "echo first >> TODO.md"))
    fresh, apart = (
        project.offer("fresh", "sed -i.old 1d lines.txt; rm *.old"),
        project.offer("apart"),
    )
    with contextlib.ExitStack() as claim:
        assert project.land(late, claim=claim) == ["conflict"]
        answers = project.land(fresh, apart, is_wanted=lambda: "apart" not in project.subjects)
        assert answers == [None, "landed"]
    assert project.land(fresh) == ["landed"]


def test_a_branch_of_several_commits_lands_as_one_and_later_only_its_rest(project):
    offer = project.offer("a", "echo 1 > a; git add a; git commit -qm begin; echo 2 > a")
    project.land(offer)
    project.sh("cd ../a; echo 3 > a; git commit -qam more")
    assert project.land(offer._replace(commit=project.world.git("rev-parse", "a"))) == ["landed"]
    assert (project.subjects, project.world.read("a")) == (["begin", "more"], "3\n")


def test_a_change_that_is_no_longer_wanted_does_not_land(project):
    assert project.land(project.offer("a"), is_wanted=lambda: not project.checked) == [None]
    assert project.subjects == []


def test_one_that_is_being_committed_joins_the_next_check(project, monkeypatch):
    monkeypatch.setattr(tickets, "_SECONDS_FOR_LATECOMERS", 60)
    first, second = project.offer("a"), project.offer("b")
    line = WaitingLine(project.git, "main", "terms")
    with ThreadPoolExecutor() as pool, line.on_the_way():
        landed = pool.submit(project.land, first)
        until(lambda: list(project.world.repo.glob(".git/mam/landing/*/lock")))
        (answer,) = line.land([second], project.check, project.warnings.append)
    assert (landed.result(), answer.kind) == (["landed"], "landed")
    assert (project.checked, project.subjects) == ([project.tip], ["a", "b"])


def test_one_whose_commit_takes_long_holds_nobody_up(project, monkeypatch):
    monkeypatch.setattr(tickets, "_SECONDS_FOR_LATECOMERS", 0)
    with WaitingLine(project.git, "main", "terms").on_the_way():
        assert project.land(project.offer("a")) == ["landed"]
