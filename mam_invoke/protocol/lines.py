"""Which lines of a reply are the agent's own words, and which are code or quotation."""

import re
from enum import Enum
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Without one of these a reply has no code block, and needs no parser. A nested list is none.
_MARKUP = re.compile(r"```|~~~|^(?![ \t]*[-+*] \w)[-+*\d.) ]{0,40}(?:\t|    )", re.MULTILINE)
# Markdown opens no code block after text, but a writer who does so means one.
_LATE_FENCE = re.compile(
    r"(?P<indent> *)(?!```)(?=[^ ]).*(?:[^`]```[a-z]{1,12}|[:：\]] ?```)\s{0,9}"
)
_QUOTE = re.compile(r" {0,12}(?:(?:[-+*]|\d{1,9}[.)]) {1,4}){0,10}>(?P<text>.*)")
_ENDS_QUOTE = re.compile(r"\s*(?:$|#{1,6} |[-+*] |\d{1,9}[.)] |---)")
_HIDING_HTML = re.compile(
    r"<!--.*?(-->|\Z)|<(pre|code|blockquote|q)\b[^<>]*>.*?(</\2>|\Z)", re.DOTALL | re.IGNORECASE
)


class Voice(Enum):
    OWN = "own"
    UNCLEAR = "unclear"  # Markdown says quoted, where the writer may not have meant it
    QUOTED = "quoted"


class ReplyLine(NamedTuple):
    text: str
    voice: Voice
    is_code: bool


@lru_cache(maxsize=4)
def lines_of(reply: str) -> tuple[ReplyLine, ...]:
    texts = reply.split("\n")
    voices = [Voice.OWN] * len(texts)
    if _MARKUP.search(reply):
        _mark_code(texts, voices)
    in_code = [voice is not Voice.OWN for voice in voices]
    if ">" in reply:
        _mark_quotations(texts, voices)
    if "<" in reply:
        _mark_html(texts, voices)
    return tuple(map(ReplyLine, texts, voices, in_code))


def undecorated(line: str) -> str:
    """A line without its heading mark, emphasis and code marks."""
    bare = re.sub(r"[*_`\\\u200b\ufeff]", "", line).replace("\xa0", " ").strip()
    return bare.strip("#").strip() if bare.startswith("#") else bare


def is_rule(line: str) -> bool:
    """Whether a line is blank, a horizontal rule or a heading's underline."""
    return not line.strip("-=*_ \t\r")


def echo_of(task: str, reply: str) -> set[int]:
    """The rows that repeat the whole task: they are not the agent's words."""
    wanted = [line.strip() for line in task.split("\n") if line.strip()]
    if not wanted or (len(wanted) == 1 and "verdict" in task.lower()):
        return set()  # a task that is one verdict line must not make that verdict impossible
    texts = reply.split("\n")
    rows = [row for row, text in enumerate(texts) if text.strip()]
    shown = "\n".join(texts[row].strip() for row in rows)
    echoed: set[int] = set()
    first = position = 0
    lead = "" if len(wanted) > 1 else "^"  # one line may also be the end of the agent's own
    for match in re.finditer(lead + re.escape("\n".join(wanted)) + "$", shown, re.MULTILINE):
        first += shown.count("\n", position, match.start())
        position = match.start()
        echoed.update(rows[first : first + len(wanted)])
    return echoed


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Its rule for quotations can take quadratic time, so `_mark_quotations` finds those.
    return MarkdownIt("commonmark").disable(["inline", "text_join", "reference", "blockquote"])


class _CodeTokens(list["Token"]):
    """Keeps only code. All the tokens of a long list would fill the memory."""

    def append(self, token: "Token") -> None:
        if token.type in ("fence", "code_block"):
            super().append(token)


def _mark_code(texts: list[str], voices: list[Voice]) -> None:
    tokens, parser = _CodeTokens(), _parser()
    source = "\n".join(map(_with_plain_fence, texts)).replace("\r", " ")
    parser.block.parse(source, parser, {}, tokens)
    for token in tokens:
        if not token.map:
            continue
        start, end = token.map[0], min(token.map[1], len(texts))
        unclosed = token.type == "fence" and token.markup not in texts[end - 1]
        if _with_plain_fence(texts[start]) != texts[start] and token.type == "fence":
            start = end if unclosed else start + 1
        for row in range(start, end):
            voices[row] = Voice.UNCLEAR if unclosed else Voice.QUOTED


def _with_plain_fence(text: str) -> str:
    late = _LATE_FENCE.fullmatch(text) if "```" in text else None
    return f"{late['indent']}```text" if late else text


def _mark_quotations(texts: list[str], voices: list[Voice]) -> None:
    """Markdown also counts the lines right below a quotation as part of it."""
    is_open = False
    for row, text in enumerate(texts):
        quote = _QUOTE.match(text)
        if voices[row] is not Voice.OWN:
            is_open = False
        elif quote:
            voices[row], is_open = Voice.QUOTED, bool(quote["text"].strip())
        elif is_open and not _ENDS_QUOTE.match(text):
            voices[row] = Voice.UNCLEAR
        else:
            is_open = False


def _mark_html(texts: list[str], voices: list[Voice]) -> None:
    own = "\n".join(
        re.sub(r"`[^`]*`", "", text) if voice is Voice.OWN else ""
        for text, voice in zip(texts, voices, strict=True)
    )
    row = position = 0
    for match in _HIDING_HTML.finditer(own):
        row += own.count("\n", position, match.start())
        position = match.start()
        for inside in range(row + 1, row + match[0].count("\n") + 1):
            if voices[inside] is Voice.OWN:
                voices[inside] = Voice.UNCLEAR
