"""What agents and users wrote, as HTML. Markdown shapes it, but nothing in it loads or acts."""

from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from mam_invoke.system.text import printable

LONGEST = 100_000
# Without these rules, a link, an image, a tag or an entity shows as it was written.
_LEFT_AS_TEXT = ["html_block", "html_inline", "link", "image", "autolink", "reference", "entity"]


def prose(text: str) -> Markup:
    html = Markup(_MARKDOWN.render(printable(text[:LONGEST])))
    if len(text) > LONGEST:
        words = f"{len(text) - LONGEST:,} more characters are in the run's folder."
        html += Markup('<p class="quiet">{}</p>').format(words)
    return html


def _minor_heading(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """So that a reply's heading cannot pass for one of the report's own."""
    return '<p class="heading">' if tokens[at].nesting > 0 else "</p>"


def _emphasis(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Underscores stay, since `__init__` is more likely than emphasis."""
    token = tokens[at]
    if token.markup.startswith("_"):
        return token.markup
    return f"<{token.tag}>" if token.nesting > 0 else f"</{token.tag}>"


_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True})
_MARKDOWN.enable("table").disable(_LEFT_AS_TEXT)
for _name, _rule in {"heading": _minor_heading, "strong": _emphasis, "em": _emphasis}.items():
    _MARKDOWN.add_render_rule(f"{_name}_open", _rule)
    _MARKDOWN.add_render_rule(f"{_name}_close", _rule)
