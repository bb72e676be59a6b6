"""OpenCode. Its input box, the user's messages, tool output and errors all have the same border."""

from mam_invoke.agents.screen import PASSING_ERROR, ScreenRules

_FOOTER = r"^ *╹▀+\n"

RULES = ScreenRules(
    # The last line inside the border names the agent and the model.
    box=r"^ *┃\n *┃(?P<text>.*(?:\n *┃.*)*)\n *┃\n *┃  \S.*\n *╹▀",
    right_edge=r"^ *╹▀+",
    placeholder=r"Ask anything(?:…|\.\.\.) \"",
    collapsed=r"\[Pasted ~\d+ lines\]",
    idle=_FOOTER,
    # A narrow pane wraps the hint, but not the bar that moves beside it.
    busy=rf"{_FOOTER}(?P<detail>.*esc (?:again to )?interrupt| *[⬝■]{{8}})",
    dialog=(
        r"^ *┃ +(?:△ Permission required.*(?:\n *┃.*)*|Allow once .*Reject.*(?:\n.*){0,3}"
        rf"|.*esc dismiss.*(?:\n.*){{0,3}})\Z|{_FOOTER}(?P<detail>.*esc exit shell mode)"
    ),
    retrying=rf"{_FOOTER}(?P<detail>.*\[retrying )",
    # Only after an error does the closing line lack the time that the answer took.
    limit=rf"^ *┃  .*{PASSING_ERROR}.*\n(?: *┃  .*\n)* *┃\n *▣ [^·\n]*·[^·\n]*$",
)
