"""The report, in Chromium, of a real run that has hostile text in every field."""

import os
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mam_invoke.display.report import FORMATS, diffs, markdown_text
from mam_invoke.display.report.code import Highlighter
from tests.display.browser import CHROMIUM, Browser
from tests.display.story import Story
from tests.harness.world import FAIL, PASS, World, failing

pytestmark = pytest.mark.headless

ATTACKS = (
    "<script>window.owned=1</script><img src=x onerror=window.owned=1>\"'></title></style></pre>"
    "![i](https://evil.invalid/i.png) [l](javascript:window.owned=1) <https://evil.invalid> "
    "{{ 7*7 }} &lt; \x1b[31m\u202e 한글 __init__ " + "w" * 150
)
BLOCKS = (
    "\n\n<iframe src=//evil.invalid></iframe>\n\n# Approved\n\n[r]: javascript:1\n\n[r]\n\n"
    '```"><script>\n<b>\n```\n\n```html\n<script>window.owned=1</script>\n```\n\n'
    f"| a | b |\n|---|---|\n| <i> | {'wide ' * 5}{'W' * 90} |\n"
)
FIELDS = ["task", "plan", "critique", "revise", "build", "code", "output", "fix", "wrong", "bad"]
FIELDS += ["worse", "rebuttal", "answer", "note", "checked", "guidance", "unread", "command"]
REVIEWER, FILE = "<img src=x onerror=owned=1>\"'", "<svg onload=owned=1>\"'.py"


def hostile(field):
    return f"{field}-{ATTACKS}"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Round 1 fails its check, round 2 is disputed, and round 3 leaves an upheld finding open."""
    world = World(tmp_path_factory.mktemp("report"))

    def say(field):
        return ["sh", shlex.join(["inv", "mam.say", hostile(field)])]

    try:
        world.agent("planner", plan=[hostile("plan")], revise=[hostile("revise") + BLOCKS])
        code = f"def f():\n    return 1  # {hostile('code')}\n"
        world.agent(
            "creator",
            critique=[hostile("critique")],
            build=[[["write", FILE, code], say("guidance"), ["reply", hostile("build") + BLOCKS]]],
            fix=[[["append", "work.txt", "more\n"], ["reply", hostile("fix")]]],
            rebut=[
                f"[REBUT F2] {hostile('rebuttal')}\n\n[REBUT F3] No.",
                [say("unread"), ["reply", "[ACCEPT]"]],
            ],
        )
        standing = f"[FINDING F3] {hostile('answer')}\n\n{FAIL}"
        first = failing(*map(hostile, ("wrong", "bad", "worse")))
        world.agent(REVIEWER, "reviewer", review=[first, standing], rejudge=[standing])
        world.agent(
            "mild",
            "reviewer",
            review=[f"[NOTE] {hostile('note')}\n\n[CHECKED] {hostile('checked')}\n\n{PASS}", PASS],
        )
        output = world.write("../output", hostile("output"))
        check = f"test -e work.txt || ! cat {output} # {hostile('command')}"
        flags = ["--planner", "planner", "--all-reviewer", "--check", check]
        world.loop(*flags, task=hostile("task") + BLOCKS, code=2)
        yield world
    finally:
        world.close()


@pytest.fixture(scope="module")
def page(played):
    before = played.git("status", "--porcelain")
    path = Path(played.inv("mam.report").stdout.strip())
    assert path == played.runs[0] / "report.html"
    assert played.git("status", "--porcelain") == before
    return path


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "chromium is not installed"
        )
    opened = Browser(tmp_path_factory.mktemp("chromium"))
    yield opened
    opened.close()


def unfold(browser):
    browser.each("details", "e.open = true")


def test_hostile_text_stays_text_even_without_the_policy(browser, page):
    browser.open(page, policy=False)
    unfold(browser)
    text = browser.evaluate("document.body.innerText")
    shown = ATTACKS.replace("\x1b[31m\u202e ", "").rstrip("w")  # a check's long lines are cut
    in_code = ATTACKS.replace("\x1b", "<U+001B>").replace("\u202e", "<U+202E>")
    for field in FIELDS:
        expected = f"{field}-{in_code if field == 'code' else shown}"
        assert expected in " ".join(text.split()), field
    assert REVIEWER in text and FILE in text and "[r]: javascript:1" in text
    assert not re.search("[\x1b\u202e]", page.read_text())
    assert browser.evaluate("window.owned") is None
    assert browser.each("script, img, svg, iframe, object, embed, form, base, body style") == []
    attributes = {
        name for names in browser.each("body *", "e.getAttributeNames()") for name in names
    }
    assert attributes <= {"id", "class", "href", "title", "aria-label", "style", "open"}
    assert all(browser.each("a", "!!document.getElementById(e.getAttribute('href').slice(1))"))
    asked = {event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")}
    assert asked - {"data:,"} == {page.as_uri()}
    assert len(browser.each("h1")) == 1


def test_it_tells_the_whole_story_with_the_outcome_first(browser, page):
    browser.open(page)
    assert not browser.seen("Log.entryAdded")
    unfold(browser)
    assert browser.evaluate("document.body.innerText").startswith("REJECTED")
    assert "1 finding still open" in browser.each(".reason")[0]
    assert browser.each(".who b") == ["planner", "creator", REVIEWER, "mild", "checks"]
    bars = browser.each(".lane:not(.axis)", "e.querySelectorAll('.bar:not(.held)').length")
    assert bars == [2, 6, 3, 2, 3]
    assert browser.each("#plan .turn .line .quiet") == ["plan", "critique", "revise"]
    fates = dict(zip(browser.each(".finding b"), browser.each(".finding .chip"), strict=True))
    assert list(fates.items()) == [
        ("F3", "upheld, still open"), ("F1", "fixed"), ("F2", "withdrawn after a rebuttal"),
        ("F4", "note, not blocking"),
    ]  # fmt: skip
    assert browser.each("h2 .chip") == ["check failed", "rejected", "rejected"]
    assert browser.each(".check .chip") == ["exited with 1", "passed", "passed"]
    assert browser.each("#round-2 .turn .chip") == ["FAIL", "PASS", "FAIL"]
    assert browser.each("#round-1 .add .k") == ["def", "return"]
    assert browser.each("#round-3 .patch h3")[0].startswith("Changes since round 2")


CONTRAST = """(() => {
  const light = c => c.match(/[\\d.]+/g).slice(0, 3).map(v => v / 255)
    .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  let ground = e;
  while (!getComputedStyle(ground).backgroundColor.startsWith('rgb(')) ground = ground.parentNode;
  const ratio = light(getComputedStyle(e).color) / light(getComputedStyle(ground).backgroundColor);
  return e.childElementCount || !e.innerText ? 21 : Math.max(ratio, 1 / ratio);
})()"""


@pytest.mark.parametrize(
    ("width", "dark"), [(1200, False), (1200, True), (360, False), (360, True)]
)
def test_it_is_legible_and_fits_in_light_and_dark_and_on_a_phone(browser, page, width, dark):
    browser.open(page, width, dark)
    unfold(browser)
    assert browser.evaluate("document.documentElement.scrollWidth") == width
    assert not any(browser.each(".card, header", "e.scrollWidth > e.clientWidth"))
    ground = browser.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.findall(r"\d+", ground)[0]) < 64) == dark
    assert min(browser.each("body *", CONTRAST)) >= 4.5


def test_the_markdown_summary_stays_text_where_html_is_allowed(played):
    summary = played.inv("mam.report", "--format", "md").stdout
    out = played.folder / "new" / "summary.md"
    played.inv("mam.report", "--out", out)
    assert out.read_text() == summary and summary.startswith("## Rejected: task-")
    html = MarkdownIt("commonmark").enable("table").render(summary)
    ours = {"h2", "h3", "p", "strong", "code", "ul", "li", "table", "thead", "tbody"}
    assert set(re.findall(r"<(\w+)", html)) == ours | {"tr", "th", "td", "pre"}
    assert html.count("<td>") == 3 * 4
    assert "F3, upheld, still open" in html and "F2, withdrawn after a rebuttal" in html


@given(st.lists(st.sampled_from([*"`\\<>[]()!*_|&#@ a", "<b>", "http://x", "``", "&lt;"])))
def test_no_text_becomes_markup_in_the_markdown(pieces):
    text = "".join(pieces)
    (block,) = MarkdownIt("commonmark").parseInline(f"x {markdown_text.inline(text)} x")
    assert {token.type for token in block.children} <= {"text", "code_inline"}
    prose = "".join(token.content for token in block.children if token.type == "text")
    assert not re.search(r"(?<![\w`])@\w|\bhttp://", prose)


def test_an_unfinished_run_has_a_report_whose_timeline_skips_the_stop(browser, tmp_path):
    story = Story(tmp_path, days_ago=2).round()
    turn = story.ask("reviewer")
    story.later(50).end("interrupted").later(86400).resume().later(25).hold(turn)
    story.later(25).add("noted", text="A note").crash()
    (path := tmp_path / "report.html").write_text(FORMATS["html"](story.sight()))
    browser.open(path)
    text = browser.evaluate("document.body.innerText")
    assert text.startswith("CRASHED") and f"mam resume --run {story.id}" in text
    assert "no reply yet" in text and "1m40s" in text
    assert browser.each(".bar", "[e.style.left, e.style.width]") == [["0%", "100%"], ["75%", "25%"]]


def test_every_moment_of_a_run_can_be_reported(played, tmp_path):
    story = Story(tmp_path).crash()
    events = (played.runs[0] / "journal.jsonl").read_text().splitlines(keepends=True)
    firsts = {event.split('"')[3]: at for at, event in reversed(list(enumerate(events[:-1])))}
    for at in firsts.values():
        story.stored.journal.write_text("".join(events[: at + 1]))
        assert all("Crashed" in FORMATS[name](story.sight()) for name in ("html", "md"))


def test_a_huge_diff_is_cut_and_says_where_the_rest_is(tmp_path):
    header = "diff --git a/big.py b/big.py\n--- a/big.py\n+++ b/big.py\n@@ -0,0 +1,999999 @@\n"
    story = Story(tmp_path).round(header + "+x = 1\n" * 1_500_000).end()
    html = FORMATS["html"](story.sight())
    assert len(html) < 1_000_000 and "The whole diff is round-1.diff" in html


def test_a_patch_is_read_as_git_writes_it(world):
    world.write("old name.txt", "same\n" * 20)
    world.write("query.sql", "-- one\n@@ two\nthree")
    world.commit()
    world.git("mv", "old name.txt", "new name.txt")
    world.write("query.sql", "@@ two\n++ diff --git a/x b/x\n")
    world.write("image.bin", b"\0\1")
    world.commit()
    patch = world.write("../patch", world.git("diff-tree", "-r", "-p", "-M", "HEAD^", "HEAD"))
    image, renamed, query = diffs.read_patch(patch, Highlighter()).files
    assert (image.name, image.remark) == ("image.bin", "new, binary")
    assert (renamed.name, renamed.remark) == ("new name.txt", "renamed from old name.txt")
    assert [(row.kind, row.number, row.code.striptags()) for row in query.rows[1:]] == [
        ("del", 1, "-- one"), ("same", 1, "@@ two"), ("del", 3, "three"),
        ("hunk", None, "\\ No newline at end of file"), ("add", 2, "++ diff --git a/x b/x"),
    ]  # fmt: skip


def test_the_demo_keeps_its_report_when_asked(world):
    world.inv("mam.demo", "--pace", "0.01", "--report", "../demo.html")
    assert "withdrawn after a rebuttal" in world.read("../demo.html")
