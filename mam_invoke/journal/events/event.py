"""What all events share. docs/journal.md gives the format."""

import re

import msgspec

from mam_invoke.journal.state import RunState


def name_in_journal(class_name: str) -> str:
    """`TurnOpened` is stored as `turn_opened`, so a released class keeps its name."""
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


class Event(msgspec.Struct, kw_only=True, tag_field="event", tag=name_in_journal):
    """A field that a release adds needs a default, since stored journals lack it."""

    at: float = 0.0  # set when it is written

    def apply(self, state: RunState) -> None:
        """Change the state. An event from a later release, unknown here, changes nothing."""


def fold(state: RunState, event: Event) -> None:
    event.apply(state)
    state.clock.updated_at = event.at
