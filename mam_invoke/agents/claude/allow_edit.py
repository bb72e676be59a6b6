"""A hook that Claude Code runs as a script, with a checkout's top as its argument.

Whatever its rules allow, Claude Code asks before it edits, moves or deletes a file such as
`.npmrc`. This says yes inside the checkout, but not in the folders that set its own permissions.
"""

import json
import re
import shlex
import sys
from pathlib import Path

_GUARDED = {".git", ".claude"}
# Only words that the shell takes literally, and no option that could name a path.
_WORD = r"""(?!['"]?-)(?:[\w./@+-]+|'[^']+'|"[^"$`\\!]+")"""
_FILE_COMMAND = re.compile(rf"(?:rm|mv|mkdir)(?: -[rRfp]+)*((?: {_WORD})+)")


def is_allowed(top: Path, folder: Path, arguments: dict[str, str]) -> bool:
    if "file_path" in arguments:
        paths = [arguments["file_path"]]
    elif command := _FILE_COMMAND.fullmatch(arguments["command"]):
        paths = shlex.split(command[1])
    else:
        return False
    return all(_is_inside(top.resolve(), (folder / path).resolve()) for path in paths)


def _is_inside(top: Path, path: Path) -> bool:
    return top in path.parents and _GUARDED.isdisjoint(map(str.lower, path.relative_to(top).parts))


if __name__ == "__main__":
    call = json.loads(sys.stdin.buffer.read())
    if is_allowed(Path(sys.argv[1]), Path(call["cwd"]), call["tool_input"]):
        answer = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
        json.dump({"hookSpecificOutput": answer}, sys.stdout)
