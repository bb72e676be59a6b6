"""Claude Code."""

import json
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from mam_invoke.agents.claude import allow_edit, in_checkout
from mam_invoke.agents.claude.headless import MODE
from mam_invoke.agents.claude.screen import RULES
from mam_invoke.agents.profile import Launch, Profile, Seat, checks_in_words, replies_in_words
from mam_invoke.agents.user_settings import parse_json, read_json, strings, table

# What chooses the provider, the account and the model.
_LOGIN_COMMANDS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh")
_PROVIDER = ("model", "modelOverrides", "availableModels", "forceLoginMethod", "forceLoginOrgUUID")


def launch(seat: Seat) -> Launch:
    args: list[str] = []
    files, env, settings = {}, {}, {}
    if not seat.edits:
        # The user's allow rules would widen this seat, so no settings file is loaded as it is.
        # That drops the project's CLAUDE.md too, which comes back as that of an added folder.
        args += ["--setting-sources", "", "--add-dir", str(seat.root), "--strict-mcp-config"]
        env["CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD"] = "1"
        env["CLAUDE_CODE_DISABLE_AUTO_MEMORY"] = "1"  # the creator writes it
        settings = _settings_that_allow_nothing(seat)
    elif servers := in_checkout.servers(seat):
        files[seat.files / "mcp.json"] = json.dumps({"mcpServers": servers})
        args += ["--mcp-config", str(seat.files / "mcp.json")]
    if seat.deletes:
        settings["hooks"] = {**table(settings, "hooks"), "PermissionRequest": [_edit_hook(seat)]}
    if settings:
        files[seat.files / "settings.json"] = json.dumps(settings)
        args += ["--settings", str(seat.files / "settings.json")]
    allowed, may = _allowed(seat)
    args += ["--allowedTools", *allowed]
    if denied := _denied(seat):
        args += ["--disallowedTools", *denied]
    # Both refuse what no rule allows: a seat that deletes is headless, with nobody to ask.
    # acceptEdits adds `rm` and `mkdir` inside the work folder.
    mode = "acceptEdits" if seat.deletes else "dontAsk"
    return Launch((*args, "--permission-mode", mode), may, env, files)


def _allowed(seat: Seat) -> tuple[list[str], str]:
    if not seat.writes:
        return [f"Edit(/{seat.replies}/**)"], f"may read, and {replies_in_words(seat)}"
    if seat.edits and seat.shell:
        commands, may = ["Bash"], "may edit the project, and run any command"
    else:
        escaped = [re.sub(r"[\\()*]", r"\\\g<0>", check) for check in seat.check_commands]
        commands = [f"Bash({check})" for check in escaped]
        if seat.headless:
            commands += [f"Bash({check} *)" for check in escaped]
        own = " or that your own settings allow" if seat.edits else ""
        may = checks_in_words(seat, f"those that only read{own}")
    if seat.deletes:
        commands.append("Bash(mv *)")  # it still refuses a path outside its folder
    return ["Edit(/**)", *commands, *(in_checkout.allowed(seat) if seat.edits else [])], may


def _edit_hook(seat: Seat) -> dict[str, Any]:
    command = shlex.join([sys.executable, "-I", "-S", allow_edit.__file__, str(seat.top)])
    return {"matcher": "Edit|Write|Bash", "hooks": [{"type": "command", "command": command}]}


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


def _settings_that_allow_nothing(seat: Seat) -> dict[str, Any]:
    """The user's model, login, sandbox and guard hooks. A project's own could run its code."""
    settings = read_json(_home() / "settings.json")
    guards = table(settings, "hooks").get("PreToolUse")
    for key in ("permissions", "hooks", "enabledPlugins"):
        settings.pop(key, None)
    if guards:
        settings["hooks"] = {"PreToolUse": guards}
    if table(settings, "sandbox"):
        settings["sandbox"]["autoAllowBashIfSandboxed"] = False
    for path in (seat.origin / name for name in in_checkout.SETTINGS):
        is_reviewed = path in seat.before_change
        own = parse_json(seat.before_change[path] or "", path) if is_reviewed else read_json(path)
        settings |= _provider(own, settings, seat.origin)
    return settings


def _provider(project: dict[str, Any], so_far: dict[str, Any], origin: Path) -> dict[str, Any]:
    """Without these, a project's code would go to the user's personal account."""
    found = {key: project[key] for key in _PROVIDER if key in project}
    for key in project.keys() & _LOGIN_COMMANDS:
        # A relative path must lead to the user's script, not to that of the change.
        found[key] = f"cd {shlex.quote(str(origin))} || exit; {project[key]}"
    if "env" in project:
        found["env"] = {**table(so_far, "env"), **table(project, "env")}
    return found


PROFILE = Profile(
    name="claude",
    maker="Anthropic",
    tested_version="2.1.358",
    command="claude",
    process=r"(^|/)claude(\.exe)?$|/claude-code/|/claude/versions/",
    screen=RULES,
    records="claude",
    clear="/clear",
    launch=launch,
    runs_checks=True,
    headless_mode=MODE,
)
