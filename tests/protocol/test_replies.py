"""The end of a reply file, and error banners."""

import pytest

from mam_invoke.protocol import replies
from mam_invoke.protocol.reviews import judge_reply, read_review
from mam_invoke.protocol.tags import read_commit_message

PASS = "[VERDICT: PASS]"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(replies, "AT_REST", 0)

    def read(text):
        (tmp_path / "reply.md").write_text(text, "utf-8")
        reply = replies.ReplyFile(tmp_path / "reply.md", "a1")
        reply.refresh()
        return reply

    return read


@pytest.mark.parametrize(
    "form",
    ["{}\n[END a1]\n```", "{} [END a1]", "```markdown\n{}\n[END a1]\n```\n", "{}\n**[END a1]**.",
     "{}\r\n[END a1]\r\n---\r\n"],
)  # fmt: skip
def test_a_reply_is_complete_although_something_follows_its_end(read, form):
    reply = read(form.format(PASS))
    assert (reply.complete, reply.text) == (True, PASS)


def test_an_afterthought_counts_but_is_no_part_of_the_commit_message(read):
    text = read(f"{PASS}\n[END a1]\nWait: do not merge this.").text
    assert judge_reply(text).verdict is None
    assert read_review(text).untagged == "Wait: do not merge this."
    reply = read("[COMMIT] Fix it\n[END a1]\nP.S. I ran no tests.")
    assert "I ran no tests" in reply.text
    assert read_commit_message(reply.text) == "Fix it"


def test_talk_of_the_end_line_ends_nothing(read):
    assert not read("I will write `[END a1]` when I am done.\nFirst,").complete


@pytest.mark.parametrize(
    ("text", "is_refused"),
    [
        ("Internal server error on /login comes from a missing null check", False),
        ("Request timed out whenever the pool had no free worker.", False),
        ("Connection error: the client never reads the proxy setting.", False),
        ("503 Service Unavailable 원인은 헬스 체크입니다.", False),
        ("Rate limit exceeded appears once two workers share a key.", False),
        ("API Error: Connection error.", True),
        ("API Error: 500 Internal Server Error", True),
        ("500", False),
        ("Invalid API key · Please run /login", True),
        ("5-hour limit reached ∙ resets 3pm", True),
        ("Error: 429 Too Many Requests", True),
    ],
)
def test_an_answer_about_an_error_is_taken(read, text, is_refused):
    assert bool(read(f"{text}\n[END a1]").problem) is is_refused
