"""Telling the prompt of an unknown program from a draft that ends like one, as "port to C#"."""

import re

from mam_invoke.transports.tmux.screen import BORDERS, squeeze

_MARKS = "❯›»▶➜λ"
_SYMBOL = r"[^\x00-\x7f\w\u2500-\u257f\u2800-\u28ff]"
_SPEAKER = r"(?i:you|user|human|me|input|prompt|message|In\[\d+\]):"
_NAME = r"[\w.@~/()\[\]:-]{0,40}?"
# Matched against squeezed text. Some programs print their prompt twice on one line.
_USUAL = (
    rf"(?P<prompt>(?![{_MARKS}].)(?:{_SYMBOL})?(?:(?!{_SPEAKER}){_NAME}(?:>{{1,3}}|[{_MARKS}$#])|%"
    rf"|{_SPEAKER})|{_SYMBOL})(?P=prompt)*"
)
_DECORATION = re.compile(rf"{_SYMBOL}+|\(.*\)|\[.*\]")  # such as "(venv)"
_MOST_WORDS = 3
# How a sentence may end, and a prompt does not: "C#", "5$", "a ->".
_PROSE = re.compile(r"(?:^|\s)(?:[^\W\d]|[\d.,]+)[#$]$|\S\s+[-=]+>$")
# Output begins with these too, as a heading or a bullet does.
_BULLET = re.compile(rf"#|(?![{_MARKS}]){_SYMBOL}")


class Prompts:
    def __init__(self, own: str) -> None:
        """`own` is the pattern that a profile gives for the prompt, if any."""
        self._own = own.lstrip("^").replace(" ", "")

    def fits(self, squeezed: str) -> bool:
        return self._is_own(squeezed) or bool(re.fullmatch(_USUAL, squeezed))

    def stands_alone(self, row: str, space_follows: bool) -> bool:
        """Whether the row is a prompt with nothing typed after it."""
        text = squeeze(row)
        if self._is_own(text):
            return True
        usual = re.fullmatch(_USUAL, text)
        words = row.strip(f" {BORDERS}").split()
        if not usual or _PROSE.search(" ".join(words)):
            return False
        ends_like_a_shell = text[-1] in "#$" and len(text) > 1
        if len(words) == 1 and not ends_like_a_shell:
            return True
        if not space_follows:
            return False
        if usual["prompt"] != text:  # it is printed twice
            return True
        plain = [word for word in words if not _DECORATION.fullmatch(word)]
        if any(word.endswith(">") for word in plain[:-1]):
            return False  # the prompt has ended there
        if ends_like_a_shell:
            return len([word for word in plain if word not in "#$"]) <= 1
        return len(plain) <= _MOST_WORDS

    def begins(self, row: str) -> bool:
        """Whether the row is a prompt with words after it."""
        words = row.strip(f" {BORDERS}").split()
        starts = [" ".join(words[:count]) for count in range(1, len(words))[:_MOST_WORDS]]
        return any(
            self.stands_alone(start, space_follows=True) and not _BULLET.fullmatch(start)
            for start in starts
        )

    def _is_own(self, squeezed: str) -> bool:
        return bool(self._own and re.fullmatch(self._own, squeezed))
