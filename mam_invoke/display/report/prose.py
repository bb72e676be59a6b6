"""What agents and users wrote, as HTML. Markdown shapes it, but nothing in it loads or acts."""

from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from mam_invoke.display.report.code import Highlighter
from mam_invoke.system.text import printable

LONGEST = 100_000
# Without these rules, a link, an image, a tag or an entity shows as it was written.
_LEFT_AS_TEXT = ["html_block", "html_inline", "link", "image", "autolink", "reference", "entity"]


class Prose:
    def __init__(self) -> None:
        self._highlighter = Highlighter()
        settings = {"html": False, "breaks": True, "highlight": self._highlight}
        self._markdown = MarkdownIt("commonmark", settings).enable("table").disable(_LEFT_AS_TEXT)
        for edge in ("open", "close"):
            self._markdown.add_render_rule(f"heading_{edge}", _minor_heading)
            self._markdown.add_render_rule(f"strong_{edge}", _emphasis)
            self._markdown.add_render_rule(f"em_{edge}", _emphasis)

    def __call__(self, text: str) -> Markup:
        html = Markup(self._markdown.render(printable(text[:LONGEST])))
        if len(text) > LONGEST:
            words = f"{len(text) - LONGEST:,} more characters are in the run's folder."
            html += Markup('<p class="quiet">{}</p>').format(words)
        return html

    def _highlight(self, code: str, language: str, attributes: str) -> str:
        rows = code.removesuffix("\n").split("\n")
        return "\n".join(self._highlighter.lines(rows, language or "text"))


def _minor_heading(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """So that a reply's heading cannot pass for one of the report's own."""
    return '<p class="heading">' if tokens[at].nesting > 0 else "</p>"


def _emphasis(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Underscores stay, since `__init__` is more likely than emphasis."""
    token = tokens[at]
    if token.markup.startswith("_"):
        return token.markup
    return f"<{token.tag}>" if token.nesting > 0 else f"</{token.tag}>"
