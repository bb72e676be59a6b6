"""Changing the registry by editing its text, so that comments, order and other fields survive."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from mam_invoke.agents import registry
from mam_invoke.system import files, limits, locks, yamltext
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import encode_like, newline_of, plain_key
from mam_invoke.system.yamltext import scalar


def update(path: Path, changes: Mapping[str, Mapping[str, str]]) -> None:
    """Set fields of the named sessions, adding those that are new. An empty value clears one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The folder is what we lock, since each write replaces the file.
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        locks.take(folder)
        data = files.read_bytes(path, limits.YAML_BYTES) if path.exists() else b""
        text = before = files.as_text(data, path)
        for name, fields in changes.items():
            text = _edited(text, name, fields, path)
        if text != before:
            files.replace_file(path, encode_like(data, text.replace("\n", newline_of(data))))
    finally:
        os.close(folder)


def _edited(text: str, name: str, fields: Mapping[str, str], path: Path) -> str:
    entries = registry.entries_of(yamltext.parse(text, path), path)
    try:
        if name in entries:
            for field, value in fields.items():
                text = _with_field(text, _record(text, name, path), field, value)
        else:
            text = _with_entry(text, name, {k: v for k, v in fields.items() if v}, path)
        after = registry.entries_of(yamltext.parse(text, path), path)
    except (MamError, yaml.YAMLError, LookupError, ValueError):
        after = {}
    # Anchors and unusual layouts can make an edit reach further than meant.
    edited = after.pop(name, None)
    entries.pop(name, None)
    if not edited or after != entries or any(getattr(edited, f) != v for f, v in fields.items()):
        wanted = ", ".join(f"{field}: {value}" for field, value in fields.items() if value)
        raise MamError(
            f"{path} is laid out in a way that cannot be edited safely, and was left as it is. "
            f"Give session '{name}' these fields by hand: {wanted}"
        )
    return text


def _sessions_node(text: str, path: Path) -> Any:
    key = registry.sessions_of(yamltext.parse(text, path), path)[0]
    root: Any = yaml.compose(text, yaml.BaseLoader)
    return root if key is None else next(value for k, value in root.value if k.value == key)


def _record(text: str, name: str, path: Path) -> Any:
    """The node of a session's fields; of several, the one that counts."""
    sessions = _sessions_node(text, path)
    pairs = sessions.value if _is_mapping(sessions) else [(None, item) for item in sessions.value]
    matches = [node for key, node in pairs if _text(_field(node, "name") or key) == name]
    return min(matches, key=lambda n: _text(_field(n, "status")).lower() not in ("", "running"))


def _text(node: Any) -> str:
    return str(node.value).strip() if node else ""


def _field(record: Any, field: str) -> Any:
    pairs = record.value if _is_mapping(record) else []
    return next((value for key, value in pairs if plain_key(key.value) == field), None)


def _with_field(text: str, record: Any, field: str, value: str) -> str:
    if (node := _field(record, field)) is not None:
        return text if node.value == value else _replaced(text, node, scalar(value))
    if not value:
        return text
    pair = f"{field}: {scalar(value)}"
    if not _is_mapping(record):
        return _replaced(text, record, f"{{{pair}}}")
    return _appended(text, record, pair, [pair])


def _with_entry(text: str, name: str, fields: Mapping[str, str], path: Path) -> str:
    pairs = [f"{field}: {scalar(value)}" for field, value in fields.items()]
    named = [f"name: {scalar(name)}", *pairs]
    item = [f"- {named[0]}", *(f"  {pair}" for pair in pairs)]
    block = "".join(f"\n  {line}" for line in item)
    if yamltext.parse(text, path) is None:
        return f"{text.rstrip()}\nsessions:{block}\n".lstrip("\n")
    sessions = _sessions_node(text, path)
    if not isinstance(sessions.value, list):
        text = text[: sessions.start_mark.index] + text[sessions.end_mark.index :]
        return _inserted(text, _line_end(text, sessions.start_mark.index), block)
    if _is_mapping(sessions):
        lines = [f"{scalar(name)}:", *item[1:]]
        return _appended(text, sessions, f"{lines[0]} {{{', '.join(pairs)}}}", lines)
    return _appended(text, sessions, f"{{{', '.join(named)}}}", item)


def _appended(text: str, collection: Any, inline: str, lines: list[str]) -> str:
    if collection.flow_style:
        if not collection.value:
            return _inserted(text, collection.end_mark.index - 1, inline)
        return _inserted(text, _end(_last(collection), text), f", {inline}")
    first = collection.value[0][0] if _is_mapping(collection) else collection.value[0]
    column = first.start_mark.column
    if not _is_mapping(collection):
        dash = text.rindex("-", 0, first.start_mark.index)
        column = dash - text.rfind("\n", 0, dash) - 1
    addition = "".join(f"\n{' ' * column}{line}" for line in lines)
    return _inserted(text, _line_end(text, _end(collection, text)), addition)


def _replaced(text: str, node: Any, value: str) -> str:
    start = node.start_mark.index
    gap = " " if text[start - 1] == ":" else ""
    if isinstance(node, yaml.SequenceNode) and not node.flow_style:
        gap = "  "  # a list may stand level with its key, and a scalar may not
    return text[:start] + gap + value + text[_end(node, text) :]


def _end(node: Any, text: str) -> int:
    """Where a node's own text ends; its end mark also takes in the comments after it."""
    while isinstance(node.value, list) and not node.flow_style:
        node = _last(node)
    return len(text[: node.end_mark.index].rstrip())


def _last(collection: Any) -> Any:
    return collection.value[-1][1] if _is_mapping(collection) else collection.value[-1]


def _line_end(text: str, index: int) -> int:
    return found if (found := text.find("\n", index)) >= 0 else len(text)


def _inserted(text: str, index: int, addition: str) -> str:
    return text[:index] + addition + text[index:]


def _is_mapping(node: Any) -> bool:
    return isinstance(node, yaml.MappingNode)
