"""Reading a CLI's own settings, so that a launch can keep what the user forbids there."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from mam_invoke.system import files, limits
from mam_invoke.system.errors import MamError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_STRING = r'"(?:\\.|[^"\\])*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[]}}])")


def read_json(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    return parse_json(files.read_text(path, limits.YAML_BYTES), path)


def parse_json(text: str, source: object) -> dict[str, Any]:
    """These CLIs allow comments and trailing commas."""
    plain = _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text))
    try:
        return table(json.loads(plain.strip() or "{}"))
    except ValueError as error:
        raise _unreadable(source, error) from None


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return tomllib.loads(files.read_text(path, limits.YAML_BYTES))
    except ValueError as error:
        raise _unreadable(path, error) from None


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The mapping under `keys`, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _unreadable(source: object, error: ValueError) -> MamError:
    return MamError(f"{source} cannot be read ({error}), so its deny rules would be lost. Fix it.")
