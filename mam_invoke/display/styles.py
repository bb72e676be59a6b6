"""The colours of the terminal, by what they mean."""

GOOD, BAD, WAITING, ACTIVE, QUIET, STRONG = "green", "red", "yellow", "cyan", "dim", "bold"
ALARM = "bold black on yellow"
_WORDS = {
    GOOD: ("PASS", "approved", "planned", "built", "fixed"),
    BAD: ("FAIL", "REPLAN", "rejected", "stalled", "failed", "crashed", "open", "upheld"),
    WAITING: ("paused", "blocked", "uncommitted", "unlanded", "interrupted", "dismissed"),
    ACTIVE: ("live",),
}


def tone(word: str) -> str:
    """The style of a verdict, an outcome or a finding's fate."""
    return next((style for style, words in _WORDS.items() if word in words), QUIET)
