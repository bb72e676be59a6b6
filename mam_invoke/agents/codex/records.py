"""Codex keeps a rollout file for each conversation, with running totals of its tokens."""

import contextlib
from pathlib import Path

from mam_invoke.agents.records import UNREADABLE, CliRecords, Count, entries
from mam_invoke.journal.usage import Usage

_LATEST = 10  # of the conversations on this machine, ours has just been written to


class CodexRecords(CliRecords):
    def count(self, turn: str) -> Count:
        with contextlib.suppress(*UNREADABLE):
            rollouts = self.folder("CODEX_HOME", ".codex").glob("sessions/*/*/*/rollout-*.jsonl")
            latest = sorted(rollouts, key=lambda path: path.stat().st_mtime, reverse=True)
            for rollout in latest[:_LATEST]:
                if count := _count(rollout, f"mam-turn {turn} "):
                    return count
        return Count(None)


def _count(rollout: Path, mark: str) -> Count | None:
    """None when the turn was not typed in this conversation."""
    found = ours = False
    read = written = read_before = written_before = 0
    words = (mark.encode(), b'"token_count"', b'"task_complete"', b'"turn_aborted"', b"spawn_agent")
    for entry in entries(rollout, *words):
        event = entry["payload"]
        kind = event.get("type")
        if kind == "message" and event["role"] == "user":
            if any(part.get("text", "").startswith(mark) for part in event["content"]):
                found = ours = True
        elif kind in ("task_complete", "turn_aborted"):
            ours = False
        elif ours and kind == "function_call" and event["name"] == "spawn_agent":
            return Count(None)  # the tokens of a sub-agent are not in these totals
        elif kind == "token_count" and event["info"]:
            total = event["info"]["total_token_usage"]
            if ours:
                read += total["input_tokens"] - read_before
                written += total["output_tokens"] - written_before
            read_before, written_before = total["input_tokens"], total["output_tokens"]
    if not found:
        return None
    usage = Usage(read, written) if read > 0 and written >= 0 else None
    return Count(usage, final=not ours)
