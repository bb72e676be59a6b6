"""Places, ids, [NOTE], [BLOCKED] and [COMMIT]."""

import pytest

from mam_invoke.protocol.reviews import read_review
from mam_invoke.protocol.tags import (
    read_blocked,
    read_commit_message,
    read_rebuttals,
    without_commit_message,
)


@pytest.mark.parametrize(
    ("reply", "ids", "path", "line"),
    [
        ("[FINDING src/a.py:12] x", (), "src/a.py", 12),
        ("**[Finding F2 `./src/a.py:12-14`]** x", ("F2",), "src/a.py", 12),
        ("[FINDING F2, F3: src/a.py#L12] x", ("F2", "F3"), "src/a.py", 12),
        ("[FINDING src/a.py:12 F2] x", ("F2",), "src/a.py", 12),
        ("[FINDING src/f1.py:3] x", (), "src/f1.py", 3),
        ("[FINDING f1.py:3] x", (), "f1.py", 3),
        ("[FINDING F1/main.c:3] x", (), "F1/main.c", 3),
        ("[FINDING 2024/notes.md:3] x", (), "2024/notes.md", 3),
        ("[FINDING app/[id]/[[...all]].tsx:7] x", (), "app/[id]/[[...all]].tsx", 7),
        ("[FINDING docs/사용 안내.md, line 4] x", (), "docs/사용 안내.md", 4),
        ("【FINDING Makefile:4】x", (), "Makefile", 4),
        ("[FINDING P1 a.py] x", (), "a.py", None),
        ("[FINDING] src/a.py:12: x", (), "src/a.py", 12),
        ("[FINDING] **`a.py`, line 9** x", (), "a.py", 9),
        ("[FINDING] `json.loads` raises", (), None, None),
        ("[FINDING] http://example.com:8080 is down", (), None, None),
        ("[FINDING] 12:30 is parsed wrongly", (), None, None),
    ],
)
def test_a_finding_has_its_ids_and_its_place(reply, ids, path, line):
    [found] = read_review(reply).findings
    assert (found.ids, found.path, found.line) == (ids, path, line)


def test_a_note_ends_the_finding_above_it_and_words_in_a_tag_are_kept():
    reply = "[FINDING high] Wrong.\n\n- [note a.py:2] A name.\n[Note: no tests were run]"
    assert [found.text for found in read_review(reply).findings] == ["high: Wrong."]
    notes = [(note.text, note.line) for note in read_review(reply).notes]
    assert notes == [("A name.", 2), ("no tests were run", None)]


@pytest.mark.parametrize(
    ("label", "ids"),
    [("F1, see line 2", "F1"), ("F1 a.py:2", "F1"), ("1 and 3", "F1 F3"), ("F1-F3", "F1 F2 F3"),
     ("F1, 2 tests show it", "F1"), ("F1/F2", "F1 F2"), ("F1, unlike F2", "F1"), ("line 2", ""),
     ("F1: 2", "F1"), ("F1 (2)", "F1"), ("F1 (see f2.py:3)", "F1")],
)  # fmt: skip
def test_only_ids_are_disputed(label, ids):
    assert list(read_rebuttals(f"[REBUT {label}] No.\n[ACCEPT F2]")) == ids.split()


@pytest.mark.parametrize(
    ("reply", "question"),
    [
        ("I looked.\n\n[BLOCKED] Which value?\n\nIt is nowhere.", "Which value?\n\nIt is nowhere."),
        ("**[Blocked] Which value?**\n[VERDICT: PASS]", "Which value?"),
        ("## [BLOCKED]\n\nThe key.", "The key."),
        ("[BLOCKED: the key]", "the key"),
        ("I need the key.\n[BLOCKED]", "I need the key."),
        ("[BLOCKED] None of the keys work.", "None of the keys work."),
        ("[BLOCKED] now I need the key\n[VERDICT: PASS]", "now I need the key"),
        ("[BLOCKED] Nothing. But the key.", "Nothing. But the key."),
        ("[BLOCKED] No API key is set.", "No API key is set."),
        ("[BLOCKED] is it 3 or 4?", "is it 3 or 4?"),
        ("[BLOCKED] 값이 없습니다.", "값이 없습니다."),
    ],
)
def test_a_question_for_the_user(reply, question):
    assert read_blocked(reply) == question


@pytest.mark.parametrize(
    "reply",
    ["[BLOCKED] none", "[BLOCKED]: N/A", "[BLOCKED] Nothing.", "[BLOCKED] -",
     "[BLOCKED] (none)\n\nMore.",
     "> [BLOCKED] x", "```\n[BLOCKED] x\n```", "I was not [BLOCKED] at all.",
     "[BLOCKED_USERS] is read."],
)  # fmt: skip
def test_what_is_no_question(reply):
    assert read_blocked(reply) is None


def test_a_copy_of_the_task_is_no_question():
    task = "[BLOCKED] tickets show in red"
    assert read_blocked(f"The task:\n{task}\n\nDone.", task) is None
    assert read_blocked(f"{task}\n\n[BLOCKED] Which red?", task) == "Which red?"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[COMMIT] #12 Fix it\nWhy.\n\n[NOTE] kept", "#12 Fix it\n\nWhy.\n\n[NOTE] kept"),
        ("**[COMMIT] feat: add `x`**", "feat: add `x`"),
        ("[COMMIT] :bug: Fix it", ":bug: Fix it"),
        ("[Commit message]: `fix: it`", "fix: it"),
        ("## [COMMIT]\n\n```text\nFix it\n\nWhy.\n```\nThanks!", "Fix it\n\nWhy."),
        ("[COMMIT] Old\n\nOld body\n\n[COMMIT] New", "New"),
        ("[COMMIT] none", None),
    ],
)
def test_a_commit_message(text, message):
    assert read_commit_message(f"Done.\n\n{text}") == message
    assert without_commit_message(f"Done.\n\n{text}") == "Done."


@pytest.mark.parametrize("reply", ["> [COMMIT] x", "[commit 1a2b3c4] broke it", "No commit."])
def test_what_is_no_commit_message(reply):
    assert (read_commit_message(reply), without_commit_message(reply)) == (None, reply)
