"""Whole reviews: an objection stops a pass, and a sound pass costs no second turn."""

import re
from pathlib import Path

import pytest

from mam_invoke.protocol.languages import patterns_for
from mam_invoke.protocol.languages.base import Wording
from mam_invoke.protocol.remarks import remarks_of
from mam_invoke.protocol.verdicts import judge_reply

PASS = "[VERDICT: PASS]"


def reviews(label):
    found = []
    for path in sorted((Path(__file__).parent / "reviews").glob("*.txt")):
        for number, entry in enumerate(re.split(r"(?m)^=== ", path.read_text("utf-8"))):
            head, _, text = entry.partition("\n")
            if head in (label, f"{label} misread"):
                marks = [] if head == label else [pytest.mark.xfail(strict=True)]
                review = text.replace("PASS!", PASS)
                found.append(pytest.param(review, id=f"{path.stem}-{number}", marks=marks))
    return found


@pytest.mark.parametrize("review", reviews("objects"))
def test_an_objection_stops_a_pass(review):
    assert judge_reply(review).verdict is None


@pytest.mark.parametrize("review", reviews("sound"))
def test_a_sound_pass_passes_at_once(review):
    assert judge_reply(review) == ("PASS", "")


@pytest.mark.parametrize("review", reviews("praise"))
def test_praise_is_no_note(review):
    assert judge_reply(review) == ("PASS", "")
    assert remarks_of(review).all_untagged() == []


@pytest.mark.parametrize("review", reviews("reserved"))
def test_a_reservation_is_a_note(review):
    assert judge_reply(review) == ("PASS", "")
    assert remarks_of(review).all_untagged()


SURROUNDINGS = {
    "english": (
        "## Follow-up\n\n{}", "I read the diff and ran the tests.\n\n{}", "{} Thanks!",
        "{}\n\nThe tests pass and the code is clean.",
        "{} I confirmed this locally.", "{}\n\nNo other issues.", "{}\n\nF2 is fixed.",
        "{}\n\n[NOTE a.py:3] `x` could have a clearer name.",
    ),
    "korean": (
        "## 재검토\n\n{}", "변경 사항을 읽어 보았습니다.\n\n{}", "{} 감사합니다!",
        "{}\n\n코드는 깔끔합니다.", "{} 직접 확인했습니다.", "{}\n\n다른 문제는 없습니다.",
    ),
    "japanese": (
        "## 再レビュー\n\n{}", "差分を読みました。\n\n{}", "{}ありがとうございます！",
        "{}\n\nコードはきれいです。", "{}手元で確認しました。", "{}\n\n他に問題はありません。",
    ),
    "chinese": (
        "## 复审\n\n{}", "我读了这次改动。\n\n{}", "{}谢谢！", "{}\n\n代码很干净。",
        "{}我在本地验证过。", "{}\n\n其他没有问题。",
    ),
}  # fmt: skip


@pytest.mark.parametrize(
    ("language", "surrounding"),
    [(language, each) for language, all_ in SURROUNDINGS.items() for each in all_],
)
def test_a_title_thanks_or_praise_around_a_paragraph_changes_nothing(language, surrounding):
    changed, tried = [], 0
    for label, verdict in (("objects", None), ("sound", "PASS")):
        for review in reviews(label):
            paragraph = re.fullmatch(rf"(\w.*[.。])\s+{re.escape(PASS)}\s*", review.values[0])
            if paragraph and review.id.startswith(language) and not review.marks:
                tried += 1
                if judge_reply(f"{surrounding.format(paragraph[1])}\n\n{PASS}").verdict != verdict:
                    changed.append(paragraph[1])
    assert tried > 50
    assert changed == []


@pytest.mark.parametrize("script", ["a", "가", "あ", "的", "é"])
def test_no_field_of_a_language_matches_every_text(script):
    patterns = patterns_for(script)
    assert [field for field in Wording._fields if patterns[field].match("qqq")] == []
