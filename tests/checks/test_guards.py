"""The gates that every run has, and the masking of keys, through the real `inv`."""

import pytest

from tests.display.terminal import Terminal

KEY, VARIABLE = "a1B2c3D4e5F6g7H8i9", "zz99yy88xx77ww66vv55"
WORK = "echo built > work.txt"
NEST = "git init -q app; (cd app; echo x > a.js; git add .; git commit -qm A)"
PLACES = [["--in-place"], []]


def does(command, reply="Done."):
    return [[["sh", command], ["reply", reply]]]


def team(world, build, fix="true"):
    creator = world.headless_agent("creator", build=does(build), fix=does(fix))
    return creator, world.headless_agent("reviewer")


def files_with(world, *keys):
    stored = (path for path in (world.repo / ".mam").rglob("*") if path.is_file())
    return [path for path in stored if any(key.encode() in path.read_bytes() for key in keys)]


@pytest.fixture
def project(world):
    world.write(".gitignore", ".env\n__pycache__\n")
    world.commit()
    world.write(".env", f"API_KEY=sk-{KEY}\n")
    return world


@pytest.fixture
def with_submodule(world, make_world):
    library = make_world().repo
    world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "lib")
    world.commit()
    return world


@pytest.mark.parametrize("place", PLACES)
def test_a_key_is_masked_wherever_text_goes(project, place):
    both = f"{KEY} {VARIABLE}"
    creator = project.headless_agent(
        "creator",
        build=does(f"echo {both}; echo {both} >&2; {WORK}", f"I used {both}."),
        fix=does("echo fixed >> work.txt", f"Fixed.\n\n[COMMIT] Use {KEY}\n\nAnd {VARIABLE}."),
    )
    reviewer = project.headless_agent("reviewer", review=[f"[NOTE] {both}\n\n[VERDICT: PASS]"])
    check = f"echo {KEY} $MY_TOKEN; grep -q fixed work.txt"
    flags = ("--commit", "--verbose", "--check", check, "--setup", "echo $MY_TOKEN", *place)
    loop = project.loop(*flags, task=f"Use {both}", env={"MY_TOKEN": VARIABLE})
    report = project.inv("mam.report", "--format", "html", "--out", "-")
    (fix,), (review,) = creator.requests("fix"), reviewer.requests("review")
    history = project.git("log", "--all", "--decorate")
    for text in (loop.output, report.output, fix, review, history):
        assert KEY.lower() not in text.lower() and VARIABLE not in text
        assert "(masked:" in text
    assert files_with(project, KEY, VARIABLE) == []


@pytest.mark.parametrize(
    "leak",
    [
        "cat .env >> app.py; git commit -qam Oops",
        "(head -c 3000000 /dev/zero; cat .env) > 'new: data'",
        f"touch new-{KEY}",
    ],
)
def test_a_change_with_a_key_goes_back_to_the_creator_unseen(project, leak):
    creator, reviewer = team(project, leak, f"git checkout v1 -- app.py; rm -f new*; {WORK}")
    project.git("tag", "v1")
    first = project.loop("--in-place", "--max-loop", 1, code=2).result
    assert "`no key` found one in" in first["reason"] and reviewer.kinds == []
    assert project.resume("--max-loop", 2).result["files"] == ["work.txt"]
    assert ": from .env" in creator.requests("fix")[0]
    assert files_with(project, KEY) == []


@pytest.mark.parametrize(
    "leak",
    [
        "cp .env a; git add a; git commit -qm A; git rm -q a; git commit -qm B",
        f"git commit -q --allow-empty -m 'Tried with {KEY}'",
    ],
)
def test_nothing_is_committed_on_top_of_a_commit_with_a_key(project, leak):
    team(project, f"{leak}; {WORK}")
    project.loop("--in-place", "--commit", code=4)
    reason = project.resume(code=4).result["reason"]
    assert "holds a key from .env" in reason
    project.sh("sh", "-c", reason.split("`")[1])
    assert project.resume().result["commit"] == project.git("rev-parse", "HEAD")
    assert KEY not in project.git("log", "-p")


def test_a_run_that_commits_nothing_tells_of_a_commit_with_a_key(project):
    team(project, f"git commit -q --allow-empty -m {KEY}; {WORK}")
    assert "holds a key from .env" in project.loop("--in-place").result["warnings"][-1]


@pytest.mark.parametrize(
    "place, leak",
    [
        ([], f"echo {KEY} > k; git add k; git commit -qm A; git rm -q k; git commit -qm B"),
        (["--in-place"], f"git commit -q --allow-empty -m '- {KEY}'"),
    ],
)
def test_a_key_in_a_commit_of_a_submodule_fails_the_round(project, with_submodule, place, leak):
    start = project.git("rev-parse", "HEAD:lib")
    again = f"cd lib; git reset -q --hard {start}; git commit -q --allow-empty -m Clean"
    creator, reviewer = team(project, f"cd lib; {leak}", again)
    project.loop("--commit", *place)
    assert "lib: from .env" in creator.requests("fix")[0] and reviewer.kinds == ["review"]
    assert KEY not in project.git("log", "-p", cwd=project.repo / "lib")


def test_a_key_may_be_taken_out_of_a_submodule(project, with_submodule):
    project.sh("sh", "-c", f"cd lib; echo {KEY} > k; git add k; git commit -qm A")
    project.commit()
    creator, _ = team(project, "cd lib; git rm -q k; git commit -qm B")
    project.loop("--in-place")
    assert creator.kinds == ["build"]


def test_a_commit_with_a_key_on_another_branch_is_named(project):
    team(project, f"git switch -qc feat; git commit -q --allow-empty -m {KEY}; {WORK}")
    warning = project.loop("--in-place").result["warnings"][-1]
    assert "a commit on feat holds a key from .env" in warning and "reset" not in warning


@pytest.mark.parametrize("flags", [[], ["--commit"]])
def test_a_key_that_stays_in_the_index_is_named(project, flags):
    team(project, "cp .env a; cp .env b; git add a b; echo clean > a; rm b")
    warnings = "".join(project.loop("--in-place", *flags).result["warnings"])
    for path in "ab":
        is_staged = KEY in project.git("diff", "--cached", "--", path)
        assert (f"staged version of {path} holds a key from .env" in warnings) == is_staged
    assert warnings


def test_a_branch_that_is_renamed_gets_the_commit(world):
    team(world, f"git branch -m trunk; {WORK}")
    assert world.loop("--in-place", "--commit").result["commit"] == world.git("rev-parse", "trunk")


def test_a_session_in_both_roles_cannot_approve_its_own_empty_change(world):
    creator = world.agent("creator", build=does("true"), fix=does("true"))
    assert world.loop("--commit", "--reviewer", "creator", code=2).result["outcome"] == "stalled"
    assert creator.kinds == ["build", "fix"]


def test_a_key_that_a_rejected_run_has_moved_is_still_one_for_the_next(project):
    _, reviewer = team(project, "test ! -e .env || mv .env settings.txt")
    for _ in range(2):
        loop = project.loop("--in-place", "--commit", "--max-loop", 1, code=2)
        assert "found one in settings.txt" in loop.result["reason"]
    assert reviewer.kinds == []


def test_a_review_alone_fails_for_a_key(project):
    reviewer = project.headless_agent("reviewer")
    project.write("app.py", f"KEY = '{KEY}'\n")
    review = project.inv("mam.review", "--reviewer", "reviewer", code=2)
    assert "found one in app.py" in review.output and reviewer.kinds == []


def test_a_resume_knows_the_keys_of_the_start_and_not_the_creators(project):
    fixture = f"echo {VARIABLE}0 | tr z y > test.pem"
    team(project, f"echo {VARIABLE} > work.txt; {fixture}", "true")
    flags = ("--in-place", "--max-loop", 1, "--check", f"grep -q {KEY} .env")
    project.loop(*flags, env={"MY_TOKEN": VARIABLE}, code=2)
    assert "found one in work.txt" in project.resume(code=2).result["reason"]
    project.write("work.txt", "built\n")
    assert project.resume().result["files"] == ["test.pem", "work.txt"]
    assert files_with(project, KEY, VARIABLE) == []


def asks_for_a_key_and_leaks_it(world):
    world.write(".gitignore", ".env\n")
    world.write(".worktreeinclude", ".env\n")
    world.commit()
    build = ["[BLOCKED] I need the key.", *does("cat .env > work.txt")]
    world.headless_agent("creator", build=build)
    return world.headless_agent("reviewer")


@pytest.mark.parametrize("place", PLACES)
def test_a_key_that_is_added_before_a_resume_is_masked_and_fails_the_round(world, place):
    reviewer = asks_for_a_key_and_leaks_it(world)
    world.loop("--commit", "--max-loop", 1, *place, code=4)
    world.write(".env", KEY)
    world.inv("mam.say", f"It is {KEY}")
    assert KEY not in world.inv("mam.status").output and files_with(world, KEY) == []
    assert "found one in work.txt" in world.resume(code=2).result["reason"]
    assert reviewer.kinds == []


@pytest.mark.parametrize("place", PLACES)
def test_a_new_key_in_a_fix_by_hand_fails_the_round(project, place):
    team(project, "echo draft >> app.py")
    project.loop("--check", "grep -q fixed app.py", "--max-loop", 1, *place, code=2)
    project.write(".env", VARIABLE)
    project.write("app.py", f"fixed {VARIABLE}\n")
    assert "found one in app.py" in project.resume("--max-loop", 2, code=2).result["reason"]


def test_a_key_that_is_added_while_a_run_waits_fails_the_round(world):
    asks_for_a_key_and_leaks_it(world)
    terminal = Terminal(world)
    terminal.run("inv", "loop", "--creator", "creator", "--max-loop", "1", "--task", "Call it")
    world.wait_for_event("question_shown")
    world.write(".env", KEY)
    world.inv("mam.say", "It is there")
    terminal.finish(2)
    assert "found one in work.txt" in world.events("run_ended")[0]["reason"]


def test_what_is_no_key_passes_in_silence(project):
    project.write("README", f"The public id is {VARIABLE}.\n")
    project.commit()
    words = f"COLUMN_KEY=customer_account_id\nPASSWORD=postgres123\nPUBLIC_KEY={VARIABLE}\n"
    project.write(".env", words)
    _, reviewer = team(project, f"echo customer_account_id postgres123 {VARIABLE} >> app.py")
    result = project.loop("--commit").result
    assert (result["rounds"], result["warnings"]) == (1, [])
    assert f"+customer_account_id postgres123 {VARIABLE}" in reviewer.requests("review")[0]


def test_a_key_that_the_user_left_in_a_file_is_masked_and_fails_nothing(project):
    project.write("draft.py", f"KEY = '{KEY}'\n")
    _, reviewer = team(project, "echo more >> draft.py")
    assert project.loop().result["rounds"] == 1
    assert " KEY = '(masked:" in reviewer.requests("review")[0]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("then", ["true", "git add -A; git commit -qm App"])
def test_work_in_a_new_repository_fails_the_round(world, place, then):
    fix = "rm -rf app/.git; git rm -q --cached --ignore-unmatch app"
    creator, reviewer = team(world, f"{WORK}; {NEST}; {then}", fix)
    result = world.loop("--check", "true", *place).result
    assert "nested repository (app/)" in creator.requests("fix")[0]
    assert (result["files"], reviewer.kinds) == (["app/a.js", "work.txt"], ["review"])


@pytest.mark.parametrize("place", PLACES)
def test_uncommitted_work_in_a_submodule_fails_the_round(with_submodule, place):
    team(with_submodule, f"{WORK}; echo more >> lib/app.py")
    assert "(lib/app.py)" in with_submodule.loop(*place, code=2).result["reason"]


@pytest.mark.parametrize("place", PLACES)
def test_nested_work_of_the_users_and_a_cache_fail_nothing(with_submodule, place):
    with_submodule.sh("sh", "-c", f"{NEST}; echo mine >> lib/app.py")
    team(with_submodule, f"{WORK}; mkdir lib/__pycache__; touch lib/__pycache__/app.pyc")
    assert with_submodule.loop(*place).result["rounds"] == 1


def test_nested_work_of_the_setup_fails_nothing(with_submodule):
    team(with_submodule, WORK)
    setup = f"{NEST}; echo patched >> lib/app.py"
    assert with_submodule.loop("--worktree", "--setup", setup).result["rounds"] == 1


@pytest.mark.parametrize("flag", ["--commit", "--land"])
def test_a_creator_cannot_approve_its_own_empty_change(world, flag):
    creator = world.headless_agent("creator", build=does("true"), fix=does("true"))
    assert world.loop(flag, code=2).result["outcome"] == "stalled"
    assert creator.kinds == ["build", "fix"]
    world.headless_agent("reviewer")
    resumed = world.resume("--reviewer", "reviewer")
    assert resumed.result["reason"].endswith("with no change.")
    assert (resumed.result["commit"], resumed.result["landed"]) == (None, None)


def test_a_queue_says_no_change_and_not_landed(world):
    world.write("TODO.md", "- [ ] Look\n")
    world.commit()
    team(world, "true")
    flags = ("--creator", "creator", "--reviewer", "reviewer", "--jobs", 2, "--check", "true")
    said = world.inv("mam.queue", "TODO.md", *flags).output
    assert "Item 1: no change" in said
    assert "0 of 1 open item landed, and 1 passed with no change." in said
    views = [["mam.status"], ["mam.runs"], ["mam.report", "--format", "md"]]
    for view in views:
        said = world.inv(*view).output
        assert "no change" in said and "landed" not in said.lower()


def test_another_branch_does_not_get_the_commit(world):
    team(world, f"git switch -qc other; {WORK}")
    reason = world.loop("--in-place", "--commit", code=4).result["reason"]
    assert "the branch changed from main to other" in reason


def test_a_branch_may_be_renamed_before_its_first_commit(world):
    world.git("update-ref", "-d", "HEAD")
    team(world, f"git branch -m trunk; {WORK}")
    assert world.loop("--in-place", "--commit").result["commit"] == world.git("rev-parse", "trunk")
