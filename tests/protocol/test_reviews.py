"""What a review's tags cover, and what the loop makes of a pass."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mam_invoke.protocol.flaw import Flaw
from mam_invoke.protocol.reviews import judge_reply, read_review

PASS, FAIL = "[VERDICT: PASS]", "[VERDICT: FAIL]"
SPANISH = "Al guardar dos veces se borra el libro mayor; hay que corregirlo primero."
CODE = "```py\nx = 1\n\ny = 2\n```"


def outcome(reply, *asked_about):
    reading = judge_reply(reply, asked_about=asked_about)
    return reading.verdict or reading.flaw


@pytest.mark.parametrize(
    ("reply", "first", "second"),
    [
        (f"[CHECKED] All of it.\n\n[NOTE] Do not merge it on a Friday.\n{PASS}", "PASS", "PASS"),
        (f"{SPANISH}\n\n{PASS}", Flaw.UNTAGGED, "PASS"),
        (f"[FINDING app.py:1] An attacker could read invoices\n{PASS}", Flaw.FINDING, "FAIL"),
        (f"[FINDING] Nit: optional, and fixed already\n{PASS}", Flaw.FINDING, "FAIL"),
        (f"[FINDING] None of the tests run\n{PASS}", Flaw.FINDING, "FAIL"),
        (f"[CHECKED] It all.\n⚠️ [FINDING a.py:1]\n{PASS}", Flaw.FINDING, "FAIL"),
        (f"{SPANISH}\n\n[FINDING] x\n{PASS}", Flaw.FINDING, "FAIL"),
        ("[CHECKED] All of it.", Flaw.NO_VERDICT, Flaw.NO_VERDICT),
        (f"{PASS}\n{FAIL}", Flaw.NO_VERDICT, Flaw.NO_VERDICT),
        (f"[NOTE] x\nCorrection: {FAIL}\n{PASS}", Flaw.NO_VERDICT, Flaw.NO_VERDICT),
        (f"{SPANISH}\n{FAIL}", "FAIL", "FAIL"),
        (f"{SPANISH}\n[VERDICT: REPLAN]", "REPLAN", "REPLAN"),
    ],
)
def test_the_first_and_the_second_time(reply, first, second):
    assert outcome(reply) == first
    assert outcome(reply, first) == second
    assert outcome(reply, *set(Flaw) - {first}) == first, "another flaw used up this one's ask"


@pytest.mark.parametrize(
    "text",
    ["[CHECKED] I did not check the issue numbers.", "**[Checked]** 테스트를\n실행했습니다.",
     "[NOTE a.py:1] Two:\n\n- a\n  b\n\n  c\n\n1. d", f"[CHECKED] Ran:\n\n{CODE}\n\n- ok\n\n{CODE}",
     "[NOTE] Like:\n\n    x = 1", "- [NOTE] a\n  - b\n- [CHECKED] c", "[NOTE] a\n\n---\n\n[NOTE] b",
     f"[CHECKED] It prints:\n```\n[FINDING] x\n{FAIL}\n```", "LGTM!", "**Looks good.**", "",
     "[FINDING] None.", "[BLOCKED] none", "## Verdict"],
)  # fmt: skip
def test_a_pass_with_nothing_untagged_takes_one_turn(text):
    assert outcome(f"{text}\n\n{PASS}") == "PASS"


@pytest.mark.parametrize(
    ("before", "untagged"),
    [
        ("", "## Review"),
        ("", "LGTM, but it leaks."),
        ("", "👎"),
        ("", CODE),
        ("", "[ACCEPT] It leaks."),
        ("[NOTE] a\n\n", "It leaks:\n\n- on  error\n- on *exit*"),
        ("[CHECKED] a\n\n- b\n\n", "It leaks."),
        (f"[CHECKED] a\n{CODE}\n", "It leaks."),
        ("[CHECKED] a\n", "## Blockers\n- It leaks."),
        ("[CHECKED] a\n", "> It leaks."),
        ("[CHECKED] a\n\n", "| It | leaks |"),
        ("- [NOTE] a\n", "- It leaks."),
        ("[BLOCKED] none\n\n", "It leaks."),
        ("[FINDING] none\n\n", "It leaks."),
        (f"[NOTE] a\n{PASS}\n", "- It leaks."),
    ],
)
def test_all_other_text_is_untagged_and_kept_word_for_word(before, untagged):
    reply = f"{before}{untagged}\n\n{PASS}"
    assert (outcome(reply), read_review(reply).untagged) == (Flaw.UNTAGGED, untagged)


def test_only_a_note_is_a_note():
    review = read_review(f"[CHECKED a.py] Well done.\n\n[NOTE] A name.\n\n[NOTE] none\n{PASS}")
    assert [note.text for note in review.notes] == ["A name."]
    assert review.checked == ["a.py Well done."]


def test_a_finding_runs_to_the_next_tag_or_the_next_item_of_its_list():
    review = read_review(f"1. [FINDING] a\n   - b\n2. c\n\n[FINDING] d\n\nNit: e\n- f\n{FAIL}")
    assert [found.text for found in review.findings] == ["a\n   - b", "d\n\nNit: e\n- f"]
    assert review.untagged == "2. c"


words = st.text(st.characters(categories=["L", "N", "Zs"]), min_size=20).filter(str.strip)
tagged = st.sampled_from(["[NOTE] a", "[CHECKED] b\n- c", f"[NOTE] d\n\n{CODE}"])


@given(st.lists(tagged), words, st.lists(tagged))
def test_only_the_tag_counts_whatever_the_words(before, text, after):
    def with_tag(tag):
        return outcome("\n\n".join([*before, f"{tag}x{text}", *after, PASS]))

    assert with_tag("") is Flaw.UNTAGGED
    assert with_tag("[FINDING] ") is Flaw.FINDING
    assert with_tag("[NOTE] ") == with_tag("[CHECKED] ") == "PASS"


def test_a_megabyte_of_bullets_is_read_whole():
    bullets = "\n".join(f"- point {number} could be better" for number in range(35_000))
    assert read_review(f"{bullets}\n\n{PASS}").untagged == bullets
    assert outcome(f"[CHECKED] These:\n\n{bullets}\n\n{PASS}") == "PASS"


@pytest.mark.parametrize(
    ("text", "tests"),
    [
        ("[FINDING] A\n\n[TEST t/a.py] pytest t/a.py", [("t/a.py", "pytest t/a.py")]),
        ("[FINDING] A\n**[TEST: `t/a.py::b`]** `x t/a.py::b`", [("t/a.py", "x t/a.py::b")]),
        ("[FINDING] A\n[TEST t/a.py]\nx t/a.py\n[FINDING] B", [("t/a.py", "x t/a.py"), None]),
        ("[FINDING] A\n[FINDING] B\n[TEST b.py]\n\nWords.", [None, ("b.py", "")]),
        ("[FINDING] A\n[NOTE] B\n[TEST b.py]", [None]),
        ("[FINDING] A\n```\n[TEST a.py]\n```\n> [TEST a.py]\n[test results] x", [None]),
    ],
)
def test_a_test_belongs_to_the_finding_before_it(text, tests):
    assert [finding.test for finding in read_review(text).findings] == tests


def test_a_test_beside_a_pass_is_asked_about():
    assert judge_reply("[TEST a.py] It fails.\n\n[VERDICT: PASS]").flaw is Flaw.UNTAGGED


@pytest.mark.parametrize("tag", ["[FINDING a.py:1]", "[blocked]", "【FINDING】", "[**FINDING**]"])
@pytest.mark.parametrize(
    "start", ["[CHECKED] Read `a.py`. ", "[NOTE] One.\nAlso ", "[CHECKED] Ran:\n\n- the tests, "]
)
def test_a_blocking_tag_within_a_line_is_asked_about(start, tag):
    reply = f"{start}{tag} `save` loses data\n\n{PASS}"
    assert outcome(reply) == Flaw.UNTAGGED
    assert read_review(reply).untagged == f"{tag} `save` loses data"
    assert outcome(f"{start}`{tag}` and ``{tag}`` are parsed\n\n{PASS}") == "PASS"


@pytest.mark.parametrize("line", [f"{PASS} [FINDING a.py:1] x", f"[FINDING a.py:1] x {PASS}"])
def test_a_finding_on_the_line_of_a_pass_is_no_pass(line):
    assert outcome(line) != "PASS"
