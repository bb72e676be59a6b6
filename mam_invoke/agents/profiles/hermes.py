"""Hermes, in its classic interface. A sign before its prompt tells its state."""

from mam_invoke.agents.profiles.base import PASSING_ERROR, Launch, Profile, Seat

_IN_BOX = r"(?:\n(?!─{3}).*)*"
_LAST_BOX = rf".*{_IN_BOX}\n─+{_IN_BOX}\Z"


def launch(seat: Seat) -> Launch:
    if not seat.edits:
        tools, may = "file", "may read, and write only under .mam/"
    elif seat.shell:
        tools = "file,terminal"
        may = "may edit the project, and run any command; it asks before those it finds dangerous"
    else:
        tools, may = "file", "may edit the project, and run no command, not even the checks"
    writable = seat.root if seat.edits else seat.root / ".mam"
    return Launch(
        ("--cli", "--toolsets", tools), may, env={"HERMES_WRITE_SAFE_ROOT": str(writable)}
    )


PROFILE = Profile(
    name="hermes",
    maker="Nous Research",
    command="hermes",
    process=r"(^|/)hermes$|^hermes_cli\.main$",
    # The word before the prompt is a state's sign, or the name of a Hermes profile.
    box=rf"(?:^ ⚕ .*\n)?^─{{3}}.*\n(?:\S+ )?❯(?P<text>.*{_IN_BOX})\n─{{3}}",
    placeholder=r"msg=interrupt · |type or \S+ to record$",
    collapsed=r"\[Pasted text #\d+[^\]]*\]",
    idle=r"^─{3}",
    busy=rf"^[⚕⠁-⣿] ❯{_LAST_BOX}",
    # A menu, such as that of /model, leaves the prompt as it is and takes the status line's place.
    dialog=(
        rf"^(?:│ ❯ .*{_IN_BOX}\n─+\n)?[⚠?✎🔐🔑] ❯{_LAST_BOX}"
        rf"|^(?:│.*\n)+╰─+╯\n─+\n{_LAST_BOX}"
    ),
    limit=rf"^ ─  ⚕ Hermes  ─+\n +(?P<detail>API call failed) .*{PASSING_ERROR}.*(?:\n  .*)*\n ─+",
    clear="/new now",
    launch=launch,
)
