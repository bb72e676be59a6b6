"""Source code as coloured HTML, a line at a time."""

from functools import cache

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.token import Token, _TokenType, is_token_subtype
from pygments.util import ClassNotFound

_LONGEST_LINE = 500  # some lexers take very long over minified code
_CLASSES = (
    (Token.Comment, "c"), (Token.String, "s"), (Token.Number, "n"), (Token.Keyword, "k"),
    (Token.Operator.Word, "k"), (Token.Name.Tag, "k"), (Token.Name.Function, "f"),
    (Token.Name.Class, "f"), (Token.Name.Decorator, "f"), (Token.Name.Builtin, "n"),
    (Token.Generic.Inserted, "good"), (Token.Generic.Deleted, "bad"),
)  # fmt: skip


class Highlighter:
    """Colours up to `budget` characters in all, and only escapes the rest, to bound the time."""

    def __init__(self, budget: int = 300_000) -> None:
        self._budget = budget

    def lines(self, lines: list[str], language: str = "", file_name: str = "") -> list[Markup]:
        text = "\n".join(lines) + "\n"
        affordable = len(text) <= self._budget and all(len(x) <= _LONGEST_LINE for x in lines)
        lexer = _lexer(language, file_name) if affordable else None
        if lexer:
            self._budget -= len(text)
            tokens = [(kind, words) for _, kind, words in lexer.get_tokens_unprocessed(text)]
            if "".join(words for _, words in tokens) == text:  # a lexer may not drop or add a thing
                html = "".join(_spans(kind, words) for kind, words in tokens)
                return [Markup(row) for row in html.split("\n")[: len(lines)]]
        return [escape(each) for each in lines]


@cache
def _lexer(language: str, file_name: str) -> Lexer | None:
    try:
        found = (
            find_lexer_class_by_name(language)
            if language
            else find_lexer_class_for_filename(file_name)
        )
    except ClassNotFound:
        return None
    return found() if found else None


def _spans(kind: _TokenType, words: str) -> str:
    name = _class_of(kind)
    if not name:
        return str(escape(words))
    return "\n".join(row and f'<i class="{name}">{escape(row)}</i>' for row in words.split("\n"))


@cache
def _class_of(kind: _TokenType) -> str:
    return next((name for parent, name in _CLASSES if is_token_subtype(kind, parent)), "")
