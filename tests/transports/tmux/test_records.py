"""A turn's tokens, from the transcripts that Claude Code and Codex write."""

import json
from types import SimpleNamespace

import pytest

from mam_invoke.agents.claude.records import ClaudeRecords
from mam_invoke.agents.codex.records import CodexRecords
from mam_invoke.journal.usage import Usage

LINE = "mam-turn abc - read /p/request.md and follow it"


@pytest.fixture
def process(tmp_path):
    folders = {"CLAUDE_CONFIG_DIR": str(tmp_path), "CODEX_HOME": str(tmp_path)}
    return SimpleNamespace(pid=7, started="100", environment=folders)


def write(path, *entries, tail=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries) + tail)


def typed(content):
    return {"type": "user", "message": {"content": content}}


def answer(name, at, stop="end_turn", output=1):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 100, "output_tokens": output}
    message = {"id": name, "usage": usage, "stop_reason": stop}
    return {"type": "assistant", "timestamp": f"T{at}", "message": message}


def test_claude_counts_each_answer_of_the_turn_once(tmp_path, process):
    write(tmp_path / "sessions/7.json", {"sessionId": "s"})
    result = typed([{"type": "tool_result", "content": "text"}])
    turn = [typed(LINE), answer("a", 2, None), answer("a", 3, "tool_use", 5), result]
    write(tmp_path / "projects/p/s.jsonl", typed("mine"), answer("x", 1), *turn, tail='{"ty')
    assert ClaudeRecords(process).count("abc") == (Usage(110, 5), False)

    users_own = [typed("mine again"), answer("y", 8)]
    write(tmp_path / "projects/p/s.jsonl", *turn, answer("b", 6), *users_own)
    write(tmp_path / "projects/p/s/subagents/1.jsonl", answer("old", 1), answer("helper", 4))
    assert ClaudeRecords(process).count("abc") == (Usage(330, 7), True)


def said(text):
    return {"payload": {"type": "message", "role": "user", "content": [{"text": text}]}}


def total(read, written):
    counts = {"input_tokens": read, "output_tokens": written}
    return {"payload": {"type": "token_count", "info": {"total_token_usage": counts}}}


def test_codex_counts_what_its_totals_grew_by(tmp_path, process):
    end = {"payload": {"type": "task_complete"}}
    first = [said(LINE), total(70, 6), total(70, 6), end]
    reminded = [said(LINE), total(130, 10), end]
    day = tmp_path / "sessions/2026/01/01"
    write(day / "rollout-a.jsonl", total(50, 5), *first, said("mine"), total(100, 8), *reminded)
    write(day / "rollout-b.jsonl", said(f"what is {LINE}?"), total(9, 9))
    assert CodexRecords(process).count("abc") == (Usage(50, 3), True)


@pytest.mark.parametrize("records", [ClaudeRecords, CodexRecords])
@pytest.mark.parametrize("entry", [LINE, {"line": LINE}, {"type": "user", "payload": [LINE]}])
def test_a_format_that_has_changed_gives_no_count(tmp_path, process, records, entry):
    write(tmp_path / "sessions/7.json", {"sessionId": "s"})
    write(tmp_path / "projects/p/s.jsonl", entry)
    write(tmp_path / "sessions/2026/01/01/rollout-a.jsonl", entry)
    assert records(process).count("abc").usage is None
