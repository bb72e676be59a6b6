"""The manual against the product."""

import ast
import dataclasses
import re
from pathlib import Path

import pytest

import mam_invoke
from mam_invoke.config.table import FLAGS, flag_of
from mam_invoke.journal.result import EXIT_CODES
from tests.harness.world import PASS, failing

pytestmark = pytest.mark.fresh_python

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def recipe(heading):
    section = (ROOT / "docs/recipes.md").read_text().split(f"## {heading}\n")[1]
    return re.search(r"```\w+\n(.*?)```", section, re.DOTALL)[1]


@pytest.fixture
def team(world):
    world.agent("builder", "creator", build=[[["sh", "echo x > $TURN"], ["reply", "Done."]]])
    world.configure(creator="builder", reviewer="critic", max_loop=1)
    return lambda *reviews: world.agent("critic", "reviewer", review=list(reviews))


def test_lint_loop_release(world, team):
    team(failing("no"), PASS)
    world.write("tasks.py", recipe("Lint, then loop, then release"))
    world.inv("release", code=2)
    assert world.git("tag") == ""
    world.inv("release")
    assert world.git("log", "-1", "--format=%s", "next") == "Update the changelog"


def test_a_wrapper(world, team):
    critic = team(failing("no"), PASS)
    world.write("tasks.py", recipe("A wrapper with a fixed team"))
    world.inv("fix", "the flaky login test")
    assert "the flaky login test" in critic.requests("review")[1]


def test_using_the_result(world, team):
    team(failing("Add a test."), PASS)
    world.write("tasks.py", recipe("Using the result"))
    assert world.inv("attempt", "x", code=2).stdout.endswith("TODO(critic): Add a test.\n")
    assert "Approved in round 1: " in world.inv("attempt", "x").stdout


def test_the_pre_push_hook(world, team):
    team(failing("no"), PASS)
    world.write(".git/hooks/pre-push", recipe("A review before each push"), executable=True)
    world.git("init", "-q", "--bare", "../empty.git")
    assert "--no-verify" in world.inv("push", "../empty.git", "main", program="git", code=1).stderr
    world.git("clone", "-q", "--bare", ".", "../origin.git")
    world.git("remote", "add", "-f", "origin", "../origin.git")
    world.git("push", "origin", "main:nothing-new")
    world.write("app.py", "the bug\n")
    world.commit()
    world.write("app.py", "the fix\n")
    world.inv("push", "origin", "main", program="git", code=1)
    request = next(world.runs[-1].glob("*review/request.md")).read_text()
    assert "+the bug" in request and "the fix" not in request
    world.commit()
    world.git("switch", "-q", "--detach", "origin/main")
    world.inv("push", "origin", "main", ":nothing-new", program="git")
    assert len(world.runs) == 2
    assert world.git("rev-parse", "origin/main") == world.git("rev-parse", "main")


def test_the_reference_has_every_option_and_task():
    page = (ROOT / "docs/options.md").read_text()
    names = [flag_of(option.name) for option in FLAGS] + list(mam_invoke.ns.task_names)
    assert [name for name in names if f"`{name}" not in page] == []


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    titles = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_task_and_flag_in_a_page_exists(page):
    flags = {each.name: each.flag_names() for each in mam_invoke.ns.to_contexts()}
    text = page.read_text().replace("\\\n", " ")
    command = r"(?:\binv (?:--dry )?|`(?=mam\.\w+ -))(loop|mam\.\w+)([^`|#\n]*)"
    script = r"(?m)(?:^ *|[`/]|\$ )mam (?:--dry )?([a-z]+)([^`|#\n]*)"
    for name, rest in re.findall(command, text) + re.findall(script, text):
        task = name if name in flags else f"mam.{name}"
        used = set(re.findall(r"(?<![\w-])--[a-z-]+", re.sub('"[^"]*"', "", rest)))
        assert used <= {*flags[task], "--help", "--dry"}, task


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text().partition("## Manual")[2]
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in table] == []


def strings_of_the_product():
    for path in (ROOT / "mam_invoke").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield from (line.strip(" .") for line in node.value.splitlines())


def test_the_messages_that_troubleshooting_quotes_are_the_products():
    """With the product's strings taken out, only names and numbers may be left of a message."""
    page = (ROOT / "docs/troubleshooting.md").read_text()
    strings = sorted({each for each in strings_of_the_product() if " " in each}, key=len)[::-1]
    for message in "".join(re.findall(r"```text\n(.*?)```", page, re.DOTALL)).splitlines():
        rest = re.sub(r"\([^()]*\)", "()", message.lower())  # an agent's or a check's own words
        for each in strings:
            rest = rest.replace(each.lower(), "|")
        assert not re.search(r"(?<![\w./-])[a-z]+ [a-z]+ [a-z]+ ", rest), (message, rest)


def test_the_reference_has_every_flag_of_every_task_and_all_of_the_result():
    page = (ROOT / "docs/options.md").read_text()
    for task in mam_invoke.ns.to_contexts():
        (row,) = re.findall(rf"^\| [^|]*`{task.name}[` ].*", page, re.MULTILINE)
        own = [flag for flag in task.flags.values() if not (flag.option or flag.positional)]
        assert [flag for flag in own if f"`{flag_of(flag.name)}" not in row] == [], task.name
    names = [*EXIT_CODES, *(field.name for field in dataclasses.fields(mam_invoke.Result))]
    assert [name for name in names if f"`{name}`" not in page] == []
