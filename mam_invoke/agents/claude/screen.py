"""Claude Code. Its own marks stand in the first column; what the model says is indented."""

from mam_invoke.agents.screen import PASSING_ERROR, ScreenRules

_SPINNER = r"^[·✢✳✶✻✽*] "
_TO_THE_BOX = r".*(?:\n .*)*\n─{3}"  # hints may stand between its last output and the box
_IN_FOOTER = r"^─{3}.*\n(?:  .*\n)*  .*"
_FOOTER_ENDS = r".*(?:\n  .*)*\Z"
_ERROR = r"^(?:∷|  ⎿) +"
_WRAPPED = r"(?:.*\n  ){0,3}?.*"
_ERROR_ENDS = r".*(?:\n(?: |✻ \w+ for ).*)*"
_SPENT = (
    r"You.(?:ve|re) (?:hit|reached|used|out of) |Request timed out"
    r"|[\w -]{0,30}[Ll]imit (?:reached|exceeded)|.* · resets \w"
)

RULES = ScreenRules(
    box=r"^─{3}.*\n❯(?P<text>.*(?:\n(?:  .*)?)*)\n─{3}",
    collapsed=r"\[Pasted text #\d+[^\]]*\]",
    idle=r"^─{3}",
    at_rest=rf"\? for shortcuts{_FOOTER_ENDS}",
    # The footer's hint is hidden by a draft or a status line, and the spinner by streaming text.
    busy=(
        rf"{_SPINNER}\S.*…|{_SPINNER}Waiting for \d{_TO_THE_BOX}"
        rf"|{_IN_FOOTER}esc to interrupt{_FOOTER_ENDS}"
    ),
    background=rf"{_SPINNER}.* still running.*(?:\n .*)*",
    dialog=(
        r"^ (?:Do you want to|Would you like to|Trust this folder|❯ \S)|^  ! for shell mode.*\Z"
        r"|(?i:(?:^ ?|(?:enter|tab) to .*)esc to (?:cancel|exit|close|go back)).*\Z"
        # A limit that lasts for days brings up a menu. The user is told the cause.
        rf"|{_ERROR}(?:{_SPENT}).*(?:\n .*)*\n▔{{3}}.*(?:\n .*)*\Z"
    ),
    retrying=(
        rf"{_SPINNER}.*[Rr]etrying in \d.*"
        rf"|{_IN_FOOTER}(?P<detail>[Cc]ontinuing (?:automatically|shortly)){_FOOTER_ENDS}"
        rf"|^[⏺●∷] Usage limit reached.*continuing automatically{_TO_THE_BOX}"
    ),
    needs_user=(
        rf"{_ERROR}(?:Not logged in|Invalid API key|Credit balance is too low|.*run /login)"
        rf"{_ERROR_ENDS}"
    ),
    limit=(
        rf"(?:{_ERROR}(?:API Error{_WRAPPED}{PASSING_ERROR}|{_SPENT})"
        rf"|^[⏺●] Usage limit reached( again)? ·){_ERROR_ENDS}"
    ),
)
