"""The events of a journal: one class each, which knows what it does to the state."""

import json
from typing import Any

import msgspec

from mam_invoke.journal.events import (
    checkouts,
    checks,
    commits,
    ownership,
    people,
    plan,
    review,
    run,
    set_aside,
    turns,
)
from mam_invoke.journal.events.event import Event, name_in_journal

_MODULES = (
    checkouts,
    checks,
    commits,
    ownership,
    people,
    plan,
    review,
    run,
    set_aside,
    turns,
)
_CLASSES = {
    name_in_journal(name): value
    for module in _MODULES
    for name, value in vars(module).items()
    if isinstance(value, type) and issubclass(value, Event)
}


def encode(event: Event) -> bytes:
    # Through `json`, which can store a file name that is not UTF-8.
    fields = msgspec.to_builtins(event)
    return json.dumps({"event": fields["event"], "at": event.at, **fields}).encode() + b"\n"


def decode(fields: dict[str, Any]) -> Event:
    """Fields of the wrong name or type are a msgspec.ValidationError."""
    known = _CLASSES.get(fields["event"])
    if known is None:
        return Event(at=float(fields["at"]))
    return msgspec.convert(fields, known)
