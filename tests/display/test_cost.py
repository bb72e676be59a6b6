"""Turns, tokens and money by agent, with the unknown shown as unknown."""

import json
import re

import pytest

from mam_invoke.display import cost, queue_rows
from mam_invoke.display.board import board_lines
from mam_invoke.journal.usage import Usage
from tests.display.story import Story


@pytest.mark.parametrize(
    ("turns", "words"),
    [
        ([None], "1 turn, tokens unknown, cost unknown"),
        ([Usage(0, 0, 0.0)], "1 turn, 0 tokens (0 in, 0 out), $0.00"),
        ([Usage(1200, None, 0.004)], "1 turn, 1,200 tokens (1,200 in, unknown out), $0.0040"),
        (
            [Usage(1200, 300, 0.02), None],
            "2 turns, at least 1,500 tokens (1,200 in, 300 out), at least $0.02; 1 turn unknown",
        ),
    ],
)
def test_in_words(turns, words):
    assert cost.in_words(turns) == words


def test_a_queue_marks_a_sum_that_lacks_some_turns():
    whole, partial = [Usage(1, 1, 0.25)], [Usage(1, 1, 0.5), None]
    rows = [queue_rows.Row(1, "Task", "landed", usage=turns) for turns in (whole, partial)]
    table = "\n".join(each.plain for each in queue_rows.table_lines(rows, 60))
    assert re.findall(r"\$\S+", table) == ["$0.25", "$0.50+", "$0.75+"]


def test_every_view_has_it_by_agent(world):
    usage = json.dumps({"input_tokens": 1200, "output_tokens": 300, "cost_usd": 0.02})
    write = f"echo x > work.txt; echo '{usage}' > $(dirname $REPLY_FILE)/usage.json"
    world.headless_agent("creator", build=[[["sh", write], ["reply", "Done."]]])
    world.headless_agent("reviewer")
    assert "  Usage: 2 turns, at least 1,500 tokens" in world.loop().stderr
    shown = world.inv("mam.status").stdout
    assert "creator: 1 turn, 1,500 tokens (1,200 in, 300 out), $0.02\n" in shown
    assert "reviewer: 1 turn, tokens unknown, cost unknown\n" in shown
    assert re.search(r"Time: build \S+, review \S+", shown)
    stats = world.inv("mam.runs", "--stats").stdout
    page = re.sub(r"(<[^>]*>)+", " ", world.inv("mam.report", "--out", "-").stdout)
    for shown in (stats, page):
        assert re.search(r"creator +creator +1 +1,200 +300 +\$0\.02", shown)
        assert re.search(r"reviewer +reviewer +1 +unknown +unknown +unknown", shown)
    (run,) = world.inv("mam.runs", "--json").result
    assert [(each["agent"], each["cost_usd"]) for each in run["usage_by_agent"]] == [
        ("creator", 0.02), ("reviewer", None),
    ]  # fmt: skip
    assert world.inv("mam.runs", "--stats", "--json").result[0]["usage"]["unmeasured_turns"] == 1


def test_the_board_shows_what_a_headless_agent_does(tmp_path):
    story = Story(tmp_path).round()
    story.add("turn_activity", turn=story.ask("reviewer"), activity="Read \x1b[2Japp.py").crash()
    rows = [each.plain for each in board_lines(story.sight().state, tmp_path, story.now)]
    assert rows[-1].endswith("review: Read app.py")


@pytest.mark.parametrize("height", [9, 10])
def test_a_full_queue_board_says_how_many_items_it_leaves_out(height):
    rows = [queue_rows.Row(n, "Task", queue_rows.NEEDS_YOU, needs_user=True) for n in range(9)]
    lines = queue_rows.board_lines("todo.md", rows, 60, height)
    assert len(lines) <= height and lines[-1].plain.endswith(" more")
