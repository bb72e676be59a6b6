"""The events of a journal: one class each, which knows what it does to the state."""

import json
import re
from typing import Any

import msgspec

from mam_invoke.journal.events import checks, commits, people, places, review, run, showing, turns
from mam_invoke.journal.events.event import Event, name_in_journal
from mam_invoke.system import keys

_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_CLASSES = {
    name_in_journal(name): value
    for module in (checks, commits, people, places, review, run, showing, turns)
    for name, value in vars(module).items()
    if isinstance(value, type) and issubclass(value, Event)
}


def encode(event: Event) -> bytes:
    # Through `json`, which can store a file name that is not UTF-8.
    fields = msgspec.to_builtins(event)
    if keys.current():
        fields = _masked(fields)
    return json.dumps({"event": fields["event"], "at": event.at, **fields}).encode() + b"\n"


def _masked(value: Any, name: str = "") -> Any:
    """Git's ids stay, although `.env` may hold that of a commit."""
    if isinstance(value, str):
        is_id = _OBJECT_ID.fullmatch(value) and name not in ("task", "text")
        return value if is_id else keys.masked(value)
    if isinstance(value, dict):
        return {_masked(field): _masked(each, field) for field, each in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(each) for each in value]
    return value


def decode(fields: dict[str, Any]) -> Event:
    """Fields of the wrong name or type are a msgspec.ValidationError."""
    known = _CLASSES.get(fields["event"])
    if known is None:
        return Event(at=float(fields["at"]))
    return msgspec.convert(fields, known)
