"""What Claude Code knows of the user's folder by its path, and so not of a checkout."""

import json
import os
from pathlib import Path
from typing import Any

from mam_invoke.agents.profile import Seat
from mam_invoke.agents.user_settings import read_json, strings, table

SETTINGS = (".claude/settings.json", ".claude/settings.local.json")


def allowed(seat: Seat) -> list[str]:
    """The project's allow rules, which it follows only in a folder that the user has trusted."""
    if not any(entry.get("hasTrustDialogAccepted") for entry in _entries(seat)):
        return []
    settings = (read_json(seat.origin / name) for name in SETTINGS)
    rules = [rule for each in settings for rule in strings(table(each, "permissions").get("allow"))]
    return list(map(seat.in_checkout, rules))


def servers(seat: Seat) -> dict[str, Any]:
    """The MCP servers that the user has added for this project alone."""
    return next((table(entry, "mcpServers") for entry in _entries(seat)), {})


def _entries(seat: Seat) -> list[dict[str, Any]]:
    """Those of the user's folder, the nearest first."""
    if not seat.is_in_checkout:
        return []
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    try:
        state = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return []  # then nothing is trusted
    entries = (table(state, "projects", str(each)) for each in seat.users_folders)
    return [entry for entry in entries if entry]
