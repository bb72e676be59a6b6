"""agy, the Antigravity CLI. Built from its users' reports, and never run against the program."""

from mam_invoke.agents.agy.headless import MODE
from mam_invoke.agents.agy.screen import RULES
from mam_invoke.agents.profile import Launch, Profile, Seat

_EDITS = ("--mode", "accept-edits")


def launch(seat: Seat) -> Launch:
    if seat.edits and seat.shell:
        return Launch(("--dangerously-skip-permissions",), "may edit and run anything, unasked")
    # Its plan mode has been seen to edit, and no flag is known that allows a single folder.
    if seat.headless:
        may = "may edit the project in any role, and run only what your own settings allow"
        return Launch(_EDITS, f"{may} (agy is untested)")
    if not seat.edits:
        return Launch((), "follows your own agy settings: it may ask before it writes each reply")
    return Launch(_EDITS, "may edit the project; it asks before each command")


PROFILE = Profile(
    name="agy",
    maker="Google",
    command="agy",
    process=r"(^|/)agy$",
    screen=RULES,
    clear="/clear",
    launch=launch,
    headless_mode=MODE,
)
