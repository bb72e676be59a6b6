"""Gemini CLI."""

import json
import os
import re
from pathlib import Path

from mam_invoke.agents.gemini.headless import MODE
from mam_invoke.agents.gemini.screen import RULES
from mam_invoke.agents.profile import Launch, Profile, Seat, checks_in_words, replies_in_words
from mam_invoke.agents.user_settings import read_json, strings
from mam_invoke.system.text import decode

_WRITING, _SHELL = ["write_file", "replace"], "run_shell_command"
_PLAN_MODE = ["enter_plan_mode", "exit_plan_mode"]  # headless, leaving it turns all approvals off
_BEYOND = ["web_fetch", "discovered_tool_*"]
_ANY_SYNTAX = {"allowRedirection": True, "allowCommandSubstitution": True}
# Among rules of one priority the first decides. A reviewer's limits beat the user's own rules,
# which beat all that a creator is allowed.
_HIGHEST, _LOWEST = 999, 0
_OWN_VARIABLE = re.compile(r"""(?m)^(?:export +)?((?:GEMINI|GOOGLE)_\w+) *= *["']?([^\s"'#]+)""")


def launch(seat: Seat) -> Launch:
    policy = seat.files / "policy.toml"
    never = [_rule(_PLAN_MODE, "deny", _HIGHEST)]
    if not seat.edits:
        never += [_rule("*", "deny", _HIGHEST, mcpName="*"), _rule(_BEYOND, "deny", _HIGHEST)]
    # --policy replaces the user's policies, so those are named again.
    if seat.writes:
        rules, may = _command_rules(seat)
        policies, mode = [*_user_policies(seat), str(policy)], "auto_edit"
    else:
        rules, may = _reply_rules(seat), f"may read, and {replies_in_words(seat)}"
        policies, mode = [str(policy), *_user_policies(seat)], "default"
    args = [word for path in policies for word in ("--policy", path)]
    if seat.headless:
        args += ["--include-directories", str(seat.readable_copies)]
    files = {policy: "\n".join([*never, *rules])}
    return Launch((*args, "--approval-mode", mode), may, _own_variables(seat), files)


def launch_by_hand(seat: Seat) -> Launch:
    is_empty = not os.listdir(seat.root)  # so there is nothing to trust
    return Launch(("--skip-trust",) if is_empty else (), "", _own_variables(seat))


def _own_variables(seat: Seat) -> dict[str, str]:
    """It takes its login and model from the nearest `.env`, which a checkout lacks."""
    if not seat.is_in_checkout:
        return {}
    folders = (seat.origin, *seat.origin.parents)
    paths = (folder / name for folder in folders for name in (".gemini/.env", ".env"))
    path = next(filter(Path.is_file, paths), None)
    found = _OWN_VARIABLE.findall(decode(path.read_bytes(), "replace")) if path else []
    return {name: value for name, value in found if name not in os.environ}


def _reply_rules(seat: Seat) -> list[str]:
    folders = f"{_literal(str(seat.root / seat.replies))}|{_literal(str(seat.replies))}"
    # No part of the path may start with a dot, which keeps `..` out.
    replies = rf'\x00"file_path":"({folders})/[^."\\]([^/"\\]|/[^."\\])*"'
    return [
        _rule(_WRITING, "allow", _HIGHEST, argsPattern=replies),
        _rule([*_WRITING, _SHELL], "deny", _HIGHEST),
    ]


def _command_rules(seat: Seat) -> tuple[list[str], str]:
    if seat.edits and seat.shell:
        anything = _rule(_SHELL, "allow", _LOWEST, **_ANY_SYNTAX)
        return [anything], "may edit the project, and run any command"
    rules = []
    for command in seat.check_commands:
        start = rf'\x00"command":"{_literal(command)}'
        rules.append(_rule(_SHELL, "allow", _LOWEST, argsPattern=f'{start}"', **_ANY_SYNTAX))
        if seat.headless:
            rules.append(_rule(_SHELL, "allow", _LOWEST, argsPattern=f"{start} "))
    if seat.deletes:
        rules.append(_rule(_SHELL, "allow", _LOWEST, argsPattern=_file_commands(seat)))
    may = checks_in_words(seat, "those that your own policies allow")
    return [*rules, _rule(_SHELL, "deny", _LOWEST)], may


def _file_commands(seat: Seat) -> str:
    """It has no tool that deletes or moves, and does not look where a command's paths lead."""
    # It refuses a pattern with nested repeats, so this one goes piece by piece.
    letter = r"[\pL\pN_@]"
    name = rf"({letter}|\.{letter})"  # never `..`, nor an option
    start = rf""" (|'|\\")(|\./|{_literal(str(seat.root))}/){name}"""
    piece = rf"""{start}|{name}|[\pM\x2b/'\[\]-]|\\\x22"""
    return rf'\x00"command":"(rm|mv|mkdir)(| -[rRfp]| -rf| -fr){start}({piece})*"'


def _user_policies(seat: Seat) -> list[str]:
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    folders = [home, *(folder / ".gemini" for folder in seat.project_folders)]
    settings = [read_json(folder / "settings.json") for folder in folders]
    named = [path for each in settings for path in strings(each.get("policyPaths"))]
    if named:
        return list(dict.fromkeys(map(os.path.expandvars, named)))
    return [str(home / "policies")] if (home / "policies").is_dir() else []


def _rule(tools: str | list[str], decision: str, priority: int, **conditions: object) -> str:
    fields = {"toolName": tools, "decision": decision, "priority": priority, **conditions}
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return "[[rule]]\n" + "".join(lines)


def _literal(text: str) -> str:
    """An RE2 pattern for `text` as it stands in the JSON of a tool's arguments."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", json.dumps(text, ensure_ascii=False)[1:-1])


PROFILE = Profile(
    name="gemini",
    maker="Google",
    tested_version="0.72.0",
    command="gemini",
    process=r"(^|/)gemini(\.js)?$|/gemini-cli/",
    screen=RULES,
    clear="/clear",
    ignore_file=".geminiignore",
    launch=launch,
    runs_checks=True,
    launch_by_hand=launch_by_hand,
    headless_mode=MODE,
)
