"""Text that git calls binary, and so leaves out of a diff: UTF-16, or with a `-diff` attribute."""

import difflib
import re

from mam_invoke.git import trees
from mam_invoke.git.command import Git
from mam_invoke.git.trees import Entry
from mam_invoke.system.text import decode_exactly

_BINARY = re.compile(
    r"^(?P<index>index (?P<old>\w+)\.\.(?P<new>\w+)(?: \d+)?\n)"
    r'Binary files (?P<a>/dev/null|"?a/.*) and (?P<b>/dev/null|"?b/.*) differ\n',
    re.MULTILINE,
)


def shown(git: Git, patch: str) -> str:
    """The patch with the changed lines of each such file. Real binary files stay as they are."""
    if "\nBinary files " not in patch:
        return patch
    entries = [_entry(part[side]) for part in _BINARY.finditer(patch) for side in ("old", "new")]
    contents = trees.read_small(git, entries)

    def with_lines(part: re.Match[str]) -> str:
        old, new = (_lines(contents.get(_entry(part[side]))) for side in ("old", "new"))
        if old is None or new is None or old == new:
            return part[0]
        lines = difflib.unified_diff(old, new, part["a"], part["b"], lineterm="")
        return part["index"] + "".join(f"{line}\n" for line in lines)

    return _BINARY.sub(with_lines, patch)


def _entry(blob: str) -> Entry | None:
    return Entry("100644", blob) if blob.strip("0") else None


def _lines(content: bytes | None) -> list[str] | None:
    if content is None:
        return None
    try:
        text = decode_exactly(content)
    except UnicodeDecodeError:
        return None
    if text.count("\0") * 50 > len(text):
        return None
    return text.removesuffix("\n").split("\n") if text else []
