"""OpenCode. Its input box, the user's messages, tool output and errors all have the same border."""

import json

from mam_invoke.agents.profiles.base import PASSING_ERROR, Launch, Profile, Seat, checks_in_words

_FOOTER = r"^ *╹▀+\n"


def launch(seat: Seat) -> Launch:
    # The last rule that matches decides. A sub-agent would have permissions of its own.
    permission: dict[str, object] = {"external_directory": "deny", "question": "deny"}
    if not seat.edits:
        # Paths are relative to the git top level, which may lie above the project.
        edit = {"*": "deny", ".mam/*": "allow", "*/.mam/*": "allow"}
        permission |= {"edit": edit, "bash": "deny", "task": "deny", "webfetch": "deny"}
        may = "may read, and write only under .mam/"
    elif seat.shell:
        permission = {"edit": "allow", "bash": "allow", "question": "deny"}
        may = "may edit the project, and run any command; it asks before leaving the project"
    else:
        bash = {"*": "deny", **dict.fromkeys(seat.check_commands, "allow")}
        permission |= {"edit": "allow", "bash": bash, "task": "deny"}
        may = checks_in_words(seat)
    # An agent's own rules come after the user's global ones, and so win.
    config = {"agent": {"mam": {"mode": "primary", "permission": permission}}}
    return Launch(("--agent", "mam"), may, env={"OPENCODE_CONFIG_CONTENT": json.dumps(config)})


PROFILE = Profile(
    name="opencode",
    maker="Anomaly",
    command="opencode",
    process=r"(^|/)\.?opencode(\.exe)?$",
    # The last line inside the border names the agent and the model.
    box=r"^ *┃\n *┃(?P<text>.*(?:\n *┃.*)*)\n *┃\n *┃  \S.*\n *╹▀",
    right_edge=r"^ *╹▀+",
    placeholder=r"Ask anything(?:…|\.\.\.) \"",
    collapsed=r"\[Pasted ~\d+ lines\]",
    idle=_FOOTER,
    busy=rf"{_FOOTER}(?P<detail>.*esc (?:again to )?interrupt)",
    dialog=(
        r"^ *┃ +(?:△ Permission required.*(?:\n *┃.*)*|Allow once .*Reject.*(?:\n.*){0,3}"
        rf"|.*esc dismiss.*(?:\n.*){{0,3}})\Z|{_FOOTER}(?P<detail>.*esc exit shell mode)"
    ),
    retrying=rf"{_FOOTER}(?P<detail>.*\[retrying )",
    # Only after an error does the closing line lack the time that the answer took.
    limit=rf"^ *┃  .*{PASSING_ERROR}.*\n(?: *┃  .*\n)* *┃\n *▣ [^·\n]*·[^·\n]*$",
    clear="/new",
    launch=launch,
)
