"""`codex exec`. Its tokens are those of the whole conversation, and it reports no cost."""

from mam_invoke.agents.headless import Call, Event, EventOutput, HeadlessMode


def arguments(call: Call) -> list[str]:
    return ["exec", "--json", "--skip-git-repo-check", *call.options, call.line]


class CodexOutput(EventOutput):
    def read_event(self, event: Event) -> None:
        kind = event["type"]
        if kind == "thread.started":
            self.conversation = event["thread_id"]
        elif kind.startswith("item.") and event["item"]["type"] != "error":  # that is a warning
            self.answered(_describe(event["item"]))
        elif kind == "error":  # it may go on to retry
            self.failed(event["message"])
        elif kind == "turn.failed":
            self.finished = True
            self.failed(event["error"]["message"])
        elif kind == "turn.completed":
            self.finished, self.error = True, ""
            for name in ("input_tokens", "output_tokens"):
                self.totals[name] = int(event["usage"][name])


def _describe(item: Event) -> str:
    if item["type"] == "file_change":
        return "edit " + ", ".join(change["path"] for change in item["changes"])
    return str(item.get("command") or item.get("text") or item["type"].replace("_", " "))


MODE = HeadlessMode(
    arguments,
    CodexOutput,
    resume="resume",
    install="npm install -g @openai/codex",
    log_in="Run `codex login`, or set CODEX_API_KEY.",
)
