"""`opencode run`. Each step reports its own tokens and cost."""

import time

from mam_invoke.agents.headless import Call, Event, EventOutput, HeadlessMode, tool_use


def arguments(call: Call) -> list[str]:
    return ["run", "--format", "json", "--dir", str(call.folder), *call.options, call.line]


class OpenCodeOutput(EventOutput):
    def read_event(self, event: Event) -> None:
        self.conversation = event.get("sessionID") or self.conversation
        kind = event["type"]
        if kind == "tool_use":
            self.answered(tool_use(event["part"]["tool"], event["part"]["state"]["input"]))
        elif kind == "text":
            self.answered(event["part"]["text"])
        elif kind == "step_finish":
            self._read_step(event["part"])
        elif kind == "error":
            details = event["error"].get("data", {})
            text = f"{event['error'].get('name', 'Error')}: {details.get('message', '')}"
            self.failed(text, details.get("statusCode"))
            delay = details.get("responseHeaders", {}).get("retry-after")
            if delay:
                self.resets_at = time.time() + float(delay)

    def _read_step(self, step: Event) -> None:
        self.finished = step.get("reason") == "stop"
        tokens = step["tokens"]
        cached = sum(tokens.get("cache", {}).values())
        self.add_tokens(tokens["input"] + cached, tokens["output"] + tokens.get("reasoning", 0))
        if step.get("cost"):  # 0 stands for a model whose price it does not know
            self.used["cost_usd"] = self.used.get("cost_usd", 0) + float(step["cost"])


MODE = HeadlessMode(
    arguments,
    OpenCodeOutput,
    resume="--session",
    install="npm install -g opencode-ai",
    log_in="Run `opencode auth login`.",
)
