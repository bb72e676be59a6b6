"""Claude Code. Its own marks stand in the first column; what the model says is indented."""

import re

from mam_invoke.agents.profiles.base import PASSING_ERROR, Launch, Profile, Seat, checks_in_words

_SPINNER = r"^[·✢✳✶✻✽*] "
# In dontAsk mode whatever no rule allows is refused, so nothing waits for the user.
_MODE = ("--permission-mode", "dontAsk")


def launch(seat: Seat) -> Launch:
    if not seat.edits:
        # The user's own allow rules would widen this one, so their settings are not loaded.
        # That drops the project's CLAUDE.md too, which comes back as that of an added folder.
        settings = ("--setting-sources", "", "--add-dir", str(seat.root))
        return Launch(
            ("--allowedTools", "Edit(/.mam/**)", *settings, *_MODE),
            "may read, and write only under .mam/; your settings.json files are not loaded",
            env={"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "1"},
        )
    if seat.shell:
        commands, may = ["Bash"], "may edit the project, and run any command"
    else:
        escaped = (re.sub(r"[\\()*]", r"\\\g<0>", check) for check in seat.check_commands)
        commands = [f"Bash({check})" for check in escaped]
        may = f"{checks_in_words(seat)} that changes anything, unless your own settings allow it"
    return Launch(("--allowedTools", "Edit(/**)", *commands, *_MODE), may)


PROFILE = Profile(
    name="claude",
    maker="Anthropic",
    command="claude",
    process=r"(^|/)claude(\.exe)?$|/claude-code/|/claude/versions/",
    box=r"^─{3}.*\n❯(?P<text>.*(?:\n(?:  .*)?)*)\n─{3}",
    collapsed=r"\[Pasted text #\d+[^\]]*\]",
    idle=r"^─{3}",
    # The footer's hint is hidden by a draft, and the spinner by streaming text.
    busy=rf"{_SPINNER}\S.*…|^─{{3}}.*\n(?:  .*\n)*  .*esc to interrupt.*(?:\n  .*)*\Z",
    dialog=(
        r"^ (?:Do you want to|Would you like to|Trust this folder|❯ \S)|^  ! for shell mode.*\Z"
        r"|(?i:(?:^ ?|(?:enter|tab) to .*)esc to (?:cancel|exit|close|go back)).*\Z"
    ),
    retrying=(
        rf"{_SPINNER}.*[Rr]etrying in \d.*"
        r"|^  .*Usage limit reached.*[Cc]ontinuing automatically.*(?:\n  .*)?\Z"
    ),
    limit=(
        rf"^(?:∷|  ⎿) +(?:API Error.*{PASSING_ERROR}|You.ve hit your .*limit|Usage limit reached)"
        r".*(?:\n(?: |✻ \w+ for ).*)*"
    ),
    clear="/clear",
    launch=launch,
)
