"""The declarations of `Options` as a table, for the code that walks over all of them."""

from dataclasses import fields
from typing import NamedTuple

from mam_invoke.config.value import Options

LIST_KINDS = ("names", "commands", "patterns", "paths", "pairs")


class Option(NamedTuple):
    name: str
    group: str | None
    kind: str
    help: str
    default: object
    stored: bool

    @property
    def off(self) -> object:
        """The option's value when it is turned off or empty."""
        if self.kind in (*LIST_KINDS, "team"):
            return ()
        if self.kind in ("focus", "profiles"):
            return {}
        return {"switch": False, "count": 0}.get(self.kind)


OPTIONS = {
    each.name: Option(each.name, **each.metadata) for each in fields(Options) if each.metadata
}
FLAGS = tuple(option for option in OPTIONS.values() if option.group)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")
