from pathlib import Path

import pytest

from mam_invoke.queue import checklist
from mam_invoke.queue.checklist import Checklist
from mam_invoke.queue.context import task_for

PLAN = """\
---
description: "Uploads"
---

# Safer uploads

The code must stay ES5.

## Context

See upload.js.

## Steps

Each step stands alone.

### Task 1: Retry uploads

Files: upload.js

- [ ] add the retry
- [ ] write tests for it

**Checkpoint**: it retries.

### Task 2: Show progress

- [x] draw the bar
- Later
  - [ ] write tests for it
    - [ ] also on phones

## Notes

- [P] marks what may run side by side
"""


def parsed(text, by_heading=False):
    return Checklist(Path("plan.md"), text.encode(), by_heading)


@pytest.mark.parametrize(
    ("text", "tasks"),
    [
        ("- [ ] Drop the tables\nnamed tmp_*", ["Drop the tables named tmp_*"]),
        ("- [ ] a\n - [ ] b\n", ["a", "b"]),
        ("1) [ ] a\n   more\n\n   ```\n   - [ ] c\n   ```\n", ["a\n\nmore\n\n```\n- [ ] c\n```"]),
        ("> - [ ] a\n>   more\n> - [ ] b\n", ["a\n\nmore", "b"]),
        ("- [ ] a\n\nA new paragraph\n", ["a"]),
        ("-\t[ ]\ta\n\tmore\r- [ ] b", ["a\n\nmore", "b"]),
        ("-\u00a0[\u3000]\u00a0a\n", ["a"]),
        ("- [ ]\n  a\n", ["a"]),
        ("- - [ ] a\n", ["a"]),
        ("- [ ] a\n  ---\n", ["a\n\n---"]),
        ("<details>\n\n- [ ] a\n\n</details>\n", ["a"]),
        ("---\n- [ ] a\n---\n", ["a"]),
        ("- `[ ]` marks a step\n\n`- [ ]` is its form\n\n| a |\n|---|\n| `[ ]` |\n", []),
        ("- [link](x)\n- [1] a source\n\n````\n```\n- [ ] c\n```\n````\n<!-- - [ ] d -->\n", []),
    ],
)  # fmt: skip
def test_items_are_what_markdown_shows(text, tasks):
    found = parsed(text)
    assert [item.task for item in found.items] == tasks
    assert list(found.outline.strays()) == []


@pytest.mark.parametrize(
    "text",
    [
        "- [ ]* b",
        "- [ ]b",
        "-[ ] b",
        "- [] b",
        "- [  ] b",
        "[ ] b",
        "- [ ]",
        "- **[ ] b**",
        "- ［ ］ b",
        "☐ b",
        "- T002 [ ] b",
        "- [ ][P] b",
        "a. [ ] b",
        "### [ ] b",
        "    - [ ] b",
        "| done | what |\n|---|---|\n| [ ] | b |",
        "<details>\n- [ ] b",
        "```\n- [ ] b",
        "<!--\n- [ ] b",
    ],
)
def test_what_only_looks_like_a_box_is_noticed(text):
    found = parsed(f"- [x] a\n\nText\n\n{text}\n")
    assert [item.task for item in found.items] == ["a"]
    assert list(found.outline.strays()) == [4 + text.count("\n")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be", "utf-32"])
def test_a_tick_keeps_every_other_byte(tmp_path, encoding):
    text = "# 할\u00a0일\r\n> 1. [ ] a [ ] b\r\n>    - [ ] c\r* [ ] a [ ] b\n- [ ] \U0001f600"
    path = tmp_path / "todo.md"
    path.write_bytes(text.encode(encoding))
    found = checklist.load(path)
    first, _, last = found.items
    found.set_marks([*first.boxes, *last.boxes], "x")
    ticked = text.replace("1. [ ]", "1. [x]").replace("[ ] \U0001f600", "[x] \U0001f600")
    assert path.read_bytes() == ticked.encode(encoding)


def test_an_item_gets_the_preamble_and_its_headings_but_no_other_item():
    plan = parsed(PLAN)
    task = task_for(plan, plan.items[1], "docs/plan.md")
    parts = ["write tests for it\n", "docs/plan.md", "ES5", "See upload.js", "stands alone"]
    places = [task.index(part) for part in [*parts, "Task 1: Retry", "Files:", "Checkpoint"]]
    assert places[0] == 0 and places == sorted(places)
    assert not any(other in task for other in ("add the retry", "Task 2", "side by side"))
    task = task_for(plan, plan.items[3], "plan.md")
    assert all(part in task for part in ("ES5", "Task 2", "listed under: Later", "on phones"))
    assert "Task 1" not in task


@pytest.mark.parametrize("by_heading", [False, True])
def test_an_item_gets_the_headings_below_its_own_that_have_no_box(by_heading):
    text = (
        "# Plan\n- [ ] z\n## A\n- [ ] a\n### Details\nUse JWT.\n## B\n- [ ] b\n### How\nBy hand.\n"
    )
    plan = parsed(text, by_heading)
    first, second, _ = (task_for(plan, item, "plan.md") for item in plan.items)
    assert "Use JWT." in second and "By hand." not in second
    assert "Use JWT." not in first


def test_a_heading_is_one_item_and_all_its_boxes_get_ticked(tmp_path):
    path = tmp_path / "plan.md"
    path.write_text(PLAN)
    plan = checklist.load(path, by_heading=True)
    assert [item.title for item in plan.items] == ["Task 1: Retry uploads", "Task 2: Show progress"]
    task = task_for(plan, plan.items[0], "plan.md")
    assert task.count("- [ ] add the retry\n- [ ] write tests for it") == task.count("ES5") == 1
    plan.set_marks(plan.items[1].all_boxes, "x")
    assert path.read_text() == PLAN.replace("  - [ ]", "  - [x]")


def test_an_item_is_found_again_but_never_taken_for_its_twin():
    wanted = parsed(PLAN).items[1].identity
    assert parsed(PLAN.replace("Retry uploads", "Retry")).find(wanted).number == 2
    assert parsed(PLAN.replace("- [ ] add the retry\n", "")).find(wanted).number == 1
    assert parsed(PLAN.replace("retry\n- [ ] write tests for it", "retry")).find(wanted) is None
    twins = "# A\n- [ ] test it\n# B\n- [ ] test it\n"
    assert parsed("# B\n- [ ] test it\n").find(parsed(twins).items[0].identity) is None
