"""Codex. Its own marks stand in the first column; what the model says is indented."""

from mam_invoke.agents.screen import PASSING_ERROR, ScreenRules

# Up to release 0.172 no rule stands between the box and its footer.
_BOX_ENDS = (
    r"\n─{3}|(?:(?:\n+  .*(?: · |for shortcuts|context left).*){1,3}|\n(?:\n  .*){1,3})?\n*\Z"
)
_NEXT_ROW = r"\n(?![›•■─])"  # of the same message

RULES = ScreenRules(
    box=rf"(?:^─{{3}}.*\n)?^›(?P<text>.*(?:\n(?:  .*)?)*?)(?={_BOX_ENDS})",
    collapsed=r"\[Pasted Content \d+ chars\]",
    idle=r"^─{3}|^›",
    # The bare footer is its start-up, when the trust dialog may yet take the box's place.
    busy=r"^[•◦] .*\(\d[\dhms ]* • esc to interrupt\)|^─+\n  \? for shortcuts\Z",
    busy_title=r"^[⠁-⣿] ",
    dialog=(
        r"^› \d\. .*(?:\n  .*)*\n  .*\b(?:[Ee]nter|esc)\b.*\Z"
        r"|^  .*(?:[Ee]nter to confirm|enter \w+ · esc|Shell mode).*\Z"
    ),
    dialog_title=r"^\[ . \] Action Required",
    retrying=r"^[•◦] Reconnecting\.\.\. .*esc to interrupt\)",
    limit=rf"^■ (?:.*{_NEXT_ROW}){{0,3}}?.*{PASSING_ERROR}.*(?:{_NEXT_ROW}.+)*",
)
