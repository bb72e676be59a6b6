"""`claude -p`. Its tokens are those of the turn, and its cost is that of the whole conversation."""

import re

from mam_invoke.agents.headless import Call, Event, EventOutput, HeadlessMode, tool_use

_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_COST_SPANS_RESUMES = [2, 1, 277]  # earlier versions give the cost of the process


def arguments(call: Call) -> list[str]:
    # The line comes first, since a list of tools would swallow it.
    return ["-p", call.line, "--output-format", "stream-json", "--verbose", *call.options]


class ClaudeOutput(EventOutput):
    def __init__(self) -> None:
        super().__init__()
        self._counted: set[str] = set()  # each block of a message repeats its usage
        self._since_result = (0, 0)
        self._cost_is_total = True

    def read_event(self, event: Event) -> None:
        self.conversation = event.get("session_id") or self.conversation
        kind = event["type"]
        if kind == "assistant" and not event.get("error"):
            self._read_message(event)
        elif kind == "result":
            self._read_result(event)
        elif version := event.get("claude_code_version"):
            self._cost_is_total = list(map(int, re.findall(r"\d+", version))) >= _COST_SPANS_RESUMES
        elif event.get("subtype") == "api_retry":
            status = event.get("error_status")
            words = f"HTTP {status}" if status else "connection error"
            self.failed(f"{words} ({event.get('error')})", status)
        elif kind == "rate_limit_event" and event["rate_limit_info"]["status"] == "rejected":
            self.resets_at = float(event["rate_limit_info"]["resetsAt"])

    def _read_message(self, event: Event) -> None:
        message = event["message"]
        for block in message["content"]:
            if block["type"] == "tool_use":
                self.answered(tool_use(block["name"], block["input"]))
            else:
                self.answered(block.get("text") or "thinking")
        if message["id"] in self._counted:
            return
        self._counted.add(message["id"])
        read, written = tokens_of(message["usage"])
        self.add_tokens(read, written)
        if not event.get("parent_tool_use_id"):
            self._since_result = (self._since_result[0] + read, self._since_result[1] + written)

    def _read_result(self, event: Event) -> None:
        self.finished = True
        if event.get("is_error"):
            text = event.get("result") or " ".join(event.get("errors", [])) or "it gave no reason"
            self.failed(text, event.get("api_error_status"))
        else:
            self.error = ""
        if event.get("total_cost_usd"):
            figures = self.totals if self._cost_is_total else self.used
            figures["cost_usd"] = float(event["total_cost_usd"])
        # The result has the exact figures, but leaves sub-agents out and is missing after a kill.
        read, written = tokens_of(event["usage"])
        self.add_tokens(read - self._since_result[0], written - self._since_result[1])
        self._since_result = (0, 0)


def tokens_of(usage: Event) -> tuple[int, int]:
    """Those read, cached or not, and those written."""
    return sum(usage.get(key) or 0 for key in _INPUT), int(usage["output_tokens"])


MODE = HeadlessMode(
    arguments,
    ClaudeOutput,
    resume="--resume",
    install="npm install -g @anthropic-ai/claude-code",
    log_in="Run `claude` and type /login, or set ANTHROPIC_API_KEY.",
)
