"""agy, the Antigravity CLI. Built from its users' reports, and never run against the program."""

from mam_invoke.agents.screen import ScreenRules

RULES = ScreenRules(
    box=r"^─{3}.*\n ?>(?P<text>.*(?:\n(?:  .*)?)*)\n─{3}",
    collapsed=r"\[Pasted text[^\]]*\]",
    idle=r"^─{3}",
    at_rest=r"\? for shortcuts.*\Z",
    busy=r"^─{3}.*\n.*(?:esc to cancel|ctrl\+c to stop).*\Z",
    # The survey leaves the idle footer in place.
    dialog=(
        r"^ ?(?:Do you trust the contents of this project|How's the CLI experience so far)\?.*"
        r"(?:\n(?!─{3}).*)*\Z|^ *> \d\. .*(?:\n(?!─{3}).*)*\Z"
    ),
    limit=r"^ ?⚠ .*quota reached.*(?:\n(?![>─]).+){0,3}",
)
