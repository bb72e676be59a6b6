"""An ordinary run prints its steps and its result, and what else it says is news."""

import re

from mam_invoke.commands import news
from mam_invoke.display.status import status_lines
from mam_invoke.git import repository
from tests.display.story import Story

SECOND_RUN = """\
Run ID (creator: creator; reviewers: reviewer)
Round 1 of 3
  creator: build ...
  creator: build done in TIME
  check: true ...
  check: passed in TIME
  reviewer: review ...
  reviewer: PASS in TIME
  merged into your files

APPROVED: Passed by reviewer in round 1, after 1 passing check.
  Files changed: a, b, c, d, e and 7 more
  Time: TIME
  Next: inv mam.report --run ID
"""


def test_a_second_run_prints_only_its_steps_and_its_result(world):
    builds = [
        [["sh", f"touch {names}"], ["reply", "Done."]] for names in ("x", " ".join("abcdefghijkl"))
    ]
    world.headless_agent("creator", build=builds)
    world.headless_agent("reviewer")
    assert "creator, as creator, may " in world.loop("--check", "true").stderr
    done = world.loop("--check", "true")
    shown = done.stderr.replace(done.result["run"], "ID")
    assert re.sub(r"\b(\d+m)?[\d.]+s\b", "TIME", shown) == SECOND_RUN


def test_what_has_changed_is_news_again(tmp_path):
    said = []
    for words in ("reads", "reads", "edits", "reads"):
        news.tell(repository.find(tmp_path), {"a": words, "b": "same"}, said.append)
    assert said == ["reads\nsame", "edits", "reads"]


def test_a_queue_does_not_warn_of_its_own_checklist_or_quote_it_in_titles(world):
    world.headless_agent("creator")
    world.write("TODO.md", "Our plans for the week.\n\n- [ ] Serve it\n")
    shown = world.inv("mam.queue", "TODO.md", "--creator", "creator", "--jobs", 2).output
    assert "[!]" not in shown
    assert "week" not in shown + world.inv("mam.status").stdout + world.inv("mam.runs").stdout


def test_a_stalled_run_offers_advice_before_overruling(tmp_path):
    story = Story(tmp_path).round().judge([("F1", "reviewer", "Wrong.", "open")]).end("stalled")
    *_, first, second = (each.plain for each in status_lines(story.sight()))
    assert first.startswith("  Next: to give advice") and second.startswith("  Or: to overrule")
