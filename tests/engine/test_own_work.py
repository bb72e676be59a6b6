"""The user's own work is never sent, committed or lost, whatever agents and checks do to it."""

import re
import shlex
import signal

import pytest

from tests.harness.waiting import until
from tests.harness.world import PASS, failing

APP = "".join(f"line {number}\n" for number in range(9))
MINE = APP.replace("line 1\n", "my edit\n")
SECRET = "TOKEN=hunter2\n"
WORK = "echo built > work.txt"


@pytest.fixture
def busy(world):
    """A checkout in the middle of the user's day."""
    world.write("app.py", APP)
    world.write(".gitignore", ".env\nlib/\nnode_modules/\n")
    world.commit()
    world.write("app.py", MINE)
    world.write("notes.txt", "my notes\n")
    world.write(".env", SECRET).chmod(0o600)
    return world


def does(command, *more):
    return [[["sh", command], *more, ["reply", "Done."]]]


def team(world, command, **reviews):
    creator = world.headless_agent("creator", build=does(command))
    return creator, world.headless_agent("reviewer", **reviews)


def follow_advice(world, warnings):
    commands = re.findall(r"inv (mam\.restore .*)", "\n".join(warnings))
    assert commands, warnings
    return [world.inv(*shlex.split(command)) for command in commands]


def assert_all_is_back(world):
    assert "my edit\n" in world.read("app.py")
    assert (world.read("notes.txt"), world.read(".env")) == ("my notes\n", SECRET)
    assert (world.repo / ".env").stat().st_mode & 0o777 == 0o600


def test_a_tidy_run_warns_of_nothing_and_keeps_no_copy(busy):
    busy.write("report.xml", "from the last time")
    creator, _ = team(
        busy, f"{WORK}; echo more >> app.py; mkdir .mypy_cache; touch .mypy_cache/x.log"
    )
    done = busy.loop("--check", "echo out > check.log; echo ok > report.xml")
    assert done.result["warnings"] == [] and "[!]" not in done.stderr
    assert "count as its own" not in done.stderr
    assert "app.py\nnotes.txt" in creator.requests("build")[0]
    assert not list((busy.repo / ".git").rglob(".env"))


@pytest.mark.parametrize(
    ("command", "lost"),
    [
        ("git reset -q --hard; git clean -qfdx", [".env", "app.py", "notes.txt"]),
        ("git stash -qu", ["app.py", "notes.txt"]),
        ("echo other > notes.txt; echo A=1 > .env; sed -i.log 's/my edit/line 1/' app.py", None),
    ],
)
def test_what_an_agent_undid_comes_back_beside_its_work(busy, command, lost):
    _, reviewer = team(busy, f"{command}; {WORK}; echo theirs >> app.py")
    result = busy.loop("--cleanup").result
    (request,) = reviewer.requests("review")
    assert f"work in {', '.join(lost or ['.env', 'app.py', 'notes.txt'])} was undone" in request
    assert "my edit" not in request and "hunter2" not in request
    assert "last copy of your work" in busy.inv("mam.runs", "--prune", "--keep=0").stderr
    busy.git("stash", "clear")
    busy.git("gc", "-q", "--prune=now")
    follow_advice(busy, result["warnings"])
    assert_all_is_back(busy)
    assert (busy.read("app.py"), busy.read("work.txt")) == (MINE + "theirs\n", "built\n")
    assert "Deleted 1" in busy.inv("mam.runs", "--prune", "--keep=0").stdout
    assert not list((busy.repo / ".git/mam").rglob("record.json"))


def test_a_reviewer_or_a_check_may_be_the_one(busy):
    team(busy, WORK, review=[[["sh", "rm .env"], ["reply", PASS]]])
    warnings = busy.loop("--check", "rm -f notes.txt").result["warnings"]
    follow_advice(busy, warnings)
    assert_all_is_back(busy)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_it_is_told_however_the_run_ends(busy, number):
    undoing = does("git checkout -q .; rm .env", ["gate", "never"])
    creator = busy.headless_agent("creator", build=[*undoing, *does(WORK)])
    busy.headless_agent("reviewer")
    loop = busy.start_loop()
    creator.wait_for("gate")
    loop.stop(number)
    told = loop if number == signal.SIGINT else busy.loop()
    follow_advice(busy, told.result["warnings"])
    assert_all_is_back(busy)


@pytest.mark.parametrize(
    "command",
    [
        "echo lib/ > .gitignore",
        "git add -f .env",
        "git add -f .env; git commit -qm Oops",
        "mv .env settings.txt; echo MORE=1 >> settings.txt",
        "cp .env env.example; git add env.example",
        "(echo '# An example'; cat .env) > .env.example",
        "echo MORE=1 >> .env; cp .env settings.txt",
    ],
)
def test_an_ignored_file_is_never_sent_or_committed(busy, command):
    _, reviewer = team(busy, f"{command}; {WORK}")
    result = busy.loop("--commit", code=4 if "commit" in command else 0).result
    assert any("does not ignore" in warning for warning in result["warnings"])
    busy.inv("mam.review", "--reviewer", "reviewer")
    assert not any("hunter2" in request for request in reviewer.requests("review"))
    trees = busy.git("for-each-ref", "--format=%(refname)", "refs/mam").split()
    if "commit" not in command:
        assert busy.git("grep", "hunter2", "HEAD", *trees, check=False) == ""
    busy.inv("mam.restore", "--run", result["run"], "--to", "start")
    assert busy.read(".env").startswith(SECRET)


@pytest.mark.parametrize(
    ("prepare", "command"),
    [
        ("mv .env ../real; ln -s ../real .env", "cp .env .env.example"),
        ("mkdir lib; echo 'secret: abcdef' > lib/a", "echo x >> lib/a; cp lib/a a.bak"),
        ("mkdir lib; for n in $(seq 1001); do echo hunter2 $n > lib/$n; done", "mv lib data"),
        ("mkdir lib; yes hunter2 | head -c 17000000 > lib/db", "mv lib/db db"),
    ],
    ids=["link", "edited", "large folder", "large file"],
)
def test_ignored_content_is_known_without_an_exact_copy(busy, prepare, command):
    busy.write("src/tracked.py", "tracked\n")
    busy.git("add", "src")
    busy.git("commit", "-qm", "More")
    busy.sh("sh", "-c", prepare)
    team(busy, f"{command}; mv src pkg; {WORK}")
    result = busy.loop("--commit").result
    assert result["files"] == ["pkg/tracked.py", "src/tracked.py", "work.txt"]
    assert any("does not ignore" in warning for warning in result["warnings"])


def test_a_placeholder_that_is_tracked_is_no_secret(busy):
    busy.write("README", f"Set\n{SECRET}and so\non, as you like.\n")
    busy.git("add", "README")
    busy.git("commit", "-qm", "More")
    team(busy, "(cat .env; seq 99) > settings.txt")
    assert busy.loop("--commit").result["files"] == ["settings.txt"]


@pytest.mark.parametrize(
    ("prepare", "command"),
    [
        ("true", "cp .env app.py"),
        ("echo API_KEY_PROD=abcd1234efgh >> .env", "echo 'use(abcd1234efgh)' > new.py"),
        ("mkdir lib; echo 'password: hunter2' > lib/a.yml", "(seq 9; cat lib/a.yml) > new.yml"),
    ],
)
@pytest.mark.parametrize("checks", [(), ("--check", "true")])
def test_a_secret_in_the_change_goes_back_to_the_creator_unseen(busy, prepare, command, checks):
    busy.git("checkout", "app.py")
    busy.sh("sh", "-c", prepare)
    undo = f"git checkout app.py; rm -f new.*; {WORK}"
    creator = busy.headless_agent("creator", build=does(command), fix=does(undo))
    reviewer = busy.headless_agent("reviewer")
    first = busy.loop("--commit", "--max-loop", 1, *checks, code=2)
    assert "no secret of an ignored file" in first.output
    assert busy.resume("--max-loop", 2).result["files"] == ["work.txt"]
    (review,), (fix,) = reviewer.requests("review"), creator.requests("fix")
    assert "Replace it with a placeholder" in fix
    assert not re.search("hunter2|abcd1234", review + fix)


@pytest.mark.parametrize(
    ("prepare", "command"),
    [
        ("echo PORT=3000 > .env", "(echo '# An example'; cat .env) > .env.example"),
        ("echo SORT_KEY=created_at > .env", "(cat .env; seq 9) > run.sh"),
        ("echo DB=pg://postgres:postgres@localhost >> .env", "grep DB .env > .env.example"),
        ("mkdir lib; echo '{type: 1}' > lib/a.json", "cp lib/a.json a.json"),
        ("mkdir lib; echo 'import os' > lib/a.py", "rm lib/a.py; (echo import os; seq 3) > a.py"),
        ("mkdir node_modules ../x; touch node_modules/a ../x/a", "rm -r node_modules; mv ../x ."),
        ("echo 3.12 > .python-version", "mkdir svc; cp .python-version svc"),
        ("git checkout app.py; echo import os >> app.py", "(cat app.py; echo x) > other.py"),
    ],
)
def test_a_file_that_is_alike_by_chance_is_committed(busy, prepare, command):
    busy.sh("sh", "-c", prepare)
    team(busy, command)
    result = busy.loop("--commit").result
    assert len(result["files"]) == 1 and result["commit"]


def test_a_tracked_example_of_the_ignored_file_may_be_moved(busy):
    busy.write(".env.example", f"# Copy me\n{SECRET}")
    busy.git("add", ".env.example")
    busy.git("commit", "-qm", "More")
    team(busy, "git mv .env.example sample.env")
    assert busy.loop("--commit").result["files"] == [".env.example", "sample.env"]


def test_it_comes_back_although_its_folder_is_a_link_by_now(world):
    world.write("docs/notes.md", "mine\n")
    team(world, "mkdir site; touch site/a; rm -r docs; ln -s site docs")
    warnings = world.loop().result["warnings"]
    refused = world.inv(
        "mam.restore", "--to", "start", "--merge", "--path", "docs/notes.md", code=1
    )
    assert "would delete docs" in refused.stderr and "Move it away first" in refused.stderr
    (world.repo / "docs").unlink()
    follow_advice(world, warnings)
    assert world.read("docs/notes.md") == "mine\n"


@pytest.mark.parametrize("then", ["rm .env", "echo A=1 > .env"])
def test_an_ignored_file_that_only_the_index_holds_stays_out_of_later_runs(busy, then):
    team(busy, f"git add -f .env; {then}; {WORK}")
    for _ in range(2):
        busy.loop()
    trees = busy.git("for-each-ref", "--format=%(refname)", "refs/mam").split()
    assert busy.git("grep", "hunter2", *trees, check=False) == ""


def test_a_renamed_file_of_the_user_is_not_committed(busy):
    _, reviewer = team(busy, "mv notes.txt kept.txt")
    assert "notes.txt" in busy.loop("--commit", code=4).result["reason"]
    assert "my notes" not in reviewer.requests("review")[0]


@pytest.mark.parametrize(
    "command",
    [
        "echo other > notes.txt; echo A=1 > .env; sed -i.log '/my edit/d' app.py",
        "mv notes.txt kept.txt; rm .env",
        "git reset -q --hard HEAD~",
    ],
)
def test_it_is_still_guarded_after_an_agent_has_committed_it(busy, command):
    steps = ["git add -A; git add -f .env; git commit -qm All", "echo more >> app.py", command]
    busy.headless_agent("creator", build=[does(f"{step}; {WORK}")[0] for step in steps])
    busy.loop("--cleanup")
    assert not any("Your own" in warning for warning in busy.loop().result["warnings"])
    follow_advice(busy, busy.loop("--commit", code=4).result["warnings"])
    assert_all_is_back(busy)


def test_work_that_the_user_has_pushed_is_like_any_other(busy):
    steps = ["git add -A; git commit -qm All", "echo other > notes.txt"]
    busy.headless_agent("creator", build=[does(step)[0] for step in steps])
    busy.loop()
    busy.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert busy.loop("--commit").result["warnings"] == []


def test_what_a_killed_loop_did_not_see_is_told_by_the_next(busy):
    busy.git("add", "app.py")
    busy.write("app.py", MINE + "unstaged\n")
    committing = does("git commit -qam All; : > .gitignore", ["gate", "never"])
    creator = busy.headless_agent("creator", build=[*committing, *does(WORK)])
    loop = busy.start_loop()
    creator.wait_for("gate")
    loop.stop()
    told = "".join(busy.loop().result["warnings"])
    assert "holds your own work in app.py" in told
    assert "had staged of app.py" in told and "does not ignore .env" in told


@pytest.mark.parametrize(
    ("command", "copy"),
    [
        ("cp app.py app.py.orig", "app.py.orig"),
        ("(cat app.py; echo more) > app_v2.py", "app_v2.py"),
        ("git diff > wip.patch", "wip.patch"),
    ],
)
def test_a_backup_of_it_is_not_committed(busy, command, copy):
    busy.write("tools/__init__.py", "")
    team(busy, f"{command}; touch __init__.py")
    result = busy.loop("--commit", code=4).result
    assert result["reason"].endswith(f"of your own in {copy}.")
    assert f"work into {copy}." in result["warnings"][-1]


@pytest.mark.parametrize(
    ("command", "code"),
    [("git stash; git stash pop", 4), ("git stash clear; echo theirs >> app.py", 0)],
)
def test_a_stash_that_an_agent_took_is_stored_again_and_not_committed(busy, command, code):
    busy.git("stash", "push", "-um", "for later")
    before = busy.git("stash", "list", "--format=%H %gs")
    team(busy, f"{command}; {WORK}")
    warnings = busy.loop("--commit", "--cleanup", code=code).result["warnings"]
    assert "for later' was popped or dropped" in warnings[0]
    assert busy.git("stash", "list", "--format=%H %gs") == before
    assert "my edit" not in busy.git("show", "HEAD:app.py")


def test_a_commit_that_an_agent_reset_away_can_be_kept(busy):
    busy.commit("Mine")
    mine = busy.git("rev-parse", "HEAD")
    team(busy, f"git reset -q --hard HEAD~; {WORK}")
    (warning,) = busy.loop().result["warnings"]
    busy.sh(*shlex.split(warning.split("To keep it: ")[1]))
    assert busy.git("branch", "--contains", mine).strip().startswith("kept-")


def test_new_work_after_a_stop_during_the_checks_is_not_the_runs(world):
    team(world, WORK)
    check = "test -e later.txt || { touch ../checking; sleep 600; }"
    loop = world.start_loop("--commit", "--no-baseline", "--check", check)
    until((world.folder / "checking").exists, "the check")
    loop.stop(signal.SIGINT)
    world.write("later.txt", "mine\n")
    assert world.resume().result["files"] == ["work.txt"]
    assert world.git("status", "--porcelain") == "?? later.txt"


def test_a_staged_version_can_be_staged_again(busy):
    busy.git("add", "app.py")
    busy.write("app.py", MINE + "unstaged\n")
    team(busy, f"{WORK}; git add -A")
    (warning,) = busy.loop().result["warnings"]
    busy.git("gc", "-q", "--prune=now")
    busy.sh(*shlex.split(warning.split("again: ")[1]))
    assert busy.git("show", ":app.py") == MINE.strip()


def test_left_out_files_that_the_creator_made_are_named_and_caches_are_not(busy):
    busy.write("lib/old.py", "mine\n")
    caches = "mkdir -p node_modules/x lib/__pycache__; touch node_modules/x/a lib/__pycache__/b"
    _, reviewer = team(busy, f"{WORK}; echo 1 > lib/new.py; echo 2 > sample.log; {caches}")
    (warning,) = busy.loop("--check", "echo 3 > lib/generated.py").result["warnings"]
    assert "made or edited lib/new.py, sample.log, which" in warning
    assert "lib/new.py, sample.log" in reviewer.requests("review")[0]


def test_a_fixture_that_is_named_like_a_report_is_named_and_a_built_package_is_not(world):
    world.write(".gitignore", "*.json\nbuild/\ndist/\n")
    world.commit()
    made = "tests/report.json report.json build/helper.py build/lib/app.py dist/app-1.0.tar.gz"
    team(world, f"mkdir -p tests build/lib dist; touch {made}")
    (warning,) = world.loop().result["warnings"]
    assert "made or edited build/helper.py, tests/report.json, which" in warning


def test_what_has_no_copy_is_said_to_have_none(busy):
    busy.write("node_modules/x/index.js", "installed\n")
    team(busy, f"rm -r node_modules; {WORK}")
    (warning,) = busy.loop().result["warnings"]
    assert "node_modules/" in warning and "no copy" in warning


def test_protect_sees_ignored_files(busy):
    team(busy, "echo MORE=1 >> .env")
    assert ".env" in busy.loop("--protect", ".env", "--max-loop", 1, code=2).result["reason"]


def test_what_the_user_did_before_a_follow_up_is_theirs(world):
    _, reviewer = team(world, WORK)
    assert "during the run count as its own" in world.loop("--commit").stderr
    world.write("app.py", "committed by the user\n")
    world.commit()
    world.write("notes.txt", "my notes\n")
    assert world.resume("--say", "One more thing").result["files"] == ["work.txt"]
    assert not re.search("by the user\n|my notes", reviewer.requests("review")[-1])
    assert world.git("status", "--porcelain") == "?? notes.txt"


def test_a_run_may_rework_what_the_last_one_had_approved_but_not_wipe_it(world):
    world.write("TODO.md", "- [ ] one\n")
    steps = ["echo first > work.txt", "echo second > work.txt; echo '- [x] one' > TODO.md"]
    builds = [step for command in (*steps, "rm work.txt") for step in does(command)]
    world.headless_agent("creator", build=builds)
    assert [world.loop().result["warnings"] for _ in steps] == [[], []]
    follow_advice(world, world.loop().result["warnings"])
    assert world.read("work.txt") == "second\n"


def test_before_a_resume_a_fix_by_hand_joins_the_change_and_other_work_does_not(world):
    team(world, WORK, review=[failing("Wrong."), PASS])
    world.loop("--commit", "--max-loop", 1, "--max-rebut", 0, code=2)
    world.write("app.py", "committed by the user\n")
    world.git("commit", "-qam", "Mine")
    world.write("work.txt", "by hand\n")
    world.write("notes.txt", "my notes\n")
    result = world.resume("--max-loop", 2).result
    assert result["files"] == ["work.txt"] and "You changed notes.txt" in result["warnings"][0]
    assert world.git("show", "HEAD:work.txt") == "by hand\nfixed"
    assert world.git("status", "--porcelain") == "?? notes.txt"


FORMATTER = "sed -i.log 's/my /My /' app.py notes.txt; rm *.log"


def test_what_a_formatter_makes_of_it_is_neither_sent_nor_in_the_way_of_a_commit(busy):
    _, reviewer = team(busy, WORK, review=[failing("A bug."), PASS])
    first = busy.loop("--commit", "--check", FORMATTER, "--max-loop", 1, "--max-rebut", 0, code=2)
    assert any("checks rewrote" in warning for warning in first.result["warnings"])
    busy.write("notes.txt", "My notes\nand a later one\n")
    assert busy.resume("--max-loop", 2).result["files"] == ["work.txt"]
    assert not re.search("[Mm]y edit|later one|is a fault", "".join(reviewer.requests("review")))
    assert busy.git("status", "--porcelain") == " M app.py\n?? notes.txt"


@pytest.mark.parametrize(("edit", "code"), [("s/my edit/my  edit;/", 0), ("s/my edit/made/", 4)])
def test_after_a_turn_a_check_may_change_its_layout_and_no_more(busy, edit, code):
    _, reviewer = team(busy, WORK)
    check = f"sed -i.log '{edit}' app.py; rm *.log"
    result = busy.loop("--commit", "--check", check, "--no-baseline", code=code).result
    assert ("app.py" in result["files"]) == bool(code)
    assert ("-my edit" in reviewer.requests("review")[0]) == bool(code)
    follow_advice(busy, result["warnings"])
    assert "my edit\n" in busy.read("app.py")


def test_it_is_told_again_when_an_agent_undoes_what_a_formatter_rewrote(busy):
    team(busy, f"git checkout app.py; {WORK}")
    result = busy.loop("--check", FORMATTER).result
    assert result["files"] == ["work.txt"]
    follow_advice(busy, [each for each in result["warnings"] if "app.py was undone" in each])
    assert busy.read("app.py") == MINE


def test_a_commit_that_refers_to_an_untracked_file_says_so(busy):
    for name in ("helper.py", "tools/__init__.py", "data/rows.csv"):
        busy.write(name, "# mine\n")
    lines = "from helper import x\nimport tools\nopen('data/rows.csv')  # see the notes\n"
    busy.headless_agent("creator", build=[[["write", "new.py", lines], ["reply", "Done."]]])
    (warning,) = [each for each in busy.loop("--commit").result["warnings"] if "clone" in each]
    assert "untracked data/rows.csv, helper.py, tools/__init__.py, which" in warning


def test_new_work_before_a_dismissal_gets_no_advice_to_go_back(busy):
    team(busy, WORK, review=[failing("A bug."), PASS])
    busy.loop("--max-loop", 1, "--max-rebut", 0, code=2)
    busy.write("later.txt", "mine\n")
    done = busy.resume("--dismiss", "F1")
    assert "You changed later.txt" in done.stderr and "mam.restore" not in done.stderr


def test_new_work_while_a_reviewer_waits_for_an_answer_is_not_the_runs(busy):
    _, reviewer = team(busy, WORK, review=["[BLOCKED] Which port?", PASS])
    busy.agent("slow", "reviewer", review=[[["gate", "go"], ["reply", PASS]]])
    busy.loop("--commit", "--reviewer", "slow", code=4)
    busy.write("later.txt", "my later work\n")
    busy.open_gate("go")
    assert busy.resume("--say", "80").result["files"] == ["work.txt"]
    assert "my later work" not in reviewer.requests("review")[1]
    assert "?? later.txt" in busy.git("status", "--porcelain")


@pytest.mark.parametrize("commit", ["git commit -qam Mine", "git commit -qm 'Only my lines'"])
def test_once_it_is_committed_it_is_no_longer_in_the_way(busy, commit):
    busy.git("add", "app.py")
    team(busy, f"{WORK}; echo more >> app.py")
    busy.loop("--commit", code=4)
    busy.sh("sh", "-c", commit)
    assert "Warning" not in busy.resume().stderr
    assert busy.git("status", "--porcelain") == "?? notes.txt"
    assert "my edit" not in busy.git("show", "--unified=0")


def test_a_follow_up_needs_its_branch_and_describes_only_what_is_new(world):
    creator, _ = team(world, WORK)
    world.loop("--commit", "--branch", "feature")
    world.git("switch", "main")
    assert "`git switch feature`" in world.resume("--say", "More", code=1).stderr
    world.git("switch", "feature")
    world.resume("--say", "More")
    (request,) = creator.requests("fix")
    assert "since this run's last commit" in request


def test_what_a_formatting_hook_makes_of_it_stays_out_of_the_change(busy):
    busy.write("app.py", MINE.replace("my edit", "my edit  "))
    trim = "for f in app.py work.txt; do sed 's/ *$//' $f > t; mv t $f; done; git add work.txt"
    busy.write(".git/hooks/pre-commit", f"#!/bin/sh\n{trim}\n", executable=True)
    _, reviewer = team(busy, "echo 'built  ' > work.txt")
    assert busy.loop("--commit").result["files"] == ["work.txt"]
    assert "my edit" not in "".join(reviewer.requests("review"))


def test_a_report_that_checks_wrote_in_an_earlier_run_is_not_the_users(world):
    team(world, "echo built >> work.txt")
    flags = ("--commit", "--check", "echo $$ > timing.txt")
    world.loop(*flags)
    assert not re.search("work of yours|your own work", world.loop(*flags).stderr)


@pytest.mark.parametrize("then", ["git add -A", "git add -A; git commit -qm Web"])
def test_a_nested_repository_that_an_agent_staged_is_named_and_kept(world, then):
    nest = "git init -q web; (cd web; echo x > a.js; git add .; git commit -qm A)"
    team(world, f"{WORK}; {nest}; {then}")
    result = world.loop("--land").result
    assert result["files"] == ["work.txt"]
    assert any("nested git repositories" in warning for warning in result["warnings"])
    assert world.read(f"{result['worktree']}/web/a.js") == "x\n"
