"""Codex. Its own marks stand in the first column; what the model says is indented."""

from mam_invoke.agents.profiles.base import PASSING_ERROR, Launch, Profile, Seat

# The shared daemon would go on editing after its tmux session has been stopped.
_UNATTENDED = ("--no-daemon", "--ask-for-approval", "never")
_REPLIES_ONLY = '{":root"="read",":workspace_roots"={".mam"="write"}}'


def launch(seat: Seat) -> Launch:
    if seat.edits:
        # It reads files through its shell, so the sandbox is the only limit that can be set.
        return Launch(
            (*_UNATTENDED, "--sandbox", "workspace-write"),
            "may edit the project and, with or without `shell`, run commands in Codex's sandbox",
        )
    # The read-only sandbox could not write the reply.
    settings = ('default_permissions="mam"', f"permissions.mam.filesystem={_REPLIES_ONLY}")
    return Launch(
        (*_UNATTENDED, *(word for setting in settings for word in ("--config", setting))),
        "may read, and run commands in a sandbox that can write only under .mam/",
    )


PROFILE = Profile(
    name="codex",
    maker="OpenAI",
    command="codex",
    process=r"(^|/)codex(\.js)?$",
    box=r"^─{3}.*\n›(?P<text>.*(?:\n(?:  .*)?)*)\n─{3}",
    collapsed=r"\[Pasted Content \d+ chars\]",
    idle=r"^─{3}",
    # The bare footer is its start-up, when the trust dialog may yet take the box's place.
    busy=r"^[•◦] .*\(\d[\dhms ]* • esc to interrupt\)|^─+\n  \? for shortcuts\Z",
    busy_title=r"^[⠁-⣿] ",
    dialog=(
        r"^› \d\. .*(?:\n  .*)*\n  .*\b(?:[Ee]nter|esc)\b.*\Z"
        r"|^  .*(?:[Ee]nter to confirm|enter \w+ · esc|Shell mode).*\Z"
    ),
    dialog_title=r"^\[ . \] Action Required",
    retrying=r"^[•◦] Reconnecting\.\.\. .*esc to interrupt\)",
    limit=rf"^■ .*{PASSING_ERROR}.*(?:\n(?![›•■─]).+)*",
    clear="/clear",
    launch=launch,
)
