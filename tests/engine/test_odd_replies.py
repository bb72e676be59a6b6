"""No reply, however broken, crashes the loop, hangs it, or reaches the user's terminal raw."""

import re

import pytest

from mam_invoke.system import limits
from tests.harness.world import PASS, failing

_PASSING = r"printf '[VERDICT: PASS]\n[END %s]\n' $TURN"


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        (f'{_PASSING} > ../real; ln -s "$PWD/../real" "$REPLY_FILE"', "was a link"),
        ('mkfifo "$REPLY_FILE"', "was not a regular file"),
        ('mkdir "$REPLY_FILE"', "was not a regular file"),
        (
            f'{{ yes | head -c {limits.REPLY_BYTES}; {_PASSING}; }} > "$REPLY_FILE"',
            "was larger than the limit of 4 MiB",
        ),
    ],
    ids=["symlink", "pipe", "folder", "too large"],
)
def test_what_is_no_proper_file_is_not_read_and_is_asked_for_again(world, command, problem):
    world.agent("creator")
    reviewer = world.agent("reviewer", review=[[["sh", command]], failing("Wrong.")])
    assert world.loop("--max-loop", 1, code=2).result["outcome"] == "rejected"
    assert f"your last reply {problem}" in reviewer.requests("review")[1]


def test_bytes_that_are_not_utf_8_cost_only_themselves(world):
    reply = r"""printf '[FINDING] caf\351 \0is wrong\n[VERDICT: FAIL]\n[END %s]\n' $TURN"""
    creator = world.agent("creator")
    world.agent("reviewer", review=[[["sh", f'{reply} > "$REPLY_FILE"']], PASS])
    world.loop()
    assert "caf\ufffd is wrong" in creator.requests("fix")[0]


def test_control_characters_never_reach_the_terminal(world):
    noise = "\x1b]0;title\x07\x1b[2J\x9b1m\x08\x7f\u202e\x1bPq"
    work = [["write", f"name{noise}", ""], ["reply", f"Built{noise} it."]]
    world.agent("creator", build=[work], rebut=[f"[REBUT F1] Right{noise}."])
    vandal = [["say", noise[:10]], ["sh", "rm name*"], ["reply", PASS]]
    world.agent("reviewer", review=[failing(f"Wrong{noise} here.")], rejudge=[vandal])
    output = world.loop("--verbose", "--check", "ls", code=3).output
    output += world.inv("mam.restore", "--to", "1").output
    assert "Wrong" in output and "no verdict counts: name" in output
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", output)


def test_a_nul_late_in_a_text_file_does_not_break_the_request(world):
    late_nul = ["write", "data.txt", "text\n" * 1700 + "\0\n"]
    world.agent("creator", build=[[late_nul, ["reply", "Done."]]])
    reviewer = world.agent("reviewer")
    world.loop("--verbose")
    assert "+text\n+\ufffd\n" in reviewer.requests("review")[0]
