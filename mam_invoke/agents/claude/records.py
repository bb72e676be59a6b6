"""Claude Code keeps a status file for each process, and a transcript for each conversation."""

import contextlib
import itertools
import json
from functools import cached_property
from pathlib import Path
from typing import Any

from mam_invoke.agents.claude.headless import tokens_of
from mam_invoke.agents.records import UNREADABLE, CliRecords, CliStatus, Count, entries
from mam_invoke.agents.screen import Activity
from mam_invoke.journal.usage import Usage

_ACTIVITIES = {
    "idle": Activity.IDLE,
    "shell": Activity.IDLE,
    "busy": Activity.BUSY,
    "waiting": Activity.DIALOG,
}


class ClaudeRecords(CliRecords):
    def status(self) -> CliStatus | None:
        with contextlib.suppress(*UNREADABLE):
            facts = self._facts()
            detail = str(facts.get("waitingFor", ""))
            return CliStatus(_ACTIVITIES[facts["status"]], detail, facts["status"] == "shell")
        return None

    def count(self, turn: str) -> Count:
        with contextlib.suppress(*UNREADABLE):
            conversation = self._facts()["sessionId"]
            for transcript in self._home.glob(f"projects/*/{conversation}.jsonl"):
                return _count(transcript, f"mam-turn {turn} ")
            return Count(None, final=False)
        return Count(None)

    @cached_property
    def _home(self) -> Path:
        return self.folder("CLAUDE_CONFIG_DIR", ".claude")

    def _facts(self) -> Any:
        facts = json.loads((self._home / f"sessions/{self.process.pid}.json").read_bytes())
        # A killed Claude leaves its file behind. On Linux both starts are counted in ticks.
        theirs, ours = str(facts.get("procStart")), self.process.started
        if theirs.isdigit() and ours.isdigit() and theirs != ours:
            raise ValueError("the file of an earlier process with this pid")
        return facts


def _count(transcript: Path, mark: str) -> Count:
    answers, ours = [], False
    with transcript.open("rb") as file:
        for line in itertools.dropwhile(lambda line: mark.encode() not in line, file):
            if not line.endswith(b"\n"):
                break
            entry = json.loads(line)
            if prompt := _prompt(entry):
                ours = mark in prompt
            elif ours and entry.get("type") == "assistant":
                answers.append(entry)
    if not answers:
        return Count(None, final=False)
    final = answers[-1]["message"].get("stop_reason") not in (None, "tool_use")
    first, last = answers[0]["timestamp"], answers[-1]["timestamp"]
    for helper in transcript.with_suffix("").glob("subagents/**/*.jsonl"):
        answers += [
            entry
            for entry in entries(helper, b'"usage"')
            if entry.get("type") == "assistant" and first <= entry["timestamp"] <= last
        ]
    # Each block of an answer has an entry of its own, and the last one has the whole count.
    usages = {entry["message"]["id"]: entry["message"]["usage"] for entry in answers}
    read, written = zip(*map(tokens_of, usages.values()), strict=True)
    return Count(Usage(sum(read), sum(written)), final)


def _prompt(entry: Any) -> str:
    """What was typed. Tool results, summaries and notices are the user's entries too."""
    if entry.get("type") != "user" or entry.get("isMeta") or entry.get("isCompactSummary"):
        return ""
    content = entry["message"]["content"]
    if not isinstance(content, str):
        content = "".join(block.get("text", "") for block in content)
    return "" if content.startswith("<task-notification") else content
