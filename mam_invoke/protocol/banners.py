"""The fixed lines that a CLI prints when its model call fails, which a wrapper may pass on."""

import re
from http import HTTPStatus

_PHRASE = "|".join(re.escape(status.phrase) for status in HTTPStatus if status >= 400)
_STATUS = rf"[45]\d\d(?:\W{{1,3}}(?:{_PHRASE}|Overloaded))?\.?(?: ?[-:]? ?[{{(·].*)?"
_FORMS = (
    rf"(?:API Error|Error|Error code): {_STATUS}",
    rf"(?:HTTP )?[45]\d\d (?:{_PHRASE})",
    r"API Error(?:: \D.*| \(.*)?",
    r'\{"(?:error":|type": ?"error").*',
    r"You['’]ve hit your [\w ]*limit\b.*",
    r"(?:Claude AI usage|5-hour|Weekly|Session) limit reached(?: ?[|∙·].*)?",
    r"Invalid API key ·.*",
    r"Credit balance is too low",
    r"stream disconnected before completion.*",
)
_BANNER = re.compile(rf"\W{{0,6}}(?:Error: )?(?:{'|'.join(_FORMS)})", re.IGNORECASE)


def is_error_banner(text: str) -> bool:
    """Only a reply that is one such line and nothing else."""
    return len(text) < 1000 and bool(_BANNER.fullmatch(text.strip()))
