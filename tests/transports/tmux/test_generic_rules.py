"""Screens of programs that no profile knows. `‸` marks the cursor."""

import pytest

from mam_invoke.agents.profile import GENERIC
from mam_invoke.agents.screen import Activity
from mam_invoke.system.processes import Terminal
from mam_invoke.transports.tmux import generic_rules
from tests.agents.screens import drawn

LINE = "mam-turn abcd1234 - read /p/.mam/request.md and follow it"


def read(picture, line_mode=False):
    terminal = Terminal(line_mode, echoes=line_mode, unread=0)
    screen = drawn(*picture.split("\n"))._replace(alternate=False, cursor_shown=True)
    return generic_rules.read(screen, terminal, GENERIC.screen, LINE, None)


@pytest.mark.parametrize(
    "picture",
    [
        "Run rm -rf build? 1. Yes 2. No ‸",
        "Run rm -rf build?\n  [1] Yes\n  [2] No\n‸",
        "Run rm -rf build? [1] Yes [2] No\n> ‸",
        "Delete it?\n  a) Yes\n  b) No\n‸",
        "Delete it?\n❯ Yes\n  No\n‸",
        "Delete it?\n  1. Allow this command\n  2. Deny\n> ‸",
        "Delete it? Press Enter to confirm\n> ‸",
        "Overwrite? (y/N)\n‸",
        "Choose a theme:\n‸",
        f"> {LINE}‸\n\nDo you want to proceed?",
    ],
)
@pytest.mark.parametrize("line_mode", [False, True])
def test_dialogs(picture, line_mode):
    assert read(picture, line_mode).activity is Activity.DIALOG


@pytest.mark.parametrize(
    "picture",
    [
        "‸",
        "✓ All done\n‸",
        f"You: {LINE}\n‸",
        "my agent> ‸",
        "You: ‸",
        "🤖 ‸",
        "Summary:\n1. Allow empty names\n2. No other change\n> ‸",
        "Done. Would you like me to add tests?\n‸",
        "Do you want more tests?\n> ‸",
        "> ‸\nPress Enter to send, Ctrl-C to quit",
        "Type a request and press Enter.\n‸",
        "╭────╮\n│ ‸   │\n╰────╯",
        "╭────╮\n│ > ‸ │\n╰────╯",
        "Overwrite? [y/n] y\n> ‸",
        "Run it? 1. Yes 2. No\n> 2\n> ‸",
        "> say hello\n  Hello.\n> ‸",
        "> say hello\n  Hello.\nagent> ‸",
    ],
)
def test_empty_boxes(picture):
    assert read(picture)[:2] == (Activity.UNKNOWN, "")


@pytest.mark.parametrize(
    "picture",
    ["> fix it:‸", "> ‸fix it", "fix it‸", "> fix it\n  ‸", "> fix it\n‸", f"> fix {LINE}‸"],
)
def test_drafts(picture):
    assert read(picture).box not in ("", None, LINE)


@pytest.mark.parametrize("prompt", ["❯ ", "› ", "> ", "You: ", "agent> ", "🤖 ", "λ ", ""])
@pytest.mark.parametrize(
    "draft", ["port it to C#", "C#", "F# ", "it costs 5$", "5$ ", "to C# ", "a -> ", "a Vec<T>"]
)
def test_a_draft_that_ends_like_a_prompt_is_a_draft(prompt, draft):
    assert read(f"{prompt}{draft}‸").box


@pytest.mark.parametrize("prompt", ["❯ ", "You: ", "my agent> ", "$ ", "λ "])
@pytest.mark.parametrize(
    "draft", ["one\n", "one\n\n", "one\n  x>", "one\nC# ", "one\n  ---\n  ", "why mam-turn?\n"]
)
def test_a_draft_of_several_lines_is_a_draft(prompt, draft):
    assert read(f"{prompt}{draft}‸").box


def test_a_draft_that_just_fills_its_row_is_a_draft():
    assert read("You: ".ljust(80, "x") + "\n‸").box


@pytest.mark.parametrize(
    "picture", ["agent> > ‸", "🤖 div>‸", "❯ >‸", "❯ %‸", "❯ me:‸", "> >‸", "❯ a list:\n  # ‸"]
)
def test_a_draft_that_is_a_prompt_sign_is_a_draft(picture):
    assert read(picture).box


@pytest.mark.parametrize(
    "prompt", ["❯ ", "❯ ❯ ", ">", "agent>", ">>> ", "me@host:~$ ", "(venv) bot$ ", "🤖 agent> "]
)
def test_usual_prompts(prompt):
    assert read(f"Done.\n{prompt}‸").box == ""
