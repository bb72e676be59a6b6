"""`agy -p`. Built from its release notes and its users' reports, and never run against it."""

from mam_invoke.agents.headless import Call, Event, EventOutput, HeadlessMode


def arguments(call: Call) -> list[str]:
    # Its own timeout is five minutes. The loop's --turn-timeout is the one that counts.
    words = ["-p", call.line, "--output-format", "stream-json", "--print-timeout", "24h"]
    return [*words, *call.options]


class AgyOutput(EventOutput):
    def read_event(self, event: Event) -> None:
        kind = event["event"]
        if kind == "init":
            self.conversation = event["conversation_id"]
        elif kind == "step_update":
            self._read_step(event["step_update"])
        elif kind == "result":
            self.finished = True
            if event["result"]["status"] != "SUCCESS":
                self.failed(event["result"].get("error") or event["result"]["status"])

    def _read_step(self, step: Event) -> None:
        if step["step_type"] in ("agent_response", "tool"):
            self.answered(step.get("tool_name") or "answering")
        if step.get("state") == "DONE" and "usage" in step:
            usage = step["usage"]
            read = usage["input_tokens"] + usage.get("cache_read_tokens", 0)
            self.add_tokens(read, usage["output_tokens"])


MODE = HeadlessMode(
    arguments,
    AgyOutput,
    resume="--conversation",
    install="see https://antigravity.google",
    log_in="Run `agy` and sign in.",
)
