"""The file and line that a finding is about."""

import re
from typing import NamedTuple

_LINE = r"(?::L?|#L|`?,? \(?(?:at |on )?(?:lines? |L))(?P<line>\d{1,9})(?!\d)"
_WITH_LINE = re.compile(rf"(?P<path>.{{1,300}}?){_LINE}", re.IGNORECASE)
_AT_START = re.compile(rf"[\s*`]*(?P<path>[\w./@+~$-][\w./@+~$\[\]()-]{{0,300}}?){_LINE}", re.I)
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,11}$|(^|/)([A-Z][a-z]+file|README|LICENSE)$")
_RATING = re.compile(r"^(?:(?:P\d|blocker|critical|high|major|medium|minor|low|nit)[\s,:]+)+", re.I)


class Place(NamedTuple):
    path: str | None = None
    line: int | None = None


def place_in_tag(label: str) -> Place:
    """From what stands in a tag after its ids, such as `docs/user guide.md:12-14`."""
    label = _RATING.sub("", label.strip(" ,;:@`*\"'"))
    label = re.sub(r"^(in|at) ", "", label).lstrip("`")
    match = _WITH_LINE.match(label)
    if match and _is_path(match["path"]):
        return _place(match)
    if _is_path(label) and (" " not in label or _FILE_NAME.search(label)):
        return Place(label.removeprefix("./"))
    return Place()


def place_at_start(text: str) -> Place:
    """From a text that starts like a compiler's message, as `src/a.py:12: ...`."""
    match = _AT_START.match(text)
    return _place(match) if match and _is_path(match["path"]) else Place()


def _is_path(text: str) -> bool:
    return "://" not in text and bool("/" in text or _FILE_NAME.search(text))


def _place(match: re.Match[str]) -> Place:
    return Place(match["path"].removeprefix("./"), int(match["line"]) or None)
