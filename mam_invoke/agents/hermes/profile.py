"""Hermes, in its classic interface."""

from mam_invoke.agents.hermes.headless import MODE
from mam_invoke.agents.hermes.screen import RULES
from mam_invoke.agents.profile import Launch, Profile, Seat, edits_in_words, replies_in_words


def launch(seat: Seat) -> Launch:
    if not seat.writes:
        tools, may = "file", f"may read, and {replies_in_words(seat)}"
    elif seat.edits and seat.shell:
        tools = "file,terminal"
        dangerous = "is refused" if seat.headless else "asks before"
        may = f"may edit the project, and run any command; it {dangerous} those it finds dangerous"
    else:
        tools, may = "file", f"{edits_in_words(seat)}, and run no command, not even the checks"
    writable = seat.root if seat.writes else seat.root / seat.replies
    interface = () if seat.headless else ("--cli",)
    return Launch(
        (*interface, "--toolsets", tools), may, env={"HERMES_WRITE_SAFE_ROOT": str(writable)}
    )


PROFILE = Profile(
    name="hermes",
    maker="Nous Research",
    tested_version="0.19.0",
    command="hermes",
    process=r"(^|/)hermes$|\bhermes_cli\.main\b",  # as a module, or in the code of `python -c`
    screen=RULES,
    clear="/new now",
    launch=launch,
    headless_mode=MODE,
)
