"""Findings as SARIF, as quickfix lines, in a pull request and in the report's diff."""

import json
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mam_invoke.display.report import FORMATS, markdown_text
from tests.display.story import Story
from tests.harness.world import FAIL, World

CODE = "def f(a):\n\tif a < 1 and '```':  # @team <b>\n\n        return a | 2\n"
LONG = f"{'It divides by zero. ' * 50}\n\n````python\n{CODE}````\n\n- then test it\n- THE END"
TRAPS = 'See "b.py" line 9: and c.py:3:4: and f(7): too'
REVIEW = f"""[FINDING ./src/한 글.py:2] {LONG}

[FINDING calc.py:1] {TRAPS}

[FINDING] It has no tests.

[NOTE app.py:1] Not part of the change.

{FAIL}"""


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("exports"))
    try:
        world.headless_agent("reviewer", review=[REVIEW])
        world.write("src/한 글.py", "one\ntwo\nthree\n")
        world.write("src/calc.py", "x\n")
        world.inv("mam.review", "--reviewer", "reviewer", code=2)
        yield world
    finally:
        world.close()


def test_sarif(reviewed):
    log = reviewed.inv("mam.report", "--format", "sarif").result
    reviewed.inv("mam.report", "--out", "../findings.sarif")
    assert json.loads(reviewed.read("../findings.sarif")) == log
    (scan,) = log["runs"]
    assert (log["version"], scan["invocations"][0]["executionSuccessful"]) == ("2.1.0", True)
    places = [each["locations"][0]["physicalLocation"] for each in scan["results"]]
    assert [(p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in places] == [
        ("src/%ED%95%9C%20%EA%B8%80.py", 2), ("src/calc.py", 1), ("src/calc.py", 1), ("app.py", 1),
    ]  # fmt: skip
    assert [each["level"] for each in scan["results"]] == ["error", "error", "error", "note"]
    assert scan["results"][0]["message"]["text"] == LONG
    assert "named no file" in scan["results"][2]["message"]["text"]


@pytest.mark.parametrize("outcome", ["discarded", "failed", "interrupted"])
def test_the_sarif_of_a_run_that_broke_off_is_no_clean_review(tmp_path, outcome):
    story = Story(tmp_path).round().judge(verdicts={"reviewer": "PASS"}).end(outcome)
    (scan,) = json.loads(FORMATS["sarif"](story.sight()))["runs"]
    assert story.sight().state.last_judged and not scan["invocations"][0]["executionSuccessful"]


@pytest.mark.skipif(not shutil.which("vim"), reason="vim is not installed")
def test_vim_jumps_to_each_finding_from_a_subfolder(reviewed):
    folder = reviewed.repo / "src"
    reviewed.inv("mam.report", "--format", "quickfix", "--out", "../../errors", cwd=folder)
    entries = "map(getqflist(), {_, e -> bufname(e.bufnr) . ':' . e.lnum})"
    vim = ("vim", "-Nu", "NONE", "-i", "NONE", "-n", "-es", "-q", "../../errors")
    reviewed.sh(*vim, f"+call writefile({entries}, '../../seen')", "+qa!", cwd=folder)
    reply = f"../.mam/runs/{reviewed.runs[0].name}/001-review/reply.md"
    assert reviewed.read("../seen").splitlines() == [
        "한 글.py:2", "calc.py:1", f"{reply}:1", "../app.py:1",
    ]  # fmt: skip


def test_a_long_finding_with_code_is_whole_in_the_markdown(reviewed):
    text = reviewed.inv("mam.report", "--format", "md").stdout
    (fence,) = [token for token in MarkdownIt().parse(text) if token.type == "fence"]
    assert (fence.info, fence.content) == ("python", CODE)
    assert text.count("It divides by zero.") == 50 and "\n  - THE END\n" in text
    assert str(reviewed.folder) not in text


@pytest.mark.parametrize(
    "text",
    ["Fix:\n    if a:\n        b(*c)\nafter", "Fix: ```python\nif a:\n    b(*c)\n```\nafter"],
)
def test_code_with_no_fence_or_a_sloppy_one_keeps_its_indentation(text):
    tokens = MarkdownIt().parse(markdown_text.block(text))
    assert [token.content for token in tokens if token.content] == [
        "Fix:",
        "if a:\n    b(*c)\n",
        "after",
    ]


def test_code_between_double_backticks_does_not_turn_the_words_after_it_into_code():
    html = MarkdownIt().render(markdown_text.block("Use ``a ` b`` and `c`"))
    assert html == "<p>Use ``a ` b`` and <code>c</code></p>\n"


def test_the_page_has_each_finding_below_its_line(reviewed):
    page = reviewed.inv("mam.report", "--out", "-").stdout
    assert re.search(r'<b>2</b><code>two</code></div>\s*<aside [^>]*id="at-F1"', page)
    assert re.search(r'<b>1</b><code>x</code></div>\s*<aside [^>]*id="at-F2"', page)
    assert re.findall(r'href="#at-(\w+)"', page) == ["F1", "F2"]


PIECES = [*"`\\<>[]()!*_|&#@ a\t-+=:~", "\n", "\n\n", "<b>", "http://x", "```", "1. ", "    ", "- "]


@given(st.lists(st.sampled_from([*PIECES, "\n```suggestion\n"]), max_size=25))
def test_no_text_becomes_more_than_paragraphs_lists_and_code(pieces):
    written = markdown_text.block("".join(pieces))
    *tokens, _, after, _ = MarkdownIt("commonmark").enable("table").parse(f"{written}\n\nafter")
    assert (after.content, after.level) == ("after", 1)
    assert {token.tag for token in tokens} <= {"", "p", "ul", "ol", "li", "code"}
    assert not {"suggestion"} & {token.info for token in tokens}
    assert not {"html_block", "code_block"} & {token.type for token in tokens}
    children = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in children} <= {"text", "code_inline", "softbreak"}
    prose = " ".join(child.content for child in children if child.type == "text")
    assert not re.search(r"(?<![\w`])@\w|\bhttp://", prose)


def test_each_page_of_a_process_gets_its_own_colouring(tmp_path):
    code = ("# " + "x" * 400 + "\n") * 220
    story = Story(tmp_path, task=f"Do it\n\n```python\n{code}```\n").end()
    pages = [FORMATS["html"](story.sight()) for _ in range(5)]
    assert all('<i class="c">' in page for page in pages)
