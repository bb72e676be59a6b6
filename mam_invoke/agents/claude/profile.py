"""Claude Code."""

import json
import os
import re
from pathlib import Path
from typing import Any

from mam_invoke.agents.claude import in_checkout
from mam_invoke.agents.claude.headless import MODE
from mam_invoke.agents.claude.records import ClaudeRecords
from mam_invoke.agents.claude.screen import RULES
from mam_invoke.agents.profile import Launch, Profile, Seat, checks_in_words, replies_in_words
from mam_invoke.agents.user_settings import read_json, strings, table

# In dontAsk mode whatever no rule allows is refused, so nothing waits for the user.
_MODE = ("--permission-mode", "dontAsk")


def launch(seat: Seat) -> Launch:
    denied = _denied(seat)
    rest = ("--disallowedTools", *denied, *_MODE) if denied else _MODE
    if not seat.edits:
        # The user's allow rules would widen this one, so no settings file is loaded as it is.
        # That drops the project's CLAUDE.md too, which comes back as that of an added folder.
        kept = seat.files / "settings.json"
        settings = ("--setting-sources", "", "--settings", str(kept), "--add-dir", str(seat.root))
        return Launch(
            ("--allowedTools", f"Edit(/{seat.replies}/**)", *settings, *rest),
            f"may read, and {replies_in_words(seat)}",
            env={"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "1"},
            files={kept: json.dumps(_settings_that_allow_nothing())},
        )
    if seat.shell:
        commands, may = ["Bash"], "may edit the project, and run any command"
    else:
        escaped = [re.sub(r"[\\()*]", r"\\\g<0>", check) for check in seat.check_commands]
        commands = [f"Bash({check})" for check in escaped]
        if seat.headless:
            commands += [f"Bash({check} *)" for check in escaped]
        may = checks_in_words(seat, "those that only read or that your own settings allow")
    args = ("--allowedTools", "Edit(/**)", *commands, *in_checkout.allowed(seat), *rest)
    if servers := in_checkout.servers(seat):
        path = seat.files / "mcp.json"
        text = json.dumps({"mcpServers": servers})
        return Launch(("--mcp-config", str(path), *args), may, files={path: text})
    return Launch(args, may)


def _home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").absolute()


def _denied(seat: Seat) -> list[str]:
    """The rules that refuse or ask. With nobody to ask, both mean no."""
    # A path with one leading slash is relative to where its rule comes from; with two, absolute.
    own = _restrictions(_home() / "settings.json")
    rules = [re.sub(r"^(Read|Edit)\(/(?!/)", lambda m: f"{m[1]}(/{_home()}/", rule) for rule in own]
    for folder in seat.project_folders:
        for name in in_checkout.SETTINGS:
            rules += _restrictions(folder / name)
    return list(dict.fromkeys([*rules, *map(seat.in_checkout, rules)]))


def _restrictions(path: Path) -> list[str]:
    permissions = table(read_json(path), "permissions")
    return strings(permissions.get("deny")) + strings(permissions.get("ask"))


def _settings_that_allow_nothing() -> dict[str, Any]:
    """The user's model, login, sandbox and guard hooks. A project's own could run its code."""
    settings = read_json(_home() / "settings.json")
    guards = table(settings, "hooks").get("PreToolUse")
    for key in ("permissions", "hooks", "enabledPlugins"):
        settings.pop(key, None)
    if guards:
        settings["hooks"] = {"PreToolUse": guards}
    if table(settings, "sandbox"):
        settings["sandbox"]["autoAllowBashIfSandboxed"] = False
    return settings


PROFILE = Profile(
    name="claude",
    maker="Anthropic",
    tested_version="2.1.358",
    command="claude",
    process=r"(^|/)claude(\.exe)?$|/claude-code/|/claude/versions/",
    screen=RULES,
    records=ClaudeRecords,
    clear="/clear",
    launch=launch,
    headless_mode=MODE,
)
