"""The built-in profiles on screens of the real CLIs, and the user's own profiles."""

import time

import pytest

from mam_invoke.agents.catalog import recognise, with_user_profiles
from mam_invoke.agents.screen import Activity
from mam_invoke.system.errors import MamError
from mam_invoke.system.processes import Terminal
from mam_invoke.transports.tmux import generic_rules
from mam_invoke.transports.tmux.profile_rules import read
from mam_invoke.transports.tmux.screen import plain_lines, squeeze
from tests.agents import screens
from tests.agents.screens import drawn

PROFILES = with_user_profiles({})
CLIS = ["claude", "codex", "gemini", "opencode", "hermes"]
RULE = "─" * 40
SCENES = {
    "fresh": (Activity.IDLE, ""),
    "pasted": (Activity.IDLE, screens.POINTER),
    "draft": (Activity.IDLE, "please fix the"),
    "wide-draft": (Activity.IDLE, "first line second line"),
    "talk": (Activity.IDLE, ""),
    "refused": (Activity.IDLE, ""),
    "recovered": (Activity.IDLE, ""),
    "busy": (Activity.BUSY, ""),
    "busy-draft": (Activity.BUSY, "please fix the"),
    "retrying": (Activity.RETRYING, ""),
    "limit": (Activity.LIMIT, ""),
    "error": (Activity.LIMIT, ""),
    "approval": (Activity.DIALOG, ""),
    "menu": (Activity.DIALOG, ""),
    "trust": (Activity.DIALOG, ""),
    "quota-question": (Activity.DIALOG, ""),
    "logged-out": (Activity.DIALOG, ""),
    "waits-for-reset": (Activity.RETRYING, ""),
    "timed-out": (Activity.LIMIT, ""),
    "no-connection": (Activity.LIMIT, ""),
    "background-agent": (Activity.BUSY, ""),
    "background-shell": (Activity.IDLE, ""),
    "no-such-host": (Activity.LIMIT, ""),
    "out-of-credits": (Activity.DIALOG, ""),
    "limit-has-reset": (Activity.DIALOG, ""),
    "to-do-list": (Activity.BUSY, ""),
    "narrow": (Activity.IDLE, ""),
    "narrow-pasted": (Activity.IDLE, screens.POINTER),
    "narrow-busy": (Activity.BUSY, ""),
    "narrow-approval": (Activity.DIALOG, ""),
    "narrow-limit": (Activity.LIMIT, ""),
    "0.172-fresh": (Activity.IDLE, ""),
    "0.172-draft": (Activity.LIMIT, "one three"),
    "0.172-busy": (Activity.BUSY, ""),
    "0.172-limit": (Activity.LIMIT, ""),
    "0.172-near-limit": (Activity.DIALOG, ""),
    "vim-insert": (Activity.IDLE, ""),
    "vim-normal": (Activity.IDLE, ""),
}
MINE = {"idle": "^ready", "busy": "^working", "dialog": r"\[y/n\]", "limit": "^out of quota"}
CAPTURED = sorted((path.parent.name, path.stem) for path in screens.FOLDER.glob("*/*.txt"))


def rewritten(screen, old, new):
    lines = plain_lines(screen)
    assert any(old in line for line in lines)
    return screen._replace(styled=tuple(line.replace(old, new) for line in lines))


@pytest.mark.parametrize("titled", [True, False], ids=["title", "no-title"])
@pytest.mark.parametrize(("cli", "scene"), CAPTURED)
def test_real_screen(cli, scene, titled):
    screen = screens.load(cli, scene)
    reading = read(screen if titled else screen._replace(title=""), PROFILES[cli].screen)
    activity, box = SCENES[scene]
    assert (reading.activity, squeeze(reading.box or "")) == (activity, squeeze(box))
    assert reading.box is not None or activity is Activity.DIALOG


@pytest.mark.parametrize("cli", CLIS)
def test_an_answer_that_quotes_errors_and_dialogs_is_only_an_answer(cli):
    screen = screens.load(cli, "talk")
    shown = "\n".join(plain_lines(screen))
    assert "429 rate limit exceeded" in shown
    assert read(screen, PROFILES[cli].screen).activity is Activity.IDLE


@pytest.mark.parametrize("cli", CLIS)
def test_a_limit_is_reported_in_the_words_of_the_cli(cli):
    detail = read(screens.load(cli, "limit"), PROFILES[cli].screen).detail
    assert "limit" in detail or "quota" in detail


def test_the_menu_that_follows_a_limit_is_reported_by_its_cause():
    reading = read(screens.load("claude", "out-of-credits"), PROFILES["claude"].screen)
    assert "out of usage credits" in reading.detail


@pytest.mark.parametrize(
    ("cli", "old", "new"),
    [
        ("claude", "Request rejected (429) · Rate limit exceeded.", "401 Invalid API key"),
        ("codex", "You’ve hit your usage limit.", "unexpected status 401 Unauthorized."),
        ("opencode", "The usage limit has been reached.", "Incorrect API key provided."),
        ("hermes", "HTTP 429: The usage limit has been", "HTTP 401: no such key was"),
    ],
)
def test_an_error_that_will_not_pass_is_no_limit(cli, old, new):
    screen = rewritten(screens.load(cli, "limit"), old, new)
    assert read(screen, PROFILES[cli].screen).activity is not Activity.LIMIT


@pytest.mark.parametrize("cli", CLIS)
def test_a_box_without_the_cursor_is_not_typed_into(cli):
    screen = screens.load(cli, "talk")._replace(cursor_y=0)
    assert read(screen, PROFILES[cli].screen)[:2] == (Activity.UNKNOWN, None)


@pytest.mark.parametrize("cli", [*CLIS, "agy"])
def test_a_redesigned_cli_is_unknown(cli):
    assert (
        read(drawn("Welcome to version 9", "λ ‸"), PROFILES[cli].screen).activity
        is Activity.UNKNOWN
    )


@pytest.mark.parametrize(
    ("cli", "scene"), [(cli, scene) for cli, scene in CAPTURED if scene in ("approval", "trust")]
)
def test_a_dialog_is_still_one_when_the_generic_rules_take_over(cli, scene):
    terminal = Terminal(line_mode=False, echoes=False, unread=0)
    reading = generic_rules.read(
        screens.load(cli, scene), terminal, PROFILES["generic"].screen, "", None
    )
    assert reading.activity is Activity.DIALOG


@pytest.mark.parametrize("cli", CLIS)
def test_a_cli_that_has_drawn_nothing_yet_has_no_box(cli):
    terminal = Terminal(line_mode=False, echoes=False, unread=0)
    blank = drawn("", "", "")._replace(cursor_x=79)
    assert generic_rules.read(blank, terminal, PROFILES[cli].screen, "", None).box is None


@pytest.mark.parametrize(
    ("cli", "lines"),
    [
        ("claude", [RULE, "! ‸", RULE, "  ! for shell mode"]),
        ("codex", [RULE, "! ‸", RULE, "  GPT · /p", "      Shell mode"]),
        ("gemini", [RULE, "  shell mode enabled (esc to disable)", "", " ! ‸"]),
        (
            "opencode",
            ["  ┃", "  ┃  ‸", "  ┃", "  ┃  Shell", "  ╹" + "▀" * 40, " esc exit shell mode"],
        ),
    ],
)
def test_shell_mode_needs_the_user(cli, lines):
    assert read(drawn(*lines), PROFILES[cli].screen).activity is Activity.DIALOG


def test_codex_is_not_ready_while_its_trust_dialog_may_still_come():
    screen = drawn(RULE, "› ‸", RULE, "  ? for shortcuts")
    assert read(screen, PROFILES["codex"].screen).activity is Activity.BUSY


def test_a_draft_is_seen_from_an_empty_line_of_it():
    screen = drawn(RULE, "❯ ‸", "", "  third line", RULE)
    assert read(screen, PROFILES["claude"].screen).box == "third line"


def test_a_side_panel_is_cut_off_by_columns_not_characters():
    row = "  ┃  ‸한국어" + " " * 14 + "Todo"
    screen = drawn("  ┃", row, "  ┃", "  ┃  Build · m", "  ╹" + "▀" * 20)
    assert read(screen, PROFILES["opencode"].screen).box == "한국어"


@pytest.mark.parametrize("cli", [*CLIS, "agy"])
@pytest.mark.parametrize("line", [RULE, "  ┃", "  ┃  429", "  ⎿  API Error 500", "│ ● 1. a", ""])
def test_a_huge_monotonous_pane_is_read_quickly(cli, line):
    started = time.process_time()
    read(drawn(*[line] * 200), PROFILES[cli].screen)
    assert time.process_time() - started < 1


@pytest.mark.parametrize(
    ("lines", "activity"),
    [
        ([RULE, "> ‸", RULE, "? for shortcuts"], Activity.IDLE),
        ([RULE, "> ‸", RULE, "esc to cancel"], Activity.BUSY),
        (["  Press esc to cancel", RULE, "> ‸", RULE, "? for shortcuts"], Activity.IDLE),
        (["Do you trust the contents of this project?", "> Yes", "  No"], Activity.DIALOG),
        ([" How's the CLI experience so far?", " [0] Skip", "? for shortcuts"], Activity.DIALOG),
        (["⚠ Individual quota reached.", "Error ID: 1", RULE, "> ‸", RULE], Activity.LIMIT),
    ],
)
def test_agy_as_its_users_describe_it(lines, activity):
    assert read(drawn(*lines), PROFILES["agy"].screen).activity is activity


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["claude"], "claude"),
        (["2.1.358", "/home/me/.local/share/claude/versions/2.1.358"], "claude"),
        (["node", "/usr/lib/node_modules/@anthropic-ai/claude-code/cli.js"], "claude"),
        (["node", "/usr/local/bin/codex"], "codex"),
        (["node", "/usr/local/bin/gemini"], "gemini"),
        (["opencode"], "opencode"),
        (["python", "/home/me/.local/bin/hermes"], "hermes"),
        (["python3", "import sys; from hermes_cli.main import main; main()"], "hermes"),
        (["agy"], "agy"),
        (["python", "/home/me/claude/my_agent.py"], None),
        (["strategy"], None),
    ],
)
def test_recognising_a_process(names, expected):
    profile = recognise(names, PROFILES)
    assert (profile and profile.name) == expected


class TestUserProfiles:
    @pytest.mark.parametrize(
        ("lines", "activity", "box"),
        [
            (["ready", "> ‸"], Activity.IDLE, ""),
            (["> half a", "thought‸", "ready"], Activity.IDLE, "half a\nthought"),
            (["working", "> ‸"], Activity.BUSY, ""),
            (["Remove it? [y/n]", "one", "two", "> ‸", "ready"], Activity.DIALOG, ""),
            (["out of quota", "> ‸", "ready"], Activity.LIMIT, ""),
            (["> ‸", "out of quota"], Activity.LIMIT, ""),
            (["out of quota", "Done.", "> ‸", "ready"], Activity.IDLE, ""),
            (["> ‸"], Activity.UNKNOWN, ""),
        ],
    )
    def test_a_few_patterns_are_enough(self, lines, activity, box):
        profile = with_user_profiles({"mine": MINE})["mine"].screen
        assert read(drawn(*lines), profile)[:2] == (activity, box)

    def test_adjusting_a_built_in_one_keeps_the_rest(self):
        agy = with_user_profiles({"agy": {"inline": True}})["agy"]
        assert (agy.inline, agy.screen.busy) == (True, PROFILES["agy"].screen.busy)

    def test_a_variant_does_not_claim_the_process_of_its_base(self):
        profiles = with_user_profiles({"work": {"base": "claude", "command": "work-claude"}})
        assert profiles["work"].screen.box == profiles["claude"].screen.box
        assert recognise(["claude"], profiles).name == "claude"

    @pytest.mark.parametrize(
        ("fields", "message"),
        [
            ({"bussy": "x"}, "Did you mean 'busy'"),
            ({"busy": "("}, "not a regular expression"),
            ({"base": "cluade"}, "Did you mean 'claude'"),
            ({"box": "^> .*"}, "Add a group"),
        ],
    )
    def test_mistakes_are_named(self, fields, message):
        with pytest.raises(MamError, match=message):
            with_user_profiles({"mine": fields})
