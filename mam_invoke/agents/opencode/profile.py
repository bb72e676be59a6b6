"""OpenCode. Of the rules that match a tool's call, the last decides."""

import json
import os
import re
from pathlib import Path
from typing import Any

from mam_invoke.agents.opencode.headless import MODE
from mam_invoke.agents.opencode.screen import RULES
from mam_invoke.agents.profile import Launch, Profile, Seat, checks_in_words, replies_in_words
from mam_invoke.agents.user_settings import parse_json, read_json, table

_CONTENT = "OPENCODE_CONFIG_CONTENT"

_READING = ("read", "glob", "grep", "list", "lsp", "skill", "todowrite")
_ENV_FILES = {"*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"}  # it would ask
_FILE_COMMANDS = ("rm", "mv", "mkdir")
# It refuses these commands a path outside its folder, but does not see one in such words.
_HIDDEN_PATHS = ("$", "`", "~", "{", ">")

Rules = dict[str, str]  # from a pattern to allow, ask or deny


def launch(seat: Seat) -> Launch:
    # An agent's rules come after the user's and so win. Those that deny are therefore repeated.
    own = _user_rules(seat)
    permission: dict[str, object] = {tool: _denials(rules) for tool, rules in own.items()}
    if not seat.edits:
        permission = _only_reading(own)
    permission |= {"external_directory": "deny", "question": "deny"}
    # A sub-agent would have permissions of its own.
    if not seat.writes:
        # Paths are relative to the git top level, which may be above the project.
        edit = {"*": "deny", f"{seat.replies}/*": "allow", f"*/{seat.replies}/*": "allow"}
        permission |= {"edit": edit}
        may = f"may read, and {replies_in_words(seat)}"
    elif seat.edits and seat.shell:
        permission |= {"edit": _unasked(own["edit"]), "bash": _unasked(own["bash"])}
        may = "may edit the project, and run any command in it"
        if not seat.headless:
            del permission["external_directory"]
            may = "may edit the project, and run any command; it asks before leaving the project"
    else:
        bash = _checks_only(seat, own["bash"])
        permission |= {"edit": _unasked(own["edit"]), "bash": bash, "task": "deny"}
        may = checks_in_words(seat)
    config = parse_json(os.environ.get(_CONTENT, ""), _CONTENT)
    agent = {"mode": "primary", "permission": {k: v for k, v in permission.items() if v}}
    config["agent"] = {**table(config, "agent"), "mam": agent}
    return Launch(("--agent", "mam"), may, env={_CONTENT: json.dumps(config)})


def _only_reading(own: dict[str, Rules]) -> dict[str, object]:
    """Every other tool is denied, also those of MCP servers and plugins."""
    permission: dict[str, object] = {"*": "deny"}
    for tool in _READING:
        rules = {"*": "allow", **(_ENV_FILES if tool == "read" else {})}
        for pattern, action in own.get(tool, {}).items():
            if pattern != "*" or action == "deny":
                rules = {} if pattern == "*" else rules
                rules.pop(pattern, None)
                rules[pattern] = action.replace("ask", "deny")
        permission[tool] = rules if len(rules) > 1 else rules["*"]  # some take no patterns
    return permission


def _unasked(rules: Rules) -> Rules:
    allowed = {pattern: action.replace("ask", "allow") for pattern, action in rules.items()}
    return {"*": "allow", **allowed}


def _denials(rules: Rules) -> Rules:
    """The rules from the first denial on, since a later one may be an exception to it."""
    actions = list(rules.values())
    return dict(list(rules.items())[actions.index("deny") :]) if "deny" in actions else {}


def _checks_only(seat: Seat, own: Rules) -> Rules:
    rules = {"*": "deny"}

    def is_denied(command: str) -> bool:
        matching = [action for pattern, action in own.items() if _matches(pattern, command)]
        return matching[-1:] == ["deny"]

    for command in _FILE_COMMANDS if seat.deletes else ():
        if not is_denied(command):
            rules[f"{command} *"] = "allow"
            rules |= {f"{command}*{sign}*": "deny" for sign in _HIDDEN_PATHS}
    if "mv *" in rules:
        rules["mv* -*"] = "deny"  # an option can name the target
    checks = [check for check in seat.check_commands if not is_denied(check)]
    for check in checks if seat.headless else ():
        # With further arguments, but with no redirection to a file, which could lie anywhere.
        endings = {"*": "allow", "*>*": "deny", "*2>&1": "allow", "*>*>*": "deny"}
        rules |= {f"{check} {ending}": action for ending, action in endings.items()}
    rules |= dict.fromkeys(checks, "allow")
    for pattern, action in own.items():
        if action == "deny" and not any(_matches(pattern, check) for check in seat.check_commands):
            rules.setdefault(pattern, "deny")
    return rules


def _matches(pattern: str, text: str) -> bool:
    expression = re.escape(pattern).replace(r"\*", ".*").replace(r"\?", ".")
    return bool(re.fullmatch(expression, text) or re.fullmatch(expression, f"{text} "))


def _user_rules(seat: Seat) -> dict[str, Rules]:
    """By tool: the user's own rules, and those of the agent that they would use without us."""
    configs = _user_configs(seat)
    sections = [config.get("permission") for config in configs]
    sections.append(parse_json(os.environ.get("OPENCODE_PERMISSION", ""), "OPENCODE_PERMISSION"))
    sections += [table(config, "agent", "build").get("permission") for config in configs]
    found: dict[str, Rules] = {"edit": {}, "bash": {}}
    for section in sections:
        for tool, given in _as_rules(section).items():
            for name in ("edit", "bash", *_READING) if tool == "*" else (tool,):
                rules = found.setdefault(name, {})
                for pattern, action in _as_rules(given).items():
                    if pattern == "*":
                        rules.clear()
                    rules.pop(pattern, None)
                    rules[pattern] = str(action)
    return found


def _as_rules(value: Any) -> dict[str, Any]:
    return {"*": value} if isinstance(value, str) else table(value)


def _user_configs(seat: Seat) -> list[dict[str, Any]]:
    home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
    folders = [home]
    for project in seat.project_folders:
        above = [project, *project.parents]
        top = next((at for at, each in enumerate(above) if (each / ".git").exists()), 0)
        folders += [each / name for each in above[top::-1] for name in (".", ".opencode")]
    if "OPENCODE_CONFIG_DIR" in os.environ:
        folders.append(Path(os.environ["OPENCODE_CONFIG_DIR"]))
    paths = [folder / f"opencode.{ending}" for folder in folders for ending in ("json", "jsonc")]
    paths.insert(0, home / "config.json")
    if "OPENCODE_CONFIG" in os.environ:
        paths.insert(3, Path(os.environ["OPENCODE_CONFIG"]))
    return [*map(read_json, paths), parse_json(os.environ.get(_CONTENT, ""), _CONTENT)]


PROFILE = Profile(
    name="opencode",
    maker="Anomaly",
    tested_version="1.19.5",
    command="opencode",
    process=r"(^|/)\.?opencode(\.exe)?$",
    screen=RULES,
    clear="/new",
    launch=launch,
    runs_checks=True,
    headless_mode=MODE,
)
