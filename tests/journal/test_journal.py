"""An event is folded before it is written."""

import contextlib
from pathlib import Path

import msgspec
import pytest

from mam_invoke.journal.event_file import Reader, Writer
from mam_invoke.journal.events.event import Event, name_in_journal
from mam_invoke.journal.events.review import Built, RoundStarted
from mam_invoke.journal.events.run import Noted, RunStarted
from mam_invoke.journal.events.turns import TurnDelivered
from mam_invoke.journal.words import Goal


@pytest.fixture
def writer(tmp_path):
    with contextlib.closing(Writer(tmp_path / "journal.jsonl")) as opened:
        opened.append(
            RunStarted(
                format=1, run="r", goal=Goal.LOOP, options={}, plan="", start=None, base=None
            )
        )
        yield opened


@pytest.mark.parametrize("event", [TurnDelivered(turn="none"), Built(report="x"), Noted(text=3)])
def test_an_event_that_cannot_be_folded_is_never_written(writer, event):
    before = writer.path.read_bytes()
    with pytest.raises((LookupError, msgspec.ValidationError)):
        writer.append(event)
    assert writer.path.read_bytes() == before
    writer.append(RoundStarted(round=1))
    assert Reader(writer.path).catch_up() == writer.state


def test_a_name_that_is_not_utf_8_is_stored_as_it_is(writer):
    writer.append(Noted(text="caf\udce9"))
    assert Reader(writer.path).catch_up().warnings == ["caf\udce9"]


def test_events_and_fields_of_a_later_release_are_passed_over(writer):
    writer.write(b'{"event": "novel", "at": 5}\n{"event": "noted", "at": 6, "text": "x", "y": 1}\n')
    state = Reader(writer.path).catch_up()
    assert (state.warnings, state.clock.updated_at) == (["x"], 6)


def test_the_manual_names_every_event():
    manual = (Path(__file__).parents[2] / "docs/journal.md").read_text()
    names = [name_in_journal(each.__name__) for each in _recorded_kinds(Event)]
    assert len(names) > 40
    assert [name for name in names if f"`{name}`" not in manual] == []


def _recorded_kinds(kind):
    below = kind.__subclasses__()
    return [leaf for each in below for leaf in _recorded_kinds(each)] if below else [kind]
