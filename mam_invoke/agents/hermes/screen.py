"""Hermes, in its classic interface. A sign before its prompt tells its state."""

from mam_invoke.agents.screen import PASSING_ERROR, ScreenRules

_IN_BOX = r"(?:\n(?!─{3}).*)*"
# Under 64 columns no rule closes the box, and a state's sign takes the place of the prompt.
_LAST_BOX = rf".*{_IN_BOX}(?:\n─+{_IN_BOX})?\Z"
_NO_RULE_BELOW = rf"(?= |$)(?=.*{_IN_BOX}\Z)"
_SIGN = r"[^\w\s│❯─]+"
_ASKING = r"[⚠?✎🔐🔑]"

RULES = ScreenRules(
    # The word before the prompt is a state's sign, or the name of a Hermes profile.
    box=(
        rf"(?:^ [⚕☤] .*\n)?^─{{3}}.*\n(?:(?:\S+ )?❯|{_SIGN}{_NO_RULE_BELOW})"
        rf"(?P<text>.*{_IN_BOX})(?=\n─{{3}}|\Z)"
    ),
    placeholder=r"msg=interrupt · |type or \S+ to record$",
    collapsed=r"\[Pasted text #\d+[^\]]*\]",
    idle=r"^─{3}",
    italic_hints=True,
    # Any sign but those of a dialog: a key would interrupt it, and releases change the sign.
    busy=rf"^(?:{_SIGN} ❯|.*❯ msg=interrupt){_LAST_BOX}|^─+\n{_SIGN}{_NO_RULE_BELOW}",
    # A menu, such as that of /model, leaves the prompt as it is and takes the status line's place.
    dialog=(
        rf"^(?:│ ❯ .*{_IN_BOX}\n─+\n)?{_ASKING} ❯{_LAST_BOX}"
        rf"|^(?:│ ❯ .*{_IN_BOX}\n)?─+\n{_ASKING}{_NO_RULE_BELOW}"
        rf"|^(?:│.*\n)+╰─+╯\n─+\n{_LAST_BOX}"
    ),
    limit=(
        r"^ ─  [⚕☤] Hermes  ─+\n +(?P<detail>API call failed) "
        rf"(?:.*\n  ){{0,3}}?.*{PASSING_ERROR}.*(?:\n  .*)*\n ─+"
    ),
)
