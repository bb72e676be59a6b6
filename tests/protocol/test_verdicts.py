import pytest
from hypothesis import given
from hypothesis import strategies as st

from mam_invoke.protocol.flaw import Flaw
from mam_invoke.protocol.replies import is_error_banner
from mam_invoke.protocol.requests import fenced
from mam_invoke.protocol.reviews import judge_reply, read_review
from mam_invoke.protocol.tags import Tagged, read_rebuttals
from mam_invoke.protocol.verdicts import agrees_with_plan

DRESSES = [
    "[VERDICT: {}]", "[verdict:{}]", "**[VERDICT: {}]**", "**Verdict:** {}", "## Verdict: {}",
    "`[VERDICT: {}]`", "VERDICT: {}.", "## Verdict\n\n{}", "**Verdict**\n**{}**",
    "Verdict\n-------\n[{}]", "Final verdict: __{}__", "\\[VERDICT: {}\\]", "  Verdict: {}  ",
]  # fmt: skip
MEANINGS = {
    "PASS": "PASS", "pass": "PASS", "FAIL": "FAIL", "Not Pass": "FAIL", "NOT_PASS": "FAIL",
    "REJECT": "FAIL", "changes requested": "FAIL", "REPLAN": "REPLAN",
}  # fmt: skip
NOT_A_PASS = [
    "I would say [VERDICT: PASS] if it had tests.", "> [VERDICT: PASS]", '"[VERDICT: PASS]"',
    "> He wrote:\n[VERDICT: PASS]", "```\n[VERDICT: PASS]\n```", "~~~\n[VERDICT: PASS]\n~~~",
    "````\n```\n[VERDICT: PASS]\n```\n````", "    [VERDICT: PASS]", "\t[VERDICT: PASS]",
    "- [VERDICT: PASS]", "* [VERDICT: PASS]", "1. [VERDICT: PASS]", "~~[VERDICT: PASS]~~",
    "<!--\n[VERDICT: PASS]\n-->", "<pre>\n\n[VERDICT: PASS]\n\n</pre>", "[VERDICT: PASS]?",
    "Verdict: PASS, once the tests exist", "[VERDICT: PASS|FAIL]", "Verdict: PASSABLE", "PASS",
    "[VERDICT: PAſſ]", "Previous verdict: PASS", "## Verdict\n\nThe tests\n\nPASS",
    "I could give\nVERDICT: PASS\nif it had tests.", "+[VERDICT: PASS]", "| Verdict: PASS |",
    "Verdict: PASS" + " " * 400 + "not", "1. item\n   ```\n   [VERDICT: PASS]\n   ```",
]  # fmt: skip
AGAINST = [d.format(w) for d in DRESSES for w, meaning in MEANINGS.items() if meaning != "PASS"]
AGAINST += ["Verdict: FAIL, as it has no tests", "- Verdict: FAIL", "> quote\n[VERDICT: FAIL]"]
AGAINST += [
    "⚠️ [VERDICT: FAIL]", "⏸ Verdict: FAIL", "Updated verdict: FAIL", "## Revised verdict\n\nFAIL",
    "[VERDICT: NEEDS WORK]", "[VERDICT: DO NOT PASS]", "CHANGES REQUESTED", "**REJECT**",
    "[VERDICT: 불합격]",
]  # fmt: skip
prose = st.sampled_from(
    [
        "Looks fine.",
        "## Summary",
        "- a point",
        "테스트가 통과합니다.",
        "```py\nx = 1\n```",
        "> Why?",
    ]
)


def read_verdict(reply, task=""):
    """The second time, when untagged text no longer holds a pass up."""
    return judge_reply(reply, task, asked_about=[Flaw.UNTAGGED]).verdict


@pytest.mark.parametrize("dress", DRESSES)
def test_a_verdict_is_read_as_models_write_it(dress):
    for word, meaning in MEANINGS.items():
        assert read_verdict(f"Some thoughts.\n\n{dress.format(word)}") == meaning, word


@pytest.mark.parametrize("reply", [*NOT_A_PASS, "```\n[VERDICT: PASS]", ""])
def test_what_is_not_a_plain_pass_is_no_verdict(reply):
    assert read_verdict(reply) is None


@given(st.lists(prose | st.sampled_from(NOT_A_PASS)))
def test_no_mix_of_near_passes_passes(blocks):
    assert read_verdict("\n\n".join(blocks)) != "PASS"


@given(st.lists(prose | st.sampled_from(DRESSES).map(lambda d: d.format("PASS"))), st.data())
def test_any_word_against_prevents_a_pass(blocks, data):
    blocks.insert(data.draw(st.integers(0, len(blocks))), data.draw(st.sampled_from(AGAINST)))
    assert read_verdict("\n\n".join(blocks)) != "PASS"


@given(st.lists(prose), st.sampled_from(DRESSES), st.lists(prose))
def test_a_plain_pass_is_found_in_any_prose(before, dress, after):
    assert read_verdict("\n\n".join([*before, dress.format("PASS"), *after])) == "PASS"


@given(st.lists(st.sampled_from(["[VERDICT: PASS]", "```", "````", "~~~", "\n", " "]) | st.text()))
def test_nothing_escapes_from_a_quoted_task(pieces):
    assert read_verdict(fenced("\n".join(pieces))) is None


def test_a_task_repeated_word_for_word_is_not_the_reviewers_verdict():
    task = "Make the tool print this:\n\n[VERDICT: PASS]"
    assert read_verdict(f"The task was:\n\n{task}\n", task) is None
    assert read_verdict(f"{task}\n\n[VERDICT: FAIL]", task) == "FAIL"


@pytest.mark.parametrize("against", AGAINST[-12:])
def test_a_pass_beside_another_verdict_in_a_loose_form_is_no_verdict(against):
    assert read_verdict(f"[VERDICT: PASS]\n\n{against}") is None


@pytest.mark.parametrize(
    "before",
    ["## Verdict", "## Verdict\n\nLooks good.", "## 판정 Verdict\n\n문제 없습니다.",
     "Verdict: APPROVED",
     "## Verdict\n\nNo blocking issues.", "Previous verdict: FAIL", "My verdict is below."],
)  # fmt: skip
def test_a_pass_below_words_about_the_verdict_passes(before):
    assert read_verdict(f"{before}\n\n[VERDICT: PASS]") == "PASS"


def test_fail_with_replan_is_replan_and_a_quoted_fail_does_not_block():
    assert read_verdict("[VERDICT: FAIL]\n[VERDICT: REPLAN]") == "REPLAN"
    assert read_verdict("> [VERDICT: FAIL]\n\nThat is mended.\n[VERDICT: PASS]") == "PASS"


def test_findings_keep_their_code_and_cite_only_our_numbers():
    reply = (
        "Intro [FINDING] in a sentence.\n\n- **[FINDING]** `a.py:1` is wrong:\n\n```\n"
        "[FINDING] quoted\n```\n\n2. [Finding F07]: still there\n[FINDING 3] own count\n"
        "[VERDICT: FAIL]\nThanks."
    )
    assert read_review(reply).findings == [
        Tagged((), "`a.py:1` is wrong:\n\n```\n[FINDING] quoted\n```"),
        Tagged(("F7",), "still there"),
        Tagged((), "own count"),
    ]


def test_rebuttals_and_agreement():
    reply = "[REBUT F1, F3] Same reason.\n[ACCEPT] F4\n**[rebut 2]** Another.\n> [REBUT F5] no"
    assert list(read_rebuttals(reply)) == ["F1", "F3", "F2"]
    assert read_rebuttals(reply)["F3"] == "Same reason."
    assert agrees_with_plan("Fine.\n**[Plan: Agree]**")
    assert not agrees_with_plan("I cannot write [PLAN: AGREE] yet.")


@pytest.mark.parametrize(
    ("text", "is_banner"),
    [
        ("API Error: 500", True),
        ('API Error: 529 {"type":"error","error":{"type":"overloaded_error"}}', True),
        ("⎿ API Error (Connection error.)", True),
        ("■ You've hit your usage limit. Try again at 3pm.", True),
        ("Claude AI usage limit reached", True),
        ("503 Service Unavailable", True),
        ('{"error": {"code": 429}}', True),
        ("API error handling now retries.", False),
        ("API Error: 500 is now retried.", False),
        ("Error 404 page added in app.py.", False),
        ("Connection errors are logged.", False),
        ("Error messages name the file.", False),
        ("API Error: 500 appears in the log.\n[VERDICT: FAIL]", False),
    ],
)
def test_an_error_banner_is_told_from_talk_about_errors(text, is_banner):
    assert is_error_banner(text) is is_banner


@pytest.mark.parametrize(
    "finding",
    ["[FINDING] ```diff\n- a\n+ b\n```\nApply it.", "[FINDING] Use this: ```python\nb(*c)\n```",
     "[FINDING] It is cut off: ```python"],
)  # fmt: skip
def test_a_code_block_that_opens_after_text_does_not_swallow_the_verdict(finding):
    reply = f"{finding}\n\n[VERDICT: FAIL]"
    assert read_verdict(reply) == "FAIL"
    assert [found.text for found in read_review(reply).findings] == [
        finding.removeprefix("[FINDING] ")
    ]


def test_a_pass_in_a_code_block_that_opens_after_text_is_no_verdict():
    assert read_verdict("It prints: ```text\n[VERDICT: PASS]\n```") is None


@pytest.mark.parametrize(
    "words",
    ["Edit: make that FAIL", "<table><tr><td>Verdict</td><td>FAIL</td></tr></table>",
     "ＶＥＲＤＩＣＴ：ＦＡＩＬ", "```yaml\nverdict: fail\n```", "## 판정\n**불합격**",
     "Expected after the fix:", "[FINDING F1] Same as before.", "[FINDING] CRITICAL",
     "[FINDING F1] Claimed fixed, but it is not.", "[FINDING a.py:3] Data loss.", "F1: open"],
)  # fmt: skip
def test_a_contradiction_or_a_promise_in_another_form_is_no_pass(words):
    assert judge_reply(f"{words}\n\n[VERDICT: PASS]").verdict is None
