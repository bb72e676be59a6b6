"""Reading one value, whether it came from a flag, a variable, a file or Python."""

import math
import os
import re
import shlex
from collections.abc import Callable
from typing import Any

from mam_invoke.config.value import Member
from mam_invoke.system import yamltext
from mam_invoke.system.errors import MamError, did_you_mean
from mam_invoke.system.text import from_os, one_line
from mam_invoke.system.yamltext import is_null, where

_SWITCH_WORDS = dict.fromkeys(("true", "yes", "on", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "n", "0"), False
)
_TIME_PART = r"(\d+(?:\.\d*)?|\.\d+)\s*([smh]?)\s*"
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}
_NO_LIMIT = ("off", "none", "no", "false")


def _refuse(label: str, wanted: str, value: object) -> MamError:
    shapes: dict[type, str] = {list: "a list", dict: "a mapping"}
    shown = shapes.get(type(value), f"'{one_line(str(value), 60)}'")
    return MamError(f"{label} must be {wanted}, not {shown}.")


def text(value: Any, label: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | os.PathLike):
        raise _refuse(label, "text (in YAML, put it in quotes)", value)
    return from_os(str(value))


def name(value: Any, label: str) -> str:
    return text(value, label).strip()


def path(value: Any, label: str) -> str:
    # Not through `from_os`: the file system takes back exactly what it gave.
    return os.path.expanduser(str(value).strip()) if name(value, label) else ""


def switch(value: Any, label: str) -> bool:
    if (word := str(value).strip().lower()) not in _SWITCH_WORDS:
        raise _refuse(label, "true or false", value)
    return _SWITCH_WORDS[word]


def count(value: Any, label: str, least: int = 0) -> int:
    if not re.fullmatch(r"\s*\+?[0-9]{1,9}\s*", str(value)) or int(value) < least:
        raise _refuse(label, f"a whole number, {least} or more", value)
    return int(value)


def dollars(value: Any, label: str) -> float | None:
    """An amount such as 20, 2.50 or $5. None is no limit."""
    written = str(value).strip().lower().removeprefix("$")
    if written in _NO_LIMIT:
        return None
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?|\.[0-9]+", written) or not float(written):
        raise _refuse(label, "an amount of dollars above 0, such as 20 or 2.50, or 'off'", value)
    return float(written)


def tokens(value: Any, label: str) -> int | None:
    """A number such as 200000, 200,000, 200k or 1.5M. None is no limit."""
    written = str(value).strip().lower()
    if written in _NO_LIMIT:
        return None
    written = re.sub(r"[,_](?=[0-9]{3})", "", written)
    found = re.fullmatch(r"([0-9]{1,15})|([0-9]{1,9}(?:\.[0-9]{1,3})?) ?([km])", written)
    number = 0
    if found and found[1]:
        number = int(found[1])
    elif found:
        number = round(float(found[2]) * {"k": 1000, "m": 1_000_000}[found[3]])
    if number < 1:
        raise _refuse(label, "a whole number, 1 or more, such as 200000 or 200k, or 'off'", value)
    return number


def seconds(value: Any, label: str) -> float:
    written = str(value).strip().lower()
    total = 0.0
    if isinstance(value, float):
        total = value
    elif re.fullmatch(r"[0-9. smh]{1,30}", written):
        parts = re.findall(_TIME_PART, written)
        if not re.sub(_TIME_PART, "", written) and all(
            unit for _, unit in parts[len(parts) == 1 :]
        ):
            total = sum(float(number) * _SECONDS[unit] for number, unit in parts)
    if not 0 < total < math.inf:
        raise _refuse(label, "a time above zero, such as 90s, 20m or 2h", value)
    return total


def _items(value: Any, label: str) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    return ["" if is_null(item) else name(item, label) for item in items]


def names(value: Any, label: str) -> tuple[str, ...]:
    items = _items(value, label)
    found = dict.fromkeys(part.strip() for item in items for part in item.split(","))
    found.pop("", None)
    # An empty entry in a file is an oversight; an empty flag is an unset variable in a script.
    blank_flag = label.startswith("--") and any(not item.strip(", \t") for item in items)
    if blank_flag or (items and not found):
        raise MamError(
            f"{label} names nobody. Name a session, or use --no-reviewer to self-review."
        )
    return tuple(found)


def commands(value: Any, label: str) -> tuple[str, ...]:
    items = _items(value, label)
    if label.startswith("--") and not all(items):
        raise MamError(f"{label} is empty, and would always pass. Give it a command.")
    return tuple(filter(None, items))


def patterns(value: Any, label: str) -> tuple[str, ...]:
    items = _items(value, label)
    split = items if isinstance(value, list | tuple) else items[0].split(",")
    return tuple(item.strip() for item in split if item.strip())


def paths(value: Any, label: str) -> tuple[str, ...]:
    """Patterns as in .gitignore. One that silently matched nothing would protect nothing."""
    found = []
    for item in _items(value, label):
        if label.startswith("--") and not item.strip(", "):
            raise MamError(f"{label} is empty. Give it a path or a pattern.")
        if re.search(r"\{[^}]*,", item):
            raise MamError(f"{label} '{one_line(item)}' has braces. Give each pattern by itself.")
        for part in re.split(r"(?<!\\),|\n", item):
            # In .gitignore, `./a` matches nothing and `/a` is the one at the top.
            found.append(re.sub(r"^(!?)\./", r"\1/", part.strip()))
    return tuple("*" if pattern in (".", "/") else pattern for pattern in found if pattern)


def pairs(value: Any, label: str) -> tuple[str, ...]:
    if isinstance(value, dict):
        given = _mapping(value, label, "a mapping")
        value = [f"{name(key, label)}={name(item, label)}" for key, item in given.items()]
    items = _items(value, label)
    if not label.startswith("--"):
        items = [item for item in items if item]
    found: dict[str, str] = {}
    for pair in (part for item in items for part in item.rstrip(",").split(",")):
        first, _, second = (side.strip() for side in pair.partition("="))
        if not first or not second or "=" in second or first == second:
            raise _refuse(label, "A=B, the names of two different agents", pair)
        if found.setdefault(first, second) != second:
            raise MamError(f"{label} names two agents for '{first}'. Keep one of them.")
    return tuple(f"{first}={second}" for first, second in found.items())


def rules(value: Any, label: str) -> str:
    if isinstance(value, list | tuple):
        return "\n".join(f"- {rule}" for rule in _items(value, label) if rule)
    return name(value, label)


def _mapping(value: Any, label: str, wanted: str) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise _refuse(label, wanted, value)
    return {key: item for key, item in value.items() if not is_null(item)}


def focus(value: Any, label: str) -> dict[str, str]:
    given = _mapping(value, label, "a mapping from a reviewer's name to its focus")
    return {name(key, label): ", ".join(_items(item, label)) for key, item in given.items()}


def profiles(value: Any, label: str) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for key, given in _mapping(value, label, "a mapping from a profile's name to fields").items():
        place = f"{where(key, 'mam.profiles')}: profile '{key}'"
        fields = yamltext.fields(_mapping(given, place, "a mapping of fields"), label)
        found[name(key, label).lower()] = {
            field: (switch if field in ("inline", "script") else text)(item, f"{place}: '{field}'")
            for field, item in fields.items()
        }
    return found


def team(value: Any, label: str) -> tuple[Member, ...]:
    if not isinstance(value, list | tuple):
        raise _refuse(label, "a list of members, each with a name and a role", value)
    members: dict[str, Member] = {}
    for given in (item for item in value if not is_null(item)):
        place = f"{where(given, 'mam.team')}: team member"
        member = _member(yamltext.fields(_mapping(given, place, "a mapping"), label), place)
        if members.setdefault(member.name, member) is not member:
            raise MamError(f"{place} '{member.name}' is listed twice. Rename one.")
    return tuple(members.values())


def _member(fields: dict[Any, Any], place: str) -> Member:
    for key in fields:
        if key not in Member._fields:
            raise MamError(f"{place} has no field '{key}'. {did_you_mean(key, Member._fields)}")
    member = Member(
        name=name(fields.get("name", ""), f"{place}'s name"),
        role=", ".join(filter(None, _items(fields.get("role", ""), f"{place}'s role"))),
        agent=name(fields.get("agent", ""), f"{place}'s agent").lower(),
        command=_words(fields.get("command", ""), f"{place}'s command"),
        args=_words(fields.get("args", ""), f"{place}'s args"),
        shell=switch(fields.get("shell", False), f"{place}'s shell"),
        headless=switch(fields.get("headless", False), f"{place}'s headless"),
    )
    if not (member.name and member.role and (member.agent or member.command)):
        raise MamError(f"{place} needs a name, a role, and an agent or a command. Add them.")
    if re.search(r"[.:,$\\#\x00-\x1f]", member.name):
        raise MamError(f"{place} '{member.name}' cannot have any of . : , $ \\ # in its name.")
    return member


def _words(value: Any, label: str) -> tuple[str, ...]:
    if isinstance(value, list | tuple):
        return tuple(text(item, label) for item in value)
    try:
        return tuple(shlex.split(text(value, label)))
    except ValueError as error:
        raise MamError(f"{label} cannot be split ({error}). Fix its quotes.") from None


READERS: dict[str, Callable[[Any, str], Any]] = {
    "text": text,
    "name": name,
    "path": path,
    "switch": switch,
    "count": count,
    "rounds": lambda value, label: count(value, label, least=1),
    "time": seconds,
    "names": names,
    "commands": commands,
    "patterns": patterns,
    "paths": paths,
    "pairs": pairs,
    "tokens": tokens,
    "dollars": dollars,
    "rules": rules,
    "focus": focus,
    "team": team,
    "profiles": profiles,
}
