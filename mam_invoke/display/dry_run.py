"""What `--dry` shows: the team, and each option with the layer that it came from."""

import json
from collections.abc import Mapping
from typing import Any

from mam_invoke.config.table import OPTIONS
from mam_invoke.config.value import Options
from mam_invoke.journal.words import Role
from mam_invoke.system import keys
from mam_invoke.system.text import duration, one_line
from mam_invoke.transports.interface import Agent


def as_json(options: Options) -> dict[str, Any]:
    team = {"creator": options.creator, "planner": options.planner, "reviewers": options.reviewer}
    stored = json.loads(keys.masked(json.dumps(options.stored())))
    return {"dry": True, **team, "options": stored, "origins": dict(options.origins)}


def as_lines(options: Options, agents: Mapping[tuple[Role, str], Agent]) -> list[str]:
    roles = [("planner", options.planner), ("creator", options.creator)]
    roles += [("reviewer", name) for name in options.reviewer]
    lines = ["Dry run: nothing is sent.", "Team"]
    for role, name in roles:
        if name:
            agent = agents.get((Role(role), name))
            lines.append(f"  {role:<9}{name}" + (f" ({agent.profile_name})" if agent else ""))
    if not options.reviewer:
        lines.append("  reviewer none: self-review")
    lines.append("Options")
    for name, value in options.stored().items():
        lines.append(f"  {name:<16}{_shown(name, value):<30} {options.origins[name]}")
    return lines


def _shown(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if OPTIONS[name].kind == "time":
        return duration(value)
    if name == "tests" and tuple(value) == OPTIONS[name].default:
        return "the usual names"
    if isinstance(value, dict):
        value = [f"{key}: {item}" for key, item in value.items()]
    if isinstance(value, list):
        return ", ".join(map(one_line, value)) or "-"
    return "-" if value is None else one_line(str(value), 60)
