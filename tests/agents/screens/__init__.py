"""Screens of the real CLIs. `python -m tests.real_agents --save-screens` renews them.

It renews those that a test there brings about. A scene that begins with a version is of that one.
"""

import json
from pathlib import Path

from mam_invoke.system.text import width
from mam_invoke.transports.tmux.server import Screen

FOLDER = Path(__file__).parent
POINTER = (
    "mam-turn 3f9a1c2e - read /home/me/work/project/.mam/runs/20260101-120000-ab12/turns/01-build/"
    "request.md and follow it"
)
_FACTS = ("cursor_x", "cursor_y", "cursor_shown", "title")
_BLANK = dict.fromkeys(Screen._fields, 0) | {"pid": 1, "width": 80, "typed": "", "title": ""}


def save(cli, scene, screen):
    facts = json.dumps({name: getattr(screen, name) for name in _FACTS}, ensure_ascii=False)
    path = FOLDER / cli / f"{scene}.txt"
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([facts, *screen.styled, ""]).replace("\x1b", "␛"), "utf-8")


def load(cli, scene):
    text = (FOLDER / cli / f"{scene}.txt").read_text("utf-8")
    facts, *styled = text.replace("␛", "\x1b").removesuffix("\n").split("\n")
    return Screen(**_BLANK | json.loads(facts) | {"styled": tuple(styled)})


def drawn(*lines):
    """A made-up screen, with the cursor where `‸` stands."""
    row = next((row for row, line in enumerate(lines) if "‸" in line), len(lines) - 1)
    cursor = {"cursor_x": width(lines[row].rpartition("‸")[0]), "cursor_y": row}
    return Screen(**_BLANK | cursor | {"styled": tuple(line.replace("‸", "") for line in lines)})
