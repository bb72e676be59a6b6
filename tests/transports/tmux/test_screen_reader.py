"""When an agent counts as idle, on screens that change over made-up time. `‸` marks the cursor."""

import json
import time
from types import SimpleNamespace

import pytest

from mam_invoke.agents.catalog import with_user_profiles
from mam_invoke.agents.screen import Activity
from mam_invoke.transports.tmux.screen_reader import ScreenReader
from tests.agents.screens import drawn

RULE = "─" * 40
PROFILES = with_user_profiles({"mine": {"idle": "^ready", "busy": "^working"}})
IDLE, BUSY, DIALOG = Activity.IDLE, Activity.BUSY, Activity.DIALOG
LIMIT, RETRYING = Activity.LIMIT, Activity.RETRYING


@pytest.fixture
def reader_of(tmp_path):
    def make(cli):
        process = SimpleNamespace(pid=7, started="100", environment={"HOME": str(tmp_path)})
        pane = SimpleNamespace(tty=str(tmp_path / "no-terminal"))
        return ScreenReader(SimpleNamespace(profile=PROFILES[cli], process=process, pane=pane))

    return make


def claude(*output, footer=("  ? for shortcuts",)):
    return drawn("❯ mam-turn 1", *output, RULE, "❯ ‸", RULE, *footer)


def just_drawn(screen):
    return screen._replace(output_at=int(time.time()) + 3600, cursor_shown=True)


def may_type(reader, screen, now):
    reading = reader.read(just_drawn(screen), now)
    return reader.at_rest and reading.box == ""


WAITS = "⏺ Usage limit reached · continuing automatically at 9:40pm · esc to cancel"
WAITS_BELOW = (
    "  ⚠ Usage limit reached · limit resets 9:40pm",
    "    Continuing automatically at 9:40pm · esc to cancel",
)
HAS_RESET = ("  Your usage limit has reset", "  Press enter to continue")
TO_DO = [f"     ☐ Step {n}" for n in range(14)]
LIMITED = "■ You've hit your usage limit. Try again at 9:40 PM."


@pytest.mark.parametrize(
    ("cli", "screen", "activity"),
    [
        ("claude", claude(WAITS, footer=WAITS_BELOW), RETRYING),
        ("claude", claude(WAITS.replace("reached", "reached again")), RETRYING),
        ("claude", claude("  ⎿  Usage limit reached again", footer=WAITS_BELOW), RETRYING),
        ("claude", claude(WAITS, "● Done.", "✻ Baked for 2s"), IDLE),
        ("claude", claude(WAITS, footer=HAS_RESET), DIALOG),
        ("claude", claude("  ⎿  You're out of extra usage · resets 4am (Etc/UTC)"), LIMIT),
        ("claude", claude("  ⎿  Opus weekly limit reached ∙ resets Mon"), LIMIT),
        ("claude", claude("  ⎿  Your seat is used up · resets 4am"), LIMIT),
        ("claude", claude("∷ API Error: Unable to connect to API (ENOTFOUND)"), LIMIT),
        ("claude", claude("  ⎿  Request timed out"), LIMIT),
        ("claude", claude("  ⎿  Not logged in · Please run /login"), DIALOG),
        ("claude", claude("  ⎿  Not logged in · Please run /login", "❯ /login", "● Hi"), IDLE),
        ("claude", claude("✻ Cogitated for 2m 6s · 1 shell still running"), BUSY),
        ("claude", claude("✻ Baked for 2s · 1 shell still running", "● Passed."), IDLE),
        ("claude", claude("✻ Waiting for 1 background agent to finish"), BUSY),
        ("claude", claude("✻ Waiting for 1 background agent to finish", "● Found."), IDLE),
        ("claude", claude("✻ Testing…", *TO_DO, footer=["  my status"]), BUSY),
        ("claude", claude("● Some", footer=["  ctrl+c to stop"]), BUSY),
        ("claude", claude("◐ Pondering… (3s)", footer=["  my status"]), BUSY),
        ("codex", drawn("› hi", "", LIMITED, "", "› ‸", "", "  gpt-5.5 · ~/p", ""), LIMIT),
        ("codex", drawn(LIMITED, "› ‸", "  ? for shortcuts     90% context left"), LIMIT),
        ("codex", drawn("› hi", "", "• Done.", "", "› ‸", "", "  gpt-5.5"), IDLE),
        ("codex", drawn("• Working (2s • esc to interrupt)", "", "› ‸", "", "  gpt-5.5"), BUSY),
        ("codex", drawn("■ Stream closed before", "its end: disconnected", "› ‸"), LIMIT),
        ("hermes", drawn(RULE, "☤ ‸"), BUSY),
        ("hermes", drawn(RULE, "☤ ❯ ‸msg=interrupt · /queue", RULE), BUSY),
        ("hermes", drawn(RULE, "✚ ❯ ‸", RULE, " ☤ model"), BUSY),
        ("hermes", drawn(RULE, "work ❯ ‸", RULE), IDLE),
        ("hermes", drawn(RULE, "❯ ‸\x1b[3mExplain this error\x1b[0m", RULE), IDLE),
    ],
)
def test_screens_of_real_use(reader_of, cli, screen, activity):
    reading = reader_of(cli).read(just_drawn(screen), 0)
    assert (reading.activity, reading.box) == (activity, "")


def test_a_draft_with_a_blank_line_is_seen_in_a_box_without_rules(reader_of):
    screen = drawn("› ‸", "", "  third line", "", "  gpt-5.5 · ~/p")
    assert reader_of("codex").read(screen, 0).box == "third line"


def test_a_screen_that_has_long_been_silent_is_idle_at_first_sight(reader_of):
    reader = reader_of("claude")
    reader.read(claude("● Done.", footer=["  my status"]), 0)
    assert reader.at_rest


def test_a_screen_that_was_just_drawn_must_first_stand_still(reader_of):
    reader = reader_of("claude")
    assert [may_type(reader, claude("● Done."), now) for now in (0, 1, 2)] == [False, False, True]


def test_the_idle_mark_is_believed_at_once_after_the_busy_mark_was_seen(reader_of):
    reader = reader_of("claude")
    assert not may_type(reader, claude("✻ Working…"), 0)
    assert may_type(reader, claude("● Done."), 0.01)
    assert not may_type(reader, claude("● Streaming te", footer=["  my status"]), 0.02)


@pytest.mark.parametrize("every", [0.1, 1.0])
@pytest.mark.parametrize(
    ("cli", "frame"),
    [
        ("claude", lambda n: claude(f"◐ Mull {n}s")),
        ("claude", lambda n: claude("● " + "word " * n, footer=["  my status"])),
        ("hermes", lambda n: drawn(RULE, "❯ ‸", RULE, " " + "|/-"[n % 3])),
        ("hermes", lambda n: drawn(RULE, "❯ ‸", RULE)._replace(title="◐◓◑"[n % 3])),
        ("mine", lambda n: drawn(f"step {n}", "ready", "> ‸")),
    ],
)
def test_a_changing_screen_is_never_typed_into(reader_of, cli, frame, every):
    reader = reader_of(cli)
    assert not any(may_type(reader, frame(n), n * every) for n in range(20))
    assert reader.read(just_drawn(frame(20)), 20 * every).activity is BUSY
    assert may_type(reader, frame(20), 20 * every + 2)


def test_a_clock_around_the_box_is_no_work(reader_of):
    reader = reader_of("claude")
    looks = [claude(f"  12:00:0{n}", footer=[f"  up {n}s"]) for n in range(4)]
    assert [may_type(reader, look, n) for n, look in enumerate(looks)][2:] == [True, True]


def test_a_still_screen_without_the_idle_mark_costs_time(reader_of):
    reader, new_mark = reader_of("mine"), drawn("[on it]", "> ‸")
    reader.read(drawn("ready", "> ‸"), 0)
    assert not any(may_type(reader, new_mark, now) for now in range(1, 30))
    assert may_type(reader, new_mark, 32)


def test_a_server_in_the_background_does_not_hold_an_agent_up_for_ever(reader_of):
    reader, screen = reader_of("claude"), claude("✻ Baked for 2s · 1 shell still running")
    assert [may_type(reader, screen, now) for now in (0, 200, 301)] == [False, False, True]


@pytest.mark.parametrize(
    ("status", "activity", "at_rest"),
    [
        ({"status": "busy", "procStart": "100"}, BUSY, False),
        ({"status": "shell"}, BUSY, False),
        ({"status": "waiting", "waitingFor": "permission prompt"}, DIALOG, False),
        ({"status": "idle"}, IDLE, True),
        ({"status": "busy", "procStart": "99"}, IDLE, False),
        ({"status": "dreaming"}, IDLE, False),
        (["busy"], IDLE, False),
    ],
)
def test_the_status_that_claude_writes_comes_first(reader_of, tmp_path, status, activity, at_rest):
    (tmp_path / ".claude/sessions").mkdir(parents=True)
    (tmp_path / ".claude/sessions/7.json").write_text(json.dumps(status))
    reader = reader_of("claude")
    reading = reader.read(just_drawn(claude("● Some te", footer=["  my status"])), 0)
    assert (reading.activity, reader.at_rest) == (activity, at_rest)
