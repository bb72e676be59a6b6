"""`gemini -p`. Its tokens are those of the turn, and it reports no cost."""

import re

from mam_invoke.agents.headless import Call, Event, EventOutput, HeadlessMode, tool_use

# It exits with the HTTP status modulo 256, or with 41 when it has no key.
_STATUS_OF_EXIT = {41: 401, **{status % 256: status for status in (401, 403, 429, 500, 502, 503)}}
_RETRY = re.compile(r"Attempt \d+ failed.*Retrying")


def arguments(call: Call) -> list[str]:
    return ["-p", call.line, "--output-format", "stream-json", "--skip-trust", *call.options]


class GeminiOutput(EventOutput):
    def read_event(self, event: Event) -> None:
        kind = event["type"]
        if kind == "init":
            self.conversation = event["session_id"]
        elif kind == "tool_use":
            self.answered(tool_use(event["tool_name"], event["parameters"]))
        elif kind == "message" and event["role"] == "assistant":
            self.answered("answering")  # the text comes in scraps
        elif kind == "result":
            self.finished, self.error = True, ""
            if event["status"] != "success":
                self.failed(event["error"]["message"])
            self.add_tokens(event["stats"]["input_tokens"], event["stats"]["output_tokens"])

    def read_stderr(self, line: str) -> None:
        super().read_stderr(line)
        if _RETRY.match(line) and not self.finished:
            self.failed(line, 503)

    def close(self, exit_code: int | None) -> None:
        self.status = _STATUS_OF_EXIT.get(exit_code or 0, self.status)


MODE = HeadlessMode(
    arguments,
    GeminiOutput,
    resume="--resume",
    install="npm install -g @google/gemini-cli",
    log_in="Run `gemini` and sign in, or set GEMINI_API_KEY.",
    tied_to_folder=True,
)
