"""agy, the Antigravity CLI. Built from its users' reports, and never run against the program."""

from mam_invoke.agents.profiles.base import Launch, Profile, Seat


def launch(seat: Seat) -> Launch:
    if not seat.edits:
        # Its plan mode has been seen to edit, and no flag is known that allows a single folder.
        return Launch((), "follows your own agy settings: it may ask before it writes each reply")
    if seat.shell:
        return Launch(("--dangerously-skip-permissions",), "may edit and run anything, unasked")
    return Launch(("--mode", "accept-edits"), "may edit the project; it asks before each command")


PROFILE = Profile(
    name="agy",
    maker="Google",
    command="agy",
    process=r"(^|/)agy$",
    box=r"^─{3}.*\n ?>(?P<text>.*(?:\n(?:  .*)?)*)\n─{3}",
    collapsed=r"\[Pasted text[^\]]*\]",
    idle=r"^─{3}",
    busy=r"^─{3}.*\n.*(?:esc to cancel|ctrl\+c to stop).*\Z",
    # The survey leaves the idle footer in place.
    dialog=(
        r"^ ?(?:Do you trust the contents of this project|How's the CLI experience so far)\?.*"
        r"(?:\n(?!─{3}).*)*\Z|^ *> \d\. .*(?:\n(?!─{3}).*)*\Z"
    ),
    limit=r"^ ?⚠ .*quota reached.*(?:\n(?![>─]).+){0,3}",
    clear="/clear",
    launch=launch,
)
