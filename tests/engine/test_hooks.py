"""Commit messages, and git hooks that refuse, rewrite, take their time or are interrupted."""

import shutil
import signal

import pytest
import yaml

from tests.harness.waiting import until
from tests.harness.world import PASS, failing

NEEDS_FEAT = "grep -q '^feat: ' \"$1\" || { echo 'start with feat:'; exit 1; }"
IN_BOTH_PLACES = pytest.mark.parametrize("place", ["--no-in-place", "--in-place"])
TRIMS = "grep -q ' $' work.txt || exit 0; echo built > work.txt"


def hook(world, name, body):
    world.write(f".git/hooks/{name}", f"#!/bin/sh\n{body}\n", executable=True)


def waits(world):
    """The text of a hook that says it has begun, and waits for the gate `go`."""
    return f"touch {world.gates}/begun; until [ -e {world.gates}/go ]; do sleep 0.02; done"


def wait_for_hook(world, loop):
    until((world.gates / "begun").exists, lambda: loop.output)


def writes(text, reply="Built it."):
    return [["write", "work.txt", text], ["reply", reply]]


def message(world):
    return world.git("log", "-1", "--format=%B")


def use_pre_commit(world, script):
    path = world.folder / "hook.sh"
    path.write_text(script)
    entry = {"id": "ours", "name": "ours", "entry": f"sh {path}", "language": "system"}
    config = {"repos": [{"repo": "local", "hooks": [entry]}]}
    world.write(".pre-commit-config.yaml", yaml.dump(config))
    world.commit()
    world.sh("pre-commit", "install")


def test_the_latest_tag_is_the_whole_message(world):
    world.git("commit", "-q", "--allow-empty", "-m", "fix(core): an earlier one")
    body = f"It changes {world.repo}/work.txt. " + "word " * 12 + "\n\nLet me know what you think."
    creator = world.headless_agent(
        "creator",
        build=[writes("1\n", "Sure!\n\n[COMMIT] feat: first try")],
        fix=[writes("2\n", f"Fixed F1.\n\n[COMMIT] feat: add work\n\n{body}")],
    )
    world.headless_agent("reviewer", review=[failing("Wrong"), PASS])
    run = world.loop("--commit").result["run"]
    assert "fix(core): an earlier one" in creator.requests("build")[0]
    assert message(world) == (
        f"feat: add work\n\nIt changes work.txt.{' word' * 10}\nword word\n\n"
        f"Let me know what you think.\n\nReviewed-by: reviewer\nMam-Run: {run}"
    )


def test_with_no_tag_the_task_is_the_subject_and_a_self_review_earns_nothing(world):
    world.agent("creator")
    run = world.loop("--commit", task="#123 fix the crash").result["run"]
    assert message(world) == f"#123 fix the crash\n\nBuilt it.\n\nMam-Run: {run}"


def test_a_long_task_is_cut_after_a_word(world):
    world.headless_agent("creator")
    world.loop("--commit", task="Refuses " + "negative " * 9)
    assert message(world).startswith(f"Refuses{' negative' * 6}...\n")


def test_a_dismissal_is_recorded_as_the_users(world):
    world.headless_agent("creator")
    world.headless_agent("reviewer", review=[failing("Use tabs")])
    world.loop("--commit", "--max-loop", 1, code=2)
    run = world.resume("--dismiss", "F1").result["run"]
    trailers = world.git("log", "-1", "--format=%(trailers)")
    assert trailers == f"Dismissed-by-user: F1 from reviewer: Use tabs\nMam-Run: {run}"


def test_a_follow_up_is_a_further_commit(world):
    world.write("mine.txt", "before\n")
    world.headless_agent(
        "creator",
        build=[[["sh", "touch a b"], ["reply", "[COMMIT] Add a and b"]]],
        fix=[[["sh", "mv b c"], ["reply", "Renamed."]]],
    )
    first = world.loop("--commit").result["commit"]
    world.write("app.py", "meanwhile\n")
    assert world.resume("--say", "Call it c").result["commit"] == world.git("rev-parse", "HEAD")
    assert world.git("log", "-1", "--format=%P %s") == f"{first} Call it c"
    assert world.git("diff", "--name-status", "--no-renames", first, "HEAD") == "D\tb\nA\tc"
    assert world.git("status", "--porcelain") == " M app.py\n?? mine.txt"


def test_a_refused_message_goes_back_to_the_creator(world):
    hook(world, "commit-msg", NEEDS_FEAT)
    creator = world.headless_agent("creator", reword=["[COMMIT] Still not", "[COMMIT] feat: work"])
    reviewer = world.headless_agent("reviewer")
    world.loop("--commit")
    assert (creator.kinds, reviewer.kinds) == (["build", "reword", "reword"], ["review"])
    assert all(words in creator.requests("reword")[1] for words in ("with feat:", "Still not"))
    assert message(world).startswith("feat: work\n")


def test_rewording_is_bounded_and_a_resume_tries_again(world):
    hook(world, "commit-msg", NEEDS_FEAT)
    creator = world.headless_agent("creator", reword=[*["[COMMIT] No"] * 3, "[COMMIT] feat: yes"])
    assert "start with feat:" in world.loop("--commit", code=4).result["reason"]
    assert creator.kinds.count("reword") == 3
    world.resume()
    assert message(world).startswith("feat: yes\n")


def test_what_a_hook_refuses_is_fixed_and_reviewed_outside_the_limit(world):
    hook(world, "pre-commit", "grep -q fixed work.txt || { echo 'lint says no'; exit 1; }")
    creator, reviewer = world.headless_agent("creator"), world.headless_agent("reviewer")
    world.loop("--commit", "--max-loop", 1)
    assert "lint says no" in creator.requests("fix")[0]
    assert "+fixed" in reviewer.requests("review")[1]
    assert world.git("show", "HEAD:work.txt") == "built\nfixed"


def test_a_failure_of_gits_own_is_not_sent_to_the_creator(world):
    hook(world, "pre-commit", "true")
    world.git("config", "commit.gpgSign", "true")
    world.git("config", "gpg.program", "false")
    creator = world.headless_agent("creator")
    assert "gpg failed" in world.loop("--commit", code=4).result["reason"]
    assert creator.kinds == ["build", "review"]


@IN_BOTH_PLACES
@pytest.mark.parametrize("then", ["git add work.txt", "true", "framework"])
def test_what_a_hook_rewrites_is_checked_and_judged_then_committed(world, then, place):
    if then == "framework":
        use_pre_commit(world, TRIMS)
    else:
        hook(world, "pre-commit", f"{TRIMS}; {then}")
    head = world.git("rev-parse", "HEAD")
    creator = world.headless_agent("creator", build=[writes("built \n")])
    reviewer = world.headless_agent("reviewer")
    check = f"cat work.txt >> {world.folder}/checked"
    world.loop("--commit", place, "--max-loop", 1, "--no-baseline", "--check", check)
    assert (creator.kinds, reviewer.kinds) == (["build"], ["review"] * 2)
    assert (world.folder / "checked").read_text() == "built \nbuilt\n"
    assert (world.git("show", "HEAD:work.txt"), world.git("rev-parse", "HEAD^")) == ("built", head)
    assert world.git("status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["pre-commit", "post-commit"])
def test_a_commit_that_the_user_makes_during_a_hook_stays(world, name):
    rewrite = "echo x >> work.txt; git add work.txt"
    hook(world, "pre-commit", rewrite)
    hook(world, name, f"{rewrite}; {waits(world)}")
    world.headless_agent("creator")
    loop = world.start_loop("--commit", "--in-place")
    wait_for_hook(world, loop)
    world.write("mine.txt", "mine\n")
    world.git("add", "mine.txt")
    world.git("-c", "core.hooksPath=/dev/null", "commit", "-qm", "Mine", "mine.txt")
    mine = world.git("rev-parse", "HEAD")
    world.open_gate("go")
    assert loop.finish(4).result["outcome"] == "uncommitted"
    assert world.git("rev-parse", "HEAD") == mine


def commit_during(world, name, place="--in-place"):
    hook(world, name, waits(world))
    world.headless_agent("creator")
    loop = world.start_loop("--commit", place)
    wait_for_hook(world, loop)
    return loop


def commit_as_user(world, path):
    world.write(path, "mine\n")
    world.git("add", path)
    world.git("-c", "core.hooksPath=/dev/null", "commit", "-qm", "Mine")
    world.open_gate("go")


def test_the_users_commit_of_the_same_file_is_not_overwritten(world):
    loop = commit_during(world, "pre-commit")
    commit_as_user(world, "work.txt")
    assert "work.txt changed" in loop.finish(4).result["reason"]
    assert world.git("show", "HEAD:work.txt") == "mine"


def test_the_users_commit_during_a_post_commit_hook_does_not_undo_ours(world):
    loop = commit_during(world, "post-commit")
    until(lambda: world.git("ls-files", "work.txt"))
    commit_as_user(world, "mine.txt")
    assert loop.finish().result["warnings"] == []
    assert (world.git("show", "HEAD:work.txt"), world.git("status", "-s")) == ("built", "")


def test_ctrl_c_during_a_post_commit_hook_leaves_the_index_at_the_commit(world):
    commit_during(world, "post-commit").stop(signal.SIGINT, 130)
    made = world.git("rev-parse", "HEAD")
    assert (world.git("show", "HEAD:work.txt"), world.git("status", "-s")) == ("built", "")
    world.git("rm", "-q", "--cached", "work.txt")  # as if the index had been locked then
    assert (world.resume().result["commit"], world.git("status", "-s")) == (made, "")


def test_a_commit_that_undoes_ours_before_the_run_ends_is_told(world):
    loop = commit_during(world, "post-commit")
    until(lambda: world.git("ls-files", "work.txt"))
    world.git("rm", "-q", "--cached", "work.txt")
    commit_as_user(world, "mine.txt")
    assert "undoes the approved change to work.txt" in loop.finish().result["warnings"][0]


def test_a_hook_that_amends_the_commit_is_told(world):
    amend = "git -c core.hooksPath=/dev/null commit -q --amend --no-edit"
    hook(world, "post-commit", f"echo 2 > VERSION; git add VERSION; {amend}")
    world.headless_agent("creator")
    assert "is not on main" in world.loop("--commit", "--in-place").result["warnings"][0]
    assert world.git("status", "-s") == ""


@pytest.mark.parametrize("stages", [False, True])
def test_in_a_checkout_a_hook_may_amend_only_the_message(world, stages):
    amend = "git -c core.hooksPath=/dev/null commit -q --amend -m Amended"
    hook(world, "post-commit", f"echo 2 > VERSION; {'git add VERSION;' * stages} {amend}")
    world.headless_agent("creator")
    result = world.loop("--commit").result
    assert (message(world) == "Amended", len(result["warnings"])) == (not stages, stages)
    assert world.git("show", "--format=", "--name-only") == "work.txt"
    assert (world.git("status", "-s"), result["worktree"]) == ("", None)


def test_a_commit_is_made_again_on_one_that_the_user_made_during_its_hook(world):
    loop = commit_during(world, "pre-commit", "--no-in-place")
    commit_as_user(world, "mine.txt")
    assert loop.finish().result["commit"] == world.git("rev-parse", "HEAD")
    log = world.git("log", "-2", "--format=%s", "--name-only")
    assert log == "Do the work\n\nwork.txt\nMine\n\nmine.txt"
    assert world.git("status", "-s") == ""


@pytest.mark.parametrize("place", ["--commit", "--worktree"])
def test_a_checkout_commits_with_the_users_hooks_identity_and_key(world, place):
    """As with husky, the hooks are in an ignored folder, which a relative path names."""
    seen, key = world.folder / "seen", world.home / "key"
    looks = 'echo "${GIT_DIR-none} $(git config lint.say.what) $(cat work.txt)"'
    elsewhere = "cd $(mktemp -d); git init -q; git config core.hooksPath || echo no hooks there"
    world.write(".husky/_/pre-commit", f"#!/bin/sh\n({looks}; {elsewhere}) > {seen}\n", True)
    world.write(".husky/_/.gitignore", "*\n")
    world.git("config", "core.hooksPath", ".husky/_")
    world.git("config", "lint.say.what", 'a "b" \\ #c')
    world.sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    (world.home / "signers").write_text(
        f"work@example.invalid {key.with_suffix('.pub').read_text()}"
    )
    (world.home / "work").write_text(
        f"[user]\nemail = work@example.invalid\nsigningKey = {key}\n[commit]\ngpgSign\n"
        f'[gpg]\nformat = ssh\n[gpg "ssh"]\nallowedSignersFile = {world.home}/signers\n'
    )
    world.git("config", "--global", f"includeIf.gitdir:{world.repo}/.path", "~/work")
    world.headless_agent("creator")
    commit = world.loop(place).result["commit"]
    assert world.git("log", "-1", "--format=%G? %ae", commit) == "G work@example.invalid"
    assert seen.read_text() == 'none a "b" \\ #c built\nno hooks there\n'


@pytest.mark.parametrize("place", ["--no-in-place", "--in-place", "--worktree"])
def test_the_creators_own_commit_does_not_get_past_a_hook(world, place):
    hook(world, "pre-commit", "! git diff --cached | grep '^+forbidden'")
    past_it = "echo forbidden > a; git add a; git commit -qnm Mine; git config core.hooksPath no"
    build = [["sh", past_it.partition("; git config")[0] if place == "--in-place" else past_it]]
    creator = world.headless_agent("creator", build=[[*build, ["reply", "Done."]]], fix=["No."])
    result = world.loop("--commit", place, code=4).result
    assert ("+forbidden" in result["reason"], result["commit"]) == (True, None)
    assert "hook refused" in creator.requests("fix")[0]


def test_the_creators_own_commit_that_the_hook_takes_is_the_runs(world):
    hook(world, "pre-commit", "git diff --cached --quiet -- a && exit 1; exit 0")
    hook(world, "post-commit", f"echo made >> {world.folder}/made")
    build = [["sh", "touch a; git add a; git commit -qnm Mine"], ["reply", "Done."]]
    world.headless_agent("creator", build=[build])
    assert world.loop("--commit", "--in-place").result["commit"] == world.git("rev-parse", "HEAD")
    assert (world.folder / "made").read_text() == "made\n"


@IN_BOTH_PLACES
def test_a_short_lock_on_the_index_is_waited_out(world, place):
    lock = world.repo / ".git/index.lock"
    hook(world, "pre-commit", f"touch {lock}; (sleep 1; rm {lock}) &")
    world.headless_agent("creator")
    world.loop("--commit", place)
    assert world.git("status", "-s") == ""


def test_ctrl_c_gives_time_to_a_hook_that_has_redirected_its_output(world):
    put_back = "trap 'sleep 0.2; mv ../app.py .; exit 1' INT"
    hook(world, "pre-commit", f"exec >/dev/null 2>&1; {put_back}; mv app.py ..; {waits(world)}")
    world.headless_agent("creator")
    loop = world.start_loop("--commit", "--in-place")
    wait_for_hook(world, loop)
    loop.stop(signal.SIGINT, 130)
    assert world.git("status", "-s") == "?? work.txt"


def test_ctrl_c_lets_the_framework_put_the_users_edits_back(world):
    use_pre_commit(world, waits(world))
    world.write("app.py", "my edit\n")
    world.headless_agent("creator")
    loop = world.start_loop("--commit", "--in-place")
    wait_for_hook(world, loop)
    assert world.read("app.py") != "my edit\n"
    loop.stop(signal.SIGINT, 130)
    assert world.read("app.py") == "my edit\n"
    world.open_gate("go")
    assert world.resume().result["commit"] == world.git("rev-parse", "HEAD")
    assert world.git("status", "--porcelain") == " M app.py"


@IN_BOTH_PLACES
@pytest.mark.parametrize("then", ["true", f"{TRIMS}; git add work.txt", f"{TRIMS}; exit 1"])
def test_a_kill_during_a_hook_ends_in_one_approved_commit(world, then, place):
    hook(world, "pre-commit", f"{waits(world)}; {then}")
    creator = world.headless_agent("creator", build=[writes("built \n")])
    world.headless_agent("reviewer")
    loop = world.start_loop("--commit", place)
    wait_for_hook(world, loop)
    loop.stop()
    resumed = world.start("mam.resume", "--json")
    world.wait_for_event("resumed")
    world.open_gate("go")
    assert resumed.finish().result["commit"] == world.git("rev-parse", "HEAD")
    assert world.git("rev-parse", "HEAD^{tree}") == world.events("checked")[-1]["tree"]
    assert (world.git("rev-list", "--count", "HEAD"), creator.kinds) == ("2", ["build"])
    assert world.git("status", "--porcelain") == ""


@pytest.mark.parametrize("storage", ["files", "reftable"])
def test_nothing_is_committed_during_a_cherry_pick(make_world, storage):
    world = make_world(git=False)
    options = ["--ref-format=reftable"] if storage == "reftable" else []
    world.git("init", "-q", *options, check=False)
    if not (world.repo / ".git").exists():
        pytest.skip(f"{shutil.which('git')} has no reftable, which came with git 2.45")
    world.commit()
    world.git("tag", "REVERT_HEAD")
    world.git("cherry-pick", "HEAD", check=False)  # stops, since it is empty
    world.headless_agent("creator")
    assert "a cherry-pick is in progress" in world.loop("--commit", code=4).result["reason"]
    world.git("cherry-pick", "--quit")
    assert world.resume().result["commit"] == world.git("rev-parse", "HEAD")
