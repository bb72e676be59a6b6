"""Options that are in a config file, but not under `mam:`. Invoke silently ignores them."""

from collections.abc import Iterator
from typing import Any

from mam_invoke.config.table import OPTIONS
from mam_invoke.system.text import one_line, plain_key
from mam_invoke.system.yamltext import where

# A project may well have settings of its own by these names.
_COMMON_WORDS = (
    *("task", "plan", "baseline", "tests", "commit", "branch", "setup", "ignore", "rules"),
    *("templates", "focus", "notify", "verbose", "cleanup", "json", "team", "profiles", "fallback"),
)
_NEAR_NAMES = ("mam_invoke", "maminvoke", "mma", "man", "mamm", "loop", "invoke")
_INVOKES_SECTIONS = ("run", "runners", "sudo", "tasks", "timeouts")
_MAPPING_KINDS = ("focus", "profiles", "pairs")


def warnings_for(config: dict[Any, Any], source: str) -> Iterator[str]:
    follows_section = False
    for key, value in config.items():
        name = plain_key(key)
        is_option = _is_surely_ours(name, value) or (follows_section and _fits(name, value))
        if is_option or name.startswith("mam."):
            yield _not_under_mam(key, source)
        elif name != "mam" and isinstance(value, dict):
            yield from _misplaced_section(key, value, source)
        follows_section = name == "mam" or (follows_section and is_option)


def _fits(name: str, value: Any) -> bool:
    """Whether one of our options could have this name, or its plural, and such a value."""
    option = OPTIONS.get(name) or OPTIONS.get(name.removesuffix("s"))
    return bool(option and (option.kind in _MAPPING_KINDS or not isinstance(value, dict)))


def _is_surely_ours(name: str, value: Any) -> bool:
    is_common = name in _COMMON_WORDS or name.removesuffix("s") in _COMMON_WORDS
    return _fits(name, value) and not is_common and not isinstance(value, dict)


def _misplaced_section(title: Any, section: dict[Any, Any], source: str) -> Iterator[str]:
    if plain_key(title) in _NEAR_NAMES and _has_options(section):
        yield f"{_ignored(title, source)}. If it holds mam's options, name it 'mam'."
    for key, value in section.items():
        if plain_key(key) == "mam" and isinstance(value, dict) and _has_options(value):
            yield f"{_ignored(key, source)}, since it is indented. Move it left."
        elif title in _INVOKES_SECTIONS and _is_surely_ours(plain_key(key), value):
            yield _not_under_mam(key, source)


def _not_under_mam(key: Any, source: str) -> str:
    return f"{_ignored(key, source)}, since it is not under 'mam:'. Indent it there."


def _ignored(key: Any, source: str) -> str:
    return f"{where(key, source)}: '{one_line(str(key))}' is ignored"


def _has_options(section: dict[Any, Any]) -> bool:
    return any(plain_key(key) in OPTIONS for key in section)
