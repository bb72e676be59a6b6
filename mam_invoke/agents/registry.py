"""Reading `.mam/agent-sessions.yaml`, in each of the shapes that people and tools write."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from mam_invoke.system import yamltext
from mam_invoke.system.errors import MamError
from mam_invoke.system.naming import invocation
from mam_invoke.system.text import one_line, plain_key
from mam_invoke.system.yamltext import is_null, where

_FIELDS = ("name", "role", "status", "agent", "socket", "pane", "tmux_server")
_SHAPE = "Write a 'sessions:' list whose entries have a 'name' and a 'role'."


class Entry(NamedTuple):
    name: str
    roles: tuple[str, ...] = ()
    status: str = ""
    agent: str = ""
    socket: str = ""
    pane: str = ""
    tmux_server: str = ""  # the name for `tmux -L`, as the original Multi-Agent Mux writes it

    def has_role(self, role: str) -> bool:
        return any(role in plain_key(own) for own in self.roles)

    @property
    def role(self) -> str:
        return ", ".join(self.roles)

    @property
    def listed_as_running(self) -> bool:
        return self.status in ("", "running")


def read(path: Path) -> dict[str, Entry]:
    """The entries by name, in the file's order. A missing file has none."""
    return entries_of(yamltext.load(path), path) if path.exists() else {}


def staleness(path: Path) -> list[str]:
    """A warning, where the original Multi-Agent Mux keeps the truth in its database."""
    database = path.with_name(f"{path.stem}.db")
    if not database.exists():
        return []
    return [
        f"{path} may be stale: the original Multi-Agent Mux keeps its sessions in {database.name} "
        "beside it, which is not read here. If a live session is missing or listed as stopped, run "
        f"`{invocation('adopt')} NAME --role ROLE`, and again if that tool rewrites the file"
    ]


def entries_of(document: Any, path: Path) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for fields, name in _records(sessions_of(document, path)[1], path):
        entry = _entry(fields, name, path)
        earlier = entries.setdefault(entry.name, entry)
        # Tools that only append leave a stopped entry above the running one of the same name.
        if earlier != entry and entry.listed_as_running:
            if earlier.listed_as_running:
                raise MamError(
                    f"{where(fields, path)}: session '{one_line(entry.name)}' is listed twice, "
                    "with different fields. Keep one."
                )
            entries[entry.name] = entry
    return entries


def sessions_of(document: Any, path: Path) -> tuple[str | None, Any]:
    """The key that holds the sessions, if they are under one, and the sessions."""
    if not isinstance(document, dict):
        return None, document
    keys = [
        key
        for key, value in document.items()
        if plain_key(key).endswith("sessions")
        and (is_null(value) or isinstance(value, list | dict))
        and not _is_record(value)
    ]
    filled = [key for key in keys if document[key] and not is_null(document[key])]
    if len(filled) > 1:
        usual = [key for key in filled if plain_key(key) in ("sessions", "tmux_sessions")]
        filled = usual or filled
    if len(filled) > 1:
        raise MamError(
            f"{where(filled[1], path)}: both '{one_line(filled[0])}' and '{one_line(filled[1])}' "
            "list sessions. Merge them into one."
        )
    key = next(iter(filled or keys), None)
    return key, document if key is None else document[key]


def _is_record(value: Any) -> bool:
    return isinstance(value, dict) and any(
        plain_key(key) in _FIELDS and not isinstance(field, dict) for key, field in value.items()
    )


def _records(sessions: Any, path: Path) -> list[tuple[dict[Any, Any], str | None]]:
    if is_null(sessions):
        return []
    if isinstance(sessions, list):
        for item in sessions:
            if not is_null(item) and not isinstance(item, dict):
                raise MamError(f"{where(item, path)}: this entry has no fields. {_SHAPE}")
        return [(item, None) for item in sessions if item and not is_null(item)]
    if isinstance(sessions, dict):
        records: list[tuple[dict[Any, Any], str | None]] = [
            ({} if is_null(fields) else fields, name)
            for name, fields in sessions.items()
            if is_null(fields) or isinstance(fields, dict)
        ]
        if records or not sessions:
            return records
    raise MamError(f"{where(sessions, path)}: this is no list of sessions. {_SHAPE}")


def _entry(written: dict[Any, Any], key: str | None, path: Path) -> Entry:
    known = {name: value for name, value in written.items() if plain_key(name) in _FIELDS}
    fields: dict[Any, Any] = yamltext.fields(known, path)

    def text(field: str, value: Any) -> str:
        if is_null(value) and not (field == "name" and value):
            return ""
        if not isinstance(value, str):
            raise MamError(f"{where(value, path)}: '{field}' must be text. Give it one value.")
        return value.strip()

    name = text("name", fields.get("name")) or text("name", key)
    if not name:
        raise MamError(f"{where(written, path)}: this entry has no 'name'. Add its tmux session.")
    role = fields.get("role")
    roles = [text("role", each) for each in (role if isinstance(role, list) else [role])]
    status, agent, socket = (text(each, fields.get(each)) for each in ("status", "agent", "socket"))
    # Other tools keep a mapping of their own under `pane`.
    pane = fields["pane"].strip() if isinstance(fields.get("pane"), str) else ""
    if socket:
        socket = os.path.join(path.parent.parent, os.path.expanduser(socket))
    server = text("tmux_server", fields.get("tmux_server"))
    status = plain_key(status).rstrip(".")
    return Entry(name, tuple(filter(None, roles)), status, agent.lower(), socket, pane, server)
