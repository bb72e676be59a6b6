"""Turning an agent's words into the text of a commit message."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from mam_invoke.system.text import one_line, printable

COLUMNS = 72
_LONGEST_BODY = 3000
_TRAILER = re.compile(r"[A-Za-z][\w-]*: \S.*")
# Only the loop may say who reviewed a change.
_OUR_TRAILER = re.compile(r"\s*(reviewed-by|dismissed-by-user|mam-run|mam-source):", re.IGNORECASE)
_USUAL_TRAILER = re.compile(r"(\w+(-\w+)+|fixes|closes|resolves|refs?|see|bug): ", re.IGNORECASE)
_BULLET = re.compile(r" {0,3}([-*+]|\d+[.)]) +")
_FENCE = re.compile(r"\s*(```|~~~)")
_RULE = re.compile(r"\s*([-*_=]\s*){3,}|# -+ >8.*")


def compose(text: str, trailers: Sequence[str], local_folders: Sequence[Path]) -> str:
    """The subject, the wrapped body and the trailers. A further trailer may be appended."""
    subject, _, body = without_local_paths(printable(text), local_folders).strip().partition("\n")
    lines = [line.rstrip() for line in body.split("\n") if not _OUR_TRAILER.match(line)]
    while lines and not lines[-1]:
        lines.pop()
    theirs: list[str] = []
    while lines and _USUAL_TRAILER.match(lines[-1]):
        theirs.insert(0, lines.pop())
    body = re.sub(r"\n{3,}", "\n\n", "\n".join(_wrapped(lines))).strip("\n")
    if len(body) > _LONGEST_BODY:
        body = body[:_LONGEST_BODY].rpartition("\n")[0] + "\n[...]"
    # Git ends a message at such a line, and would not find the trailers below it.
    body = re.sub(r"(?m)^(?=---|# -+ >8)", " ", body)
    paragraphs = [" ".join(subject.split()), body]
    ours = [one_line(without_local_paths(each, local_folders), COLUMNS) for each in trailers]
    footer = "".join(f"{trailer}\n" for trailer in (*theirs, *ours))
    return "".join(f"{paragraph}\n\n" for paragraph in paragraphs if paragraph) + footer


def split_trailers(message: str) -> tuple[str, list[str]]:
    """A commit's message without its trailers, and those."""
    text, _, last = message.strip().rpartition("\n\n")
    lines = last.split("\n")
    if text and all(_TRAILER.fullmatch(line) for line in lines):
        return text, lines
    return message.strip(), []


def without_local_paths(text: str, folders: Sequence[Path]) -> str:
    start = r"(?<![\w/.-])(?:file://)?"
    for folder in sorted({str(each) for each in folders if each.name}, key=len, reverse=True):
        text = re.sub(rf"{start}{re.escape(folder)}/(?=\S)", "", text)
        text = re.sub(rf"{start}{re.escape(folder)}/?(?![\w-]|\.\w)", "the repository", text)
    if Path.home().name:
        text = re.sub(rf"{start}{re.escape(str(Path.home()))}(?=/)", "~", text)
    return text


def _wrapped(lines: Sequence[str]) -> list[str]:
    """Prose and list items are filled; code and tables stay as they are."""
    done: list[str] = []
    prose: list[str] = []
    in_code = False
    for line in lines:
        is_fence = bool(_FENCE.match(line))
        is_literal = line.startswith("|") or (line.startswith(("    ", "\t")) and not prose)
        if is_fence or in_code or is_literal or not line or _RULE.fullmatch(line):
            done += _filled(prose)
            prose = []
            if is_fence:
                in_code = not in_code
                done.append("")
            elif in_code:
                done.append(f"    {line}".rstrip())
            elif not _RULE.fullmatch(line):
                done.append(line)
        elif _BULLET.match(line.lstrip()) or line.startswith("BREAKING CHANGE:"):
            done += _filled(prose)
            prose = [line]
        else:
            prose.append(line)
    return done + _filled(prose)


def _filled(prose: Sequence[str]) -> list[str]:
    if not prose:
        return []
    bullet = _BULLET.match(prose[0].lstrip())
    lead = ""
    if bullet:
        lead = prose[0][: len(prose[0]) - len(prose[0].lstrip()) + bullet.end()]
    text = " ".join(" ".join(prose)[len(lead) :].split())
    return textwrap.wrap(
        text, COLUMNS, initial_indent=lead, subsequent_indent=" " * len(lead),
        break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip
