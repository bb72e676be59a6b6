"""YAML as people write it: every scalar stays text and knows its line, and no file can hang us."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from mam_invoke.system import files, limits
from mam_invoke.system.errors import MamError
from mam_invoke.system.text import one_line, plain_key

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_BARE = re.compile(r"(?:[^\W\d]|/)[\w./ +@()-]*(?<! )")
_NOT_TEXT = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")


class Text(str):
    """A scalar that remembers where it stands, as `file:line`."""

    where: str = ""
    quoted: bool = False


def where(value: object, otherwise: object) -> str:
    """Where `value` was written, for a message."""
    if isinstance(value, Text):
        return value.where
    if isinstance(value, dict | list) and value:
        return where(next(iter(value)), otherwise)
    return str(otherwise)


def is_null(value: object) -> bool:
    """Whether a value was left empty."""
    if isinstance(value, Text) and not value.quoted:
        return value.lower() in ("", "~", "null")
    return value is None


def fields(mapping: dict[Any, Any], source: object) -> dict[Text, Any]:
    """A mapping with its keys in plain spelling; two spellings of one key must agree."""
    found: dict[Text, Any] = {}
    for key, value in mapping.items():
        name = Text(plain_key(key))
        name.where = where(key, source)
        if name in found and found[name] != value:
            raise MamError(f"{name.where}: '{one_line(name)}' is given twice. Keep one.")
        found[name] = value
    return found


def scalar(value: str) -> str:
    """`value` written so that every YAML reader takes it as this text."""
    bare = _BARE.fullmatch(value) and value.lower() not in _NOT_TEXT
    return value if bare else json.dumps(value, ensure_ascii=False)


def load(path: Path) -> Any:
    """The file's one document as dicts, lists and Text, or None when it is empty."""
    return parse(files.read_text(path, limits.YAML_BYTES), path)


def load_config(path: Path) -> Any:
    """As `load`, but outside the `mam` section a key may be repeated, as Invoke allows."""
    return parse(files.read_text(path, limits.YAML_BYTES), path, section="mam")


def parse(text: str, source: object, section: str | None = None) -> Any:
    try:
        return _Builder(yaml.parse(text, _Parser), source, section).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = min(mark.line, text.rstrip("\n").count("\n")) if mark else 0
        raise MamError(f"{source}:{_explain(text.split(chr(10)), line, error)}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1
        raise MamError(f"{source}:{line}: holds a control character. Remove it.") from None


def _explain(lines: list[str], at: int, error: yaml.MarkedYAMLError) -> str:
    """The line and cause of a syntax error, in plain words for the causes that are hard to see."""
    if lines[at].lstrip(" ").startswith("\t"):
        return f"{at + 1}: indented with a tab. Use spaces."
    if lines[at].startswith("```"):
        return f"{at + 1}: a Markdown code fence, which is not YAML. Remove it."
    for near in range(max(at - 1, 0), at + 1):
        if re.search(r"(^ *|[:-])[\xa0\u3000]", lines[near]):
            return f"{near + 1}: has a no-break or wide space. Type a plain one."
    return f"{at + 1}: not valid YAML ({error.problem}). Fix that line."


class _Builder:
    """Builds from parser events, since the limits must hold before anything is expanded."""

    def __init__(self, events: Iterator[Any], source: object, section: str | None) -> None:
        self._section = section
        self._is_ours = section is None  # whether the value being built is ours to judge
        self._events = events
        self._source = source
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def document(self) -> Any:
        content = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                value = self._value(event, 0)
                if is_null(value):
                    continue
                if content is not None:
                    raise self._error(event, "a second YAML document starts here. Keep one.")
                content = value
        return content

    def _value(self, event: Any, depth: int) -> Any:
        if depth > limits.YAML_DEPTH:
            raise self._error(event, f"nested deeper than {limits.YAML_DEPTH} levels. Flatten it.")
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"*{event.anchor} has no anchor above it. Add one.")
            value, size = self._anchors[event.anchor]
            self._count(event, size)
            return value
        before = self._values
        self._count(event, 1)
        if isinstance(event, yaml.ScalarEvent):
            value = Text(event.value)
            value.where, value.quoted = self._where(event), bool(event.style)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1) for item in self._until_end()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - before)
        return value

    def _mapping(self, depth: int) -> dict[Text, Any]:
        own: dict[Text, Any] = {}
        inherited: dict[Text, Any] = {}
        for event in self._until_end():
            key = self._value(event, depth)
            if depth == 1 and self._section:
                self._is_ours = isinstance(key, Text) and plain_key(key) == self._section
            value = self._value(next(self._events), depth)
            if not isinstance(key, Text):
                raise self._error(event, "a key must be plain text. Put it in quotes.")
            if key == "<<" and not key.quoted:
                for parent in value if isinstance(value, list) else [value]:
                    if not isinstance(parent, dict):
                        raise self._error(event, "'<<' takes a mapping. Point it at one.")
                    inherited = {**parent, **inherited}
            elif not self._is_ours:
                own[key] = value
            elif own.setdefault(key, value) != value:
                raise self._error(event, f"'{one_line(key)}' is given twice. Keep one.")
        return {**own, **{key: value for key, value in inherited.items() if key not in own}}

    def _until_end(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _count(self, event: Any, values: int) -> None:
        self._values += values
        if self._values > limits.YAML_VALUES:
            raise self._error(
                event, f"expands to more than {limits.YAML_VALUES} values. Use fewer aliases."
            )

    def _where(self, event: Any) -> str:
        return f"{self._source}:{event.start_mark.line + 1}"

    def _error(self, event: Any, problem: str) -> MamError:
        return MamError(f"{self._where(event)}: {problem}")
