"""`hermes chat`. It prints plain text, and keeps a conversation's usage only in its database."""

import contextlib
import os
import re
import sqlite3
from pathlib import Path

from mam_invoke.agents.headless import Call, HeadlessMode, Output

_ERROR = re.compile(r"(?:API call failed.*?)?HTTP (\d{3})\b|API call failed")
_USAGE = """
    SELECT input_tokens + cache_read_tokens + cache_write_tokens, output_tokens,
           coalesce(actual_cost_usd, estimated_cost_usd)
    FROM sessions WHERE id = ?
"""


def arguments(call: Call) -> list[str]:
    # Not `hermes -z`, which approves dangerous commands and cannot resume.
    return ["chat", "--quiet", "--query", call.line, *call.options]


class HermesOutput(Output):
    _last_said = ""

    def read_stdout(self, line: str) -> None:
        self.last_lines.append(line)
        self._last_said = line

    def read_stderr(self, line: str) -> None:
        if line.startswith("session_id: "):
            self.conversation = line.removeprefix("session_id: ")
        else:
            self.last_lines.append(line)

    def close(self, exit_code: int | None) -> None:
        error = _ERROR.match(self._last_said)
        if error and exit_code != 0:
            self.failed(self._last_said, int(error[1] or 503))
        home = Path(os.environ.get("HERMES_HOME") or Path.home() / ".hermes")
        for database in (home / "state.db", *home.glob("profiles/*/state.db")):
            self._read_usage(database)

    def _read_usage(self, database: Path) -> None:
        with contextlib.suppress(sqlite3.Error, TypeError):
            address = f"{database.absolute().as_uri()}?mode=ro"
            with contextlib.closing(sqlite3.connect(address, uri=True, timeout=1)) as connection:
                for read, written, cost in connection.execute(_USAGE, [self.conversation]):
                    self.totals = {"input_tokens": int(read), "output_tokens": int(written)}
                    if cost:  # 0 stands for a model whose price it does not know
                        self.totals["cost_usd"] = float(cost)


MODE = HeadlessMode(
    arguments,
    HermesOutput,
    resume="--resume",
    install="pipx install hermes-agent",
    log_in="Run `hermes setup`.",
)
