"""What agents and users wrote, as Markdown in which nothing links, loads or notifies."""

import re
import textwrap

from markdown_it import MarkdownIt

from mam_invoke.protocol.requests import fenced
from mam_invoke.system.text import one_line, printable

# Code stays code. A mention, an issue's number or a URL becomes code, or GitHub acts on it.
_ACTED_ON = r"((?<![\w`])[@#][\w/-]+|(?:\b[a-zA-Z]{1,20}://|\bwww\.)[^\s`|]*)"
_CODE = re.compile(rf"(?<!`)`([^`]+)`(?!`)|{_ACTED_ON}")
_CODE_IN_A_TABLE = re.compile(rf"(?<!`)`([^`|]+)`(?!`)|{_ACTED_ON}")
_ACTIVE = re.compile(r"[\\`*_\[\]<>&|~$!#@]")
_LIST_MARK = re.compile(r"(?:[-+*]|\d{1,3}\.) ")
_OPENS_A_BLOCK = re.compile(r"^([-+=:])|^(\d+)([.)])")
# Agents write "Use this: ```python", which opens no block in Markdown.
_FENCE_AFTER_WORDS = re.compile(r"(?m)^([^`>\n]*[^`>\s]) *(```[\w+#-]*)$(?=(?:\n(?!```).*)*\n```$)")
_RUN_BY_GITHUB = ("suggestion", "mermaid", "math", "geojson", "topojson", "stl")
_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable("inline")


def code(text: str, most: int = 500) -> str:
    text = one_line(text, most)
    return inline(text, most) if "`" in text else f"`{text}`"


def code_in_a_table(text: str, most: int) -> str:
    """There, a `|` ends the cell even within code."""
    return cell(text, most) if "`" in text or "|" in text else code(text, most)


def inline(text: str, most: int = 500) -> str:
    """On one line, and never at its start, so that it can open no block either."""
    return _escaped(one_line(text, most), _CODE)


def cell(text: str, most: int = 500) -> str:
    return _escaped(one_line(text, most), _CODE_IN_A_TABLE)


def block(text: str) -> str:
    """All of it, with its paragraphs, lists and code blocks."""
    rows = _FENCE_AFTER_WORDS.sub(r"\1\n\2", printable(text)).strip("\n").split("\n")
    blocks = []
    done = 0
    for token in _BLOCKS.parse("\n".join(rows)):
        if not token.map:
            continue
        start, end = token.map
        if token.type in ("fence", "code_block"):
            blocks += [_prose(rows[done:start]), *_code_block(token.content, token.info)]
            done = end
        elif token.type == "paragraph_open" and token.level == 0:
            # Code or a traceback with no fence would lose its indentation as prose.
            indented = [at for at in range(start + 1, end) if rows[at].startswith(("  ", "\t"))]
            if any(rows[at].startswith(("    ", "\t")) for at in indented):
                content = "\n".join(rows[indented[0] : indented[-1] + 1])
                blocks += [_prose(rows[done : indented[0]]), fenced(textwrap.dedent(content))]
                done = indented[-1] + 1
    blocks.append(_prose(rows[done:]))
    return "\n\n".join(filter(None, blocks))


def _prose(rows: list[str]) -> str:
    return "\n".join(map(_row, rows)).strip("\n")


def _code_block(content: str, info: str) -> list[str]:
    info = info.strip()
    if re.fullmatch(r"[\w+#-]*", info) and info.lower() not in _RUN_BY_GITHUB:
        return [fenced(content, info or "text")]
    return [_row(info), fenced(content)]


def _row(row: str) -> str:
    row = row.strip()
    mark = _LIST_MARK.match(row)
    start = mark.end() if mark else 0
    words = _escaped(row[start:].lstrip(), _CODE)
    words = _OPENS_A_BLOCK.sub(lambda found: f"{found[2] or ''}\\{found[1] or found[3]}", words)
    return row[:start] + words


def _escaped(text: str, code_pattern: re.Pattern[str]) -> str:
    pieces = code_pattern.split(text)
    written = _ACTIVE.sub(_escape, pieces[0])
    for quoted, acted_on, plain in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        # Two spans that touch would make one longer delimiter.
        gap = " " if written.endswith("`") else ""
        written += f"{gap}`{quoted or acted_on}`{_ACTIVE.sub(_escape, plain)}"
    return written


def _escape(match: re.Match[str]) -> str:
    # An escaped backtick beside a real one would change where code ends.
    return "&#96;" if match[0] == "`" else f"\\{match[0]}"
