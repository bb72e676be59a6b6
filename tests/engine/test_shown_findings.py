"""Findings that a reviewer's test shows, through `inv`."""

import json
import sys
from pathlib import Path

import pytest

from tests.harness.world import FAIL, PASS

pytestmark = pytest.mark.headless

# It runs the tests that it is given, or else all of them, and logs its arguments.
RUNNER = """\
echo "$*" >> "$HOME/runs"
test ! -e "$HOME/broken" || exit 1
[ $# = 0 ] && set -- tests/*.sh
for test in "$@"; do sh "${test%%::*}" || exit 1; done
"""
CHECK = ("--check", "sh run.sh")
TEST = "grep -q fixed work.txt || { echo it is still broken; exit 1; }\n"
NAMED = "[TEST tests/fix.sh] sh run.sh tests/fix.sh"
SHOWS = [["write", "tests/fix.sh", TEST], ["reply", f"[FINDING] Broken.\n\n{NAMED}\n\n{FAIL}"]]
DISPUTE = "[REBUT F1] The task asks for that."
REVIEW = ("mam.review", "--reviewer", "reviewer", "--json", *CHECK)


@pytest.fixture(autouse=True)
def project(world):
    world.write("run.sh", RUNNER)
    world.write("tests/old.sh", "true\n")
    world.write(".gitignore", "node_modules/\n*.tmp\n")
    world.commit()


def runs_of(world, arguments):
    return (world.home / "runs").read_text().splitlines().count(arguments)


def copies(world):
    return list(world.home.glob(".local/state/mam/checkouts/*-review-*"))


def test_a_shown_finding_is_fixed_in_four_turns_and_its_test_stays(world):
    world.write("node_modules/dep/index.js", "as installed\n")
    install = ["sh", "echo new > node_modules/dep/new.js"]
    creator = world.agent(
        "creator", build=[[install, ["write", "work.txt", "built\n"], ["reply", "Built."]]]
    )
    mess = "echo x > app.py; echo x > junk.tmp; echo x > node_modules/dep/index.js"
    on_old_code = "test -e node_modules/dep/new.js && .mam/old-code test ! -e work.txt"
    is_reset = "grep hello app.py && test ! -e junk.tmp && grep installed node_modules/*/index.js"
    both = f"[FINDING] Broken.\n{NAMED}\n\n[FINDING] Broken too.\n{NAMED}\n\n{FAIL}"
    first = [["sh", f"{on_old_code} && test -e work.txt && {mess}"], SHOWS[0], ["reply", both]]
    reviewer = world.agent("reviewer", review=[first, [["sh", is_reset], ["reply", PASS]]])
    done = world.loop(*CHECK)
    assert (creator.kinds, reviewer.kinds) == (["build", "fix"], ["review", "review"])
    assert "F1 reviewer: Broken. Shown by tests/fix.sh, which fails." in done.output
    assert "F1 fixed: tests/fix.sh passes." in done.output
    assert "it is still broken" in creator.requests("fix")[0]
    assert (done.result["files"], done.result["warnings"]) == (["tests/fix.sh", "work.txt"], [])
    assert (world.read("tests/fix.sh"), world.read("app.py")) == (TEST, "print('hello')\n")
    assert runs_of(world, "tests/fix.sh") == 2  # once in each round
    (workdir,) = {turn["workdir"] for turn in reviewer.logged("turn")}
    assert workdir != creator.logged("turn")[0]["workdir"] and not copies(world)
    assert world.inv("mam.runs", "--stats", "--json").result[0]["shown"] == 2
    for form in ("md", "html"):
        world.inv("mam.report", "--format", form, "--out", "../report")
        assert "grep -q fixed" in world.read("../report")
        assert "$ sh run.sh tests/fix.sh\n" in world.read("../report")


def test_a_weakened_test_gets_no_review_and_leaves_when_dismissed(world):
    world.agent("creator", fix=[[["write", "tests/fix.sh", "true\n"], ["reply", "Done."]]])
    reviewer = world.agent("reviewer", review=[SHOWS, PASS])
    done = world.loop(*CHECK, "--max-loop", 2, code=2)
    assert reviewer.kinds == ["review"] and "--dismiss F1" in done.output
    test = {"path": "tests/fix.sh", "command": "sh run.sh tests/fix.sh", "fails": True}
    assert done.result["findings"][0]["test"] == test
    result = world.resume("--dismiss", "F1").result
    assert (result["files"], result["warnings"]) == (["work.txt"], [])


@pytest.mark.parametrize("is_upheld", [False, True])
def test_a_dispute_is_judged_although_no_file_has_changed(world, is_upheld):
    fix = [["sh", "test -e tests/fix.sh && echo fixed > work.txt"], ["reply", "Fixed."]]
    creator = world.agent("creator", fix=[DISPUTE, fix])
    second = f"[FINDING F1] It does not.\n{FAIL}" if is_upheld else PASS
    reviewer = world.agent("reviewer", review=[SHOWS, second, PASS])
    done = world.loop(*CHECK)
    assert "The task asks for that." in reviewer.requests("review")[1]
    assert creator.kinds == ["build", "fix", *["fix"] * is_upheld]
    assert (world.repo / "tests/fix.sh").exists() == is_upheld
    assert ("F1 withdrawn" in done.output) != is_upheld


def test_no_named_file_ends_the_run_or_runs_as_it_was_written(world):
    key = "abcdef0123456789abcdef"
    world.write("../outside/test_x.sh", "false\n")
    make = (
        f"ln -s {world.folder}/outside tests/dir; ln -s ../app.py tests/link.sh; mkfifo tests/pipe;"
        f"echo false {key} > tests/key.sh; head -c 1100000 /dev/zero > tests/huge.sh;"
        "for f in app.sh tests/old.sh tests/safe.sh tests/a.tmp; do echo false > $f; done;"
        "echo true > tests/passes.sh; echo false > 'tests/a b;c.sh'; mkdir $REPLY_FILE/../tests"
    ).replace("$REPLY_FILE/..", "$(dirname $REPLY_FILE)")
    refused = {
        "tests/none.sh": "no such file", "../test_x.sh": "outside", "/etc/test_x": "outside",
        "tests/dir/test_x.sh": "link", "tests/link.sh": "link", "./tests/pipe": "no readable",
        "tests/key.sh": "a key", "tests/huge.sh": "larger", "app.sh": "does not match",
        "tests/old.sh": "no new file", "tests/safe.sh": "protected", "tests/a.tmp": "leave",
    }  # fmt: skip
    tags = [f"[TEST {path}]" for path in refused] + [
        "[TEST tests/passes.sh] sh run.sh tests/passes.sh; touch $HOME/ran",
        "[TEST tests/a b;c.sh] `sh run.sh 'tests/a b;c.sh::$(touch $HOME/ran)'`",
        "[TEST tests/beside.sh]",
    ]
    reply = "".join(f"[FINDING] Number {n}.\n{tag}\n\n" for n, tag in enumerate(tags)) + FAIL
    beside = ["sh", "echo false > $(dirname $REPLY_FILE)/tests/beside.sh"]
    world.agent("reviewer", review=[[["sh", make], beside, ["reply", reply]]])
    world.write("work.txt", "built\n")
    done = world.inv(*REVIEW, "--protect", "tests/safe*", code=2, env={"API_TOKEN": key})
    tests = [finding["test"] for finding in done.result["findings"]]
    assert tests[:-3] == [None] * len(refused)
    assert [(test["command"], test["fails"]) for test in tests[-3:]] == [
        ("sh run.sh", False),
        ("sh run.sh 'tests/a b;c.sh::$(touch $HOME/ran)'", True),
        ("sh run.sh", True),
    ]
    for (path, why), warning in zip(refused.items(), done.result["warnings"], strict=True):
        assert path in warning and why in warning
    assert not (world.home / "ran").exists()


def test_a_test_shows_nothing_if_the_checks_fail_without_it(world):
    creator = world.agent("creator", rebut=[[["sh", "rm ~/broken"], ["reply", "[ACCEPT]"]]])
    world.agent("reviewer", review=[[["sh", "touch ~/broken"], *SHOWS], PASS])
    done = world.loop(*CHECK)
    assert "the checks fail without it too" in done.output
    assert (creator.kinds, done.result["files"]) == (["build", "rebut", "fix"], ["work.txt"])


def test_two_reviewers_choose_one_name_and_the_loop_is_killed(world):
    world.agent("creator")
    other = [["gate", "go"], ["write", "tests/fix.sh", f"# mine\n{TEST}"], SHOWS[1]]
    first = world.agent("reviewer", review=[SHOWS, PASS])
    second = world.agent("other", review=[[["sh", "test ! -e tests/fix.sh"], *other], PASS])
    loop = world.start_loop(*CHECK, "--reviewer", "other")
    world.wait_for_event("turn_replied", 2)
    second.wait_for("gate")
    loop.stop()
    world.inv("mam.runs", "--prune", "--keep", 5)
    assert len(copies(world)) == 2
    world.open_gate("go")
    second.wait_for("done")
    assert world.resume().result["files"] == ["tests/fix.sh", "tests/fix_2.sh", "work.txt"]
    assert (world.read("tests/fix.sh"), world.read("tests/fix_2.sh")) == (TEST, f"# mine\n{TEST}")
    assert first.kinds == second.kinds == ["review", "review"] and not copies(world)


def test_a_review_alone_gives_a_command_for_its_tests_and_a_creator_can_join(world):
    creator = world.agent("creator")
    world.agent("reviewer", review=[SHOWS, PASS])
    world.write("work.txt", "mine\n")
    done = world.inv(*REVIEW, "--max-loop", 1, code=2)
    assert world.git("status", "--porcelain") == "?? work.txt"
    sarif = json.loads(world.inv("mam.report", "--format", "sarif").stdout)
    assert sarif["runs"][0]["results"][0]["properties"]["test"]["fails"]
    world.sh("sh", "-c", done.output.partition("to your files: ")[2].partition("\n")[0])
    assert world.read("tests/fix.sh") == TEST
    assert world.resume("--creator", "creator").result["creator"] == "creator"
    assert (creator.kinds, world.read("work.txt")) == (["fix"], "mine\nfixed\n")


def test_the_fix_of_a_commit_is_a_commit_on_a_new_branch(world):
    world.agent("creator")
    world.agent("reviewer", review=[SHOWS, PASS])
    world.git("switch", "-qc", "topic")
    world.write("work.txt", "theirs\n")
    world.commit()
    world.git("switch", "-q", "main")
    world.inv(*REVIEW, "--head", "topic", code=2)
    branch = world.resume("--creator", "creator").result["branch"]
    assert world.git("rev-parse", f"{branch}^") == world.git("rev-parse", "topic")
    assert world.git("diff", "--name-only", "topic", branch) == "tests/fix.sh\nwork.txt"
    assert (world.git("status", "--porcelain"), world.git("branch", "--show-current")) == (
        "",
        "main",
    )


@pytest.mark.parametrize("flags", [(), (*CHECK, "--in-place")])
def test_with_no_check_or_no_checkout_a_reviewer_gets_no_copy(world, flags):
    creator, reviewer = world.agent("creator"), world.agent("reviewer")
    world.loop(*flags)
    (turn,) = reviewer.logged("turn")
    assert Path(turn["workdir"]) == Path(creator.logged("turn")[0]["workdir"])
    assert "Edit nothing" in turn["request"] and "[TEST" not in turn["request"]


def test_a_copy_runs_its_own_code_and_has_what_setup_made(world):
    world.write(".gitignore", ".venv/\n*.tmp\n__pycache__/\n")
    world.write("src/lib.py", "VALUE = 'old'\n")
    world.commit()
    world.sh(sys.executable, "-m", "venv", "--without-pip", ".venv")
    (packages,) = world.repo.glob(".venv/lib/*/site-packages")
    (packages / "lib.pth").write_text(f"{world.repo}/src\n")
    value = ".venv/bin/python -B -c 'import lib; print(lib.VALUE)'"
    look = f"""(cat made.tmp; {value}; .mam/old-code {value}
        echo "VALUE = 'own'" > src/lib.py; {value}; echo x > made.tmp) >> ~/seen"""
    world.agent(
        "creator", build=[[["write", "src/lib.py", "VALUE = 'new'\n"], ["reply", "Built."]]]
    )
    world.agent("reviewer", review=[[["sh", look], *SHOWS], [["sh", look], ["reply", PASS]]])
    world.loop(*CHECK, "--setup", "echo made > made.tmp; echo setup >> ~/seen")
    seen = (world.home / "seen").read_text().split()
    assert seen == ["setup", *["made", "new", "old", "own"] * 2]


def test_a_dismissed_test_leaves_from_where_the_creator_moved_it(world):
    move = "mv tests/fix.sh tests/moved.sh; echo true > tests/own.sh"
    world.agent("creator", fix=[[["sh", move], ["reply", "Moved."]]])
    world.agent("reviewer", review=[SHOWS, PASS])
    world.loop(*CHECK, "--max-loop", 2, code=2)
    assert world.resume("--dismiss", "F1").result["warnings"] == []
    assert sorted(path.name for path in world.repo.glob("tests/*")) == ["old.sh", "own.sh"]
