"""What git ignores is never sent or committed, under any name."""

import pytest

from tests.engine.busy_checkout import SECRET, WORK, team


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
    added = "MORE=1\n" if ">> .env" in command else ""  # a file that only grew stays as it is
    assert busy.read(".env") == SECRET + added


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


@pytest.mark.parametrize("then", ["rm .env", "echo A=1 > .env"])
def test_an_ignored_file_that_only_the_index_holds_stays_out_of_later_runs(busy, then):
    team(busy, f"git add -f .env; {then}; {WORK}")
    for _ in range(2):
        busy.loop()
    trees = busy.git("for-each-ref", "--format=%(refname)", "refs/mam").split()
    assert busy.git("grep", "hunter2", *trees, check=False) == ""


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
